"""Calls about stock as shops keep it: in long names, twin columns, tags and variants."""

import pytest

from askwise.runtime import Agent, CallerAct

TRIMS = ["SE FWD", "SE AWD", "Hybrid Sport AWD", "Hybrid Limited FWD", "Touring AWD"]
CARS = "name,price\n" + "".join(
    f"{line} {trim},${20000 + 3000 * at + 700 * place}\n"
    for at, line in enumerate(["Costa Verde", "Tundrik", "Palmera"])
    for place, trim in enumerate(TRIMS)
)
PETS = """\
name,type,species,breed,colour,staff pick,fee
Rex,Dog,Dog,Collie,Black,no,120.5
Bella,Dog,Dog,Beagle,Brown,no,140
Max,Dog,Dog,Collie,Brown,yes,110
Tom,Cat,Cat,Siamese,White,no,80
Luna,Cat,Cat,Persian,Black,no,90
Pip,Other,Rodent,Guinea Pig,Brown,no,20
"""
WINES = """\
name,grapes,country,price
Alto,Cabernet Sauvignon,Chile,$20
Borgo,Cabernet Franc; Merlot,France,$50
Cima,Merlot,Italy,$31
Duna,Chardonnay,Chile,$18
Eira,Chardonnay; Viognier,France,$27
"""
POTS = """\
Handle,Title,Option1 Name,Option1 Value,Variant Price
urn,Roman Urn,Color,Flinted White,40
urn,,,Dark Granite,42
bowl,Low Bowl,Color,Rolled White,25
bowl,,,Dark Granite,27
"""
RECORDS = """\
title,artist,condition,description,price
Dust,Isses / Sean Paul,Mint (M),A numbered pressing in red vinyl with its poster inside.,$21.8
Hymns,The Larks,Near Mint (NM),The sleeve is worn at one corner and the disc plays well.,$9
F-150 Blues,Ana Reyes,Mint (M),A live recording from the last night of their first tour.,$14
Tides,The Larks,Good (G),There are a few light scratches on the second side of it.,$5
"""


@pytest.fixture(scope="module")
def shops(make_model):
    tables = {"cars": CARS, "pets": PETS, "wines": WINES, "pots": POTS, "records": RECORDS}
    return {name: Agent(make_model(table)) for name, table in tables.items()}


@pytest.mark.parametrize(
    "sentences, matches",
    [
        (["an all wheel drive Tundrik"], 3),
        (["not a hybrid", "a Tundrik", "an SE"], 2),
        (["a Tundrik or a Palmera"], 10),
        (["a Tundrik", "I want a Palmera"], 5),
        (["not a hybrid", "I want a Palmera"], 3),
        (["a Costa Verde, but not the hybrid"], 3),
    ],
)
def test_words_of_names_narrow_each_other_where_rows_have_both(shops, ring, sentences, matches):
    call = ring(shops["cars"])
    for sentence in sentences:
        call.search(sentence)
    assert call.turn.matches == matches


def test_a_line_of_products_is_called_by_its_whole_name(shops, ring):
    call = ring(shops["cars"])
    call.search("a Costa Verde")
    assert call.slots["name"] == ("Costa Verde", "HIGH")


def test_a_value_in_two_columns_that_agree_is_not_put_in_doubt(shops, ring):
    call = ring(shops["pets"])
    assert call.say("I'm looking for a dog")["type"] != "confirm"
    assert call.turn.matches == 3


def test_a_new_wish_gives_up_one_for_what_the_shop_lacks(shops, ring):
    call = ring(shops["pets"])
    call.do(CallerAct("inform", "species", "hamster"))
    while call.act["type"] == "confirm":
        call.say("yes")
    assert call.act["type"] == "relax"
    call.search("how about a guinea pig instead")
    assert [row["name"] for row in call.turn.act.rows] == ["Pip"]


def test_a_row_is_told_without_cells_that_say_nothing(shops, ring):
    call = ring(shops["pets"])
    call.search("a guinea pig")
    call.say("tell me more")
    assert "Pip" in call.turn.say
    assert "Other" not in call.turn.say
    assert "staff pick" not in call.turn.say


def test_a_price_has_two_decimals_or_none(shops, ring):
    call = ring(shops["pets"])
    call.search("Rex")
    assert "120.50" in call.turn.say


def test_a_word_that_several_items_of_a_list_share_asks_for_any_of_them(shops, ring):
    call = ring(shops["wines"])
    call.search("I'd like a cabernet")
    assert call.turn.matches == 2


def test_a_refusal_said_again_agrees_with_its_confirmation(shops, ring):
    call = ring(shops["wines"])
    call.say("not Chardonnay", confidence=0.4)
    assert call.act["type"] == "confirm"
    call.search("right, no Chardonnay")
    assert call.turn.matches == 3


def test_the_word_one_after_a_price_is_no_cent(shops, ring):
    call = ring(shops["wines"])
    call.search("from France")
    call.search("I'll take the fifty dollar one")
    assert call.turn.chosen["name"] == "Borgo"


def test_a_part_of_a_listed_variant_chooses_it(shops, ring):
    call = ring(shops["pots"])
    call.say("the Roman Urn")
    while "comes in" not in call.turn.say:
        call.say("yes")
    call.say("white")
    assert call.turn.chosen["Color"] == "Flinted White"


@pytest.mark.parametrize(
    "sentence, matches",
    [("do you have any Sean Paul", 1), ("mint", 2), ("I want the F one fifty", 1)],
)
def test_words_that_some_value_holds_are_never_said_to_be_lacking(shops, ring, sentence, matches):
    call = ring(shops["records"])
    call.say(sentence)
    assert "Sorry" not in call.turn.say
    call.show()
    assert call.turn.matches == matches


def test_a_wish_that_only_a_description_meets_is_not_denied(shops, ring):
    call = ring(shops["records"])
    call.do(CallerAct("unknown", value="posters"))
    assert call.turn.say.startswith("I have nothing called posters, but")
    call.do(CallerAct("unknown", value="stickers"))
    assert call.turn.say.startswith("Sorry, I have nothing listed for stickers")


def test_a_question_is_answered_from_a_description_that_has_its_words(shops, ring):
    call = ring(shops["records"])
    call.search("Tides")
    call.say("does it have scratches?")
    assert "a few light scratches" in call.turn.say


def test_a_sentence_said_again_settles_the_value_that_was_in_doubt(shops, ring):
    call = ring(shops["pets"])
    call.say("a black collie", confidence=0.3)
    asked = call.act["slot"]
    assert call.act["type"] == "confirm"
    call.say("a black collie")
    assert call.slots[asked][1] == "HIGH"


CAKES = """\
name,kind,colour,price
Unicorn Cake,Sponge,White,$60
Rainbow Unicorn Cake,Sponge,Ivory White,$40
Unicorn Cake with Stars and a Very Long Name Indeed,Fruit,Pink,$30
Harbour Sponge,,Blue,$25
Plain Loaf,Fruit,Brown,$9
"""


@pytest.fixture(scope="module")
def bakery(make_model):
    return Agent(make_model(CAKES, slots=["kind", "colour"]))


def names(act):
    return {row["name"] for row in act["rows"]}


@pytest.mark.parametrize("words", ["more", "something cheaper"])
def test_rows_with_a_longer_name_follow_the_one_that_was_named(bakery, ring, words):
    call = ring(bakery)
    assert names(call.do(CallerAct("inform", "name", "Unicorn Cake"))) == {"Unicorn Cake"}
    assert {name[:9] for name in names(call.say(words))} == {"Rainbow U", "Unicorn C"}
    assert "Unicorn Cake" not in names(call.act)


def test_a_name_speaks_for_an_empty_cell(bakery, ring):
    call = ring(bakery)
    call.do(CallerAct("inform", "kind", "Sponge"))
    assert "Harbour Sponge" in names(call.show())


@pytest.mark.parametrize(("words", "matches"), [("white", 2), ("not white", 3)])
def test_a_colour_takes_in_its_shades(bakery, ring, words, matches):
    call = ring(bakery)
    call.search(words)
    assert call.turn.matches == matches


def test_a_line_of_products_that_is_in_stock_is_never_said_to_be_lacking(bakery, ring):
    call = ring(bakery)
    call.do(CallerAct("inform", "name", "Unicorn"), CallerAct("inform", "colour", "Blue"))
    for _ in range(3):
        assert "we have no" not in call.turn.say
        call.do(CallerAct("no"))


def test_a_value_that_was_denied_is_not_put_again(bakery, ring):
    call = ring(bakery)
    assert call.do(CallerAct("inform", "name", "Unicorn"), confidence=0.35)["slot"] == "name"
    assert call.do(CallerAct("no")).get("slot") != "name"


def test_an_offer_after_every_row_was_turned_down_still_has_rows(bakery, ring):
    call = ring(bakery)
    call.do(CallerAct("inform", "kind", "Fruit"))
    call.show()
    for act in ("no", "dontcare", "dontcare"):
        assert call.do(CallerAct(act))["type"] != "present" or call.act["rows"]


def test_a_thing_is_not_denied_where_a_name_holds_its_telling_word(bakery, ring):
    call = ring(bakery)
    call.search("I'm after a harbour gateau")
    assert names(call.act) == {"Harbour Sponge"}


HIRE = """\
name,type,tier,price
Garden Bench Oak,Bench,budget,$12/$15
Garden Gnome,Garden,standard,$7
Garden Gnome,Garden,standard,$7
Piano Bench,Bench,luxury,$30
Bird Bath,Garden,luxury,$18
Stone Lantern,Lighting,budget,$9
Paper Lantern,Lighting,standard,$9
"""


@pytest.fixture(scope="module")
def hire(make_model):
    return Agent(make_model(HIRE))


def test_rows_that_a_caller_cannot_tell_apart_are_offered_once(hire, ring):
    call = ring(hire)
    call.do(CallerAct("inform", "type", "Garden"))
    assert sorted(row["name"] for row in call.show()["rows"]) == ["Bird Bath", "Garden Gnome"]


def test_a_cell_with_two_prices_leaves_the_column_a_price(hire, ring):
    call = ring(hire)
    call.do(CallerAct("inform", "price", "10", "at_least"), CallerAct("inform", "type", "Bench"))
    assert names(call.show()) == {"Garden Bench Oak", "Piano Bench"}


def test_a_bound_takes_the_place_of_a_rough_budget(hire, ring):
    call = ring(hire)
    call.do(CallerAct("inform", "price", "10", "about"))
    call.do(CallerAct("inform", "price", "11", "at_most"))
    assert call.show()["matches"] == 3


def test_two_kinds_that_make_a_name_are_one_wish(hire, ring):
    assert names(ring(hire).search("do you have a garden bench")) == {"Garden Bench Oak"}


@pytest.mark.parametrize(
    "words, tier", [("upscale", "luxury"), ("moderately priced", "standard"), ("cheap", "budget")]
)
def test_a_price_level_is_known_by_other_words(hire, ring, words, tier):
    call = ring(hire)
    call.say(f"I'd like something {words}")
    assert call.slots["tier"][0] == tier


TRAYS = """\
Handle,Title,Option1 Name,Option1 Value,Variant Price
round,Round Tray,Size,Small | 240mm,4
round,,,Medium | 330mm,5
round,,,Large | 380mm,6
square,Square Tray,Size,Small | 330mm,7
square,,,Medium | 380mm,8
square,,,Large,9
"""


@pytest.mark.parametrize(
    "answer", [CallerAct("inform", "Size", "Medium"), CallerAct("select", index=2)]
)
def test_a_variant_whose_cell_has_two_parts_can_be_chosen(make_model, ring, answer):
    call = ring(Agent(make_model(TRAYS)))
    call.do(CallerAct("inform", "Title", "Round Tray"))
    call.show()
    assert call.do(CallerAct("show"))["slot"] == "Size"
    assert call.turn.say.startswith("There's Round Tray. It comes in Small")
    call.do(answer)
    assert call.turn.chosen["Size"] == "Medium | 330mm"
    assert "Medium" in call.turn.say


def test_the_word_for_every_row_is_no_wish(make_model, ring):
    rows = [
        f"Plain {colour} {fabric},{colour},{fabric}"
        for colour in ("red", "green")
        for fabric in ("wool", "silk")
    ]
    call = ring(Agent(make_model("\n".join(["name,colour,fabric", *rows]), noun="scarf")))
    assert names(call.search("I would like a green silk scarf")) == {"Plain green silk"}


def test_a_kind_inside_a_name_that_was_said_asks_for_that_name(hire, ring):
    assert names(ring(hire).search("a piano bench please")) == {"Piano Bench"}


@pytest.mark.parametrize("words, most", [("nine fifty", "9.5"), ("twelve ninety nine", "12.99")])
def test_a_small_price_is_said_without_its_point(hire, ring, words, most):
    call = ring(hire)
    call.search(f"something under {words}")
    assert most in call.slots["price"][0]
