"""Which cells of a student's notebook came from a lesson, and from which of its versions."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from evalkit.course import cells, versions
from evalkit.course.cells import Cell
from evalkit.course.versions import Fingerprint, Version

#: How the id begins of a cell that an update has taken out of the lesson and left to the student.
KEPT = "kept-"


@dataclass(eq=False)
class Traced:
    """A cell of the student's notebook. It has no `origin` if the student added it."""

    cell: Cell
    found: Fingerprint  #: Of the cell as it is now.
    origin: Fingerprint | None = None
    touched: bool = True
    is_duplicate: bool = False  #: Another cell with the same origin has the better claim to it.

    @property
    def is_lessons(self) -> bool:
        return self.origin is not None and not self.is_duplicate


def built_id(cell: Cell) -> str:
    """The id that evalkit gave the cell, if it still has it. Colab keeps it in the metadata."""
    ids = (str(cell.get("id")), str(cell["metadata"].get("id")))
    return next(filter(cells.DERIVED_ID.fullmatch, ids), "")


def proves_itself(lesson: str, cell: Cell) -> bool:
    """Whether the cell's id or checksum shows it to be unedited, in a version that is not known."""
    grading = cells.grading(cell)
    if not built_id(cell).startswith(cells.derived_id(lesson, cell)):
        return False
    return not grading.get("grade_id") or grading.get("checksum") == _checksum(cell)


def _checksum(cell: Cell) -> str:
    """What `nbgrader.utils.compute_checksum` gives. Importing that takes over a second."""
    grading = cells.grading(cell)
    graded, solution = grading.get("grade", False), grading.get("solution", False)
    locked = not solution and (graded or grading.get("locked", False))
    points = grading.get("points") if graded else ""
    points = float(points) if isinstance(points, int) else points
    parts = cell["source"], cell["cell_type"], graded, solution, locked, grading["grade_id"], points
    data = "".join(map(str, parts)).encode(errors="replace")
    return hashlib.md5(data, usedforsecurity=False).hexdigest()


def trace(lesson: str, notebook_cells: Sequence[Cell], known: Sequence[Version]) -> list[Traced]:
    """Find each cell's origin by its ids, then by its text, and last by its place.

    The first of the versions `known` is the current one.
    """
    traced = list(map(Traced, notebook_cells, versions.fingerprints(notebook_cells)))
    texts = {each.found.exact for each in traced}
    # A cell that is in several versions is taken from the one most like this notebook.
    ranked = sorted(known, key=lambda v: len(texts ^ {cell.exact for cell in v.cells}))
    given = [cell for version in ranked for cell in version.cells]
    open_cells = [each for each in traced if not str(each.cell.get("id")).startswith(KEPT)]
    for each in open_cells:
        each.origin = _by_id(lesson, each, given)
    claimed = {each.origin.key for each in traced if each.origin}
    above = None
    for each in open_cells:
        if each.origin is None:
            each.origin = _by_text(each, given, claimed, above)
            claimed |= {each.origin.key} if each.origin else set()
        above = each.origin or above
    tasks = {e.origin.task for e in traced if e.origin} | {cell.task for cell in known[0].cells}
    for answer in (c for c in given if c.role in ("answer", "question") and c.task in tasks):
        if answer.key not in claimed and (found := _find_answer(answer, open_cells)):
            found.origin = _closest(found, [cell for cell in given if cell.key == answer.key])
            claimed.add(answer.key)
    for each in traced:
        each.touched = _is_touched(lesson, each)
    _mark_duplicates(traced)
    return traced


def _closest(each: Traced, candidates: Sequence[Fingerprint]) -> Fingerprint:
    """The first of the candidates that are most like the cell."""
    found = each.found
    return max(
        candidates,
        key=lambda cell: (
            cell.text == found.text,
            cell.checksum == found.checksum,
            len(cell.line_set & found.line_set),
        ),
    )


def _by_id(lesson: str, each: Traced, given: Sequence[Fingerprint]) -> Fingerprint | None:
    grade_id, cell_id = cells.grading(each.cell).get("grade_id"), built_id(each.cell)
    if same := [cell for cell in given if cell.id == cell_id or cell.key == grade_id]:
        return _closest(each, same)
    if proves_itself(lesson, each.cell):
        return replace(each.found, id=cell_id)
    if grade_id and cell_id == cells.derived_id(lesson, each.cell):
        return replace(each.found, id=cell_id, text="", lines="")  # Its first text is not known.
    return None


def _by_text(
    each: Traced, given: Sequence[Fingerprint], claimed: set[str], above: Fingerprint | None
) -> Fingerprint | None:
    """The cell with the same text or, failing that, one that has most of its lines in this."""
    lines = each.found.line_set
    alike = [cell for cell in given if cell.kind == each.found.kind and lines & cell.line_set]
    if same := [cell for cell in alike if cell.text == each.found.text]:
        task = above.task if above else ""  # All blank questions have the same text.
        return max(same, key=lambda cell: (cell.task == task, cell.key not in claimed))

    def is_origin(cell: Fingerprint) -> bool:
        is_half_of_split_prose = cell.role == "prose" and lines <= cell.line_set
        return is_half_of_split_prose or 2 * len(lines & cell.line_set) > len(cell.line_set)

    edited = [c for c in alike if c.role in ("prose", "demo", "test") and is_origin(c)]
    return _closest(each, edited) if edited else None


def _find_answer(answer: Fingerprint, traced: Sequence[Traced]) -> Traced | None:
    """The cell that has become of an answer cell that lost its ids, or was deleted."""
    below_heading, task = [], ""
    for each in traced:
        if each.origin:
            task = each.origin.task if each.origin.role != "test" else ""
        elif task == answer.task and each.found.kind == answer.kind:
            below_heading.append(each)
    definition = re.compile(rf"(?m)^ ?def\s+{re.escape(answer.key.removesuffix('-answer'))}\b")
    code = (each for each in traced if not each.origin and each.found.kind == "code")
    defining = [each for each in code if definition.search(each.cell["source"])]
    in_place = [each for each in defining if each in below_heading]
    return next(iter(in_place[-1:] or defining[-1:] or below_heading), None)


def _is_touched(lesson: str, each: Traced) -> bool:
    """Whether the cell holds anything that the student wrote. Deleting prose is not writing."""
    origin, found = each.origin, each.found
    if origin is None:
        return True
    if not found.lines or found.text == origin.text or proves_itself(lesson, each.cell):
        return False
    return origin.role != "prose" or not found.line_set <= origin.line_set


def _mark_duplicates(traced: Sequence[Traced]) -> None:
    seen = set()
    for each in sorted(traced, key=lambda each: not built_id(each.cell)):
        if each.origin:
            each.is_duplicate = each.origin.key in seen
            seen.add(each.origin.key)


def distances(traced: Sequence[Traced], known: Sequence[Version]) -> list[int]:
    """For each version, in how many respects the notebook differs from it."""
    present = set(
        _features(
            replace(each.found, id=each.origin.id)
            for each in traced
            if each.origin and not each.is_duplicate
        )
    )
    return [len(present ^ set(_features(version.cells))) for version in known]


def _features(found: Iterable[Fingerprint]) -> Iterator[object]:
    listed = list(found)
    yield from pairwise(cell.id for cell in listed)
    for cell in listed:
        yield from ((cell.id, part) for part in ("", cell.checksum, cell.exact))
        yield from ((cell.id, "tag", tag) for tag in cell.metadata.get("tags") or [])
        others = (item for item in cell.metadata.items() if item[0] != "tags")
        yield from ((cell.id, versions.digest(item)) for item in others)
