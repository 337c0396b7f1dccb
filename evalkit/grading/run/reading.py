"""Reading a file that a student handed in, and telling by its content which lesson it is."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any

from evalkit.course import cells
from evalkit.grading.lesson import Lesson, normalise_whitespace
from evalkit.grading.model import Limits

FOREIGN = "none of this course's lessons"
_WHOLE_LESSON = 25  # Far more than a few cells copied from another lesson share with it.


class Cause(Enum):
    """Why a file cannot be graded."""

    EMPTY = "empty"
    EXPORT = "export"  #: A PDF or an HTML page.
    OTHER_FILE = "other-file"  #: No notebook at all, such as data or a Python module.
    DAMAGED = "damaged"  #: It begins like a notebook, but cannot be read as one.
    TOO_LARGE = "too-large"
    FOREIGN = "foreign"  #: A notebook, but none of the course's lessons.


class Unreadable(Exception):
    """The message completes "The file ..."."""

    def __init__(self, message: str, cause: Cause = Cause.DAMAGED) -> None:
        super().__init__(message)
        self.cause = cause


@dataclass(frozen=True)
class StudentCell:
    """All that counts of a submitted cell. Its outputs, tags and points never do."""

    source: str
    is_code: bool
    id: str = ""
    grade_id: str = ""
    attachments: dict[str, Any] = field(default_factory=dict, compare=False)  #: Not validated.


def read(path: Path, limits: Limits) -> list[StudentCell]:
    if path.stat().st_size > limits.notebook_mb * 2**20:
        raise Unreadable(f"is larger than the limit of {limits.notebook_mb:g} MB", Cause.TOO_LARGE)
    data = path.read_bytes()
    try:
        notebook = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise _not_json(data, error) from None
    try:
        return [_cell(cell) for cell in notebook["cells"]]
    except (AttributeError, KeyError, TypeError):
        is_notebook = isinstance(notebook, dict) and notebook.keys() & {"cells", "nbformat"}
        cause = Cause.DAMAGED if is_notebook else Cause.OTHER_FILE
        raise Unreadable("is JSON, but not a notebook of format 4", cause) from None


def _cell(cell: dict[str, Any]) -> StudentCell:
    metadata = cell.get("metadata") or {}
    source, attachments = cell.get("source") or "", cell.get("attachments")
    source = (source if isinstance(source, str) else "".join(source)).replace("\r\n", "\n")
    return StudentCell(
        source.encode(errors="replace").decode(),
        cell["cell_type"] == "code",
        str(cell.get("id") or metadata.get("id") or ""),
        str((metadata.get("nbgrader") or {}).get("grade_id") or ""),
        attachments if isinstance(attachments, dict) else {},
    )


def _not_json(data: bytes, error: Exception) -> Unreadable:
    start = data[:200].lstrip(b"\xef\xbb\xbf \t\r\n").lower()
    if not start:
        return Unreadable("is empty", Cause.EMPTY)
    if start.startswith(b"%pdf"):
        return Unreadable("is a PDF, not a notebook", Cause.EXPORT)
    if start.startswith(b"<"):
        return Unreadable("is an HTML page, not a notebook", Cause.EXPORT)
    if not start.startswith(b"{"):
        return Unreadable("is not a notebook", Cause.OTHER_FILE)
    if isinstance(error, UnicodeDecodeError):
        return Unreadable("is not saved as UTF-8, as a notebook must be", Cause.DAMAGED)
    return Unreadable("is cut short or damaged", Cause.DAMAGED)


def recognise(submitted: list[StudentCell], lessons: Iterable[Lesson]) -> list[tuple[Lesson, int]]:
    """The lesson that shares most with the notebook, any other that it holds, and how much."""
    ids = {cell.id for cell in submitted}
    grade_ids = {cell.grade_id for cell in submitted}
    texts = {normalise_whitespace(cell.source) for cell in submitted if len(cell.source) > 40}
    code = "\n".join(cell.source for cell in submitted if cell.is_code)
    defined = set(re.findall(r"(?m)^def (\w+)", code))
    built = sum(bool(cells.DERIVED_ID.fullmatch(identifier)) for identifier in ids)

    def shared(lesson: Lesson) -> int:
        own = len(ids & lesson.by_id.keys())
        if built > 4 and not own:
            return 0  # A lesson that this course leaves out, whatever it has in common with ours.
        answers = sum(f"{name}-answer" in lesson.by_grade_id for name in defined)
        prose = len(texts & lesson.by_text.keys())
        marked = len(grade_ids & lesson.by_grade_id.keys())
        return own + marked + answers + (prose if prose > 2 else 0)

    scores = sorted(((lesson, shared(lesson)) for lesson in lessons), key=lambda pair: -pair[1])
    if not scores or not scores[0][1]:
        raise Unreadable(f"is a notebook, but {FOREIGN}", Cause.FOREIGN)
    return [scores[0], *(pair for pair in scores[1:] if pair[1] >= _WHOLE_LESSON)]


def guess_lesson(path: Path, origin: str, lessons: Iterable[Lesson]) -> Lesson | None:
    """Which lesson an unreadable file was meant to be, by its beginning or else its name."""
    with path.open("rb") as file:
        start = file.read(2**20).decode(errors="replace")
    ids = set(re.findall(r"ek-[0-9a-f]{12}", start))
    lessons = list(lessons)
    found = [lesson for lesson in lessons if ids & lesson.by_id.keys()]
    found = found or [lesson for lesson in lessons if lesson.name in origin]
    return found[0] if len(found) == 1 else None
