"""The same sentences about a table that is as long and untidy as a web shop's export.

There, a wished word may be filed under a tag or a kind, and any other word of the sentence may
happen to be in some product's title.
"""

from collections.abc import Sequence
from random import Random

from msgspec.structs import replace

from askwise.database.catalogue import Row
from askwise.database.inference.labels import plural, singular
from askwise.runtime.language.words import split
from askwise.trainer.reader.invented import Field, recipes
from askwise.trainer.reader.scenes import Scene, rows_of, table_of

STRANGERS = (0, 40, 80, 200)  # rows that are added from other shops
STRAY_FILLED = 0.15  # of the rows, in a column that only a few products have
_LOOSE_TAGS = ("Sale", "New", "Best Seller", "Gift", "Home", "Featured", "For Her", "Summer")
_STRAY_OPTIONS = ("length", "weight", "material", "gender_wear", "width", "condition")


def exported(scene: Scene, titles: Sequence[str], rng: Random) -> Scene:
    """`titles` are other shops'. The scene's first column holds its own."""
    name = next(iter(scene.table))
    labels = [label for each in scene.sentences for label in each.labels]
    wished = _words(" ".join(label.value for label in labels))
    phrases = sorted({label.value for label in labels if label.column == name and label.value})

    rows = rows_of(scene.table)
    strangers = rng.sample(titles, rng.choice(STRANGERS))
    rows += [rng.choice(rows) | {name: each} for each in strangers if not wished & _words(each)]
    if rng.random() < 0.5:
        tags = rng.sample(phrases, len(phrases) // 2)
        rows = [row | {"tags": _tags(row[name], tags, rng)} for row in rows]
    if rng.random() < 0.4:
        kinds = rng.sample(phrases, len(phrases) // 3)
        rows = [row | {"product type": _kind(row[name], kinds)} for row in rows]
    for key in rng.sample(_STRAY_OPTIONS, rng.choice([0, 1, 2])):
        field = Field(recipes().columns[key], scene.today, rng)
        for row, cell in zip(rows, field.cells(len(rows)), strict=True):
            row.setdefault(field.header, cell if rng.random() < STRAY_FILLED else "")
    return replace(scene, table=table_of(rows))


def with_variants(scene: Scene) -> Scene:
    """A row that lists several colours or sizes becomes a row for each, as it does in an export."""
    _, *others = scene.table
    options = tuple(name for name in others if any(", " in cell for cell in scene.table[name]))

    def variants(row: Row) -> list[Row]:
        listed = {name: row[name].split(", ") for name in options}
        count = max(map(len, listed.values()), default=1)
        return [
            row | {n: each[at % len(each)] for n, each in listed.items()} for at in range(count)
        ]

    rows = [variant for row in rows_of(scene.table) for variant in variants(row)]
    sentences = [
        replace(
            each,
            prompt=replace(each.prompt, rows=tuple(variants(row)[0] for row in each.prompt.rows)),
        )
        for each in scene.sentences
    ]
    return replace(scene, table=table_of(rows), sentences=sentences, options=options)


def _tags(title: str, phrases: Sequence[str], rng: Random) -> str:
    fitting = [each.title() for each in _held(title, phrases) if rng.random() < 0.8]
    return ", ".join([*fitting, *rng.sample(_LOOSE_TAGS, rng.choice([0, 1, 2]))])


def _kind(title: str, phrases: Sequence[str]) -> str:
    return "".join(plural(singular(each)).title() for each in _held(title, phrases)[:1])


def _held(title: str, phrases: Sequence[str]) -> list[str]:
    own = _words(title)
    return [each for each in phrases if _words(each) <= own]


def _words(text: str) -> set[str]:
    return set(map(singular, split(text)))
