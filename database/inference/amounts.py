"""The amount that each cell of a hand-typed column stands for."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import mode

from askwise.database.inference import contents
from askwise.database.inference.headers import HeaderMeaning
from askwise.database.inference.ranges import ends_of
from askwise.database.inference.typed import period_in, typed_amount
from askwise.database.table import Cells
from askwise.database.units import parse_time

MOSTLY = 0.7  # of the filled rows, which have to be amounts
MOST_SHAPES = 60  # ways of writing them
_EXAMPLES = 3  # of each way, by which it is judged
_PLAIN = re.compile(r"[$£€]?[\d.,]+")
_FIGURES = re.compile(r"\d+")
_HEADS = re.compile(r"(\d+)(?: [a-z]+)? ?([+/]) ?(\d+)(?: [a-z]+)?")
_JOINT = re.compile(r" ?[&/] ?|, | (?:and|or) ")
_SEVERAL = re.compile(rf"[\d.:]+ ?([a-z]*)(?:(?:{_JOINT.pattern})[\d.:]+ ?(?:\1|[ap]m))+")
_CLIPPED = re.compile(r"(\d+) ?([A-Za-z]{2,3})")
_WORDED = ("name", "thing", "brand", "sort", "description", "address", "designation", "credit")


def amounts_meant(
    cells: Cells, meaning: HeaderMeaning, label: str, are_amounts: Callable[[list[str]], bool]
) -> list[str] | None:
    """Each text's amount in plain figures. One that does not go with the others has none.

    None if the column is not of amounts. `are_amounts` says whether texts can be read together.
    """
    if meaning.ends_in(*_WORDED) or contents.share(contents.FIGURE.search, cells.texts) < 0.4:
        return None
    is_money = meaning.has("price", "fee", "either_cost") or contents.are_money(cells.texts)
    meant = [_plain(text, is_money, meaning, label) for text in cells.texts]
    if is_money:
        meant = _for_one_period(cells.texts, meant, label)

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


def _plain(text: str, is_money: bool, meaning: HeaderMeaning, label: str) -> str:
    if _PLAIN.fullmatch(text):
        return text
    text = typed_amount(text, is_money).main
    low, high = ends_of(text)
    if meaning.has("minimum") or parse_time(high) is not None:  # "16+", "7-9pm"
        return low or text
    if meaning.has("capacity", "maximum"):  # "6-8", "4+2"
        return _capacity(text) or high or low
    if _SEVERAL.fullmatch(text) and not contents.DATE.match(text):  # "4m & 5m" lies between the two
        first, *_, last = _JOINT.split(text)
        return f"{first} to {last}"
    clipped = _CLIPPED.fullmatch(text)
    return clipped[1] if clipped and _abbreviates(clipped[2], label) else text


def _capacity(text: str) -> str:
    """Of "2 adults + 2 kids" it is the sum, and of "80 seated / 120 standing" the first."""
    heads = _HEADS.fullmatch(text)
    return str(int(heads[1]) + int(heads[3]) * (heads[2] == "+")) if heads else ""


def _abbreviates(short: str, label: str) -> bool:
    """As "dr" does "doors", and "BR" does "beds"."""
    word = label.lower().replace("beds", "bedrooms")
    return bool(re.match(".*".join(short.lower()), word))


def _for_one_period(texts: Sequence[str], meant: list[str], label: str) -> list[str]:
    """A rent by the week cannot be compared with those by the month."""
    periods = [period_in(typed_amount(text, is_money=True).remark) for text in texts]
    usual = period_in(label) or mode([*filter(None, periods)] or [""])
    return [
        "" if period and period != usual else amount
        for amount, period in zip(meant, periods, strict=True)
    ]
