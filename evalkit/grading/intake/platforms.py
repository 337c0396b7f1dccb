"""Read whose a file is, and which attempt, from the name that a learning platform gave it."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from itertools import pairwise

from evalkit.grading.intake.archive import Entry
from evalkit.grading.intake.identity import Person

_CANVAS = re.compile(
    r"(?P<prefix>(?:(?P<anon_late>LATE_)?(?P<anon>anon_[A-Za-z0-9]+)"
    r"|(?P<name>\S*?)_(?P<late>LATE_|late_)?(?P<user>[0-9]+))_"
    r"(?:(?P<attachment>[1-9][0-9]*)_|(?=(?:text|link)\.html$)))(?P<file>.+)"
)
_MOODLE = re.compile(
    r"(?P<prefix>(?P<name>.*?)_(?P<id>[0-9]+)_assignsubmission_[a-z0-9]+_?)(?P<file>.*)"
)
# The word before the time is "attempt" in the instructor's language.
_BLACKBOARD = re.compile(
    r"(?P<head>[^_]*_.+?)_[^\W\d_]+_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?:\.txt|_(?P<file>.+))"
)
_RECEIPT = "Blackboard's receipt for an attempt"
_BRIGHTSPACE = re.compile(
    r"(?P<user>[0-9]+)-(?P<assignment>[0-9]+) - (?P<name>.+?) ?- "
    r"(?P<time>(?:(?! - ).)*?(?<![0-9])20[0-9]{2}(?![0-9])(?:(?! - ).)*)(?: - (?P<file>.+))?"
)
_CLOCK = re.compile(
    r"(?P<date>.+?),?\s+(?P<hour>\d{1,2})\s?[:_.h]?\s?(?P<minute>\d\d)"
    r"\s*(?:(?P<half>[ap])\.?\s?m\.?)?(?:\s*\(\d+\))?",
    re.IGNORECASE,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_LANGUAGES = ("fr", "fr_CA", "es", "pt", "nl", "de", "sv", "da", "tr", "cy")


@dataclass(frozen=True)
class Claim:
    """What a download says about one file."""

    person: Person
    place: tuple[str, ...]  #: Its path among the files of its attempt.
    submitted: datetime | None = None
    attempt: tuple[int, ...] = ()
    late: bool = False
    return_name: str = ""
    assignment: str = ""
    secret: str = ""
    ignore: str = ""  #: Why the file is the platform's own, and not the student's work.


Claims = dict[Entry, Claim]


def order(moment: datetime | None) -> tuple[int, ...]:
    """A time as an attempt: larger is later."""
    return (*moment.timetuple()[:6], moment.microsecond) if moment else ()


def shared_start(names: Collection[str], separator: str) -> str:
    """What all the names start with, up to and including a separator.

    >>> shared_start(["hw-1-ann", "hw-1-anu"], "-")
    'hw-1-'
    """
    first, last = min(names, default=""), max(names, default="")
    while not last.startswith(first):
        first = first[:-1]
    return first[: first.rfind(separator) + 1]


def _matches(
    pattern: re.Pattern[str], entries: list[Entry]
) -> Iterator[tuple[Entry, re.Match[str], int]]:
    """Each entry with the outermost part of its path that fits, and that part's depth."""
    for entry in entries:
        for depth, part in enumerate(entry.parts):
            if match := pattern.fullmatch(part):
                yield entry, match, depth
                break


def _place(entry: Entry, match: re.Match[str], depth: int) -> tuple[str, ...]:
    return entry.parts[depth + 1 :] or (match["file"] or entry.parts[-1],)


def canvas(entries: list[Entry]) -> Claims:
    claims = {}
    folders = defaultdict(set)
    for entry, match, depth in _matches(_CANVAS, entries):
        user, name, attachment = match["anon"] or match["user"], match["name"], match["attachment"]
        folders[entry.parts[:depth]].add(user)
        claims[entry] = Claim(
            Person(f"{name}_{user}" if name else user, name or "", "canvas", user),
            _place(entry, match, depth),
            attempt=(int(attachment),) if attachment else (),
            late=bool(match["late"] or match["anon_late"]),
            return_name=match["prefix"] + "feedback.html" if attachment else "",
        )
    # A Canvas download is flat. These are students' folders, with files like hw_1_2_final.ipynb.
    if len(folders) > 1 and all(len(users) == 1 for users in folders.values()):
        return {}
    return claims


def moodle(entries: list[Entry]) -> Claims:
    claims = {}
    for entry, match, depth in _matches(_MOODLE, entries):
        name, number = match["name"], match["id"]
        label = f"{name}-{number}" if name in ("", "Participant") else name
        claims[entry] = Claim(
            Person(label, name, "moodle", number),
            _place(entry, match, depth),
            return_name=match["prefix"] + ("" if match["file"] else "/") + "feedback.html",
        )
    return claims


def _receipt(entry: Entry, head: str) -> Person | None:
    """The person in a receipt's first line, `Name: Ann Lee (alee)`."""
    if entry.problem:
        return None
    with open(entry.path, encoding="utf-8-sig", errors="replace") as receipt:
        match = re.fullmatch(r".*?[:：]\s*(.*?)\s*\(([^()]+)\)\s*", receipt.readline(1000))
    if match and head.endswith("_" + match[2]):
        return Person(match[2], match[1], "blackboard", match[2])
    return None


def _renamed(entries: list[Entry], claims: Claims, receipts: list[Entry]) -> Claims:
    """Files whose names Blackboard mangled. A receipt ends with each file's old and new name."""
    strays = {entry.parts: entry for entry in entries if entry not in claims}
    listed = defaultdict(list)
    for receipt in receipts if strays else ():
        text = "" if receipt.problem else receipt.path.read_text("utf-8", "replace")
        names = re.findall(r"^\t[^:\n]+: (.+)$", text, re.MULTILINE)
        for old, new in pairwise(names):
            if stray := strays.get((*receipt.parts[:-1], new)):
                listed[stray].append((receipt, old))
    found = {}
    for stray, mentions in listed.items():
        if len({receipt for receipt, _ in mentions}) == 1:
            receipt, old = mentions[-1]
            found[stray] = replace(claims[receipt], place=(old,), ignore="")
            found[receipt] = replace(claims[receipt], ignore=_RECEIPT)
    return found


def blackboard(entries: list[Entry]) -> Claims:
    found = list(_matches(_BLACKBOARD, entries))
    people: dict[str, Person] = {}
    for entry, match, _ in found:
        if not match["file"] and (person := _receipt(entry, match["head"])):
            people[match["head"]] = person
    # Both the assignment and the username may hold underscores. Without a receipt to say where
    # one ends, the assignment is what the other receipts show, or what all the names share.
    titles = {head.removesuffix(person.label) for head, person in people.items()}
    shared = shared_start([match["head"] for _, match, _ in found], "_")
    with_files = {(match["head"], match["time"]) for _, match, _ in found if match["file"]}
    claims = {}
    for entry, match, depth in found:
        head = match["head"]
        if head not in people:
            title = max((t for t in titles if head.startswith(t)), key=len, default=shared)
            user = head.removeprefix(title) if title else head.partition("_")[2]
            people[head] = Person(user, "", "blackboard", user)
        submitted = None
        with suppress(ValueError):
            submitted = datetime.fromisoformat(
                match["time"][:10] + "T" + match["time"][11:].replace("-", ":")
            )
        is_receipt = not match["file"] and (head, match["time"]) in with_files
        claims[entry] = Claim(
            people[head],
            _place(entry, match, depth),
            submitted,
            order(submitted),
            assignment=head.removesuffix("_" + people[head].label),
            ignore=_RECEIPT if is_receipt else "",
        )
    receipts = [entry for entry, match, _ in found if not match["file"]]
    return claims | _renamed(entries, claims, receipts)


@cache
def _foreign_months() -> dict[str, int]:
    from babel.dates import get_month_names

    return {
        name.casefold().rstrip("."): number
        for language in _LANGUAGES
        for names in (
            get_month_names("abbreviated", locale=language),
            get_month_names("wide", locale=language),
        )
        for number, name in names.items()
    }


def _month(text: str) -> int | None:
    words = re.findall(r"[^\W\d_]{3,}", text.casefold())
    if not words:
        return None
    if words[0][:3] in _MONTHS:
        return _MONTHS.index(words[0][:3]) + 1
    return _foreign_months().get(words[0])


def brightspace_time(text: str) -> datetime | None:
    """Read a time that has lost its colon. None if the order of day and month is not certain.

    >>> str(brightspace_time("Sep 24, 2024 926 PM")), brightspace_time("03-04-2024 926 PM")
    ('2024-09-24 21:26:00', None)
    """
    match = _CLOCK.fullmatch(text)
    if not match:
        return None
    numbers = [int(number) for number in re.findall(r"\d+", match["date"])]
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] in "pP" else 0)
    with suppress(ValueError, OverflowError):
        if len(numbers) == 3 and numbers[0] > 31:
            return datetime(numbers[0], numbers[1], numbers[2], hour, int(match["minute"]))
        if len(numbers) == 2 and (month := _month(match["date"])):
            return datetime(max(numbers), month, min(numbers), hour, int(match["minute"]))
    return None


def brightspace(entries: list[Entry]) -> Claims:
    claims = {}
    for entry, match, depth in _matches(_BRIGHTSPACE, entries):
        submitted = brightspace_time(match["time"])
        claims[entry] = Claim(
            Person(f"{match['name']}-{match['user']}", match["name"], "brightspace", match["user"]),
            _place(entry, match, depth),
            submitted,
            order(submitted),
            assignment=match["assignment"],
        )
    return claims


#: The most distinctive names come first.
READERS: dict[str, Callable[[list[Entry]], Claims]] = {
    "moodle": moodle,
    "brightspace": brightspace,
    "blackboard": blackboard,
    "canvas": canvas,
}


def is_platform_zip(names: list[str]) -> bool:
    """Whether a zip with these members is itself a platform's download."""
    patterns = (_MOODLE, _BRIGHTSPACE, _BLACKBOARD, _CANVAS)
    tops = {name.split("/")[0] for name in names} - {"index.html", "__MACOSX"}
    return len(tops) > 1 and any(all(map(pattern.fullmatch, tops)) for pattern in patterns)
