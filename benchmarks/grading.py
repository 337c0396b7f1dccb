"""How much faster than nbgrader is `evalkit grade`, and how does it scale? Linux only.

    python -m benchmarks.grading [--students 100] [--stock 10] [--no-scaling]

Both graders get the same course, the same synthetic class and the same single core, and are timed
from the start of their processes. nbgrader's `autograde` and `generate_feedback` get only the first
`--stock` students; their start-up is timed apart and counted once, and the rest is scaled.
Each of evalkit's times is the median of three runs.

The lesson is 03 as it was at commit 43f531b, so that later edits to it do not move the figures.
"""

import argparse
import ast
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from nbgrader.api import Gradebook

from benchmarks.timing import CORES, make_class, timed
from evalkit.course import cells
from evalkit.course.cells import Notebook
from evalkit.course.paths import Course
from evalkit.grading import synthetic
from tests import notebooks

LESSON, COMMIT = "03-precision-recall", "43f531b"
LIMIT, REPEATS = 5, 3
PLOT = """\
import matplotlib.pyplot as plt
plt.plot(np.linspace(0, 1, 50) ** {power:.3f})
plt.xlabel("recall")
plt.title("My own try")
plt.show()"""


class Bench:
    """A folder with a course of the one lesson, which each measurement copies."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.course = folder, Course(folder / "template")
        self.source = folder / f"{LESSON}.ipynb"
        show = ["git", "show", f"{COMMIT}:solutions/{LESSON}/{LESSON}.ipynb"]
        self.source.write_bytes(subprocess.check_output(show, cwd=notebooks.ROOT))
        timed(len(CORES), "evalkit", "init", self.course.root, "--lessons", LESSON, cwd=folder)
        shutil.copy(self.source, self.course.source(LESSON))
        timed(len(CORES), "evalkit", "init", self.course.root, cwd=folder)

    def typical(self, rng: random.Random, skill: float = 0.85) -> Notebook:
        return synthetic.submission(self.source, self.course.release(LESSON), rng, skill)

    def all_different(self, rng: random.Random) -> Notebook:
        """Every answer prints something of its own, so no verdict is reused. With two plots."""
        notebook = self.typical(rng)
        figure = next(c["outputs"] for c in notebook["cells"] if "<img" in str(c.get("outputs")))
        for cell in notebook["cells"]:
            if cells.role(cell) == "answer":
                tree = ast.parse(cell["source"])
                debugging = ast.parse(f"print('here', {rng.random()})").body
                tree.body[-1].body[:0] = debugging  # type: ignore[attr-defined]
                cell["source"] = ast.unparse(tree)
        for at in rng.sample(range(3, len(notebook["cells"])), 2):
            plot = notebooks.code(PLOT.format(power=rng.uniform(0.2, 5))) | {"outputs": figure}
            notebook["cells"].insert(at, plot)
        return notebook

    def endless(self, rng: random.Random) -> Notebook:
        """The first answer never returns, and every other calls it."""
        notebook = self.typical(rng, skill=1)
        first, *later = (cell for cell in notebook["cells"] if cells.role(cell) == "answer")
        name = cells.functions(first["source"])[-1].name
        first["source"] = f"def {name}(*args, **kwargs):\n    while True:\n        pass"
        for cell in later:
            own = cells.functions(cell["source"])[-1].name
            cell["source"] = f"def {own}(*args, **kwargs):\n    return {name}(*args, **kwargs)"
        return notebook

    def _course_with(self, students: int, work: Callable[[random.Random], Notebook]) -> Path:
        course = Path(tempfile.mkdtemp(dir=self.folder))
        shutil.copytree(self.course.root, course, dirs_exist_ok=True)
        make_class(course / "submitted", LESSON, range(students), work)
        return course

    def ours(
        self, students: int, work: Callable[[random.Random], Notebook], cores: int = 1, *more: str
    ) -> tuple[float, float, dict[str, float]]:
        """The median run's seconds and supervisor's memory, and the scores."""
        line, runs = ("evalkit", "grade", "submitted", "--course", ".", *more), []
        for _ in range(REPEATS):
            course = self._course_with(students, work)
            runs.append(timed(cores, *line, cwd=course))
            rows = notebooks.grades(course, LESSON)
            shutil.rmtree(course)
        seconds, peak = sorted(runs)[REPEATS // 2]
        return seconds, peak, {student: float(row["auto_score"]) for student, row in rows.items()}

    def stock(
        self, students: int, work: Callable[[random.Random], Notebook]
    ) -> tuple[float, float, dict[str, float]]:
        """Seconds to start both commands, seconds for each student, and the scores."""
        course, commands = self._course_with(students, work), ("autograde", "generate_feedback")
        starting = sum(timed(1, "nbgrader", c, "--help", cwd=course)[0] for c in commands)
        total = sum(timed(1, "nbgrader", c, LESSON, cwd=course)[0] for c in commands)
        with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "evalkit") as book:
            scores = {s.student.id: s.code_score for s in book.assignment_submissions(LESSON)}
        return starting, (total - starting) / students, scores


def against_nbgrader(bench: Bench, students: int, stock: int) -> bool:
    print("class, nbgrader s (scaled), evalkit s, ratio; each further student: ms, ms, ratio")
    ratios = []
    for work in (bench.typical, bench.all_different):
        starting, each, expected = bench.stock(stock, work)
        seconds, _, scores = bench.ours(students, work)
        further = (bench.ours(3 * students, work)[0] - seconds) / (2 * students)
        assert expected.items() <= scores.items(), "the two graders disagree"
        theirs = starting + students * each
        ratios.append(theirs / seconds)
        print(
            f"{work.__name__:<16}{theirs:7.0f}{seconds:7.1f}{ratios[-1]:6.0f}×"
            f"{1000 * each:9.0f}{1000 * further:6.0f}{each / further:6.0f}×",
            flush=True,
        )
    return ratios[0] >= 100


def endless_loop(bench: Bench) -> bool:
    seconds = [
        bench.ours(1, work, 1, f"--cell-seconds={LIMIT}")[0]
        for work in (bench.typical, bench.endless)
    ]
    cost = (seconds[1] - seconds[0]) / LIMIT
    print(f"An endless loop that every answer calls costs {cost:.2f} times the time limit.")
    return cost < 1.5


def scaling(bench: Bench, students: int) -> bool:
    sizes = students, 10 * students
    runs = {(n, cores): bench.ours(n, bench.typical, cores) for n in sizes for cores in (1, 2)}
    for (size, cores), (seconds, peak, _) in runs.items():
        gain = runs[size, 1][0] / seconds
        print(f"{size} students, {cores} cores: {seconds:.1f} s ({gain:.2f}×), {peak:.0f} MB")
    small, large = (runs[size, 1][0] for size in sizes)
    print(f"Ten times the students take {large / small:.1f} times as long.")
    is_light = max(peak for _, peak, _ in runs.values()) < 500
    return large / small <= 11 and large >= 1.7 * runs[sizes[1], 2][0] and is_light


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--stock", type=int, default=10)
    parser.add_argument("--no-scaling", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder))
        bench.ours(2, bench.all_different)  # Warms the bytecode and file caches.
        met = [against_nbgrader(bench, options.students, options.stock), endless_loop(bench)]
        if not options.no_scaling:
            met.append(scaling(bench, options.students))
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
