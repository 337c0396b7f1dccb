"""Decide which platform a download comes from, or ask."""

import logging
from dataclasses import replace

from evalkit.course.errors import CourseError
from evalkit.grading.intake import folders, names, timestamps
from evalkit.grading.intake.archive import Parts
from evalkit.grading.intake.claims import Answer, Batch, Question, Reading
from evalkit.grading.intake.identity import Person
from evalkit.grading.intake.layout import AS_CLASS
from evalkit.grading.intake.platforms import READERS
from evalkit.grading.model import Student

log = logging.getLogger(__name__)


def _outermost_platform(paths: list[Parts]) -> str | None:
    """The platform whose names lie nearest the top. Names further down are students' own.

    So are all names inside a folder that has a timestamp.
    """
    stamped = {parts[:-1] for parts in paths if parts[1:] and parts[-1] == timestamps.FILE}
    depths = {}
    for platform, reader in READERS.items():
        tops = {parts[:depth] for parts, depth in reader.find(paths).items()}
        free = [top for top in tops if stamped.isdisjoint(top[:n] for n in range(len(top) + 1))]
        if free:
            depths[platform] = min(map(len, free))
    return min(depths, key=depths.__getitem__, default=None)


def _other_work(batch: Batch, reading: Reading) -> set[str]:
    """The notebooks and folders beside the platform's that could each be a student's."""
    known = {claim.entry for claim in reading.claims}.union(reading.ignored, reading.unclaimed)
    top, others = min(reading.folders), set()
    for entry in batch.entries:
        if entry not in known and names.may_hold_answers(entry.parts[-1]):
            below = entry.parts[names.shared_length(top, entry.parts) :]
            if below and not batch.vocabulary.names_a_lesson(names.head(below)):
                others.add(below[0])
    return others


def _ask_if_unsure(batch: Batch, reading: Reading) -> None:
    title = reading.platform.title()
    forced = f"--platform {reading.platform}"
    if len(reading.folders) > 1 and not all(claim.assignment for claim in reading.claims):
        places = sorted(reading.folders, key=len, reverse=True)
        shown = names.some("/".join(parts) or "." for parts in places)
        raise Question(
            f"It has {title}'s names in several places, which may be different weeks: {shown}.",
            Answer("If these are separate downloads, grade each by itself", folder=places[0]),
            Answer("If they are all one assignment", forced),
            Answer("If each folder is a student's", "--platform plain"),
        )
    doubt = reading.doubt
    if not doubt and len(others := _other_work(batch, reading)) > len(reading.people):
        doubt = f"most of the work is named otherwise: {names.some(others)}"
    if doubt:
        raise Question(
            f"It has names like {title}'s, but {doubt}.",
            Answer(f"If it is from {title}", forced),
            AS_CLASS,
        )


def recognise(batch: Batch, platform: str | None) -> Reading:
    """Read the download as `platform`'s or, without one, as its names and folders show."""
    if platform in READERS:
        reading = READERS[platform].read(replace(batch, forced=True))
        if not reading.claims:
            cause = reading.doubt or f"no file has a name that {platform.title()} gives"
            raise CourseError(f"{batch.name} cannot be read with --platform {platform}: {cause}.")
        return reading
    if platform is None and (found := _outermost_platform(batch.paths)):
        log.info("%s is from %s: its outermost names have that form", batch.name, found)
        reading = READERS[found].read(batch)
        _ask_if_unsure(batch, reading)
        return reading
    return folders.read(batch, platform)


def read_as_owned(batch: Batch, owner: Student) -> Reading:
    """Claim every file for one student. A platform's names still give places and times."""
    found = _outermost_platform(batch.paths)
    named = READERS[found].read(batch) if found else None
    reading = named if named and not named.doubt else Reading("")
    person, claims = Person(owner.id), {}
    for claim in reading.claims:
        # Under another student's name, the platform would send that student the feedback.
        is_own = claim.person.label == owner.id or claim.person.platform_id == owner.platform_id
        claims[claim.entry] = replace(
            claim, person=person, return_name=claim.return_name if is_own else ""
        )
    owned = Reading("", list(claims.values()), reading.ignored)
    rest = {e: e.parts for e in batch.entries if e not in claims and e not in reading.ignored}
    folders.read_student(owned, person, rest)
    return replace(owned, platform="")
