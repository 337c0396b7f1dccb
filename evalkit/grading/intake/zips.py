"""Open the zips inside a download: those that hold a class, and the students' own."""

import filecmp
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from evalkit.grading.intake import archive, names
from evalkit.grading.intake.archive import MB, Entry, Listing, Parts, ZipError, printable
from evalkit.grading.intake.claims import Question
from evalkit.grading.intake.layout import AS_CLASS, AS_STUDENT
from evalkit.grading.intake.names import Vocabulary
from evalkit.grading.intake.platforms import READERS
from evalkit.grading.model import Intake, Limits

_ZIP_DEPTH = 2  # A student's zip, and a zip inside it.


def _is_platform_zip(members: list[Parts], is_alone: bool) -> bool:
    """Whether a platform named all the work in it. Beside other work, one name is not enough."""
    work = [parts for parts in members if names.may_hold_answers(parts[-1])]
    for reader in READERS.values():
        found = reader.find(members)
        several = len({parts[: depth + 1] for parts, depth in found.items()}) > 1
        if (several or (found and is_alone)) and all(parts in found for parts in work):
            return True
    return False


def _holds_a_class(
    entry: Entry, members: list[Parts], vocabulary: Vocabulary, platform: str | None
) -> bool:
    """Whether a zip that is all the work in the download is a class's, or one student's."""
    name = names.stem(entry.parts[-1])
    if names.names_a_class(name):
        return True
    if any(vocabulary.personal(f) and not names.names_a_class(f) for f in entry.parts[:-1]):
        return False  # It lies in a student's folder.
    while members and all(parts[1:] and parts[0] == members[0][0] for parts in members):
        members = [parts[1:] for parts in members]
    people = vocabulary.people((p for p in members if names.may_hold_answers(p[-1])), besides=name)
    if len(people) < 2:
        return False
    if vocabulary.personal(name) and platform is None:
        shown = names.some("/".join(parts) for parts in people.values())
        cause = f"`{entry.origin}` could be one student's or a class's: it holds {shown}."
        raise Question(cause, AS_CLASS, AS_STUDENT)
    return True


def _is_unpacked(inner: Listing, listing: Listing) -> bool:
    """Whether every file of a zip is in the folder already, under the same name."""
    by_name: dict[str, list[Entry]] = {}
    for entry in listing.entries:
        by_name.setdefault(entry.parts[-1], []).append(entry)
    return all(
        any(
            other.parts[-len(entry.parts) :] == entry.parts
            and not other.problem
            and filecmp.cmp(other.path, entry.path, shallow=False)
            for other in by_name.get(entry.parts[-1], [])
        )
        for entry in inner.entries
    )


def _open_download(entry: Entry, listing: Listing, unpack_to: Path, limits: Limits) -> None:
    inner = archive.unpack(entry.path, unpack_to, limits, entry.origin + "/")
    listing.entries.remove(entry)
    if _is_unpacked(inner, listing):
        listing.ignored.append((entry.origin, "a download that is already unpacked"))
        return
    listing.entries += [
        replace(each, parts=entry.parts + each.parts, dates=(each.dates[0], entry.dates[1]))
        for each in inner.entries
    ]
    listing.ignored += [(entry.origin, "a download, which was opened"), *inner.ignored]
    listing.unclaimed += inner.unclaimed


def open_downloads(
    listing: Listing, unpack_to: Path, limits: Limits, vocabulary: Vocabulary, platform: str | None
) -> None:
    """Open a class's zip that lies in the folder, so that it is not taken for one student's."""
    paths = [entry.parts for entry in listing.entries]
    if not any(names.is_zip(parts[-1]) for parts in paths):
        return
    handed_in = {parts for reader in READERS.values() for parts in reader.find(paths)}
    is_alone = sum(names.may_hold_answers(parts[-1]) for parts in paths) == 1
    for entry in list(listing.entries):
        if not names.is_zip(entry.parts[-1]) or entry.parts in handed_in or len(entry.parts) > 2:
            continue
        with suppress(ZipError):  # It is reported later, as a student's zip.
            members, _ = archive.inspect_zip(entry.path, limits)
            if _is_platform_zip(members, is_alone) or (
                is_alone and _holds_a_class(entry, members, vocabulary, platform)
            ):
                _open_download(entry, listing, unpack_to, limits)


def open_uploads(intake: Intake, unpack_to: Path, limits: Limits) -> None:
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
            if not names.is_zip(uploads[index].filename) or uploads[index].problem:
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
            # Each file keeps the zip's dates: the student's clock does not show the hand-in.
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
