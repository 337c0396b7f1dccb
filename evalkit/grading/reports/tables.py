"""The class's grades as CSV files."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path

from evalkit.course.files import replacing
from evalkit.grading.model import Result

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")


def _cell(value: str | float | None) -> str:
    """A number, nothing for an unknown, or text that a spreadsheet will not run as a formula."""
    if value is None:
        return ""
    if isinstance(value, str):
        return "'" + value if _FORMULA.match(value) else value
    return str(round(float(value), 6)).removesuffix(".0")


def write_rows(path: Path, header: str, rows: Iterable[list[str | float | None]]) -> None:
    with (
        replacing(path) as file,
        open(
            file.fileno(), "w", encoding="utf-8", errors="replace", newline="", closefd=False
        ) as text,
    ):
        writer = csv.writer(text)
        writer.writerow(header.split())
        writer.writerows(map(_cell, row) for row in rows)


def _in_order(results: list[Result]) -> list[Result]:
    return sorted(results, key=lambda result: (result.student.id, result.lesson))


def _notes(result: Result) -> str:
    said = any(re.search(r"\blate\b", note, re.IGNORECASE) for note in result.notes)
    return "; ".join(["late"] * (result.late and not said) + result.notes)


def write_grades(path: Path, results: list[Result]) -> None:
    """A row for each student and lesson. A score that is not known is empty."""
    write_rows(
        path,
        "student lesson status auto_score auto_max manual_score total max notes",
        (
            [
                result.student.id,
                result.lesson,
                result.status,
                result.auto_score,
                result.auto_max,
                result.manual_score,
                result.total,
                result.max,
                _notes(result),
            ]
            for result in _in_order(results)
        ),
    )


def write_exercises(path: Path, results: list[Result]) -> None:
    """A row for each student and exercise or written question, with the diagnosis."""
    write_rows(
        path,
        "student lesson exercise kind state score max mistake message comment",
        (
            [
                result.student.id,
                result.lesson,
                item.name,
                item.kind,
                item.state,
                item.score,
                item.max,
                item.mistake,
                item.message,
                item.comment,
            ]
            for result in _in_order(results)
            for item in result.items
        ),
    )
