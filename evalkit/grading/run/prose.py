"""What a Markdown cell holds besides the student's words: pasted images, and platforms' badges."""

import base64
import hashlib
import re
from collections.abc import Mapping
from functools import cache
from typing import Any
from urllib.parse import unquote

MAX_IMAGE_MB, MAX_TOTAL_MB, MAX_IMAGES = 5, 20, 40
#: How each raster format begins. SVG is left out, because it can hold scripts.
_SIGNATURES = {
    "png": rb"\x89PNG\r\n\x1a\n",
    "jpeg": rb"\xff\xd8\xff",
    "gif": rb"GIF8[79]a",
    "webp": rb"(?s)RIFF....WEBP",
}
_IMAGE = re.compile(
    r"!\[(?P<alt>[^]\n]{0,500})\]\( *<?(?P<target>(?:attachment|data):(?:[^()<>\"]|\([^()]*\))*+)"
    r">? *(?:\"[^\"\n]*\" *)?\)"
    r"|<img\s[^<>]{0,500}?\bsrc=[\"']?(?P<src>(?:attachment|data):[^\"'<>]*+)[^<>]*+>"
)
_PLATFORM = (
    r"https://(?:[\w-]+\.)*(?:colab\.research\.google\.com|mybinder\.org|kaggle\.com|deepnote\.com"
    r"|studiolab\.sagemaker\.aws|nbviewer\.org|nbviewer\.jupyter\.org|codespaces\.new)\b"
)
#: An image that links to a notebook platform, in HTML or in Markdown.
_BADGE = re.compile(
    rf"<a\s[^<>]{{0,500}}?href=[\"']{_PLATFORM}[^<>]*+>\s*<img\s[^<>]*+>(?s:.){{0,200}}?</a>"
    rf"|\[!\[[^]\n]{{0,100}}\]\([^()\s]*+\)\]\({_PLATFORM}[^()\s]*+\)"
)


def without_badges(text: str) -> str:
    """Colab and its kin add a cell such as "Open in Colab" when they save a notebook."""
    return _BADGE.sub("", text)


def take_images(text: str, attachments: Mapping[str, Any], images: dict[str, str]) -> str:
    """Add the text's images to `images`, and return it with `attachment:<name>` for each.

    The name is a digest of the image, so the text changes whenever the image does.
    """

    @cache
    def take(target: str, description: str) -> str:
        data = _decode(target, attachments)
        digest = hashlib.sha256(data).hexdigest()[:16]
        kind = next((kind for kind, start in _SIGNATURES.items() if re.match(start, data)), None)
        if not data:
            return "(An image is missing from the notebook.)"
        if kind is None:
            return f"(Image {digest} is not shown: it is not a PNG, JPEG, GIF or WebP file.)"
        name = f"{digest}.{kind}"
        if name not in images:
            if not _has_room(images, len(data)):
                return f"(Image {digest} is not shown: the notebook's images are too large.)"
            images[name] = f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
        return f"![{description}](attachment:{name})"

    return _IMAGE.sub(lambda m: take((m["target"] or m["src"]).strip(), m["alt"] or "image"), text)


def _has_room(images: dict[str, str], size: int) -> bool:
    total = size + sum(map(len, images.values())) * 3 // 4
    return (
        len(images) < MAX_IMAGES and size <= MAX_IMAGE_MB * 2**20 and total <= MAX_TOTAL_MB * 2**20
    )


def _decode(target: str, attachments: Mapping[str, Any]) -> bytes:
    """The bytes of a `data:` or `attachment:` URI; none if it is broken."""
    scheme, _, rest = target.partition(":")
    try:
        if scheme == "data":
            encoded = unquote(rest.partition(",")[2])
        else:
            formats = attachments.get(rest) or attachments[unquote(rest)]
            is_raster = {f"image/{kind}" for kind in _SIGNATURES}.__contains__
            encoded = "".join(formats[max(formats, key=is_raster)])
    except (KeyError, TypeError, ValueError):
        return b""
    try:
        return base64.b64decode(encoded + "==")
    except ValueError:
        return encoded.encode(errors="replace")
