"""The workbook in which written answers are marked.

Each question has a sheet, and each row has its student's id or code and its question, so rows can
be sorted or moved. A hidden sheet records what evalkit last wrote in each row, which tells the
marker's changes from changes made elsewhere. The workbook is updated in place, so what the marker
adds stays.
"""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from pathlib import Path

from evalkit.course import files
from evalkit.grading.marking.answers import RowKey, reference
from evalkit.grading.marking.workbook import reading, writing
from evalkit.grading.marking.workbook.contents import Contents, rescale
from evalkit.grading.marking.workbook.reading import Held, Relation
from evalkit.grading.model import Item, Mark, Question

__all__ = ["Held", "Relation", "WorkbookFile"]


def _as_stored(key: RowKey, item: Item | None, out_of: float) -> Mark:
    """A row as it would be if it showed what the gradebook holds."""
    lesson, _, question = key[1].partition("/")
    if item is None:
        return Mark(key[0], lesson, question, None, "", out_of)
    points = rescale(item.score, item.max, out_of)
    return Mark(key[0], lesson, question, points, item.comment, out_of, tuple(item.ticks))


class WorkbookFile:
    """A workbook that is loaded once, to be read and then written. It need not exist yet.

    Answers are given by the keys of their rows, in the order in which new rows are to be added.
    """

    def __init__(self, path: Path) -> None:
        self._contents = contents = Contents(path)
        #: After `read`, the changed rows that gave no mark. A later read may take them.
        self.held: list[Held] = []
        #: Names this writing of the file, and is saved in it. Empty if it has no name.
        self.edition = contents.edition
        self.scope = replace(contents.scope)
        #: When it was last saved, as the program that saved it says.
        self.saved: str = contents.book.properties.modified.isoformat(timespec="seconds")
        #: A line for each sheet that cannot be read, with the answers that it may have rows for.
        #: Do not write the workbook while there is one.
        self.unreadable = {
            f'Sheet "{title}": it needs one column each headed {", ".join(headings)}.': (
                contents.keys_in(title)
            )
            for title, headings in contents.without_header.items()
        }

    def has_written(self, key: RowKey) -> bool:
        return self._contents.written(key) is not None

    def note_taken(self, marks: Iterable[Mark]) -> None:
        """Say what has been taken from this file since it was written."""
        for mark in marks:
            self._contents.taken[mark.student, reference(mark.lesson, mark.question)] = mark

    def read(
        self,
        questions: list[Question],
        answers: dict[RowKey, Item],
        take_all: bool = False,
        relation: Callable[[Mark], Relation] = lambda _: "conflict",
    ) -> list[Mark]:
        """The marks that the marker changed, each with its whole points, ticks and comment.

        With `take_all`, every row that differs from the answers' marks counts as changed.
        """
        contents = self._contents
        for key in contents.rows.keys() - contents.taken.keys() if take_all else ():
            if written := contents.written(key):
                contents.taken[key] = _as_stored(key, answers.get(key), written.out_of or 0)
        changes = reading.changes(contents, questions, answers, relation)
        self.held = changes.held
        return changes.marks

    def write(
        self,
        questions: list[Question],
        answers: dict[RowKey, Item],
        shown: Collection[RowKey] | None = None,
        mask: Callable[[RowKey, str], str] = lambda _, text: text,
    ) -> None:
        """Bring these questions' sheets up to date and save. Call this last, and only once.

        Only answers that are `shown` get a row; by default, all that were attempted. `mask` gives
        the part of an answer's text that the marker may see.
        """
        contents = self._contents
        if shown is None:
            shown = {key for key, item in answers.items() if item.state != "not attempted"}
        hides_rows = contents.scope.is_partial or self.scope.is_partial
        contents.edition, contents.scope, contents.mask = self.edition, self.scope, mask
        writing.update(contents, questions, answers, self.held, shown, hides_rows)
        with files.replacing(contents.path) as file:
            contents.book.save(file)
