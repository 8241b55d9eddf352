"""Phone numbers in a caller's words: "oh seven seven, double five", or "(555) 010-0199"."""

import re
import textwrap
from collections.abc import Iterable
from importlib.resources import files

from msgspec import Struct, toml

from askwise.runtime.dialogue.thresholds import PHONE_DIGITS

MASK = "[phone number]"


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
_GAP = rf"(?:[ ,./()\u2010-\u2015-]|\b(?:{'|'.join([*WORDS.fillers, *WORDS.homophones])})\b){{0,6}}"
_RUN = re.compile(rf"{_PART}(?:{_GAP}{_PART})*", re.IGNORECASE | re.ASCII)
_TOKEN = re.compile(r"\d+|\+|[a-z]+", re.ASCII)


def find_number(text: str) -> str:
    """The longest run of digits, and the last of those, since a caller may correct themselves."""
    runs = [_digits(run) for run in _RUN.findall(text)]
    return max(reversed(runs), key=len, default="")


def mask_numbers(text: str, amounts: Iterable[str] = ()) -> str:
    """The text without any run of digits that is long enough to be a phone number.

    The digits of `amounts` do not count, so "between 500 and 1,000" stays as it is.
    """
    known = [re.sub(r"\D", "", amount) for amount in amounts]

    def masked(run: re.Match[str]) -> str:
        digits = _digits(run[0]).lstrip("+")
        for amount in known:
            digits = digits.replace(amount, "", 1)
        return MASK if len(digits) >= PHONE_DIGITS.start else run[0]

    return _RUN.sub(masked, text)


def say_phone_number(number: str) -> str:
    """Digit by digit, in threes, and the last four together: "5 5 5, 0 1 9 9"."""
    digits = number.lstrip("+")
    groups = [*textwrap.wrap(digits[:-4], 3), digits[-4:]]
    said = ", ".join(" ".join(group) for group in groups)
    return f"plus {said}" if number.startswith("+") else said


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
