"""Whole terms, played at random against a small model of the right result.

The model knows what the grader cannot: which assignment each file was really handed in for, and
when. Its instructor answers the grader's questions about downloads, and nothing else.
"""

import contextlib
import re
import shutil
import tempfile
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from evalkit.course.errors import CourseError
from evalkit.grading.due import due
from evalkit.grading.gradebook.book import Gradebook
from evalkit.grading.marks import marks
from evalkit.grading.roster import roster
from tests import notebooks as nb
from tests.grading import tiny
from tests.grading.tiny import LESSONS

STUDENTS = "ann", "bo", "cy"
#: Hands in the right lesson first in every week. Without anyone who does, a download of strays
#: would look exactly like a download of the other week.
PUNCTUAL = "dee"
RECORD = "hand_in", "download", "lesson_decision", "file_decision", "dismissal", "mark"
RECORD += "enrolment", "extension"


@dataclass(frozen=True)
class Attempt:
    student: str
    lesson: str  #: Of the assignment that it was handed in for.
    time: int
    files: tuple
    score: int | None = None  #: None unless it holds readable answers to that lesson.
    essay: str = ""
    kind: str = "work"


def moment(time):
    day, minute = divmod(time, 60)
    return datetime(2024, 9, day + 1, 10, minute)


def entries(platform, attempt):
    """The names that a platform gives to an attempt's files, and its own files beside them."""
    name, week, time = attempt.student, LESSONS.index(attempt.lesson), attempt.time
    number = 100 + (*STUDENTS, PUNCTUAL).index(name)
    day, minute = divmod(time, 60)
    clock = str(moment(time))
    found = {}
    for index, (file, data) in enumerate(attempt.files):
        prefix = {
            "plain": f"{name}/",
            "canvas": f"{name}_{number}_{10 * time + index}_",
            "moodle": f"{name}_{week + 1}{number}_assignsubmission_file/",
            "blackboard": f"Week {week}_{name}_attempt_{re.sub('[ :]', '-', clock)}_",
            "brightspace": f"{number}-88{week} - {name} - Sep {day + 1}, 2024 10{minute:02} AM/",
            "nbgrader": f"{name}/{attempt.lesson}/",
        }[platform]
        found[prefix + file] = data
        if platform == "nbgrader":
            found[prefix + "timestamp.txt"] = f"{clock} UTC".encode()
    return found


PLATFORMS = "plain", "canvas", "moodle", "blackboard", "brightspace", "nbgrader"
students, lessons, scores = st.sampled_from(STUDENTS), st.sampled_from(LESSONS), st.integers(0, 3)
essays = st.sampled_from(["", "Because.", "It depends."])
KINDS = "work", "work", "work and blank", "work and PDF", "blank", "PDF", "cut short", "stray"


class Term(RuleBasedStateMachine):
    def __init__(self, template, grade, platform):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.template, self.grade, self.platform = template, grade, platform
        self.course = shutil.copytree(template, self.folder / "course")
        self.clock = 0
        self.attempts = []  # What the platform holds.
        self.downloads = []  # Each is (lesson, attempts, day).
        self.known = set()  # The attempts that the grader has been given.
        self.commands = []
        self.lesson_of = {}  # By the path of a download.
        self.emailed = {}
        self.marks = {}  # By student, lesson and essay: the share of the points.
        self.points = dict.fromkeys(LESSONS, 2)
        self.adjustments = []  # Each is (student, id, lesson, points as typed).
        self.deadlines = {}  # By lesson, and by student and lesson: a time on the term's clock.
        self.rows = dict.fromkeys(RECORD, ())

    def tick(self):
        self.clock += 1
        return self.clock

    def submit(self, student, lesson, kind="work", score=3, essay=""):
        time = self.tick()

        def notebook(name, points, text=""):
            return tiny.work(self.template, name, points, text, remark=str(time))

        work = ("work.ipynb", notebook(lesson, score, essay))
        blank, pdf = ("blank.ipynb", notebook(lesson, None)), ("work.pdf", tiny.PDF + b"%d" % time)
        files = {
            "work": [work],
            "work and blank": [work, blank],
            "work and PDF": [work, pdf],
            "blank": [blank],
            "PDF": [pdf],
            "cut short": [("work.ipynb", work[1][:-40] + b"%d" % time)],
            "stray": [("work.ipynb", notebook(LESSONS[LESSONS.index(lesson) - 1], score))],
        }[kind]
        score = score if kind.startswith("work") else None
        self.attempts.append(Attempt(student, lesson, time, tuple(files), score, essay, kind))
        return self.attempts[-1]

    def download(self, lesson, only=None):
        """What the platform gives: every attempt or, on most, each student's latest."""
        own = [a for a in self.attempts if a.lesson == lesson and (not only or a.student in only)]
        if self.platform not in ("blackboard", "brightspace"):
            own = list({attempt.student: attempt for attempt in own}.values())
        self.downloads.append((lesson, own, self.tick()))
        return self.downloads[-1]

    def run(self, download, zipped=True):
        """Grade a download under a new name, and answer any question about its lesson."""
        lesson, attempts, day = download
        contents = {k: v for a in attempts for k, v in entries(self.platform, a).items()}
        path = self.folder / f"submissions-{self.tick()}{'.zip' * zipped}"
        tiny.save(path, contents, day)
        self.lesson_of[path] = lesson
        # A plain folder may hold any mix of lessons, so only its maker can call a file a stray.
        says = self.platform == "plain" and any(a.score is None for a in attempts)
        self.commands.append((path, {"lesson": lesson} if says else {}))
        summary = self.grade(path, self.course, **self.commands[-1][1])
        if "--lesson LESSON" in summary:
            assert not self.is_ordinary(attempts), summary
            summary = self.say_lesson(path)
        # The answer may put an earlier download in doubt, if that held nothing but a PDF.
        for earlier in set(re.findall(r"grade (\S+) --lesson LESSON", summary)):
            assert Path(earlier) != path
            summary = self.say_lesson(Path(earlier))
        assert "--lesson LESSON" not in summary
        self.known.update(attempts)

    def say_lesson(self, path):
        self.commands.append((path, {"lesson": self.lesson_of[path]}))
        return self.grade(path, self.course, lesson=self.lesson_of[path])

    def is_ordinary(self, attempts):
        is_whole = any(attempt.student == PUNCTUAL for attempt in attempts)
        return is_whole and all(attempt.kind != "stray" for attempt in attempts)

    def row(self, student, lesson):
        rows = nb.grades(self.course, lesson).items()
        return next((row for key, row in rows if key.startswith(student)), None)

    def reader(self, author, lesson):
        return self.row(author, lesson)

    def id_of(self, student):
        ids = tiny.query(self.course, "SELECT id FROM student")
        return next(key for (key,) in ids if key.startswith(student))

    def counting(self, student, lesson):
        """The attempt that counts: the latest one known that is not blank."""
        own = [a for a in self.known if (a.student, a.lesson) == (student, lesson)]
        return max(own, key=lambda a: (a.kind != "blank", a.time), default=None)

    def own(self, student, lesson):
        return self.emailed.get((student, lesson)) or self.counting(student, lesson)

    @initialize(first=st.lists(st.tuples(students, scores, essays), max_size=3))
    def begin(self, first):
        for lesson in LESSONS:
            self.submit(PUNCTUAL, lesson)
            for student, score, essay in first if lesson == LESSONS[0] else ():
                self.submit(student, lesson, "work", score, essay)
        self.run(self.download(LESSONS[0]))

    @rule(
        lesson=lessons,
        work=st.lists(st.tuples(students, st.sampled_from(KINDS), scores, essays), max_size=3),
        is_graded_now=st.booleans(),
    )
    def hand_in_and_download(self, lesson, work, is_graded_now):
        for student, *what in work:
            self.submit(student, lesson, *what)
        download = self.download(lesson)
        if is_graded_now:
            self.run(download)

    @rule(student=students, lesson=lessons, kind=st.sampled_from(["work", "PDF"]), score=scores)
    def late_batch_of_one(self, student, lesson, kind, score):
        self.run((lesson, [self.submit(student, lesson, kind, score)], self.tick()))

    @rule(data=st.data(), zipped=st.booleans())
    def grade_any_download_again(self, data, zipped):
        self.run(self.downloads[data.draw(st.integers(0, len(self.downloads) - 1))], zipped)

    @rule(student=students, lesson=lessons)
    def a_blank_notebook_lowers_no_score(self, student, lesson):
        before = {row[:2]: row[2] for row in self.results()}
        self.run((lesson, [self.submit(student, lesson, "blank")], self.tick()))
        after = {row[:2]: row[2] for row in self.results()}
        final = {key: total for key, total in before.items() if isinstance(total, float)}
        assert {key: after[key] for key in final} == final

    @rule(student=students, lesson=lessons, score=scores)
    def email(self, student, lesson, score):
        if row := self.row(student, lesson):
            path = self.folder / "emailed.ipynb"
            path.write_bytes(tiny.work(self.template, lesson, score, remark=str(self.tick())))
            self.grade(path, self.course, student=row["student"])
            self.emailed[student, lesson] = Attempt(student, lesson, self.clock, (), score)

    def unmarked_or_marked(self):
        return [
            attempt
            for student in STUDENTS
            for lesson in LESSONS
            if (attempt := self.own(student, lesson))
            and attempt.essay
            and attempt.score is not None
        ]

    @precondition(lambda self: self.unmarked_or_marked())
    @rule(data=st.data(), share=st.sampled_from([0, 0.5, 1]), in_workbook=st.booleans())
    def mark(self, data, share, in_workbook):
        attempt = data.draw(st.sampled_from(self.unmarked_or_marked()))
        student, lesson = self.reader(attempt.student, attempt.lesson)["student"], attempt.lesson
        points, question = share * self.points[lesson], tiny.names(lesson)[2]
        if in_workbook:
            marks(self.course)
            tiny.workbook_mark(self.course, self.id_of(attempt.student), lesson, points)
            marks(self.course)
        else:
            tiny.formgrader(self.course, student, lesson, question, points)
            self.grade(None, self.course)
        self.marks[attempt.student, lesson, attempt.essay] = share

    @rule(lesson=lessons, points=st.sampled_from([1, 2, 4]), marks_first=st.booleans())
    def edit_points(self, lesson, points, marks_first):
        tiny.set_points(self.course, lesson, tiny.names(lesson)[2], points)
        self.points[lesson] = points
        if marks_first:
            with contextlib.suppress(CourseError):
                marks(self.course)
            self.no_final_grade_is_wrong()
        self.grade(None, self.course)

    @rule(student=students, lesson=lessons, score=scores, commits=st.integers(0, 4))
    def interrupt(self, student, lesson, score, commits):
        self.submit(student, lesson, "work", score)
        download, commit, left = self.download(lesson), Gradebook.commit, iter(range(commits))

        def commit_or_stop(book):
            if next(left, None) is None:
                raise KeyboardInterrupt
            commit(book)

        with (
            mock.patch.object(Gradebook, "commit", commit_or_stop),
            contextlib.suppress(KeyboardInterrupt),
        ):
            self.run(download)
        self.run(download)

    def whose(self, student, lesson):
        """The student whose work counts, with the lesson."""
        return student, lesson

    def may_be_reordered(self):
        return len(self.commands) > 2 and not self.emailed

    def write_adjustments(self, *more):
        rows = [f"{key};{lesson};{points};A reason" for _, key, lesson, points in self.adjustments]
        text = "\r\n".join(["student;lesson;points;reason", *rows, *more])
        (self.course / "adjustments.csv").write_text(text, encoding="utf-8-sig")
        return self.grade(None, self.course)

    @rule(student=students, lesson=lessons, points=st.sampled_from(["-1,5", "-50%", "1", None]))
    def adjust_or_take_back(self, student, lesson, points):
        if points is None:
            self.adjustments = self.adjustments[1:]
        elif row := self.row(student, LESSONS[0]):
            self.adjustments.append((student, row["student"], lesson, points))
        self.write_adjustments()

    @rule(lesson=lessons)
    def mistype_an_adjustment(self, lesson):
        before, key = tiny.table(self.course), self.row(PUNCTUAL, LESSONS[0])["student"]
        assert "cannot be read" in self.write_adjustments(f"{key};{lesson};minus one;A reason")
        if before.get((key, lesson), "missing") != "missing":
            before[key, lesson] = "needs-review"
        assert tiny.table(self.course) == before
        self.write_adjustments()

    @rule(lesson=lessons, student=st.none() | students, ago=st.integers(-3, 12))
    def set_a_due_date_or_extend_it(self, lesson, student, ago):
        time = max(self.clock - ago, 0)
        when = f"{moment(time):%Y-%m-%d %H:%M}"
        if student is None or lesson not in self.deadlines:
            due(self.course, when, lesson, timezone="Asia/Tokyo")
            self.deadlines[lesson] = time
        elif (row := self.row(student, LESSONS[0])) and time > self.deadlines[lesson]:
            due(self.course, when, lesson, row["student"])
            self.deadlines[student, lesson] = time

    @invariant()
    def lateness_is_right(self):
        # The clock's times are Tokyo's, except that nbgrader's are UTC, which is 9 hours behind.
        shift = {"blackboard": 0, "brightspace": 0, "nbgrader": 9}.get(self.platform)
        for student, lesson, result in self.results():
            if result in ("missing", "needs-review"):
                continue
            hours, key = self.row(student, lesson).get("hours_late"), self.whose(student, lesson)
            if shift is None or lesson not in self.deadlines:
                assert not hours
            elif key not in self.emailed and (attempt := self.counting(*key)).kind != "blank":
                group = [each for each in STUDENTS if self.whose(each, lesson) == key]
                extensions = [self.deadlines.get((each, lesson), 0) for each in group]
                deadline = max([self.deadlines[lesson], *extensions])
                late = (moment(attempt.time) - moment(deadline)) / timedelta(hours=1) + shift
                assert float(hours) == pytest.approx(max(late, 0), abs=0.01)

    def right_result(self, student, lesson):
        total = self.earned(*self.whose(student, lesson))
        if isinstance(total, str):
            return total
        values = {"-1,5": -1.5, "-50%": -(3 + self.points[lesson]) / 2, "1": 1}
        own = (
            values[p] for who, _, name, p in self.adjustments if (who, name) == (student, lesson)
        )
        return max(total + sum(own), 0)

    def earned(self, student, lesson):
        attempt = self.own(student, lesson)
        if attempt is None:
            return "missing"
        if attempt.score is None:
            return 0 if attempt.kind == "blank" else "needs-review"
        share = self.marks.get((student, lesson, attempt.essay), None if attempt.essay else 0)
        return "needs-marking" if share is None else attempt.score + share * self.points[lesson]

    def results(self):
        for student in (*STUDENTS, PUNCTUAL):
            for lesson in LESSONS:
                row = self.row(student, lesson) or {"total": "", "status": "missing"}
                yield student, lesson, float(row["total"]) if row["total"] else row["status"]

    def no_final_grade_is_wrong(self):
        for student, lesson, result in self.results():
            assert isinstance(result, str) or result == self.right_result(student, lesson)

    @invariant()
    def every_result_is_right(self):
        """So no mark is lost, and nothing needs review but what a person has to look at."""
        for student, lesson, result in self.results():
            allowed, key = [self.right_result(student, lesson)], self.whose(student, lesson)
            if key in self.emailed and self.counting(*key):
                allowed.append("needs-review")  # The platform's work may be newer than the email.
            assert result in allowed, (student, lesson, self.row(student, lesson))

    @invariant()
    def the_record_is_only_added_to(self):
        for table, before in self.rows.items():
            now = tuple(tiny.query(self.course, f"SELECT * FROM evalkit_{table} ORDER BY rowid"))
            assert now[: len(before)] == before
            self.rows[table] = now

    @precondition(lambda self: self.may_be_reordered())
    @rule(data=st.data())
    def another_order_gives_the_same_scores(self, data):
        other = shutil.copytree(self.template, self.folder / f"other-{self.tick()}")
        for index in data.draw(st.permutations(range(len(self.commands)))):
            self.grade(self.commands[index][0], other, **self.commands[index][1])
        ours, theirs = (
            [(r["student"], r["lesson"], r["auto_score"]) for r in nb.rows(course / "grades.csv")]
            for course in (self.course, other)
        )
        assert ours == theirs

    def teardown(self):
        shutil.rmtree(self.folder)


class TermWithRoster(Term):
    """The roster's ids are not those of the downloads. It comes at any time, and changes."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.listed, self.ever_listed = None, set()
        self.withdrawn, self.admitted, self.erased = set(), set(), set()
        self.pairs = {}  # By lesson.
        self.graded = []

    def may_be_reordered(self):
        return False

    def state(self, student):
        if student in self.withdrawn | self.erased:
            return "out"
        if self.listed is None or student in self.listed | self.admitted:
            return "enrolled"
        return "out" if student in self.ever_listed else "stranger"

    def is_known(self, student):
        has_work = any(attempt.student == student for attempt in self.known)
        return student not in self.erased and (has_work or student in self.ever_listed)

    def whose(self, student, lesson):
        group = self.pairs[lesson] if student in self.pairs.get(lesson, ()) else [student]
        handed_in = [each for each in group if self.own(each, lesson)]
        worked = [each for each in handed_in if self.own(each, lesson).kind != "blank"]
        return (worked or handed_in or group)[0], lesson

    def right_result(self, student, lesson):
        result = super().right_result(student, lesson)
        if self.state(student) == "out" or result == "missing":
            return "missing"
        return "needs-review" if self.state(student) == "stranger" else result

    def unmarked_or_marked(self):
        return [
            attempt
            for attempt in super().unmarked_or_marked()
            if self.reader(attempt.student, attempt.lesson)
        ]

    def reader(self, author, lesson):
        """A row of grades.csv that has the scores of this student's notebook."""
        group = [s for s in STUDENTS if self.whose(s, lesson)[0] == author]
        rows = (self.row(s, lesson) for s in group if self.state(s) != "out")
        return next((row for row in rows if row and row["auto_score"]), None)

    def run(self, download, zipped=True):
        if {attempt.student for attempt in download[1]} <= self.erased:
            with pytest.raises(CourseError, match="left out"):
                super().run(download, zipped)
        else:
            super().run(download, zipped)
            self.graded.append((self.commands[-1][0], download[0]))

    def decide(self, file=None, **decision):
        """Then run what is due, and answer what was not asked about a student who was out."""
        roster(self.course, file, confirm=lambda *_: True, **decision)
        if "--lesson LESSON" in self.grade(None, self.course):
            for path, lesson in self.graded:
                with contextlib.suppress(CourseError):  # It may hold only erased work.
                    self.grade(path, self.course, lesson=lesson)

    @rule(listed=st.sets(students))
    def give_a_roster(self, listed):
        # An erased student cannot be recognised by ids that evalkit has never seen.
        listed = {*listed, PUNCTUAL} - (self.erased - self.ever_listed)
        rows = [f"{name}-2024,{name.title()},{name}" for name in sorted(listed)]
        (path := self.folder / "class.csv").write_text("\n".join(["id,name,login", *rows]))
        self.admitted -= (self.listed or set()) - listed
        self.listed, self.ever_listed = listed, self.ever_listed | listed
        self.decide(path)

    @rule(student=students, is_withdrawn=st.booleans())
    def withdraw_or_enrol(self, student, is_withdrawn):
        if self.is_known(student):
            self.withdrawn = self.withdrawn - {student} | ({student} if is_withdrawn else set())
            self.admitted.add(student)
            self.decide(**{"withdraw" if is_withdrawn else "enrol": self.id_of(student)})

    @rule(student=students, lesson=lessons, score=scores)
    def merge_a_misnamed_notebook(self, student, lesson, score):
        if self.is_known(student) and self.state(student) == "enrolled":
            path, kept = self.folder / f"{self.tick()}-unnamed.ipynb", self.id_of(student)
            path.write_bytes(tiny.work(self.template, lesson, score, remark=path.stem))
            self.grade(path, self.course)
            self.emailed[student, lesson] = Attempt(student, lesson, self.clock, (), score)
            self.decide(merge=(path.stem, kept))

    @rule(both=st.permutations(STUDENTS), lesson=lessons)
    def pair_or_unpair(self, both, lesson):
        if lesson in self.pairs:
            self.decide(unpair=self.id_of(self.pairs.pop(lesson)[1]), lesson=lesson)
        elif all(map(self.is_known, both[:2])):
            self.pairs[lesson] = both[:2]
            self.decide(pair=tuple(map(self.id_of, both[:2])), lesson=lesson)

    @precondition(lambda self: not self.erased)
    @rule(student=students)
    def erase(self, student):
        if not self.is_known(student):
            return
        key = self.id_of(student)
        for lesson in [lesson for lesson, both in self.pairs.items() if student in both]:
            (partner,), own = set(self.pairs[lesson]) - {student}, self.own(student, lesson)
            is_author = self.whose(student, lesson)[0] == student
            del self.pairs[lesson]
            if (
                is_author
                and own
                and own.score is not None
                and (student, lesson) not in self.emailed
            ):
                self.emailed[partner, lesson] = replace(own, student=partner)
                theirs = [each for each in self.marks if each[:2] == (student, lesson)]
                self.marks |= {(partner, *each[1:]): self.marks[each] for each in theirs}
            elif is_author:  # Work that may need review is not passed on.
                self.decide(unpair=key, lesson=lesson)
        self.erased.add(student)
        self.adjustments = [each for each in self.adjustments if each[0] != student]
        self.decide(erase=key)
        self.rows = dict.fromkeys(RECORD, ())

    @invariant()
    def the_erased_leave_no_trace(self):
        for student in self.erased:
            assert not list(self.course.glob(f"*/{student}*"))
            assert not re.search(
                rf'["/]{student}[-_"/]'.encode(), (self.course / "gradebook.db").read_bytes()
            )


teams = st.sampled_from(["ana", "ana,ben", "ben,cem,ana"])
#: The share of the points, whether it is ticked, and a lesson in which it is mistyped.
replies = st.tuples(st.sampled_from([0, 0.5, 1]), st.booleans(), st.none() | lessons)


class TermWithMarkers(Term):
    """Markers keep their workbooks for a while, during which the term goes on."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.sent = []  # The markers' copies of their files.
        self.out = {}  # By student, lesson and essay: the points that its row is out of.
        for lesson in LESSONS:
            tiny.set_rubric(self.course, lesson)
        for student in STUDENTS[:2]:
            self.submit(student, LESSONS[0], essay="Because.")

    def may_be_reordered(self):
        return False

    def written(self):
        return {(each.student, each.lesson, each.essay) for each in self.unmarked_or_marked()}

    @rule(lesson=lessons, wording=st.sampled_from(["a reason", "an example"]))
    def edit_rubric(self, lesson, wording):
        tiny.set_rubric(self.course, lesson, f"- 1 point: a claim.\n- 1 point: {wording}.")

    @rule(student=students, lesson=lessons, score=scores, essay=st.sampled_from(["So.", "Thus."]))
    def hand_in_an_essay(self, student, lesson, score, essay):
        self.submit(student, lesson, "work", score, essay)
        self.run(self.download(lesson))

    @rule(markers=teams, reply=replies, lesson=lessons, student=students, resubmits=st.booleans())
    def a_row_goes_stale(self, markers, reply, lesson, student, resubmits):
        self.hand_in_an_essay(student, lesson, 3, essay := f"At {self.clock}.")
        self.hear_from_the_markers_and_send_more(markers, reply)
        if resubmits:
            self.hand_in_an_essay(student, lesson, 2, "Thus.")
        elif (student, lesson, essay) in self.out:
            key, question = self.reader(student, lesson)["student"], tiny.names(lesson)[2]
            tiny.formgrader(self.course, key, lesson, question, self.points[lesson] / 4)
            self.marks[student, lesson, essay] = 1 / 4
        self.hear_from_the_markers_and_send_more(markers, reply)

    @rule(markers=teams, reply=replies)
    def hear_from_the_markers_and_send_more(self, markers, reply):
        if self.sent:
            self.take_back(*reply)
        marks(self.course, markers=[markers], unmarked=True)
        self.out = {key: self.points[key[1]] for key in self.written() - self.marks.keys()}
        paths = filter(
            Path.exists, (self.course / f"marks-for-{m}.xlsx" for m in markers.split(","))
        )
        self.sent = [shutil.copyfile(path, self.folder / f"{self.tick()}.xlsx") for path in paths]
        assert sum(len(tiny.shown_rows(path)[1]) for path in self.sent) == len(self.out)

    def take_back(self, share, ticked, mistyped):
        """A mark counts unless it is mistyped, its answer has gone, or another was given first."""
        out_of = {key[1]: points for key, points in self.out.items()}
        for path in self.sent:
            book, rows = tiny.shown_rows(path)
            for row in rows:
                lesson = row["Question"].value.partition("/")[0]
                if ticked:
                    row["Rubric line 1"].value = row["Rubric line 2"].value = share
                if lesson == mistyped:
                    row["Points"].value = "1..5"
                elif not ticked or out_of[lesson] != 2:
                    row["Points"].value = share * out_of[lesson]
            book.save(path)
        marks(self.course, self.sent)
        for key in self.out.keys() & self.written():
            if key[1] != mistyped:
                self.marks.setdefault(key, share)
        for path in self.sent:
            path.unlink()


class TermWithEverything(TermWithMarkers, TermWithRoster):
    """The roster changes while the markers work, and a wrong `times` has a mistake with a price."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.credit = 0  # What that mistake earns of 2 points.

    @rule(cost=st.sampled_from(["25%", "1,5", None]))
    def price_the_mistake_or_take_that_back(self, cost):
        row = f";subtracts;{cost}" if cost else ""
        (self.course / "prices.csv").write_text(f"exercise;mistake;cost\n{row}")
        self.credit = {"25%": 1.5, "1,5": 0.5, None: 0}[cost]
        self.grade(None, self.course)

    def earned(self, student, lesson):
        total, attempt = super().earned(student, lesson), self.own(student, lesson)
        return total if isinstance(total, str) else total + self.credit * (attempt.score in (0, 1))


def play(new_term, terms):
    options = settings(
        max_examples=terms,
        stateful_step_count=16,
        derandomize=True,
        phases=[Phase.generate],  # Shrinking a whole term takes minutes.
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(new_term, settings=options)


@pytest.mark.parametrize("machine", [Term, TermWithRoster, TermWithMarkers])
@pytest.mark.parametrize(
    ("platform", "terms"),
    [("canvas", 2), *(pytest.param(name, 15, marks=pytest.mark.slow) for name in PLATFORMS)],
)
def test_terms(tiny_template, quick_grade, platform, terms, machine):
    play(lambda: machine(tiny_template, quick_grade, platform), terms)


@pytest.mark.parametrize("terms", [2, pytest.param(15, marks=pytest.mark.slow)])
@pytest.mark.parametrize("platform", ["canvas", "nbgrader"])
def test_terms_with_everything(tiny_course, quick_grade, platform, terms):
    template = tiny.name_a_mistake(tiny_course)
    play(lambda: TermWithEverything(template, quick_grade, platform), terms)
