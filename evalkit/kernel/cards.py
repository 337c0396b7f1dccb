"""The boxes in which verdicts, hints and advice are shown.

In an untrusted notebook, JupyterLab removes `<style>` elements and every declaration that uses a
CSS variable. So styles are inline, and each themed colour follows a plain one that suits both the
light and the dark theme. Text keeps the colour of the page.
"""

import re
from enum import Enum
from html import escape

CODE_FONT = "font-family:monospace;font-family:var(--jp-code-font-family,monospace)"
MUTED = "opacity:0.8;font-size:90%"
_GREY = "rgba(128,128,128,0.14)"


class Tone(Enum):
    """A box's colour as JupyterLab's variable and as RGB, and the style of its border."""

    SUCCESS = "--jp-success-color1", "56,142,60", "solid"
    WARNING = "--jp-warn-color1", "245,124,0", "solid"
    NEUTRAL = "--jp-border-color0", "128,128,128", "dashed"
    INFO = "--jp-brand-color1", "25,118,210", "solid"

    def __init__(self, variable: str, rgb: str, border: str) -> None:
        self.variable, self.rgb, self.border = variable, rgb, border

    def colour(self, css_property: str) -> str:
        plain = f"rgb({self.rgb})"
        return f"{css_property}:{plain};{css_property}:var({self.variable},{plain})"

    def tint(self, strength: float) -> str:
        return f"background-color:rgba({self.rgb},{strength})"


def card(tone: Tone, title: str, *parts: str) -> str:
    """A box around a title and parts, which are HTML. MathJax leaves its text alone."""
    start = _opening(tone, title, "mathjax_ignore tex2jax_ignore")
    return f"{start}{''.join(parts)}</div>"


def markdown_card(tone: Tone, title: str, markdown: str) -> str:
    """Markdown that shows the same box around text with formulas or highlighted code."""
    body = block(f"\n\n{markdown}\n\n")  # Markdown inside HTML needs the blank lines.
    return f"{_opening(tone, title, '')}{body}</div>"


def _opening(tone: Tone, title: str, css_class: str) -> str:
    style = (
        f"border-style:{tone.border};border-width:1px 1px 1px 4px;{tone.colour('border-color')};"
        f"{tone.tint(0.06)};border-radius:4px;padding:8px 14px;margin:4px 0;max-width:56em;"
        "line-height:1.5;overflow-wrap:anywhere"
    )
    return f'<div class="evalkit-card {css_class}" style="{style}"><div><b>{title}</b></div>'


def paragraph(text: str, style: str = "") -> str:
    """Plain text, in which backticks mark code, as a part of a card."""
    return block(sentence(text), style)


def block(html: str, style: str = "") -> str:
    return f'<div style="margin-top:6px;{style}">{html}</div>'


def sentence(text: str) -> str:
    """Plain text as HTML. Backticks mark code."""
    pieces = re.split(r"`([^`\n]+)`", text)
    marked = (code(piece) if i % 2 else escape(piece) for i, piece in enumerate(pieces))
    return "".join(marked).replace("\n", "<br>")


def code(text: str) -> str:
    style = f"{CODE_FONT};background-color:{_GREY};color:inherit;padding:1px 4px;border-radius:3px"
    return f'<code style="{style};white-space:pre-wrap">{escape(text)}</code>'


def listing(html: str) -> str:
    """Lines of code or output, which are already HTML."""
    style = (
        f"{CODE_FONT};background-color:{_GREY};color:inherit;margin:6px 0 0;padding:6px 0;"
        "border-radius:3px;white-space:pre-wrap;line-height:1.45"
    )
    return f'<pre style="{style}">{html}</pre>'
