"""A marker at work on one workbook, without a course."""

from dataclasses import replace

from openpyxl import load_workbook

from evalkit.grading.marking.workbook import WorkbookFile
from tests.grading.samples import QUESTION

TOP = 7  # The first answer's row.


class Marking:
    """A marker with the workbook open, and the gradebook's answers by student."""

    def __init__(self, path, question=QUESTION, **answers):
        self.path, self.items, self.question, self.taken = path, answers, question, {}
        self.write()

    @property
    def answers(self):
        return {(name, self.reference): item for name, item in sorted(self.items.items()) if item}

    @property
    def reference(self):
        return f"{self.question.lesson}/{self.question.name}"

    def load(self):
        self.loaded = WorkbookFile(self.path)
        self.loaded.note_taken(self.taken.values())
        return self.loaded

    def write(self):
        """Rewrite the workbook without reading it."""
        self.load().write([self.question], self.answers)
        self.taken = {}
        self.open()

    def open(self):
        self.book = load_workbook(self.path)
        self.sheet = self.book.active

    def enter(self, **cells):
        for cell, value in cells.items():
            self.sheet[cell] = value

    def read(self):
        self.book.save(self.path)
        return self.load().read([self.question], self.answers)

    @property
    def held(self):
        return "\n".join([*self.loaded.unreadable, *map(str, self.loaded.held)])

    def apply(self, marks):
        for change in marks:
            item = self.items[change.student]
            item.score = change.points and change.points * item.max / change.out_of
            item.comment, item.ticks = change.comment, list(change.ticks)
            self.taken[change.student, change.lesson, change.question] = change
        return marks

    def export(self):
        return self.apply(self.read())

    def marks(self):
        """Take the marks, rewrite the workbook and open it again."""
        marks = self.export()
        self.loaded.write([self.question], self.answers)
        self.taken = {}
        self.open()
        return marks

    def change_points(self, maximum):
        self.question = replace(self.question, max=maximum)
        for item in filter(None, self.items.values()):
            item.score, item.max = item.score and round(item.score * maximum / item.max, 2), maximum

    def column(self, letter):
        return [cell.value for cell in self.sheet[letter][TOP - 1 :]]
