import pytest

from evalkit.course.errors import CourseError
from evalkit.grading.model import Student
from tests.grading import platforms
from tests.grading.intake.downloads import NB, WORK, ids, offered, places, take


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("alice.ipynb|bob.smith.IPYNB|carol.pdf", "alice|bob.smith|carol"),
        ("alice.ipynb|alice.ipynb.txt|alice.csv|bob/x.ipynb", "alice|bob"),
        ("ml101/alice.ipynb|ml101/bob.ipynb", "alice|bob"),
        ("hw3/alice.ipynb|hw3/bob.pdf", "alice|bob"),
        ("ml101/alice.ipynb|ml101/bob.ipynb|ml101/03-recall.ipynb", "alice|bob"),
        ("ml101/01-alice.ipynb|ml101/02-bob.ipynb", "01-alice|02-bob"),
        ("ml101/student-1.ipynb|ml101/student-2.ipynb", "student-1|student-2"),
        ("ml101/hw3_1234567.ipynb|ml101/hw3_1234568.ipynb", "hw3_1234567|hw3_1234568"),
        ("hw3_2026_10_01/alice.ipynb", "alice"),
        ("hw3/al/x.ipynb|hw3/al/timestamp.txt|hw3/bo/x.ipynb|hw3/bo/timestamp.txt", "al|bo"),
        ("ml101/submissions/alice.ipynb", "alice"),
        ("ML 101/Homework 3/alice.ipynb|ML 101/Homework 3/bob.ipynb", "alice|bob"),
        ("submitted/alice/anything/x.ipynb", "alice"),
        ("alice/hw3_v1.ipynb|alice/HW3 final.ipynb|alice/scan0042.pdf", "alice"),
        ("alice/03-recall.ipynb|alice/spare/03-recall.ipynb", "alice"),
        ("hw-al/x.ipynb|hw-al/README.md|hw-bo/x.ipynb", "hw-al|hw-bo"),
        ("ml101/03-recall-al.ipynb|ml101/03-recall-bo.ipynb", "03-recall-al|03-recall-bo"),
        ("ml101/alice/03-recall.ipynb", "alice"),
        ("ml101/alice/a.ipynb|ml101/bob/a.ipynb", "alice|bob"),
        ("submissions/alice.ipynb", "alice"),
        ("hw3/alice.ipynb", "alice"),
        ("alice/mine.ipynb", "alice"),
        ("alice/03-recall.ipynb|alice/03-recall (1).ipynb|alice/04-averaging.ipynb", "alice"),
        ("alice/03-recall/03-recall.ipynb|alice/04-averaging/04-averaging.ipynb", "alice"),
        ("alice/anything/x.ipynb|alice/anything/timestamp.txt", "alice"),
        ("student-1/x.ipynb|student-2/x.ipynb", "student-1|student-2"),
        ("al/hw_1_2_final.ipynb|bo/hw_1_2_final.ipynb", "al|bo"),
        ("hw-1-al/x.ipynb|hw-1-al/.git/HEAD|hw-1-b-o/x.ipynb|hw-1-b-o/.git/HEAD", "al|b-o"),
        ("source/ps1/p.ipynb|gradebook.db|submitted/al/ps1/p.ipynb", "al"),
        ("Jane Doe.ipynb|j.doe+ml@example.edu.ipynb", "Jane Doe|j.doe+ml@example.edu"),
    ],
)
def test_plain_layouts(tmp_path, paths, expected):
    assert ids(take(tmp_path, paths)) == expected.split("|")


@pytest.mark.parametrize(
    "paths",
    [
        "03-recall.ipynb|04-averaging.ipynb",
        "03-recall.ipynb|tools.py|mine.ipynb",
        "03-recall/03-recall.ipynb",
        "hw3/mine.ipynb",
        "03-recall/x.ipynb|03-recall/timestamp.txt",
        "03-recall/x.ipynb|03-recall/timestamp.txt|04-averaging/y.ipynb|04-averaging/timestamp.txt",
    ],
)
def test_work_without_a_name_belongs_to_the_folder_if_that_is_a_persons(tmp_path, paths):
    intake = take(tmp_path, paths, name="alice (1)")
    assert ids(intake) == ["alice"]
    assert places(intake) == places(take(tmp_path, "alice/" + paths.replace("|", "|alice/")))
    for name in ("submissions", "week3"):
        assert offered(tmp_path, paths, name=name) == ["--student ID"]


def test_a_lessons_name_is_never_a_students(tmp_path):
    intake = take(tmp_path, "al.ipynb|03-recall (1).ipynb|03-precision-recall.ipynb")
    assert (ids(intake), len(intake.unclaimed)) == (["al"], 2)


@pytest.mark.parametrize(
    ("paths", "as_class"),
    [
        ("ml101/al.ipynb|ml101/bo.pdf", "al|bo"),
        ("ml101/al.ipynb|ml101/bo.ipynb|ml101/03-recall.ipynb|ml101/04-averaging.ipynb", "al|bo"),
        ("ml101/hw.ipynb|ml101/hw (1).ipynb|ml101/hw (2).ipynb", "hw|hw (1)|hw (2)"),
        ("ml/hw3-1/x.ipynb|ml/hw3-2/x.ipynb|ml/hw3-3/x.ipynb", "hw3-1|hw3-2|hw3-3"),
        ("ml/al/x.ipynb|ml/al/timestamp.txt|ml/bo/x.ipynb|ml/bo/timestamp.txt", "al|bo"),
    ],
)
def test_an_only_folder_that_could_be_either_is_asked_about(tmp_path, paths, as_class):
    assert offered(tmp_path, paths) == ["--platform plain", "--student ID"]
    assert ids(take(tmp_path, paths, platform="plain")) == as_class.split("|")
    assert ids(take(tmp_path, paths, owner=Student("cy"))) == ["cy"]
    assert ids(take(tmp_path, paths, platform="nbgrader")) == [paths.partition("/")[0]]


@pytest.mark.parametrize(
    ("paths", "option"),
    [
        ("week1/al.ipynb|week1/bo.ipynb|week2/al.ipynb", "--platform plain"),
        ("section 1/al/x.ipynb|section 2/bo/x.ipynb", "--platform plain"),
        ("submissions/al.ipynb|submissions/bo.ipynb|emailed.ipynb", "--platform plain"),
        ("ml101/al.ipynb|ml101/bo.ipynb|syllabus.pdf", "--platform plain"),
        ("03-recall/al.ipynb|04-averaging/bo.ipynb", "--student ID"),
    ],
)
def test_a_class_inside_the_download_is_not_one_student(tmp_path, paths, option):
    assert offered(tmp_path, paths, zipped=False) == ["", option]
    assert offered(tmp_path, paths) == [option]


def test_nbgraders_own_files_give_the_assignment_time_and_secret(tmp_path):
    files = platforms.nbgrader(WORK[:1], filename="lib/x.ipynb") | platforms.nbgrader(WORK[:1], 2)
    files["submitted/s_001/week1/submission_secret.txt"] = b"5ec2e7"
    first, second = take(tmp_path, files).uploads
    assert (first.place, first.assignment, first.secret) == ("lib/x.ipynb", "week1", "5ec2e7")
    assert (second.assignment, second.secret, second.submitted.day) == ("week2", "", 2)


def test_a_timestamp_without_a_time_is_reported(tmp_path):
    intake = take(tmp_path, {"al/ps1/x.ipynb": NB, "al/ps1/timestamp.txt": b"01/02/2024"})
    assert [(upload.place, upload.submitted) for upload in intake.uploads] == [("x.ipynb", None)]
    assert [name for name, _ in intake.unclaimed] == ["al/ps1/timestamp.txt"]


def test_another_course_folder_is_not_a_class(tmp_path):
    with pytest.raises(CourseError, match="nbgrader course with no work in submitted/"):
        take(tmp_path, "c/source/ps1/p.ipynb|c/release/ps1/p.ipynb|c/gradebook.db")
