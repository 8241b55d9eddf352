"""A system act as a few short sentences."""

from askwise.database.catalogue import Catalogue, Column, Constraint
from askwise.runtime.dialogue.acts import COLUMN, INTENT, CallerAct, SystemAct
from askwise.runtime.language.descriptions import Describer, is_plural, listed
from askwise.runtime.language.names import is_amount, unit_of
from askwise.runtime.language.spelling import article, plural
from askwise.runtime.language.wordings import wordings
from askwise.runtime.task import Task

EXAMPLES = 3  # how many values to give as examples, or as what is in stock
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_KEYS = {"*": "star", "#": "pound"}
_MEANINGS = {
    "dontcare": "any",
    "restart": "a new search",
    "operator": "a person",
    "bye": "goodbye",
    "repeat": "a repeat",
}


class Speaker:
    def __init__(self, catalogue: Catalogue, task: Task, describer: Describer) -> None:
        noun = catalogue.noun
        nouns = {"noun": noun, "nouns": plural(noun), "a_noun": article(noun)}
        self._templates = wordings(task.wordings, nouns)
        self._columns, self._slots = catalogue.columns, catalogue.slots
        self._describe = describer
        self._questions = {name: self._question(each, task) for name, each in self._columns.items()}
        labels = [column.label for column in self._slots]
        self._help = self._say("help", labels=listed(labels[:4] + ["more"] * (len(labels) > 4)))
        if task.operator:
            self._help += " " + self._say("help_operator")

    def _say(self, key: str, /, **fields: object) -> str:
        return self._templates[key].format_map(fields)

    def _question(self, column: Column, task: Task) -> str:
        if column.name in task.columns and (question := task.columns[column.name].question):
            return question
        label, key = column.label, "ask"
        if column.kind == "flag":
            return self._say("ask_flag", feature=self._describe.feature(column.name))
        if column.name == self._describe.price:
            key = "ask_price"
        elif column.kind == "number":
            if unit_of(column) and not column.unit:
                label, key = self._describe.value(column.name, "2")[2:], "ask_count"
            else:
                key = (
                    "ask_amount"
                    if is_amount(column)
                    else "ask_count"
                    if is_plural(label)
                    else "ask_number"
                )
        return self._say(key, label=label)

    def say(self, act: SystemAct) -> str:
        parts = []
        if act.note and act.note != "selected":
            again = act.note == "not_understood" and act.attempt > 1
            parts.append(self._say("not_understood_again" if again else act.note))
        if act.echo:
            parts.append(_capital(self._say("echo", wishes=self._describe.wishes(act.echo))))
        parts.append(getattr(self, f"_{act.type}_act")(act))
        if act.keypad and act.keys:
            keys = [
                self._say(
                    "key",
                    meaning=self._meaning(meant, act.question or act),
                    key=_KEYS.get(key, key),
                )
                for key, meant in act.keys
            ]
            parts.append(self._say("keypad", keys=" ".join(keys)))
        return " ".join(filter(None, parts)).replace("  ", " ").replace(".. ", ". ")

    def _meaning(self, meant: CallerAct, act: SystemAct) -> str:
        """What a key stands for."""
        if meant.type == "select" and meant.index:
            if act.type == "choose" and 0 < meant.index <= len(act.constraints):
                option = act.constraints[meant.index - 1]
                return (
                    self._columns[option.column].label
                    if act.slot == COLUMN
                    else self._describe.bare(option)
                )
            return f"the {_ORDINALS[meant.index - 1] if meant.index > 0 else 'last'}"
        if meant.slot and meant.value is not None:
            bounds = {"at_least": ("at least ", "over "), "at_most": ("up to ", "under ")}
            bound = bounds.get(meant.op or "", ("about " * bool(meant.op),) * 2)[meant.strict]
            return (
                "not " * (meant.type == "deny")
                + bound
                + self._describe.value(meant.slot, meant.value)
            )
        if meant.type == "request" and meant.slot:
            return self._columns[meant.slot].label
        return _MEANINGS.get(meant.type, meant.type)

    def _greet_act(self, act: SystemAct) -> str:
        if not act.attempt:
            return self._say("search" if act.note or act.echo else "greet")
        slots = self._slots[act.attempt - 1 :][:2] or self._slots[:2]
        examples = act.available[:EXAMPLES] or [column.options()[0][0] for column in slots]
        return self._say("search_again", examples=listed(map(self._describe.wish, examples), "or"))

    def _ask_act(self, act: SystemAct) -> str:
        assert act.slot
        question, column = self._questions[act.slot], self._columns[act.slot]
        if not act.attempt:
            return question
        if column.kind == "flag":
            return self._yes_or_no(question, act)
        examples = self._describe.choices((act.available or column.options()[0])[:EXAMPLES])
        key = "ask_again" if act.attempt % 2 else "ask_last"
        return self._say(key, question=question, label=column.label, examples=examples)

    def _yes_or_no(self, question: str, act: SystemAct) -> str:
        return self._again(question, act, "yes_or_no" if act.attempt % 2 else "yes_or_no_last")

    def _again(self, text: str, act: SystemAct, hint: str) -> str:
        return f"{text} {self._say(hint)}" if act.attempt else text

    def _confirm_act(self, act: SystemAct) -> str:
        if act.slot == INTENT:
            return self._yes_or_no(self._say(f"confirm_{act.value}"), act)
        return self._yes_or_no(
            self._say("confirm", wish=self._describe.wish(act.constraints[0])), act
        )

    def _choose_act(self, act: SystemAct) -> str:
        options = act.constraints
        if act.slot == COLUMN:
            labels = listed([f"the {self._columns[each.column].label}" for each in options], "or")
            text = self._say("choose_column", value=self._describe.bare(options[0]), choices=labels)
        else:
            text = self._say("choose", choices=listed(map(self._describe.bare, options), "or"))
        return self._again(text, act, "choose_again")

    def _instead(self, available: tuple[Constraint, ...]) -> str:
        if not available:
            return ""
        return self._say("instead", available=self._describe.choices(available[:EXAMPLES]))

    def _relax_act(self, act: SystemAct) -> str:
        wish = act.constraints[0]
        text = self._say(
            "relax",
            wish=self._describe.wish(wish),
            instead=self._instead(act.available),
            label=self._columns[wish.column].label,
        )
        return self._yes_or_no(text, act)

    def _no_match_act(self, act: SystemAct) -> str:
        wishes = self._describe.wishes(
            each for each in act.constraints if each.values or each.bounded
        )
        text = self._say("no_match", wishes=wishes or "that", instead=self._instead(act.available))
        return self._again(text, act, "no_match_again")

    def _present_act(self, act: SystemAct) -> str:
        if not act.rows:
            return self._say("anything_else")
        rows = self._describe.rows(act.rows, act.constraints)
        if len(rows) == 1:
            return self._again(self._say("present_one", row=rows[0]), act, "present_one_again")
        told = [
            _capital(self._say("present_row", ordinal=ordinal, row=row))
            for ordinal, row in zip(_ORDINALS, rows, strict=False)
        ]
        key = "present_some" if act.matches > len(rows) else "present_all"
        text = self._say(key, matches=f"{act.matches:,}", rows=" ".join(told))
        return self._again(text, act, "present_again")

    def _answer_act(self, act: SystemAct) -> str:
        if act.fields and act.rows:
            told = [
                self._field(name, [row.get(name, "") for row in act.rows]) for name in act.fields
            ]
        elif len(act.rows) == 1:
            row = self._describe.rows(act.rows, act.constraints, full=True)[0]
            told = [self._say("selected" if act.note == "selected" else "describe", row=row)]
        else:
            rows = self._describe.rows(act.rows, act.constraints, full=True) if act.rows else []
            told = [
                _capital(self._say("present_row", ordinal=ordinal, row=row))
                for ordinal, row in zip(_ORDINALS, rows, strict=False)
            ]
        return self._again(
            " ".join([*told, self._say("anything_else")]), act, "anything_else_again"
        )

    def _field(self, name: str, cells: list[str]) -> str:
        column = self._columns[name]
        values = [self._describe.value(name, cell) if cell else "" for cell in cells]
        if len(set(values)) > 1:
            each = [
                f"{ordinal}, {value or 'not listed'}"
                for ordinal, value in zip(_ORDINALS, values, strict=False)
            ]
            return self._say("answer_rows", label=column.label, values="; ".join(each))
        if not values[0]:
            return self._say("answer_missing", label=column.label)
        if column.kind == "flag":
            return self._say(f"answer_{values[0]}", feature=self._describe.feature(name))
        return self._say("answer", label=column.label, value=values[0])

    def _help_act(self, act: SystemAct) -> str:
        return f"{self._help} {self.say(act.question)}" if act.question else self._help

    def _transfer_act(self, act: SystemAct) -> str:
        return self._say("transfer")

    def _bye_act(self, act: SystemAct) -> str:
        return self._say("bye")


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:] if text[1:2].islower() or text[1:2] in " ," else text
