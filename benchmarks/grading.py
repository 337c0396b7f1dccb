"""How much faster than nbgrader is `evalkit grade`, and how does it scale? Linux only.

    python -m benchmarks.grading [--students 100] [--stock 10] [--lessons 03,07,10] [--no-scaling]

Both graders get the same synthetic class and the same single core. `evalkit grade` is timed from
the start of its process, on a folder that it has to make into a course first. nbgrader's
`autograde` and `generate_feedback` get a finished course and only the first `--stock` students;
their start-up is timed apart and counted once, and the rest is scaled to the whole class.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from nbgrader.api import Gradebook

from evalkit.course.lessons import select
from evalkit.grading import synthetic
from tests import notebooks
from tests.lessons.support import LESSONS

CORES = sorted(os.sched_getaffinity(0))


def timed(cores: int, *arguments: object, cwd: Path) -> tuple[float, float]:
    """Seconds that a Python module takes on so many cores, and its own peak memory in MB."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    line = ["taskset", "-c", ",".join(map(str, CORES[:cores])), sys.executable, "-m"]
    start, peak = time.perf_counter(), 0
    with (
        open(cwd / "log.txt", "w") as log,
        psutil.Popen(
            [*line, *map(str, arguments)], cwd=cwd, env=environment, stdout=log, stderr=log
        ) as run,
    ):
        while True:
            try:
                peak = max(peak, run.memory_info().rss)
                status = run.wait(0.25)
                break
            except psutil.TimeoutExpired:
                pass
    if status:
        raise subprocess.SubprocessError((cwd / "log.txt").read_text())
    return time.perf_counter() - start, peak / 2**20


def make_class(folder: Path, lesson: str, students: int) -> Path:
    """In nbgrader's layout. The first students of a larger class are those of a smaller one."""
    for number in range(students):
        notebook = synthetic.submission(*notebooks.paths(lesson), random.Random(number), 0.85)
        path = folder / f"s{number:04}" / lesson / f"{lesson}.ipynb"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(notebook))
    return folder


def ours(lesson: str, students: int, cores: int) -> tuple[float, float, dict[str, float]]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        make_class(folder / "submitted", lesson, students)
        seconds, peak = timed(cores, "evalkit", "grade", "submitted", "--course", "new", cwd=folder)
        rows = notebooks.grades(folder / "new", lesson)
        return seconds, peak, {student: float(row["auto_score"]) for student, row in rows.items()}


def stock(lesson: str, students: int) -> tuple[float, float, dict[str, float]]:
    """Seconds to start both commands, seconds for each student, and the scores."""
    with tempfile.TemporaryDirectory() as name:
        course = Path(name)
        timed(len(CORES), "evalkit", "init", ".", "--lessons", lesson, cwd=course)
        make_class(course / "submitted", lesson, students)
        commands = ("autograde", "generate_feedback")
        starting = sum(timed(1, "nbgrader", c, "--help", cwd=course)[0] for c in commands)
        total = sum(timed(1, "nbgrader", c, lesson, cwd=course)[0] for c in commands)
        with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "evalkit") as book:
            scores = {s.student.id: s.code_score for s in book.assignment_submissions(lesson)}
    return starting, (total - starting) / students, scores


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--stock", type=int, default=10)
    parser.add_argument("--lessons", default="03,07,10")
    parser.add_argument("--no-scaling", action="store_true")
    options = parser.parse_args()
    n, met = options.students, True
    lessons = select(LESSONS, [options.lessons])
    ours(lessons[0], 2, 1)  # Warms the bytecode and file caches.
    print("lesson, nbgrader s (scaled), evalkit s, ratio; for each further student: ms, ms, ratio")
    for lesson in lessons:
        starting, each, expected = stock(lesson, options.stock)
        seconds, _, scores = ours(lesson, n, 1)
        further = (ours(lesson, 3 * n, 1)[0] - seconds) / (2 * n)
        assert expected.items() <= scores.items(), "the two graders disagree"
        theirs = starting + n * each
        met &= theirs / seconds >= 30
        print(
            f"{lesson:<24}{theirs:7.0f}{seconds:7.1f}{theirs / seconds:6.0f}×"
            f"{1000 * each:9.0f}{1000 * further:6.0f}{each / further:6.0f}×",
            flush=True,
        )
    if not options.no_scaling:
        runs = {
            (size, cores): ours(lessons[0], size, cores) for size in (n, 10 * n) for cores in (1, 2)
        }
        for (size, cores), (seconds, peak, _) in runs.items():
            gain = runs[size, 1][0] / seconds
            print(f"{size} students, {cores} cores: {seconds:.1f} s ({gain:.2f}×), {peak:.0f} MB")
        growth = runs[10 * n, 1][0] / runs[n, 1][0]
        print(f"Ten times the students take {growth:.1f} times as long.")
        met &= growth <= 11 and runs[10 * n, 1][0] >= 1.7 * runs[10 * n, 2][0]
        met &= max(peak for _, peak, _ in runs.values()) < 500
    return not met


if __name__ == "__main__":
    sys.exit(main())
