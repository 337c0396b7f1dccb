"""Which of one student's files for one lesson counts. Each rule gives its reason, or asks."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from enum import Enum

from evalkit.grading.model import Problem, version_of
from evalkit.grading.selection.assignments import Assignment, Copy, Reason
from evalkit.grading.selection.contents import Kind, Work
from evalkit.grading.selection.history import Dates, FileDecision

#: Canvas renames `helper.py` to `helper-1.py` when a student uploads that name again.
_CANVAS_NUMBER = re.compile(r"-\d+(?=\.\w+$)")


class Rule(Enum):
    """Why a file counts. Completes "It counts because …"."""

    DECIDED = "you chose it"
    ONLY = "it is the only one with answers"
    LATEST = "it is the latest"
    COMPLETE = "it has all the answers of the others"
    LAST_UPLOAD = "it was uploaded last"
    BLANK = "nothing else was handed in"


@dataclass(eq=False, slots=True)
class Candidate:
    """A file that was handed in for a lesson."""

    copy: Copy
    assignment: Assignment
    lesson: str
    companions: list[Copy] = field(default_factory=list)  #: What lies beside it when it runs.
    problem: str = ""  #: Why it cannot be graded as this lesson. Completes "The file ...".

    @property
    def work(self) -> Work:
        return self.copy.contents.work[self.lesson]

    @property
    def has_answers(self) -> bool:
        return not self.problem and bool(self.work.answers)

    @property
    def is_surely_due(self) -> bool:
        """Whether its download is known to be for this lesson."""
        if self.assignment.is_stated or self.assignment.is_folder:
            return self.lesson in self.assignment.lessons
        return self.assignment.lessons == {self.lesson}

    @property
    def beside(self) -> dict[str, str]:
        given = {other.file.place: other.file.kept for other in self.companions}
        if self.copy.hand_in.student.platform != "canvas":
            return given
        return {_CANVAS_NUMBER.sub("", place): kept for place, kept in given.items()} | given

    @property
    def version(self) -> str:
        return version_of(self.copy.file.kept, self.beside)

    @property
    def dates(self) -> tuple[Dates, Dates]:
        """The earliest and the latest sighting of the notebook together with its companions."""
        copies = self.copy, *self.companions
        return max(copy.first for copy in copies), max(copy.last for copy in copies)


@dataclass
class Ruling:
    """The file that counts and the rule for it; or a problem and the files that it concerns."""

    candidate: Candidate
    outcome: Rule | Problem
    others: list[Candidate] = field(default_factory=list)


class _Version:
    """The same notebook with the same companions, however often it was handed in."""

    def __init__(self, candidates: list[Candidate]) -> None:
        orders = {each: (each.copy.file.attempt, each.dates[1]) for each in candidates}
        self.candidates = candidates
        self.attempt, self.last = latest = max(orders.values())
        self.first = min(each.dates[0] for each in candidates)
        newest = [each for each in candidates if orders[each] == latest]
        self.hand_ins = {each.copy.hand_in.id for each in newest}
        self.latest = max(newest, key=lambda each: (each.copy.file, each.copy.hand_in.id))

    def came_with(self, other: "_Version") -> bool:
        return not self.hand_ins.isdisjoint(other.hand_ins)

    def supersedes(self, other: "_Version") -> bool:
        """By the platform's order of attempts; without one, by the dates of the downloads' files.

        A version that was seen both before and after another does not supersede it. It may have
        been handed in again, or an old download may have been copied.
        """
        if self.came_with(other):
            return False
        if self.attempt and other.attempt and self.attempt != other.attempt:
            return self.attempt > other.attempt
        return self.last > other.last and self.first >= other.first

    def contains(self, other: "_Version") -> bool:
        """Whether it has every answer of the other and, if no more, also all its other code."""
        ours, theirs = self.latest, other.latest
        if ours.work.answers != theirs.work.answers:
            return ours.work.answers > theirs.work.answers
        has_their_files = set(ours.beside.items()) >= set(theirs.beside.items())
        return has_their_files and ours.work.other_code >= theirs.work.other_code


def choose(
    candidates: Sequence[Candidate], decided: tuple[FileDecision, Sequence[Candidate]] | None = None
) -> Ruling:
    """`decided` is the latest decision for this student and lesson, with its files."""
    if decided is None:
        return _by_evidence(candidates)
    decision, chosen = decided
    known = set(decision.known)
    if not decision.by_instructor:
        version = chosen[0].version
        remaining = [c for c in candidates if c.version == version or _is_new(c, known)]
        return _by_evidence(remaining or chosen)
    ruling = _by_evidence(chosen)
    if ruling.outcome is Rule.BLANK and any(each.has_answers for each in candidates):
        return _by_evidence(candidates)
    if isinstance(ruling.outcome, Problem):
        return ruling
    if newer := _handed_in_since(decision, ruling.candidate, candidates):
        return Ruling(ruling.candidate, Problem.RESUBMITTED, newer)
    return Ruling(ruling.candidate, Rule.DECIDED)


def _is_new(candidate: Candidate, known: Collection[str]) -> bool:
    return any(copy.file.digest not in known for copy in (candidate.copy, *candidate.companions))


def _handed_in_since(
    decision: FileDecision, chosen: Candidate, candidates: Sequence[Candidate]
) -> list[Candidate]:
    """The work that would count without the decision, if the instructor cannot have seen it.

    Work is taken as seen if it was on record, or if it is the student's first and its download
    is older than the decision.
    """
    if not candidates:
        return []
    ruling, seen = _by_evidence(candidates), {*decision.known, chosen.copy.file.digest}
    is_first = all(each.copy.file.digest not in decision.known for each in candidates)
    return [
        each
        for each in (ruling.candidate, *ruling.others)
        if each.has_answers
        and each.copy.file.digest not in seen
        and not (is_first and each.copy.first[1] < decision.time)
    ]


def _by_evidence(candidates: Sequence[Candidate]) -> Ruling:
    """Answers come before unreadable files, and those before blank notebooks."""
    unreadable = [each for each in candidates if each.problem]
    if worked := [each for each in candidates if each.has_answers]:
        ruling = _among(worked)
    elif blanks := [each for each in candidates if not each.problem]:
        ruling = Ruling(min(blanks, key=_order), Rule.BLANK)
    else:
        return Ruling(max(unreadable, key=_order), Problem.UNREADABLE)
    if blocking := [each for each in unreadable if _blocks(each, ruling)]:
        return Ruling(max(blocking, key=_order), Problem.UNREADABLE, [ruling.candidate])
    return ruling


def _order(candidate: Candidate) -> tuple[object, ...]:
    return candidate.copy.order, candidate.copy.file


def _among(worked: list[Candidate]) -> Ruling:
    if len(worked) == 1:
        return Ruling(worked[0], Rule.ONLY)
    versions = _versions(worked)
    if len(versions) == 1:
        return Ruling(versions[0].latest, Rule.ONLY)
    current = [v for v in versions if not any(other.supersedes(v) for other in versions)]
    current = sorted(current or versions, key=lambda version: _order(version.latest))
    best, rule = _tie_break(current)
    rivals = [version.latest for version in current if version is not best]
    if rule is None:
        return Ruling(best.latest, Problem.RIVALS, rivals)
    if displaced := _displaced_without_proof(best, versions):
        return Ruling(best.latest, Problem.WHICH_ASSIGNMENT, displaced[-1:])
    return Ruling(best.latest, rule, rivals)


def _versions(worked: list[Candidate]) -> list[_Version]:
    """The same work again in another of a platform's assignments is not a new attempt."""
    by_version: dict[str, list[Candidate]] = defaultdict(list)
    previous = None
    for each in sorted(worked, key=_order):
        if (
            previous is None
            or previous.version != each.version
            or previous.assignment is each.assignment
            or previous.copy.file.attempt == each.copy.file.attempt
        ):
            by_version[each.version].append(previous := each)
    return [_Version(candidates) for candidates in by_version.values()]


def _tie_break(current: list[_Version]) -> tuple[_Version, Rule | None]:
    """Among versions of which none supersedes another, sorted by their order of upload."""
    last = current[-1]
    if len(current) == 1:
        return last, Rule.LATEST
    if complete := [v for v in current if all(map(v.contains, current))]:
        return complete[-1], Rule.COMPLETE
    if current[-2].attempt and last.attempt > current[-2].attempt:
        return last, Rule.LAST_UPLOAD
    return last, None


def _displaced_without_proof(best: _Version, versions: list[_Version]) -> list[Candidate]:
    """Work from other downloads, if the winner's download may be for a different lesson."""
    if any(each.is_surely_due for each in best.candidates):
        return []
    homes = {each.assignment for each in best.candidates}
    others = [version for version in versions if version is not best]
    if any(
        each.assignment in homes or each.copy.file.digest == best.latest.copy.file.digest
        for version in others
        for each in version.candidates
    ):
        return []
    return [version.latest for version in others]


def _blocks(unreadable: Candidate, ruling: Ruling) -> bool:
    """Whether an unreadable file may be the student's real answer, in place of a readable one."""
    readable = ruling.candidate
    if not _may_replace(unreadable, readable):
        return False
    if ruling.outcome is Rule.BLANK:
        return True
    ours, theirs = _Version([unreadable]), _Version([readable])
    if not ours.came_with(theirs):
        return not theirs.supersedes(ours)
    contents = unreadable.copy.contents
    is_twin = bool(contents.meant_for) and ours.attempt == theirs.attempt
    return contents.kind is Kind.DAMAGED and (is_twin or ours.attempt > theirs.attempt)


def _may_replace(unreadable: Candidate, readable: Candidate) -> bool:
    """Whether anything shows that the two files are for the same lesson."""
    assignment, contents = unreadable.assignment, unreadable.copy.contents
    if contents.kind is Kind.EMPTY_NOTEBOOK:
        return False
    if assignment is readable.assignment or contents.meant_for == unreadable.lesson:
        return True
    if assignment.reason is Reason.ONLY_LESSON:
        return assignment.is_folder and contents.kind is Kind.DAMAGED
    is_evident = assignment.is_folder and assignment.reason is not Reason.BLANK_COPIES
    return (assignment.is_stated or is_evident) and len(assignment.lessons) == 1
