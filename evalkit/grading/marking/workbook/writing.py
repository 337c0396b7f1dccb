"""Bring a workbook up to date in place. No row moves, and nothing that was typed is dropped."""

from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass, replace
from typing import Any

from openpyxl.workbook.properties import CalcProperties

from evalkit.grading.marking.answers import RowKey, reference
from evalkit.grading.marking.rubric import Rubric, Shares
from evalkit.grading.marking.workbook import cells, layout, ticks
from evalkit.grading.marking.workbook.cells import Refused
from evalkit.grading.marking.workbook.contents import (
    Contents,
    Row,
    Written,
    answer_digest,
    comment_digest,
    rescale,
    same,
)
from evalkit.grading.marking.workbook.pictures import Pictures, answer_text
from evalkit.grading.marking.workbook.reading import Held, is_stored
from evalkit.grading.model import Item, Question

_EMPTY_SHEET, _EMPTY_TEXT = "Nothing to mark", "No written answer is waiting for a mark."
_NOT_GRADED = "This answer is not graded at present. A mark here is taken when it is graded again."
_NEW_ANSWER = "The answer has changed. Earlier notes in this row were about the earlier answer."
_NEW_RUBRIC = "The rubric has changed since this row was ticked."
_MISTAKE, _STALE = "Please correct this row: ", "Not taken: "


def _overwrite(row: Row, column: str, value: str | float | None, keep: bool) -> list[str]:
    """Set a cell. With `keep`, return a notice that preserves what the cell held."""
    held = cells.text(row[column])
    cells.put(row[column], value)
    return [f"The {column} cell held: {held}"] if keep and held else []


@dataclass
class _Rows:
    """Writes one question's rows. Until it is done, `contents` has the rubric that they showed."""

    contents: Contents
    question: Question
    rubric: Rubric

    def _maximum(self, row: Row, written: Written) -> float:
        return written.out_of or row.table.stated_maximum() or self.question.max

    def _answer(self, key: RowKey, item: Item) -> str:
        return self.contents.mask(key, answer_text(item))

    def _typed(self, points: float | None, shares: Shares) -> float | None:
        """What the Points cell needs. It is empty if the ticks give the mark, so they still do."""
        return None if same(points, self.rubric.points(shares, self.question.max)) else points

    def _show_points(self, row: Row, before: Written, item: Item) -> list[str]:
        """Show the gradebook's mark. The marker's formula stays for as long as it gives that."""
        value = self._typed(item.score, self.rubric.shares(item.ticks))
        try:
            points = self.contents.typed_points(row, before)
        except Refused:
            return _overwrite(row, "Points", value, keep=True)
        if not before.is_of(item):
            return _overwrite(row, "Points", value, keep=True)
        is_formula = row["Points"].data_type == "f"
        if is_formula and same(points, item.score):
            return []
        is_known = same(points, before.points) or is_stored(
            points, self._maximum(row, before), item
        )
        return _overwrite(row, "Points", value, keep=is_formula or not is_known)

    def _show_ticks(self, row: Row, shares: Shares, known: Container[Shares]) -> list[str]:
        """Show `shares`. Other ticks than the `known` ones are kept in notices."""
        shown, values = self.contents.rubric(row.key[1]), ticks.values(self.rubric, shares)
        try:
            held = self.contents.shares(row)
        except Refused:
            held = None
        is_outdated = bool(held) and not self.rubric.shares(shown.ticks(held or ()))
        notices, in_use = [_NEW_RUBRIC] * is_outdated, ticks.titles(shown)
        for title in filter(ticks.title_in, row.table.columns):
            is_known = title in in_use and held in known and row[title].data_type != "f"
            notices += _overwrite(row, title, values.get(title), keep=is_outdated or not is_known)
        if ticks.TOTAL in row.table.columns and row[ticks.TOTAL].data_type != "f":
            notices += _overwrite(row, ticks.TOTAL, None, keep=True)
        return notices

    def _update_row(self, row: Row, before: Written, item: Item) -> list[str]:
        """Show the answer, mark and comment that the gradebook has. Returns notices."""
        new_answer = not before.is_of(item)
        notices = [_NEW_ANSWER] if new_answer else []
        is_edited = cells.loose_digest(cells.text(row["Answer"])) != before.answer_cell
        notices += _overwrite(row, "Answer", self._answer(row.key, item), keep=is_edited)
        shares = self.rubric.shares(item.ticks)
        notices += self._show_ticks(row, shares, [] if new_answer else [before.shares, shares])
        notices += self._show_points(row, before, item)
        comment = comment_digest(cells.text(row["Comment"]))
        is_known = comment == comment_digest(item.comment) or (
            comment == before.comment and not new_answer
        )
        return notices + _overwrite(row, "Comment", item.comment, keep=not is_known)

    def _carried_over(self, key: RowKey, shares: Shares) -> Shares:
        return self.rubric.shares(self.contents.rubric(key[1]).ticks(shares))

    def _keep_row(self, row: Row, before: Written) -> list[str]:
        """Leave the row of an answer that is not graded, with its mark on the current scale."""
        try:
            points, shares = self.contents.points(row, before), self.contents.shares(row)
        except Refused:
            is_current = self.contents.rubric(row.key[1]) == self.rubric
            return [_NOT_GRADED, *([] if is_current else self._show_ticks(row, (), []))]
        points = rescale(points, self._maximum(row, before), self.question.max)
        kept, is_formula = self._carried_over(row.key, shares), row["Points"].data_type == "f"
        notices = [_NOT_GRADED, *self._show_ticks(row, kept, [shares])]
        return notices + _overwrite(row, "Points", self._typed(points, kept), keep=is_formula)

    def _remember(self, rows: list[Row], item: Item) -> None:
        formulas = [cells.text(row["Points"]) for row in rows if row["Points"].data_type == "f"]
        written = Written(
            answer_digest(item),
            cells.loose_digest(cells.text(rows[0]["Answer"])),
            item.score,
            comment_digest(item.comment),
            self.question.max,
            " ".join(map(cells.digest, formulas)),
            self.rubric.shares(item.ticks),
        )
        self.contents.remember(rows[0].key, written)

    def update(
        self, rows: list[Row], written: Written, item: Item | None, held: Held | None
    ) -> None:
        """Update an answer's row and any copies of it, and record what they now hold."""
        contents, key, maximum = self.contents, rows[0].key, self.question.max
        before = contents.baseline(key, written)
        is_current = before.out_of in (None, maximum) and contents.rubric(key[1]) in (
            self.rubric,
            Rubric(),
        )
        stays = held is not None and held.kind == "mistake" and is_current
        for row in rows:
            if held and stays:
                notices = [f"{_MISTAKE}{held.reason}.".replace("\n", " ")]
            elif item is None:
                notices = self._keep_row(row, before)
            else:
                notices = [f"{_STALE}{held.reason}."] if held else []
                notices += self._update_row(row, before, item)
            passing = _NOT_GRADED, _MISTAKE
            earlier = [line for line in layout.notices(row) if not line.startswith(passing)]
            layout.set_notices(row, earlier + notices)
            if not stays:
                layout.show_total(row, self.rubric, maximum)
        if stays:
            contents.remember(key, before)
        elif item is None:
            points = rescale(before.points, self._maximum(rows[0], before), maximum)
            shares = self._carried_over(key, before.shares)
            kept = replace(before, points=points, out_of=maximum, formulas="", shares=shares)
            contents.remember(key, kept)
        else:
            self._remember(rows, item)

    def add(self, existing: list[Row], answers: dict[RowKey, Item]) -> list[Row]:
        """Add rows below those that the question has, or on a new sheet."""
        book = self.contents.book
        table = existing[0].table if existing else layout.new_table(book, self.question)
        layout.update_tick_columns(table, self.rubric)
        last = max((row.number for row in existing if row.table is table), default=table.header)
        rows = []
        for number, key in zip(layout.empty_rows(table, last), answers, strict=False):
            row, item = layout.new_row(table, number, key), answers[key]
            layout.show_total(row, self.rubric, self.question.max)
            shares = self.rubric.shares(item.ticks)
            cells.put(row["Answer"], self._answer(key, item))
            for title, value in ticks.values(self.rubric, shares).items():
                cells.put(row[title], value)
            cells.put(row["Points"], self._typed(item.score, shares))
            cells.put(row["Comment"], item.comment)
            self._remember([row], item)
            rows.append(row)
        return rows


def _finish(book: Any) -> None:
    """Make sure that the workbook opens on a visible sheet, and computes its formulas."""
    if _EMPTY_SHEET in book and list(book[_EMPTY_SHEET].values) == [(_EMPTY_TEXT,)]:
        del book[_EMPTY_SHEET]
    if all(sheet.sheet_state != "visible" for sheet in book):
        book.create_sheet(_EMPTY_SHEET)["A1"] = _EMPTY_TEXT
    if book.active is None or book.active.sheet_state != "visible":
        book.active = next(sheet for sheet in book if sheet.sheet_state == "visible")
    for sheet in book:  # Excel types into every selected sheet at once.
        sheet.sheet_view.tabSelected = sheet is book.active
    book.calculation = CalcProperties(fullCalcOnLoad=True)


def _on_scale(item: Item, question: Question) -> Item:
    """The item out of the question's points, which may have changed since it was graded."""
    return replace(item, score=rescale(item.score, item.max, question.max), max=question.max)


def _update_question(
    contents: Contents,
    question: Question,
    items: dict[RowKey, Item],
    held: dict[RowKey, Held],
    shown: Container[RowKey],
) -> list[Row]:
    name, rubric = reference(question.lesson, question.name), Rubric.parse(question.rubric)
    writer = _Rows(contents, question, rubric)
    items = {key: _on_scale(item, question) for key, item in items.items() if key[1] == name}
    present = {key: w for key in contents.rows if key[1] == name and (w := contents.written(key))}
    rows = [row for key in present for row in contents.rows[key]]
    for table in {row.table for row in rows}:
        layout.update_tick_columns(table, rubric)
    for key, written in present.items():
        writer.update(contents.rows[key], written, items.get(key), held.get(key))
    if new := {key: item for key, item in items.items() if key in shown and key not in present}:
        rows += writer.add(rows, new)
    if rows:
        contents.remember_rubric(name, rubric)
    for table in {row.table for row in rows}:
        last = max(row.number for row in rows if row.table is table)
        layout.update_guide(table, question)
        layout.cover_rows(table, last, question.max, rubric)
    return rows


def _show_only(rows: list[Row], shown: Container[RowKey]) -> None:
    """Hide the other rows, since deleting them would lose what the marker has added."""
    for row in rows:
        row.table.sheet.row_dimensions[row.number].hidden = row.key not in shown
    in_use = {row.table for row in rows if row.key in shown}
    for table in {row.table for row in rows}:
        table.sheet.sheet_state = "visible" if table in in_use else "hidden"


def update(
    contents: Contents,
    questions: list[Question],
    items: dict[RowKey, Item],
    held: Sequence[Held],
    shown: Collection[RowKey],
    hides_rows: bool,
) -> None:
    """Give the answers that are to be `shown` a row each, with their current mark and comment."""
    layout.add_styles(contents.book)
    pictures, by_key = Pictures(contents.book), {each.row.key: each for each in held}
    rows = []
    for question in questions:
        rows += _update_question(contents, question, items, by_key, shown)
    for row in rows:
        layout.fit_height(row)
        if row.key in items:
            pictures.show(row, items[row.key])
    if hides_rows:
        _show_only(rows, {*shown, *by_key})
    contents.store_record()
    _finish(contents.book)
