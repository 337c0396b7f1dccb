"""A checkout with one small lesson, and a reader for a built site."""

from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup

from tests import notebooks as nb

LESSON = "01-small"
SOLUTION = """\
    warnings.warn("this line is quoted on stderr, and it is part of the solution")
    errors = np.asarray(y_true, dtype=float) - np.asarray(y_pred, dtype=float)
    return float(np.sqrt(np.mean(errors**2)))
"""
MODEL_ANSWER = "Squaring gives a *large* error more weight than several `small` ones, like $x^2$."
RUBRIC = "- 1 point: says that a few large errors dominate the root mean squared error."
HIDDEN_TEST = 'check("rmse", rmse, hidden=True)'
MASTER = f'''\
# 1 · A small lesson

See the [glossary](../glossary.ipynb#r), [the index](../index.ipynb) and [a file](../../LICENSE).

```{{code-cell}} ipython3
import warnings
import numpy as np
from evalkit.exercises import check
```

$$a = 1, \\qquad b = 2$$

$$\\left( a \\qquad b \\right)$$

The cost ($b \\log n$) is $c \\pm 1$.

### Exercise 1.1 · RMSE (1 point)

```{{code-cell}} ipython3
def rmse(y_true, y_pred):
    """Root mean squared error."""
    ### BEGIN SOLUTION
{SOLUTION}\
    ### END SOLUTION
```

```{{code-cell}} ipython3
check("rmse", rmse)
### BEGIN HIDDEN TESTS
{HIDDEN_TEST}
### END HIDDEN TESTS
```

```{{code-cell}} ipython3
print("RMSE", rmse([0], [7]))
```

### Question 1.1 · Why? (1 point)

+++

=== BEGIN SOLUTION ===

{MODEL_ANSWER}

**Rubric**

{RUBRIC}

=== END SOLUTION ===
'''
INDEX = f"""\
# A course

| | Lesson | The question |
| --: | :-- | :-- |
| | **Part one: what's measured** | |
| 1 | [Small]({LESSON}/{LESSON}.ipynb) | How wrong? |

## How a lesson works
"""


def small_checkout(root, more=()):
    texts = {
        f"solutions/{LESSON}.md": MASTER,
        "solutions/index.md": INDEX,
        "solutions/glossary.md": "# Glossary\n\n## R\n",
        "docs/index.md": "# The manual\n",
        "docs/reference.md": "# Reference\n",
        "README.md": "# Read me\n",
        "CHANGELOG.md": "# Changes\n",
        "LICENSE": "MIT",
    }
    nb.hand_in(root, {name: text.encode() for name, text in (texts | dict(more)).items()})
    return root


def read_pages(site):
    return {
        path.relative_to(site).as_posix(): BeautifulSoup(path.read_bytes(), "html.parser")
        for path in sorted(site.rglob("*.html"))
    }


def broken_links(site, pages):
    """The addresses inside the site that lead to no file, or to no anchor in it."""
    anchors = {name: {"", *(t["id"] for t in page(id=True))} for name, page in pages.items()}
    broken = []
    for name, page in pages.items():
        for address in [tag[key] for key in ("href", "src") for tag in page(attrs={key: True})]:
            url = urlsplit(address)
            if url.scheme:
                continue
            path = ((site / name).parent / unquote(url.path)).resolve() if url.path else site / name
            is_there = path.is_file() and path.is_relative_to(site)
            known = is_there and anchors.get(path.relative_to(site).as_posix(), {""})
            if not known or unquote(url.fragment) not in known:
                broken.append((name, address))
    return broken
