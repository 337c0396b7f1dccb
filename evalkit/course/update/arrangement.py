"""Which cell of one version became which of another, and the order of a merged notebook."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise

from evalkit.course.cells import Cell
from evalkit.course.versions import Fingerprint

#: The share of their words that two cells must have in common to be versions of one cell.
_ALIKE_ANYWHERE, _ALIKE_IN_PLACE = 0.6, 0.25


def in_order(positions: Iterable[int]) -> set[int]:
    """A long selection of these distinct numbers that is in rising order. The rest have moved."""
    given = list(positions)
    blocks = SequenceMatcher(None, given, sorted(given), autojunk=False).get_matching_blocks()
    return {position for start, _, size in blocks for position in given[start : start + size]}


def align(old: Sequence[Fingerprint], new: Sequence[Fingerprint]) -> dict[int, int]:
    """For each position in `old`, the position of the same cell in `new`, if it has one.

    Cells are paired by their keys, then by their words, and last by lying in the same place.
    """
    keys = {cell.key: j for j, cell in enumerate(new)}
    pairs = {i: keys.pop(cell.key) for i, cell in enumerate(old) if cell.key in keys}

    def free(left: Iterable[int], right: Iterable[int], role: str) -> tuple[list[int], list[int]]:
        taken = set(pairs.values())
        return (
            [i for i in left if i not in pairs and _loose_role(old[i]) == role],
            [j for j in right if j not in taken and _loose_role(new[j]) == role],
        )

    def pair_alike(left: list[int], right: list[int], least: float) -> None:
        ours, theirs = {i: old[i].word_set for i in left}, {j: new[j].word_set for j in right}
        for unlike, i, j in sorted(
            (-_likeness(ours[i], theirs[j]), i, j) for i in left for j in right
        ):
            if -unlike >= least and i not in pairs and j not in pairs.values():
                pairs[i] = j

    for role in ("prose", "demo"):
        pair_alike(*free(range(len(old)), range(len(new)), role), _ALIKE_ANYWHERE)
    fixed = in_order(j for _, j in sorted(pairs.items()))
    ends = [(-1, -1), *sorted(p for p in pairs.items() if p[1] in fixed), (len(old), len(new))]
    for (old_start, new_start), (old_end, new_end) in pairwise(ends):
        gap = range(old_start + 1, old_end), range(new_start + 1, new_end)
        for role in ("prose", "demo"):
            pair_alike(*free(*gap, role), _ALIKE_IN_PLACE)
            left, right = free(*gap, role)
            if len(left) == len(right):
                pairs.update(zip(left, right, strict=True))
    return pairs


def _loose_role(cell: Fingerprint) -> str | None:
    """None for a task's heading, answer or test, which is paired only by its key."""
    return None if cell.key.startswith("heading of ") else cell.role


def _likeness(a: set[str], b: set[str]) -> float:
    return 2 * len(a & b) / (len(a) + len(b) or 1)


@dataclass(eq=False)
class Piece:
    """What one cell of a person's notebook becomes in the merged one."""

    cells: list[Cell]
    position: int | None = None  #: Of the new version's cell that it takes the place of.
    moved: bool = False  #: The person put it where it is, so it stays behind the piece before it.
    removed: bool = False  #: It was one of the lesson's cells, and the new version lacks it.
    is_text: bool = False  #: A marker could take it for a written answer.


def arrange(
    pieces: Sequence[Piece],
    new: Sequence[Cell],
    left_out: Collection[int] = (),
    questions: Collection[int] = (),
) -> list[Cell]:
    """The new version's order, in which each of the person's cells follows the cell that it did.

    If that cell was removed, they follow the last one above it that stayed in its place. Text is
    then never put directly after one of the positions `questions`.
    """
    at = {piece.position: piece for piece in pieces if piece.position is not None}
    stayed = in_order(position for position, piece in at.items() if not piece.moved)
    carried = _carried(pieces, at)
    not_in_place = {p for group in carried.values() for p in group}.union(left_out)

    def contents(piece: Piece) -> list[Cell]:
        return piece.cells + [new[p] for p in carried.get(piece, []) if p not in left_out]

    following: dict[int, list[Cell]] = defaultdict(list)
    anchor = text_anchor = last_stayed = -1
    for piece in pieces:
        if piece.position is not None and not piece.moved:
            anchor = text_anchor = piece.position
            last_stayed = anchor if anchor in stayed else last_stayed
            continue
        if piece.removed:
            anchor = text_anchor = last_stayed
            while text_anchor in questions and text_anchor + 1 < len(new):
                text_anchor += 1
        elif piece.position is not None:
            text_anchor = anchor
        following[text_anchor if piece.is_text else anchor] += contents(piece)
    merged = following[-1]
    for position, cell in enumerate(new):
        if position in at:
            merged += [] if at[position].moved else at[position].cells
        elif position not in not_in_place:
            merged.append(cell)
        merged += following[position]
    return merged


def _carried(pieces: Sequence[Piece], at: dict[int, Piece]) -> dict[Piece, range]:
    """The new cells inside a block that the person moved, by the piece that they follow."""
    neighbours = set(pairwise(piece.position for piece in pieces if piece.position is not None))
    return {
        at[first]: range(first + 1, second)
        for first, second in pairwise(sorted(at))
        if at[first].moved and at[second].moved and (first, second) in neighbours
    }
