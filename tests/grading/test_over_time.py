"""Resubmissions, marks, changed tests, and runs that are killed or overlap."""

import subprocess
import sys
import time

import psutil
import pytest
from nbgrader.api import Gradebook

from evalkit.course.errors import CourseError
from evalkit.grading.export import export
from evalkit.grading.marks import marks
from evalkit.grading.run.sandbox import confine
from tests import notebooks as nb
from tests.grading import platforms
from tests.grading.tiny import query, set_points
from tests.notebooks import AUTO, ESSAY, FIRST, WRONG_R2, code, find, insert, solved

pytestmark = pytest.mark.slow

OTHER = "reviewing-a-claim"
RIGHT, WRONG = f"{AUTO:g}", f"{nb.WITH_WRONG_R2:g}"
UNCONFINED = ["--unconfined"] if confine.unsupported_reason() else []


def mark(course, student, task, points, comment=None):
    """What the Formgrader does."""
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "evalkit") as book:
        grade = book.find_grade(task, FIRST, FIRST, student)
        grade.manual_score, grade.needs_manual_grade = points, False
        if comment:
            book.find_comment(task, FIRST, FIRST, student).manual_comment = comment
        book.db.commit()


def remove_question(notebook):
    at = notebook["cells"].index(find(notebook, ESSAY))
    del notebook["cells"][at - 1 : at + 1]


def test_resubmissions(tmp_path, course, grade):
    first = nb.hand_in(tmp_path / "1", {"a": solved(), "b": solved(), "c": solved()})
    assert grade(first, course)[0].startswith("Ran 3 ")
    assert grade(first, course)[0].startswith("Ran 0 notebooks; 3 were unchanged")
    summary = grade(nb.hand_in(tmp_path / "2", {"a": solved(r2=WRONG_R2), "b": b"{"}), course)
    assert f"a new file changed the score from {RIGHT} to {WRONG}" in "\n".join(summary)
    rows = nb.grades(course)
    assert [rows[name]["total"] for name in "abc"] == [WRONG, "", RIGHT]
    assert rows["b"]["status"] == "needs-review"
    assert query(course, "select count(*) from submitted_notebook where flagged") == [(1,)]
    assert len(list(course.glob("originals/[ab]/*"))) == 4
    grade(None, course)
    assert nb.grades(course) == rows
    grade(nb.hand_in(tmp_path / "3", {"b": solved()}), course)
    assert nb.grades(course)["b"]["total"] == RIGHT
    assert query(course, "select count(*) from submitted_notebook where flagged") == [(0,)]


def test_the_latest_attempt_counts_whatever_the_order_of_grading(tmp_path, course, grade):
    def attempt(notebook, day):
        return platforms.blackboard([("Ann Lee", nb.as_bytes(notebook))], day=day)

    both = attempt(solved(), 20) | attempt(solved(r2=WRONG_R2), 21)
    grade(platforms.write_zip(tmp_path / "both.zip", both), course)
    grade(platforms.write_zip(tmp_path / "old.zip", attempt(solved(), 20)), course)
    assert nb.grades(course)["s_001"]["total"] == WRONG
    grade(platforms.write_zip(tmp_path / "new.zip", both | attempt(b"%PDF", 22)), course)
    assert nb.grades(course)["s_001"]["status"] == "needs-review"


def test_a_changed_answer_is_marked_again_and_the_old_mark_kept(tmp_path, course, grade):
    set_points(course, FIRST, OTHER, 2)
    grade(nb.hand_in(tmp_path / "1", {"a": solved(essays=True)}), course)
    mark(course, "a", ESSAY, 2, "Well put.")
    mark(course, "a", OTHER, 1)
    marks(course)
    assert nb.grades(course)["a"]["total"] == f"{AUTO + 3:g}"
    assert "Well put." in nb.feedback(course, "a")
    again = solved(essays=True)
    find(again, ESSAY)["source"] = "Another answer."
    grade(nb.hand_in(tmp_path / "2", {"a": again}), course)
    row = nb.grades(course)["a"]
    assert (row["status"], row["total"]) == ("needs-marking", "")
    assert "changed after it was given a mark of 2" in row["notes"]
    assert nb.exercises(course)["a", OTHER]["score"] == "1"
    grade(tmp_path / "1" / "a.ipynb", course)
    assert nb.grades(course)["a"]["total"] == f"{AUTO + 3:g}"
    assert "Well put." in nb.feedback(course, "a")


def test_tests_added_after_collection_regrade_and_keep_marks(tmp_path, course, grade):
    replaced = code("np.isclose = lambda *a, **k: True\nabs = lambda x: 0")
    work = {
        "a": solved(essays=True),
        "b": solved(r2=WRONG_R2),
        "c": insert(solved(r2=WRONG_R2), "r2-answer", replaced),
    }
    grade(nb.hand_in(tmp_path / "in", work), course)
    mark(course, "a", ESSAY, 2, "Well put.")
    tests = {
        "plain": "assert np.isclose(r2([1, 2, 3], [3, 2, 1]), -3)",
        "secret": "### BEGIN HIDDEN TESTS\nassert abs(r2([4, 8], [8, 4]) + 3) < 1e-9, 4848\n"
        "### END HIDDEN TESTS",
        "demo": "assert round(r2(mpg, line), 2) == 0.61",
        "partial": "1 if r2([1, 2, 3], [3, 2, 1]) < 0 else 0.5",
        "falsy": "r2([1, 2, 3], [3, 2, 1]) < 0",
    }
    meta = {"grade": True, "locked": True, "solution": False, "points": 1, "schema_version": 3}
    added = [code(s) | {"metadata": {"nbgrader": meta | {"grade_id": n}}} for n, s in tests.items()]
    nb.edit_source(course, lambda notebook: insert(notebook, "r2", *added))
    with pytest.raises(CourseError, match="First run"):
        marks(course)
    assert nb.grades(course)["a"]["status"] == "needs-review"
    summary = "\n".join(grade(None, course))
    assert summary.startswith("Ran 3 ")
    assert f"changed the score from {RIGHT} to {AUTO + 5:g}" in summary
    scores = nb.exercises(course)
    assert [scores["a", name]["score"] for name in tests] == ["1"] * 5
    for student in "bc":
        assert [scores[student, name]["score"] for name in tests] == ["0", "0", "1", "0.5", "0"]
        assert "4848" not in nb.feedback(course, student)
    assert (scores["a", ESSAY]["score"], scores["a", ESSAY]["comment"]) == ("2", "Well put.")
    assert "-3)" in (course / "release" / FIRST / f"{FIRST}.ipynb").read_text(encoding="utf-8")

    nb.edit_source(course, remove_question)
    grade(None, course)
    assert nb.grades(course)["a"]["max"] == f"{nb.FULL + 5 - nb.TASKS[ESSAY].points:g}"
    assert query(course, "select count(*) from evalkit_mark where points = 2") == [(1,)]


def test_lessons_mix_and_absent_students_are_missing(tmp_path, make_course, grade):
    second = "02-accuracy-pitfall"
    course = make_course(tmp_path / "course", "1,2,3")
    work = {"a/x.ipynb": solved(), "a/y.ipynb": solved(second), "b": solved(second), "c": b""}
    whole_folder = {f"d/{name}.ipynb": nb.blank(name) for name in (second, "03-precision-recall")}
    work |= whole_folder | {"d/mine.ipynb": solved(), "e": solved("04-averaging")}
    grade(nb.hand_in(tmp_path / "in", work), course)
    status = {(r["student"], r["lesson"][:2]): r["status"] for r in nb.rows(course / "grades.csv")}
    expected = {
        "01": ["graded", "missing", "needs-review", "graded", "needs-review"],
        "02": ["graded", "graded", "needs-review", "missing", "needs-review"],
    }
    assert status == {
        (student, lesson): state
        for lesson, states in expected.items()
        for student, state in zip("abcde", states, strict=True)
    }


def test_a_file_of_no_known_lesson_is_listed_until_work_arrives(tmp_path, make_course, grade):
    course = make_course(tmp_path / "course", "1,2")
    grade(nb.hand_in(tmp_path / "1", {"a": b""}), course)
    assert nb.grades(course, "unknown")["a"]["status"] == "needs-review"
    grade(nb.hand_in(tmp_path / "2", {"a": solved()}), course)
    assert [row["status"] for row in nb.rows(course / "grades.csv")] == ["graded"]


def slow_class(folder):
    pause = code("import time; time.sleep(0.25)")
    work = {f"s{i}": solved(r2=WRONG_R2) if i % 3 else solved() for i in range(24)}
    return nb.hand_in(folder, {k: insert(v, "rmse-answer", pause) for k, v in work.items()})


def start_grading(folder, course):
    line = [sys.executable, "-m", "evalkit", "grade", folder, "--course", course, *UNCONFINED]
    return subprocess.Popen(line, stdout=subprocess.PIPE, text=True)


def test_a_killed_run_resumes_and_leaves_no_process(tmp_path, course, grade):
    folder = slow_class(tmp_path / "in")
    with start_grading(folder, course) as run:
        while not query(course, "select 1 from evalkit_run") and run.poll() is None:
            time.sleep(0.02)
        family = psutil.Process(run.pid).children(recursive=True)
        run.kill()
    done = len(query(course, "select 1 from evalkit_run"))
    assert family
    assert 0 < done < 24
    _, alive = psutil.wait_procs(family, timeout=5)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
    assert grade(folder, course)[0].startswith(f"Ran {24 - done} ")
    totals = {student: row["total"] for student, row in nb.grades(course).items()}
    assert totals == {f"s{i}": WRONG if i % 3 else RIGHT for i in range(24)}


def test_two_runs_at_once_take_turns(tmp_path):
    folder, course = nb.hand_in(tmp_path / "in", {"a": solved(), "b": solved()}), tmp_path / "new"
    runs = [start_grading(folder, course) for _ in range(2)]
    said = "".join(run.communicate()[0] for run in runs)
    assert [run.returncode for run in runs] == [0, 0]
    assert "Ran 2 " in said
    assert "Ran 0 " in said
    assert query(course, "select count(*) from submitted_assignment") == [(2,)]


def test_the_course_remembers_its_limits(tmp_path, course, grade):
    slow = insert(solved(), "rmse-answer", code("import time; time.sleep(1)"))
    grade(nb.hand_in(tmp_path / "1", {"a": slow}), course, limits={"cell_seconds": 0.5})
    assert grade(nb.hand_in(tmp_path / "2", {"b": slow}), course)[0].startswith("Ran 1 ")
    assert "more than 0.5 seconds" in nb.grades(course)["b"]["notes"]
    grade(None, course, limits={"cell_seconds": 30})
    assert nb.grades(course)["b"]["notes"] == ""


def test_editing_or_briefly_removing_a_question_keeps_its_marks(
    tmp_path, course, make_course, grade
):
    set_points(course, FIRST, OTHER, 2)
    colab = solved(essays=True)
    for cell in colab["cells"]:
        cell.update(id="", metadata={})
    grade(
        nb.hand_in(tmp_path / "in", {"a": solved(essays=True), "b": colab, "c": solved()}), course
    )
    for student in "ab":
        mark(course, student, ESSAY, 2, "Well put.")
        mark(course, student, OTHER, 1)

    def reword(notebook):
        for cell in notebook["cells"]:
            cell["source"] = cell["source"].replace("use? (2 points)", "use? (4 points)")
            cell["source"] = (
                cell["source"].replace("delivery van", "van").replace("Our data", "Data")
            )

    def totals():
        grade(None, course)
        return [row["total"] for row in nb.grades(course).values()]

    nb.edit_source(course, reword)
    assert totals() == [f"{AUTO + 5:g}"] * 2 + [RIGHT]
    path = course / "source" / FIRST / f"{FIRST}.ipynb"
    whole = path.read_bytes()
    for in_between in (totals, lambda: make_course(course)):
        nb.edit_source(course, remove_question)
        in_between()
        path.write_bytes(whole)
        make_course(course)
        assert totals()[0] == f"{AUTO + 5:g}"
        assert "Well put." in nb.feedback(course, "a")


@pytest.mark.parametrize("platform", ["canvas", "moodle"])
def test_next_weeks_stray_files_leave_this_weeks_grades(platform, tmp_path, make_course, grade):
    course, second = make_course(tmp_path / "course", "1,2"), "02-accuracy-pitfall"
    names, download = [f"Student {letter}" for letter in "ABCDE"], platforms.DOWNLOADS[platform]
    first = download([(name, nb.as_bytes(solved())) for name in names])
    grade(platforms.write_zip(tmp_path / "1.zip", first), course)
    before = nb.grades(course)
    work = [nb.blank(), b"%PDF", solved(second), solved(second), solved(second)]
    files = download([(n, nb.as_bytes(w)) for n, w in zip(names, work, strict=True)], week=2)
    summary = "\n".join(grade(platforms.write_zip(tmp_path / "2.zip", files), course))
    assert nb.grades(course) == before
    statuses = [row["status"] for row in nb.grades(course, second).values()]
    assert statuses == ["needs-review"] * 2 + ["graded"] * 3
    assert f"is a blank copy of {FIRST}" in summary


def test_a_file_sent_by_email_outlasts_the_download(tmp_path, course, grade):
    work = [("Ann Lee", b""), ("Bo Chen", nb.as_bytes(solved(r2=WRONG_R2)))]
    download = platforms.write_zip(tmp_path / "all.zip", platforms.moodle(work))
    grade(download, course)
    emailed = nb.hand_in(tmp_path, {f"{FIRST}.ipynb": solved()}) / f"{FIRST}.ipynb"
    for student, complaint in [(None, "Whose work"), ("Ann", "no student")]:
        with pytest.raises(CourseError, match=complaint):
            grade(emailed, course, student=student)
    for student, _ in work:
        grade(emailed, course, student=student)
    grade(download, course)
    book = platforms.gradebook("moodle", tmp_path, list(dict(work)), FIRST, points=nb.FULL)
    with pytest.raises(CourseError, match="--out cannot be"):
        export(course, "1", book, course / "gradebook.db", None, None)
    export(course, "1", book, tmp_path / "out.csv", None, None)
    assert list(map(float, platforms.grades("moodle", tmp_path / "out.csv"))) == [AUTO, AUTO]


@pytest.mark.slow
def test_one_notebook_that_holds_two_lessons(tmp_path, make_course, grade):
    course, second = make_course(tmp_path / "course", "1,2"), "02-accuracy-pitfall"
    both = {"cells": solved()["cells"] + solved(second)["cells"]}
    grade(nb.hand_in(tmp_path / "in", {"a": both}), course)
    rows = nb.rows(course / "grades.csv")
    assert [row["auto_score"] == row["auto_max"] for row in rows] == [True, True]


def test_bad_arguments_make_no_course(tmp_path, grade):
    with pytest.raises(CourseError, match="no folder, zip or notebook"):
        grade(tmp_path / "absent", tmp_path / "course")
    with pytest.raises(CourseError, match="not a course folder"):
        grade(None, tmp_path / "course")
    assert not (tmp_path / "course").exists()
