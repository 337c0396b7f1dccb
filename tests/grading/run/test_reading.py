"""Files that are no notebook, and what a written answer holds besides words."""

import base64

import nbformat
import pytest

from evalkit.grading.model import Limits
from evalkit.grading.run import prose, reading
from evalkit.grading.run.reading import Cause
from tests.grading.run.support import appended, first_lesson, repaired
from tests.notebooks import ESSAY, as_bytes, code, find, insert, markdown, solved


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n", Cause.EMPTY),
        (b"%PDF-1.7", Cause.EXPORT),
        (b"<!DOCTYPE html>", Cause.EXPORT),
        (b"import numpy", Cause.OTHER_FILE),
        (b'{"learning_rate": 0.1}', Cause.OTHER_FILE),
        (b'{"cells": [{"cell_', Cause.DAMAGED),
        (b'{"cells": 3}', Cause.DAMAGED),
        (b" " * 2000, Cause.TOO_LARGE),
        (as_bytes({"cells": [code("print(1)")]}), Cause.FOREIGN),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_an_unreadable_file_has_a_cause(tmp_path, data, cause):
    (path := tmp_path / "file").write_bytes(data)
    with pytest.raises(reading.Unreadable) as raised:
        reading.recognise(reading.read(path, Limits(notebook_mb=0.001)), [first_lesson()])
    assert raised.value.cause is cause


def png(content=b"one"):
    return base64.b64encode(b"\x89PNG\r\n\x1a\n" + content).decode()


def answering(source, **attachments):
    notebook = solved()
    find(notebook, ESSAY).update(source=source, attachments=attachments)
    return notebook


PASTED = {
    "attachment": lambda data: answering("![p](attachment:p)", p={"image/png": data}),
    "spaces": lambda data: answering(
        "![p](attachment:a%20(1).png)", **{"a (1).png": {"text/plain": "", "image/png": [data]}}
    ),
    "data_uri": lambda data: answering(f"![p](data:image/png;base64,{data})"),
    "html": lambda data: answering(f'<img width=9 src="data:image/png;base64,{data}">'),
    "html_attachment": lambda data: answering("<img src='attachment:p'>", p={"image/png": data}),
    "cell_below": lambda data: insert(
        solved(), ESSAY, markdown("![](attachment:p)") | {"attachments": {"p": {"image/png": data}}}
    ),
}


@pytest.mark.parametrize("way", PASTED)
def test_a_pasted_image_reaches_the_marker_and_is_part_of_the_answer(run, way):
    graded = run(PASTED[way](png()))
    item = graded.items[ESSAY]
    ((name, uri),) = item.images.items()
    assert uri == f"data:image/png;base64,{png()}"
    assert item.answer.endswith(f"](attachment:{name})")
    assert find(graded.notebook, ESSAY)["attachments"] == {name: {"image/png": png()}}
    nbformat.validate(graded.notebook)
    assert item.answer in repaired(graded.notebook).answers.values()
    assert item.answer not in repaired(PASTED[way](png(b"two"))).answers.values()


@pytest.mark.parametrize(
    ("attachment", "says"),
    [
        ({"image/svg+xml": "<svg onload='x'/>"}, "not a PNG"),
        ({"image/png": base64.b64encode(b"<script>").decode()}, "not a PNG"),
        ({"image/png": png(bytes(2000))}, "too large"),
        ({"image/png": 3}, "missing"),
        (None, "missing"),
    ],
)
def test_an_image_that_cannot_be_shown_is_mentioned(monkeypatch, attachment, says):
    monkeypatch.setattr(prose, "MAX_IMAGE_MB", 0.001)
    found = repaired(answering("![p](attachment:p)", p=attachment))
    assert found.images == {}
    assert any(says in answer for answer in found.answers.values())


def test_the_number_of_images_is_bounded():
    text = " ".join(f"![](data:image/png;base64,{png(b'%d' % i)})" for i in range(99))
    assert len(repaired(answering(text)).images) == prose.MAX_IMAGES


BADGE = (
    '<a href="https://colab.research.google.com/github/a/b/blob/main/c.ipynb" target="_parent">'
    '<img src="https://colab.research.google.com/assets/colab-badge.svg" alt="Open In Colab"/></a>'
)


@pytest.mark.parametrize(
    "cell",
    [
        markdown(BADGE),
        markdown(
            "[![Binder](https://mybinder.org/badge_logo.svg)](https://mybinder.org/v2/gh/a/b)"
        ),
        markdown(
            "<a style='display:flex' href='https://deepnote.com?utm_source=x' target=\"_blank\">\n"
            "<img alt='Created in deepnote.com' src='data:image/svg+xml;base64,AAAA' > </img>\n"
            "Created in <span style='font-weight:600'>Deepnote</span></a>"
        ),
        code("# This Python 3 environment comes with many helpful analytics libraries\nimport os"),
    ],
)
def test_what_a_platform_adds_is_no_essay(cell):
    found = repaired(appended(solved(), cell))
    assert not found.answers.keys() & first_lesson().positions("question")
    assert (found.elsewhere, found.remarks, found.notes) == (set(), [], [])


def test_words_beside_a_badge_are_kept_and_known_to_be_from_elsewhere():
    found = repaired(appended(solved(), markdown(f"{BADGE}\nModel B.")))
    assert [found.answers[position] for position in found.elsewhere] == ["Model B."] * len(
        found.elsewhere
    )
    assert found.elsewhere
