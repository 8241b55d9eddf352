"""Time and memory by the size of the table: to read it, train on it, restock and take a turn.

python benchmarks/tables.py [--read-only]
"""

import csv
import json
import random
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

from askwise.cli._shared import print_table
from askwise.runtime.task import load

T = TypeVar("T")
HEADER = [
    "name",
    "sku",
    "brand",
    "colour",
    "material",
    "size",
    "outdoor",
    "extras",
    "weight",
    "price",
]
SIZES = [(350, 12), (10_000, 40), (100_000, 40), (100_000, 5_000)]  # rows, and values of `brand`


def stock(rows: int, brands: int) -> Iterator[list[object]]:
    """A shop's rows: two columns are unique, two are continuous, and one holds lists."""
    rng = random.Random(0)
    syllables = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
    words = [a + b + c for a in syllables for b in syllables for c in syllables[::5]]
    makers = [word.title() for word in rng.sample(words, brands)]
    for i in range(rows):
        brand, litres = makers[i % brands], rng.choice([5, 10, 20, 30, 45, 60])
        yield [
            f"{brand} {rng.choice(words).title()} {i % 900 + 100}",
            f"{i:07}",
            brand,
            rng.choice(["black", "blue", "green", "grey", "orange", "red", "white", "yellow"]),
            rng.choice(["canvas", "leather", "nylon", "polyester", "wool"]),
            f"{litres} l",
            rng.choice(["yes", "no"]),
            "; ".join(rng.sample(["lock", "wheels", "strap", "cover", "pocket", "charger"], 2)),
            f"{rng.uniform(0.2, 4):.2f} kg",
            round(rng.lognormvariate(4, 0.6) + litres, 2),
        ]


def write(path: Path, rows: Iterator[list[object]]) -> None:
    if path.suffix == ".json":
        path.write_text(json.dumps([dict(zip(HEADER, row, strict=True)) for row in rows]))
    elif path.suffix == ".xlsx":
        from openpyxl import Workbook

        book = Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in (HEADER, *rows):
            sheet.append(row)
        book.save(path)
    else:
        with path.open("w", newline="") as file:
            csv.writer(file).writerow(HEADER)
            csv.writer(file).writerows(rows)


def timed(work: Callable[[], T]) -> tuple[T, float]:
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def peak() -> str:
    unit = 1 if sys.platform == "darwin" else 1024
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6:.0f}"


def read(path: Path) -> list[str]:
    began = time.perf_counter()
    try:
        load(path)
    except ValueError:
        return [f"refused in {time.perf_counter() - began:.2f}", peak()]
    return [f"{time.perf_counter() - began:.2f}", peak()]


def use(path: Path) -> list[str]:
    """Train with no options, restock, and time the turns of callers who answer in words."""
    from askwise.runtime import Agent, Hypothesis, Model
    from askwise.runtime.restock import restock
    from askwise.trainer import train

    model, training = timed(lambda: train(path))
    _, restocking = timed(lambda: restock(model, path).save(path.with_suffix(".askwise")))
    agent, loading = timed(lambda: Agent(Model.load(path.with_suffix(".askwise"))))
    agent.warm()
    rng, turns = random.Random(0), []
    for _ in range(200):
        goal, turn = model.catalogue.row(rng.randrange(len(model.catalogue))), agent.start()
        while not turn.done and not turn.act.rows:
            slot = turn.act.slot or "brand"
            text = goal[slot].split(";")[0] if turn.act.type in ("greet", "ask") else "yes"
            heard = [Hypothesis(text=text, confidence=rng.uniform(0.5, 1))]
            began = time.perf_counter()
            turn = agent.reply(turn.state, heard)
            turns.append(1000 * (time.perf_counter() - began))
    median, worst = statistics.median(turns), statistics.quantiles(turns, n=100)[-1]
    return [*(f"{x:.2f}" for x in (training, restocking, loading, median, worst)), peak()]


def apart(work: Callable[..., T], *arguments: object) -> T:
    """Run in a new process, so that the peak of memory is the work's own."""
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        return pool.submit(work, *arguments).result()


def make(folder: Path, rows: int, brands: int, suffix: str = "csv") -> Path:
    path = folder / f"bags-{rows}-{brands}.{suffix}"
    if not path.exists():
        write(path, stock(rows, brands))
    return path


def main(folder: Path) -> None:
    files = [(*size, "csv") for size in SIZES]
    files += [
        (100_000, 40, "json"),
        (100_000, 40, "xlsx"),
        (10**6, 40, "csv"),
        (1_100_000, 40, "csv"),
    ]
    rows = [
        [f"{size:,}", f"{brands:,}", kind, *apart(read, apart(make, folder, size, brands, kind))]
        for size, brands, kind in files
    ]
    print_table(["Rows", "Brands", "Format", "Read, s", "Peak MB"], rows)
    if "--read-only" not in sys.argv:
        rows = [[f"{n:,}", f"{b:,}", *apart(use, make(folder, n, b))] for n, b in SIZES]
        header = ["Train, s", "Restock, s", "Load, s", "Turn, ms", "99th percentile", "Peak MB"]
        print_table(["Rows", "Brands", *header], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
