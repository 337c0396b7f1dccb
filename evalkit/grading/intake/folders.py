"""Read whose a file is from the folder it is in: plain, nbgrader's or GitHub Classroom's."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from datetime import UTC, datetime

from evalkit.grading.intake.archive import Entry
from evalkit.grading.intake.identity import Person
from evalkit.grading.intake.platforms import Claim, Claims, order, shared_start

#: The endings of a notebook, and of what students hand in instead of one.
WORK = re.compile(r"(?:\.(?:ipynb|pdf|html?|zip|py|docx?|rar|7z)|\.ipynb\.\w+)+$", re.IGNORECASE)

_CLASS = re.compile(r"\b(submi(ssions?|tted)|class|students|downloads?|uploads|inbox)\b")
_GENERIC = re.compile(
    r"(my ?)?(lesson|homework|hw|assignment|lab|ps|problem( set)?|exercise|notebook|untitled"
    r"|solution|answer|week|attempt|draft|final|scratch|work|src|data|old|new)s? ?\d*"
)
_COPY = re.compile(r"^copy of |( ?\(\d+\)|[- ]copy ?\d*|-\d)+$")
_REPOSITORY = re.compile(r"\.git|\.github|\.gitignore|README(\.\w+)?", re.IGNORECASE)
_COURSE = {"source", "release", "autograded", "gradebook.db", "nbgrader_config.py"}


def _owner(parts: tuple[str, ...]) -> str:
    """The name of the outermost folder or, for a loose file, its name without the ending."""
    if len(parts) > 1:
        return parts[0]
    return WORK.sub("", parts[0]) if WORK.search(parts[0]) else os.path.splitext(parts[0])[0]


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def names_a_class(name: str) -> bool:
    """Whether a folder or zip is called something like `submissions`, and so is nobody's own."""
    return _CLASS.search(_words(name)) is not None


def _named_as_work(names: set[str], lessons: Collection[str]) -> bool:
    """Whether these are one person's files and folders, as opposed to people's names."""
    stems = {_words(_COPY.sub("", name.casefold())) for name in names}
    if lessons:
        known = stems & {_words(lesson) for lesson in lessons}
    else:
        known = {stem for stem in stems if re.match(r"\d\d [a-z]", stem)}
        if len({stem[:2] for stem in known}) < len(known):  # One lesson under several names.
            return False
    generic = {stem for stem in stems if _GENERIC.fullmatch(stem)}
    return bool(known or generic) and len(stems - known - generic) <= len(known) // 2


def _is_student(folder: str, paths: list[tuple[str, ...]], lessons: Collection[str]) -> bool:
    """Whether a download's only folder is a class of one, as opposed to a wrapper."""
    stamps = {len(parts) for parts in paths if parts[-1] == "timestamp.txt"}
    if stamps:
        return min(stamps) <= 2
    if names_a_class(folder):
        return False
    work = [parts for parts in paths if WORK.search(parts[-1])]
    notebooks = [parts for parts in work if ".ipynb" in parts[-1].lower()]
    names = {_owner(parts) for parts in notebooks}
    if _named_as_work(names, lessons):
        return True
    # One loose notebook belongs to the folder, unless the folder is named after the work.
    alone = len({_owner(parts) for parts in work}) <= 1 and all(len(p) == 1 for p in work)
    return alone and not _named_as_work({folder}, lessons)


def _classroom(wrapper: str, paths: list[tuple[str, ...]], ignored: list[str]) -> dict[str, str]:
    """Each repository's login, if the folders are GitHub Classroom's `<slug>-<login>`."""
    folders = {parts[0] for parts in paths if len(parts) > 1}
    slug = wrapper.removesuffix("submissions")
    named = wrapper.endswith("-submissions") and all(f.startswith(slug) for f in folders)
    if not named:
        everything = paths + [tuple(origin.split("/")) for origin in ignored]
        repositories = {p[0] for p in everything if len(p) > 1 and _REPOSITORY.fullmatch(p[1])}
        slug = shared_start(folders, "-")
        if len(folders) < 2 or not slug or len(repositories & folders) * 2 <= len(folders):
            return {}
    branch = "-main" if all(folder.endswith("-main") for folder in folders) else ""
    return {folder: folder.removeprefix(slug).removesuffix(branch) for folder in folders}


def _timestamp(entry: Entry) -> datetime | None:
    """The time that nbgrader recorded. As in its gradebook, it is in UTC and has no zone."""
    with suppress(ValueError, OSError, OverflowError):
        with open(entry.path, encoding="utf-8-sig") as file:
            text = file.read(100).strip()
        moment = datetime.fromisoformat(re.sub(r" +[A-Za-z][\w/]*$| (?=[+-])", "", text))
        return moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment
    return None


def _is_notebook(entry: Entry) -> bool:
    if entry.problem:
        return False
    with open(entry.path, "rb") as file:
        return re.match(rb'.{0,3}\s*{\s*"(cells|nbformat|metadata)"', file.read(200)) is not None


def read_folders(
    root: str, entries: list[Entry], ignored: list[str], lessons: Collection[str]
) -> tuple[str, Claims]:
    """Return the layout's name and a claim for each file that is somebody's.

    `root` is the name of the download itself, and `ignored` the origins of what was left out.
    """
    claims: Claims = {}
    paths = {entry: entry.parts for entry in entries}
    logins: dict[str, str] = {}
    while paths and not (logins := _classroom(root, list(paths.values()), ignored)):
        tops = {parts[0] for parts in paths.values()}
        folders = {parts[0] for parts in paths.values() if len(parts) > 1}
        if "submitted" in folders and tops & _COURSE:
            other = Claim(Person(""), (), ignore="part of an nbgrader course, outside submitted/")
            claims |= {entry: other for entry, parts in paths.items() if parts[0] != "submitted"}
            folders = {"submitted"}
        elif len(folders) != 1 or any(map(WORK.search, tops - folders)):
            break
        (folder,) = folders
        inside = {e: parts[1:] for e, parts in paths.items() if parts[0] == folder and parts[1:]}
        ignored = [origin.partition("/")[2] for origin in ignored]
        is_classroom = _classroom(folder, list(inside.values()), ignored)
        if not is_classroom and _is_student(folder, list(inside.values()), lessons):
            break
        root, paths = folder, inside

    work = {_owner(parts) for parts in paths.values() if WORK.search(parts[-1])}
    if root and work and work <= set(lessons) and not names_a_class(root):
        paths = {entry: (root, *parts) for entry, parts in paths.items()}  # One student's own.
        work = {root}

    stamps = {
        parts[:-1]: _timestamp(entry)
        for entry, parts in paths.items()
        if parts[-1] == "timestamp.txt" and len(parts) in (2, 3)
    }
    secrets = {
        parts[:-1]: entry.path.read_text("utf-8", "replace").strip()
        for entry, parts in paths.items()
        if parts[-1] == "submission_secret.txt" and parts[:-1] in stamps and not entry.problem
    }
    for entry, parts in paths.items():
        name = _owner(parts)
        if logins:
            if len(parts) > 1:
                login = logins[name]
                claims[entry] = Claim(Person(login, "", "github", login), parts[1:])
        elif len(parts) > 1 or name in work or _is_notebook(entry):
            submitted = stamps.get(parts[:2]) or stamps.get(parts[:1])
            is_stamp = (
                parts[-1] in ("timestamp.txt", "submission_secret.txt") and parts[:-1] in stamps
            )
            top = parts[:2] if parts[:2] in stamps else parts[:1]
            claims[entry] = Claim(
                Person(name, name),
                parts[len(top) :] or parts,
                submitted,
                order(submitted),
                assignment="".join(top[1:]),
                secret=secrets.get(top, ""),
                ignore="nbgrader's record of the time of submission" if is_stamp else "",
            )
    return "github" if logins else "nbgrader" if stamps else "", claims
