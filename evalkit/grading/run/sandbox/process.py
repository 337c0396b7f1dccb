"""The supervisor's side: starting children, talking to them, and stopping those that overrun."""

import contextlib
import os
import pickle
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any, Self

import psutil

from evalkit import content
from evalkit.course.errors import CourseError
from evalkit.grading.model import Limits
from evalkit.grading.run.sandbox import channel, confine

#: Forking is safe only on Linux. Elsewhere every submission spawns a new interpreter.
CAN_FORK = sys.platform == "linux"
_TICK = 0.1
_INHERITED = "HOME USERPROFILE PATH SYSTEMROOT LANG LD_LIBRARY_PATH MPLCONFIGDIR"
_ENVIRONMENT = {
    "MPLBACKEND": "agg",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    # One thread, as a confined child needs; `n_jobs=-1` in an answer then simply runs in turn.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    "LOKY_MAX_CPU_COUNT": "1",
}


class Stopped(Exception):
    """The child died or was killed. The message completes "It was stopped: ..."."""

    def __init__(self, reason: str, line: int = 0) -> None:
        super().__init__(reason)
        self.line = line  #: Of the statement that was running; 0 if that is not known.


class Child:
    """One process that runs one student's code."""

    def __init__(self, pid: int, requests: IO[bytes], replies: IO[bytes], sandbox: "Sandbox"):
        self._process = psutil.Process(pid)
        self._requests, self._replies, self._sandbox = requests, replies, sandbox
        self._request: object | None = None
        self._timing: tuple[object, float, float] | None = None
        self._reason = "it crashed Python or made it exit"

    def ask(self, message: Any, *, timed: bool = True) -> bytes:
        self._request, line = object() if timed else None, 0
        try:
            channel.send(self._requests, pickle.dumps(message))
            while (reply := channel.receive(self._replies)).isdigit():
                line = int(reply[:9])
            return reply
        except (EOFError, OSError):
            raise Stopped(self._reason, line) from None
        finally:
            self._request = None

    def _family(self) -> list[psutil.Process]:
        others = [] if self._sandbox.confined else self._process.children(recursive=True)
        return [*others, self._process]

    def watch(self, limits: Limits) -> None:
        """Called at every tick. Computing and sleeping count; waiting for a busy core does not."""
        if (request := self._request) is None:
            return
        family = self._family()
        used = sum(sum(process.cpu_times()[:2]) for process in family)
        if self._timing is None or self._timing[0] is not request:
            self._timing = request, used, 0.0
        _, before, spent = self._timing
        busy = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        # Only Linux tells a sleeping process from one that is kept waiting.
        idle = used == before and not (
            sys.platform == "linux" and any(process.status() in busy for process in family)
        )
        self._timing = request, used, spent + (_TICK if idle else used - before)
        if self._timing[2] > limits.cell_seconds:
            self._reason = f"it ran for more than {limits.cell_seconds:g} seconds"
        elif sum(p.memory_info().rss for p in family) > (limits.memory_mb + 400) * 2**20:
            self._reason = f"it used more than {limits.memory_mb} MB of memory"
        else:
            return
        self.kill()

    def kill(self) -> None:
        with contextlib.suppress(psutil.Error):
            for process in self._family():
                with contextlib.suppress(psutil.Error):
                    process.kill()

    def close(self) -> None:
        self._sandbox.forget(self)
        self.kill()
        for stream in (self._requests, self._replies):
            with contextlib.suppress(OSError):
                stream.close()


class Sandbox:
    """Starts children for any number of threads. They cannot read the `private` folders."""

    def __init__(self, limits: Limits, *, confined: bool, private: Iterable[Path] = ()) -> None:
        if confined and (unsupported_reason := confine.unsupported_reason()):
            raise CourseError(
                f"Students' code cannot be confined here ({unsupported_reason}), so nothing was "
                "run. With --unconfined it runs with all your rights: it can read and change your "
                "files."
            )
        self.limits, self.confined = limits, confined
        self._readable = confine.readable_paths(private) if confined else None
        self._children: dict[Child, subprocess.Popen[bytes] | None] = {}
        self._lock, self._closing = threading.Lock(), threading.Event()
        self._home = tempfile.TemporaryDirectory(prefix="evalkit-", ignore_cleanup_errors=True)
        self._control: socket.socket | None = None
        if CAN_FORK:
            self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                number = theirs.fileno()
                self._forkserver = self._launch(subprocess.DEVNULL, str(number), pass_fds=[number])
        threading.Thread(target=self._keep_watch, daemon=True).start()

    def _launch(self, streams: int, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
        environment = {key: os.environ[key] for key in _INHERITED.split() if key in os.environ}
        packages = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
        ours = str(content.PACKAGE.parent)
        paths = [path for path in [*packages, ours] if not path.startswith(sys.prefix + os.sep)]
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "evalkit.grading.run.sandbox.forkserver", *arguments],
            env=environment | _ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(paths)},
            cwd=self._home.name,
            stdin=streams,
            stdout=streams,
            start_new_session=True,
            **options,
        )

    def start(self, scratch: Path, preload: Iterable[str], directory: Path | None = None) -> Child:
        """A new child, in the scratch folder, with the given modules likely imported already."""
        try:
            child = self._spawn() if self._control is None else self._fork(self._control, preload)
            setup: dict[str, Any] = {"scratch": str(scratch.resolve()), "readable": self._readable}
            setup["directory"] = str((directory or scratch).resolve())
            setup |= {"memory_mb": self.limits.memory_mb, "output_mb": self.limits.output_mb}
            if self._closing.is_set() or (reply := child.ask(setup, timed=False)) != b"{}":
                child.close()
                raise Stopped("interrupted" if self._closing.is_set() else reply.decode())
        except (Stopped, OSError, ValueError, psutil.Error) as error:
            raise CourseError(f"Cannot start a process for students' code: {error}") from error
        return child

    def _spawn(self) -> Child:
        process = self._launch(subprocess.PIPE)
        assert process.stdin and process.stdout
        child = Child(process.pid, process.stdin, process.stdout, self)
        self._children[child] = process
        return child

    def _fork(self, control: socket.socket, preload: Iterable[str]) -> Child:
        ours, theirs = socket.socketpair()
        with ours, theirs, self._lock:
            socket.send_fds(control, [" ".join(["sys", *preload]).encode()], [theirs.fileno()])
            child = Child(int(control.recv(32)), ours.makefile("wb"), ours.makefile("rb"), self)
        self._children[child] = None
        return child

    def forget(self, child: Child) -> None:
        if process := self._children.pop(child, None):
            child.kill()
            process.wait()

    def _keep_watch(self) -> None:
        while not self._closing.wait(_TICK):
            for child in list(self._children):
                with contextlib.suppress(psutil.Error):
                    child.watch(self.limits)

    def halt(self) -> None:
        """Kill all children, and start no more."""
        self._closing.set()
        for child in list(self._children):
            child.kill()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.halt()
        if self._control is not None:
            self._control.close()
            self._forkserver.kill()
            self._forkserver.wait()
        self._home.cleanup()
