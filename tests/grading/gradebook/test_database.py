"""The gradebook's file and the seed: never silently made anew."""

import shlex
import shutil
import sqlite3
from contextlib import closing

import pytest

from evalkit.course.errors import CourseError
from evalkit.grading.marks import marks
from tests.grading import tiny
from tests.grading.tiny import ONE


@pytest.fixture
def graded(tmp_path, tiny_course, quick_grade):
    work = {"ann.ipynb": tiny.work(tiny_course, ONE, essay="Because.")}
    quick_grade(tiny.save(tmp_path / "in", work, 1), tiny_course)
    tiny.formgrader(tiny_course, "ann", ONE, "why-one", 1.5)
    marks(tiny_course)
    return tiny_course


def foreign_database(path):
    path.unlink()
    with closing(sqlite3.connect(path)) as db:
        db.execute("CREATE TABLE student (id)")


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(b"no database" * 99),
        foreign_database,
    ],
    ids=["missing", "empty", "damaged", "made anew by nbgrader"],
)
def test_a_lost_gradebook_is_refused_and_the_backup_restores_it(graded, quick_grade, damage):
    outputs = {name: (graded / name).read_bytes() for name in ("grades.csv", "marks.xlsx")}
    damage(graded / "gradebook.db")
    for command in (marks, lambda course: quick_grade(None, course)):
        with pytest.raises(CourseError, match="latest backup") as refusal:
            command(graded)
    assert outputs == {name: (graded / name).read_bytes() for name in outputs}
    shutil.copy(*shlex.split(str(refusal.value).rpartition(": cp ")[2]))
    quick_grade(None, graded)
    assert tiny.table(graded) == {("ann", ONE): 4.5}


def test_only_the_latest_backups_are_kept(graded, quick_grade):
    for day in range(10, 25):
        (graded / "backups" / f"gradebook-2020-01-{day}-120000-0.db").touch()
    quick_grade(None, graded, regrade=True)
    kept = sorted(path.name for path in graded.glob("backups/*.db"))
    assert (len(kept), kept[0]) == (10, "gradebook-2020-01-16-120000-0.db")


@pytest.mark.parametrize("text", [None, ""])
def test_a_lost_seed_is_restored(graded, quick_grade, text):
    path = graded / "seed.txt"
    seed = path.read_text()
    path.unlink() if text is None else path.write_text(text)
    summary = quick_grade(None, graded)
    assert "Restored" in summary and "Ran 0 notebooks" in summary
    assert path.read_text() == seed


def test_a_later_format_is_refused(graded):
    tiny.query(graded, "UPDATE evalkit_setting SET value = '99' WHERE key = 'format'")
    with pytest.raises(CourseError, match="later evalkit"):
        marks(graded)
