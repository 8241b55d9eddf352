"""A shop files the same word in several places, which is no reason to deny that it has a row.

"Black" may be one product's colour and another's pattern. A one-piece may be filed as that, or
have it only in its name.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import TypeAlias

from askwise.database.catalogue import Catalogue, Column, Constraint
from askwise.database.groups import MARK, abbreviate, members, mentioning
from askwise.database.heads import ends_in
from askwise.database.inference.labels import WORD
from askwise.database.inference.roles import are_allergens, is_kind, is_shelf
from askwise.runtime.call.conversation import Conversation
from askwise.runtime.call.stock import Quote
from askwise.runtime.call.weighing import Meaning
from askwise.runtime.dialogue.acts import CallerAct, Hypothesis, Remark
from askwise.runtime.language.spelling import decoded

Acts: TypeAlias = tuple[CallerAct, ...]

MOST_VALUES = 8  # that a wish may become


def refile(call: Conversation, before: tuple[Constraint, ...]) -> None:
    """If nothing matches, move a wish to a column that holds its words for some row that would.

    `before` is the query as it was before this turn.
    """
    question = call.search.act()
    if question.type not in ("relax", "no_match"):
        return
    query = call.search.query()
    for wish in query:
        rest = [each for each in query if each != wish]
        if wish.values and not wish.negated:
            news = [each for each in rest if wish in before and each not in before]
            acts = _other_kind(call, wish, rest, news) or _superseded(call, wish, rest, news)
            acts = acts or _moved(call, wish, rest)
            acts = acts or _dropped(call, wish, rest) or _described(call, wish, rest)
        else:
            acts = _cheaper(call, wish, rest)
        if acts:
            call.search.assume(acts, question)
            return
    column = call.stock.catalogue.columns[question.slot or ""]
    if question.type == "relax" and (column.role == "name" or are_allergens(column)):
        call.search.spare(column.name)  # the thing itself, or an allergy, is the last to give up


def skip_idle_check(call: Conversation) -> None:
    """A guess at the matching rows' shelf or description needs no answer if it fits them all."""
    question, catalogue = call.search.act(), call.stock.catalogue
    column = catalogue.columns.get(question.slot or "")
    if question.type != "confirm" or not (column and (column.prose or is_shelf(column))):
        return
    query = call.search.query()
    things = (catalogue.columns[wish.column] for wish in query if not wish.negated)
    if not any(each.role == "name" or (column.prose and is_kind(each)) for each in things):
        return
    rows, guessed = call.stock.meeting(query), call.stock.meeting(question.constraints)
    is_held = any(wish.column == question.slot for wish in query)
    if rows.any() and guessed[rows].all() and not is_held:
        call.search.hear([Hypothesis((CallerAct("no"),))], question)


def make_way(call: Conversation, meaning: Meaning) -> None:
    """A caller whose search is stuck, and who names a row, is rid of what would hide it."""
    question, name = call.state.question, call.stock.catalogue.name or ""
    if question.type not in ("relax", "no_match") or not meaning.is_sure("wish", call.audible):
        return
    informs = (act for act in meaning.acts if act.type == "inform" and act.slot == name)
    named = Constraint(name, tuple(act.value for act in informs if act.value))
    held = call.search.query() if named.values else ()
    if acts := tuple(act for wish in held for act in _dropped(call, wish, [named])):
        call.search.assume(acts, question)


def as_option_of(call: Conversation, row: Quote, wish: Constraint) -> Constraint:
    """A wish for a variant, under the option in which this product has its words."""
    columns, varying = call.stock.catalogue.columns, call.stock.varying(row, ())
    if call.stock.row(row)[wish.column]:
        return wish
    for name in filter(varying.__contains__, call.stock.catalogue.options):
        ways = (_holding(columns[name], columns[wish.column], said) for said in wish.values)
        if values := set(varying[name]).intersection(chain(*ways)):
            return Constraint(name, tuple(sorted(values)))
    return wish


def _other_kind(
    call: Conversation, wish: Constraint, rest: list[Constraint], news: list[Constraint]
) -> Acts:
    """A new kind replaces the last, if the last one's column speaks of it too."""
    columns = call.stock.catalogue.columns
    own = columns[wish.column]
    kinds = [each for each in news if is_kind(columns[each.column]) and not each.negated]
    is_rival = any(mentioning(own, value) for each in kinds for value in each.values)
    if is_kind(own) and is_rival and call.stock.meeting(rest).any():
        return (CallerAct("dontcare", wish.column),)
    return ()


def _superseded(
    call: Conversation, wish: Constraint, rest: list[Constraint], news: list[Constraint]
) -> Acts:
    """A new flavour takes the place of the "lemon" in an earlier wish for a "lemon tart"."""
    columns = call.stock.catalogue.columns
    names = columns[wish.column]
    if names.role != "name" or wish.values[1:] or names.find(wish.values[0]):
        return ()
    changed = [columns[each.column] for each in news if each.values and not each.negated]
    words = wish.values[0].removeprefix(MARK).split()
    kept = [word for word in words if not any(mentioning(each, word) for each in changed)]
    left = [Constraint(names.name, (MARK + " ".join(kept),))] if kept else []
    if kept == words or not call.stock.meeting([*rest, *left]).any():
        return ()
    informs = (CallerAct("inform", names.name, each.values[0]) for each in left)
    return CallerAct("dontcare", names.name), *informs


def _moved(call: Conversation, wish: Constraint, rest: list[Constraint]) -> Acts:
    catalogue = call.stock.catalogue
    source, matching = catalogue.columns[wish.column], call.stock.meeting(rest)
    wished = {each.column for each in rest}
    acts: Acts = ()
    most = 0
    for target in _other_places(catalogue, source):
        holding = {value for said in wish.values for value in _holding(target, source, said)}
        rows = matching
        if target is source and source.role != "name":  # "Small - 16oz", and not "Extra Small"
            holding = {value for value in holding if _has_part(value, wish.values)}
        elif source.name in catalogue.options:  # a red one is not black, whatever its name says
            rows = matching & (source.codes < 0)
        elif target.role == "name" and is_kind(source) and target.name not in wished:
            holding = {name for name in holding if ends_in(name, wish.values)}
        cells = [target.values[code] for code in target.codes[rows].tolist() if code >= 0]
        found = [cell for cell in cells if cell in holding]
        values = abbreviate(target, sorted(set(found if target.name in wished else holding)))
        if len(found) > most and len(values) <= MOST_VALUES:
            informs = (CallerAct("inform", target.name, value) for value in values)
            acts, most = (CallerAct("dontcare", source.name), *informs), len(found)
    return acts


def _has_part(value: str, starts: tuple[str, ...]) -> bool:
    """Whether the value, or one way in which it is put, begins so: "10" in "44 EU - 10 US"."""
    return any(part.startswith(starts) for part in re.split(r" [-/|] | \(", value))


def _described(call: Conversation, wish: Constraint, rest: list[Constraint]) -> Acts:
    """One truck has "diesel" in its name, and the others only in their descriptions."""
    catalogue = call.stock.catalogue
    source, used = catalogue.columns[wish.column], {each.column for each in rest}
    words = tuple(value.removeprefix(MARK).lower() for value in wish.values)
    is_keyword = source.role == "name" and not any(map(source.find, wish.values))
    for column in catalogue.in_prose if is_keyword and rest else ():
        says = column.name not in used and all(members(column, each) for each in words)
        if says and call.stock.meeting([*rest, Constraint(column.name, words)]).any():
            informs = (CallerAct("inform", column.name, each) for each in words)
            return CallerAct("dontcare", source.name), *informs
    return ()


def _dropped(call: Conversation, wish: Constraint, rest: list[Constraint]) -> Acts:
    """A row that the caller has named is offered, whatever its shelf or its description."""
    catalogue = call.stock.catalogue
    column = catalogue.columns[wish.column]
    if not (column.prose or is_shelf(column)):
        return ()
    kinds = column.values if is_shelf(column) else ()
    named = [e for e in rest if e.column == catalogue.name and _names_rows(call, e, kinds)]
    if not named or not call.stock.meeting(named).any() or call.stock.meeting([*named, wish]).any():
        return ()
    said = " or ".join(value.removeprefix(MARK) for value in wish.values[:2])
    call.remark = call.remark or Remark("filed_otherwise", said)
    return (CallerAct("dontcare", wish.column),)


def _names_rows(call: Conversation, wish: Constraint, kinds: tuple[str, ...]) -> bool:
    """Whether it says what some rows are. The "long sleeve" of a `Long Sleeve Top` does not."""
    column = call.stock.catalogue.columns[wish.column]

    def is_thing(value: str) -> bool:
        words, names = value.removeprefix(MARK).lower(), members(column, value)
        if column.find(value) or any(ends_in(name, [words]) for name in names):
            return True
        return " " in words and not any(ends_in(name, kinds) for name in names)

    return not wish.negated and all(map(is_thing, wish.values))


def _cheaper(call: Conversation, wish: Constraint, rest: list[Constraint]) -> Acts:
    """A budget of "about 300" is no reason to deny a row at 249."""
    catalogue = call.stock.catalogue
    if wish.column != catalogue.price or not wish.rough:
        return ()
    if not call.stock.meeting([*rest, Constraint(wish.column, high=wish.high)]).any():
        return ()
    most = catalogue.columns[wish.column].spell(wish.high)
    return (CallerAct("inform", wish.column, most, "at_most"),)


def _other_places(catalogue: Catalogue, source: Column) -> Iterator[Column]:
    """Where the words of an option, a kind or a name may also stand."""
    is_option, is_name = source.name in catalogue.options, source.role == "name"
    if source.kind == "number" or not (is_option or is_name or is_kind(source)):
        return
    for column in catalogue.columns.values():
        by_option = column.name in catalogue.options and (is_option or is_name)
        by_kind = is_kind(column) and not is_option and column is not source
        if (by_option or by_kind) and column.kind == "category":
            yield column
    if catalogue.name:
        yield catalogue.columns[catalogue.name]


def _holding(target: Column, source: Column, value: str) -> set[str]:
    """The values of one column that say what a value of another does: "L" and "Large"."""
    words = decoded(source.values).get(value.lower(), value.removeprefix(MARK)).lower()
    if codes := decoded(target.values):
        return {each for each in target.values if codes.get(each.lower(), each.lower()) == words}
    ways = words, "".join(WORD.findall(words))  # "one-piece" and "onepiece"
    return {each for way in ways for each in mentioning(target, way)}
