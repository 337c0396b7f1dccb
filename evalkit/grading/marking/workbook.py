"""A workbook for marking written answers: write it, and read back what the marker changed.

Each question has a sheet. A row names its student and question in plain sight, so it can be
sorted or moved. A hidden sheet records each answer and mark as they were when the workbook was
written, which tells the marker's changes from those made elsewhere since.
"""

import hashlib
import math
import re
import unicodedata
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
from openpyxl.utils.escape import unescape
from openpyxl.worksheet.datavalidation import DataValidation

from evalkit.course.errors import CourseError
from evalkit.course.files import replacing
from evalkit.grading.model import Item, Mark, Question, Result

_COLUMNS = {"Student": 22, "Answer": 84, "Points": 9, "Comment": 44, "Question": 34}
_RECORD = "evalkit record"
_LONGEST = 16_000  # Excel's 32,767 for a cell counts some characters twice.
_CUT = "\n[The rest is too long for a cell. Read it in the Formgrader.]"
_ILLEGAL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LINE, _TALLEST_ROW, _TALLEST_FROZEN = 15, 409, 260  # Points.

_Key = tuple[str, str]  # The student's id, and "lesson/question".


def _shown(text: str) -> str:
    """Text that a cell can hold, and that spreadsheets will not read as an escape."""
    text = _ILLEGAL.sub("\ufffd", re.sub(r"\r\n?", "\n", text)).strip()
    text = re.sub(r"(?<=_)x(?=[0-9A-Fa-f]{4}_)|x(?=005F_)", "x\u200b", text)
    return text if len(text) <= _LONGEST else text[: _LONGEST - len(_CUT)] + _CUT


def _digest(text: str) -> str:
    return "h" + hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:20]


def _gist(text: str) -> str:
    """A digest of a cell's text that is the same after any program has saved it."""
    return _digest("".join(unicodedata.normalize("NFC", _shown(text)).split()))


def _items(results: list[Result]) -> dict[_Key, Item]:
    return {
        (result.student.id, f"{result.lesson}/{item.name}"): item
        for result in sorted(results, key=lambda result: result.student.id.casefold())
        for item in result.items
        if item.kind == "question"
    }


def _add_styles(book: Any) -> None:
    rule = Border(bottom=Side("thin", color="D9DEE5"))
    for name, font, colour, number_format in (
        ("text", Font(), "", "General"),
        ("faint", Font(color="7A8494"), "", "General"),
        ("title", Font(bold=True, size=14), "", "General"),
        ("label", Font(bold=True), "E3F1FA", "General"),
        ("guide", Font(), "E3F1FA", "General"),
        ("head", Font(bold=True, color="FFFFFF"), "005C91", "General"),
        ("points", Font(bold=True), "FFF8E5", "General"),
        ("comment", Font(), "FFF8E5", "@"),
    ):
        font.name, font.size = "Calibri", font.size or 11
        style = NamedStyle(f"evalkit {name}", font, border=rule, number_format=number_format)
        style.alignment = Alignment(
            "center" if name == "points" else "left", "top", wrap_text=name != "title"
        )
        if colour:
            style.fill = PatternFill("solid", fgColor=colour)
        book.add_named_style(style)


def _put(sheet: Any, row: int, column: int, value: str | float | None, style: str) -> None:
    cell = sheet.cell(row, column)
    cell.style = f"evalkit {style}"
    if isinstance(value, str):
        if value := _shown(value):
            cell.value = value
            cell.data_type = "s"  # Not a formula or an error, whatever it starts with,
            cell.quotePrefix = True  # and not after the cell is edited either.
    else:
        cell.value = value


def _height(text: str, width: int) -> int:
    """Spreadsheets do not fit a row to merged cells, and not all fit one on opening."""
    lines = sum(
        math.ceil((len(line) + len(line.encode())) / 2 / width) or 1
        for line in _shown(text).split("\n")
    )
    return min(_LINE * lines + 6, _TALLEST_ROW)


def _write_sheet(book: Any, question: Question, answers: list[tuple[_Key, Item]]) -> None:
    name = re.sub(r"[^\w -]", " ", f"{question.lesson.split('-')[0]} {question.name}")
    sheet = book.create_sheet(name[:27])  # openpyxl numbers a repeated name; 31 is the limit.
    sheet.sheet_view.showGridLines = False
    sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
    sheet.sheet_properties.pageSetUpPr.fitToPage = True
    _put(sheet, 1, 1, f"{question.lesson}: {question.title or question.name}", "title")
    sheet.row_dimensions[1].height = 24
    guide = {
        "Prompt": question.prompt,
        "Model answer": question.model_answer,
        "Rubric": question.rubric,
        "To mark": f"Give 0 to {question.max:g} points in the yellow cells, with a comment for "
        "the student if you wish. Save, then run evalkit marks again.",
    }
    for row, (label, text) in enumerate(guide.items(), 2):
        _put(sheet, row, 1, label, "label")
        _put(sheet, row, 2, text, "guide")
        sheet.merge_cells(f"B{row}:D{row}")
        sheet.row_dimensions[row].height = _height(text, 140)
    head = len(guide) + 2
    for column, (title, width) in enumerate(_COLUMNS.items(), 1):
        _put(sheet, head, column, title, "head")
        sheet.column_dimensions["ABCDE"[column - 1]].width = width
    if sum(sheet.row_dimensions[row].height for row in range(1, head)) <= _TALLEST_FROZEN:
        sheet.freeze_panes = f"A{head + 1}"

    for row, ((student, reference), item) in enumerate(answers, head + 1):
        _put(sheet, row, 1, student, "text")
        _put(sheet, row, 2, item.answer, "text")
        _put(sheet, row, 3, item.score, "points")
        _put(sheet, row, 4, item.comment, "comment")
        _put(sheet, row, 5, reference, "faint")
        heights = _height(item.answer, _COLUMNS["Answer"]), _height(item.comment, 44)
        sheet.row_dimensions[row].height = max(*heights, 2 * _LINE + 6)
    last = head + len(answers)
    sheet.auto_filter.ref = f"A{head}:E{last}"
    validation = DataValidation(
        type="decimal",
        operator="between",
        formula1="0",
        formula2=str(question.max),
        allow_blank=True,
        showErrorMessage=True,
        error=f"Give a number from 0 to {question.max:g}.",
    )
    validation.add(f"C{head + 1}:C{last}")
    sheet.add_data_validation(validation)


def write(path: Path, questions: list[Question], results: list[Result]) -> None:
    """Write every attempted answer, with the mark and comment that it has now."""
    book = Workbook()
    _add_styles(book)
    record = book.active
    record.title = _RECORD
    record.append(["student", "question", "answer", "answer as shown", "points", "comment"])
    items = _items(results)
    for question in questions:
        answers = [
            (key, item)
            for key, item in items.items()
            if key[1] == f"{question.lesson}/{question.name}" and item.state != "not attempted"
        ]
        if answers:
            _write_sheet(book, question, answers)
        for key, item in answers:
            shown = _gist(item.answer), item.score, _digest(_shown(item.comment))
            record.append([*map(_digest, key), _digest(item.answer), *shown])
    if len(book.worksheets) == 1:
        book.create_sheet("Nothing to mark")["A1"] = "No written answer has been handed in."
    book.move_sheet(record, len(book.worksheets) - 1)
    record.sheet_state = "hidden"
    book.active = 0
    with replacing(path) as file:
        book.save(file)


class _Refused(Exception):
    """Why one row cannot be taken."""


@dataclass(frozen=True)
class _Row:
    where: str
    key: _Key
    answer: str
    points: Any  #: The cell.
    comment: str


@dataclass(frozen=True)
class _Recorded:
    answer: str
    gist: str
    points: float | None
    comment: str


def _load(path: Path, computed: bool = False) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"), open(path, "rb") as file:
            return load_workbook(file, data_only=computed)
    except OSError as error:
        raise CourseError(f"Cannot read {path}: {error.strerror or error}.") from error
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise CourseError(f"{path} is damaged or is not saved as .xlsx ({error}).") from error


def _text(cell: Any) -> str:
    return "" if cell.value is None else unescape(str(cell.value)).strip()


def _record(book: Any, path: Path) -> dict[_Key, _Recorded]:
    if _RECORD not in book:
        raise CourseError(
            f'{path} lacks its hidden sheet "{_RECORD}". Mark in the workbook that '
            "`evalkit marks` writes, and save it whole, as .xlsx."
        )
    record = {}
    for cells in book[_RECORD].iter_rows(min_col=1, max_col=6):
        student, question, answer, gist, _, comment = map(_text, cells)
        if re.fullmatch(r"h[0-9a-f]{20}", student):
            record[student, question] = _Recorded(answer, gist, _points(cells[4]), comment)
    return record


def _rows(sheet: Any, problems: list[str]) -> Iterator[_Row]:
    """The rows under the header, wherever the marker has moved it and its columns."""
    wanted = [title.casefold() for title in _COLUMNS]
    columns: list[int] = []
    named = False
    for cells in sheet.iter_rows():
        texts = [_text(cell) for cell in cells]
        if columns:
            student, answer, _, comment, reference = (texts[index] for index in columns)
            where = f'Sheet "{sheet.title}", row {cells[0].row}'
            student = unicodedata.normalize("NFC", student).replace("\u200b", "")
            yield _Row(where, (student, reference), answer, cells[columns[2]], comment)
            continue
        titles = [text.casefold() for text in texts]
        named |= "rubric" in titles or "student" in titles
        if all(titles.count(title) == 1 for title in wanted):
            columns = [titles.index(title) for title in wanted]
    if named and not columns:
        problems.append(
            f'Sheet "{sheet.title}": it needs one column each headed {", ".join(_COLUMNS)}.'
        )


def _points(cell: Any) -> float | None:
    if not (text := _text(cell)):
        return None
    if cell.is_date:
        raise _Refused("the points have turned into a date; format the cell as a number")
    if "%" in cell.number_format:
        raise _Refused("the points are a percentage; give a plain number")
    if not re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", text):
        raise _Refused(f'the points, "{text[:40]}", are not a number')
    return round(float(text.replace(",", ".")), 6)


def _same(one: float | None, other: float | None) -> bool:
    return one == other if one is None or other is None else abs(one - other) < 1e-6


def _change(
    row: _Row, points: float | None, was: _Recorded, item: Item | None, question: Question | None
) -> Mark | None:
    """Merge the marker's changes with what has happened since the workbook was written."""
    comment = _shown(row.comment)
    new_points, new_comment = not _same(points, was.points), _digest(comment) != was.comment
    if not (new_points or new_comment):
        return None
    if item is None or question is None or _digest(item.answer) != was.answer:
        if points is None and not comment:
            return None
        raise _Refused(
            "the answer has changed since this workbook was written; clear the row's points and "
            "comment, and the new answer will be in the next workbook"
        )
    new_points &= not _same(points, item.score)
    new_comment &= comment != _shown(item.comment)
    if not (new_points or new_comment):
        return None
    if _gist(row.answer) != was.gist:
        raise _Refused(
            "the answer in this row is not the one that the student gave; undo the edit or sort"
        )
    if new_points and points is not None and not 0 <= points <= question.max:
        raise _Refused(f"{points:g} is not between 0 and {question.max:g}")
    if new_points and not _same(item.score, was.points):
        now = "nothing" if item.score is None else f"{item.score:g}"
        raise _Refused(
            f"the mark has been changed to {now} since this workbook was written; enter {now} "
            "here, and change it in the next workbook if you wish"
        )
    if new_comment and _digest(_shown(item.comment)) != was.comment:
        raise _Refused(
            f'the comment has been changed to "{_shown(item.comment)}" since this workbook was '
            "written; enter that here, or delete the row"
        )
    return Mark(
        row.key[0],
        question.lesson,
        question.name,
        points if new_points else item.score,
        row.comment if new_comment else item.comment,
        question.max,
    )


def read(path: Path, questions: list[Question], results: list[Result]) -> list[Mark]:
    """Return the marks that the marker changed, each with its whole points and comment.

    If any row is refused, the error lists every such row and nothing is returned.
    """
    book, computed = _load(path), None
    record, items = _record(book, path), _items(results)
    by_reference = {f"{question.lesson}/{question.name}": question for question in questions}
    changes: dict[_Key, tuple[str, Mark]] = {}
    problems: list[str] = []
    for sheet in book.worksheets:
        for row in _rows(sheet, problems) if sheet.title != _RECORD else ():
            was = record.get((_digest(row.key[0]), _digest(row.key[1])))
            try:
                if was is None:
                    if _text(row.points) and (row.answer or row.key[1]):
                        raise _Refused("its Student or Question is not as it was written")
                    continue  # An empty row, or the marker's own note or sum.
                cell = row.points
                if cell.data_type == "f":
                    computed = computed or _load(path, computed=True)
                    value = computed[sheet.title][cell.coordinate]
                    cell = cell if value.value is None else value
                item, question = items.get(row.key), by_reference.get(row.key[1])
                if mark := _change(row, _points(cell), was, item, question):
                    where, first = changes.setdefault(row.key, (row.where, mark))
                    if first != mark:
                        raise _Refused(f"the same answer has another mark ({where})")
            except _Refused as refusal:
                problems.append(f"{row.where} ({row.key[0]}): {refusal}.")
    if problems:
        listed = "".join(f"\n  {problem}" for problem in problems)
        raise CourseError(f"No marks were taken from {path}. Put these right first:{listed}")
    return [mark for _, mark in changes.values()]
