"""List the files of a folder or zip, leaving out what is nobody's work.

A zip's members are written under numbered names in one new folder. A member's own path is never
used on disk, so it cannot escape, be too long, or overwrite a namesake.
"""

import os
import re
import shutil
import stat
import tempfile
import time
import unicodedata
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from evalkit.course.errors import CourseError
from evalkit.grading.model import Limits

MB = 2**20
Parts = tuple[str, ...]  #: A path, split at its folders.

# Folders that can hold thousands of files. Each is reported once, as a whole.
_BULK = {
    ".git": "version control",
    ".venv": "a Python environment",
    "site-packages": "a Python environment",
    "node_modules": "installed packages",
    "__pycache__": "Python's cache",
}
_CLUTTER = {
    "__MACOSX": "macOS metadata",
    ".DS_Store": "macOS metadata",
    ".ipynb_checkpoints": "a Jupyter checkpoint",
    ".evalkit": "the backups and records of `evalkit update`",
    ".virtual_documents": "an editor's working copy",
    ".github": "repository settings",
    ".gitignore": "repository settings",
    ".gitattributes": "repository settings",
    ".gitkeep": "repository settings",
    "Thumbs.db": "Windows metadata",
    "desktop.ini": "Windows metadata",
}
_LINK = "a link or special file, which is not followed"
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError)


class ZipError(CourseError):
    """A zip that cannot be opened. The message is a clause that follows the zip's name."""


@dataclass(frozen=True)
class Entry:
    """A file: its path in the download, split at the folders, and where its bytes are."""

    parts: Parts
    path: Path
    origin: str
    dates: tuple[float, float]  #: As in `Upload`.
    problem: str = ""

    def text(self) -> str:
        """The content of one of the platform's own files. It is empty if it cannot be read."""
        return "" if self.problem else self.path.read_text("utf-8-sig", "replace")


@dataclass
class Listing:
    """Every file, as an entry or as (origin, reason)."""

    entries: list[Entry] = field(default_factory=list)
    ignored: list[tuple[str, str]] = field(default_factory=list)
    unclaimed: list[tuple[str, str]] = field(default_factory=list)


def printable(name: str) -> str:
    """Compose accents, and show bytes that are not UTF-8 as escapes."""
    if name.isascii():
        return name
    text = name.encode("utf-8", "surrogateescape").decode("utf-8", "backslashreplace")
    return unicodedata.normalize("NFC", text)


def _clutter(parts: Parts) -> str:
    for part in parts:
        if part in _CLUTTER:
            return _CLUTTER[part]
    if parts[-1].startswith("._"):
        return "macOS metadata"
    return "an editor's lock file" if parts[-1].startswith(("~$", ".~")) else ""


def file_entry(parts: Parts, path: Path) -> Entry:
    origin = printable("/".join(parts))
    if not os.access(path, os.R_OK):
        return Entry(parts, path, origin, (0.0, 0.0), "permission to read is denied")
    return Entry(parts, path, origin, (path.stat().st_mtime,) * 2)


def list_folder(root: Path, skip: Path) -> Listing:
    """List the files under `root`, except in the folder `skip`. Links are not followed."""
    listing = Listing()
    skipped = str(skip.resolve())
    pending: list[tuple[str, Parts]] = [(str(root.resolve()), ())]
    while pending:
        folder, above = pending.pop()
        try:
            with os.scandir(folder) as scan:
                children = list(scan)
        except OSError as error:
            if not above:
                raise CourseError(f"Cannot read {root}: {error.strerror}.") from error
            listing.unclaimed.append(
                (printable("/".join(above)) + "/", f"cannot be read: {error.strerror}")
            )
            continue
        for child in children:
            parts = (*above, child.name)
            origin = printable("/".join(parts))
            if child.is_dir(follow_symlinks=False):
                if child.path == skipped:
                    listing.ignored.append((origin + "/", "the grader's own folder"))
                elif child.name in _BULK:
                    listing.ignored.append((origin + "/", _BULK[child.name]))
                else:
                    pending.append((child.path, parts))
            elif not child.is_file(follow_symlinks=False):
                listing.ignored.append((origin, _LINK))
            elif reason := _clutter(parts):
                listing.ignored.append((origin, reason))
            else:
                listing.entries.append(file_entry(parts, Path(child.path)))
    listing.entries.sort(key=lambda entry: entry.parts)
    listing.ignored.sort()
    return listing


def _open(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except _DAMAGE as error:
        raise ZipError("is damaged or is not a zip") from error
    except OSError as error:
        raise ZipError(f"cannot be read ({error.strerror})") from error


def _name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        # macOS and some platforms write UTF-8 names without setting the flag that says so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    return name.replace("\\", "/")


def _size(members: list[zipfile.ZipInfo], limits: Limits) -> int:
    """The unpacked size. `zipfile` never gives more of a member than its declared size."""
    if len(members) > limits.zip_entries:
        raise ZipError(f"has {len(members):,} entries, over the limit of {limits.zip_entries:,}")
    size = sum(member.file_size for member in members)
    if size > limits.zip_mb * MB:
        raise ZipError(f"unpacks to {size / MB:,.1f} MB, over the limit of {limits.zip_mb:g} MB")
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise ZipError("is protected by a password")
    return size


def _parts(name: str) -> Parts:
    """A member's path. It is empty for a folder."""
    parts = tuple(part for part in name.split("/") if part not in ("", "."))
    return () if name.endswith("/") else parts


def inspect_zip(path: Path, limits: Limits) -> tuple[list[Parts], int]:
    """The files' paths and the unpacked size, without unpacking. Raises as `unpack` would."""
    with _open(path) as archive:
        members = archive.infolist()
        paths = (_parts(_name(member)) for member in members)
        files = [p for p in paths if p and not _clutter(p) and _BULK.keys().isdisjoint(p)]
        return files, _size(members, limits)


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, target: Path) -> str:
    """Write one member, and return what is wrong with it, if anything."""
    with open(target, "xb") as copy:
        # zipfile bounds the memory that it uses for these two methods only.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            return "it is compressed by an unusual method; zip it again with the default settings"
        try:
            source = archive.open(member)
        except (*_DAMAGE, OSError):
            return "it is damaged inside the zip"
        try:
            with source:
                shutil.copyfileobj(source, copy)
        except _DAMAGE:
            return "it is damaged inside the zip"
    return ""


def unpack(path: Path, under: Path, limits: Limits, prefix: str = "") -> Listing:
    """Unpack a zip into a new folder in `under`. Each origin starts with `prefix`."""
    listing = Listing()
    bulk: dict[str, str] = {}
    with _open(path) as archive:
        zip_date = path.stat().st_mtime
        members = archive.infolist()
        _size(members, limits)
        under.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix="zip-", dir=under))
        for number, member in enumerate(members):
            name = _name(member)
            if not (parts := _parts(name)):
                continue
            origin = prefix + printable("/".join(parts))
            depth = next((i for i, part in enumerate(parts[:-1], 1) if part in _BULK), 0)
            if ".." in parts or re.match(r"/|[A-Za-z]:/", name):
                listing.unclaimed.append((prefix + printable(name), "its path leaves the zip"))
            elif depth:
                bulk[prefix + printable("/".join(parts[:depth])) + "/"] = _BULK[parts[depth - 1]]
            elif stat.S_ISLNK(member.external_attr >> 16):
                listing.ignored.append((origin, _LINK))
            elif reason := _clutter(parts):
                listing.ignored.append((origin, reason))
            else:
                tail = re.sub(r"[^A-Za-z0-9._-]", "_", parts[-1][-60:]).rstrip(".")
                target = folder / f"{number}-{tail}"
                problem = _extract(archive, member, target)
                dates = time.mktime((*member.date_time, 0, 0, -1)), zip_date
                listing.entries.append(Entry(parts, target, origin, dates, problem))
    listing.entries.sort(key=lambda entry: entry.parts)
    listing.ignored += bulk.items()
    return listing
