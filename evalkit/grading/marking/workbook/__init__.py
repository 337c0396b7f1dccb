"""The workbook in which written answers are marked.

Each question has a sheet, and each row names its student and question, so rows can be sorted or
moved. A hidden sheet records what evalkit last wrote in each row, which tells the marker's changes
from changes made elsewhere. The workbook is updated in place, so what the marker adds stays.
"""

from collections.abc import Mapping
from pathlib import Path

from evalkit.course import files
from evalkit.grading.marking.workbook import reading, writing
from evalkit.grading.marking.workbook.contents import Contents, Key, reference, rescale
from evalkit.grading.model import Item, Mark, Question, Result

#: What earlier reads of this workbook returned since it was written, by student, lesson, question.
Taken = Mapping[tuple[str, str, str], Mark]
_NONE: Taken = {}


def _items(questions: list[Question], results: list[Result]) -> dict[Key, Item]:
    wanted = {reference(question.lesson, question.name) for question in questions}
    return {
        (result.student.id, name): item
        for result in sorted(results, key=lambda result: result.student.id.casefold())
        for item in result.items
        if item.kind == "question" and (name := reference(result.lesson, item.name)) in wanted
    }


def _as_stored(key: Key, item: Item | None, out_of: float) -> Mark:
    """A row as it would be if it showed what the gradebook holds."""
    points, comment = (rescale(item.score, item.max, out_of), item.comment) if item else (None, "")
    lesson, _, question = key[1].partition("/")
    return Mark(key[0], lesson, question, points, comment, out_of)


class Workbook:
    """A workbook that is loaded once, to be read and then written. It need not exist yet."""

    def __init__(self, path: Path, taken: Taken = _NONE) -> None:
        self._contents = Contents(path)
        for (student, lesson, question), mark in taken.items():
            self._contents.taken[student, reference(lesson, question)] = mark
        #: After `read`: a line for each changed row whose answer is not among the results.
        #: The row keeps its mark, which a later read takes if the answer returns. So while
        #: this list is not empty, the workbook must be read again even if its bytes are the same.
        self.waiting: list[str] = []
        #: Names this writing of the file, and is saved in it. Empty if it has no name.
        self.edition = self._contents.edition

    def read(
        self, questions: list[Question], results: list[Result], take_all: bool = False
    ) -> list[Mark]:
        """The marks that the marker changed, each with its whole points and comment.

        With `take_all`, every row that differs from the results counts as changed. If any row is
        refused, the error lists every such row and nothing is returned.
        """
        contents, items = self._contents, _items(questions, results)
        for key in contents.rows if take_all else ():
            if written := contents.written(key):
                contents.taken[key] = _as_stored(key, items.get(key), written.out_of or 0)
        marks, self.waiting = reading.changes(contents, questions, items)
        return marks

    def write(self, questions: list[Question], results: list[Result]) -> None:
        """Bring these questions' sheets up to date and save. Call this last, and only once."""
        self._contents.edition = self.edition
        writing.update(self._contents, questions, _items(questions, results))
        with files.replacing(self._contents.path) as file:
            self._contents.book.save(file)


def read(
    path: Path, questions: list[Question], results: list[Result], taken: Taken = _NONE
) -> list[Mark]:
    return Workbook(path, taken).read(questions, results)


def write(
    path: Path, questions: list[Question], results: list[Result], taken: Taken = _NONE
) -> None:
    Workbook(path, taken).write(questions, results)
