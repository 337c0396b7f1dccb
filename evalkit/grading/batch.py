"""Running the notebooks that are due, several at a time, and storing their scores."""

import logging
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple

from evalkit.course.errors import CourseError
from evalkit.grading.gradebook.submissions import Scores, Stamp, Submission
from evalkit.grading.marking import changes, formgrader
from evalkit.grading.model import Choice, Key, Limits
from evalkit.grading.run import autograded, reading, runner
from evalkit.grading.run.examiner import tests_of
from evalkit.grading.run.repair import repair
from evalkit.grading.run.sandbox.process import Sandbox
from evalkit.grading.session import Session, grader_version

if TYPE_CHECKING:
    from evalkit.grading.project_work import ProjectWork

_SECONDS_BETWEEN_COMMITS = 1.0
_log = logging.getLogger(__name__)


class _Ready(NamedTuple):
    """What all notebooks of one lesson are run with."""

    runner: runner.Runner
    data: dict[str, Path]
    private: dict[str, Path]  #: Those of the data files that students do not get.
    basis: str


class _Done(NamedTuple):
    submission: Submission
    autograded: bytes = b""


class Batch:
    """Results are committed as they come, so a run that is killed resumes where it stopped."""

    def __init__(self, session: Session, sandbox: Sandbox) -> None:
        self.session, self.sandbox = session, sandbox
        self._ready: dict[str, _Ready] = {}
        self._bases: dict[Key, str] = {}
        self._projects: dict[Key, ProjectWork] = {}

    def run(self, due: Sequence[Choice]) -> None:
        for lesson in sorted({choice.lesson for choice in due}):
            self._ready[lesson] = self._prepare(lesson)
        tables = self.session.book.tables
        for choice in due:  # The gradebook can be read only in this thread.
            if self.session.lessons[choice.lesson].asks_for_id or tables.of(choice.lesson):
                from evalkit.grading import project_work  # pandas is slow to import.

                self._projects[choice.key] = project_work.ProjectWork(self.session, choice)
            self._bases[choice.key] = tables.basis(self._ready[choice.lesson].basis, *choice.key)
        done: list[_Done] = []
        committed = time.monotonic()
        with self.session.workers.started(self._grade, due, self.sandbox) as futures:
            for future in _with_progress(futures, len(due)):
                done.append(future.result())
                if time.monotonic() - committed > _SECONDS_BETWEEN_COMMITS:
                    self._commit(done)
                    committed = time.monotonic()
        self._commit(done)

    def _prepare(self, name: str) -> _Ready:
        session, lesson = self.session, self.session.lessons[name]
        try:
            tests = tests_of(lesson, session.course.root)
        except CourseError:
            raise
        except Exception as error:
            raise CourseError(
                f"The exercises of {name} cannot be loaded ({type(error).__name__}: {error}), so "
                f"nobody was graded. {session.course.log} has the details."
            ) from error
        grader = runner.Runner(lesson, tests, self.sandbox, session.course.scratch)
        ready = _Ready(
            grader, session.data_files(name), session.private_files(name), session.basis(name)
        )
        if session.book.settings.get(f"source-passes/{name}") != [ready.basis, grader_version()]:
            self._try_source(ready)
            session.book.settings.set(f"source-passes/{name}", [ready.basis, grader_version()])
            session.book.commit()
        return ready

    def _try_source(self, ready: _Ready) -> None:
        """A test that the instructor's own solution fails would cost every student its points."""
        lesson, course = ready.runner.lesson, self.session.course
        path = course.source(lesson.name)
        repaired = repair(lesson, reading.read(path, Limits(notebook_mb=float("inf"))))
        items = runner.items(lesson, repaired, ready.runner.run(repaired, ready.data))
        failed = [item for item in items if item.kind == "exercise" and item.score != item.max]
        if failed:
            found = "".join(
                f"\n{item.title}\n{item.message} {item.doubt}".rstrip() for item in failed
            )
            raise CourseError(
                f"The solution in {path} does not earn full marks, so nobody was graded.{found}\n"
                f"Correct the test or the solution, and run: {course.command('grade')}"
            )

    def _grade(self, choice: Choice) -> _Done:
        ready, root = self._ready[choice.lesson], self.session.course.root
        lesson = ready.runner.lesson
        beside = {place: root / kept for place, kept in choice.beside.items()}
        private: dict[str, Path] = {}
        for name, path in ready.data.items():
            (private if name in ready.private else beside)[
                str(PurePosixPath(choice.folder, name))
            ] = path
        try:
            repaired = repair(lesson, reading.read(root / choice.notebook, self.sandbox.limits))
            grader, project = ready.runner, self._projects.get(choice.key)
            if project:
                grader, own_files = project.prepare(grader, repaired)
                beside |= own_files
            run = grader.run(repaired, beside, choice.folder, private)
            document = autograded.notebook(lesson, repaired, run).encode()
            items = runner.items(lesson, repaired, run)
            if project:
                project.annotate(items, repaired)
        except CourseError:
            raise
        except Exception as error:
            # Whatever went wrong, it must neither stop the class nor turn into a score.
            _log.exception("Grading %s of %s failed", choice.lesson, choice.student.id)
            return _Done(Submission(choice, None, f"{type(error).__name__}: {error}"[:200]))
        stamp = Stamp(
            choice.version,
            self._bases[choice.key],
            grader_version(),
            formgrader.fingerprint(document),
        )
        return _Done(Submission(choice, Scores(stamp, items, repaired.notes + run.notes)), document)

    def _commit(self, done: list[_Done]) -> None:
        session, book = self.session, self.session.book
        session.formgrader.take_edits()  # They were made on the answers that are now replaced.
        for submission, document in done:
            (student, lesson), scores = submission.choice.key, submission.scores
            if scores is None:
                book.submissions.note_failure((student, lesson), submission.failure)
                book.submissions.touch(lesson)
                continue
            if before := book.submissions.load(lesson, student)[student].scores:
                marks = book.record.marks(lesson, student)[student]
                for change in changes.between(before, scores, session.lessons[lesson], marks):
                    book.submissions.notify(f"{student}, {lesson}: {change}")
            session.store_run(submission, document)
        book.commit()
        done.clear()


def _with_progress(futures: Iterator[Future[_Done]], total: int) -> Iterable[Future[_Done]]:
    if not (total and sys.stderr.isatty()):
        return futures
    from rich.console import Console
    from rich.progress import track

    return track(futures, "Grading", total, console=Console(stderr=True), refresh_per_second=2)
