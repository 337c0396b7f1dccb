"""A Sphinx extension: how formulas, docstrings, tasks and predictions are marked up."""

import re
from typing import Any

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.application import Sphinx
from sphinx.writers.html5 import HTML5Translator

from evalkit.course.cells import TASK_HEADING

#: An example, a piece of code, or a character that is markup in reStructuredText.
_IN_DOCSTRING = re.compile(r"(?m)^ *>>> .*(?:\n.+)*|`[^`]*`|(?P<markup>[|*\\]|_\b)")
_OPERATOR = re.compile(r"<mi>(log|ln|exp|&#x000B1;)</mi>")
_AFTER_THE_THEME = 900


def setup(app: Sphinx) -> None:
    app.add_html_math_renderer("mathml", (_inline_formula, None), (_block_formula, None))
    app.connect("doctree-read", _add_classes)
    app.connect("doctree-read", _keep_punctuation_with_formulas)
    app.connect("autodoc-process-docstring", _escape_docstring)
    app.connect("autodoc-skip-member", _skip_tuple_fields)
    app.connect("html-page-context", _give_captions_a_level, priority=_AFTER_THE_THEME)


def _inline_formula(writer: HTML5Translator, formula: nodes.math) -> None:
    writer.body.append(_mathml(formula.astext(), "inline"))
    raise nodes.SkipNode


def _block_formula(writer: HTML5Translator, formula: nodes.math_block) -> None:
    parts = (_mathml(part, "block") for part in _side_by_side(formula.astext()))
    writer.body.append(f'<div class="formulas">{"".join(parts)}</div>')
    raise nodes.SkipNode


def _mathml(latex: str, display: str) -> str:
    """The converter marks these operators as variables, which a browser draws with no space."""
    return _OPERATOR.sub(
        r'<mo lspace="0.17em" rspace="0.17em">\1</mo>', convert(latex, display=display)
    )


def _side_by_side(latex: str) -> list[str]:
    """The formulas that share a line. On a phone, each can then have a line of its own."""
    parts = latex.split(r"\qquad")
    pairs = [("{", "}"), (r"\left", r"\right"), (r"\begin", r"\end")]
    are_whole = all(p.strip() and p.count(a) == p.count(b) for p in parts for a, b in pairs)
    return parts if are_whole else [latex]


def _keep_punctuation_with_formulas(app: Sphinx, page: nodes.document) -> None:
    """A browser may break the line on either side of a formula, even after an opening bracket."""
    for formula in list(page.findall(nodes.math)):
        line, unbroken = formula.parent, nodes.inline(classes=["unbroken"])
        place = line.index(formula)
        line[place] = unbroken
        if place and isinstance(before := line[place - 1], nodes.Text):
            line[place - 1] = nodes.Text(rest := before.rstrip("(["))
            unbroken += nodes.Text(before[len(rest) :])
        unbroken += formula
        if place + 1 < len(line) and isinstance(after := line[place + 1], nodes.Text):
            line[place + 1] = nodes.Text(rest := after.lstrip(")].,:;?"))
            unbroken += nodes.Text(after.removesuffix(rest))


def _escape_docstring(
    app: Sphinx, kind: str, name: str, item: object, options: object, lines: list[str]
) -> None:
    """The docstrings are plain text, in which |y − ŷ| is an absolute value."""
    text = _IN_DOCSTRING.sub(lambda m: "\\" * bool(m["markup"]) + m[0], "\n".join(lines))
    lines[:] = text.split("\n")


def _skip_tuple_fields(
    app: Sphinx, kind: str, name: str, item: object, skip: bool, options: object
) -> bool:
    """Python gives each field of a named tuple a docstring that says nothing."""
    return skip or str(item.__doc__).startswith("Alias for field number")


def _add_classes(app: Sphinx, page: nodes.document) -> None:
    for section in page.findall(nodes.section):
        if task := TASK_HEADING.match(f"# {section[0].astext()}"):
            has_points = float(task["points"].replace(",", "."))
            section["classes"].append("task" if has_points else "optional-task")
    for paragraph in page.findall(nodes.paragraph):
        if paragraph.astext().startswith(("Predict.", "Conclude.")):
            paragraph["classes"].append("predict")
    for cell in page.findall(nodes.container):
        if "tag_prediction" in cell["classes"]:
            cell["classes"].append("no-search")  # The search would give away the explanation.


def _give_captions_a_level(
    app: Sphinx, name: str, template: str, context: dict[str, Any], page: object
) -> None:
    """Sphinx marks the sidebar's captions as headings, without the level that ARIA requires."""
    tree = context["furo_navigation_tree"]
    context["furo_navigation_tree"] = tree.replace('"heading">', '"heading" aria-level="2">')
