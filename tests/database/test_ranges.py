"""Cells that hold a range, and columns that are a minimum or a capacity."""

import pytest
import sqlite_utils

from askwise.database.catalogue import Constraint
from askwise.database.storage import load_catalogue, save_catalogue


def suited(column, number):
    """The rows that suit one number, which may come as a pair of bounds or as a value."""
    rows = column.meets(Constraint(column.name, low=number, high=number)).tolist()
    assert rows == column.meets(Constraint(column.name, (column.spell(number),))).tolist()
    return rows


@pytest.mark.parametrize(
    ("name", "rows"),
    [("minimum_nights", [1, 1, 0]), ("Min age", [1, 1, 0]), ("Sleeps", [0, 1, 1]),
     ("max_guests", [0, 1, 1]), ("Capacity", [0, 1, 1]), ("Bedrooms", [0, 1, 0]),
     ("Duration (min)", [0, 1, 0]), ("Battery capacity", [0, 1, 0])],
)  # fmt: skip
def test_a_number_suits_a_lower_minimum_and_a_greater_capacity(column, name, rows):
    assert suited(column(2, 3, 6, name=name), 3) == rows


def test_what_is_available_from_a_day_suits_any_later_one(column):
    days = column("2027-03-01", "2027-05-01", name="Available from")
    assert suited(days, days.number("2027-04-10")) == [1, 0]


@pytest.mark.parametrize(
    ("cells", "number", "rows"),
    [
        (["2-4", "3 to 6", "5+", "4", "up to 3"], 4, [1, 1, 0, 1, 0]),
        (["6-18 months", "1\u20132 years", "3 years and up"], 15, [1, 1, 0]),
        (["$10-$20", "$25 - $40"], 30, [0, 1]),
        (["2027-03-01 to 2027-03-07", "2027-03-08 to 2027-03-14"], 740045, [1, 0]),
    ],
)
def test_a_number_suits_the_ranges_that_hold_it(column, cells, number, rows):
    ranges = column(*cells)
    assert (ranges.sense, suited(ranges, number)) == ("range", rows)
    assert [ranges.cell(row) for row in range(len(cells))] == cells


def test_a_bound_meets_the_ranges_that_it_overlaps(column):
    players = column("2-4", "3-6", "8+")
    assert players.meets(Constraint("size", low=5)).tolist() == [0, 1, 1]
    assert players.meets(Constraint("size", high=3, strict_high=True)).tolist() == [1, 0, 0]
    assert players.meets(Constraint("size", ("2-4",))).tolist() == [1, 0, 0]


@pytest.mark.parametrize("cells", [["2023-24", "2024-25"], ["10W-40", "5W-30"], ["F-150", "A+"]])
def test_what_only_looks_like_a_range_is_not_one(column, cells):
    assert column(*cells).sense == "exact"


def test_ranges_are_stored(read):
    before = read("players,sleeps\n2-4,2\n5+,6\n")
    save_catalogue(before, db := sqlite_utils.Database(memory=True))
    after = load_catalogue(db).columns
    assert (suited(after["players"], 90), suited(after["sleeps"], 4)) == ([0, 1], [0, 1])
