"""Putting text and points into spreadsheet cells, and reading them back unchanged."""

import hashlib
import math
import re
import unicodedata
from typing import Any

from openpyxl.utils.escape import unescape

_LONGEST = 16_000  # Excel's limit of 32,767 counts some characters twice.
_CUT = "\n[The rest is too long for a cell. Read it in the student's feedback page.]"
_ILLEGAL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LINE_HEIGHT, _PADDING, _TALLEST_ROW = 15, 6, 409  # In points.


class Refused(Exception):
    """Why one row's mark cannot be taken."""


def storable(text: str) -> str:
    """Text that a cell can hold, and that spreadsheets will not read as an escape."""
    text = _ILLEGAL.sub("\ufffd", re.sub(r"\r\n?", "\n", text)).strip()
    text = re.sub(r"(?<=_)x(?=[0-9A-Fa-f]{4}_)|x(?=005F_)", "x\u200b", text)
    return text if len(text) <= _LONGEST else text[: _LONGEST - len(_CUT)] + _CUT


def digest(text: str) -> str:
    return "h" + hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:20]


def loose_digest(text: str) -> str:
    """A digest of a cell's text that is the same after any program has saved it."""
    return digest("".join(unicodedata.normalize("NFC", storable(text)).split()))


def put(cell: Any, value: str | float | None) -> None:
    """Set a cell. Text never becomes a formula or an error, even after the cell is edited."""
    cell.value = (storable(value) or None) if isinstance(value, str) else value
    if isinstance(cell.value, str):
        cell.data_type, cell.quotePrefix = "s", True


def text(cell: Any) -> str:
    return "" if cell.value is None else unescape(str(cell.value)).strip()


def points(cell: Any) -> float | None:
    if not (entered := unicodedata.normalize("NFKC", text(cell))):  # Full-width digits count.
        return None
    if cell.is_date:
        raise Refused("the points have turned into a date; format the cell as a number")
    if "%" in cell.number_format:
        raise Refused("the points are a percentage; give a plain number")
    if not re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?", entered):
        raise Refused(f'the points, "{entered[:40]}", are not a number')
    return round(float(entered.replace(",", ".")), 6)


def height(text: str, width: float) -> int:
    """The row height that shows the text. Not every spreadsheet fits a row when it opens."""
    lines = sum(
        math.ceil((len(line) + len(line.encode())) / 2 / width) or 1
        for line in storable(text).split("\n")
    )
    return min(_LINE_HEIGHT * lines + _PADDING, _TALLEST_ROW)
