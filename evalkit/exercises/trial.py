"""How an answer did on one case."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from evalkit.exercises.probe import CallResult
from evalkit.exercises.spec import Case, Seen


class Fault(Enum):
    """How a call failed."""

    STOPPED = auto()
    EXCEPTION = auto()
    NO_RESULT = auto()
    WRONG_SHAPE = auto()
    UNUSABLE = auto()  #: The exercise's properties could not compute with the result.
    BROKEN_RULE = auto()
    MISSED_TARGET = auto()
    WRONG_VALUE = auto()
    CHANGED_ARGUMENT = auto()


@dataclass(slots=True)
class Trial:
    """A case, the record of the call, and the judgement of it."""

    index: int
    case: Case
    record: CallResult
    is_visible: bool
    fault: Fault | None = None
    complaint: str = ""  #: It may give the case away.
    value: Any = None  #: What the properties receive, if the result has the right shape.
    expected: Any = None  #: The reference's result, if the judge came to compare with it.

    @property
    def result(self) -> Any:
        return self.value.result if isinstance(self.value, Seen) else self.value

    @property
    def is_ordinary(self) -> bool:
        return not self.case.about

    @property
    def simplicity(self) -> tuple[bool, bool, int]:
        """Visible cases sort before hidden ones, ordinary before edge, and small before large."""
        values = (*self.case.args, *self.case.kwargs.values())
        sized = [v for v in values if isinstance(v, list | tuple) or getattr(v, "shape", None)]
        return not self.is_visible, not self.is_ordinary, sum(map(len, sized))


def simplest_failure(trials: list[Trial]) -> Trial:
    """The trial that a verdict reports."""
    return min((trial for trial in trials if trial.fault), key=lambda trial: trial.simplicity)
