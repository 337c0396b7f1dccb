"""Account for every file of a download: whose it is and which attempt, or why it is nobody's."""

import shlex
from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from evalkit import content
from evalkit.course.errors import CourseError
from evalkit.course.paths import Course
from evalkit.grading.intake import archive, identity, names, recognition, zips
from evalkit.grading.intake.archive import Listing, ZipError, printable
from evalkit.grading.intake.claims import Answer, Batch, Claim, Question, Reading
from evalkit.grading.model import Intake, Limits, Student, Upload

#: The values of `Intake.platform` whose download is always one assignment.
ASSIGNMENT_PLATFORMS = ("canvas", "moodle", "blackboard", "brightspace", "sakai", "gradescope")
#: The readings that the instructor can ask for.
PLATFORMS = (*ASSIGNMENT_PLATFORMS, "nbgrader", "github", "plain")


def collect(
    path: Path,
    unpack_to: Path,
    limits: Limits,
    *,
    lessons: Collection[str] = (),
    skip: Collection[Path] = (),
    platform: str | None = None,
    owner: Student | None = None,
) -> Intake:
    """Read a folder, a zip or one notebook, without changing it. Zips are opened in `unpack_to`.

    The names of the `lessons` help to tell one student's folder from a folder that wraps a
    class. `skip` holds the course's folder, whose own files are never taken for students' work.
    `platform`, one of `PLATFORMS`, forces a reading. With `owner`, every file is that student's.
    If the download can be read in several ways, the error gives the command for each.
    """
    if platform not in (None, *PLATFORMS):
        raise CourseError(f"--platform takes one of {', '.join(PLATFORMS)}, not {platform!r}.")
    for root in skip:
        _refuse_course(path, Course(root))
    vocabulary = names.Vocabulary([*lessons, *content.notebooks(content.root() / "notebooks")])
    try:
        listing = _list(path, unpack_to, limits, is_owned=owner is not None)
        if owner is None:
            zips.open_downloads(listing, unpack_to, limits, vocabulary, platform)
        name = path.resolve().name if path.is_dir() else names.stem(path.name)
        left_out = [origin for origin, _ in listing.ignored]
        batch = Batch(name, path.is_dir(), listing.entries, left_out, vocabulary)
        if owner is None:
            intake = _hand_out(recognition.recognise(batch, platform), listing)
        else:
            intake = _hand_out(recognition.read_as_owned(batch, owner), listing)
            intake.uploads = [replace(upload, student=owner) for upload in intake.uploads]
        zips.open_uploads(intake, unpack_to, limits)
    except Question as question:
        answers = (_advice(answer, path, skip) for answer in question.answers)
        lines = [f"Nothing was taken from {path}. {question}", *answers]
        raise CourseError("\n".join(lines)) from None
    except OSError as error:
        raise CourseError(f"Cannot take in {path}: {error}.") from error
    return intake


def _command(path: Path, courses: Collection[Path]) -> str:
    options = (word for course in courses for word in ("--course", str(course)))
    return shlex.join(["evalkit", "grade", printable(str(path)), *options])


def _advice(answer: Answer, path: Path, courses: Collection[Path]) -> str:
    target = path.joinpath(*answer.folder)
    if not target.exists():
        return f"{answer.condition}, after you have unpacked the zip."
    return f"{answer.condition}:\n  {_command(target, courses)} {answer.options}".rstrip()


def _refuse_course(path: Path, course: Course) -> None:
    """Refuse a folder that is, holds or lies in one of the folders that the course keeps."""
    folder, root = path.resolve(), course.root.resolve()
    own = {"source", "release", "autograded", "feedback", course.originals.name}
    own |= {course.exchange.name, course.backups.name, course.scratch.name, course.cache.name}
    is_inside = any(folder.is_relative_to(root / name) for name in own)
    if folder.is_dir() and (is_inside or root.is_relative_to(folder)):
        raise CourseError(
            f"{path} holds the course's own files, which are not students' work. Give the "
            "download itself or, for the work that `nbgrader collect` gathered:\n"
            f"  {_command(course.root / 'submitted', [course.root])}"
        )


def _list(path: Path, unpack_to: Path, limits: Limits, *, is_owned: bool) -> Listing:
    if path.is_dir():
        return archive.list_folder(path, unpack_to)
    if not path.is_file():
        raise CourseError(f"There is no folder, zip or notebook at {path}.")
    if not names.may_hold_answers(path.name):
        raise CourseError(f"{path} is not a folder, a .zip or an .ipynb. Unpack it first.")
    if not names.is_zip(path.name):
        return Listing([archive.file_entry((path.name,), path)])
    try:
        listing = archive.unpack(path, unpack_to, limits)
    except ZipError as error:
        raise CourseError(
            f"{path} {error}. Download it again, or unpack it yourself and give the folder."
        ) from error
    if is_owned:  # It is the student's own zip, so its files' times come from their clock.
        listing.entries = [replace(e, dates=(e.dates[1],) * 2) for e in listing.entries]
    return listing


def _upload(claim: Claim, student: Student) -> Upload:
    return Upload(
        student,
        claim.entry.path,
        claim.entry.origin,
        printable(claim.place[-1]),
        attempt=claim.attempt,
        submitted=claim.submitted,
        late=claim.late,
        return_name=printable(claim.return_name),
        problem=claim.entry.problem,
        place=printable("/".join(claim.place)),
        assignment=printable(claim.assignment),
        dates=claim.entry.dates,
        secret=claim.secret,
    )


def _hand_out(reading: Reading, listing: Listing) -> Intake:
    intake = Intake(reading.platform, [], listing.ignored, listing.unclaimed + reading.absent)
    students = identity.students(claim.person for claim in reading.claims)
    uploads = defaultdict(list)
    for claim in reading.claims:
        uploads[claim.entry].append(_upload(claim, students[claim.person]))
    for entry in listing.entries:
        if entry in uploads:
            intake.uploads += uploads[entry]
        elif entry in reading.unclaimed or entry not in reading.ignored:
            reason = reading.unclaimed.get(entry, "its name does not say whose it is")
            intake.unclaimed.append((entry.origin, reason))
        else:
            intake.ignored.append((entry.origin, reading.ignored[entry]))
    return intake
