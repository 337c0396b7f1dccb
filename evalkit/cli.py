"""The `evalkit` command. Only arguments are handled here; each command imports what it needs."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option, echo
from typer.core import TyperGroup

from evalkit.course.errors import CourseError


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


@app.callback()
def main() -> None:
    pass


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
