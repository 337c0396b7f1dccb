"""The text in which an author writes a prediction. docs/authoring.md describes it."""

import base64
import re
import textwrap
from dataclasses import dataclass
from enum import Enum

#: In the prompt, this stands for the box in which the student types a number.
BLANK = "___"
_ANSWER = re.compile(
    r"^[-*] \[(?P<mark>.?)\] +(?P<label>\S.*)(?P<reply>(?:\n+[ \t]+\S.*)*)\n*", re.MULTILINE
)
_NUMBER = r"[-−]?(?:\d+(?:\.\d+)?|inf)"
_RANGE = re.compile(rf"({_NUMBER})(?: to ({_NUMBER}))?")


class PredictionError(ValueError):
    """The text of a prediction cannot be read."""


class Result(Enum):
    """How good an answer is. The values are the marks between the square brackets."""

    RIGHT = "x"
    CLOSE = "~"
    WRONG = " "


@dataclass(frozen=True)
class Answer:
    """A choice or a range of numbers, and the reply to a student who gives it."""

    result: Result
    label: str
    reply: str

    @property
    def bounds(self) -> tuple[float, float]:
        """The lowest and the highest number of a label such as "5" or "3 to 9"."""
        if found := _RANGE.fullmatch(self.label):
            low, high = (float(end.replace("−", "-")) for end in (found[1], found[2] or found[1]))
            if low <= high:
                return low, high
        raise PredictionError(
            f"The prompt asks for a number, so {self.label!r} must be a number or a range such as "
            "'3 to 9', with the lower end first."
        )


@dataclass(frozen=True)
class Prediction:
    """All texts are Markdown, and may hold formulas."""

    prompt: str
    answers: tuple[Answer, ...]
    explanation: str

    @property
    def takes_number(self) -> bool:
        return BLANK in self.prompt

    @property
    def right_answers(self) -> list[Answer]:
        return [answer for answer in self.answers if answer.result is Result.RIGHT]


def parse(text: str) -> Prediction:
    """Read a prompt, which is optional, then the answers, and then the explanation."""
    text = re.sub(r"(?m)[ \t\r]+$", "", textwrap.dedent(text))
    found = list(_ANSWER.finditer(text))
    if not found:
        raise PredictionError("It has no answers. Write each on a line such as '- [ ] Larger'.")
    prompt, explanation = text[: found[0].start()], text[found[-1].end() :]
    if between := _ANSWER.sub("", text[found[0].start() : found[-1].end()]).strip():
        raise PredictionError(f"Indent the reply {between.splitlines()[0]!r} by two spaces.")
    if explanation and not found[-1][0].endswith("\n\n"):
        raise PredictionError(
            f"Indent {explanation.splitlines()[0]!r} if it is a reply. If it begins the "
            "explanation, put an empty line above it."
        )
    prediction = Prediction(prompt.strip(), tuple(map(_answer, found)), explanation.strip())
    _validate(prediction)
    return prediction


def _answer(found: re.Match[str]) -> Answer:
    try:
        result = Result(found["mark"].lower() or " ")
    except ValueError:
        raise PredictionError(
            f"Mark {found['label']!r} with [x] for right, [~] for close or [ ] for wrong."
        ) from None
    return Answer(result, found["label"], textwrap.dedent(found["reply"]).strip())


def _validate(prediction: Prediction) -> None:
    if not prediction.right_answers:
        raise PredictionError("Mark the right answer with [x].")
    if not prediction.explanation:
        raise PredictionError("Add the explanation below the answers, not indented.")
    if prediction.takes_number:
        _validate_ranges(prediction)
    elif len(prediction.answers) < 2:
        raise PredictionError(
            f"Add a second choice, or put {BLANK} in the prompt to ask for a number."
        )


def _validate_ranges(prediction: Prediction) -> None:
    """The first range that holds the student's number counts, so a narrow one must come first."""
    if prediction.prompt.count(BLANK) > 1 or len(prediction.right_answers) > 1:
        raise PredictionError(f"Ask for one number: use one {BLANK}, and mark one range with [x].")
    earlier: list[tuple[float, float]] = []
    for answer in prediction.answers:
        low, high = answer.bounds
        if any(start <= low and high <= end for start, end in earlier):
            raise PredictionError(f"Move {answer.label!r} above the range that contains it.")
        earlier.append((low, high))


def encode(text: str) -> str:
    """Not a secret: this only keeps a student from reading the answer by accident."""
    return base64.b64encode(text.encode()).decode()


def decode(encoded: str) -> str:
    try:
        return base64.b64decode(encoded, validate=True).decode()
    except ValueError:
        raise PredictionError(
            "This cell has been changed. Undo the change, or skip the cell: it carries no points."
        ) from None
