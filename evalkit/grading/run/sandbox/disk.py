"""The limit on what a notebook may write to its scratch folder in all."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

MAX_MB = 1024
MAX_FILES = 10_000


class Allowance:
    """Counts what is added to the files that the folder holds at first."""

    def __init__(self, folder: Path) -> None:
        self._folder = str(folder)
        given = list(_sizes(self._folder))
        self._max_files, self._max_bytes = len(given) + MAX_FILES, sum(given) + MAX_MB * 2**20

    def is_exceeded(self, pid: int | None = None) -> bool:
        """With a pid, the deleted files that the process holds open count too."""
        total = sum(_deleted_sizes(pid)) if pid and sys.platform == "linux" else 0
        try:
            if not total and not os.listdir(self._folder):  # The usual case, made quick.
                return False
            for count, size in enumerate(_sizes(self._folder), 1):
                total += size
                if count > self._max_files or total > self._max_bytes:
                    return True
        except OSError:
            return True  # A folder that cannot be listed could hold any amount.
        return total > self._max_bytes


def _sizes(folder: str) -> Iterator[int]:
    """The size of each file and folder. They may vanish while they are counted."""
    folders = [folder]
    while folders:
        with (
            contextlib.suppress(FileNotFoundError, NotADirectoryError),
            os.scandir(folders.pop()) as entries,
        ):
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    folders.append(entry.path)
                with contextlib.suppress(FileNotFoundError):
                    yield entry.stat(follow_symlinks=False).st_size


def _deleted_sizes(pid: int) -> Iterator[int]:
    with contextlib.suppress(OSError), os.scandir(f"/proc/{pid}/fd") as entries:
        for entry in entries:
            with contextlib.suppress(OSError):
                if not (status := entry.stat()).st_nlink:
                    yield status.st_size
