"""Checking an answer in the student's own process, where its code can be run again."""

from collections.abc import Callable
from typing import Any

from evalkit.exercises.judge import PRACTICE_SEED, Judge
from evalkit.exercises.spec import Exercise
from evalkit.exercises.verdict import Verdict


def check_answer(
    name: str,
    function: Any,
    find: Callable[[str], Exercise],
    *,
    seed: str = PRACTICE_SEED,
    hidden: bool = False,
    keep_arguments: bool = False,
) -> Verdict:
    """The verdict on an answer. `find` returns an exercise by its name, or raises LookupError."""
    verdict = Judge(find(name), seed).check(function, hidden=hidden)
    failing = []
    for earlier in verdict.uses:
        try:
            judge = Judge(find(earlier))
        except LookupError:
            continue
        if not judge.check(function.__globals__[earlier], hidden=False).passed:
            failing.append(earlier)
    return verdict.blaming(failing)
