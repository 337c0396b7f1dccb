"""Gradescope: `submission_2001/<file>`, with the students in `submission_metadata.yml`."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from evalkit.course.errors import CourseError
from evalkit.grading.intake import timestamps
from evalkit.grading.intake.archive import Entry, Parts
from evalkit.grading.intake.claims import Batch, Claim, Found, Reading, order
from evalkit.grading.intake.identity import Person
from evalkit.grading.intake.names import some

_METADATA = "submission_metadata.yml"
_SUBMISSION = re.compile(r"submission_[0-9]+|[0-9]+\.pdf")
_UNMISTAKABLE = re.compile(r"submission_[0-9]{3,}")  # A person who numbers folders starts at 1.


@dataclass(frozen=True)
class _Submission:
    people: list[Person]
    submitted: datetime | None
    attempt: tuple[int, ...]


def find(paths: Collection[Parts]) -> Found:
    described = {parts[:-1] for parts in paths if parts[-1] == _METADATA}
    found: Found = {}
    for parts in paths:
        for depth, part in enumerate(parts):
            is_described = parts[:depth] in described and _SUBMISSION.fullmatch(part)
            if is_described or _UNMISTAKABLE.fullmatch(part):
                found.setdefault(parts, depth)
    return found


def _person(submitter: dict[str, Any]) -> Person | None:
    """The email address is the key of a Gradescope account. The student number is optional."""
    name, sid, email = (str(submitter.get(k) or "").strip() for k in (":name", ":sid", ":email"))
    key = email.lower() or sid
    return Person(key, name, "gradescope", key, sid or email) if key else None


def _submission(record: dict[str, Any]) -> _Submission:
    people = [_person(submitter) for submitter in record.get(":submitters") or []]
    submitted, *others = (
        timestamps.parse(str(each.get(":created_at")))
        for each in (record, *(record.get(":history") or []))
    )
    # A student can make an earlier submission the active one. That choice is later than them all.
    latest = max(filter(None, (submitted, *others)), default=None)
    attempt = order(latest) if latest == submitted else (*order(latest), 1)
    return _Submission([p for p in people if p] if all(people) else [], submitted, attempt)


def _load(metadata: Entry) -> dict[str, _Submission]:
    import yaml

    advice = "Export the submissions from Gradescope again."
    # Some exports have YAML's end-of-document marker between two submissions.
    text = re.sub(r"(?m)^(\.\.\.|---) *$", "", metadata.text())
    try:
        return {str(name): _submission(record) for name, record in yaml.safe_load(text).items()}
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}," if error.problem_mark else ""
        cause = f"{metadata.origin}{line} cannot be read: {error.problem}."
        raise CourseError(f"{cause} {advice}") from error
    except (yaml.YAMLError, AttributeError, TypeError, ValueError) as error:
        raise CourseError(f"{metadata.origin} is not a list of submissions. {advice}") from error


def _read_export(reading: Reading, metadata: Entry, entries: list[Entry]) -> None:
    reading.ignored[metadata] = "Gradescope's list of the submissions"
    submissions, depth = _load(metadata), len(metadata.parts) - 1
    for entry in entries:
        submission = submissions.get(entry.parts[depth])
        if submission is None or not submission.people:
            reading.unclaimed[entry] = f"{_METADATA} does not say whose it is"
            continue
        place = entry.parts[depth + 1 :] or entry.parts[-1:]
        reading.claims += [
            Claim(entry, person, place, submission.submitted, submission.attempt)
            for person in submission.people
        ]
    present = {entry.parts[depth] for entry in entries}
    for name, submission in submissions.items():
        if name not in present and submission.people:
            whose = ", ".join(person.label for person in submission.people)
            reading.absent.append((name, f"is listed as the work of {whose}, but has no files"))


def read(batch: Batch) -> Reading:
    reading = Reading("gradescope")
    exports: dict[Parts, list[Entry]] = defaultdict(list)
    for entry, depth in batch.each(find(batch.paths)):
        exports[entry.parts[:depth]].append(entry)
    by_path = {entry.parts: entry for entry in batch.entries}
    for folder, entries in exports.items():
        reading.folders.add(folder)
        if metadata := by_path.get((*folder, _METADATA)):
            _read_export(reading, metadata, entries)
        else:
            names = some(entry.parts[len(folder)] for entry in entries)
            reading.doubt = f"{_METADATA}, which names the students, must be put beside {names}"
    return reading
