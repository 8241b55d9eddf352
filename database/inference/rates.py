"""What a price is for, by its header: "Rate £/hr", "Rent pcm", "Price per m2", "Daily rate"."""

import re

from askwise.database.inference.vocabulary import vocabulary
from askwise.database.units import UNITS, symbol

_PER = re.compile(r"(?:\bper |/ ?)(sq\.? ?\w+|square \w+|[a-z][a-z\d²]*)")
_NAMED = re.compile(r"^(hour|day|night|week|month) (rate|price|hire|charge)\b")
_PERIODIC = {"hourly": "hour", "daily": "day", "nightly": "night", "weekly": "week"}
_PERIODIC |= {"monthly": "month", "yearly": "year", "annual": "year"}


def rate_of(header: str) -> str:
    """Such as "per hour", or nothing if the header does not say."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])|_", " ", header).lower()
    if named := _NAMED.search(text):
        return f"per {named[1]}"
    typed = vocabulary("cells")["typed"]
    for word in re.findall(r"[a-z]+(?:/[a-z]\b)?", text):
        if word in _PERIODIC:
            return f"per {_PERIODIC[word]}"
        for pattern, terms in typed["terms"].items():
            if terms.startswith("per ") and re.fullmatch(pattern, word):
                return str(terms)
    rates = []
    for per in _PER.finditer(text):
        unit = UNITS.get(symbol(typed["rates"].get(per[1], per[1])) or "")
        if unit and unit.dimension != "money":
            rates.append(f"per {unit.singular}")
        elif per[0].startswith("per"):  # a slash before any other word means "or"
            rates.append(per[0])
    return " ".join(rates)
