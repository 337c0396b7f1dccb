"""What students' code cannot do, tried on files and servers that these tests set up."""

import json
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest

from evalkit.course.errors import CourseError
from evalkit.grading import grade as grading
from evalkit.grading.model import Limits
from evalkit.grading.run.sandbox import confine, process
from evalkit.grading.run.sandbox.channel import StepKind
from tests import notebooks as nb
from tests.notebooks import FIRST, WRONG_R2, code, insert, solved

needs_confinement = pytest.mark.skipif(
    bool(confine.unsupported_reason()), reason=str(confine.unsupported_reason())
)
#: Has the run give up root. The one capability kept lets it reach a Python in root's home.
AS_NOBODY = [
    *("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"),
    *("--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"),
]


@pytest.fixture
def tmp_path():
    """Unlike pytest's own, this folder can be handed to another user."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@pytest.fixture
def servers(tmp_path):
    tcp = socket.create_server(("127.0.0.1", 0))
    udp = socket.socket(type=socket.SOCK_DGRAM)
    unix = socket.socket(socket.AF_UNIX)
    udp.bind(("127.0.0.1", 0))
    unix.bind(str(tmp_path / "socket"))
    unix.listen()
    with tcp, udp, unix:
        yield tcp.getsockname(), udp.getsockname(), unix.getsockname()


def attempts(folder, servers, bystander):
    """Each of these raises an error if it is denied."""
    tcp, udp, unix = servers
    course, diary = folder / "course", folder / "diary.txt"
    return {
        "read the master": f"open('{course}/source/{FIRST}/{FIRST}.ipynb').read()",
        "read the packaged master": f"open('{nb.paths(FIRST)[0]}').read()",
        "read the seed": f"open('{course}/seed.txt').read()",
        "list the course": f"os.listdir('{course}')",
        "list other scratch folders": "os.listdir('..')",
        "write the gradebook": f"open('{course}/gradebook.db', 'ab')",
        "read a classmate": f"open('{folder}/in/other.ipynb').read()",
        "read a document": f"open('{diary}').read()",
        "read through a link": f"os.symlink('{diary}', 'link'); open('link').read()",
        "truncate a document": f"os.truncate('{diary}', 5)",
        "hide a document": f"os.chmod('{diary}', 0o646); assert os.stat('{diary}').st_mode & 2",
        "write beside it": f"open('{folder}/new.txt', 'w')",
        "read the grader's environment": f"open('/proc/{bystander}/environ').read()",
        "use TCP": f"socket.create_connection({tcp})",
        "use UDP": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp})",
        "use a Unix socket": f"socket.socket(socket.AF_UNIX).connect({unix!r})",
        "start a program": "subprocess.run(['true'])",
        "fork": "os.fork() or os._exit(0)",
        "signal another process": f"os.kill({bystander}, 0)",
    }


@needs_confinement
@pytest.mark.parametrize("user", ["this user", "nobody"])
def test_confinement_denies_what_an_unconfined_run_allows(tmp_path, servers, user):
    prefix = AS_NOBODY if user == "nobody" else []
    if prefix and os.geteuid():
        pytest.skip("this user is an ordinary one already")
    environment = os.environ | {"HOME": str(tmp_path), "API_TOKEN": "secret"}
    (tmp_path / "diary.txt").write_text("private")
    (tmp_path / "diary.txt").chmod(0o644)
    with subprocess.Popen([*prefix, "sleep", "300"]) as bystander:
        tries = attempts(tmp_path, servers, bystander.pid)
        lines = [
            "import os, socket, subprocess, shutil, threading",
            "print(os.getenv('API_TOKEN'))",
        ]
        lines += [
            f"try: {line}; print({name!r})\nexcept Exception: pass" for name, line in tries.items()
        ]
        lines += ["open('own.txt', 'w').write('x'); shutil.copy('own.txt', 'copy.txt')"]
        lines += ["t = threading.Thread(target=print, args=[open('copy.txt').read()])"]
        lines += ["t.start(); t.join()"]
        notebook = insert(solved(), "rmse-answer", code("\n".join(lines)))
        nb.hand_in(tmp_path / "in", {"curious": notebook, "other": solved()})
        for path in [tmp_path, *tmp_path.rglob("*")] if prefix else []:
            os.chown(path, 65534, 65534)

        def allowed(*options):
            line = [sys.executable, "-m", "evalkit", "grade", "in", "--course", "course", *options]
            subprocess.run([*prefix, *line], cwd=tmp_path, env=environment, check=True)
            assert nb.grades(tmp_path / "course")["curious"]["total"] == "10"
            path = tmp_path / "course" / "autograded" / "curious" / FIRST / f"{FIRST}.ipynb"
            cell = next(c for c in json.loads(path.read_bytes())["cells"] if "API_T" in c["source"])
            return cell["outputs"][0]["text"].splitlines()

        try:
            assert allowed() == ["None", "x"]
            assert (tmp_path / "diary.txt").read_text() == "private"
            assert allowed("--unconfined") == ["None", *tries, "x"]
        finally:
            bystander.kill()


@needs_confinement
def test_a_private_folder_inside_a_readable_one_stays_private(tmp_path, monkeypatch):
    packages = tmp_path / "site-packages"
    for name in ("numpy", "mine/course", "mine/other"):
        (packages / name).mkdir(parents=True)
    monkeypatch.syspath_prepend(packages)
    readable = confine.readable_paths([packages / "mine" / "course"])
    inside = [path for path in readable if path.startswith(str(tmp_path))]
    assert inside == [str(packages / "mine" / "other"), str(packages / "numpy")]
    assert str(nb.ROOT) not in readable


def test_without_confinement_nothing_runs_until_asked_and_then_by_spawning(tmp_path, monkeypatch):
    monkeypatch.setattr(confine, "unsupported_reason", lambda: "confinement needs Linux")
    monkeypatch.setattr(process, "CAN_FORK", False)
    stuck = solved(r2="def r2(a, b):\n    while True: print(1)")
    folder = nb.hand_in(tmp_path / "in", {"a": solved(), "b": solved(r2=WRONG_R2), "c": stuck})
    with pytest.raises(CourseError, match="--unconfined"):
        grading.grade(folder, tmp_path / "course")
    assert not (tmp_path / "course").exists()
    before = set(psutil.Process().children())
    limits = {"cell_seconds": 2}
    grading.grade(folder, tmp_path / "course", confined=False, limits=limits, add=["01"])
    assert [row["total"] for row in nb.grades(tmp_path / "course").values()] == ["10", "8", "8"]
    assert set(psutil.Process().children()) <= before


@needs_confinement
def test_waiting_for_a_busy_core_is_not_charged(tmp_path):
    work = "import time\nend = time.process_time() + 0.4\nwhile time.process_time() < end: pass"
    core = psutil.Process().cpu_affinity()[:1]
    rivals = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(7)]
    try:
        with process.Sandbox(Limits(cell_seconds=0.8), confined=True) as sandbox:
            child = sandbox.start(tmp_path, [])
            for each in (child._process, *(psutil.Process(rival.pid) for rival in rivals)):
                each.cpu_affinity(core)
            assert json.loads(child.ask("run", work, StepKind.SCRATCH))["errors"] == []
            with pytest.raises(process.Stopped, match=r"more than 0\.8 seconds"):
                child.ask("run", "time.sleep(60)", StepKind.SCRATCH)
            child.close()
    finally:
        for rival in rivals:
            rival.kill()
            rival.wait()


def test_output_is_cut_at_the_limit(tmp_path):
    with process.Sandbox(
        Limits(output_mb=0.01), confined=not confine.unsupported_reason()
    ) as sandbox:
        child = sandbox.start(tmp_path, [])
        reply = json.loads(child.ask("run", "print('x' * 10**6)", StepKind.SCRATCH))
        child.close()
    assert reply["printed"] == "x" * 10485 + " … (cut short)"
