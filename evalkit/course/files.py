"""Writing files so that an interruption never leaves half of one."""

import os
from pathlib import Path


def write(path: Path, data: str | bytes) -> None:
    """Replace the file in one step, unless it holds these bytes already."""
    content = data.encode("utf-8", "replace") if isinstance(data, str) else data
    if path.is_file() and path.read_bytes() == content:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content)
    os.replace(partial, path)
