"""Sentences that a caller might say, for simulated calls and for tests."""

import random
from collections.abc import Sequence

from askwise.database.catalogue import Column
from askwise.database.matching import NO, fold
from askwise.runtime.dialogue.acts import CallerAct
from askwise.runtime.language.english import Doubt, english, expand
from askwise.runtime.language.generation.descriptions import Describer
from askwise.runtime.language.spelling import aloud, article, is_plural, readings
from askwise.runtime.language.understanding.lexicon import Lexicon
from askwise.runtime.language.usual import usual
from askwise.runtime.language.vocabulary import Vocabulary
from askwise.runtime.language.words import split

_BOUNDS = {
    ("at_least", False): "at least",
    ("at_least", True): "more than",
    ("at_most", False): "at most",
    ("at_most", True): "under",
    ("about", False): "around",
}


class Sentences:
    def __init__(self, vocabulary: Vocabulary, lexicon: Lexicon, describer: Describer) -> None:
        self._vocabulary, self._lexicon, self._describer = vocabulary, lexicon, describer
        self._catalogue = vocabulary.catalogue

    def sample(self, rng: random.Random) -> str:
        """A sentence of the grammar: one that a caller might say, or any run of its phrases."""
        if rng.random() < 0.5:
            return " ".join(rng.choices(self._vocabulary.known, k=rng.randint(1, 6)))
        slots = self._catalogue.slots
        columns = rng.sample(slots, rng.randint(0, min(3, len(slots))))
        acts = [CallerAct("inform", column.name, rng.choice(column.values)) for column in columns]
        if not acts or rng.random() < 0.2:
            acts.insert(0, CallerAct(rng.choice(["yes", "no", "dontcare", "more", "help", "bye"])))
        return self.phrase(acts, rng)

    def phrase(self, acts: Sequence[CallerAct], rng: random.Random) -> str:
        """One way that a caller would say these acts, in speakable words."""
        parts = []
        for before, act in zip((None, *acts), acts, strict=False):
            if act.type == "inform" and before and before.type == "inform":
                parts.append("or" if before.slot == act.slot and not act.op else "and")
            elif act.type == "inform" and (before or rng.random() < 0.5):
                parts.append(_any_of(usual().carriers["wishes"], rng))
            parts.append(self._phrase(act, rng))
        return " ".join(parts)

    def _phrase(self, act: CallerAct, rng: random.Random) -> str:
        if act.type == "select":
            return f"the {next(expand(english().ordinals[act.index or 1]))} one"
        name = act.slot
        if name is None:
            return _any_of(usual().acts.get(act.type, "tell me more"), rng)
        column = self._catalogue.columns[name]
        label = aloud(readings(column.label)[-1])
        if act.type == "request":
            return f"what's the {label}"
        if act.type == "prefer":
            if name == self._describer.frames.price:
                return "the cheapest" if act.op == "at_most" else "the most expensive"
            return f"the {'lowest' if act.op == 'at_most' else 'highest'} {label}"
        if act.type == "dontcare" or act.value is None:
            return rng.choice((f"any {label}", f"I don't care about the {label}"))
        if column.kind == "flag":
            wanted = (fold(act.value) in NO) == (act.type == "deny")
            return f"{'with' if wanted else 'without'} {label}"
        value = rng.choice(self._vocabulary.ways(column, act.value))
        if act.op:
            value = f"{_BOUNDS[act.op, act.strict and act.op != 'about']} {value}"
        if act.slot and not self._is_clear(column, value):
            if column.unit:
                value = f"{value} of {label}"
            elif column.kind == "number" and is_plural(label):
                value = f"{value} {label}"  # "six passengers"
            elif column.kind == "number":
                value = f"{article(label)} of {value}"
            else:
                value = f"{label} {value}"
        return f"not {value}" if act.type == "deny" else value

    def _is_clear(self, column: Column, said: str) -> bool:
        """Whether the words can only be this column's, so that it need not be named."""
        if column.kind == "number":
            frame = self._describer.frames[column.name]
            return not (frame.before or frame.after)
        symbol = self._lexicon.values.symbols.get("".join(split(said)))
        if symbol is None or symbol.doubt != Doubt.NONE or said.lower() in self._lexicon.phrases:
            return False
        return {name for name, _ in symbol.values} == {column.name}


def _any_of(patterns: str, rng: random.Random) -> str:
    return rng.choice(list(expand(patterns)))
