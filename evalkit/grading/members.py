"""The students of a course, and finding one by any id or name that an instructor may type."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Literal

from evalkit.course.errors import CourseError
from evalkit.grading.model import Student

#: A stranger has handed in work, but no row of the roster is known to be theirs.
State = Literal["enrolled", "stranger", "withdrawn"]


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().strip()


def words(text: str) -> list[str]:
    """The words of a name or title. Marks are part of a word, as many scripts need."""
    bare = re.sub(r"['’\"]", "", fold(text))
    return "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in bare).split()


def rotations(parts: list[str]) -> set[str]:
    """A name's words joined from each one on, since the family name may come first or last."""
    return {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}


@cache
def letters(name: str) -> str:
    """A name without the order of its words or the characters that a file name cannot hold."""
    return " ".join(sorted(words(re.sub(r"[/\\:*?<>|]", "", name))))


@dataclass
class Member:
    """One person, whatever the roster and the downloads call them."""

    #: Their id in the gradebook and the tables: that of their downloads or, before they have
    #: handed in anything, `roster_id`.
    id: str
    name: str = ""
    state: State = "enrolled"
    #: Given when a roster first lists them, and the same all term. Empty if none has.
    roster_id: str = ""
    #: The numbers, logins and addresses that the rosters list for them, the latest roster's first.
    listed_ids: list[str] = field(default_factory=list)
    #: Every id under which the record may hold something of theirs.
    ids: list[str] = field(default_factory=list)
    #: What each download, and then each roster, says about them.
    known_as: list[Student] = field(default_factory=list)
    could_be: list[str] = field(default_factory=list)  #: For a stranger, the likely students' ids.

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name not in ("", self.id) else self.id

    @property
    def all_ids(self) -> set[str]:
        """Moodle's numbers are left out, since they change with each assignment."""
        numbers = (each.platform_id for each in self.known_as if each.platform != "moodle")
        logins = (each.login for each in self.known_as)
        return {self.id, *self.ids, *self.listed_ids, *numbers, *logins} - {""}

    @property
    def names(self) -> set[str]:
        return {self.name, *(each.name for each in self.known_as)} - {""}


class Members:
    """Everyone whom the course knows. `Gradebook.members` is the course's."""

    def __init__(
        self,
        members: Iterable[Member],
        has_roster: bool = False,
        authors: dict[str, dict[str, str]] | None = None,
    ) -> None:
        self.by_id = {member.id: member for member in sorted(members, key=lambda each: each.id)}
        self.has_roster = has_roster
        #: By lesson and student: the partner whose notebook and marks count for them.
        self.authors = authors or {}
        self._present = {old: each.id for each in self.by_id.values() for old in each.ids}

    def __iter__(self) -> Iterator[Member]:
        return iter(self.by_id.values())

    def enrolled(self) -> list[Member]:
        """Those of whom work is expected. Without a roster, everyone who is not withdrawn."""
        return [member for member in self if member.state == "enrolled"]

    def present_id(self, recorded: str) -> str:
        """The id that a student has now, given one under which something is on record."""
        return self._present.get(recorded, recorded)

    def get(self, recorded: str) -> Member:
        return self.by_id.get(self.present_id(recorded)) or Member(recorded, ids=[recorded])

    def author(self, student: str, lesson: str) -> str:
        """Whose notebook and marks count for a student: a partner's, or their own."""
        return self.authors.get(lesson, {}).get(student, student)

    def group(self, student: str, lesson: str) -> list[str]:
        """Everyone for whom the same notebook counts, its author first."""
        author, authors = self.author(student, lesson), self.authors.get(lesson, {})
        return [author, *(partner for partner in authors if authors[partner] == author)]

    @cached_property
    def _index(self) -> dict[tuple[str, str], dict[str, Member]]:
        index: dict[tuple[str, str], dict[str, Member]] = defaultdict(dict)
        for member in self:
            keys = [("id", fold(each)) for each in member.all_ids]
            keys += [("short", _short(each)) for each in member.all_ids]
            keys += [("name", letters(name)) for name in member.names]
            for key in keys:
                index[key][member.id] = member
        return index

    def matches(self, typed: str) -> list[Member]:
        """Those whom an id, login, address or whole name may mean. An id comes before a name."""
        if exact := self.by_id.get(typed.strip()):
            return [exact]
        keys = ("id", fold(typed)), ("short", fold(typed).lstrip("#0")), ("name", letters(typed))
        found = (self._index[key] for key in keys if key[1] and key in self._index)
        return list(next(found, {}).values())

    def resolve(self, typed: str) -> Member:
        """The one student who is meant, even if withdrawn. Otherwise the error says why not."""
        found = self.matches(typed)
        if len(found) == 1:
            return found[0]
        if found:
            raise CourseError(f"{typed!r} could be {' or '.join(map(str, found))}. Give the id.")
        similar = " or ".join(map(str, self.similar(typed)))
        advice = f"Do you mean {similar}?" if similar else "Give an id, a login or the whole name."
        raise CourseError(f"The course has no student {typed!r}. {advice}")

    def similar(self, *typed: str) -> list[Member]:
        """Up to three students whose id or name is like one of these. It is only a suggestion."""
        spellings = {text: own for (_, text), own in self._index.items()}
        found: dict[str, Member] = {}
        for text in filter(None, (form(each) for each in typed for form in (letters, fold))):
            close = difflib.get_close_matches(text, spellings, cutoff=0.75)
            close += [each for each in spellings if set(text.split()) <= set(each.split())]
            for each in close:
                found |= spellings[each]
        return list(found.values())[:3]


def _short(identifier: str) -> str:
    """An address without its domain, or a number without the zeros that spreadsheets drop."""
    return fold(identifier).lstrip("0") if identifier.isdigit() else fold(identifier).split("@")[0]
