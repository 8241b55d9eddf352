"""Options and output that several commands share."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import click

FILE = click.Path(dir_okay=False, path_type=Path)
SOURCE = click.Path(exists=True, path_type=Path)  # of dialogues: a file or a folder
NARROWEST = 16  # characters that a column of a table needs to be readable

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
slots_option = click.option(
    "--slots",
    metavar="A,B",
    callback=lambda _ctx, _param, text: text and [name.strip() for name in text.split(",")],
    help="The columns to ask about.",
)
recognizer_option = click.option(
    "--recognizer",
    metavar="FILE",
    help="A file from `askwise calibrate`, a task file's [recognizer] section, or a preset: wide,"
    " phone, paper or perfect.",
)


def print_json(result: dict[str, Any]) -> None:
    click.echo(json.dumps(result))


def print_table(
    header: Sequence[str],
    rows: Iterable[Iterable[object]],
    title: str = "",
    unbroken: Iterable[str] = (),
) -> None:
    """Print a table whose cells stay text: no markup in them is obeyed.

    The first column is wide enough for each of `unbroken`, even if the table outgrows the screen.
    """
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table

    table = Table(*header, title=title or None, title_justify="left", box=box.SIMPLE_HEAD)
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*map(str, row))
    console = Console(markup=False, highlight=False, emoji=False)
    if widest := max(map(cell_len, unbroken), default=0):
        table.columns[0].width = max(widest, NARROWEST)
        console.width = max(console.width, widest + NARROWEST * (len(header) - 1))
    console.print(table)


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float], None]]:
    """Show a bar on standard error. Yields a function that takes the share done, 0 to 1."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bars:
        bar = bars.add_task(title, total=1)
        yield lambda share: bars.update(bar, completed=share)


def builtin_model() -> Path:
    """The model of the built-in computers, trained on first use and kept in the user's cache."""
    from importlib.resources import files
    from zlib import crc32

    from askwise.runtime.cache import cache_folder

    folder = cache_folder()
    if folder is None:
        raise ValueError("no folder can be written for the built-in model; set XDG_CACHE_HOME")
    database, learners = files("askwise.database"), files("askwise.trainer.learners")
    sources = database / "computers.py", database / "computers.toml", learners / "primer.npz"
    edition = crc32(b"".join(source.read_bytes() for source in sources))
    path = folder / f"computers-{edition:08x}.askwise"
    if not _is_intact(path):
        from askwise.trainer import train

        path.unlink(missing_ok=True)
        click.echo("Training the built-in model, which takes about a minute, once.", err=True)
        with progress_bar("Training") as progress:
            train(progress=progress).save(path)
    return path


def _is_intact(database: Path) -> bool:
    import sqlite3

    if not database.exists() or not database.stat().st_size:
        return False
    try:
        with closing(sqlite3.connect(database)) as db:
            return db.execute("pragma quick_check").fetchall() == [("ok",)]
    except sqlite3.Error:
        return False


def simulation_options(command: Callable[..., None]) -> Callable[..., None]:
    """The options of every command that simulates dialogues."""
    count = click.IntRange(min=1)
    for option in (
        click.option("--cluster", metavar="ADDRESS", help="Run on this Dask scheduler's workers."),
        click.option(
            "--jobs",
            type=click.IntRange(1, 1024),
            help="How many threads to use.  [default: one for each core]",
        ),
        click.option(
            "--callers",
            type=FILE,
            help="Callers learned by `askwise corpus fit`, or a task file's [caller] section.",
        ),
        recognizer_option,
        click.option("--dialogues", type=count, help="How many dialogues to simulate."),
        click.option(
            "--seed", type=click.IntRange(0, 2**63 - 1), default=0, help="The random seed."
        ),
    ):
        command = option(command)
    return command
