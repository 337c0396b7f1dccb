"""Merging a student's notebook with a new version of a small lesson."""

import copy
import random

import nbformat
import pytest

from evalkit.course import cells
from evalkit.course.update import student
from evalkit.course.versions import Version
from evalkit.grading.lesson import Lesson
from evalkit.grading.model import Limits
from evalkit.grading.run import reading
from evalkit.grading.run.repair import repair
from tests import notebooks as nb
from tests.course.update.support import (
    NAME,
    PARTS,
    add,
    at,
    built,
    cell,
    demo,
    exercise,
    prose,
    question,
    revised,
    saved,
    stripped,
    texts,
)

ANSWER = "def plus(a, b):\n    return b + a"
OUTPUT = {"output_type": "stream", "name": "stdout", "text": "60\n"}
NEW_MIDDLE = prose("## Order\n\nSwapping the terms changes nothing.\nThe terms commute.")
both_forms = pytest.mark.parametrize("form", [saved, stripped])


@pytest.fixture
def work():
    notebook = built()[1]
    nb.find(notebook, "plus-answer")["source"] = ANSWER
    nb.find(notebook, "why")["source"] = "My essay."
    return notebook


def update(notebook, parts, known=True):
    """The result is checked to be a valid notebook that needs no second update."""
    new = built(parts)[1]
    old = [Version.of(built()[1])] * known
    merged = student.update(NAME, saved(notebook), new, Version.of(new), old)
    if merged:
        nbformat.validator.validate(copy.deepcopy(merged.notebook))
        ids = [each["id"] for each in merged.notebook["cells"]]
        assert len(set(ids)) == len(ids)
        for given in (old, [*old, Version.of(new)]):
            assert student.update(NAME, saved(merged.notebook), new, Version.of(new), given) is None
    return merged


def as_graded(notebook, parts, folder):
    """What the grader finds: the answers by grade id, and the student's other text."""
    nb.hand_in(folder, {NAME: built(parts)[1], "mine": notebook})
    lesson = Lesson(folder / f"{NAME}.ipynb")
    found = repair(lesson, reading.read(folder / "mine.ipynb", Limits()))
    answers = {lesson.grade_id(p): t for p, t in found.answers.items() if p not in found.elsewhere}
    return answers, [text for _, text in found.remarks]


@both_forms
def test_answers_stay_and_all_else_is_the_new_version(work, form):
    parts = revised(
        middle=NEW_MIDDLE,
        aside=None,
        plus=exercise("plus", 3, task="Add them."),
        more=exercise("more", parameters="a, b, c=0") + exercise("extra"),
    )
    expected = built(parts)[1]
    nb.find(expected, "plus-answer")["source"] = ANSWER
    nb.find(expected, "why")["source"] = "My essay."
    merged = update(form(work), parts)
    assert merged.notebook == expected
    assert merged.notes == ["Exercise · Write extra is new."]


def test_ids_and_checksums_are_enough_for_a_version_that_is_not_known(work):
    parts = revised(middle=NEW_MIDDLE, aside=None, more=exercise("more", parameters="a, b, c=0"))
    assert update(work, parts, known=False) == update(work, parts)


@both_forms
def test_a_notebook_of_the_current_version_is_left_as_it_is(work, form):
    del work["cells"][at(work, "Calculators")]
    assert update(form(work), revised()) is None


def test_a_version_that_only_adds_a_cell_or_a_tag_is_noticed(work):
    parts = revised(aside=PARTS["aside"] + prose("One more thing."))
    assert texts(update(work, parts).notebook).count("One more thing.") == 1
    new = built()[1]
    cell(new, "math.pi")["metadata"]["tags"] = ["lesson"]
    cell(work, "math.pi")["metadata"] |= {"tags": ["mine"], "scrolled": True}
    known = [Version.of(built()[1]), Version.of(new)]
    merged = student.update(NAME, work, new, Version.of(new), known).notebook
    assert cell(merged, "math.pi")["metadata"] == {"tags": ["lesson", "mine"], "scrolled": True}


@both_forms
def test_an_answer_is_named_if_its_signature_has_changed(work, form):
    merged = update(form(work), revised(plus=exercise("plus", parameters="a, b, c")))
    assert nb.find(merged.notebook, "plus-answer")["source"] == ANSWER
    (note,) = merged.notes
    assert "Write plus now asks for `plus(a, b, c)`" in note and "`plus(a, b)`" in note


def test_parameters_that_the_student_renamed_are_no_change(work):
    nb.find(work, "plus-answer")["source"] = "def plus(x, y):\n    return x + y"
    assert update(work, revised(middle=NEW_MIDDLE)).notes == []


@both_forms
def test_answers_to_tasks_that_are_gone_are_kept_and_named(work, form, tmp_path):
    nb.find(work, "more-answer")["source"] = "def more(a, b):\n    return plus(a, b)"
    parts = revised(plus=None, middle=None, why=question("What"), aside=PARTS["aside"])
    merged = update(form(work), parts)
    assert len(merged.notes) == 3 and "Write plus is no longer in the lesson" in merged.notes[0]
    assert at(merged.notebook, ANSWER) < at(merged.notebook, "def more")
    assert "Question · Why" in texts(merged.notebook)[at(merged.notebook, "My essay.") - 1]
    answers, remarks = as_graded(merged.notebook, parts, tmp_path)
    assert list(answers) == ["more-answer"] and remarks == ["My essay."]


@both_forms
def test_a_note_follows_its_paragraph_and_does_not_become_an_essay(work, form, tmp_path):
    add(work, "Swapping", nb.markdown("Note on order."))
    add(work, "Calculators", nb.markdown("Note on rounding."))
    parts = revised(middle=NEW_MIDDLE, aside=None)
    merged = update(form(work), parts)
    assert at(merged.notebook, "Note on order.") == at(merged.notebook, "terms commute") + 1
    assert as_graded(merged.notebook, parts, tmp_path) == (
        {"plus-answer": ANSWER, "why": "My essay."},
        ["Note on order.", "Note on rounding."],
    )
    (note,) = merged.notes
    assert "Note on rounding." in note


@both_forms
def test_what_was_written_in_old_prose_stays_without_that_prose(work, form, tmp_path):
    pasted = {"a.png": {"image/png": "iVBORw0KGgo="}}
    cell(work, "Swapping")["source"] += "\n\nMine: ![](attachment:a.png)"
    cell(work, "Swapping")["attachments"] = pasted
    cell(work, "Question · How")["source"] += "\n\nAnswered in the wrong cell."
    cell(work, "Calculators")["source"] += " Really?"
    parts = revised(middle=NEW_MIDDLE, how=question("How", task="Say how."))
    merged = update(form(work), parts).notebook
    assert cell(merged, "Mine:")["source"] == "Mine: ![](attachment:a.png)"
    assert cell(merged, "Mine:")["attachments"] == pasted
    assert "Mathematicians" not in str(merged) and "fractions. Really?" in str(merged)
    assert as_graded(merged, parts, tmp_path)[0]["how"] == "Answered in the wrong cell."


def test_both_halves_of_a_split_cell_go(work):
    first, _, second = cell(work, "Swapping")["source"].rpartition("\n")
    cell(work, "Swapping")["source"] = first
    add(work, "Swapping", nb.markdown("Between."), nb.markdown(second))
    merged = update(work, revised(middle=NEW_MIDDLE)).notebook
    assert "Mathematicians" not in str(merged) and "Between." in texts(merged)


def test_edited_demonstrations(work):
    cell(work, "import math")["source"] += "\nimport statistics"
    cell(work, "scale = 10")["source"] = "values = [1, 2, 3]\nscale = 99"
    cell(work, "math.pi")["source"] = "print(math.e)"
    parts = revised(imports=demo("import math\nimport os"), data=demo("values = [4]\nscale = 10"))
    merged = update(work, parts)
    code = [each["source"] for each in merged.notebook["cells"] if each["cell_type"] == "code"]
    assert code[:6] == [
        "import math\nimport os",
        "import statistics",
        "values = [1, 2, 3]\nscale = 99",
        "values = [4]\nscale = 10",
        "print(sum(values) * scale)",
        "print(math.e)",
    ]
    assert len(merged.notes) == 2


def test_outputs_stay_unless_the_lesson_has_changed_their_inputs(work):
    add(work, "math.pi", nb.code("print(scale)"))
    widget = {"application/vnd.jupyter.widget-view+json": {}}
    for each in (each for each in work["cells"] if each["cell_type"] == "code"):
        each["outputs"] = [OUTPUT, {"output_type": "display_data", "data": widget, "metadata": {}}]
    parts = revised(imports=demo("import math\nimport os"), data=demo("values = [4]\nscale = 10"))
    merged = update(work, parts).notebook
    for text in ("math.pi", "print(scale)", ANSWER, "assert plus"):
        assert cell(merged, text)["outputs"] == [OUTPUT]
    for text in ("values = [4]", "sum(values)"):
        assert cell(merged, text)["outputs"] == []


@both_forms
def test_a_students_cells_move_with_their_exercise(work, form):
    add(work, "Write plus", nb.code("def helper():\n    return 1"))
    add(work, "assert plus", nb.code("plus(5, 5)"))
    nb.find(work, "more-answer")["source"] = "def more(a, b):\n    return plus(a, b)"
    merged = update(form(work), revised([*(key for key in PARTS if key != "plus"), "plus"]))
    assert texts(merged.notebook)[-4:] == [
        "def helper():\n    return 1",
        ANSWER,
        "assert plus(1, 2)",
        "plus(5, 5)",
    ]
    (note,) = merged.notes
    assert note.startswith('`plus` is used in the cell "def more')


def test_a_cell_that_the_student_moved_stays_there(work):
    moved = work["cells"].pop(at(work, ANSWER))
    add(work, "import math", nb.code("offset = 0"), moved)
    merged = update(work, revised(middle=NEW_MIDDLE)).notebook
    assert texts(merged)[1:4] == ["import math", "offset = 0", ANSWER]
    assert sum("def plus" in text for text in texts(merged)) == 1


def test_a_deleted_stub_does_not_return_to_replace_the_students_function(work):
    del work["cells"][at(work, "def more")]
    cell(work, ANSWER)["source"] += "\n\ndef more(a, b):\n    return 7"
    merged = update(work, revised(middle=NEW_MIDDLE)).notebook
    assert str(texts(merged)).count("def more") == 1


def revision(rng):
    changes = {}
    for key in rng.sample(sorted(PARTS.keys() - {"closing"}), rng.randint(1, 6)):
        (kind, text), *task = PARTS[key]
        choices = [None, PARTS[key] + prose(f"Fresh words below {key}.")]
        if task:
            choices += [((kind, f"{text} Take care."), *task), exercise(f"new_{key}")]
        else:
            choices += [((kind, f"{text}\n# Revised"),), ((kind, f"rewritten_{key} = 1"),)]
        changes[key] = rng.choice(choices)
    order = list(PARTS)
    order.insert(-2, order.pop(rng.randrange(len(order) - 1)))
    return revised(order, **changes)


def write_at_random(rng, notebook):
    """Returns the lines that were written."""
    found, written = notebook["cells"], []
    for number in range(rng.randint(1, 12)):
        i, j, line = rng.randrange(len(found)), rng.randrange(len(found)), f"mine_{number} = 0"
        match rng.choice(["add", "append", "replace", "duplicate", "move", "delete"]):
            case "add":
                found.insert(i, rng.choice([nb.code, nb.markdown])(line))
            case "append":
                found[i]["source"] += rng.choice(["\n", "  # "]) + line
            case "replace" if "mine_" not in found[i]["source"]:
                found[i]["source"] = line
            case "duplicate":
                twin = copy.deepcopy(found[i]) | rng.choice([{}, {"id": f"twin{number}"}])
                found.insert(j, twin | {"source": f"{twin['source']}\n{line}"})
            case "move":
                found.insert(j, found.pop(i))
            case "delete" if "mine_" not in found[i]["source"]:
                del found[i]
        written += [line] * (line in str(found))
    return written


def test_nothing_written_is_lost_and_a_second_update_changes_nothing():
    rng, updates = random.Random(0), 0
    for parts in [revision(rng) for _ in range(8)]:
        new = texts(built(parts)[1])
        for _ in range(10):
            notebook = built()[1]
            written = write_at_random(rng, notebook)
            untouched = set(texts(notebook)) & set(texts(built()[1]))
            is_known = rng.random() < 0.8
            form = rng.choice([saved, stripped]) if is_known else saved
            if merged := update(form(notebook), parts, is_known):
                updates += 1
                before, after = str(texts(notebook)), str(texts(merged.notebook))
                assert all(after.count(line) == before.count(line) for line in written)
                assert not (untouched - set(new)) & set(texts(merged.notebook))
                ids = {each["id"] for each in merged.notebook["cells"]}
                assert {each["id"] for each in built(parts)[1]["cells"]} <= ids
    assert updates > 70


@both_forms
def test_the_grader_finds_the_same_answers_after_any_revision(form, tmp_path):
    rng = random.Random(1)
    for parts in [revision(rng) for _ in range(8)]:
        notebook = built()[1]
        first = nb.find(notebook, "plus-answer")
        first["source"] = "def plus(a, b):\n    return 0"
        nb.insert(notebook, "plus-answer", first | {"id": "twin", "source": ANSWER})
        nb.insert(notebook, "more-answer", nb.code("def more(a, b):\n    return 1"))
        nb.insert(notebook, "why", nb.markdown("In a new cell."))
        nb.find(notebook, "how")["source"] = "In its cell."
        for text in ("Swapping", "Calculators", "Summary"):
            add(notebook, text, nb.markdown(f"A remark number {len(text)}."))
        before, _ = as_graded(form(notebook), revised(), tmp_path)
        assert len(before) == 4
        after, _ = as_graded(update(form(notebook), parts).notebook, parts, tmp_path)
        tasks = {cells.grading(each).get("grade_id") for each in built(parts)[1]["cells"]}
        assert after == {name: text for name, text in before.items() if name in tasks}
