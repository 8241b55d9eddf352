"""What a column's cells look like, whatever its header says. Each test takes the distinct texts."""

import re
from collections.abc import Callable, Sequence

from askwise.database.inference.vocabulary import listed, plain_words, vocabulary
from askwise.database.matching import NO, YES
from askwise.database.units import CURRENCIES, split_quantity, symbol

_SAMPLE = 200
EMAIL = re.compile(r"\w@[\w-]+\.\w")
PHONE = re.compile(
    r"(?<![\w.-])(?:(?:\+|\(?0)\d(?:[ ()-]{0,2}\d){7,12}"
    r"|(?:1-)?(?:\(\d{3}\) ?|\d{3}[ .-])?\d{3}[.-]\d{4}|\d{3} \d{3} \d{4})(?![\w-])"
)
LINK = re.compile(r"://|^www\.|\.(?:jpe?g|png|gif|webp|pdf)$", re.IGNORECASE)
DATE = re.compile(
    r"^(\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}"
    r"|\d\d?[- ][A-Z][a-z]{2,8}[- ](\d\d){1,2}|[A-Z][a-z]{2,8} \d\d?, \d{4})([ T].*)?$"
)
CENTS = re.compile(r"[\d,.]+[.,]\d\d")
FIGURE = re.compile(r"\d")
COORDINATES = re.compile(r"-?\d+\.\d{3,},? -?\d+\.\d{3,}")
_CODE = re.compile(r"(?=\S*\d)[\w#*!@/-]{4,}")
_YEAR = re.compile(r"(1[89]|20)\d\d")
_INITIALLED = re.compile(r"[A-Z]\. ?[A-Z][a-z]+|[A-Z][a-z]+,? [A-Z]\.")
_NAME = re.compile(r"([A-Z][^\W\d_A-Z][^\s\d]* ?){2}")
_TAG = re.compile(r"\w[:_=]\w")


def sample(texts: Sequence[str]) -> Sequence[str]:
    return texts[:: len(texts) // _SAMPLE + 1]


def share(test: Callable[[str], object], texts: Sequence[str]) -> float:
    """The share of the texts that pass a test, judged from a sample."""
    some = sample(texts)
    return sum(bool(test(text)) for text in some) / max(len(some), 1)


def mean_words(texts: Sequence[str]) -> float:
    some = sample(texts)
    return len(" ".join(some).split()) / max(len(some), 1)


def are_flags(texts: Sequence[str]) -> bool:
    return len(texts) < 20 and all(text.lower() in YES | NO for text in texts)


def are_amounts(texts: Sequence[str]) -> bool:
    return share(split_quantity, texts) > 0.5


def unit_of(text: str) -> str | None:
    """The known unit that a quantity is written with."""
    quantity = split_quantity(text)
    return symbol(quantity[1]) if quantity else None


def are_money(texts: Sequence[str]) -> bool:
    return share(lambda text: unit_of(text) in CURRENCIES or text[0] in "$€£¥₹", texts) > 0.5


def are_codes(texts: Sequence[str]) -> bool:
    """Whether they are like "4471" or "A7-X29", and not measurements, years or round numbers."""
    if share(lambda text: _CODE.fullmatch(text) and not unit_of(text), texts) < 0.8:
        return False
    some = sample(texts)
    if not all(map(str.isdigit, some)):
        return True
    one_length = len(set(map(len, some))) == 1 or any(text[0] == "0" for text in some)
    return one_length and share(lambda t: _YEAR.fullmatch(t) or t[-1] in "05", texts) < 0.6


def are_part_numbers(texts: Sequence[str]) -> bool:
    """Whether they are codes too long for anyone to ask for, unlike "RX-350"."""
    return are_codes(texts) and share(lambda text: len(text) > 7, texts) > 0.8


def are_shelves(texts: Sequence[str]) -> bool:
    """Whether many are like "D3", "07" or "C-A1", and so are no places that a customer knows."""
    return share(lambda text: " " not in text and FIGURE.search(text), texts) > 0.4


def are_people(texts: Sequence[str]) -> bool:
    def is_person(text: str) -> bool:
        words = plain_words(text)
        named = not _private("given_names").isdisjoint(words[:2]) and len(words) <= 4
        return named or bool(_INITIALLED.fullmatch(text))

    return share(is_person, texts) >= 0.3


def are_full_names(texts: Sequence[str]) -> bool:
    """Whether they have the shape of a given name and a surname, whatever the language."""
    return share(lambda text: len(text.split()) == 2 and _NAME.fullmatch(text), texts) > 0.7


def are_firms(texts: Sequence[str]) -> bool:
    return share(lambda text: not _private("firms").isdisjoint(plain_words(text)[1:]), texts) >= 0.3


def are_personal_emails(texts: Sequence[str]) -> bool:
    return share(lambda text: text.lower().split("@")[0] in _private("mailboxes"), texts) < 0.8


def are_remarks(texts: Sequence[str], filled: int) -> bool:
    """Whether they read as someone's notes, and not as the values of an attribute."""

    def is_remark(text: str) -> bool:
        words = plain_words(text)
        return len(words) > 1 and not _private("remarks").isdisjoint(words)

    def is_sentence(text: str) -> bool:
        return any(len(part.split()) > 6 for part in re.split("[,;|\x1f]", text))

    if share(is_remark, texts) > 0.1 or share(is_sentence, texts) > 0.1:
        return True
    parts = [part for text in sample(texts) for part in re.split("[,;|\x1f]", text)]
    phrases = share(lambda part: len(part.split()) > 2 and not part.istitle(), parts)
    return phrases > 0.3 and len(texts) > filled / 2


def are_machine_tags(texts: Sequence[str]) -> bool:
    """Whether some are written for programs, as "supplier:acme" and "promo_2027" are."""
    return share(lambda text: _TAG.search(text) and not text[0].isdigit(), texts) > 0.1


def hold_asides(texts: Sequence[str]) -> bool:
    """Whether any says in so many words that it is not for customers."""
    joined = "\n".join(texts).lower().replace("\u2019", "'")
    locks = [lock for lock in _private("locks") if lock in joined]
    if locks and re.search(rf"\b({'|'.join(locks)})\W{{1,3}}(is )?\d{{4}}", joined):
        return True
    return any(aside in joined for aside in _private("asides"))


def _private(name: str) -> frozenset[str]:
    return listed(vocabulary("cells")["private"][name])
