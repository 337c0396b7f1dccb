"""Bring a workbook up to date in place. No row moves, and nothing that was typed is dropped."""

from dataclasses import replace
from typing import Any

from openpyxl.workbook.properties import CalcProperties

from evalkit.grading.marking.workbook import cells, layout
from evalkit.grading.marking.workbook.cells import Refused
from evalkit.grading.marking.workbook.contents import (
    Contents,
    Key,
    Row,
    Written,
    answer_digest,
    comment_digest,
    reference,
    rescale,
    same,
)
from evalkit.grading.marking.workbook.pictures import Pictures, answer_text
from evalkit.grading.marking.workbook.reading import is_stored
from evalkit.grading.model import Item, Question

_EMPTY_SHEET, _EMPTY_TEXT = "Nothing to mark", "No written answer has been handed in."
_NOT_GRADED = "This answer is not graded at present. A mark here is taken when it is graded again."
_NEW_ANSWER = "The answer has changed. Earlier notes in this row were about the earlier answer."


def _overwrite(row: Row, column: str, value: str | float | None, keep: bool) -> list[str]:
    """Set a cell. With `keep`, return a notice that preserves what the cell held."""
    held = cells.text(row[column])
    cells.put(row[column], value)
    return [f"The {column} cell held: {held}"] if keep and held else []


def _maximum(row: Row, written: Written, question: Question) -> float:
    return written.out_of or row.table.stated_maximum() or question.max


def _show_points(
    contents: Contents, row: Row, before: Written, question: Question, item: Item
) -> list[str]:
    """Show the gradebook's mark. The marker's formula stays for as long as it gives that mark."""
    try:
        points = contents.points(row, before)
    except Refused:
        return _overwrite(row, "Points", item.score, keep=True)
    if not before.is_of(item):
        return _overwrite(row, "Points", item.score, keep=True)
    is_formula = row["Points"].data_type == "f"
    if is_formula and same(points, item.score):
        return []
    is_known = same(points, before.points) or is_stored(
        points, _maximum(row, before, question), item
    )
    return _overwrite(row, "Points", item.score, keep=is_formula or not is_known)


def _update_row(
    contents: Contents, row: Row, before: Written, question: Question, item: Item
) -> list[str]:
    """Show the answer, mark and comment that the gradebook has. Returns notices for the marker."""
    new_answer = not before.is_of(item)
    notices = [_NEW_ANSWER] if new_answer else []
    answer = cells.loose_digest(cells.text(row["Answer"]))
    notices += _overwrite(row, "Answer", answer_text(item), keep=answer != before.answer_cell)
    notices += _show_points(contents, row, before, question, item)
    comment = comment_digest(cells.text(row["Comment"]))
    is_known = comment == comment_digest(item.comment) or (
        comment == before.comment and not new_answer
    )
    return notices + _overwrite(row, "Comment", item.comment, keep=not is_known)


def _keep_row(contents: Contents, row: Row, before: Written, question: Question) -> list[str]:
    """Leave the row of an answer that is not graded, with its points on the current scale."""
    try:
        points = contents.points(row, before)
    except Refused:
        return [_NOT_GRADED]
    points = rescale(points, _maximum(row, before, question), question.max)
    return [_NOT_GRADED, *_overwrite(row, "Points", points, keep=row["Points"].data_type == "f")]


def _written(rows: list[Row], question: Question, item: Item) -> Written:
    formulas = [cells.text(row["Points"]) for row in rows if row["Points"].data_type == "f"]
    return Written(
        answer_digest(item),
        cells.loose_digest(answer_text(item)),
        item.score,
        comment_digest(item.comment),
        question.max,
        " ".join(map(cells.digest, formulas)),
    )


def _update_rows(
    contents: Contents, rows: list[Row], written: Written, question: Question, item: Item | None
) -> None:
    """Update an answer's row and any copies of it, and record what they now hold."""
    key = rows[0].key
    before = contents.baseline(key, written)
    for row in rows:
        if item is None:
            notices = _keep_row(contents, row, before, question)
        else:
            notices = _update_row(contents, row, before, question, item)
        earlier = [line for line in layout.notices(row) if line != _NOT_GRADED]
        layout.set_notices(row, earlier + notices)
    if item is None:
        points = rescale(before.points, _maximum(rows[0], before, question), question.max)
        contents.remember(key, replace(before, points=points, out_of=question.max, formulas=""))
    else:
        contents.remember(key, _written(rows, question, item))


def _add_rows(
    contents: Contents, existing: list[Row], question: Question, answers: dict[Key, Item]
) -> list[Row]:
    """Add rows below those that the question has, or on a new sheet."""
    table = existing[0].table if existing else layout.new_table(contents.book, question)
    last = max((row.number for row in existing if row.table is table), default=table.header)
    rows = []
    for number, (key, item) in zip(layout.empty_rows(table, last), answers.items(), strict=False):
        row = layout.new_row(table, number, key)
        cells.put(row["Answer"], answer_text(item))
        cells.put(row["Points"], item.score)
        cells.put(row["Comment"], item.comment)
        contents.remember(key, _written([row], question, item))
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
    contents: Contents, question: Question, items: dict[Key, Item], pictures: Pictures
) -> None:
    name, rows = reference(question.lesson, question.name), []
    items = {key: _on_scale(item, question) for key, item in items.items() if key[1] == name}
    for key, copies in contents.rows.items():
        if key[1] == name and (written := contents.written(key)):
            _update_rows(contents, copies, written, question, items.get(key))
            rows += copies
    present = {row.key for row in rows}
    new = {
        key: item
        for key, item in items.items()
        if key not in present and item.state != "not attempted"
    }
    if new:
        rows += _add_rows(contents, rows, question, new)
    for row in rows:
        layout.fit_height(row)
        if row.key in items:
            pictures.show(row, items[row.key])
    for table in {row.table for row in rows}:
        last = max(row.number for row in rows if row.table is table)
        layout.update_guide(table, question)
        layout.cover_rows(table, last, question.max)


def update(contents: Contents, questions: list[Question], items: dict[Key, Item]) -> None:
    """Give every attempted answer a row that shows its current mark and comment."""
    layout.add_styles(contents.book)
    pictures = Pictures(contents.book)
    for question in questions:
        _update_question(contents, question, items, pictures)
    contents.store_record()
    _finish(contents.book)
