"""The supervisor's side: talking to children, and stopping those that exceed a limit."""

import contextlib
import json
import logging
import pickle
import signal
import sys
import threading
from collections.abc import Iterable
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import psutil

from evalkit.course.errors import CourseError
from evalkit.grading.model import Limits
from evalkit.grading.run.sandbox import channel, confine, disk, launch, libraries

_log = logging.getLogger(__name__)
#: Forking is safe only on Linux. Elsewhere every submission spawns a new interpreter.
CAN_FORK = sys.platform == "linux"
_TICK = 0.1
_ATTEMPTS_TO_START = 3
#: Once a notebook has reached a limit, a loop is examined after this share of the time limit.
_LOOP_PATIENCE = 0.01
#: Faulty code does not send itself these. The system, a limit or a person does.
_OUTSIDE_SIGNALS = {"SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGXCPU"}
_OUTSIDE_EXIT_CODES = {-number for number in signal.Signals if number.name in _OUTSIDE_SIGNALS}


class Reason(Enum):
    """Why a child stopped. Each value completes "It was stopped: ..."."""

    TIME = "it ran for more than {limits.cell_seconds:g} seconds"
    ENDLESS_LOOP = (
        "its loop never ends, so it would run for more than {limits.cell_seconds:g} seconds"
    )
    MEMORY = "it used more than {limits.memory_mb} MB of memory"
    DISK = "it wrote more than {disk.MAX_MB} MB or {disk.MAX_FILES} files"
    CRASH = "it crashed Python or made it exit"
    KILLED = "its process was killed from outside the grader"
    SYSTEM_MEMORY = "it used more memory than this computer allows"
    INTERNAL_ERROR = "the grader failed while running it"
    NEEDS_LIBRARY = "it needs a library, which the next child will have"

    def describe(self, limits: Limits) -> str:
        return self.value.format(limits=limits, disk=disk)


class Stopped(Exception):
    """The child died or was killed."""

    def __init__(self, reason: Reason, limits: Limits, line: int = 0) -> None:
        super().__init__(reason.describe(limits))
        self.reason = reason
        self.line = line  #: Of the statement that was running; 0 if that is not known.


class Child:
    """One process that runs one student's code."""

    def __init__(self, launched: launch.Launched, sandbox: "Sandbox", scratch: Path) -> None:
        self._launched, self._sandbox = launched, sandbox
        self._process = psutil.Process(launched.pid)
        self._allowance = disk.Allowance(scratch)
        self._request: object | None = None  #: Stands for the request that is being timed.
        self._timing: tuple[object, float, float] | None = None
        self._killed_for: Reason | None = None
        self._has_full_memory = True
        self._may_ask_for: frozenset[str] = frozenset()

    def set_up(self, setup: channel.Setup) -> None:
        report = json.loads(self._exchange(setup))
        if "refused" in report:
            raise OSError(report["refused"])
        self._has_full_memory = report["has_full_memory"]
        self._may_ask_for = setup.libraries_to_ask_for

    def ask(self, method: str, *arguments: Any) -> bytes:
        """Call a method of the child's `Workspace` within the limits. Raises Stopped."""
        self._request = object()
        try:
            return self._exchange((method, arguments))
        finally:
            self._request = None

    def _exchange(self, message: Any) -> bytes:
        line = 0
        try:
            channel.send(self._launched.requests, pickle.dumps(message))
            while (reply := channel.receive(self._launched.replies)).isdigit():
                line = int(reply[:9])
        except (EOFError, OSError):
            raise Stopped(self._why_it_ended(), self._sandbox.limits, line) from None
        if reason := self._reason_to_stop(reply):
            raise Stopped(reason, self._sandbox.limits, line)
        return reply

    def _reason_to_stop(self, reply: bytes) -> Reason | None:
        if reply == channel.ENDLESS_LOOP:
            return Reason.ENDLESS_LOOP
        if reply.startswith(channel.INTERNAL_ERROR):
            _log.error("A child reports an %s", reply[:10_000].decode(errors="replace"))
            return Reason.INTERNAL_ERROR
        if reply.startswith(channel.NEEDS_LIBRARY):
            library = reply.removeprefix(channel.NEEDS_LIBRARY).decode(errors="replace")
            if library not in self._may_ask_for:
                return Reason.CRASH
            self._sandbox.libraries.add(library)
            return Reason.NEEDS_LIBRARY
        return self._killed_for or (Reason.DISK if self._allowance.is_exceeded() else None)

    def _why_it_ended(self) -> Reason:
        self._request = None
        self._sandbox.raise_if_halted()
        if self._killed_for:
            return self._killed_for
        return Reason.KILLED if self._launched.exit_code() in _OUTSIDE_EXIT_CODES else Reason.CRASH

    def out_of_memory(self, line: int = 0) -> Stopped:
        """What a MemoryError in this child amounts to."""
        reason = Reason.MEMORY if self._has_full_memory else Reason.SYSTEM_MEMORY
        return Stopped(reason, self._sandbox.limits, line)

    def _family(self) -> list[psutil.Process]:
        others = [] if self._sandbox.confined else self._process.children(recursive=True)
        return [*others, self._process]

    def watch(self, limits: Limits) -> None:
        """Called at every tick. Kills the child if its request has exceeded a limit."""
        if (request := self._request) is None:
            return
        family = self._family()
        if self._seconds_spent(request, family) > limits.cell_seconds:
            reason = Reason.TIME
        elif sum(p.memory_info().rss for p in family) > (limits.memory_mb + 400) * 2**20:
            reason = Reason.MEMORY
        elif self._allowance.is_exceeded(self._process.pid):
            reason = Reason.DISK
        else:
            return
        if self._request is request:
            self._killed_for = reason
            self.kill()

    def _seconds_spent(self, request: object, family: list[psutil.Process]) -> float:
        """Computing and sleeping count; waiting for a busy core does not."""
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
        return self._timing[2]

    def kill(self) -> None:
        with contextlib.suppress(psutil.Error):
            for process in self._family():
                with contextlib.suppress(psutil.Error):
                    process.kill()

    def close(self) -> None:
        self._sandbox.children.discard(self)
        self.kill()
        self._launched.reap()
        for stream in (self._launched.requests, self._launched.replies):
            with contextlib.suppress(OSError):
                stream.close()


class Sandbox:
    """Starts children for any number of threads. They cannot read the `private` folders.

    No process is started until the first child is needed.
    """

    def __init__(self, limits: Limits, *, confined: bool, private: Iterable[Path] = ()) -> None:
        if confined and (reason := confine.unsupported_reason()):
            raise CourseError(
                f"Students' code cannot be confined here, so nothing was run: {reason}. Or add "
                "--unconfined, and the code runs with all your rights: it can read and change "
                "your files."
            )
        self.limits, self.confined = limits, confined
        self.children: set[Child] = set()
        self._private = list(private)
        self.landlock_version = confine.landlock_version() if confined else 0
        self._launcher = launch.Forker() if CAN_FORK else launch.Spawner()
        self.libraries: set[str] = set()  #: What children have asked the forkserver to import.
        self._start_watching()

    def _start_watching(self) -> None:
        self._halted = threading.Event()
        threading.Thread(target=self._keep_watch, daemon=True).start()

    def after_fork(self) -> None:
        """Give a forked copy its own forkserver, and the thread that enforces the limits."""
        self._launcher.after_fork()
        self._start_watching()

    @cached_property
    def readable(self) -> list[str]:
        return confine.readable_paths(self._private) if self.confined else []

    def start(
        self,
        scratch: Path,
        preload: Iterable[str],
        directory: Path | None = None,
        *,
        watch_loops: bool = False,
    ) -> Child:
        """A new child that works in `directory`, inside `scratch`, with these modules imported."""
        asked_for = self.libraries.copy()
        setup = channel.Setup(
            str(scratch.resolve()),
            str((directory or scratch).resolve()),
            self.limits.memory_mb,
            self.limits.output_mb,
            self.landlock_version,
            self.readable,
            self.limits.cell_seconds * _LOOP_PATIENCE if watch_loops else None,
            libraries.SLOW - asked_for if CAN_FORK else frozenset(),
        )
        modules = [*sorted(asked_for), *preload]
        for _ in range(_ATTEMPTS_TO_START):
            self.raise_if_halted()
            with contextlib.ExitStack() as on_failure:
                try:
                    child = Child(self._launcher.launch(modules), self, scratch)
                    self.children.add(child)
                    on_failure.callback(child.close)
                    child.set_up(setup)
                except (Stopped, OSError, psutil.Error) as error:
                    failure = error
                    continue
                self.raise_if_halted()
                on_failure.pop_all()
                return child
        raise CourseError(f"Cannot start a process for students' code: {failure}") from failure

    def _keep_watch(self) -> None:
        while not self._halted.wait(_TICK):
            for child in list(self.children):
                with contextlib.suppress(psutil.Error):
                    child.watch(self.limits)

    def halt(self) -> None:
        """Kill all children, and start no more."""
        self._halted.set()
        for child in list(self.children):
            child.kill()

    def raise_if_halted(self) -> None:
        if self._halted.is_set():
            raise CourseError("Grading was interrupted.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.halt()
        self._launcher.close()
