"""`evalkit progress`: the grader's verdict on a student's saved notebooks, by visible checks."""

import html
import os
import tempfile
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from urllib.parse import quote

from evalkit import content
from evalkit.course import lessons
from evalkit.course.errors import CourseError
from evalkit.exercises.verdict import SIGNS
from evalkit.grading.lesson import Lesson
from evalkit.grading.model import Item, Limits
from evalkit.grading.run import reading, runner
from evalkit.grading.run.examiner import tests_of
from evalkit.grading.run.execution import Run
from evalkit.grading.run.repair import Repaired, repair
from evalkit.grading.run.sandbox import confine
from evalkit.grading.run.sandbox.process import Sandbox

_SIGNS = {**SIGNS, "answered": "✓"}
_KEY = "✓ passed or answered   ✗ not yet   ○ not attempted"
#: How much of the student's folder is copied for one notebook. The nearest files come first.
_MAX_FILES, _MAX_MB = 2000, 200


@dataclass
class Standing:
    """Where a student stands in one lesson. There are no items if `problem` says why."""

    lesson: str
    path: Path | None = None
    items: list[Item] = field(default_factory=list)
    problem: str = ""

    @property
    def open_items(self) -> list[Item]:
        return [item for item in self.items if item.state not in ("passed", "answered")]

    @property
    def complete(self) -> bool:
        return not (self.problem or self.open_items)

    def marks(self, kind: str) -> list[str]:
        def label(item: Item) -> str:
            return item.name if kind == "exercise" else item.title.partition(" · ")[0]

        return [f"{_SIGNS[item.state]} {label(item)}" for item in self.items if item.kind == kind]


@dataclass
class Progress:
    """Prints as text, and shows as a table in a notebook."""

    folder: Path
    standings: list[Standing]

    @property
    def complete(self) -> bool:
        return all(standing.complete for standing in self.standings)

    def advice(self) -> str:
        standing = next((s for s in self.standings if not s.complete), None)
        if standing is None:
            return "Every check passes and every question has an answer. Well done."
        if standing.problem:
            return f"Next: {standing.lesson}. {standing.problem}"
        item = standing.open_items[0]
        verdict = f"\n{item.message}" if item.state == "not yet" else ""
        verdict += f"\n{item.doubt}" if item.doubt else ""
        return f"Next: {item.title}, in {standing.lesson}.{verdict}"

    def __repr__(self) -> str:
        lines = []
        for standing in self.standings:
            done = len(standing.items) - len(standing.open_items)
            state = standing.problem or f"{done} of {len(standing.items)} done"
            lines.append(f"{standing.lesson}: {state}")
            started = any(item.state != "not attempted" for item in standing.items)
            if standing.items and (started or len(self.standings) == 1):
                marks = standing.marks("exercise") + standing.marks("question")
                lines += [f"  {mark}" for mark in marks]
        return "\n".join([*lines, "", _KEY, self.advice()])

    def _repr_html_(self) -> str:
        def cell(text: str, tag: str = "td") -> str:
            return f'<{tag} style="text-align:left">{text}</{tag}>'

        rows = ["".join(cell(title, "th") for title in ("Lesson", "Exercises", "Written"))]
        for standing in self.standings:
            name = html.escape(standing.lesson).replace("-", "&#8209;")
            if standing.path:
                link = quote(Path(os.path.relpath(standing.path, self.folder)).as_posix())
                name = f'<a href="{link}">{name}</a>'
            groups = standing.marks("exercise") or [standing.problem], standing.marks("question")
            texts = (
                " &ensp;".join(html.escape(m).replace(" ", "&nbsp;") for m in g) for g in groups
            )
            rows.append("".join(map(cell, [name, *texts])))
        table = "".join(f"<tr>{row}</tr>" for row in rows)
        return f"<table>{table}</table><pre>{_KEY}\n\n{html.escape(self.advice())}</pre>"


def progress(folder: str | Path = ".", wanted: Sequence[str] | None = None) -> Progress:
    """Run the notebooks saved in a folder afresh. Nothing in the folder is changed."""
    folder = Path(folder)
    if not folder.is_dir():
        raise CourseError(f"There is no folder {folder}. `evalkit start` makes one.")
    released = content.notebooks(content.root() / "notebooks")
    course = {name: Lesson(path) for name, path in released.items()}
    standings = {name: Standing(name) for name in lessons.select(course, wanted)}
    work = _find_work(folder, course, standings)
    with (
        Sandbox(Limits(), confined=confine.unsupported_reason() is None) as sandbox,
        tempfile.TemporaryDirectory() as scratch,
    ):
        for name, (path, repaired) in work.items():
            lesson, standing = course[name], standings[name]
            standing.path, standing.problem = path, ""
            run = Run()
            if repaired.answers:
                grader = runner.Runner(lesson, tests_of(lesson, None), sandbox, Path(scratch))
                run = grader.run(repaired, *_files_around(path, folder))
            standing.items = runner.items(lesson, repaired, run)
    return Progress(folder, list(standings.values()))


def _files_around(notebook: Path, folder: Path) -> tuple[dict[str, Path], str]:
    """The files that a notebook can use, by their paths in `folder`, and the notebook's folder."""
    chosen, room = {}, _MAX_MB * 2**20
    for path in islice(_nearest_files(notebook.parent, folder), _MAX_FILES):
        if (size := path.stat().st_size) <= room:
            chosen[path.relative_to(folder).as_posix()] = path
            room -= size
    return chosen, notebook.parent.relative_to(folder).as_posix()


def _nearest_files(start: Path, top: Path) -> Iterator[Path]:
    """The readable files under `top`, in order of how many folders lie between them and `start`."""
    waiting, seen = deque([start]), set()
    while waiting:
        folder = waiting.popleft()
        if folder.resolve() in seen or not os.access(folder, os.R_OK):
            continue
        seen.add(folder.resolve())
        for path in sorted(folder.glob("[!.]*"), key=lambda path: (path.suffix != ".py", path)):
            if os.path.isdir(path):
                waiting += [] if _is_software(path) else [path]
            elif os.path.isfile(path) and os.access(path, os.R_OK):
                yield path
        if folder != top:
            waiting.append(folder.parent)


def _is_software(folder: Path) -> bool:
    is_environment = any(os.path.exists(folder / name) for name in ("pyvenv.cfg", "conda-meta"))
    return is_environment or folder.name in ("__pycache__", "node_modules")


def _find_work(
    folder: Path, course: dict[str, Lesson], standings: dict[str, Standing]
) -> dict[str, tuple[Path, Repaired]]:
    """For each lesson, the notebook with answers that was saved last, whatever its name."""
    for standing in standings.values():
        standing.problem = "No notebook found. `evalkit start` copies it."
    paths = [*folder.glob("*.ipynb"), *folder.glob("[!.]*/*.ipynb")]
    work: dict[str, tuple[Path, Repaired]] = {}
    for path in sorted(paths, key=lambda path: path.stat().st_mtime):
        try:
            submitted = reading.read(path, Limits())
            lesson, _ = reading.recognise(submitted, course.values())[0]
        except reading.Unreadable as cause:
            if path.stem in standings:
                standings[path.stem].problem = f"{path.name} {cause}."
            continue
        repaired = repair(lesson, submitted)
        if lesson.name in standings and (repaired.answers or lesson.name not in work):
            work[lesson.name] = path, repaired
    return work
