"""`evalkit update` on a course: merging evalkit's new lessons into the source notebooks."""

import logging
import shlex
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from evalkit import content
from evalkit.course import cells, files, folder, lessons, versions
from evalkit.course.errors import CourseError
from evalkit.course.masters import annotate
from evalkit.course.paths import Course
from evalkit.course.student_copy import for_students
from evalkit.course.update import instructor, merging
from evalkit.exercises import registry
from evalkit.grading import session
from evalkit.grading.session import Session

_RELOAD = "If one of these is open in JupyterLab, choose File → Reload Notebook from Disk."
_log = logging.getLogger(__name__)


def update_course(root: Path, wanted: Sequence[str] | None = None) -> list[str]:
    """Update the lessons `wanted`, or all that have no submissions. Returns the summary."""
    packaged = folder.packaged(None)
    # Opening the course puts the old wording on record, and takes in the Formgrader's marks.
    with session.opened(root) as opened:
        job = _Update(opened, is_asked_for=bool(wanted))
        for name in lessons.select(opened.lessons, wanted):
            if name in packaged:
                job.update(name)
        absent = [name for name in packaged if name not in opened.lessons]
        summary = [*opened.messages, *job.summary(absent)]
        _log.info("update\n%s", "\n".join(summary))
    if job.updated:
        with session.opened(root) as opened:  # This writes the release, and registers the tasks.
            summary += opened.messages
    return summary


class _Update:
    def __init__(self, opened: Session, *, is_asked_for: bool) -> None:
        self.course, self.book, self.is_asked_for = opened.course, opened.book, is_asked_for
        self.backup = merging.new_backup_folder(self.course.backups, f"source-{date.today()}")
        self.lines: list[str] = []
        self.updated: list[str] = []
        self.skipped: list[str] = []

    def update(self, name: str) -> None:
        path = self.course.source(name)
        before = path.read_bytes()
        source, (new, current) = merging.parse(before), folder.packaged_source(name)
        base = instructor.base_of(source, [*versions.known(self.course.root, name), current])
        if base is None:
            self.lines.append(f"{name} has no cell of evalkit's lesson, and was left as it is.")
            return
        if base.name == current.name:
            return
        has_submissions = self._has_submissions(name)
        if has_submissions and not self.is_asked_for:
            self.skipped.append(name)
            return
        merged = instructor.merge(
            source, base, new, current, has_submissions=has_submissions, can_check=self._can_check
        )
        try:
            annotate(merged.notebook, name)
            for_students(merged.notebook, name)
        except CourseError as error:
            self.lines.append(
                f"{name} was left as it is, because your edits do not fit its new version. "
                f"In the merged notebook: {error}"
            )
            return
        files.write(self.backup / name / path.name, before)
        versions.Store.of(self.course.root).add(name, current)
        files.write(path.resolve(), cells.dumps(merged.notebook))
        self.updated.append(name)
        self.lines += [f"Updated {name}", *(f"  {note}" for note in merged.notes)]

    def _has_submissions(self, name: str) -> bool:
        """Graded by evalkit or by nbgrader, or collected and waiting."""
        by_nbgrader = any(lesson == name for _, lesson in self.book.nbgrader.submissions)
        collected = any(path.name == name for path in self.course.submitted.glob("*/*"))
        return bool(self.book.submissions.students(name)) or by_nbgrader or collected

    def _can_check(self, exercise: str) -> bool:
        try:
            registry.find(exercise, self.course.root)
        except LookupError:
            return False
        return True

    def summary(self, absent: list[str]) -> list[str]:
        course, lines = self.course, list(self.lines)
        if self.updated:
            lines += [
                f"Your notebooks as they were before are in {self.backup}. "
                f"evalkit's own are in {content.root() / 'solutions'}.",
                _RELOAD,
                "From now on, work is graded by the updated lessons. To publish them, repeat your "
                "`evalkit release` command. Students then run `git pull` and `evalkit update`.",
            ]
        if any(map(self._has_submissions, self.updated)):
            lines.append(
                "No score has changed yet. To grade the submissions with the new lessons, keep all "
                f"marks and list each score that changes, run: {course.command('grade')}"
            )
        if self.skipped:
            lines.append(
                f"Not updated, because they have submissions: {', '.join(self.skipped)}. New "
                "checks could change their scores. To update them anyway, run: "
                + _command("update", course, self.skipped)
            )
        if self.updated and absent:
            lines.append(
                "To add the lessons that the course does not have, run: "
                + _command("init", course, absent)
            )
        return lines or [f"{course.root} is up to date."]


def _command(name: str, course: Course, chosen: list[str]) -> str:
    numbers = ",".join(lesson.partition("-")[0].lstrip("0") for lesson in chosen)
    return shlex.join(["evalkit", name, str(course.root.absolute()), "--lessons", numbers])
