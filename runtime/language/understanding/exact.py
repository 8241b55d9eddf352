"""Answers that are nothing but one known phrase, value or amount. They need no network."""

from collections.abc import Sequence
from typing import cast, get_args

from askwise.database.catalogue import Catalogue
from askwise.database.groups import describing
from askwise.runtime.dialogue.acts import CallerAct, CallerActType, SystemAct
from askwise.runtime.language.english import UNKNOWN, Doubt, word_set
from askwise.runtime.language.spelling import as_said
from askwise.runtime.language.understanding.candidates import Candidate, Span, Use
from askwise.runtime.language.understanding.lexicon import Lexicon, fixed_phrases
from askwise.runtime.language.understanding.meaning import ActMaker
from askwise.runtime.language.understanding.name_words import NameWords
from askwise.runtime.language.understanding.prompt import wants_yes_or_no
from askwise.runtime.language.understanding.quantities import Fit
from askwise.runtime.language.words import PAUSE, split

# The kinds of phrase that are an act under another name.
_ACTS = {
    "no_or_not": "no",
    "refuse": "no",
    "sorry": "repeat",
    "thanks": "okay",
    "describe": "request",
    **dict.fromkeys(("any", "anything", "indifferent"), "dontcare"),
}
_DEGREES: dict[str, tuple[Use, Use]] = {  # downwards and upwards
    "comparative": ("lower", "higher"),
    "superlative": ("pick_lowest", "pick_highest"),
}


class ExactMatcher:
    def __init__(self, catalogue: Catalogue, lexicon: Lexicon) -> None:
        self._catalogue, self._lexicon = catalogue, lexicon
        self._names = NameWords(catalogue)

    def match(self, words: Sequence[str], prompt: SystemAct) -> list[CallerAct] | None:
        """None if the words are more than an exact answer."""
        whole = self._match(words, prompt)
        return self._parting(words, prompt) if whole is None else whole

    def _parting(self, words: Sequence[str], prompt: SystemAct) -> list[CallerAct] | None:
        """A plain answer, and then a goodbye: "no thanks, bye"."""
        for at in (at for at, word in enumerate(words) if word == PAUSE):
            first = self._match(words[:at], prompt)
            last = self._match(words[at + 1 :], prompt)
            if first in ([CallerAct("yes")], [CallerAct("no")]) and last == [CallerAct("bye")]:
                return [*first, *last]
        return None

    def _match(self, said: Sequence[str], prompt: SystemAct) -> list[CallerAct] | None:
        words = [word for word in said if word != PAUSE]
        while len(words) > 1 and words[-1] in word_set("closers"):
            if " ".join(words) in fixed_phrases():  # "that's it, thanks" is no "that's it"
                break
            words.pop()
        while words:
            acts = self._among(words, prompt) or self._value(words, prompt)
            acts = acts or self._amount(words, prompt) or self._about_list(words, prompt)
            acts = acts or self._phrase(" ".join(words), prompt)
            if acts := acts or self._refusal(words, prompt):
                return acts
            if words.pop(0) not in word_set("openers"):
                return None
        return []

    def _value(self, words: list[str], prompt: SystemAct) -> list[CallerAct]:
        symbol = self._lexicon.values.symbols.get("".join(words))
        if not symbol or symbol.guessed or symbol.grade == "initials":
            return []
        # A part counts where it is a family of values: "a MacBook", "a Ryzen".
        if symbol.grade == "part" and (prompt.rows or not symbol.values[1:]):
            return []
        ordinary = " ".join(words) in fixed_phrases() or symbol.doubt != Doubt.NONE
        if ordinary and prompt.type not in ("ask", "choose"):
            return []
        values = [(name, value) for name, value in symbol.values if name == prompt.slot]
        if not values and not ordinary and not words[0].isdigit():
            values = list(symbol.values)
        names = {name for name, _ in values}
        on_offer = any(row.get(name) == value for row in prompt.listed for name, value in values)
        offered = (row.get(self._catalogue.name or "", "") for row in prompt.listed)
        on_offer |= bool(describing(offered, " ".join(words)))
        if len(names) > 1 or on_offer:  # "the Dell" may pick a row
            return []
        if symbol.grade == "part" and names == {self._catalogue.name}:
            name = names.pop()
            holders = self._names.all_holding(" ".join(words), [value for _, value in values])
            values = [(name, value) for value in holders]
        return [CallerAct("inform", name, value) for name, value in values]

    def _among(self, words: list[str], prompt: SystemAct) -> list[CallerAct]:
        """Words that only some of the values have, of several that were put to the caller."""
        listed = prompt.constraints if prompt.type in ("confirm", "choose") else ()
        if prompt.type == "ask" and prompt.slot in self._catalogue.options:
            listed = prompt.available
        if " ".join(words) in fixed_phrases():
            return []
        put = [value for each in listed if not each.negated for value in each.values]
        said = {value: split(text) for value, text in as_said(put).items()}
        is_numbered = any(set(words) <= set(own) for own in said.values())  # as "Zone 1" is
        if words[1:] and words[-1] == "1" and words[-2].isalpha() and not is_numbered:
            words = words[:-1]  # "the blue one"
        meant = [value for value in put if said[value] == words]
        meant = meant or [value for value in put if set(words) <= set(said[value])]
        return [CallerAct("inform", prompt.slot, value) for value in meant if meant != put]

    def _refusal(self, words: list[str], prompt: SystemAct) -> list[CallerAct]:
        """One value that is not wanted: "not Apple", "no, not a Heron"."""
        if words[:2] == ["no", "not"] and prompt.type == "ask" and prompt.echo:
            refusal = self._refusal(words[1:], prompt)
            return [CallerAct("no"), *refusal] if refusal else []
        first, *rest = words
        if rest[1:] and rest[0] in word_set("articles"):
            rest.pop(0)
        if first != "not" or not rest or rest[0][0].isdigit() or prompt.listed:
            return []
        return [CallerAct("deny", act.slot, act.value) for act in self._value(rest, prompt)]

    def _amount(self, words: list[str], prompt: SystemAct) -> list[CallerAct]:
        """One of the few numbers that the column which was asked about has."""
        asking = prompt.type in ("ask", "choose") and words[0][0].isdigit()
        scale = self._lexicon.quantities.scales.get(prompt.slot or "") if asking else None
        amounts = self._lexicon.numbers.find(words) if scale else []
        if not scale or not amounts or len(amounts[0].span) < len(words):
            return []
        number = scale.read(amounts[0].number, amounts[0].units)
        if number is None or scale.fit(number) != Fit.EXACT:
            return []
        return [CallerAct("inform", scale.column.name, scale.column.spell(number))]

    def _about_list(self, words: list[str], prompt: SystemAct) -> list[CallerAct]:
        """A row is turned down by "not the first one", taken by "the cheapest", and so on."""
        if len(prompt.listed) < 2:
            return []
        place = fixed_phrases().get(" ".join(words[1:]), UNKNOWN)
        if words[0] == "not" and place.kind == "ordinal" and prompt.type == "present":
            return [CallerAct("more", index=int(place.number))]
        degree = self._lexicon.names.get(" ".join(words), UNKNOWN)
        if degree.grade not in _DEGREES or len(degree.columns) != 1:
            return []
        column = Candidate("column", Span(0, len(words)), "", {}, degree.columns[0])
        use = _DEGREES[degree.grade][degree.number > 0]
        return ActMaker(self._catalogue, prompt).acts(column, use, None)

    def _phrase(self, phrase: str, prompt: SystemAct) -> list[CallerAct]:
        symbol = fixed_phrases().get(phrase)
        if phrase.isdecimal() and len(phrase) == 1 and 0 < int(phrase) <= len(prompt.rows):
            return [CallerAct("select", index=int(phrase))]
        if not symbol or symbol.kind == "unknown" or phrase in self._lexicon.names:
            return []
        if symbol.kind == "ordinal":
            return [CallerAct("select", index=int(symbol.number))]
        if symbol.doubt and phrase.replace(" ", "") in self._lexicon.values.symbols:
            return [CallerAct("yes")] * (symbol.kind == "yes" and wants_yes_or_no(prompt))
        if phrase in word_set("okay") and not wants_yes_or_no(prompt):
            return [CallerAct("okay")]
        if phrase in word_set("finished") and prompt.type == "answer":
            return [CallerAct("bye")]
        if symbol.kind in ("refuse", "rethink") and prompt.type == "answer":
            return [CallerAct("back")]
        meaning, kind = ActMaker(self._catalogue, prompt), _ACTS.get(symbol.kind, symbol.kind)
        praise = kind == "yes" and symbol.doubt and prompt.type == "present"  # "that sounds good"
        if kind == "take" or (praise and len(prompt.rows) == 1):
            return [meaning.take()]
        if kind in ("yes", "no"):
            return [meaning.answer("yes" if kind == "yes" else "no")]
        if kind == "dontcare":
            return [meaning.indifference()]
        if kind == "unsure" and prompt.type == "ask":
            return [CallerAct("dontcare")]
        return [CallerAct(cast(CallerActType, kind))] if kind in get_args(CallerActType) else []
