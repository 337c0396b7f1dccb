"""A repair in words. They name the place and the kind of change, but not the change itself."""

import ast

from evalkit.exercises.repair.edits import Edit, Slip
from evalkit.exercises.repair.program import Program, called_name
from evalkit.exercises.repair.search import Repair


def describe(repair: Repair, program: Program) -> str:
    """Every claim here is one that the search has tested."""
    edits = sorted(repair.edits, key=lambda edit: edit.at.lineno)
    if rival := repair.rival:
        first, second = (_advice(edit, program) for edit in (edits[0], rival))
        return (
            "Your function passes after either of two changes, and the check cannot tell which "
            f"one you meant. {first} Or l{second[1:]}"
        )
    number = "one change" if len(edits) == 1 else "two changes"
    if repair.only_part:
        outcome = f"`{repair.only_part}` becomes right after {number}, but more is wrong."
    elif repair.only_ordinary:
        outcome = f"After {number}, your function fails only on an edge case."
    else:
        outcome = f"Your function passes after {number}."
    sentences = [outcome, *(_advice(edit, program) for edit in edits)]
    if not (edits[0].is_plain or edits[0].quantity):
        sentences.append("That change may only make up for a mistake elsewhere.")
    return " ".join(sentences)


def marked_line(edit: Edit) -> int:
    """A variable that holds the wrong quantity went wrong where it was last set."""
    if edit.quantity and isinstance(edit.at, ast.Name):
        uses = (name for name in edit.definition.names if name.id == edit.at.id)
        lines = [name.lineno for name in uses if isinstance(name.ctx, ast.Store)]
        return max((line for line in lines if line < edit.at.lineno), default=edit.at.lineno)
    return edit.at.lineno


def _advice(edit: Edit, program: Program) -> str:
    subject = program.place(edit.definition, edit.at.lineno)
    if code := _code(edit):
        subject = f"{code} in {subject}"
    if edit.places > 1:
        subject += f", and {'one more place' if edit.places == 2 else 'other places'} like it"
    if not edit.quantity:
        return f"Look at {subject}: {edit.advice}."
    earlier = ", so check how it is computed" if marked_line(edit) != edit.at.lineno else ""
    return f"Look at {subject}: what is needed there is {edit.quantity}{earlier}."


def _code(edit: Edit) -> str:
    """The code that an edit changes, quoted so that a student can find it in its line."""
    node, quote = edit.at, edit.definition.quote
    if not isinstance(node, ast.expr):
        return ""
    if isinstance(node, ast.Call) and (edit.advice is Slip.FUNCTION or not quote(node)):
        return f"the call of `{called_name(node)}`"
    code = quote(node)
    is_ambiguous = len(code) < 4 and edit.definition.cell[node.lineno - 1].count(code) > 1
    around = quote(edit.around) if is_ambiguous and isinstance(edit.around, ast.expr) else ""
    return code and f"`{code}`{around and f' of `{around}`'}"
