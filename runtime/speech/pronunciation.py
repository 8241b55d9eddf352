"""A prompt's text, rewritten so that a synthesiser says it as a person would."""

import re

from num2words import num2words

from askwise.database.units import CURRENCIES, UNITS, symbol

_AMOUNT = r"\d+(?:,\d{3})*(?:\.\d+)?"
_ADDRESS = re.compile(r"(?:https?://)?(?:[\w.+-]+@)?(?:[\w-]+\.)+(?:com|org|net|io|uk|de|eu)\b")
_PHONE = re.compile(
    r"(?<![\w.,$£€-])(?:\+\d(?:[ ()-]{0,2}\d){6,14}"  # with a country code
    r"|\(?0\d(?:[ ()-]{0,2}\d){5,11}"  # with a trunk prefix
    r"|(?:1[ -])?\(?\d{3}[ ).-]{1,2}\d{3}[ .-]\d{4}"  # North American
    r"|\d{7,15})(?![\w%]|[.,]\d)"
)
_SIGNED_PRICE = re.compile(rf"([$£€¥₹]) ?({_AMOUNT})( million| billion)?(?!\w)")
_CENTS = re.compile(r"\b(\d[\d,]*)\.(\d\d) (dollar|pound|euro)s\b")
_MEASURE = re.compile(rf"(?<![\w.-])({_AMOUNT}) ?(km/h|sq ft|m²|°C|%|\"|[A-Za-z]{{1,3}}\b)")
_RANGE = re.compile(r"(?<![\w-])(\d[\d.,]*) ?[-\u2013] ?(\d[\d.,]*)(?![\d-])")
_TIME = re.compile(r"\b(\d\d?):(\d\d)\b( ?[AaPp]\.?[Mm]\b)?")
_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)\b")
_CODE = re.compile(r"\b(?=[A-Za-z-]*\d)(?=[\d-]*[A-Za-z])[A-Za-z\d]+(?:-[A-Za-z\d]+)*\b")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)|\d{3}0s|\d+-[a-z]{3,}")
_SERIES = re.compile(r"(?<![\d,.])\b(\d{3,4})\b(?![.,]\d)(?= ?(\w*))")
_INITIALS = re.compile(r"\b(?:[A-Z]{2,3}|[B-DF-HJ-NP-TV-Z]{4,5})\b")
_SIGNS = {"&": " and ", "+": " plus ", "#": " number ", "\u00d7": " by ", "/": " ", "_": " "}
_MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip
_WORDS = {"RAM", "ROM", "SIM", "LAN", "PRO", "MAX", "AIR", "ONE", "NEW", "RED", "THE", "AND", "OK"}
_NUMERALS = {"II": "two", "III": "three", "IV": "four"}


def pronounce(text: str) -> str:
    """One line of words: "$12.50" is "12 dollars 50", and "T480s" is "T four eighty S"."""
    text = _ADDRESS.sub(_address, text)
    text = _DATE.sub(_date, text)
    text = _SIGNED_PRICE.sub(_price, text)
    text = _PHONE.sub(_phone_number, text)
    text = _CENTS.sub(_cents, text)
    text = _TIME.sub(_time, text)
    text = _RANGE.sub(r"\1 to \2", text)
    text = _MEASURE.sub(_measure, text)
    text = _CODE.sub(_code, text)
    text = _SERIES.sub(_series, text)
    text = _INITIALS.sub(_initials, text)
    text = re.sub(r"[\[\]<>{}*|\\^~`]", " ", text.translate(str.maketrans(_SIGNS)))
    return " ".join("".join(each if each.isprintable() else " " for each in text).split())


def _address(match: re.Match[str]) -> str:
    name = re.sub("^https?://", "", match[0])
    return name.replace("@", " at ").replace(".", " dot ").replace("-", " dash ")


def _date(match: re.Match[str]) -> str:
    day = num2words(int(match[3]), ordinal=True)
    return f"{_MONTHS[int(match[2]) - 1]} {day}, {_in_pairs(match[1])}"


def _price(match: re.Match[str]) -> str:
    return _quantity(match[2] + (match[3] or ""), match[1])


def _phone_number(match: re.Match[str]) -> str:
    """Digit by digit, with a breath after each group."""
    if _is_unit(match.string[match.end() :]):
        return match[0]
    groups = []
    for run in re.findall(r"\d+", match[0]):
        while len(run) > 4:
            groups.append(run[:3])
            run = run[3:]
        groups.append(run)
    return "plus " * match[0].startswith("+") + ", ".join(map(_digits, groups))


def _cents(match: re.Match[str]) -> str:
    whole, cents, currency = match[1], int(match[2]), match[3]
    if whole == "0":
        return f"{cents} {'pence' if currency == 'pound' else 'cents'}"
    named = f"{whole} {currency}{'s' * (whole != '1')}"
    return f"{named} {cents}" if cents else named


def _time(match: re.Match[str]) -> str:
    hour, minutes = int(match[1]), match[2]
    half = match[3].strip()[0].upper() if match[3] else "P" if 12 <= hour < 24 else "A"
    sure = match[3] or hour > 12 or match[1].startswith("0")
    if minutes == "00":
        said = "" if sure else "o'clock"
    else:
        said = _digits(minutes) if minutes.startswith("0") else minutes
    return f"{hour % 12 or 12} {said} {f'{half}M' if sure else ''}".strip()


def _measure(match: re.Match[str]) -> str:
    """A unit's symbol in words. "2 in 1", "4K" and "5G" have none."""
    written = match[2]
    unit = symbol(written)
    doubtful = written == "in" or (len(written) == 1 and written.isalpha() and written != unit)
    if not unit or doubtful or written.lower() in (UNITS[unit].singular, UNITS[unit].plural):
        return match[0]
    return _quantity(match[1], unit)


def _quantity(amount: str, unit: str) -> str:
    if unit in CURRENCIES:
        amount = amount.removesuffix(".00")
    return f"{amount} {UNITS[unit].singular if amount == '1' else UNITS[unit].plural}"


def _code(match: re.Match[str]) -> str:
    """A model's name that mixes letters and digits."""
    if _ORDINAL.fullmatch(match[0]):
        return match[0]
    said = []
    for part in re.findall(r"\d+|[A-Za-z]+", match[0]):
        if part.isdigit():
            said.append(_in_pairs(part))
        elif part == "in" or (len(part) > 2 and not part.isupper()) or part in _WORDS:
            said.append(part)
        else:
            said.append(_letters(part.upper()))
    return " ".join(said)


def _series(match: re.Match[str]) -> str:
    """A year, or a number that follows a name as in "Latitude 5420". Amounts stay as they are."""
    after_name = re.search(r"\S +\w*[A-Z]\w* $", match.string[: match.start()])
    is_year = re.fullmatch(r"(19|20)\d\d", match[1])
    if (after_name or is_year) and not _is_unit(match[2]):
        return _in_pairs(match[1])
    return match[0]


def _is_unit(following: str) -> bool:
    """Whether these words begin with what a number counts: a unit, or any plural."""
    word = "".join(following.split()[:1]).strip(".,?!")
    plural = len(word) > 3 and word.islower() and word.endswith("s") and word != "costs"
    return plural or (word != "in" and symbol(word) is not None)


def _initials(match: re.Match[str]) -> str:
    if match[0] in _WORDS:
        return match[0].capitalize()
    return _NUMERALS.get(match[0]) or _letters(match[0])


def _letters(letters: str) -> str:
    return " ".join("eigh" if letter == "A" else letter for letter in letters)  # not the article


def _in_pairs(digits: str) -> str:
    """As people read a model's number: "480" is "four eighty", and "5405" "fifty-four oh five"."""
    if digits.startswith("0") or len(digits) > 5:
        return _digits(digits)
    if len(digits) <= 2 or digits.endswith("000") or re.fullmatch(r"200\d", digits):
        return str(num2words(int(digits)))
    if len(digits) == 5:
        return f"{_in_pairs(digits[:2])} {_in_pairs(digits[2:])}"
    last = "hundred" if digits.endswith("00") else _in_pairs(digits[-2:])
    return f"{_in_pairs(digits[:-2])} {last}"


def _digits(digits: str) -> str:
    return " ".join("oh" if digit == "0" else num2words(int(digit)) for digit in digits)
