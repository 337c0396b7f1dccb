"""A student in JupyterLab: verdicts, hints, a restart, the progress table and the menus."""

import json
import re
import shutil
import sys

import pytest
from playwright.sync_api import expect

from tests import notebooks as nb
from tests.notebooks import FIRST

START = [sys.executable, "-m", "evalkit", "start", "work"]
RMSE = "def rmse(y_true, y_pred):\n    errors = np.subtract(y_true, y_pred)\n    "
CHECK = 'check("rmse"'
ERROR_OUTPUT = ".jp-RenderedText[data-mime-type^='application/vnd.jupyter']:visible"


class Lab:
    """Cells are found by their code, and run by keyboard."""

    def __init__(self, page, screenshot):
        self.page, self._screenshot = page, screenshot

    def cell(self, code):
        editor = self.page.locator(".cm-content", has_text=code)
        return self.page.locator(".jp-NotebookPanel:visible .jp-CodeCell", has=editor).first

    def card(self, code):
        return self.cell(code).locator(".evalkit-card")

    def run(self, code, typed=None):
        self.cell(code).locator(".cm-content").focus()
        if typed:
            self.page.keyboard.press("Control+a")
            self.page.keyboard.insert_text(typed)
        self.page.keyboard.press("Control+Enter")

    def run_below(self, code, typed):
        self.cell(code).locator(".cm-content").focus()
        for key in ("Escape", "b"):
            self.page.keyboard.press(key)
        self.page.locator(".jp-CodeCell.jp-mod-active .cm-content:visible").focus()
        self.page.keyboard.insert_text(typed)
        self.page.keyboard.press("Control+Enter")

    def command(self, name):
        self.page.keyboard.press("Control+Shift+c")
        self.page.locator(".lm-CommandPalette-input").fill(name)
        expect(self.page.locator(".lm-CommandPalette-item.lm-mod-active")).to_contain_text(name)
        self.page.keyboard.press("Enter")

    def wait_for_kernel(self):
        indicator = self.page.locator(".jp-Notebook-ExecutionIndicator").last
        expect(indicator).to_have_attribute("data-status", "idle")
        expect(self.page.locator("#jp-main-statusbar")).to_contain_text("Idle")

    def save(self):
        with self.page.expect_response(lambda r: r.request.method == "PUT" and FIRST in r.url):
            self.page.keyboard.press("Control+s")

    def photograph(self, name, code):
        for theme in ("Dark", "Light"):
            self.command(f"JupyterLab {theme}")
            expect(self.page.locator("body")).to_have_attribute(
                "data-jp-theme-name", f"JupyterLab {theme}"
            )
            expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)
            self.cell(code).evaluate("cell => cell.scrollIntoView({block: 'center'})")
            self._screenshot(f"{name}-{theme.lower()}")


@pytest.fixture
def lab(page, screenshot, tmp_path, monkeypatch):
    for plugin, values in {
        "notebook-extension/tracker": {"windowingMode": "none"},
        "apputils-extension/notification": {"fetchNews": "false"},
    }.items():
        path = tmp_path / f"CONFIG/lab/user-settings/@jupyterlab/{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    # tests/course/test_studying.py shows that pip installs this file.
    startup = tmp_path / "ipython" / "profile_default" / "startup"
    startup.mkdir(parents=True)
    shutil.copy(nb.ROOT / "evalkit" / "kernel" / "startup.py", startup)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    return Lab(page, screenshot)


def test_a_students_first_lesson(lab, page, jupyter, tmp_path):
    with jupyter(START, tmp_path) as (address, token):
        page.goto(f"{address}/?token={token}")
        page.get_by_role("link", name="Regression error").press("Enter")
        expect(lab.cell(CHECK)).to_be_attached()
        lab.wait_for_kernel()
        has_no_instructors_panels(lab, nbgrader_menu=[])
        is_told_what_to_run(lab)
        gets_one_verdict_and_no_traceback(lab, tmp_path / "started")
        gets_hints_and_solutions(lab)
        is_reminded_after_a_restart(lab)
        lab.save()
        page.get_by_role("tab", name="index.ipynb").click()
        sees_the_progress_table(lab)

        page.goto(f"{address}/lab/tree/{FIRST}/{FIRST}.ipynb?reset")
        lab.card(CHECK).scroll_into_view_if_needed()
        expect(lab.cell(CHECK).locator(".jp-OutputArea-child:visible")).to_have_count(1)

        # A notebook from another computer is untrusted, so JupyterLab sanitises its outputs.
        notebook = json.loads((tmp_path / "work" / FIRST / f"{FIRST}.ipynb").read_bytes())
        notebook["metadata"]["title"] = "No longer signed"
        nb.hand_in(tmp_path / "work", {"uploaded.ipynb": notebook})
        page.goto(f"{address}/lab/tree/uploaded.ipynb?reset")
        lab.wait_for_kernel()
        lab.card(CHECK).scroll_into_view_if_needed()  # JupyterLab draws errors only on screen.
        expect(lab.card(CHECK)).to_contain_text("MSE")
        expect(lab.cell(CHECK).locator(ERROR_OUTPUT)).to_have_text("✗ not yet")
        expect(lab.card(CHECK)).to_have_css("border-left-width", "4px")
        expect(lab.card(CHECK)).to_have_css("border-left-color", "rgb(245, 124, 0)")
        lab.photograph("untrusted", CHECK)
    assert not list((tmp_path / "CONFIG").glob("labconfig/*"))


def has_no_instructors_panels(lab, nbgrader_menu):
    page = lab.page
    expect(page.get_by_role("button", name="Validate").last).to_be_visible()
    expect(page.get_by_title("nbgrader Create Assignment")).to_have_count(0)
    menu = page.get_by_role("menuitem", name="Nbgrader")
    expect(menu).to_have_count(len(nbgrader_menu))
    if nbgrader_menu:
        menu.click()
        expect(page.locator(".lm-Menu-itemLabel:visible")).to_have_text(nbgrader_menu)


def is_told_what_to_run(lab):
    lab.run(CHECK)
    expect(lab.card(CHECK)).to_contain_text("Run All Above Selected Cell")
    lab.photograph("new-kernel", CHECK)
    lab.command("Run All Above Selected Cell")
    expect(lab.cell("def rmse(").locator(".jp-InputPrompt")).to_have_text(re.compile(r"\d"))
    lab.run(CHECK)
    expect(lab.card(CHECK)).to_contain_text("○ rmse: not attempted")
    expect(lab.card(CHECK)).to_have_css("border-left-style", "dashed")
    expect(lab.cell(CHECK).locator(ERROR_OUTPUT)).to_have_count(0)
    lab.photograph("not-attempted", CHECK)


def gets_one_verdict_and_no_traceback(lab, started):
    def check(name, last_lines, expected, while_it_runs=lambda: None):
        lab.run("def rmse(", RMSE + last_lines)
        lab.run(CHECK)
        while_it_runs()
        expect(lab.card(CHECK)).to_contain_text(expected)
        expect(lab.cell(CHECK).locator(".jp-OutputArea-child:visible")).to_have_count(1)
        lab.photograph(name, CHECK)

    check("passed", "return np.mean(errors**2) ** 0.5", "✓ rmse: passed")
    markup = "<img src=x onerror='window.ran = 1'> $x$"
    check("raised", f'raise ValueError("{markup}")', markup)
    assert lab.page.evaluate("window.ran") is None
    check("line", "return np.sqrt(np.mean(errors * 2))", "✗ rmse: not yet")
    expect(lab.card(CHECK).locator("pre strong")).to_contain_text("errors * 2")
    loop = 'print("still here")\n    while True:\n        errors = errors + 0'
    check("endless-loop", loop, "still here")
    expect(lab.card(CHECK).locator("pre strong")).to_contain_text("while True")

    def press_stop():
        for _ in range(900):
            if started.exists():
                break
            lab.page.wait_for_timeout(100)
        for key in ("Escape", "i", "i"):
            lab.page.keyboard.press(key)

    check("stop", f"open({str(started)!r}, 'w').close()\n    {loop}", "You stopped", press_stop)
    check("not-yet", "return np.mean(errors**2)", "MSE")


def gets_hints_and_solutions(lab):
    for call, expected in {
        'hint("rsme")': 'Did you mean "rmse"',
        'model_answer("Question 1.2")': "Rubric",
        'solution("1.1")': "np.sqrt",
        "hint(rmse)": "Hint 1 of 3",
    }.items():
        lab.run_below(CHECK, call)
        expect(lab.card(call)).to_contain_text(expected)
        expect(lab.cell(call).locator(".jp-OutputArea-child:visible")).to_have_count(1)
    lab.photograph("hints", 'solution("1.1")')


def is_reminded_after_a_restart(lab):
    lab.command("Restart Kernel…")
    lab.page.get_by_role("dialog").locator(".jp-mod-accept").press("Enter")
    expect(lab.page.locator("#jp-main-statusbar")).not_to_contain_text("Idle")
    lab.wait_for_kernel()
    lab.run("import numpy as np")
    lab.run("hint(rmse)")
    expect(lab.card("hint(rmse)")).to_contain_text("the cell that begins def rmse(")


def sees_the_progress_table(lab):
    lab.wait_for_kernel()
    lab.run("progress()")
    table = lab.cell("progress()")
    expect(table).to_contain_text("Next: Exercise 1.1")
    expect(table.get_by_text("match the MSE")).to_be_visible()
    title = table.get_by_text("Exercise 2.1")
    expect(title).to_be_hidden()
    table.locator("summary").nth(1).press("Enter")
    expect(title).to_be_visible()
    lab.photograph("progress", "progress()")


@pytest.mark.parametrize("where", ["on Binder", "with an exchange"])
def test_which_of_nbgraders_panels_a_student_sees(where, lab, page, jupyter, tmp_path):
    command, menu = [*START, "--assignment-list"], ["Assignment List"]
    if where == "on Binder":  # There, the repository is the home folder.
        shutil.copytree(nb.ROOT / ".jupyter", tmp_path / "CONFIG", dirs_exist_ok=True)
        shutil.copy(nb.ROOT / "notebooks" / "index.ipynb", tmp_path)
        command, menu = [sys.executable, "-m", "jupyterlab"], []
    with jupyter(command, tmp_path) as (address, token):
        page.goto(f"{address}/lab/tree/index.ipynb?token={token}")
        lab.wait_for_kernel()
        has_no_instructors_panels(lab, menu)
