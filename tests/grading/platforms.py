"""Builders for each platform's download and gradebook, in the shapes that docs/platforms.md gives.

    work = [("Ann Lee", notebook_bytes), ("Bo Chen", other_bytes)]
    download = write_zip(tmp / "download.zip", DOWNLOADS["canvas"](work))
    book = gradebook("canvas", tmp, [name for name, _ in work], "03-precision-recall")
    ...
    assert grades("canvas", filled) == ["7.5", ""]

A student's ids follow from their place in the list, so give every builder the same order. Work
of `None` is a student who is enrolled and handed in nothing. `week` changes the ids that a
platform gives anew for each assignment.
"""

import csv
import io
import json
import re
import zipfile

FILE = "lesson.ipynb"


def first_last(name):
    first, _, last = name.rpartition(" ")
    return first, last


def username(index):
    return f"s_{index + 1:03}"


def participant(index, week=1):
    return 9000 * week + index


def _handed_in(work):
    return [(index, name, data) for index, (name, data) in enumerate(work) if data is not None]


def _legal(name):
    return re.sub(r'[/\\:*?"<>|]', "", name)


def plain(work, week=1, filename=FILE):
    return {f"{_legal(name)}/{filename}": data for _, name, data in _handed_in(work)}


def nbgrader(work, week=1, filename=FILE):
    files = {}
    for index, _, data in _handed_in(work):
        folder = f"submitted/{username(index)}/week{week}"
        files[f"{folder}/{filename}"] = data
        files[f"{folder}/timestamp.txt"] = f"2024-09-{week:02} 21:26:00.123456 UTC".encode()
    return files


def canvas(work, week=1, filename=FILE, late=()):
    files = {}
    for index, name, data in _handed_in(work):
        first, last = first_last(name)
        word = re.sub(r"[^\w\u0300-\u036f\u0900-\u0dff]", "", (last + first).lower())
        flag = "_LATE" if name in late else ""
        files[f"{word}{flag}_{4100 + index}_{70000 * week + index}_{filename}"] = data
    return files


def canvas_quiz(work, week=1, filename=FILE):
    files = {}
    for index, name, data in _handed_in(work):
        first, last = first_last(name)
        word = re.sub(r"[^-\w]", "", f"{last}_{first}".lower(), flags=re.ASCII)
        ids = f"{4100 + index}_question_{554 + week}_{70000 * week + index}"
        files[f"{word}{ids}_{filename}"] = data
    return files


def moodle(work, week=1, filename=FILE, joint="/"):
    """`joint` is "/" since Moodle 4.1, "_/" before, and "_" for a download without folders."""
    files = {}
    for index, name, data in _handed_in(work):
        prefix = f"{_legal(name).replace('_', ' ')}_{participant(index, week)}"
        files[f"{prefix}_assignsubmission_file{joint}{filename}"] = data
    return files


def blackboard(work, week=1, filename=FILE, day=24):
    files = {}
    for index, name, data in _handed_in(work):
        stem = f"Week_{week}_{username(index)}_attempt_2024-09-{day:02}-21-26-05"
        files[f"{stem}_{filename}"] = data
        receipt = f"Name: {name} ({username(index)})\nAssignment: Week_{week}\n"
        files[f"{stem}.txt"] = receipt.encode()
    return files


def brightspace(work, week=1, filename=FILE, when="Sep 24, 2024 926 PM", joint="/"):
    """`joint` is " - " for a download without folders."""
    files = {"index.html": b"<html></html>"}
    for index, name, data in _handed_in(work):
        files[f"{52000 + index}-{880 + week} - {_legal(name)} - {when}{joint}{filename}"] = data
    return files


def sakai(work, week=1, filename=FILE, day=24, joint="/"):
    """`joint` is "_" for a download without folders, which has no timestamps."""
    files = {f"Week {week}/grades.csv": b"Display ID,ID,Last Name,First Name,grade\n"}
    for index, name, data in _handed_in(work):
        first, last = first_last(_legal(name))
        who = f"{last}, {first}({username(index)})"
        start = f"Week {week}/{who}{joint}"
        files[f"{start}Submission attachment(s){joint}{filename}"] = data
        files[f"{start}comments.txt"] = b""
        if joint == "/":
            files[f"{start}{who}_submissionText.html"] = b""
            files[f"{start}timestamp.txt"] = f"2024-09-{day:02}T21:26:05Z".encode()
    return files


def gradescope(work, week=1, filename=FILE, day=24):
    files, lines, root = {}, ["---"], f"assignment_{310 + week}_export"
    for index, name, data in _handed_in(work):
        folder = f"submission_{2001 * week + index}"
        files[f"{root}/{folder}/{filename}"] = data
        lines += [
            f"{folder}:",
            "  :submitters:",
            f"  - :name: {json.dumps(name, ensure_ascii=False)}",
            f"    :sid: '00{730 + index}'",
            f"    :email: {username(index)}@example.edu",
            f"  :created_at: 2024-09-{day:02} 21:26:05.938335000 Z",
            "  :history: []",
        ]
    return files | {f"{root}/submission_metadata.yml": "\n".join([*lines, ""]).encode()}


def github(work, week=1, filename=FILE):
    files = {}
    for index, _, data in _handed_in(work):
        repository = f"week-{week}-submissions/week-{week}-{username(index)}"
        files[f"{repository}/notebooks/{filename}"] = data
        files[f"{repository}/README.md"] = b"# Assignment\n"
        files[f"{repository}/.git/HEAD"] = b"ref: refs/heads/main\n"
    return files


DOWNLOADS = {
    "canvas": canvas,
    "moodle": moodle,
    "blackboard": blackboard,
    "brightspace": brightspace,
    "sakai": sakai,
    "gradescope": gradescope,
    "github": github,
    "nbgrader": nbgrader,
}


def zip_bytes(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def write_zip(path, files):
    path.write_bytes(zip_bytes(files))
    return path


def write_folder(path, files):
    for name, data in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(data)
    return path


def canvas_rows(names, title, points=10, week=1):
    identity = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    rows = [
        [*identity, "Midterm (500)", f"{title} (501)", "Current Score"],
        ["", "", "", "", "", "Manual Posting", "", ""],
        ["    Points Possible", "", "", "", "", "50.00", f"{points:.2f}", "(read only)"],
    ]
    for index, name in enumerate(names):
        first, last = first_last(name)
        ids = [str(4100 + index), f"00{730 + index}", username(index)]
        rows.append([f"{last}, {first}", *ids, "Section 1", "41.50", "", "83.00"])
    return rows


def moodle_rows(names, title, points=10, week=1):
    header = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
    header += ["Grade can be changed", "Last modified (submission)", "Last modified (grade)"]
    rows = [[*header, "Feedback comments"]]
    for index, name in enumerate(names):
        who = [f"Participant {participant(index, week)}", name, f"{username(index)}@example.edu"]
        when = "Tuesday, 24 September 2024, 9:26 PM"
        rows.append([*who, "Submitted for grading", "", f"{points:.2f}", "Yes", when, "-", ""])
    return rows


def blackboard_rows(names, title, points=10, week=1):
    header = ["Last Name", "First Name", "Username", "Student ID", "Availability"]
    header += ["Total [Total Pts: up to 60 Score] |660461", "Midterm [Total Pts: 50 Score] |660462"]
    rows = [[*header, f"{title} [Total Pts: {points:g} Score] |660463"]]
    for index, name in enumerate(names):
        first, last = first_last(name)
        ids = [username(index), f"00{730 + index}"]
        rows.append([last, first, *ids, "Yes", "41.50", "41.50", "Needs Grading"])
    return rows


def brightspace_rows(names, title, points=10, week=1):
    header = ["OrgDefinedId", "Username", "Last Name", "First Name"]
    header += ["Midterm Points Grade <Numeric MaxPoints:50 Weight:30>"]
    rows = [[*header, f"{title} Points Grade <Numeric MaxPoints:{points:g}>"]]
    rows[0].append("End-of-Line Indicator")
    for index, name in enumerate(names):
        first, last = first_last(name)
        rows.append([f"#00{730 + index}", f"#{username(index)}", last, first, "41.5", "", "#"])
    return rows


ROWS = {
    "canvas": canvas_rows,
    "moodle": moodle_rows,
    "blackboard": blackboard_rows,
    "brightspace": brightspace_rows,
}
FORMATS = {
    "canvas": {"encoding": "utf-8", "delimiter": ",", "lineterminator": "\n"},
    "moodle": {"encoding": "utf-8-sig", "delimiter": ",", "lineterminator": "\n"},
    "blackboard": {"encoding": "utf-16", "delimiter": "\t", "quoting": csv.QUOTE_ALL},
    "brightspace": {"encoding": "utf-8-sig", "delimiter": ","},
}
#: The first student's row, and the column to fill.
GRADE_CELL = {"canvas": (3, 6), "moodle": (1, 4), "blackboard": (1, 7), "brightspace": (1, 5)}


def write_rows(path, rows, encoding="utf-8", **dialect):
    with open(path, "w", encoding=encoding, newline="") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def read_rows(path, encoding="utf-8", **dialect):
    with open(path, encoding=encoding, newline="") as file:
        return list(csv.reader(file, **dialect))


def gradebook(platform, folder, names, title, points=10, week=1):
    """Write the file that the platform exports, with an empty column `title`, and return it."""
    path = folder / f"{platform}.{'xls' if platform == 'blackboard' else 'csv'}"
    return write_rows(path, ROWS[platform](names, title, points, week), **FORMATS[platform])


def grades(platform, path):
    """The cells of that column, in the order of the names. Blackboard's start `Needs Grading`."""
    top, column = GRADE_CELL[platform]
    return [row[column] for row in read_rows(path, **FORMATS[platform])[top:]]
