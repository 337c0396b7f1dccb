"""IPython's syntax and magics. IPython is slow to import, so it is started on first use."""

import builtins
import os
import re
import sys
from collections.abc import Callable
from functools import cached_property
from types import ModuleType
from typing import Any

#: These install, time, draw or configure, and so do nothing in the grader.
_IDLE = "pip conda mamba micromamba uv timeit matplotlib config debug pdb load_ext autoreload reset"
_IDLE_LINE = re.compile(rf"(?m)^(?:!pip|%(?:{'|'.join(_IDLE.split())}))(?: .*)?$")
_WRAPPER = re.compile(r"\A(\s*)%%(?:time|capture)[ \t]*$", re.MULTILINE)


def without_wrapper(source: str) -> str:
    """The cell without a first line such as `%%time`, which would make it a single statement."""
    return _WRAPPER.sub(r"\1", source)


def without_idle_magics(source: str) -> str:
    """The cell without the common magics that change nothing. Line numbers stay the same."""
    return _IDLE_LINE.sub("", without_wrapper(source))


class Magics:
    """An IPython shell around the student's `__main__` module."""

    def __init__(
        self,
        main: ModuleType,
        run_file: Callable[..., None],
        on_error: Callable[[BaseException | None], None],
    ) -> None:
        self._main, self._run_file, self._on_error = main, run_file, on_error
        self._builtins = {"get_ipython": lambda: _LazyShell(self), "display": _display}
        vars(builtins).update(self._builtins)

    @cached_property
    def shell(self) -> Any:
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config

        # The student's names must be the same whenever the shell is started.
        names = vars(self._main)
        before = dict(names)
        config = Config({"HistoryManager": {"enabled": False}})
        shell = InteractiveShell.instance(
            config=config, ipython_dir=os.getcwd(), user_module=self._main
        )
        names.clear()
        names.update(before)
        vars(builtins).update(self._builtins)
        for name in _IDLE.split():
            for table in shell.magics_manager.magics.values():
                table[name] = lambda line, cell=None: None
        shell.register_magic_function(self._pylab, "line", "pylab")
        vars(shell).update(
            system=lambda *_, **__: None,
            getoutput=lambda *_, **__: [],
            safe_execfile=self._run_file,
            showtraceback=lambda *_, **__: self._on_error(sys.exception()),
        )
        return shell

    def _pylab(self, line: str) -> None:
        from IPython.core.pylabtools import import_pylab

        import_pylab(vars(self._main), import_all="--no-import-all" not in line)


class _LazyShell:
    """What `get_ipython()` returns. pandas asks it for a kernel, which must not start IPython."""

    def __init__(self, magics: Magics) -> None:
        self._magics = magics

    def __getattr__(self, name: str) -> Any:
        if name == "kernel":
            raise AttributeError(name)
        return getattr(self._magics.shell, name)


def _display(*values: Any, **_: Any) -> None:
    for value in values:
        print(repr(value))
