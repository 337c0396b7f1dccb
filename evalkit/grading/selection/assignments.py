"""Which downloads are one assignment, and which lesson that assignment is for.

No platform's file names give the lesson. Each rule here concludes only what all the evidence
supports; none counts votes. If several lessons remain, the assignment is left open among them.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum

from evalkit.grading.intake.collect import ASSIGNMENT_PLATFORMS
from evalkit.grading.selection.contents import Contents, Kind
from evalkit.grading.selection.history import Dates, Download, File, HandIn, History


class Reason(Enum):
    """Why an assignment is taken to be for its lessons. Completes "…, because …"."""

    DECIDED = "you said so"
    NAMED = "the assignment is named after it"
    NEW_WORK = "no other lesson is new in it"
    RESUBMISSION = "every student in it hands that in again"
    BLANK_COPIES = "it holds only blank copies of that"
    ONLY_LESSON = "the course has no other lesson"
    UNCLEAR = "nothing in it shows which"


@dataclass(eq=False, slots=True)
class Copy:
    """One file of a hand-in, with the earliest and the latest dates that it was seen with."""

    hand_in: HandIn
    file: File
    contents: Contents
    first: Dates
    last: Dates

    @property
    def order(self) -> tuple[tuple[int, ...], Dates]:
        """Sorts the copies of one platform from the earliest to the latest."""
        return self.file.attempt, self.first


@dataclass(eq=False)
class Assignment:
    """Downloads that belong together. A plain folder belongs with no other."""

    downloads: list[Download]
    hand_ins: list[list[Copy]]
    lessons: frozenset[str] = frozenset()
    reason: Reason = Reason.UNCLEAR
    #: The files that are the students' own: a solution notebook is not, if theirs lies beside it.
    own: list[list[Copy]] = field(init=False)

    def __post_init__(self) -> None:
        self.own = [_without_solutions(copies) for copies in self.hand_ins]

    @property
    def is_folder(self) -> bool:
        """Whether it may hold any mix of lessons, unlike a platform's assignment."""
        download = self.downloads[0]
        return not download.assignment and download.platform not in ASSIGNMENT_PLATFORMS

    @property
    def is_stated(self) -> bool:
        return self.reason in (Reason.DECIDED, Reason.NAMED)

    def attempts(self) -> Iterator[tuple[Copy, str]]:
        for copies in self.own:
            for copy in copies:
                for lesson in copy.contents.attempted:
                    yield copy, lesson

    def key_for(self, hand_in: HandIn) -> str:
        """What the platform calls this assignment in a student's file names, if anything."""
        is_moodle = hand_in.student.platform == "moodle"
        return hand_in.student.platform_id if is_moodle else self.downloads[0].assignment


def _without_solutions(copies: list[Copy]) -> list[Copy]:
    if any(copy.contents.kind is Kind.NOTEBOOK for copy in copies):
        return [copy for copy in copies if copy.contents.kind is not Kind.SOLUTION]
    return copies


def find(
    history: History, contents: Mapping[File, Contents], course: Collection[str]
) -> list[Assignment]:
    """The assignments on record, each with its lessons. `course` names the course's lessons."""
    assignments = [_assemble(group, history, contents) for group in _linked(history)]
    owner = {download.id: each for each in assignments for download in each.downloads}
    for each in assignments:
        if (name := each.downloads[0].assignment) in course:
            each.lessons, each.reason = frozenset([name]), Reason.NAMED
    for decision in history.lesson_decisions:
        each = owner[decision.download]
        kept = frozenset() if decision.by_instructor else each.lessons
        each.lessons, each.reason = kept.union(decision.lessons), Reason.DECIDED
    by_platform = defaultdict(list)
    for each in assignments:
        by_platform[each.hand_ins[0][0].hand_in.student.platform].append(each)
    for group in by_platform.values():
        _Term(group, course).conclude()
    return assignments


def _links(download: Download, history: History) -> Iterator[object]:
    """Facts that two downloads share only if they are of the same assignment."""
    if download.assignment:
        yield download.platform, download.assignment
    if download.platform in ASSIGNMENT_PLATFORMS:
        for hand_in in map(history.hand_ins.__getitem__, download.dates):
            student = hand_in.student
            if student.platform == "moodle":  # It numbers the students anew for each assignment.
                yield student.platform, student.platform_id
            yield from ((student.id, f.attempt, f.digest) for f in hand_in.files if f.attempt)


def _linked(history: History) -> list[list[Download]]:
    """Groups of downloads, such that linked ones are in the same group."""
    groups = {key: [key] for key in history.downloads}
    first_with: dict[object, str] = {}
    for key, download in history.downloads.items():
        for link in _links(download, history):
            ours, theirs = groups[key], groups[first_with.setdefault(link, key)]
            if ours is not theirs:
                theirs += ours
                groups |= dict.fromkeys(ours, theirs)
    distinct = {id(group): group for group in groups.values()}.values()
    return [
        sorted(map(history.downloads.__getitem__, group), key=lambda each: not each.assignment)
        for group in distinct
    ]


def _assemble(
    downloads: list[Download], history: History, contents: Mapping[File, Contents]
) -> Assignment:
    seen: dict[str, list[list[Dates]]] = defaultdict(list)
    for download in downloads:
        for key, dates in download.dates.items():
            seen[key].append(dates)
    return Assignment(
        downloads, [copies_of(history.hand_ins[key], contents, all) for key, all in seen.items()]
    )


def copies_of(
    hand_in: HandIn, contents: Mapping[File, Contents], sightings: list[list[Dates]]
) -> list[Copy]:
    """`sightings` has the dates of the hand-in's files in each download that held it."""
    return [
        Copy(hand_in, file, contents[file], min(dates), max(dates))
        for file, *dates in zip(hand_in.files, *sightings, strict=True)
    ]


def _start(assignment: Assignment) -> tuple[object, ...]:
    """When the first file was handed in. Canvas does not number entries of text or links."""
    return min((not c.file.attempt, c.order) for copies in assignment.hand_ins for c in copies)


class _Term:
    """One platform's assignments, taken in the order in which students handed them in."""

    def __init__(self, assignments: list[Assignment], course: Collection[str]) -> None:
        self.course = course
        self.assignments = sorted(assignments, key=_start)
        #: The lessons that an earlier assignment is known to be for.
        self.taken: set[str] = set()
        #: Each student's first attempt at each lesson.
        self.first: dict[tuple[str, str], tuple[Copy, Assignment]] = {}
        for each in self.assignments:
            for copy, lesson in each.attempts():
                key = copy.hand_in.student.id, lesson
                if key not in self.first or copy.order < self.first[key][0].order:
                    self.first[key] = copy, each

    def conclude(self) -> None:
        for each in self.assignments:
            if not each.is_stated:
                each.lessons, each.reason = self._lessons_of(each)
            is_sure = each.is_stated or (each.reason is Reason.NEW_WORK and len(each.lessons) == 1)
            if is_sure and not each.is_folder:
                self.taken |= each.lessons

    def _lessons_of(self, assignment: Assignment) -> tuple[frozenset[str], Reason]:
        for rule, reason in (
            (self._new_work, Reason.NEW_WORK),
            (self._resubmitted, Reason.RESUBMISSION),
            (self._blank_copies, Reason.BLANK_COPIES),
            (self._only_lesson, Reason.ONLY_LESSON),
        ):
            if lessons := frozenset(rule(assignment)):
                return lessons, reason
        return frozenset(), Reason.UNCLEAR

    def _is_first(self, copy: Copy, lesson: str, assignment: Assignment) -> bool:
        where = self.first[copy.hand_in.student.id, lesson][1]
        return where is assignment or (assignment.is_folder and self._is_same(copy, lesson))

    def _is_same(self, copy: Copy, lesson: str) -> bool:
        """Whether this is the very file that the student first handed in for the lesson."""
        return copy.file.digest == self.first[copy.hand_in.student.id, lesson][0].file.digest

    def _new_work(self, assignment: Assignment) -> Iterable[str]:
        """Lessons that somebody hands in for the first time, less those of earlier assignments."""
        attempts = list(assignment.attempts())
        firsts = [attempt for attempt in attempts if self._is_first(*attempt, assignment)]
        new = {lesson for _, lesson in firsts}
        if assignment.is_folder:
            return new
        if untaken := new - self.taken:
            return untaken
        # A late download. If a latecomer has also changed another lesson, it could be for either.
        late = {copy.hand_in.id for copy, _ in firsts}
        others = ((copy, lesson) for copy, lesson in attempts if lesson not in new)
        is_unclear = any(c.hand_in.id in late and not self._is_same(c, name) for c, name in others)
        return () if is_unclear else new

    def _resubmitted(self, assignment: Assignment) -> Iterable[str]:
        """Nothing is new. On a platform, that could also be old work in the wrong assignment."""
        attempts = list(assignment.attempts())
        lessons = {lesson for _, lesson in attempts}
        if assignment.is_folder:
            return lessons
        everyone = all(any(copy.contents.attempted for copy in own) for own in assignment.own)
        misplaced = any(self._is_misplaced(*attempt, assignment) for attempt in attempts)
        return lessons if len(lessons) == 1 and everyone and not misplaced else ()

    def _is_misplaced(self, copy: Copy, lesson: str, assignment: Assignment) -> bool:
        """Whether the platform shows that the first attempt was for another assignment."""
        first, where = self.first[copy.hand_in.student.id, lesson]
        keys = assignment.key_for(copy.hand_in), where.key_for(first.hand_in)
        return all(keys) and keys[0] != keys[1]

    def _blank_copies(self, assignment: Assignment) -> Iterable[str]:
        lessons = {name for own in assignment.own for copy in own for name in copy.contents.work}
        return lessons if len(lessons) == 1 and not any(assignment.attempts()) else ()

    def _only_lesson(self, assignment: Assignment) -> Iterable[str]:
        is_open = len(self.course) == 1 and not self.taken and not any(assignment.attempts())
        return self.course if is_open else ()
