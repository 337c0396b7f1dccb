"""Writing the tables, the feedback and the report from what the gradebook holds.

Each lesson's part is cached, so that a change in one lesson costs the same in a long term.
"""

import json
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import astuple, dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from evalkit.course import files
from evalkit.course.paths import Course
from evalkit.grading.gradebook.book import Gradebook
from evalkit.grading.gradebook.deadlines import in_utc
from evalkit.grading.lesson import Lesson
from evalkit.grading.marking import adjustments, holds, lateness, prices, results
from evalkit.grading.members import Members
from evalkit.grading.model import UNKNOWN, Choice, Result, Student, digest
from evalkit.grading.reports import pages, similar, tables
from evalkit.grading.reports.totals import Column, Grade, Totals
from evalkit.grading.run.workers import Workers

_LISTED = 15


@dataclass
class Part:
    """One lesson's share of the outputs, for the students who have handed it in."""

    key: str  #: A digest of all that it depends on.
    statuses: dict[str, str]  #: By student.
    totals: dict[str, Grade]  #: By student. From the cache, each is a list.
    grades: list[list[str]]
    exercises: str
    report: dict[str, Any]
    review: list[str]
    unmarked: int
    mistakes: list[tuple[str, str]]  #: Each exercise with each of its mistakes that can be priced.
    lacks_a_zone: bool  #: Whether lateness waits for the course's time zone.
    similar: str = ""  #: Its lines of similar.csv.
    with_similar: int = 0  #: How many students those name.

    @classmethod
    def of(cls, key: str, lesson: str, found: list[Result], lacks_a_zone: bool = False) -> "Part":
        review = (result for result in found if result.status == "needs-review")
        marked_once = results.distinct(found)
        return cls(
            key,
            {result.student.id: result.status for result in found},
            {result.student.id: Grade.of(result) for result in found},
            tables.grade_rows(found),
            tables.exercise_lines(found),
            pages.lesson_part(lesson, found),
            [f"{r.student.id}, {lesson}: {r.notes[0]} {r.remedy}" for r in review],
            sum(i.score is None for r in marked_once for i in r.items if i.kind == "question"),
            sorted(
                {(i.name, i.mistake) for r in found for i in r.items if prices.can_be_priced(i)}
            ),
            lacks_a_zone,
        )


@dataclass
class Published:
    course: Course
    parts: dict[str, Part]
    missing: dict[str, list[Result]]
    notices: list[str]  #: About adjustments, prices and due dates that could not be used.

    def summary(self, attention: list[str], changes: list[str]) -> list[str]:
        """The state of each lesson, what has changed, and what needs the instructor."""
        lines = []
        for lesson, part in self.parts.items():
            counts = Counter(part.statuses.values()) + Counter(missing=len(self.missing[lesson]))
            lines.append(f"{lesson}: " + ", ".join(f"{n} {s}" for s, n in sorted(counts.items())))
        todo = (
            self.notices
            + attention
            + [line for part in self.parts.values() for line in part.review]
        )
        if len(todo) > _LISTED:
            todo[_LISTED:] = [f"… and {len(todo) - _LISTED} more, listed in the report."]
        if unmarked := sum(part.unmarked for part in self.parts.values()):
            todo.append(f"Written answers to mark: {unmarked}. Run: {self.course.command('marks')}")
        for heading, entries in (("Changed:", changes), ("Needs you:", todo)):
            if entries:
                lines += ["", heading, *(f"  {printable(line)}" for line in entries)]
        named = (f"{p.with_similar} in {name}" for name, p in self.parts.items() if p.with_similar)
        if listed := ", ".join(named):
            lines += ["", f"Students in similar.csv, which changes no grade: {listed}."]
        return [
            *lines,
            "",
            f"In {self.course.root}: grades.csv, totals.csv, report.html, feedback/ and files.csv.",
        ]


@dataclass
class Publisher:
    course: Course
    book: Gradebook
    lessons: Mapping[str, Lesson]
    basis: Callable[[str], str]  #: What a lesson's scores must have been based on to be current.
    grader: str
    workers: Workers

    def write(self) -> Published:
        students, members = self.book.students(), self.book.members
        expected = [each for each in students.items() if members.get(each[0]).state == "enrolled"]
        handed_in = {
            *self.book.submissions.lessons(),
            *(k[1] for k in self.book.nbgrader.submissions),
        }
        adjusted = adjustments.Adjustments(self.course, self.book, self.lessons)
        priced = prices.read(self.course, self.book)
        parts = {
            name: self._part(name, students, adjusted.of_lesson(name), priced)
            for name in self.lessons
            if name in handed_in
        }
        parts[UNKNOWN] = Part.of("", UNKNOWN, results.unplaced(self.book))
        parts = {name: part for name, part in parts.items() if part.statuses}
        missing = {
            name: [
                results.without_work(Student(*student), self.lessons[name])
                for student in expected
                if student[0] not in part.statuses and name != UNKNOWN
            ]
            for name, part in parts.items()
        }
        notices = self._notices(parts, adjusted, priced)
        attention = notices + self.book.settings.get("attention", [])
        title = self.course.root.resolve().name
        sections = [
            pages.with_missing(part.report, [_label(r.student, members) for r in missing[name]])
            for name, part in parts.items()
        ]
        totals = self._totals(parts, students)
        totals.write(self.course.totals)
        report = pages.report_page(sections, attention, title, len(students), totals)
        files.write(self.course.report, report)
        tables.write_exercises(self.course.exercises, (part.exercises for part in parts.values()))
        listings = (part.similar for part in parts.values())
        tables.write_lines(self.course.similar, similar.HEADER, listings)
        rows = [row for part in parts.values() for row in part.grades]
        rows += tables.grade_rows(result for group in missing.values() for result in group)
        tables.write_grades(self.course.grades, rows, students if members.has_roster else None)
        return Published(self.course, parts, missing, notices)

    def _totals(self, parts: Mapping[str, Part], students: Mapping[str, str]) -> Totals:
        columns = [
            Column(
                name,
                self.lessons[name].points("exercise", "question"),
                {student: Grade(*grade) for student, grade in part.totals.items()},
                self.book.deadlines.with_partners(name),
            )
            for name, part in parts.items()
            if name != UNKNOWN
        ]
        unplaced = set(parts[UNKNOWN].statuses if UNKNOWN in parts else ())
        return Totals(columns, students, unplaced, in_utc(datetime.now(UTC)))

    def _notices(
        self,
        parts: Mapping[str, Part],
        adjusted: adjustments.Adjustments,
        priced: list[prices.Price],
    ) -> list[str]:
        lines = [
            *adjusted.notices({name: part.statuses for name, part in parts.items()}),
            *prices.notices(priced, [pair for part in parts.values() for pair in part.mistakes]),
        ]
        if any(part.lacks_a_zone for part in parts.values()):
            lines.append(
                "Lateness is not known, because the platform's times have no time zone. Give "
                f"yours, as in: {self.course.command('due', '--timezone', 'Europe/Berlin')}"
            )
        return list(map(printable, lines))

    def _part(
        self,
        name: str,
        students: Mapping[str, str],
        adjusted: list[adjustments.Row],
        priced: list[prices.Price],
    ) -> Part:
        book, basis = self.book, self.basis(name)
        in_nbgrader = [item for item in book.nbgrader.submissions.items() if item[0][1] == name]
        handed_in = (student for student in book.submissions.students(name) if student in students)
        enrolled = [_as_shown(student, name, book.members) for student in handed_in]
        due, held = book.deadlines.of(name), holds.of_lesson(book, self.course, name)
        lesson = digest([self.grader, basis, [c["source"] for c in self.lessons[name].source]])
        about = (
            lesson,
            str(self.course.root.absolute()),
            book.submissions.revision(name),
            [book.tables.basis("", each, name) for each in students if book.tables.of(name)],
        )
        key = digest([about, sorted(in_nbgrader), enrolled, str(due), adjusted, priced, held])
        path = self.course.cache / f"{name}.json"
        cached = json.loads(path.read_bytes()) if path.exists() else {}
        # What nbgrader's tables were last made to agree with. Unlike the cache, it is rolled back.
        shown = book.settings.get(f"adjusted/{name}", None if adjusted or priced or held else key)
        if cached.get("key") == key == shown and self._has_feedback(name, cached["statuses"]):
            return Part(**cached)
        found = results.of_lesson(book, self.course, self.lessons[name], basis, adjusted, priced)
        book.deadlines.show(name)
        if shown != key:
            results.show_totals(book, found)
            book.settings.set(f"adjusted/{name}", key)
        path.unlink(missing_ok=True)  # From here on, the pages no longer match it.
        self.write_feedback(name, found)
        part = Part.of(key, name, found, lateness.lacks_a_zone(book.submissions, name, due))
        listing = similar.of_lesson(
            self.course,
            self.lessons[name],
            results.distinct(found),
            book.submissions.choices(name),
            lambda student: _label(student, book.members),
            lesson,
            self.workers,
        )
        part.similar, part.report["similar"], part.with_similar = astuple(listing)
        files.write(path, json.dumps(vars(part)))
        return part

    def _has_feedback(self, lesson: str, students: Mapping[str, str]) -> bool:
        """Whether the pages are still there. One page shows if the folder was deleted."""
        return not students or self.course.feedback(min(students), lesson).exists()

    def write_feedback(self, lesson: str, found: list[Result]) -> None:
        choices = self.book.submissions.choices(lesson)
        uses_exchange = any(choice.secret for choice in choices.values())
        whole_rubric = self.book.settings.get(f"whole rubric/{lesson}", False)
        seed = self.book.settings.get("seed")

        def write(result: Result) -> None:
            page = self.course.feedback(result.student.id, lesson)
            files.write(page, pages.feedback_page(result, whole_rubric))
            choice = choices.get(result.student.id) or Choice(result.student, lesson)
            if uses_exchange and not choice.secret:
                # `nbgrader release_feedback` stops at a page without a time and a secret.
                choice = replace(choice, secret=digest([seed, *choice.key]))
            write_exchange_files(page.parent, choice)

        self.workers.map(write, found)


def _label(student: Student, members: Members) -> str:
    return str(members.get(student.id)) if members.has_roster else student.id


def _as_shown(student: str, lesson: str, members: Members) -> list[object]:
    """All that a lesson's pages take from the roster about one student."""
    member = members.get(student)
    named = (student, *members.group(student, lesson), *member.could_be)
    return [member.state, member.roster_id, member.ids, *(str(members.get(key)) for key in named)]


def write_exchange_files(folder: Path, choice: Choice) -> None:
    """The two files by which nbgrader's exchange returns feedback to the right submission."""
    if choice.submitted or choice.secret:
        when = choice.submitted or "1970-01-01T00:00:00"
        files.write(folder / "timestamp.txt", when.replace("T", " ") + " UTC")
    if choice.secret:
        files.write(folder / "submission_secret.txt", choice.secret)


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
