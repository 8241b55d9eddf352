"""Calls about tables that keep most of what a row is in its name."""

import pytest

from askwise.runtime import Agent, CallerAct, Hypothesis

BLINDS = """\
name,type,price
Ozark Green Roman Blind,Roman Blinds,$30
Fern Green Roman Blind,Roman Blinds,$34
Dune Beige Roman Blind,Roman Blinds,$28
Slate Grey Roman Blind,Roman Blinds,$31
Lime Green Roller Blind,Roller Blinds,$19
Ivory Roller Blind,Roller Blinds,$17
Navy Roller Blind,Roller Blinds,$18
"""
KITCHEN = """\
name,colour,material,price
Frying Pan 20cm,Blk,Iron,$20
Frying Pan 28cm,Blk,S/Steel,$28
Casserole 28cm,black,Iron,$60
Casserole 24cm,Cream,Iron,$50
Kettle 1.7L,Cream,Stainless Steel,$35
Kettle 1.2L,Silver,Plastic,$25
"""
BEDDING = """\
name,price
Pillow Protector,$9
Duvet and Pillow Bundle,$150
Pillow Spray,$5
Pillow Case,$7
Goose Down Pillow,$60
Bamboo Pillow,$40
Wool Blanket,$70
"""
HAIR = """\
name,type,price
Alba,Closure,$210
Bria,Closure,$216
Cleo,Closure,$240
Dara,Silk Base Closure,$170
Eden,Wig,$500
"""
DRINKS = """\
name,category,price
Cola,Drinks,$3
Diet Cola,Drinks,$3
Cola Zero,Drinks,$3
Lemonade,Drinks,$3
Falafel Wrap,Food,$8
"""
SWEETS = """\
Handle,Title,Option1 Name,Option1 Value,Variant Price
a,Lemon Tart,,,4
b,Lemon Meringue Tart,,,5
c,Classic Tart,Choose a flavour,Cherry,4
c,,,Wild Mint,4
c,,,Almond,4
c,,,Apple,4
c,,,Banana,4
d,Chewy Drops,Choose a flavour,Mint,2
d,,,Apple,2
e,Cherry Tart Slice,,,3
"""


def names(act):
    return [row.get("name") or row["Title"] for row in act["rows"]]


def test_a_plain_word_of_some_names_is_not_asked_about(make_model, ring):
    call = ring(Agent(make_model(BLINDS)))
    assert call.say("have you got roman blinds in green")["type"] != "confirm"
    assert call.turn.matches == 2


def test_the_same_word_in_an_aside_is_no_filter(make_model, ring):
    call = ring(Agent(make_model(BLINDS)))
    call.say("sorry, the lights just turned green")
    assert call.turn.matches == 7


@pytest.mark.parametrize(
    "words, name",
    [
        ("a twenty eight centimeter frying pan", "Frying Pan 28cm"),
        ("a casserole, 24 centimetres", "Casserole 24cm"),
        ("a 1.7 litre kettle", "Kettle 1.7L"),
        ("a stainless steel frying pan", "Frying Pan 28cm"),
    ],
)
def test_what_a_cell_abbreviates_is_found_as_it_is_said(make_model, ring, words, name):
    assert names(ring(Agent(make_model(KITCHEN))).search(words)) == [name]


def test_values_that_are_said_alike_are_searched_alike(make_model, ring):
    call = ring(Agent(make_model(KITCHEN)))
    call.say("black")
    assert call.turn.matches == 3


@pytest.mark.parametrize("words", ["silver", "cream"])
def test_a_synonym_that_is_a_value_joins_the_two(make_model, ring, words):
    columns = {"colour": {"synonyms": {"Silver": ["Cream"]}}}
    call = ring(Agent(make_model(KITCHEN, columns=columns)))
    call.say(words)
    assert call.turn.matches == 3


def test_the_thing_itself_is_offered_before_what_goes_with_it(make_model, ring):
    call = ring(Agent(make_model(BEDDING)))
    first = names(call.search("I need a pillow"))
    assert set(first[:2]) == {"Goose Down Pillow", "Bamboo Pillow"}
    assert len({*first, *names(call.say("more"))}) == 6


def test_the_cheapest_of_a_kind_may_be_filed_under_a_sort_of_it(make_model, ring):
    offer = ring(Agent(make_model(HAIR))).search("what is your cheapest closure")
    assert names(offer)[0] == "Dara"


def test_a_refused_name_rules_out_its_namesakes(make_model, ring):
    offer = ring(Agent(make_model(DRINKS))).search("something to drink, but not cola")
    assert names(offer) == ["Lemonade"]


def test_a_refused_option_rules_out_rows_that_have_it_only_in_their_name(make_model, ring):
    call = ring(Agent(make_model(SWEETS)))
    call.hear(Hypothesis((CallerAct("deny", "Choose a flavour", "Cherry"),)))
    assert call.turn.matches == 4
    assert "choose" not in call.turn.say.lower()


def test_the_values_most_like_a_lacking_one_are_named_first(make_model, ring):
    call = ring(Agent(make_model(SWEETS)))
    wishes = ("Title", "Classic Tart"), ("Choose a flavour", "Mint")
    call.hear(Hypothesis(tuple(CallerAct("inform", *wish) for wish in wishes)))
    assert "I do have Wild Mint" in call.turn.say


def test_a_new_value_replaces_its_like_in_an_earlier_wish_for_names(make_model, ring):
    table = SWEETS + "f,Lemon Drops,Choose a flavour,Lemon,2\n"
    call = ring(Agent(make_model(table)))
    call.hear(Hypothesis((CallerAct("inform", "Title", "any lemon tart"),)))
    offer = call.hear(Hypothesis((CallerAct("inform", "Choose a flavour", "Almond"),)))
    assert names(offer) == ["Classic Tart"]


def test_a_wish_that_changes_nothing_is_not_met_with_a_bare_question(make_model, ring):
    call = ring(Agent(make_model(BEDDING)))
    call.search("I need a pillow")
    call.say("I said a pillow")
    assert call.turn.say.startswith("That doesn't change what I found.")


def test_a_complaint_before_a_goodbye_does_not_keep_the_caller(make_model, ring):
    call = ring(Agent(make_model(BLINDS)))
    call.say("a roman blind")
    acts = CallerAct("no"), CallerAct("deny", "type", "Roman Blinds"), CallerAct("bye")
    assert call.hear(Hypothesis(acts))["type"] == "bye"


def test_a_question_in_the_shops_own_words_is_answered_at_once(make_model, ring):
    faq = [{"ask": ["Do you sharpen knives?"], "say": "Yes, on Thursdays. It's 3 dollars a blade."}]
    call = ring(Agent(make_model(KITCHEN, faq=faq)))
    call.say("do you sharpen knives")
    assert call.turn.say.startswith("Yes, on Thursdays.")


def test_a_call_by_keys_alone_never_asks_the_caller_to_speak(make_model, ring):
    call = ring(Agent(make_model(BLINDS), delivers=True))
    said = []
    for keys in ["", "*", *"9" * 3]:
        if call.turn.act.asking.type != "present":
            call.hear(Hypothesis(keys=keys))
            said.append(call.turn.say)
    for keys in "*11":
        call.hear(Hypothesis(keys=keys))
        said.append(call.turn.say)
    assert "phone number" in said[-1]
    assert not [each for each in said if " say " in each.lower()]


HELMETS = """\
Handle,Title,Option1 Name,Option1 Value,Variant Price,Variant Inventory Qty,\
Variant Inventory Tracker
a,Apex Helmet,Size,Medium,300,4,shopify
a,,,Large,300,4,shopify
b,Bolt Helmet,Size,Medium,200,4,shopify
b,,,Large,200,4,shopify
c,Crest Helmet,Size,Medium,400,4,shopify
c,,,Large,400,4,shopify
d,Dart Helmet,Size,Medium,500,4,shopify
e,Comet Rowing Machine,,,900,0,shopify
"""


@pytest.mark.parametrize("words", ["do you have that in large", "I'll take that one in a large"])
def test_a_size_after_talk_of_one_row_is_about_that_row(make_model, ring, words):
    call = ring(Agent(make_model(HELMETS)))
    call.search("just show me what you have")
    call.say("which is the cheapest")
    row = call.say(words)["row"]
    assert (row["Title"], row["Size"]) == ("Bolt Helmet", "Large")


def test_words_that_only_a_sold_out_row_has_are_not_denied(make_model, ring):
    call = ring(Agent(make_model(HELMETS)))
    call.say("I'm interested in a rowing machine")
    assert "Comet Rowing Machine is unavailable" in call.turn.say


def test_a_flavour_takes_in_its_sorts(make_model, ring):
    offer = ring(Agent(make_model(SWEETS))).search("something with mint flavour")
    assert set(names(offer)) == {"Classic Tart", "Chewy Drops"}


def test_a_row_that_is_named_gets_a_stuck_search_going(make_model, ring):
    call = ring(Agent(make_model(BLINDS)))
    wishes = (
        CallerAct("inform", "type", "Roller Blinds"),
        CallerAct("inform", "price", "30", "at_least"),
    )
    assert call.hear(Hypothesis(wishes))["type"] == "relax"
    named = Hypothesis((CallerAct("inform", "name", "Fern Green Roman Blind"),), confidence=0.9)
    assert names(call.hear(named)) == ["Fern Green Roman Blind"]


def test_part_of_a_phone_number_is_not_logged_as_a_wish(make_model, ring):
    call = ring(Agent(make_model(BLINDS)))
    call.hear(Hypothesis((CallerAct("unknown", value="5550"),), text="it's 020 7946 5550"))
    logged = call.turn.redacted()
    assert "5550" not in repr((logged.say, logged.hypotheses))


@pytest.mark.parametrize("certainty, value", [(0.5, "faq"), (0.95, None)])
def test_a_doubtful_question_is_checked_before_a_doubtful_wish(make_model, ring, certainty, value):
    faq = [{"ask": ["Do you deliver?"], "say": "Yes, within ten miles."}]
    call = ring(Agent(make_model(KITCHEN, faq=faq)))
    acts = CallerAct("faq", index=1), CallerAct("inform", "material", "Iron")
    assert call.hear(Hypothesis(acts, certainty=(0.6, certainty))).get("value") == value


def test_a_corrected_exclusion_takes_the_place_of_the_one_that_was_put(make_model, ring):
    call = ring(Agent(make_model(KITCHEN)))
    both = CallerAct("deny", "material", "Iron"), CallerAct("deny", "material", "Plastic")
    assert call.hear(Hypothesis(both, confidence=0.6))["type"] == "confirm"
    call.hear(Hypothesis((CallerAct("no"), both[1])))
    assert call.turn.slots["material"].value == "not Plastic"


@pytest.mark.parametrize("confidence", [0.6, 0.75, 0.88])
def test_a_lone_wish_for_a_column_with_no_question_is_never_dropped(make_model, ring, confidence):
    model = make_model(KITCHEN, learner="belief", slots=["colour"])
    call = ring(Agent(model))
    call.search("just show me what you have")
    call.hear(Hypothesis((CallerAct("inform", "material", "Plastic"),), confidence=confidence))
    assert "material" in call.turn.slots


def test_a_measure_counts_for_more_where_goods_come_in_a_few(make_model):
    rows = "".join(f"{(14, 15, 17)[n % 3]},{n % 37 + 40},${n + 500}\n" for n in range(90))
    columns = make_model(f"screen,width,price\n{rows}").catalogue.columns
    assert columns["screen"].interest > 1.5 * columns["width"].interest


@pytest.mark.parametrize(
    "words, op",
    [
        ("a kettle, up to about 30 dollars", "at_most"),
        ("no more than around thirty dollars", "at_most"),
        ("a pan for roughly 30 dollars at most", "at_most"),
        ("a casserole for about 30 dollars", "about"),
    ],
)
def test_a_limit_that_is_hedged_is_still_a_limit(make_model, ring, words, op):
    call = ring(Agent(make_model(KITCHEN)))
    call.say(words)
    assert [act.op for act in call.turn.heard if act.slot == "price"] == [op]


GIFTS = """\
Handle,Title,Body (HTML),Type,Product Category,Option1 Name,Option1 Value,Variant Price
a,Acacia Delight,Raw and unfiltered from our own hives in the hills.,Pantry,Honey,,,9
b,Heather Gold,A dark and strong spread from the northern moors.,Pantry,Honey,,,11
c,Fig Candle,Poured by hand into a jar of thick green glass.,Candles,Home,Style,A,14
c,,,,,,B,14
d,Luna Drops,Hammered by hand from sheets of recycled silver.,Earrings,Ears,,,30
e,Sola Cuff,A wide band that is beaten from polished brass.,Brass Bracelets,Bracelets,,,28
"""


def test_the_container_of_a_thing_is_no_wish(make_model, ring):
    offer = ring(Agent(make_model(GIFTS))).search("I'd like a jar of honey")
    assert set(names(offer)) == {"Acacia Delight", "Heather Gold"}


@pytest.mark.parametrize(
    "words, heard", [("a candle set, 20 dollars max", False), ("style a", True)]
)
def test_an_article_is_not_a_variant(make_model, ring, words, heard):
    call = ring(Agent(make_model(GIFTS)))
    call.say(words)
    assert any(act.slot == "Style" for act in call.turn.heard) == heard


def test_a_new_kind_replaces_one_from_the_other_column_of_kinds(make_model, ring):
    call = ring(Agent(make_model(GIFTS)))
    call.hear(Hypothesis((CallerAct("inform", "Type", "Earrings"),)))
    offer = call.hear(Hypothesis((CallerAct("inform", "Product Category", "Bracelets"),)))
    assert names(offer) == ["Sola Cuff"]


def test_a_wish_of_another_nature_does_not_replace_a_kind(make_model, ring):
    call = ring(Agent(make_model(GIFTS)))
    call.hear(Hypothesis((CallerAct("inform", "Product Category", "Honey"),)))
    assert call.hear(Hypothesis((CallerAct("inform", "Type", "Candles"),)))["type"] == "relax"


def test_the_caller_is_told_when_a_named_row_gives_way_to_a_new_wish(make_model, ring):
    call = ring(Agent(make_model(KITCHEN)))
    call.do(CallerAct("inform", "name", "Kettle 1.7L"))
    call.show()
    call.do(CallerAct("inform", "colour", "Silver"))
    assert call.turn.say.startswith("That one doesn't fit, so I'm looking at others.")


def test_a_row_that_the_caller_gives_up_is_not_said_to_fail(make_model, ring):
    call = ring(Agent(make_model(KITCHEN)))
    call.do(CallerAct("inform", "name", "Kettle 1.7L"))
    call.show()
    call.do(CallerAct("dontcare", "name"), CallerAct("inform", "colour", "Silver"))
    assert "doesn't fit" not in call.turn.say


COOLERS = """\
name,price
Breeze 1 Ton 5 Star Air Conditioner,$400
Breeze 1.5 Ton 5 Star Air Conditioner,$520
Polar 1.5 Ton 5 Star Air Conditioner,$560
Polar 1.5 Ton 3 Star Air Conditioner,$450
"""
SHOES = """\
Handle,Title,Option1 Name,Option1 Value,Variant Price
a,Court Low,Size,44 EU - 10 US,90
a,,,44.5 EU - 10.5 US,90
a,,,40 EU - 7 US,90
b,Trail High,Size,44.5 EU - 10.5 US,120
b,,,41 EU - 8 US,120
"""


@pytest.mark.parametrize("words, prices", [("1.5 ton 5 star", {520, 560}), ("1 ton", {400})])
def test_a_number_in_a_name_is_matched_whole(make_model, ring, words, prices):
    call = ring(Agent(make_model(COOLERS)))
    call.do(CallerAct("inform", "name", words))
    assert {row["price"] for row in call.show()["rows"]} == {f"${each}" for each in prices}


def test_a_size_is_found_in_either_of_the_ways_that_a_variant_gives_it(make_model, ring):
    call = ring(Agent(make_model(SHOES)))
    call.do(CallerAct("inform", "Size", "10"))
    assert [row["Size"] for row in call.show()["rows"]] == ["44 EU - 10 US"]


def test_a_kind_does_not_become_its_accessories_to_meet_a_budget(make_model, ring):
    rows = "Alba,Chair,$90\nBria,Chair,$120\nCleo,Chair Cushion,$15\nDara,Table,$200\n"
    call = ring(Agent(make_model(f"name,type,price\n{rows}")))
    call.do(CallerAct("inform", "type", "Chair"), CallerAct("inform", "price", "20", "at_most"))
    assert call.show()["type"] in ("relax", "no_match")
