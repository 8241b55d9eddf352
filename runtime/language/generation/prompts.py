"""A system act as a few short sentences."""

from collections.abc import Callable
from typing import get_args

import numpy as np

from askwise.database.catalogue import Catalogue, Column, Constraint
from askwise.database.groups import spelt_out
from askwise.database.inference.labels import plural
from askwise.database.meeting import rows_meeting
from askwise.runtime.dialogue.acts import CALLER, INTENT, CallerAct, Note, Remark, SystemAct
from askwise.runtime.language.generation.descriptions import Describer
from askwise.runtime.language.generation.frames import PREPOSITIONS
from askwise.runtime.language.generation.listing import BRIEF
from askwise.runtime.language.generation.offers import ORDINALS, Offers
from askwise.runtime.language.generation.questions import EXAMPLES, examples_of, question_for
from askwise.runtime.language.generation.wordings import Wordings
from askwise.runtime.language.phone_numbers import say_phone_number
from askwise.runtime.language.spelling import article, listed
from askwise.runtime.task import Task

_SAID_FIRST = frozenset(get_args(Note)) - {"selected", "described", "lowest", "highest"}
ALL_NAMED = 5  # of so few values in stock, each is named in place of one that is lacking
_KEYS = {"*": "star", "#": "pound"}
_MEANINGS = {"dontcare": "any", "restart": "a new search", "operator": "a person", "bye": "goodbye"}


class Speaker:
    def __init__(self, catalogue: Catalogue, task: Task, describer: Describer) -> None:
        noun = catalogue.noun
        nouns = {"noun": noun, "nouns": plural(noun), "a_noun": article(noun)}
        self._say = Wordings(task.wordings, nouns)
        self._columns, self._describe, self._operator = catalogue.columns, describer, task.operator
        self._catalogue, self._faq, self._options = catalogue, task.faq, catalogue.options
        self._offers = Offers(catalogue, describer, self._say)
        self._questions = {
            name: question_for(column, task, describer, self._say)
            for name, column in self._columns.items()
        }
        # Kinds and brands make better examples than numbers do.
        self._slots = sorted(catalogue.slots, key=lambda column: column.kind != "category")
        labels = [column.label for column in catalogue.slots]
        self._help = self._say("help", labels=listed(labels[:4] + ["more"] * (len(labels) > 4)))
        self._help += f" {self._say('help_operator')}" if task.operator else ""
        self._acts: dict[str, Callable[[SystemAct], str]] = {
            "greet": self._greet,
            "ask": self._ask,
            "confirm": self._confirm,
            "choose": self._choose,
            "relax": self._relax,
            "no_match": self._no_match,
            "present": self._present,
            "answer": self._answer,
            "help": self._helping,
            "transfer": lambda act: self._say("transfer"),
            "bye": lambda act: self._say("bye"),
        }

    def say(self, act: SystemAct) -> str:
        if act.note == "waiting":
            return self._say("waiting")
        parts = []
        if act.remark:
            parts.append(self._remark(act.remark))
        echo = () if act.resumed else tuple(each for each in act.echo if each not in act.rest)
        if act.remark and act.remark.type == "mentioned":  # which has said them back already
            echo = tuple(each for each in echo if not self._columns[each.column].prose)
        if act.note == "no_more" and echo:  # a misheard wish may be why there is no more
            parts.append(self._say("no_more_for", wishes=self._sought(echo)))
        elif act.note in _SAID_FIRST and not (act.remark and act.note == "not_understood"):
            again = act.note == "not_understood" and act.asking.attempt > 1
            parts.append(self._say("not_understood_again" if again else act.note or ""))
        if echo and act.note != "no_more":
            parts.append(self._say("echo", wishes=self._describe.wishes(echo)))
        parts.append(self._acts[act.type](act))
        if act.keypad and act.keys and not act.question:
            keys = [
                self._say("key", meaning=self._meaning(meant, act), key=_KEYS.get(key, key))
                for key, meant in act.keys
                if meant.type != "operator" or self._operator
            ]
            parts.append(self._say("keypad", keys=" ".join(keys)))
        return _sorry_once(" ".join(" ".join(parts).split()))

    def _remark(self, remark: Remark) -> str:
        if remark.type == "faq":
            return "".join(entry.say for entry in self._faq[remark.index - 1 : remark.index])
        if remark.type in ("no_lower", "no_higher"):
            best = self._offers.best(remark.about, highest=remark.type == "no_higher")
            return self._say("nothing_beyond", best=best)
        return self._say(remark.type, words=remark.about)

    def _again(self, text: str, act: SystemAct, hint: str) -> str:
        """A prompt that is put again ends with a hint."""
        return f"{text} {self._say(hint)}" if act.attempt and not act.keypad else text

    def _yes_or_no(self, question: str, act: SystemAct) -> str:
        return self._again(question, act, "yes_or_no" if act.attempt % 2 else "yes_or_no_last")

    def _meaning(self, meant: CallerAct, act: SystemAct) -> str:
        """What a key stands for."""
        if meant.type == "inform" and meant.slot and meant.value:
            column = self._columns[meant.slot]
            wish = None if column.find(meant.value) else column.read(meant.value)
            return self._describe.bare(wish or Constraint(meant.slot, (meant.value,)))
        if meant.type != "select" or not meant.index:
            return _MEANINGS.get(meant.type, meant.type)
        if act.type == "choose":
            return self._describe.bare(act.constraints[meant.index - 1])
        return f"the {ORDINALS[meant.index - 1]}"

    def _label(self, constraint: Constraint) -> str:
        return self._columns[constraint.column].label

    def _helping(self, act: SystemAct) -> str:
        if act.question and act.question.keypad and not act.available:
            return f"{self._say('help_keys')} {self.say(act.question)}"
        stock = listed(map(self._describe.bare, act.available))
        told = self._say("in_stock", available=stock) if stock else self._help
        if not stock and act.question and act.question.available and not act.question.attempt:
            told += self._choices(act.question)
        if act.question is None or (act.question.type == "greet" and not act.question.attempt):
            return f"{told} {self._say('search') if act.question else ''}"
        return f"{told} {self.say(act.question)}"

    def _choices(self, question: SystemAct) -> str:
        """What there is to choose from, unless the question itself says."""
        if question.type != "ask" or question.slot in self._options:
            return ""
        if self._columns[question.slot or ""].polar:
            return ""
        stock = listed(map(self._describe.bare, question.available[:EXAMPLES]))
        return f" {self._say('for_example', available=stock)}"

    def _greet(self, act: SystemAct) -> str:
        if not act.attempt or not self._slots:
            return self._say("search" if act.note or act.resumed else "greet")
        slots = [self._slots[(act.attempt + at) % len(self._slots)] for at in (-1, 0)]
        examples = [self._describe.wishes(examples_of(column)[:1]) for column in slots]
        return self._say("search_again", examples=listed(dict.fromkeys(examples), "or"))

    def _ask(self, act: SystemAct) -> str:
        if act.slot == CALLER:
            if act.keypad:
                return self._say("ask_caller_keys")
            hint = self._say("ask_caller_again") if act.attempt else ""
            return f"{self._say('ask_caller')} {hint}"
        column = self._columns[act.slot or ""]
        if column.name in self._options and act.available and not act.attempt:
            choices = listed(map(self._describe.bare, act.available), "or")
            return self._say("ask_variant", choices=choices, label=column.label)
        question = self._questions[column.name]
        if not act.attempt or act.keypad or column.kind == "flag":
            return self._yes_or_no(question, act)
        examples = self._describe.choices(act.available[:EXAMPLES] or examples_of(column))
        wording = "ask_again" if act.attempt % 2 else "ask_last"
        return self._say(wording, question=question, label=column.label, examples=examples)

    def _confirm(self, act: SystemAct) -> str:
        return self._yes_or_no(self._confirmation(act), act)

    def _confirmation(self, act: SystemAct) -> str:
        if act.slot == CALLER:
            if act.value is None:
                return self._say("confirm_no_caller")
            return self._say("confirm_caller", number=say_phone_number(act.value))
        if act.entry:
            questions = [entry.ask[0] for entry in self._faq[act.entry - 1 : act.entry]]
            return self._say("confirm_faq", question="".join(questions).rstrip("?."))
        if act.slot == INTENT:
            row = self._offers.rows(act, BRIEF) if act.rows else ""
            return self._say(f"confirm_{act.then or act.value}", row=row)
        wish = act.constraints[0]
        if act.value:  # the direction of a preference
            best = self._offers.best(wish.column, highest=act.value == "at_least")
            return self._say("confirm_order", best=best)
        wording = "confirm" if wish.values or wish.bounded else "confirm_any"
        return self._say(wording, wish=self._describe.wishes((wish,)), label=self._label(wish))

    def _choose(self, act: SystemAct) -> str:
        choices = self._describe.choices(act.constraints, named=True)
        text = self._say("choose", choices=choices, label=self._label(act.constraints[0]))
        return self._again(text, act, "choose_again")

    def _sought(self, constraints: tuple[Constraint, ...]) -> str:
        """Wishes as something to find: "a Dell", "anything in the north"."""
        return _as_noun("anything", self._describe.wishes(constraints) or "that")

    def _instead(self, act: SystemAct) -> str:
        column = self._columns[act.slot] if act.slot and act.available else None
        if column is None or column.role == "name" or column.polar:
            return ""
        named = act.available if len(act.available) <= ALL_NAMED else act.available[:EXAMPLES]
        choices = self._describe.choices(named, named=True)
        if column.name == self._describe.frames.price and column.unit:
            choices = f"at {choices}"
        return self._say("instead", available=_as_noun("some", choices))

    def _blocked(self, wish: Constraint, rest: tuple[Constraint, ...]) -> str:
        """Why nothing matches: the shop has no such thing, or none that meets the other wishes."""
        column = self._columns[wish.column]
        if column.allows(spelt_out(column, wish)).any():
            others = _as_noun("one", self._describe.wishes(rest)) or "the rest"
            if self._is_unlisted(column, rest):
                return self._say.clause("unlisted", label=column.label, rest=self._sought(rest))
            return self._say.clause("blocked_by_rest", wish=self._sought((wish,)), rest=others)
        if wish.values and not wish.negated and self._describe.frames[column.name].place == "brand":
            return self._say.clause("not_stocked", value=self._describe.bare(wish))
        return self._say.clause("blocked", wish=self._sought((wish,)))

    def _is_unlisted(self, column: Column, rest: tuple[Constraint, ...]) -> bool:
        """Whether the rows that meet the other wishes just do not say."""
        meeting = [rows_meeting(self._catalogue, each) for each in rest]
        codes = column.codes[np.all(meeting, axis=0)] if rest else column.codes
        return len(codes) > 0 and bool((codes < 0).all())

    def _relax(self, act: SystemAct) -> str:
        column, wish = self._columns[act.constraints[0].column], self._sought(act.constraints[:1])
        text = self._say(
            "relax_feature" if column.polar or column.role in ("name", "answer") else "relax",
            blocked=self._blocked(act.constraints[0], act.rest),
            instead=self._instead(act),
            any=_as_noun("one", self._describe.wish(Constraint(column.name))),
            wish=wish,
            label=column.label,
        )
        return self._yes_or_no(text, act)

    def _no_match(self, act: SystemAct) -> str:
        held = tuple(each for each in act.constraints if each.values or each.bounded)
        text = self._say("no_match", wishes=self._sought(held), instead=self._instead(act))
        return self._again(text, act, "no_match_again")

    def _present(self, act: SystemAct) -> str:
        hint = "present_one_again" if len(act.rows) == 1 else "present_again"
        return self._again(self._offers.present(act), act, hint)

    def _answer(self, act: SystemAct) -> str:
        # To tell it again would sound like the answer to whatever was said since.
        told = "" if act.resumed else self._offers.answer(act)
        if act.question:
            return f"{told} {self.say(act.question)}"
        if act.note == "selected":
            told += (
                f" {self._say('no_orders')} {self._say('help_operator') if self._operator else ''}"
            )
        return self._again(f"{told} {self._say('anything_else')}", act, "anything_else_again")


def _as_noun(pronoun: str, phrase: str) -> str:
    bare = phrase.partition(" ")[0] in (*PREPOSITIONS, "to", "without")
    return f"{pronoun} {phrase}" if bare else phrase


def _sorry_once(text: str) -> str:
    first, *rest = text.split(". Sorry, ") if text.startswith("Sorry, ") else [text]
    return ". ".join([first, *(each[:1].upper() + each[1:] for each in rest)])
