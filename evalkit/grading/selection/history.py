"""What was handed in, and what the instructor decided about it. It is only ever added to."""

import hashlib
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC
from typing import NamedTuple

from evalkit.course import files
from evalkit.course.paths import Course
from evalkit.grading.model import DIGEST_LENGTH, Student, Upload, digest, digest_in_name
from evalkit.grading.run.workers import Workers

#: When a file was last changed, then when the zip around the class was.
Dates = tuple[float, float]


class File(NamedTuple):
    """One file of a hand-in. See `Upload` for the fields."""

    name: str
    place: str
    kept: str  #: The path of its copy in the course; empty if it could not be read at all.
    attempt: tuple[int, ...] = ()
    late: bool = False
    return_name: str = ""
    problem: str = ""  #: Why it cannot be examined. Completes "The file ...".

    @property
    def digest(self) -> str:
        return digest_in_name(self.kept)


class HandIn(NamedTuple):
    """The files that one student handed in together. The id is a digest of the other fields."""

    id: str
    student: Student
    files: tuple[File, ...]
    submitted: str = ""  #: The platform's time, in ISO form.
    secret: str = ""

    @classmethod
    def of(
        cls, student: Student, own: Iterable[File], submitted: str = "", secret: str = ""
    ) -> "HandIn":
        fields = student, tuple(own), submitted, secret
        return cls(digest(fields), *fields)


@dataclass
class Download:
    """The hand-ins of one download, or of one of its assignments if the platform names them."""

    path: str
    platform: str
    assignment: str
    dates: dict[str, list[Dates]]  #: By hand-in, the dates of each of its files.

    @property
    def id(self) -> str:
        """The same for the same work, whatever the download is called and wherever it lies."""
        return digest([self.platform, self.assignment, sorted(self.dates)])

    def seen_again(self, copy: "Download") -> "Download":
        """A copy is no evidence of newer work, so each file keeps its earliest dates."""
        dates = {key: list(map(min, own, copy.dates[key])) for key, own in self.dates.items()}
        return Download(copy.path, self.platform, self.assignment, dates)


@dataclass(frozen=True)
class LessonDecision:
    """The instructor has said which lessons a download is for."""

    download: str
    lessons: list[str]
    #: False if an earlier evalkit graded it so. It then adds to the decisions on linked downloads.
    by_instructor: bool = True


@dataclass(frozen=True)
class FileDecision:
    """A hand-in that counts in place of the student's others, for these lessons."""

    hand_in: str
    notebook: str  #: The digest of one of its files; empty if any of them may count.
    lessons: list[str]
    known: list[str]  #: The digests of the student's files that were on record at the time.
    #: False if an earlier evalkit chose it. It then yields to any file that is not `known`.
    by_instructor: bool = True
    time: float = 0  #: When it was made, in Unix seconds.


@dataclass(frozen=True)
class Dismissal:
    """The instructor has seen that these files cannot be graded as the lesson, and left it so."""

    student: str
    lesson: str
    files: list[str]  #: Their digests.


@dataclass
class History:
    """Everything in the order in which it was put on record."""

    hand_ins: dict[str, HandIn] = field(default_factory=dict)
    downloads: dict[str, Download] = field(default_factory=dict)
    lesson_decisions: list[LessonDecision] = field(default_factory=list)
    file_decisions: list[FileDecision] = field(default_factory=list)
    dismissals: list[Dismissal] = field(default_factory=list)

    def add_download(self, download: Download) -> bool:
        """Returns whether the download adds anything to what is known."""
        known = self.downloads.get(key := download.id)
        self.downloads[key] = known.seen_again(download) if known else download
        return self.downloads[key] != known

    def under(self, present_id: Callable[[str], str]) -> "History":
        """The same history, with each student under the id that they have now."""
        hand_ins = dict(self.hand_ins)
        for key, hand_in in hand_ins.items():
            if (now := present_id(hand_in.student.id)) != hand_in.student.id:
                hand_ins[key] = hand_in._replace(student=replace(hand_in.student, id=now))
        dismissals = [replace(each, student=present_id(each.student)) for each in self.dismissals]
        return replace(self, hand_ins=hand_ins, dismissals=dismissals)


def keep(course: Course, upload: Upload) -> str:
    """Copy an original into the course, under a name that other content will never take."""
    with upload.path.open("rb") as original:
        start = hashlib.file_digest(original, "sha256").hexdigest()[:DIGEST_LENGTH]
        name = re.sub(r"[^\w.() -]", "_", upload.filename)[-50:].rstrip(". ")
        target = course.originals / upload.student.id / f"{start}-{name}"
        if not target.exists():
            original.seek(0)
            with files.replacing(target) as copy:
                shutil.copyfileobj(original, copy)
    return target.relative_to(course.root).as_posix()


class Received(NamedTuple):
    """A hand-in as it came in one download. The uploads are in the order of its files."""

    hand_in: HandIn
    uploads: list[Upload]

    @property
    def dates(self) -> list[Dates]:
        # A zip holds times only to two seconds, so a folder's are rounded alike.
        return [(upload.dates[0] // 2 * 2, upload.dates[1]) for upload in self.uploads]


def receive(course: Course, uploads: Sequence[Upload], workers: Workers) -> list[Received]:
    """Keep a copy of every upload, and group them into hand-ins."""
    groups: dict[tuple[Student, str, str], list[tuple[File, Upload]]] = defaultdict(list)
    copies = workers.map(lambda u: keep(course, u) if os.access(u.path, os.R_OK) else "", uploads)
    for upload, kept in zip(uploads, copies, strict=True):
        if upload.opened:
            continue
        when = upload.submitted
        if when and when.tzinfo:
            when = when.astimezone(UTC).replace(tzinfo=None)
        problem = upload.problem and f"cannot be opened: {upload.problem}"
        about = upload.attempt, upload.late, upload.return_name, problem
        file = File(upload.filename, upload.place, kept, *about)
        key = upload.student, upload.assignment, when.isoformat() if when else ""
        groups[key].append((file, upload))
    received = []
    for (student, _, submitted), pairs in groups.items():
        pairs.sort(key=lambda pair: pair[0])
        own = [upload for _, upload in pairs]
        hand_in = HandIn.of(student, (file for file, _ in pairs), submitted, own[0].secret)
        received.append(Received(hand_in, own))
    return received
