"""Worker processes that share the supervisor's work on a large class among the cores.

Students' code never runs in a worker. It runs in the children of a `Sandbox`.
"""

import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import psutil

from evalkit.course.errors import CourseError
from evalkit.grading.run.sandbox import confine
from evalkit.grading.run.sandbox.process import Sandbox

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
#: For fewer items than this, starting a process costs more than it saves.
ITEMS_PER_PROCESS = 50
_CHUNK = 20
_job: Callable[[int], Any]  # Set in each worker.


def _cores() -> int:
    process = psutil.Process()
    return len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()


@dataclass(frozen=True)
class Workers:
    """Calls a function on many items, at most `jobs` at once.

    The function must not use the gradebook. A worker is a forked copy of this process, so only
    the function's result comes back from it, and not its changes to any object.
    """

    jobs: int = 1

    @classmethod
    def for_all_cores(cls) -> "Workers":
        """One job more than there are cores, since a notebook often waits for its thread."""
        return cls(_cores() + (_cores() > 1))

    def map(self, function: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
        """The results, in order. If the items are few, this thread computes them."""
        if not (count := self._processes_for(items)):
            return list(map(function, items))
        with _forked(count, lambda at: list(map(function, items[at : at + _CHUNK]))) as pool:
            chunks = [pool.submit(_run_job, at) for at in range(0, len(items), _CHUNK)]
            return [result for chunk in chunks for result in chunk.result()]

    @contextmanager
    def started(
        self, function: Callable[[_Item], _Result], items: Sequence[_Item], sandbox: Sandbox
    ) -> Iterator[Iterator[Future[_Result]]]:
        """The calls of a function that uses the sandbox, as they end. An exception stops them."""
        if count := self._processes_for(items):
            with _forked(count, lambda at: function(items[at]), sandbox) as pool:
                yield as_completed([pool.submit(_run_job, at) for at in range(len(items))])
            return
        # A child waits for its supervising thread between cells, so threads must take turns fast.
        sys.setswitchinterval(0.0002)
        with ThreadPoolExecutor(self.jobs) as pool:
            try:
                yield as_completed([pool.submit(function, item) for item in items])
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                sandbox.halt()
                raise

    def _processes_for(self, items: Sequence[Any]) -> int:
        """0 if processes do not pay, or cannot be forked safely."""
        count = min(self.jobs, _cores())
        is_worthwhile = count > 1 and len(items) >= ITEMS_PER_PROCESS * count
        return count if is_worthwhile and sys.platform == "linux" else 0


@contextmanager
def _forked(
    count: int, job: Callable[[int], Any], sandbox: Sandbox | None = None
) -> Iterator[Executor]:
    """A pool in whose processes `_run_job` calls `job`."""
    import multiprocessing  # Few runs need these two.
    from concurrent.futures import ProcessPoolExecutor

    context = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(count, context, _start_worker, (job, sandbox)) as pool:
        try:
            yield pool
        except BrokenExecutor as error:
            raise CourseError(
                "One of evalkit's processes was killed, perhaps for lack of memory. Nothing is "
                "lost. Run the command again, with a smaller --jobs."
            ) from error
        except BaseException:
            for worker in multiprocessing.active_children():
                worker.terminate()
            raise


def _start_worker(job: Callable[[int], Any], sandbox: Sandbox | None) -> None:
    from threadpoolctl import threadpool_limits

    global _job
    _job = job

    def stop(*_: object) -> None:
        if sandbox:
            sandbox.halt()
        os._exit(1)

    threadpool_limits(1, "openmp")  # A check may fit a model, and a fork loses OpenMP's threads.
    confine.die_with_parent()  # It has inherited the course's lock.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl+C, the parent stops its workers.
    if sandbox:
        sandbox.after_fork()
    signal.signal(signal.SIGTERM, stop)


def _run_job(position: int) -> Any:
    return _job(position)
