"""Whole builds of a small checkout. tests/browser/test_site.py builds the real one."""

import shutil

import pytest

from evalkit.course.errors import CourseError
from evalkit.course.masters import read_master
from tests.website import support
from tests.website.support import LESSON
from website import outputs
from website.build import build

pytestmark = pytest.mark.slow

README = f"""\
# Read me

![A diagram](docs/images/a%20b.svg) <img src="docs/images/a%20b.svg" alt="The same" width="50">
[![A badge](https://example.org/badge.svg)](https://example.org) ![Lost](docs/images/lost.png)

[The master](solutions/{LESSON}.md), [the lesson](notebooks/{LESSON}/{LESSON}.ipynb),
[a heading](#0-and-check_it), [no heading](CHANGELOG.md#lost), ![no picture](solutions/{LESSON}.md)

## 0 and `check_it`
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    more = {"README.md": README, "docs/images/a b.svg": '<svg xmlns="http://www.w3.org/2000/svg"/>'}
    more["docs/own.md"] = "# Own\n\n[The *table*](examples/a.csv), [lost](examples/b.csv)\n"
    more["docs/examples/a.csv"] = "a,b\n"
    more["build/site/old.html"] = "from an earlier build"
    return build(support.small_checkout(tmp_path_factory.mktemp("checkout"), more))


@pytest.fixture(scope="module")
def pages(site):
    return support.read_pages(site)


def test_links_and_pictures_resolve_or_become_text(site, pages):
    assert support.broken_links(site, pages) == []
    readme = pages["README.html"].article
    assert [image["alt"] for image in readme("img")] == ["A diagram", "The same"]
    assert [link["href"] for link in readme.select("p a:not(:has(img))")] == [
        "https://example.org",
        f"lessons/{LESSON}.html",
        "#0-and-check_it",
        "CHANGELOG.html",
    ]
    assert all(text in readme.text for text in ("A badge", "Lost", "The master", "no picture"))
    assert pages[f"lessons/{LESSON}.html"].select("article a[href='glossary.html#r']")
    assert "old.html" not in pages


def test_an_example_file_can_be_downloaded(site, pages):
    (link,) = pages["docs/own.html"].article.select("p a")
    assert link.text == "The table"
    assert (site / "docs" / link["href"]).read_text() == "a,b\n"


def test_broken_links_are_noticed(tmp_path):
    (tmp_path / "a.html").write_text('<a id="x" href="#x"><a href="#y"><img src="b.png">')
    found = support.broken_links(tmp_path, support.read_pages(tmp_path))
    assert found == [("a.html", "#y"), ("a.html", "b.png")]


def test_a_lesson_shows_the_task_and_the_result_of_a_correct_answer(pages):
    page = pages[f"lessons/{LESSON}.html"]
    assert '"""Root mean squared error."""\n    # YOUR CODE HERE' in page.article.text
    assert "RMSE 7.0" in page.article.text
    assert "stderr" not in page.article.text
    assert "Part one: what's measured" in page.select_one(".sidebar-tree").text


def test_only_whole_formulas_can_move_to_a_line_of_their_own(pages):
    lines = pages[f"lessons/{LESSON}.html"].select(".formulas")
    assert [[part.text for part in line("math")] for line in lines] == [["a=1,", "b=2"], ["(ab)"]]


def test_a_formula_in_a_sentence_keeps_its_punctuation_and_spaces_its_operators(pages):
    first, second = pages[f"lessons/{LESSON}.html"].select(".unbroken")
    assert (first.text, second.text) == ("(blogn)", "c±1.")
    assert first.parent.text == "The cost (blogn) is c±1."
    assert [operator.text for operator in first.parent.select("mo[rspace]")] == ["log", "±"]


def test_without_an_address_there_are_no_buttons(pages):
    assert not any(page.select("a[href*=mybinder], a[href*=colab]") for page in pages.values())


def test_a_leak_stops_the_build_and_keeps_the_earlier_site(site, tmp_path, capsys):
    root = shutil.copytree(site.parents[1], tmp_path / "checkout")
    (root / "docs" / "leak.md").write_text(f"# Leak\n\n```python\n{support.SOLUTION}```\n")
    with pytest.raises(CourseError, match=r"docs/leak\.html would show"):
        build(root)
    assert (root / "build/site/index.html").is_file()
    assert not (root / "build/site/docs/leak.html").exists()
    assert "Running" not in capsys.readouterr().out, "the lesson's outputs came from the cache"


def test_a_lesson_that_fails_is_named(tmp_path):
    path = tmp_path / f"{LESSON}.md"
    path.write_text("# Title\n\n```{code-cell} ipython3\n1 / 0\n```\n")
    with pytest.raises(CourseError, match=f"(?s){LESSON} does not run.*ZeroDivisionError"):
        outputs.fresh(tmp_path, {LESSON: read_master(path)})
