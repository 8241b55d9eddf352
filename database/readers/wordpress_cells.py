"""How WordPress's export plugins write a cell, and the same cell as WooCommerce writes it."""

import html
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime

from askwise.database.table import ITEM, Cells

_BAR = re.compile(rf"\|~\||~\|~|[|{ITEM}]")


def barred_items(text: str) -> list[str]:
    """What bars part, however a plugin decorates them."""
    return [item for part in _BAR.split(html.unescape(text)) if (item := part.strip())]


def comma_list(items: Iterable[str]) -> str:
    return ", ".join(item.replace(",", "\\,") for item in items)


def terms(cells: Cells) -> Cells:
    """Categories or tags. Commas part them only in a column that has no bars."""
    if any(map(_BAR.search, cells.texts)):
        return cells.rewrite(lambda text: comma_list(barred_items(text)))
    return cells.rewrite(html.unescape)


def references(text: str) -> list[str]:
    """A group's members: names or numbers between bars, or numbers in PHP's or JSON's list."""
    if re.match(r"a:\d+:\{", text):
        return re.findall(r'i:\d+;(?:i:|s:\d+:")(\d+)', text)
    if re.fullmatch(r'\[?[\d", ]+\]?', text):
        return re.findall(r"\d+", text)
    return barred_items(text)


def slug(text: str) -> str:
    """What a name shares with its slug, and with its copy in curly quotes and long dashes."""
    plain = html.unescape(text).lower().replace("\N{MULTIPLICATION SIGN}", "x")
    letters = (c for c in unicodedata.normalize("NFD", plain) if not unicodedata.combining(c))
    return "-".join(re.findall(r"\d+|[^\W\d_]+", "".join(letters)))


def number(text: str) -> str:
    """A post's ID, to which a spreadsheet may have added a decimal."""
    return re.sub(r"^(\d+)\.0+$", r"\1", text)


def status(text: str) -> str:
    """A post that is pending or scheduled is as private as a draft."""
    return text if text.lower() in ("publish", "draft", "private", "trash") else "unpublished"


def visibility(text: str) -> str:
    """A product is hidden if it is kept out of both the catalogue and the search."""
    words = slug(text)
    is_excluded = "exclude-from-catalog" in words and "exclude-from-search" in words
    return "hidden" if is_excluded or words == "hidden" else "visible"


def price(text: str) -> str:
    """WordPress may hold several prices for one product. If they differ, it has none."""
    prices = set(barred_items(text))
    return prices.pop() if len(prices) == 1 else ""


def day(text: str) -> str:
    """A date in seconds since 1970, or with its month in words, as 2027-03-14."""
    if re.fullmatch(r"\d{9,10}", text):
        return date.fromtimestamp(int(text)).isoformat()
    for form in ("%B %d, %Y", "%d %B %Y"):
        with suppress(ValueError):
            return datetime.strptime(text, form).date().isoformat()
    return "" if text == "0" else text
