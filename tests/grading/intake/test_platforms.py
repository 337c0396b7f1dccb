from datetime import datetime

import pytest

from evalkit.course.errors import CourseError
from evalkit.grading.intake.collect import collect
from evalkit.grading.intake.platforms.brightspace import read_time
from evalkit.grading.model import Limits, Student
from tests.grading import platforms
from tests.grading.intake.downloads import NB, WORK, ids, owners, places, take
from tests.grading.platforms import write_folder


def test_canvas_names(tmp_path):
    names = [
        "leeann_LATE_41_900_lesson_1_2_x-1.ipynb",
        "leeann_41_88_lesson.ipynb",
        "chenbo_42_text.html",
        "LATE_anon_aB3xZ_901_lesson.ipynb",
        "anon_ab3xz_902_lesson.ipynb",
    ]
    by_origin = {
        upload.origin: upload for upload in take(tmp_path, dict.fromkeys(names, NB)).uploads
    }
    new, old, text, hidden, other = (by_origin[name] for name in names)
    assert new.student == old.student and new.attempt > old.attempt
    assert (new.late, old.late, hidden.late) == (True, False, True)
    assert new.filename == "lesson_1_2_x-1.ipynb"
    assert new.return_name == "leeann_LATE_41_900_feedback.html"
    assert (text.student.platform_id, text.filename, text.return_name) == ("42", "text.html", "")
    assert hidden.student.id.casefold() != other.student.id.casefold()


@pytest.mark.parametrize("joint", ["/", "_/", "_"])
def test_moodle_forms(tmp_path, joint):
    (upload,) = take(
        tmp_path, platforms.moodle(WORK[:1], filename="my_work.ipynb", joint=joint)
    ).uploads
    assert upload.filename == "my_work.ipynb"
    assert upload.return_name == f"Ann Lee_9000_assignsubmission_file{joint}feedback.html"


@pytest.mark.parametrize(
    ("build", "earlier", "later"),
    [
        (platforms.blackboard, {"day": 9}, {"day": 24}),
        (platforms.brightspace, {"when": "Sep 24, 2024 1159 AM"}, {"joint": " - "}),
        (platforms.gradescope, {"day": 9}, {"day": 24}),
        (platforms.sakai, {"day": 9}, {"day": 24}),
        (platforms.nbgrader, {"week": 9}, {"week": 24}),
    ],
)
def test_attempts_are_ordered(tmp_path, build, earlier, later):
    (old,) = take(tmp_path, build([("Ann Lee", b"old")], **earlier)).uploads
    (new,) = take(tmp_path, build([("Ann Lee", b"new")], **later)).uploads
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
    assert read_time(text) == expected


def test_blackboard_without_receipts_or_without_files(tmp_path):
    stem = "Lab_1_{}_attempt_2024-09-24-21-26-05"
    files = {stem.format(user) + "_x.ipynb": NB for user in ("a_smith", "b_smith")}
    assert ids(take(tmp_path, files)) == ["a_smith", "b_smith"]
    files[stem.format("jo") + ".txt"] = b"Name: Jo Ito (jo)\nSubmission Field: see my link"
    assert ids(take(tmp_path, files)) == ["a_smith", "b_smith", "jo"]


def test_a_file_that_blackboard_renamed_is_found_by_its_receipt(tmp_path):
    files = platforms.blackboard([("Ann Lee", b"a"), ("Bo Chen", b"b")])
    stem = "Week_1_s_002_attempt_2024-09-24-21-26-05"
    files["4f9c.ipynb"] = files.pop(stem + "_lesson.ipynb")
    listing = "\r\nFiles:\r\n\tOriginal filename: 作业.ipynb\r\n\tFilename: 4f9c.ipynb\r\n"
    files[stem + ".txt"] += listing.encode()
    uploads = [(u.student.id, u.filename) for u in take(tmp_path, files).uploads]
    assert sorted(uploads) == [("s_001", "lesson.ipynb"), ("s_002", "作业.ipynb")]


def test_canvas_quiz_uploads_have_the_ids_of_an_assignment(tmp_path):
    work = [("Ann Lee", b"a"), ("Bo Chen", b"b")]
    quiz = take(tmp_path, platforms.canvas_quiz(work))
    assert owners(quiz) == owners(take(tmp_path, platforms.canvas(work)))
    assert {(u.place, u.return_name) for u in quiz.uploads} == {("lesson.ipynb", "")}
    intake = take(
        tmp_path, "leeann4100_question_555_70000_a_1_2.ipynb|_4101_question_555_71_b.ipynb"
    )
    assert (ids(intake), places(intake)) == (["4101", "leeann_4100"], ["a_1_2.ipynb", "b.ipynb"])


@pytest.mark.parametrize(
    ("paths", "expected"),
    [
        ("smithhana_4107_700_x.ipynb|joneshana_4107_800_x.ipynb", ["joneshana_4107"]),
        ("smithhan_4107_900_x.ipynb|smithhana_4107_800_x.ipynb", ["smithhan_4107"]),
        (
            "7-1 - Hana Smith - Sep 3, 2024 926 PM/x.ipynb|"
            "7-1 - Hana Ito - Sep 4, 2024 926 PM/x.ipynb",
            ["Hana Ito-7"],
        ),
    ],
)
def test_a_renamed_student_is_one_student_under_the_latest_name(tmp_path, paths, expected):
    assert ids(take(tmp_path, paths)) == expected


@pytest.mark.parametrize(
    ("who", "identifier", "name", "login"),
    [
        ("N0000001 - Ria Doe- ", "Ria Doe-652001", "Ria Doe", "N0000001"),
        ("20240001 - Ria Doe-Roe- ", "Ria Doe-Roe-652001", "Ria Doe-Roe", "20240001"),
        ("rdoe - Ria Doe - ", "rdoe - Ria Doe-652001", "Ria Doe", "rdoe"),
        ("Ria Doe- ", "Ria Doe-652001", "Ria Doe", ""),
        ("Ria Doe - Roe - ", "Ria Doe - Roe-652001", "Ria Doe - Roe", ""),
    ],
)
@pytest.mark.parametrize("joint", [" - ", "/"])
def test_brightspace_forms(tmp_path, who, identifier, name, login, joint):
    path = f"652001-88100 - {who}Sep 24, 2024 926 PM{joint}work - 2024 - v2.ipynb"
    (upload,) = take(tmp_path, path).uploads
    assert upload.student == Student(identifier, name, "brightspace", "652001", login)
    assert (upload.place, upload.assignment) == ("work - 2024 - v2.ipynb", "88100")
    assert upload.submitted == datetime(2024, 9, 24, 21, 26)


def test_sakai_without_folders(tmp_path):
    files = platforms.sakai(WORK, filename="my_work.ipynb", joint="_")
    files["Week 1/Lee, Ann(s_001)_Feedback Attachment(s)marked.ipynb"] = b"marked"
    intake = take(tmp_path, files)
    assert owners(intake) == owners(take(tmp_path, platforms.sakai(WORK)))
    assert (set(places(intake)), intake.unclaimed) == ({"my_work.ipynb"}, [])


def test_sakai_own_files_are_not_work_but_a_typed_answer_is(tmp_path):
    files = platforms.sakai(WORK[:1]) | {
        "Week 1/Lee, Ann(s_001)/Feedback Attachment(s)/marked.ipynb": NB,
        "Week 1/Lee, Ann(s_001)/Submission attachment(s)/comments.txt": b"hers",
        "Week 1/Ito, Jo(jo)/Ito, Jo(jo)_submissionText.html": b"<p>See my link</p>",
        "Week 1/Ito, Jo(jo)/timestamp.txt": b"20240924212605123",
        "Week 1/Absent, Al(al)/Absent, Al(al)_submissionText.html": b"",
    }
    intake = take(tmp_path, files)
    assert (ids(intake), intake.unclaimed) == (["jo", "s_001"], [])
    assert places(intake) == ["comments.txt", "lesson.ipynb", "submissionText.html"]
    assert intake.uploads[0].submitted == datetime(2024, 9, 24, 21, 26, 5, 123000)


def test_sakai_title_is_the_same_when_its_folder_is_given(tmp_path):
    write_folder(tmp_path, platforms.sakai(WORK[:1]))
    (upload,) = collect(tmp_path / "Week 1", tmp_path / "u", Limits()).uploads
    assert upload.assignment == "Week 1"


def test_sakai_in_another_language(tmp_path):
    files = platforms.sakai(WORK[:2])
    files = {name.replace("Submission attachment(s)", "Envío"): v for name, v in files.items()}
    assert places(take(tmp_path, files)) == ["lesson.ipynb"] * 2
    with pytest.raises(CourseError, match="without the feedback attachments"):
        take(tmp_path, files | {"Week 1/Lee, Ann(s_001)/Corrección/marked.ipynb": NB})


def test_each_member_of_a_sakai_group_gets_the_files(tmp_path):
    files = {
        "T/Team A (6f1c-22)/timestamp.txt": b"2024-09-24T21:26:05Z",
        "T/Team A (6f1c-22)/members.txt": b"Lee, Ann(alee); D&#237;az, Zo&#235;(zd)",
        "T/Team A (6f1c-22)/Submission attachment(s)/x.ipynb": NB,
    }
    members = [(u.student.id, u.student.name, u.place) for u in take(tmp_path, files).uploads]
    assert members == [("alee", "Ann Lee", "x.ipynb"), ("zd", "Zoë Díaz", "x.ipynb")]


METADATA = """\
---
submission_2001:
  :submitters:
  - :name: Ann Lee
    :sid: '0730'
    :email: ALee@example.edu
  - :name: Bo Chen
    :sid:
    :email: bo@example.edu
  :created_at: 2024-09-24 14:26:05.000000000 -07:00
...
submission_2002:
  :submitters: []
submission_2003:
  :submitters:
  - :email: cy@example.edu
"""


@pytest.mark.parametrize("start, end", [("", "\n"), ("\ufeff", "\r\n")])
def test_gradescope_loses_no_member_and_no_file(tmp_path, start, end):
    files = {f"submission_{number}/lib/x.ipynb": NB for number in (2001, 2002, 2004)}
    files["submission_metadata.yml"] = (start + METADATA.replace("\n", end)).encode()
    intake = take(tmp_path, files)
    assert [upload.student for upload in intake.uploads] == [
        Student("alee@example.edu", "Ann Lee", "gradescope", "alee@example.edu", "0730"),
        Student("bo@example.edu", "Bo Chen", "gradescope", "bo@example.edu", "bo@example.edu"),
    ]
    assert {(u.place, u.submitted) for u in intake.uploads} == {
        ("lib/x.ipynb", datetime(2024, 9, 24, 21, 26, 5))
    }
    reasons = dict(intake.unclaimed)
    assert "cy@example.edu" in reasons.pop("submission_2003")
    assert list(reasons) == ["submission_2002/lib/x.ipynb", "submission_2004/lib/x.ipynb"]


def test_an_earlier_gradescope_submission_that_is_made_active_again_is_the_later_attempt(tmp_path):
    (replaced,) = take(tmp_path, platforms.gradescope(WORK[:1], day=24)).uploads
    history = b":history:\n  - :created_at: 2024-09-24 21:26:05.938335000 Z"
    files = platforms.gradescope(WORK[:1], day=9)
    files = {name: data.replace(b":history: []", history) for name, data in files.items()}
    (active,) = take(tmp_path, files).uploads
    assert active.submitted < replaced.submitted and active.attempt > replaced.attempt


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"a: 1\nb: [", "line 2, cannot be read"),
        (b"a: !!python/name:os.getcwd", "line 1, cannot be read"),
        (b"", "not a list of submissions"),
        (b"submission_1: 3", "not a list of submissions"),
        (b"submission_1:\n  :submitters: Ann", "not a list of submissions"),
        (b"\0", "not a list of submissions"),
    ],
)
def test_damaged_gradescope_metadata_is_refused(tmp_path, text, cause):
    with pytest.raises(CourseError, match=cause):
        take(tmp_path, {"submission_1/x.ipynb": NB, "submission_metadata.yml": text})
