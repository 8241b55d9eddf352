"""Phone numbers in a caller's words: "oh seven seven, double five", or "(555) 010-0199"."""

import re
import textwrap
from collections.abc import Iterable
from importlib.resources import files

from msgspec import Struct, toml

from askwise.database.units import CURRENCIES, UNITS
from askwise.runtime.dialogue.thresholds import PHONE_DIGITS
from askwise.runtime.language.words import SCALES, split

MASK = "[phone number]"
STRAY_DIGITS = 1  # that may stand beside amounts, as in "one thousand two hundred for two"


class Digits(Struct):
    fillers: list[str]
    digits: dict[str, str]
    tens: dict[str, str]
    repeats: dict[str, int]
    homophones: dict[str, str]


WORDS = toml.decode(
    files("askwise.runtime.language.en").joinpath("digits.toml").read_bytes(), type=Digits
)

_PART = rf"(?:\d+|\+|\b(?:{'|'.join([*WORDS.digits, *WORDS.tens, *WORDS.repeats])})\b)"
_BETWEEN = "|".join([*WORDS.fillers, *WORDS.homophones, "million"])
_GAP = rf"(?:[ ,./()\u2010-\u2015-]|\b(?:{_BETWEEN})\b){{0,6}}"
_RUN = re.compile(rf"{_PART}(?:{_GAP}{_PART})*", re.IGNORECASE | re.ASCII)
_TOKEN = re.compile(r"\d+|\+|[a-z]+", re.ASCII)
_MONEY = {word for key in CURRENCIES for word in (UNITS[key].singular, UNITS[key].plural)}


def find_number(text: str) -> str:
    """The longest run of digits, and the last of those, since a caller may correct themselves."""
    runs = [_digits(run) for run in _RUN.findall(text)]
    return max(reversed(runs), key=len, default="")


def mask_numbers(text: str, amounts: Iterable[str] = ()) -> str:
    """The text without any run of digits that is long enough to be a phone number.

    A run stays if it is a sum of money, or says only the `amounts`: "between 500 and 1,000".
    """
    known = [digits for amount in amounts if (digits := _bare(amount))]

    def masked(run: re.Match[str]) -> str:
        is_short = len(_digits(run[0]).lstrip("+")) < PHONE_DIGITS.start
        if is_short or _is_money(run[0], text[run.end() :]) or _says_only(run[0], known):
            return run[0]
        return MASK

    return _RUN.sub(masked, text)


def say_phone_number(number: str) -> str:
    """Digit by digit, in threes, and the last four together: "5 5 5, 0 1 9 9"."""
    digits = number.lstrip("+")
    groups = [*textwrap.wrap(digits[:-4], 3), digits[-4:]]
    said = ", ".join(" ".join(group) for group in groups)
    return f"plus {said}" if number.startswith("+") else said


def _is_money(run: str, after: str) -> bool:
    """Whether it is one number in words, before a currency: "one thousand two hundred dollars"."""
    in_words = not SCALES.keys().isdisjoint(run.lower().split())
    return in_words and len(split(run)) == 1 and not _MONEY.isdisjoint(split(after)[:1])


def _says_only(run: str, amounts: list[str]) -> bool:
    """Whether the amounts account for a run, when it is read as numbers and not digit by digit."""
    if not amounts or not WORDS.repeats.keys().isdisjoint(_TOKEN.findall(run.lower())):
        return False
    rest = "".join(_bare(word) for word in split(run) if word[0].isdigit())
    for amount in amounts:
        # The first amount of "twelve to fifteen hundred" is said without its zeros.
        said = amount if amount in rest else amount.rstrip("0")
        rest = rest.replace(said, "", 1)
    return len(rest) <= STRAY_DIGITS


def _bare(amount: str) -> str:
    """Only its digits: "$1,200.00" is "1200"."""
    return re.sub(r"\.0+\b|\D", "", amount)


def _digits(run: str) -> str:
    number, repeats, open_ten = "", 1, False
    for token in _TOKEN.findall(run.lower()):
        digits = token if token.isdigit() or token == "+" else _spelled(token)
        if open_ten and token in WORDS.digits and digits in "123456789" and len(digits) == 1:
            number = number[:-1]
        number += digits[:1] * repeats + digits[1:]
        repeats = WORDS.repeats.get(token, 1)
        open_ten = token in WORDS.tens
    return number[:1] + number[1:].replace("+", "")


def _spelled(word: str) -> str:
    if word in WORDS.tens:
        return WORDS.tens[word] + "0"
    return WORDS.digits.get(word) or WORDS.homophones.get(word, "")
