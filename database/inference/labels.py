"""Sayable names: for a header such as `Price_euros` or `MPG.city`, and for a table's rows."""

import re
from collections.abc import Sequence

from askwise.database.units import CURRENCIES, symbol

_WORDS = re.compile(r"[A-Z]{2,}s?(?![a-z])|[A-Z]?[^\W\dA-Z_]+|[A-Z]|\d+|[%$€£¥₹]")
_KINDS = "brand|category|city|colou?r|group|maker|manufacturer|owner|supplier|type|vendor"
_NO_UNIT = re.compile(
    r".* (year|month|week|day|night|hour)|(?!.*(time|duration)).* min|(built|check) in"
)
_SHORT = {
    "addr": "address", "amt": "amount", "avail": "available", "avg": "average", "cat": "category",
    "dept": "department", "desc": "description", "hd": "hard disk", "max": "maximum",
    "mfr": "manufacturer", "min": "minimum", "num": "number", "opsys": "operating system",
    "pp": "per person", "rrp": "list price", "msrp": "list price",
    "qty": "quantity", "rev": "revs", "trans": "transmission", "yr": "year",
}  # fmt: skip
_PLAINER = {
    "^(phone|tel|telephone)$": "phone number",
    "^(open|clos)e?s at$": r"\1ing time",
    "^departs$": "departure",
    "^arrives$": "arrival",
    "^(start|end)s$": r"\1",
    f"^({_KINDS}) name$": r"\1",
    "^man (?=transmission)": "manual ",
    "op sys": "operating system",
    "^(hourly|daily|nightly|weekly|monthly|day|room) (rate|charge|tariff)$": r"\1 price",
    "^(rate|charge|tariff)(?= per )|^price (amount|value)$": "price",
}
_ACRONYMS = "abv ac cd cpu dvd ean gps gpu hdd id isbn mpg os ram rpm sku ssd tv url usb vin"
# Headers run words together, so a word is split where both halves are among these.
_PARTS = """age allowed area available body brand children class colour color count date delivery
dogs family food free friendly fuel garden group has internet is item kids level list model name
number parking pets phone pool price product range rating room sale screen size smoking star stock
time tv type unit wifi year"""
_VAGUE = """book catalog catalogue copy current data database db dbase export file final input
inventory items latest list my new of old our prices records results rows sample sheet shop stock
store table task test the tmp today updated"""


def words_of(name: str) -> list[str]:
    """The words of a header, in lower case unless they are acronyms."""
    found = _WORDS.findall(name)
    shouted = name.isupper() and max(map(len, found), default=0) > 3
    parts, words = _PARTS.split(), []
    for word in found:
        lower = word.lower()
        cuts = [
            len(part) for part in parts if lower.startswith(part) and lower[len(part) :] in parts
        ]
        for piece in (lower[: cuts[0]], lower[cuts[0] :]) if cuts else (lower,):
            acronym = piece in _ACRONYMS.split() or (word.isupper() and not shouted)
            words.append(piece.upper() if acronym and piece not in _SHORT else piece)
    return words


def label_of(name: str, number: bool = False) -> tuple[str, str]:
    """A header as it is said, and the unit that it gives a column of numbers, if any."""
    unit = ""
    bracket = re.fullmatch(r"(.+?)\s*[(\[](?:in )?(.+)[)\]]", name)
    if number and bracket and (found := symbol(bracket[2], _like(name))):
        name, unit = bracket[1], found
    words = words_of(name)
    if number and not unit and words:
        for length in (2, 1):
            if len(words) > length and (found := symbol("".join(words[-length:]), _like(name))):
                if words[-length - 1] not in ("per", "of") and not _NO_UNIT.fullmatch(
                    " ".join(words)
                ):
                    words, unit = words[:-length], found
                    words = words[:-1] if words[-1] == "in" and len(words) > 1 else words
                break
        else:
            if len(words) > 1 and (found := symbol(words[0])) in ("mpg", *CURRENCIES):
                words, unit = [*words[1:], *words[:1] * (found == "mpg")], found or ""
    said = " ".join(_SHORT.get(word, word) for word in words)
    said = said if number else {"from": "origin", "to": "destination"}.get(said, said)
    said = f"number {said}" if number and said == "in stock" else said
    for pattern, plain in _PLAINER.items():
        said = re.sub(pattern, plain, said)
    if number and not unit and said.lower() in ("carat", "carats", "horsepower", "inches", "mpg"):
        unit = symbol(said) or ""
    return re.sub(r"^(has|is) ", "", said) or name, unit


def _like(name: str) -> str:
    return "kg" if "weight" in name.lower() else ""


def singular(noun: str) -> str:
    """One of a plural: "notebooks" gives "notebook"."""
    for plural, one in (
        (r"(?<=mov)ies$|(?<=cook)ies$|(?<=hood)ies$", "ie"),
        (r"(?<=[^aeiou])(?<!ser)(?<!spec)ies$", "y"),
        (r"(?:(?<=ss)|(?<=sh)|(?<=ch)|(?<=x)|(?<=\bbus)|(?<=lens))es$", ""),
        (r"(?<=\w\w)(?<![su'])(?<![rc]ie)(?<!ri)(?<!new)s$", ""),
    ):
        if (changed := re.sub(plural, one, noun)) != noun:
            return changed
    return noun


def noun_of(title: str, header: Sequence[str]) -> str:
    """What one row is: "cars93" holds cars, and so does a table that starts with `car_id`."""
    words = [word for word in map(str.lower, words_of(title)) if word not in _VAGUE.split()]
    if plurals := [word for word in words if len(word) > 3 and singular(word) != word]:
        return singular(plurals[-1])
    first, *rest = label_of(header[0])[0].lower().split() if header else [""]
    keyed = rest in (["id"], ["name"]) and not re.fullmatch(f"{_KINDS}|first|last|full|row", first)
    return first if keyed or (first in words and not rest) else "item"
