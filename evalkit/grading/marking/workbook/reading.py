"""Find the marks that the marker changed, and refuse those that cannot be taken safely."""

from dataclasses import dataclass

from evalkit.course.errors import CourseError
from evalkit.grading.marking.workbook import cells
from evalkit.grading.marking.workbook.cells import Refused
from evalkit.grading.marking.workbook.contents import (
    COLUMNS,
    Contents,
    Key,
    Row,
    Written,
    comment_digest,
    reference,
    rescale,
    same,
)
from evalkit.grading.model import Item, Mark, Question

_SCALING_ERROR = 0.00501  # A mark that was scaled may have been rounded to two decimal places.


@dataclass(frozen=True)
class _Entry:
    """What a row's yellow cells hold."""

    points: float | None
    comment: str

    def equals(self, written: Written) -> bool:
        return same(self.points, written.points) and comment_digest(self.comment) == written.comment


def is_stored(points: float | None, out_of: float, item: Item) -> bool:
    """Whether the gradebook holds this mark, allowing for a change of the question's points."""
    if same(out_of, item.max):
        return same(points, item.score)
    return same(rescale(points, out_of, item.max), item.score, _SCALING_ERROR)


def _entry(contents: Contents, row: Row, written: Written) -> _Entry:
    return _Entry(contents.points(row, written), cells.text(row["Comment"]))


def _differs(contents: Contents, row: Row, written: Written, other: Written) -> bool:
    try:
        return not _entry(contents, row, written).equals(other)
    except Refused:
        return True


def _maximum(row: Row, written: Written) -> float:
    out_of = row.table.stated_maximum() if written.out_of is None else written.out_of
    if out_of is None:
        raise Refused(
            "the sheet no longer says what its points are out of; add a row above the header with "
            '"To mark" and, beside it, "Give 0 to N points", where N is the maximum'
        )
    return out_of


def _refuse_conflicts(entry: _Entry, before: Written, out_of: float, item: Item) -> None:
    """A row replaces both points and comment, so it must not undo a change made elsewhere."""
    if not (is_stored(before.points, out_of, item) or is_stored(entry.points, out_of, item)):
        score = rescale(item.score, item.max, out_of)
        now = "nothing" if score is None else f"{score:g}"
        raise Refused(
            f"the mark has been changed to {now} since this workbook was written; enter {now} "
            "here and run `evalkit marks`, after which you can change it"
        )
    if comment_digest(item.comment) not in (before.comment, comment_digest(entry.comment)):
        raise Refused(
            f'the comment has been changed to "{cells.storable(item.comment)}" since this '
            "workbook was written; enter that here and run `evalkit marks`, after which you can "
            "change it"
        )


def _mark(row: Row, entry: _Entry, before: Written, question: Question, item: Item) -> Mark | None:
    """The mark that a changed row gives, or None if the gradebook needs no change."""
    if not before.is_of(item):
        if entry.points is None and not entry.comment:
            return None
        raise Refused(
            "the answer has changed since this workbook was written; clear the row's points and "
            "comment, and run `evalkit marks` to see the new answer"
        )
    out_of = _maximum(row, before)
    same_comment = comment_digest(entry.comment) == comment_digest(item.comment)
    if same_comment and is_stored(entry.points, out_of, item):
        return None
    if cells.loose_digest(cells.text(row["Answer"])) != before.answer_cell:
        raise Refused(
            "the answer in this row is not the one that the student gave; undo the edit or sort"
        )
    points = entry.points
    if points is not None and not same(points, before.points) and not 0 <= points <= out_of:
        raise Refused(f"{points:g} is not between 0 and {out_of:g}")
    _refuse_conflicts(entry, before, out_of, item)
    comment = item.comment if same_comment else entry.comment  # The cell may hold only its start.
    return Mark(row.key[0], question.lesson, question.name, points, comment, out_of)


def _changed_rows(contents: Contents, copies: list[Row], written: Written) -> list[Row]:
    """The copies of a row that the marker edited, if any has changed since it was last read."""
    edited = [row for row in copies if _differs(contents, row, written, written)] or copies[:1]
    baseline = contents.baseline(copies[0].key, written)
    return edited if any(_differs(contents, row, written, baseline) for row in edited) else []


def _looks_like_an_answer(row: Row) -> bool:
    """Whether a row that evalkit did not write is a damaged one, and not a sum or a note."""
    student, question = row.key
    return bool(question or (student and cells.text(row["Answer"])))


def changes(
    contents: Contents, questions: list[Question], items: dict[Key, Item]
) -> tuple[list[Mark], list[str]]:
    """The changed marks, and a line for each changed row whose answer is not in `items`."""
    by_reference = {reference(question.lesson, question.name): question for question in questions}
    marks: dict[Key, Mark] = {}
    waiting = []
    problems = [
        f'Sheet "{title}": it needs one column each headed {", ".join(COLUMNS)}.'
        for title in contents.without_header
    ]
    for key, copies in contents.rows.items():
        written = contents.written(key)
        if written is None:
            problems += [
                f"{row}: its Student or Question is not as it was written."
                for row in copies
                if cells.text(row["Points"]) and _looks_like_an_answer(row)
            ]
            continue
        entries: dict[_Entry, Row] = {}
        for row in _changed_rows(contents, copies, written):
            if key not in items:
                waiting.append(f"{row}: not taken yet, since this answer is not graded at present.")
                continue
            try:
                entry, before = _entry(contents, row, written), contents.baseline(key, written)
                entries.setdefault(entry, row)
                if len(entries) > 1:
                    raise Refused(f"this answer has another mark in {next(iter(entries.values()))}")
                if mark := _mark(row, entry, before, by_reference[key[1]], items[key]):
                    marks[key] = mark
            except Refused as refusal:
                problems.append(f"{row}: {refusal}.")
    if problems:
        listed = "".join(f"\n  {problem}" for problem in problems)
        raise CourseError(f"No marks were taken from {contents.path}. Correct these first:{listed}")
    return list(marks.values()), waiting
