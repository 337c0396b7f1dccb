"""A course's workbooks: putting their marks on record, and bringing them up to date."""

import hashlib
import logging
import secrets
from dataclasses import astuple, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evalkit.course import files
from evalkit.grading.gradebook.record import GivenMark
from evalkit.grading.marking import answers, holds, rules
from evalkit.grading.marking.answers import Anonymous, Answer, Listing, reference
from evalkit.grading.marking.holds import Hold
from evalkit.grading.marking.rubric import Rubric
from evalkit.grading.model import Mark, Question, Tick
from evalkit.grading.reports.publish import printable
from evalkit.grading.session import Session

if TYPE_CHECKING:
    from evalkit.grading.marking import workbook

_log = logging.getLogger("evalkit")


def known(opened: Session) -> list["Workbook"]:
    """The course's own workbook, and every other that has been written or read."""
    names = {opened.course.workbook().name, *opened.book.settings.get("workbooks", {})}
    return [Workbook(opened, opened.course.root / name) for name in sorted(names)]


class Workbook:
    """A workbook of the course. The gradebook remembers what has been taken from it."""

    def __init__(self, opened: Session, path: Path) -> None:
        self.opened, self.path = opened, path
        root, where = opened.course.root.resolve(), path.resolve()
        self.key = str(where.relative_to(root) if where.is_relative_to(root) else where)
        self._state = opened.book.settings.get("workbooks", {}).get(self.key, {})
        #: After `take`: the number of marks.
        self.taken = 0
        #: After `take`: a line for each row or sheet that gave none, with the answers concerned.
        self._holds: dict[str, list[Hold]] = {}
        #: After `take`: how many marks were ticked under a rubric that has changed since.
        self.outdated = 0

    @property
    def has_edits(self) -> bool:
        return self.path.exists() and self._digest() != self._state.get("digest")

    @property
    def held_back(self) -> list[str]:
        """A row is no longer reported once its answer has been marked anew, as in another file."""
        is_settled = partial(holds.is_marked_anew, self.opened.book)
        return [
            line
            for line, own in self._holds.items()
            if not (own and all(map(is_settled, own))) or line in self.file.unreadable
        ]

    def _digest(self) -> str:
        return hashlib.sha256(self.path.read_bytes()).hexdigest()

    @cached_property
    def file(self) -> "workbook.WorkbookFile":
        from evalkit.grading.marking import workbook  # openpyxl is slow to import.

        return workbook.WorkbookFile(self.path)

    @property
    def lessons(self) -> list[str]:
        only = self.file.scope.lessons
        return [name for name in self.opened.lessons if name in only or not only]

    def _questions(self) -> list[Question]:
        lessons = (self.opened.lessons[name] for name in self.lessons)
        return [question for lesson in lessons for question in lesson.questions()]

    def _listing(self) -> Listing:
        found = answers.of([r for name in self.lessons for r in self.opened.results(name)])
        if self.file.scope.marker:
            return Anonymous(found, self.opened.book)
        return Listing(found, self.opened.book.members, self.file.has_written)

    def take(self, by: str | None = None) -> None:
        """Put the marker's changes on record. `by` is who made them, if the file does not say."""
        if not self.has_edits:
            return
        digest, file, opened = self._digest(), self.file, self.opened
        opened.refuse_if_due(self.lessons)
        opened.formgrader.take_edits()
        listing, questions = self._listing(), self._questions()
        is_same_file = self._state.get("edition") == file.edition
        earlier = [_mark(*fields) for fields in self._state["taken"]] if is_same_file else []
        file.note_taken(earlier)
        # After a restore from a backup, the workbook may hold marks that the gradebook has lost.
        is_newer = file.edition not in ["", *opened.book.settings.get("editions", [])]
        giver = _Giver(opened, listing, by or file.scope.marker, self.path.name, file.saved)
        new = file.read(questions, listing.items(), is_newer, giver.relation)
        for mark in new:
            giver.give(mark)
        self.taken, self.outdated = len(new), _count_outdated(new, questions)
        self._hold_back(listing)
        for line in self._holds:
            _log.info("Held back in %s: %s", self.path, line)
        self._remember(None if file.held or file.unreadable else digest, earlier + new)

    def _hold_back(self, listing: Listing) -> None:
        file = self.file
        causes = [(_describe(h, listing), h.keys, h.kind == "stale") for h in file.held]
        causes += [(line, keys, False) for line, keys in file.unreadable.items()]
        found = [
            Hold(self.key, answer.author, answer.lesson, answer.item.name, line, is_stale)
            for line, keys, is_stale in causes
            for answer in filter(None, map(listing.answers.get, keys))
        ]
        self._holds = {line: [] for line, *_ in causes}
        for hold in holds.note(self.opened.book, self.key, found):
            self._holds[hold.reason].append(hold)

    def write(self) -> list[Answer]:
        """Bring the file up to date. Returns the answers that it shows."""
        file, listing = self.file, self._listing()
        shown = {
            key: answer
            for key, answer in listing.answers.items()
            if answer.item.state == "answered"
            and (answer.needs_mark or not file.scope.unmarked)
            and (not isinstance(listing, Anonymous) or listing.marker(key) == file.scope.marker)
        }
        if (shown or self.path.exists()) and not file.unreadable:
            if self.path.exists():
                files.write(self.path.with_suffix(".previous.xlsx"), self.path.read_bytes())
            book, file.edition = self.opened.book, secrets.token_hex(8)
            book.settings.set("editions", [*book.settings.get("editions", []), file.edition])
            book.commit()
            file.write(self._questions(), listing.items(), shown.keys(), listing.mask)
            holds.settle_stale(book, self.key)
            is_settled = all(held.kind == "stale" for held in file.held)
            self._remember(self._digest() if is_settled else None, [])
        return list(shown.values())

    def _remember(self, digest: str | None, taken: list[Mark]) -> None:
        """Without a digest the file is read each time, as it must be while a row is held back."""
        state = {"digest": digest, "edition": self.file.edition, "taken": list(map(astuple, taken))}
        book, self._state = self.opened.book, state
        book.settings.set("workbooks", book.settings.get("workbooks", {}) | {self.key: state})
        book.commit()


def _mark(*fields: Any) -> Mark:
    mark = Mark(*fields)
    return replace(mark, ticks=tuple(map(Tick._make, mark.ticks)))


def _describe(held: "workbook.Held", listing: Listing) -> str:
    answer = listing.answers.get(held.row.key)
    whose = (
        f" The student is {answer.student}." if answer and isinstance(listing, Anonymous) else ""
    )
    return printable(f"{held}{whose}")


def _count_outdated(marks: list[Mark], questions: list[Question]) -> int:
    rubrics = {(each.lesson, each.name): Rubric.parse(each.rubric) for each in questions}
    return sum(not rubrics[m.lesson, m.question].shares(m.ticks) for m in marks if m.ticks)


class _Giver:
    """Puts one file's marks on record, under its marker's name or else under its own."""

    def __init__(
        self, opened: Session, listing: Listing, marker: str, file: str, saved: str
    ) -> None:
        self.opened, self.listing, self.is_named = opened, listing, bool(marker)
        self._given = partial(GivenMark, marker=marker or file, saved=saved)

    def _on_record(self, mark: Mark) -> tuple[Answer, GivenMark]:
        key = mark.student, reference(mark.lesson, mark.question)
        item, comment = (answer := self.listing.answers[key]).item, mark.comment
        if comment == self.listing.mask(key, item.comment):
            comment = item.comment
        about = item.name, item.answer, None, mark.points, None, mark.out_of, comment
        return answer, self._given(*about, ticks=mark.ticks)

    def relation(self, mark: Mark) -> "workbook.Relation":
        """A marker may correct their own mark in a file that they saved later."""
        answer, new = self._on_record(mark)
        record = self.opened.book.record.marks(answer.lesson, answer.student)[answer.student]
        given = [each for each in record if each.task == new.task]
        own = [each for each in given if each.marker == new.marker]
        repeats = [each for each in own if _says_the_same(each, new)]
        if own and own[-1] in repeats:
            return "taken"
        is_later = own and own[-1] is given[-1] and own[-1].saved <= new.saved
        return "correction" if self.is_named and is_later and not repeats else "conflict"

    def give(self, mark: Mark) -> None:
        answer, given = self._on_record(mark)
        item, opened = answer.item, self.opened
        if mark.points is not None and mark.out_of == item.max and mark.points == item.score:
            entry = opened.entries(answer.student, answer.lesson)[item.name]
            given = given._replace(points=entry.points, extra=entry.extra)
        standing = given._replace(points=item.score, extra=None, out_of=item.max)
        if rules.same_points(given, standing) and list(mark.ticks) == item.ticks:
            given = given._replace(ticks=None)  # Only the comment is new.
        opened.book.record.add_marks(answer.student, answer.lesson, [given])
        opened.formgrader.show((answer.student, answer.lesson))


def _says_the_same(one: GivenMark, other: GivenMark) -> bool:
    same_ticks = one.ticks in (None, other.ticks)
    return rules.same_points(one, other) and same_ticks and one.comment == other.comment
