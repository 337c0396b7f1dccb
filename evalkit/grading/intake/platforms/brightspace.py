"""Brightspace: `52000-881 - [<login> - ]Ann Lee - Sep 24, 2024 926 PM/<file>`, or flat."""

import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from functools import cache

from evalkit.grading.intake.archive import Parts
from evalkit.grading.intake.claims import Batch, Claim, Found, Reading, order, outermost, place
from evalkit.grading.intake.identity import Person
from evalkit.grading.intake.platforms.renamed import unite

_FIELD = r"(?:(?! ?- ).)*"
_NAME = re.compile(
    r"(?P<user>[0-9]+)-(?P<assignment>[0-9]+) - (?P<who>.+?)"
    rf"(?P<dash> ?- )(?P<time>{_FIELD}(?<![0-9])20[0-9]{{2}}(?![0-9]){_FIELD})(?: - (?P<file>.+))?"
)
_CLOCK = re.compile(
    r"(?P<date>.+?),?\s+(?P<hour>\d{1,2})\s?[:_.h]?\s?(?P<minute>\d\d)"
    r"\s*(?:(?P<half>[ap])\.?\s?m\.?)?(?:\s*\(\d+\))?",
    re.IGNORECASE,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_LANGUAGES = ("fr", "fr_CA", "es", "pt", "nl", "de", "sv", "da", "tr", "cy")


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


def read_time(text: str) -> datetime | None:
    """Read a time that has lost its colon. None if the order of day and month is not certain.

    >>> str(read_time("Sep 24, 2024 926 PM")), read_time("03-04-2024 926 PM")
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


def find(paths: Collection[Parts]) -> Found:
    return outermost(_NAME.fullmatch, paths)


def _person(match: re.Match[str]) -> Person:
    login, separator, name = match["who"].partition(" - ")
    if not separator or " " in login:
        login, name = "", match["who"]
    # Existing courses have the login in the id where a space stands before the date's dash.
    label = match["who"] if match["dash"] == " - " else name
    return Person(f"{label}-{match['user']}", name, "brightspace", match["user"], login)


def read(batch: Batch) -> Reading:
    reading = Reading("brightspace")
    for entry, depth in batch.each(find(batch.paths)):
        match = _NAME.fullmatch(entry.parts[depth])
        assert match
        submitted = read_time(match["time"])
        reading.folders.add(entry.parts[:depth])
        reading.claims.append(
            Claim(
                entry,
                _person(match),
                place(entry, depth, match),
                submitted,
                order(submitted),
                assignment=match["assignment"],
            )
        )
    for entry in batch.entries:
        if entry.parts[-1] == "index.html" and entry.parts[:-1] in reading.folders:
            reading.ignored[entry] = "Brightspace's list of the submissions"
    unite(reading)
    has_times = any(claim.submitted for claim in reading.claims)
    if len(reading.people) == 1 and not has_times and not reading.ignored:
        reading.doubt = "it would all be one student's, and has neither a time nor an index.html"
    return reading
