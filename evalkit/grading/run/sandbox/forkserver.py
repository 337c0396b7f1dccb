"""The program that submissions run in.

    python -m evalkit.grading.run.sandbox.forkserver --socket DESCRIPTOR
    python -m evalkit.grading.run.sandbox.forkserver MODULE ...

With a socket, it keeps running and forks a child for each request, which saves every submission
the imports. Without one, it imports the modules and serves one submission over stdin and stdout.
"""

import contextlib
import gc
import importlib
import json
import os
import pickle
import signal
import socket
import sys
import time

import numpy as np

import evalkit
from evalkit.exercises.probe import Probe
from evalkit.exercises.spec import Case
from evalkit.grading.run.sandbox import child, confine
from evalkit.grading.run.sandbox.channel import StepKind
from evalkit.grading.run.sandbox.workspace import Workspace

_SECONDS_TO_EXIT = 5
_REHEARSALS = 10
_SAMPLE_ANSWER = """
import numpy as np

def sample(a, b):
    a, b = np.asarray(a), np.asarray(b)
    return np.sum((b == b) & ~(a == 1)), np.sqrt(np.mean(np.abs(a - 0.5) ** 2)), a / 2, {1: 2}
"""


def _preload(workspace: Workspace, modules: list[str]) -> None:
    for module in modules:
        with contextlib.suppress(Exception):  # A child that needs it will report the error.
            importlib.import_module(module)
            _use_once(workspace, module)
    workspace.remember_modules()


def _use_once(workspace: Workspace, module: str) -> None:
    """Some libraries do much of their loading on first use."""
    if module == "IPython":
        workspace.magics.shell.transform_cell("%time 1")
    elif module == "matplotlib.pyplot":
        pyplot = sys.modules[module]
        pyplot.plot([0, 1])
        pyplot.tight_layout()
        pyplot.close()


def _rehearse() -> None:
    """Fill the caches of Python and NumPy, which each child would otherwise fill for itself."""
    confine.prepare()
    workspace = Workspace()
    probe = Probe([Case([1, 2], ["a"]), Case(np.ones(2), np.ones(1, bool))], forbidden=("a.b",))
    for _ in range(_REHEARSALS):
        workspace.run(_SAMPLE_ANSWER, StepKind.ANSWER)
        probes = {1: pickle.loads(pickle.dumps(probe))}
        json.dumps(workspace.test("check('sample', sample)", probes, None, (), False))
        workspace.dependencies("sample", None, ())


class _Server:
    """Answers two requests: a list of modules with a descriptor, and the pid of a child."""

    def __init__(self, workspace: Workspace, control: socket.socket) -> None:
        self._workspace, self._control = workspace, control
        self._exit_codes: dict[int, int] = {}
        self._loaded: set[str] = set()

    def serve(self) -> None:
        while True:
            message, descriptors, _, _ = socket.recv_fds(self._control, 2**16, 1)
            if not message:
                return
            request = json.loads(message)
            reply = self._fork(request, descriptors[0]) if descriptors else self._exit_code(request)
            self._control.send(b"%d" % reply)

    def _fork(self, modules: list[str], descriptor: int) -> int:
        _preload(self._workspace, [module for module in modules if module not in self._loaded])
        self._loaded.update(modules)
        self._reap()
        gc.freeze()  # Collecting would touch, and so copy, every page that the child inherits.
        if (pid := os.fork()) == 0:
            try:
                self._control.close()
                streams = open(descriptor, "rb"), open(descriptor, "wb")  # noqa: SIM115
                child.serve(self._workspace, *streams)
            finally:
                os._exit(0)
        os.close(descriptor)
        self._exit_codes.pop(pid, None)
        return pid

    def _reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                self._exit_codes[ended[0]] = os.waitstatus_to_exitcode(ended[1])

    def _exit_code(self, pid: int) -> int:
        """Negative for a signal. 0 if the child has hung up but is still running."""
        deadline = time.monotonic() + _SECONDS_TO_EXIT
        while pid not in self._exit_codes and time.monotonic() < deadline:
            time.sleep(0.001)
            self._reap()
        return self._exit_codes.pop(pid, 0)


def main() -> None:
    requests, replies = os.dup(0), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(nothing, standard)
    arguments, sys.argv = sys.argv[1:], [""]
    for name in evalkit.__all__:  # They load on first use, and plain tests need them restored.
        getattr(evalkit, name)
    if arguments[:1] == ["--socket"]:
        _rehearse()
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        _Server(Workspace(), socket.socket(fileno=int(arguments[1]))).serve()
    else:
        _preload(workspace := Workspace(), arguments)
        with open(requests, "rb") as incoming, open(replies, "wb") as outgoing:
            child.serve(workspace, incoming, outgoing)
    os._exit(0)


if __name__ == "__main__":
    # The student's code becomes `__main__`, so run this module under its own name.
    importlib.import_module("evalkit.grading.run.sandbox.forkserver").main()
