"""The phrases that a table's columns bring: their names, their units, and ways to compare them."""

from collections import defaultdict
from collections.abc import Iterator

from askwise.database.catalogue import Catalogue, Column
from askwise.database.units import CURRENCIES, UNITS, symbol
from askwise.runtime.language.english import Doubt, Symbol, Topic, english, expand
from askwise.runtime.language.spelling import inflections, readings
from askwise.runtime.language.words import split
from askwise.runtime.task import Task

# Words of a label that do not tell one column from another.
_EMPTY = frozenset(
    [
        "has",
        "have",
        "is",
        "with",
        "of",
        "per",
        "in",
        "the",
        "a",
        "an",
        "and",
        "or",
        "available",
        "allowed",
        "included",
    ]
)


def topic_columns(catalogue: Catalogue, topic: str) -> list[Column]:
    """The columns about a topic. "Price" comes before "minimum price", and hides it."""
    about = english().topics[topic]
    found = [column for column in catalogue.columns.values() if about.covers(column)]
    if topic == "price" and not found:
        found = [column for column in catalogue.columns.values() if column.unit in CURRENCIES]
    for word in expand(about.words):
        if exact := [column for column in found if column.label.lower() == word]:
            return exact + [column for column in found if column.kind != exact[0].kind == "text"]
    return found


def column_phrases(catalogue: Catalogue, task: Task) -> Iterator[tuple[str, Symbol, bool]]:
    """Each phrase, its symbol, and whether it is a column's own name. The surest come first."""
    labels: dict[str, list[str]] = defaultdict(list)
    aliases: dict[str, list[str]] = defaultdict(list)
    guesses: dict[str, list[str]] = defaultdict(list)
    parts: dict[str, list[str]] = defaultdict(list)
    for name, column in catalogue.columns.items():
        for way in _ways(column.label):
            labels[way].append(name)
        for alias in (*(task.columns[name].aliases if name in task.columns else ()), name):
            for way in _ways(alias):
                aliases[way].append(name)
        words = [word for word in split(column.label) if word not in _EMPTY and word.isalpha()]
        spans = [words[at : at + size] for size in (1, 2, 3) for at in range(len(words))]
        for part in (*map(" ".join, spans), " ".join(reversed(words))):
            for way in _ways(part):
                parts[way].append(name)
        if column.unit in UNITS and column.unit not in CURRENCIES:
            for way in (UNITS[column.unit].plural, *UNITS[column.unit].spellings):
                parts[way].append(name)

    for phrase in _ways(catalogue.noun):
        if phrase not in labels:
            yield phrase, Symbol("noun"), False
    comparisons: list[tuple[str, Symbol]] = []
    for key, topic in english().topics.items():
        columns = topic_columns(catalogue, key)
        names = tuple(column.name for column in columns)
        numbers = tuple(column.name for column in columns if column.kind == "number")
        comparisons += _comparisons(topic, numbers)
        for phrase in expand(topic.names) if names else ():
            guesses[phrase] += names
        for phrase in expand(topic.questions) if names else ():
            yield phrase, Symbol("request", columns=names), False
        if key == "type":
            for phrase in expand(f"({topic.names.replace(', ', '|')}) of") if names else ():
                for noun in _ways(catalogue.noun):
                    guesses[f"{phrase} {noun}"] += names

    for phrases in (labels, aliases, guesses):
        for phrase, found in phrases.items():
            own = phrases is not guesses
            yield phrase, Symbol("column", Doubt(not own), tuple(dict.fromkeys(found))), own
    for phrase, compare in comparisons:
        yield phrase, compare, False
    for phrase, found in parts.items():
        yield phrase, Symbol("column", Doubt.SOME, tuple(dict.fromkeys(found))), False


def _ways(name: str) -> list[str]:
    said = [way.lower() for way in readings(name)]
    said += [way.replace(" ", "") for way in said if way.count(" ") == 1]
    return list(dict.fromkeys([*said, *(form for way in said for form in inflections(way))]))


def _comparisons(topic: Topic, columns: tuple[str, ...]) -> Iterator[tuple[str, Symbol]]:
    for sign, adjectives in ((1, topic.more), (-1, topic.less)):
        for adjective in expand(adjectives):
            plain, *grades = adjective.split()
            more, most = grades or (f"more {plain}", f"most {plain}")
            for direction, comparative in ((sign, more), (-sign, f"less {plain}")):
                up = direction > 0
                yield f"{comparative} than", Symbol("over" if up else "under", columns=columns)
                yield (
                    f"no {comparative} than",
                    Symbol("at_most" if up else "at_least", columns=columns),
                )
                yield f"or {comparative}", Symbol("or_more" if up else "or_less", columns=columns)
            for grade, direction, patterns in (
                ("plain", sign, plain),
                ("comparative", sign, f"{more}, not {plain} enough"),
                ("comparative", -sign, f"less {plain}, too {plain}, not (so|as|that) {plain}"),
                ("superlative", sign, f"{most}, as {plain} as (possible|you can|you have)"),
                ("superlative", -sign, f"least {plain}"),
            ):
                degree = Symbol("degree", columns=columns, number=direction, grade=grade)
                yield from ((phrase, degree) for phrase in expand(patterns))


def unit_of(column: Column) -> str:
    """The column's unit, or the one that its name is: "horsepower", "carat"."""
    return column.unit or (len(column.label) > 2 and symbol(column.label)) or ""


def unit_phrases(catalogue: Catalogue) -> Iterator[tuple[str, str, bool]]:
    """Each way to say a unit, the unit, and whether any column measures what it does."""
    own = [unit_of(column) for column in catalogue.columns.values() if column.kind == "number"]
    dimensions = {UNITS[unit].dimension for unit in own if unit in UNITS}
    for key, unit in UNITS.items():
        for phrase in (key, unit.singular, unit.plural, *unit.spellings):
            yield phrase, key, unit.dimension in dimensions or key in CURRENCIES
    for word in own:
        if word and word not in UNITS:
            yield from ((phrase, word, True) for phrase in (word, *inflections(word)))
