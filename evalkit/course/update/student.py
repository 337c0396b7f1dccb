"""Merging a student's notebook with a new version of its lesson.

The lesson's cells are replaced by the new ones. Whatever the student wrote stays, beside the cell
that it was beside.
"""

import ast
import copy
import itertools
import re
from collections.abc import Iterator, Sequence

from evalkit.course import cells, versions
from evalkit.course.cells import Cell, Notebook
from evalkit.course.update import merging, names, origins
from evalkit.course.update.arrangement import Piece, align, arrange, in_order
from evalkit.course.update.merging import Merged, title
from evalkit.course.update.origins import Traced
from evalkit.course.versions import Version

_VALID_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
_WIDGET = "application/vnd.jupyter.widget-view+json"


def update(
    lesson: str, notebook: Notebook, new: Notebook, current: Version, known: Sequence[Version]
) -> Merged | None:
    """The notebook in the version `current`, whose notebook is `new`. None if it needs no change.

    `known` are the versions that the student may have been given. A notebook that was made from
    the current one is left as it is, with whatever the student has deleted.
    """
    candidates = [current, *(version for version in known if version.cells != current.cells)]
    traced = origins.trace(lesson, notebook["cells"], candidates)
    distances = origins.distances(traced, candidates)
    ids = {cell.id for cell in current.cells}
    has_old_cells = any(e.origin.id not in ids for e in traced if e.origin and not e.touched)
    was_given = any(version.cells == current.cells for version in known)
    if was_given and not has_old_cells and all(distances[0] < other for other in distances[1:]):
        return None
    base = candidates[distances.index(min(distances))]
    merge = _Merge(lesson, traced, base, current, copy.deepcopy(new["cells"]))
    merged = merge.run()
    if merged == notebook["cells"]:
        return None
    return Merged(_without_widgets(merging.with_cells(notebook, merged, new)), merge.notes)


def _without_widgets(notebook: Notebook) -> Notebook:
    """The sliders of evalkit 0.1.0 were widgets, which show an error when they are reopened."""
    notebook["metadata"].pop("widgets", None)
    for cell in notebook["cells"]:
        if cell.get("outputs"):
            cell["outputs"] = [output for output in cell["outputs"] if _WIDGET not in str(output)]
    return notebook


class _Merge:
    def __init__(
        self, lesson: str, traced: list[Traced], base: Version, current: Version, new: list[Cell]
    ) -> None:
        self.lesson, self.traced, self.current, self.new = lesson, traced, current.cells, new
        self.notes: list[str] = []
        lessons = [each for each in traced if each.is_lessons]
        self.old = [each.origin for each in lessons if each.origin]
        self.positions = {lessons[i]: j for i, j in align(self.old, self.current).items()}
        order = {cell.key: number for number, cell in enumerate(base.cells)}
        unmoved = in_order(order[cell.key] for cell in self.old if cell.key in order)
        self.moved = {key for key, number in order.items() if number not in unmoved}
        self.old_titles = merging.task_titles([each.cell for each in lessons], self.old)
        self.new_titles = merging.task_titles(new, self.current)
        self.taken_ids = {cell["id"] for cell in new}
        #: The lesson's own cells whose text has not changed, by their ids.
        self.unchanged: set[str] = set()

    def run(self) -> list[Cell]:
        pieces = [self._piece(each) for each in self.traced]
        essays = [p for p, cell in enumerate(self.current) if cell.role == "question"]
        around_essays = {*essays, *(p - 1 for p in essays)}
        merged = arrange(pieces, self.new, set(self._answered_elsewhere()), around_essays)
        self._clear_old_outputs(merged)
        self.notes += self._changed_signatures()
        self.notes += self._without_context(pieces)
        self.notes += merging.lost_names([each.cell for each in self.traced], merged)
        self.notes += [
            f"{name} is new."
            for task, name in self.new_titles.items()
            if task not in self.old_titles
        ]
        return merged

    def _answered_elsewhere(self) -> Iterator[int]:
        """A stub that the student deleted would replace their function if it came back."""
        theirs = {name for e in self.traced if e.touched for name in names.of(e.cell).assigned}
        for position, cell in enumerate(self.current):
            is_old_answer = cell.role == "answer" and cell.task in self.old_titles
            if is_old_answer and cell.key.removesuffix("-answer") in theirs:
                yield position

    def _piece(self, each: Traced) -> Piece:
        if each.origin is None:
            return _floating([self._own(each.cell)])
        if each.is_duplicate:
            return _floating(self._duplicate(each))
        position = self.positions.get(each)
        if position is None:
            piece = _floating(self._left_over(each) if each.touched else [])
            piece.removed = True
            return piece
        return Piece(self._in_place(each, position), position, each.origin.key in self.moved)

    def _in_place(self, each: Traced, position: int) -> list[Cell]:
        """The cells that stand where the new version has its cell `position`."""
        origin, now, new = each.origin, self.current[position], self.new[position]
        assert origin is not None
        metadata = merging.merged_metadata(each.cell, origin.metadata, new)
        if "id" in metadata:
            metadata["id"] = new["id"]
        theirs = each.cell | {"id": new["id"], "metadata": metadata}
        if not each.touched:
            if (each.found.text, each.found.kind) != (now.text, now.kind):
                return [new | {"metadata": metadata}]
            self.unchanged.add(new["id"])
            outputs = {k: v for k, v in each.cell.items() if k in ("outputs", "execution_count")}
            return [new | outputs | {"metadata": metadata}]
        if origin.role in ("answer", "question") or origin.text == now.text:
            return [theirs]
        if (added := self._additions(each)) is not None:
            self.notes.append(
                f"You had written in {title(each.cell)}, which has changed. "
                "Your lines are now in a cell of their own, below the new version."
            )
            return [new, added]
        self.notes.append(
            f"You had edited {title(each.cell)}, which has changed. "
            "Your version is now above the new one."
        )
        # Above, so that the cells further down get the new version's values.
        label = self._label("You edited the next cell. The lesson's new version follows it.")
        return [label, self._set_aside(each.cell), new]

    def _left_over(self, each: Traced) -> list[Cell]:
        """What the student wrote in a cell that the new version does not have."""
        assert each.origin is not None
        if each.origin.role in ("answer", "question"):
            task = self.old_titles.get(each.origin.task, f"`{each.origin.key}`")
            self.notes.append(f"{task} is no longer in the lesson. Your answer to it was kept.")
            label = self._label(f"Your answer to {task}, which is no longer in this lesson:")
            return [label, self._set_aside(each.cell)]
        self.notes.append(
            f"You had edited {title(each.cell)}, which is no longer in the lesson. "
            "What you wrote is in a cell of its own."
        )
        return [self._additions(each) or self._set_aside(each.cell)]

    def _duplicate(self, each: Traced) -> list[Cell]:
        """A second copy of a lesson's cell is the student's, except for the lesson's old text."""
        assert each.origin is not None
        now = next((cell for cell in self.current if cell.key == each.origin.key), None)
        if not each.touched:
            is_useful = now and now.text == each.found.text and now.role in ("demo", "test")
            return [self._own(each.cell)] if is_useful else []
        if now and (now.role in ("answer", "question") or now.text == each.origin.text):
            return [self._own(each.cell)]
        added = self._additions(each) if each.origin.role == "prose" else None
        return [added or self._set_aside(each.cell)]

    def _additions(self, each: Traced) -> Cell | None:
        """A cell of only the lines that the student wrote. None if they cannot stand alone."""
        assert each.origin is not None
        given, source = each.origin.line_set, versions.plain_text(each.cell)
        lines = (
            line for line in source.splitlines() if versions.digest(line.rstrip()) not in given
        )
        text = "\n".join(lines).strip("\n")
        if each.origin.role == "prose":
            text = re.sub(r"\n{3,}", "\n\n", text)
        elif not _is_appendix(text, each):
            return None
        empty: Cell = {"outputs": [], "execution_count": None} if "outputs" in each.cell else {}
        return self._set_aside(each.cell | empty | {"source": text, "metadata": {}})

    def _own(self, cell: Cell) -> Cell:
        """A student's cell, with an id that no other cell has and that is not the lesson's."""
        given = str(cell.get("id") or "")
        is_usable = _VALID_ID.fullmatch(given) and not cells.DERIVED_ID.fullmatch(given)
        wanted = given if is_usable else versions.digest(cell["source"])
        metadata = {key: value for key, value in cell["metadata"].items() if key != "id"}
        return cell | {"id": self._free_id(wanted), "metadata": metadata}

    def _set_aside(self, cell: Cell) -> Cell:
        """What was one of the lesson's cells, as a cell of the student's."""
        metadata = {k: v for k, v in cell["metadata"].items() if k not in versions.GRADING_METADATA}
        kept_id = origins.KEPT + versions.digest(cell["source"])
        return self._own(cell | {"id": kept_id, "metadata": metadata})

    def _label(self, text: str) -> Cell:
        """A line of evalkit's. Its id tells the grader that the student did not write it."""
        cell: Cell = {"cell_type": "markdown", "metadata": {}, "source": f"*{text}*"}
        return cell | {"id": self._free_id(f"{cells.derived_id(self.lesson, cell)}-label")}

    def _free_id(self, wanted: str) -> str:
        choices = itertools.chain([wanted], (f"{wanted[:50]}-{n}" for n in itertools.count(2)))
        free = next(choice for choice in choices if choice not in self.taken_ids)
        self.taken_ids.add(free)
        return free

    def _clear_old_outputs(self, merged: list[Cell]) -> None:
        """Clear a demonstration's output if a value that it uses now comes from other code."""
        demos = {cell.id for cell in self.current if cell.role == "demo"}
        before = {each.cell["source"] for each in self.traced}
        changed: set[str] = set()
        for cell in (cell for cell in merged if cell["id"] in demos):
            found = names.of(cell)
            is_affected = cell["source"] not in before or not changed.isdisjoint(found.used)
            changed = changed | found.assigned if is_affected else changed - found.assigned
            if is_affected and cell["id"] in self.unchanged:
                cell.update(outputs=[], execution_count=None)

    def _changed_signatures(self) -> Iterator[str]:
        for each, position in self.positions.items():
            now, stub = self.current[position], self.new[position]["source"]
            name = now.key.removesuffix("-answer")
            wanted = names.definition(stub, name) if now.role == "answer" else None
            if wanted is None or each.origin is None:
                continue
            header = stub.splitlines()[wanted.lineno - 1 : wanted.body[0].lineno - 1]
            if {versions.digest(line.rstrip()) for line in header} <= each.origin.line_set:
                continue
            written = (names.signature(e.cell["source"], name) for e in self.traced if e.touched)
            theirs, asked = list(filter(None, written)), names.signature(stub, name)
            if theirs and theirs[-1] != asked:
                yield (
                    f"{self.new_titles.get(now.task, name)} now asks for `{asked}`. "
                    f"Your answer was kept, and it has `{theirs[-1]}`."
                )

    def _without_context(self, pieces: list[Piece]) -> Iterator[str]:
        is_below_removed = False
        for each, piece in zip(self.traced, pieces, strict=True):
            if each.is_lessons:
                is_below_removed = piece.removed
            elif is_below_removed and piece.cells and each.found.lines:
                yield f"You added {title(each.cell)} below a cell that is gone. Yours was kept."


def _floating(found: list[Cell]) -> Piece:
    return Piece(found, is_text=not any(names.of(cell) != names.Names() for cell in found))


def _is_appendix(added: str, each: Traced) -> bool:
    """Whether the student only added whole statements or comments to a code cell."""
    assert each.origin is not None
    if not (each.origin.lines and each.origin.line_set <= each.found.line_set):
        return False
    whole = [ast.dump(statement) for statement in cells.statements(each.cell["source"])]
    theirs = [ast.dump(statement) for statement in cells.statements(added)]
    only_comments = all(line.lstrip().startswith("#") for line in versions.lines_of(added))
    lines = len(versions.lines_of(added)) + len(each.origin.lines.split())
    has_every_line = lines == len(each.found.lines.split())
    return has_every_line and (only_comments or (bool(theirs) and set(theirs) <= set(whole)))
