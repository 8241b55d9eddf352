"""The amount that each cell of a hand-typed column stands for."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import mode

from askwise.database.inference import contents
from askwise.database.inference.headers import HeaderMeaning
from askwise.database.inference.ranges import ends_of
from askwise.database.inference.typed import LONGEST, THOUSANDS, period_in, typed_amount
from askwise.database.table import Cells
from askwise.database.units import parse_time

MOSTLY = 0.7  # of the filled rows, which have to be amounts
MOST_SHAPES = 60  # ways of writing them
MOST_TYPED = 5_000  # distinct cells that are more than a figure; more were not typed by hand
_EXAMPLES = 3  # of each way, by which it is judged
_PLAIN = re.compile(r"[$£€]?[\d.,]+")
_FIGURES = re.compile(r"\d+")
_HEADS = re.compile(r"(\d+)( [a-z]+)? ?([+/]) ?(\d+)(?: [a-z]+)?")
_JOINT = re.compile(r" ?[&/] ?|, | (?:and|or) ")
_CLIPPED = re.compile(r"(\d+) ?([A-Za-z]{2,3})")
_SYSTEM = re.compile(r"\([A-Za-z]|^\d{4}/\d\d$")  # in most cells, "8 (wide)" is a value of its own
_WORDED = ("name", "thing", "brand", "sort", "description", "address", "designation", "credit")


def amounts_meant(
    cells: Cells, meaning: HeaderMeaning, label: str, are_amounts: Callable[[list[str]], bool]
) -> list[str] | None:
    """Each text's amount in plain figures. One that does not go with the others has none.

    None if the column is not of amounts. `are_amounts` says whether texts can be read together.
    """
    if meaning.ends_in(*_WORDED) or contents.share(contents.FIGURE.search, cells.texts) < 0.4:
        return None
    typed = [text for text in cells.texts if not _PLAIN.fullmatch(text)]
    if len(typed) > MOST_TYPED:
        return None
    is_money = meaning.has("price", "fee", "either_cost") or contents.are_money(cells.texts)
    if not is_money and contents.share(_SYSTEM.search, cells.texts) >= 0.5:
        return None
    if not (is_money or _counts_thousands(cells.texts, label)):  # 18k gold, a light of 3000K
        typed = [text for text in typed if not THOUSANDS.match(text)]
    plain = {text: _plain(text, is_money, meaning, label) for text in typed}
    if is_money:
        plain |= dict.fromkeys(_for_other_periods(typed, label), "")
    meant = [plain.get(text, text) for text in cells.texts]

    shapes: dict[str, list[int]] = defaultdict(list)
    for place, text in enumerate(meant):
        if contents.FIGURE.search(text):
            shapes[_FIGURES.sub("0", text)].append(place)
    if len(shapes) > MOST_SHAPES:
        return None

    counts, examples, read = cells.counts, list[str](), 0
    for places in sorted(shapes.values(), key=lambda places: -counts[places].sum()):
        more = list(dict.fromkeys([*examples, *(meant[at] for at in places[:_EXAMPLES])]))
        if are_amounts(more):
            examples, read = more, read + counts[places].sum()
        else:
            for place in places:
                meant[place] = ""
    return meant if read >= MOSTLY * counts.sum() else None


def _counts_thousands(texts: Sequence[str], label: str) -> bool:
    is_distance = re.search("mile|kilomet|odometer", label) is not None
    return is_distance or any(_PLAIN.fullmatch(text) and len(text) > 4 for text in texts)


def _plain(text: str, is_money: bool, meaning: HeaderMeaning, label: str) -> str:
    if len(text) > LONGEST:
        return text
    text = typed_amount(text, is_money).main
    low, high = ends_of(text)
    if meaning.has("minimum"):  # "16+"
        return low or text
    if meaning.has("capacity", "maximum"):  # "6-8", "4+2"
        return _capacity(text) or high or low
    first, *others = _JOINT.split(text)
    if others and all(contents.unit_of(each) or parse_time(each) for each in (first, *others)):
        return f"{first} to {others[-1]}"  # "4m & 5m" lies between the two
    clipped = _CLIPPED.fullmatch(text)
    return clipped[1] if clipped and _abbreviates(clipped[2], label) else text


def _capacity(text: str) -> str:
    """Of "2 adults + 2 kids" it is the sum, and of "80 seated / 120 standing" the first."""
    if not (heads := _HEADS.fullmatch(text)):
        return ""
    first, sort, joint, second = heads.groups()
    if joint == "+":
        return str(int(first) + int(second))
    return first if sort else second


def _abbreviates(short: str, label: str) -> bool:
    """As "dr" does "doors", and "BR" does "beds"."""
    word = label.lower().replace("beds", "bedrooms")
    return bool(re.match(".*".join(short.lower()), word))


def _for_other_periods(prices: Sequence[str], label: str) -> list[str]:
    """A rent by the week cannot be compared with those by the month."""
    periods = {text: period_in(typed_amount(text, is_money=True).remark) for text in prices}
    usual = period_in(label) or mode([*filter(None, periods.values())] or [""])
    return [text for text, period in periods.items() if period and period != usual]
