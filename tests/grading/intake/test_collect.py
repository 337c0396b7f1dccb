import os
import shlex
import unicodedata
import zipfile
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalkit.course.errors import CourseError
from evalkit.grading.intake.collect import collect
from evalkit.grading.intake.identity import Person, students
from evalkit.grading.model import Limits, Student
from tests.grading import platforms
from tests.grading.intake.downloads import NB, WORK, ids, owners, places, take
from tests.grading.platforms import DOWNLOADS, write_folder, zip_bytes


@pytest.mark.parametrize("wrapper", ["", "ML 101/"])
@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize("size", [1, len(WORK)])
@pytest.mark.parametrize("platform", DOWNLOADS)
def test_every_download_gives_each_student_their_own_work(
    tmp_path, platform, size, zipped, wrapper
):
    files = {wrapper + name: data for name, data in DOWNLOADS[platform](WORK[:size]).items()}
    files["__MACOSX/._x.ipynb"] = b""
    intake = take(tmp_path, files, zipped)
    assert intake.platform == platform
    assert set(owners(intake)) == {data for _, data in WORK[:size]}
    assert len({student.id.casefold() for student in owners(intake).values()}) == size
    assert len(ids(intake)) == size
    assert not intake.unclaimed
    place = "notebooks/lesson.ipynb" if platform == "github" else "lesson.ipynb"
    assert {u.place for u in intake.uploads if u.filename == "lesson.ipynb"} == {place}
    named = {"blackboard": "Week_1", "brightspace": "881", "sakai": "Week 1", "nbgrader": "week1"}
    assert {upload.assignment for upload in intake.uploads} == {named.get(platform, "")}
    listed = [upload.origin for upload in intake.uploads] + [name for name, _ in intake.ignored]
    assert sorted(listed) == sorted(name.removesuffix("HEAD") for name in files)


@pytest.mark.parametrize(
    ("platform", "expected"),
    [
        ("canvas", Student("leeann_4100", "leeann", "canvas", "4100")),
        ("moodle", Student("Ann Lee", "Ann Lee", "moodle", "9000")),
        ("blackboard", Student("s_001", "Ann Lee", "blackboard", "s_001")),
        ("brightspace", Student("Ann Lee-52000", "Ann Lee", "brightspace", "52000")),
        ("sakai", Student("s_001", "Ann Lee", "sakai", "s_001")),
        (
            "gradescope",
            Student("s_001@example.edu", "Ann Lee", "gradescope", "s_001@example.edu", "00730"),
        ),
        ("github", Student("s_001", "", "github", "s_001")),
        ("nbgrader", Student("s_001", "s_001")),
    ],
)
def test_an_id_is_the_same_next_week_whoever_else_hands_in(tmp_path, platform, expected):
    first = owners(take(tmp_path, DOWNLOADS[platform]([("Ann Lee", b"a"), ("Bo Chen", b"b")])))
    second = owners(take(tmp_path, DOWNLOADS[platform]([("Ann Lee", b"a")], week=2)))
    assert first[b"a"] == expected
    assert second[b"a"].id == expected.id


def test_one_notebook_and_paths_that_are_no_download(tmp_path):
    write_folder(tmp_path, {"alice.ipynb": NB, "class.tar.gz": b"x", "cut.zip": b"PK\3\4"})
    assert ids(collect(tmp_path / "alice.ipynb", tmp_path / "u", Limits())) == ["alice"]
    for name, cause in [("nope", "no folder"), ("class.tar.gz", "Unpack"), ("cut.zip", "damaged")]:
        with pytest.raises(CourseError, match=cause):
            collect(tmp_path / name, tmp_path / "u", Limits())


def test_strays_are_unclaimed_and_a_notebook_is_known_without_its_ending(tmp_path):
    intake = take(tmp_path, {"alice.ipynb": NB, "bob": NB, "roster.csv": b"id"})
    assert ids(intake) == ["alice", "bob"]
    assert [name for name, _ in intake.unclaimed] == ["roster.csv"]
    intake = take(tmp_path, platforms.canvas(WORK) | {"emailed.ipynb": NB})
    assert [name for name, _ in intake.unclaimed] == ["emailed.ipynb"]


def test_names_that_differ_by_case_or_composition_stay_apart(tmp_path):
    decomposed = unicodedata.normalize("NFD", "José")
    assert ids(take(tmp_path, {f"{decomposed}.ipynb": NB})) == ["José"]
    found = owners(take(tmp_path, {"alice.ipynb": b"1", "Alice.ipynb": b"2"}))
    assert found[b"1"].id == "alice" != found[b"2"].id.casefold()


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sets(st.text("aAé.*/ -_", max_size=3) | st.text() | st.just("NUL.x"), max_size=8))
def test_ids_are_safe_and_distinct(labels):
    found = [student.id for student in students(map(Person, labels)).values()]
    assert len({name.casefold() for name in found}) == len(labels)
    for name in found:
        assert not set(name) & set('/\\:*?"<>|[]{}#%&;=\0\n')
        assert name[0] not in ".-+@ " and name[-1] not in ". "
        assert len(name.encode()) < 200 and name.split(".")[0] != "NUL"


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_a_folder_is_left_as_it_was_and_links_are_not_followed(tmp_path):
    files = {"al.zip": zip_bytes({"x.ipynb": NB}), "bo.ipynb": NB}
    folder = write_folder(tmp_path / "in", files)
    (folder / "eve.ipynb").symlink_to(folder / "bo.ipynb")
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    intake = collect(folder, tmp_path / "u", Limits())
    assert ids(intake) == ["al", "bo"]
    assert [name for name, _ in intake.ignored] == ["eve.ipynb"]
    assert before == {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


def test_dates_are_the_files_and_then_the_downloads(tmp_path):
    def stamped(name, data, year):
        return zip_bytes({zipfile.ZipInfo(name, (year, 9, 24, 21, 26, 4)): data})

    handed_in = datetime(2024, 9, 24, 21, 26, 4).timestamp()
    download = tmp_path / "in" / "submissions.zip"
    write_folder(
        download.parent, {download.name: stamped("al.zip", stamped("x.ipynb", NB, 2040), 2024)}
    )
    os.utime(download, (0, 1_800_000_000))
    for path in (download, download.parent):
        uploads = collect(path, tmp_path / "u", Limits()).uploads
        assert [upload.dates for upload in uploads] == [(handed_in, 1_800_000_000)] * 2
    uploads = collect(download, tmp_path / "u", Limits(), owner=Student("al")).uploads
    assert {upload.dates for upload in uploads} == {(1_800_000_000, 1_800_000_000)}
    loose = write_folder(tmp_path / "loose", {"bo.ipynb": NB})
    os.utime(loose / "bo.ipynb", (0, 7))
    assert collect(loose, tmp_path / "u", Limits()).uploads[0].dates == (7, 7)


def test_an_owner_has_every_file(tmp_path):
    ann = Student("leeann_4100", "leeann", "canvas", "4100")
    intake = take(tmp_path, "bo.ipynb|03-recall.ipynb|lib/mine.py|data.csv", owner=ann)
    assert {upload.student for upload in intake.uploads} == {ann}
    assert places(intake) == ["03-recall.ipynb", "bo.ipynb", "data.csv", "lib/mine.py"]
    files = {
        "x.ipynb": NB,
        "timestamp.txt": b"2024-09-24 21:26:00 UTC",
        "submission_secret.txt": b"5e",
    }
    (upload,) = take(tmp_path, files, owner=ann).uploads
    assert (upload.secret, upload.submitted) == ("5e", datetime(2024, 9, 24, 21, 26))


def test_an_owners_feedback_never_goes_back_under_another_students_name(tmp_path):
    files, ann = platforms.canvas([("Ann Lee", NB)]), Student("ann", "", "canvas", "4100")
    (own,), (other,) = (take(tmp_path, files, owner=s).uploads for s in (ann, Student("bo")))
    assert (own.place, own.return_name) == ("lesson.ipynb", "leeann_4100_70000_feedback.html")
    assert (other.place, other.return_name) == ("lesson.ipynb", "")


@pytest.fixture
def course_root(tmp_path):
    kept = ("source", "release", "autograded", "feedback", "originals", "submitted", "inbox")
    return write_folder(tmp_path / "term" / "c", {f"{name}/al/x.ipynb": NB for name in kept})


@pytest.mark.parametrize(
    "inside", ["..", ".", "source", "release/al", "autograded", "feedback", "originals/al"]
)
def test_the_courses_own_folders_are_refused(tmp_path, course_root, inside):
    with pytest.raises(CourseError, match="course's own files") as refusal:
        collect(course_root / inside, tmp_path / "u", Limits(), skip=[course_root])
    command = ["evalkit", "grade", str(course_root / "submitted"), "--course", str(course_root)]
    assert shlex.split(str(refusal.value).splitlines()[-1]) == command


@pytest.mark.parametrize("inside", ["submitted", "inbox", "originals/al/x.ipynb"])
def test_students_work_may_lie_in_the_course(tmp_path, course_root, inside):
    intake = collect(course_root / inside, tmp_path / "u", Limits(), skip=[course_root])
    assert places(intake) == ["x.ipynb"]
