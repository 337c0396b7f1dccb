"""The class's grades as CSV files, and the all-or-nothing writing that every output file uses."""

import csv
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from evalkit.course.errors import CourseError
from evalkit.grading.model import Result

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(draft, "wb") as file:
            yield file
        os.replace(draft, path)
    except OSError as error:
        advice = " If a program has it open, close it." if type(error) is PermissionError else ""
        raise CourseError(f"Cannot write {path}: {error.strerror}.{advice}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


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
