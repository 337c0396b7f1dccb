"""Find the folder that holds the class, in a download that no platform named.

A download's only folder is either a wrapper or a class of one. `_role` has the rules.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property

from evalkit.grading.intake import names, timestamps
from evalkit.grading.intake.archive import Entry, Parts
from evalkit.grading.intake.claims import Answer, Question
from evalkit.grading.intake.names import Vocabulary

log = logging.getLogger(__name__)

_REPOSITORY = re.compile(r"\.git|\.github|\.gitignore|README(\.\w+)?", re.IGNORECASE)
SUBMITTED = "submitted"
AS_CLASS = Answer("If each name is a student's", "--platform plain")
AS_STUDENT = Answer("If it is all one student's", "--student ID")
_AS_FOLDER = Answer("If that folder is one student's", "--platform plain")


@dataclass(frozen=True)
class Folder:
    """A folder of the download, or the download itself."""

    name: str
    path: Parts
    files: dict[Entry, Parts]  #: Each with its path inside this folder.
    left_out: list[Parts]

    def child(self, name: str) -> "Folder":
        files = {e: parts[1:] for e, parts in self.files.items() if parts[0] == name and parts[1:]}
        left_out = [parts[1:] for parts in self.left_out if parts[0] == name and parts[1:]]
        shown = names.stem(name) if names.is_zip(name) else name  # An opened zip is a folder.
        return Folder(shown, (*self.path, name), files, left_out)

    @property
    def subfolders(self) -> set[str]:
        return {parts[0] for parts in self.files.values() if parts[1:]}

    @property
    def heads(self) -> set[str]:
        """The outermost names of its work."""
        return {names.head(parts) for parts in self.files.values() if names.is_work(parts[-1])}

    @cached_property
    def notebooks(self) -> list[Parts]:
        """Its notebooks and zips or, if it has none, what was handed in instead."""
        notebooks = [parts for parts in self.files.values() if names.may_hold_answers(parts[-1])]
        return notebooks or [parts for parts in self.files.values() if names.is_work(parts[-1])]

    @property
    def only_subfolder(self) -> "Folder | None":
        has_loose_work = any(names.is_work(p[0]) for p in self.files.values() if not p[1:])
        return None if has_loose_work or len(self.subfolders) != 1 else self.child(*self.subfolders)

    @cached_property
    def _stamped(self) -> set[Parts]:
        return {parts[:-1] for parts in self.files.values() if parts[-1] == timestamps.FILE}

    def has_timestamp(self, *below: str) -> bool:
        return below in self._stamped


def logins(folder: Folder, platform: str | None = None) -> dict[str, str]:
    """Each subfolder's login, if they are repositories called `<slug>-<login>`."""
    if platform in ("plain", "nbgrader"):
        return {}
    folders = folder.subfolders
    slug = folder.name.removesuffix("submissions")
    if not folder.name.endswith("-submissions") or not all(f.startswith(slug) for f in folders):
        slug = names.shared_start([name.removesuffix("-main") for name in folders], "-")
        if not (slug and (platform == "github" or _are_repositories(folder))):
            return {}
    branch = "-main" if all(name.endswith("-main") for name in folders) else ""
    return {name: name.removeprefix(slug).removesuffix(branch) for name in folders}


def _are_repositories(folder: Folder) -> bool:
    """Repositories outnumber the other folders. This decides only how the ids are spelt."""
    folders, everything = folder.subfolders, [*folder.files.values(), *folder.left_out]
    marked = {parts[0] for parts in everything if parts[1:] and _REPOSITORY.fullmatch(parts[1])}
    return len(folders) > 1 and len(folders & marked) > len(folders - marked)


class Role(Enum):
    WRAPPER = "a wrapper"
    STUDENT = "one student's"
    UNSURE = "a wrapper or one student's"


def _role(folder: Folder, vocabulary: Vocabulary) -> tuple[Role, str]:
    """What a download's only folder is, and why. The first rule that applies decides."""
    if names.names_a_class(folder.name):
        return Role.WRAPPER, "is named after a class"
    if logins(folder):
        return Role.WRAPPER, "holds repositories"
    people = vocabulary.people(folder.notebooks, besides=folder.name)
    inner = folder.only_subfolder
    if inner and (inner.name == SUBMITTED or (people and names.names_a_class(inner.name))):
        return Role.WRAPPER, "holds only a folder that is named after a class"
    stamps = min((len(p) for p in folder.files.values() if p[-1] == timestamps.FILE), default=0)
    if folder.path[-2:-1] == (SUBMITTED,) and (stamps or len(people) < 2):
        return Role.STUDENT, "lies in nbgrader's folder of students"
    if vocabulary.names_an_assignment(folder.name):
        return Role.WRAPPER, "is named after an assignment"
    if stamps:
        return _role_by_timestamps(folder, stamps, vocabulary)
    if people and not vocabulary.personal(folder.name):
        return Role.WRAPPER, "is named after the work, and its files are not"
    return _role_by_names(folder, list(people.values()), vocabulary)


def _role_by_timestamps(folder: Folder, depth: int, vocabulary: Vocabulary) -> tuple[Role, str]:
    """A timestamp lies in `<student>/` or in `<student>/<assignment>/`."""
    if depth > 2:
        return Role.WRAPPER, "holds students' folders with timestamps"
    unknown = [name for name in folder.subfolders if vocabulary.personal(name)]
    if depth == 2 and len(unknown) > 1:
        return Role.UNSURE, f"holds {names.some(unknown)}, which may be students or assignments"
    return Role.STUDENT, "holds one student's timestamps"


def _role_by_names(folder: Folder, people: list[Parts], vocabulary: Vocabulary) -> tuple[Role, str]:
    """`people` has a path for each name in the folder that could be a student's."""
    notebooks, shown = folder.notebooks, names.some("/".join(parts) for parts in people)
    lessons = {name for name in map(names.head, notebooks) if vocabulary.names_a_lesson(name)}
    if len(people) > 1 and len(lessons) > 1:
        return Role.UNSURE, f"holds several lessons, as one student's would, but also {shown}"
    if len(people) > 1:
        return Role.WRAPPER, f"holds notebooks under different names: {shown}"
    if people and all(parts[:-1][: len(people[0])] == people[0] for parts in notebooks):
        return Role.WRAPPER, f"has all its notebooks in the folder {shown}"
    if names.too_many_versions(notebooks):
        return Role.UNSURE, "holds more copies of one notebook than one student would hand in"
    if people and (others := _other_authors(folder, people[0], vocabulary)):
        return Role.UNSURE, f"holds {shown}, but also {names.some(others)} under another name"
    return Role.STUDENT, "holds notebooks under one name, or named after the work"


def _other_authors(folder: Folder, notebook: Parts, vocabulary: Vocabulary) -> Collection[str]:
    """PDFs and the like that could be other students' work. A `.py` is a notebook's helper."""
    known = {"", vocabulary.personal(folder.name), *vocabulary.people([notebook])}
    return [
        parts[0]
        for parts in folder.files.values()
        if names.is_work(parts[-1])
        and not parts[-1].lower().endswith(".py")
        and not names.may_hold_answers(parts[-1])
        and vocabulary.personal(names.head(parts)) not in known
    ]


def _names_nobody(folder: Folder, is_assignment: bool, vocabulary: Vocabulary) -> bool:
    """Whether the folder is one attempt, or all in it is named after lessons and the work."""
    if folder.has_timestamp():
        return True
    heads = {names.head(parts) for parts in folder.notebooks}
    unstamped = [parts for parts in folder.notebooks if not folder.has_timestamp(parts[0])]
    if any(map(vocabulary.personal, heads)) or vocabulary.people(unstamped):
        return False
    return is_assignment or any(map(vocabulary.names_a_lesson, heads))


def _class_of_one(folder: Folder, vocabulary: Vocabulary) -> Folder:
    """Work that has nobody's name is that of the student after whom its folder is named."""
    is_named = vocabulary.personal(folder.name) and not names.names_a_class(folder.name)
    if not is_named or names.too_many_versions(folder.notebooks):
        files = names.some("/".join(parts) for parts in folder.notebooks)
        raise Question(
            f"No student's name is on {files}. If it is several students' work, name each file "
            "after its student.",
            AS_STUDENT,
        )
    name = re.sub(r" ?\(\d+\)$", "", folder.name)  # A browser numbers repeated downloads.
    return replace(folder, files={e: (name, *parts) for e, parts in folder.files.items()})


def _ask_about_classes_inside(folder: Folder, vocabulary: Vocabulary) -> None:
    """Ask about a subfolder that could be a class: `week1/ann.ipynb` is not week1's work."""
    notebooks: dict[str, list[Parts]] = defaultdict(list)
    for parts in folder.notebooks:
        notebooks[parts[0]] += [parts[1:]] if parts[1:] else []
    for name, inside in notebooks.items():
        people = vocabulary.people(inside, besides=name)
        has_no_name = bool(people) and not vocabulary.personal(name)
        has_all_the_work = len(people) > 1 and len(notebooks) == len(folder.subfolders) == 1 < len(
            folder.heads
        )
        if (has_no_name or has_all_the_work) and folder.name != SUBMITTED:
            shown = names.some("/".join(parts) for parts in people.values())
            raise Question(
                f"The folder {names.some([name])} could be one student's or a class's: it holds "
                f"{shown}.",
                Answer("If it is a class's, grade it by itself", folder=(*folder.path, name)),
                AS_STUDENT if vocabulary.names_a_lesson(name) else _AS_FOLDER,
            )


def class_folder(root: Folder, vocabulary: Vocabulary, platform: str | None) -> Folder:
    """The folder in which each outermost name is a student's. `platform` settles a doubt."""
    folder = named = root
    while not logins(folder):
        if not (inner := folder.only_subfolder):
            if folder.notebooks and _names_nobody(folder, folder is not named, vocabulary):
                return _class_of_one(named, vocabulary)
            if platform is None:
                _ask_about_classes_inside(folder, vocabulary)
            break
        role, reason = _role(inner, vocabulary)
        log.info("%s is %s: it %s", "/".join(inner.path), role.value, reason)
        if role is Role.UNSURE and platform is None:
            raise Question(f"The folder {names.some([inner.name])} {reason}.", AS_CLASS, AS_STUDENT)
        if role is Role.STUDENT or (role is Role.UNSURE and platform == "nbgrader"):
            break
        folder = inner
        if not vocabulary.names_an_assignment(inner.name):
            named = inner
    return folder
