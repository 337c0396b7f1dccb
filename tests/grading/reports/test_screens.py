"""The pages in Chromium. Set SCREENSHOTS to a folder to keep pictures of them."""

import os
import shutil
from dataclasses import replace

import pytest

from evalkit.grading.model import Student
from evalkit.grading.reports.pages import feedback_page, lesson_part, report_page
from tests.grading.samples import LESSON, essay, exercise, picture, result

pytestmark = pytest.mark.slow

SPLIT_WORDS = """() => {
  const split = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    for (const word of texts.currentNode.data.matchAll(/\\w+/g)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      const lines = new Set([...range.getClientRects()].map(box => box.top));
      if (lines.size > 1) split.push(word[0]);
    }
  }
  return split;
}"""
ANSWER = r"""## Recall

A missed case costs **far more** than a second test, so watch $\frac{TP}{TP + FN}$.

$$F_\beta = (1 + \beta^2) \frac{P \cdot R}{\beta^2 P + R}$$

| Threshold | Precision | Recall | Specificity |
| --- | --- | --- | --- |
| 0.3 | 0.41 | 0.95 | 0.88 |

![The curve](attachment:image.png) ![Another](https://example.org/plot.png)
"""


def pages():
    wrong = exercise(
        "precision_recall_by_class",
        "not yet",
        answer="def recall(y_true, y_pred):\n    return true_positives / (true_positives + wrong)",
        message="recall([1, 1, 0], [1, 0, 0]) returned 1.0, but the right answer is 0.5.",
        mistake="precision_for_recall",
        explanation="You divide by the predicted positives. `recall` divides by the actual ones.",
    )
    comment = "Good. Compare the *costs*:\n\n- a miss, $c_{FN}$\n- a false alarm, $c_{FP}$"
    written = essay(ANSWER, 1.5, comment=comment, images={"image.png": picture(700, 160)})
    changed = replace(exercise("specificity", automatic=4), score=0)
    ann = result(Student("featherstonehaugh_4100", "Ann"), exercise(), wrong, changed, written)
    review = result(
        "bo_4101",
        exercise(state="not yet", doubt="torch is missing"),
        status="needs-review",
        notes=["An answer imports `torch`, which the grader does not have."],
        remedy="evalkit grade emailed.ipynb --course ml101 --student bo_4101",
    )
    results = [ann, review, result("cy", exercise(), essay()), result("di", status="missing")]
    parts = [lesson_part(name, results) for name in (LESSON, "09-choosing-k-and-tuning")]
    return {
        "feedback": feedback_page(ann),
        "review": feedback_page(review),
        "report": report_page(parts, ["notes.txt: its name does not say whose it is"], "ml101", 4),
    }


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", [360, 1200])
def test_pages_fit_split_no_word_and_load_nothing(browser, width, scheme):
    size = {"width": width, "height": 800}
    page, requests = browser.new_page(viewport=size, color_scheme=scheme, offline=True), []
    page.on("request", lambda request: requests.append(request.url))
    for name, html in pages().items():
        page.set_content(html.replace("<details", "<details open"))
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=f"{folder}/{name}-{width}-{scheme}.png", full_page=True)
        assert page.evaluate(SPLIT_WORDS) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert widths == ([700] if name == "feedback" else [])
    assert requests == []
