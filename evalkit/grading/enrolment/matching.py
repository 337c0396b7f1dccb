"""Which student on the roster each id in the downloads belongs to, where that is no guess."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence

from evalkit.grading.gradebook.roster import RosterRow
from evalkit.grading.intake.identity import safe_id
from evalkit.grading.members import fold, letters, rotations, words
from evalkit.grading.model import Student
from evalkit.grading.reports.export.layouts import Enrolled, Layout
from evalkit.grading.reports.export.matching import Rows
from evalkit.grading.sheet import Row

#: By an id in the downloads, all that they say about its owner.
Accounts = Mapping[str, Sequence[Student]]


class _Index:
    def __init__(self, rows: Sequence[RosterRow], students: list[Student]) -> None:
        self.platforms: dict[str, set[str]] = defaultdict(set)
        self._by_id: dict[str, list[RosterRow]] = defaultdict(list)
        self._by_name: dict[str, set[str]] = defaultdict(set)
        listed = defaultdict(list)
        for row in rows:
            self.platforms[row.id].add(row.platform)
            listed[row.platform].append(Enrolled(Row(0, "", [row.id]), row.name, *row[3:]))
            for each in row.listed_ids:
                self._by_id[fold(each)].append(row)
            for spelling in {letters(row.name), *rotations(words(row.name))} - {""}:
                self._by_name[spelling].add(row.id)
        self._rosters = [Rows(Layout(kind, [], own), students) for kind, own in listed.items()]

    def by_id(self, student: Student) -> set[str]:
        """As an export would match them; or by an id beside a part of the name: `0731_Lee`."""
        if found := {row.row[0] for roster in self._rosters for row in roster.rows(student)}:
            return found
        parts = words(student.id)
        return {
            row.id
            for part in parts
            for row in self._by_id.get(part, ())
            if not {*words(row.name), *rotations(words(row.name))}.isdisjoint(set(parts) - {part})
        }

    def by_name(self, student: Student) -> set[str]:
        spellings = letters(student.name), "".join(words(student.name))
        return {key for spelling in spellings for key in self._by_name.get(spelling, ())}


def match(
    rows: Sequence[RosterRow], accounts: Accounts, settled: Collection[str]
) -> tuple[dict[str, str], dict[str, set[str]]]:
    """By account: its row's id if that is sure, and the rows that it may belong to.

    The instructor has decided about the `settled` accounts.
    """
    if not rows:
        return {}, {}
    index = _Index(rows, [student for own in accounts.values() for student in own])
    by_id, by_name = {}, {}
    for key, own in accounts.items():
        each = {student: index.by_id(student) for student in own}
        by_name[key] = set().union(*map(index.by_name, own))
        by_id[key] = {key} if key in index.platforms else set().union(*each.values())
        # On Moodle, one name may have been given to the work of different namesakes.
        numbered = (one for one in own if one.platform == "moodle" and one.platform_id)
        if len(by_name[key]) > 1 and not all(each[student] for student in numbered):
            by_id[key] = set()
    # If the roster has the ids of a platform, one that it lacks is somebody else's.
    listed = {each.platform for key, own in accounts.items() if by_id[key] for each in own}
    found = {key: min(own) for key, own in by_id.items() if len(own) == 1}
    for key, own in accounts.items():
        if not by_id[key] and len(by_name[key]) == 1:
            row = min(by_name[key])
            if all(_is_known_by_name(each, listed | index.platforms[row]) for each in own):
                found[key] = row
    claims = Counter((row, accounts[key][0].platform) for key, row in found.items())

    def is_sure(key: str) -> bool:
        """A name is no proof if two ids from the same source have it."""
        first = accounts[key][0]
        has_id = by_id[key] and (first.platform != "brightspace" or first.login)
        return bool(has_id) or claims[found[key], first.platform] == 1

    sure = {key: row for key, row in found.items() if key not in settled and is_sure(key)}
    return sure, {key: by_id[key] or by_name[key] for key in accounts}


def _is_known_by_name(student: Student, with_listed_ids: Collection[str]) -> bool:
    if student.platform == "moodle":  # Any other id shows that there is a namesake.
        return student.id == safe_id(student.name)
    return not student.platform or student.platform not in with_listed_ids
