"""Checking an answer in the student's own process, where its code can be read and run again."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from evalkit._limits import CHECK_MEMORY_MB, CHECK_SECONDS
from evalkit.exercises.judge import PRACTICE_SEED, Judge
from evalkit.exercises.probe import CallResult, Probe, quiet
from evalkit.exercises.repair import reading, wording
from evalkit.exercises.repair.earlier import EarlierAnswers
from evalkit.exercises.repair.edits import Slip
from evalkit.exercises.repair.program import Program
from evalkit.exercises.repair.reading import Remark
from evalkit.exercises.repair.search import Repair, Search
from evalkit.exercises.repair.variants import only_computes, random_state_kept
from evalkit.exercises.spec import Exercise, Function
from evalkit.exercises.trial import Trial, simplest_failure
from evalkit.exercises.verdict import Cause, Source, Verdict
from evalkit.exercises.watchdog import Stop, Watchdog

Find = Callable[[str], Exercise]
#: The time for finding a cause. With the watchdog's delay, that takes at most two seconds.
DIAGNOSIS_SECONDS = 1.6
#: The share of that time for finding the line, when the cause is known already.
_SHARE_FOR_THE_LINE = 0.3
#: Causes that describe the failure well. Further findings do not replace them.
_DESCRIPTIVE = Cause.EXCEPTION, Cause.NO_RESULT, Cause.WRONG_SHAPE, Cause.MISCONCEPTION
_STOPS = {
    Stop.TIME: "It was stopped after {seconds:g} seconds, which is also the grader's limit.",
    Stop.MEMORY: f"It was stopped because it had filled {CHECK_MEMORY_MB} MB of memory.",
    Stop.INTERRUPT: "You stopped the check before your function had finished.",
}
_log = logging.getLogger(__name__)


def check_answer(
    name: str,
    function: Any,
    find: Find,
    *,
    seed: str = PRACTICE_SEED,
    hidden: bool = False,
    keep_arguments: bool = False,
) -> Verdict:
    """The verdict on an answer. `find` returns an exercise by its name, or raises LookupError."""
    try:
        judge = Judge(find(name), seed, keep_arguments=keep_arguments)
        probe = judge.probe(hidden=hidden)
        with Watchdog(CHECK_SECONDS) as watchdog:
            records = probe.run(function, watchdog=watchdog)
        if "stopped" in records[-1]:
            return _stopped(judge, function, records)
        if judge.passes(records):
            return Verdict(name, "passed")
        return judge.refusal(records) or _Diagnosis(judge, function, find).run(records, hidden)
    except KeyboardInterrupt:
        explanation = "You stopped the check. Run this cell again for a verdict."
        return Verdict(name, "not yet", explanation=explanation, cause=Cause.INTERRUPTED)


def _stopped(judge: Judge, function: Any, records: list[CallResult]) -> Verdict:
    stop = records[-1]["stopped"]
    verdict = judge.report(judge.trial(len(records) - 1, records[-1]))
    explanation = _STOPS[stop["reason"]].format(seconds=CHECK_SECONDS)
    program = Program.of(function)
    if found := program and reading.running_loop(program, stop["stack"]):
        source, is_while_loop = found
        verdict = replace(verdict, source=source)
        explanation += (
            f" It was in the `while` loop in line {source.marked}. Does every round bring that "
            "loop nearer to its end?"
            if is_while_loop
            else f" It was running line {source.marked}."
        )
    cause = Cause.INTERRUPTED if stop["reason"] is Stop.INTERRUPT else Cause.TIME_LIMIT
    return replace(verdict, explanation=explanation, cause=cause)


class _Diagnosis:
    """Looks for the cause of one failure, within the time for that."""

    def __init__(self, judge: Judge, function: Function, find: Find) -> None:
        self.judge, self.function, self.find = judge, function, find
        self.watchdog = Watchdog(DIAGNOSIS_SECONDS)

    def run(self, records: list[CallResult], hidden: bool) -> Verdict:
        with self.watchdog, random_state_kept(), quiet():
            further = self._finished(self.judge.further_probe(len(records)), self.function)
            trials = self.judge.trials(records + further)
            verdict = self.judge.verdict_on(trials, hidden=hidden)
            try:
                return self._from_code(verdict, trials)
            except Exception:
                _log.exception("Could not examine the code of %s.", verdict.name)
                return verdict

    def _finished(self, probe: Probe, function: Function) -> list[CallResult]:
        """The records of the calls that end in time."""
        records = probe.run(function, watchdog=self.watchdog)
        return [record for record in records if "stopped" not in record]

    def _from_code(self, verdict: Verdict, trials: list[Trial]) -> Verdict:
        shown = simplest_failure(trials)
        earlier = EarlierAnswers(self.function, self.judge, self.find, self._finished)
        if culprits := earlier.to_blame(verdict.uses, shown):
            return verdict.blaming(culprits)
        if (program := Program.of(self.function)) is None:
            return verdict
        for helper in earlier.passing:
            program.trust(helper)
        if verdict.cause is Cause.CHANGED_ARGUMENT:
            observe = self.judge.exercise.observe
            changing = reading.changing_line(program, observe, shown.case, self.watchdog)
            return replace(verdict, source=changing)
        if verdict.source:
            verdict = replace(verdict, source=reading.raising_line(program, shown.record["error"]))
        repair = self._repair(program, trials, thorough=verdict.cause is not Cause.MISCONCEPTION)
        if verdict.cause is Cause.MISCONCEPTION:
            if not self._is_known_exactly(verdict.mistake):
                remarks = self._remarks(program, verdict, repair)
                verdict = _with_remarks(verdict, remarks, marks_the_line=False)
            return _with_line(verdict, repair)
        remarks = self._remarks(program, verdict, repair)
        # An unusual or partial repair may only make up for the mistake that is known.
        if repair and not repair.edits[0].is_plain and (remarks or verdict.cause in _DESCRIPTIVE):
            repair = None
        if repair and not repair.is_complete and verdict.cause in _DESCRIPTIVE:
            repair = None
        verdict = _with_remarks(verdict, remarks, marks_the_line=repair is None)
        return _with_repair(verdict, repair, program) if repair else verdict

    def _remarks(self, program: Program, verdict: Verdict, repair: Repair | None) -> list[Remark]:
        """What reading the code shows. The less a remark proves, the more it must be needed."""
        remarks = [*reading.ignored_inputs(program), *reading.kept_between_calls(program)]
        if repair is None:
            remarks += reading.overwritten(program)
            if self.judge.exercise.properties is None:
                remarks += reading.chance(program)
            if not (remarks or verdict.explanation):
                remarks += reading.wasted_work(program)
        return remarks

    def _is_known_exactly(self, name: str) -> bool:
        """Whether the answer's results equal a known mistake's, so that it needs no more words."""
        return any(m.name == name and m.when is None for m in self.judge.exercise.mistakes)

    def _repair(self, program: Program, trials: list[Trial], *, thorough: bool) -> Repair | None:
        if len(trials) < len(self.judge.cases) or not only_computes(program):
            return None
        deadline = self.watchdog.deadline
        if not thorough:
            deadline = min(deadline, time.perf_counter() + _SHARE_FOR_THE_LINE * DIAGNOSIS_SECONDS)
        return Search(program, self.judge, trials, self.watchdog, deadline).run(thorough=thorough)


def _superseded(verdict: Verdict, cause: Cause, explanation: str) -> Verdict:
    """Give a better cause. The earlier one stays as a finding, unless it was a guess."""
    is_fact = verdict.explanation and verdict.cause is not Cause.SYMPTOM
    findings = (*verdict.findings, verdict.explanation) if is_fact else verdict.findings
    return replace(verdict, findings=findings, mistake="", explanation=explanation, cause=cause)


def _with_remarks(verdict: Verdict, remarks: list[Remark], *, marks_the_line: bool) -> Verdict:
    sentences = [remark.text for remark in remarks]
    if not remarks or verdict.raised or verdict.cause in _DESCRIPTIVE:
        return replace(verdict, findings=(*verdict.findings, *sentences))
    verdict = _superseded(verdict, Cause.CODE, " ".join(sentences))
    return replace(verdict, source=remarks[0].source) if marks_the_line else verdict


def _with_line(verdict: Verdict, repair: Repair | None) -> Verdict:
    """Mark the line of a known mistake, if the search points to one place without doubt."""
    if repair is None or repair.rival or repair.only_part:
        return verdict
    (edit,) = repair.edits
    # To use other values in one place can undo a mistake that was made where they were set.
    uses_other_values = edit.advice in (Slip.ORDER, Slip.VARIABLE) or edit.quantity
    if not edit.is_plain or edit.places > 1 or uses_other_values:
        return verdict
    return replace(verdict, source=_source(repair))


def _source(repair: Repair) -> Source:
    first = min(repair.edits, key=wording.marked_line)
    return first.definition.source(wording.marked_line(first))


def _with_repair(verdict: Verdict, repair: Repair, program: Program) -> Verdict:
    source, text = _source(repair), wording.describe(repair, program)
    if verdict.raised and verdict.source and verdict.source != source:
        # The explanation of an exception speaks of "this line", which is no longer the marked one.
        finding = f"The exception came from line {verdict.source.marked}."
        verdict = replace(verdict, findings=(*verdict.findings, finding), explanation="")
    elif verdict.cause in _DESCRIPTIVE:
        return replace(verdict, explanation=f"{verdict.explanation} {text}", source=source)
    return replace(_superseded(verdict, Cause.REPAIR, text), source=source)
