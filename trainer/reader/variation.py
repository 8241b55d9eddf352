"""The same sentences again, about a changed table and in changed words."""

import re
from random import Random

from msgspec.structs import replace

from askwise.runtime.dialogue.acts import SystemAct
from askwise.trainer.reader.clauses import small_talk
from askwise.trainer.reader.invented import Field, recipes
from askwise.trainer.reader.noise import as_heard, misspelt, noise
from askwise.trainer.reader.scenes import Scene, Sentence, rows_of, table_of

MOST_ROWS = 1500
_WISHES = {"want", "refuse", "at_least", "over", "at_most", "under", "about", "lowest", "highest"}


def varied(scene: Scene, count: int, rng: Random) -> Scene:
    """Some of a scene's sentences. The table may lack a column or some values that they name."""
    weights = [1 if any(each.column for each in s.labels) else 0.5 for s in scene.sentences]
    sentences = rng.choices(scene.sentences, weights, k=count)
    sentences = [_with_other_values(each, scene, rng) for each in sentences]
    sentences = [_joined(each, rng.choice(sentences), rng) for each in sentences]
    rows = rows_of(scene.table)
    rows = rng.sample(rows, MOST_ROWS) if len(rows) > MOST_ROWS else rows
    for name in rng.sample(list(scene.table), min(2, len(scene.table))):
        values = sorted(set(scene.table[name]) - {""})
        gone = set(rng.sample(values, len(values) // 5))
        rows = [row for row in rows if row[name] not in gone] or rows
    table = table_of(rows)
    if len(table) > 4 and rng.random() < 0.4:
        del table[rng.choice(list(table)[1:])]
    for key in rng.sample(recipes().clutter.split(", "), rng.choice([0, 0, 1, 3])):
        field = Field(recipes().columns[key], scene.today, rng)
        table.setdefault(field.header, field.cells(len(rows)))
    return _renamed(replace(scene, table=table, sentences=sentences), rng)


def spoken(sentence: Sentence, rng: Random) -> Sentence:
    """A sentence as it may come from a recogniser."""
    text, prompt = sentence.text, sentence.prompt
    if rng.random() < 0.15:
        text = f"{small_talk('opener', rng)}, {text}"
    if rng.random() < 0.08:
        text = f"{text.rstrip('.?!')} {small_talk('closer', rng)}"
    # A recording may not say what the system had offered.
    uses = {label.use for label in sentence.labels}
    if prompt.rows and uses <= {"ask", "more", "take", "bye"} and rng.random() < 0.12:
        prompt = SystemAct("greet")
    return replace(sentence, text=as_heard(text, rng), prompt=prompt)


def _with_other_values(sentence: Sentence, scene: Scene, rng: Random) -> Sentence:
    """Where a sentence says a value as the table writes it, another may take its place."""
    text, labels = sentence.text, []
    taken = {label.value for label in sentence.labels}
    for label in sentence.labels:
        cells = scene.table.get(label.column, ())
        written = re.compile(rf"\b{re.escape(label.value)}\b", re.IGNORECASE)
        worded = label.value[:1].isalpha() and label.value.lower() not in ("yes", "no", "none")
        free = label.use in ("want", "refuse") and not sentence.prompt.constraints
        if worded and free and label.value in cells and written.search(text) and rng.random() < 0.4:
            value = rng.choice(cells)
            if value not in taken and value[:1].isalpha() and value.lower() not in text.lower():
                words = misspelt(value, rng) if rng.random() < 0.15 else value
                text = written.sub(words.replace("\\", ""), text)
                label = replace(label, value=value, words=words)
        labels.append(label)
    return replace(sentence, text=text, labels=tuple(labels))


def _joined(first: Sentence, second: Sentence, rng: Random) -> Sentence:
    """Now and then, two sets of wishes or two questions in one breath."""
    uses = {label.use for label in first.labels + second.labels}
    wishes = uses <= _WISHES and second.prompt.type == "greet"
    questions = uses == {"ask"} and bool(first.labels and second.labels)
    apart = {each.column for each in first.labels}.isdisjoint(each.column for each in second.labels)
    short = len(first.text) + len(second.text) < 130
    if not (apart and short and (questions or (wishes and rng.random() < 0.3))):
        return first
    text = (
        first.text.rstrip(".")
        + rng.choice([" " if questions else ". ", ", and ", ", "])
        + second.text
    )
    return replace(first, text=text, labels=first.labels + second.labels)


def _renamed(scene: Scene, rng: Random) -> Scene:
    new = {name: name for name in scene.table}
    for name in scene.table:
        other = rng.choice(noise().headers.get(name, [name]))
        if other not in (*new, *new.values()) and rng.random() < 0.5:
            new[name] = other

    def renamed(sentence: Sentence) -> Sentence:
        prompt = sentence.prompt
        prompt = replace(
            prompt,
            slot=new.get(prompt.slot or "", prompt.slot),
            rows=tuple({new.get(n, n): cell for n, cell in row.items()} for row in prompt.rows),
            constraints=tuple(
                replace(c, column=new.get(c.column, c.column)) for c in prompt.constraints
            ),
        )
        labels = [
            replace(each, column=new.get(each.column, each.column)) for each in sentence.labels
        ]
        return replace(sentence, labels=tuple(labels), prompt=prompt)

    table = {new[name]: cells for name, cells in scene.table.items()}
    return replace(scene, table=table, sentences=list(map(renamed, scene.sentences)))
