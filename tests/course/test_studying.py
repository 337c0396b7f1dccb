"""`evalkit start` and `evalkit progress`."""

import json
import os
import socket
import subprocess
import sys

import psutil
import pytest

from evalkit.course.start import lab_command
from evalkit.grading.progress import progress
from tests import notebooks as nb
from tests.lessons.support import LESSONS
from tests.notebooks import FIRST, WRONG_R2, solved

OWN = f"{FIRST}/{FIRST}.ipynb"


def test_start_never_copies_over_work(tmp_path):
    nb.command("evalkit", "start", "--no-lab", cwd=tmp_path)
    work = tmp_path / "work"
    assert sorted(path.stem for path in work.rglob("*.ipynb")) == [*LESSONS, "index"]
    (work / OWN).write_text("my work")
    (work / "index.ipynb").unlink()
    assert "copied 1 " in nb.command("evalkit", "start", work, "--no-lab").stdout
    assert (work / OWN).read_text() == "my work"
    assert "is not a notebook" in nb.command("evalkit", "progress", cwd=tmp_path).stdout


@pytest.mark.parametrize(
    ("as_root", "options", "added"),
    [
        (False, [], []),
        (True, ["--port=9000"], ["--allow-root", "--ip=127.0.0.1"]),
        (True, ["--ip", "::1"], ["--allow-root"]),
        (True, ["--ServerApp.ip=::1"], ["--allow-root"]),
    ],
)
def test_jupyterlabs_options(as_root, options, added):
    assert lab_command(options, as_root=as_root)[4:] == added + options


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs root")
def test_jupyterlab_starts_as_root_on_localhost_only(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    # Container images often configure another address than localhost.
    settings = {"ServerApp": {"ip": "127.0.0.2", "port": port, "port_retries": 0}}
    (tmp_path / "jupyter_server_config.json").write_text(json.dumps(settings))
    folders = {f"JUPYTER_{kind}_DIR": str(tmp_path) for kind in ("CONFIG", "RUNTIME", "DATA")}
    line = [sys.executable, "-m", "evalkit", "start", tmp_path / "work", "--no-browser"]
    with psutil.Popen(line, env=os.environ | folders, stderr=subprocess.PIPE, text=True) as start:
        try:
            assert any("Use Control-C" in said for said in start.stderr)
            (lab,) = start.children()
            addresses = {c.laddr for c in lab.net_connections() if c.status == "LISTEN"}
            assert addresses == {("127.0.0.1", port)}
        finally:
            for child in start.children():
                child.terminate()
            start.communicate()


def test_progress_agrees_with_grading_and_says_what_is_next(tmp_path, course, grade):
    blank = nb.find(nb.blank(), "correlated_but_wrong-answer")["source"]
    notebook = solved(r2=WRONG_R2, correlated_but_wrong=blank)
    nb.find(notebook, nb.ESSAY)["source"] = "Model B."
    work = nb.hand_in(tmp_path / "work", {f"{FIRST}/{FIRST} (1).ipynb": notebook, OWN: nb.blank()})
    standing = progress(work)
    grade(nb.hand_in(tmp_path / "in", {"a": notebook}), course)
    graded = {name: row["state"] for (_, name), row in nb.exercises(course).items()}
    assert {item.name: item.state for item in standing.standings[0].items} == graded
    for text in (repr(standing), standing._repr_html_().replace("&nbsp;", " ")):
        for part in ("✓ rmse", "✗ r2", "○ correlated_but", "○ Question 1.2", "Next: Exercise 1.5"):
            assert part in text


@pytest.mark.slow
def test_progress_on_one_lesson_fails_until_it_is_complete(tmp_path):
    def status(notebook):
        nb.hand_in(tmp_path, {OWN: notebook})
        return nb.command("evalkit", "progress", tmp_path, "--lesson", "1", check=False).returncode

    assert [status(nb.blank()), status(solved()), status(solved(essays=True))] == [1, 1, 0]
    assert nb.command("evalkit", "progress", tmp_path).returncode == 0
