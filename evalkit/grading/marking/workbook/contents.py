"""A loaded workbook: its tables of answers, and the hidden record of what evalkit wrote."""

import json
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator
from dataclasses import asdict, astuple, dataclass, field, fields, replace
from functools import cached_property
from itertools import permutations
from pathlib import Path
from typing import Any

import openpyxl

from evalkit.course.errors import CourseError
from evalkit.grading.marking.answers import RowKey
from evalkit.grading.marking.rubric import Line, Rubric, Shares
from evalkit.grading.marking.workbook import cells, ticks
from evalkit.grading.model import Item, Mark

COLUMNS = ("Student", "Answer", "Points", "Comment", "Question")
NOTICE = "From evalkit"  #: A further column, which is added when there is something to say.
GUIDE = ("Prompt", "Model answer", "Rubric", "To mark")  #: The labels above the answers.
_RECORD, _EDITION, _SCOPE, _LINE = "evalkit record", "edition", "scope", "rubric line"


def answer_digest(item: Item) -> str:
    return cells.digest(item.answer + "".join(sorted(item.images.values())))


def comment_digest(comment: str) -> str:
    return cells.digest(cells.storable(comment))


def rescale(points: float | None, old_maximum: float, new_maximum: float) -> float | None:
    if points is None or not old_maximum:
        return points
    return round(points * new_maximum / old_maximum, 6)


def same(one: float | None, other: float | None, tolerance: float = 1e-6) -> bool:
    return one == other if one is None or other is None else abs(one - other) < tolerance


@dataclass
class Scope:
    """What a workbook is for. It is saved in the file, which may come back under any name."""

    lessons: list[str] = field(default_factory=list)  #: Empty for all of the course's.
    unmarked: bool = False  #: It shows only the answers that need a mark.
    marker: str = ""  #: It shows only this marker's answers, and no student's name or id.

    @property
    def is_partial(self) -> bool:
        return self.unmarked or bool(self.marker)


@dataclass(frozen=True)
class Written:
    """What evalkit wrote in a row. The order of the fields is that of the hidden sheet."""

    answer: str  #: The digest of the student's answer.
    answer_cell: str  #: The loose digest of the Answer cell.
    points: float | None
    comment: str  #: A digest.
    out_of: float | None  #: The first version of the workbook did not record this.
    formulas: str = ""  #: The digests of the marker's formulas that gave the points.
    shares: Shares = ()

    def is_of(self, item: Item) -> bool:
        """Whether the answer is still the same. The first version recorded only its text."""
        current = cells.digest(item.answer) if self.out_of is None else answer_digest(item)
        return self.answer == current


@dataclass(eq=False)
class Table:
    """The answers on one sheet, wherever the marker has moved the header and the columns."""

    sheet: Any
    header: int
    columns: dict[str, int]
    guide: dict[str, Any]  #: The cell beside each label.

    def stated_maximum(self) -> float | None:
        line = cells.text(self.guide["To mark"]) if "To mark" in self.guide else ""
        match = re.search(r"Give 0 to (\d+(?:\.\d+)?) points", line)
        return float(match[1]) if match else None


@dataclass(frozen=True, eq=False)
class Row:
    table: Table
    number: int
    key: RowKey

    def __getitem__(self, column: str) -> Any:
        return self.table.sheet.cell(self.number, self.table.columns[column])

    def __str__(self) -> str:
        return f'Sheet "{self.table.sheet.title}", row {self.number} ({self.key[0]})'


def _load(path: Path, computed: bool = False) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"), open(path, "rb") as file:
            return openpyxl.load_workbook(file, data_only=computed)
    except OSError as error:
        raise CourseError(f"Cannot read {path}: {error.strerror or error}.") from error
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise CourseError(f"{path} is damaged or is not saved as .xlsx ({error}).") from error


def _find_table(sheet: Any) -> Table | None:
    guide: dict[str, Any] = {}
    for number, line in enumerate(sheet.iter_rows(), 1):
        titles = [ticks.title_in(text) or text for text in map(cells.text, line)]
        texts = [title.casefold() for title in titles]
        found = {
            title: texts.index(title.casefold()) + 1
            for title in (*COLUMNS, NOTICE, ticks.TOTAL, *GUIDE, *filter(ticks.title_in, titles))
            if texts.count(title.casefold()) == 1
        }
        if all(title in found for title in COLUMNS):
            return Table(sheet, number, found, guide)
        for label in found.keys() & GUIDE:
            guide[label] = sheet.cell(number, found[label] + 1)
    return None


def _rows(table: Table) -> Iterator[Row]:
    for number in range(table.header + 1, table.sheet.max_row + 1):
        student, question = (
            cells.text(table.sheet.cell(number, table.columns[title]))
            for title in ("Student", "Question")
        )
        student = unicodedata.normalize("NFC", student).replace("\u200b", "")
        yield Row(table, number, (student, question))


class Contents:
    """The workbook at `path`, or an empty one if there is no such file."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.taken: dict[RowKey, Mark] = {}
        self.edition = ""
        self.scope = Scope()
        #: Given a row's key and its answer's text, what the marker may see of that text.
        self.mask: Callable[[RowKey, str], str] = lambda _, text: text
        self._rubrics: dict[str, Rubric] = {}  #: As shown, by the digest of the question.
        self._record: dict[RowKey, Written] = {}  #: By the digests of the key.
        if path.exists():
            self.book = _load(path)
            self._read_record()
        else:
            self.book = openpyxl.Workbook()
            self.book.active.title = _RECORD
        self.rows: dict[RowKey, list[Row]] = {}  #: More than one, if the marker copied a row.
        #: The sheets of answers whose columns cannot be found, with the headings that they need.
        self.without_header: dict[str, list[str]] = {}
        for sheet in self.book.worksheets:
            if sheet.title == _RECORD:
                continue
            if table := _find_table(sheet):
                self._add_table(table)
            elif self._holds_answers(sheet):
                self.without_header[sheet.title] = list(COLUMNS)

    def _add_table(self, table: Table) -> None:
        rows = list(_rows(table))
        questions = {row.key[1] for row in rows if self.written(row.key)}
        needed = {title for question in questions for title in ticks.titles(self.rubric(question))}
        if missing := sorted(needed - table.columns.keys()):
            self.without_header[table.sheet.title] = missing
            return
        for row in rows:
            self.rows.setdefault(row.key, []).append(row)

    def _read_record(self) -> None:
        if _RECORD not in self.book:
            raise CourseError(
                f'{self.path} lacks its hidden sheet "{_RECORD}". Mark in the workbook that '
                "`evalkit marks` writes, and save it whole, as .xlsx."
            )
        for line in self.book[_RECORD].iter_rows(min_col=1, max_col=9):
            student, question, answer, answer_cell, _, comment, _, *rest = map(cells.text, line)
            if student == _EDITION:
                self.edition = question.removeprefix("e")
            elif student == _SCOPE:
                self.scope = Scope(**json.loads(line[1].value))
            elif student == _LINE:
                lines = self._rubrics.get(question, Rubric()).lines
                self._rubrics[question] = Rubric((*lines, Line(*json.loads(line[2].value))))
            elif re.fullmatch(r"h[0-9a-f]{20}", student):
                points, out_of = cells.points(line[4]), cells.points(line[6])
                formulas, shares = rest[0], tuple(json.loads(rest[1] or "[]"))
                written = Written(answer, answer_cell, points, comment, out_of, formulas, shares)
                self._record[student, question] = written

    def _holds_answers(self, sheet: Any) -> bool:
        """Whether a sheet is one of ours, rather than the marker's own."""
        texts = {value for line in sheet.values for value in line if isinstance(value, str)}
        students, questions = ({key[part] for key in self._record} for part in (0, 1))
        digests = set(map(cells.digest, texts))
        return texts.issuperset(GUIDE) or bool(digests & students and digests & questions)

    @cached_property
    def _computed(self) -> Any:
        return _load(self.path, computed=True)

    def keys_in(self, title: str) -> list[RowKey]:
        """The answers that a sheet without a header may have rows for."""
        found = []
        for line in self.book[title].values:
            texts = [value for value in line if isinstance(value, str)]
            found += [key for key in permutations(texts, 2) if self.written(key)]
        return found

    def written(self, key: RowKey) -> Written | None:
        return self._record.get((cells.digest(key[0]), cells.digest(key[1])))

    def remember(self, key: RowKey, written: Written) -> None:
        self._record[cells.digest(key[0]), cells.digest(key[1])] = written

    def forget(self, key: RowKey) -> None:
        self._record.pop((cells.digest(key[0]), cells.digest(key[1])), None)

    def rubric(self, question: str) -> Rubric:
        """The rubric whose lines the question's tick columns stand for."""
        return self._rubrics.get(cells.digest(question), Rubric())

    def remember_rubric(self, question: str, rubric: Rubric) -> None:
        self._rubrics[cells.digest(question)] = rubric

    def baseline(self, key: RowKey, written: Written) -> Written:
        """The row as it was when it last agreed with the gradebook."""
        mark = self.taken.get(key)
        if mark is None:
            return written
        comment, shares = comment_digest(mark.comment), self.rubric(key[1]).shares(mark.ticks)
        return replace(written, points=mark.points, comment=comment, shares=shares)

    def shares(self, row: Row) -> Shares:
        """What a row's ticks say. Once one line has an entry, an empty cell means "not met"."""
        rubric, found = self.rubric(row.key[1]), []
        for title, line in zip(ticks.titles(rubric), rubric.lines, strict=True):
            cell = row[title]
            result = self._result(cell) if cell.data_type == "f" else None
            found.append(ticks.share(result or cell, title, line))
        return tuple(share or 0.0 for share in found) if set(found) - {None} else ()

    def _result(self, formula: Any) -> Any:
        """The cell with a formula's result, or None if the file holds none."""
        result = self._computed[formula.parent.title][formula.coordinate]
        return result if result.value is not None or result.data_type != "n" else None

    def points(self, row: Row, written: Written) -> float | None:
        """A row's mark. Typed points win over ticks."""
        typed = self.typed_points(row, written)
        ticked = self.rubric(row.key[1]).points(self.shares(row), written.out_of or 0)
        return ticked if typed is None else typed

    def typed_points(self, row: Row, written: Written) -> float | None:
        """The number in the Points cell, or the result of its formula."""
        cell = row["Points"]
        if cell.data_type == "f":
            if result := self._result(cell):
                return cells.points(result)
            if cells.digest(cells.text(cell)) in written.formulas:
                return written.points  # A file that evalkit saved holds no results of formulas.
        return cells.points(cell)

    def store_record(self) -> None:
        del self.book[_RECORD]
        sheet = self.book.create_sheet(_RECORD)
        sheet.sheet_state = "hidden"
        sheet.append(["student", "question", *(column.name for column in fields(Written))])
        sheet.append([_EDITION, f"e{self.edition}"])  # The letter keeps it from becoming a number.
        sheet.append([_SCOPE, json.dumps(asdict(self.scope))])
        for question, rubric in self._rubrics.items():
            for line in rubric.lines:
                sheet.append([_LINE, question, json.dumps(line)])
        for key, written in self._record.items():
            sheet.append([*key, *astuple(written)[:-1], json.dumps(written.shares)])
