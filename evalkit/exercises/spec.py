"""An exercise as data: cases, what makes an answer right, hints and misconceptions."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from evalkit.exercises.shapes import Shape

Function = Callable[..., Any]
F = TypeVar("F", bound=Function)


class Case:
    """The arguments of one call.

    `about` marks an edge case and completes the phrase "It fails when ...". It is all that a
    student learns of a hidden case. `shown` stands for arguments that are too long to print.
    """

    def __init__(self, *args: Any, about: str = "", shown: str = "", **kwargs: Any) -> None:
        self.args = args
        self.kwargs = kwargs
        self.about = about
        self.shown = shown


class Seen(NamedTuple):
    """What an answer returned, and what the exercise's `observe` saw it do."""

    result: Any
    evidence: Any


class Flaw(Exception):
    """A property of a right answer does not hold."""


def require(condition: object, complaint: str) -> None:
    """State one property of a right answer, and the sentence to show if it does not hold."""
    if not condition:
        raise Flaw(complaint)


@dataclass(frozen=True)
class Mistake:
    """A misconception: a runnable wrong answer and its explanation."""

    name: str
    function: Function
    explanation: str
    when: Function | None = None


@dataclass(eq=False)
class Exercise:
    """Everything that is needed to check one function.

    cases: the visible cases, or a function that makes them. The first is an ordinary one.
    hidden: makes further cases from a random generator.
    reference: a right answer, whose results the student's must equal.
    properties: `properties(result, *args, **kwargs)` calls `require` for each demand.
    observe: `observe(function, *args, **kwargs)` calls the answer in its own way and returns
        `(result, evidence)`. `properties` and `when` then receive a `Seen`.
    forbidden: functions that would do the exercise for the student, as "package.function".
    """

    name: str
    returns: Shape
    cases: Sequence[Case] | Callable[[], Iterable[Case]]
    hidden: Callable[[np.random.Generator], Iterable[Case]]
    hints: tuple[str, str, str]
    reference: Function | None = None
    properties: Function | None = None
    observe: Function | None = None
    forbidden: tuple[str, ...] = ()
    mistakes: list[Mistake] = field(default_factory=list)

    def __post_init__(self) -> None:
        if self.reference is None and self.properties is None:
            raise ValueError(f"Exercise {self.name!r} needs a reference, properties or both.")

    def mistake(self, explanation: str, *, when: Function | None = None) -> Callable[[F], F]:
        """Register the decorated wrong answer as a misconception.

        It is named when a student's results equal its results. Where a mistake can lead to
        many different results, `when(result, *args, **kwargs)` recognises its symptom instead.
        """

        def register(function: F) -> F:
            self.mistakes.append(Mistake(function.__name__, function, explanation, when))
            return function

        return register
