import subprocess
import sys

import pytest
import sqlite_utils
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from askwise.database.catalogue import Constraint
from askwise.database.storage import load_catalogue, save_catalogue
from askwise.runtime.task import load

reuses_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture(scope="module")
def computers():
    return load()[0].columns


@pytest.mark.parametrize(
    ("text", "value"),
    [("1tb", "1 TB"), ("1000 GB", "1 TB"), ("1024 gigs", "1 TB"), ("0.5 TB", "512 GB"),
     ("256", "256 GB"), ("500 GB", None), ("1 GHz", None), ("lots", None), ("", None)],
)  # fmt: skip
def test_find_knows_units(computers, text, value):
    assert computers["hdd_size"].find(text) == value


def test_numbers_are_spelled_in_the_columns_style(computers):
    assert [computers["hdd_size"].spell(n) for n in (1000, 300, 1500)] == [
        "1 TB",
        "300 GB",
        "1.5 TB",
    ]
    assert computers["price"].spell(1000) == "$1,000"


@given(st.sampled_from(["price", "hdd_size", "processor_speed"]), st.integers(1, 10**7))
def test_a_spelled_number_reads_back(computers, name, hundredths):
    assert computers[name].number(computers[name].spell(hundredths / 100)) == hundredths / 100


@pytest.mark.parametrize(
    ("constraint", "text"),
    [
        (Constraint("brand"), "any"),
        (Constraint("brand", ("Dell", "HP")), "Dell or HP"),
        (Constraint("brand", ("Apple",), negated=True), "not Apple"),
        (Constraint("ram_size", low=16), "at least 16 GB"),
        (Constraint("price", high=800, strict_high=True), "under $800"),
    ],
)
def test_describe(computers, constraint, text):
    assert computers[constraint.column].describe(constraint) == text


def test_an_empty_cell_meets_nothing_and_a_list_meets_by_any_item(column):
    extras = column("wifi; pool", "pool", "", "gym")
    assert extras.meets(Constraint("size", ("pool",))).tolist() == [1, 1, 0, 0]
    assert extras.meets(Constraint("size", ("wifi",), negated=True)).tolist() == [0, 1, 0, 1]
    assert extras.meets(Constraint("size")).all()


def test_a_word_among_numbers_meets_no_bound(column):
    cylinders = column("4", "rotary", "8", "")
    assert cylinders.meets(Constraint("size", low=4)).tolist() == [1, 0, 1, 0]
    assert cylinders.meets(Constraint("size", ("rotary",))).tolist() == [0, 1, 0, 0]


@reuses_files
@given(
    st.lists(st.integers(-500, 5000) | st.just(7), min_size=3, max_size=60),
    st.integers(-500, 5000) | st.just(7),
    st.booleans(),
)
def test_bounds_are_exact_and_options_part_the_rows(column, numbers, bound, strict):
    numbers = [*numbers, 2, 3]
    size = column(*numbers)
    met = size.meets(Constraint("size", high=bound, strict_high=strict))
    assert met.tolist() == [n < bound if strict else n <= bound for n in numbers]
    options, codes = size.options()
    assert set(codes) == set(range(len(options))) != {0}
    for index, option in enumerate(options):
        assert (size.meets(option) == (codes == index)).all()


def test_a_stored_catalogue_is_the_same_and_readable(read):
    before = read('"a ""b""; drop",tags,size\nx,p; q,1 kg\nX,q,\ny,,500 g\n')
    db = sqlite_utils.Database(memory=True)
    save_catalogue(before, db)
    after = load_catalogue(db)
    rows = [before.row(index) for index in range(3)]
    assert [after.row(index) for index in range(3)] == rows
    assert [{k: v or "" for k, v in row.items()} for row in db["catalogue"].rows] == rows
    assert after.columns["tags"].meets(Constraint("tags", ("q",))).tolist() == [1, 1, 0]
    assert after.columns["size"].find("0.5 kg") == "500 g"


def test_a_catalogue_stored_without_its_facts_has_a_price_and_keys(read):
    before = read("name,color,price\nGull,red,5\nTern,blue,7\n")
    save_catalogue(before, db := sqlite_utils.Database(memory=True))
    db["catalogue_facts"].drop()
    after = load_catalogue(db)
    assert (after.price, after.locate(before.key(1)), after.identifiers(1)) == ("price", 1, {})
    for name, column in before.columns.items():
        assert after.columns[name].interest == column.interest


def test_the_built_in_task_needs_no_spreadsheet_library():
    code = "import sys, askwise.runtime.task as t; t.load(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"openpyxl", "python_calamine", "chardet"} & set(modules)
