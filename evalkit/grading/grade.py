"""`evalkit grade`: from a download to scores, feedback and a summary."""

import logging
import shutil
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from evalkit import content
from evalkit.course.errors import CourseError
from evalkit.course.lessons import select
from evalkit.course.paths import Course
from evalkit.grading import session
from evalkit.grading.batch import Batch
from evalkit.grading.model import Choice, Limits, counted
from evalkit.grading.receive import Delivery, Receipt, Receiver
from evalkit.grading.run.sandbox.process import Sandbox
from evalkit.grading.run.workers import Workers
from evalkit.grading.session import Session, grader_version

_log = logging.getLogger(__name__)


def grade(
    download: Path | None,
    course: Path,
    *,
    student: str | None = None,
    lesson: str | None = None,
    platform: str | None = None,
    regrade: bool = False,
    jobs: int | None = None,
    limits: Mapping[str, float] | None = None,
    confined: bool = True,
    add: Sequence[str] | None = None,
) -> list[str]:
    """Grade what is new in the download, and whatever a change to the course has outdated.

    `limits` changes fields of `Limits`, and the course remembers them. `add` names the lessons of
    a new course. Returns the summary.
    """
    if download is not None and not download.exists():
        raise CourseError(f"There is no folder, zip or notebook at {download}.")
    if download is None and (student or platform or (lesson and not regrade)):
        raise CourseError("--student, --lesson and --platform describe a download. Name one.")
    made = [] if Course(course).config.exists() else [f"Made a new course in {course}."]
    private = [course, content.root() / "solutions", *filter(None, [download])]
    with (
        Sandbox(Limits(), confined=confined, private=private) as sandbox,
        session.opened(course, create=download is not None, add=add) as opened,
    ):
        lessons = select(opened.lessons, [lesson]) if lesson else []
        # Remembered, or next week's run would regrade this week's work under other limits.
        settings = opened.book.settings
        settings.set("limits", settings.get("limits", {}) | dict(limits or {}))
        sandbox.limits = opened.limits
        opened.workers = Workers(jobs) if jobs else Workers.for_all_cores()
        scratch = opened.course.scratch
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(exist_ok=True)
        try:
            delivery = Delivery(download, student, lessons, platform) if download else None
            receipt = Receiver(opened).receive(delivery)
            due = _due(opened, receipt, (lessons or opened.lessons) if regrade else ())
            Batch(opened, sandbox).run(due)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        unchanged = receipt.delivered - {choice.key for choice in due}
        counts = (
            f"Ran {counted(len(due), 'notebook')}; "
            f"{len(unchanged)} {'was' if len(unchanged) == 1 else 'were'} unchanged."
        )
        summary = [*made, *opened.messages, counts, *_publish(opened, receipt)]
        _log.info("grade %s\n%s", download or "", "\n".join(summary))
        return summary


def _due(opened: Session, receipt: Receipt, regrade: Collection[str]) -> list[Choice]:
    """The notebooks to run. A newer evalkit alone is no reason: its scores may differ."""
    book, stamps = opened.book, opened.book.submissions.stamps()
    students, ours = book.students(), book.nbgrader.submissions
    graded = {lesson for _, lesson in receipt.choices} & opened.lessons.keys()
    bases = {lesson: opened.basis(lesson) for lesson in graded}

    def is_due(choice: Choice) -> bool:
        key, stamp = choice.key, stamps.get(choice.key)
        if ours.get(key) is False:  # nbgrader may have graded a file that is not on record.
            return key in receipt.delivered
        basis = book.tables.basis(bases[choice.lesson], *key)
        if stamp is None or stamp[:2] != (choice.version, basis):
            return True
        is_lost = key not in ours or (
            key in receipt.delivered and not opened.course.autograded(*key).exists()
        )
        return is_lost or stamp.retry or choice.lesson in regrade

    current = (
        c for c in receipt.choices.values() if c.lesson in bases and c.student.id in students
    )
    return [choice for choice in current if choice.notebook and is_due(choice)]


def _publish(opened: Session, receipt: Receipt) -> list[str]:
    book = opened.book
    changes = book.submissions.take_notices()
    book.settings.set("attention", receipt.attention + changes)
    lines = opened.publisher().write().summary(receipt.attention, changes)
    stamps = book.submissions.stamps().items()
    older = {key[1] for key, stamp in stamps if stamp.grader != grader_version()}
    if older := older & opened.lessons.keys():
        lines.append(
            f"Another version of evalkit graded {', '.join(sorted(older))}. Those scores stand "
            f"unless you run: {opened.course.command('grade', '--regrade')}"
        )
    return lines
