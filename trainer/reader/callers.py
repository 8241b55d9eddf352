"""Made-up callers, who put sentences together from clauses."""

from datetime import date, timedelta
from random import Random

from msgspec.structs import replace

from askwise.database.catalogue import Constraint
from askwise.runtime.dialogue.acts import INTENT, SystemAct
from askwise.runtime.task import Task
from askwise.trainer.reader.clauses import Clause, Clauses, small_talk, templates
from askwise.trainer.reader.invented import Field, names, recipes
from askwise.trainer.reader.scenes import Label, Scene, Sentence, rows_of

SENTENCES = 120  # about one table
KINDS_SHARE = 0.3  # of the tables have a column that says what each row is: "a red laptop"


def invented_scene(rng: Random) -> Scene:
    tables, columns = recipes().tables, recipes().columns
    noun, today = rng.choice(list(tables)), date(2026, 1, 1) + timedelta(rng.randrange(700))
    keys = [key for key in tables[noun].split(", ") if rng.random() < 0.85]
    keys += rng.sample(list(columns), rng.choice([0, 0, 1, 3, 6]))
    if rng.random() < KINDS_SHARE:
        keys, noun = [rng.choice(["goods", "goods", "sundries"]), *keys], "item"
    fields = {
        (f := Field(columns[key], today, rng)).header.lower(): f for key in dict.fromkeys(keys)
    }
    count = rng.randint(24, 40)
    brands = [f.stock for f in fields.values() if "brand" in f.recipe.names and rng.random() < 0.6]
    table = {
        rng.choice(["name", "Title", "model"]): names(count, (*brands, ["", "", "The"])[0], rng)
    }
    table |= {field.header: field.cells(count) for field in fields.values()}
    settings = {f.header: f.settings() for f in fields.values() if rng.random() < 0.25}
    scene = Scene(table, noun, [], today, Task(columns=settings))
    caller = MadeUpCaller(scene, list(fields.values()), rng)
    for _ in range(SENTENCES):
        try:
            scene.sentences.append(caller.sentence())
        except LookupError:  # the table has no column that suits
            continue
    return scene


class MadeUpCaller:
    def __init__(self, scene: Scene, fields: list[Field], rng: Random) -> None:
        self._noun, self._fields, self._rng = scene.noun, fields, rng
        self._rows = rows_of(scene.table)
        self._prompt = SystemAct("greet")
        self._unused: list[Field] = []
        self._clauses = Clauses(scene, fields, rng)

    def sentence(self) -> Sentence:
        rng = self._rng
        self._unused = rng.sample(self._fields, len(self._fields))
        turns = (self._wishes, self._answer, self._reaction, self._about_offer, self._command)
        clauses = rng.choices(turns, (38, 18, 9, 26, 9))[0]()
        if rng.random() < 0.1:
            clauses.insert(rng.choice([0, 0, len(clauses)]), (small_talk("aside", rng), ()))
        text = clauses[0][0]
        for words, _ in clauses[1:]:
            text += rng.choice([", ", ", ", ". ", " and ", ", and ", ", but ", " "]) + words
        labels = tuple(label for _, own in clauses for label in own)
        return Sentence(text, labels, self._prompt)

    def _wishes(self) -> list[Clause]:
        self._prompt = self._any_prompt() if self._rng.random() < 0.15 else SystemAct("greet")
        if self._rng.random() < 0.12:  # no more than "with wifi" or "in the morning"
            return [self._clause(self._rng.choice(["before", "after", "after"]))]
        clauses = [self._thing()] if self._rng.random() < 0.6 else []
        more = self._rng.choice([0, 0, 1] if clauses else [1, 1, 1, 2, 2, 3])
        clauses += [self._clause("wish") for _ in range(more)]
        return self._rng.sample(clauses, len(clauses))

    def _answer(self) -> list[Clause]:
        field = self._take("category", "number", "price", "flag", "date")
        self._prompt = SystemAct("ask", field.header)
        if self._rng.random() < 0.3:
            echoed = self._take("category", "number")
            echo = (Constraint(echoed.header, (echoed.stock[0],)),)
            self._prompt = replace(self._prompt, echo=echo)
        if self._rng.random() < 0.12:  # the caller answers another question
            return [self._clause("wish")]
        clauses = [self._clause(self._rng.choice(["ask", "ask", "wish"]), field)]
        return clauses + self._perhaps_a_wish(0.2)

    def _reaction(self) -> list[Clause]:
        field = self._take("category", "number", "price")
        values = field.pair()
        stated = (Constraint(field.header, (values[0],)),)
        place = self._rng.choice(["confirm", "confirm", "relax", "echo"])
        if place == "echo":  # the caller puts right what was repeated before the next question
            self._prompt = SystemAct("ask", self._take("category", "number").header, echo=stated)
            return [self._clause("confirm", field, values)]
        self._prompt = SystemAct("confirm", field.header, constraints=stated)
        self._prompt = replace(self._prompt, type="relax") if place == "relax" else self._prompt
        return [self._clause(place, field, values), *self._perhaps_a_wish(0.2)]

    def _about_offer(self) -> list[Clause]:
        rows = tuple(self._rng.sample(self._rows, 3))
        self._prompt = self._rng.choice(
            [
                *[SystemAct("present", rows=rows)] * 3,
                SystemAct("present", rows=rows[:2]),
                SystemAct("present", rows=rows[:1]),
                SystemAct("answer", rows=rows[:1]),
                SystemAct("answer", rows=rows[:1], offered=rows),
            ]
        )
        clauses = [self._clause("offer")]
        if [label.use for label in clauses[0][1]] == ["ask"] and self._rng.random() < 0.3:
            second = self._clause("offer")
            clauses += [second] * all(label.use == "ask" for label in second[1])
        return clauses

    def _command(self) -> list[Clause]:
        self._prompt = self._any_prompt()
        clause = self._filled("command", None)
        restarts = clause[1] == (Label("restart"),)
        return [clause, *self._perhaps_a_wish(0.3 * restarts)]

    def _any_prompt(self) -> SystemAct:
        rows, header = tuple(self._rng.sample(self._rows, 3)), self._rng.choice(self._fields).header
        offers = SystemAct("present", rows=rows), SystemAct("answer", rows=rows[:1])
        others = SystemAct("greet"), SystemAct("confirm", INTENT, "select")
        return self._rng.choice([*offers, *others, *[SystemAct("ask", header)] * 3])

    def _perhaps_a_wish(self, chance: float) -> list[Clause]:
        return [self._clause("wish")] if self._rng.random() < chance else []

    def _thing(self) -> Clause:
        """As in "I'm after a red bike with ten gears"."""
        rng, noun = self._rng, self._rng.choice([self._noun] * 3 + ["one"])
        before: list[Clause] = []
        kinds = [field for field in self._unused if field.recipe.noun]
        if kinds and rng.random() < 0.7:
            self._unused.remove(kinds[0])
            before, noun = [self._clause("before", kinds[0])], ""
        for _ in range(rng.choice([0, 1, 1, 2])):
            field = self._take("category", "category", "number", "price", "flag")
            if field.recipe.adjective:
                noun = "" if field.recipe.noun else noun
                before.insert(len(before) * field.recipe.noun, self._clause("before", field))
        after = [self._clause("after") for _ in range(rng.choice([0, 1, 1, 2, 3]))]
        start = " ".join(
            [rng.choice(["a", "a", "a", "any", "some"]), *(w for w, _ in before), noun]
        )
        if not before and rng.random() < 0.3:
            start = rng.choice(["something", "anything", "one"])
        thing = start + " " + rng.choice([" ", " ", ", ", " and "]).join(w for w, _ in after)
        text = small_talk("frame", rng).replace("{thing}", thing)
        return text, tuple(label for _, labels in before + after for label in labels)

    def _take(self, *kinds: str) -> Field:
        """A column that the sentence has not spoken of yet."""
        field = [each for each in self._unused if each.kind in kinds][0]  # noqa: RUF015
        self._unused.remove(field)
        return field

    def _clause(
        self, place: str, field: Field | None = None, values: list[str] | None = None
    ) -> Clause:
        kinds = ("category", "number", "price", "flag", "date", *["told"] * (place == "offer"))
        undated = place == "wish" and all(each.kind != "date" for each in self._fields)
        field = field or self._take(*kinds, *["past"] * undated)
        weights = {field.kind: 6.0, "party": 4.0 * field.recipe.party}
        weights |= {"ordered": 4.0 * bool(field.order), "name": 0.8 * (place != "ask")}
        weights["list"] = 5 * field.recipe.list
        weights["any"] = {"offer": 6, "ask": 2}.get(place, 0.6)
        weights["none"] = {"offer": 6, "confirm": 6, "relax": 12}.get(place, 0.4)
        if field.kind == "price" and place in ("offer", "confirm"):
            weights["number"] = 2
        if field.kind == "told":
            weights["none"] = 1
        headings = [kind for kind in weights if f"{place} {kind}" in templates()]
        kind = self._rng.choices(headings, [weights[each] for each in headings])[0]
        return self._filled(f"{place} {kind}", field, values)

    def _filled(self, heading: str, field: Field | None, values: list[str] | None = None) -> Clause:
        self._clauses.prompt = self._prompt
        return self._clauses.fill(heading, field, values)
