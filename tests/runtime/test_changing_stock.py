"""Products that come in variants, rows that cannot be sold, and a restock in mid-call."""

import pytest

from askwise.runtime import Agent, CallerAct
from askwise.runtime.restock import restock

YES, BYE = CallerAct("yes"), CallerAct("bye")

HEADER = "Name,Colour,Price,Status\n"
LAMPS = [
    f"{name},{colour},${price},available\n"
    for name, colour, price in [
        ("Aurora", "Red", 10),
        ("Beacon", "Red", 20),
        ("Comet", "Red", 30),
        *[(f"Dune {n}", "Blue", 40 + n) for n in range(6)],
    ]
]

SHOP = """\
Handle,Title,Vendor,Type,Published,Option1 Name,Option1 Value,Option2 Name,Option2 Value,\
Variant SKU,Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price
gale,Gale,Acme,Jacket,TRUE,Size,Small,Color,Red,G-SR,shopify,2,deny,40.00
gale,,,,,,Small,,Blue,G-SB,shopify,2,deny,40.00
gale,,,,,,Medium,,Red,G-MR,shopify,0,deny,42.00
gale,,,,,,Large,,Red,G-LR,shopify,2,deny,45.00
mist,Mist,Acme,Jacket,TRUE,Size,Small,Color,Red,M-SR,shopify,1,deny,60.00
mist,,,,,,Medium,,Red,M-MR,shopify,1,deny,60.00
dune,Dune,Boreal,Hat,TRUE,Size,Small,Color,Red,D-SR,shopify,3,deny,15.00
reef,Reef,Boreal,Hat,TRUE,Size,Small,Color,Red,R-SR,shopify,0,deny,12.00
"""


@pytest.fixture(scope="module")
def lamps(make_model):
    return make_model(HEADER + "".join(LAMPS), slots=["Colour"])


@pytest.fixture
def offer(ring, lamps, tmp_path):
    """A call in which the three red lamps are on offer, and whose stock can be changed."""

    def start(delivers=False):
        call = ring(Agent(lamps, delivers))
        call.turn = call.agent.start(caller="+15550100")
        call.do(CallerAct("inform", "Colour", "Red"))
        call.places = {row["Name"]: place for place, row in enumerate(call.show()["rows"], 1)}

        def change(old, new):
            table = tmp_path / "today.csv"
            table.write_text(HEADER + "".join(reversed(LAMPS)).replace(old, new))
            call.agent = Agent(restock(lamps, table), delivers)

        call.restock = change
        return call

    return start


def take(call, name):
    return call.do(CallerAct("select", index=call.places[name]))


def test_a_row_that_has_not_changed_can_be_picked(offer):
    call = offer()
    call.restock(LAMPS[0], "")
    take(call, "Beacon")
    assert (call.turn.outcome, call.turn.chosen["Name"]) == ("selected", "Beacon")


def test_a_row_that_has_gone_is_not_picked_and_the_wishes_hold(offer):
    call = offer()
    call.restock(LAMPS[1], "")
    act = take(call, "Beacon")
    assert call.turn.say.startswith("Sorry, that one is no longer available.")
    assert {row["Name"] for row in act["rows"]} == {"Aurora", "Comet"}
    assert (call.turn.chosen, call.slots) == (None, {"Colour": ("Red", "HIGH")})


def test_a_new_price_is_told_before_a_pick_stands(offer):
    call = offer()
    call.restock("$20", "$25")
    take(call, "Beacon")
    assert call.turn.say.startswith("The price has just changed.")
    assert ("25 dollars" in call.turn.say, call.turn.outcome) == (True, "offered")
    call.do(YES)
    assert call.turn.chosen["Price"] == "$25"


@pytest.mark.parametrize("new", ["", "Beacon,Red,$25,available\n"])
@pytest.mark.parametrize("delivers", [False, True])
def test_a_change_after_the_pick_is_told_before_the_call_ends(offer, new, delivers):
    call = offer(delivers)
    take(call, "Beacon")
    call.restock(LAMPS[1], new)
    act = call.do(YES if delivers else BYE)
    assert act["note"] == ("repriced" if new else "gone")
    assert (call.turn.done, call.turn.pick, call.turn.outcome) == (False, None, "offered")


@pytest.mark.parametrize("kind", ["repeat", "more", "request", "no", "okay", "help", "back"])
def test_a_row_that_has_gone_is_never_spoken_of_again(offer, kind):
    call = offer()
    call.restock(LAMPS[1], "")
    assert "Beacon" not in [row["Name"] for row in call.do(CallerAct(kind))["rows"]]
    assert call.turn.say.startswith("Our stock has just changed.")


@pytest.fixture(scope="module")
def shop(make_model):
    return Agent(make_model(SHOP), delivers=True)


@pytest.fixture
def jackets(ring, shop):
    call = ring(shop)
    call.turn = shop.start(caller="+15550100")
    call.do(CallerAct("inform", "Type", "Jacket"))
    call.places = {row["Title"]: place for place, row in enumerate(call.show()["rows"], 1)}
    return call


def test_a_product_is_offered_once_from_its_lowest_price(jackets):
    assert (set(jackets.places), jackets.act["matches"]) == ({"Gale", "Mist"}, 2)
    assert "from 40" in jackets.turn.say
    assert "small" not in jackets.turn.say.lower()


def test_a_question_about_a_product_is_answered_for_all_its_variants(jackets):
    jackets.do(CallerAct("request", "Size", index=jackets.places["Gale"]))
    assert "small or large" in jackets.turn.say.lower()


def test_a_pick_is_asked_which_variant_and_passed_on_with_its_identifier(jackets):
    assert take(jackets, "Gale")["slot"] == "Size"
    assert jackets.do(CallerAct("inform", "Size", "Medium"))["note"] == "no_variant"
    assert jackets.do(CallerAct("inform", "Size", "Small"))["slot"] == "Color"
    assert jackets.do(CallerAct("inform", "Color", "Blue"))["type"] == "confirm"
    assert "G-SB" not in jackets.turn.say + str(jackets.act)
    jackets.do(YES)
    assert "G-SB" in jackets.turn.pick.row.values()


def test_a_variant_that_is_named_with_the_pick_is_read_back_at_its_own_price(jackets):
    jackets.do(
        CallerAct("select", index=jackets.places["Gale"]), CallerAct("inform", "Size", "Large")
    )
    assert jackets.act["type"] == "confirm"
    assert "at 45" in jackets.turn.say


def test_a_row_that_cannot_be_sold_is_said_to_be_unavailable(jackets):
    jackets.do(CallerAct("inform", "Title", "Reef"))
    assert jackets.turn.say.startswith("Sorry, Reef is unavailable")
    assert "Title" not in jackets.slots
