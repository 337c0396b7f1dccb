"""What a student calls from a notebook."""

import os
import textwrap
from collections import Counter
from pathlib import Path
from typing import Any

from evalkit import content
from evalkit.exercises import registry
from evalkit.exercises.judge import PRACTICE_SEED, Judge
from evalkit.exercises.verdict import Verdict

_hints_given: Counter[str] = Counter()
_failed: set[str] = set()


class CheckFailed(AssertionError):
    """An answer does not pass yet. Jupyter shows the verdict in place of a traceback."""

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(f'{verdict}\n  Stuck? hint("{verdict.name}")')
        self.verdict = verdict

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def _course() -> Path | None:
    folder = os.environ.get(registry.COURSE_VARIABLE)
    return Path(folder) if folder else None


def check(name: str, function: Any, *, hidden: bool = False) -> None:
    """Try your function on the exercise's cases; raise CheckFailed unless it passes."""
    course = _course()
    seed = registry.course_seed(course) if course and hidden else PRACTICE_SEED
    verdict = Judge(registry.find(name, course), seed).check(function, hidden=hidden)
    if not verdict.passed:
        _failed.add(name)
        raise CheckFailed(verdict.blaming(_failed))
    _failed.discard(name)
    print(f"{verdict} the hidden cases too" if hidden else verdict)


def hint(name: str) -> None:
    """Show one more of the exercise's three hints: a nudge, the idea, the outline."""
    hints = registry.find(name, _course()).hints
    _hints_given[name] = min(_hints_given[name] + 1, len(hints))
    for number, text in enumerate(hints[: _hints_given[name]], 1):
        print(textwrap.fill(f"Hint {number} of {len(hints)}: {text}", 84, subsequent_indent="  "))
    if _hints_given[name] < len(hints):
        print(f'Run hint("{name}") again for the next one.')
    elif content.worked_answer(name) is not None:
        print(f'Still stuck? solution("{name}") shows a worked solution.')


def solution(name: str) -> None:
    """Show the worked solution to an exercise."""
    registry.find(name, _course())
    _reveal(name, "```python\n{}\n```")


def model_answer(number: str) -> None:
    """Show the model answer and rubric of a written question, such as `model_answer("1.2")`."""
    _reveal(f"Question {number}", "{}")


def _reveal(key: str, form: str) -> None:
    from IPython.display import Markdown, display

    if not content.has_solutions():
        print("This copy of the course comes without solutions. Your instructor has them.")
    elif (answer := content.worked_answer(key)) is None:
        raise LookupError(f"The lessons have no {key}.")
    else:
        display(Markdown(form.format(answer)))
