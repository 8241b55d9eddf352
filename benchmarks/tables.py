"""Time and memory by the size of the table: to read it, train on it, restock and take a turn.

python benchmarks/tables.py [--read-only] [--beside PYTHON]

Times are processor time. `--beside` also reads each file with another installation's Python.
"""

import csv
import json
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

from askwise.cli._shared import print_table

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
READ = """
import contextlib, resource, sys, time
from askwise.runtime.task import load
began = time.process_time()
with contextlib.suppress(ValueError):  # the largest file is over the limit
    load(sys.argv[1])
print(time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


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
    began = time.process_time()
    return work(), time.process_time() - began


def megabytes(peak: float) -> float:
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def read(path: Path, python: str) -> tuple[float, float]:
    """The seconds and the peak megabytes to read a file, in a new process of that Python."""
    printed = subprocess.check_output([python, "-c", READ, path], cwd=path.parent, text=True)
    seconds, peak = map(float, printed.split())
    return seconds, megabytes(peak)


def reading(path: Path, pythons: list[str], repeats: int) -> list[str]:
    """The best of several readings by each Python, taken in turn."""
    runs = [[read(path, python) for python in pythons] for _ in range(repeats)]
    best = [min(each) for each in zip(*runs, strict=True)]
    return [text for seconds, peak in best for text in (f"{seconds:.2f}", f"{peak:.0f}")]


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
            began = time.process_time()
            turn = agent.reply(turn.state, heard)
            turns.append(1000 * (time.process_time() - began))
    median, worst = statistics.median(turns), statistics.quantiles(turns, n=100)[-1]
    peak = megabytes(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    return [*(f"{x:.2f}" for x in (training, restocking, loading, median, worst)), f"{peak:.0f}"]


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
    pythons = [sys.executable]
    if "--beside" in sys.argv:
        pythons.append(sys.argv[sys.argv.index("--beside") + 1])
    rows = []
    for size, brands, kind in files:
        path = apart(make, folder, size, brands, kind)
        rows.append(
            [f"{size:,}", f"{brands:,}", kind, *reading(path, pythons, 3 if size < 10**6 else 1)]
        )
    measures = ["Read, s", "Peak MB", "Beside, s", "Peak MB"][: 2 * len(pythons)]
    print_table(["Rows", "Brands", "Format", *measures], rows)
    if "--read-only" not in sys.argv:
        rows = [[f"{n:,}", f"{b:,}", *apart(use, make(folder, n, b))] for n, b in SIZES]
        header = ["Train, s", "Restock, s", "Load, s", "Turn, ms", "99th percentile", "Peak MB"]
        print_table(["Rows", "Brands", *header], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
