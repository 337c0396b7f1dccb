"""The instructor's week, through the commands: download, grade, mark, export."""

import zipfile

import openpyxl
import pytest

from evalkit.grading.marks import marks
from tests import notebooks as nb
from tests.grading import platforms, tiny
from tests.grading.samples import after_import
from tests.notebooks import ESSAY, FIRST, WRONG_R2, find, solved

NAMES = ["Ann Lee", "李 小龙", "Bo <script>", "Dee Absent", "Eve Damaged"]


def give_marks(path, points, comment="=1+1 <script>"):
    book = openpyxl.load_workbook(path)
    for sheet in (sheet for sheet in book if sheet.sheet_state == "visible"):
        columns = None
        for row in sheet.iter_rows():
            values = [str(cell.value) for cell in row]
            if columns:
                row[columns[0]].value = points
                row[columns[1]].value, row[columns[1]].data_type = comment, "s"
            elif "Student" in values:
                columns = [
                    next(i for i, value in enumerate(values) if value.startswith(title))
                    for title in ("Points", "Comment")
                ]
    book.save(path)


@pytest.mark.parametrize(
    "platform",
    [
        "canvas",
        *(
            pytest.param(name, marks=pytest.mark.slow)
            for name in ("moodle", "blackboard", "brightspace", "github")
        ),
    ],
)
def test_round_trip(platform, tmp_path, course, grade):
    tiny.set_points(course, FIRST, "reviewing-a-claim", 2)
    zipped = platforms.zip_bytes({"work/mine.ipynb": nb.as_bytes(solved(r2=WRONG_R2))})
    essays = solved(essays=True)
    find(essays, ESSAY)["source"] = "=1+1"
    work = [nb.as_bytes(essays), None, nb.as_bytes(nb.blank()), None, b"{"]
    download = platforms.DOWNLOADS[platform]
    files = download(list(zip(NAMES, work, strict=True)))
    files |= download([(NAMES[0], None), (NAMES[1], zipped)], filename="work.zip")
    grade(platforms.write_zip(tmp_path / "download.zip", files), course)
    assert {row["file"] for row in nb.rows(course / "files.csv")} >= {
        name for name in files if ".git/" not in name
    }
    target = "canvas" if platform == "github" else platform
    book = platforms.gradebook(target, tmp_path, NAMES, FIRST, points=(nb.FULL + 2) / 2)
    out = tmp_path / "out.csv"

    def exported():
        nb.command(
            *("evalkit", "export", "--course", course, "--lesson", "1"),
            *("--gradebook", book, "--out", out),
        )
        cells = after_import(target, book, out)
        return [float(cell) if cell[:1].isdigit() else None for cell in cells]

    assert exported() == [None, nb.WITH_WRONG_R2 / 2, 0, None, None]
    assert "Still to mark: 2" in marks(course)[0]
    give_marks(course / "marks.xlsx", 1.5)
    assert "Took 2 marks. Still to mark: 0" in marks(course)[0]
    assert exported() == [(nb.AUTO + 3) / 2, nb.WITH_WRONG_R2 / 2, 0, None, None]
    if platform in ("canvas", "moodle"):
        with zipfile.ZipFile(tmp_path / "out-feedback.zip") as archive:
            pages = [archive.read(name).decode() for name in archive.namelist()]
        assert len(pages) == 4
        assert sum("=1+1 &lt;script&gt;" in page for page in pages) == 1
        assert not any("<script" in page for page in pages)
    assert "<script" not in (course / "report.html").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_demonstration(tmp_path):
    said = nb.command("evalkit", "demo", tmp_path / "demo", BROWSER="true").stdout
    course = tmp_path / "demo" / "synthetic-class"
    rows = nb.rows(course / "grades.csv")
    assert len(rows) == 30
    assert sum(row["status"] == "needs-review" for row in rows) == 2
    assert len({row["auto_score"] for row in rows}) > 4
    assert "synthetic" in (course / "report.html").read_text(encoding="utf-8")
    similar = {(row["student"][9:11], row["kind"]) for row in nb.rows(course / "similar.csv")}
    assert similar == {
        ("02", "shared-code"),
        ("02", "shared-text"),
        ("03", "solution"),
        ("03", "model-answer"),
        ("05", "check-modules"),
    }
    nb.command(*said.strip().splitlines()[-1].split())
    assert (tmp_path / "demo" / "filled.csv").exists()
    assert "not empty" in nb.command("evalkit", "demo", tmp_path / "demo", check=False).stderr
