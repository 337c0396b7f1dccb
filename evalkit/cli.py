"""The `evalkit` command. Only arguments are handled here; each command imports what it needs."""

import gc
import io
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
    def main(self, *arguments: Any, **options: Any) -> Any:
        # On Windows a pipe has a legacy encoding, which lacks ✓ and the letters of many names.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        return super().main(*arguments, **options)

    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except (CourseError, OSError) as error:
            echo(f"Error: {error}", err=True)
            raise typer.Exit(2) from None
        except KeyboardInterrupt:
            echo("Interrupted. Nothing is lost: run the command again to finish it.", err=True)
            raise typer.Exit(130) from None


app = typer.Typer(
    cls=_Commands,
    help="A notebook course on evaluating machine-learning models.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


Course = Annotated[Path, Option(help="The course folder.")]
Lessons = Annotated[list[str] | None, Option(help="Numbers or names, such as 1,2,3. Default: all.")]
_STUDYING, _TEACHING = "Studying", "Teaching"
_WORK = "work"


def _limit(what: str, default: float, most: float | None = None) -> Any:
    panel = "Limits, which the course remembers"
    return Option(min=1, max=most, help=f"{what}; at first {default}.", rich_help_panel=panel)


@app.callback()
def main() -> None:
    # jsonschema would spend over a second building this optional parser, which nothing here uses.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # A term's record is many small objects and no cycles, which the collector would scan in vain.
    gc.set_threshold(200_000)


@app.command(
    rich_help_panel=_STUDYING,
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
)
def start(
    context: typer.Context,
    folder: Annotated[str, Argument(help="The folder that you work in.")] = _WORK,
    lab: Annotated[bool, Option(help="Open JupyterLab.")] = True,
    assignment_list: Annotated[
        bool, Option("--assignment-list", help="Show nbgrader's list, if your class uses it.")
    ] = False,
) -> None:
    """Copy the lessons into a folder, never over your work, and open JupyterLab there.

    Other options, such as --port=9000, go to JupyterLab.
    """
    from evalkit.course.start import copy_lessons, open_lab, update_notice

    options = context.args
    if folder.startswith("-"):  # The parser takes the first unknown option for the folder.
        folder, options = _WORK, [folder, *options]
        if word := next((word for word in options if not word.startswith("-")), None):
            raise typer.BadParameter(
                f"{word} could be the folder or an option's value. "
                "Name the folder first, as in: evalkit start work --port 9000"
            )
    copied, kept = copy_lessons(Path(folder))
    echo(f"{folder}: copied {copied} files, and kept {kept} that were there.")
    if notice := update_notice(Path(folder)):
        echo(notice)
    if lab:
        raise typer.Exit(open_lab(Path(folder), options, assignment_list=assignment_list))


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


@app.command(rich_help_panel=_STUDYING)
def update(
    folder: Annotated[
        Path | None,
        Argument(help="A working folder or a course. Default: ./work if it exists, or here."),
    ] = None,
    lessons: Annotated[
        list[str] | None,
        Option(help="Only these, such as 1,3. In a course, even if they have submissions."),
    ] = None,
) -> None:
    """Get the lessons' new versions, and keep your answers, notes and edits."""
    from evalkit.course.paths import Course

    folder = folder or (Path("work") if Path("work").is_dir() else Path())
    if Course(folder).exists:
        from evalkit.grading.update import update_course

        echo("\n".join(update_course(folder, lessons)))
    else:
        from evalkit.course.update.workspace import update_folder

        echo("\n".join(update_folder(folder, lessons)))


@app.command(rich_help_panel=_TEACHING)
def init(
    folder: Annotated[Path, Argument(help="The course folder.")],
    lessons: Lessons = None,
    earlier: Annotated[
        Path | None, Option("--from", help="Start from this course's lessons and exercises.")
    ] = None,
) -> None:
    """Make an nbgrader course folder, or bring its release and gradebook up to date."""
    from evalkit.course import handouts, own_lessons
    from evalkit.grading.session import opened

    if earlier is not None:
        from evalkit.grading.next_year import start_from

        echo("\n".join(start_from(earlier, folder, lessons)))
    with opened(folder, create=True, add=None if earlier else lessons) as session:
        lines = [f"{folder} is ready, with: {', '.join(session.lessons)}."]
        for name in session.lessons:
            notebooks = session.course.source(name), session.course.release(name)
            lines += handouts.choose(*notebooks).summary()
    echo("\n".join([line for line in session.messages if line not in lines] + lines))
    echo(f"Students' notebooks are in {folder / 'release'}. Keep all else private.")
    if own := own_lessons.among(session.lessons):
        echo(f"It has your own {', '.join(own)} too. Do not share an exam before its time.")


def _who(help: str, metavar: str = "ID") -> Any:
    return Option(help=help, metavar=metavar, rich_help_panel="Students, by id, login or name")


@app.command(rich_help_panel=_TEACHING)
def roster(
    course: Course,
    file: Annotated[
        Path | None, Argument(help="A platform's gradebook, or a table with the columns id,name.")
    ] = None,
    merge: Annotated[
        tuple[str, str] | None, _who("They are one student, who keeps the second id.", "ID ID")
    ] = None,
    unmerge: Annotated[str | None, _who("Make this id a student of its own again.")] = None,
    withdraw: Annotated[str | None, _who("Leave them out of the grades; keep their work.")] = None,
    enrol: Annotated[str | None, _who("Add a stranger, or take back a withdrawal.")] = None,
    pair: Annotated[
        tuple[str, str] | None, _who("The first one's notebook counts for both.", "ID ID")
    ] = None,
    unpair: Annotated[str | None, _who("Their own work counts again.")] = None,
    erase: Annotated[str | None, _who("Delete them from every file, for good.")] = None,
    lesson: Annotated[
        str | None, Option(help="For --pair and --unpair: a lesson, or several, such as 3,4.")
    ] = None,
    yes: Annotated[bool, Option("--yes", help="Do not ask for confirmation.")] = False,
) -> None:
    """Give the course its list of students, change one student, or print the list."""
    from evalkit.grading.roster import roster

    def confirm(question: str, word: str) -> bool:
        echo(question)
        return yes or typer.prompt(f"To go on, type {word}", "", show_default=False) == word

    decisions = {"merge": merge, "unmerge": unmerge, "withdraw": withdraw, "enrol": enrol}
    decisions |= {"pair": pair, "unpair": unpair, "erase": erase}
    echo("\n".join(roster(course, file, lesson=lesson, confirm=confirm, **decisions)))


@app.command(rich_help_panel=_TEACHING)
def grade(
    course: Course,
    submissions: Annotated[
        Path | None, Argument(help="A folder or zip. Without one, only regrade what has changed.")
    ] = None,
    lesson: Annotated[
        str | None, Option(help="The lesson that the download is for, or the one to regrade.")
    ] = None,
    student: Annotated[
        str | None, Option(help="Whose work it is. It then counts in place of their other files.")
    ] = None,
    platform: Annotated[
        str | None, Option(help="Where the download is from, such as canvas, or plain.")
    ] = None,
    regrade: Annotated[
        bool, Option("--regrade", help="Run the notebooks again, even if nothing has changed.")
    ] = False,
    jobs: Annotated[
        int | None, Option(min=1, help="Most notebooks at once. Default: enough to use all cores.")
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
        submissions,
        course,
        student=student,
        lesson=lesson,
        platform=platform,
        regrade=regrade,
        jobs=jobs,
        limits=limits,
        confined=not unconfined,
    )
    echo("\n".join(summary))


@app.command(rich_help_panel=_TEACHING)
def marks(
    course: Course,
    lesson: Annotated[
        str | None, Option(help="Only this lesson, in a workbook of its own.")
    ] = None,
    unmarked: Annotated[
        bool, Option("--unmarked", help="Only the answers that need a mark.")
    ] = False,
    markers: Annotated[
        list[str] | None,
        Option(help="Such as ana,ben. Each gets a workbook of questions, without students' names."),
    ] = None,
    workbook: Annotated[
        list[Path] | None, Option(help="A workbook to read and update, such as one sent back.")
    ] = None,
    by: Annotated[str | None, Option(help="Who marked, if the workbook was not theirs.")] = None,
    show_rubric: Annotated[
        bool | None,
        Option(
            "--show-rubric/--hide-rubric",
            help="Whether this lesson's feedback shows the text of rubric lines that were not met.",
        ),
    ] = None,
) -> None:
    """Write a workbook of the written answers; run it again to take in your marks."""
    from evalkit.grading.marks import marks

    echo("\n".join(marks(course, workbook, lesson, unmarked, markers, by, show_rubric)))


@app.command(rich_help_panel=_TEACHING)
def due(
    course: Course,
    when: Annotated[
        str | None, Argument(help='Such as "2026-10-01 23:59", or none. Without it, only list.')
    ] = None,
    lesson: Annotated[str | None, Option(help="Its number or name.")] = None,
    student: Annotated[str | None, Option(help="Give this student an extension.")] = None,
    timezone: Annotated[
        str | None, Option(help="Yours, such as Europe/Berlin. The course remembers it.")
    ] = None,
) -> None:
    """Set a due date or an extension. Lateness is then given in hours, and costs nothing."""
    from evalkit.grading.due import due

    echo("\n".join(due(course, when, lesson, student, timezone)))


@app.command(rich_help_panel=_TEACHING)
def accept(
    course: Course,
    lesson: Annotated[str, Option(help="Its number or name.")],
    student: Annotated[str, Option(help="Their id, login or name.")],
) -> None:
    """Settle a review: let the tests' score stand, or go on without an unusable file."""
    from evalkit.grading.accept import accept

    echo("\n".join(accept(course, lesson, student)))


@app.command(rich_help_panel=_TEACHING)
def export(
    course: Course,
    gradebook: Annotated[Path, Option(help="The file that the platform exported.")],
    out: Annotated[Path, Option(help="Where to write the filled-in copy.")],
    lesson: Annotated[
        str | None, Option(help="Numbers or names, such as 1,2,3. Default: all that have work.")
    ] = None,
    column: Annotated[
        list[str] | None, Option(help="The column, if its title is unlike. Once for each lesson.")
    ] = None,
    points: Annotated[float | None, Option(help="What the column is out of.")] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Also replace grades that were changed on the platform.")
    ] = False,
) -> None:
    """Fill in a Canvas, Moodle, Blackboard or Brightspace gradebook, and zip the feedback."""
    from evalkit.grading.export import export

    echo("\n".join(export(course, lesson, gradebook, out, column, points, overwrite)))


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
    lessons: Annotated[
        list[str] | None,
        Option(help="Such as 1,2,3. Default: all of evalkit's. For your own, give the full name."),
    ] = None,
    repo: Annotated[str | None, Option(help="Its public address, for Binder and Colab.")] = None,
    course: Annotated[Path | None, Option(help="Take the lessons from this course.")] = None,
) -> None:
    """Write a repository for your students, without solutions, rubrics or seed."""
    from evalkit.course.release import release

    if course is None:
        echo("\n".join(release(folder, lessons, repo).summary()))
        return
    from evalkit.grading.release import release_course

    echo("\n".join(release_course(course, folder, lessons, repo)))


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
