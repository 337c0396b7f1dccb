"""What the merges of a student's notebook and of an instructor's have in common."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from evalkit.course import versions
from evalkit.course.cells import Cell, Notebook
from evalkit.course.update import names
from evalkit.kernel.outline import HINTS

_QUOTED_LENGTH = 50


@dataclass
class Merged:
    notebook: Notebook
    notes: list[str] = field(default_factory=list)  #: What the person should look at.


class Damaged(Exception):
    """The file cannot be read as a notebook."""


def parse(data: bytes) -> Notebook:
    """A person's notebook, with each source as one string and all fields that a cell needs."""
    try:
        notebook = json.loads(data)
        notebook["metadata"] = dict(notebook.get("metadata") or {})
        notebook["cells"] = [_complete(cell) for cell in notebook["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise Damaged from error
    return notebook


def _complete(cell: Cell) -> Cell:
    metadata = dict(cell.get("metadata") or {})
    grading = dict(metadata.get("nbgrader") or {})
    texts = cell["cell_type"], grading.get("grade_id") or "", *(metadata.get("tags") or [])
    if not all(isinstance(text, str) for text in texts):
        raise TypeError("A cell's type, grade id and tags must be strings.")
    empty: Cell = {"outputs": [], "execution_count": None} if cell["cell_type"] == "code" else {}
    return empty | cell | {"source": "".join(cell.get("source") or ""), "metadata": metadata}


def with_cells(notebook: Notebook, merged: list[Cell], new: Notebook) -> Notebook:
    metadata = new["metadata"] | notebook["metadata"]
    return notebook | {"cells": merged, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def merged_metadata(mine: Cell, base: Mapping[str, Any], new: Cell) -> dict[str, Any]:
    """The new cell's metadata, with what a person added to or changed in the old cell's `base`."""
    theirs = {
        key: value
        for key, value in mine["metadata"].items()
        if key not in (*versions.GRADING_METADATA, "tags", HINTS) and base.get(key) != value
    }
    added = [tag for tag in mine["metadata"].get("tags") or [] if tag not in base.get("tags", [])]
    if added:
        theirs["tags"] = list(dict.fromkeys([*new["metadata"].get("tags", []), *added]))
    return new["metadata"] | theirs


def title(cell: Cell) -> str:
    """A cell's name in a message: its task's heading, or how it begins."""
    if heading := versions.task_heading(cell):
        return f"{heading['label']} · {heading['title']}"
    line = versions.plain_text(cell).strip().partition("\n")[0]
    return f'the cell "{line[:_QUOTED_LENGTH]}{"…" * (len(line) > _QUOTED_LENGTH)}"'


def task_titles(
    notebook_cells: Sequence[Cell], found: Sequence[versions.Fingerprint]
) -> dict[str, str]:
    titles: dict[str, str] = {}
    for cell, fingerprint in zip(notebook_cells, found, strict=True):
        if fingerprint.task:
            name = title(cell) if versions.task_heading(cell) else f"`{fingerprint.task}`"
            titles.setdefault(fingerprint.task, name)
    return titles


def lost_names(before: Sequence[Cell], after: Sequence[Cell]) -> Iterator[str]:
    """A note on each name that the merge has left without a definition above its first use."""
    already = names.undefined(before)
    for name, cell in names.undefined(after).items():
        if name not in already:
            yield f"`{name}` is used in {title(cell)}, but no cell above it defines it now."


def new_backup_folder(parent: Path, name: str) -> Path:
    """A path that does not exist yet, so that no backup replaces another."""
    path, number = parent / name, 1
    while path.exists():
        number += 1
        path = parent / f"{name}-{number}"
    return path
