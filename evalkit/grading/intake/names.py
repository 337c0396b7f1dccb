"""Tell the names that people give to their work from names that could be people's."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile

from evalkit.grading.intake.archive import Parts, printable

#: The endings of a notebook, and of what students hand in instead of one.
_WORK = re.compile(r"(?:\.(?:ipynb|pdf|html?|zip|py|docx?|rar|7z)|\.ipynb\.\w+)+$", re.IGNORECASE)
_CLASS = r"submi(?:ssions?|tted)|class|students|downloads?|uploads|inbox"
_ASSIGNMENT = (
    "lesson|homework|hw|assignment|lab|ps|problem set|problem|exercise|week|section|sheet|blatt"
)
_OTHER = (
    "my|mine|notebook|untitled|solution|solved|answer|attempt|resubmission|draft|final|scratch"
    "|work|src|lib|code|data|old|new|late|fixed|backup|copy of|copy|helper|util|index|analysis"
    "|report|writeup|essay|note|figure|plot|scan|output|result"
)
_NUMBER = r"(?: \d\d?)"
_DATE = r"20\d\d (?:0\d|1[0-2]) [0-3]\d"
_WORK_WORDS = re.compile(
    rf"(?<!\S)(?:(?:my)?(?:{_CLASS}|{_ASSIGNMENT}|{_OTHER})s?{_NUMBER}?|v{_NUMBER}|{_DATE})(?!\S)"
)
_COPY = re.compile(r"(?i)^copy of |(?: ?\(\d+\)|[- ]copy ?\d*|-\d)+$")
_VERSIONS = 2  # One student may hand in a notebook and its resubmission under one name.


def is_work(filename: str) -> bool:
    return _WORK.search(filename) is not None


def is_zip(filename: str) -> bool:
    return filename.lower().endswith(".zip")


def may_hold_answers(filename: str) -> bool:
    """Whether the file is a notebook or a zip, as opposed to a helper or a printout."""
    return ".ipynb" in filename.lower() or is_zip(filename)


def stem(filename: str) -> str:
    """
    >>> stem("bob.smith.ipynb.txt"), stem("bob.csv")
    ('bob.smith', 'bob')
    """
    return _WORK.sub("", filename) if is_work(filename) else os.path.splitext(filename)[0]


def head(parts: Parts) -> str:
    """The name of the outermost folder or, for a loose file, its name without the ending."""
    return parts[0] if len(parts) > 1 else stem(parts[0])


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+|\d+", printable(name).casefold()))


def names_a_class(name: str) -> bool:
    """Whether a folder or zip is called something like `submissions`, and so is nobody's own."""
    return re.search(rf"\b({_CLASS})\b", _words(name)) is not None


def too_many_versions(paths: Iterable[Parts]) -> bool:
    """Whether more notebooks share a name than one student would hand in, as in `hw (7).ipynb`."""
    versions = Counter(
        tuple(_COPY.sub("", name) for name in (*parts[:-1], stem(parts[-1])))
        for parts in paths
        if may_hold_answers(parts[-1])
    )
    return max(versions.values(), default=0) > _VERSIONS


def shared_length(*sequences: Sequence[str]) -> int:
    """For how many characters, or parts of a path, they all agree."""
    columns = zip(*sequences, strict=False)
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, columns))


def shared_start(names: Collection[str], separator: str) -> str:
    """What all the names start with, up to and including a separator.

    >>> shared_start(["hw-1-ann", "hw-1-anu"], "-")
    'hw-1-'
    """
    start = min(names, default="")[: shared_length(*names)]
    return start[: start.rfind(separator) + 1]


def some(names: Iterable[str]) -> str:
    """The first few names, for a message.

    >>> some("dcba"), some("ab")
    ('`a`, `b`, `c` and 1 more', '`a`, `b`')
    """
    quoted = [f"`{printable(name)}`" for name in sorted(set(names))]
    return ", ".join(quoted[:3]) + (f" and {len(quoted) - 3} more" if quoted[3:] else "")


class Vocabulary:
    """The words that describe work: the lessons' names, `hw3`, `final`, `report` and the like."""

    def __init__(self, lessons: Iterable[str]) -> None:
        self._lessons = sorted({_words(lesson) for lesson in lessons}, key=len, reverse=True)

    def names_a_lesson(self, name: str) -> bool:
        return not {_words(name), _words(_COPY.sub("", name))}.isdisjoint(self._lessons)

    def names_an_assignment(self, name: str) -> bool:
        """Whether it is a lesson's name, or one like `hw3` or `week 2 late`."""
        numbered = re.search(rf"\b({_ASSIGNMENT}){_NUMBER}\b", _words(name)) is not None
        return self.names_a_lesson(name) or (numbered and not self.personal(name))

    def personal(self, name: str) -> str:
        """The part of a name that could say whose work it is.

        >>> personal = Vocabulary(["03-recall"]).personal
        >>> personal("03-recall_Ann_v2"), personal("HW3 final-1"), personal("student-1")
        ('ann', '', 'student 1')
        """
        return self._rest(name) if self._rest(_COPY.sub("", name)) else ""

    def _rest(self, name: str) -> str:
        words = " " + _words(re.sub(r" ?\(\d+\)$", "", name)) + " "
        for lesson in self._lessons:
            words = words.replace(f" {lesson} ", " ")
        return " ".join(_WORK_WORDS.sub("", words).split())

    def people(self, paths: Iterable[Parts], besides: str = "") -> dict[str, Parts]:
        """The names in these paths that could be different people's, each with a path to it.

        Only the outermost such name of a path counts. `besides` is a name that is already known.
        """
        known, found = ("", self.personal(besides)), {}
        for parts in paths:
            for depth, name in enumerate((*parts[:-1], stem(parts[-1])), 1):
                if (personal := self.personal(name)) not in known:
                    found[personal] = parts[:depth]
                    break
        # `mine-1` is a copy only where there is a `mine`.
        return {
            n: path for n, path in found.items() if n == (base := _base(n)) or base not in found
        }


def _base(personal: str) -> str:
    return re.sub(r" \d$", "", personal)
