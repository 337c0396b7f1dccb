"""Read whose a file is from its folder: plain folders, nbgrader's, or repositories."""

import re
from collections import defaultdict

from evalkit.course.errors import CourseError
from evalkit.grading.intake import layout, names, timestamps
from evalkit.grading.intake.archive import Entry, Parts
from evalkit.grading.intake.claims import Batch, Claim, Reading, order
from evalkit.grading.intake.identity import Person
from evalkit.grading.intake.layout import SUBMITTED, Folder

_SECRET = "submission_secret.txt"
_COURSE_FOLDERS = {"source", "release", "autograded"}
_COURSE_FILES = {"gradebook.db", "nbgrader_config.py"}


def _is_notebook(entry: Entry) -> bool:
    if entry.problem:
        return False
    with open(entry.path, "rb") as file:
        return re.match(rb'.{0,3}\s*{\s*"(cells|nbformat|metadata)"', file.read(200)) is not None


def read_student(reading: Reading, person: Person, files: dict[Entry, Parts]) -> None:
    """Claim the files of one student's folder. nbgrader puts each attempt beside a timestamp."""
    by_path = {parts: entry for entry, parts in files.items()}
    times = {
        parts[:-1]: timestamps.read(entry, reading)
        for parts, entry in by_path.items()
        if parts[-1] == timestamps.FILE and len(parts) <= 2
    }
    secrets = {}
    for top in times:
        reading.platform = "nbgrader"
        if entry := by_path.get((*top, _SECRET)):
            secrets[top] = entry.text().strip()
            reading.ignored[entry] = "nbgrader's key for returning feedback"
    for entry, parts in files.items():
        if entry in reading.ignored or entry in reading.unclaimed:
            continue
        top = parts[:1] if parts[:1] in times else ()
        submitted = times.get(top)
        reading.claims.append(
            Claim(
                entry,
                person,
                parts[len(top) :],
                submitted,
                order(submitted),
                assignment="".join(top),
                secret=secrets.get(top, ""),
            )
        )


def _inside_course(root: Folder, reading: Reading) -> Folder:
    """If the download is an nbgrader course, its `submitted/`. Otherwise the download."""
    folder: Folder | None = root
    while folder:
        tops = {parts[0] for parts in folder.files.values()}
        if SUBMITTED in folder.subfolders and tops & (_COURSE_FOLDERS | _COURSE_FILES):
            submitted = folder.child(SUBMITTED)
            for entry in folder.files.keys() - submitted.files.keys():
                reading.ignored[entry] = "part of an nbgrader course, outside submitted/"
            return submitted
        if tops & _COURSE_FOLDERS and tops & _COURSE_FILES:
            raise CourseError(
                f"{names.some([folder.name])} is an nbgrader course with no work in {SUBMITTED}/. "
                "Give the folder or zip that holds the students' work."
            )
        folder = folder.only_subfolder
    return root


def _read_repositories(reading: Reading, folder: Folder, logins: dict[str, str]) -> None:
    reading.platform = "github"
    for entry, parts in folder.files.items():
        if parts[1:]:
            login = logins[parts[0]]
            reading.claims.append(Claim(entry, Person(login, "", "github", login), parts[1:]))


def _read_class(reading: Reading, folder: Folder, vocabulary: names.Vocabulary) -> None:
    students: dict[str, dict[Entry, Parts]] = defaultdict(dict)
    with_work = folder.heads
    for entry, parts in folder.files.items():
        name = names.head(parts)
        if vocabulary.names_a_lesson(name):
            reading.unclaimed[entry] = "it is named after a lesson, and not after a student"
        elif parts[1:] or name in with_work or _is_notebook(entry):
            students[name][entry] = parts[1:] or parts
    for name, files in students.items():
        read_student(reading, Person(name, name), files)


def read(batch: Batch, platform: str | None = None) -> Reading:
    """`platform` is "plain", "nbgrader" or "github" if the instructor said which."""
    reading = Reading("")
    left_out = [tuple(origin.split("/")) for origin in batch.left_out]
    root = Folder(batch.name, (), {entry: entry.parts for entry in batch.entries}, left_out)
    folder = layout.class_folder(_inside_course(root, reading), batch.vocabulary, platform)
    if logins := layout.logins(folder, platform):
        _read_repositories(reading, folder, logins)
    else:
        _read_class(reading, folder, batch.vocabulary)
    return reading
