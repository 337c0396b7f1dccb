"""Markdown and maths as HTML that runs no script and loads nothing from the network.

The text comes from students and markers. Raw HTML in it stays text.
"""

import html
import re
from collections.abc import Mapping
from functools import cache
from typing import Any
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from markupsafe import Markup, escape

#: Text with none of this is shown as it is, without loading the renderer.
_MAY_BE_MARKDOWN = re.compile(r"[\\`*_\[$|~<]|^(\s*([-+=#>]|\d+[.)])| {4}|\t)", re.MULTILINE)
_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
_PICTURE = re.compile(r"data:image/(png|jpeg|gif|webp|bmp|svg\+xml);base64,[A-Za-z0-9+/=\s]+")
_ATTACHMENT = "attachment:"
_LONGEST_FORMULA = 2000
_DEFINES_A_MACRO = re.compile(r"\\(def|(re)?new(command|environment))")  # It can expand forever.
_MATHML_ATTRIBUTES = {
    *("accent", "accentunder", "columnalign", "display", "displaystyle", "fence", "form"),
    *("largeop", "linethickness", "lspace", "mathvariant", "maxsize", "minsize", "movablelimits"),
    *("rspace", "scriptlevel", "separator", "stretchy", "width"),
}


def _serialise(element: Element) -> str:
    """MathML without links or styles. latex2mathml's own output does not escape text."""
    attributes = "".join(
        f' {name}="{escape(value)}"'
        for name, value in element.items()
        if name in _MATHML_ATTRIBUTES
    )
    text = escape(html.unescape(element.text or ""))
    return f"<{element.tag}{attributes}>{text}{''.join(map(_serialise, element))}</{element.tag}>"


def _maths(latex: str, options: Mapping[str, Any]) -> str:
    """A formula as MathML, or its source if it cannot be converted."""
    from latex2mathml.converter import convert_to_element

    source = f"<code>{escape(latex)}</code>"
    if len(latex) > _LONGEST_FORMULA or _DEFINES_A_MACRO.search(latex):
        return source
    try:
        display = "block" if options["display_mode"] else "inline"
        return _serialise(convert_to_element(latex, display=display))
    except Exception:  # Its errors for invalid LaTeX have no common base class.
        return source


def _picture(uri: str, description: str) -> str:
    if not _PICTURE.fullmatch(uri):
        return f"[{escape(description or 'picture')}: cannot be shown]"
    return f'<img src="{uri}" alt="{escape(description or "A picture")}">'


def _anchor(address: str) -> str:
    return f'<a href="{escape(address)}" rel="noreferrer">' if _LINK.match(address) else "<a>"


def _render_link(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    return _anchor(tokens[index].attrs["href"])


def _render_image(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    source, description = tokens[index].attrs["src"], tokens[index].content
    if _LINK.match(source):  # Loading it would tell its server who reads the page.
        return f"{_anchor(source)}{escape(description or source)}</a>"
    name = unquote(source).removeprefix(_ATTACHMENT)
    env["shown"].add(name)
    return _picture(env["images"].get(name, source), description)


def _is_allowed(address: str) -> bool:
    """Markdown that names any other address stays text."""
    return bool(_LINK.match(address)) or address.startswith((_ATTACHMENT, "data:image/"))


@cache
def _parser() -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser: Any = MarkdownIt("js-default", {"html": False, "breaks": True})
    parser.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_digits=False,  # "$5 and $10" are prices.
        double_inline=True,
        renderer=_maths,
    )
    parser.validateLink = _is_allowed
    parser.add_render_rule("link_open", _render_link)
    parser.add_render_rule("image", _render_image)
    return parser


def render(text: str, images: Mapping[str, str] = {}) -> Markup:
    """`images` holds `data:` URIs by name. Those that the text does not show follow it."""
    images = {unquote(name).removeprefix(_ATTACHMENT): uri for name, uri in images.items()}
    shown: set[str] = set()
    if _MAY_BE_MARKDOWN.search(text):
        page = _parser().render(text, {"images": images, "shown": shown})
    else:
        page = f'<p class="text">{escape(text)}</p>'
    others = {name: uri for name, uri in images.items() if not shown & {name, uri}}
    return Markup(page + "".join(f"<p>{_picture(uri, name)}</p>" for name, uri in others.items()))
