"""Cells that are spelled differently and mean one value."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from anyascii import anyascii
from rapidfuzz.distance import OSA

from askwise.database.inference.headers import meaning_of
from askwise.database.inference.labels import label_of
from askwise.database.inference.typed import typed_answer
from askwise.database.inference.vocabulary import Phrases, listed, plain_words, vocabulary
from askwise.database.matching import fold, fold_all
from askwise.database.units import split_quantity, symbol

_FEW = 2_000  # more distinct cells than this are names or prose
_FEW_ANSWERS = 60
_SHORTEST_SLIP = 5  # letters
_DOUBLE = re.compile(r"(.)\1")
_COUNTABLE = re.compile(r"(?i)allergen|level")
_JOINT = re.compile(r"(?<=[a-z])[-_'\u2019](?=[a-z])")


def spelling_keys(header: str, texts: Sequence[str]) -> list[str]:
    """What each text shares with its other spellings, as "T-shirt" does with "T shirt".

    Among kinds of thing, "Pots" is also "Pot". Among names, "Adams" is not "Adam".
    """
    keys = fold_all(texts)
    if len(keys) > _FEW:
        return keys
    keys = [_loosely(key) for key in keys]
    if meaning_of(header).ends_in("size"):
        return [_measure(text) or key for text, key in zip(texts, keys, strict=True)]
    if not (meaning_of(header).ends_in("sort", "tag") or _COUNTABLE.search(header)):
        return keys
    singulars = {f"{key}s": key for key in keys if len(key) > 2 and key.isalpha()}
    return [singulars.get(key, key) for key in keys]


def _measure(text: str) -> str | None:
    """One spelling for "1 Gal", "1 gallon" and "gallon"."""
    digits, written = split_quantity(text) or ("1", text if len(text) > 1 else "")
    unit = symbol(written) if len(written) > 1 else None
    return f"{digits} {unit}" if unit else None


def _loosely(key: str) -> str:
    if not key.isascii() and all(letter < "\u0250" for letter in key):  # Latin letters with accents
        key = anyascii(key) if key.isalpha() and len(key) > 4 else key
    return _JOINT.sub("", key).replace("&", "and").replace("grey", "gray")


def values_meant(header: str, texts: Sequence[str]) -> list[str] | None:
    """The value that each text stands for, if any is not its own. "Unknown" stands for none.

    A text stays as it is unless others mean the same, since clients look for their own cells.
    """
    if len(texts) > _FEW:
        return None
    unknown = listed(vocabulary("cells")["unknown"])
    if answers := _answers_meant(texts):
        return answers
    plain = [in_plain_words(header, text) for text in texts]
    spellings = defaultdict(set)
    for words, key in zip(plain, fold_all(texts), strict=True):
        spellings[fold(words)].add(key)
    meant = [
        "" if text.lower() in unknown else words if len(spellings[fold(words)]) > 1 else text
        for text, words in zip(texts, plain, strict=True)
    ]
    return meant if any(meant) and meant != list(texts) else None


def _answers_meant(texts: Sequence[str]) -> list[str] | None:
    """Among yes and no, "Y" and "Yes (max 2)" are a yes. "On request" stays a value of its own."""
    words = {text.lower() for text in texts[:_FEW_ANSWERS]}
    if len(texts) > _FEW_ANSWERS or not (words & {"yes", "no"} or words >= {"y", "n"}):
        return None
    answers = [typed_answer(text) if text[0].isalpha() else None for text in texts]
    mains = [answer.main for answer in answers if answer]
    if len(set(mains)) == len(mains) and not any(answer.remark for answer in answers if answer):
        return None
    if 2 * len(mains) < len(texts):
        return None
    return [each.main.title() if each else text for each, text in zip(answers, texts, strict=True)]


def is_slip_for(odd: str, usual: str) -> bool:
    """Whether a value is another one mistyped or cut short: "Swfit", "E. Sussex", "NZ"."""
    first, _, rest = usual.partition(" ")
    if rest and odd in (f"{first[0]} {rest}", f"{first[0]}. {rest}"):
        return len(first) > 1
    if rest and odd.isupper() and odd == "".join(word[0] for word in usual.split()):
        return True
    odd, usual = odd.lower(), usual.lower()
    if odd == usual or len(odd) < _SHORTEST_SLIP or not (odd + usual).isalpha():
        return False
    if odd[0] != usual[0] or odd[-1] != usual[-1]:
        return False
    is_doubled = _DOUBLE.sub(r"\1", odd) == _DOUBLE.sub(r"\1", usual)
    is_swapped = sorted(odd) == sorted(usual)
    is_clipped = len(odd) == len(usual) - 1 > _SHORTEST_SLIP
    return is_doubled or ((is_swapped or is_clipped) and OSA.distance(odd, usual) == 1)


def in_plain_words(header: str, text: str) -> str:
    """What a trade's code stands for: "Automatic" for "8-Speed A/T" under `Transmission`."""
    for phrases in _codes_under(header):
        named = phrases.kinds(text)
        if len(named) == 1 and fold(text) != fold(min(named)):
            text = min(named)
    return text


@lru_cache(1024)
def _codes_under(header: str) -> list[Phrases]:
    words = plain_words(label_of(header)[0])
    return [
        Phrases(spellings["values"])
        for spellings in vocabulary("cells")["spellings"]
        if not listed(spellings["headers"]).isdisjoint(words)
    ]
