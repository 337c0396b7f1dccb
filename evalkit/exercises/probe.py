"""The half of a check that runs beside the student's code: call it, and record what happened.

A record is plain data. It holds no expected value and no verdict.
"""

import contextlib
import copy
import io
import linecache
import sys
import traceback
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np

from evalkit.exercises.plain import to_plain
from evalkit.exercises.spec import Case, Function

Record = dict[str, Any]
MAX_PRINTED = 400


@dataclass(frozen=True)
class Probe:
    """How to call an answer."""

    cases: Sequence[Case]
    observe: Function | None = None
    forbidden: tuple[str, ...] = ()

    def run(self, function: Any) -> list[Record]:
        """One record for each case. Nothing reaches stdout or stderr."""
        if not callable(function):
            return [{"uncallable": to_plain(function)} for _ in self.cases]
        with quiet():
            return [
                self._record(function, case, self.forbidden if i == 0 else ())
                for i, case in enumerate(self.cases)
            ]

    def _record(self, function: Function, case: Case, forbidden: tuple[str, ...]) -> Record:
        args, kwargs = copy.deepcopy((case.args, case.kwargs))
        record: Record = {}
        printed = _Beginning()
        try:
            with (
                contextlib.redirect_stdout(printed),
                contextlib.redirect_stderr(_Beginning()),
                _watch(forbidden, record),
            ):
                if self.observe is None:
                    record["value"] = to_plain(function(*args, **kwargs))
                else:
                    result, evidence = self.observe(function, *args, **kwargs)
                    record.update(value=to_plain(result), evidence=to_plain(evidence))
        except (Exception, SystemExit) as error:
            record["error"] = _explain(error, function)
        if printed.getvalue().strip():
            record["printed"] = printed.getvalue()
        return record


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    """Silence warnings: nbgrader gives no points to a test cell that writes to stderr."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


class _Beginning(io.StringIO):
    """Keeps the beginning of what is written to it."""

    def write(self, text: str) -> int:
        super().write(text[: MAX_PRINTED - self.tell()])
        return len(text)


@contextlib.contextmanager
def _watch(forbidden: tuple[str, ...], record: Record) -> Iterator[None]:
    """Note a call of a forbidden function, under whatever name the student reaches it."""
    if not forbidden:
        yield
        return
    names = {name.rpartition(".")[2] for name in forbidden}

    def on_event(frame: FrameType, event: str, _: Any) -> None:
        if event == "call" and frame.f_code.co_name in names:
            module = _module(frame)
            name = f"{module.partition('.')[0]}.{frame.f_code.co_name}"
            caller = _module(frame.f_back) if frame.f_back else ""
            by_student = caller == __name__ or not caller.startswith("evalkit.")
            if name in forbidden and by_student and not module.startswith("evalkit.exercises"):
                record.setdefault("borrowed", name)

    previous = sys.getprofile()
    sys.setprofile(on_event)
    try:
        yield
    finally:
        sys.setprofile(previous)


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _explain(error: BaseException, function: Function) -> dict[str, str]:
    """The exception, with the last line of the student's own that led to it."""
    home = getattr(function, "__globals__", None)
    found = {"type": type(error).__name__, "message": str(error)[:300], "line": "", "in": ""}
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals is home or _module(frame) == "__main__":
            found["line"] = linecache.getline(frame.f_code.co_filename, number).strip()[:200]
            # The outermost function is the answer itself; only its callees are worth naming.
            inner = frame.f_code is not getattr(function, "__code__", None)
            found["in"] = frame.f_code.co_name if inner else ""
    return found
