"""Writing files so that an interruption never leaves half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from evalkit.course.errors import CourseError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(draft, "wb") as file:
            yield file
        os.replace(draft, path)
    except OSError as error:
        advice = " If a program has it open, close it." if type(error) is PermissionError else ""
        raise CourseError(f"Cannot write {path}: {error.strerror}.{advice}") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write(path: Path, data: str | bytes) -> None:
    """Replace the file in one step, unless it holds these bytes already."""
    content = data.encode("utf-8", "replace") if isinstance(data, str) else data
    if not path.is_file() or path.stat().st_size != len(content) or path.read_bytes() != content:
        with replacing(path) as file:
            file.write(content)
