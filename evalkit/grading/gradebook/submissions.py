"""What follows from the record: what each file holds, which counts, and what its run gave."""

import json
import secrets
import sqlite3
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from evalkit.grading.gradebook.database import Settings
from evalkit.grading.model import UNKNOWN, Choice, Item, Key, Problem, Student
from evalkit.grading.run.workers import Workers
from evalkit.grading.selection.contents import Contents, Kind, Reader, Work
from evalkit.grading.selection.history import File


class Stamp(NamedTuple):
    """Digests of everything that a run's scores depend on, and of its notebook in autograded/."""

    version: str  #: The student's files.
    basis: str  #: The lesson's code and points, its data, the seed and the limits.
    grader: str  #: evalkit's own code.
    autograded: str = ""
    retry: bool = False  #: A failure is in doubt, so the next `grade` runs it again.


@dataclass
class Scores:
    """What the tests gave, before any person has marked."""

    stamp: Stamp
    items: list[Item]
    notes: list[str] = field(default_factory=list)


@dataclass
class Submission:
    """One student's state in one lesson. The scores may be those of an earlier choice."""

    choice: Choice
    scores: Scores | None = None
    failure: str = ""  #: An error of evalkit's own during the latest attempt to grade it.


class Submissions:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db, self._settings = db, Settings(db)

    def revision(self, lesson: str) -> str:
        """Changes whenever anything changes in the lesson's results."""
        return self._settings.get(f"revision/{lesson}", "")

    def touch(self, lesson: str) -> None:
        self._settings.set(f"revision/{lesson}", secrets.token_hex(8))

    def lessons(self) -> list[str]:
        return [name for (name,) in self._db.execute("SELECT DISTINCT lesson FROM evalkit_choice")]

    def students(self, lesson: str) -> list[str]:
        query = "SELECT student FROM evalkit_choice WHERE lesson = ? ORDER BY student"
        return [student for (student,) in self._db.execute(query, [lesson])]

    def choices(self, lesson: str) -> dict[str, Choice]:
        query = "SELECT student, data FROM evalkit_choice WHERE lesson = ?"
        return {student: _choice(data) for student, data in self._db.execute(query, [lesson])}

    def load(self, lesson: str, student: str | None = None) -> dict[str, Submission]:
        """A lesson's submissions by student, or only one student's."""
        query = (
            "SELECT c.data, failure, r.data, version, basis, grader, autograded, retry "
            "FROM evalkit_choice c LEFT JOIN evalkit_run r USING (lesson, student) "
            "WHERE lesson = ?" + " AND student = ?" * bool(student)
        )
        found = {}
        for data, failure, run, *stamp in self._db.execute(
            query, [lesson, *filter(None, [student])]
        ):
            choice = _choice(data)
            found[choice.student.id] = Submission(choice, run and _scores(run, stamp), failure)
        return found

    def stamps(self) -> dict[Key, Stamp]:
        query = "SELECT student, lesson, version, basis, grader, autograded, retry FROM evalkit_run"
        return {row[:2]: Stamp(*row[2:]) for row in self._db.execute(query)}

    def choose(
        self, choices: Mapping[Key, Choice], lessons: Container[str]
    ) -> tuple[list[Key], list[Key]]:
        """Replace the choices. Returns the keys of those that changed, and of those that went.

        A lesson that is not among `lessons` has been dropped. Its results stay, in case it returns.
        """
        rows = self._db.execute("SELECT student, lesson, data FROM evalkit_choice")
        stored = {(student, lesson): data for student, lesson, data in rows}
        encode = json.JSONEncoder(default=vars, check_circular=False).encode
        texts = {key: encode(choice) for key, choice in choices.items()}
        changed = [key for key, text in texts.items() if text != stored.get(key)]
        gone = [k for k in stored if k not in texts and (k[1] in lessons or k[1] == UNKNOWN)]
        self._db.executemany(
            "REPLACE INTO evalkit_choice (student, lesson, data) VALUES (?, ?, ?)",
            ((*key, texts[key]) for key in changed),
        )
        for table in ("evalkit_choice", "evalkit_run"):
            self._db.executemany(f"DELETE FROM {table} WHERE student = ? AND lesson = ?", gone)
        for lesson in {lesson for _, lesson in changed + gone}:
            self.touch(lesson)
        return changed, gone

    def save(self, key: Key, scores: Scores) -> None:
        data = json.dumps([scores.items, scores.notes], default=vars)
        row = key[1], key[0], *scores.stamp, data
        self._db.execute("REPLACE INTO evalkit_run VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        self.note_failure(key, "")

    def note_failure(self, key: Key, failure: str) -> None:
        query = "UPDATE evalkit_choice SET failure = ? WHERE student = ? AND lesson = ?"
        self._db.execute(query, [failure, *key])

    def set_retry(self, key: Key, retry: bool) -> None:
        query = "UPDATE evalkit_run SET retry = ? WHERE student = ? AND lesson = ? AND retry != ?"
        self._db.execute(query, [retry, *key, retry])

    def contents(
        self, files: Iterable[File], reader: Reader, workers: Workers
    ) -> dict[File, Contents]:
        """What each file holds. A file is read again only if its lesson has changed."""
        rows = self._db.execute("SELECT file, basis, data FROM evalkit_contents")
        stored = {kept: (basis, data) for kept, basis, data in rows}
        keys = {file: _key(file) for file in files}
        found, unread = {}, {}
        for file, key in keys.items():
            basis, data = stored.get(key, (None, None))
            if data and reader.basis(contents := _contents(data)) == basis:
                found[key] = contents
            else:
                unread[key] = file
        examined = workers.map(reader.examine, list(unread.values()))
        for key, contents in zip(unread, examined, strict=True):
            data = json.dumps([contents.kind.name, *contents[1:]], default=sorted)
            self._db.execute(
                "REPLACE INTO evalkit_contents VALUES (?, ?, ?)",
                [key, reader.basis(contents), data],
            )
            found[key] = contents
        return {file: found[key] for file, key in keys.items()}

    def keep_contents(self, files: Iterable[File]) -> None:
        """Forget what any other file holds."""
        stored = {key for (key,) in self._db.execute("SELECT file FROM evalkit_contents")}
        others = ([key] for key in stored.difference(map(_key, files)))
        self._db.executemany("DELETE FROM evalkit_contents WHERE file = ?", others)

    def notify(self, text: str) -> None:
        """Tell the instructor at the end of this run or, if it is interrupted, of the next."""
        self._db.execute("INSERT INTO evalkit_notice (text) VALUES (?)", [text])

    def take_notices(self) -> list[str]:
        notices = [text for (text,) in self._db.execute("SELECT text FROM evalkit_notice")]
        self._db.execute("DELETE FROM evalkit_notice")
        return notices


def _key(file: File) -> str:
    return f"{file.kept}:{file.place}:{file.problem}"


def _choice(data: str) -> Choice:
    fields = json.loads(data)
    problem = fields["problem"] and Problem(fields["problem"])
    return Choice(**fields | {"student": Student(**fields["student"]), "problem": problem})


def _scores(data: str, stamp: list) -> Scores:
    items, notes = json.loads(data)
    return Scores(Stamp(*stamp), [Item(**item) for item in items], notes)


def _contents(data: str) -> Contents:
    kind, work, *rest = json.loads(data)
    work = {lesson: Work(*map(frozenset, parts)) for lesson, parts in work.items()}
    return Contents(Kind[kind], work, *rest)
