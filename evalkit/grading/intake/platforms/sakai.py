"""Sakai: `<Title>/Lee, Ann(alee)/Submission attachment(s)/<file>`, or the same without folders."""

import html
import re
from collections import defaultdict
from collections.abc import Collection

from evalkit.course.errors import CourseError
from evalkit.grading.intake import timestamps
from evalkit.grading.intake.archive import Entry, Parts
from evalkit.grading.intake.claims import Batch, Claim, Found, Reading, order
from evalkit.grading.intake.identity import Person
from evalkit.grading.intake.names import some

_PERSON = re.compile(r"(?P<last>[^,]*),\s*(?P<first>.*?)\((?P<login>[^()]+)\)")
_GROUP = re.compile(r".+ \([^()]+\)")
_SUBMISSION, _FEEDBACK = "Submission attachment(s)", "Feedback Attachment(s)"
_FLAT = re.compile(
    rf"(?P<who>{_PERSON.pattern})_(?:{re.escape(_SUBMISSION)}_(?P<file>.+)|(?P<own>.+))"
)
_MEMBERS, _TEXT = "members.txt", "_submissionText.html"
_OWN_FILES = {timestamps.FILE, _MEMBERS, "comments.txt", "feedbackText.html"}
_OWN = "Sakai's own file"


def _split(parts: Parts) -> Parts:
    """A path that starts at a student, with a name of the flat form split into its folders."""
    if len(parts) == 1 and (flat := _FLAT.fullmatch(parts[0])):
        return (
            (flat["who"], _SUBMISSION, flat["file"]) if flat["file"] else flat.group("who", "own")
        )
    return parts


def _is_from_sakai(parts: Parts, beside: Collection[Parts]) -> bool:
    """Whether a path that starts at a student is one that only Sakai writes."""
    who, *below = _split(parts)
    if below == [timestamps.FILE]:
        is_group = _GROUP.fullmatch(who) and (who, _MEMBERS) in beside
        return bool(is_group or _PERSON.fullmatch(who))
    return len(below) > 1 and below[0] == _SUBMISSION


def find(paths: Collection[Parts]) -> Found:
    inside: dict[Parts, set[Parts]] = defaultdict(set)
    for parts in paths:
        for depth in range(len(parts)):
            inside[parts[:depth]].add(parts[depth:])
    found: Found = {}
    for folder in sorted(inside, key=len):
        below = {parts for parts in inside[folder] if folder + parts not in found}
        students = {_split(parts)[0] for parts in below if _is_from_sakai(parts, below)}
        for parts in below if students else ():
            who, *rest = _split(parts)
            if rest and (who in students or _PERSON.fullmatch(who)):
                found[folder + parts] = len(folder)
    return found


def _person(text: str) -> Person:
    if match := _PERSON.fullmatch(text):
        name = f"{match['first']} {match['last']}".strip()
        return Person(match["login"], name, "sakai", match["login"])
    return Person(text, "", "sakai", text)  # An anonymous student, or a group without its list.


def _members(who: str, files: dict[Parts, Entry]) -> list[Person]:
    listed = html.unescape(files[_MEMBERS,].text()).strip() if (_MEMBERS,) in files else ""
    return [_person(member) for member in re.split(r"(?<=\)); ", listed or who)]


def _attachments_folder(students: Collection[dict[Parts, Entry]]) -> str:
    """Sakai names its two folders in the instructor's language, so a lone one is the students'."""
    folders = {parts[0] for files in students for parts in files if parts[1:]} - {_FEEDBACK}
    if _SUBMISSION in folders or not folders:
        return _SUBMISSION
    if len(folders) > 1:
        raise CourseError(
            f"Sakai's folders {some(folders)} do not say which holds the students' work and which "
            "your feedback. Download the submissions again without the feedback attachments."
        )
    return folders.pop()


def _read_student(reading: Reading, files: dict[Parts, Entry], folder: str) -> dict[Entry, Parts]:
    """The student's work, each file with its place. Sakai's own files are put in `reading`."""
    work = {entry: parts[1:] for parts, entry in files.items() if parts[0] == folder}
    has_attachments = bool(work)
    for (name, *_), entry in files.items():
        if name.endswith(_TEXT) and not has_attachments and entry.text().strip():
            work[entry] = (_TEXT.lstrip("_"),)
        elif name in _OWN_FILES or name.endswith(_TEXT) or name.startswith(_FEEDBACK):
            reading.ignored[entry] = _OWN
    return work


def read(batch: Batch) -> Reading:
    reading = Reading("sakai")
    students: dict[tuple[Parts, str], dict[Parts, Entry]] = defaultdict(dict)
    for entry, depth in batch.each(find(batch.paths)):
        who, *below = _split(entry.parts[depth:])
        students[entry.parts[:depth], who][tuple(below)] = entry
    attachments = _attachments_folder(students.values())
    for (folder, who), files in students.items():
        reading.folders.add(folder)
        work = _read_student(reading, files, attachments)
        stamp = files.get((timestamps.FILE,))
        submitted = timestamps.read(stamp, reading) if stamp else None
        title = folder[-1] if folder else batch.name if batch.is_folder else ""
        reading.claims += [
            Claim(entry, person, place, submitted, order(submitted), assignment=title)
            for person in _members(who, files)
            for entry, place in work.items()
        ]
    for entry in batch.entries:
        if entry.parts[:-1] in reading.folders and entry.parts[-1].startswith("grades."):
            reading.ignored[entry] = _OWN
    return reading
