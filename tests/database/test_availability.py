"""Which rows are offered."""

import pytest


def names(catalogue):
    return [catalogue.row(row)["Name"] for row in range(len(catalogue))]


@pytest.mark.parametrize(
    "more",
    [
        {"Status": ["Available", "SOLD", "Low stock", ""]},
        {"Status": ["", "Under offer", "", ""]},
        {"listing_status": ["active", "withdrawn", "active", "active"]},
        {"Availability": ["In stock", "Not available", "Pre-order", "Available soon"]},
        {"State": ["active", "inactive", "active", "active"]},
        {"Booking status": ["Available", "Full", "Available", "Available"]},
        {"Zork": ["", "Sold out", "", ""]},
        {"Active": [1, 0, 1, 1]},
        {"In stock?": ["Y", "N", "Y", "Y"]},
        {"Available": ["x", "", "x", "x"]},
        {"is_discontinued": ["false", "true", "false", ""]},
        {"Date sold": ["", "2026-11-02", "", ""]},
        {"Outcome date": ["", "11/02/2026", "", ""]},
        {"Outcome type": ["", "Adoption", "", ""]},
        {"Qty": [3, 0, 1, ""]},
        {"Stock": [1, 0, 1, 1]},
        {"Stock": [4, "out of stock", 2, 9]},
        {"Places left": [3, -1, 12, 2]},
        {"On hand": [5, 2, 2, 2], "Qty available": [3, 0, 1, 2]},
        {"Stock Leeds": [0, 0, 1, 2], "Stock York": [3, 0, 0, 2]},
        {"Stock": [0, 0, 4, 0], "Backorders allowed": ["yes", "no", "no", "yes"]},
        {"Stock": [0, 0, 4, 2], "Status": ["On backorder", "Active", "Active", "Active"]},
        {"Stock status": ["In stock", "Discontinued", "Out of stock", ""], "Backorder": ["y"] * 4},
        {"Price": ["$400", "SOLD", "$900", "$700"]},
        {"Name": ["Gull", "SOLD - Tern", "Puffin", "Skua"]},
        {"Name": ["Gull", "Tern (sold)", "Puffin", "Skua"]},
    ],
    ids=str,
)
def test_a_row_that_has_gone_is_left_out_and_known_by_name(kayaks, more):
    catalogue = kayaks(more)
    assert (names(catalogue), catalogue.unavailable) == (["Gull", "Puffin", "Skua"], ("Tern",))
    assert sum(catalogue.omissions.rows.values()) == 1


@pytest.mark.parametrize(
    "more",
    [
        {"Status": ["active", "draft", "active", "active"]},
        {"Published": ["TRUE", "FALSE", "TRUE", "TRUE"]},
        {"Status": ["Available", "In workshop", "Available", "Available"]},
    ],
    ids=str,
)
def test_a_row_that_was_never_on_show_leaves_no_name(kayaks, more):
    catalogue = kayaks(more)
    assert (len(catalogue), catalogue.unavailable) == (3, ())


@pytest.mark.parametrize(
    "more",
    [
        {"Parking available": ["yes", "no", "no", "yes"]},
        {"Parking spaces available": [1, 0, 0, 2]},
        {"Units sold": [5, 0, "", 9]},
        {"Low stock amount": [0, 0, 2, 2]},
        {"Tax status": ["taxable", "none", "none", "taxable"]},
        {"Repair status": ["done", "pending", "done", "done"]},
        {"Availability": ["Full day", "Half day", "Full day", "Half day"]},
        {"Serving": ["Draft", "Bottle", "Can", "Draft"]},
        {"Cockpit": ["open", "closed", "open", "closed"]},
        {"Rudder": ["available", "not available", "available", "available"]},
        {"Name": ["Sold", "The Man Who Sold the World", "Reserved Judgement", "Skua"]},
    ],
    ids=str,
)
def test_what_only_looks_like_stock_costs_no_row(kayaks, more):
    assert len(kayaks(more)) == 4


def test_a_name_that_is_still_on_offer_is_not_unavailable(kayaks):
    catalogue = kayaks({"Name": ["Gull", "gull", "Puffin", "Skua"], "Qty": [1, 0, 0, 2]})
    assert catalogue.unavailable == ("Puffin",)


def test_a_table_with_nothing_to_sell_is_refused_with_the_reason(kayaks):
    with pytest.raises(ValueError, match=r"none of its rows can be sold \(no stock in Qty\)"):
        kayaks({"Qty": [0, 0, 0, 0]})


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ({"depot": "north"}, ["Gull", "Puffin"]),
        ({"Depot": ["South", "East"]}, ["Tern"]),
        ({"Depot": {"not": ["South"]}}, ["Gull", "Puffin"]),
        ({"Price": {"at_least": 650, "at_most": 900}}, ["Tern", "Puffin"]),
        ({"Extras": "skeg"}, ["Gull", "Tern"]),
        ({"Demo": False}, ["Gull", "Puffin"]),
        ({"Status": ["Available", "Reserved"]}, ["Gull", "Tern", "Puffin", "Skua"]),
        ({"Status": {}}, ["Gull", "Tern", "Puffin", "Skua"]),
    ],
)
def test_the_owners_filter(kayaks, rows, kept):
    more = {
        "Depot": ["North", "South", "North", "North"],
        "Price": ["$400", "$650", "$900", "$1,200"],
        "Extras": ["skeg; hatch", "skeg", "hatch", "seat; hatch"],
        "Demo": ["no", "yes", "N", "no"],
        "Status": ["Available", "Available", "Available", "Reserved"],
    }
    assert names(kayaks(more, rows=rows, slots=["Color"])) == kept


def test_a_slip_in_the_filter_is_caught(kayaks):
    with pytest.raises(ValueError, match=r"rows: .*'Northe'; did you mean 'North'"):
        kayaks({"Depot": ["North", "South"] * 2}, rows={"Depot": {"not": ["Northe"]}})
