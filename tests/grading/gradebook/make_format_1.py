"""Makes format-1.tar.xz: a course as commit 43f531b leaves it. All answers are model-written.

Run it in a checkout of that commit, whose package and test helpers it imports:

    python PATH/make_format_1.py PATH/format-1.tar.xz
"""

import sys
import tarfile
import tempfile
from pathlib import Path

import openpyxl
from nbgrader.api import Gradebook

sys.path.insert(0, ".")

from tests.edges import platforms

from evalkit.grading import handback
from evalkit.grading.grade import grade
from tests import notebooks as nb
from tests.notebooks import ESSAY, FIRST, WRONG_R2, as_bytes, find, solved

NAMES = ["Ann Lee", "Bo Chen", "Cy Roe", "Di Fox", "Ed Orr", "Flo Kim"]
OTHER = "reviewing-a-claim"


def essay(text):
    notebook = solved(essays=True)
    find(notebook, ESSAY)["source"] = text
    return as_bytes(notebook)


def mark(course, student, task, points, comment=None, extra=None):
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}", "evalkit") as book:
        entry = book.find_grade(task, FIRST, FIRST, student)
        entry.manual_score, entry.extra_credit, entry.needs_manual_grade = points, extra, False
        cell = f"{task}-answer" if task == "r2" else task
        book.find_comment(cell, FIRST, FIRST, student).manual_comment = comment
        book.db.commit()


def main(folder, archive):
    course, wrong = folder / "course", as_bytes(solved(r2=WRONG_R2))
    work = [essay("Model B."), wrong, essay("First."), b"%PDF", wrong, essay("Model A.")]
    files = platforms.moodle(list(zip(NAMES, work, strict=True)))
    grade(platforms.write_zip(folder / "first.zip", files), course, lessons=["1,2"])
    mark(course, "Ann Lee", ESSAY, 2, "Well put.", extra=0.5)
    mark(course, "Ann Lee", OTHER, 1)
    mark(course, "Bo Chen", "r2", 0.5, "Nearly.")
    mark(course, "Cy Roe", ESSAY, 1.5, "On the first answer.")
    mark(course, "Cy Roe", OTHER, 2)
    work[2] = essay("Second.")
    files = platforms.moodle(list(zip(NAMES, work, strict=True)))
    grade(platforms.write_zip(folder / "second.zip", files), course)
    emailed = nb.hand_in(folder, {"emailed": solved()}) / "emailed.ipynb"
    grade(emailed, course, student="Ed Orr")
    helper = f"import numpy as np\n{find(solved(), 'r2-answer')['source']}".encode()
    plain = {"gus/x.ipynb": solved(r2="from mine import r2"), "gus/mine.py": helper}
    grade(
        nb.hand_in(folder / "plain", plain | {"hal/x.ipynb": solved("02-accuracy-pitfall")}), course
    )
    handback.marks(course)
    book = openpyxl.load_workbook(course / "marks.xlsx")  # Marks that are not taken in yet.
    for row in (row for sheet in book for row in sheet.iter_rows(max_col=4)):
        if row[0].value == "Flo Kim":
            row[2].value = 1
    book.save(course / "marks.xlsx")
    with tarfile.open(archive, "w:xz") as tar:
        for path in sorted(folder.iterdir()):
            tar.add(path, path.name)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name), sys.argv[1])
