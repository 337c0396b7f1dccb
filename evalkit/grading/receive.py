"""Putting a download on record, and deriving from the record which files count."""

import difflib
import shutil
import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from evalkit.course.errors import CourseError
from evalkit.grading.enrolment import derive, erased, register
from evalkit.grading.intake.collect import collect
from evalkit.grading.intake.identity import Enrolment, safe_id
from evalkit.grading.lesson import Lesson
from evalkit.grading.model import Choice, Intake, Key, Student
from evalkit.grading.reports import tables
from evalkit.grading.selection import choices, history
from evalkit.grading.selection.contents import Contents, Reader
from evalkit.grading.selection.history import (
    Dismissal,
    Download,
    File,
    FileDecision,
    LessonDecision,
    Received,
)
from evalkit.grading.selection.rulings import Selection
from evalkit.grading.session import Session


@dataclass(frozen=True)
class Delivery:
    """What `evalkit grade` was given, and what the instructor said about it."""

    path: Path
    student: str | None = None
    lessons: Sequence[str] = ()
    platform: str | None = None

    @property
    def is_one_notebook(self) -> bool:
        return self.path.is_file() and self.path.suffix.lower() != ".zip"

    @property
    def is_decision(self) -> bool:
        """One student's work that is graded on its own counts in place of their other files."""
        return self.is_one_notebook or self.student is not None


@dataclass
class Receipt:
    """The notebook that counts for everyone, and what to say about the latest delivery."""

    choices: dict[Key, Choice]
    delivered: set[Key] = field(default_factory=set)  #: Whose counting notebook it held.
    attention: list[str] = field(default_factory=list)


class Receiver:
    def __init__(self, session: Session) -> None:
        self.session, self.course, self.book = session, session.course, session.book
        self.record = session.book.record
        # Work on a lesson that the instructor has dropped is not reported, and raises no question.
        dropped = (name for name in self.book.submissions.lessons() if name not in session.lessons)
        released = filter(Path.exists, map(self.course.withdrawn, dropped))
        self.lessons = session.lessons | {path.stem: Lesson(path) for path in released}
        self.reader = Reader(session.course, self.lessons, session.limits)

    def receive(self, delivery: Delivery | None) -> Receipt:
        """The record and the choices that follow from it are committed together."""
        if delivery is None:
            return Receipt(self.refresh())
        found, left_out = self._collect(delivery)
        received = history.receive(self.course, found.uploads, self.session.workers)
        downloads = []
        if delivery.is_decision:
            self._decide(delivery, received)
        else:
            downloads = self._add_downloads(delivery, found.platform, received)
        self._enrol([each.hand_in.student for each in received])
        selection = self.select()
        receipt = Receipt(self._store(selection))
        kept = {file.kept for each in received for file in each.hand_in.files}
        receipt.delivered = {key for key, c in receipt.choices.items() if c.notebook in kept - {""}}
        self._account(receipt, found, received, selection, downloads)
        receipt.attention += [self._about_erased(left_out)] if left_out else []
        if not received:
            receipt.attention.append(f"No student's work was found in {delivery.path}.")
        return receipt

    def dismiss(self, key: Key) -> bool:
        """Go on without a student's files that cannot be graded. Returns whether there were any."""
        if digests := self.select().ungradable(key):
            self.record.dismiss(Dismissal(*key, digests))
            self.refresh()
        return bool(digests)

    def refresh(self) -> dict[Key, Choice]:
        """Derive the members and the choices again, and commit."""
        return self._store(self.select())

    def _collect(self, delivery: Delivery) -> tuple[Intake, int]:
        """The files of a delivery, and the number of erased students whose files were in it."""
        session, name = self.session, delivery.path.name
        known = [hand_in.student for hand_in in self.record.history.hand_ins.values()]
        owner = None if delivery.student is None else self._named(delivery.student, known)
        if not owner and delivery.is_one_notebook and name.startswith(tuple(session.lessons)):
            raise CourseError(f"Whose work is {name}? Say so with --student ID.")
        found = collect(
            delivery.path,
            self.course.scratch / "zips",
            session.limits,
            lessons=list(session.lessons),
            skip=[self.course.root],
            platform=delivery.platform,
            owner=owner,
        )
        left_out = erased.leave_out(self.book.roster, found)
        if left_out and not found.uploads:
            raise CourseError(self._about_erased(left_out))
        if not owner:
            identify = Enrolment(known, register.shared_names(self.book.members)).identify
            found.uploads = [replace(u, student=identify(u.student)) for u in found.uploads]
        return found, left_out

    def _about_erased(self, number: int) -> str:
        """It names nobody, since the log and the report keep it."""
        return (
            f"Erased students whose files were left out: {number}. To take one back, run this "
            f"and grade again: {self.course.command('roster', '--enrol', 'ID')}"
        )

    def _named(self, identifier: str, known: list[Student]) -> Student:
        members = self.book.members
        if erased.is_meant(self.book.roster, identifier):
            raise CourseError(self._about_erased(1))
        if not (members.has_roster or members.matches(identifier)):
            return _newcomer(identifier, self.book.nbgrader.students())
        member = members.resolve(identifier)
        own = (student for student in reversed(known) if student.id in member.ids)
        student = next(own, Student(member.id, member.name))
        # Moodle numbers its students anew for each assignment.
        return replace(student, platform_id="") if student.platform == "moodle" else student

    def _contents(self, files: list[File]) -> dict[File, Contents]:
        return self.book.submissions.contents(files, self.reader, self.session.workers)

    def _decide(self, delivery: Delivery, received: list[Received]) -> None:
        for hand_in, _ in received:
            contents = self._contents(list(hand_in.files)).values()
            held = {lesson for each in contents for lesson in each.attempted if each.work}
            held = held or {lesson for each in contents for lesson in each.work}
            wanted = delivery.lessons or self.session.lessons
            if not (lessons := sorted(held.intersection(wanted))):
                problem = next((each.problem for each in contents if each.problem), "")
                problem = problem or f"is {', '.join(sorted(held))}, and not {' or '.join(wanted)}"
                raise CourseError(f"{delivery.path} {problem}. No grade was changed.")
            on_record = self.record.history.hand_ins.values()
            ids = self.book.members.get(hand_in.student.id).ids
            earlier = [each for each in on_record if each.student.id in ids]
            known = sorted({file.digest for each in earlier for file in each.files})
            notebook = hand_in.files[0].digest if delivery.is_one_notebook else ""
            # A file that is on record keeps its companions, its time and its way back.
            same = [
                each for each in earlier if notebook in (f.digest for f in each.files if f.kept)
            ]
            chosen = max(same, key=_latest_upload, default=hand_in)
            self.record.add_hand_in(chosen)
            decision = FileDecision(chosen.id, notebook, lessons, known, time=time.time())
            self.record.decide_file(decision)

    def _add_downloads(
        self, delivery: Delivery, platform: str, received: list[Received]
    ) -> list[str]:
        by_assignment: dict[str, list[Received]] = defaultdict(list)
        for each in received:
            by_assignment[each.uploads[0].assignment].append(each)
        unnamed = [name for name in by_assignment if name not in self.session.lessons]
        if delivery.lessons and len(unnamed) > 1:
            raise CourseError(
                f"{delivery.path} holds several assignments ({', '.join(map(repr, unnamed))}), "
                "and --lesson is for one. Put each in a folder of its own."
            )
        keys = []
        for name, group in by_assignment.items():
            dates = {each.hand_in.id: each.dates for each in group}
            download = Download(str(delivery.path.absolute()), platform, name, dates)
            for each in group:
                self.record.add_hand_in(each.hand_in)
            self.record.add_download(download)
            if delivery.lessons and name in unnamed:
                self.record.decide_lessons(LessonDecision(download.id, list(delivery.lessons)))
            keys.append(download.id)
        return keys

    def _enrol(self, students: list[Student]) -> None:
        known, members = self.book.nbgrader.students(), self.book.members
        new = {each.id: each for each in students if members.present_id(each.id) not in known}
        self.book.nbgrader.enrol(new.values())
        if new and known and not members.has_roster:
            names = ", ".join(sorted(new))
            self.book.submissions.notify(f"New to the course, unless misnamed: {names}.")

    def select(self) -> Selection:
        """Derive who the students are, and store that. Then rule on each one's files."""
        book, record = self.book, self.record.history
        self.session.formgrader.take_edits()  # They were made under the ids as they are now.
        contents = self._contents(
            [file for each in record.hand_ins.values() for file in each.files]
        )
        students = [hand_in.student for hand_in in record.hand_ins.values()]
        members = derive.members(book.roster.events, register.accounts(book, students))
        selection = Selection(record, contents, self.lessons, members.present_id)
        if namesakes := list(selection.namesakes.values()):
            self._enrol(namesakes)
            accounts = register.accounts(book, students + namesakes)
            members = derive.members(book.roster.events, accounts)
            selection = Selection(record, contents, self.lessons, members.present_id)
        members.authors = derive.authors(book.roster.events, members, selection.rulings)
        register.store(book, members)
        return selection

    def _store(self, selection: Selection) -> dict[Key, Choice]:
        book, formgrader = self.book, self.session.formgrader
        derived = choices.choices(selection, self.course)
        derived |= derive.shared(derived, book.members)
        reused = register.runs_to_reuse(book, self.course, derived)
        changed, gone = book.submissions.choose(derived, self.session.lessons)
        for key in gone:
            book.nbgrader.remove(key)
            for path in (self.course.autograded(*key), self.course.feedback(*key)):
                shutil.rmtree(path.parent, ignore_errors=True)
                with suppress(OSError):  # The student's folder goes only if it is empty.
                    path.parent.parent.rmdir()
        for submission, document in reused:
            self.session.store_run(submission, document)
        for key in changed:
            formgrader.show(key)
        book.commit()
        return derived

    def _account(
        self,
        receipt: Receipt,
        found: Intake,
        received: list[Received],
        selection: Selection,
        downloads: list[str],
    ) -> None:
        """Write files.csv, and note the files and questions that need the instructor."""
        outcomes: dict[tuple[str, File], choices.Outcome] = {}
        for download in downloads:
            outcomes |= choices.outcomes(selection, download, self.course)
            if question := choices.question(selection.assignment_of(download), self.course):
                receipt.attention.append(question)
        present_id = self.book.members.present_id
        receipt.attention += register.not_counted(
            self.book.members, received, selection, receipt.choices, self.course
        )
        rows = [(u.origin, present_id(u.student.id), "opened") for u in found.uploads if u.opened]
        for hand_in, uploads in received:
            for file, upload in zip(hand_in.files, uploads, strict=True):
                outcome = outcomes.get((hand_in.id, file), choices.Outcome("chosen by you"))
                rows.append((upload.origin, present_id(upload.student.id), outcome.text))
                if outcome.remedy:
                    receipt.attention.append(f"{upload.origin}: {outcome.text}. {outcome.remedy}")
        rows += [(origin, "", f"ignored: {reason}") for origin, reason in found.ignored]
        rows += [(origin, "", f"unclaimed: {reason}") for origin, reason in found.unclaimed]
        receipt.attention += [f"{origin}: {reason}" for origin, reason in found.unclaimed]
        tables.write_rows(self.course.file_list, "file student outcome", sorted(rows))


def _newcomer(identifier: str, students: Collection[str]) -> Student:
    """An id that resembles a known one is more likely a typing error than a new student."""
    similar = difflib.get_close_matches(identifier, students, cutoff=0.8)
    similar += [known for known in students if identifier.casefold() in known.casefold()]
    if similar:
        raise CourseError(
            f"grades.csv has no student {identifier!r}. Do you mean {similar[0]!r}? "
            "For a new student, name the file after them and leave out --student."
        )
    return Student(safe_id(identifier), identifier)


def _latest_upload(hand_in: history.HandIn) -> tuple[object, ...]:
    return max(file.attempt for file in hand_in.files), len(hand_in.files)
