"""The written answers as a workbook lists them: under the students' ids, or under codes."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from evalkit.grading.gradebook.book import Gradebook
from evalkit.grading.marking import anonymity, results, sharing
from evalkit.grading.members import Members
from evalkit.grading.model import Item, Result, digest

#: What a row's Student and Question cells show.
RowKey = tuple[str, str]


def reference(lesson: str, question: str) -> str:
    """What the Question column shows."""
    return f"{lesson}/{question}"


@dataclass(frozen=True)
class Answer:
    student: str
    lesson: str
    item: Item
    author: str  #: Its row has this id. It differs if the student's partner has withdrawn.

    @property
    def needs_mark(self) -> bool:
        return self.item.score is None


def of(found: list[Result]) -> list[Answer]:
    """In the order of the students' ids. A notebook that counts for a pair is marked once."""
    ordered = sorted(results.distinct(found), key=lambda result: result.student.id.casefold())
    return [
        Answer(result.student.id, result.lesson, item, result.author or result.student.id)
        for result in ordered
        for item in result.items
        if item.kind == "question"
    ]


class Listing:
    """Answers under the students' ids. A row keeps its id, even if that is merged into another."""

    def __init__(
        self, answers: Iterable[Answer], members: Members, has_row: Callable[[RowKey], bool]
    ) -> None:
        self.answers: dict[RowKey, Answer] = {}
        for answer in answers:
            question = reference(answer.lesson, answer.item.name)
            keys = [(each, question) for each in (answer.author, *members.get(answer.author).ids)]
            self.answers[next(filter(has_row, keys), keys[0])] = answer

    def items(self) -> dict[RowKey, Item]:
        return {key: answer.item for key, answer in self.answers.items()}

    def mask(self, key: RowKey, text: str) -> str:
        """What the marker may see of a text about this answer."""
        return text


def codes(book: Gradebook, ids: Collection[str]) -> set[str]:
    """The codes under which markers have been given answers of these ids."""
    secret = book.settings.get("marking key")
    return {
        anonymity.code(secret, each, question)
        for question in book.settings.get("allocation", {})
        for each in ids
    }


class Anonymous(Listing):
    """Answers under codes, in the order of the codes. The gradebook has each one's marker."""

    def __init__(self, answers: Iterable[Answer], book: Gradebook) -> None:
        self._book, settings = book, book.settings
        # From the seed, so that a restored backup has the same. Stored, since a seed can change.
        self._secret = settings.get("marking key") or digest([settings.get("seed")])
        settings.set("marking key", self._secret)
        self._allocation: sharing.Allocation = settings.get("allocation", {})
        self.answers = dict(sorted((self._key(answer), answer) for answer in answers))

    def _key(self, answer: Answer) -> RowKey:
        """A code that a marker has been given stays, even if the student's id is merged."""
        question = reference(answer.lesson, answer.item.name)
        ids = answer.author, *self._book.members.get(answer.author).ids
        own = [anonymity.code(self._secret, each, question) for each in ids]
        given = self._allocation.get(question, {})
        return next((code for code in own if code in given), own[0]), question

    def marker(self, key: RowKey) -> str | None:
        return self._allocation.get(key[1], {}).get(key[0])

    def share_out(self, markers: list[str]) -> None:
        """Give each unmarked answer a marker. With a new marker, they are shared out anew."""
        settings, unmarked = self._book.settings, dict[str, list[str]]()
        for (code, question), answer in self.answers.items():
            if answer.needs_mark:
                unmarked.setdefault(question, []).append(code)
        teams = settings.get("markers", {})  # By question, among whom it was last shared out.
        kept = {q: self._allocation[q] for q in unmarked if {*markers} <= {*teams.get(q, ())}}
        for question, own in sharing.share_out(unmarked, markers, kept).items():
            self._allocation.setdefault(question, {}).update(own)
        settings.set("allocation", self._allocation)
        settings.set("markers", teams | dict.fromkeys(unmarked, markers))

    def items(self) -> dict[RowKey, Item]:
        return {
            key: replace(item, comment=self.mask(key, item.comment)) if item.comment else item
            for key, item in super().items().items()
        }

    @cached_property
    def _names(self) -> anonymity.Names:
        members = self._book.members
        everyone = {*(each.id for each in members), *(a.student for a in self.answers.values())}
        return anonymity.Names({s: members.get(s).all_ids | members.get(s).names for s in everyone})

    def mask(self, key: RowKey, text: str) -> str:
        answer = self.answers[key]
        return self._names.hide(text, self._book.members.group(answer.student, answer.lesson))
