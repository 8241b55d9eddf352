"""Candidates from what the caller has just heard: places in a list, rows and their variants."""

from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz

from askwise.database.catalogue import Catalogue, Column
from askwise.database.inference.labels import stem
from askwise.runtime.dialogue.acts import SystemAct
from askwise.runtime.language.english import word_set
from askwise.runtime.language.spelling import as_said
from askwise.runtime.language.understanding.candidates import Candidate, Span
from askwise.runtime.language.understanding.lexicon import fixed_phrases, is_everyday
from askwise.runtime.language.understanding.likeness import SPELT_ALIKE
from askwise.runtime.language.words import PAUSE, split

LONGEST = 4  # words that stand for one row or variant


def places(words: Sequence[str], prompt: SystemAct) -> Iterator[Candidate]:
    """Places in whatever the prompt listed: "the second", "the last one", "number three"."""
    listed = len(prompt.listed) or len(prompt.available) or len(prompt.constraints)
    for at, word in enumerate(words if listed or prompt.type == "ask" else ()):
        for length in (2, 1):
            symbol = fixed_phrases().get(" ".join(words[at : at + length]))
            if symbol and symbol.kind == "ordinal" and length == 1 + word.isdigit():
                span = Span(at, min(at + length, len(words)))
                yield Candidate("row", span, "option", {"whole": 1}, number=symbol.number)
                break
        else:
            is_place = word.isdecimal() and len(word) == 1 and 0 < int(word) <= listed > 1
            if is_place and not _is_pronoun(words, at):
                yield Candidate("row", Span(at, at + 1), "option", {}, number=int(word))


def _is_pronoun(words: Sequence[str], at: int) -> bool:
    """As in "the blue one", unlike "the number one"."""
    before = words[max(at - LONGEST, 0) : at]
    if words[at] != "1" or word_set("pointers").isdisjoint(before):
        return False
    return before[-1] not in word_set("before_places")


def named_rows(
    catalogue: Catalogue, words: Sequence[str], prompt: SystemAct, found: list[Candidate]
) -> Iterator[Candidate]:
    """A word or two of its name is enough for a row that was just offered."""
    if catalogue.name is None:
        return
    cells = [row.get(catalogue.name, "") for row in prompt.listed]
    owns = [set(split(cell)) - word_set("small") - {PAUSE} for cell in cells]
    for cell, own in zip(cells, owns, strict=True):
        telling = own.difference(*(other for other in owns if other is not own))
        matched = [at for at, word in enumerate(words) if _is_among(word, telling)]
        if matched and not any(cell in each.values for each in found):
            yield _part_of(catalogue.columns[catalogue.name], [cell], words, matched)


def with_own_variants(
    catalogue: Catalogue, words: Sequence[str], prompt: SystemAct, found: list[Candidate]
) -> list[Candidate]:
    """Words that fit a variant on offer mean it, and not what other products come in."""
    own = {name: _variants(catalogue.columns[name], prompt) for name in catalogue.options}

    def is_own(candidate: Candidate) -> bool:
        return not set(own.get(candidate.column, ())).isdisjoint(candidate.values)

    for name, values in own.items():
        fitting = _best_fitting(catalogue.columns[name], values, words, name == prompt.slot)
        if fitting is None:
            continue
        rivals = [each for each in found if each.column in own and each.span.overlaps(fitting.span)]
        heeded = [each for each in rivals if each.column == name or name != prompt.slot]
        if any(len(each.span) > len(fitting.span) and each.as_written for each in heeded):
            continue  # "dark grey", where there is only a grey
        same = [each for each in rivals if is_own(each) and each.span == fitting.span]
        kept = [each for each in same if each.as_written] or [fitting]
        found = [each for each in found if each not in rivals] + kept
    return found


def _variants(column: Column, prompt: SystemAct) -> list[str]:
    """The values that the rows on offer come in, or that the prompt has just listed."""
    cells = [cell for each in prompt.varying for cell in each.get(column.name, ())]
    cells += [row.get(column.name, "") for row in prompt.rows]
    if prompt.type == "ask" and prompt.slot == column.name:
        cells += [value for each in prompt.available for value in each.values]
    return list(dict.fromkeys(filter(None, map(column.find, cells))))


def _best_fitting(
    column: Column, values: list[str], words: Sequence[str], asked: bool
) -> Candidate | None:
    """The values that share most words with a sentence, unless all of several do."""
    said = {at: stem(word) for at, word in enumerate(words) if word not in word_set("small")}
    matches = {}
    for value, own in as_said(values).items():
        stems = set(map(stem, split(own))) - {PAUSE, "1"}
        matches[value] = [at for at, word in said.items() if word in stems]
    most = max(matches.values(), key=len, default=[])
    best = [value for value in values if matches[value] == most]
    has_words = asked or any(words[at].isalpha() for at in most)
    is_telling = len(best) < max(len(values), 2)
    return _part_of(column, best, words, most) if most and has_words and is_telling else None


def _part_of(
    column: Column, values: list[str], words: Sequence[str], matched: list[int]
) -> Candidate:
    span = Span(matched[0], min(matched[-1] + 1, matched[0] + LONGEST))
    text = " ".join([column.label, *words[span.start : span.end]])
    return Candidate("value", span, text, {"part": 1}, column.name, tuple(values))


def _is_among(word: str, own: set[str]) -> bool:
    """Whether a word is one of a name's, or is nearly one: "lily" for "Lilly"."""
    if len(word) < 4 or is_everyday(word):
        return len(word) > 1 and word in own
    return any(fuzz.ratio(word, each) > SPELT_ALIKE for each in own)
