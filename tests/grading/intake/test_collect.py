import os
import stat
import unicodedata
import zipfile
from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalkit.course.errors import CourseError
from evalkit.grading.intake.collect import collect, reconcile
from evalkit.grading.intake.identity import Person, students
from evalkit.grading.intake.platforms import brightspace_time
from evalkit.grading.model import Limits, Student
from tests.grading import platforms
from tests.grading.platforms import DOWNLOADS, write_folder, write_zip, zip_bytes

NB = b'{"cells": []}'
NAMES = ["Ann Lee", "Ann Lee", "Zoë O'Neill-Díaz", "李 雷", "प्रिया शर्मा", "=1+1 <script>"]
WORK = [(name, f"work {index}".encode()) for index, name in enumerate(NAMES)]


@pytest.fixture
def take(tmp_path_factory):
    def take(files, zipped=True, limits=None, name="batch", **options):
        tmp = tmp_path_factory.mktemp("intake")
        path = write_zip(tmp / f"{name}.zip", files) if zipped else write_folder(tmp / name, files)
        return collect(path, tmp / "unpacked", limits or Limits(), **options)

    return take


def owners(intake):
    return {u.path.read_bytes(): u.student for u in intake.uploads if u.filename.endswith(".ipynb")}


def ids(intake):
    return sorted({upload.student.id for upload in intake.uploads})


@pytest.mark.parametrize("wrapper", ["", "ML 101/"])
@pytest.mark.parametrize("zipped", [True, False])
@pytest.mark.parametrize("size", [1, len(WORK)])
@pytest.mark.parametrize("platform", DOWNLOADS)
def test_every_download_gives_each_student_their_own_work(take, platform, size, zipped, wrapper):
    files = {wrapper + name: data for name, data in DOWNLOADS[platform](WORK[:size]).items()}
    files["__MACOSX/._x.ipynb"] = b""
    intake = take(files, zipped)
    assert intake.platform == platform
    assert set(owners(intake)) == {data for _, data in WORK[:size]}
    assert len({student.id.casefold() for student in owners(intake).values()}) == size
    assert len(ids(intake)) == size
    assert not intake.unclaimed
    listed = [upload.origin for upload in intake.uploads] + [name for name, _ in intake.ignored]
    assert sorted(listed) == sorted(name.removesuffix("HEAD") for name in files)


@pytest.mark.parametrize(
    ("platform", "expected"),
    [
        ("canvas", Student("leeann_4100", "leeann", "canvas", "4100")),
        ("moodle", Student("Ann Lee", "Ann Lee", "moodle", "9000")),
        ("blackboard", Student("s_001", "Ann Lee", "blackboard", "s_001")),
        ("brightspace", Student("Ann Lee-52000", "Ann Lee", "brightspace", "52000")),
        ("github", Student("s_001", "", "github", "s_001")),
        ("nbgrader", Student("s_001", "s_001")),
    ],
)
def test_an_id_is_the_same_next_week_whoever_else_hands_in(take, platform, expected):
    first = owners(take(DOWNLOADS[platform]([("Ann Lee", b"a"), ("Bo Chen", b"b")])))
    second = owners(take(DOWNLOADS[platform]([("Ann Lee", b"a")], week=2)))
    assert first[b"a"] == expected
    assert second[b"a"].id == expected.id


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("alice.ipynb|bob.smith.IPYNB|carol.pdf", "alice|bob.smith|carol"),
        ("alice.ipynb|alice.ipynb.txt|alice.csv|bob/x.ipynb", "alice|bob"),
        ("ml101/alice.ipynb|ml101/bob.ipynb", "alice|bob"),
        ("ml101/alice.ipynb|ml101/bob.pdf", "alice|bob"),
        ("ml101/alice.ipynb|ml101/03-recall.ipynb", "03-recall|alice"),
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
def test_plain_layouts(take, paths, expected):
    assert ids(take(dict.fromkeys(paths.split("|"), NB))) == expected.split("|")


def test_lesson_names_tell_a_student_from_a_class(take):
    lessons = ["01-error", "02-accuracy"]
    own = {"01-error.ipynb": NB, "02-accuracy.ipynb": NB}
    assert ids(take(own, name="alice", lessons=lessons)) == ["alice"]
    numbered = {"ml101/01-alice.ipynb": NB, "ml101/02-bob.ipynb": NB}
    assert ids(take(numbered, lessons=lessons)) == ["01-alice", "02-bob"]


def test_one_notebook_and_paths_that_are_no_download(tmp_path):
    write_folder(tmp_path, {"alice.ipynb": NB, "class.tar.gz": b"x", "cut.zip": b"PK\3\4"})
    assert ids(collect(tmp_path / "alice.ipynb", tmp_path / "u", Limits())) == ["alice"]
    for name, cause in [("nope", "no folder"), ("class.tar.gz", "Unpack"), ("cut.zip", "damaged")]:
        with pytest.raises(CourseError, match=cause):
            collect(tmp_path / name, tmp_path / "u", Limits())


def test_strays_are_unclaimed_and_a_notebook_is_known_without_its_ending(take):
    intake = take({"alice.ipynb": NB, "bob": NB, "roster.csv": b"id"})
    assert ids(intake) == ["alice", "bob"]
    assert [name for name, _ in intake.unclaimed] == ["roster.csv"]
    intake = take(platforms.canvas(WORK) | {"emailed.ipynb": NB})
    assert [name for name, _ in intake.unclaimed] == ["emailed.ipynb"]


def test_canvas_names(take):
    names = [
        "leeann_LATE_41_900_lesson_1_2_x-1.ipynb",
        "leeann_41_88_lesson.ipynb",
        "chenbo_42_text.html",
        "LATE_anon_aB3xZ_901_lesson.ipynb",
        "anon_ab3xz_902_lesson.ipynb",
    ]
    by_origin = {upload.origin: upload for upload in take(dict.fromkeys(names, NB)).uploads}
    new, old, text, hidden, other = (by_origin[name] for name in names)
    assert new.student == old.student and new.attempt > old.attempt
    assert (new.late, old.late, hidden.late) == (True, False, True)
    assert new.filename == "lesson_1_2_x-1.ipynb"
    assert new.return_name == "leeann_LATE_41_900_feedback.html"
    assert (text.student.platform_id, text.filename, text.return_name) == ("42", "text.html", "")
    assert hidden.student.id.casefold() != other.student.id.casefold()


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle_forms(take, joint):
    (upload,) = take(platforms.moodle(WORK[:1], filename="my_work.ipynb", joint=joint)).uploads
    assert upload.filename == "my_work.ipynb"
    assert upload.return_name == f"Ann Lee_9000_assignsubmission_file{joint}feedback.html"


def test_moodle_namesakes_stay_apart_across_downloads(take):
    one = owners(take(platforms.moodle([WORK[0]])))[b"work 0"]
    two = owners(take(platforms.moodle([("Ann Lee", None), WORK[1]])))[b"work 1"]
    assert reconcile(two, [one]).id == "Ann Lee-9001"
    together = owners(take(platforms.moodle(WORK[:2])))
    assert reconcile(together[b"work 0"], [one]).id == one.id == "Ann Lee"
    assert reconcile(Student("alice"), [Student("alice")]).id == "alice"
    assert reconcile(Student("Alice"), [Student("alice")]).id.casefold() != "alice"


@pytest.mark.parametrize(
    ("build", "earlier", "later"),
    [
        (platforms.blackboard, {"day": 9}, {"day": 24}),
        (platforms.brightspace, {"when": "Sep 24, 2024 1159 AM"}, {"joint": " - "}),
        (platforms.nbgrader, {"week": 9}, {"week": 24}),
    ],
)
def test_attempts_are_ordered(take, build, earlier, later):
    files = build([("Ann Lee", b"old")], **earlier) | build([("Ann Lee", b"new")], **later)
    old, new = sorted(take(files).uploads, key=lambda upload: upload.attempt)
    assert (new.path.read_bytes(), new.filename) == (b"new", "lesson.ipynb")
    assert new.student == old.student and new.attempt > old.attempt
    assert new.submitted.replace(second=0, microsecond=0) == datetime(2024, 9, 24, 21, 26)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Feb 3, 2025 1205 AM", datetime(2025, 2, 3, 0, 5)),
        ("3 February 2025 1205 PM", datetime(2025, 2, 3, 12, 5)),
        ("3 févr. 2025 2126", datetime(2025, 2, 3, 21, 26)),
        ("3 de enero de 2025 926 p. m.", datetime(2025, 1, 3, 21, 26)),
        ("2025-02-03 0926", datetime(2025, 2, 3, 9, 26)),
        ("Feb 30, 2025 926 PM", None),
    ],
)
def test_brightspace_times(text, expected):
    assert brightspace_time(text) == expected


def test_blackboard_without_receipts_or_without_files(take):
    stem = "Lab_1_{}_attempt_2024-09-24-21-26-05"
    files = {stem.format(user) + "_x.ipynb": NB for user in ("a_smith", "b_smith")}
    assert ids(take(files)) == ["a_smith", "b_smith"]
    files[stem.format("jo") + ".txt"] = b"Name: Jo Ito (jo)\nSubmission Field: see my link"
    assert ids(take(files)) == ["a_smith", "b_smith", "jo"]


def test_a_file_that_blackboard_renamed_is_found_by_its_receipt(take):
    files = platforms.blackboard([("Ann Lee", b"a"), ("Bo Chen", b"b")])
    stem = "Week_1_s_002_attempt_2024-09-24-21-26-05"
    files["4f9c.ipynb"] = files.pop(stem + "_lesson.ipynb")
    listing = "\r\nFiles:\r\n\tOriginal filename: 作业.ipynb\r\n\tFilename: 4f9c.ipynb\r\n"
    files[stem + ".txt"] += listing.encode()
    uploads = [(u.student.id, u.filename) for u in take(files).uploads]
    assert sorted(uploads) == [("s_001", "lesson.ipynb"), ("s_002", "作业.ipynb")]


def test_names_that_differ_by_case_or_composition_stay_apart(take):
    decomposed = unicodedata.normalize("NFD", "José")
    assert ids(take({f"{decomposed}.ipynb": NB})) == ["José"]
    found = owners(take({"alice.ipynb": b"1", "Alice.ipynb": b"2"}))
    assert found[b"1"].id == "alice" != found[b"2"].id.casefold()


def test_utf8_names_survive_a_zip_that_does_not_flag_them(tmp_path):
    path = tmp_path / "class.zip"
    path.write_bytes(zip_bytes({"XXXXXX.ipynb": NB}).replace(b"XXXXXX", "李雷".encode()))
    assert ids(collect(path, tmp_path / "u", Limits())) == ["李雷"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sets(st.text("aAé.*/ -_", max_size=3) | st.text() | st.just("NUL.x"), max_size=8))
def test_ids_are_safe_and_distinct(labels):
    found = [student.id for student in students(map(Person, labels)).values()]
    assert len({name.casefold() for name in found}) == len(labels)
    for name in found:
        assert not set(name) & set('/\\:*?"<>|[]{}#%&;=\0\n')
        assert name[0] not in ".-+@ " and name[-1] not in ". "
        assert len(name.encode()) < 200 and name.split(".")[0] != "NUL"


def test_a_student_zip_is_opened_and_a_bad_one_stops_nobody(take):
    good = zip_bytes({"w/a.ipynb": NB, "w/.ipynb_checkpoints/a-checkpoint.ipynb": b"old"})
    big = zip_bytes({"a.ipynb": bytes(3 * 2**20)})
    deep = zip_bytes({"b.zip": zip_bytes({"c.zip": good})})
    work = [("A Good", good), ("B Cut", good[:40]), ("C Big", big), ("D Deep", deep)]
    intake = take(
        platforms.canvas(work, filename="w.zip", late=["A Good"]), limits=Limits(zip_mb=2)
    )
    problems = {u.student.name: u.problem for u in intake.uploads if u.problem}
    assert set(problems) == {"cutb", "bigc", "deepd"}
    assert "damaged" in problems["cutb"] and "limit of 2 MB" in problems["bigc"]
    outer, inner = (u for u in intake.uploads if u.student.name == "gooda")
    assert (outer.path.read_bytes(), inner.path.read_bytes()) == (good, NB)
    assert inner.origin == outer.origin + "/w/a.ipynb"
    assert inner.late and inner.return_name == outer.return_name
    assert [why for _, why in intake.ignored] == ["a Jupyter checkpoint"]


def test_the_largest_zip_gives_way_when_the_class_is_over_the_limit(take):
    sizes = {"a": 900_000, "b": 300_000, "c": 300_000}
    files = {f"{name}.zip": zip_bytes({"x.ipynb": bytes(size)}) for name, size in sizes.items()}
    intake = take(files, limits=Limits(zip_mb=1))
    assert [upload.student.id for upload in intake.uploads if upload.problem] == ["a"]


def test_a_download_left_zipped_in_a_folder_is_not_one_student(take):
    intake = take({"submissions.zip": zip_bytes(platforms.canvas(WORK))}, zipped=False)
    assert (intake.platform, len(ids(intake))) == ("canvas", len(WORK))
    inner = zip_bytes({"al.ipynb": NB, "bo.ipynb": NB})
    assert ids(take({"submissions.zip": inner})) == ["al", "bo"]
    assert ids(take({"cy.zip": inner})) == ["cy"]


@pytest.mark.parametrize("limits", [Limits(zip_entries=2), Limits(zip_mb=0.001)])
def test_limits_refuse_before_anything_is_unpacked(tmp_path, limits):
    path = write_zip(tmp_path / "c.zip", {f"{name}.ipynb": bytes(999) for name in "abc"})
    with pytest.raises(CourseError, match="over the limit"):
        collect(path, tmp_path / "u", limits)
    assert not (tmp_path / "u").exists()


def test_a_damaged_member_is_that_students_problem(tmp_path):
    path = tmp_path / "c.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("al.ipynb", b"intact")
        archive.writestr("bo.ipynb", b"payload")
    path.write_bytes(path.read_bytes().replace(b"payload", b"paylode"))
    al, bo = collect(path, tmp_path / "u", Limits()).uploads
    assert not al.problem and "damaged" in bo.problem


def test_zip_paths_and_links_stay_inside(tmp_path):
    link = zipfile.ZipInfo("eve.ipynb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    escapes = ["../out.ipynb", "a\\..\\..\\out.ipynb", f"{tmp_path}/out.ipynb"]
    files = {"al\\x.ipynb": NB, "bo.ipynb": NB, link: b"al/x.ipynb"} | dict.fromkeys(escapes, NB)
    intake = collect(write_zip(tmp_path / "c.zip", files), tmp_path / "deep" / "u", Limits())
    assert ids(intake) == ["al", "bo"]
    assert (len(intake.unclaimed), len(intake.ignored)) == (3, 1)
    assert set(tmp_path.rglob("*.ipynb")) == {upload.path for upload in intake.uploads}


@pytest.mark.skipif(os.name == "nt", reason="links need privileges")
def test_a_folder_is_left_as_it_was_and_links_are_not_followed(tmp_path):
    files = {"al.zip": zip_bytes({"x.ipynb": NB}), "bo.ipynb": NB, "course/source/x.ipynb": NB}
    folder = write_folder(tmp_path / "in", files)
    (folder / "eve.ipynb").symlink_to(folder / "bo.ipynb")
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    intake = collect(folder, tmp_path / "u", Limits(), skip=[folder / "course"])
    assert ids(intake) == ["al", "bo"]
    assert [name for name, _ in intake.ignored] == ["course/", "eve.ipynb"]
    assert before == {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
