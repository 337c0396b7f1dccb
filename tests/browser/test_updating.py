"""A notebook that is open in JupyterLab while `evalkit update` runs."""

import re
import sys
import tarfile

from playwright.sync_api import expect

from evalkit.course import cells
from evalkit.course.update import outdated
from evalkit.course.update.workspace import update_folder
from tests import notebooks as nb
from tests.notebooks import ESSAY, FIRST, ROOT


def test_jupyterlab_asks_before_it_overwrites_and_then_shows_the_new_version(
    page, jupyter, screenshot, tmp_path
):
    with tarfile.open(ROOT / "tests" / "grading" / "gradebook" / "format-1.tar.xz") as archive:
        archive.extract("emailed.ipynb", tmp_path, filter="data")
    old = cells.read(tmp_path / "emailed.ipynb")
    nb.find(old, ESSAY)["source"] = "I would use model B."
    old["cells"][0]["source"] += "\n\nMy note on the opening."
    work = nb.hand_in(tmp_path / "work", {"mine": old})
    with jupyter([sys.executable, "-m", "jupyterlab"], work) as (address, token):
        page.goto(f"{address}/lab/tree/mine.ipynb?token={token}")
        expect(page.get_by_text("Python 3 (ipykernel) | Idle")).to_be_visible()
        assert outdated(work) == [FIRST]
        update_folder(work)
        page.locator(".jp-Cell").first.click()
        page.keyboard.press("Control+s")
        expect(page.get_by_role("button", name="Overwrite")).to_be_visible()
        screenshot("file-changed")
        page.get_by_role("button", name=re.compile("Reload from Disk|Revert")).click()
        second = page.locator(".jp-Cell").nth(1).locator(".jp-RenderedMarkdown")
        expect(second).to_have_text("My note on the opening.")
        expect(page.get_by_role("heading", name="From many errors")).to_be_visible(timeout=20_000)
        screenshot("updated")
    assert outdated(work) == []
    assert nb.find(cells.read(work / "mine.ipynb"), ESSAY)["source"] == "I would use model B."
