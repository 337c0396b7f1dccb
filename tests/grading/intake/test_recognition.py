import shlex
from pathlib import Path

import pytest

from evalkit.course.errors import CourseError
from evalkit.grading.intake.collect import collect
from evalkit.grading.model import Limits
from tests.grading import platforms
from tests.grading.intake.downloads import NB, WORK, ids, offered, owners, places, take
from tests.grading.platforms import DOWNLOADS, write_folder, zip_bytes


@pytest.mark.parametrize(
    "paths",
    [
        "Blatt_03_1234567_Lee.ipynb|Blatt_03_1234568_Roe.ipynb",
        "blatt_03_1234567_lee.ipynb|blatt_03_1234568_roe.ipynb",
        "Blatt_13_1234567_Lee.ipynb|Blatt_13_1234568_Roe.ipynb",
        "hw3_2026_10_15_lee.ipynb|hw3_2026_10_15_roe.ipynb",
        "lee_10_1_2026_hw.ipynb|roe_10_1_2026_hw.ipynb",
        "al_1_2_x.ipynb|bo_1_2_x.ipynb",
        "al_1_2_x.ipynb|bo.ipynb",
    ],
)
def test_names_that_canvas_would_not_write_are_students(tmp_path, paths):
    intake = take(tmp_path, paths)
    assert (intake.platform, ids(intake)) == ("", paths.replace(".ipynb", "").split("|"))


@pytest.mark.parametrize(
    "wrapper", ["hw3_2026_10_01", "hw3_2026_1001_all", "ml_hw_all_2026-10-01-12-00-00_2"]
)
def test_a_wrapper_is_not_a_platforms_name(tmp_path, wrapper):
    assert ids(take(tmp_path, f"{wrapper}/al.ipynb|{wrapper}/bo.ipynb")) == ["al", "bo"]
    files = {f"{wrapper}/{name}": data for name, data in platforms.canvas(WORK).items()}
    assert len(ids(take(tmp_path, files))) == len(WORK)


@pytest.mark.parametrize(
    ("paths", "platform"),
    [
        ("blatt_3_1234567_lee.ipynb|blatt_3_1234568_roe.ipynb", "canvas"),
        (
            "hausaufgabe_10_1234567_x.ipynb|hausaufgabe_11_1234568_x.ipynb|hausaufgabe_10_1234569_x.ipynb",
            "canvas",
        ),
        ("lee_3_1234567_hw.ipynb|roe_3_1234568_hw.ipynb", "canvas"),
        ("lee_20261001_1430_hw.ipynb|roe_20261002_1500_hw.ipynb", "canvas"),
        ("ml_2026_1234567_hw.ipynb|ml_2026_1234568_hw.ipynb", "canvas"),
        ("hw3_101_1234567_x.ipynb|hw3_101_1234568_x.ipynb", "canvas"),
        ("cs_229_1234567_lee.ipynb|cs_229_1234568_roe.ipynb", "canvas"),
        ("cs_229_1234567_x.ipynb|cs_229_1234568_x.ipynb|cs_229_1234569_x.ipynb", "canvas"),
        ("leeann_4100_70000_x.ipynb|bo.ipynb|cy.ipynb", "canvas"),
        ("al/hw_100_200_x.ipynb|bo/hw_100_200_x.ipynb", "canvas"),
        ("al/Al_9_assignsubmission_file/x.ipynb|bo/x.ipynb|cy/x.ipynb", "moodle"),
        ("hw_al_v_2026-10-01-12-00-00_x.ipynb|hw_bo_v_2026-10-01-12-00-00_x.ipynb", "blackboard"),
        ("2026-10 - ML - Autumn 2026/al.ipynb|2026-10 - ML - Autumn 2026/bo.ipynb", "brightspace"),
    ],
)
def test_a_doubtful_download_is_refused_and_each_option_settles_it(tmp_path, paths, platform):
    assert offered(tmp_path, paths) == [f"--platform {platform}", "--platform plain"]
    assert len(ids(take(tmp_path, paths, platform="plain"))) == len(paths.split("|"))
    assert take(tmp_path, paths, platform=platform).platform == platform


@pytest.mark.parametrize("own", ["03-recall", "precision"])
@pytest.mark.parametrize(
    "beside", ["{}-1.ipynb", "{} (1).ipynb", "tools.py", "{}.pdf", "report.pdf", "03-recall.ipynb"]
)
@pytest.mark.parametrize("platform", [*DOWNLOADS, "plain"])
def test_a_late_batch_of_one_needs_no_option(tmp_path, platform, own, beside):
    build = DOWNLOADS.get(platform, platforms.plain)
    week = 2 if platform == "canvas" else 1  # Each file has its own attachment id.
    files = build([("Ann Lee", NB)], filename=f"{own}.ipynb")
    files |= build([("Ann Lee", NB)], week, filename=beside.format(own))
    intake = take(tmp_path, files)
    in_class = owners(take(tmp_path, build([("Ann Lee", b"a"), ("Bo Chen", b"b")])))[b"a"]
    assert ids(intake) == [in_class.id]
    assert not intake.unclaimed


def test_canvas_is_not_doubted_where_only_it_writes_the_name(tmp_path):
    paths = "leeann_LATE_41_700_first.ipynb|leeann_LATE_41_701_second.ipynb"
    assert ids(take(tmp_path, paths)) == ["leeann_41"]


def test_a_students_zip_that_was_unpacked_in_place_stays_theirs(tmp_path):
    intake = take(tmp_path, "leeann_4100_700_work/lib/x.ipynb|chenbo_4101_701_x.ipynb")
    assert (ids(intake), places(intake)) == (
        ["chenbo_4101", "leeann_4100"],
        ["lib/x.ipynb", "x.ipynb"],
    )


def test_a_platforms_names_among_a_students_own_files_mean_nothing(tmp_path):
    canvas = "leeann_4100_70000_x.ipynb"
    for platform in ("nbgrader", "moodle", "sakai", "gradescope"):
        intake = take(tmp_path, DOWNLOADS[platform](WORK[:2], filename=canvas))
        assert (intake.platform, places(intake)) == (platform, [canvas] * 2)
    files = platforms.nbgrader(WORK[:1]) | platforms.nbgrader(WORK[:1], filename="members.txt")
    assert ids(take(tmp_path, files)) == ["s_001"]


def test_two_weeks_in_one_folder_are_graded_one_by_one(tmp_path):
    weeks = {f"week {n}.zip": zip_bytes(platforms.moodle(WORK[:2], week=n)) for n in (1, 2)}
    folder = write_folder(tmp_path / "in", weeks)
    with pytest.raises(CourseError, match="different weeks") as refusal:
        collect(folder, tmp_path / "u", Limits(), skip=[Path("ml 101")])
    _, _, first, *options = shlex.split(str(refusal.value).splitlines()[2])
    assert options == ["--course", "ml 101"]
    assert len(ids(collect(Path(first), tmp_path / "u", Limits()))) == 2


def test_two_weeks_that_name_their_assignments_may_share_a_folder(tmp_path):
    intake = take(tmp_path, platforms.sakai(WORK[:1]) | platforms.sakai(WORK[:1], week=2))
    assert [upload.assignment for upload in intake.uploads] == ["Week 1", "Week 2"]


def test_gradescope_without_its_list_of_students(tmp_path):
    paths = "submission_2001/x.ipynb|submission_2002/x.ipynb"
    assert offered(tmp_path, paths) == ["--platform gradescope", "--platform plain"]
    with pytest.raises(CourseError, match=r"submission_metadata\.yml"):
        take(tmp_path, paths, platform="gradescope")
    assert len(ids(take(tmp_path, paths, platform="plain"))) == 2


def test_a_forced_reading(tmp_path):
    assert ids(take(tmp_path, "al_1_2_x.ipynb", platform="canvas")) == ["al_1"]
    assert ids(take(tmp_path, "hw-al/x.ipynb|hw-bo/x.ipynb", platform="github")) == ["al", "bo"]
    with pytest.raises(CourseError, match="no file has a name that Moodle gives"):
        take(tmp_path, "al.ipynb", platform="moodle")
    with pytest.raises(CourseError, match="one of canvas, moodle"):
        take(tmp_path, "al.ipynb", platform="ilias")
