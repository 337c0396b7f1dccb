"""An open course: locked, with its release and its gradebook in step with the source notebooks."""

import hashlib
import logging
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from evalkit import content
from evalkit.course import cells, files, folder, handouts
from evalkit.course.errors import CourseError
from evalkit.course.paths import Course
from evalkit.exercises import registry
from evalkit.grading.gradebook import database, migration
from evalkit.grading.gradebook.book import Gradebook
from evalkit.grading.gradebook.submissions import Submission
from evalkit.grading.lesson import Lesson
from evalkit.grading.marking import prices, results
from evalkit.grading.marking.adjustments import Adjustments
from evalkit.grading.marking.formgrader import Formgrader
from evalkit.grading.marking.rules import Marked
from evalkit.grading.model import Limits, Result, digest
from evalkit.grading.reports.publish import Publisher, write_exchange_files
from evalkit.grading.run.workers import Workers

_log = logging.getLogger("evalkit")


@cache
def grader_version() -> str:
    """A digest of evalkit's own code and templates."""
    paths = sorted(path for path in content.PACKAGE.rglob("*") if path.suffix in (".py", ".html"))
    return _digest_of(*paths)[:16]


def _digest_of(*paths: Path) -> str:
    return hashlib.sha256(b"".join(p.read_bytes() for p in paths if p.exists())).hexdigest()


class Session:
    """What every command on a course starts from."""

    def __init__(self, course: Course, book: Gradebook) -> None:
        self.course, self.book = course, book
        self.lessons: dict[str, Lesson] = {}
        self.formgrader = Formgrader(book, course, self.lessons)
        self.workers = Workers()
        #: What the instructor should be told of opening the course.
        self.messages: list[str] = []

    @property
    def limits(self) -> Limits:
        return Limits(**self.book.settings.get("limits", {}))

    def data_files(self, lesson: str) -> dict[str, Path]:
        """The instructor's files that lie beside a submission while it is graded."""
        source, released = self.lessons[lesson].source, self.lessons[lesson].released
        code = [cell for cell in source if cell["cell_type"] == "code"]
        return handouts.named_by(code + released, self.course.source(lesson).parent)

    def private_files(self, lesson: str) -> dict[str, Path]:
        """Those of the data files that students do not get."""
        public = handouts.choose(self.course.source(lesson), self.course.release(lesson)).published
        return {name: path for name, path in self.data_files(lesson).items() if name not in public}

    def basis(self, lesson: str) -> str:
        """A digest of all that a lesson's scores depend on, other than the work and evalkit."""
        source = self.lessons[lesson].source
        parts = [
            (cell["source"] if cell["cell_type"] == "code" else "", cells.grading(cell))
            for cell in source
            if cells.role(cell) != "prose"
        ]
        words = set(re.findall(r"\w+", "\n".join(code for code, _ in parts)))
        private = [
            path
            for path in sorted(self.course.private_exercises.glob("*.py"))
            if words.intersection(
                re.findall(r"""["'](\w+)["']""", path.read_text("utf-8", "replace"))
            )
        ]
        limits = float(self.limits.cell_seconds), self.limits.memory_mb
        files = _digest_of(*private, *self.data_files(lesson).values())
        return digest([parts, files, registry.course_seed(self.course.root), limits])

    def results(self, lesson: str) -> list[Result]:
        book, course = self.book, self.course
        typed = Adjustments(course, book, self.lessons).of_lesson(lesson), prices.read(course, book)
        return results.of_lesson(book, course, self.lessons[lesson], self.basis(lesson), *typed)

    def entries(self, student: str, lesson: str) -> dict[str, Marked]:
        """By task, the scores and marks of the notebook that counts. Empty if none does."""
        submission = self.book.submissions.load(lesson, student).get(student)
        if submission is None or submission.scores is None or submission.choice.problem:
            return {}
        given = self.book.record.marks(lesson, student)[student]
        entries = results.marked(self.lessons[lesson], submission.scores, given)
        return {entry.item.name: entry for entry in entries}

    def store_run(self, submission: Submission, document: bytes) -> None:
        """Keep a run's scores and its graded notebook, and show them in the Formgrader."""
        assert submission.scores is not None
        path = self.course.autograded(*submission.choice.key)
        files.write(path, document)
        write_exchange_files(path.parent, submission.choice)
        self.book.submissions.save(submission.choice.key, submission.scores)
        self.formgrader.show(submission.choice.key, submission)

    def publisher(self) -> Publisher:
        return Publisher(
            self.course, self.book, self.lessons, self.basis, grader_version(), self.workers
        )

    def refuse_if_due(self, lessons: Sequence[str]) -> None:
        """Marks and exports wait until every notebook that counts has been run."""
        for lesson in lessons:
            basis, students = self.basis(lesson), self.book.students()
            due = (
                results.is_due(submission, self.book.tables.basis(basis, student, lesson))
                and not submission.failure
                for student, submission in self.book.submissions.load(lesson).items()
                if student in students
            )
            if any(due):
                self.publisher().write()
                raise CourseError(
                    f"{lesson} or its submissions have changed since it was graded. Nothing was "
                    f"taken or written. First run: {self.course.command('grade')}"
                )

    def _prepare(self) -> None:
        book, course = self.book, self.course
        is_old = book.settings.get("format") < database.FORMAT
        backup = migration.back_up(book, course) if is_old else None
        self._keep_seed()
        edited = [name for name in course.lessons() if self._is_edited(name)]
        for name in edited:
            folder.write_release(course, name)
        outdated = course.lessons() if is_old else edited
        if is_old:
            edited += [name for name in outdated if name not in edited and self._release_anew(name)]
        for name in course.lessons():
            wording = book.settings.get(f"wording/{name}", [])
            self.lessons[name] = Lesson(course.release(name), course.source(name), wording)
            sorted_files = handouts.publish(course.source(name), course.release(name))
            self.messages += (
                sorted_files.summary() if sorted_files.moved or sorted_files.new else []
            )
        if is_old:
            unedited = {name: self.basis(name) for name in self.lessons if name not in edited}
            migration.upgrade(book, course, unedited)
            self.formgrader.take_edits(marker="")  # Format 1 did not record where a mark was given.
            self.messages.append(f"Upgraded the gradebook. The old one is kept as {backup}.")
            self.messages += migration.keep_own_files(course)
        self._withdraw_dropped()
        self.formgrader.take_edits()
        for name in outdated:
            self._register(self.lessons[name])
        book.commit()

    def _withdraw_dropped(self) -> None:
        """Take the lessons whose source is gone out of the release."""
        course = self.course
        for name in content.notebooks(course.root / "release").keys() - self.lessons.keys():
            if self.book.settings.get(f"lesson/{name}"):
                target = course.withdrawn(name).parent
                shutil.copytree(course.release(name).parent, target, dirs_exist_ok=True)
                shutil.rmtree(course.release(name).parent)
                self.messages.append(f"{name} has left source/, so its release is now in {target}.")

    def _release_anew(self, lesson: str) -> bool:
        """Format 1 let more of a source notebook out. Returns whether its tasks changed."""
        try:
            return folder.write_release(self.course, lesson)
        except CourseError as error:  # The course must still open, as it did before.
            self.messages.append(
                f"The students' notebook was left as it is. Please correct {error}"
            )
            return False

    def _version(self, lesson: str) -> str:
        return _digest_of(self.course.source(lesson), self.course.release(lesson))

    def _is_edited(self, lesson: str) -> bool:
        is_registered = self.book.nbgrader.layout(lesson) is not None
        return not is_registered or self.book.settings.get(f"lesson/{lesson}") != self._version(
            lesson
        )

    def _register(self, lesson: Lesson) -> None:
        book, name = self.book, lesson.name
        submitted = [key for key in book.nbgrader.submissions if key[1] == name]
        book.nbgrader.register(lesson)
        book.settings.set(f"points/{name}", book.nbgrader.points(name))
        # Students may hold any version, and none of its prose may be taken for their essay.
        book.settings.set(f"wording/{name}", sorted(lesson.wording))
        book.settings.set(f"lesson/{name}", self._version(name))
        book.submissions.touch(name)
        for key in submitted:
            self.formgrader.show(key)

    def _keep_seed(self) -> None:
        """The gradebook has a copy of the seed, since a new one would regrade the whole term."""
        course, copy = self.course, self.book.settings.get("seed")
        if not (course.seed.is_file() and registry.course_seed(course.root)):
            if copy is None and database.has_graded(course):
                raise CourseError(
                    f"{course.seed} is missing or empty, and the grades depend on it. Restore it "
                    "from your backup. Any other text in it is a new seed, which regrades all work."
                )
            folder.write_seed(course, copy)
            self.messages += [f"Restored {course.seed} from the gradebook."] if copy else []
        self.book.settings.set("seed", registry.course_seed(course.root))


@contextmanager
def opened(
    root: Path, *, create: bool = False, add: Sequence[str] | None = None
) -> Iterator[Session]:
    """With `create`, a new course gets the lessons `add`, or all; an existing one gains `add`."""
    course = Course(root)
    with (
        folder.opened(course, create=create, add=add),
        _logging_to(course.log),
        database.opened(course) as db,
    ):
        session = Session(course, Gradebook(db))
        session._prepare()
        try:
            yield session
            db.commit()
        finally:
            db.rollback()
            if db.total_changes and database.has_graded(course):
                database.back_up(db, course)


@contextmanager
def _logging_to(path: Path) -> Iterator[None]:
    handler = logging.FileHandler(path, encoding="utf-8", errors="replace", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    _log.addHandler(handler)
    _log.setLevel(logging.INFO)
    try:
        yield
    except CourseError as error:
        _log.error("%s", error, exc_info=error.__cause__)
        raise
    except Exception:
        _log.exception("The command failed")
        raise
    finally:
        _log.removeHandler(handler)
        handler.close()
