"""`evalkit grade`: from a download to scores, feedback and a summary."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import psutil

from evalkit import content
from evalkit.course.errors import CourseError
from evalkit.grading.model import Limits
from evalkit.grading.run.sandbox.process import Sandbox


def _default_jobs() -> int:
    """One more than there are cores, since a notebook often waits for its supervising thread."""
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count()
    return cores + (cores > 1)


def grade(
    download: Path | None,
    course: Path,
    *,
    student: str | None = None,
    jobs: int | None = None,
    limits: Mapping[str, float] | None = None,
    confined: bool = True,
    lessons: Sequence[str] | None = None,
) -> list[str]:
    """Grade what is new in the download, and whatever a change to the course has outdated.

    `limits` changes fields of `Limits`, and the course remembers them. Returns the summary.
    """
    if download is not None and not download.exists():
        raise CourseError(f"There is no folder, zip or notebook at {download}.")
    if student is not None and (
        download is None or not download.is_file() or download.suffix == ".zip"
    ):
        raise CourseError("--student goes with one notebook file.")
    private = [course, content.root() / "solutions", *filter(None, [download])]
    with Sandbox(Limits(), confined=confined, private=private) as sandbox:
        # Imported only now, so that they load while the sandbox warms up on another core.
        from evalkit.course import folder
        from evalkit.grading.batch import Batch

        made = [] if (course / folder.CONFIG).exists() else [f"Made a new course in {course}."]
        with folder.opened(course, create=download is not None, add=lessons) as db:
            batch = Batch(course, db, sandbox, limits or {})
            return made + batch.run(download, student, jobs or _default_jobs())
