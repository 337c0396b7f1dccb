"""What a reader of one kind of download is given, and what it says about each file."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from datetime import datetime

from evalkit.grading.intake.archive import Entry, Parts
from evalkit.grading.intake.identity import Person
from evalkit.grading.intake.names import Vocabulary

#: For each path that a platform named, the index of the part that holds the platform's name.
Found = dict[Parts, int]


@dataclass(frozen=True)
class Batch:
    """The files that the instructor gave."""

    name: str  #: Of the folder, or of the zip or notebook without its ending.
    is_folder: bool
    entries: list[Entry]
    left_out: list[str]  #: The origins of what is nobody's work, such as `.git/`.
    vocabulary: Vocabulary
    forced: bool = False  #: The instructor said what kind of download it is.

    @property
    def paths(self) -> list[Parts]:
        return [entry.parts for entry in self.entries]

    def each(self, found: Found) -> Iterator[tuple[Entry, int]]:
        return ((entry, found[entry.parts]) for entry in self.entries if entry.parts in found)


@dataclass(frozen=True)
class Claim:
    """A file is this person's. The fields are those of `Upload`."""

    entry: Entry
    person: Person
    place: Parts
    submitted: datetime | None = None
    attempt: tuple[int, ...] = ()
    late: bool = False
    return_name: str = ""
    assignment: str = ""
    secret: str = ""


@dataclass
class Reading:
    """A download, read as one platform's. A file that it does not mention is unclaimed."""

    platform: str
    claims: list[Claim] = field(default_factory=list)
    ignored: dict[Entry, str] = field(default_factory=dict)  #: The platform's own files.
    unclaimed: dict[Entry, str] = field(default_factory=dict)
    absent: list[tuple[str, str]] = field(default_factory=list)  #: Listed, but not there.
    folders: set[Parts] = field(default_factory=set)  #: Those that hold the platform's names.
    doubt: str = ""  #: Why the names may not be the platform's after all.

    @property
    def people(self) -> set[Person]:
        return {claim.person for claim in self.claims}


class Question(Exception):
    """The download can be read in several ways, and only the instructor knows which is right."""

    def __init__(self, cause: str, *answers: "Answer") -> None:
        super().__init__(cause)
        self.answers = answers


@dataclass(frozen=True)
class Answer:
    """One way to read a download, and how `evalkit grade` is told so."""

    condition: str
    options: str = ""
    folder: Parts = ()  #: A folder of the download, to be graded by itself.


def order(moment: datetime | None) -> tuple[int, ...]:
    """A time as an attempt: larger is later."""
    return (*moment.timetuple()[:6], moment.microsecond) if moment else ()


def outermost(fits: Callable[[str], object], paths: Collection[Parts]) -> Found:
    """Find the outermost part of each path that fits."""
    found = {}
    for parts in paths:
        for depth, part in enumerate(parts):
            if fits(part):
                found[parts] = depth
                break
    return found


def named_files(fits: Callable[[str], object], paths: Collection[Parts]) -> Found:
    """Like `outermost`, for a platform that writes only files.

    A folder counts only beside another name that fits: it is a student's zip, unpacked in place.
    """
    fitting = defaultdict(set)
    for parts in paths:
        for depth, part in enumerate(parts):
            if fits(part):
                fitting[parts[:depth]].add(part)
    found = {}
    for parts in paths:
        for depth, part in enumerate(parts):
            beside = fitting.get(parts[:depth], set())
            if part in beside and (depth == len(parts) - 1 or len(beside) > 1):
                found[parts] = depth
                break
    return found


def place(entry: Entry, depth: int, match: re.Match[str]) -> Parts:
    """The path below the part that the platform named, or else that part's group `file`."""
    return entry.parts[depth + 1 :] or (match["file"] or entry.parts[-1],)
