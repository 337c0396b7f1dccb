"""One run of the grader: the records whose scores are out of date, several at a time."""

import hashlib
import json
import shutil
import sys
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from functools import cache
from pathlib import Path

from rich.console import Console
from rich.progress import track
from sqlalchemy.orm import Session

from evalkit.course import cells, files, gradebook
from evalkit.course.errors import CourseError
from evalkit.course.folder import handouts
from evalkit.exercises import registry
from evalkit.grading import publish
from evalkit.grading.gradebook.store import UNKNOWN, Key, Record
from evalkit.grading.intake import collect as intake
from evalkit.grading.intake.selection import Selection
from evalkit.grading.lesson import Lesson
from evalkit.grading.model import Limits, Student
from evalkit.grading.run import autograded, reading, runner
from evalkit.grading.run.examiner import tests_of
from evalkit.grading.run.repair import repair
from evalkit.grading.run.sandbox.process import Sandbox

_SECONDS_BETWEEN_COMMITS = 1.0


@cache
def _code_digest() -> bytes:
    """A new evalkit may judge differently, so it grades everything again."""
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).digest()


def _score(record: Record) -> float:
    return sum(item.score or 0 for item in record.items)


def _change(old: Record, new: Record) -> str:
    """What the instructor should know of a second score, if anything."""
    was, now = _score(old), _score(new)
    if not old.items or new.problem or was == now or (now > was and old.notebook != new.notebook):
        return ""
    cause = "regrading the same file" if old.notebook == new.notebook else "a new file"
    return f"{new.student.id}, {new.lesson}: {cause} changed the score from {was:g} to {now:g}."


class Batch:
    """Results are committed as they come, so a run that is killed resumes where it stopped."""

    def __init__(
        self, course: Path, db: Session, sandbox: Sandbox, limits: Mapping[str, float]
    ) -> None:
        self.course, self.sandbox, self.work = course, sandbox, course / ".work"
        self.store = publish.open_store(course, db)
        # Remembered, or next week's run would regrade this week's work under other limits.
        chosen = json.loads(gradebook.setting(db, "limits") or "{}") | dict(limits)
        gradebook.remember(db, "limits", json.dumps(chosen))
        sandbox.limits = Limits(**chosen)
        self._runners: dict[str, runner.Runner] = {}
        self._handouts: dict[str, dict[str, Path]] = {}
        self._digests: dict[str, bytes] = {}

    def run(self, download: Path | None, student: str | None, jobs: int) -> list[str]:
        """Take in the download, grade what is due, publish, and return the summary."""
        store, before = self.store, dict(self.store.records)
        shutil.rmtree(self.work, ignore_errors=True)
        self.work.mkdir(exist_ok=True)
        new, attention = ([], []) if download is None else self._take_in(download, student)
        current = store.records | {record.key: record for record in new}
        due = {key: record for key, record in current.items() if self._is_due(record)}
        store.save([record for record in new if record.key not in due], {})
        store.commit()
        self._grade_all(list(due.values()), jobs)
        shutil.rmtree(self.work, ignore_errors=True)
        changes = (_change(before[key], store.records[key]) for key in due if key in before)
        attention += filter(None, changes)
        results = publish.write_all(self.course, store, attention)
        unchanged = sum(bool(record.notebook) and record.key not in due for record in new)
        counts = f"Ran {len(due)} notebooks; {unchanged} were unchanged."
        return [counts, *publish.summary(self.course, results, attention)]

    def _take_in(self, download: Path, student: str | None) -> tuple[list[Record], list[str]]:
        """The download's records, and its files that need the instructor."""
        store, limits = self.store, self.sandbox.limits
        found = intake.collect(
            download, self.work / "zips", limits, lessons=list(store.lessons), skip=[self.course]
        )
        selection = Selection(self.course, store.lessons, store.records, limits, download)
        if student is not None:
            found.uploads = [replace(u, student=self._named(student)) for u in found.uploads]
        elif selection.is_chosen and download.name.startswith(tuple(store.lessons)):
            raise CourseError(f"Whose work is {download.name}? Say so with --student ID.")
        records = selection.records(found.uploads)
        publish.list_files(self.course, found, selection.set_aside)
        for record in records:
            if record.lesson != UNKNOWN:
                store.forget((record.student.id, UNKNOWN))
        attention = [f"{origin}: {reason}" for origin, reason in found.unclaimed]
        attention += selection.attention
        newcomers = sorted({record.student.id for record in records} - store.students)
        if newcomers and store.students:
            attention.append(f"New to the course, unless misnamed: {', '.join(newcomers)}.")
        if not found.uploads:
            attention.append(f"No student's work was found in {download}.")
        return records, attention

    def _named(self, identifier: str) -> Student:
        if identifier not in self.store.students:
            raise CourseError(
                f"grades.csv has no student {identifier!r}. Name a new one's file after them."
            )
        known = (r.student for r in self.store.records.values() if r.student.id == identifier)
        student = next(known, Student(identifier))
        # Moodle numbers its students anew for each assignment.
        return replace(student, platform_id="") if student.platform == "moodle" else student

    def _digest(self, record: Record) -> str:
        if (name := record.lesson) not in self._digests:
            folder = self.course / "source" / name
            self._handouts[name] = {str(p.relative_to(folder)): p for p in handouts(folder)}
            paths = [
                *sorted(self.course.glob(f"{registry.PRIVATE_FOLDER}/*.py")),
                *self._handouts[name].values(),
            ]
            lesson = self.store.lessons[name]
            inputs = [(cell["source"], cells.grading(cell)) for cell in lesson.source]
            limits = float(self.sandbox.limits.cell_seconds), self.sandbox.limits.memory_mb
            rows = sorted(self.store.layout(name)[2].items())
            about = inputs, rows, registry.course_seed(self.course), limits
            parts = [_code_digest(), repr(about).encode(), *map(Path.read_bytes, paths)]
            self._digests[name] = hashlib.sha256(b"".join(parts)).digest()
        own = repr((record.notebook, record.companions, self.sandbox.confined)).encode()
        return hashlib.sha256(self._digests[name] + own).hexdigest()

    def _output(self, record: Record) -> Path:
        folder = self.course / "autograded" / record.student.id / record.lesson
        return folder / f"{record.lesson}.ipynb"

    def _is_due(self, record: Record) -> bool:
        if not record.notebook or record.lesson not in self.store.lessons:
            return False
        present = record.key in self.store.submissions and self._output(record).exists()
        was_held_up = bool((old := self.store.records.get(record.key)) and old.problem)
        return record.graded_as != self._digest(record) or not present or was_held_up

    def _grade_all(self, records: list[Record], jobs: int) -> None:
        # A child waits for its supervising thread between cells, so threads must take turns fast.
        sys.setswitchinterval(0.0002)
        for name in {record.lesson for record in records}:
            lesson = self.store.lessons[name]
            tests = tests_of(lesson, self.course)
            self._runners[name] = runner.Runner(lesson, tests, self.sandbox, self.work)
        done: list[Record] = []
        earlier: dict[Key, dict[str, str]] = {}
        committed, console = time.monotonic(), Console(stderr=True)
        with ThreadPoolExecutor(jobs) as pool:
            futures = as_completed([pool.submit(self._grade, record) for record in records])
            try:
                for future in track(
                    futures,
                    "Grading",
                    total=len(records),
                    console=console,
                    disable=not (records and console.is_terminal),
                    refresh_per_second=2,
                ):
                    record, answers = future.result()
                    earlier[record.key] = answers
                    done.append(record)
                    if time.monotonic() - committed > _SECONDS_BETWEEN_COMMITS:
                        self._commit(done, earlier)
                        committed = time.monotonic()
            except BaseException:
                pool.shutdown(wait=False, cancel_futures=True)
                self.sandbox.halt()
                raise
        self._commit(done, earlier)

    def _commit(self, done: list[Record], earlier: Mapping[Key, dict[str, str]]) -> None:
        self.store.save(done, earlier)
        self.store.commit()
        done.clear()

    def _earlier_answers(self, record: Record, lesson: Lesson) -> dict[str, str]:
        """What was graded before: by us, or by nbgrader, whose marks are then worth keeping."""
        if record.items or not self._output(record).exists():
            return {item.name: item.answer for item in record.items}
        submitted = reading.read(self._output(record), self.sandbox.limits)
        answers = repair(lesson, submitted).answers
        return {task.name: answers.get(task.answer or -1, "") for task in lesson.tasks}

    def _grade(self, record: Record) -> tuple[Record, dict[str, str]]:
        lesson = self.store.lessons[record.lesson]
        beside = {name: self.course / kept for name, kept in record.companions.items()}
        try:
            earlier = self._earlier_answers(record, lesson)
            submitted = reading.read(self.course / record.notebook, self.sandbox.limits)
            repaired = repair(lesson, submitted)
            run = self._runners[lesson.name].run(repaired, beside | self._handouts[lesson.name])
            document = autograded.notebook(lesson, repaired, run)
        except CourseError:
            raise
        except Exception as error:
            # Whatever went wrong, it must neither stop the class nor turn into a score.
            cause = f"{type(error).__name__}: {error}"[:200]
            return replace(record, problem=f"Grading failed ({cause}).", graded_as=""), {}
        files.write(self._output(record), document)
        if record.submitted:
            stamp = record.submitted.replace("T", " ") + " UTC"
            files.write(self._output(record).with_name("timestamp.txt"), stamp)
        graded = replace(record, problem="", graded_as=self._digest(record))
        graded.items = runner.items(lesson, repaired, run)
        graded.run_notes = repaired.notes + run.notes
        return graded, earlier
