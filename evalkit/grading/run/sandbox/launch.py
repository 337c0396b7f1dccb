"""Starting the processes that students' code runs in: by the forkserver, or each on its own."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

from evalkit import content
from evalkit.grading.run.sandbox import confine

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
    # Otherwise each thread reserves 64 MB, which counts towards the memory limit.
    "MALLOC_ARENA_MAX": "1",
}


@dataclass(frozen=True)
class Launched:
    """A new process, and the two ends of its channel."""

    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    #: To be called once it has hung up. Negative for a signal.
    exit_code: Callable[[], int]
    #: To be called once it has been killed.
    reap: Callable[[], object] = lambda: None


class Spawner:
    """Starts a new interpreter for each child."""

    def __init__(self) -> None:
        self._home = tempfile.TemporaryDirectory(prefix="evalkit-", ignore_cleanup_errors=True)

    def _python(self, streams: int, *arguments: str, **options: Any) -> subprocess.Popen[bytes]:
        environment = {key: os.environ[key] for key in _INHERITED.split() if key in os.environ}
        folders = [*confine.package_folders(), str(content.PACKAGE.parent)]
        paths = [path for path in folders if not path.startswith(sys.prefix + os.sep)]
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "evalkit.grading.run.sandbox.forkserver", *arguments],
            env=environment | _ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(paths)},
            cwd=self._home.name,
            stdin=streams,
            stdout=streams,
            start_new_session=True,
            **options,
        )

    def launch(self, modules: list[str]) -> Launched:
        """A process in which these modules are imported."""
        process = self._python(subprocess.PIPE, *modules)
        assert process.stdin and process.stdout

        def exit_code() -> int:
            with contextlib.suppress(subprocess.TimeoutExpired):
                return process.wait(5)
            return 0

        return Launched(process.pid, process.stdin, process.stdout, exit_code, process.wait)

    def after_fork(self) -> None:
        """Let go of the processes that belong to the parent."""

    def close(self) -> None:
        self._home.cleanup()


class Forker(Spawner):
    """Has the forkserver fork each child. It is started on first use, and again if it dies."""

    def __init__(self) -> None:
        super().__init__()
        self._lock = threading.Lock()
        self._server: subprocess.Popen[bytes] | None = None
        self._control: socket.socket | None = None

    def launch(self, modules: list[str]) -> Launched:
        ours, theirs = socket.socketpair()
        with ours, theirs, self._lock:
            control = self._control or self._start()
            pid = self._ask(control, modules, theirs.fileno())
            streams = ours.makefile("wb"), ours.makefile("rb")
        return Launched(pid, *streams, lambda: self._exit_code(control, pid))

    def _start(self) -> socket.socket:
        ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            number = theirs.fileno()
            self._server = self._python(
                subprocess.DEVNULL, "--socket", str(number), pass_fds=[number]
            )
        self._control = ours
        return ours

    def _ask(self, control: socket.socket, request: object, *descriptors: int) -> int:
        try:
            socket.send_fds(control, [json.dumps(request).encode()], descriptors)
            if reply := control.recv(32):
                return int(reply)
            raise ConnectionResetError("the forkserver has ended")
        except OSError:
            if control is self._control:
                self._stop()
            raise

    def _exit_code(self, control: socket.socket, pid: int) -> int:
        with self._lock:
            try:
                return self._ask(control, pid)
            except OSError:
                return -signal.SIGKILL  # A child is killed when its forkserver ends.

    def _stop(self) -> None:
        control, server, self._control, self._server = self._control, self._server, None, None
        if control and server:
            server.kill()
            server.wait()
            control.close()

    def after_fork(self) -> None:
        if self._control:
            self._control.close()
        self._control = self._server = None

    def close(self) -> None:
        self._stop()
        super().close()
