"""The language from the caller's side: its phrases for a grammar, and sentences made of them."""

import random
from collections.abc import Iterator, Sequence
from functools import cached_property
from urllib.parse import quote_plus

import numpy as np

from askwise.database.catalogue import Catalogue, Column
from askwise.database.matching import NO, fold
from askwise.database.units import CURRENCIES, split_quantity
from askwise.runtime.dialogue.acts import CallerAct
from askwise.runtime.language.english import Doubt, english, expand
from askwise.runtime.language.generation.descriptions import Describer
from askwise.runtime.language.names import unit_phrases
from askwise.runtime.language.small_talk import small_talk
from askwise.runtime.language.spelling import aloud, readings
from askwise.runtime.language.understanding.lexicon import Lexicon
from askwise.runtime.language.understanding.values import MANY
from askwise.runtime.language.words import CONTRACTIONS, NUMBER_WORDS
from askwise.voicexml.grammar import Phrase

# A recogniser should favour values and the usual answers, then other phrases, then stray words.
VALUE, PHRASE, WORD, ASIDE, TYPED = 4.0, 1.0, 0.1, 0.01, 0.001

_COMMON = {
    "yes": "yes, yeah, yes please, that's right, yep",
    "no": "no, nope, no thanks, that's wrong",
    "dontcare": "any, I don't care, it doesn't matter, no preference, I don't mind",
    "more": "more, what else, show me more, any others",
    "back": "go back",
    "repeat": "repeat that, say that again, pardon",
    "help": "help, what can I say, I need help",
    "restart": "start over, start again, new search",
    "operator": "operator, let me talk to a person, I want an agent",
    "bye": "goodbye, bye, that's all",
}
_OPENERS = ("I'd like", "I want", "I'm looking for", "I need")
_BOUNDS = {
    ("at_least", False): "at least",
    ("at_least", True): "more than",
    ("at_most", False): "at most",
    ("at_most", True): "under",
    ("about", False): "around",
}


class Sentences:
    def __init__(self, catalogue: Catalogue, lexicon: Lexicon, describer: Describer) -> None:
        self._catalogue, self._lexicon, self._describe = catalogue, lexicon, describer

    def ways(self, column: Column, value: str) -> list[str]:
        """The ways to say a value, in speakable words."""
        forms = self._lexicon.values.forms.get(column.name, {}).get(value)
        forms = forms or readings(self._describe.value(column.name, value))
        return list(dict.fromkeys(aloud(form) for form in forms if form in readings(form)))

    @cached_property
    def phrases(self) -> list[Phrase]:
        """The grammar, less its small talk. A phrase's tag is its own words, URL-quoted."""
        weights: dict[str, float] = {}
        for text, weight in self._weighted():
            words = [word.rstrip(".,;:!?") for word in text.lower().split() if word.isprintable()]
            if phrase := " ".join(filter(None, words)):
                weights[phrase] = max(weight, weights.get(phrase, 0))
        # With each word also on its own, no choice of phrases can lead to a dead end.
        for phrase, weight in list(weights.items()):
            for word in phrase.split():
                weights.setdefault(word, min(weight, WORD))
                weights.setdefault(word.replace("'", "") or word, TYPED)
        return [Phrase(text, quote_plus(text + " "), weight) for text, weight in weights.items()]

    def asides(self) -> list[Phrase]:
        """The small talk that `phrases` lacks."""
        words = set(small_talk()).difference(phrase.words for phrase in self.phrases)
        return [Phrase(word, quote_plus(word + " "), ASIDE) for word in sorted(words)]

    def _weighted(self) -> Iterator[tuple[str, float]]:
        for phrase, symbol in self._lexicon.phrases.items():
            spoken = phrase.replace("'", "").replace(" ", "").isalpha()
            yield phrase, TYPED if not spoken else WORD if symbol.kind == "unknown" else PHRASE
        yield from ((word, VALUE) for word in (*NUMBER_WORDS, *expand(",".join(_COMMON.values()))))
        yield from ((word, WORD) for word in (*CONTRACTIONS, *expand(english().words["other"])))
        for form in self._lexicon.values.derived:
            yield form, TYPED
            yield from ((aloud(way), WORD) for way in readings(form)[:1])
        for phrase, _, used in unit_phrases(self._catalogue):
            spoken = len(phrase) > 3 and phrase.replace(" ", "").isalpha()
            yield phrase, (PHRASE if used else WORD) if spoken or phrase == "gig" else TYPED
        for column in self._catalogue.columns.values():
            if column.role != "answer":
                yield from self._values(column)
            if column.role != "answer" and column.kind == "number":
                yield from ((typed, TYPED) for typed in self._typed_numbers(column))
        yield from ((str(number), TYPED) for number in (*range(101), "1/2"))

    def _values(self, column: Column) -> Iterator[tuple[str, float]]:
        if len(column.values) > MANY and column.kind != "number":
            # Too many to list, but any of them can be put together from their words.
            words = dict.fromkeys(word for value in column.values for word in value.split())
            for word in (word for word in words if not word.isdigit()):
                yield from ((part, WORD) for way in readings(word) for part in aloud(way).split())
                if len(words) <= 4 * MANY or word.isalpha():
                    yield word, TYPED
        elif not column.continuous:
            forms = self._lexicon.values.forms.get(column.name, {})
            for value in column.values:
                weight = PHRASE if column.role == "name" else VALUE
                yield from ((way, weight) for way in self.ways(column, value))
                yield from ((form, TYPED) for form in forms.get(value, [value]))
                if value.isalpha() and column.role != "name":
                    yield f"{value}'s", WORD

    def _typed_numbers(self, column: Column) -> Iterator[str]:
        """For a text browser: round prices, and a few values with their unit run on ("16GB")."""
        if column.name == self._describe.frames.price:
            sign = column.unit if column.unit in CURRENCIES else "$"
            for price in (step * 10**power for power in range(7) for step in range(10, 100, 5)):
                if column.numbers[0] / 4 <= price <= np.nanmax(column.numbers) * 2:
                    amounts = (str(price), f"{price:,}", *[f"{price / 1000:g}k"] * (price >= 1000))
                    yield from (before + amount for amount in amounts for before in ("", sign))
        for value in column.values if not column.continuous else ():
            if quantity := split_quantity(value):
                unit = quantity[1] or column.unit
                for digits in (quantity[0], quantity[0].removesuffix(".0")):
                    yield from (digits, digits + unit, digits + "+")

    def sample(self, rng: random.Random) -> str:
        """A sentence of the grammar: one that a caller might say, or any run of its phrases."""
        if rng.random() < 0.5:
            return " ".join(rng.choice(self.phrases).words for _ in range(rng.randint(1, 6)))
        acts = [CallerAct(rng.choice(["yes", "no", "dontcare", "more", "help", "bye"]))]
        slots = self._catalogue.slots
        for column in rng.sample(slots, rng.randint(0, min(3, len(slots)))):
            acts.append(CallerAct("inform", column.name, rng.choice(column.values)))
        return self.phrase(acts[rng.random() < 0.8 and len(acts) > 1 :], rng)

    def phrase(self, acts: Sequence[CallerAct], rng: random.Random) -> str:
        parts = []
        for before, act in zip((None, *acts), acts, strict=False):
            if act.type == "inform" and before and before.type == "inform":
                parts.append("or" if before.slot == act.slot and not act.op else "and")
            elif act.type == "inform" and (before or rng.random() < 0.5):
                parts.append(rng.choice(_OPENERS))
            parts.append(self._phrase(act, rng))
        return " ".join(parts)

    def _phrase(self, act: CallerAct, rng: random.Random) -> str:
        if act.type == "select":
            return f"the {next(expand(english().ordinals[act.index or 1]))} one"
        name = act.slot or next(iter(act.slots), None)
        if name is None:
            return rng.choice(list(expand(_COMMON.get(act.type, "tell me more"))))
        column = self._catalogue.columns[name]
        label = aloud(readings(column.label)[-1])
        if act.type == "request":
            return f"what's the {label}"
        if act.type == "dontcare" or act.value is None:
            return rng.choice((f"any {label}", f"I don't care about the {label}"))
        if column.kind == "flag":
            wanted = (fold(act.value) in NO) == (act.type == "deny")
            return f"{'with' if wanted else 'without'} {label}"
        value = rng.choice(self.ways(column, act.value))
        if act.op:
            value = f"{_BOUNDS[act.op, act.strict and act.op != 'about']} {value}"
        if act.slot and not self._is_clear(column, act.value, value):
            value = f"{value} of {label}" if column.unit else f"{label} {value}"
        return f"not {value}" if act.type == "deny" else value

    def _is_clear(self, column: Column, value: str, said: str) -> bool:
        """Whether the words can only be this column's, so that it need not be named."""
        if column.kind == "number":
            return not any(self._describe.frames[column.name][1:])
        symbols = self._lexicon.scan(said)
        sure = len(symbols) == 1 and symbols[0].kind == "value" and symbols[0].doubt == Doubt.NONE
        return sure and {name for name, _ in symbols[0].values} == {column.name}
