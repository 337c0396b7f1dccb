"""Timing whole commands on chosen cores, and the classes that they grade. Linux only."""

import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from evalkit.course.cells import Notebook

CORES = sorted(os.sched_getaffinity(0))


def timed(cores: int, *arguments: object, cwd: Path) -> tuple[float, float]:
    """Seconds that a Python module takes on so many cores, and its own peak memory in MB."""
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    line = ["taskset", "-c", ",".join(map(str, CORES[:cores])), sys.executable, "-m"]
    line += map(str, arguments)
    start, peak = time.perf_counter(), 0
    with (
        open(cwd / "log.txt", "w") as log,
        psutil.Popen(line, cwd=cwd, env=environment, stdout=log, stderr=log) as run,
    ):
        while run.poll() is None:
            peak = max(peak, run.memory_info().rss)
            time.sleep(0.01)
    if run.returncode:
        raise subprocess.SubprocessError((cwd / "log.txt").read_text())
    return time.perf_counter() - start, peak / 2**20


def make_class(
    folder: Path, lesson: str, students: range, work: Callable[[random.Random], Notebook]
) -> Path:
    """In nbgrader's layout. A student's work depends only on their number."""
    for number in students:
        path = folder / f"s{number:04}" / lesson / f"{lesson}.ipynb"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(work(random.Random(number))))
    return folder
