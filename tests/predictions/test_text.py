"""The text of a prediction, and what its cell shows. tests/browser answers one."""

import re
import subprocess
import sys

import pytest

from evalkit.predictions import ask_prediction
from evalkit.predictions.text import Answer, PredictionError, Result, encode, parse
from tests.notebooks import ROOT

CHOICE = """
Which is *larger*?

- [ ] $x^2$
  Not always.

  Try one half.
- [~] Either
- [x] It depends

It depends on $x$.

- below 1
- above 1
"""
NUMBER = "About ___ %\n\n- [x] 3 to 9\n- [~] −1.5 to inf\n\nIt is 6%."


def test_choices_with_their_replies():
    prediction = parse(CHOICE)
    assert (prediction.prompt, prediction.takes_number) == ("Which is *larger*?", False)
    assert prediction.answers == (
        Answer(Result.WRONG, "$x^2$", "Not always.\n\nTry one half."),
        Answer(Result.CLOSE, "Either", ""),
        Answer(Result.RIGHT, "It depends", ""),
    )
    assert prediction.explanation == "It depends on $x$.\n\n- below 1\n- above 1"


def test_indentation_and_line_ends_do_not_matter():
    assert parse(CHOICE.replace("\n", " \r\n")) == parse(CHOICE.replace("\n", "\n    "))


def test_ranges():
    assert [answer.bounds for answer in parse(NUMBER).answers] == [(3, 9), (-1.5, float("inf"))]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Why?", "no answers"),
        ("- [ ] a\n- [ ] b\n\nBecause.", "Mark the right answer"),
        ("- [x] a\n- [?] b\n\nBecause.", "Mark 'b'"),
        ("- [x] a\n- [ ] b", "Add the explanation"),
        ("- [x] a\n\nBecause.", "Add a second choice"),
        ("- [x] a\nYes.\n- [ ] b\n\nBecause.", "Indent the reply 'Yes.'"),
        ("- [x] a\n- [ ] b\nNo.\n\nBecause.", "Indent 'No.' if it is a reply"),
        (NUMBER.replace("3 to 9", "six"), "must be a number"),
        (NUMBER.replace("3 to 9", "9 to 3"), "lower end first"),
        (NUMBER.replace("−1.5 to inf", "5"), "Move '5' above"),
        (NUMBER.replace("[~]", "[x]"), "Ask for one number"),
        (NUMBER.replace("%", "or ___", 1), "Ask for one number"),
    ],
)
def test_a_mistake_in_the_text_is_named(text, message):
    with pytest.raises(PredictionError, match=message):
        parse(text)


def test_the_encoded_text_gives_the_same_form():
    assert ask_prediction(encoded=encode(CHOICE)) == ask_prediction(CHOICE)
    with pytest.raises(PredictionError, match="This cell has been changed"):
        ask_prediction(encoded=encode(CHOICE) + " oops")


def test_markdown_and_formulas_are_rendered_and_html_stays_text():
    html = ask_prediction(CHOICE.replace("Either", "<img src=x>"))._repr_html_()
    still, live = html.split('class="evalkit-live"')
    assert "<em>larger</em>" in still and "<em>larger</em>" in live
    assert "$x^2$" in still and "<msup>" in live
    assert "<img" not in html


def test_plain_text_has_the_choices_before_the_answer():
    before, after = repr(ask_prediction(CHOICE)).split("Decide before you read on.")
    assert "( ) Either" in before and "depends on" not in before
    assert "Answer: It depends\n\nIt depends on $x$." in after


def test_the_examples_in_the_manual():
    manual = (ROOT / "docs" / "authoring.md").read_text(encoding="utf-8")
    examples = re.findall(r'(?s)ask_prediction\(r"""(.*?)"""\)', manual)
    assert [parse(text).takes_number for text in examples] == [False, True]


def test_the_grader_does_not_load_the_renderer():
    code = "import sys, evalkit.course.cells; assert 'markdown_it' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
