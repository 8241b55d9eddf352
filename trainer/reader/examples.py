"""An endless stream of training examples, from all the sources in their shares."""

import dataclasses
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

from askwise.database.catalogue import Catalogue, Column, Role
from askwise.database.inference.columns import understand
from askwise.database.table import Cells
from askwise.runtime.language.understanding.inputs import Inputs, encode
from askwise.runtime.language.understanding.lexicon import Lexicon
from askwise.runtime.language.understanding.prompt import situation
from askwise.runtime.language.understanding.proposer import FEWER_COLUMNS, MOST_COLUMNS, Proposer
from askwise.runtime.language.understanding.reader import sentence
from askwise.runtime.task import Task
from askwise.trainer.reader.callers import invented_scene
from askwise.trainer.reader.exports import exported, with_variants
from askwise.trainer.reader.faqs import read_faq, with_faq
from askwise.trainer.reader.noise import texts_in
from askwise.trainer.reader.scenes import Scene, read_scene
from askwise.trainer.reader.sgd import sgd_scenes
from askwise.trainer.reader.targets import WISHES, Labeller, NotProposedError, Targets
from askwise.trainer.reader.titles import titled
from askwise.trainer.reader.variation import spoken, varied

SHARES = {"sgd": 0.22, "written": 0.33, "shops": 0.33, "invented": 0.12}
TITLED_SHARE = 0.25  # of the written scenes have columns moved into their names
FAQ_SHARE = 0.25  # of the scenes that are not from the corpus
STALE_SHARE = 0.08  # of sentences are read as if every date in the table had passed
COLUMN_LIMITS = (MOST_COLUMNS, MOST_COLUMNS, 7, 5, FEWER_COLUMNS)  # fewer make training quicker
SENTENCES = 120  # drawn from a scene at a time


class TrainingExample(NamedTuple):
    inputs: Inputs
    targets: Targets
    weight: float = 1  # how many examples it stands for


class Sources:
    def __init__(self, sgd_folder: Path) -> None:
        self._sgd = sgd_scenes(sgd_folder)
        # Larger services get more turns, but not in proportion: variety matters more.
        self._sgd_weights = [len(scene.sentences) ** 0.7 for scene in self._sgd]
        self._written = [read_scene(text) for text in texts_in("sentences")]
        self._shops = [with_variants(read_scene(text)) for text in texts_in("shops")]
        first_columns = (next(iter(shop.table.values())) for shop in self._shops)
        self._titles = sorted(set().union(*first_columns))
        self._faqs = [read_faq(text) for text in texts_in("faqs")]

    def training(self, rng: Random) -> Iterator[TrainingExample]:
        while True:
            source = rng.choices(list(SHARES), list(SHARES.values()))[0]
            if source == "sgd":
                scene = varied(rng.choices(self._sgd, self._sgd_weights)[0], SENTENCES, rng)
            elif source == "written":
                scene = varied(rng.choice(self._written), SENTENCES, rng)
                if rng.random() < TITLED_SHARE:
                    scene = exported(titled(scene, rng), self._titles, rng)
            elif source == "shops":
                scene = varied(exported(rng.choice(self._shops), self._titles, rng), SENTENCES, rng)
            else:
                scene = invented_scene(rng)
            if source != "sgd" and scene.sentences and rng.random() < FAQ_SHARE:
                scene = with_faq(scene, rng.choice(self._faqs), rng)
            scene.sentences = [spoken(each, rng) for each in scene.sentences]
            yield from examples_of(scene, COLUMN_LIMITS, rng)

    def held_out(self) -> list[TrainingExample]:
        """Sentences about tables that training never sees, for calibration."""
        scenes, rng = [read_scene(text) for text in texts_in("held_out/sentences")], Random(0)
        scenes += [with_faq(scenes[0], read_faq(text), rng) for text in texts_in("held_out/faqs")]
        shops = [with_variants(read_scene(text)) for text in texts_in("held_out/shops")]
        scenes += [exported(shop, self._titles, rng) for shop in shops]
        return [each for scene in scenes for each in examples_of(scene, [MOST_COLUMNS], rng)]


def catalogue_of(scene: Scene) -> tuple[Catalogue, Task]:
    """A scene's columns as askwise reads them. None is withheld, as a real table's might be."""
    labels = [label for each in scene.sentences for label in each.labels]
    wished = {label.column for label in labels if label.use in WISHES}
    columns: dict[str, Column] = {}
    for name, cells in scene.table.items():
        column = understand(name, Cells.each(cells), ".")
        role: Role = "answer" if column.kind == "text" and name not in wished else "filter"
        distinct = not columns and len(column.values) == len(cells) and column.kind != "number"
        role = "name" if distinct or name.endswith(("name", "title")) else role
        columns[name] = dataclasses.replace(column, role=role)
    options = tuple(name for name in scene.options if name in columns)
    return Catalogue(columns, scene.noun, options=options), scene.task


def examples_of(
    scene: Scene, column_limits: Sequence[int], rng: Random
) -> Iterator[TrainingExample]:
    catalogue, task = catalogue_of(scene)
    proposer = Proposer(catalogue, task, Lexicon(catalogue, task))
    for each in scene.sentences:
        if words := sentence(each.text, each.prompt):
            limit = rng.choice(column_limits)
            candidates = proposer.propose(words, each.prompt, scene.today, limit)
            if rng.random() < STALE_SHARE:
                for candidate in (c for c in candidates if "past" in c.features):
                    candidate.features["past"] = 1
            try:
                targets = Labeller(catalogue, each, words, candidates).targets
            except NotProposedError:
                continue
            yield TrainingExample(encode(words, candidates, situation(each.prompt)), targets)
