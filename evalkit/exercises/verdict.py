"""The outcome of a check, and how it reads."""

import textwrap
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from evalkit.exercises.spec import Case, Seen

State = Literal["passed", "not yet", "not attempted"]
SIGNS = {"passed": "✓", "not yet": "✗", "not attempted": "○"}
_WIDTH = 84
_LONGEST = 12
_EXACT = 12  # Digits of an argument.


@dataclass(frozen=True)
class Verdict:
    """`findings` say what went wrong; `explanation` says why, if the mistake is a known one."""

    name: str
    state: State
    findings: tuple[str, ...] = ()
    mistake: str = ""
    explanation: str = ""
    uses: tuple[str, ...] = ()  #: The student's other functions that a failing answer calls.

    @property
    def passed(self) -> bool:
        return self.state == "passed"

    def blaming(self, failed: Collection[str]) -> "Verdict":
        """If the answer builds on one that has failed, point there instead of guessing a cause."""
        earlier = next((name for name in self.uses if name in failed and name != self.name), None)
        if earlier is None:
            return self
        advice = f"It builds on your `{earlier}`, which does not pass yet. Mend that first."
        return replace(self, findings=(*self.findings, advice), mistake="", explanation="")

    def __str__(self) -> str:
        lines = [f"{SIGNS[self.state]} {self.name}: {self.state}"]
        for paragraph in (*self.findings, self.explanation):
            for line in paragraph.splitlines():
                lines += textwrap.wrap(
                    line,
                    _WIDTH,
                    initial_indent="  ",
                    subsequent_indent="  ",
                    break_on_hyphens=False,
                )
        return "\n".join(lines)


def show(value: Any, digits: int = 6) -> str:
    """A value as one would type it, with long sequences cut short."""
    if isinstance(value, Seen):
        return show(value.result, digits)
    if isinstance(value, np.ndarray) and value.dtype.kind == "f" and digits < _EXACT:
        # Shapes read counts and labels as floats; show them as they were returned.
        whole = np.isfinite(value).all() and (value % 1 == 0).all() and (abs(value) < 1e9).all()
        return show((value.astype(int) if whole else value).tolist(), digits)
    if isinstance(value, np.ndarray | np.generic):
        return show(value.tolist(), digits)
    if isinstance(value, float):
        return repr(float(f"{value:.{digits}g}"))
    if isinstance(value, list | tuple):
        items = [show(item, digits) for item in value[:_LONGEST]]
        if len(value) > _LONGEST:
            items[_LONGEST // 2 :] = [f"… {len(value)} in all"]
        return ("[{}]" if isinstance(value, list) else "({})").format(", ".join(items))
    if isinstance(value, dict):
        return "{" + ", ".join(f"{show(k)}: {show(v, digits)}" for k, v in value.items()) + "}"
    if isinstance(value, str):
        return f'"{value[:80]}"'
    return getattr(value, "__name__", None) or textwrap.shorten(repr(value), 80)


def show_call(name: str, case: Case) -> str:
    """The call of a case, in a form that a student can run if it is short."""

    def argument(value: Any) -> str:
        text = show(value, _EXACT)
        return f"np.array({text})" if isinstance(value, np.ndarray) else text

    named = [f"{key}={argument(value)}" for key, value in case.kwargs.items()]
    return f"{name}({case.shown or ', '.join([*map(argument, case.args), *named])})"
