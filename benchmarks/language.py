"""How long the language takes to build, to parse a sentence and to word a prompt."""

import random
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path

from askwise.database.catalogue import Constraint
from askwise.runtime.dialogue.acts import SystemAct
from askwise.runtime.language import Language
from askwise.runtime.task import load

SENTENCES = (
    "yes",
    "a Dell please",
    "no, I said HP",
    "um, I don't want to spend more than fifteen hundred dollars",
    "I'm looking for a Dell notebook with at least sixteen gigs of memory",
)
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def micros(job: Callable[[], object], repeat: int = 300) -> str:
    best = min(timeit.repeat(job, timer=time.process_time, number=10, repeat=repeat))
    return f"{best / 10 * 1e6:,.1f} µs"


def large_table(folder: Path, rows: int, values: int) -> Path:
    rng = random.Random(0)
    words = list({"".join(rng.choices(SYLLABLES, k=4)).title(): None for _ in range(2 * values)})
    lines = (
        f"{rng.choice(words)} {rng.choice(words)} {row % 900},{words[row % values]},${row % 999}"
        for row in range(rows)
    )
    path = folder / "parts.csv"
    path.write_text("\n".join(["name,maker,price", *lines]))
    return path


def main() -> None:
    catalogue, task = load()
    language, ask = Language(catalogue, task), SystemAct("ask", "brand")
    print("| Job | Time |\n|---|---|")
    for text in SENTENCES:
        long = text.ljust(101)  # so that the parser does not remember it
        print(f'| Parse "{text}" | {micros(lambda long=long: language.parse(long, ask))} |')
    for times in (10, 100, 1000):
        text = ", ".join([SENTENCES[-1]] * times)
        took = micros(lambda text=text: language.parse(text, ask), 2000 // times)
        print(f"| Parse the last {times:,} times over | {took} |")
    echo = SystemAct("ask", "ram_size", echo=(Constraint("brand", ("Dell",)),))
    offer = SystemAct("present", rows=tuple(map(catalogue.row, range(3))), matches=12)
    print(f"| Say a question with an echo | {micros(lambda: language.say(echo))} |")
    print(f"| Say an offer of three rows | {micros(lambda: language.say(offer))} |")

    print("\n| Table | Build | Write the grammar | Grammar | Parse a name |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        large = load(large_table(Path(folder), 100_000, 5_000), ["maker"])
    for title, table in {
        "Built in": (catalogue, task),
        "100,000 names, 5,000 makers": large,
    }.items():
        start = time.process_time()
        language = Language(*table)
        built = time.process_time()
        size = len(language.grammar())
        written = time.process_time()
        text = f"how much is the {table[0].row(7)['name']}"
        took = micros(lambda language=language, text=text: language.parse(text))
        times = f"{built - start:.2f} s | {written - built:.2f} s"
        print(f"| {title} | {times} | {size / 1e6:.2f} MB | {took} |")


if __name__ == "__main__":
    main()
