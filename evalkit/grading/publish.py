"""What the gradebook holds, as the files that people read: tables, feedback and the report."""

import json
from collections import Counter
from pathlib import Path

from sqlalchemy.orm import Session

from evalkit import content
from evalkit.course import files, folder, gradebook
from evalkit.grading.gradebook.store import UNKNOWN, Store
from evalkit.grading.lesson import Lesson
from evalkit.grading.model import Intake, Result
from evalkit.grading.reports import pages, tables

_LISTED = 15


def open_store(course: Path, db: Session) -> Store:
    lessons = {
        name: Lesson(course / "release" / name / source.name, source, folder.wording(db, name))
        for name, source in content.notebooks(course / "source").items()
    }
    return Store(db, lessons)


def feedback_path(course: Path, result: Result) -> Path:
    return course / "feedback" / result.student.id / result.lesson / f"{result.lesson}.html"


def list_files(course: Path, found: Intake, set_aside: list[tuple[str, str]]) -> None:
    """files.csv: what became of each file of the latest download."""
    aside = dict(set_aside)
    rows = [
        (
            u.origin,
            u.student.id,
            f"set aside: {aside[u.origin]}" if u.origin in aside else "taken in",
        )
        for u in found.uploads
    ]
    rows += [(origin, "", f"ignored: {reason}") for origin, reason in found.ignored]
    rows += [(origin, "", f"unclaimed: {reason}") for origin, reason in found.unclaimed]
    tables.write_rows(course / "files.csv", "file student outcome", map(list, sorted(rows)))


def write_all(course: Path, store: Store, attention: list[str] | None = None) -> list[Result]:
    """`attention` lists the latest download's loose ends; None keeps those already known."""
    if attention is None:
        attention = json.loads(gradebook.setting(store.db, "attention") or "[]")
    gradebook.remember(store.db, "attention", json.dumps(attention))
    store.commit()
    results = store.results()
    for result in results:
        if result.status != "missing" and result.lesson != UNKNOWN:
            page = feedback_path(course, result)
            files.write(page, pages.feedback_page(result))
            # `nbgrader release_feedback` finds the submission by its time.
            stamp = course / "autograded" / result.student.id / result.lesson / "timestamp.txt"
            if stamp.exists():
                files.write(page.with_name(stamp.name), stamp.read_bytes())
    title = course.resolve().name
    parts = [
        pages.lesson_part(name, [result for result in results if result.lesson == name])
        for name in {result.lesson for result in results}
    ]
    students = len({result.student.id for result in results})
    files.write(course / "report.html", pages.report_page(parts, attention, title, students))
    tables.write_exercises(course / "exercises.csv", [tables.exercise_lines(results)])
    tables.write_grades(course / "grades.csv", tables.grade_rows(results))
    return results


def summary(course: Path, results: list[Result], attention: list[str]) -> list[str]:
    """The state of each lesson, then what needs the instructor."""
    lines = []
    for lesson in dict.fromkeys(result.lesson for result in results):
        counts = Counter(result.status for result in results if result.lesson == lesson)
        lines.append(f"{lesson}: " + ", ".join(f"{n} {s}" for s, n in sorted(counts.items())))
    review = (result for result in results if result.status == "needs-review")
    todo = [f"{r.student.id}, {r.lesson}: {r.notes[0]}" for r in review] + attention
    if len(todo) > _LISTED:
        todo[_LISTED:] = [f"… and {len(todo) - _LISTED} more, listed in the report."]
    if unmarked := sum(item.score is None for result in results for item in result.items):
        todo.append(f"Written answers to mark: {unmarked}. Run: evalkit marks --course {course}")
    if todo:
        lines += ["", "Needs you:", *(f"  {_printable(line)}" for line in todo)]
    return [*lines, "", f"In {course}: grades.csv, report.html, feedback/ and files.csv."]


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
