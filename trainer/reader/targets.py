"""What the network should say of each candidate, intent and word of a labelled sentence."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias, cast

from askwise.database.catalogue import Catalogue, Column
from askwise.database.groups import mentioning
from askwise.database.inference.labels import singular
from askwise.database.units import DATE
from askwise.runtime.dialogue.acts import CallerAct
from askwise.runtime.language.orders import along, order_of
from askwise.runtime.language.understanding.candidates import (
    INTENTS,
    USES,
    Candidate,
    Span,
    Use,
)
from askwise.runtime.language.understanding.lexicon import is_content
from askwise.runtime.language.understanding.meaning import ActMaker
from askwise.runtime.language.words import split
from askwise.trainer.reader.scenes import Label, Sentence

Wish: TypeAlias = tuple[str, str, str | float]  # a column, a use, and a value or a number

IGNORED = -100  # a target that the loss leaves out
WISHES: tuple[Use, ...] = ("want", "refuse", "at_least", "over", "at_most", "under", "about")


class Targets(NamedTuple):
    uses: list[int]
    intents: list[int]
    unplaced: list[int]


class NotProposedError(LookupError):
    """No candidate stands for a label, so the sentence can teach the scorer nothing."""


def wish_of(column: Column, use: str, value: str) -> Wish:
    """One form for all the ways to write a wish."""
    number = column.number(value) if column.kind == "number" else None
    if number is None:
        return column.name, use, column.find(value) or value.lower()
    if column.unit == DATE and use in ("over", "at_most"):
        return column.name, "at_least" if use == "over" else "under", number + 1
    return column.name, use, round(number, 3)


def wish_of_act(column: Column, act: CallerAct) -> Wish:
    use: str = "refuse" if act.type == "deny" else act.op or "want"
    use = {"at_least": "over", "at_most": "under"}.get(use, use) if act.strict else use
    return wish_of(column, use, act.value or "")


def wishes_of_label(column: Column, label: Label) -> list[Wish]:
    use, value = label.use, column.find(label.value) or label.value
    if column.polar and use == "refuse" and value in (column.find("yes"), column.find("no")):
        return [wish_of(column, "want", "no" if value == column.find("yes") else "yes")]
    if use not in ("want", "refuse") and value in (order := order_of(column)):
        return [wish_of(column, "want", each) for each in along(order, value, use)]
    return [wish_of(column, use, value)]


class Labeller:
    """Raises NotProposedError."""

    def __init__(
        self,
        catalogue: Catalogue,
        sentence: Sentence,
        words: Sequence[str],
        candidates: Sequence[Candidate],
    ) -> None:
        self._columns, self._sentence = catalogue.columns, sentence
        self._words, self._candidates = words, candidates
        self._meaning = ActMaker(catalogue, sentence.prompt)
        intents = [IGNORED if intent in sentence.unsure else 0 for intent in INTENTS]
        self.targets = Targets([0] * len(candidates), intents, [0] * len(words))
        wishes = [wish for label in sentence.labels for wish in self._mark(label)]
        self._cover(set(wishes))

    def _mark(self, label: Label) -> list[Wish]:
        """Set a label's targets, or else return the wishes that some candidates have to give."""
        prompt, column = self._sentence.prompt, self._columns.get(label.column)
        if label.use == "dontcare" and prompt.type == "ask" and prompt.slot:
            self._mark_column(prompt.slot, "drop")
        elif label.use in INTENTS:
            self._mark_intent(label.use)
        elif label.use == "unknown":
            self._mark_unplaced(label.value)
        elif not label.column:
            self._mark_place(label)
        elif column is None and label.use == "ask":
            self._mark_intent("question")
        elif column is None:
            if label.use != "want" or not label.value[:1].isalpha() or len(label.value) < 4:
                raise NotProposedError(label)
            self._mark_unplaced(label.words or label.value)
        elif label.use in ("pick", "refer"):
            wanted = wish_of(column, "want", label.value)
            self._mark_all([wanted in self._wishes(c, "want") for c in self._candidates], label.use)
        elif label.use not in WISHES:
            self._mark_column(column.name, label.use)
        elif column.kind == "number" or column.polar or column.find(label.value):
            return wishes_of_label(column, label)
        elif column.role == "name" and mentioning(column, label.value.split()[-1]):
            self._mark_keywords(column, label)
        elif label.use == "want":
            self._mark_lacking(column, label)
        return []

    def _mark_place(self, label: Label) -> None:
        kind, use = ("faq", "want") if label.use == "faq" else ("row", label.use)
        places = {int(label.value)}
        if kind == "row" and places == {len(self._sentence.prompt.listed)}:
            places.add(-1)
        chosen = [c.kind == kind and c.number in places for c in self._candidates]
        if kind == "row" and not any(chosen):  # it is named by one of its values
            chosen = [bool(c.values) and self._meaning.place(c) in places for c in self._candidates]
        if any(chosen) or kind == "row":  # wrong entries are to be refused even without the right
            self._mark_all(chosen, use)

    def _mark_keywords(self, column: Column, label: Label) -> None:
        """A wish for words of a name is for each match of those words, whatever its column.

        Whether one row has them all is for the table to say, since the network cannot see it.
        """
        wanted = set(map(singular, split(label.value)))
        places = {at for at, word in enumerate(self._words) if singular(word) in wanted}
        matches = {
            place: each
            for place, each in enumerate(self._candidates)
            if each.kind == "value" and {"synonym", "misspelt"}.isdisjoint(each.features)
            if places.intersection(range(each.span.start, each.span.end))
        }
        names = [each.span for each in matches.values() if each.column == column.name]
        for place, each in matches.items():
            if each.column == column.name or not any(map(each.span.overlaps, names)):
                self.targets.uses[place] = USES.index(cast(Use, label.use))
            else:  # a kind with the same word may do as well
                self.targets.uses[place] = self.targets.uses[place] or IGNORED
        if not places or (label.use != "want" and not matches):
            raise NotProposedError(label)
        for at in places:
            is_matched = any(each.span.holds(Span(at, at + 1)) for each in matches.values())
            if is_content(self._words[at]) and not is_matched:
                self.targets.unplaced[at] = 1 if label.use == "want" else IGNORED

    def _mark_lacking(self, column: Column, label: Label) -> None:
        span = self._mark_unplaced(label.words or label.value)
        for each in self._candidates:  # "Toshiba" is not lacking where there is "Toshiba Pro"
            written = each.kind == "value" and not {"synonym", "misspelt"} & each.features.keys()
            if written and each.column == column.name and each.span.holds(span):
                raise NotProposedError(label)
        self._mark_column(column.name, "lacks")

    def _mark_intent(self, intent: str) -> None:
        self.targets.intents[INTENTS.index(intent)] = 1

    def _mark_column(self, name: str, use: str) -> None:
        self._mark_all([c.kind == "column" and c.column == name for c in self._candidates], use)

    def _mark_all(self, chosen: list[bool], use: str) -> None:
        if not any(chosen) or use not in USES:
            raise NotProposedError(use)
        for place in (place for place, is_chosen in enumerate(chosen) if is_chosen):
            self.targets.uses[place] = USES.index(use) if sum(chosen) == 1 else IGNORED

    def _mark_unplaced(self, text: str) -> Span:
        wanted = split(text)
        for start in range(len(self._words)):
            said = self._words[start : start + len(wanted)]
            if wanted and "".join(said).removesuffix("s") == "".join(wanted).removesuffix("s"):
                self.targets.unplaced[start : start + len(said)] = [1] * len(said)
                return Span(start, start + len(said))
        raise NotProposedError(text)

    def _cover(self, wishes: set[Wish]) -> None:
        """Choose the fewest and best matched candidates whose uses give just these wishes."""
        options = sorted(self._options(wishes), key=lambda option: option[0], reverse=True)
        left, taken = set(wishes), list[Span]()
        for _, place, use, given in options:
            candidate = self._candidates[place]
            mention = candidate.kind != "column"
            free = not (mention and any(candidate.span.overlaps(span) for span in taken))
            if self.targets.uses[place] > 0 or not free:
                continue
            self.targets.uses[place] = USES.index(use) if given & left else IGNORED
            taken += [candidate.span] * bool(mention and given & left)
            left -= given
        for name, _, value in sorted(left, key=str):
            self._mark_missed(self._columns[name], value)

    def _mark_missed(self, column: Column, value: str | float) -> None:
        """Where no candidate has the right value, the scorer should still refuse the wrong ones."""
        if column.kind == "number" or column.polar:
            raise NotProposedError(value)
        self.targets.unplaced[:] = [target or IGNORED for target in self.targets.unplaced]
        for place, each in enumerate(self._candidates):
            if each.column == column.name and "synonym" not in each.features:
                self.targets.uses[place] = self.targets.uses[place] or IGNORED

    def _options(
        self, wishes: set[Wish]
    ) -> Iterator[tuple[tuple[float, ...], int, Use, set[Wish]]]:
        for place, candidate in enumerate(self._candidates):
            if any(name == candidate.column for name, _, _ in wishes):
                features = candidate.features
                beside = ("named_after", "named_before", "cosine_after", "cosine_before")
                nearness = sum(features.get(name, 0) / rank for rank, name in enumerate(beside, 1))
                plain = candidate.kind == "column" or "synonym" not in features
                for use in WISHES[: 2 if candidate.kind == "column" else None]:
                    given = self._wishes(candidate, use)
                    if given and given <= wishes:
                        rank = len(given), plain, not features.get("ordinary"), nearness
                        yield (*rank, -USES.index(use)), place, use, given

    def _wishes(self, candidate: Candidate, use: Use) -> set[Wish]:
        if not candidate.column:
            return set()
        column = self._columns[candidate.column]
        return {wish_of_act(column, act) for act in self._meaning.acts(candidate, use, None)}
