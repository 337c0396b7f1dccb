"""The whole site. Only lesson 1 is run; the other lessons show their saved outputs."""

import functools
import re
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import evalkit
from evalkit import content
from tests.notebooks import FIRST, ROOT
from tests.website import support
from website.build import build

#: Put into every solution, hidden test and model answer. The search does not shorten this word.
MARK = "zyzzyvax"
LESSON = f"lessons/{FIRST}.html"
LESSONS = list(content.notebooks(ROOT / "notebooks"))
PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1400, "height": 900}
KINDS = {
    "home": "index.html",
    "lesson": LESSON,
    "project": "lessons/14-project.html",
    "glossary": "lessons/glossary.html",
    "manual": "docs/authoring.html",
    "api": "api/comparison.html",
    "search": "search.html?q=residual",
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("checkout")
    for name in ("solutions", "docs"):
        shutil.copytree(ROOT / name, root / name)
    for name in ("README.md", "CHANGELOG.md"):
        shutil.copy(ROOT / name, root)
    for lesson in LESSONS:
        master = root / "solutions" / f"{lesson}.md"
        begin = r"(?m)^( *)(?:###|===) BEGIN .*\n"
        text, count = re.subn(begin, rf"\g<0>\1'{MARK}'\n", master.read_text(encoding="utf-8"))
        assert count
        master.write_text(text, encoding="utf-8")
    return build(root, "https://github.com/example/course", run=[FIRST])


@pytest.fixture(scope="module")
def pages(site):
    return support.read_pages(site)


@pytest.fixture(scope="module")
def address(site):
    """The site is served from a subfolder, as on GitHub Pages."""
    handler = functools.partial(SimpleHTTPRequestHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/site/"
        server.shutdown()


@pytest.fixture
def visit(page, address):
    """Opens a page. The test fails if a script fails, or a request fails or leaves the site."""
    faults = []
    page.on("request", lambda r: r.url.startswith((address, "data:")) or faults.append(r.url))
    page.on("response", lambda r: r.status < 400 or faults.append(r.url))
    page.on("pageerror", lambda error: faults.append(error))
    yield lambda name: page.goto(address + name)
    assert faults == []


def test_no_link_or_anchor_is_broken(site, pages):
    assert support.broken_links(site, pages) == []


def test_the_sidebar_has_every_lesson_and_page_of_the_manual(pages):
    links = [link["href"] for link in pages["index.html"].select(".sidebar-tree a")]
    assert [link for link in links if re.match(r"lessons/\d", link)] == [
        f"lessons/{lesson}.html" for lesson in LESSONS
    ]
    manual = {f"docs/{path.stem}.html" for path in ROOT.glob("docs/*.md")}
    assert {*manual, "README.html", "CHANGELOG.html", "lessons/glossary.html"} <= {*links}


def test_no_file_holds_a_solution(site):
    """The build has also searched for the solutions' own text. This finds even a single word."""

    def files_with(word):
        return {p.name for p in site.rglob("*") if p.is_file() and word.encode() in p.read_bytes()}

    assert {"searchindex.js", f"{FIRST}.html"} <= files_with("diabet")
    assert files_with(MARK) == set()
    assert {path.suffix for path in site.rglob("*")}.isdisjoint({".py", ".ipynb", ".md", ".rst"})


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_has_its_figures_formulas_and_buttons(pages, lesson):
    article = pages[f"lessons/{lesson}.html"].article
    assert len(article.select(".launch a")) == 2
    assert article.select(".task, .optional-task")
    assert article.select(".predict")
    assert article.select(".cell_output img[alt]")
    assert "Restart Kernel" not in article.text
    for cell in article.select(".cell:has(.cell_input)"):
        if re.search(r"(?m)^check\(", cell.select_one(".cell_input").text):
            assert not cell.select(".cell_output")
    unconverted = [str(f) for f in article("math") if re.search(r"\\[a-z]|&", f.text)]
    assert unconverted == []


def test_a_plot_of_a_correct_answer_is_shown(pages):
    assert pages[LESSON].select("#exercise-15--plot-the-residuals-2-points img[src*=_images]")


def test_the_result_after_a_prediction_is_folded_even_below_a_paragraph(pages):
    figure = pages["lessons/17-subgroups.html"].select_one(
        "img[alt^='The new model scores higher']"
    )
    assert figure.find_parent("details")


def test_the_api_has_every_public_name_and_no_source(pages):
    api = [page.article for name, page in pages.items() if name.startswith("api/")]
    names = {name.text for page in api for name in page.select(".sig-name")}
    wanted = {*evalkit.__all__, "cars", "model_answers", "language_identifier"}
    assert wanted - names == {"datasets"}
    assert "|y − ŷ|" in pages["api/regression.html"].article.text
    blocks = [block.text for page in api for block in page("pre")]
    assert blocks
    assert [block for block in blocks if not block.startswith(">>>")] == []


def test_every_page_fits_a_phone_and_asks_for_nothing_outside(page, visit, pages):
    page.set_viewport_size(PHONE)
    too_wide = []
    for name in pages:
        visit(name)
        if page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
            too_wide.append(name)
    assert too_wide == []


def test_predictions_sliders_and_formulas_need_no_kernel(page, visit):
    visit(LESSON)
    choice, number = (page.locator(".evalkit-prediction").nth(n) for n in (0, 1))
    expect(choice.get_by_text("Both are zero.")).to_be_hidden()
    choice.get_by_label("It is the same").check()
    choice.get_by_role("button", name="Check my prediction").click()
    expect(choice.get_by_text("Both are zero.")).to_be_visible()
    result = page.get_by_text("average error of the line: 0.000 mpg")
    expect(result).to_be_hidden()
    page.get_by_text("Show the result").first.click()
    expect(result).to_be_visible()
    number.get_by_role("spinbutton").fill("30")
    page.keyboard.press("Enter")
    expect(number.get_by_text("too low")).to_be_visible()

    figure = page.locator(".evalkit-explorer img")
    before = figure.get_attribute("src")
    page.get_by_role("slider").press("ArrowRight")
    expect(page.locator(".evalkit-explorer b")).to_have_text("22")
    assert figure.get_attribute("src") != before

    boxes = "parts => parts.map(part => part.getBoundingClientRect().toJSON())"
    numerator, denominator, *_ = page.locator("mfrac > *").evaluate_all(boxes)
    assert 0 < numerator["height"] <= denominator["top"] - numerator["top"]


def test_search_finds_lessons_and_functions(page, visit):
    visit("index.html")
    for words, result in [("residual", "How wrong is a prediction"), ("mcnemar", "mcnemar_test")]:
        page.get_by_role("textbox", name="Search").fill(words)
        page.keyboard.press("Enter")
        page.locator("#search-results a", has_text=result).first.click()
        expect(page.locator("article")).to_contain_text(result)


@pytest.mark.parametrize(("theme", "size"), [("light", PHONE), ("dark", DESKTOP)])
def test_axe_finds_nothing_serious(page, visit, screenshot, theme, size):
    page.emulate_media(color_scheme=theme)
    page.set_viewport_size(size)
    findings = []
    for kind, name in KINDS.items():
        visit(name)
        if kind == "search":
            expect(page.get_by_text("Search finished")).to_be_visible()
        if kind == "lesson":
            page.get_by_label("It is closer to zero").check()
            page.get_by_role("button", name="Check my prediction").first.click()
        screenshot(f"site-{kind}-{theme}")
        findings += [
            (name, rule["id"], node["html"][:200])
            for rule in Axe().run(page).response["violations"]
            if rule["impact"] in ("serious", "critical")
            for node in rule["nodes"][:3]
        ]
    assert findings == []
