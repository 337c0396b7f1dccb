"""The half of a check that needs no student code: turn a probe's records into a verdict."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evalkit.exercises.plain import describe
from evalkit.exercises.probe import CallResult, Probe, quiet
from evalkit.exercises.shapes import WrongShape, same
from evalkit.exercises.spec import Case, Exercise, Flaw, Function, Mistake, Seen
from evalkit.exercises.verdict import Verdict, show, show_call

PRACTICE_SEED = "practice"
UNUSABLE = "The check could not use this result. Compare it with what the task asks for."
_NOTHING = object()


@dataclass(frozen=True)
class _Failure:
    """One failed case. `general` describes it without giving the case away."""

    index: int
    findings: tuple[str, ...]
    general: str = ""


class Judge:
    """Judges any number of answers to one exercise under one course seed.

    Its cases are the visible ones, followed by the hidden ones.
    """

    def __init__(self, exercise: Exercise, seed: str = PRACTICE_SEED) -> None:
        self.exercise = exercise
        self._seed = seed
        self._expected: dict[int, Any] = {}
        self._behaviour: dict[tuple[str, int], CallResult] = {}

    @cached_property
    def visible(self) -> list[Case]:
        cases = self.exercise.cases
        with quiet():
            return list(cases() if callable(cases) else cases)

    @cached_property
    def cases(self) -> list[Case]:
        digest = hashlib.sha256(f"{self._seed}/{self.exercise.name}".encode()).digest()
        with quiet():
            hidden = list(self.exercise.hidden(np.random.default_rng(list(digest))))
        return self.visible + hidden

    def probe(self, *, hidden: bool) -> Probe:
        cases = self.cases if hidden else self.visible
        return Probe(cases, self.exercise.observe, self.exercise.forbidden)

    def check(self, function: Any, *, hidden: bool) -> Verdict:
        """Probe and judge in this process."""
        records = self.probe(hidden=hidden).run(function)
        verdict = self.verdict(records, hidden=hidden)
        if verdict.mistake and not hidden:
            # A few tiny cases can agree with a misconception by chance, so ask for more evidence.
            records += Probe(self.cases[len(records) :], self.exercise.observe).run(function)
            verdict = self.verdict(records, hidden=False)
        return verdict

    def verdict(self, records: Sequence[CallResult], *, hidden: bool) -> Verdict:
        """Only visible cases count unless `hidden`. All records help to name the mistake."""
        name = self.exercise.name
        if refusal := self._refusal(records):
            return refusal
        with quiet():
            failures = [f for i, record in enumerate(records) if (f := self._failure(i, record))]
            visible = [f for f in failures if f.index < len(self.visible)]
            if not (failures if hidden else visible):
                return Verdict(name, "passed")
            first = min(visible or failures, key=lambda f: _simplicity(self._case(f.index)))
            mistake = self._diagnose(records, {f.index for f in failures}, first.index)
        case = self._case(first.index)
        if visible:
            findings = first.findings
        else:
            when = f"when {case.about}" if case.about else "on other inputs of the same kind"
            findings = (f"It passes the visible cases, but fails {when}.", first.general)
        named = (mistake.name, mistake.explanation) if mistake else ("", "")
        uses = tuple(records[0].get("uses", ()))
        call, condition = (show_call(name, case), case.about) if visible else ("", "")
        return Verdict(name, "not yet", findings, *named, uses, call=call, condition=condition)

    def _case(self, index: int) -> Case:
        return self.visible[index] if index < len(self.visible) else self.cases[index]

    def _refusal(self, records: Sequence[CallResult]) -> Verdict | None:
        """The verdict on something that is not an answer of the student's own."""
        name, first = self.exercise.name, records[0]
        if "uncallable" in first:
            finding = (
                f"`{name}` is {describe(first['uncallable'])}, not a function. Has another "
                "line reused the name? Run the answer cell again."
            )
            return Verdict(name, "not yet", (finding,))
        error = first.get("error", {})
        if error.get("type") == "NotImplementedError":
            if error["in"] in ("", name):
                finding = "Put your code in place of the `raise` line, and run that cell."
                return Verdict(name, "not attempted", (finding,))
            finding = f"It calls `{error['in']}`, which is not written yet. Finish that first."
            return Verdict(name, "not yet", (finding,))
        if "borrowed" in first:
            package, _, function = first["borrowed"].partition(".")
            explanation = (
                f"Your answer hands the work to {package}'s `{function}`. That is the thing to "
                "do in a project, but this exercise asks you to compute it yourself. "
                "Your own earlier functions are welcome."
            )
            return Verdict(name, "not yet", (), "borrowed_answer", explanation)
        return None

    def _read(self, record: CallResult) -> Any:
        value = self.exercise.returns.read(record["value"])
        return Seen(value, record["evidence"]) if self.exercise.observe else value

    def _value(self, record: CallResult) -> Any:
        try:
            return self._read(record)
        except (KeyError, WrongShape, OverflowError):
            return _NOTHING

    def _run(self, function: Function, index: int) -> CallResult:
        return Probe([self._case(index)], self.exercise.observe).run(function)[0]

    def _expectation(self, reference: Function, index: int) -> Any:
        if index not in self._expected:
            record = self._run(reference, index)
            if "error" in record:
                raise RuntimeError(f"The reference of {self.exercise.name} failed: {record}")
            self._expected[index] = self.exercise.returns.read(record["value"])
        return self._expected[index]

    def _failure(self, index: int, record: CallResult) -> _Failure | None:
        if error := record.get("error"):
            line = f"\nYour line: {error['line']}" if error["line"] else ""
            raised = f"raised {error['type']}: {error['message']}{line}"
            return _Failure(index, (raised, *_printed(record)), f"It raised {error['type']}.{line}")
        if record["value"] is None:
            advice = (
                "It printed something but returned None. A check sees only what comes after "
                "`return`, not what is printed."
                if "printed" in record
                else "It returned None. Does every path through the function end in `return`?"
            )
            return _Failure(index, (advice,), advice)
        try:
            value = self._read(record)
        except WrongShape as wrong:
            finding = f"{wrong.where} is {wrong.found}, but the task asks for {wrong.wanted}."
            general = f"The task asks for {self.exercise.returns.wanted}."
            return _Failure(index, (finding[0].upper() + finding[1:],), general)
        except OverflowError:
            return _Failure(index, (UNUSABLE,))
        if findings := self._faults(index, value):
            return _Failure(index, (*findings, *_printed(record)))
        return None

    def _faults(self, index: int, value: Any) -> tuple[str, ...]:
        exercise, case = self.exercise, self._case(index)
        if exercise.properties is not None:
            try:
                exercise.properties(value, *case.args, **case.kwargs)
            except Flaw as flaw:
                return f"gave {show(value)}.", str(flaw)
            except (ArithmeticError, LookupError, TypeError, ValueError):
                return f"gave {show(value)}.", UNUSABLE
        if exercise.reference is not None:
            result = value.result if exercise.observe else value
            expected = self._expectation(exercise.reference, index)
            if not same(result, expected):
                return _difference(result, expected)
        return ()

    def _diagnose(
        self, records: Sequence[CallResult], failed: set[int], first: int
    ) -> Mistake | None:
        """The misconception that the answer behaves like.

        It must agree on every ordinary case, and on the edge cases of the kind that is being
        reported. Other edge cases only break ties, since an answer can hold two mistakes.
        """
        kinds = ("", self._case(first).about)
        focus = [i for i in range(len(records)) if self._case(i).about in kinds]
        focus.sort(key=lambda i: i != first)
        only_errors = all("error" in record for record in records)

        def agrees(mistake: Mistake, i: int) -> bool:
            if mistake.when is not None:
                return i not in failed or self._has_symptom(mistake.when, i, records[i])
            if (mistake.name, i) not in self._behaviour:
                self._behaviour[mistake.name, i] = self._run(mistake.function, i)
            return self._alike(records[i], self._behaviour[mistake.name, i], only_errors)

        matches = [m for m in self.exercise.mistakes if all(agrees(m, i) for i in focus)]
        if len(matches) > 1:
            matches.sort(
                key=lambda m: (m.when is not None, -sum(agrees(m, i) for i in range(len(records))))
            )
        return matches[0] if matches else None

    def _has_symptom(self, when: Function, index: int, record: CallResult) -> bool:
        value, case = self._value(record), self._case(index)
        try:
            return value is not _NOTHING and bool(when(value, *case.args, **case.kwargs))
        except (ArithmeticError, LookupError, TypeError, ValueError):
            return False

    def _alike(self, theirs: CallResult, known: CallResult, only_errors: bool) -> bool:
        if "error" in theirs or "error" in known:
            # With no results to go by, the type of an exception is too little evidence.
            keys = ("type", "message") if only_errors else ("type",)
            return all(
                theirs.get("error", {}).get(k) == known.get("error", {}).get(k) for k in keys
            )
        a, b = self._value(theirs), self._value(known)
        if a is _NOTHING or b is _NOTHING:
            return a is b and same(theirs["value"], known["value"])
        return same(a, b)


def _simplicity(case: Case) -> tuple[bool, int]:
    """Ordinary cases come before edge cases, and small ones before large."""
    values = (*case.args, *case.kwargs.values())
    sized = [v for v in values if isinstance(v, list | tuple) or getattr(v, "shape", None)]
    return bool(case.about), sum(map(len, sized))


def _printed(record: CallResult) -> tuple[str, ...]:
    return (f"It printed: {record['printed'].strip()}",) if "printed" in record else ()


def _difference(result: Any, expected: Any) -> tuple[str, ...]:
    digits = 6 if show(result) != show(expected) else 9
    finding = f"gave {show(result, digits)}; expected {show(expected, digits)}."
    if isinstance(result, float) and any(result == round(expected, n) != 0 for n in (2, 3, 4, 5)):
        return finding, "That is the right value, rounded. Round only when you print."
    if show(result, digits) == show(expected, digits) and isinstance(result, list | np.ndarray):
        i = next(i for i in range(len(result)) if not same(result[i], expected[i]))
        return finding, f"Item {i} is {show(result[i])}; expected {show(expected[i])}."
    return (finding,)
