from dataclasses import replace
from datetime import datetime

import pytest
from openpyxl import load_workbook

from evalkit.course.errors import CourseError
from evalkit.grading.marking import workbook
from evalkit.grading.model import Mark
from tests.grading.samples import LESSON, QUESTION, essay, exercise, result

TOP = 7  # The first answer's row.


class Marking:
    def __init__(self, path, **answers):
        self.path, self.items = path, answers
        self.results = [result(name, exercise(), item) for name, item in answers.items()]
        workbook.write(path, [QUESTION], self.results)
        self.book = load_workbook(path)
        self.sheet = self.book.active

    def enter(self, **cells):
        for cell, value in cells.items():
            self.sheet[cell] = value

    def read(self):
        self.book.save(self.path)
        return workbook.read(self.path, [QUESTION], self.results)


@pytest.fixture
def marking(tmp_path):
    return Marking(
        tmp_path / "marks.xlsx",
        ann=essay("Recall."),
        bo=essay("Precision."),
        cy=essay("Both.", 1, comment="Choose."),
        di=essay("YOUR ANSWER HERE", 0, "not attempted"),
    )


def mark(student, points, comment=""):
    return Mark(student, LESSON, QUESTION.name, points, comment, QUESTION.max)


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
    marking.enter(C7=0, C8=" 1,5", D8="=see the rubric", C9=2)
    marks = marking.read()
    assert marks == [mark("ann", 0), mark("bo", 1.5, "=see the rubric"), mark("cy", 2, "Choose.")]
    for change in marks:
        item = marking.items[change.student]
        item.score, item.comment = change.points, change.comment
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
def test_every_bad_row_is_named(marking, value, cause):
    marking.enter(C7=value, C8=1, C9=value)
    with pytest.raises(CourseError, match=rf"row 7 \(ann\).*{cause}.*\n.*row 9 \(cy\).*{cause}"):
        marking.read()


def test_a_mark_for_an_answer_that_has_changed_is_refused(marking):
    marking.items["ann"].answer = marking.items["cy"].answer = "Something else."
    marking.items["cy"].score = None
    marking.enter(C7=2, C8=1)
    with pytest.raises(CourseError, match=r"row 7 \(ann\): the answer has changed[^\n]*$"):
        marking.read()
    marking.enter(C7=None)
    assert marking.read() == [mark("bo", 1)]


def test_changes_made_elsewhere_are_kept_or_named(marking):
    marking.items["ann"].score, marking.items["cy"].comment = 1, "Newer."
    marking.enter(D7="Good.")
    assert marking.read() == [mark("ann", 1, "Good.")]
    marking.enter(C7=2, D9="Mine.")
    with pytest.raises(CourseError, match=r'mark has been changed to 1.*\n.*changed to "Newer."'):
        marking.read()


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
    with pytest.raises(CourseError, match=cause):
        marking.read()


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
    items = [replace(essay(), name=question.name) for question in questions]
    workbook.write(tmp_path / "m.xlsx", questions, [result("ann", *items)])
    names = load_workbook(tmp_path / "m.xlsx").sheetnames
    assert len(set(names)) == 3 and max(map(len, names)) <= 31


def test_nothing_to_mark_and_files_that_are_not_the_workbook(tmp_path):
    marking = Marking(tmp_path / "marks.xlsx")
    assert marking.sheet.title == "Nothing to mark" and marking.read() == []
    del marking.book["evalkit record"]
    with pytest.raises(CourseError, match="hidden sheet"):
        marking.read()
    marking.path.write_text("Student,Points")
    with pytest.raises(CourseError, match="not saved as"):
        workbook.read(marking.path, [], [])
