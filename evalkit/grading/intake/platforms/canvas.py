"""Canvas: `leeann[_LATE]_4100_70000_<file>`, and `leeann4100_question_555_70000_<file>`.

Names that people choose can have the first form too, so this reader says when it is in doubt.
"""

import re
from collections.abc import Callable, Collection

from evalkit.grading.intake import names
from evalkit.grading.intake.archive import Entry, Parts
from evalkit.grading.intake.claims import Batch, Claim, Found, Reading, named_files, place
from evalkit.grading.intake.identity import Person
from evalkit.grading.intake.platforms.renamed import unite

# Canvas writes a name in lower case and without spaces or punctuation, and pads no number.
_NAME = r"(?P<name>(?:[-_a-z0-9]|[^\x00-\x7f])*?)"
_ID = r"[1-9][0-9]*"
_UPLOAD = re.compile(
    r"(?P<prefix>(?:(?P<anon_late>LATE_)?(?P<anon>anon_[A-Za-z0-9]+)"
    rf"|{_NAME}_(?P<late>LATE_|late_)?(?P<user>{_ID}))_"
    rf"(?:(?P<attachment>{_ID})_|(?=(?:text|link)\.html$)))(?P<file>.+)"
)
_QUIZ = re.compile(rf"{_NAME}(?P<user>{_ID})_question_{_ID}_(?P<attachment>{_ID})_(?P<file>.+)")

_SMALL = re.compile(r"\d\d?")  # The number of an exercise, a month or a day.
_YEAR = re.compile(r"20\d\d")
_DATE = re.compile(r"20\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])")


def _match(name: str) -> re.Match[str] | None:
    return _QUIZ.fullmatch(name) or _UPLOAD.fullmatch(name)


def _is_numbering(match: re.Match[str]) -> bool:
    """Whether the two numbers are as in `hw_1_2_final` or `hw_2026_10_final`, and so are no ids."""
    user, attachment = match["user"] or "", match["attachment"] or ""
    return bool((_SMALL.fullmatch(user) or _YEAR.fullmatch(user)) and _SMALL.fullmatch(attachment))


def _fits(paths: Collection[Parts]) -> Callable[[str], bool]:
    """Such small numbers are accepted only from a student who also has a large one."""
    parts = {part for path in paths for part in path}
    uploads = [match for match in map(_UPLOAD.fullmatch, parts) if match]
    large = [match for match in uploads if not _is_numbering(match)]
    students = {match.group("name", "user", "anon") for match in large}
    fitting = {m.string for m in uploads if m.group("name", "user", "anon") in students}
    return fitting.union(filter(_QUIZ.fullmatch, parts)).__contains__


def find(paths: Collection[Parts]) -> Found:
    return named_files(_fits(paths), paths)


def _person(name: str, user: str) -> Person:
    return Person(f"{name}_{user}" if name else user, name, "canvas", user)


def _claim(entry: Entry, depth: int, match: re.Match[str]) -> Claim:
    attempt = (int(match["attachment"]),) if match["attachment"] else ()
    if match.re is _QUIZ:  # It keeps the separators that an assignment's download drops.
        person = _person(re.sub("[-_]", "", match["name"]), match["user"])
        return Claim(entry, person, place(entry, depth, match), attempt=attempt)
    return Claim(
        entry,
        _person(match["name"] or "", match["anon"] or match["user"]),
        place(entry, depth, match),
        attempt=attempt,
        late=bool(match["late"] or match["anon_late"]),
        return_name=match["prefix"] + "feedback.html" if attempt else "",
    )


def _only_canvas_writes(match: re.Match[str]) -> bool:
    if match.re is _QUIZ or not match["attachment"]:
        return True
    return match["late"] == "LATE_" or bool(match["anon"])


def _doubt(reading: Reading, vocabulary: names.Vocabulary) -> str:
    """Why the first number may be a date's, a course's or an exercise's, and not a student's."""
    numbers = {person.platform_id for person in reading.people}
    if all(map(_DATE.fullmatch, numbers)):
        return f"the students' numbers, {names.some(numbers)}, look like dates"
    notebooks = [claim for claim in reading.claims if names.may_hold_answers(claim.place[-1])]
    if len({claim.person for claim in notebooks}) == len(notebooks):
        return ""  # Either reading gives each notebook a student of its own.
    files = names.some(claim.entry.origin for claim in notebooks)
    if all(_SMALL.fullmatch(number) or _YEAR.fullmatch(number) for number in numbers):
        return f"in {files} the student's number looks like an exercise's or a year"
    if not any(vocabulary.personal(person.name) or not person.name for person in reading.people):
        return f"in {files} the student's name looks like an assignment's"
    places = [claim.place for claim in notebooks]
    if len(numbers) == 1 and (
        len(vocabulary.people(places)) > 1 or names.too_many_versions(places)
    ):
        return f"{files} would all be one student's"
    return ""


def read(batch: Batch) -> Reading:
    reading, is_certain = Reading("canvas"), False
    found = named_files(_match, batch.paths) if batch.forced else find(batch.paths)
    for entry, depth in batch.each(found):
        match = _match(entry.parts[depth])
        assert match
        is_certain |= _only_canvas_writes(match)
        reading.folders.add(entry.parts[:depth])
        reading.claims.append(_claim(entry, depth, match))
    unite(reading)
    reading.doubt = "" if is_certain else reading.doubt or _doubt(reading, batch.vocabulary)
    return reading
