"""Deciding whether an answer fails because it calls another answer, which is wrong."""

import contextlib
import inspect
from collections.abc import Callable, Iterable
from types import FunctionType
from typing import Any

from evalkit.exercises.judge import Judge
from evalkit.exercises.probe import CallResult, Probe
from evalkit.exercises.spec import Exercise, Function
from evalkit.exercises.trial import Trial


class EarlierAnswers:
    """Checks the answers to other exercises that one answer calls, as they are now."""

    def __init__(
        self,
        function: Function,
        judge: Judge,
        find: Callable[[str], Exercise],
        run: Callable[[Probe, Function], list[CallResult]],
    ) -> None:
        self.function, self.judge, self.find, self.run = function, judge, find, run
        self.passing: list[Function] = []  #: Those that `to_blame` found right on all cases.

    def to_blame(self, names: Iterable[str], shown: Trial) -> list[str]:
        """The functions that fail their own check, and make a difference to the failed case."""
        culprits = []
        for name in names:
            helper = self.function.__globals__[name]
            if helper is self.function or name == self.judge.exercise.name:
                continue
            try:
                judge = Judge(self.find(name))
            except LookupError:
                continue
            records = self.run(judge.probe(hidden=True), helper)
            if len(records) < len(judge.cases) or not _takes_its_arguments(helper, judge):
                continue
            if judge.passes(records):
                self.passing.append(helper)
            elif not judge.passes(records[: len(judge.visible)]) and self._matters(
                name, judge, shown
            ):
                culprits.append(name)
        return culprits

    def _matters(self, name: str, judge: Judge, shown: Trial) -> bool:
        """Whether the failed case turns out differently with the reference as the helper."""
        if judge.exercise.reference is None:
            return True
        reference = _reference_as(self.function.__globals__[name], judge)
        probe = Probe([shown.case], self.judge.exercise.observe)
        outcomes = (
            self.run(probe, f)
            for f in (self.function, _with_global(self.function, name, reference))
        )
        return len({repr([(r.get("value"), "error" in r) for r in rs]) for rs in outcomes}) > 1


def _takes_its_arguments(helper: Function, judge: Judge) -> bool:
    """A helper can have an exercise's name by chance, such as `precision(tp, fp)`."""
    case = judge.visible[0]
    with contextlib.suppress(TypeError):
        return bool(
            judge.exercise.observe or inspect.signature(helper).bind(*case.args, **case.kwargs)
        )
    return False


def _reference_as(helper: Function, judge: Judge) -> Function:
    """The exercise's reference, taking its arguments in whatever way the helper does."""
    reference, keywords = judge.exercise.reference, list(judge.visible[0].kwargs)

    def call(*args: Any, **kwargs: Any) -> Any:
        assert reference is not None
        values = list(inspect.signature(helper).bind(*args, **kwargs).arguments.values())
        count = len(values) - len(keywords)
        return reference(*values[:count], **dict(zip(keywords, values[count:], strict=True)))

    return call


def _with_global(function: Function, name: str, value: Any) -> Function:
    """A copy of a function, and of the student's others, in which one global has this value."""
    home = function.__globals__
    space = dict(home)

    def rebound(f: Function) -> Function:
        twin = FunctionType(f.__code__, space, None, f.__defaults__, f.__closure__)
        twin.__kwdefaults__ = f.__kwdefaults__
        return twin

    own = {k: v for k, v in home.items() if isinstance(v, FunctionType) and v.__globals__ is home}
    space |= {key: rebound(f) for key, f in own.items()} | {name: value}
    return rebound(function)
