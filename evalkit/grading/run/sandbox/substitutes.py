"""Replacements for the parts of Python that would not be repeatable, or not work, in a child."""

import _multiprocessing
import errno
import os
import random
import shutil
import sys
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

_PASS_THROUGH = ("random", "secrets", __name__)


def make_randomness_repeatable() -> None:
    """Seed the global generators, and the source from which unseeded ones take their seeds."""
    streams: dict[str, random.Random] = {}
    seed = random.Random.seed

    def urandom(size: int) -> bytes:
        # Each calling module has its own stream. What a library draws while it is imported then
        # cannot change the student's numbers, whether or not the forkserver had imported it.
        frame = sys._getframe()
        while frame.f_back and frame.f_globals.get("__name__") in _PASS_THROUGH:
            frame = frame.f_back
        module = str(frame.f_globals.get("__name__"))
        if module not in streams:
            streams[module] = random.Random(module)
        return streams[module].randbytes(size)

    def repeatable_seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, urandom(32) if a is None else a, version)

    vars(os).update(urandom=urandom, getrandom=lambda size, flags=0: urandom(size))
    random.Random.seed = repeatable_seed  # type: ignore[method-assign]
    vars(random).update(_urandom=urandom, seed=vars(random)["_inst"].seed)
    random.seed(0)
    np.random.seed(0)


class _SemLock:
    """The lock of `multiprocessing`, for threads only. The real one is a file in /dev/shm."""

    SEM_VALUE_MAX = 2**31 - 1
    handle, name = 0, None

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        self._lock: Any = threading.Semaphore(value) if kind else threading.RLock()
        self._holders: list[int] = []
        self.kind, self.maxvalue = kind, maxvalue

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        waiting = {"timeout": max(timeout, 0)} if block and timeout is not None else {}
        if acquired := self._lock.acquire(block, **waiting):
            self._holders.append(threading.get_ident())
        return acquired

    def release(self) -> None:
        del self._holders[-1:]
        self._lock.release()

    __enter__ = acquire

    def __exit__(self, *_: object) -> None:
        self.release()

    def _count(self) -> int:
        return len(self._holders)

    def _is_mine(self) -> bool:
        return self._holders[-1:] == [threading.get_ident()]

    def _get_value(self) -> int:
        return self._lock._value if self.kind else int(not self._holders)

    def _is_zero(self) -> bool:
        return not self._get_value()


def work_around_confinement(landlock_version: int) -> None:
    """Keep harmless operations working that confinement cannot tell from harmful ones."""
    vars(_multiprocessing).update(SemLock=_SemLock)  # `ThreadPool` makes such a lock.
    if landlock_version < 3:
        vars(os).update(truncate=_truncate)
    if landlock_version < 2:
        vars(os).update(rename=_or_copy(os.rename), replace=_or_copy(os.replace))


def _truncate(path: Any, length: int) -> None:
    """Landlock checks `open` on every version, and `truncate` only from version 3."""
    with open(path, "r+b", closefd=not isinstance(path, int)) as file:
        file.truncate(length)


def _or_copy(rename: Callable[..., None]) -> Callable[..., None]:
    """Version 1 of Landlock refuses to move a file to another folder."""

    def move(src: Any, dst: Any, **options: Any) -> None:
        try:
            rename(src, dst, **options)
        except OSError as error:
            if error.errno != errno.EXDEV or options:
                raise
            if os.path.isdir(src):
                shutil.copytree(src, dst, symlinks=True)
                shutil.rmtree(src)
            else:
                shutil.copyfile(src, dst, follow_symlinks=False)
                os.unlink(src)

    return move
