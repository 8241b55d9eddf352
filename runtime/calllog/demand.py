"""What a caller wanted and the shop lacks."""

from collections.abc import Mapping, Sequence

from askwise.runtime.calllog.corrections import NO_STOCK, Mishearing
from askwise.runtime.calllog.records import Glossary
from askwise.runtime.calllog.steps import CallStep
from askwise.runtime.calllog.unknown_words import normalized


def unmet_wishes(
    steps: Sequence[CallStep], misheard: Sequence[Mishearing], glossary: Glossary
) -> set[str]:
    """Each search of one call that found nothing, in words, unless it rested on a mishearing."""
    searches: list[dict[str, str]] = []
    lines = set()
    for step in steps:
        if step.act.type in NO_STOCK:
            wishes = step.wishes()
            # What is left of an empty search, once the caller has dropped a wish, is no new one.
            if not any(wishes.items() <= earlier.items() for earlier in searches):
                searches.append(wishes)
        if step.act.note == "no_variant":
            searches.append(_given(step))
        elif step.act.note == "unavailable":
            lines.add(f"{_row_named(step, glossary)} (unavailable)")

    for wishes in searches:
        if wishes and not any(_rests_on(wishes, mishearing) for mishearing in misheard):
            lines.add(_in_words(_never_stocked(wishes, steps, glossary) or wishes, glossary))
    return lines


def _given(step: CallStep) -> dict[str, str]:
    return {
        act.slot: act.value for act in step.acts if act.type == "inform" and act.slot and act.value
    }


def _row_named(step: CallStep, glossary: Glossary) -> str:
    """Its name, or else the part of it that the caller said."""
    names = [act.value for act in step.acts if act.slot == glossary.name and act.value]
    parts = [normalized(act.value) for act in step.acts if act.type == "unknown" and act.value]
    return [*names, *parts, f"A {glossary.noun}"][0]


def _rests_on(wishes: Mapping[str, str], mishearing: Mishearing) -> bool:
    """A wish reads "Dell", or "at least 16 GB"."""
    wish = wishes.get(mishearing.slot, "")
    return wish == mishearing.heard or wish.endswith(f" {mishearing.heard}")


def _never_stocked(
    wishes: Mapping[str, str], steps: Sequence[CallStep], glossary: Glossary
) -> dict[str, str]:
    """The values that no row has. They explain the empty search alone, so their calls add up.

    Such a value is in the caller's own words, whose capitals and stops vary.
    """
    given = {pair for step in steps for pair in _given(step).items()}
    return {
        column: normalized(value)
        for column, value in wishes.items()
        if (column, value) in given and value not in glossary.values.get(column, (value,))
    }


def _in_words(wishes: Mapping[str, str], glossary: Glossary) -> str:
    return ", ".join(f"{glossary.label(column)}: {wishes[column]}" for column in sorted(wishes))
