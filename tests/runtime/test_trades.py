"""Calls about tables with a trade's own headers, units and hours, with no task file."""

import pytest

from askwise.runtime import Agent, CallerAct, Hypothesis

FLOORS = """\
Description,Type,Price per m2 (£),Price per Pack (£),UFH Compatible,Packs in Stock
Impressive Grey,Laminate,29.99,47.98,Y,0
Classic Walnut,Laminate,15.99,35.18,N,12
Harmony Oak,Wood,68.99,126.94,Y,35
Opus Slate,Vinyl,34.99,55.98,Y,60
Budget Beech,Laminate,17.99,28.78,N,12
"""
TUTORS = "Tutor,Subjects,Rate £/hr,Days Available,Online/F2F\n" + "".join(
    f'{first} {last},"{subjects}",{25 + 5 * at},"{days}",{way}\n'
    for at, (last, subjects) in enumerate(
        [("Khan", "Maths"), ("Shah", "Chemistry, Biology"), ("Reed", "Maths, Physics")]
    )
    for first, days, way in [
        ("Anna", "Mon-Fri", "Online"),
        ("Boris", "Tue, Thu", "Both"),
        ("Clare", "Sat, Sun", "In person"),
        ("Derek", "Tue, Thu", "Online"),
    ]
)
COACHES = """\
Service,To,Dep,Runs,Fare,Changes,Wheelchair
NX400,Leeds,06:30,Daily,£25,0,Y
NX401,Leeds,12:15,Mon-Fri,£20,1,N
NX402,Leeds,22:45,Daily,£22,0,N
NX403,Leeds,00:30,Daily,£23,1,Y
NX404,York,09:00,"Fri, Sat",£19,0,Y
NX405,York,17:45,Daily,£21,1,N
"""
COTTAGES = """\
Property,Location,Dogs,Hot Tub,Parking,Price pw,High Season pw
Rose Cottage,Looe,Yes,Yes,On site,£750,£1500
Mill Barn,Looe,No,No,On site,£775,£1550
Anchor Lodge,Bude,Yes,No,None,£545,£1090
Curlew House,Bude,No,Yes,On street,£635,£1270
"""
SHOES = "Product Name,Category,Size,Price\n" + "".join(
    f"{name},{kind},UK {size},£{price}\n"
    for name, kind, price in [
        ("Swift Runner", "Running Shoes", 90),
        ("Fell Racer", "Running Shoes", 110),
        ("Turf King", "Football Boots", 50),
        ("Pitch Master", "Football Boots", 80),
    ]
    for size in (6, 7, 8, 9, 9.5, 11)
)
PLANTS = """\
Plant,Position,Colour,Price
English Lavender,Full sun,Purple,£8.99
Hosta Halcyon,Shade,Blue,£9.99
Royal Fern,Shade,Green,£7.99
Red Salvia,Full sun,Red,£5.99
Black Mondo,Part shade,Black,£6.99
"""


@pytest.fixture(scope="module")
def agents(make_model):
    tables = {
        "floors": FLOORS,
        "tutors": TUTORS,
        "coaches": COACHES,
        "cottages": COTTAGES,
        "shoes": SHOES,
        "plants": PLANTS,
    }
    return {name: Agent(make_model(table)) for name, table in tables.items()}


@pytest.mark.parametrize("header", ["Packs in Stock", "Rolls on hand", "boxes_in_stock"])
def test_stock_may_be_counted_in_any_packaging(make_model, header):
    catalogue = make_model(FLOORS.replace("Packs in Stock", header)).catalogue
    assert (len(catalogue), header in catalogue.columns) == (4, False)


@pytest.mark.parametrize(
    ("header", "said"),
    [
        ("Price per night", "30 dollars per night"),
        ("Rent pcm", "30 dollars per month"),
        ("Day Rate", "30 dollars per day"),
        ("daily_rate", "30 dollars per day"),
        ("PricePerPerson", "30 dollars per person"),
        ("Price/kg", "30 dollars per kilo"),
        ("Price", "30 dollars."),
    ],
)
def test_an_offer_says_what_its_price_is_for(make_model, ring, header, said):
    call = ring(Agent(make_model(f"Name,Colour,{header}\nOak,Red,$30\nAsh,Blue,$40\n")))
    call.search("red")
    assert said in call.turn.say


@pytest.mark.parametrize(
    ("table", "lines", "said"),
    [
        ("floors", ["Classic Walnut"], "15.99 pounds per square meter"),
        ("floors", ["Classic Walnut", "what's the price per pack"], "35.18 pounds"),
        ("floors", ["what's the cheapest laminate you've got?"], "First, Classic Walnut"),
        ("tutors", ["Boris Khan"], "25 pounds per hour"),
        ("tutors", ["Boris Khan", "tell me more"], "Online or In person"),
        ("cottages", ["Rose Cottage", "what about the high season price"], "1500 pounds"),
        ("cottages", ["Mill Barn", "does it take dogs"], "Dogs are not allowed."),
        ("coaches", ["NX400", "what days does it run"], "any day"),
    ],
    ids=str,
)
def test_a_row_is_told_in_its_trades_terms(talk, table, lines, said):
    assert said in talk(table, *lines).turn.say


@pytest.mark.parametrize("service", ["NX400", "NX401"])
def test_an_answer_has_no_yes_or_no_that_the_question_could_reverse(talk, service):
    said = talk("coaches", service, "is that direct?").turn.say
    assert said.startswith("It has changes" if service == "NX401" else "It doesn't have changes")


@pytest.mark.parametrize(
    ("table", "line", "names"),
    [
        ("coaches", "to Leeds after ten at night", {"NX402", "NX403"}),
        ("coaches", "to Leeds around midnight", {"NX403"}),
        ("coaches", "to Leeds at about twelve at night", {"NX403"}),
        ("coaches", "to Leeds before midday", {"NX400", "NX403"}),
        ("tutors", "physics on Saturday", {"Clare Reed"}),
        ("tutors", "maths on Saturday", {"Clare Khan", "Clare Reed"}),
        ("tutors", "chemistry, any day except Tuesday or Thursday", {"Anna Shah", "Clare Shah"}),
        ("tutors", "biology face to face on Tuesday", {"Boris Shah"}),
        ("plants", "a green one for shade", {"Royal Fern"}),
    ],
)
def test_a_wish_finds_its_rows(talk, table, line, names):
    call = talk(table)
    rows = call.search(line)["rows"]
    assert {row[call.agent.model.catalogue.name] for row in rows} == names


@pytest.mark.parametrize("line", ["football boots, size nine", "football boots in a UK nine"])
def test_a_size_on_a_scale_is_found_by_its_number(talk, line):
    rows = talk("shoes").search(line)["rows"]
    assert {(row["Size"], row["Category"]) for row in rows} == {("UK 9", "Football Boots")}


@pytest.mark.parametrize(
    ("line", "name"),
    [("the one with the hot tub", "Rose Cottage"), ("the one without a hot tub", "Mill Barn")],
)
def test_a_row_is_singled_out_by_a_feature(talk, line, name):
    call = talk("cottages")
    call.search("somewhere in Looe")
    assert [row["Property"] for row in call.search(line)["rows"]] == [name]


def test_a_yes_with_more_words_takes_a_row_that_was_read_back(talk):
    call = talk("shoes", "running shoes", "show me", "show me")
    assert call.act["type"] == "confirm"
    call.say("Yes, I'll take it.")
    assert call.turn.outcome == "selected"


@pytest.mark.parametrize("line", ["But you just said so. Forget it, bye", "No, size ten. Goodbye"])
def test_a_last_goodbye_is_heard_after_anything(talk, line):
    assert CallerAct("bye") in talk("shoes", "running shoes", line).turn.heard


def test_denying_a_misheard_value_keeps_an_earlier_refusal(talk):
    call = talk("plants")
    call.do(CallerAct("deny", "Colour", "Black"))
    assert call.do(CallerAct("inform", "Colour", "Red"), confidence=0.4)["type"] == "confirm"
    call.hear(Hypothesis((CallerAct("yes"), CallerAct("deny", "Colour", "Red"))))
    assert "Black" in call.slots["Colour"][0]


def test_no_choice_is_offered_between_under_and_up_to_one_amount(talk):
    under, up_to = (
        CallerAct("inform", "Price", "£8", "at_most", strict) for strict in (True, False)
    )
    act = talk("plants").hear(
        Hypothesis((under,), confidence=0.45), Hypothesis((up_to,), confidence=0.4)
    )
    assert act["type"] != "choose"


@pytest.mark.parametrize(("period", "said"), [("a whole week", "72"), ("a day", "24")])
def test_a_question_about_the_price_follows_its_period(make_model, ring, period, said):
    table = "Name,Type,Day Rate,Week Rate\nTrimmer,Garden,£24,£72\nSander,Floors,£30,£95\n"
    call = ring(Agent(make_model(table)))
    call.search("the trimmer")
    call.say(f"how much would that be for {period}?")
    assert f"{said} pounds" in call.turn.say


def test_columns_that_were_added_to_a_shops_export_are_spoken_if_they_are_plain(make_model):
    table = "Handle,Title,Type,Colour,Width (cm),Margin,Variant Grams,Variant Price\n"
    table += "a,Oslo,Sofa,Grey,160,30,900,699\na,Oslo,Sofa,Navy,200,35,950,799\n"
    table += "b,Luna,Bed,White,140,20,700,349\n"
    spoken = set(make_model(table).catalogue.columns)
    assert spoken == {"Title", "Type", "Colour", "Width (cm)", "Variant Price"}


def test_a_count_that_no_row_has_is_not_taken_for_the_counts_that_they_have(make_model, ring):
    table = "Name,Size,Colour\nOslo,3 Seater,Navy\nAshby,4 Seater,Grey\nKent,6 Seater,Navy\n"
    call = ring(Agent(make_model(table + "Luna,King,Grey\nPico,Single,Oak\n")))
    assert call.search("I'm looking for a two seater in navy")["type"] == "relax"
