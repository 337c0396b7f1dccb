"""The half of a check that runs beside the student's code: call it, and record what happened.

A record is plain data. It holds no expected value and no verdict.
"""

import contextlib
import copy
import io
import linecache
import opcode
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from types import CodeType, FrameType, FunctionType
from typing import Any

import numpy as np

from evalkit.exercises.plain import to_plain
from evalkit.exercises.spec import Case, Function

CallResult = dict[str, Any]
OnError = Callable[[BaseException], None]
MAX_PRINTED = 400
_UNWATCHED = contextlib.nullcontext()
_LOAD_GLOBAL = opcode.opmap["LOAD_GLOBAL"]


@dataclass(frozen=True)
class Probe:
    """How to call an answer."""

    cases: Sequence[Case]
    observe: Function | None = None
    forbidden: tuple[str, ...] = ()
    copies_arguments: bool = True  #: An answer may change what it is given.

    def for_one_use(self) -> "Probe":
        """A probe whose cases share no object, and which hands them to the answer as they are."""
        return replace(self, cases=[*map(copy.deepcopy, self.cases)], copies_arguments=False)

    def run(self, function: Any, on_error: OnError = lambda error: None) -> list[CallResult]:
        """One record for each case. Nothing reaches stdout or stderr.

        `on_error` is called with each exception that the answer raises.
        """
        if not callable(function):
            return [{"uncallable": to_plain(function)} for _ in self.cases]
        records: list[CallResult] = [{} for _ in self.cases]
        printed = TruncatingBuffer(MAX_PRINTED)
        with (
            quiet(),
            contextlib.redirect_stdout(printed),
            contextlib.redirect_stderr(TruncatingBuffer(0)),
        ):
            for case, record in zip(self.cases, records, strict=True):
                try:
                    self._call(function, case, record, watch=record is records[0])
                except (Exception, SystemExit) as error:
                    record["error"] = _explain(error, function)
                    on_error(error)
                if (text := printed.take()).strip():
                    record["printed"] = text
        if records and isinstance(function, FunctionType):
            records[0]["uses"] = _callees(function)
        return records

    def _call(self, function: Function, case: Case, record: CallResult, *, watch: bool) -> None:
        args, kwargs = case.args, case.kwargs
        if self.copies_arguments:
            args, kwargs = copy.deepcopy((args, kwargs))
        with _watch(self.forbidden, record) if watch and self.forbidden else _UNWATCHED:
            if self.observe is None:
                record["value"] = to_plain(function(*args, **kwargs))
            else:
                result, evidence = self.observe(function, *args, **kwargs)
                record.update(value=to_plain(result), evidence=to_plain(evidence))


def _reach(code: CodeType, names: dict[str, Any]) -> dict[str, Any]:
    """The global names that code can reach through the student's functions, with their values."""
    found: dict[str, Any] = {}
    waiting = [code]
    while waiting:
        code = waiting.pop()
        waiting += [const for const in code.co_consts if isinstance(const, CodeType)]
        for name in (names.keys() & _global_names(code)) - found.keys():
            value = found[name] = names[name]
            if isinstance(value, FunctionType) and value.__globals__ is names:
                waiting.append(value.__code__)
    return found


def _callees(function: FunctionType) -> list[str]:
    """The student's other functions that one refers to. `evalkit.rmse` is not their `rmse`."""
    reached = _reach(function.__code__, function.__globals__)
    return sorted(name for name, value in reached.items() if isinstance(value, FunctionType))


def _global_names(code: CodeType) -> set[str]:
    """The globals that code reads. `dis.get_instructions` would take longer than most checks."""
    steps = zip(code.co_code[::2], code.co_code[1::2], strict=True)
    return {code.co_names[argument >> 1] for step, argument in steps if step == _LOAD_GLOBAL}


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    """Silence warnings: nbgrader gives no points to a test cell that writes to stderr."""
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield


class TruncatingBuffer(io.StringIO):
    """Keeps the first `limit` characters that are written to it."""

    def __init__(self, limit: int) -> None:
        super().__init__()
        self.limit = limit

    def write(self, text: str) -> int:
        super().write(text[: self.limit + 1 - self.tell()])
        return len(text)

    def close(self) -> None:
        pass

    def text(self) -> str:
        kept = self.getvalue()
        return kept if len(kept) <= self.limit else kept[: self.limit] + " … (cut short)"

    def take(self) -> str:
        """The text so far. The buffer then starts afresh."""
        text = self.text()
        self.seek(0)
        self.truncate()
        return text


@contextlib.contextmanager
def _watch(forbidden: tuple[str, ...], record: CallResult) -> Iterator[None]:
    """Note a call of a forbidden function, under whatever name the student reaches it."""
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
    kind = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    found = {"type": kind, "message": str(error)[:300], "line": "", "in": ""}
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_globals is home or _module(frame) == "__main__":
            found["line"] = linecache.getline(frame.f_code.co_filename, number).strip()[:200]
            # The outermost function is the answer itself; only its callees are worth naming.
            inner = frame.f_code is not getattr(function, "__code__", None)
            found["in"] = frame.f_code.co_name if inner else ""
    return found
