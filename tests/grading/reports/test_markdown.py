import subprocess
import sys
from html.parser import HTMLParser

import pytest

from evalkit.grading.reports.markdown import render
from tests.grading.samples import picture


def elements(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**Recall**, not `precision`", "<strong>Recall</strong>, not <code>precision</code>"),
        ("1. One\n2. Two", "<li>Two</li>"),
        ("a | b\n--- | ---\n1 | 2", "<td>2</td>"),
        ("*One*\nTwo", "<br>"),
        (r"$\frac{a_1}{b_2} < 1$", "<mo>&lt;</mo>"),
        ("So $$x$$", '<math display="block">'),
        ("It costs $5, or $10.", "It costs $5, or $10."),
        (r"$\left( x^$", r"<code>\left( x^</code>"),
        (r"$\def\a{\a\a}\a$", r"<code>\def\a{\a\a}\a</code>"),
        ("[Notes](https://example.org/a?b&c)", '<a href="https://example.org/a?b&amp;c"'),
        ("![Plot](https://example.org/p.png)", 'rel="noreferrer">Plot</a>'),
        ("![Plot](attachment:lost.png)", "[Plot: cannot be shown]"),
        ("Fish & chips\n\nTwo", "Fish &amp; chips\n\nTwo"),
    ],
)
def test_what_is_rendered(text, html):
    assert html in render(text)


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) [b](JaVa&#83;cript:alert(1)) <javascript:alert(1)>",
        "[a](file:///notes) [b](//example.org) [c](../bo/feedback.html) [d](attachment:x)",
        "[a](data:text/html,x) [b](data:image/svg+xml;base64,AAAA)",
        "![a](//example.org/p.png) ![b](p.png) ![c](data:image/png,x) ![d](attachment:bad)",
        r"$\text{<script>alert(1)</script>}$ $\text{&lt;img src=x&gt;}$ $<script>$",
        r"$\href{javascript:alert(1)}{x}$ $\style{position:fixed}{x}$ $\class{card}{x}$",
        r'$\hspace{1" onclick="alert(1)}$ $\includegraphics{https://example.org/p.png}$',
        '```a" onclick="alert(1)\nx\n```\n\n$$x$$ (a" onclick="alert(1))',
    ],
)
def test_nothing_runs_or_loads(text):
    images = {"bad": 'data:image/png;base64,A" onerror="alert(1)', "<b>": "https://example.org"}
    for tag, attributes in elements(render(text, images)):
        assert tag in ("p", "a", "code", "pre", "span", "div") or tag.startswith("m")
        assert set(attributes) <= {"class", "display", "width", "stretchy", "mathvariant"}
        assert attributes.get("class") != "card"


@pytest.mark.parametrize("name", ["my plot.png", "attachment:my%20plot.png"])
@pytest.mark.parametrize(
    "text", ["![](attachment:my%20plot.png)", '<img src="attachment:my plot.png">', "See below."]
)
def test_a_pasted_picture_is_shown_once(text, name):
    found = elements(render(text, {name: picture()}))
    assert [attributes["src"] for tag, attributes in found if tag == "img"] == [picture()]


@pytest.mark.parametrize("images", [{}, {"image.png": picture()}])
def test_a_picture_inside_the_text_is_shown_once(images):
    assert render(f"![]({picture()})", images).count("<img") == 1


def test_plain_text_loads_no_renderer():
    code = (
        "import sys; from evalkit.grading.reports import markdown, pages;"
        "markdown.render('Recall (0.9) matters - a missed case costs more.');"
        "print({'markdown_it', 'latex2mathml', 'PIL'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
