"""What a marker sees in place of who wrote an answer."""

import hmac
import json
import re
import unicodedata
from collections.abc import Iterable, Mapping

from evalkit.grading.members import rotations

_WORD = re.compile(r"[^\W_]+")
_BETWEEN = re.compile(r"[ ,._@'’-]{1,2}")  # What may separate the words of one name or address.
_MOST_WORDS = 6
_SHORTEST = 6  # A shorter name in lower case, or a classmate's, may well be an ordinary word.
_HIDDEN = "[name]"


def code(secret: str, student: str, question: str) -> str:
    """Stands for a student in one question. It cannot be worked out from a list of the class."""
    message = json.dumps([student, question]).encode()
    return "A" + hmac.new(secret.encode(), message, "sha256").hexdigest()[:9].upper()


def _fold(word: str) -> str:
    """A word without its case and accents, as platforms put it into file names."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word).casefold()))


def _spellings(name: str) -> set[str]:
    return rotations([_fold(word) for word in _WORD.findall(name)])


class Names:
    """Takes the students' names and ids out of a text, since some sign their answers."""

    def __init__(self, by_student: Mapping[str, Iterable[str]]) -> None:
        self._own = {student: set(names) - {""} for student, names in by_student.items()}
        spellings = (s for names in self._own.values() for name in names for s in _spellings(name))
        self._whole = {spelling for spelling in spellings if len(spelling) >= _SHORTEST}

    def hide(self, text: str, authors: Iterable[str]) -> str:
        """Hide anyone's whole name or id, and any single word of the authors'."""
        names = (name for author in authors for name in self._own.get(author, ()))
        own = {word for name in names for word in _WORD.findall(name.partition("@")[0])}
        for word in own:  # Some scripts put no space around a name.
            if len(word) > 1 and unicodedata.east_asian_width(word[0]) == "W":
                text = text.replace(word, _HIDDEN)
        words, parts = list(_WORD.finditer(text)), set(map(_fold, own))
        folded, pieces, done = [_fold(word[0]) for word in words], [], 0
        for start, word in enumerate(words):
            if word.start() < done:
                continue
            end = word.end() if folded[start] in parts and _may_be_a_name(word[0]) else 0
            for last in range(start, min(start + _MOST_WORDS, len(words))):
                gap = words[last - 1].end(), words[last].start()
                if last > start and not _BETWEEN.fullmatch(text, *gap):
                    break
                before = "".join(folded[start:last])
                if before + folded[last] in self._whole or folded[last] + before in self._whole:
                    end = words[last].end()
            if end:
                pieces += [text[done : word.start()], _HIDDEN]
                done = end
        return "".join(pieces) + text[done:]


def _may_be_a_name(word: str) -> bool:
    if word.isdigit():
        return len(word) >= 4
    return len(word) > 1 and not (word.isalpha() and word.islower() and len(word) < _SHORTEST)
