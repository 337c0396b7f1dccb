"""Does a small job cost more at the end of a term than in its first week? Linux only.

    python -m benchmarks.term [--students 300] [--keep FOLDER]

Two courses have the same synthetic class, from Canvas downloads: one has lesson 03 alone, and the
other lessons 01 to 13 with all the others' written answers marked. Each job is timed as a whole
command on one core, five times in turn, and the medians are compared.
"""

import argparse
import random
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.timing import CORES, timed
from evalkit.grading import synthetic
from tests import notebooks
from tests.grading import platforms, tiny
from tests.lessons.support import LESSONS

LESSON, REPEATS, TARGET = "03-precision-recall", 5, 1.5


def download(path: Path, lesson: str, students: range) -> Path:
    def work(number: int) -> bytes:
        notebook = synthetic.submission(*notebooks.paths(lesson), random.Random(number), 0.85)
        return notebooks.as_bytes(notebook)

    entries = [(f"Student N{n}", work(n) if n in students else None) for n in range(students.stop)]
    return platforms.write_zip(path, platforms.canvas(entries, week=int(lesson[:2])))


def make_course(course: Path, lessons: list[str], students: int) -> None:
    folder = course.parent
    timed(len(CORES), "evalkit", "init", course, "--lessons", ",".join(lessons), cwd=folder)
    for lesson in lessons:
        path = download(folder / "week.zip", lesson, range(students))
        timed(len(CORES), "evalkit", "grade", path, "--course", course, cwd=folder)
    tiny.query(
        course,
        "UPDATE grade SET manual_score = 1 WHERE auto_score IS NULL AND cell_id IN (SELECT c.id "
        "FROM base_cell c JOIN notebook ON notebook.id = notebook_id WHERE notebook.name != ?)",
        LESSON,
    )
    timed(len(CORES), "evalkit", "marks", "--lesson", LESSON, "--course", course, cwd=folder)


def measure(folder: Path, students: int) -> bool:
    courses = {folder / "one": [LESSON], folder / "all": LESSONS[:13]}
    for course, lessons in courses.items():
        if not course.exists():
            make_course(course, lessons, students)
    seconds: dict[str, dict[Path, list[float]]] = {}
    first = len(notebooks.grades(folder / "one", LESSON))
    for number in range(first, first + REPEATS):
        late = download(folder / "late.zip", LESSON, range(number, number + 1))
        jobs = {
            "One late student": ("grade", late),
            "marks --lesson": ("marks", "--lesson", LESSON),
        }
        for course in courses:
            for job, line in jobs.items():
                took, _ = timed(1, "evalkit", *line, "--course", course, cwd=folder)
                seconds.setdefault(job, {}).setdefault(course, []).append(took)
    ratios = []
    for job, by_course in seconds.items():
        short, long = map(statistics.median, by_course.values())
        ratios.append(long / short)
        print(f"{job}: {short:.2f} s with one lesson, {long:.2f} s with 13; {long / short:.2f}×")
    return max(ratios) <= TARGET


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--keep", type=Path, help="Make the courses here, or reuse those that are.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        folder.mkdir(exist_ok=True)
        return not measure(folder, options.students)


if __name__ == "__main__":
    sys.exit(main())
