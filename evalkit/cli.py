"""The `evalkit` command. Only arguments are handled here; each command imports what it needs."""

import sys
import webbrowser
from dataclasses import fields
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option, echo
from typer.core import TyperGroup

from evalkit.course.errors import CourseError
from evalkit.grading.model import Limits


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except (CourseError, OSError) as error:
            echo(f"Error: {error}", err=True)
            raise typer.Exit(2) from None


app = typer.Typer(
    cls=_Commands,
    help="A notebook course on evaluating machine-learning models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


Course = Annotated[Path, Option(help="The course folder.")]
Lessons = Annotated[list[str] | None, Option(help="Numbers or names, such as 1,2,3. Default: all.")]
Work = Annotated[Path, Argument(help="The folder that you work in.")]
_STUDYING, _TEACHING = "Studying", "Teaching"


def _limit(what: str, default: float, most: float | None = None) -> Any:
    panel = "Limits, which the course remembers"
    return Option(min=1, max=most, help=f"{what}; at first {default}.", rich_help_panel=panel)


@app.callback()
def main() -> None:
    # jsonschema would spend over a second building this optional parser, which nothing here uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


@app.command(
    rich_help_panel=_STUDYING,
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)
def start(
    context: typer.Context,
    folder: Work = Path("work"),
    lab: Annotated[bool, Option(help="Open JupyterLab.")] = True,
) -> None:
    """Copy the lessons into a folder, never over your work, and open JupyterLab there.

    Options after the folder, such as --port=9000, go to JupyterLab.
    """
    from evalkit.course.start import copy_lessons, open_lab

    if folder.name.startswith("-"):
        raise typer.BadParameter(f"name the folder first, as in: evalkit start work {folder}")
    copied, kept = copy_lessons(folder)
    echo(f"{folder}: copied {copied} files, and kept {kept} that were there.")
    if lab:
        raise typer.Exit(open_lab(folder, context.args))


@app.command(rich_help_panel=_STUDYING)
def progress(
    folder: Annotated[Path | None, Argument(help="Default: ./work if it exists, or here.")] = None,
    lesson: Annotated[str | None, Option(help="Only this one; fail if it is incomplete.")] = None,
) -> None:
    """Run your saved notebooks afresh, and show what passes and what to do next."""
    from evalkit.grading.progress import progress

    default = Path("work") if Path("work").is_dir() else Path()
    standing = progress(folder or default, [lesson] if lesson else None)
    echo(standing)
    raise typer.Exit(bool(lesson) and not standing.complete)


@app.command(rich_help_panel=_TEACHING)
def init(
    folder: Annotated[Path, Argument(help="The course folder.")], lessons: Lessons = None
) -> None:
    """Make an nbgrader course folder, or bring its release and gradebook up to date."""
    from evalkit import content
    from evalkit.course.folder import opened

    with opened(folder, create=True, add=lessons):
        names = content.notebooks(folder / "source")
    echo(f"{folder} is ready, with: {', '.join(names)}.")
    echo(f"Students' notebooks are in {folder / 'release'}. Keep all else private.")


@app.command(rich_help_panel=_TEACHING)
def grade(
    course: Course,
    submissions: Annotated[
        Path | None, Argument(help="A folder or zip. Without one, only regrade what has changed.")
    ] = None,
    student: Annotated[str | None, Option(help="Whose it is, if it is one notebook.")] = None,
    jobs: Annotated[
        int | None, Option(min=1, help="Notebooks at once. Default: all cores.")
    ] = None,
    unconfined: Annotated[
        bool, Option("--unconfined", help="Run students' code with all your rights.")
    ] = False,
    cell_seconds: Annotated[float | None, _limit("Time for a cell", Limits.cell_seconds)] = None,
    memory_mb: Annotated[int | None, _limit("Memory for a notebook", Limits.memory_mb)] = None,
    output_mb: Annotated[float | None, _limit("Output kept of a cell", Limits.output_mb, 4)] = None,
    notebook_mb: Annotated[float | None, _limit("Size of a notebook", Limits.notebook_mb)] = None,
    zip_mb: Annotated[float | None, _limit("Size of an unpacked zip", Limits.zip_mb)] = None,
    zip_entries: Annotated[int | None, _limit("Entries in a zip", Limits.zip_entries)] = None,
) -> None:
    """Grade a class: scores, feedback pages and a report, in the course folder."""
    from evalkit.grading.grade import grade

    given = cell_seconds, memory_mb, output_mb, notebook_mb, zip_mb, zip_entries
    limits = {f.name: v for f, v in zip(fields(Limits), given, strict=True) if v is not None}
    summary = grade(
        submissions, course, student=student, jobs=jobs, limits=limits, confined=not unconfined
    )
    echo("\n".join(summary))


@app.command(rich_help_panel=_TEACHING)
def marks(
    course: Course,
    workbook: Annotated[Path | None, Option(help="Default: marks.xlsx in the course.")] = None,
) -> None:
    """Write a workbook of the written answers; run it again to take in your marks."""
    from evalkit.grading.handback import marks

    echo("\n".join(marks(course, workbook)))


@app.command(rich_help_panel=_TEACHING)
def export(
    course: Course,
    lesson: Annotated[str, Option(help="Its number or name.")],
    gradebook: Annotated[Path, Option(help="The file that the platform exported.")],
    out: Annotated[Path, Option(help="Where to write the filled-in copy.")],
    column: Annotated[str | None, Option(help="The column, if its title is unlike.")] = None,
    points: Annotated[float | None, Option(help="What the column is out of.")] = None,
) -> None:
    """Fill in a Canvas, Moodle, Blackboard or Brightspace gradebook, and zip the feedback."""
    from evalkit.grading.handback import export

    echo("\n".join(export(course, lesson, gradebook, out, column, points)))


@app.command(rich_help_panel=_TEACHING)
def demo(
    folder: Annotated[Path, Argument(help="A new folder.")],
    browser: Annotated[bool, Option(help="Open the report.")] = True,
) -> None:
    """Make a synthetic class, grade it, and open the report."""
    from evalkit.grading.demo import COURSE, demo

    echo("\n".join(demo(folder)))
    if browser:
        webbrowser.open((folder / COURSE / "report.html").resolve().as_uri())


@app.command(rich_help_panel=_TEACHING)
def release(
    folder: Annotated[Path, Argument(help="A new folder, or an earlier release.")],
    lessons: Lessons = None,
    repo: Annotated[str | None, Option(help="Its public address, for the Binder badge.")] = None,
    course: Annotated[Path | None, Option(help="Take the lessons from this course.")] = None,
) -> None:
    """Write a repository for your students, without solutions, rubrics or seed."""
    from evalkit.course.release import release

    echo("\n".join(release(folder, lessons, repo, course).summary()))


@app.command(rich_help_panel="Writing lessons")
def build(
    lessons: Annotated[list[str] | None, Argument(help="Numbers or names. Default: all.")] = None,
    check: Annotated[bool, Option("--check", help="Write nothing; fail on drift.")] = False,
    preview: Annotated[Path | None, Option(help="Also write text and figures here.")] = None,
) -> None:
    """Make the student and solution notebooks from the masters in ./solutions."""
    from evalkit.course import build as builder

    if check:
        if stale := builder.drift(Path(), lessons):
            echo("\n".join(f"Out of date: {path}" for path in stale) + "\nRun `evalkit build`.")
            raise typer.Exit(1)
        echo("The notebooks match their masters.")
        return
    for name, notebook in builder.build(Path(), lessons):
        echo(f"Built {name}")
        if preview:
            echo(f"  preview: {builder.write_preview(name, notebook, preview)}")
