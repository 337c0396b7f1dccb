"""A student in JupyterLab, and an instructor in the Formgrader, the report and the feedback."""

import json
import sys

from playwright.sync_api import expect

from evalkit.grading.marks import marks
from tests import notebooks as nb
from tests.notebooks import ESSAY, FIRST, WRONG_R2

WRONG = "def rmse(y_true, y_pred): return np.mean(np.subtract(y_true, y_pred) ** 2)"


def test_a_student_is_diagnosed_passes_and_moves_a_widget(page, jupyter, screenshot, tmp_path):
    settings = tmp_path / "CONFIG/lab/user-settings/@jupyterlab"
    for plugin, values in {
        "notebook-extension/tracker": {"windowingMode": "none"},
        "apputils-extension/notification": {"fetchNews": "false"},
    }.items():
        (settings / plugin).parent.mkdir(parents=True)
        (settings / f"{plugin}.jupyterlab-settings").write_text(json.dumps(values))

    def cell(text):
        return page.locator(".jp-NotebookPanel:visible .jp-CodeCell", has_text=text).first

    def run(text, typed=None):
        cell(text).locator(".cm-content").click()
        if typed:
            page.keyboard.press("Control+a")
            page.keyboard.insert_text(typed)
        page.keyboard.press("Control+Enter")

    with jupyter([sys.executable, "-m", "evalkit", "start", "work"], tmp_path) as (address, token):
        page.goto(f"{address}/?token={token}")
        expect(page.locator("#jp-main-statusbar")).to_contain_text("Idle")
        screenshot("index")
        page.get_by_role("link", name="Regression error").click()
        expect(cell("import numpy as np")).to_be_visible()
        for _ in range(120):  # JupyterLab ignores a run until this notebook's kernel is there.
            run("import numpy as np")
            page.wait_for_timeout(1000)
            if cell("import numpy as np").locator(".jp-InputPrompt").inner_text().strip("[ ]:"):
                break
        run("def rmse(", WRONG)
        run('check("rmse"')
        expect(cell('check("rmse"')).to_contain_text("Your results match the MSE")
        expect(cell('check("rmse"')).not_to_contain_text("Traceback")
        cell('check("rmse"').evaluate("cell => cell.scrollIntoView({block: 'center'})")
        screenshot("diagnosis")
        run("def rmse(", WRONG + " ** 0.5")
        run('check("rmse"')
        expect(cell('check("rmse"')).to_contain_text("✓ rmse: passed")

        run("explore_one_large_error")
        widget = cell("explore_one_large_error")
        expect(widget.get_by_alt_text("One error of 8 mpg")).to_be_visible()
        widget.locator(".noUi-handle").press("ArrowRight")
        expect(widget.get_by_alt_text("One error of 9 mpg")).to_be_visible()
        widget.evaluate("cell => cell.scrollIntoView({block: 'center'})")
        screenshot("widget")

        with page.expect_response(
            lambda response: response.request.method == "PUT" and FIRST in response.url
        ):
            page.keyboard.press("Control+s")
        page.get_by_role("tab", name="index.ipynb").click()
        run("progress()")
        expect(cell("progress()")).to_contain_text("Next: Exercise 1.2")
        cell("progress()").evaluate("cell => cell.scrollIntoView()")
        screenshot("progress")


def test_an_instructor_marks_in_the_formgrader(page, jupyter, screenshot, tmp_path, course, grade):
    student, essay = (
        "Ann O'Neil 李",
        "Model B. <script>window.ran = 1</script><img src=x onerror='window.ran = 1'>",
    )
    notebook = nb.solved(r2=WRONG_R2)
    nb.find(notebook, ESSAY)["source"] = essay
    grade(nb.hand_in(tmp_path / "in", {student: notebook, "b": nb.solved(), "c": b""}), course)
    with jupyter([sys.executable, "-m", "jupyterlab"], course) as (address, token):
        page.goto(f"{address}/formgrader?token={token}")
        expect(page.get_by_role("link", name=FIRST)).to_be_visible()
        page.goto(f"{address}/formgrader/gradebook/{FIRST}/{FIRST}")
        links = page.get_by_role("link", name="Submission #")
        expect(links).to_have_count(2)
        for link in [link.get_attribute("href") for link in links.all()]:
            page.goto(address + link)
            if "Model B." in page.content():
                break
        expect(page.get_by_text("squared correlation")).to_be_visible()
        expect(page.get_by_text("window.ran = 1").first).to_be_visible()
        assert page.evaluate("window.ran") is None
        page.wait_for_load_state("networkidle")
        points = page.locator(f"input[id='{ESSAY}']")
        with page.expect_response(lambda response: response.request.method == "PUT"):
            points.fill("1.5")
            points.press("Enter")
            points.blur()
        page.reload()
        expect(points).to_have_value("1.5")
        points.evaluate("field => field.scrollIntoView({block: 'center'})")
        screenshot("formgrader")
    marks(course)
    assert nb.grades(course)[student]["total"] == "9.5"
    for name, path in [
        ("feedback", course / "feedback" / student / FIRST / f"{FIRST}.html"),
        ("report", course / "report.html"),
    ]:
        page.goto(path.as_uri())
        expect(page.get_by_text("squared correlation").first).to_be_visible()
        assert page.evaluate("window.ran") is None
        screenshot(name, full_page=True)
