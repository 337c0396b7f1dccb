"""Which notebook this kernel serves, and which of its cells have run."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from evalkit import content
from evalkit.kernel import outline
from evalkit.kernel.outline import Cell, Outline


@dataclass
class History:
    """The cells that have run since the kernel started. Not every front end sends their ids."""

    ids: set[str] = field(default_factory=set)
    sources: set[str] = field(default_factory=set)
    latest: tuple[str | None, str] = (None, "")

    def add(self, cell_id: str | None, source: str) -> None:
        self.latest = cell_id, source.strip()
        if cell_id:
            self.ids.add(cell_id)
        self.sources.add(source.strip())

    def has_run(self, cell: Cell) -> bool:
        return cell.is_code and (cell.id in self.ids or cell.source in self.sources)

    def position_in(self, notebook: Outline) -> int | None:
        """Where the latest cell is. None if it was added after the notebook was last saved."""
        cell_id, source = self.latest
        by_id = (i for i, cell in enumerate(notebook.cells) if cell.id == cell_id)
        by_text = (i for i, cell in enumerate(notebook.cells) if cell.source == source)
        return next(by_id, next(by_text, None))


history = History()


def packaged_lessons() -> Iterator[Outline]:
    return map(outline.read, content.notebooks(content.root() / "notebooks").values())


def current_lesson() -> Outline:
    """The lesson that this kernel runs, as it was last saved. Empty if it runs no lesson.

    Jupyter Server names the notebook when it starts the kernel. If it did not, or the file has been
    renamed since, this is the lesson with the most cells that have run. Among equals, a copy in the
    working folder comes before the packaged one, because only a copy can hold private exercises.
    """
    named = outline.read(Path(os.environ.get("JPY_SESSION_NAME", "")))
    if named.cells or not history.sources:
        return named if named.is_lesson else Outline()
    nearby = map(outline.read, sorted(Path().glob("*.ipynb")))
    lessons = [notebook for notebook in (*nearby, *packaged_lessons()) if notebook.is_lesson]
    best = max(lessons, key=_cells_run, default=Outline())
    return best if _cells_run(best) else Outline()


def _cells_run(notebook: Outline) -> int:
    return sum(history.has_run(cell) for cell in notebook.cells if cell.source)
