"""Values and constraints as the system says them."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache

from askwise.database.catalogue import Catalogue, Column, Constraint
from askwise.database.groups import MARK
from askwise.database.inference.contents import FIGURE
from askwise.database.inference.labels import singular
from askwise.database.inference.roles import has_shades
from askwise.database.inference.spellings import is_slip_for
from askwise.database.inference.typed import typed_answer
from askwise.database.matching import NO, YES, fold
from askwise.database.units import CLOCK, DATE
from askwise.runtime.language.generation.cells import say_cell
from askwise.runtime.language.generation.frames import (
    NAMING,
    Frame,
    Frames,
    counted_things,
    is_relation,
)
from askwise.runtime.language.generation.times import say_period
from askwise.runtime.language.names import is_amount
from askwise.runtime.language.orders import order_of
from askwise.runtime.language.phrasings import PHRASINGS
from askwise.runtime.language.spelling import article, is_adjective, listed, with_units
from askwise.runtime.task import Task

MOST_LISTED = 4  # alternatives in one constraint

_NONE = re.compile(r"none((?: \w+)?)", re.IGNORECASE)
_TENTHS = re.compile(r"^[\d,]+\.\d(?= |$)")
_DEPARTMENT = re.compile(" (&|and) ")  # "Arts & Crafts" is no thing that a row is
_CONTENTS = re.compile("allergen|ingredient")
_CACHED = 20_000
_VERB = re.compile(r"^(has|have|with) | (available|included)$", re.IGNORECASE)


class Describer:
    def __init__(self, catalogue: Catalogue, task: Task) -> None:
        self._columns, self._noun = catalogue.columns, catalogue.noun
        self.frames = Frames(catalogue, task)
        # The same few are said over and over, on the hot path of a turn.
        self.value = lru_cache(_CACHED)(self._value)
        self.bare = lru_cache(_CACHED)(self._bare)
        self.wish = lru_cache(_CACHED)(self._wish)
        self.wishes = lru_cache(_CACHED)(self._wishes)

    def _value(self, name: str, text: str) -> str:
        """A value alone, with its unit spelled out."""
        column = self._columns[name]
        said = say_cell(column, text if column.find(text) else text.removeprefix(MARK))
        return _TENTHS.sub(r"\g<0>0", said) if name == self.frames.price else said

    def feature(self, name: str, wanted: bool = True) -> str:
        """A yes/no column as a phrase: "with internet", "not electric", "that delivers"."""
        label = self._columns[name].label
        if is_deed(label):
            verb, _, rest = label.partition(" ")
            return f"that {label}" if wanted else f"that doesn't {singular(verb)} {rest}".strip()
        if is_adjective(label):
            return "not " * (not wanted) + label
        if label.endswith(" allowed") and not wanted:
            return f"with no {label}"
        return f"{'with' if wanted else 'without'} {thing_in(label)}"

    def _bare(self, constraint: Constraint) -> str:
        """A constraint without its column: "Dell or HP", "at least 16 gigabytes"."""
        name, low, high = constraint.column, constraint.low, constraint.high
        least, most = (
            self.value(name, self._columns[name].spell(edge)) if math.isfinite(edge) else ""
            for edge in (low, high)
        )
        if self._columns[name].unit in (CLOCK, DATE) and constraint.bounded:
            return say_period(constraint, self._columns[name])
        if least and most and constraint.strict_low:
            return f"over {least} and {'under' if constraint.strict_high else 'up to'} {most}"
        if constraint.rough:
            middle = self._columns[name].spell(float(f"{(low + high) / 2:.3g}"))
            return f"about {self.value(name, middle)}"
        if least and most:
            return least if low == high else _share([least, most], "to")
        if least:
            return f"{'over' if constraint.strict_low else 'at least'} {least}"
        if most:
            return f"{'under' if constraint.strict_high else 'up to'} {most}"
        said = (self.value(name, value) for value in constraint.values)
        values = list({each.lower(): each for each in said}.values())  # "L" and "Large" are one
        values = [each for each in values if each == values[0] or not is_slip_for(each, values[0])]
        order = order_of(self._columns[name]) if len(values) > MOST_LISTED else []
        if order and " ".join(constraint.values) in " ".join(order * 2):
            values = [f"{values[0]} to {values[-1]}"]
        elif _are_shades(self._columns[name], values):
            values = values[:1]
        elif len(values) > MOST_LISTED:
            words = re.findall(r"[^\s,-]+", values[0])
            shared = [word for word in words if all(word.lower() in v.lower() for v in values)]
            values = [" ".join(shared)] if shared else [*values[:2], f"{len(values) - 2} others"]
        return "not " * constraint.negated + (_share(values, constraint.joint) or "any")

    def choices(self, constraints: Sequence[Constraint], named: bool = False) -> str:
        """Alternatives within one column."""
        if named and self._columns[constraints[0].column].polar:
            return listed(map(self.wish, constraints), "or")
        if any(len(each.values) != 1 or each.negated for each in constraints):
            return listed(map(self.bare, constraints), "or")
        union = Constraint(constraints[0].column, tuple(each.values[0] for each in constraints))
        return self.wish(union) if named else self.bare(union)

    def _wish(self, constraint: Constraint, fact: bool = False) -> str:
        """A constraint that can be understood on its own: "at least 16 gigabytes of memory".

        A `fact` is a row's own value, and not something that the caller wants.
        """
        name, values, negated = constraint.column, constraint.values, constraint.negated
        column = self._columns[name]
        if not values and not constraint.bounded:
            return self._indifference(column)
        if column.kind == "flag" or (column.polar and fold(" ".join(values)) in YES | NO):
            return self.feature(name, (fold(values[0]) in NO) == negated)
        if column.polar and fact and (answer := typed_answer(values[0])):  # "Yes (max 2)"
            remark = f" ({with_units(answer.remark)})" if answer.remark else ""
            return self.feature(name, answer.main == "yes") + remark
        if column.prose and not fact:
            said = listed(values, "or")
            return f"with no mention of {said}" if negated else f"with {said} in its description"
        are_words = all(value.startswith(MARK) for value in values)  # of some values
        if negated and (are_words or _CONTENTS.search(column.label)):
            return f"no {listed((value.removeprefix(MARK) for value in values), 'or')}"
        if column.polar:
            return f"{column.label} {self.bare(constraint)}"  # "pets allowed on request"
        if len(values) == 1 and (none := _NONE.fullmatch(values[0])):  # "no accident reported"
            return f"{'some' if negated else 'no'} {column.label}{none[1]}"

        place, before, after = self._frame(constraint, fact)
        text = self.bare(constraint).removeprefix("not " * negated)
        if column.unit in (CLOCK, DATE) and values and not FIGURE.search(values[0]):
            return f"{column.label.removesuffix(' from')} {text}"  # "available now"
        if column.unit in (CLOCK, DATE) and values:
            lead = "from" if column.label.endswith(" from") else "on"
            text = f"{'at' if column.unit == CLOCK else lead} {text}"
        if place == "modifier" and constraint.bounded:
            before = f"{article(column.label)} of "
        if column.kind == "number" and values and not any(map(str.isdigit, values[0])):
            before = after = ""  # a word among numbers, such as "studio"
        elif _repeats(after, text):
            after = ""  # no "Private room room"
        elif text.rpartition(" ")[2] == "1":
            after = singular(after)
        elif text == "0" and after and not before:
            text = "no"
        if values and not before and after.strip().lower() in PHRASINGS.single_parts:
            text = article(text)
        return f"{'not ' * negated}{before}{text}{after}"

    def _frame(self, constraint: Constraint, fact: bool) -> Frame:
        """The column's frame, unless this value cannot stand in it."""
        column, values = self._columns[constraint.column], constraint.values
        frame = (self.frames.facts if fact else self.frames)[column.name]
        if column.prose:
            return Frame("aside")
        if len(values) != 1 or frame.place not in (*NAMING, "modifier"):
            return frame
        if _NONE.fullmatch(values[0]):
            return Frame("feature")
        if frame.place == "type" and _DEPARTMENT.search(values[0]):
            return Frame("aside", "in " * fact)
        is_letter = len(self.value(column.name, values[0])) == 1 and column.role != "name"
        return Frame("feature", f"{column.label} ") if is_letter else frame

    def _indifference(self, column: Column) -> str:
        label, before = column.label, self.frames[column.name].before
        if column.kind == "flag":
            other = "not" if is_adjective(label) or is_deed(label) else "without"
            return f"{self.feature(column.name)} or {other}"
        if column.kind != "number" and is_relation(label):
            return f"{before}anything"
        if column.kind != "number" and before == "to ":
            return "to anywhere"
        if is_amount(column):
            return f"any amount of {label}"
        things = counted_things(column) if column.kind == "number" else ""
        return f"any number of {things}" if things else f"any {label}"

    def _wishes(self, constraints: tuple[Constraint, ...], title: str = "", noun: str = "") -> str:
        """Constraints as one phrase. With a `noun` they are the cells of a row called `title`."""
        heads: dict[str, str] = {}
        features: list[str] = []
        asides: list[str] = []
        places: dict[str, Constraint] = {}
        before_address = 0
        for constraint in constraints:
            name, wish = constraint.column, self.wish(constraint, bool(noun))
            place, values = self._frame(constraint, bool(noun)).place, constraint.values
            if constraint.negated or not (values or constraint.bounded):
                asides.append(wish)
            elif place in (*NAMING, "modifier") and len(values) == 1:
                heads[name] = wish
            elif name in self.frames.places and len(values) == 1:
                places[name] = constraint
                before_address = len(asides)
            elif self.frames.is_plain_budget(constraint):
                asides.append(self.bare(constraint))
            else:
                (features if place == "feature" else asides).append(wish)
        if places:  # "in Lyon, France"
            narrowest, *wider = (places[name] for name in self.frames.places if name in places)
            around = (self.bare(each).removeprefix("the ") for each in wider)
            address = [self.wish(narrowest), *around]
            asides.insert(before_address, ", ".join(address))
        parts = [title, self._head(heads, title, noun)]
        lead = " with ".join(filter(None, (", ".join(filter(None, parts)), listed(features))))
        return ", ".join(filter(None, (lead, *dict.fromkeys(asides))))

    def _head(self, heads: dict[str, str], title: str, noun: str) -> str:
        """Values that say what a thing is: "a Dell notebook", "a black city bike"."""
        names = sorted(heads, key=self.frames.order)
        for name in names.copy():  # no "Massage" beside "Swedish Massage"
            others = " ".join([title, *(heads[other] for other in names if other != name)])
            if _repeats(heads[name], others):
                names.remove(name)
        if not names:
            return article(noun) if noun and not title else ""

        words = [heads[name] for name in names]
        places = [self.frames[name].place for name in names]
        is_thing = places[-1] == "type" and singular(words[-1]) != words[-1]  # "Books", not "Road"
        if is_thing and not (noun or words[1:]):
            return words[0]
        if is_thing:
            words[-1] = singular(words[-1])
        is_vague = self._noun in PHRASINGS.vague_nouns
        if places == ["brand"] and (title or is_vague):
            return f"by {words[0]}"
        unfinished = not is_thing and self._needs_noun(words[-1], places[-1])
        uncounted = places[-1] == "type" and re.fullmatch(PHRASINGS.uncounted, words[-1].lower())
        is_no_noun = unfinished or uncounted or places[-1] == "brand"
        if title and is_vague and is_no_noun:  # "the Sirloin, Beef, by Affco"
            brands = [heads[name] for name in names if self.frames[name].place == "brand"]
            kinds = [word for word in words if word not in brands]
            return ", ".join([*kinds, *(f"by {brand}" for brand in brands)])
        if unfinished and (noun or len(words) > 1 or places == ["type"]):
            return article(" ".join([*words, self._noun]))
        asked = article(words[0]) in self.frames.questions.get(names[0], "")
        counted = noun or asked or "brand" in places or len(words) > 1
        return article(" ".join(words)) if counted else " ".join(words)

    def _needs_noun(self, word: str, place: str) -> bool:
        """Whether a phrase that ends in this word is unfinished: "a black", "a mountain"."""
        if _repeats(self._noun.rpartition(" ")[2], word):
            return False
        if place == "type" and " " in word:  # "a Concrete Tray"
            return is_adjective(word.rpartition(" ")[2])
        if place == "type":
            return is_adjective(word) or self._noun.lower() not in PHRASINGS.general_nouns
        return place == "modifier"


def is_deed(label: str) -> bool:
    """Whether a yes/no column is something that a row does: "delivers", "serves alcohol"."""
    return label.partition(" ")[0].lower() in PHRASINGS.verbs


def thing_in(label: str) -> str:
    """What a yes/no column says that a row has: "wifi", from "has wifi" or "wifi included"."""
    return _VERB.sub("", label)


def _repeats(part: str, whole: str) -> bool:
    """Whether every word of `part` is in `whole`, in the singular or the plural."""
    return bool(_stems(part)) and _stems(part) <= _stems(whole)


def _are_shades(column: Column, values: list[str]) -> bool:
    """Whether they are a value and its shades, which is what a caller means by the value."""
    return has_shades(column) and all(_repeats(values[0], each) for each in values[1:])


def _stems(text: str) -> set[str]:
    return {singular(word) for word in re.findall(r"\w+", text.lower())}


def _share(values: list[str], joint: str) -> str:
    """Say a unit that amounts share only once: "8 or 16 gigabytes"."""
    amounts = [re.fullmatch(r"([\d.,]+) ([a-z ]+?)s?", value) for value in values]
    if all(amounts) and len({amount[2] for amount in amounts if amount}) == 1:
        values = [*(amount[1] for amount in amounts[:-1] if amount), values[-1]]
    return listed(values, joint)
