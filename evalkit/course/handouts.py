"""The files beside a source notebook: which go out to students, and which are kept back."""

import filecmp
import itertools
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from evalkit import content
from evalkit.course import cells, files
from evalkit.course.cells import Cell
from evalkit.course.mentions import FileMentions
from evalkit.course.paths import Course

_MARKER = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)")
#: What Jupyter, nbconvert and Jupytext add to a notebook's name when they export it.
_EXPORT = r"(-Copy\d+)?(\.(slides\.html|html|pdf|tex|md|qmd|rst|asciidoc|py|zip)|_files/.*)"


class Reason(Enum):
    """Why a file is kept back."""

    NOT_NAMED = "the students' notebook does not name it"
    HIDDEN_TEST = "only a hidden test names it"
    NOTEBOOK = "it is a notebook, or a backup of one"
    EXPORT = "it is named like an export of the source notebook"
    MARKERS = "it holds solution, hidden-test or mark-scheme markers"
    OUTPUT = "the source notebook writes it, so it may hold a solution's result"
    PRIVATE_LINK = "it is a link to a private file of the course"
    BROKEN_LINK = "it is a link to a file that does not exist"


@dataclass(frozen=True)
class Handouts:
    """One lesson's files, by their paths relative to the notebook."""

    lesson: str
    published: list[str] = field(default_factory=list)
    withheld: dict[str, Reason] = field(default_factory=dict)
    #: Files that lay in the release folder and nowhere else, and where they are now.
    moved: dict[str, Path] = field(default_factory=dict)
    new: list[str] = field(default_factory=list)  #: Published files that were not before.

    def summary(self) -> list[str]:
        lines = []
        if self.published or self.withheld:
            lines.append(f"{self.lesson}: published: {', '.join(self.published) or 'no files'}")
            lines.append(f"{self.lesson}: kept back:{'' if self.withheld else ' no files'}")
            lines += [f"  {name}: {reason.value}" for name, reason in self.withheld.items()]
        for name, path in self.moved.items():
            lines.append(f"{self.lesson}: moved {name} out of the release, to {path}")
        return lines


def named_by(cells: list[Cell], folder: Path) -> dict[str, Path]:
    """The files in a lesson's folder that these cells name, except those that hold solutions."""
    present = beside(folder)
    if not present:
        return {}
    mentions = FileMentions(cells, present)
    named = sorted(mentions.named - mentions.outputs)
    return {name: present[name] for name in named if not _private(name, folder)}


def choose(source: Path, release: Path) -> Handouts:
    """Sort the files beside the notebook `source`, by what the students' notebook names."""
    handouts, present = Handouts(source.stem), beside(source.parent)
    if not present:
        return handouts
    released, whole = cells.read(release)["cells"], cells.read(source)["cells"]
    named = FileMentions(released, present).named
    outputs = FileMentions(whole, present).outputs if named else set()
    tests = "\n".join(cell["source"] for cell in whole if cells.role(cell) == "test")
    others = [*released, *(cell for cell in whole if cells.role(cell) == "answer")]
    needed = "\n".join(cell["source"] for cell in others)
    for name in present:
        if name not in named:
            handouts.withheld[name] = Reason.NOT_NAMED
        elif present[name].name in tests and present[name].name not in needed:
            handouts.withheld[name] = Reason.HIDDEN_TEST  # Although its folder is named.
        elif name in outputs:
            handouts.withheld[name] = Reason.OUTPUT
        elif reason := _private(name, source.parent):
            handouts.withheld[name] = reason
        else:
            handouts.published.append(name)
    return handouts


def publish(source: Path, release: Path) -> Handouts:
    """Make the folder of the students' notebook `release` hold exactly the files that it names.

    A file that must leave, and has no copy beside `source`, is moved to the course's backups.
    """
    handouts = choose(source, release)
    wanted = {release.name, *handouts.published}
    for path in sorted(release.parent.rglob("*"), reverse=True):  # A folder after its contents.
        name = path.relative_to(release.parent).as_posix()
        if any(map(is_hidden, name.split("/"))):
            continue
        if path.is_dir() and not path.is_symlink():
            if not any(path.iterdir()):
                path.rmdir()
        elif name not in wanted:
            if path.is_symlink() or _same(path, source.parent / name):
                path.unlink()
            else:
                backups = Course(release.absolute().parents[2]).backups
                handouts.moved[name] = _move(path, backups / "release" / source.stem / name)
    for name in handouts.published:
        if not (release.parent / name).exists():
            handouts.new.append(name)
        files.write(release.parent / name, (source.parent / name).read_bytes())
    return handouts


def beside(folder: Path) -> dict[str, Path]:
    """All files in and below a lesson's folder, except its notebook and hidden files.

    A class's tables are left out too. They are large, and a notebook copies the one it needs.
    """
    found = {path.relative_to(folder).as_posix(): path for path in _walk(folder, ())}
    found.pop(f"{folder.name}.ipynb", None)
    return found


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Links are followed, unless they lead back up to a folder that is being walked."""
    real = folder.resolve()
    if any(visited.is_relative_to(real) for visited in above):
        return
    for path in sorted(folder.iterdir()):
        if not is_hidden(path.name) and path.name != content.STUDENT_TABLES:
            yield from _walk(path, (*above, real)) if path.is_dir() else [path]


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__pycache__"


def _private(name: str, folder: Path) -> Reason | None:
    """Why a file must be kept back even if it is named."""
    path, sources = folder / name, folder.parent.resolve()
    if not path.is_file():
        return Reason.BROKEN_LINK
    real = path.resolve()
    if real.is_relative_to(sources.parent) and not real.is_relative_to(sources):
        return Reason.PRIVATE_LINK
    if ".ipynb" in path.name or ".ipynb" in real.name:
        return Reason.NOTEBOOK
    export = re.compile(rf"(.*/)?{re.escape(folder.name)}{_EXPORT}")
    if export.fullmatch(name) or export.fullmatch(real.name):
        return Reason.EXPORT
    if _MARKER.search(path.read_bytes()):
        return Reason.MARKERS
    return None


def _same(path: Path, original: Path) -> bool:
    """Whether `original` is a second file with the same bytes, and not a link to `path`."""
    is_second = original.is_file() and original.resolve() != path.resolve()
    return is_second and filecmp.cmp(path, original, shallow=False)


def _move(path: Path, wanted: Path) -> Path:
    numbered = (wanted.with_stem(f"{wanted.stem}-{n}") for n in itertools.count(2))
    target = next(place for place in itertools.chain([wanted], numbered) if not place.exists())
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(path, target)
    return target
