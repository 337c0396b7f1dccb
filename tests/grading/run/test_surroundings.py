"""What passes in a student's kernel passes in the grader, or else a person is asked."""

import socket
import sys

import psutil
import pytest

from evalkit.grading.model import Limits
from evalkit.grading.run import scratch
from evalkit.grading.run.sandbox import process
from tests.grading.run.support import (
    BLANK_R2,
    CONFINED,
    HELPER,
    RIGHT_R2,
    USES_HELPER,
    Grader,
    appended,
    needs_confinement,
    r2_after,
    with_scratch,
)
from tests.notebooks import WRONG_R2, code, solved

MODULE = f"import numpy as np\n{RIGHT_R2}"


def below(answer, *sources):
    return appended(solved(r2=answer), *map(code, sources))


def r2_through(setup, call):
    return f"{setup}\ndef r2(a, b):\n    return {call}"


PASSES = {
    "method": below(
        r2_through("class M:\n  def f(s, *x): return helper(*x)", "M().f(a, b)"), HELPER
    ),
    "instance": below(
        r2_through("class M:\n  def f(s, *x): return helper(*x)\nm = M()", "m.f(a, b)"), HELPER
    ),
    "closure": below(
        "def make():\n  f = lambda *x: helper(*x)\n  return lambda *x: f(*x)\nr2 = make()", HELPER
    ),
    "container": below(r2_through("ways = [lambda *x: helper(*x)]", "ways[0](a, b)"), HELPER),
    "container_filled_later": below(
        r2_through("ways = {}", "ways['r2'](a, b)"), HELPER, "ways.update(r2=helper)"
    ),
    "global_set_later": below(
        r2_through(f"{HELPER}\nk = 0\ndef tune():\n  global k\n  k = 1", "k * helper(a, b)"),
        "tune()",
    ),
    "file_written_later": below(r2_after("open('k.txt')"), "open('k.txt', 'w').close()"),
    "pylab": with_scratch("%pylab inline", r2=r2_after("sqrt(mean(array(a) ** 2))")),
    "await": solved(
        r2=f"import asyncio\n{HELPER}\nf = await asyncio.sleep(0, helper)\ndef r2(*x): return f(*x)"
    ),
    "thread_pool": solved(
        r2=r2_after("from multiprocessing.pool import ThreadPool; ThreadPool(8).map(abs, a)")
    ),
    "executor": solved(
        r2=r2_after("import concurrent.futures as c; list(c.ThreadPoolExecutor(8).map(abs, a))")
    ),
    "queue": solved(r2=r2_after("import multiprocessing as m; q = m.Queue(); q.put(1); q.get()")),
    "display": solved(r2=r2_after("display(a)")),
    "writefile": with_scratch(f"%%writefile made.py\n{MODULE}", r2="from made import r2"),
    "timed_cell": solved(r2=f"%%time\nfrom google.colab import drive\n{RIGHT_R2}"),
    "newer_f_string": solved(r2=RIGHT_R2 + '\nd = {"k": 1}\nprint(f"{d["k"]}")'),
    "newer_f_string_inside": solved(r2=r2_after('''assert f"{"-".join("ab")}" == "a-b"''')),
    "newer_after_magic": solved(r2=RIGHT_R2 + '\n!ls\nprint(f"{"k"}")'),
    "type_parameters": solved(r2="type Row = list\n" + RIGHT_R2.replace("def r2(", "def r2[T](")),
    "one_of_two_imports": solved(r2="import no_such_package, math\n" + r2_after("math.e")),
}
WITH_FILES = {
    "run": ("%run mine.py", {"mine.py": MODULE}, ""),
    "package": ("from lib.mine import r2", {"w/lib/mine.py": MODULE}, "w"),
    "helper_of_helper": ("from a import r2", {"a.py": "from b import r2", "b.py": MODULE}, ""),
    "parent_folder": (r2_after("open('../data.csv')"), {"data.csv": "1"}, "week 1"),
    "changed_directory": ("import os\nos.chdir('lib')\nfrom m import r2", {"lib/m.py": MODULE}, ""),
    "newer_module": ("from mine import r2", {"mine.py": MODULE + '\nf"{"k"}"'}, ""),
    "long_folder": ("from mine import r2", {"x" * 300 + "/mine.py": MODULE}, "x" * 300),
}


@pytest.mark.parametrize("name", PASSES)
def test_what_passes_in_a_kernel_passes(run, name):
    graded = run(PASSES[name])
    assert (graded.failed, graded.doubts) == (set(), {}), graded.text


@pytest.mark.parametrize("name", WITH_FILES)
def test_files_that_were_handed_in_can_be_used(run, name):
    answer, files, folder = WITH_FILES[name]
    graded = run(solved(r2=answer), files, folder)
    assert not graded.failed, graded.text


def test_no_name_leads_out_of_the_scratch_folder_or_stops_the_others(tmp_path):
    (source := tmp_path / "source").write_text("x")
    (root := tmp_path / "a" / "root").mkdir(parents=True)
    names = [
        "../up",
        f"{tmp_path}/abs",
        "C:\\win\\f",
        "d/in",
        "d",
        "y" * 300,
        "",
        ".",
        "n\0ul",
        "w",
    ]
    assert scratch.fill(root, dict.fromkeys(names, source), "../w") == root / "w"
    files = {path for path in tmp_path.rglob("*") if path.is_file()} - {source}
    assert sorted(path.name for path in files) == ["abs", "d", "f", "nul", "up"]
    assert all(path.is_relative_to(root) for path in files)


DOUBTFUL = {
    "package_in_function": (solved(r2=r2_after("import no_such_package")), "`no_such_package`"),
    "package_above": (with_scratch("import torchy as t", r2=r2_after("t.go()")), "`torchy`"),
    "package_far_above": (
        with_scratch("from torchy import one", "k = one()", "j = k", r2=r2_after("j")),
        "`torchy`",
    ),
    "package_star": (with_scratch("from torchy import *", r2=r2_after("go()")), "`torchy`"),
    "package_changes_value": (
        with_scratch(
            "import torchy\nk = 0\nk = torchy.one", r2=r2_through(HELPER, "k * helper(a, b)")
        ),
        "`torchy`",
    ),
    "module": (solved(r2="from mine import r2"), "`mine`"),
    "module_beside_blank_answer": (with_scratch("from mine import r2", r2=BLANK_R2), "`mine`"),
    "run": (solved(r2="%run mine.py"), "mine.py"),
    "file": (solved(r2=r2_after("np.loadtxt('weights.csv')")), "weights.csv"),
    "file_above": (with_scratch("w = open('w.csv').read()", r2=r2_after("w")), "w.csv"),
    "other_numpy": (with_scratch("del np.unstack", r2=r2_after("np.unstack")), "numpy.unstack"),
}
if sys.version_info < (3, 12):
    DOUBTFUL |= {
        "newer_library": (solved(r2=r2_after("from math import sumprod")), "math.sumprod"),
        "newer_syntax": (solved(r2="class B[T]: pass\n" + r2_after("B[int]()")), "newer than"),
    }
FINAL = {
    "stray_import": with_scratch("from google.colab import drive\ndrive.mount('x')", r2=WRONG_R2),
    "unused_import_in_answer": solved(r2=f"import numpy as np, torchy\n{WRONG_R2}"),
    "stray_import_and_typo": with_scratch("import torchy", r2=r2_after("undefined")),
    "stray_star_import": with_scratch("from torchy import *", r2=WRONG_R2),
    "stray_file": below(WRONG_R2, "print(r2(np.loadtxt('a.csv'), []))", "np.save('/no/b', [])"),
    "local_of_the_same_name": with_scratch("y_true = open('a.csv')", r2=WRONG_R2),
    "unattempted": with_scratch("import torchy\n%pip install torchy", r2=BLANK_R2),
    "misspelled_function": solved(r2=r2_after("np.mena(a)")),
    "syntax_error": solved(r2=RIGHT_R2 + "\nprint(1"),
    "syntax_error_and_newer_syntax": solved(r2=RIGHT_R2 + '\nf"{"k"}"\nprint 1'),
    "exit": solved(r2=r2_after("import os; os._exit(9)")),
    "segmentation_fault": solved(r2=r2_after("import ctypes; ctypes.string_at(0)")),
}


@pytest.mark.parametrize("name", DOUBTFUL)
def test_a_failure_that_the_grader_may_have_caused_names_the_cause(run, name):
    notebook, cause = DOUBTFUL[name]
    graded = run(notebook)
    assert graded.failed == graded.doubts.keys() == {"r2"}, graded.text
    assert cause in graded.doubts["r2"]


@pytest.mark.parametrize("name", FINAL)
def test_the_students_own_failure_is_final(run, name):
    graded = run(FINAL[name])
    assert (graded.failed, graded.doubts) == ({"r2"}, {})


@needs_confinement
def test_what_confinement_refused_is_named(run, tmp_path):
    (outside := tmp_path / "notes.txt").write_text("x")
    with socket.create_server(("127.0.0.1", 0)) as server:
        causes = {
            f"open('{outside}')": "outside its folder",
            "import multiprocessing; multiprocessing.Pool(2)": "start a process",
            "import subprocess; subprocess.run(['true'])": "start a process",
            f"import socket; socket.socket().connect({server.getsockname()})": "network",
        }
        for line, cause in causes.items():
            assert cause in run(solved(r2=r2_after(line))).doubts["r2"]


def kill_during(monkeypatch, method, word, times, victim=lambda child: child._process):
    """Kill a process when a child is asked to run something that contains the word."""
    ask, left = process.Child.ask, [times]

    def killing(child, name, source, *rest):
        if name == method and word in source and left[0]:
            left[0] -= 1
            victim(child).kill()
            while child._process.is_running() and child._process.status() != psutil.STATUS_ZOMBIE:
                pass
        return ask(child, name, source, *rest)

    monkeypatch.setattr(process.Child, "ask", killing)
    return left


@pytest.mark.skipif(sys.platform == "win32", reason="an exit code does not tell a kill")
@pytest.mark.parametrize(("method", "word"), [("test", '"r2"'), ("run", "def helper")])
def test_a_worker_that_is_killed_is_tried_again(run, monkeypatch, method, word):
    notebook = with_scratch(HELPER, r2=USES_HELPER)
    left = kill_during(monkeypatch, method, word, times=2)
    graded = run(notebook)
    assert (left, graded.failed, graded.notes) == ([0], set(), [])
    left[0] = 99
    graded = run(notebook)
    assert graded.failed == {"r2"}
    assert "killed from outside" in graded.doubts["r2"]


@pytest.mark.skipif(not process.CAN_FORK, reason="there is no forkserver")
def test_a_forkserver_that_is_killed_is_started_again(tmp_path, monkeypatch):
    left = kill_during(monkeypatch, "test", '"r2"', 1, lambda child: child._process.parent())
    with process.Sandbox(Limits(), confined=CONFINED) as sandbox:
        graded = Grader(sandbox, tmp_path)(solved())
    assert (left, graded.failed, graded.notes) == ([0], set(), [])


def test_unseeded_random_numbers_are_the_same_on_every_run(run, tmp_path):
    draws = """import os, random, secrets, uuid, multiprocessing, numpy as np
rng = np.random.default_rng
assert rng().random() != rng().random() and rng(1).random() == rng(1).random()
print(rng().random(), np.random.RandomState().rand(), np.random.rand(), random.random())
random.seed(); np.random.seed()
print(random.random(), np.random.rand(), random.Random().random(), random.SystemRandom().random())
print(os.urandom(4), secrets.token_hex(4), uuid.uuid4())"""
    with process.Sandbox(Limits(), confined=CONFINED) as sandbox:
        fresh = Grader(sandbox, tmp_path)(with_scratch(draws)).printed("urandom")
    assert len(fresh.splitlines()) == 3
    assert [run(with_scratch(draws)).printed("urandom") for _ in range(2)] == [fresh] * 2


def test_an_error_in_the_graders_own_code_is_logged_and_never_final(run, caplog):
    graded = run(with_scratch("import contextlib\ncontextlib.redirect_stdout = None"))
    assert graded.failed
    assert graded.failed == graded.doubts.keys()
    assert "Traceback" in caplog.text
