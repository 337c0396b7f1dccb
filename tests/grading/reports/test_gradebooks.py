import csv
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalkit.course.errors import CourseError
from evalkit.grading.intake.collect import collect
from evalkit.grading.model import Limits, Student
from evalkit.grading.reports.export.feedback import feedback_zip
from evalkit.grading.reports.export.gradebooks import fill
from evalkit.grading.reports.export.sheet import Sheet
from tests.grading import platforms
from tests.grading.platforms import DOWNLOADS, FORMATS, GRADE_CELL, ROWS, read_rows, write_rows
from tests.grading.samples import LESSON, result, scored

NAMES = ["Ann Lee", "Zoë O'Neill-Díaz", "李 雷", "=1+1 <b>x</b>", "Bo Chen"]


@pytest.fixture
def hand_in(tmp_path):
    """Results by way of a real download. A total of None awaits marking; "" is no work."""

    def hand_in(platform, totals, names=NAMES, **options):
        data = [None if total == "" else str(total).encode() for total in totals]
        files = DOWNLOADS[platform](list(zip(names, data, strict=False)), **options)
        intake = collect(platforms.write_zip(tmp_path / "d.zip", files), tmp_path / "u", Limits())
        return [
            scored(u.student, None if text == "None" else float(text), return_name=u.return_name)
            for u in intake.uploads
            if u.filename.endswith(".ipynb") and (text := u.path.read_text())
        ]

    return hand_in


@pytest.fixture
def run(tmp_path):
    def run(rows, results, form=None, **options):
        book, out = write_rows(tmp_path / "in.csv", rows, **form or {}), tmp_path / "out.csv"
        filled = fill(book, out, results, LESSON, **options)
        return filled, read_rows(out, **form or {})

    return run


def column(platform, rows):
    top, index = GRADE_CELL[platform]
    return [row[index] for row in rows[top:]]


@pytest.mark.parametrize("platform", ROWS)
def test_round_trip_scales_and_changes_nothing_else(tmp_path, hand_in, platform):
    results = hand_in(platform, [7.5, 0, None, 10, ""])
    book = platforms.gradebook(platform, tmp_path, NAMES, "Lesson 3: Precision and recall", 25)
    filled = fill(book, tmp_path / "out", results, LESSON)

    rows = ROWS[platform](NAMES, "Lesson 3: Precision and recall", 25)
    top, index = GRADE_CELL[platform]
    for offset, grade in {0: "18.75", 1: "0", 3: "25"}.items():
        rows[top + offset][index] = grade
    expected = write_rows(tmp_path / "expected", rows, **FORMATS[platform])
    assert (tmp_path / "out").read_bytes() == expected.read_bytes()
    assert (filled.platform, filled.filled, filled.unmatched_results) == (platform, 3, [])
    assert len(filled.unfinished) == len(filled.unmatched_rows) == 1
    assert "needs-marking" in filled.unfinished[0] and "Chen" in "\n".join(filled.summary())


@pytest.mark.parametrize("platform", ["canvas", "moodle", "blackboard"])
def test_namesakes_get_their_own_grades(hand_in, run, platform):
    names = ["Ann Lee", "Ann Lee"]
    _, rows = run(ROWS[platform](names, LESSON), hand_in(platform, [3, 9], names))
    assert column(platform, rows) == ["3", "9"]


@pytest.mark.parametrize("totals", [[3, 9, 5], [3, "", 5]])
def test_brightspace_namesakes_are_named_and_not_guessed(hand_in, run, totals):
    names = ["Ann Lee", "Ann Lee", "Bo Chen"]
    filled, rows = run(ROWS["brightspace"](names, LESSON), hand_in("brightspace", totals, names))
    assert column("brightspace", rows) == ["", "", "5"]
    assert filled.ambiguous[0].startswith("Ann Lee-52000: 3; could be Ann Lee (00730, line 2) or")


@pytest.mark.parametrize("platform", ROWS)
@pytest.mark.parametrize("source", ["github", "nbgrader"])
def test_logins_match_any_gradebook(hand_in, run, platform, source):
    results = [*hand_in(source, [4, 6]), scored("stranger", 1), scored("s_001", 1, lesson="other")]
    filled, rows = run(ROWS[platform](NAMES[:2], LESSON), results)
    assert column(platform, rows) == ["4", "6"]
    assert filled.unmatched_results == ["stranger: 1"]


def test_an_id_that_fits_two_rows_and_a_row_that_two_ids_fit(run):
    rows = ROWS["canvas"](NAMES[:3], LESSON)
    rows[4][2] = "4100"
    filled, rows = run(rows, [scored("4100", 1), scored("s_003", 2), scored("00732", 3)])
    assert column("canvas", rows) == ["", "", ""] and len(filled.ambiguous) == 3


def test_excusals_and_grades_given_by_hand_survive(hand_in, run):
    rows = ROWS["canvas"](NAMES, LESSON)
    for row, old in zip(rows[3:], ["EX", "N/A", "6.00", "2.00", "5.00"], strict=True):
        row[6] = old
    filled, rows = run(rows, hand_in("canvas", [1, 2, None, 4, 5]))
    assert column("canvas", rows) == ["EX", "N/A", "6.00", "4", "5"]
    assert (len(filled.kept), len(filled.replaced)) == (2, 1)
    assert '"6.00"' in filled.unfinished[0]


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("earlier", ["", "10,00"])
def test_a_german_moodle_worksheet(hand_in, run, delimiter, encoding, earlier):
    names = ["Jürgen Öz", "Ann Lee"]
    rows = ROWS["moodle"](names, "")
    rows[0] = ["ID", "Vollständiger Name", "E-Mail", "Status", "Bewertung", "Bestwertung"]
    rows[0] += ["Änderbar", "Geändert (Abgabe)", "Geändert (Bewertung)", "Kommentar"]
    for row in rows[1:]:
        row[0] = row[0].replace("Participant ", "Teilnehmer/in")
        row[4:7], row[9] = [earlier, "10,00", "Ja"], 'Gut,\n"sehr"; gut'
    form = {"delimiter": delimiter, "encoding": encoding}
    _, written = run(rows, hand_in("moodle", [7.5, 2], names), form)
    rows[1][4], rows[2][4] = "7,5", "2"
    assert written == rows


def test_moodle_ids_of_another_assignment_or_of_a_group_match_nobody(hand_in, run):
    with pytest.raises(CourseError, match="that assignment's worksheet"):
        run(ROWS["moodle"](NAMES, ""), hand_in("moodle", [1, 2], week=2))
    with pytest.raises(CourseError, match="Team Red"):
        run(ROWS["moodle"](NAMES, ""), hand_in("moodle", [1], ["Team Red"]))


def test_blind_marking_in_moodle(hand_in, run):
    rows = [[row[0], *row[3:]] for row in ROWS["moodle"](NAMES[:2], "")]
    _, rows = run(rows, hand_in("moodle", [1, 2], ["Participant"] * 2))
    assert [row[2] for row in rows[1:]] == ["1", "2"]


def test_canvas_with_split_names_and_decimal_commas(hand_in, run):
    rows = [["LastName", "FirstName", "ID", "Section", "Homework (7)", "Final Score (2024)"]]
    rows += [["    Points Possible", "", "", "", "1.000,00", "(schreibgeschützt)"]]
    rows += [["Lee", "Ann", "4100", "A"]]
    _, rows = run(rows, hand_in("canvas", [3.3333]), {"delimiter": ";"})
    assert rows[2] == ["Lee", "Ann", "4100", "A", "333,33"]


def test_numbers_that_a_table_tool_has_respelt(hand_in, run):
    rows = [["Grades, week 3"], [], *ROWS["canvas"](NAMES[:1], LESSON)]
    rows[4][6], rows[5][1], rows[5][6] = "2.500E+01", "4100.0", "3.50E+00"
    assert run(rows, hand_in("canvas", [5]))[1][5][6] == "12.5"


def test_a_column_is_never_guessed(hand_in, run):
    results = hand_in("canvas", [5])
    rows = ROWS["canvas"](NAMES[:1], "Homework 2")
    with pytest.raises(CourseError, match=r"(?s)No column.*Midterm \(500\).*Homework 2 \(501\)"):
        run(rows, results)
    assert column("canvas", run(rows, results, column="homework 2", points=3)[1]) == ["1.5"]
    rows[0][5:7] = ["Precision and recall (500)", "Precision and recall (501)"]
    for wanted in (None, "Precision and recall"):
        with pytest.raises(CourseError, match="Several columns"):
            run(rows, results, column=wanted)
    assert column("canvas", run(rows, results, column="501")[1]) == ["5"]
    with pytest.raises(CourseError, match="No column"):
        run([[*row[:5], row[6]] for row in ROWS["canvas"](NAMES, "Lesson 4")], results)


@pytest.mark.parametrize("points", ["", "0.00", "1,000"])
def test_unclear_points_are_asked_for(hand_in, run, points):
    rows = ROWS["canvas"](NAMES, LESSON)
    rows[2][6] = points
    with pytest.raises(CourseError, match="--points"):
        run(rows, hand_in("canvas", [5]))


def test_a_blackboard_percentage_column_needs_points(hand_in, run):
    rows = ROWS["blackboard"](NAMES[:1], LESSON)
    rows[0][7] = rows[0][7].replace("Score", "Percentage")
    with pytest.raises(CourseError, match="Percentage"):
        run(rows, hand_in("blackboard", [5]))
    assert run(rows, hand_in("blackboard", [5]), points=100)[1][1][7] == "50"


def test_refusals_write_nothing(tmp_path, hand_in):
    results, out = hand_in("canvas", [5]), tmp_path / "out.csv"
    book = platforms.gradebook("canvas", tmp_path, NAMES, LESSON)
    before = book.read_bytes()
    (tmp_path / "other.csv").write_text("name,grade\nAnn,3\n")
    (tmp_path / "wide.csv").write_bytes(before.replace(b'"Lee, Ann"', b"Lee, Ann"))
    for arguments, cause in [
        ((book, tmp_path / "u" / ".." / book.name, results, LESSON), "overwrite"),
        ((book, out, results, "04-averaging"), "No work"),
        ((book, out, [result("a", status="missing")], LESSON), "No work"),
        ((book, out, results, LESSON, None, float("nan")), "more than 0"),
        ((tmp_path / "none.csv", out, results, LESSON), "Cannot read"),
        ((tmp_path / "d.zip", out, results, LESSON), "as CSV"),
        ((tmp_path / "other.csv", out, results, LESSON), "not a gradebook"),
        ((tmp_path / "wide.csv", out, results, LESSON), "line 4"),
    ]:
        with pytest.raises(CourseError, match=cause):
            fill(*arguments)
    assert book.read_bytes() == before and not out.exists()


@settings(derandomize=True, max_examples=100, deadline=None)
@given(
    st.lists(st.text('a,;" \r\n', max_size=4).map(str.strip), min_size=2, max_size=4),
    st.integers(0, 1),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_one_cell_changes_whatever_its_neighbours_hold(tmp_path_factory, cells, index, quoting):
    path = write_rows(tmp_path_factory.getbasetemp() / "sheet.csv", [cells, cells], quoting=quoting)
    sheet = Sheet(path)
    sheet.split(",")
    sheet.put(sheet.rows[0], index, "1,5")
    path.write_bytes(sheet.to_bytes())
    assert read_rows(path) == [[*cells[:index], "1,5", *cells[index + 1 :]], cells]


@pytest.mark.parametrize(
    ("platform", "expected"),
    [
        ("canvas", "leeann_4100_70000_feedback"),
        ("moodle", "Ann Lee_9000_assignsubmission_file/feedback"),
    ],
)
def test_feedback_zip(tmp_path, hand_in, platform, expected):
    (ann,) = hand_in(platform, [5])
    page, out = tmp_path / "page.html", tmp_path / "feedback.zip"
    page.write_text("Well done")
    assert feedback_zip(out, [(scored(Student("bo"), 1), page)]) == ["bo"] and not out.exists()
    assert feedback_zip(out, [(ann, page), (scored("bo", 1), page)]) == ["bo"]
    with zipfile.ZipFile(out) as archive:
        assert archive.namelist() == [expected + ".html"]
        assert archive.read(expected + ".html") == b"Well done"
    second = scored(ann.student, 1, lesson="04", return_name=ann.return_name)
    feedback_zip(out, [(ann, page), (second, page)])
    with zipfile.ZipFile(out) as archive:
        assert archive.namelist() == [f"{expected}-{LESSON}.html", f"{expected}-04.html"]
