"""Which columns callers can hear."""

import pytest

WORDS = ["north", "south", "east", "north"]
NUMBERS = [12, 30, 7, 12]
PHONES = ["555-0141", "555-0172", "(415) 555-0133", "+44 20 7946 0000"]
PEOPLE = ["Priya Nair", "Tom Okafor", "Xiu Brandt", "Helen Ruiz"]
PRICES = ["$400", "$650", "$900", "$1,200"]


@pytest.mark.parametrize(
    "header",
    ["Unit Cost", "wholesale_price", "BuyPrice", "GP %", "Lowest acceptable", "Supplier", "VENDOR",
     "Staff comments", "internal_grade", "Lockbox", "wifiPassword", "Alarm code", "Landlord",
     "tenant_name", "ownerphone", "Checked by", "Sales rep", "Bin", "Reorder level", "Gate code",
     "Customer", "updated_at", "Supplier category", "Mgr", "sales_volume",
     "Image", "host_about", "Pay rate"],
)  # fmt: skip
@pytest.mark.parametrize("cells", [WORDS, NUMBERS], ids=["words", "numbers"])
def test_a_header_that_names_the_businesss_own_is_withheld(kayaks, header, cells):
    catalogue = kayaks({"Price": PRICES, header: cells})
    assert list(catalogue.columns) == ["Name", "Color", "Price"]
    assert list(catalogue.omissions.columns) == [header]
    assert not catalogue.identifiers(0)


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        (["a@example.com", "", "b@example.org", ""], "email"),
        (["fine", "ring 555-0141", "fine", "fine"], "phone"),
        (PEOPLE, "names"),
        (["J. Moss", "K. Vale", "J. Moss", "R. Quill"], "names"),
        ([4471, 9923, 1212, 8036], "codes"),
        (["Keel Supplies", "Bow & Sons", "Keel Supplies", "Aft Ltd"], "suppliers"),
        (["A7-X29", "K2-P01", "B9-Q77", "C1-Z40"], "codes"),
        (["hull leaks a bit", "", "bought back at auction", "hard to shift"], "notes"),
        (["ok", "chase him", "ok", "ok"], "notes"),
        (["$210", "$300", "$410", "$280"], "not the price"),
        ([210, 390, 455, 700], "as a cost would"),
        (["40%", "35%", "52%", "40%"], "margin"),
        (["2026-03-01", "2026-04-11", "2026-04-11", "2026-05-30"], "records"),
        (["https://example.com/1"] * 4, "links"),
    ],
)
def test_a_header_that_says_nothing_is_judged_by_its_cells(kayaks, cells, reason):
    catalogue = kayaks({"Price": PRICES, "Zork": cells})
    assert reason in catalogue.omissions.columns["Zork"]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Hull", ["planing", "displacement", "planing", "flat"]),
        ("Rocker", [2, 3, 5, 2]),
        ("Rudder", ["yes", "no", "no", "yes"]),
        ("Private parking", ["yes", "no", "no", "yes"]),
        ("Internal storage", ["40 l", "60 l", "40 l", "80 l"]),
        ("Key features", ["skeg; hatch", "hatch", "skeg", "seat; hatch"]),
        ("Dress code", ["casual", "smart", "casual", "casual"]),
        ("Customer rating", [4.5, 3.9, 4.1, 4.8]),
        ("Previous owners", [1, 2, 1, 3]),
        ("Owner", ["First", "Second", "First", "Third"]),
        ("Designer", PEOPLE),
        ("Lead guide", PEOPLE),
        ("Roof rack", ["yes", "no", "no", "yes"]),
        ("Shelf depth", ["20 cm", "30 cm", "20 cm", "25 cm"]),
        ("Handle", ["rope", "toggle", "rope", "rope"]),
        ("Weight (g)", [9123, 8471, 9902, 7754]),
        ("Built", [2019, 2021, 2016, 2024]),
        ("Deposit", ["$50", "$50", "$100", "$100"]),
        ("Quantity", ["500 g", "1 kg", "500 g", "2 kg"]),
        ("Available from", ["2027-03-01", "2027-04-11", "2027-04-11", "2027-05-30"]),
        ("Description", ["A light boat that turns on the spot and is easy to carry."] * 4),
    ],
)
def test_what_customers_ask_about_is_spoken(kayaks, header, cells):
    catalogue = kayaks({"Price": PRICES, header: cells})
    assert (header in catalogue.columns, len(catalogue)) == (True, 4)


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("Condition", ["good", "cracked, don't mention it", "good", "new"]),
        ("Parking", ["street", "yard, gate 4410", "street", "none"]),
        ("WiFi", ["paddle99", "Tide2024!", "oar7oar", "paddle99"]),
        ("Location", ["A3-12", "B1-07", "A3-12", "C2-01"]),
        ("Location", ["(38.5214, -122.7123)", "(38.4411, -122.6003)"] * 2),
        ("Guest", ["Ngozi Eze", "Wim Daal", "Aoife Roe", "Wim Daal"]),
        ("Packer", ["Ngozi Eze", "Wim Daal", "Aoife Roe", "Wim Daal"]),
    ],
)
def test_an_innocent_header_does_not_save_private_cells(kayaks, header, cells):
    assert header in kayaks({header: cells}).omissions.columns


def test_cells_of_json_are_withheld(kayaks):
    reviews = [f"[{{'by': 'a club', 'says': 'Steady in {sea} water'}}]" for sea in "abcd"]
    assert "Description" in kayaks({"Description": reviews}).omissions.columns


def test_an_identifier_with_an_underscore_still_goes_with_a_row(kayaks):
    assert kayaks({"_id": ["5f1", "5f2", "5f3", "5f4"]}).identifiers(1) == {"_id": "5f2"}


def test_identifiers_go_with_a_row_and_are_in_no_column(kayaks):
    catalogue = kayaks({"SKU": ["K1", "K2", "K3", ""], "Barcode": ["0012", "0013", "0014", "0015"]})
    assert catalogue.row(1) == {"Name": "Tern", "Color": "blue"}
    assert catalogue.identifiers(1) == {"SKU": "K2", "Barcode": "0013"}
    assert catalogue.identifiers(3)["SKU"] == ""


@pytest.mark.parametrize(
    ("header", "spoken"),
    [
        ("restaurant_name,cuisine,street_address,phone_number", {"street_address", "phone_number"}),
        ("dentist_name,city,address,phone_number", {"address", "phone_number"}),
        ("Name,Cuisine,Address,Phone,Manager,Manager phone", {"Address", "Phone"}),
        ("Name,Cuisine,Address,Manager,Phone", {"Address"}),
        ("Name,Bedrooms,Landlord,Phone,Address", {"Address"}),
        ("Name,Area,Address,Mobile", {"Address"}),
        ("Name,Brand,Phone,Address", set()),
        ("Name,Brand,Store phone", {"Store phone"}),
    ],
)
def test_a_venues_own_contacts_are_public_and_a_persons_are_not(read, header, spoken):
    def cell(name, row):
        if "address" in name.lower():
            return f"{row + 3} Quay Street"
        if "phone" in name.lower() or name == "Mobile":
            return PHONES[row]
        return PEOPLE[row] if name in ("Manager", "Landlord") else WORDS[row]

    names = header.split(",")
    rows = [",".join([f"Quay {row}", *(cell(n, row) for n in names[1:])]) for row in range(4)]
    assert set(read("\n".join([header, *rows])).columns) == {*names[:2], *spoken}


def test_a_second_name_that_is_a_persons_is_withheld_with_their_number(read):
    rows = [f"{WORDS[i]} lamp {i},{WORDS[i]},{PEOPLE[i]},{PHONES[i]}" for i in range(4)]
    catalogue = read("\n".join(["Item,Area,Name,Phone", *rows]))
    assert list(catalogue.columns) == ["Item", "Area"]


def test_one_line_of_the_task_file_changes_either(kayaks):
    more = {"Supplier": WORDS, "Hull": WORDS, "SKU": ["K1", "K2", "K3", "K4"]}
    catalogue = kayaks(more, shown=["supplier"], hidden=["hull", "sku"])
    assert list(catalogue.columns) == ["Name", "Color", "Supplier"]
    assert not catalogue.identifiers(0)
    assert "Supplier" in kayaks(more, slots=["Supplier"]).columns


def test_columns_that_only_repeat_others_are_dropped(read):
    rows = [
        f'Inn {i},{area},{city},"{area}, {city}",{3 + i / 10},{"amber" if i < 3 else "green"}'
        for i, (area, city) in enumerate(zip(WORDS * 2, ["Ayr", "Hull"] * 4, strict=True))
    ]
    catalogue = read("\n".join(["Name,Area,City,Area full,Guest score,Score band", *rows]))
    assert catalogue.omissions.columns == {
        "Area full": "it repeats Area",
        "Score band": "it repeats Guest score",
    }


def test_in_a_back_office_export_only_known_numbers_and_flags_are_spoken(kayaks):
    own = dict.fromkeys(["Supplier", "Notes", "Bin", "Margin", "Updated", "Clerk"], WORDS)
    empty = {f"Spare {letter}": [""] * 4 for letter in "ABCDEFGHIJKL"}
    flags = ["yes", "no", "no", "yes"]
    public = {"Price": PRICES, "Weight": NUMBERS, "Waterproof": flags, "Hull": WORDS}
    doubtful = {"AVG_DOH": [3, 41, 8, 3], "Xfer": flags}
    assert doubtful.keys() < kayaks(public | doubtful).columns.keys()
    spoken = kayaks(own | empty | public | doubtful).columns
    assert list(spoken) == ["Name", "Color", *public]


def test_a_location_is_withheld_where_it_is_a_shelf(kayaks):
    assert "Location" in kayaks({"Location": ["Leeds", "York", "Hull", "York"]}).columns
    assert "Location" not in kayaks({"Location": ["D3", "C-A1", "07", "window"]}).columns


def test_part_numbers_give_way_to_a_name_in_words(read):
    catalogue = read(
        "Model,Description,Color\n48812F4K,Gull Sport,red\n48813B2K,Tern Touring,blue\n"
        "59901F4X,Skua Sport,red\n"
    )
    assert catalogue.columns["Description"].role == "name"
    assert catalogue.identifiers(0) == {"Model": "48812F4K"}


def test_beside_a_cost_unexplained_sums_are_withheld(kayaks):
    worth = {"Price": PRICES, "Ext amt": ["840.00", "3300.50", "12.25", "5600.75"], "Oars": NUMBERS}
    assert "Ext amt" in kayaks(worth).columns
    spoken = kayaks(worth | {"Unit cost": [210, 300, 410, 280]}).columns
    assert list(spoken) == ["Name", "Color", "Price", "Oars"]
