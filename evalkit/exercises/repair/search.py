"""Searching for a small edit that makes an answer pass."""

import ast
import contextlib
import copy
import itertools
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from evalkit.exercises.judge import Judge
from evalkit.exercises.probe import CallResult, Probe, silenced
from evalkit.exercises.repair import candidates
from evalkit.exercises.repair.edits import COMMON, LIKELY, RARE, Edit, Kind, Scope, Slip
from evalkit.exercises.repair.program import Program
from evalkit.exercises.repair.variants import TooSlow, Variants, call, random_state_kept
from evalkit.exercises.shapes import Tuple, same
from evalkit.exercises.spec import Case, Function
from evalkit.exercises.trial import Fault, Trial, simplest_failure
from evalkit.exercises.watchdog import Stopped, Watchdog

#: A copy may take this many seconds for a call, plus a multiple of what the answer takes.
_QUICK_SECONDS, _SLOWER_BY = 0.01, 4
#: A copy that was too slow for that, or that has passed a case, may take this long.
_PATIENT_SECONDS = 0.4
#: Edits that cost up to this much more than a repair are tried too, to find rivals.
_RIVAL_COST = 0.5
_MOST_PAIRED_EDITS, _MOST_OF_A_KIND = 70, 12
_SCALING = Slip.POWER, Slip.FACTOR, Slip.LOGARITHM


@dataclass(frozen=True)
class Repair:
    """Edits that together make an answer pass, or pass in part."""

    edits: tuple[Edit, ...]
    only_ordinary: bool = False  #: Whether edge cases, which failed before, still fail.
    only_part: str = ""  #: The one part of the result that becomes right, if not all do.
    rival: Edit | None = None  #: An edit of other code that does as well.

    @property
    def is_complete(self) -> bool:
        return not (self.only_ordinary or self.only_part)


class _OutOfTime(Exception):
    pass


class Search:
    """Tries edits of a program until `deadline`. `trials` are the program's own."""

    def __init__(
        self,
        program: Program,
        judge: Judge,
        trials: list[Trial],
        watchdog: Watchdog,
        deadline: float,
    ) -> None:
        self.program, self.judge, self.trials = program, judge, trials
        self.watchdog, self.deadline = watchdog, deadline
        self.shown = simplest_failure(trials)
        self.variants = Variants(program)
        self.best: Repair | None = None
        self._probe = Probe((), judge.exercise.observe, (), judge.keep_arguments)
        self._allowance = _PATIENT_SECONDS
        self._case = self.shown.case  #: The one that is running.
        self._quantities: dict[tuple[Case, str], Any] = {}
        self._judged: dict[str, Trial] = {}
        self._promising: set[Edit] = set()  #: Edits that could be one of two that are needed.
        self._too_slow: list[Edit] = []
        self._repeats = 1

    def run(self, *, thorough: bool) -> Repair | None:
        """The most plausible repair. Unless `thorough`, only the usual slips are looked for."""
        with random_state_kept(), silenced(), contextlib.suppress(_OutOfTime, Stopped):
            if self._copy_fails_too():
                self._search(thorough)
        return self.best

    def _search(self, thorough: bool) -> None:
        edits = self._edits()
        usual = [edit for edit in edits if edit.cost <= RARE]
        self._try_singly(usual)
        if thorough and self.best is None:
            self._allowance, quick = _PATIENT_SECONDS, self._allowance
            self._try_singly(self._too_slow[:3])
            self._allowance = quick
        if thorough and self.best is None:
            self._try_singly(edits[len(usual) :])
        if thorough and not self._is_done():
            self._try_pairs(self._pairs([edit for edit in usual if edit.is_plain]))

    def _pairs(self, plain: list[Edit]) -> Iterable[tuple[Edit, Edit]]:
        """Two independent slips, or one slip that is made twice in different words."""
        if self.best:  # One mistake is found, and another may be the only one left.
            return ((self.best.edits[0], e) for e in plain) if self.best.only_part else ()
        if self.judge.exercise.reference is None:  # Many results pass, so two edits may by luck.
            plain = [edit for edit in plain if edit.cost < LIKELY + 0.3]
        counts = Counter(edit.advice for edit in plain)
        rare_kinds = [edit for edit in plain if counts[edit.advice] <= _MOST_OF_A_KIND]
        twins = (p for p in itertools.combinations(rare_kinds, 2) if p[0].advice == p[1].advice)
        hopeful = [edit for edit in plain if edit in self._promising]
        others = itertools.combinations(hopeful[:_MOST_PAIRED_EDITS], 2)
        rank = {edit: position for position, edit in enumerate(plain)}
        return sorted({*twins, *others}, key=lambda p: (p[0].cost + p[1].cost, *map(rank.get, p)))

    def _is_done(self) -> bool:
        return self.best is not None and self.best.is_complete

    def _copy_fails_too(self) -> bool:
        """Run an unedited copy. If that passes, any edit would seem to be a repair."""
        start, first = time.thread_time(), self._on_shown(self._build(()))
        self._allowance = _QUICK_SECONDS + _SLOWER_BY * (time.thread_time() - start)
        second = self._on_shown(self._build(()))
        if first is None or second is None:
            return False
        if repr(first.record) != repr(second.record):
            self._repeats = 3  # The answer is random, so a useless edit can pass by luck.
        self.shown = first
        return bool(first.fault and second.fault)

    def _edits(self) -> list[Edit]:
        kinds = self._observe_kinds()
        exercise = self.judge.exercise
        quantities = {phrase: Kind.of(self._quantity(phrase)) for phrase in exercise.quantities}
        expected = (
            t.expected if isinstance(exercise.returns, Tuple) else [t.expected] for t in self.trials
        )
        words = {v for values in expected for v in values or () if isinstance(v, str)}
        words |= {a for t in self.trials if t.is_visible for a in t.case.args if type(a) is str}
        only_evaluated = self.shown.fault is not Fault.EXCEPTION
        edits = []
        for definition in self.program.suspects:
            scope = Scope(definition, self.variants.parents, kinds, sorted(words))
            for edit in candidates.edits(scope, quantities, only_evaluated=only_evaluated):
                edit.cost += candidates.HELPER_COST * (definition is not self.program.answer)
                # Where many results pass, to scale a value at each use may find one by luck.
                if exercise.reference or edit.places == 1 or edit.advice not in _SCALING:
                    edits.append(edit)
        return sorted(edits, key=lambda edit: edit.cost)

    def _observe_kinds(self) -> dict[ast.AST, Kind]:
        """Run a copy that notes what kind of value each expression has."""
        sites = [site for d in self.program.suspects for site in candidates.sites(d)]
        kinds: dict[ast.AST, Kind] = {}
        types: set[tuple[int, type]] = set()

        def see(number: int, value: Any) -> Any:
            if (number, type(value)) not in types:
                types.add((number, type(value)))
                kinds[sites[number]] = kinds.get(sites[number], Kind(0)) | Kind.of(value)
            return value

        changes = {site: call("<see>", ast.Constant(i), site) for i, site in enumerate(sites)}
        function = self.variants.build(changes, {"<see>": see})
        failed = [trial.index for trial in self.trials if trial.fault and trial.is_visible]
        is_quick = self._allowance < 2 * _QUICK_SECONDS
        for index in dict.fromkeys([self.shown.index, *(failed if is_quick else ())]):
            self._call(function, self.judge, index, self._allowance)
        return kinds

    def _try_singly(self, edits: Iterable[Edit]) -> None:
        for edit in edits:
            if self.best and self._is_done():
                first = self.best.edits[0]
                if self.best.rival or edit.cost > first.cost + _RIVAL_COST:
                    return
                if (
                    _could_rival(edit, first)
                    and (other := self._try((edit,)))
                    and other.is_complete
                ):
                    self.best = Repair(self.best.edits, rival=edit)
            elif (repair := self._try((edit,))) and (self.best is None or repair.is_complete):
                self.best = repair
                if repair.is_complete:
                    self.best = Repair((self._without_idle_changes(edit),))

    def _try_pairs(self, pairs: Iterable[tuple[Edit, Edit]]) -> None:
        for first, second in pairs:
            # Two edits of one expression would rewrite it, and say nothing about a slip in it.
            if first.reach.isdisjoint(second.reach):
                repair = self._try((first, second))
                if repair and repair.is_complete:
                    self.best = repair
                    return

    def _without_idle_changes(self, edit: Edit) -> Edit:
        """Narrow a repeated edit to the places where it is needed."""
        for place in list(edit.changes) if edit.places > 1 else ():
            if rest := {old: new for old, new in edit.changes.items() if old is not place}:
                at = next(iter(rest))
                around = self.variants.parents[at]
                fewer = replace(edit, at=at, around=around, changes=rest, places=len(rest))
                if (repair := self._try((fewer,))) and repair.is_complete:
                    edit = fewer
        return edit

    def _try(self, edits: tuple[Edit, ...]) -> Repair | None:
        if (function := self._build(edits)) is None:
            return None
        trial = self._on_shown(function)
        if trial is None:
            self._too_slow += edits[:1]
            return None
        could_be_half = trial.value is not None or edits[0].cost < COMMON + 0.3
        if len(edits) == 1 and could_be_half and trial is not self.shown:
            self._promising.update(edits)
        # Passing only in part is weak evidence: it takes a plain edit, and exact results.
        is_exact = self.judge.exercise.reference is not None
        in_part = is_exact and self.best is None and len(edits) == 1 and edits[0].is_plain
        if trial.fault is None:
            return self._confirm(function, edits, in_part)
        if in_part and (part := self._mended_part(function, trial)):
            return Repair(edits, only_part=part)
        return None

    def _confirm(self, function: Function, edits: tuple[Edit, ...], in_part: bool) -> Repair | None:
        """Try a copy that has passed one case on all the others, and on fresh ones."""
        still_failing = set()
        for before in sorted(self.trials, key=lambda trial: not trial.is_ordinary):
            if not self._passes(function, self.judge, before.index):
                # An answer can hold a second mistake, which shows only in an edge case.
                if before.is_ordinary or not (in_part and self.shown.is_ordinary and before.fault):
                    return None
                still_failing.add(before.case.about)
        fresh = self._fresh_judge
        for index in range(len(fresh.visible), len(fresh.cases)):
            is_excused = still_failing and fresh.cases[index].about
            if not is_excused and not self._passes(function, fresh, index):
                return None
        return Repair(edits, only_ordinary=bool(still_failing))

    def _mended_part(self, function: Function, trial: Trial) -> str:
        """A part of the result that only the copy gets right, on every ordinary case."""
        shape, before = self.judge.exercise.returns, self.shown
        if not (isinstance(shape, Tuple) and trial.expected and before.expected):
            return ""
        was_right, is_right = _right_parts(before), _right_parts(trial)
        if not was_right < is_right:
            return ""
        for other in self.trials:
            if other.is_ordinary:
                again = self._trial(function, self.judge, other.index, _PATIENT_SECONDS)
                if again is None or not is_right <= _right_parts(again):
                    return ""
        return list(shape.parts)[min(is_right - was_right)]

    @cached_property
    def _fresh_judge(self) -> Judge:
        judge = self.judge
        return Judge(judge.exercise, f"{judge.seed}/repair", keep_arguments=judge.keep_arguments)

    def _build(self, edits: tuple[Edit, ...]) -> Any:
        changes = {old: new for edit in edits for old, new in edit.changes.items()}
        try:
            return self.variants.build(changes, {candidates.QUANTITY: self._quantity})
        except SyntaxError:  # Such as `break` outside a loop.
            return None

    def _on_shown(self, function: Function) -> Trial | None:
        """Many copies give the same result on this case, and each result is judged once."""
        record = self._call(function, self.judge, self.shown.index, self._allowance)
        if record is None:
            return None
        if (key := repr(record)) not in self._judged:
            self._judged[key] = self.judge.trial(self.shown.index, record)
        return self._judged[key]

    def _passes(self, function: Function, judge: Judge, index: int) -> bool:
        trials = (
            self._trial(function, judge, index, _PATIENT_SECONDS) for _ in range(self._repeats)
        )
        return all(trial is not None and trial.fault is None for trial in trials)

    def _trial(self, function: Function, judge: Judge, index: int, seconds: float) -> Trial | None:
        record = self._call(function, judge, index, seconds)
        return None if record is None else judge.trial(index, record)

    def _call(
        self, function: Function, judge: Judge, index: int, seconds: float
    ) -> CallResult | None:
        """The record of one call of a copy, or None if it takes too long."""
        if (now := time.perf_counter()) > self.deadline:
            raise _OutOfTime
        self._case = judge.cases[index]
        self.variants.allow(min(seconds, self.deadline - now))
        record: CallResult = {}
        try:
            self.watchdog.call(partial(self._probe.call, function, self._case, record))
        except TooSlow:
            return None
        except (Exception, SystemExit) as error:
            return {"error": {"type": type(error).__name__}}
        return record

    def _quantity(self, phrase: str) -> Any:
        case = self._case
        if (case, phrase) not in self._quantities:
            compute = self.judge.exercise.quantities[phrase]
            self._quantities[case, phrase] = compute(*case.args, **case.kwargs)
        return copy.copy(self._quantities[case, phrase])


def _could_rival(edit: Edit, first: Edit) -> bool:
    """To mend a variable where it is used, and not where it is set, is the same repair."""
    is_later_use = isinstance(edit.at, ast.Name) and edit.advice == first.advice
    return edit.is_plain and edit.line != first.line and not (is_later_use or edit.quantity)


def _right_parts(trial: Trial) -> set[int]:
    pairs = zip(trial.result, trial.expected, strict=True) if trial.expected else ()
    return {i for i, (gave, expected) in enumerate(pairs) if same(gave, expected)}
