"""Fill one column of the gradebook file that a learning platform exported."""

import math
import re
from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from evalkit.course.errors import CourseError
from evalkit.course.files import replacing
from evalkit.grading.intake.archive import printable
from evalkit.grading.model import Result
from evalkit.grading.reports.export.layouts import Column, Enrolled, Layout, read_layout
from evalkit.grading.reports.export.matching import choose_column, pair
from evalkit.grading.reports.export.sheet import Sheet, number

# Any other words in a cell, such as EX, N/A or Exempt, are somebody's decision.
_NO_GRADE_YET = re.compile(
    r"-?|(needs (grading|marking)|in progress|ready to post)( ?\(.*\))?", re.IGNORECASE
)
_SHOWN = 10


@dataclass
class Filled:
    """What was written. Each list has a line for each student."""

    platform: str
    column: str
    points: float
    filled: int = 0
    unfinished: list[str] = field(default_factory=list)  #: No final grade yet.
    kept: list[str] = field(default_factory=list)  #: The cell holds words, such as an excusal.
    replaced: list[str] = field(default_factory=list)  #: Filled over a different grade.
    ambiguous: list[str] = field(default_factory=list)
    unmatched_results: list[str] = field(default_factory=list)  #: Work without a row.
    unmatched_rows: list[str] = field(default_factory=list)  #: Rows without work.

    def summary(self) -> list[str]:
        lines = [
            f"Filled {self.filled} grade{'' if self.filled == 1 else 's'} out of {self.points:g} "
            f'in {self.platform.title()}\'s column "{self.column}".'
        ]
        for heading, students in (
            ("Ambiguous, so not filled; enter these yourself", self.ambiguous),
            ("Not found in the gradebook", self.unmatched_results),
            ("Not final, so not filled", self.unfinished),
            ("Left as they were", self.kept),
            ("Changed from an earlier grade", self.replaced),
            ("In the gradebook, with no work for this lesson", self.unmatched_rows),
        ):
            if students:
                lines += [f"{heading} ({len(students)}):", *(f"  {line}" for line in students)]
        return lines


def _out_of(column: Column, points: float | None) -> float:
    if points is not None:
        if not (math.isfinite(points) and points > 0):
            raise CourseError(f"--points must be more than 0, not {points:g}.")
        return points
    if column.display:
        raise CourseError(
            f'The column "{column.title}" shows grades as "{column.display}". Set it to show the '
            "score and export it again, or say with --points what to write for full marks."
        )
    stated = number(column.points)
    if stated is None or stated <= 0:
        raise CourseError(
            f'The gradebook does not say clearly what "{printable(column.title)}" is out of '
            f'(it has "{printable(column.points)}"). Give the number with --points.'
        )
    return stated


def _decimal_mark(sheet: Sheet, layout: Layout, column: Column) -> str:
    """The mark that the file uses, looking first at the column itself."""
    for each in (column, *layout.columns):
        for text in (each.points, *(student.row[each.index] for student in layout.students)):
            if (mark := re.search(r"([.,])\d+$", text)) and number(text) is not None:
                return mark[1]
    return "," if sheet.delimiter == ";" else "."


def _grade(result: Result, out_of: float) -> str:
    """The total on the column's scale, to two places with halves rounded up; or nothing."""
    if result.total is None:
        return ""
    if result.max <= 0:
        raise CourseError(f"{result.lesson} is worth no points, so it cannot be scaled.")
    scaled = Decimal(str(result.total)) * Decimal(str(out_of)) / Decimal(str(result.max))
    rounded = scaled.quantize(Decimal("0.01"), ROUND_HALF_UP)
    if result.total <= result.max:  # Moodle drops a grade that rounding takes over the maximum.
        rounded = min(rounded, Decimal(str(out_of)))
    return f"{rounded.normalize():f}"


def _describe(student: Enrolled) -> str:
    ids = student.key or next(iter(student.aliases), "")
    return printable(f"{student.name} ({ids}, line {student.row.line})".strip())


def _nobody_matches(gradebook: Path, layout: Layout, results: list[Result]) -> CourseError:
    advice = {
        "moodle": "Moodle's ids belong to one assignment: use that assignment's worksheet.",
        "brightspace": "Export it with Last Name and First Name, which its downloads go by.",
    }.get(layout.platform, "Is it this class's, and was the work downloaded with names shown?")
    some = ", ".join(result.student.id for result in results[:_SHOWN])
    more = ", …" if len(results) > _SHOWN else ""
    return CourseError(f"None of the students ({some}{more}) has a row in {gradebook}. {advice}")


def fill(
    gradebook: Path,
    out: Path,
    results: list[Result],
    lesson: str,
    column: str | None = None,
    points: float | None = None,
) -> Filled:
    """Write to `out` a copy of `gradebook` with the final grades of `lesson` in one column.

    `column` is a title, a whole header or the platform's id for it; by default it is found from
    the lesson's name. `points` replaces what the file says that the column is out of.
    """
    sheet = Sheet(gradebook)
    if out.exists() and out.samefile(gradebook):
        raise CourseError(f"--out would overwrite {gradebook}. Choose another name.")
    results = [result for result in results if result.lesson == lesson]
    if all(result.status == "missing" for result in results):
        raise CourseError(f"No work has been graded for {lesson}.")
    layout = read_layout(sheet)
    target = choose_column(layout, lesson, column)
    out_of = _out_of(target, points)
    mark = _decimal_mark(sheet, layout, target)
    pairing = pair(layout, results)
    if not (pairing.pairs or pairing.ambiguous):
        raise _nobody_matches(gradebook, layout, pairing.no_row)

    def who(result: Result) -> str:
        return f"{result.student.id}: {_grade(result, out_of) or result.status}"

    filled = Filled(layout.platform, printable(target.title), out_of)
    for result, student in pairing.pairs:
        old, grade = student.row[target.index], _grade(result, out_of)
        is_empty = _NO_GRADE_YET.fullmatch(old)
        was = f'; the gradebook has "{printable(old)}"'
        if not grade:
            filled.unfinished.append(who(result) + ("" if is_empty else was))
        elif not is_empty and number(old) is None and not re.fullmatch(r"[\d.,]+ ?%?", old):
            filled.kept.append(who(result) + was)
        else:
            sheet.put(student.row, target.index, grade.replace(".", mark))
            filled.filled += 1
            if not is_empty and number(old) != float(grade):
                filled.replaced.append(f"{who(result)}; it was {printable(old)}")
    filled.ambiguous = [
        f"{who(result)}; could be {' or '.join(map(_describe, rows))}"
        + (", but so could another submission" if len(rows) == 1 else "")
        for result, rows in pairing.ambiguous
    ]
    filled.unmatched_results = [who(result) for result in pairing.no_row]
    filled.unmatched_rows = [_describe(student) for student in pairing.no_result]
    with replacing(out) as file:
        file.write(sheet.to_bytes())
    return filled
