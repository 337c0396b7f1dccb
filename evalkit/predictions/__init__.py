"""Predictions: the student chooses an answer or types a number, and then sees the explanation."""

from evalkit.predictions import text as _text
from evalkit.predictions.card import Card

__all__ = ["ask_prediction"]


def ask_prediction(text: str = "", *, encoded: str = "") -> Card:
    """A form for a prediction. It shows itself as the last value of a cell.

    `text` has a task list of answers, with a reply below each, and then the explanation:

    >>> ask_prediction('''
    ... - [ ] 0
    ...   A square cannot be negative, but R² is not a square.
    ... - [x] There is none
    ...
    ... A model can be worse than the mean by any amount.
    ... ''').prediction.answers[1].label
    'There is none'

    A student's notebook has the same text as `encoded`, so that it is not read by accident.
    """
    return Card(_text.parse(_text.decode(encoded) if encoded else text))
