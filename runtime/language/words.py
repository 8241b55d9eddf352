"""Text to words, in one form however they were typed or transcribed.

>>> split("Don't go over $1,500, or two and a half GHz")
['do', 'not', 'go', 'over', '$', '1500', ',', 'or', '2.5', 'ghz']
"""

import re
from calendar import month_name

from anyascii import anyascii

PAUSE = ","  # stands for any sentence punctuation
OCLOCK = "oclock"  # follows what can only be a time of day: "half past six" is "630 oclock"

_WORD = re.compile(
    r"""[a-z]+(?:'[a-z]+)*
    | \d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)? | \d+(?:[.,]\d+)? | (?<![a-z.])\.\d+
    | [,;!?] | [.:](?!\w) | [<>]=? | [$%&+#/~*@=^|\\\[\]{}]""",
    re.VERBOSE,
)
# Marks whose meaning depends on their neighbours.
_MARKS = (
    ("-", re.compile(r"(?<=\d) ?- ?(?=[\d$])"), " to "),
    ("-", re.compile(r"(?<![\w-])-(?=\d)|(?<=\b[a-z])-(?!\S)"), " minus "),
    ('"', re.compile(r'(?<=\d)"'), " inch "),
    ("''", re.compile(r"(?<=\d)''"), " inch "),
    ("'s", re.compile(r"(?<=\d)'s(?= (fine|good|ok|enough|plenty|my|the))"), " is"),
    ("'s", re.compile(r"(?:(?<=hundred)|(?<=sand)|(?<=grand)|(?<=teen)|(?<=[rfxnh]ty))'s"), " is"),
    ("'ll", re.compile(r"'ll\b"), " will"),
    ("1/2", re.compile(r"\b1/2\b"), " half "),
)
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)\b")
_AUXILIARIES = "do does did is are was were would could should must might dare need has have"
_THINGS = "it that what anything everything something nothing whatever whichever either one"
_ENDINGS = {
    "s": ("is", f"{_THINGS} there who where when he she how here anyone someone"),
    "m": ("am", "i"),
    "re": ("are", "you we they what"),
    "d": ("would", f"{_THINGS} i you we they he she"),
    "ll": ("will", f"{_THINGS} i you we they this he she"),
    "ve": ("have", "i you we they what"),
}
_SAME = {
    **{verb + end: (verb, "not") for verb in _AUXILIARIES.split() for end in ("n't", "nt")},
    **{
        f"{subject}'{short}": (subject, verb)
        for short, (verb, subjects) in _ENDINGS.items()
        for subject in subjects.split()
    },
    **{f"{subject}s": (subject, "is") for subject in ("it", "that", "what", "there", "where")},
    **dict.fromkeys(("can't", "cant", "cannot"), ("can", "not")),
    **dict.fromkeys(("won't", "wont"), ("will", "not")),
    **dict.fromkeys(";!?.:", (PAUSE,)),
    **dict.fromkeys(("noon", "midday"), ("12", "pm")),
    "midnight": ("12", "am"),
    **{f"{subject}ve": (subject, "have") for subject in ("i", "you", "we", "they")},
    "im": ("i", "am"),
    "youre": ("you", "are"),
    "&": ("and",),
    "+": ("plus",),
    "%": ("percent",),
}
CONTRACTIONS = tuple(word for word in _SAME if "'" in word)

_UNDER_TWENTY = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen"""
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
CARDINALS = {word: number for number, word in enumerate(_UNDER_TWENTY.split())} | {
    word: 10 * number for number, word in enumerate(_TENS.split(), 2)
}
SCALES = {"hundred": 100, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_SCALES = SCALES | {"k": 10**3, "grand": 10**3, "lakh": 10**5, "lakhs": 10**5, "crore": 10**7}
_ROUGH = {"few": 3, "several": 4}  # only before a scale: "a few hundred"
_FRACTIONS = {"half": 0.5, "quarter": 0.25}
_MINUTES = {("half", "past"): 30, ("quarter", "past"): 15, ("quarter", "to"): 45}
_HOURS = {way: n for word, n in CARDINALS.items() if 0 < n <= 12 for way in (word, str(n))}
_DECIMALS = CARDINALS | {"oh": 0}
_SAME |= {f"{word}ish": (word, "ish") for word in (*CARDINALS, *SCALES)}
_STARTS = {*CARDINALS, *SCALES, *_FRACTIONS, "grand", "point", "dozen", "couple"}
_LEADS = _STARTS | {"oh", "double", *_ROUGH}
_SPOKEN = {*_STARTS, *_SCALES}
NUMBER_WORDS = (*_DECIMALS, *_SCALES, *_FRACTIONS, "point", "dozen", "couple", "double", "quarters")
_JOINING = "or and to for a per at on is would will if but then so in max maximum tops ish please"
_AFTER_A_SUM = {"", PAUSE, *_JOINING.split(), *CARDINALS}
_MOST_DIGITS = 15  # a longer numeral is a code, and a float would round it


def split(text: str) -> list[str]:
    """Lower-case ASCII words, with contractions opened and each number as one numeral."""
    text = (text if text.isascii() else anyascii(text)).lower()
    words = text.split()
    if not "".join(words).isalpha() or not _SAME.keys().isdisjoint(words):
        words = _unpick(text)
    return words if _SPOKEN.isdisjoint(words) else _with_numerals(words)


def _unpick(text: str) -> list[str]:
    if "-" in text:
        text = _ISO_DATE.sub(lambda d: f"{int(d[3])} {month_name[int(d[2])].lower()} {d[1]}", text)
    for mark, pattern, meaning in _MARKS:
        if mark in text:
            text = pattern.sub(meaning, text)
    words: list[str] = []
    for word in _WORD.findall(text):
        if word in _SAME:
            words += _SAME[word]
        elif word.isalnum() or word == PAUSE:
            words.append(word)
        elif "," in word:  # between thousands, or a decimal comma
            words.append(word.replace(",", "" if len(word.partition(",")[2]) > 2 else "."))
        else:
            words.append("0" + word if word[0] == "." else word.replace("'", ""))
    return words


def is_number(word: str) -> bool:
    return word[:1].isdigit() and len(word) <= _MOST_DIGITS


def numeral(number: float) -> str:
    return f"{number:.6f}".rstrip("0").rstrip(".")


def _with_numerals(words: list[str]) -> list[str]:
    joined: list[str] = []
    at, count = 0, len(words)
    words += [""] * 4  # so that reading ahead needs no check
    while at < count:
        word = words[at]
        if word not in _LEADS and word > ":":  # the common case
            pass
        elif word in ("oh", "double") and _DECIMALS.get(words[at + 1], 10) < 10:
            word = "0" if word == "oh" else str(_DECIMALS[words[at + 1]])
        elif word in _ROUGH and words[at + 1] in _SCALES:
            words[at] = str(_ROUGH[word])
            continue
        elif (minutes := _MINUTES.get((word, words[at + 1]))) and words[at + 2] in _HOURS:
            hour = _HOURS[words[at + 2]] - (words[at + 1] == "to")
            joined.append(f"{hour or 12}{minutes}")
            word, at = OCLOCK, at + 2
        elif word == "half" and words[at + 1] in _HOURS:  # "half seven"
            joined.append(f"{_HOURS[words[at + 1]]}30")
            word, at = OCLOCK, at + 1
        elif word == "grand" and (joined[-1:] != ["a"] or words[at + 1] not in _AFTER_A_SUM):
            pass  # "the Grand Canyon", "a grand piano"
        elif word in _STARTS or is_number(word):
            number, end = _read(words, at)
            if end > at and (end > at + 1 or word in _STARTS):
                if word not in CARDINALS and word in _STARTS and joined[-1:] == ["a"]:
                    joined.pop()
                joined += [numeral(number)] + ["grand"] * ("grand" in words[at:end])  # of money
                at = end
                continue
        joined.append(word)
        at += 1
    return joined


def _read(words: list[str], at: int) -> tuple[float, int]:
    """The longest well-formed number that starts at `at`, and where it ends."""
    total, last_scale = 0.0, float("inf")
    while True:
        part, end = _read_small(words, at)
        if words[end] == "hundred" and part < 100:
            part, end = (part or 1) * 100, end + 1
            rest, after = _read_small(words, start := _past_and(words, end))
            scale = _SCALES.get(words[after], 0)  # "between five hundred and two thousand"
            goes_on = scale or words[after] in CARDINALS  # or "between a hundred and two fifty"
            ranged = goes_on and rest < 10 and "between" in words[max(at - 2, 0) : at]
            if after > start and rest < 100 and scale != 100 and scale < last_scale and not ranged:
                part, end = part + rest, after
        scale = _SCALES.get(words[end], 0)
        if scale > 100 and (end > at or not total):
            if scale >= last_scale:  # "one thousand and two thousand" is two numbers
                return total, at - (words[at - 1] == "and")
            total, last_scale = total + (part if end > at else 1) * scale, scale
            if words[end + 1 : end + 4] == ["and", "a", "half"]:
                return total + scale / 2, end + 4
            at = _past_and(words, end + 1)
        elif total and (part >= last_scale or is_number(words[at]) or end == at):
            return total, at - (words[at - 1] == "and")
        else:
            return total + part, end


def _past_and(words: list[str], at: int) -> int:
    return at + 1 if words[at] == "and" and words[at + 1] in CARDINALS else at


def _read_small(words: list[str], at: int) -> tuple[float, int]:
    """A numeral or a number under a hundred, with any decimals or fraction."""
    word, number, end = words[at], 0.0, at + 1
    if word in ("three", "3") and words[end] == "quarters":
        end += 1 + (words[end + 1] == "of")
        return 0.75, end + (words[end] in ("a", "an"))
    if word in CARDINALS:
        number, end = _read_whole(words, at)
    elif is_number(word):
        number = float(word)
    elif word in _FRACTIONS or word == "couple":
        end += words[end] == "of"
        number, end = _FRACTIONS.get(word, 2), end + (words[end] in ("a", "an"))
        return (number * 12, end + 1) if words[end] == "dozen" else (number, end)
    else:
        end = at
    if words[end] == "dozen":
        return (number or 1) * 12, end + 1
    if end > at and words[end : end + 2] == ["and", "a"] and words[end + 2] in _FRACTIONS:
        return number + _FRACTIONS[words[end + 2]], end + 3
    if words[end] == "point":
        digits, after = _read_decimals(words, end + 1)
        return (number + float("." + digits), after) if digits else (number, end)
    return number, end


def _read_decimals(words: list[str], at: int) -> tuple[str, int]:
    """What follows "point": "seven five", "seventy five" or "75"."""
    if words[at].isdigit():
        return words[at], at + 1
    digits, end = "", at
    while _DECIMALS.get(words[end], 10) < 10:
        digits, end = digits + str(_DECIMALS[words[end]]), end + 1
    if not digits and words[at] in CARDINALS:
        number, end = _read_whole(words, at)
        digits = str(number)
    return digits, end


def _read_whole(words: list[str], at: int) -> tuple[int, int]:
    number, units = CARDINALS[words[at]], CARDINALS.get(words[at + 1], 0)
    return (number + units, at + 2) if number >= 20 and 0 < units < 10 else (number, at + 1)
