"""All that a caller wants of one column, and how their acts revise it."""

import math
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from askwise.database.catalogue import Column, Constraint
from askwise.database.groups import abbreviate, all_members, both, members, sized
from askwise.database.units import CLOCK, DATE
from askwise.runtime.dialogue.acts import CallerAct

ABOUT = 0.1  # "about 1000" is within this share of it
SOON = {CLOCK: 0.5, DATE: 3}  # and "about six o'clock" within so many hours, or days


class Wish(Struct, frozen=True, array_like=True, omit_defaults=True):
    """With nothing but a column it means "don't care"."""

    wanted: Constraint  # values or bounds
    unwanted: tuple[str, ...] = ()
    order: Literal["at_least", "at_most", "about"] | None = None  # the most first, or the least

    @classmethod
    def of(cls, constraint: Constraint) -> "Wish":
        if constraint.negated:
            return cls(Constraint(constraint.column), constraint.values)
        return cls(constraint)

    @property
    def column(self) -> str:
        return self.wanted.column

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        """What a row has to meet."""
        wanted = (self.wanted,) if self.wanted.values or self.wanted.bounded else ()
        if self.unwanted:
            return *wanted, Constraint(self.column, self.unwanted, negated=True)
        return wanted

    @property
    def indifferent(self) -> bool:
        return not (self.wanted.values or self.wanted.bounded or self.unwanted or self.order)

    def describe(self, column: Column) -> str:
        """For programs and logs: "Dell", "at least 16 GB", "parking and not garden", "any"."""
        return " and ".join(map(column.describe, self.constraints)) or "any"

    def acts(self, column: Column) -> list[CallerAct]:
        """What a caller who holds nothing yet would say to make this wish."""
        wanted, name = self.wanted, self.column
        acts = [CallerAct("inform", name, value, also=wanted.every) for value in wanted.values]
        if wanted.low > -math.inf:
            least = column.spell(wanted.low)
            acts.append(CallerAct("inform", name, least, "at_least", wanted.strict_low))
        if wanted.high < math.inf:
            most = column.spell(wanted.high)
            acts.append(CallerAct("inform", name, most, "at_most", wanted.strict_high))
        acts += [CallerAct("deny", name, value) for value in self.unwanted]
        if self.order:
            acts.append(CallerAct("prefer", name, op=self.order))
        return acts or [CallerAct("dontcare", name)]


def revise(column: Column, held: Wish, acts: Sequence[CallerAct]) -> Wish:
    """The wish that one sentence's acts about a column make of the one held."""
    named = [(act, constraint_of(column, act)) for act in acts if act.type in ("inform", "deny")]
    informed = [(act, each) for act, each in named if act.type == "inform" and not each.negated]
    denied = [each for act, each in named if act.type == "deny" or each.negated]

    wish = Wish(Constraint(column.name)) if any(act.type == "dontcare" for act in acts) else held
    if informed:
        wish = _inform(column, wish, informed)
    if values := [value for each in denied for value in each.values]:
        wish = _deny(column, wish, abbreviate(column, values))
    for act in acts:
        if act.type == "prefer":
            wish = replace(wish, order=act.op)
    return wish


def constraint_of(column: Column, act: CallerAct) -> Constraint:
    """The value, bound or range that an act names."""
    text = act.value or ""
    value = column.find(text)
    number = column.number(text) if column.kind == "number" else None
    if number is not None and not math.isnan(number):
        return _amount(column, act, number, value)
    if value is None and (described := column.read(text)):
        return described
    if value is None and text.lower() in ("any", "dontcare"):
        return Constraint(column.name)
    return Constraint(column.name, (value or text,), every=act.also and column.kind == "list")


def _amount(column: Column, act: CallerAct, number: float, value: str | None) -> Constraint:
    """`value` is the column's own spelling of the number, if some row has it."""
    name = column.name
    if act.op == "at_least":
        return Constraint(name, low=number, strict_low=act.strict)
    if act.op == "at_most":
        return Constraint(name, high=number, strict_high=act.strict)
    if column.sense in ("minimum", "capacity") and not act.op:  # the column says what suits it
        return Constraint(name, (value or column.spell(number),))
    if column.unit == DATE and value is None and not act.op:  # any time on that day
        return Constraint(name, low=number, high=int(number) + 1, strict_high=True)
    # On a continuous column a round number is a rough wish, and any other an exact one.
    rough = column.continuous and (value is None or float(f"{number:.2g}") == number >= 100)
    soon = SOON.get(column.unit)
    is_midnight = column.unit == CLOCK and number == 24  # which a table writes as 0:00
    if soon and (act.op == "about" or is_midnight or (rough and value is None)):
        return Constraint(name, low=max(number - soon, 0), high=number + soon)
    if act.op == "about" or (rough and not soon):
        low, high = (float(f"{number + side * ABOUT * abs(number):.3g}") for side in (-1, 1))
        return Constraint(name, low=low, high=high)
    return Constraint(name, (value or column.spell(number),))


def _inform(column: Column, held: Wish, informed: list[tuple[CallerAct, Constraint]]) -> Wish:
    """Values add up to alternatives, and a floor and a ceiling to a range. Else the later wins."""
    wanted = informed[-1][1]
    if wanted.values:
        values = [value for _, each in informed for value in each.values]
        joins = informed[0][0].also and (held.wanted.every == wanted.every or not held.wanted.every)
        earlier = held.wanted.values if joins else ()
        named = abbreviate(column, [*earlier, *values])
        # "A hybrid" after "a Tucson" is a Tucson that is a hybrid, if there is one.
        joined = both(column, held.wanted.values, named) or sized(column, held.wanted.values, named)
        wanted = replace(wanted, values=joined or named)
        kept = [value for value in held.unwanted if value not in wanted.values]
        if column.kind != "list":  # "no hybrids" still holds for a Tucson, but "no Dell" is moot
            allowed = all_members(column, wanted.values)
            left = {each: allowed - members(column, each) for each in kept}
            kept = [each for each in kept if left[each] and left[each] != allowed]
        return Wish(wanted, tuple(kept), held.order)
    if not wanted.bounded:
        return Wish(wanted)
    for _, other in reversed(informed[:-1]):
        wanted = _narrow(other, wanted, may_meet=True)
    if not held.wanted.rough:  # "up to 500" takes the place of "about 400"
        wanted = _narrow(held.wanted, wanted, may_meet=not column.continuous)
    if wanted.low == wanted.high:
        wanted = Constraint(column.name, (column.spell(wanted.low),))
    return replace(held, wanted=wanted)


def _narrow(old: Constraint, new: Constraint, may_meet: bool) -> Constraint:
    """A new bound with the old one on its other side, if any number lies between the two."""
    if new.high == math.inf:
        both = replace(new, high=old.high, strict_high=old.strict_high)
    elif new.low == -math.inf:
        both = replace(new, low=old.low, strict_low=old.strict_low)
    else:
        return new
    meets = both.low == both.high and may_meet and not (both.strict_low or both.strict_high)
    return both if both.low < both.high or meets else new


def _deny(column: Column, held: Wish, denied: tuple[str, ...]) -> Wish:
    """Exclusions add up. One that the wanted values make needless is not kept."""
    values = tuple(value for value in held.wanted.values if value not in denied)
    wanted = replace(held.wanted, values=values, every=held.wanted.every and bool(values))
    unwanted = tuple(dict.fromkeys(held.unwanted + denied))
    if column.kind == "list":
        return Wish(wanted, unwanted, held.order)
    if values:
        allowed = all_members(column, values)
        unwanted = tuple(value for value in unwanted if members(column, value) & allowed)
        if allowed and allowed <= all_members(column, unwanted):  # "a Falcon 3", then "no Falcon"
            wanted = Constraint(column.name)
    elif len(all_members(column, unwanted)) == len(column.values):  # an earlier one was misheard
        unwanted = denied
    return Wish(wanted, unwanted, held.order)
