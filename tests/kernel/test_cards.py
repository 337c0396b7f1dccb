"""A verdict as HTML, and which outputs a check gives in a real kernel."""

from dataclasses import replace
from xml.etree import ElementTree

import nbformat
import pytest
from nbclient import NotebookClient

from evalkit.exercises.verdict import SIGNS, Source, Verdict
from evalkit.exercises.verdict_card import verdict_card

TEXTS = "explanation", "condition", "call", "gave", "expected", "raised", "printed"


def parsed(verdict):
    return ElementTree.fromstring(verdict_card(verdict).replace("<br>", "<br/>"))


def test_every_field_is_shown_and_stays_text():
    texts = {name: f"<img src=x onerror='{name}'> & </div>" for name in (*TEXTS, "line", "finding")}
    verdict = Verdict(
        "<i>",
        "not yet",
        (f"`{texts['finding']}`",),
        source=Source((texts["line"],), 1, 1),
        **{name: texts[name] for name in TEXTS},
    )
    card = parsed(verdict)
    assert not {"img", "i"} & {element.tag for element in card.iter()}
    assert [text for text in texts.values() if text not in "".join(card.itertext())] == []


def test_the_line_is_marked_among_its_neighbours():
    source = Source(tuple(f"x = {number}" for number in range(3, 100)), first=3, marked=40)
    card = parsed(Verdict("f", "not yet", source=source))
    assert ["".join(mark.itertext()) for mark in card.iter("strong")] == [">  40  x = 40\n"]
    assert "".join(card.find("pre").itertext()).split()[::4][:2] == ["35", "36"]


def test_the_states_differ_by_sign_and_word():
    for state, sign in SIGNS.items():
        card = parsed(replace(Verdict("f", "passed"), state=state))
        assert "".join(card.itertext()) == f"{sign} f: {state}"


@pytest.mark.slow
def test_a_program_that_runs_a_notebook_gets_the_verdict_once_and_whole():
    sources = [
        "import numpy as np\nfrom evalkit.exercises import check",
        'check("rmse", lambda a, b: np.mean(np.subtract(a, b) ** 2))',
        'check("rmse", lambda a, b: np.mean(np.subtract(a, b) ** 2) ** 0.5)',
        'check("rmse", rmse)',
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook, allow_errors=True).execute()
    _, (failed,), (passed,), (missing,) = (cell.outputs for cell in notebook.cells)
    assert (failed.ename, "\n".join(failed.traceback)) == ("CheckFailed", failed.evalue)
    assert "MSE" in failed.evalue
    assert passed.output_type == "display_data"
    assert passed.data["text/plain"] == "✓ rmse: passed"
    assert "✓ rmse: passed" in passed.data["text/html"]
    assert missing.ename == "NameError"
