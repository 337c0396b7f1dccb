"""What a reader sees of a lesson: the students' notebook, with the outputs of a correct run."""

import re
from typing import Any

from nbformat import v4

from evalkit.course import cells
from evalkit.course.cells import Cell, Notebook
from evalkit.course.repository import Repository
from evalkit.course.student_copy import for_students
from website import launch
from website.outputs import Outputs

_INTRODUCTION = (
    '<div class="lesson-start no-search"><p>You can answer the predictions and move any sliders on '
    "this page. To run the code and do the exercises, open the lesson as a notebook.</p>{}</div>"
)
_WRITE_HERE = '<p class="written-answer">In the notebook, you write your answer here.</p>'
_CAPTION = '<p class="output-note">With correct answers to the exercises above, this gives:</p>'
_WITHHELD = '<p class="output-note">The result depends on your own answers.</p>'
#: The section that the build adds to each lesson. It is about Jupyter's menus.
_HANDING_IN = "## Check, download, hand in"
_HEADING = re.compile(r"(?m)^[> ]*#+ ")


def notebook(lesson: str, master: Notebook, outputs: Outputs, repo: Repository | None) -> Notebook:
    """All text and code come from the students' copy. Only outputs come from the solution."""
    students = for_students(master, lesson)
    uses_answer = cells.answer_uses(master["cells"])
    shown, after_prediction = [], False
    for position, cell in enumerate(students["cells"]):
        if cell["cell_type"] == "markdown":
            shown += _prose(cell)
            after_prediction = after_prediction and not _HEADING.search(cell["source"])
        elif cell["cell_type"] == "code":
            results = _results(cell, outputs)
            if results and position in uses_answer:
                results = _results_of_answers(lesson, results)
            shown.append(_code(cell, results, after_prediction))
            after_prediction = cells.is_prediction(cell)
    title, _, opening = shown[0]["source"].partition("\n")
    introduction = _INTRODUCTION.format(launch.buttons(repo, lesson) if repo else "")
    shown[0]["source"] = f"{title}\n\n{introduction}\n\n{opening}"
    return v4.new_notebook(cells=shown, metadata=students["metadata"])


def _prose(cell: Cell) -> list[Cell]:
    if cells.role(cell) == "question" and cells.grading(cell)["solution"]:
        return [v4.new_markdown_cell(_WRITE_HERE)]
    text = cells.without_frames(cell["source"])
    return [] if text.startswith(_HANDING_IN) else [v4.new_markdown_cell(text)]


def _results(cell: Cell, outputs: Outputs) -> list[dict[str, Any]]:
    """Tasks show no output. Nor is stderr shown, because a warning can quote a solution's line."""
    if cells.role(cell) not in ("demo", "prose"):
        return []
    return [output for output in outputs[cell["id"]] if output.get("name") != "stderr"]


def _results_of_answers(lesson: str, results: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The prose discusses these results. Only in the project are they themselves the answer."""
    return [_html(_WITHHELD)] if lesson.endswith("-project") else [_html(_CAPTION), *results]


def _html(text: str) -> dict[str, Any]:
    return v4.new_output("display_data", {"text/html": text})


def _code(cell: Cell, results: list[dict[str, Any]], after_prediction: bool) -> Cell:
    """The section's next output after a prediction would give its answer, so it is folded."""
    tags = ["hide-output"] if after_prediction and results else []
    if cells.is_prediction(cell):
        tags = ["remove-input", "prediction"]
    shown = v4.new_code_cell(cell["source"], metadata={"tags": tags})
    shown["outputs"] = results
    return shown
