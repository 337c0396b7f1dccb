"""One lesson's rows of similar.csv, and its part of the report. Students see nothing of either."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from evalkit.course import files
from evalkit.course.paths import Course
from evalkit.grading.lesson import Lesson
from evalkit.grading.model import Choice, Result, Student, digest
from evalkit.grading.reports import pages, tables
from evalkit.grading.run.workers import Workers
from evalkit.grading.similarity import answers, reaching
from evalkit.grading.similarity.findings import Finding, Kind

HEADER = "student lesson place kind other_student share passage other_passage"


@dataclass(frozen=True)
class Listing:
    lines: str = ""  #: Of similar.csv.
    html: str = ""
    students: int = 0  #: How many it names.


def of_lesson(
    course: Course,
    lesson: Lesson,
    results: Sequence[Result],
    choices: Mapping[str, Choice],
    label: Callable[[Student], str],
    basis: str,
    workers: Workers,
) -> Listing:
    """`results` has one result for each notebook. `basis` changes with the lesson and evalkit.

    A new mark compares nothing again, and a late student's files are the only ones that are read.
    """
    written = {r.student.id: {item.name: item.answer for item in r.items} for r in results}
    labels = {result.student.id: label(result.student) for result in results}
    chosen = {key: choices[key] for key in written if key in choices and choices[key].notebook}
    key = digest([written, labels, [choice.version for choice in chosen.values()]])
    path = course.cache / f"{lesson.name}.similar"
    cached = json.loads(path.read_bytes()) if path.exists() else {}
    if cached.get("basis") != basis:
        cached = {"key": "", "read": {}}
    if cached["key"] == key:
        return Listing(**cached["listing"])

    unread = [choice for choice in chosen.values() if choice.version not in cached["read"]]
    found = workers.map(lambda c: list(reaching.in_submission(course.root, c, lesson)), unread)
    known = cached["read"] | {c.version: places for c, places in zip(unread, found, strict=True)}
    read = {choice.version: known[choice.version] for choice in chosen.values()}
    findings = answers.compare(lesson, written) + [
        Finding(Kind.CHECK_MODULES, student, place, ("", text))
        for student, choice in chosen.items()
        for place, text in read[choice.version]
    ]
    named = {student for each in findings for student in (each.student, each.other) if student}
    html = _html(lesson, findings, labels) if findings else ""
    listing = Listing(_lines(lesson, findings), html, len(named))
    stored = {"basis": basis, "key": key, "read": read, "listing": vars(listing)}
    files.write(path, json.dumps(stored))
    return listing


def _lines(lesson: Lesson, findings: Sequence[Finding]) -> str:
    return tables.lines(
        (
            each.student,
            lesson.name,
            each.place,
            each.kind,
            each.other,
            each.share and round(each.share, 2),
            "".join(each.passage),
            "".join(each.other_passage) if each.other else "",
        )
        for each in findings
    )


def _html(lesson: Lesson, findings: Sequence[Finding], labels: Mapping[str, str]) -> str:
    """Students with the very same evidence are shown together."""
    cases: dict[Kind, dict[tuple[Finding, ...], list[str]]] = {k: defaultdict(list) for k in Kind}
    for (kind, student, _), own in groupby(findings, lambda f: (f.kind, f.student, f.other)):
        cases[kind][tuple(replace(each, student="") for each in own)].append(labels[student])
    titles = {task.name: task.title for task in lesson.tasks}
    return pages.render("similar.html", cases=cases, labels=labels, titles=titles)
