"""Sheets that an owner typed, with the inconsistencies that people leave in them."""

import calendar

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askwise.database.catalogue import Constraint
from askwise.database.meeting import rows_meeting
from askwise.runtime.task import load

DAYS = list(calendar.day_name)


def amounts(column):
    return [None if number != number else number for number in column.amounts().tolist()]


def cells(column):
    return [column.cell(row) for row in range(len(column.codes))]


def meeting(column, *values, negated=False):
    return column.meets(Constraint(column.name, values, negated)).nonzero()[0].tolist()


@pytest.mark.parametrize(
    ("header", "written", "meant"),
    [
        ("Price", ["£4.50", "99p", "£9.99 each", "£12", "3 for £5"], [4.5, 0.99, 9.99, 12, None]),
        ("Price", ["£450k", "£1.2m", "£325,000", "offers over £90k"], [450e3, 12e5, 325e3, 9e4]),
        ("Price", ["$40/hr", "$55 per hour", "$30", "$25 an hour"], [40, 55, 30, 25]),
        ("Price", ["12 each", "7 each", "9", "30 each"], [12, 7, 9, 30]),
        ("Rent", ["£700 pcm", "£550pcm", "£950 per month", "£150 pw"], [700, 550, 950, None]),
        ("Price", ["was £30 now £22", "£11 or 2 for £20", "£9", "£8 (£12 peak)"], [22, 11, 9, 8]),
        ("Rate per hour", ["£30", "£20 per half hour", "£36", "£28"], [30, None, 36, 28]),
        ("Capacity", ["120", "80 seated / 120 standing", "2 adults + 2 kids"], [120, 80, 4]),
        ("Mileage", ["54000", "61k", "42,000", "approx 80000"], [54e3, 61e3, 42e3, 8e4]),
        ("Year", ["2016", "'14", "2019 (69)", "2015/16"], [2016, 2014, 2019, 2015]),
        ("Engine", ["1.2", "2.0L", "1400cc", "1.6"], [1.2, 2, 1.4, 1.6]),
        ("Doors", ["5", "3dr", "4", "5"], [5, 3, 4, 5]),
        ("Sleeps", ["4", "4+2", "2 + cot", "6-8"], [4, 6, 2, 8]),
        ("Min age", ["5", "16+", "None", "8 (1.2m tall)", "3"], [5, 16, 0, 8, 3]),
        ("Bedrooms", ["2", "Studio", "3BR", "2 + den", "1"], [2, 0, 3, 2, 1]),
        ("Baths", ["1", "2 1/2", "1½", "2"], [1, 2.5, 1.5, 2]),
        ("Duration", ["45 min", "20", "1 hr 15", "an hour", "30 min"], [45, 20, 75, 60, 30]),
        ("Age", ["3 years", "18 months", "5", "approx 4"], [3, 1.5, 5, 4]),
        ("Start time", ["7pm", "noon", "7-9pm", "18:30"], [19, 12, 19, 18.5]),
        ("Time", ["11:30-1pm", "10-12pm", "9-5pm", "7-9pm"], [11.5, 10, 9, 19]),
        ("Thickness", ["1/2 in", "3/8 in", "1 1/4 in", "2 in"], [0.5, 0.375, 1.25, 2]),
        ("Sleeps", ["2/4", "6/8", "2", "4"], [4, 8, 2, 4]),
        ("Storage", ["128 GB", "256 GB", "1 TB", "2 TB", "16"], [128, 256, 1000, 2000, 16]),
        ("Pot size", ["2L", "5 L", "3 litre", "9cm"], [2, 5, 3, None]),
    ],
    ids=str,
)
def test_an_amount_is_searched_as_meant_and_kept_as_typed(column, header, written, meant):
    read = column(*written, name=header)
    assert (read.kind, amounts(read), cells(read)) == ("number", meant, written)


@pytest.mark.parametrize(
    ("header", "written"),
    [
        ("Model", ["500", "208", "3 (Sport)", "2008"]),
        ("Size", ["S", "M", "10 (UK)", "L"]),
        ("Colour temperature", ["2700K", "3000K", "4000K"]),
        ("Storage", ["256GB (SSD)", "256GB (HDD)", "1TB (HDD)"]),
        ("Gold", ["9k", "18k", "14k", "925"]),
        ("Rating", ["4/5", "3/5", "5/5", "2/5"]),
        ("Sizes", ["8, 10, 12", "10, 14", "8, 16", "12", "10, 12, 14", "8"]),
        ("Grade", ["1a", "2b", "3", "4c"]),
    ],
    ids=str,
)
def test_words_with_figures_in_them_stay_words(column, header, written):
    assert column(*written, name=header).kind != "number"


def test_dates_may_be_written_in_several_ways(column):
    starts = column("11 Jan 2027", "12th Jan", "13/1/27", "Dec 30", "2027-02-03", name="Starts")
    first = amounts(starts)[0]
    assert [day - first for day in amounts(starts)] == [0, 1, 2, -12, 23]


def test_sun_alone_is_no_day(column):
    assert set(column("Sun", "Any", "Sun", name="Light").values) == {"Sun", "Any"}


def test_a_qualified_answer_is_that_answer(column):
    written = "Yes", "Y", "Yes (max 2)", "NO!", "No - sorry", "small ones only", "No charge", "No"
    dogs = column(*written, name="Dogs")
    assert (meeting(dogs, "yes"), meeting(dogs, "no")) == ([0, 1, 2], [3, 4, 7])
    assert cells(dogs) == list(written)


@pytest.mark.parametrize(
    ("cell", "days"),
    [
        ("Tues", [1]),
        ("Fridays", [4]),
        ("Sat & Sun", [5, 6]),
        ("Tue/Thu", [1, 3]),
        ("MWF", [0, 2, 4]),
        ("M-F", [0, 1, 2, 3, 4]),
        ("Fri to Mon", [0, 4, 5, 6]),
        ("Weekends", [5, 6]),
        ("Daily", range(7)),
        ("every day except Mon", range(1, 7)),
        ("Sat only", [5]),
        ("Mon, Wed (term time)", [0, 2]),
        ("by arrangement", []),
    ],
)
def test_a_cell_of_days_meets_each_of_them(column, cell, days):
    read = column(cell, "Mon-Sun", "Wednesday", "Thursday", name="Days")
    assert [at for at, day in enumerate(DAYS) if 0 in meeting(read, day)] == list(days)


@given(first=st.integers(0, 11), length=st.integers(1, 10))
def test_a_season_holds_the_months_from_its_first_to_its_last(tmp_path_factory, first, length):
    months = [calendar.month_name[1 + (first + step) % 12] for step in range(length + 1)]
    path = tmp_path_factory.mktemp("season") / "veg.csv"
    path.write_text(f"Type,Season\nroot,{months[0][:3]}-{months[-1][:3]}\nleaf,All year\n")
    season = load(path)[0].columns["Season"]
    assert {month for month in season.values if 0 in meeting(season, month)} == set(months)


@pytest.mark.parametrize(
    ("refused", "safe"),
    [
        ("milk", [0, 2, 3, 5, 6]),
        ("egg", [0, 3, 4, 5]),
        ("nuts", [0, 1, 2, 6]),
        ("almonds", [0, 1, 2, 6]),
        ("gluten", [0, 1, 4, 5, 6]),
    ],
)
def test_an_allergen_is_found_however_it_is_listed(column, refused, safe):
    written = (
        "None", "Egg/milk/soya", "Wheat & egg", "Wheat and almonds", "Milk (may contain nuts)",
        "Nuts", "Free-range egg - nut free",
    )  # fmt: skip
    assert meeting(column(*written, name="Allergens"), refused, negated=True) == safe


@pytest.mark.parametrize("ditto", ['""', "ditto", "same", "〃"])
def test_a_ditto_is_the_cell_above(kayaks, ditto):
    catalogue = kayaks({"Maker": ["Wake", ditto, ditto, "Drift"]})
    assert cells(catalogue.columns["Maker"]) == ["Wake", "Wake", "Wake", "Drift"]


def test_a_row_may_be_called_same(kayaks):
    names = ["Gull", "Same", "Ditto", "Skua"]
    assert cells(kayaks({"Name": names}).columns["Name"]) == names


@pytest.mark.parametrize(
    ("cell", "told"),
    [
        ("Fair (paid Dave £40 for it)", "Fair"),
        ("Fair (lockbox 4471)", "Fair"),
        ("Fair (07700 900123)", "Fair"),
        ("Fair (Mrs Patel)", "Fair"),
        ("Fair - will take 300", "Fair"),
        ("ask Sue", "on request"),
        *((cell, cell) for cell in ("Fair (scratched)", "Fair (paid)", "Fair (wide margin)")),
    ],
)
def test_a_remark_for_colleagues_is_dropped_from_its_cell(kayaks, cell, told):
    catalogue = kayaks({"Condition": ["Good", cell, "Good", "Good"]})
    assert catalogue.row(1)["Condition"] == told


@pytest.mark.parametrize(
    "more",
    [
        {"Qty": [3, "none", "lots", 2]},
        {"Qty": [3, "0 (due Feb)", "10+", "2 (1 damaged)"]},
        {"Qty": [3, "on order", 1, 2]},
        {"Notes": ["", "DO NOT SELL - cracked", "Do not sell to children", ""]},
        {"In stock": ["12 packs", "none - due 20th", "35 m2", "plenty"]},
        {"Stock": [24, "3 (all reserved)", "2 (1 reserved)", "loads"]},
        {"Spots left": [8, "FULL", "no limit", 3]},
        {"Available?": ["Yes", "No - seasonal", "y", "Yes"]},
        {"Tenant": ["", "J. Alvarez", "VACANT", ""]},
        {"Available": ["2027-02-01", "Leased", "2027-03-01", "2027-04-01"]},
        *(
            {"Name": ["Gull", f"Tern{mark}", "Puffin", "Skua"]}
            for mark in (
                " - CANCELLED",
                " \u2013 sold",
                " (on hold)",
                " - held for Sue Barnes",
            )
        ),
    ],
    ids=str,
)
def test_a_row_that_cannot_be_had_is_left_out(kayaks, more):
    catalogue = kayaks(more)
    assert cells(catalogue.columns["Name"]) == ["Gull", "Puffin", "Skua"]
    assert catalogue.unavailable == ("Tern",)


def test_a_mark_counts_under_any_header_that_names_the_rows(read):
    tools = "Mower", "Scarifier (in for repair)", "Saw", "Drill", "Sander", "Chipper"
    rows = [f"{('petrol', 'mains')[at % 2]},{tool}" for at, tool in enumerate(tools)]
    catalogue = read("\n".join(["Fuel,Tool", *rows, ""]))
    assert catalogue.unavailable == ("Scarifier",)


def test_full_marks_a_row_only_in_a_timetable(kayaks):
    names = {"Name": ["Cloud (FULL)", "Cloud (HALF)", "Dune", "Base"]}
    assert (len(kayaks(names)), len(kayaks(names | {"Day": ["Mon", "Tue"] * 2}))) == (4, 3)


@pytest.mark.parametrize(
    "more",
    [
        {"Name": ["Gull (not available in red)", "Tern (sold to over 18s)", "Puffin", "Skua"]},
        {"Available": ["Yes", "On request", "Weekends only", "Yes"]},
        {"Tenant": ["", "Available", "n/a", ""]},
    ],
    ids=str,
)
def test_a_condition_is_no_mark(kayaks, more):
    assert len(kayaks(more)) == 4


@pytest.mark.parametrize("written", [["next day", "same"], ["Next day", "Same"], ["cm", '""']])
def test_a_value_that_looks_like_a_ditto_stays(kayaks, written):
    assert len(kayaks({"Way": written * 2}, shown=["Way"]).columns["Way"].values) == 2


@given(
    st.lists(
        st.lists(
            st.sampled_from(
                [
                    "1",
                    "1,000",
                    "9" * 400,
                    " / ",
                    "k",
                    " 1/2",
                    "Mon",
                    " not ",
                    "(",
                    ")",
                    " years",
                    "Yes",
                    "£",
                    "-",
                    "pm",
                ]
            ),
            min_size=1,
            max_size=30,
        ).map("".join),
        min_size=3,
        max_size=6,
    ),
    st.sampled_from(["Age", "Price", "Sleeps", "Days", "Allergens", "Time"]),
)
def test_any_cells_are_read_or_refused_in_words(tmp_path_factory, written, header):
    rows = "".join(f'{"ab"[at % 2]},"{cell}"\n' for at, cell in enumerate(written))
    (path := tmp_path_factory.mktemp("odd") / "odd.csv").write_text(f"group,{header}\n{rows}")
    try:
        assert len(load(path)[0]) <= len(written)
    except ValueError as error:
        assert "convert" not in str(error)


def test_a_cell_that_takes_in_a_value_meets_a_wish_for_it(kayaks):
    catalogue = kayaks({"Level": ["Beginner", "All levels", "Beginner or expert", "Expert"]})
    rows = rows_meeting(catalogue, Constraint("Level", ("Beginner",)))
    assert rows.tolist() == [True, True, True, False]


def test_a_yes_on_terms_meets_a_wish_for_a_yes(kayaks):
    catalogue = kayaks({"Dogs": ["Yes", "No", "£5 extra", "untested"]})
    rows = rows_meeting(catalogue, Constraint("Dogs", ("yes",)))
    assert rows.tolist() == [True, False, True, False]


def test_several_amounts_in_a_cell_are_each_found(column):
    assert meeting(column("4m", "4m & 5m", "3m", "5m", name="Width"), "5 m") == [1, 3]


def test_row_numbers_stay_unspoken_when_a_row_is_left_out(kayaks):
    catalogue = kayaks({"No.": [1, 2, 3, 4], "Qty": [1, 0, 1, 1]})
    assert list(catalogue.unspoken) == ["No."]


def test_a_short_list_can_be_searched_by_a_kind_that_hardly_repeats(read):
    kinds = "piano piano drums cello flute guitar oboe harp viola tuba horn sax organ banjo"
    rows = [f"Teacher {chr(65 + at)},{kind},{30 + at % 3}" for at, kind in enumerate(kinds.split())]
    catalogue = read("\n".join(["Name,Teaches,Price", *rows, ""]))
    assert catalogue.columns["Teaches"].kind == "category"
