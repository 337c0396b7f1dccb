import stat
import zipfile

import pytest

from evalkit.course.errors import CourseError
from evalkit.grading.intake.collect import ASSIGNMENT_PLATFORMS, collect
from evalkit.grading.model import Limits
from tests.grading import platforms
from tests.grading.intake.downloads import NB, WORK, ids, offered, take
from tests.grading.platforms import DOWNLOADS, write_zip, zip_bytes


def test_utf8_names_survive_a_zip_that_does_not_flag_them(tmp_path):
    path = tmp_path / "class.zip"
    path.write_bytes(zip_bytes({"XXXXXX.ipynb": NB}).replace(b"XXXXXX", "李雷".encode()))
    assert ids(collect(path, tmp_path / "u", Limits())) == ["李雷"]


def test_a_student_zip_is_opened_and_a_bad_one_stops_nobody(tmp_path):
    good = zip_bytes({"w/a.ipynb": NB, "w/.ipynb_checkpoints/a-checkpoint.ipynb": b"old"})
    big = zip_bytes({"a.ipynb": bytes(3 * 2**20)})
    deep = zip_bytes({"b.zip": zip_bytes({"c.zip": good})})
    work = [("A Good", good), ("B Cut", good[:40]), ("C Big", big), ("D Deep", deep)]
    intake = take(
        tmp_path, platforms.canvas(work, filename="w.zip", late=["A Good"]), limits=Limits(zip_mb=2)
    )
    problems = {u.student.name: u.problem for u in intake.uploads if u.problem}
    assert set(problems) == {"cutb", "bigc", "deepd"}
    assert "damaged" in problems["cutb"] and "limit of 2 MB" in problems["bigc"]
    outer, inner = (u for u in intake.uploads if u.student.name == "gooda")
    assert (outer.path.read_bytes(), inner.path.read_bytes()) == (good, NB)
    assert inner.origin == outer.origin + "/w/a.ipynb"
    assert (outer.opened, inner.opened, inner.place) == (True, False, "w/a.ipynb")
    assert inner.late and inner.return_name == outer.return_name
    assert [why for _, why in intake.ignored] == ["a Jupyter checkpoint"]


def test_the_largest_zip_gives_way_when_the_class_is_over_the_limit(tmp_path):
    sizes = {"a": 900_000, "b": 300_000, "c": 300_000}
    files = {f"{name}.zip": zip_bytes({"x.ipynb": bytes(size)}) for name, size in sizes.items()}
    intake = take(tmp_path, files, limits=Limits(zip_mb=1))
    assert [upload.student.id for upload in intake.uploads if upload.problem] == ["a"]


def test_a_download_left_zipped_in_a_folder_is_not_one_student(tmp_path):
    inner = zip_bytes({"al.ipynb": NB, "bo.ipynb": NB})
    assert ids(take(tmp_path, {"submissions.zip": inner})) == ["al", "bo"]
    assert ids(take(tmp_path, {"week3.zip": inner})) == ["al", "bo"]
    assert offered(tmp_path, {"cy.zip": inner}) == ["--platform plain", "--student ID"]
    assert ids(take(tmp_path, {"cy.zip": inner}, platform="plain")) == ["al", "bo"]
    assert ids(take(tmp_path, {"cy.zip": inner, "di.ipynb": NB})) == ["cy", "di"]
    own = zip_bytes({"project/precision.ipynb": NB, "project/03-recall.ipynb": NB})
    assert ids(take(tmp_path, {"cy.zip": own})) == ["cy"]


@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize("platform", ASSIGNMENT_PLATFORMS)
def test_a_platforms_zip_in_a_folder_is_read_once(tmp_path, platform, size):
    files = DOWNLOADS[platform](WORK[:size])
    intake = take(tmp_path, {"bulk.zip": zip_bytes(files)}, zipped=False)
    assert (intake.platform, len(ids(intake))) == (platform, size)
    beside = take(tmp_path, files | {"bulk.zip": zip_bytes(files)}, zipped=False)
    assert (ids(beside), len(beside.uploads)) == (ids(intake), size)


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
