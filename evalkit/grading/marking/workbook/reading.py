"""Find the marks that the marker changed, and hold back those that cannot be taken safely."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from evalkit.grading.marking.answers import RowKey, reference
from evalkit.grading.marking.rubric import Shares
from evalkit.grading.marking.workbook import cells, ticks
from evalkit.grading.marking.workbook.cells import Refused
from evalkit.grading.marking.workbook.contents import (
    Contents,
    Row,
    Written,
    comment_digest,
    rescale,
    same,
)
from evalkit.grading.model import Item, Mark, Question

_SCALING_ERROR = 0.00501  # A mark that was scaled may have been rounded to two decimal places.

#: What a row is, if the answer's mark has changed since the workbook was written: the marker's
#: correction of their own mark, a mark of theirs that was taken before, or a conflict.
Relation = Literal["correction", "taken", "conflict"]
Kind = Literal["mistake", "stale", "waiting"]


class Stale(Refused):
    """The row is about something that has changed, so correcting a cell cannot mend it."""


@dataclass(frozen=True)
class Held:
    """A changed row that gave no mark."""

    row: Row
    reason: str
    #: A `mistake` stays as it was typed. A `stale` row is brought up to date, with what was typed
    #: beside it. A row is `waiting` while its answer is not graded.
    kind: Kind
    #: The answers that it may be about, other than the one that its Student and Question name.
    others: tuple[RowKey, ...] = ()

    @property
    def keys(self) -> list[RowKey]:
        return [self.row.key, *self.others]

    def __str__(self) -> str:
        return f"{self.row}: {self.reason}."


@dataclass
class Changes:
    marks: list[Mark] = field(default_factory=list)
    held: list[Held] = field(default_factory=list)


@dataclass(frozen=True)
class _Entry:
    """What a row's yellow cells say."""

    points: float | None  #: Those that were typed, or else those of the ticks.
    shares: Shares
    comment: str

    def equals(self, written: Written) -> bool:
        ours = self.shares, comment_digest(self.comment)
        return same(self.points, written.points) and ours == (written.shares, written.comment)


def is_stored(points: float | None, out_of: float, item: Item) -> bool:
    """Whether the gradebook holds this mark, allowing for a change of the question's points."""
    if same(out_of, item.max):
        return same(points, item.score)
    return same(rescale(points, out_of, item.max), item.score, _SCALING_ERROR)


def _entry(contents: Contents, row: Row, written: Written) -> _Entry:
    points = contents.points(row, written)
    total = row[ticks.TOTAL] if ticks.TOTAL in row.table.columns else None
    if total and total.data_type != "f" and cells.text(total) and cells.points(total) != points:
        raise Refused(f'"{ticks.TOTAL}" is not read; clear that cell, and type in Points')
    return _Entry(points, contents.shares(row), cells.text(row["Comment"]))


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


def _conflict(entry: _Entry, before: Written, out_of: float, item: Item, shares: Shares) -> str:
    """A row replaces the whole mark. Returns the change made elsewhere that it would undo."""
    where = f" ({item.marker})" if item.marker else ""
    if not (is_stored(before.points, out_of, item) or is_stored(entry.points, out_of, item)):
        score = rescale(item.score, item.max, out_of)
        return f"the mark has been changed to {'nothing' if score is None else f'{score:g}'}{where}"
    if comment_digest(item.comment) not in (before.comment, comment_digest(entry.comment)):
        return f'the comment has been changed to "{cells.storable(item.comment)}"'
    if shares not in (before.shares, entry.shares):
        return f"the ticks have been changed{where}"
    return ""


def _typed(contents: Contents, row: Row) -> str:
    columns = [*ticks.titles(contents.rubric(row.key[1])), "Points", "Comment"]
    filled = (f'{title} "{text}"' for title in columns if (text := cells.text(row[title])))
    return ", ".join(filled)


@dataclass
class _Reader:
    contents: Contents
    relation: Callable[[Mark], Relation]

    def mark(self, row: Row, written: Written, question: Question, item: Item) -> Mark | None:
        """The mark that a changed row gives, or None if the gradebook needs no change."""
        contents, rubric = self.contents, self.contents.rubric(row.key[1])
        before, typed = contents.baseline(row.key, written), _typed(contents, row)
        if not before.is_of(item):
            if not typed:
                return None
            raise Stale(f"the answer has changed since it was given {typed}; mark the new answer")
        entry, out_of = _entry(contents, row, written), _maximum(row, before)
        shares, same_points = rubric.shares(item.ticks), is_stored(entry.points, out_of, item)
        same_comment = comment_digest(entry.comment) == comment_digest(item.comment)
        same_mark = same_points and entry.shares == shares
        if same_mark and same_comment:
            return None
        if cells.loose_digest(cells.text(row["Answer"])) != before.answer_cell:
            raise Stale(
                "the answer in this row is not the one that the student gave, as after an edit or "
                f"a sort of one column; the row has {typed or 'no mark'}"
            )
        points = entry.points
        if points is None and entry.shares and out_of:
            raise Refused(
                f"the rubric's lines do not add up to {out_of:g} points, so type the Points too"
            )
        if points is not None and not same(points, before.points) and not 0 <= points <= out_of:
            raise Refused(f"{points:g} is not between 0 and {out_of:g}")
        comment = item.comment if same_comment else entry.comment  # A cell holds only its start.
        given = tuple(item.ticks) if same_mark else rubric.ticks(entry.shares)
        mark = Mark(row.key[0], question.lesson, question.name, points, comment, out_of, given)
        change = _conflict(entry, before, out_of, item, shares)
        if change and (relation := self.relation(mark)) != "correction":
            if relation == "taken":
                return None
            raise Stale(
                f"{change} since this workbook was written, and that stands; "
                f"the row has {typed or 'no mark'}"
            )
        return mark


def _changed_rows(contents: Contents, copies: list[Row], written: Written) -> list[Row]:
    """The copies of a row that the marker edited, if any has changed since it was last read."""
    edited = [row for row in copies if _differs(contents, row, written, written)] or copies[:1]
    baseline = contents.baseline(copies[0].key, written)
    return edited if any(_differs(contents, row, written, baseline) for row in edited) else []


def _is_damaged(row: Row) -> bool:
    """Whether a row that evalkit did not write is a marked answer, and not a sum or a note."""
    student, question = row.key
    columns = [title for title in row.table.columns if title == "Points" or ticks.title_in(title)]
    is_marked = any(cells.text(row[title]) for title in [*columns, "Comment"])
    return is_marked and bool(question or (student and cells.text(row["Answer"])))


def _may_be_about(contents: Contents, row: Row, items: dict[RowKey, Item]) -> tuple[RowKey, ...]:
    """For a row whose Student or Question was edited, the answers that it may have been for."""
    written = {key: found for key in items if (found := contents.written(key))}
    near = [key for key in written if key[0] == row.key[0] or key[1] == row.key[1]] or [*written]
    text = cells.loose_digest(cells.text(row["Answer"]))
    same_text = [key for key in near if written[key].answer_cell == text]
    without_row = [key for key in same_text or near if key not in contents.rows]
    return tuple(without_row or same_text or near)


def changes(
    contents: Contents,
    questions: list[Question],
    items: dict[RowKey, Item],
    relation: Callable[[Mark], Relation],
) -> Changes:
    by_reference = {reference(question.lesson, question.name): question for question in questions}
    reader, found = _Reader(contents, relation), Changes()
    for key, copies in contents.rows.items():
        written = contents.written(key)
        if written is None:
            reason = "its Student or Question is not as it was written"
            for row in filter(_is_damaged, copies):
                found.held.append(Held(row, reason, "mistake", _may_be_about(contents, row, items)))
            continue
        if not (rows := _changed_rows(contents, copies, written)):
            continue
        if key not in items:
            found.held.append(Held(rows[0], "this answer is not graded at present", "waiting"))
            continue
        try:
            mark = reader.mark(rows[0], written, by_reference[key[1]], items[key])
            for copy in rows[1:]:
                if reader.mark(copy, written, by_reference[key[1]], items[key]) != mark:
                    raise Refused(f"this answer has another mark in {copy}")
            found.marks += [mark] if mark else []
        except Refused as refusal:
            # A second row under this key may be another student's, whose id was typed over.
            others = [k for row in rows if copies[1:] for k in _may_be_about(contents, row, items)]
            kind: Kind = "stale" if isinstance(refusal, Stale) else "mistake"
            found.held.append(Held(rows[0], str(refusal), kind, tuple(others)))
    return found
