"""Cells as people type them: "approx 80k", "£700 pcm", "2 1/2 hrs", "Yes (max 2)".

Such a cell is searched by its main part, and told with the rest.
"""

import re
from typing import NamedTuple

from askwise.database.inference.vocabulary import listed, vocabulary
from askwise.database.matching import NO, YES, fold

_ANSWER = re.compile(r"(?i)(?:sorry,? )?(yes|y|no|n|not yet)\b[!.]*(.*)")
_SET_OFF = re.compile(r" [-\u2013]| ?[(,;:+]| but\b|$")  # unlike the rest of "No charge"
_REMARK = re.compile(r" ?\(.*\)$|(?: [-\u2013]|[,;]) [A-Za-z].*| ?\+ ?[A-Za-z].*| or \d+ for .*")
_FORMERLY = re.compile(r"(?i)^was \S+ now ")
_RATE = re.compile(r"(?i)(?<=[\dp])(?: ?/ ?| (?:per|an?) )(\d* ?[a-z][a-z ]*)$")
_PART = re.compile(r"(?:(\d+) )?(1?[13579])/(2|4|8|16)(?![\d/])(.*)")
_SIGNS = str.maketrans({"½": " 1/2", "¼": " 1/4", "¾": " 3/4"})
THOUSANDS = re.compile(r"(?i)^([$£€]?)(\d{1,3}(?:\.\d+)?)k\b")
_MILLIONS = re.compile(r"(?i)([$£€])(\d\.\d|\d\.\d\d\d|\d\d?)m")  # "£4.50m" may be for a metre
_COINS = re.compile(r"(\d\d?) ?(p|c|¢)")
_HOURS_AND_MINUTES = re.compile(r"(\d+) ?(?:h|hrs?|hours?) ?(\d\d)(?: ?m[a-z]*)?")
_SHORT_YEAR = re.compile(r"['\u2019](\d\d)")
_TWO_YEARS = re.compile(r"((?:19|20)\d\d)/\d\d")
LONGEST = 60  # characters of a cell that is worth reading so
LAST_CENTURY = 50  # '50 and later


class Typed(NamedTuple):
    main: str
    remark: str = ""  # as it is said after the main part
    rough: bool = False


def typed_answer(text: str) -> Typed | None:
    """A yes or a no, and whatever qualifies it."""
    if fold(text) in YES | NO:
        return Typed("yes" if fold(text) in YES else "no")
    found = _ANSWER.fullmatch(text)
    if not found or not (_SET_OFF.match(found[2]) or text.lower().startswith("yes ")):
        return None
    remark = found[2].strip(" -\u2013(),;:").replace("+", "plus")
    return Typed("yes" if found[1].lower() in YES else "no", remark)


def typed_amount(text: str, is_money: bool) -> Typed:
    """A cell that may be an amount, with that amount in plain figures."""
    if len(text) > LONGEST:
        return Typed(text)
    words = vocabulary("cells")["typed"]
    remarks = []
    text = _FORMERLY.sub("", text) if is_money else text
    hedge = re.match(words["hedges"], text)
    text = text[hedge.end() :] if hedge else text
    if remark := _REMARK.search(text):
        remarks.append(_as_said(remark[0]))
        text = text[: remark.start()]
    if is_money:
        text, terms = _without_terms(text)
        remarks = terms + remarks
    return Typed(_in_figures(text, is_money), " ".join(" ".join(remarks).split()), bool(hedge))


def period_in(words: str) -> str:
    """The length of time that a price's header or terms name, if any."""
    periods = listed(vocabulary("cells")["typed"]["periods"])
    return next((word for word in words.split() if word in periods), "")


def _as_said(remark: str) -> str:
    """It is set off, so that no figures run together. One that is only a figure means nothing."""
    words = remark.strip(" -\u2013(),;")
    if words.startswith(("+", "or ")):
        return words.replace("+", "plus ")
    return "" if words.isdigit() else f"({words})"


def _without_terms(price: str) -> tuple[str, list[str]]:
    """A sum, and the terms on which it holds."""
    words, terms = vocabulary("cells")["typed"], []
    for written, said in words["terms"].items():
        if found := re.search(rf"(?i)(?<![a-z]){written}$", price):
            price = price[: found.start()].rstrip()
            terms.append(said)
    if rate := _RATE.search(price):
        price = price[: rate.start()]
        terms.append(f"per {words['rates'].get(rate[1].lower(), rate[1].lower())}")
    if least := re.match(words["from"], price):
        price = price[least.end() :]
        terms.append("or more")
    return price, terms[::-1]


def _in_figures(text: str, is_money: bool) -> str:
    if plain := vocabulary("cells")["typed"]["amounts"].get(text.lower()):
        return str(plain)
    if part := _PART.fullmatch(" ".join(text.translate(_SIGNS).split())):
        whole, above, below, unit = part.groups()
        if (whole or unit) and int(above) < int(below):  # a bare "3/4" may be 3 or 4
            return f"{int(whole or 0) + int(above) / int(below):g}{unit}"
    if is_money and (coins := _COINS.fullmatch(text)):
        return f"{'£' if coins[2] == 'p' else ''}{int(coins[1]) / 100:.2f}"
    if is_money and (millions := _MILLIONS.fullmatch(text)):
        return f"{millions[1]}{round(float(millions[2]) * 1e6)}"
    if span := _HOURS_AND_MINUTES.fullmatch(text):
        return f"{60 * int(span[1]) + int(span[2])} min"
    if year := _SHORT_YEAR.fullmatch(text):
        return f"{19 if int(year[1]) >= LAST_CENTURY else 20}{year[1]}"
    if years := _TWO_YEARS.fullmatch(text):
        return years[1]
    return THOUSANDS.sub(lambda found: f"{found[1]}{round(float(found[2]) * 1e3)}", text)
