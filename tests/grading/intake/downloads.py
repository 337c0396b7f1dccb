"""What the tests of `collect` share."""

import shlex
import tempfile
from pathlib import Path

import pytest

from evalkit.course.errors import CourseError
from evalkit.grading.intake.collect import collect
from evalkit.grading.model import Limits
from tests.grading.platforms import write_folder, write_zip

NB = b'{"cells": []}'
LESSONS = ["03-recall", "04-averaging"]
NAMES = ["Ann Lee", "Ann Lee", "Zoë O'Neill-Díaz", "李 雷", "प्रिया शर्मा", "=1+1 <script>"]
WORK = [(name, f"work {index}".encode()) for index, name in enumerate(NAMES)]


def take(tmp_path, files, zipped=True, limits=None, name="batch", **options):
    """Collect a download. `files` is a dict, or the paths of notebooks joined by "|"."""
    if isinstance(files, str):
        files = dict.fromkeys(files.split("|"), NB)
    tmp = Path(tempfile.mkdtemp(dir=tmp_path))
    path = write_zip(tmp / f"{name}.zip", files) if zipped else write_folder(tmp / name, files)
    return collect(path, tmp / "unpacked", limits or Limits(), **{"lessons": LESSONS} | options)


def offered(tmp_path, files, **options):
    """The options of each command that the refusal of a download offers."""
    with pytest.raises(CourseError, match="Nothing was taken") as refusal:
        take(tmp_path, files, **options)
    commands = [line for line in str(refusal.value).splitlines() if line.startswith("  evalkit")]
    return [" ".join(shlex.split(command)[3:]) for command in commands]


def owners(intake):
    return {u.path.read_bytes(): u.student for u in intake.uploads if u.filename.endswith(".ipynb")}


def ids(intake):
    return sorted({upload.student.id for upload in intake.uploads})


def places(intake):
    return sorted(upload.place for upload in intake.uploads if not upload.opened)
