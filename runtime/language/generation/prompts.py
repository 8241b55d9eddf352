"""A system act as a few short sentences."""

from collections.abc import Callable

from askwise.database.catalogue import Catalogue, Column, Constraint
from askwise.database.units import DATE, UNITS, symbol
from askwise.runtime.dialogue.acts import COLUMN, INTENT, CallerAct, SystemAct
from askwise.runtime.language.english import english
from askwise.runtime.language.generation.descriptions import Describer
from askwise.runtime.language.generation.frames import PREPOSITIONS, is_relation
from askwise.runtime.language.generation.listing import BRIEF, FULL, Listing
from askwise.runtime.language.generation.wordings import wordings
from askwise.runtime.language.names import is_amount, unit_of
from askwise.runtime.language.spelling import article, is_adjective, is_plural, listed, plural
from askwise.runtime.task import Task

EXAMPLES = 3  # how many values to give as examples, or as what is in stock
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_KEYS = {"*": "star", "#": "pound"}
_MEANINGS = {"dontcare": "any", "restart": "a new search", "operator": "a person", "bye": "goodbye"}


class Speaker:
    def __init__(self, catalogue: Catalogue, task: Task, describer: Describer) -> None:
        noun = catalogue.noun
        nouns = {"noun": noun, "nouns": plural(noun), "a_noun": article(noun)}
        self._templates = wordings(task.wordings, nouns)
        self._columns, self._describe, self._operator = catalogue.columns, describer, task.operator
        self._listing = Listing(catalogue, describer)
        self._questions = {name: self._question(each, task) for name, each in self._columns.items()}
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
        parts = []
        if act.note and act.note != "selected":
            again = act.note == "not_understood" and (act.question or act).attempt > 1
            parts.append(self._say("not_understood_again" if again else act.note))
        if act.echo and not act.note:  # a question put again has echoed already
            parts.append(self._say("echo", wishes=self._describe.wishes(act.echo)))
        parts.append(self._acts[act.type](act))
        if act.keypad and act.keys:
            keys = [
                self._say("key", meaning=self._meaning(meant, act), key=_KEYS.get(key, key))
                for key, meant in act.keys
                if meant.type != "operator" or self._operator
            ]
            parts.append(self._say("keypad", keys=" ".join(keys)))
        return " ".join(" ".join(parts).split())

    def _say(self, wording: str, /, **fields: object) -> str:
        text = self._templates[wording].format_map(fields)
        # A value may open the sentence, but "iPhone" keeps its spelling.
        return text if text[1:2].isupper() else text[:1].upper() + text[1:]

    def _again(self, text: str, act: SystemAct, hint: str) -> str:
        """A prompt that is put again ends with a hint."""
        return f"{text} {self._say(hint)}" if act.attempt and not act.keypad else text

    def _yes_or_no(self, question: str, act: SystemAct) -> str:
        return self._again(question, act, "yes_or_no" if act.attempt % 2 else "yes_or_no_last")

    def _meaning(self, meant: CallerAct, act: SystemAct) -> str:
        """What a key stands for."""
        if meant.type != "select" or not meant.index:
            return _MEANINGS.get(meant.type, meant.type)
        act = act.question or act
        options = {"choose": act.constraints, "ask": act.available}.get(act.type)
        if not options:
            return f"the {_ORDINALS[meant.index - 1]}"
        option = options[meant.index - 1]
        return self._label(option) if act.slot == COLUMN else self._describe.bare(option)

    def _label(self, constraint: Constraint) -> str:
        return self._columns[constraint.column].label

    def _question(self, column: Column, task: Task) -> str:
        if column.name in task.columns and (question := task.columns[column.name].question):
            return question
        label = column.label
        if column.unit == DATE:
            return self._say("ask_number", label="date")
        if column.polar:
            wording = "ask_quality" if is_adjective(label) else "ask_flag"
            return self._say(wording, feature=self._describe.feature(column.name), label=label)
        if column.kind == "category" and column.find(label):  # "Furnished" heads "furnished"
            examples = self._describe.choices(_examples(column))
            return self._say("ask_choice", examples=examples, label=label)
        if column.kind != "number" and label in ("origin", "destination"):
            return self._say(f"ask_{label}")
        if column.kind != "number":
            label = label.removesuffix(" available")
            if label in PREPOSITIONS:
                return self._say("ask_place", label=label)
            return self._say("ask_relation" if is_relation(label) else "ask", label=label)
        if label == "sleeps":
            return self._say("ask_sleeps")
        if column.name == self._describe.frames.price and not english().topics["salary"].covers(
            column
        ):
            return self._say("ask_price", label=label)
        if len(label) > 3 and (unit := symbol(label)) and unit == unit_of(column):
            return self._say("ask_count", label=UNITS[unit].plural)
        counted = "ask_count" if is_plural(label) else "ask_number"
        return self._say("ask_amount" if is_amount(column) else counted, label=label)

    def _helping(self, act: SystemAct) -> str:
        stock = listed(map(self._describe.bare, act.available))
        told = self._say("in_stock", available=stock) if stock else self._help
        if act.question is None or (act.question.type == "greet" and not act.question.attempt):
            return f"{told} {self._say('search') if act.question else ''}"
        return f"{told} {self.say(act.question)}"

    def _greet(self, act: SystemAct) -> str:
        if not act.attempt or not self._slots:
            return self._say("search" if act.note or act.echo else "greet")
        slots = [self._slots[(act.attempt + at) % len(self._slots)] for at in (-1, 0)]
        examples = [self._describe.wishes(_examples(column)[:1]) for column in slots]
        return self._say("search_again", examples=listed(dict.fromkeys(examples), "or"))

    def _ask(self, act: SystemAct) -> str:
        column = self._columns[act.slot or ""]
        question = self._questions[column.name]
        if not act.attempt or act.keypad or column.kind == "flag":
            return self._yes_or_no(question, act)
        examples = self._describe.choices(act.available[:EXAMPLES] or _examples(column))
        wording = "ask_again" if act.attempt % 2 else "ask_last"
        return self._say(wording, question=question, label=column.label, examples=examples)

    def _confirm(self, act: SystemAct) -> str:
        if act.slot == INTENT:
            row = self._rows(act, BRIEF) if act.rows else ""
            return self._yes_or_no(self._say(f"confirm_{act.value}", row=row), act)
        wish, label = self._describe.wishes(act.constraints), self._label(act.constraints[0])
        return self._yes_or_no(self._say("confirm", wish=wish, label=label), act)

    def _choose(self, act: SystemAct) -> str:
        options, describe = act.constraints, self._describe
        if act.slot == COLUMN:
            labels = listed([f"the {self._label(option)}" for option in options], "or")
            text = self._say("choose_column", value=describe.bare(options[0]), choices=labels)
        else:
            choices = describe.choices(options, named=True)
            text = self._say("choose", choices=choices, label=self._label(options[0]))
        return self._again(text, act, "choose_again")

    def _sought(self, constraints: tuple[Constraint, ...]) -> str:
        """Wishes as something to find: "a Dell", "anything in the north"."""
        return _as_noun("anything", self._describe.wishes(constraints) or "that")

    def _instead(self, act: SystemAct) -> str:
        column = self._columns[act.slot] if act.slot and act.available else None
        if column is None or column.role == "name" or column.kind == "flag":
            return ""
        choices = self._describe.choices(act.available[:EXAMPLES], named=True)
        return self._say("instead", available=_as_noun("some", choices))

    def _relax(self, act: SystemAct) -> str:
        column, wish = self._columns[act.constraints[0].column], self._sought(act.constraints[:1])
        stocked = column.allows(act.constraints[0]).any()
        text = self._say(
            "relax_feature" if column.kind == "flag" or column.role == "name" else "relax",
            blocked=self._templates["blocked_by_rest" if stocked else "blocked"].format(wish=wish),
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

    def _rows(self, act: SystemAct, most: int) -> str:
        rows = self._listing(act.rows, act.constraints, most)
        if len(rows) == 1:
            return rows[0]
        places = zip(_ORDINALS, rows, strict=False)
        return " ".join([self._say("row", ordinal=place, row=row) for place, row in places])

    def _present(self, act: SystemAct) -> str:
        rows, matches = self._rows(act, BRIEF), f"{act.matches:,}"
        if len(act.rows) == 1 and act.note == "no_more":
            return self._say("present_last")
        if len(act.rows) == 1:
            text = self._say("present_one", row=rows, matches=matches)
            return self._again(text, act, "present_one_again")
        more = act.matches > len(act.rows) and act.note != "no_more"
        found = "" if act.note or act.attempt else self._say("found", matches=matches)
        text = self._say("present_some" if more else "present_all", found=found, rows=rows)
        return self._again(text, act, "present_again")

    def _answer(self, act: SystemAct) -> str:
        if act.attempt:  # to tell it again would sound like the answer to what was missed
            told = ""
        elif act.fields:
            told = " ".join([self._field(name, act) for name in act.fields])
        else:
            told = self._rows(act, FULL)
            if len(act.rows) == 1:
                told = self._say("selected" if act.note == "selected" else "describe", row=told)
        return self._again(f"{told} {self._say('anything_else')}", act, "anything_else_again")

    def _field(self, name: str, act: SystemAct) -> str:
        describe, column = self._describe, self._columns[name]
        label, cells = column.label, [row[name] for row in act.rows]
        values = [cell and describe.value(name, cell) for cell in cells]
        value, wording = values[0], "answer_plural" if is_plural(label) else "answer"
        if len(set(values)) > 1:
            places = zip(_ORDINALS, values, strict=False)
            value = listed([f"{each or 'not listed'} for the {place}" for place, each in places])
        elif not value:
            wording = "answer_missing"
        elif column.polar and (said := value.lower()) in ("yes", "no"):
            quality = is_adjective(label)
            feature = describe.feature(name, said == "yes" or not quality)
            wording = "answer_quality" if quality else f"answer_{said}"
            return self._say(wording, feature=feature, label=label)
        elif not cells[1:] and (value.lower() == "none" or _is_count(column)):
            return self._say(
                "answer_count", label=label, value=describe.wish(Constraint(name, (cells[0],)))
            )
        if value and is_relation(label):
            wording = "answer_relation" if is_plural(label.split()[0]) else "answer_place"
        elif value.lower().endswith(label.lower()):  # "unfurnished"
            wording, label = "answer_place", ""
        elif value.lower().startswith(f"the {label.lower()} "):  # the cell is a sentence itself
            wording = "answer_text"
        return self._say(wording, label=label, value=value.removesuffix("."))


def _is_count(column: Column) -> bool:
    counted = is_plural(column.label.removesuffix(" left").removesuffix(" available"))
    return column.kind == "number" and (counted or symbol(column.label) == unit_of(column))


def _examples(column: Column) -> tuple[Constraint, ...]:
    if column.continuous:
        return tuple(column.options()[0][:EXAMPLES])
    return tuple(Constraint(column.name, (value,)) for value in column.values[:EXAMPLES])


def _as_noun(pronoun: str, phrase: str) -> str:
    bare = phrase.partition(" ")[0] in (*PREPOSITIONS, "to", "without")
    return f"{pronoun} {phrase}" if bare else phrase
