"""The data that the stages of grading hand to one another."""

from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

Status = Literal["graded", "needs-marking", "needs-review", "missing"]


@dataclass(frozen=True)
class Limits:
    """What one download, notebook and cell may use."""

    cell_seconds: float = 30
    memory_mb: int = 2048
    output_mb: float = 1
    notebook_mb: float = 50
    zip_mb: float = 5120
    zip_entries: int = 50_000


@dataclass(frozen=True)
class Student:
    """`id` is the gradebook's key and a folder name: safe as one, and the same every week."""

    id: str
    name: str = ""
    platform: str = ""
    platform_id: str = ""
    login: str = ""  #: A username, student number or email address that a gradebook may list.


@dataclass(frozen=True)
class Upload:
    """One file that a student handed in."""

    student: Student
    path: Path  #: Where its bytes can be read.
    origin: str  #: Its path in the download, to show the instructor.
    filename: str  #: The name that the student gave it.
    attempt: tuple[int, ...] = ()  #: Larger is later. Equal or empty: the platform does not say.
    submitted: datetime | None = None
    late: bool = False
    return_name: str = ""  #: The entry under which the platform takes feedback back.
    problem: str = ""  #: Why it cannot be opened, such as a damaged zip.
    #: Its path among the files of its attempt, as on the student's computer: "work/lib/mine.py".
    place: str = ""
    #: The platform's name or number for the assignment, if it gives one. The same for the class.
    assignment: str = ""
    #: When the file was last changed, then when the zip around the class was. In Unix seconds.
    dates: tuple[float, float] = (0.0, 0.0)
    secret: str = ""  #: nbgrader's exchange returns feedback under this.
    opened: bool = False  #: It is a zip, and its files are uploads of their own.


@dataclass
class Intake:
    """Every file of a download: either a student's upload, or set aside with the reason."""

    platform: str = ""
    uploads: list[Upload] = field(default_factory=list)
    ignored: list[tuple[str, str]] = field(default_factory=list)  #: Known to be nobody's work.
    unclaimed: list[tuple[str, str]] = field(default_factory=list)  #: Needs the instructor.


@dataclass
class Item:
    """One student's outcome on one exercise or written question."""

    name: str
    kind: Literal["exercise", "question"]
    title: str
    section: str  #: The heading of the lesson's section that teaches it.
    max: float
    score: float | None  #: None while a written answer awaits its mark.
    state: str  #: passed, not yet, not attempted; for a question: answered, not attempted.
    answer: str = ""  #: The student's code or text.
    message: str = ""  #: The check's whole verdict, fit for the student to read.
    mistake: str = ""  #: The name of the misconception, if one was recognised.
    explanation: str = ""  #: That misconception's explanation.
    comment: str = ""  #: The instructor's.
    #: Why the grader's own surroundings may have caused the failure. A person then decides.
    doubt: str = ""
    #: Pictures pasted into a written answer, as `data:` URIs, by the name that its text uses.
    images: dict[str, str] = field(default_factory=dict)
    automatic: float | None = None  #: The tests' score, if the instructor gave a different one.


@dataclass
class Result:
    """One student's outcome on one lesson. It has no items if missing or in need of review."""

    student: Student
    lesson: str
    status: Status
    auto_max: float
    max: float
    items: list[Item] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    late: bool = False
    return_name: str = ""
    remedy: str = ""  #: For the instructor only: the command that settles a review.

    def _sum(self, kind: str) -> float | None:
        scores = [item.score for item in self.items if item.kind == kind]
        if not self.items or None in scores:
            return None
        return round(sum(score or 0.0 for score in scores), 6)

    @property
    def auto_score(self) -> float | None:
        return self._sum("exercise")

    @property
    def manual_score(self) -> float | None:
        return self._sum("question")

    @property
    def total(self) -> float | None:
        """None unless the grade is final."""
        if self.status != "graded":
            return None
        return round((self.auto_score or 0.0) + (self.manual_score or 0.0), 6)


@dataclass(frozen=True)
class Question:
    """A written question, as its marker needs it."""

    lesson: str
    name: str
    title: str
    prompt: str
    model_answer: str
    rubric: str
    max: float


@dataclass(frozen=True)
class Mark:
    """A change to one written answer's points and comment."""

    student: str
    lesson: str
    question: str
    points: float | None
    comment: str
    out_of: float  #: The maximum that the marker saw. The question's may have changed since.
