"""How many labelled sentences about a table give exactly their acts.

    python benchmarks/sentences.py FILE... [--misses]

Each file is a scene in the notation of docs/language.md. In place of its own rows, it may name a
table or a task file: `[table shop.csv]`, from the file's folder. No name means the computers.
"""

import sys
from collections import Counter
from datetime import datetime, time
from pathlib import Path

from askwise.runtime.dialogue.acts import Hypothesis
from askwise.runtime.language import Language
from askwise.runtime.task import load
from askwise.trainer.reader.examples import catalogue_of
from askwise.trainer.reader.judging import by_names, heard, meant
from askwise.trainer.reader.scenes import TODAY, read_scene, read_sections, read_sentences

SURE = 0.85  # the certainty from which an act is not confirmed
CHANGING = ("inform", "deny", "dontcare", "prefer", "select", "restart", "operator", "bye", "faq")


def measure(path: Path, show: bool) -> Counter:
    (title, lines), *sections = read_sections(text := path.read_text("utf-8"))
    table = title.removeprefix("table").strip()
    catalogue, task = (
        catalogue_of(read_scene(text)) if lines else load(table and path.parent / table)
    )
    language, counts = Language(catalogue, task), Counter()
    rows = [catalogue.row(row) for row in range(3)]
    for sentence in (each for section in sections for each in read_sentences(*section, rows)):
        prompt = sentence.prompt
        if not {prompt.slot, *(label.column for label in sentence.labels)} <= {None, "", *rows[0]}:
            counts["skipped"] += 1  # it is about a column that askwise withholds
            continue
        top = language.read(
            [Hypothesis(text=sentence.text)], prompt, datetime.combine(TODAY, time())
        )[0]
        expected = by_names(catalogue, meant(catalogue, sentence), narrowing=True)
        got = by_names(catalogue, heard(catalogue, prompt, top.acts), narrowing=False)
        chances = zip(top.acts, top.certainty or [1] * len(top.acts), strict=True)
        sure = [act for act, chance in chances if chance >= SURE and act.type in CHANGING]
        silent = not by_names(catalogue, heard(catalogue, prompt, sure), False) <= expected
        counts.update(sentences=1, right=got == expected, silent=silent)
        if show and got != expected:
            difference = f"lacks {expected - got or ''}, adds {got - expected or ''}"
            print(f"{'!' * silent:2}{prompt.type}: {sentence.text} | {difference} {top.certainty}")
    return counts


def report(name: str, counts: Counter) -> None:
    count = counts["sentences"]
    shares = f"{counts['right'] / count:.1%} right, {counts['silent'] / count:.1%} silently wrong"
    print(f"{name}: {count} sentences, {shares}; {counts['skipped']} skipped")


if __name__ == "__main__":
    total = Counter()
    for path in (Path(name) for name in sys.argv[1:] if name != "--misses"):
        report(path.name, counts := measure(path, "--misses" in sys.argv))
        total.update(counts)
    report("All", total)
