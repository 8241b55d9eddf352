"""How a table's text is said: "VS1" is "V S one", and "2.4 GHz" is "two point four gigahertz"."""

import calendar
import re
import unicodedata
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise, product

from anyascii import anyascii
from num2words import num2words

from askwise.database.inference.labels import WORD, plural, singular
from askwise.database.units import CURRENCIES, UNITS, split_quantity, symbol
from askwise.runtime.language.phrasings import PHRASINGS

_SIGNS = {"&": "and", "+": "plus", "%": "percent", "#": "sharp", "@": "at"}
_COINS = {"£": "pence", "$": "cent", "€": "cent"}
_NUMERAL = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
_MEASURE = re.compile(r'(?<![\w.])(\d+(?:\.\d+)?) ?([A-Za-z]{2,3}\b|"(?![A-Za-z]))')
_BY = re.compile(r"(?<![A-Za-z\d])(?!4x[24]\b)(\d[\d.]*) ?[x\u00d7] ?(?=\d)")  # "30x45"
_CLIPPED_UNIT = re.compile(r"(\d ?(?:oz|lbs?|ft|gal|qt))\.(?= )", re.IGNORECASE)  # no full stop
_ROOM_WORDS = {"br": "bedroom", "bd": "bedroom", "ba": "bathroom"}
_ROOMS = re.compile(r"(?<![\w.])(\d(?:\.5)?) ?(br|bd|ba)\b ?/? ?", re.IGNORECASE)  # "2BR/1BA"
_SPREAD = re.compile(r"([\d.]+) ?[-\u2013] ?([\d.]+) ?([A-Za-z]+)")
_ORDINAL = re.compile(r"\b(\d{1,3})(?:st|nd|rd|th)\b")
_JOINT = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|_")
_HUMPED = re.compile(r"(?:[A-Z][a-z]+){3,}")
_INITIALS = re.compile(r"(?<![A-Za-z])(?:[A-Z]{2,3}|[B-DF-HJ-NP-TV-Z]{4,})(?![A-Za-z])")
_SAYABLE = re.compile("(?!SUV|LED)[^AEIOU][AEIOU][^AEIOU]")  # "RAM" is a word, and not initials
_ABBREVIATED = re.compile(r"(?<![\w/])[A-Za-z]{1,2}/[A-Za-z]*(?!\w)|[A-Za-z]+")
_LETTERS = re.compile(r"[^\W\d_]+")
_SYLLABLE = re.compile("[^aeiou][aeiou][a-z]")
_ENDING = re.compile(r"(?<=[a-z]['\u2019])(S|T|D|N|LL|RE|VE)\b|(?<=\d)T[Hh]\b")
_BREAK = re.compile(
    r"""(?x)
    (?<=[a-z\d)%][.!?]) (?<!Approx\.) (?<!approx\.) (?<!\b[A-Z][a-z]\.)
    \ (?= [A-Z][A-Za-z'] | [AI]\  | \[ | -\  )  # a full stop
    | (?:^|\ ) (?!(?<=\d\ )\*\ )  # not "1 * Pump"
    (?: [*•✔✅]\ ? | -(?=[A-Z]) ) (?=[A-Za-z])  # a bullet
    """
)
_HEADING = re.compile(r"^(?:[A-Z][a-z]+ ?){1,3}:|(?<= )(?<![:,] )[A-Z][a-z]+(?: [a-z]+)? ?:")
_MARK = re.compile(r"[^\w\s'.]|_|\.(?!\d)|(?<![A-Za-z])'|'(?![A-Za-z])")
_ADJECTIVE = re.compile(
    r".*(friendly|proof|free|size)|\w{3,}(ic|al|ed|ium|ble|less|ive|ous|ate|ent|ty|act)"
    r"|new|used|small|large|big|cheap|vegan|vegetarian|smart"
    r"|online|offline|remote|indoor|outdoor|hybrid|halal|kosher|spicy|open|raw|frozen|unisex|evergreen"
    r"|.+ (safe|resistant|compatible|ready)|in \w+|\w+ic to .+"
    r"|\w+ \w+[ai]ble|(accepting|taking) .+|\w{3,}ed for .+"
    r"|(on|for|good|suitable|safe) .+|\w+ (?!allowed|included|required|provided|permitted)\w{3,}ed"
)
_SIZE_WORDS = {"small": ("s", "sm", "sml"), "large": ("l", "lg", "lrg")}
_EXTRAS = {"x": 1, "xx": 2, "xxx": 3, "xxxx": 4, "2x": 2, "3x": 3, "4x": 4}
_SIZES = (
    {"m": "medium", "md": "medium", "med": "medium"}
    | {code: word for word, codes in _SIZE_WORDS.items() for code in codes}
    | {
        f"{extra}{joint}{code}": "extra " * times + word
        for word, codes in _SIZE_WORDS.items()
        for code, joint, (extra, times) in product((word, *codes), ("", "-", " "), _EXTRAS.items())
    }
)
_DAYS = {day[:end].lower(): day for day in calendar.day_name for end in (3, 4, 5)}
_MONTHS = {month[:end].lower(): month for month in calendar.month_name for end in (3, 4)}
_CODES = ({"m": "male", "f": "female"}, _DAYS, _MONTHS)
_ABBREVIATIONS = {
    "st": ("saint", "street"),
    "rd": ("road",),
    "ave": ("avenue",),
    "mt": ("mount",),
    "dr": ("doctor",),
    "co": ("company",),
    "centre": ("center",),
    "center": ("centre",),
    "grey": ("gray",),
    "gray": ("grey",),
    **{f"{size}meters": (f"{size}metres",) for size in ("", "centi", "milli", "kilo")},
    "liters": ("litres",),
    "usa": ("America", "American", "United States"),
    "4wd": ("four wheel drive",),
    "awd": ("all wheel drive",),
}


def decoded(values: Sequence[str]) -> Mapping[str, str]:
    """The words for a column's values, if they are codes of one kind: "Sat", "F", "XL".

    Sizes may stand among other words, but not among other letters.
    """
    said = {value.lower() for value in values[:20]}
    others = said - _SIZES.keys()
    sized = len(said - others) > 1 or (said != others and not others.isdisjoint(_SIZE_WORDS))
    if sized and not any(len(other) == 1 and other.isalpha() for other in others):
        return _SIZES
    return next((codes for codes in _CODES if values[1:] and said <= codes.keys()), {})


def as_said(values: Sequence[str]) -> dict[str, str]:
    """The words for each of some values of one column."""
    codes = decoded(values)
    return {value: codes.get(value.lower()) or with_units(value) for value in values}


def is_calendar(values: Sequence[str], names: Mapping[str, str] = _DAYS | _MONTHS) -> bool:
    """Whether the values are days of the week, or months."""
    return all(names.get(value[:3].lower(), "").startswith(value.title()) for value in values[:20])


def is_weekdays(values: Sequence[str]) -> bool:
    return is_calendar(values, _DAYS)


def without_humps(text: str) -> str:
    """A code such as "AllWheelDrive" as words. "ThinkPad" is a name, and stays."""
    return _JOINT.sub(" ", text) if _HUMPED.fullmatch(text) else text


def unabbreviated(text: str, is_name: bool) -> str:
    """In a name, what looks like an abbreviation may be a word of its own."""

    def word(match: re.Match[str]) -> str:
        written = match[0]
        is_plain = "/" in written or not is_name
        return PHRASINGS.abbreviations.get(written.lower(), written) if is_plain else written

    return _ABBREVIATED.sub(word, text)


def without_shouting(text: str, codes: Container[str] = ()) -> str:
    """Capitals as a name is written: "Coeur de Malbec". Initials stay, and so do `codes`."""

    def word(match: re.Match[str]) -> str:
        written, plain = match[0], anyascii(match[0]).lower()
        before, after = text[: match.start()], text[match.end() :]
        if not written.isupper() or plain in PHRASINGS.initials or written in codes:
            return written
        if len(plain) < 4 and (before[-1:].isdigit() or after[:1].isdigit()):  # "RAV4"
            return written
        if plain in PHRASINGS.joining_words:
            return written.lower() if before and after else written.capitalize()
        is_long = len(plain) > 3 and re.search("[aeiouy]", plain[1:])
        is_word = is_long or plain in PHRASINGS.short_words or _SYLLABLE.fullmatch(plain)
        return written.capitalize() if is_word else written

    return _LETTERS.sub(word, text)


def with_small_endings(text: str) -> str:
    """Undo what capitalising each word does to "Stag's" and "10th"."""
    return _ENDING.sub(lambda ending: ending[0].lower(), text)


def sentences_of(text: str) -> list[str]:
    """A description's sentences, bullet points and entries such as "Material: oak"."""
    pieces = [piece for part in _BREAK.split(text) for piece in _entries(part)]
    return [piece.strip(" -") for piece in pieces if WORD.search(piece.rpartition(":")[2])]


def _entries(text: str) -> list[str]:
    starts = [heading.start() for heading in _HEADING.finditer(text)]
    return [text[start:end] for start, end in pairwise([0, *starts, len(text)])]


def with_units(text: str) -> str:
    """Text with its units spelled out, for a synthesiser: "$1,299" is "1,299 dollars"."""
    digits, written = split_quantity(text) or ("", "")
    code = len(written) == 1 and written.isalpha() and " " not in text  # such as "300L"
    if (unit := symbol(written)) and not code:
        return measure(digits, unit)
    if (spread := _SPREAD.fullmatch(text)) and symbol(spread[3]):  # "20-40cm"
        text = "{} to {} {}".format(*spread.groups())
    text = _CLIPPED_UNIT.sub(r"\1", text)
    text = _ROOMS.sub(lambda room: f"{room[1]} {_ROOM_WORDS[room[2].lower()]} ", text).rstrip()
    text = _BY.sub(r"\1 by ", text)
    return _MEASURE.sub(_spell_measure, text).replace("_", " ")


def measure(digits: str, unit: str) -> str:
    """A number with a unit: a key of `UNITS`, a word from the table, or nothing."""
    if unit in _COINS and re.fullmatch(r"0\.(?!0+$)\d\d?", digits):
        return measure(f"{float(digits) * 100:.0f}", _COINS[unit])
    if "." in digits:
        cents = unit in CURRENCIES and digits[-3:-2] == "." and not digits.endswith("00")
        digits = digits if cents else digits.rstrip("0").rstrip(".") or "0"
    digits = digits.replace("-", "minus ", 1) if digits.startswith("-") else digits
    if unit in UNITS:
        unit = UNITS[unit].singular if digits == "1" else UNITS[unit].plural
    return f"{digits} {unit}" if unit else digits


def _spell_measure(match: re.Match[str]) -> str:
    unit = symbol(match[2])
    doubtful = match[2].lower() in ("in", "ct", "pt")  # "2 in 1", a count, points
    return measure(match[1], unit) if unit and not doubtful else match[0]


def readings(text: str) -> list[str]:
    """The ways to read text out, best first, in ASCII. Numerals stay as they are."""
    plain = anyascii(with_units(text))
    signed = _MARK.sub(lambda mark: f" {_SIGNS.get(mark[0], '')} ", _with_dashes(plain))
    found = [_INITIALS.sub(lambda letters: " ".join(letters[0]), signed), signed]
    found += [_JOINT.sub(" ", signed), re.sub(r"(?<=\d) to (?=\d)", " ", signed)]
    if not any(map(str.isalnum, signed)) or re.search(r"[<>\[\]{}\\|^~*=]", plain):
        found.append(_MARK.sub(lambda mark: f" {_mark_name(mark[0])} ", plain))
    found.insert(0, _ORDINAL.sub(_ordinal_in_words, found[0]))
    words = signed.split()
    for at, word in enumerate(words):
        for long in _ABBREVIATIONS.get(word.lower(), ()):
            found.append(" ".join([*words[:at], long, *words[at + 1 :]]))
    return list(dict.fromkeys(filter(None, (" ".join(each.split()) for each in found))))


def _ordinal_in_words(match: re.Match[str]) -> str:
    return re.sub("[-,]", " ", num2words(int(match[1]), ordinal=True))


def _with_dashes(text: str) -> str:
    text = re.sub(r"(?<=\d),(?=\d{3})", "", text)
    text = re.sub(r"(?<=\d) ?- ?(?=\d)", " to ", text)
    return re.sub(r"(?<=\b[A-Za-z])-(?!\S)|(?<![\w-])-(?=\d)", " minus ", text)


def _mark_name(mark: str) -> str:
    name = unicodedata.name(mark, "").lower().replace("reverse solidus", "backslash")
    return name.replace("solidus", "slash").removesuffix(" sign").replace("-", " ")


def aloud(reading: str) -> str:
    """A reading with its numerals in words."""
    return " ".join(_NUMERAL.sub(lambda digits: f" {_in_words(digits[0])} ", reading).split())


@lru_cache(4096)
def _in_words(numeral: str) -> str:
    whole, _, decimals = numeral.replace(",", "").partition(".")
    if decimals:
        return " ".join([_in_words(whole), "point", *map(_in_words, decimals)])
    if len(whole) > 7 or (len(whole) > 1 and whole[0] == "0"):  # a code, not an amount
        return " ".join(map(_in_words, whole))
    return str(num2words(int(whole))).replace(",", "").replace("-", " ").replace(" and ", " ")


def inflections(text: str) -> list[str]:
    """The plural of what looks singular, or the singular of what looks plural."""
    if not text[-2:].isalpha() or len(text) < 2:
        return []
    other = singular(text) if singular(text) != text else plural(text)
    return [other] if other != text else []


def article(text: str) -> str:
    """The text after "a" or "an", as it sounds: "a Dell", "an HP", "an hour", "an 18 inch"."""
    lower = text.lower()
    spelled = _INITIALS.match(text) and not _SAYABLE.match(text)
    if text[:1].isdigit():
        vowel = aloud(text).startswith(("eight", "eleven"))
    elif spelled or not text[1:2].isalpha():
        vowel = text[:1].upper() in "AEFHILMNORSX"
    else:
        vowel = lower[0] in "aeiou" and not lower.startswith(PHRASINGS.said_with_y_or_w)
        vowel |= lower.startswith(PHRASINGS.silent_h)
    return f"an {text}" if vowel else f"a {text}"


def is_plural(label: str) -> bool:
    return label.endswith("s") and not label.endswith(("ss", "us", "is")) and len(label) > 2


def listed(items: Iterable[str], joint: str = "and") -> str:
    *first, last = [*items] or [""]
    return f"{', '.join(first)} {joint} {last}" if first else last


def is_adjective(text: str) -> bool:
    """A guess from its ending: "electric", "Sporty", "pet friendly"."""
    return bool(_ADJECTIVE.fullmatch(text.lower()))
