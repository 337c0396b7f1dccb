"""Running one repaired notebook, and trying every fair reading of it before a test fails."""

import ast
import json
import re
import tempfile
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from evalkit.course import cells
from evalkit.exercises import registry
from evalkit.grading.lesson import Lesson, bound_names
from evalkit.grading.model import Item
from evalkit.grading.run import scratch
from evalkit.grading.run.examiner import Outcome, Test
from evalkit.grading.run.repair import Repaired, Step
from evalkit.grading.run.sandbox.process import Child, Sandbox, Stopped

_UNCHANGED = b'{"unchanged": true}'
#: Slow imports that the warm parent takes over once a student's code mentions them.
_LIBRARIES = {
    "scipy": "scipy.stats",
    "sklearn": "sklearn.metrics sklearn.model_selection",
    "matplotlib": "matplotlib.pyplot",
}
_LOOKS_UP_NAMES = {"globals", "vars", "eval", "exec", "get_ipython", "open"}


@dataclass
class Run:
    """Outcomes by the test's position, and what each of the student's cells printed or raised."""

    outcomes: dict[int, Outcome] = field(default_factory=dict)
    outputs: dict[Step, dict[str, Any]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass
class Runner:
    """Grades notebooks of one lesson. `work` is where their scratch folders go."""

    lesson: Lesson
    tests: dict[int, Test]
    sandbox: Sandbox
    work: Path

    def run(self, repaired: Repaired, files: dict[str, Path], folder: str = "") -> Run:
        """Run a notebook that lay in `folder`, among `files`, which are keyed by relative path."""
        steps = [step for step in repaired.steps if step.kind != "demo"]
        first = Execution(self, files, folder)
        run = first.take(steps)
        failed = [
            step
            for step in steps
            if step.kind == "test"
            and not run.outcomes[step.position].verdict.passed
            and self._may_need_demos(step, steps, run.outcomes[step.position])
        ]
        if failed:
            steps = [step for step in repaired.steps if step.kind != "test" or step in failed]
            second = Execution(self, files, folder, first.fatal_lines).take(steps)
            for position, outcome in second.outcomes.items():
                if outcome.points >= run.outcomes[position].points:
                    run.outcomes[position] = outcome
            run.outputs = second.outputs
        return run

    def _may_need_demos(self, test: Step, steps: list[Step], outcome: Outcome) -> bool:
        if outcome.verdict.state == "not attempted":
            return False
        words = {word for _, message in outcome.errors for word in re.findall(r"\w+", message)}
        if outcome.raised("FileNotFoundError") or (
            outcome.raised("NameError") and words & self.lesson.demo_names
        ):
            return True
        own = [s for step in steps if step.kind != "test" for s in cells.statements(step.source)]
        bound = {statement: bound_names(statement) for statement in own}
        needed = set().union(*map(_free_names, cells.statements(test.source)))
        while reached := [statement for statement, names in bound.items() if names & needed]:
            for statement in reached:
                needed |= _free_names(statement)
                del bound[statement]
        return bool(needed & (self.lesson.demo_names | _LOOKS_UP_NAMES))


@lru_cache(maxsize=512)
def _free_names(statement: ast.stmt) -> set[str]:
    read: set[str] = set()
    local: set[str] = set()
    for node in ast.walk(statement):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else local).add(node.id)
        elif isinstance(node, ast.arg):
            local.add(node.arg)
    return read - local if isinstance(statement, ast.FunctionDef) else read


class Execution:
    """One pass through a notebook. When a cell kills the child, a new one carries on."""

    def __init__(
        self,
        runner: Runner,
        files: dict[str, Path],
        folder: str,
        fatal_lines: dict[Step, list[int]] | None = None,
    ) -> None:
        self.runner, self.files, self.result = runner, files, Run()
        self.folder = folder
        #: The lines at which a step has killed a child, and which are skipped. 0 is all of it.
        self.fatal_lines = {} if fatal_lines is None else fatal_lines
        self.done: list[Step] = []
        self.child: Child | None = None

    def take(self, steps: list[Step]) -> Run:
        self._prepare_imports(steps)
        with tempfile.TemporaryDirectory(
            dir=self.runner.work, ignore_cleanup_errors=True
        ) as folder:
            self.scratch = Path(folder)
            self.directory = scratch.fill(self.scratch, self.files, self.folder)
            try:
                self._take(steps)
            finally:
                self._discard()
        return self.result

    def _take(self, steps: list[Step]) -> None:
        for step in steps:
            if step.kind == "test":
                self._test(step)
            else:
                self.done.append(step)
                if self.child is not None:
                    self._run(self.child, step)
        # Students run cells out of order, so a helper or a mended answer may stand further down.
        for step in steps:
            if step.kind == "test" and step not in self.fatal_lines:
                before = self.result.outcomes[step.position]
                if self._test(step).points > before.points:
                    name = self.runner.tests[step.position].task.name
                    self.result.notes.append(f"`{name}` passed thanks to a cell further down.")

    def _prepare_imports(self, steps: list[Step]) -> None:
        """The lesson's imports come first, but only those that some cell has a use for."""
        code = "\n".join(step.source for step in steps)
        words = set(re.findall(r"\w+", code))
        everything = words & _LOOKS_UP_NAMES
        used = [entry for entry in self.runner.lesson.imports if entry[0] in words or everything]
        self.done.append(Step("demo", "\n".join(statement for _, statement, _ in used), -1))
        self.preload = [registry.module_name(self.runner.lesson.name), "cloudpickle"]
        self.preload += [modules for _, _, modules in used]
        self.preload += [modules for word, modules in _LIBRARIES.items() if word in words]

    def _ready(self) -> Child:
        """A child in which every cell so far has run."""
        while self.child is None:
            self.child = child = self.runner.sandbox.start(
                self.scratch, self.preload, self.directory
            )
            for step in self.done:
                if self.child is not None:
                    self._run(child, step)
        return self.child

    def _discard(self) -> None:
        if self.child is not None:
            self.child.close()
            self.child = None

    def _run(self, child: Child, step: Step) -> None:
        skip = self.fatal_lines.get(step, [])
        if 0 in skip or len(skip) > 3:
            return
        kind = "master" if step.kind == "demo" else step.kind
        try:
            request = step.source, kind, tuple(map(str, step.answers)), skip
            reply = json.loads(child.ask(("run", request)))
            for error in reply["errors"]:
                if error["type"] == "MemoryError":
                    raise Stopped(self._out_of_memory(), int(error["line"]))
        except Stopped as stop:
            self._discard()
            self.fatal_lines[step] = [*skip, stop.line]
            reply = {"errors": [{"type": "Stopped", "message": str(stop), "line": stop.line}]}
            if not skip:
                first_line = step.source.strip().partition("\n")[0][:40]
                self.result.notes.append(f"The cell `{first_line}` was stopped: {stop}.")
        if not skip and step.kind != "demo":
            self.result.outputs[step] = reply

    def _out_of_memory(self) -> str:
        return f"it used more than {self.runner.sandbox.limits.memory_mb} MB of memory"

    def _test(self, step: Step) -> Outcome:
        """Run a test as things stand, then without scratch cells. The best result is kept."""
        test, outcomes = self.runner.tests[step.position], self.result.outcomes
        for without_scratch in (False, True):
            best = outcomes.get(step.position)
            if best and (best.verdict.passed or step in self.fatal_lines):
                break
            outcome = self._try(step, test, without_scratch)
            if outcome and (best is None or _rank(outcome) > _rank(best)):
                outcomes[step.position] = outcome
        return outcomes[step.position]

    def _try(self, step: Step, test: Test, without_scratch: bool) -> Outcome | None:
        theirs = self.runner.lesson.students_names
        request = test.task.name, test.source, test.probes, str(test.task.answer), theirs
        child = self._ready()
        try:
            reply = child.ask(("test", (*request, without_scratch)))
            if reply == _UNCHANGED:
                return None
            outcome = test.judge(reply)
            if outcome.raised("MemoryError"):
                raise Stopped(self._out_of_memory())
        except Stopped as reason:
            self._discard()
            self.fatal_lines[step] = [0]
            return test.failure(f"Your answer was stopped: {reason}.")
        return self._with_cause(outcome, test) if outcome.raised("NameError") else outcome

    def _with_cause(self, outcome: Outcome, test: Test) -> Outcome:
        """A name is often missing because the answer cell did not run."""
        for step, output in self.result.outputs.items():
            if test.task.answer in step.answers and output["errors"]:
                cause = "Line {line} of the answer cell failed. {type}: {message}"
                findings = (*outcome.verdict.findings, cause.format(**output["errors"][0]))
                return replace(outcome, verdict=replace(outcome.verdict, findings=findings))
        return outcome


def _rank(outcome: Outcome) -> tuple[float, bool, bool]:
    return outcome.points, outcome.verdict.passed, bool(outcome.verdict.mistake)


def items(lesson: Lesson, repaired: Repaired, run: Run) -> list[Item]:
    """The result of each task, before any person has marked. What was not run is blank."""
    found = []
    failed = {o.verdict.name for o in run.outcomes.values() if not o.verdict.passed}
    for task in lesson.tasks:
        answer = "" if task.answer is None else repaired.answers.get(task.answer, "")
        about = task.name, task.kind, task.title, task.section, task.points
        if task.cell in run.outcomes:
            outcome = run.outcomes[task.cell]
            verdict = outcome.verdict.blaming(failed)
            diagnosis = str(verdict), verdict.mistake, verdict.explanation
            found.append(Item(*about, outcome.points, verdict.state, answer, *diagnosis))
        elif answer or cells.grading(lesson.released[task.cell]).get("task"):
            found.append(Item(*about, None, "answered", answer))
        else:
            found.append(Item(*about, 0, "not attempted"))
    return found
