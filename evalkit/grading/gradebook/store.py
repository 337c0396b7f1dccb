"""Results in the gradebook: scores in nbgrader's tables, and beside them how they came about."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sql
from nbgrader import api
from sqlalchemy.orm import Session

from evalkit.course import gradebook
from evalkit.course.gradebook import OLD_MARKS, RECORDS
from evalkit.grading.lesson import Lesson, normalise_whitespace
from evalkit.grading.model import Item, Mark, Result, Status, Student

#: The "lesson" of a file that nothing ties to one.
UNKNOWN = "unknown"
Key = tuple[str, str]


@dataclass
class Record:
    """One student's current submission for one lesson."""

    student: Student
    lesson: str
    #: Kept files, relative to the course: the notebook, and by name what it needs beside it.
    notebook: str = ""
    companions: dict[str, str] = field(default_factory=dict)
    #: Where it came from, and what tells it and the files that it replaced from any other.
    source: str = ""
    token: str = ""
    replaced: list[str] = field(default_factory=list)
    attempt: list[int] = field(default_factory=list)
    submitted: str = ""
    late: bool = False
    return_name: str = ""
    file_notes: list[str] = field(default_factory=list)
    #: Why it needs review. `items` then still holds the answers that any marks were given for.
    problem: str = ""
    #: A digest of the notebook and of all else that its scores depend on.
    graded_as: str = ""
    items: list[Item] = field(default_factory=list)
    run_notes: list[str] = field(default_factory=list)

    @property
    def key(self) -> Key:
        return self.student.id, self.lesson


def _dump(record: Record) -> str:
    return json.dumps(record, default=vars)


def _load(text: str) -> Record:
    fields = json.loads(text)
    fields.update(student=Student(**fields["student"]), items=[Item(**i) for i in fields["items"]])
    return Record(**fields)


def _comment_cell(lesson: Lesson, item_name: str) -> str:
    """nbgrader hangs an exercise's comment on its answer cell, and its points on the test."""
    task = next((task for task in lesson.tasks if task.name == item_name), None)
    return item_name if task is None or task.answer is None else lesson.grade_id(task.answer)


class Store:
    """Reads and writes in the given session, and commits only in `commit`."""

    def __init__(self, db: Session, lessons: Mapping[str, Lesson]) -> None:
        self.db, self.lessons = db, lessons
        self.students = set(db.scalars(sql.select(api.Student.id)))
        stored = (_load(text) for text in db.scalars(sql.select(RECORDS.c.record)))
        # `nbgrader db student remove` takes a student out of the results too.
        self.records = {r.key: r for r in stored if r.student.id in self.students}
        self._layouts: dict[str, tuple[str, str, dict[str, str], dict[str, str]]] = {}
        notebooks, submissions = api.SubmittedNotebook, api.SubmittedAssignment
        query = sql.select(submissions.student_id, api.Notebook.name, notebooks.id)
        query = query.join_from(notebooks, submissions).join(api.Notebook)
        self.submissions: dict[Key, str] = {(s, n): i for s, n, i in db.execute(query)}

    def commit(self) -> None:
        self.db.commit()

    def layout(self, lesson: str) -> tuple[str, str, dict[str, str], dict[str, str]]:
        """The ids of a lesson's assignment, notebook, graded cells and commented cells."""
        if lesson not in self._layouts:
            notebook = gradebook.find_notebook(self.db, lesson)
            graded = {cell.name: cell.id for cell in notebook.grade_cells + notebook.task_cells}
            commented = {c.name: c.id for c in notebook.solution_cells + notebook.task_cells}
            self._layouts[lesson] = notebook.assignment_id, notebook.id, graded, commented
        return self._layouts[lesson]

    def _insert(self, model: Any, rows: list[dict[str, Any]], on_conflict: str = "ABORT") -> None:
        if rows:
            table = getattr(model, "__table__", model)
            self.db.execute(table.insert().prefix_with(f"OR {on_conflict}"), rows)

    def save(self, records: Iterable[Record], earlier: Mapping[Key, dict[str, str]]) -> None:
        """`earlier` gives the answers, by task, that any existing marks were given for."""
        rows: dict[Any, list[dict[str, Any]]] = defaultdict(list)
        for record in records:
            student = record.student
            if student.id not in self.students:
                self.students.add(student.id)
                rows[api.Student].append({"id": student.id, "last_name": student.name or None})
            if record.problem:
                self._update_notebook(record.key, flagged=True)
            elif record.key in earlier:
                self._score(record, earlier[record.key], rows)
            rows[RECORDS].append(
                {"student": student.id, "lesson": record.lesson, "record": _dump(record)}
            )
            self.records[record.key] = record
        for model, values in rows.items():
            self._insert(model, values, "REPLACE" if model is RECORDS else "ABORT")

    def forget(self, key: Key) -> None:
        if self.records.pop(key, None):
            mine = (RECORDS.c.student == key[0]) & (RECORDS.c.lesson == key[1])
            self.db.execute(RECORDS.delete().where(mine))

    def _update_notebook(self, key: Key, **values: Any) -> None:
        if key in self.submissions:
            self.db.query(api.SubmittedNotebook).filter_by(id=self.submissions[key]).update(values)

    def _score(self, record: Record, earlier: dict[str, str], rows: dict[Any, list[Any]]) -> None:
        assignment, notebook, graded, commented = self.layout(record.lesson)
        when = datetime.fromisoformat(record.submitted) if record.submitted else None
        grades, comments = {}, {}
        is_new = record.key not in self.submissions
        submitted = self.submissions.setdefault(record.key, api.new_uuid())
        if is_new:
            parent = api.new_uuid()
            owner = {"assignment_id": assignment, "student_id": record.student.id}
            rows[api.SubmittedAssignment].append({"id": parent, "timestamp": when, **owner})
            rows[api.SubmittedNotebook].append(
                {"id": submitted, "assignment_id": parent, "notebook_id": notebook}
            )
            rows[api.Comment] += [
                {"notebook_id": submitted, "cell_id": c} for c in commented.values()
            ]
        else:
            existing = self.db.get(api.SubmittedNotebook, submitted)
            assert existing is not None
            existing.assignment.timestamp = when or existing.assignment.timestamp
            if (old := self.records.get(record.key)) and old.problem:
                existing.flagged = False
            grades = self._entries(api.Grade, submitted, graded)
            comments = self._entries(api.Comment, submitted, commented)
            for name in commented.keys() - comments.keys():
                comments[name] = api.Comment(notebook_id=submitted, cell_id=commented[name])
                self.db.add(comments[name])
            # The marks of a task that was taken out of the lesson were put on record without text.
            for task in earlier.keys() - grades.keys():
                bare = _old_marks(record.key, task) & OLD_MARKS.c.answer.is_(None)
                self.db.execute(OLD_MARKS.update().where(bare).values(answer=earlier[task]))
        for item in record.items:
            values: dict[str, Any] = {"notebook_id": submitted, "cell_id": graded[item.name]}
            values |= {"auto_score": item.score, "needs_manual_grade": item.score is None}
            if is_new:
                rows[api.Grade].append(values)
                continue
            changed = normalise_whitespace(
                earlier.get(item.name, item.answer)
            ) != normalise_whitespace(item.answer)
            comment = comments.get(_comment_cell(self.lessons[record.lesson], item.name))
            if (grade := grades.get(item.name)) is None:
                self.db.add(grade := api.Grade(**values))
            elif changed:
                self._withdraw(record.key, item.name, earlier[item.name], grade, comment)
            if changed or item.name not in grades:
                self._reinstate(record.key, item, grade, comment)
            grade.auto_score = item.score
            grade.needs_manual_grade = item.score is None and grade.manual_score is None

    def _entries(self, model: Any, submitted: str, cells: dict[str, str]) -> dict[str, Any]:
        names = {cell: name for name, cell in cells.items()}
        # Naming the cells lets SQLite use nbgrader's only index, on (cell, notebook).
        query = self.db.query(model).filter(
            model.cell_id.in_(names), model.notebook_id == submitted
        )
        return {names[entry.cell_id]: entry for entry in query}

    def _withdraw(self, key: Key, task: str, answer: str, grade: Any, comment: Any) -> None:
        """Put a mark on record, because the answer that it was given for has changed."""
        text = comment and comment.manual_comment
        if grade.manual_score is not None or grade.extra_credit or text:
            by_hand = grade.manual_score is not None or grade.extra_credit
            points = _points(grade) if by_hand else None
            mark = {"task": task, "points": points, "comment": text, "answer": answer}
            self._insert(OLD_MARKS, [{"student": key[0], "lesson": key[1], **mark}])
        grade.manual_score = grade.extra_credit = None
        if comment:
            comment.manual_comment = comment.auto_comment = None

    def _reinstate(self, key: Key, item: Item, grade: Any, comment: Any) -> None:
        """Take back from the record a mark that was given for this very answer."""
        on_record = sql.select(OLD_MARKS).where(_old_marks(key, item.name)).order_by(OLD_MARKS.c.id)
        for old in self.db.execute(on_record).all():
            if old.answer is not None and normalise_whitespace(old.answer) == normalise_whitespace(
                item.answer
            ):
                if old.points is not None:
                    grade.manual_score = old.points
                if old.comment and comment:
                    comment.manual_comment = old.comment
                self.db.execute(OLD_MARKS.delete().where(OLD_MARKS.c.id == old.id))

    def apply(self, marks: Iterable[Mark]) -> None:
        for mark in marks:
            _, _, graded, commented = self.layout(mark.lesson)
            submitted = self.submissions[mark.student, mark.lesson]
            grade = self._entries(api.Grade, submitted, graded)[mark.question]
            if mark.points != _points(grade):
                grade.manual_score, grade.extra_credit = mark.points, None
                grade.needs_manual_grade = mark.points is None and grade.auto_score is None
            comment = self._entries(api.Comment, submitted, commented)[mark.question]
            comment.manual_comment = mark.comment or None

    def results(self) -> list[Result]:
        """Every student's result on each lesson that anyone has handed in, with current marks."""
        columns = api.Grade.auto_score, api.Grade.manual_score, api.Grade.extra_credit
        query = sql.select(api.Grade.notebook_id, api.BaseCell.name, *columns).join(api.Grade.cell)
        grades = {(row[0], row[1]): row for row in self.db.execute(query)}
        said = sql.select(api.Comment.notebook_id, api.BaseCell.name, api.Comment.manual_comment)
        said = said.join(api.Comment.cell).where(api.Comment.manual_comment.is_not(None))
        comments = {(notebook, name): text for notebook, name, text in self.db.execute(said)}
        withdrawn: dict[Key, dict[str, float | None]] = defaultdict(dict)
        for old in self.db.execute(sql.select(OLD_MARKS).order_by(OLD_MARKS.c.id)):
            withdrawn[old.student, old.lesson][old.task] = old.points
        people = {name: Student(name) for name in self.students}
        people |= {
            r.student.id: Student(r.student.id, r.student.name) for r in self.records.values()
        }
        results = []
        for name in sorted({name for _, name in (*self.records, *self.submissions)}):
            if name in self.lessons:
                lesson = self.lessons[name]
                maxima = lesson.points("exercise"), lesson.points("exercise", "question")
                for _, student in sorted(people.items()):
                    result = Result(student, name, "missing", *maxima)
                    self._fill(result, grades, comments, withdrawn[student.id, name])
                    results.append(result)
        return results + [
            Result(record.student, UNKNOWN, "needs-review", 0, 0, notes=[record.problem])
            for record in self.records.values()
            if record.lesson == UNKNOWN
        ]

    def _fill(
        self,
        result: Result,
        grades: dict[Key, Any],
        comments: dict[Key, str],
        withdrawn: dict[str, float | None],
    ) -> None:
        key, lesson = (result.student.id, result.lesson), self.lessons[result.lesson]
        record, submitted = self.records.get(key), self.submissions.get(key, "")
        if record is None:
            if submitted:
                result.status = "needs-review"
                result.notes = ["Only nbgrader has graded this. Run `evalkit grade` on submitted/."]
            return
        result.student, result.late = record.student, record.late
        result.return_name, result.notes = record.return_name, list(record.file_notes)
        current = [(task.name, task.points) for task in lesson.tasks]
        scored = [(i.name, i.max) if (submitted, i.name) in grades else None for i in record.items]
        if not (submitted or record.problem):  # Removed with nbgrader's own commands.
            return
        if record.problem or scored != current:
            result.status = "needs-review"
            result.notes.insert(0, record.problem or "The lesson has changed. Run `evalkit grade`.")
            return
        result.notes += record.run_notes
        for item in record.items:
            grade = grades[submitted, item.name]
            comment = comments.get((submitted, _comment_cell(lesson, item.name)), "")
            score = _points(grade)
            if (grade.manual_score or 0) > item.max:
                score = None
                result.notes.append(f"{item.title}: its mark is above the maximum; mark it again.")
            elif item.name in withdrawn and grade.manual_score is None:
                was = withdrawn[item.name]
                before = "a comment" if was is None else f"a mark of {was:g}"
                result.notes.append(f"{item.title}: changed after it was given {before}.")
            result.items.append(replace(item, score=score, comment=comment))
        status: Status = "needs-marking" if any(i.score is None for i in result.items) else "graded"
        result.status = status


def _old_marks(key: Key, task: str) -> Any:
    columns = OLD_MARKS.c
    return (columns.student == key[0]) & (columns.lesson == key[1]) & (columns.task == task)


def _points(grade: Any) -> float | None:
    """As nbgrader counts them, except that no mark is None and not 0."""
    base = grade.auto_score if grade.manual_score is None else grade.manual_score
    return None if base is None else base + (grade.extra_credit or 0)
