"""`evalkit init`: an instructor's course folder, which is a standard nbgrader one."""

import hashlib
import json
import re
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import nbformat
from filelock import FileLock, Timeout
from sqlalchemy.orm import Session

from evalkit import content
from evalkit.course import cells, files, gradebook, lessons
from evalkit.course.errors import CourseError
from evalkit.course.masters import annotate
from evalkit.course.student_copy import for_students, without_solutions
from evalkit.exercises import registry

CONFIG = "nbgrader_config.py"
_CONFIG_TEXT = '''\
"""nbgrader's settings for this course. Put your own below the call of `configure`."""

from pathlib import Path

from evalkit.course.nbgrader_settings import configure

c = get_config()  # noqa: F821
configure(c, Path(__file__).parent)

# On a shared server, point the exchange at a folder that your students can reach:
# c.Exchange.root = "/srv/nbgrader/exchange"
'''


@contextmanager
def opened(
    root: Path, *, create: bool = False, add: Sequence[str] | None = None
) -> Iterator[Session]:
    """Lock a course, bring its release and gradebook up to date, and give a gradebook session.

    With `create`, a new course gets the lessons `add`, or all; an existing one gains only `add`.
    """
    is_new = not (root / CONFIG).is_file()
    if is_new and not create:
        raise CourseError(f"{root} is not a course folder. `evalkit init` makes one.")
    if not is_new and b"evalkit" not in (root / CONFIG).read_bytes():
        raise CourseError(f"{root} holds an nbgrader course of another kind. Choose a new folder.")
    wanted = _solutions(add) if is_new or add else {}
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _locked(root):
        _furnish(root, wanted)
        with gradebook.opened(root / "gradebook.db") as db:
            for name, path in content.notebooks(root / "source").items():
                _refresh(db, root, name, path)
            db.commit()
            yield db


@contextmanager
def _locked(root: Path) -> Iterator[None]:
    lock = FileLock(root / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        print(f"Waiting for another evalkit command to finish with {root} …")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _solutions(wanted: Sequence[str] | None) -> dict[str, Path]:
    available = content.notebooks(content.root() / "solutions")
    if not available:
        raise CourseError("This is a student release, without solutions. Install the full course.")
    return {name: available[name] for name in lessons.select(available, wanted)}


def _furnish(root: Path, solutions: dict[str, Path]) -> None:
    """Write what is missing and nothing else. The configuration, last, marks a finished course."""
    for name, path in solutions.items():
        target = root / "source" / name / path.name
        if not target.exists():
            notebook = cells.read(path)
            for cell in notebook["cells"]:
                if cell["cell_type"] == "code":
                    cell.update(outputs=[], execution_count=None)
            files.write(target, cells.dumps(notebook))
    for folder in ("exchange", registry.PRIVATE_FOLDER):
        (root / folder).mkdir(exist_ok=True)
    if not (root / registry.SEED_FILE).exists():
        files.write(root / registry.SEED_FILE, secrets.token_hex(16) + "\n")
        (root / registry.SEED_FILE).chmod(0o600)
    if not (root / CONFIG).exists():
        if not (root / ".gitignore").exists():
            files.write(root / ".gitignore", "# Students' work and marks stay out of git.\n*\n")
        files.write(root / CONFIG, _CONFIG_TEXT)


def _refresh(db: Session, root: Path, name: str, path: Path) -> None:
    release = root / "release" / name / path.name
    for extra in handouts(path.parent):
        files.write(release.parent / extra.relative_to(path.parent), extra.read_bytes())

    def digest() -> str:
        both = path.read_bytes() + (release.read_bytes() if release.exists() else b"")
        return hashlib.sha256(both).hexdigest()

    if gradebook.setting(db, f"lesson/{name}") == digest() and gradebook.find_notebook(db, name):
        return
    try:
        source = nbformat.from_dict(cells.read(path))
    except (ValueError, KeyError) as error:
        raise CourseError(f"{path} is not a readable notebook: {error}") from None
    annotate(source, name)
    released = for_students(source, name)
    gradebook.register(db, name, without_solutions(source, name))
    if source != cells.read(path):
        files.write(path, cells.dumps(source))
    prose = (cell["source"] for cell in released["cells"] if cells.role(cell) == "prose")
    lines = wording(db, name).union(*map(str.splitlines, prose))
    gradebook.remember(db, f"wording/{name}", json.dumps(sorted(lines)))
    files.write(release, cells.dumps(released))
    gradebook.remember(db, f"lesson/{name}", digest())


def wording(db: Session, lesson: str) -> set[str]:
    """Every line of prose that the lesson has ever had. Students may hold any of its versions."""
    return set(json.loads(gradebook.setting(db, f"wording/{lesson}") or "[]"))


def handouts(folder: Path) -> list[Path]:
    """The files, such as data, that an instructor has put beside a source notebook.

    Exports and backups of the notebook, known by their name or its markers, are not among them.
    """
    private = (".", "__", folder.name)
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and ".ipynb" not in path.name
        and not any(part.startswith(private) for part in path.relative_to(folder).parts)
        and not re.search(rb"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)", path.read_bytes())
    ]
