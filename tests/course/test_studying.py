"""`evalkit start` and `evalkit progress`."""

import json
import os
import shlex
import socket
import subprocess
import sys
import sysconfig
import time
import venv

import psutil
import pytest
from jupyter_client import KernelManager
from typer.testing import CliRunner

from evalkit import content
from evalkit.cli import app
from evalkit.course import student_lab
from evalkit.course.release import release
from evalkit.course.start import lab_command
from evalkit.grading.progress import progress
from tests import notebooks as nb
from tests.lessons.support import LESSONS
from tests.notebooks import FIRST, WRONG_R2, solved

OWN = f"{FIRST}/{FIRST}.ipynb"


def test_start_never_copies_over_work(tmp_path):
    nb.command("evalkit", "start", "--no-lab", cwd=tmp_path)
    work = tmp_path / "work"
    assert sorted(path.stem for path in work.rglob("*.ipynb")) == [*LESSONS, "glossary", "index"]
    (work / OWN).write_text("my work")
    (work / "index.ipynb").unlink()
    assert "copied 1 " in nb.command("evalkit", "start", work, "--no-lab").stdout
    assert (work / OWN).read_text() == "my work"
    assert "is not a notebook" in nb.command("evalkit", "progress", cwd=tmp_path).stdout


def test_start_names_the_lessons_that_have_a_newer_version(tmp_path, monkeypatch):
    installed, work = tmp_path / "installed", tmp_path / "my work"
    release(installed, ["1,2"], None)
    monkeypatch.setattr(content, "root", lambda: installed)
    monkeypatch.chdir(installed)

    def start():
        return CliRunner().invoke(app, ["start", str(work), "--no-lab"]).output

    assert "newer" not in start()
    nb.hand_in(work, {OWN: solved()})
    assert "newer" not in start()
    corrected = nb.insert(nb.blank(), "rmse", nb.markdown("A correction."))
    nb.hand_in(installed / "notebooks", {OWN: corrected})
    *_, lessons, command = start().splitlines()
    assert lessons == f"There is a newer version of: {FIRST}."
    assert shlex.split(command)[-3:] == ["evalkit", "update", str(work)]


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


@pytest.mark.parametrize(
    ("arguments", "opened"),
    [
        ("--port=9000 --no-browser", [("work", ["--port=9000", "--no-browser"])]),
        ("--ServerApp.base_url=/lab/", [("work", ["--ServerApp.base_url=/lab/"])]),
        ("mine --port 9000", [("mine", ["--port", "9000"])]),
        ("--port 9000", []),
        ("--no-browser mine", []),
    ],
)
def test_start_tells_the_folder_from_jupyterlabs_options(arguments, opened, tmp_path, monkeypatch):
    calls = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "evalkit.course.start.open_lab",
        lambda folder, options, **_: calls.append((str(folder), options)) or 0,
    )
    result = CliRunner().invoke(app, ["start", *arguments.split()])
    assert calls == opened
    assert result.exit_code == (0 if opened else 2)
    assert os.listdir() == [folder for folder, _ in opened]


def test_binder_gets_the_students_settings_here_and_in_a_release(tmp_path):
    release(tmp_path, ["1"], None)
    for name, data in student_lab.for_binder().items():
        assert (nb.ROOT / name).read_text() == (tmp_path / name).read_text() == data.decode()


@pytest.mark.slow
@pytest.mark.parametrize("editable", [[], ["-e"]])
def test_any_kernel_of_an_installed_course_starts_with_the_reminders(editable, tmp_path):
    release(tmp_path / "public", ["1"], None)
    venv.create(tmp_path / "venv")
    python = tmp_path / "venv" / "bin" / "python"
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-deps"]
    subprocess.run([*pip, *editable, tmp_path / "public"], check=True)
    packages = next(tmp_path.glob("venv/lib/*/site-packages"))
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    manager = KernelManager()
    manager.kernel_spec.argv[0] = str(python)
    manager.start_kernel(cwd=tmp_path, env={"HOME": str(tmp_path)})
    client, outputs = manager.client(), []
    try:
        client.start_channels()
        client.wait_for_ready(timeout=120)
        source = nb.find(nb.blank(), "rmse")["source"]
        client.execute_interactive(source, allow_stdin=True, output_hook=outputs.append)
        heavy = "import sys; assert 'numpy' not in sys.modules"
        assert client.execute_interactive(heavy)["content"]["status"] == "ok"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    (advice,) = (message for message in outputs if message["msg_type"] == "display_data")
    assert advice["content"]["data"]["text/plain"].startswith("Run the cells above first")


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
            addresses, deadline = set(), time.monotonic() + 60
            while not addresses and time.monotonic() < deadline:  # It listens a moment later.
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
    for text in (repr(standing), standing._repr_html_()):
        for sign, name in [("✓", "rmse"), ("✗", "r2"), ("○", "correlated_but_wrong")]:
            assert f"{sign} {nb.TASKS[name].title}" in text
        assert f"Next: {nb.TASKS['r2'].title}" in text


@pytest.mark.slow
def test_progress_on_one_lesson_fails_until_it_is_complete(tmp_path):
    def status(notebook):
        nb.hand_in(tmp_path, {OWN: notebook})
        return nb.command("evalkit", "progress", tmp_path, "--lesson", "1", check=False).returncode

    assert [status(nb.blank()), status(solved()), status(solved(essays=True))] == [1, 1, 0]
    assert nb.command("evalkit", "progress", tmp_path).returncode == 0


def test_a_folder_that_holds_a_course_points_to_it(course):
    said = CliRunner().invoke(app, ["marks", "--course", str(course.parent)]).output
    assert f"Did you mean {course}?" in said
