"""`nbgrader export` with a course's configuration."""

import pytest
from nbgrader.api import Gradebook

from evalkit.course.nbgrader_settings import EXPORT_FILE, ExportKnownScores
from tests import notebooks as nb
from tests.notebooks import FIRST

# nbgrader's own `add_submission` gives these warnings.
pytestmark = pytest.mark.filterwarnings("ignore::sqlalchemy.exc.SAWarning")


@pytest.fixture
def gradebook(course, monkeypatch):
    monkeypatch.chdir(course)
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "evalkit") as book:
        book.add_student("missing", last_name='=1+1, "Jr"')
        for student in ("final", "zero", "flagged", "unmarked"):
            book.add_student(student)
            (work,) = book.add_submission(FIRST, student).notebooks
            work.flagged = student == "flagged"
            for grade in work.grades:
                grade.auto_score = 0 if student == "zero" else grade.max_score
                grade.needs_manual_grade = student == "unmarked" and grade.name == nb.ESSAY
        book.db.commit()
        yield book


def test_unknown_scores_are_empty_and_our_table_is_left_alone(gradebook, course):
    (course / "grades.csv").write_text("ours")
    ExportKnownScores().export(gradebook)
    rows = {row["student_id"]: row for row in nb.rows(course / EXPORT_FILE)}
    known = {"final": rows["final"]["max_score"], "zero": "0.0"}
    for column in ("score", "raw_score"):
        scores = {student: row[column] for student, row in rows.items()}
        assert scores == known | dict.fromkeys(["missing", "flagged", "unmarked"], "")
    assert rows["missing"]["last_name"] == '\'=1+1, "Jr"'
    assert (course / "grades.csv").read_text() == "ours"


def test_nbgraders_options_still_work(gradebook, course):
    ExportKnownScores(to="some.csv", student=["zero"], assignment=[FIRST]).export(gradebook)
    assert [row["student_id"] for row in nb.rows(course / "some.csv")] == ["zero"]
    ExportKnownScores(to="none.csv", assignment=["other"]).export(gradebook)
    assert nb.rows(course / "none.csv") == []
