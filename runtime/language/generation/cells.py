"""One cell or value as a person would read it out."""

import calendar
import re
import textwrap

import numpy as np

from askwise.database.catalogue import Column
from askwise.database.groups import describing
from askwise.database.inference.contents import FIGURE
from askwise.database.inference.labels import are_conditions, singular
from askwise.database.inference.roles import are_allergens
from askwise.database.inference.spellings import in_plain_words
from askwise.database.inference.typed import typed_amount, typed_answer
from askwise.database.units import CLOCK, CURRENCIES, DATE, split_quantity, symbol
from askwise.runtime.language.generation.times import say_age, say_date, say_span, say_time
from askwise.runtime.language.names import unit_of
from askwise.runtime.language.phrasings import PHRASINGS
from askwise.runtime.language.spelling import (
    decoded,
    is_calendar,
    listed,
    measure,
    sentences_of,
    unabbreviated,
    with_small_endings,
    with_units,
    without_humps,
    without_shouting,
)

PROSE = 9  # words, from which a cell is a sentence and not a value
LONG_NAME = 8  # words
LONGEST = 240  # characters of a description that are read out
_SAMPLE = 500  # values enough to judge a column by

_COMPOUND = re.compile(r"[:½]|h\D*\d", re.IGNORECASE)  # a length of time: "1:30", "1h 30m"
_PLAIN_AGE = re.compile(r"[\d.]+ ?(years?|yrs?|months?|)", re.IGNORECASE)
_CODE = re.compile(r"0\d+|(?!\d{4}-)\+?[\d ()-]{8,}")  # or a phone number, but no date
_POSTCODE = re.compile(r"[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}", re.IGNORECASE)
_STOCK_CODE = re.compile(r" \((?=[^)]*\d{3})[A-Z\d-]{6,}\)$")
_FULL_STOP = re.compile(r"(?<=[a-z]{4})\.$")
_PATH = re.compile(r".*[A-Za-z] > (?=[A-Za-z])")  # the shelves above the last: "Swimwear > "
_PICTURES = re.compile("[\u2600-\u27bf\ufe0f\U0001f300-\U0001faff®™]+")
_AMID_CAPITALS = re.compile(r"(?<=[A-Z]{4} )[A-Z]+(?= )")


def say_cell(column: Column, text: str) -> str:
    if column.polar and (answer := typed_answer(text)):
        return ", ".join(filter(None, (answer.main, with_units(answer.remark))))
    if column.kind == "number" and (amount := _say_amount(column, text)):
        return amount
    if _CODE.fullmatch(text):
        return " ".join(filter(str.isdigit, text))
    if _POSTCODE.fullmatch(text):  # its "1db" is no decibel
        return text.upper()
    if (
        column.kind == "list"
        and text in column.texts
        and is_calendar(column.values[:3])
        and "(" not in text
    ):
        return _say_days(column, text)
    if are_allergens(column):  # every word of it may matter
        return _say_words(column, re.sub(" ?[/;|] ?", ", ", text))
    if column.kind == "list" and column.find(text) is None:
        items = re.split(r" *[;|,] *" if re.search("[;|,]", text) else " */ *", text)
        return listed(_say_words(column, item) for item in items if item)
    if text.lower() in ("both", "either") and len(column.values) == 3:
        return listed((_say_words(column, each) for each in column.values if each != text), "or")
    if column.role == "name":
        text = _short_name(column, text)
    elif column.kind == "category":
        text = _PATH.sub("", text)
        text = in_plain_words(column.name, text) if text in column.values else text
        if re.fullmatch(PHRASINGS.places_with_the, text.lower()) and _holds_places(column):
            return f"the {_say_words(column, text)}"
    return _say_words(column, _opening(text) if len(text) > LONGEST else text)


def is_prose(text: str) -> bool:
    return len(text.split()) >= PROSE and text.endswith((".", "!", "?"))


def sentences_with(words: str, text: str) -> str:
    """The sentence of a description that is `words`, or those that hold them, or else all."""
    sentences = sentences_of(text)
    found = [words] if words in sentences else dict.fromkeys(describing(sentences, words))
    return " ".join(each if each[-1] in ".!?" else f"{each}." for each in found) or text


def _holds_places(column: Column) -> bool:
    phrasing = PHRASINGS.of(column, noun="")
    return phrasing is not None and phrasing.wish.startswith(("from ", "in ", "to "))


def _short_name(column: Column, name: str) -> str:
    """A name without its stock code, or the words for search engines if no other starts alike."""
    start, bar, _ = name.partition(" | ")
    is_long = bar and len(name.split()) > LONG_NAME
    if is_long and sum(other.startswith(start) for other in column.values) == 1:
        return start
    return _FULL_STOP.sub("", _STOCK_CODE.sub("", name))


def _say_amount(column: Column, text: str) -> str | None:
    """A number with whatever was typed around it: "about 80,000", "700 pounds per month"."""
    if not FIGURE.search(text):  # "Free", "Now"
        return None if column.number(text) is None else text.lower()
    if column.unit == "min" and _COMPOUND.search(text):
        return _say_number(column, text)
    typed = typed_amount(text, is_money=column.unit in CURRENCIES or column.label == "price")
    amount = _say_number(column, typed.main) or _say_spread(typed.main)
    remark = with_units(typed.remark)
    return " ".join(filter(None, ("about" * typed.rough, amount, remark)))


def _say_days(column: Column, text: str) -> str:
    """Days or months. Several that follow each other are said by their ends."""
    names = column.wish_for(text).values
    cycles = " ".join([*calendar.day_name] * 2 + [*calendar.month_name][1:] * 2)
    if set(names) == set(calendar.day_name):
        return "any day"
    if len(names) > 2 and " ".join(names) in cycles:
        return f"{names[0]} to {names[-1]}"
    return listed(names, "or" if " or " in text else "and")


def _say_number(column: Column, text: str) -> str | None:
    number = column.number(text)
    if column.unit == CLOCK and number is not None:
        return say_time(number)
    if column.unit == DATE and number is not None:
        return say_date(number, column)
    if column.unit == "min" and number and _COMPOUND.search(text):
        return say_span(number)
    if column.unit == "year" and number and (number < 1 or not _PLAIN_AGE.fullmatch(text)):
        return say_age(number)
    if column.sense == "range" and number is None:
        return _say_spread(text)
    quantity = split_quantity(text)
    if quantity is None:
        return None
    digits, written = quantity
    if not written and number is not None and "," not in digits and not digits.isdigit():
        digits = f"{number:.12g}"
    digits = re.sub(r"^[1-9]\d{4,}", lambda whole: f"{int(whole[0]):,}", digits)
    unit = symbol(written, column.unit) or written or unit_of(column) or _unwritten_unit(column)
    if unit and symbol(unit) is None and _abbreviates(unit, column.label):  # "2 bd" under "beds"
        unit = singular(column.label) if number == 1 else column.label
    return measure(digits, unit)


def _say_spread(text: str) -> str:
    """More than one number: "2-4", "8+", "4m/5m"."""
    text = re.sub(r"(?<=\d) ?[-\u2013] ?(?=\d)", " to ", text)
    text = re.sub(r"(?<=\d) ?\+ ?(?=\d)", " plus ", text)
    text = re.sub(r"(?<=[a-z]) ?[&/] ?(?=\d)|(?<=\d)/(?=[$£€])", " or ", text)
    return with_units(re.sub(r"^(.*\d)\+(.*)", r"\1\2 or more", text))


def _unwritten_unit(column: Column) -> str:
    """An ABV of 14.5 is a percentage. One of 0.05 may be a fraction."""
    is_share = re.fullmatch(PHRASINGS.percentages, column.label.lower())
    return "%" if is_share and 1 < np.nanmax(column.numbers) <= 100 else ""


def _abbreviates(short: str, word: str) -> bool:
    return bool(re.match(".*".join(map(re.escape, short.lower())), word.lower()))


def _say_words(column: Column, text: str) -> str:
    """Spell out codes and abbreviations, and drop the capitals and marks that only an eye needs."""
    if words := decoded(column.values).get(text.lower()):
        return words
    if text.isupper() and are_conditions(column.values):
        return text.lower()
    text = " ".join(_PICTURES.sub(" ", text).split()) or text
    text = text if column.role == "name" else text.replace(" | ", ", ").replace(" · ", " ")
    shouted = _is_shouted(column, text)
    is_name = column.role == "name" or column.kind == "text"
    text = unabbreviated(without_humps(text.strip("*_~/` ") or text), is_name)
    text = with_small_endings(without_shouting(text, _codes(column)) if shouted else text)
    return with_units(re.sub(r"(?<=[a-z]{3})/(?=[a-z]{3})", " or ", text))


def _is_shouted(column: Column, text: str) -> bool:
    """Whether its capitals are a habit. A few values in capitals are acronyms."""
    if not text.isupper():  # "Bagel BAGS OF 6"
        return any(word.lower() in PHRASINGS.joining_words for word in _AMID_CAPITALS.findall(text))
    some = column.values[:20]
    is_habit = 3 * sum(value.isupper() for value in some) >= len(some)
    return is_habit or (text.isalpha() and len(text) > 5)


def _codes(column: Column) -> set[str]:
    """Two letters that end a value are a code, like the "LE" of "CAMRY LE"."""
    endings = (value[-3:] for value in column.values[:_SAMPLE])
    return {ending[1:] for ending in endings if ending.startswith(" ")}


def _opening(text: str) -> str:
    """As many whole sentences as fit, or else as many words."""
    sentences = re.match(rf".{{20,{LONGEST}}}[.!?](?=\s)", text, re.DOTALL)
    return (
        sentences[0] if sentences else textwrap.shorten(text, LONGEST, placeholder=", and so on.")
    )
