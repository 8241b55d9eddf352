"""The same sentences about a web shop's export, where a row's title holds what columns would."""

from random import Random

from msgspec.structs import replace

from askwise.trainer.reader.scenes import Scene, Sentence

_EXTRAS = ("", "", "", "2 Pack", "x12", "(New)", "- Large", "500ml", "Set of 4", "Ref 20/45")


def titled(scene: Scene, rng: Random) -> Scene:
    """Some columns of words are moved into the names. Sentences that no longer fit are dropped."""
    name, *others = scene.table
    labels = [label for each in scene.sentences for label in each.labels]
    wished = {label.column for label in labels if label.use == "want"}
    worded = [each for each in others if each in wished and _holds_words(scene.table[each])]
    if not worded or len(set(scene.table[name])) < len(scene.table[name]):
        return scene
    moved = rng.sample(worded, min(len(worded), rng.randint(1, 4)))
    titles = []
    for first, *parts in zip(*(scene.table[each] for each in (name, *moved)), strict=True):
        rng.shuffle(parts)
        titles.append(" ".join([first, *map(str.title, parts), rng.choice(_EXTRAS)]).strip())
    table = {name: titles} | {each: scene.table[each] for each in others if each not in moved}
    sentences = [_about_titles(each, name, moved) for each in scene.sentences]
    return replace(scene, table=table, sentences=[each for each in sentences if each])


def _holds_words(cells: list[str]) -> bool:
    plain = all(cell.replace(" ", "").isalpha() and len(cell) > 2 for cell in cells)
    return plain and len(set(cells)) > 2 and "yes" not in cells


def _about_titles(sentence: Sentence, name: str, moved: list[str]) -> Sentence | None:
    if sentence.prompt.rows or sentence.prompt.slot in (name, *moved):
        return None
    labels = []
    for label in sentence.labels:
        if label.column in moved:
            if (
                label.use not in ("want", "refuse")
                or label.value.lower() not in sentence.text.lower()
            ):
                return None
            label = replace(label, column=name)
        elif label.column == name:
            return None
        labels.append(label)
    return replace(sentence, labels=tuple(labels))
