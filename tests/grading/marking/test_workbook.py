import re
import shutil
import zipfile
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import pytest
from openpyxl import load_workbook
from openpyxl.comments import Comment

from evalkit.course.errors import CourseError
from evalkit.grading.marking.workbook import WorkbookFile
from evalkit.grading.model import Mark
from tests.grading.marking.marker import TOP, Marking
from tests.grading.samples import LESSON, QUESTION, essay, picture


@pytest.fixture
def marking(tmp_path):
    return Marking(
        tmp_path / "marks.xlsx",
        ann=essay("Recall."),
        bo=essay("Precision."),
        cy=essay("Both.", 1, comment="Choose."),
        di=essay("YOUR ANSWER HERE", 0, "not attempted"),
    )


def mark(student, points, comment="", out_of=2):
    return Mark(student, LESSON, QUESTION.name, points, comment, out_of)


def test_the_sheet_has_the_guide_and_only_attempted_answers(marking):
    rows = list(marking.sheet.values)
    assert [row[1] for row in rows[1:4]] == [
        QUESTION.prompt,
        QUESTION.model_answer,
        QUESTION.rubric,
    ]
    assert [row[0] for row in rows[TOP - 1 :]] == ["ann", "bo", "cy"]
    assert rows[-1][1:4] == ("Both.", 1, "Choose.")
    assert marking.read() == []


def test_changes_are_read_once(marking):
    marking.enter(C7=0, C8=" 1,5", D8="=see the rubric", C9="２．０")
    marks = marking.read()
    assert marks == [mark("ann", 0), mark("bo", 1.5, "=see the rubric"), mark("cy", 2, "Choose.")]
    marking.apply(marks)
    marking.taken = {}
    assert marking.read() == []


def test_a_mark_can_be_withdrawn(marking):
    marking.enter(C9=None, D9=None)
    assert marking.read() == [mark("cy", None)]


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (2.5, "between 0 and 2"),
        (-1, "between 0 and 2"),
        ("1/2", "not a number"),
        ("nan", "not a number"),
        (True, "not a number"),
        ("=1+1", "not a number"),
        (datetime(2025, 5, 1), "a date"),
    ],
)
def test_a_bad_row_is_named_and_stays_until_it_is_corrected(marking, value, cause):
    marking.enter(C7=value, C8=1, C9=value)
    assert marking.marks() == [mark("bo", 1)]
    assert re.search(rf"row 7 \(ann\).*{cause}.*\n.*row 9 \(cy\).*{cause}", marking.held)
    assert marking.marks() == [] and marking.held.count(cause) == 2
    assert marking.sheet["C7"].value == value and marking.sheet["F7"].value.count(cause) == 1
    marking.enter(C7=2, C9=1)
    marking.sheet["C7"].number_format = marking.sheet["C9"].number_format = "General"
    assert marking.marks() == [mark("ann", 2)] and not marking.held and not any(marking.column("F"))


def test_a_mark_for_an_answer_that_has_changed_is_held_back(marking):
    marking.items["ann"].answer = marking.items["cy"].answer = "Something else."
    marking.items["cy"].score = None
    marking.enter(C7=2, C8=1)
    assert marking.marks() == [mark("bo", 1)]
    assert re.fullmatch(r'.*row 7 \(ann\): the answer has changed.*Points "2".*', marking.held)
    assert [cell.value for cell in marking.sheet[7][1:3]] == ["Something else.", None]
    assert "Points cell held: 2" in marking.sheet["F7"].value
    assert marking.marks() == [] and not marking.held


def test_a_change_made_elsewhere_is_never_undone(marking):
    marking.items["ann"].score, marking.items["cy"].comment = 1, "Newer."
    assert marking.read() == []
    for cells in ({"D7": "Good.", "C9": 2}, {"C7": 2, "D9": "Mine."}):
        marking.enter(**cells)
        assert marking.read() == []
        assert re.search(r'has been changed to 1.*\n.*changed to "Newer."', marking.held)
    marking.enter(C7=1, D9="Newer.")
    assert marking.read() == [mark("ann", 1, "Good."), mark("cy", 2, "Newer.")]


def test_a_workbook_can_be_read_and_corrected_without_being_rewritten(marking):
    marking.enter(C9=2, D9="Good.")
    assert marking.export() == [mark("cy", 2, "Good.")]
    assert marking.export() == []
    marking.enter(C9=0.5)
    assert marking.export() == [mark("cy", 0.5, "Good.")]
    marking.enter(C9=1, D9="Choose.")  # As it was written.
    assert marking.export() == [mark("cy", 1, "Choose.")]
    marking.items["cy"].score = 2  # In the Formgrader.
    assert marking.marks() == [] and marking.column("C") == [None, None, 2]


def test_a_mark_that_was_taken_does_not_block_a_resubmission(marking):
    marking.enter(C7=2)
    marking.export()
    marking.items["ann"] = essay("A new answer.")
    assert marking.marks() == []
    assert [cell.value for cell in marking.sheet[7][1:3]] == ["A new answer.", None]


def test_a_copy_of_a_sheet_does_not_undo_a_mark(marking):
    copy = marking.book.copy_worksheet(marking.sheet)
    marking.enter(C7=2)
    assert marking.export() == [mark("ann", 2)] and marking.export() == []
    copy["C7"] = 1
    assert marking.read() == [] and "another mark" in marking.held
    copy["C7"] = None
    assert marking.marks() == [] and marking.book[copy.title]["C7"].value == 2


def test_points_are_out_of_what_the_sheet_showed(marking):
    marking.change_points(4)  # Cy's 1 of 2 becomes 2 of 4.
    marking.enter(C7=3)
    assert marking.read() == [] and "3 is not between 0 and 2" in marking.held
    marking.enter(C7=1, C9=2)
    assert marking.export() == [mark("ann", 1), mark("cy", 2, "Choose.")]
    assert marking.marks() == [] and marking.column("C") == [2, None, 4]
    assert "Give 0 to 4 points" in marking.sheet["B5"].value and marking.sheet.max_column == 5
    (check,) = marking.sheet.data_validations.dataValidation
    assert (check.formula2, str(check.sqref)) == ("4", "C7:C9")
    marking.enter(C8=3)
    assert marking.marks() == [mark("bo", 3, out_of=4)]


def test_a_mark_that_was_scaled_and_rounded_is_no_conflict(marking):
    marking.change_points(3)
    marking.marks()
    marking.enter(C7=1)
    marking.marks()
    marking.change_points(1)
    marking.enter(D7="Why?")
    assert marking.read() == [mark("ann", 1, "Why?", out_of=3)]


def test_a_workbook_of_the_first_version(marking):
    shutil.copyfile(Path(__file__).with_name("version-0.1.0.xlsx"), marking.path)
    marking.open()
    marking.items["ann"].images = {"image.png": picture()}
    marking.change_points(4)
    marking.enter(C7=2, C9=2, F6="Mine", F9="Ask Cy.")
    line, marking.sheet["B5"] = marking.sheet["B5"].value, None
    assert marking.read() == [] and "what its points are out of" in marking.held
    marking.enter(B5=line)
    assert marking.marks() == [mark("ann", 2), mark("cy", 2, "Choose.")]
    assert (marking.column("C"), marking.column("F")) == ([4, None, 4], [None, None, "Ask Cy."])


def test_the_markers_additions_survive_every_rewrite(marking):
    marking.enter(F6="Second marker", F7="of Ann", F8="of Bo", F9="=C9*2")
    marking.enter(B10="Mean", C10="=AVERAGE(C7:C9)")
    marking.sheet["B8"].comment = Comment("Copied?", "Marker")
    marking.sheet.title = "Mine"
    marking.book.create_sheet("Rota").append(["Student", "Rubric", "=Mine!C7"])
    marking.items = {"al": essay("Late."), **marking.items, "bo": essay("Changed."), "ann": None}
    for _ in range(3):
        assert marking.marks() == []
        assert marking.book.sheetnames == ["Mine", "Rota", "evalkit record"]
        assert list(marking.book["Rota"].values) == [("Student", "Rubric", "=Mine!C7")]
        assert marking.column("A") == ["ann", "bo", "cy", None, "al"]
        assert marking.column("B") == ["Recall.", "Changed.", "Both.", "Mean", "Late."]
        assert marking.column("F") == ["of Ann", "of Bo", "=C9*2", None, None]
        assert marking.sheet["B8"].comment.text == "Copied?"
        assert marking.sheet["C10"].value == "=AVERAGE(C7:C9)"
        absent, changed, *rest = marking.column("G")
        assert absent.count("not graded") == changed.count("has changed") == 1 and not any(rest)
    assert marking.sheet.auto_filter.ref == "A6:G11"
    marking.enter(C8=1, C11=2)
    assert marking.marks() == [mark("bo", 1), mark("al", 2)]


def test_what_a_rewrite_replaces_is_kept_beside_it(marking):
    marking.enter(B4="My own rubric.", B7="Recall. (Why?)", C8="one", D8="Not read yet.")
    marking.book.save(marking.path)
    marking.items["cy"] = essay("Changed.")
    marking.write()
    ann, bo, cy = marking.column("F")
    assert "Recall. (Why?)" in ann and "held: one" in bo and "Not read yet." in bo
    assert "held: 1" in cy and "held: Choose." in cy
    assert "My own rubric." in marking.sheet["B4"].comment.text
    assert marking.read() == []


def test_a_mark_waits_while_its_answer_is_not_graded(marking):
    marking.enter(C7=1.5, D7="Good.", C8=2)
    ann, marking.items["ann"] = marking.items["ann"], None
    assert marking.marks() == [mark("bo", 2)]
    assert "row 7 (ann): this answer is not graded" in marking.held
    marking.change_points(4)
    assert marking.marks() == [] and len(marking.loaded.held) == 1
    marking.items["ann"] = replace(ann, max=4)
    assert marking.marks() == [mark("ann", 3, "Good.", out_of=4)]
    assert not marking.held and not any(marking.column("F"))


def test_the_sheets_of_other_questions_are_left_alone(marking):
    marking.enter(C7=2)
    marking.question = replace(QUESTION, lesson="04-averaging")
    assert marking.marks() == []
    marking.question = QUESTION
    assert marking.marks() == [mark("ann", 2)]


def test_a_deleted_row_returns(marking):
    marking.sheet.delete_rows(7)
    assert marking.marks() == [] and marking.column("A") == ["bo", "cy", "ann"]


def test_a_formula_for_points_stays_until_the_answer_changes(marking):
    marking.enter(C7="=F7+G7", F7=1, G7=0.5)
    marking.book.save(marking.path)
    with zipfile.ZipFile(marking.path) as saved:
        parts = {name: saved.read(name) for name in saved.namelist()}
    with zipfile.ZipFile(marking.path, "w") as computed:  # A spreadsheet stores the result too.
        for name, data in parts.items():
            computed.writestr(name, re.sub(rb"</f><v ?(/>|></v>)", b"</f><v>1.5</v>", data))
    assert marking.apply(marking.load().read([QUESTION], marking.answers)) == [mark("ann", 1.5)]
    marking.write()
    assert marking.marks() == [] and marking.sheet["C7"].value == "=F7+G7"
    marking.items["ann"] = essay("Changed.")
    assert marking.marks() == [] and marking.sheet["C7"].value is None
    assert "=F7+G7" in marking.sheet["H7"].value


def test_pictures_are_shown_once_under_their_students_names(tmp_path):
    marking = Marking(
        tmp_path / "marks.xlsx",
        ann=essay("![](attachment:image.png)", images={"image.png": picture(1800, 300)}),
        bo=essay(f"See ![]({picture(20, 10)})"),
        cy=essay("![](attachment:a.png)", images={"a.png": "data:image/png;base64,AAAA"}),
    )
    marking.enter(C7=2)
    assert marking.marks() == [mark("ann", 2)]
    sheet = marking.book["Pictures"]
    assert [(image.width, image.height) for image in sheet._images] == [(900, 150), (20, 10)]
    for student, cell in zip(marking.items, marking.sheet["B"][TOP - 1 :], strict=True):
        label, whose = sheet[cell.hyperlink.location.partition("!")[2]].value.split(": ")
        assert label in cell.value and "base64" not in cell.value and whose.startswith(student)
    assert "cannot be shown" in sheet.cell(sheet.max_row, 1).value
    marking.items["ann"].images = {"image.png": picture(5, 5)}
    marking.enter(C7=1)
    assert marking.read() == [] and "answer has changed" in marking.held


def test_sorting_renaming_and_the_markers_own_additions(marking):
    marking.enter(C7=2, A12="Mean", C12="=AVERAGE(C7:C9)")
    for first, second in zip(marking.sheet[7], marking.sheet[8], strict=True):
        first.value, second.value = second.value, first.value
    marking.sheet.insert_rows(6)
    marking.sheet.insert_cols(1)
    marking.sheet.title = "Mine"
    marking.book.create_sheet("Notes")["A1"] = "Ask Bo."
    assert marking.read() == [mark("ann", 2)]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"A7": "bo", "A8": "ann"}, "not the one that the student gave"),
        ({"A7": "anne"}, "not as it was written"),
        ({"C6": "Score"}, "one column each headed"),
        ({"A8": "ann", "B8": "Recall.", "C8": 1}, "another mark"),
    ],
)
def test_a_mark_never_goes_astray(marking, cells, cause):
    marking.enter(C7=2, **cells)
    assert marking.read() == [] and cause in marking.held


@pytest.mark.parametrize(
    "text",
    ["=1+1", "#N/A", "007", "a\0\x1b\r\nb\ud83d\uffff", "_x000D_ _x005F_", "😀" * 40_000],
    ids=["formula", "error", "digits", "controls", "escapes", "long"],
)
def test_any_answer_stays_text_and_can_be_marked(tmp_path, text):
    marking = Marking(tmp_path / "marks.xlsx", **{"=1+1": essay(text, comment=text)})
    for cell in ("A7", "B7", "D7"):
        assert marking.sheet[cell].data_type == "s"
        assert len(marking.sheet[cell].value.encode("utf-16-le")) <= 2 * 32_767
    assert marking.read() == []
    marking.enter(C7=1)
    assert marking.read() == [mark("=1+1", 1, text)]


@pytest.mark.parametrize("student", ["007", "1e5", "felixface_41", "a_x0041_b", "李 雷"])
def test_ids_come_back_as_they_were(tmp_path, student):
    marking = Marking(tmp_path / "marks.xlsx", **{student: essay()})
    marking.enter(C7=1)
    assert marking.read() == [mark(student, 1)]


def test_each_question_gets_a_legal_sheet(tmp_path):
    questions = [replace(QUESTION, name="why: [a/b]? " * 4 + end) for end in "ab"]
    answers = {("ann", f"{LESSON}/{question.name}"): essay() for question in questions}
    WorkbookFile(tmp_path / "m.xlsx").write(questions, answers)
    names = load_workbook(tmp_path / "m.xlsx").sheetnames
    assert len(set(names)) == 3 and max(map(len, names)) <= 31


def test_nothing_to_mark_and_files_that_are_not_the_workbook(tmp_path):
    marking = Marking(tmp_path / "marks.xlsx")
    assert marking.sheet.title == "Nothing to mark" and marking.read() == []
    marking.items["ann"] = essay()
    assert marking.marks() == [] and marking.column("A") == ["ann"]
    assert "Nothing to mark" not in marking.book
    del marking.book["evalkit record"]
    with pytest.raises(CourseError, match="hidden sheet"):
        marking.read()
    marking.path.write_text("Student,Points")
    with pytest.raises(CourseError, match="not saved as"):
        marking.load()
