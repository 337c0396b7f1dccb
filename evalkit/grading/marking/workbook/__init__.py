"""The workbook in which written answers are marked.

Each question has a sheet, and each row names its student and question, so rows can be sorted or
moved. A hidden sheet records what evalkit last wrote in each row, which tells the marker's changes
from changes made elsewhere. The workbook is updated in place, so what the marker adds stays.
"""

from collections.abc import Mapping
from pathlib import Path

from evalkit.course import files
from evalkit.grading.marking.workbook import reading, writing
from evalkit.grading.marking.workbook.contents import Contents, Key, reference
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

    def read(self, questions: list[Question], results: list[Result]) -> list[Mark]:
        """The marks that the marker changed, each with its whole points and comment.

        If any row is refused, the error lists every such row and nothing is returned.
        """
        marks, self.waiting = reading.changes(self._contents, questions, _items(questions, results))
        return marks

    def write(self, questions: list[Question], results: list[Result]) -> None:
        """Bring these questions' sheets up to date and save. Call this last, and only once."""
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
