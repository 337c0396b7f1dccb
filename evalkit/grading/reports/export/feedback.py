"""The zip of feedback pages to upload to Canvas or Moodle."""

import zipfile
from collections import Counter
from pathlib import Path

from evalkit.course.errors import CourseError
from evalkit.course.files import replacing
from evalkit.grading.model import Result


def feedback_zip(out: Path, pages: list[tuple[Result, Path]]) -> list[str]:
    """Store each page under the name that leads the platform to its student.

    Returns the ids of the students who were left out, because they uploaded no file to Canvas
    or Moodle or have no page. If that is everyone, nothing is written.
    """
    kept, left_out = [], []
    for result, page in pages:
        if result.return_name and page.is_file():
            kept.append((result, page))
        else:
            left_out.append(result.student.id)
    if not kept:
        return left_out
    if out.resolve() in {page.resolve() for _, page in kept}:
        raise CourseError(f"{out} is a feedback page. Choose another name for the zip.")
    uses = Counter(result.return_name for result, _ in kept)
    with replacing(out) as file, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for result, page in kept:
            name = result.return_name
            if uses[name] > 1:  # One upload held several lessons.
                name = f"{name.removesuffix('.html')}-{result.lesson}.html"
            archive.writestr(name, page.read_bytes())
    return left_out
