"""How a question's sheet looks: styles, the guide above the answers, and new rows."""

import re
import textwrap
from collections.abc import Iterator
from itertools import count
from typing import Any

from openpyxl.comments import Comment
from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from evalkit.grading.marking.answers import RowKey
from evalkit.grading.marking.rubric import Rubric
from evalkit.grading.marking.workbook import cells, ticks
from evalkit.grading.marking.workbook.contents import COLUMNS, GUIDE, NOTICE, Row, Table
from evalkit.grading.model import Question

_WIDTHS = {"Student": 22, "Answer": 84, "Points": 9, "Comment": 44, "Question": 34, NOTICE: 50}
_TICK_WIDTH, _TOTAL_WIDTH = 22, 12
_STYLES = {"Points": "points", "Comment": "comment", "Question": "faint"}
_GUIDE_WIDTH = _WIDTHS["Answer"] + _WIDTHS["Points"] + _WIDTHS["Comment"]
_SHORTEST_ROW, _TALLEST_FROZEN = 36, 260  # In points.
_OUT_OF_RANGE, _NOT_A_TICK = "Give a number from 0 to", "To tick, type"
_LONGEST_PROMPT = 250  # Excel rejects a file in which a cell's prompt has over 255 characters.


def add_styles(book: Any) -> None:
    side = Side("thin", color="D9DEE5")
    for name, font, colour, number_format in (
        ("text", Font(), "", "General"),
        ("faint", Font(color="7A8494"), "", "General"),
        ("title", Font(bold=True, size=14), "", "General"),
        ("label", Font(bold=True), "E3F1FA", "General"),
        ("guide", Font(), "E3F1FA", "General"),
        ("head", Font(bold=True, color="FFFFFF"), "005C91", "General"),
        ("points", Font(bold=True), "FFF8E5", "General"),
        ("total", Font(bold=True), "", "General"),
        ("line", Font(color="FFFFFF", size=9), "005C91", "General"),
        ("comment", Font(), "FFF8E5", "@"),
    ):
        font.name, font.size = "Calibri", font.size or 11
        is_entry = name in ("points", "line", "comment")  # Neighbours of one colour need a line.
        rule = Border(bottom=side, left=side, right=side) if is_entry else Border(bottom=side)
        style = NamedStyle(f"evalkit {name}", font, border=rule, number_format=number_format)
        style.alignment = Alignment(
            "center" if name in ("points", "total") else "left", "top", wrap_text=name != "title"
        )
        if colour:
            style.fill = PatternFill("solid", fgColor=colour)
        if style.name not in book.named_styles:
            book.add_named_style(style)


def put_styled(cell: Any, value: str | None, style: str) -> None:
    cell.style = f"evalkit {style}"
    cells.put(cell, value)


def _last_column(sheet: Any) -> int:
    """The last column that holds a value. Some spreadsheets also save empty cells."""
    return max(cell.column for row in sheet for cell in row if cell.value is not None)


def _add_column(table: Table, title: str, column: int) -> None:
    table.columns[title] = column
    put_styled(table.sheet.cell(table.header, column), title, "head")
    widths = table.sheet.column_dimensions
    # Excel rejects a file that gives a column two widths, one of them through a range.
    if not any((span.min or 0) <= column <= (span.max or 0) for span in widths.values()):
        other = _TOTAL_WIDTH if title == ticks.TOTAL else _TICK_WIDTH
        widths[get_column_letter(column)].width = _WIDTHS.get(title, other)


def new_table(book: Any, question: Question) -> Table:
    name = re.sub(r"[^\w -]", " ", f"{question.lesson.split('-')[0]} {question.name}")
    sheet = book.create_sheet(name[:27])  # openpyxl numbers a repeated name; 31 is the limit.
    sheet.sheet_view.showGridLines = False
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    put_styled(sheet["A1"], f"{question.lesson}: {question.title or question.name}", "title")
    sheet.row_dimensions[1].height = 24
    table = Table(sheet, len(GUIDE) + 2, {}, {})
    lines = ticks.titles(Rubric.parse(question.rubric))
    titles = [*COLUMNS[:2], *lines, COLUMNS[2], *[ticks.TOTAL] * bool(lines), *COLUMNS[3:]]
    for number, label in enumerate(GUIDE, 2):
        put_styled(sheet.cell(number, 1), label, "label")
        table.guide[label] = sheet.cell(number, 2)
        put_styled(table.guide[label], None, "guide")
        sheet.merge_cells(f"B{number}:{get_column_letter(max(len(titles) - 3, 4))}{number}")
    for column, title in enumerate(titles, 1):
        _add_column(table, title, column)
    update_guide(table, question)
    above = sum(sheet.row_dimensions[number].height or 0 for number in range(1, table.header))
    if above <= _TALLEST_FROZEN:
        sheet.freeze_panes = f"A{table.header + 1}"
    return table


def _instructions(question: Question) -> str:
    rubric = Rubric.parse(question.rubric)
    how = (
        "Under each rubric line, type x if it is met, 0.5 (or other points) if it is partly met, "
        "and 0 if it is not. Once a row has one tick, its empty lines count as not met."
    )
    if not question.max:
        optional = "This question is optional, so it needs no mark. You may give a comment."
        return f"{optional} {how}" if rubric.lines else optional
    if not rubric.lines:
        return (
            f"Give 0 to {question.max:g} points in the yellow cells, with a comment for the "
            "student if you wish. Save, then run evalkit marks again."
        )
    points = (
        "The ticks give the mark, unless you type a number in Points: that number then wins."
        if rubric.adds_up_to(question.max)
        else f"The lines do not add up to {question.max:g} points, so always type the Points."
    )
    return (
        f"Give 0 to {question.max:g} points in the yellow cells. {how} {points} "
        "The student sees the ticks and your comment. Save as .xlsx."
    )


def update_tick_columns(table: Table, rubric: Rubric) -> None:
    """Give each line a column that is headed by it. Moving columns would break formulas."""
    sheet, lines = table.sheet, dict(zip(ticks.titles(rubric), rubric.lines, strict=True))
    for title in [*lines, ticks.TOTAL] if lines else ():
        if title not in table.columns:
            _add_column(table, title, _last_column(sheet) + 1)
    for title in filter(ticks.title_in, table.columns):
        cell = sheet.cell(table.header, table.columns[title])
        text = ticks.heading(title, lines[title]) if title in lines else f"{title} is not in use"
        if cells.text(cell) != text:
            put_styled(cell, text, "line")
            header = sheet.row_dimensions[table.header]
            header.height = max(header.height or 0, 0.8 * cells.height(text, _TICK_WIDTH))


def show_total(row: Row, rubric: Rubric, maximum: float) -> None:
    """Colour the row's tick cells, and write the formula that shows its mark."""
    if ticks.TOTAL not in row.table.columns:
        return
    lines = {row[t]: line for t, line in zip(ticks.titles(rubric), rubric.lines, strict=True)}
    for cell in lines:
        if not cell.has_style:
            cell.style = "evalkit points"
    ticked = {cell.coordinate: line for cell, line in lines.items() if rubric.adds_up_to(maximum)}
    row[ticks.TOTAL].style = "evalkit total"
    row[ticks.TOTAL].value = ticks.total(row["Points"].coordinate, ticked)


def update_guide(table: Table, question: Question) -> None:
    """Show the question as it is now. Text that this replaces moves into a note on its cell."""
    texts = question.prompt, question.model_answer, question.rubric, _instructions(question)
    for label, text in zip(GUIDE, texts, strict=True):
        cell = table.guide.get(label)
        if cell is None or cells.loose_digest(cells.text(cell)) == cells.loose_digest(text):
            continue
        if earlier := cells.text(cell):
            notes = [cell.comment.text] if cell.comment else []
            note = "\n\n".join([*notes, f"This cell used to say:\n{earlier}"])
            cell.comment = Comment(cells.storable(note), "evalkit")
        cells.put(cell, text)
        table.sheet.row_dimensions[cell.row].height = cells.height(text, _GUIDE_WIDTH)


def empty_rows(table: Table, after: int) -> Iterator[int]:
    """The numbers of the empty rows below `after`. Inserting rows would break formulas."""
    sheet = table.sheet
    last, columns = sheet.max_row, range(1, sheet.max_column + 1)
    for number in count(after + 1):
        line = (sheet.cell(number, column) for column in columns)
        if number > last or not any(
            cell.value is not None or cell.comment or cell.coordinate in sheet.merged_cells
            for cell in line
        ):
            yield number


def new_row(table: Table, number: int, key: RowKey) -> Row:
    row = Row(table, number, key)
    values = {"Student": key[0], "Question": key[1]}
    for title in COLUMNS:
        put_styled(row[title], values.get(title), _STYLES.get(title, "text"))
    return row


def fit_height(row: Row) -> None:
    """Make the row tall enough for its text, and never shorter than it was."""
    titles = [title for title in ("Answer", "Comment", NOTICE) if title in row.table.columns]
    needed = (cells.height(cells.text(row[title]), _WIDTHS[title]) for title in titles)
    dimensions = row.table.sheet.row_dimensions[row.number]
    dimensions.height = max(*needed, dimensions.height or 0, _SHORTEST_ROW)


def notices(row: Row) -> list[str]:
    return cells.text(row[NOTICE]).splitlines() if NOTICE in row.table.columns else []


def set_notices(row: Row, lines: list[str]) -> None:
    if lines == notices(row):
        return
    if NOTICE not in row.table.columns:
        _add_column(row.table, NOTICE, _last_column(row.table.sheet) + 1)
    put_styled(row[NOTICE], "\n".join(lines), "text")


def cover_rows(table: Table, last: int, maximum: float, rubric: Rubric) -> None:
    """Extend the filter and the checks on entries to row `last`, and the filter to every column."""
    sheet = table.sheet
    if not sheet.tables:  # Excel rejects a filter that overlaps a table of the marker's.
        sheet.auto_filter.ref = f"A{table.header}:{get_column_letter(_last_column(sheet))}{last}"
    checks = sheet.data_validations.dataValidation
    checks[:] = [c for c in checks if not (c.error or "").startswith((_OUT_OF_RANGE, _NOT_A_TICK))]

    def top(title: str) -> str:
        return f"{get_column_letter(table.columns[title])}{table.header + 1}"

    def add_check(title: str, **rule: Any) -> None:
        check = DataValidation(allow_blank=True, showErrorMessage=True, **rule)
        check.add(f"{top(title)}:{get_column_letter(table.columns[title])}{last}")
        sheet.add_data_validation(check)

    error = f"{_OUT_OF_RANGE} {maximum:g}."
    limits = {"operator": "between", "formula1": "0", "formula2": str(maximum)}
    add_check("Points", type="decimal", error=error, **limits)
    for title, line in zip(ticks.titles(rubric), rubric.lines, strict=True):
        add_check(
            title,
            type="custom",
            formula1=ticks.check(top(title), line),
            error=f"{_NOT_A_TICK} {ticks.advice(line)}.",
            showInputMessage=True,  # The heading scrolls out of sight.
            prompt=textwrap.shorten(cells.storable(line.text), _LONGEST_PROMPT),
        )
