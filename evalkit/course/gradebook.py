"""nbgrader's gradebook: opening it, and keeping it in step with a lesson's source notebook.

evalkit keeps tables of its own in the same file, so that one transaction covers a submission's
scores and the record of how they came about. nbgrader ignores these tables.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sql
from nbgrader import api, dbutil, utils
from sqlalchemy.orm import Session

from evalkit.course import cells
from evalkit.course.cells import Notebook
from evalkit.course.errors import CourseError

COURSE_ID = "evalkit"
FORMAT = 1

_schema = sql.MetaData()
SETTINGS = sql.Table(
    "evalkit_setting",
    _schema,
    sql.Column("key", sql.Text, primary_key=True),
    sql.Column("value", sql.Text, nullable=False),
)
RECORDS = sql.Table(
    "evalkit_record",
    _schema,
    sql.Column("student", sql.Text, primary_key=True),
    sql.Column("lesson", sql.Text, primary_key=True),
    sql.Column("record", sql.Text, nullable=False),
)
#: Marks and comments whose answer or task is gone.
OLD_MARKS = sql.Table(
    "evalkit_old_mark",
    _schema,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("student", sql.Text, nullable=False),
    sql.Column("lesson", sql.Text, nullable=False),
    sql.Column("task", sql.Text, nullable=False),
    sql.Column("points", sql.Float),
    sql.Column("comment", sql.Text),
    sql.Column("answer", sql.Text),
)


@contextmanager
def opened(path: Path) -> Iterator[Session]:
    """A session on the gradebook, which is created if need be. The caller commits."""
    engine = sql.create_engine(
        sql.URL.create("sqlite", database=str(path)), connect_args={"timeout": 60}
    )
    try:
        with Session(engine) as db:
            if not sql.inspect(engine).has_table(SETTINGS.name) or not setting(db, "format"):
                _create(db)
            if int(setting(db, "format") or 0) > FORMAT:
                raise CourseError(f"{path} was written by a later evalkit. Upgrade this one.")
            yield db
    except sql.exc.DatabaseError as error:
        raise CourseError(f"Cannot use the gradebook {path}: {error.orig}.") from error
    finally:
        engine.dispose()


def _create(db: Session) -> None:
    # nbgrader would do this itself, but by running an `alembic` that has to be on the PATH.
    from alembic.migration import MigrationContext
    from alembic.script import ScriptDirectory

    connection = db.connection()
    for schema in (api.Base.metadata, _schema):
        schema.create_all(connection)
    context = MigrationContext.configure(connection)
    if context.get_current_revision() is None:
        context.stamp(ScriptDirectory(dbutil.ALEMBIC_DIR), "head")
    db.merge(api.Course(id=COURSE_ID))
    remember(db, "format", str(FORMAT))
    db.commit()


def setting(db: Session, key: str) -> str | None:
    return db.scalar(sql.select(SETTINGS.c.value).where(SETTINGS.c.key == key))


def remember(db: Session, key: str, value: str) -> None:
    db.execute(SETTINGS.insert().prefix_with("OR REPLACE").values(key=key, value=value))


def find_notebook(db: Session, lesson: str) -> Any:
    query = db.query(api.Notebook).join(api.Notebook.assignment)
    return query.filter(api.Assignment.name == lesson, api.Notebook.name == lesson).one_or_none()


def register(db: Session, lesson: str, blank: Notebook) -> None:
    """Record a lesson's cells. Unlike nbgrader's own step, this works after collection too."""
    notebook = find_notebook(db, lesson)
    if notebook is None:
        assignment = db.query(api.Assignment).filter_by(name=lesson).one_or_none()
        assignment = assignment or api.Assignment(lesson, course_id=COURSE_ID)
        notebook = api.Notebook(name=lesson, assignment=assignment)
        db.add(notebook)
    notebook.kernelspec = json.dumps(blank["metadata"].get("kernelspec", {}))
    old = {(type(c), c.name): c for c in (*notebook._base_cells, *notebook.source_cells)}
    for cell in blank["cells"]:
        for kind, values in _rows(cell):
            name = cells.grading(cell)["grade_id"]
            row = old.pop((kind, name), None) or kind(name=name, notebook=notebook)
            db.add(row)
            for key, value in values.items():
                setattr(row, key, value)
    for row in old.values():
        _remove(db, lesson, row)


def _rows(cell: Any) -> Iterator[tuple[Any, dict[str, Any]]]:
    meta = cells.grading(cell)
    graded = {"max_score": float(meta.get("points", 0)), "cell_type": cell.cell_type}
    if utils.is_grade(cell):
        yield api.GradeCell, graded
    if utils.is_task(cell):
        yield api.TaskCell, graded
    if utils.is_solution(cell):
        yield api.SolutionCell, {}
    if "checksum" in meta:
        source = {"cell_type": cell.cell_type, "source": cell.source, "checksum": meta["checksum"]}
        yield api.SourceCell, {**source, "locked": utils.is_locked(cell)}


def _remove(db: Session, lesson: str, cell: Any) -> None:
    for entry in (*(getattr(cell, "grades", None) or ()), *(getattr(cell, "comments", None) or ())):
        points = getattr(entry, "manual_score", None)
        comment = getattr(entry, "manual_comment", None)
        if points is not None or comment:
            mark = {"task": cell.name, "points": points, "comment": comment}
            db.execute(OLD_MARKS.insert().values(student=entry.student.id, lesson=lesson, **mark))
        db.delete(entry)
    db.delete(cell)
