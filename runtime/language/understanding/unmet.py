"""Parts of a wish that the search cannot go by. None of them may pass without a word."""

from collections.abc import Iterator, Mapping, Sequence

from askwise.database.catalogue import Catalogue, Column
from askwise.database.groups import mentioning
from askwise.database.inference.labels import stem
from askwise.database.inference.roles import is_shelf
from askwise.database.units import UNITS, symbol
from askwise.runtime.dialogue.acts import WISHES, CallerAct, SystemAct
from askwise.runtime.language.english import word_set
from askwise.runtime.language.understanding.candidates import DOUBTFUL, Candidate, Span
from askwise.runtime.language.understanding.choices import Choice
from askwise.runtime.language.understanding.combining import Chances
from askwise.runtime.language.understanding.lexicon import is_everyday, row_words
from askwise.runtime.language.understanding.wording import is_limit
from askwise.runtime.language.words import PAUSE, is_number, split

_TIMES = ("time", "calendar", "clock")  # mostly said in passing: "I rang two days ago"


def with_measures(
    chances: Chances, words: Sequence[str], candidates: Sequence[Candidate], used: Sequence[Span]
) -> Chances:
    """A measure that no column is in: "at least 200 horsepower", "a size ten"."""
    types = {act.type for act in chances}
    if types & {"request", "faq"}:
        return chances
    measured = [each.span for each in candidates if each.features.get("same_unit")]
    lost = [
        CallerAct("unknown", value=" ".join(words[span.start : span.end]))
        for span in _measures(words)
        if not any(span.overlaps(other) for other in (*used, *measured))
        if types & WISHES or words[span.start] == "size" or is_limit(span, words)
    ]
    return chances | dict.fromkeys(lost, DOUBTFUL)


def _measures(words: Sequence[str]) -> Iterator[Span]:
    padded = [*words, ""]
    for at, word in enumerate(words):
        if not is_number(word):
            continue
        unit = symbol(padded[at + 1]) if padded[at + 1] not in word_set("small") else None
        if unit and UNITS[unit].dimension not in _TIMES:
            yield Span(at, at + 2)
        elif padded[at - 1] == "size":
            yield Span(at - 1, at + 1)


def with_comparison(chances: Chances, prompt: SystemAct, words: Sequence[str]) -> Chances:
    """A wish for "the bigger one", where no column says which that is."""
    compared = [word for word in words if word in word_set("compared")]
    if not (compared and prompt.rows) or any(act.type != "unknown" for act in chances):
        return chances
    return {CallerAct("unknown", value=compared[0]): DOUBTFUL}


def with_own_words(
    chances: Chances, taken: list[Choice], catalogue: Catalogue, words: Sequence[str]
) -> Chances:
    """Jeans may be among the `Pants`, but a caller is told that nothing is called jeans."""
    if catalogue.name is None or any(act.type == "unknown" for act in chances):
        return chances
    for guess, use, _, _ in taken:
        is_guess = use == "want" and guess.chance < 1 and "misspelt" not in guess.features
        if not (is_guess and guess.values and is_shelf(catalogue.columns[guess.column])):
            continue
        said = words[guess.span.start : guess.span.end]
        known = {stem(word) for word in (*row_words(catalogue), *split(" ".join(guess.values)))}
        own = [word for word in said if not is_everyday(word) and stem(word) not in known]
        if own and CallerAct("inform", guess.column, guess.values[0]) in chances:
            return {CallerAct("unknown", value=" ".join(own)): 1.0} | chances
    return chances


def with_allergies(
    chances: Chances, columns: Mapping[str, Column], words: Sequence[str]
) -> Chances:
    """An allergy is a refusal of what a `Contains nuts` column holds, or else cannot be met."""
    allergic = [at for at, word in enumerate(words) if word in word_set("allergies")]
    if all(_is_denied(at, words) for at in allergic):
        return chances
    chances = dict(_safely(*each, columns) for each in chances.items())
    wished = [columns[act.slot] for act in chances if act.slot and act.type in ("inform", "deny")]
    is_met = any(column.polar or "allerg" in column.label for column in wished)
    return chances if is_met else {CallerAct("unknown", value="allergies"): DOUBTFUL} | chances


def with_diets(chances: Chances, columns: Mapping[str, Column], words: Sequence[str]) -> Chances:
    """A vegan may be offered what is vegetarian, but must know that it is no more than that."""
    if any(act.type in ("request", "faq", "unknown") for act in chances):
        return chances
    for at, word in enumerate(words):
        if word not in word_set("diets") or _is_denied(at, words):
            continue
        if not any(word in each.label or mentioning(each, word) for each in columns.values()):
            return {CallerAct("unknown", value=word): DOUBTFUL} | chances
    return chances


def _is_denied(at: int, words: Sequence[str]) -> bool:
    """As in "no allergies" and "I do not have any allergies"."""
    before = [word for word in words[:at] if word not in ("have", "got", "any", "a", "an")]
    return not word_set("negations").isdisjoint(before[-1:])


def _safely(
    act: CallerAct, chance: float, columns: Mapping[str, Column]
) -> tuple[CallerAct, float]:
    column = columns.get(act.slot or "")
    if act.type != "inform" or not (column and column.polar and "contain" in column.label):
        return act, chance
    return CallerAct("inform", act.slot, column.find("no") or "no"), 1.0


def with_quantity(chances: Chances, words: Sequence[str], used: Sequence[Span]) -> Chances:
    """A number of things to buy, if no column took it."""
    if not any(act.type in ("inform", "select", "yes") for act in chances):
        return chances
    for at, word in enumerate(words):
        is_free = not any(each.start <= at < each.end for each in used)
        if is_free and word.isdecimal() and 1 < int(word) < 1000 and _is_ordered(words, at):
            return chances | {CallerAct("quantity", value=word): 1.0}
    return chances


def _is_ordered(words: Sequence[str], at: int) -> bool:
    """As in "I'll take two" and "great, two bottles of that"."""
    after = words[at + 1 : at + 4]
    if "us" in after or any(map(symbol, after[:1])):
        return False
    before = [word for word in words[:at] if word != PAUSE]
    endings = {" ".join(before[-length:]) for length in (1, 2, 3)}
    opens = at == 0 or words[at - 1] == PAUSE
    return (opens and "of" in after) or not endings.isdisjoint(word_set("ordering"))
