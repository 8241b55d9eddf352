"""Rows, questions and answers as a shop assistant would say them, from tables with no task file."""

import pytest

from askwise.database.catalogue import Constraint
from askwise.runtime import Agent, Hypothesis
from askwise.runtime.dialogue.acts import SystemAct
from askwise.runtime.language import Language
from askwise.runtime.task import load

WINES = """\
Name,Producer,Appellation,Region,Country,color,volume_ml,ABV,Price
CROW'S NEST RED,Crow's Nest Wine Cellars,NAPA VALLEY,California,United States,red,750,14.5,40
COEUR DE CHÊNE,Bodegas Alba,MENDOZA,Mendoza,Argentina,red,750,13,19
CHATEAU LUNE ROSE,Château Lune,,Provence,France,rosé,375,12,22
CHATEAU PIC,Chateau Merle,,,United States,white,750,12,25
""" + "".join(f"BIN {n},Hill,,Rioja,Spain,white,750,13,{n}\n" for n in range(10, 30))
GOODS = """\
Title,Brand,Type,Price
Lamb Chops,Lamb Weston,Meat,9
Weston Fries,Weston Ltd,Snack,4
Bubble Column,Glow,Lighting,30
Teddy,Glow,Inflatable,60
Sirloin,Acre,Meat,25
"""
PROPS = """\
Title,Description,Size,Price
Goal,"{0} The net is made of a tough polymer shell.",Large,90
Mister,"Features: *Brand new *Easy to use Material: stainless steel Dimensions: 38 x 35 cm",,20
Cake,"{0} It is dairy free.",Small,8
Arch,"{0} Book it today.",Large,70
""".format("It brings hours of fun to parties, fairs and school events all year round. " * 4)


@pytest.fixture
def speak(tmp_path):
    def speak(text, file="stock"):
        (path := tmp_path / f"{file}.csv").write_text(text, encoding="utf-8")
        return Language(*load(path))

    return speak


def offer(language, *rows):
    rows = tuple(map(language.catalogue.row, rows))
    return language.say(SystemAct("present", rows=rows, matches=len(rows)))


def told(language, row, *fields):
    act = SystemAct("answer", rows=(language.catalogue.row(row),), fields=fields)
    return language.say(act).removeprefix("That's ").removesuffix(". Anything else?")


def echo(language, *wishes):
    return language.say(SystemAct("bye", echo=wishes)).partition(". Thanks")[0]


@pytest.mark.parametrize(
    ("row", "said"),
    [
        (0, "Crow's Nest Red, from Napa Valley, California, priced at 40"),
        (1, "Coeur de Chêne, a red wine, by Bodegas Alba, from Mendoza, Argentina, priced at 19"),
        (2, "Chateau Lune Rose, 375 milliliters, from Provence, France, priced at 22"),
        (3, "Chateau Pic, a white wine, by Chateau Merle, from the United States, priced at 25"),
    ],
)
def test_a_row_says_each_thing_once(speak, row, said):
    assert told(speak(WINES, "wines"), row) == said


def test_a_list_names_a_maker_only_where_the_name_does_not(speak):
    said = offer(speak(WINES, "wines"), 0, 1)
    assert "Cellars" not in said
    assert "by Bodegas Alba" in said


@pytest.mark.parametrize(
    ("row", "said"),
    [
        (0, "the Lamb Chops, Meat, by Lamb Weston, priced at 9"),
        (1, "the Weston Fries, a Snack, priced at 4"),
        (2, "the Bubble Column, Lighting, by Glow, priced at 30"),
        (3, "the Teddy, Inflatable, by Glow, priced at 60"),
    ],
)
def test_a_kind_takes_an_article_only_if_it_is_a_thing(speak, row, said):
    assert told(speak(GOODS), row) == said


def test_a_number_in_a_name_does_not_stand_for_a_detail(speak):
    cars = speak("name,seats,price\nKestrel 5,5,$900\nHeron,2,$800\nPlover,7,$700\n", "cars")
    assert "5 seats" in told(cars, 0)


def test_a_variant_is_told_where_the_name_lists_several(speak):
    shelves = speak(
        "Handle,Title,Option1 Name,Option1 Value,Variant Price\n"
        "a,Oak or Walnut Shelf,Wood,oak,20\na,,,walnut,30\nb,Oak Stool,Wood,oak,15\n"
    )
    assert told(shelves, 1) == "Oak or Walnut Shelf with walnut wood, priced at 30"
    assert told(shelves, 2) == "Oak Stool, priced at 15"


def test_places_make_an_address_only_if_one_lies_within_the_other(speak):
    def table(countries):
        places = zip(["Leeds", "Lyon"] * 4, countries, strict=True)
        rows = (f"Lot {n},{city},{land},${n + 5}\n" for n, (city, land) in enumerate(places))
        return speak("name,city,country,price\n" + "".join(rows))

    assert "in Lyon, France" in told(table(["England", "France"] * 4), 1)
    assert "in Lyon, from Japan" in told(table(["Japan", "Japan", "Peru", "Peru"] * 2), 1)


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("KIM'S OAK BOX", "Kim's Oak Box"),
        ("HOUSE OF LA ROCHE 10TH EDITION", "House of La Roche 10th Edition"),
        ("CLOS STE. ANNE", "Clos Ste. Anne"),
        ("USB LED LAMP WITH HDMI", "USB LED Lamp with HDMI"),
        ("TOYOTA RAV4 LE", "Toyota RAV4 LE"),
        ("Baker'S Dozen", "Baker's Dozen"),
        ("Bagel BAGS OF 6", "Bagel Bags of 6"),
    ],
)
def test_capitals(speak, written, said):
    language = speak(f"name,price\n{written},$5\nPLAIN MUG,$6\nTALL VASE,$7\n")
    assert offer(language, 0).startswith(f"I found {said}, at")


def test_a_percentage_is_said_as_one_unless_it_may_be_a_fraction(speak):
    assert told(speak(WINES, "wines"), 0, "ABV") == "The ABV is 14.5 percent"
    beers = speak("name,abv,price\nPale,0.05,$4\nStout,0.07,$5\nMild,0.03,$3\n")
    assert told(beers, 0, "abv") == "The ABV is 0.05"


def test_a_budget_is_named_only_if_it_could_be_another_number(speak):
    assert echo(speak(GOODS), Constraint("Price", high=30, strict_high=True)) == "Under 30"
    shoes = speak("name,size,price\nAsh,28,20\nElm,32,45\nFir,28,60\nOak,36,25\nYew,32,80\n")
    assert echo(shoes, Constraint("price", high=30, strict_high=True)) == "A price of under 30"


def test_a_brand_alone_is_no_thing_in_a_shop_of_many_kinds(speak):
    assert echo(speak(GOODS), Constraint("Brand", ("Acre",))) == "By Acre"


def test_colour_and_budget_come_before_a_region_and_no_producer_is_asked(speak):
    rows = (
        f"Bin {n},Maker {chr(65 + n % 26)}{chr(97 + n % 7)},Vale {chr(65 + n % 11)}a,"
        f"{('red', 'white', 'rose')[n % 3]},{10 + n * 37 % 90}\n"
        for n in range(364)
    )
    wines = speak("name,producer,region,color,price\n" + "".join(rows), "wines").catalogue
    asked = sorted(wines.slots, key=lambda column: -column.interest)
    assert [column.name for column in asked] == ["price", "color", "region"]
    assert wines.columns["producer"].role == "filter"


@pytest.fixture(scope="module")
def props(make_model):
    return Agent(make_model(PROPS))


@pytest.mark.parametrize(
    ("name", "question", "answer"),
    [
        ("Goal", "what's it made of?", "The net is made of a tough polymer shell. Anything"),
        ("Mister", "what's it made of?", "Material: stainless steel. Anything"),
        ("Mister", "how big is it?", "Dimensions: 38 by 35 centimeters. Anything"),
        ("Goal", "what's the description?", "It brings hours of fun"),
        ("Cake", "is it gluten free?", "Sorry, I don't have that information."),
        ("Arch", "how much does it weigh?", "Sorry, I don't have that information."),
    ],
)
def test_the_sentence_that_answers_is_read(props, name, question, answer):
    turn = props.reply(props.start().state, [Hypothesis(text=name)])
    assert turn.act.type == "present"
    first, again = (props.reply(turn.state, [Hypothesis(text=question)]) for _ in range(2))
    assert first.say.startswith(answer)
    assert again.say == first.say
