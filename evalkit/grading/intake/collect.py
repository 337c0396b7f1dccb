"""Account for every file of a download: whose it is and which attempt, or why it is nobody's."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from evalkit.course.errors import CourseError
from evalkit.grading.intake import archive, folders, identity, platforms
from evalkit.grading.intake.archive import MB, Entry, Listing, ZipError, printable
from evalkit.grading.intake.identity import reconcile
from evalkit.grading.model import Intake, Limits, Student, Upload

__all__ = ["ASSIGNMENT_PLATFORMS", "PLATFORMS", "collect", "reconcile"]

#: The values of `Intake.platform` whose download is always one assignment.
ASSIGNMENT_PLATFORMS = ("canvas", "moodle", "blackboard", "brightspace", "sakai", "gradescope")
#: The readings that the instructor can ask for.
PLATFORMS = (*platforms.READERS, "plain")

_ZIP_DEPTH = 2  # A student's zip, and a zip inside it.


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
    class. The folders in `skip` are left out, should they lie inside `path`.
    `platform`, one of `PLATFORMS`, forces a reading. With `owner`, every file is that student's.
    """
    try:
        listing = _list(path, unpack_to, limits, skip)
        _open_downloads(listing, unpack_to, limits)
        name = path.resolve().name if path.is_dir() else path.stem
        if owner:
            person = identity.Person(owner.id)
            platform, claims = "", {e: platforms.Claim(person, e.parts) for e in listing.entries}
        elif platform == "plain":
            platform, claims = folders.read_folders(name, listing.entries, [], lessons)
        elif platform:
            claims = platforms.READERS[platform](listing.entries)
        else:
            platform, claims = _recognise(name, listing, lessons)
        intake = _hand_out(platform, claims, listing)
        if owner:
            intake.uploads = [replace(upload, student=owner) for upload in intake.uploads]
        _open_student_zips(intake, unpack_to, limits)
    except OSError as error:
        raise CourseError(f"Cannot take in {path}: {error}.") from error
    return intake


def _is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def _list(path: Path, unpack_to: Path, limits: Limits, skip: Collection[Path]) -> Listing:
    if path.is_dir():
        return archive.list_folder(path, [unpack_to, *skip])
    if not path.is_file():
        raise CourseError(f"There is no folder, zip or notebook at {path}.")
    if _is_zip(path.name):
        try:
            return archive.unpack(path, unpack_to, limits)
        except ZipError as error:
            raise CourseError(
                f"{path} {error}. Download it again, or unpack it yourself and give the folder."
            ) from error
    if ".ipynb" not in path.name.lower():
        raise CourseError(f"{path} is not a folder, a .zip or an .ipynb. Unpack it first.")
    return Listing([Entry((path.name,), path, printable(path.name), (path.stat().st_mtime,) * 2)])


def _open_downloads(listing: Listing, unpack_to: Path, limits: Limits) -> None:
    """Open a class's zip that lies in the folder, so that it is not taken for one student's."""
    zips = [entry for entry in listing.entries if _is_zip(entry.parts[-1])]
    claimed = {entry for read in platforms.READERS.values() for entry in read(zips)}
    for entry in zips:
        if entry in claimed or len(entry.parts) > 2:
            continue
        with suppress(ZipError):  # It is reported later, as a student's zip.
            names, _ = archive.inspect_zip(entry.path, limits)
            alone = len(listing.entries) == len(entry.parts) == 1
            if platforms.is_platform_zip(names) or (alone and folders.names_a_class(entry.origin)):
                inner = archive.unpack(entry.path, unpack_to, limits, entry.origin + "/")
                listing.entries.remove(entry)
                listing.entries += [
                    replace(e, dates=(e.dates[0], entry.dates[1])) for e in inner.entries
                ]
                listing.ignored += [(entry.origin, "a download, which was opened"), *inner.ignored]
                listing.unclaimed += inner.unclaimed


def _recognise(
    name: str, listing: Listing, lessons: Collection[str]
) -> tuple[str, platforms.Claims]:
    """The platform that named at least half of the work; failing that, the folders' layout."""
    entries = listing.entries
    work = [e for e in entries if folders.WORK.search(e.parts[-1]) and e.parts[-1] != "index.html"]
    for platform, read in platforms.READERS.items():
        claims = read(entries)
        if claims and 2 * sum(entry in claims for entry in work) >= len(work):
            return platform, claims
    return folders.read_folders(name, entries, [origin for origin, _ in listing.ignored], lessons)


def _hand_out(platform: str, claims: platforms.Claims, listing: Listing) -> Intake:
    intake = Intake(platform, [], listing.ignored, listing.unclaimed)
    students = identity.students(claim.person for claim in claims.values() if not claim.ignore)
    for entry in listing.entries:
        claim = claims.get(entry)
        if claim is None:
            if platform == "brightspace" and entry.parts[-1] == "index.html":
                intake.ignored.append((entry.origin, "Brightspace's list of the submissions"))
            else:
                intake.unclaimed.append((entry.origin, "its name does not say whose it is"))
        elif claim.ignore:
            intake.ignored.append((entry.origin, claim.ignore))
        else:
            intake.uploads.append(
                Upload(
                    students[claim.person],
                    entry.path,
                    entry.origin,
                    printable(claim.place[-1]),
                    claim.attempt,
                    claim.submitted,
                    claim.late,
                    printable(claim.return_name),
                    entry.problem,
                    place=printable("/".join(claim.place)),
                    assignment=printable(claim.assignment),
                    dates=entry.dates,
                    secret=claim.secret,
                )
            )
    return intake


def _open_student_zips(intake: Intake, unpack_to: Path, limits: Limits) -> None:
    """Add what is inside each uploaded zip, or say on the zip why it stays closed.

    The zips share one allowance of space. The smallest go first, so that a huge one cannot use
    up the room of the others.
    """
    uploads, start, room = intake.uploads, 0, limits.zip_mb * MB

    def refuse(index: int, why: object) -> None:
        uploads[index] = replace(uploads[index], problem=f"the zip {why}")

    for depth in range(_ZIP_DEPTH + 1):
        sizes = {}
        for index in range(start, len(uploads)):
            if not _is_zip(uploads[index].filename) or uploads[index].problem:
                continue
            if depth == _ZIP_DEPTH:
                refuse(index, "lies inside two other zips")
                continue
            try:
                sizes[index] = archive.inspect_zip(uploads[index].path, limits)[1]
            except ZipError as error:
                refuse(index, error)
        start = len(uploads)
        for index in sorted(sizes, key=sizes.__getitem__):
            if sizes[index] > room:
                refuse(index, f"would take the class's zips over the limit of {limits.zip_mb:g} MB")
                continue
            room -= sizes[index]
            outer = uploads[index]
            inner = archive.unpack(outer.path, unpack_to, limits, outer.origin + "/")
            uploads[index] = replace(outer, opened=True)
            intake.ignored += inner.ignored
            intake.unclaimed += inner.unclaimed
            uploads += [
                replace(
                    outer,
                    path=entry.path,
                    origin=entry.origin,
                    filename=printable(entry.parts[-1]),
                    problem=entry.problem,
                    place=printable("/".join(entry.parts)),
                )
                for entry in inner.entries
            ]
