"""The phrases that a table's columns bring: their names, their units, and ways to compare them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from askwise.database.catalogue import Catalogue, Column
from askwise.database.units import CLOCK, CURRENCIES, DATE, UNITS, symbol
from askwise.runtime.language.english import Doubt, Symbol, Topic, english, expand
from askwise.runtime.language.orders import order_of
from askwise.runtime.language.spelling import inflections, readings
from askwise.runtime.language.words import split
from askwise.runtime.task import Task

# Words of a label that do not tell one column from another.
_EMPTY = frozenset(expand("has, have, is, with, of, per, in, the, a, and, or, available, allowed"))
_USUAL_MONEY = ("$", "€", "£", "¥", "₹")  # which callers may name whatever the table is in
_PREFIX = re.compile("^(kilo|mega|giga|tera)(?=..)")


def topic_columns(catalogue: Catalogue, topic: str) -> list[Column]:
    """The columns about a topic. "Price" hides "minimum price", unless it is only told."""
    about, columns = english().topics[topic], catalogue.columns.values()
    if topic == "time":
        timed = [column for column in columns if column.unit == CLOCK]
        return timed or [column for column in columns if column.unit == DATE]
    found = [c for c in columns if about.covers(c) or (topic == "date" and c.unit == DATE)]
    if topic == "price" and not found:
        return [column for column in columns if column.unit in CURRENCIES]
    for word in expand(about.words):
        if exact := [column for column in found if column.label.lower() == word]:
            return list(dict.fromkeys(exact + found)) if exact[0].role == "answer" else exact
    return found


def column_phrases(catalogue: Catalogue, task: Task) -> Iterator[tuple[str, Symbol]]:
    """Each phrase with its symbol, the surest first. Names that are only guessed are doubtful."""
    labels, aliases, guesses, parts = (_Names() for _ in range(4))
    for name, column in catalogue.columns.items():
        labels.add([column.label], name)
        aliases.add([*(task.columns[name].aliases if name in task.columns else ()), name], name)
        # The "mug" of an option "mug size" asks for the mugs, and not about their size.
        thing = column.label.split()[:-1] if name in catalogue.options else []
        parts.add((part for part in _parts(column) if part not in thing), name)
    others: list[tuple[str, Symbol]] = []
    for key, topic in english().topics.items():
        columns = topic_columns(catalogue, key)
        names = tuple(column.name for column in columns)
        for column in columns:
            guesses.add(expand(topic.names), column.name)
            if key == "type":
                guesses.add(
                    [f"{way} of {catalogue.noun}" for way in expand(topic.names)], column.name
                )
            if columns[0].role == "answer":  # "any price" is about the column that can be asked
                labels.add([columns[0].label], column.name)
        ranked = tuple(each.name for each in columns if each.kind == "number" or order_of(each))
        if catalogue.price and catalogue.price in ranked:  # "cheaper" is about no second tariff
            ranked = (catalogue.price,)
        for phrase, meaning in _comparisons(topic, ranked):
            # "Big" may suit whatever was asked about, but "cheap" suits only a price.
            if ranked or meaning.kind != "degree" or key != "price":
                others.append((phrase, meaning))
        others += [
            (way, Symbol("request", columns=names)) for way in expand(topic.questions) if names
        ]

    def named(names: _Names, doubt: Doubt) -> Iterator[tuple[str, Symbol]]:
        for phrase, columns in names.items():
            yield phrase, Symbol("column", doubt, tuple(columns))

    yield from named(labels, Doubt.NONE)
    yield from named(aliases, Doubt.NONE)
    yield from ((phrase, Symbol("noun")) for phrase in _ways(catalogue.noun))
    yield from named(guesses, Doubt.SOME)
    yield from sorted(others, key=lambda pair: not pair[1].columns)  # "older": the year or the age
    yield from named(parts, Doubt.SOME)


class _Names(defaultdict[str, dict[str, None]]):
    """For each phrase, the columns that it names, in order."""

    def __init__(self) -> None:
        super().__init__(dict)

    def add(self, names: Iterable[str], column: str) -> None:
        for name in names:
            for way in _ways(name):
                self[way][column] = None


def _ways(name: str) -> list[str]:
    said = [way.lower() for way in readings(name)]
    said += [way.replace(" ", "") for way in said if way.count(" ") == 1]
    forms = [form for way in said for form in inflections(way)]
    forms += [f"{way}'s" for way in said if way.isalpha() and way[2:] and not way.endswith("s")]
    return list(dict.fromkeys(said + forms))


@cache
def _common() -> set[str]:
    return set(expand(english().words["common"]))


def _parts(column: Column) -> Iterator[str]:
    """Some words of a label stand for it, and so does its unit: "how many gigabytes?"."""
    words = split(re.sub(r"(?i) per (night|day|week|month|year|person)$", "", column.label))
    words = [word for word in words if word not in _EMPTY and word.isalpha()]
    # Naming a yes/no column asks for it, and "free wifi" does not ask for "free cancellation".
    slight = column.kind == "flag" and words[1:] and words[0] in _common()
    yield from words[bool(slight) :]
    for size in (2, 3):
        yield from (" ".join(words[at : at + size]) for at in range(len(words) - size + 1))
    yield from (joint.join(reversed(words)) for joint in (" ", " of the "))
    if column.unit in UNITS and column.unit not in (*CURRENCIES, CLOCK):
        unit = UNITS[column.unit]
        yield from (unit.plural, *unit.spellings, *[column.unit] * (len(column.unit) > 1))


def _comparisons(topic: Topic, columns: tuple[str, ...]) -> Iterator[tuple[str, Symbol]]:
    for patterns, sign in ((topic.lots, 1), (topic.bits, -1), (topic.complaints, -1)):
        plain_only = patterns is not topic.complaints
        grade = "plain" if plain_only else "complaint"
        degree = Symbol("degree", Doubt(plain_only), columns, number=sign, grade=grade)
        yield from ((phrase, degree) for phrase in expand(patterns))
    for sign, adjectives in ((1, topic.more), (-1, topic.less)):
        for adjective in expand(adjectives):
            plain, *grades = adjective.split()
            more, most = grades or (f"more {plain}", f"most {plain}")
            for up, word in ((sign > 0, more), (sign < 0, f"less {plain}"))[: 2 - bool(grades)]:
                yield f"{word} than", Symbol("over" if up else "under", columns=columns)
                yield f"no {word} than", Symbol("at_most" if up else "at_least", columns=columns)
                yield f"or {word}", Symbol("or_more" if up else "or_less", columns=columns)
            for grade, direction, patterns in (
                ("plain", sign, plain),
                ("comparative", sign, f"{more} [than that|than this|than those]"),
                ("comparative", -sign, f"less {plain}, not (so|as|too|that) {plain}"),
                ("complaint", sign, f"not {plain} enough"),
                ("complaint", -sign, f"too {plain}"),
                ("superlative", sign, f"{most}, as {plain} as (possible|you can|you have|i can)"),
                ("superlative", -sign, f"least {plain}"),
            ):
                doubt = Doubt(grade == "plain")
                degree = Symbol("degree", doubt, columns, number=direction, grade=grade)
                yield from ((phrase, degree) for phrase in expand(patterns))


def unit_of(column: Column) -> str:
    """The column's unit, or the one that its name is: "horsepower", "carat"."""
    unit = len(column.label) > 2 and symbol(column.label)
    dated = column.label.lower() in (
        "year",
        "month",
        "week",
        "day",
        "night",
        "hour",
    )  # which, not how many
    return column.unit or (not dated and unit) or ""


def is_amount(column: Column) -> bool:
    """Whether one has "16 gigabytes of" it."""
    return column.unit in UNITS and UNITS[column.unit].dimension == "data"


def unit_phrases(catalogue: Catalogue) -> Iterator[tuple[str, str, bool]]:
    """Each way to say a unit, the unit, and whether it may well be meant for this table."""
    own = [unit_of(column) for column in catalogue.columns.values() if column.kind == "number"]
    dimensions = {UNITS[unit].dimension for unit in own if unit in UNITS}
    for key, unit in UNITS.items():
        used = unit.dimension in dimensions or key in _USUAL_MONEY
        signs = () if key in CURRENCIES and not used else (key, *unit.spellings)
        for phrase in (unit.singular, unit.plural, *signs):
            rates = (phrase.replace(" per ", per) for per in (" a ", " an ", " to the "))
            for way in dict.fromkeys((phrase, _PREFIX.sub(r"\1 ", phrase), *rates)):
                yield way, key, used
        if unit.dimension in dimensions and key.isalpha():
            yield " ".join(key), key, True  # "G H z"
    if "data" in dimensions:
        yield "g", "GB", True
    for word in own:
        if word not in ("", DATE, *UNITS):
            yield from ((phrase, word, True) for phrase in (word, *inflections(word)))
