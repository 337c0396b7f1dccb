"""Does each lesson fit on Binder? Time and memory of its solution notebook, and time of its checks.

    python -m benchmarks.lessons [LESSON ...]

Each notebook runs in a new kernel. Its time includes starting the kernel. A check's time is that
of the whole test cell, visible and hidden cases together.
"""

import statistics
import sys
import time
from datetime import datetime

import nbformat
from nbclient import NotebookClient

from evalkit.course import cells
from evalkit.course.lessons import select
from tests.lessons import support

USAGE = (
    "import resource; r = resource.getrusage(resource.RUSAGE_SELF); "
    "print(r.ru_maxrss / 1024, r.ru_utime + r.ru_stime)"
)


def seconds(cell: nbformat.NotebookNode) -> float:
    times = {key: datetime.fromisoformat(value) for key, value in cell.metadata.execution.items()}
    return (times["shell.execute_reply"] - times["iopub.execute_input"]).total_seconds()


def limit(test: nbformat.NotebookNode) -> float:
    """The seconds that a check may take. A practice task's check fits models or draws plots."""
    return 3 if support.is_practice(cells.checked(test.source) or "") else 1


def main(wanted: list[str]) -> int:
    checks, fits = [], True
    print(f"{'lesson':<28}{'seconds':>8}{'CPU s':>8}{'MB':>6}{'slowest check, s':>18}")
    for lesson in select(support.LESSONS, wanted):
        notebook = support.master(lesson)
        notebook.cells.append(nbformat.v4.new_code_cell(USAGE))
        start = time.perf_counter()
        NotebookClient(notebook, timeout=600, coalesce_streams=True).execute()
        elapsed = time.perf_counter() - start
        megabytes, cpu = map(float, notebook.cells[-1].outputs[0].text.split())
        tests = [cell for cell in notebook.cells if cells.role(cell) == "test"]
        times = [*map(seconds, tests)]
        if lesson != support.PROJECT:  # Its checks fit many models.
            checks += times
            fits &= all(seconds(cell) < limit(cell) for cell in tests)
        fits &= elapsed < 20 and megabytes < 1024
        print(f"{lesson:<28}{elapsed:8.1f}{cpu:8.1f}{megabytes:6.0f}{max(times):18.3f}")
    if not checks:
        return not fits
    median = statistics.median(checks)
    print(f"{len(checks)} checks: median {median:.3f} s, slowest {max(checks):.3f} s")
    return not (fits and median < 0.1)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
