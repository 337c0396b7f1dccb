"""A student's namespace, in the child process: running cells in it and probing its functions."""

import __future__

import ast
import builtins
import contextlib
import importlib
import linecache
import numbers
import traceback
from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

import numpy as np
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from evalkit.course import cells
from evalkit.exercises.probe import Probe, TruncatingBuffer, quiet, reach

Reply = dict[str, Any]
_DEFINITIONS = ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom
_IDLE_MAGICS = "pip conda mamba micromamba uv timeit matplotlib debug pdb load_ext reset"
#: What an instructor's plain tests are likely to rely on.
_GUARDED = "builtins math numpy numpy.testing pandas pandas.testing evalkit"


def make_shell(folder: str) -> InteractiveShell:
    """IPython, for its syntax and magics. Those that install, time or draw do nothing."""
    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell.instance(config=config, ipython_dir=folder)
    for name in _IDLE_MAGICS.split():
        shell.register_magic_function(lambda line, cell=None: None, "line_cell", name)
    vars(shell).update(system=lambda *_, **__: None, getoutput=lambda *_, **__: [])
    vars(builtins).update(get_ipython=shell.get_ipython)
    for name in ("exit", "quit"):
        shell.user_ns.pop(name, None)
    return shell


class Workspace:
    """Runs cells a statement at a time, so that a line which only works on Colab costs nothing.

    It remembers what the master and the answer cells defined. A test can then be repeated as if
    no scratch cell had reused their names.
    """

    def __init__(self, shell: InteractiveShell) -> None:
        self.shell = shell
        self.names = shell.user_ns
        self.max_output = 0
        #: Tells the supervisor which line is about to run, in case it never comes back.
        self.announce: Callable[[int], None] = lambda line: None
        self._cells = 0
        self._given: dict[str, Any] = {}
        self._settled: dict[str, Any] = {}
        self._after_answer: dict[str, dict[str, Any]] = {}
        self._tried: dict[str, list[dict[str, Any]]] = {}
        modules = map(importlib.import_module, _GUARDED.split())
        self._pristine = {module: dict(vars(module)) for module in modules}

    def run(self, source: str, kind: str, answers: tuple[str, ...], skip: list[int]) -> Reply:
        """Run a cell of the kind "master", "answer" or "scratch", but not the lines `skip`."""
        reply: Reply = {"errors": []}
        with self._captured(reply):
            for statement, filename in self._statements(source, reply):
                if cells.check_call(statement) or self._would_blank_an_answer(statement):
                    continue
                if statement.lineno in skip:
                    continue
                if kind != "master" and not isinstance(statement, ast.FunctionDef):
                    self.announce(statement.lineno)
                before = dict(self.names)
                value = self._execute(statement, filename, self.names, reply)
                if kind == "master" or (kind == "answer" and isinstance(statement, _DEFINITIONS)):
                    bound = _changed(before, self.names)
                    self._settled |= bound
                    if kind == "master":
                        self._given |= {k: v for k, v in bound.items() if _is_tool(v)}
                if kind == "answer" and value is not None:
                    with contextlib.suppress(Exception):
                        print(repr(value))
        for answer in answers:
            self._after_answer[answer] = dict(self.names)
        return reply

    def test(
        self,
        name: str,
        source: str,
        probes: dict[int, Probe],
        answer: str,
        theirs: list[str],
        without_scratch: bool,
    ) -> Reply:
        """Run a test cell's plain statements, and for its checks the probes, keyed by line.

        If nothing that the test can reach has changed since it last ran, it is not run again.
        """
        reply: Reply = {"errors": [], "records": {}}
        with self._without_scratch(answer) if without_scratch else contextlib.nullcontext():
            used = reach(compile(source, "<test>", "exec"), self.names)
            tried = self._tried.setdefault(name, [])
            if any(old.keys() == used.keys() and not _changed(old, used) for old in tried):
                return {"unchanged": True}
            tried.append(used)
            scope = {k: v for k, v in self.names.items() if k in theirs or k not in vars(builtins)}
            scope |= {k: v for k, v in self._given.items() if k not in theirs}
            scope |= {k: self.names[k] for k in ("__name__", "__builtins__")}
            before = dict(scope)
            with self._captured({}):
                self._run_test(source, probes, scope, reply)
        self.names |= _changed(before, scope)
        return reply

    def _run_test(
        self, source: str, probes: dict[int, Probe], scope: dict[str, Any], reply: Reply
    ) -> None:
        value = None
        for statement, filename in self._statements(source, reply):
            if call := cells.check_call(statement):
                value = None
                if statement.lineno in probes:
                    lookup = ast.increment_lineno(ast.parse(call[1]), statement.lineno - 1).body[0]
                    function = self._execute(lookup, filename, scope, reply)
                    if not reply["errors"]:
                        reply["records"][statement.lineno] = probes[statement.lineno].run(function)
            else:
                for module, pristine in self._pristine.items():
                    vars(module).update(pristine)
                value = self._execute(statement, filename, scope, reply)
            if reply["errors"]:
                return
        if isinstance(value, bool | np.bool_):
            reply["true"] = bool(value)
        elif isinstance(value, numbers.Real):
            reply["points"] = float(value)

    @contextlib.contextmanager
    def _captured(self, reply: Reply) -> Iterator[None]:
        printed = TruncatingBuffer(self.max_output)
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed), quiet():
            yield
        reply["printed"] = printed.text()

    def _statements(self, source: str, reply: Reply) -> list[tuple[ast.stmt, str]]:
        self._cells += 1
        filename = f"<cell {self._cells}>"
        try:
            try:
                tree = ast.parse(source)
            except SyntaxError:
                source = self.shell.transform_cell(source)
                tree = ast.parse(source)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            reply["errors"].append(_describe(error, getattr(error, "lineno", None) or 1))
            return []
        linecache.cache[filename] = (len(source), None, source.splitlines(True), filename)
        return [(statement, filename) for statement in tree.body]

    def _execute(self, statement: ast.stmt, filename: str, scope: dict, reply: Reply) -> Any:
        try:
            if isinstance(statement, ast.Expr):
                return eval(compile(ast.Expression(statement.value), filename, "eval"), scope)
            # Annotations stay unevaluated, as they do under the student's `__future__` import.
            lazy = __future__.annotations.compiler_flag
            exec(compile(ast.Module([statement], []), filename, "exec", lazy), scope)
        except BaseException as error:
            reply["errors"].append(_describe(error, statement.lineno))
        return None

    def _would_blank_an_answer(self, statement: ast.stmt) -> bool:
        return (
            isinstance(statement, ast.FunctionDef)
            and cells.is_blank(statement)
            and callable(self.names.get(statement.name))
        )

    @contextlib.contextmanager
    def _without_scratch(self, answer: str) -> Iterator[None]:
        current = dict(self.names)
        self.names |= self._after_answer.get(answer, {}) | self._settled
        for name in self.names.keys() & vars(builtins).keys():
            if not callable(self.names[name]) and callable(vars(builtins)[name]):
                del self.names[name]
        try:
            yield
        finally:
            self.names.clear()
            self.names |= current


def _changed(before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    return {k: v for k, v in after.items() if k not in before or before[k] is not v}


def _is_tool(value: Any) -> bool:
    return callable(value) or isinstance(value, ModuleType)


def _describe(error: BaseException, line: int) -> dict[str, Any]:
    text = traceback.format_exception_only(error)[-1].partition(": ")[2].strip()
    name = "MemoryError" if isinstance(error, MemoryError) else type(error).__name__
    return {"type": name, "message": text[:300], "line": line}
