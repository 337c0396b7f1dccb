"""A large class is shared among worker processes. Here a class of 12 counts as large."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest

from evalkit.course.errors import CourseError
from evalkit.grading.run import workers
from evalkit.grading.run.sandbox import confine
from tests import notebooks as nb
from tests.grading import tiny

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has worker processes")
STUDENTS = 12
EXPECTED = {f"s{number:02}": str(number % 4) for number in range(STUDENTS)}
WITH_WORKERS = """
from evalkit import cli
from evalkit.grading.run import workers
workers.ITEMS_PER_PROCESS, workers._CHUNK, workers._cores = 2, 5, lambda: 2
cli.app()
"""
ENDLESS = "import time\nwhile True: time.sleep(0.01)"


def hand_in(course, extra_cells):
    work = {}
    for number in range(STUDENTS):
        work[f"s{number:02}"] = notebook = json.loads(
            tiny.work(course, tiny.ONE, number % 4, f"Essay {number}")
        )
        notebook["cells"][:0] = [nb.code(extra_cells[number])] if number in extra_cells else []
    return nb.hand_in(course.parent / "in", work)


def start(folder, course, *options):
    line = [sys.executable, "-c", WITH_WORKERS, "grade", folder, "--course", course, *options]
    line += ["--unconfined"] if confine.unsupported_reason() else []
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return psutil.Popen(line, start_new_session=True, **pipes)


def scores(course):
    return {s: row["auto_score"] for s, row in nb.grades(course, tiny.ONE).items() if s[0] == "s"}


def outputs(course):
    paths = [*course.glob("*.csv"), *course.glob("feedback/*/*/*"), *course.glob("originals/*/*")]
    paths += course.glob("autograded/*/*/*")
    return {p.relative_to(course): p.read_text().replace(str(course), "") for p in paths}


def test_workers_give_the_same_files_as_one_process(tiny_course):
    folder = hand_in(tiny_course, {3: ENDLESS, 5: "import evalkit.content"})
    nb.hand_in(folder, {"damaged": b'{"cells": ['})
    alone = shutil.copytree(tiny_course, tiny_course.with_name("alone"))
    for course, jobs in (tiny_course, "2"), (alone, "1"):
        with start(folder, course, "--cell-seconds=1", "--jobs", jobs) as run:
            assert f"Ran {STUDENTS} notebooks" in run.communicate()[0]
    assert outputs(tiny_course) == outputs(alone)
    assert scores(tiny_course) == EXPECTED
    assert "was stopped" in nb.grades(tiny_course, tiny.ONE)["s03"]["notes"]
    assert "import evalkit.content" in (tiny_course / "similar.csv").read_text()


def workers_of(run):
    return [child for child in run.children() if child.cmdline() == run.cmdline()]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("stop", "message"),
    [
        (lambda run: run.kill(), ""),
        (lambda run: os.killpg(run.pid, signal.SIGINT), "Interrupted. Nothing is lost"),
        (lambda run: workers_of(run)[0].kill(), "Error: One of evalkit's processes was killed"),
    ],
    ids=["killed", "Ctrl+C", "a worker is killed"],
)
def test_a_stopped_run_leaves_no_process_and_resumes(tiny_course, stop, message):
    slow = dict.fromkeys(range(8), "import time; time.sleep(0.4)")
    folder = hand_in(tiny_course, slow | {8: ENDLESS, 9: ENDLESS})
    with start(folder, tiny_course, "--cell-seconds=600") as run:
        while not tiny.query(tiny_course, "select 1 from evalkit_run") and run.poll() is None:
            time.sleep(0.02)
        assert len(workers_of(run)) == 2
        family = run.children(recursive=True)
        stop(run)
        said = run.communicate(timeout=30)[0]
    assert said.startswith(message)
    assert "Traceback" not in said
    _, alive = psutil.wait_procs(family, timeout=2)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
    with start(folder, tiny_course, "--cell-seconds=1") as run:
        run.communicate()
    assert scores(tiny_course) == EXPECTED


def test_results_keep_their_order_and_an_error_reaches_the_caller(monkeypatch):
    monkeypatch.setattr(workers, "_cores", lambda: 2)
    found = workers.Workers(2).map(lambda item: (item, os.getpid()), range(105))
    assert [item for item, _ in found] == list(range(105))
    assert os.getpid() not in {pid for _, pid in found}

    def refuse(item):
        raise CourseError(f"Cannot write {item}.")

    with pytest.raises(CourseError, match="Cannot write 0"):
        workers.Workers(2).map(refuse, range(105))


def test_a_worker_can_fit_a_model_after_its_parent_has():
    """As a check may. OpenMP must not use the parent's threads, which a fork does not copy."""
    script = """
from sklearn.datasets import load_digits
from sklearn.ensemble import HistGradientBoostingClassifier
from evalkit.grading.run import workers
workers.ITEMS_PER_PROCESS, workers._cores = 1, lambda: 2
X, y = load_digits(n_class=2, return_X_y=True)
def score(_):
    return HistGradientBoostingClassifier(max_iter=2).fit(X, y).score(X, y)
assert [score(0)] * 2 == workers.Workers(2).map(score, [0, 1])
"""
    environment = os.environ | {"OMP_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", script], env=environment, check=True, timeout=30)
