"""Sayable names: for a header such as `Price_euros` or `MPG.city`, and for a table's rows."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from askwise.database.inference.vocabulary import listed, vocabulary
from askwise.database.units import CURRENCIES, symbol

WORD = re.compile(r"[^\W_]+")
_ENDING = re.compile(r"(?<=ic)al$|(?<=[a-z]{5})(ed|ful|e)$|(?<=wood|gold)en$")
_WORDS = re.compile(
    r"[A-Z]{2,}s(?![a-z])|[A-Z]{3,}[a-z]\b|[A-Z]{2,}(?![a-z])|[A-Z]?[^\W\dA-Z_]+|[A-Z]|\d+|[%$€£¥₹]"
)
_NO_UNIT = re.compile(
    r".* (year|month|week|day|night|hour)|(?!.*(time|duration)).* min|(built|check) in"
    r"|(min|max)(imum)? (night|day|week|month|hour)s"
)
_OWN_UNIT = (
    "carat",
    "carats",
    "horsepower",
    "inches",
    "mpg",
    "miles",
    "sq ft",
    "sqft",
    "sqm",
    "square feet",
)
_NOT_A_ROW = (
    "brand|category|city|colou?r|group|maker|owner|supplier|type|row|handle"
    "|first|last|full|short|long|official|common|display|trade|english|latin|botanical|scientific"
)
_PLURALS = (
    (r"(?<=[^aeiou])ies$", "y"),
    (r"(?<=ss|sh|ch)es$|(?<=x)es$", ""),
    (r"(?<=\w\w)(?<![sui'])s$", ""),
)


def _list(name: str) -> frozenset[str]:
    return listed(vocabulary("labels")[name])


def words_of(name: str) -> list[str]:
    """The words of a header, in lower case unless they are acronyms."""
    found = _WORDS.findall(name)
    shouted = name.isupper() and max(map(len, found), default=0) > 3
    words = []
    for word in found:
        for piece in _pieces(word.lower()):
            acronym = piece in _list("acronyms") or (word.isupper() and not shouted)
            short = piece in vocabulary("labels")["abbreviations"]
            words.append(piece.upper() if acronym and not short else piece)
    return words


def _pieces(word: str) -> tuple[str, ...]:
    parts = _list("parts")
    if len(word) > 7 and word.endswith("name") and word not in _list("whole_names"):
        return word[:-4], "name"
    for cut in range(2, min(len(word), 12)):
        if word[:cut] in parts and word[cut:] in parts:
            return word[:cut], word[cut:]
    return (word,)


def written_out(words: Sequence[str]) -> list[str]:
    """Words without their abbreviations."""
    abbreviations = vocabulary("labels")["abbreviations"]
    return " ".join(abbreviations.get(word, word) for word in words).split()


def label_of(name: str, number: bool = False) -> tuple[str, str]:
    """A header as it is said, and the unit that it gives a column of numbers, if any."""
    words, unit = _without_unit(name) if number else (words_of(name), "")
    said = " ".join(word for word, _ in groupby(written_out(words)))
    if not number:
        said = {"from": "origin", "to": "destination"}.get(said, said)
    elif said == "in stock":
        said = "number in stock"
    elif not unit and said.lower() in _OWN_UNIT:
        unit = symbol(said) or ""
    elif not unit and said.endswith((" driven", " travelled", " traveled")):
        said, unit = "mileage", symbol(said.split()[0]) or ""
    for pattern, plain in vocabulary("labels")["plainer"].items():
        said = re.sub(pattern, plain, said)
    return said or name, unit


def are_conditions(values: Sequence[str]) -> bool:
    """Whether a column tells new from used, whatever its header."""
    return len(values) > 1 and all(value.lower() in _list("conditions") for value in values)


def _without_unit(name: str) -> tuple[list[str], str]:
    """A header's words, and the unit that stood in brackets, at their end or at their start."""
    like = "kg" if "weight" in name.lower() else ""
    bracket = re.fullmatch(r"(.+?)\s*[(\[](?:in )?(.+)[)\]]", name)
    if bracket and (unit := symbol(bracket[2], like)):
        return words_of(bracket[1]), unit
    if rated := re.fullmatch(r"(.+?) ?\(?([$€£]) ?(/ ?\w+)\)?", name):  # "Rate £/hr"
        return words_of(rated[1]), rated[2]
    per = " PER " if name.isupper() else " per "
    words = words_of(name.replace("/", per) if symbol(name.rpartition("/")[2]) else name)
    if " ".join(words).lower() in _OWN_UNIT:
        return words, ""
    for length in (2, 1):
        if len(words) > length and (unit := symbol("".join(words[-length:]), like)):
            rest = words[:-length]
            if rest[-1] in ("per", "of") or _NO_UNIT.fullmatch(" ".join(words)):
                return words, ""
            return rest[:-1] if rest[-1] == "in" and len(rest) > 1 else rest, unit
    if len(words) > 1 and (unit := symbol(words[0])) and unit in ("mpg", *CURRENCIES):
        return [*words[1:], words[0]] if unit == "mpg" else words[1:], unit
    return words, ""


@lru_cache(4096)
def singular(noun: str) -> str:
    """One of a plural: "notebooks" gives "notebook", and "Bread knives" gives "Bread knife"."""
    start, space, last = noun.rpartition(" ")
    word = last.lower()
    if word in _list("unchanged") or word in vocabulary("labels")["irregular"].values():
        return noun
    if word in _list("plain_s"):
        return noun[:-1]
    if one := vocabulary("labels")["irregular"].get(word):
        return f"{start}{space}{last[0]}{one[1:]}"
    for plural, ending in _PLURALS:
        if (changed := re.sub(plural, ending, noun)) != noun:
            return changed
    return noun


def stem(word: str) -> str:
    """What a lower-case word shares with its other forms: "blind" and "blinds" give the same."""
    word = singular(singular(word)) if word.endswith(("s", "en")) else word
    return _ENDING.sub("", word.replace("colour", "color").replace("grey", "gray"))


def plural(noun: str) -> str:
    """Several of a noun: "bread knife" gives "bread knives". A plural stays as it is."""
    start, space, last = noun.rpartition(" ")
    word = last.lower()
    if word in _list("unchanged") or singular(noun) != noun:
        return noun
    for several, one in vocabulary("labels")["irregular"].items():
        if word == one:
            return f"{start}{space}{last[0]}{several[1:]}"
    if last.isupper():  # "SUVs"
        return f"{noun}s"
    if re.search(r"[^aeiou]y$", word):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if word.endswith(("s", "x", "z", "ch", "sh")) else f"{noun}s"


def noun_of(title: str, header: Sequence[str]) -> str:
    """What one row is: "cars93" holds cars, and so does a table that starts with `car_id`."""
    words = [word for word in map(str.lower, words_of(title)) if word not in _list("vague")]
    if plurals := [word for word in words if len(word) > 3 and singular(word) != word]:
        return singular(plurals[-1])
    for place, name in enumerate(header[:3]):
        first, *rest = [word.lower() for word in written_out(words_of(name))] or [""]
        keyed = rest in (["id"], ["name"], ["title"]) and not re.fullmatch(_NOT_A_ROW, first)
        keyed &= first not in _list("vague")
        if keyed or (place == 0 and first in words and not rest):
            return first
    headed = {singular(word.lower()) for name in header for word in words_of(name)}
    whole = [name.lower() for name in header if name.lower() in _list("timetabled")]
    if whole and not _list("timetable_signs").isdisjoint(headed):
        return whole[0]
    nouns: dict[str, str] = vocabulary("labels")["nouns"]
    shown = [noun for noun, signs in nouns.items() if not listed(signs).isdisjoint(headed)]
    named = [word for word in words if word in nouns or word in _list("goods")]
    return [*shown, *named, "item"][0]


def is_sayable(label: str) -> bool:
    """Whether a label looks like words: it is short, with no lone letter, digit or contraction."""
    words = label.split()
    odd = [w for w in words if not w.isupper() and not re.search("[aeiouy]", w) and w != "%"]
    return len(words) <= 5 and len(label) > 1 and not odd
