"""Which mark counts for an answer."""

import pytest

from evalkit.grading.gradebook.record import GivenMark
from evalkit.grading.marking.rules import apply
from evalkit.grading.model import Item

CODE = "def f():\n    return 1"


def essay(answer="It depends."):
    return Item("q", "question", "Q", "", 2, None, "answered", answer)


def exercise(score, answer=CODE, **fields):
    return Item(
        "e", "exercise", "E", "", 2, score, "passed" if score else "not yet", answer, **fields
    )


def on_essay(points, answer="It depends.", out_of=2, comment="", extra=None):
    return GivenMark("q", answer, None, points, extra, out_of, comment)


def override(points, tests_gave=0, answer=CODE, comment=""):
    return GivenMark("e", answer, tests_gave, points, None, 2, comment)


@pytest.mark.parametrize(
    ("marks", "out_of", "score"),
    [
        ([], 2, None),
        ([on_essay(1), on_essay(1.5)], 2, 1.5),
        ([on_essay(1), on_essay(None)], 2, None),
        ([on_essay(1, "It\n  depends. ")], 2, 1),
        ([on_essay(1), on_essay(2, "Another answer.")], 2, 1),
        ([on_essay(2)], 4, 4),
        ([on_essay(1.5, extra=0.5)], 1, 1),
        ([on_essay(3)], 2, None),
        ([on_essay(1, out_of=None)], 2, None),
        ([on_essay(0, out_of=0)], 2, None),
        ([override(1, answer="It depends.")], 2, None),
    ],
)
def test_the_latest_mark_on_this_answer_counts_as_a_share(marks, out_of, score):
    assert apply(essay(), marks, out_of, is_code=False).item.score == score


def test_a_mark_on_another_answer_is_named_and_its_comment_is_not_shown():
    marked = apply(essay("New."), [on_essay(2, comment="Good.")], 2, is_code=False)
    assert (marked.item.score, marked.item.comment) == (None, "")
    assert marked.note == "changed after it was given a mark of 2"


@pytest.mark.parametrize(
    ("item", "marks", "score", "asks"),
    [
        (exercise(0), [override(0.5)], 0.5, False),
        (exercise(0, CODE + "  \n\n"), [override(0.5)], 0.5, False),
        (exercise(2), [override(0.5)], 2, True),
        (exercise(0, CODE.replace("    ", "")), [override(0.5)], 0, True),
        (exercise(2), [override(2)], 2, False),
        (exercise(2), [override(0.5), override(None)], 2, False),
        (exercise(2), [override(0.5), override(None, 1, comment="Hm.")], 2, True),
        (exercise(2), [override(0.5), override(2, 1)], 2, False),
        (exercise(0, "other"), [override(0.5), override(2, 1)], 0, False),
        (exercise(0), [override(0.5), override(2, 1)], 0.5, False),
        (exercise(0, doubt="No torch."), [], 0, True),
        (exercise(0, doubt="No torch."), [override(0)], 0, False),
    ],
)
def test_an_override_is_put_to_the_instructor_again(item, marks, score, asks):
    marked = apply(item, marks, 2, is_code=True).item
    assert (marked.score, bool(marked.doubt)) == (score, asks)


def test_an_override_is_scaled_and_shows_what_the_tests_gave():
    item = apply(exercise(2), [override(1.5, 1)], 1, is_code=True).item
    assert (item.score, item.automatic, item.max) == (0.75, 1, 1)
