"""The built-in shop: 350 computers, generated from a seed. The makers and chips are real ones;
the configurations and prices are made up."""

import random
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from askwise.database.readers.formats import read_database
from askwise.database.readers.source import Source

TASK = Path(__file__).with_name("computers.toml")
HEADER = (
    "name", "pc_mac", "processor_type", "processor_speed", "ram_size", "hdd_size", "brand", "price"
)  # fmt: skip


class Chip(NamedTuple):
    tier: int  # 0 to 3, from entry level to workstation
    notebook: tuple[float, ...]  # its speeds in GHz, in each kind of machine
    desktop: tuple[float, ...]


class Line(NamedTuple):
    brand: str
    name: str
    tiers: range
    share: int  # of the stock, against the other lines
    price: int  # in dollars, before the parts


PC_CHIPS = {
    "Core i3": Chip(0, (1.8, 2.0), (3.2, 3.5)),
    "Ryzen 3": Chip(0, (2.0, 2.4), (3.5, 3.8)),
    "Core i5": Chip(1, (1.8, 2.0, 2.4), (2.8, 3.2, 3.5)),
    "Ryzen 5": Chip(1, (2.4, 2.8, 3.2), (3.5, 3.8)),
    "Core i7": Chip(2, (2.0, 2.4, 2.8), (3.2, 3.5)),
    "Ryzen 7": Chip(2, (2.8, 3.2), (3.8, 4.0)),
    "Core i9": Chip(3, (2.4, 2.8), (3.2, 3.5)),
    "Ryzen 9": Chip(3, (3.2, 4.0), (4.0, 4.4)),
}
MAC_CHIPS = {
    "M2": Chip(1, (3.5,), (3.5,)),
    "M3": Chip(1, (4.0,), (4.0,)),
    "M4": Chip(2, (4.4,), (4.4,)),
    "M4 Max": Chip(3, (4.4,), (4.4,)),
}
MEMORY = ((4, 8, 8, 16), (8, 16, 16, 32), (16, 16, 32, 32, 64), (32, 64, 64, 128))  # GB, by tier
DISKS = ((128, 256, 256, 512), (256, 512, 512, 1000), (512, 1000, 1000, 2000), (1000, 2000, 4000))
LINES = {
    "notebooks": (
        Line("Lenovo", "IdeaPad", range(3), 6, 220),
        Line("Lenovo", "ThinkPad", range(1, 4), 6, 560),
        Line("HP", "Pavilion", range(3), 6, 240),
        Line("HP", "EliteBook", range(1, 4), 4, 580),
        Line("Dell", "Inspiron", range(3), 6, 240),
        Line("Dell", "Latitude", range(1, 4), 5, 560),
        Line("Apple", "MacBook Air", range(1, 3), 4, 620),
        Line("Apple", "MacBook Pro", range(2, 4), 4, 950),
        Line("Asus", "Vivobook", range(2), 3, 190),
        Line("Asus", "Zenbook", range(1, 4), 3, 480),
        Line("Acer", "Aspire", range(2), 3, 160),
        Line("Acer", "Swift", range(1, 3), 2, 380),
        Line("MSI", "Katana", range(2, 4), 3, 540),
        Line("Samsung", "Galaxy Book", range(1, 3), 2, 500),
    ),
    "desktops": (
        Line("Lenovo", "ThinkCentre", range(3), 6, 260),
        Line("Lenovo", "Legion", range(2, 4), 3, 640),
        Line("HP", "ProDesk", range(3), 6, 250),
        Line("HP", "Omen", range(2, 4), 3, 660),
        Line("Dell", "OptiPlex", range(3), 7, 270),
        Line("Dell", "Alienware", range(2, 4), 3, 820),
        Line("Apple", "Mac mini", range(1, 3), 2, 240),
        Line("Apple", "iMac", range(1, 3), 2, 880),
        Line("Apple", "Mac Studio", range(3, 4), 2, 900),
        Line("Asus", "ExpertCenter", range(3), 3, 220),
        Line("Acer", "Veriton", range(2), 3, 190),
        Line("MSI", "Aegis", range(2, 4), 3, 600),
    ),
}
STOCK = {"notebooks": 210, "desktops": 140}


def read_computers() -> Source:
    """The stock, read as any user's database is."""
    with closing(sqlite3.connect(":memory:")) as db:
        write_computers(db)
        return read_database(db)


def write_computers(db: sqlite3.Connection, seed: int = 0) -> None:
    """Create the tables `notebooks` and `desktops`."""
    rng = random.Random(seed)
    for table, count in STOCK.items():
        rows: dict[tuple[str, ...], tuple[str, ...]] = {}
        made: Counter[Line] = Counter()
        while len(rows) < count:
            (line,) = rng.choices(LINES[table], [line.share for line in LINES[table]])
            *parts, price = _configure(line, table, rng)
            if (key := (line.name, *parts)) not in rows:
                made[line] += 1
                rows[key] = (f"{line.brand} {line.name} {100 + 10 * made[line]}", *parts, price)
        with db:
            db.execute(f"create table {table} ({', '.join(f'{name} text' for name in HEADER)})")
            db.executemany(f"insert into {table} values (?, ?, ?, ?, ?, ?, ?, ?)", rows.values())


def _configure(line: Line, table: str, rng: random.Random) -> tuple[str, ...]:
    """One machine of a line. Better chips come with more of everything, and price follows."""
    mac = line.brand == "Apple"
    chips = MAC_CHIPS if mac else PC_CHIPS
    name, chip = rng.choice([item for item in chips.items() if item[1].tier in line.tiers])
    speed = rng.choice(chip.notebook if table == "notebooks" else chip.desktop)
    memory, disk = rng.choice(MEMORY[chip.tier]), rng.choice(DISKS[chip.tier])
    parts = (60, 150, 290, 520)[chip.tier] + 15 * speed + (1 + mac) * (5 * memory + disk / 10)
    price = round((line.price + parts) * rng.uniform(0.95, 1.05), -1) - 1
    return (
        "Mac" if mac else "PC",
        name,
        f"{speed} GHz",
        f"{memory} GB",
        f"{disk} GB" if disk < 1000 else f"{disk // 1000} TB",
        line.brand,
        f"${price:,.0f}",
    )
