"""Every kind of wish is weighed, so nothing faint changes a search for good."""

import random
import sqlite3
from contextlib import closing
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from askwise.runtime import Agent, CallerAct, Hypothesis, Model
from askwise.runtime.call.search import Index, Search
from askwise.runtime.dialogue.acts import SystemAct
from askwise.trainer import evaluate

YES, NO, ANY = CallerAct("yes"), CallerAct("no"), CallerAct("dontcare")
FORMATS = Path(__file__).parent / "formats"


def inform(slot, value, op=None, **more):
    return CallerAct("inform", slot, value, op, **more)


def deny(slot, value):
    return CallerAct("deny", slot, value)


def some_wish(rng, column):
    value, name = rng.choice(column.values), column.name
    forms = [
        [inform(name, value)],
        [deny(name, value)],
        [inform(name, value), inform(name, rng.choice(column.values))],
        [CallerAct("dontcare", name)],
    ]
    if column.kind == "number":
        op = rng.choice(["at_least", "at_most"])
        forms += [[inform(name, value, op)], [CallerAct("prefer", name, op=op)]]
    return rng.choice(forms)


def high(call):
    return {name: value for name, (value, level) in call.slots.items() if level == "HIGH"}


def rows_meeting(catalogue, values):
    rows = np.ones(len(catalogue), bool)
    for name, text in values.items():
        column = catalogue.columns[name]
        for part in [text] if column.read(text) else text.split(" and not "):
            if part != "any":
                rows &= column.meets(column.read(part if text.startswith(part) else f"not {part}"))
    return rows.sum()


@given(st.integers())
def test_a_faint_turn_that_is_denied_leaves_the_search_as_it_was(each_model, seed):
    rng, index = random.Random(seed), Index(each_model)
    columns = [c for c in each_model.catalogue.columns.values() if c.role in ("ask", "filter")]
    goal = {column.name: some_wish(rng, column) for column in rng.sample(columns, 3)}
    search = Search(index)
    search.proceed()

    def hear(acts, confidence):
        nonlocal search
        assert search.hear([Hypothesis(tuple(acts), confidence=confidence)], search.act())
        search = Search(index, search.memory())

    def truthfully():
        act = search.act()
        said = goal.get(act.slot, [ANY]) if act.type in ("ask", "choose") else [YES]
        hear(rng.choice([*goal.values()]) if act.type == "greet" else said, rng.choice([0.92, 1]))

    for _ in range(rng.randint(1, 6)):
        truthfully()
    while search.act().type in ("confirm", "choose", "relax"):
        truthfully()
    before = search.query(), search.order, search.matches.count()
    hear(some_wish(rng, rng.choice(columns)), rng.uniform(0.01, 0.2))
    assert set(search.query()) <= set(before[0]) and search.order in (before[1], None)
    hear([NO], 0.95)
    assert (search.query(), search.order, search.matches.count()) == before


@given(st.integers())
def test_the_slots_account_for_the_matches_and_the_state_stays_small(ring, each_agent, seed):
    rng, call, catalogue = random.Random(seed), ring(each_agent), each_agent.model.catalogue

    def hypothesis():
        acts = [act for c in rng.sample(catalogue.slots, 2) for act in some_wish(rng, c)]
        return Hypothesis(tuple(rng.choice([acts, acts, [YES], [NO]])), confidence=rng.random())

    for _ in range(12):
        call.hear(*sorted((hypothesis() for _ in range(3)), key=lambda each: -each.confidence))
        if call.turn.done:
            break
        assert call.turn.matches == rows_meeting(catalogue, high(call))
        assert len(call.turn.state) * 4 / 3 < 1_900


@pytest.mark.parametrize("faint", [inform("brand", "Apple"), CallerAct("dontcare", "brand")])
def test_an_exclusion_outlasts_a_faint_turn(call, faint):
    call.do(deny("brand", "Apple"), confidence=0.95)
    matches = call.turn.matches
    call.do(faint, confidence=0.04)
    call.do(NO)
    assert (call.slots["brand"], call.turn.matches) == (("not Apple", "HIGH"), matches)


def test_a_faint_change_counts_once_it_is_confirmed_and_a_faint_yes_confirms_nothing(ring, agent):
    call = ring(agent)
    call.do(inform("brand", "Dell"))
    assert call.do(inform("brand", "HP"), confidence=0.1)["value"] == "HP"
    call.do(YES, confidence=0.05)
    assert high(call).get("brand") != "HP"
    call.do(YES)
    assert high(call)["brand"] == "HP"


def test_a_preference_is_weighed_and_can_be_dropped(call):
    dearest = CallerAct("prefer", "price", op="at_least")
    call.do(inform("brand", "Dell"), CallerAct("dontcare", "price"))
    usual = call.show()["rows"]
    call.do(dearest, confidence=0.35)
    assert call.act["type"] == "confirm" or call.act["rows"] == usual
    prices = [int(row["price"][1:].replace(",", "")) for row in call.do(dearest)["rows"]]
    assert prices == sorted(prices, reverse=True) and call.act["rows"] != usual
    call.do(CallerAct("dontcare", "price"))
    assert call.act["rows"] == usual


def test_a_doubtful_reading_is_confirmed_however_well_it_was_heard(call):
    act = call.hear(
        Hypothesis((inform("brand", "Dell"), inform("type", "desktop")), certainty=(0.6, 1))
    )
    assert (act["type"], act["value"]) == ("confirm", "Dell")
    assert call.slots == {"brand": ("Dell", "LOW"), "type": ("desktop", "HIGH")}


def test_transcripts_with_one_meaning_count_together(call):
    dell = [Hypothesis((inform("brand", "Dell"),), confidence=0.098)] * 10
    call.hear(*dell)
    assert call.slots["brand"] == ("Dell", "HIGH")


def test_a_value_that_no_row_has_is_told_at_once(call):
    act = call.do(inform("brand", "Toshiba"), inform("type", "notebook"), confidence=0.95)
    assert (act["type"], act["value"]) == ("relax", "Toshiba")


def test_two_bounds_that_meet_are_one_value(call):
    call.do(inform("ram_size", "16 GB", "at_least"), inform("ram_size", "16 GB", "at_most"))
    assert call.slots["ram_size"] == ("16 GB", "HIGH")


def test_a_value_that_is_denied_is_ruled_out_and_the_slot_is_asked_again(call):
    call.do(inform("brand", "Dell"))
    call.do(deny("brand", "Dell"))
    while call.act["type"] == "ask":
        call.do(ANY)
    assert call.slots["brand"] == ("not Dell", "HIGH")


def test_a_refusal_brings_a_question_or_other_rows(each_model):
    search = Search(index := Index(each_model))
    search.proceed()
    search.hear([Hypothesis((inform("type", "notebook"),))], search.act())
    search.show()
    first = search.offer()
    search.refused(first)
    while (act := search.act()).type in ("ask", "confirm"):
        search = Search(index, search.memory())
        search.hear([Hypothesis((ANY if act.type == "ask" else YES,))], act)
    assert len(search.offer()) == 3 and not set(search.offer()) & set(first)


def test_a_yes_answers_the_recorded_prompt(model):
    search, brand = Search(Index(model)), model.catalogue.columns["brand"]
    search.track([Hypothesis((YES,))], SystemAct("confirm", "brand", None, (brand.read("HP"),)))
    assert search.view()["brand"].value == "HP"


@pytest.fixture(scope="module", params=["rule", "belief"])
def boats(make_model, request):
    rng, kinds = random.Random(0), ["Puffin", "Gannet", "Osprey", "Curlew"]
    rows = [
        f"{kinds[n % 4]} {rng.getrandbits(200):x} {n},{['red', 'blue'][n % 7 % 2]},"
        + ["galley; shower", "galley", "shower"][n % 3]
        for n in range(400)
    ]
    table = "\n".join(["name,colour,fittings", *rows])
    return Agent(make_model(table, request.param, 1, name="name", slots=("colour", "fittings")))


def test_a_group_of_any_size_is_one_small_wish(ring, boats):
    def group(make, word):
        names = boats.model.catalogue.columns["name"].values
        return [make("name", name) for name in names if name.startswith(word)]

    call = ring(boats)
    call.do(*group(deny, "Puffin"))
    call.do(*group(deny, "Gannet"))
    assert (call.slots["name"][0], call.turn.matches) == ("not Puffin or Gannet", 200)
    call.do(*group(inform, "Puffin"), *group(inform, "Osprey"), *group(inform, "Curlew"))
    assert call.turn.matches == 300
    call.do(inform("name", "Gannet"))
    assert call.turn.matches == 100
    assert len(call.turn.state) < 800


def test_a_list_shows_both_what_is_wanted_and_what_is_not(ring, boats):
    call = ring(boats)
    call.do(deny("fittings", "shower"))
    call.do(inform("fittings", "galley"))
    assert (call.slots["fittings"], call.turn.matches) == (("galley and not shower", "HIGH"), 133)


def test_the_networks_of_format_1_keep_their_weights_and_their_skill():
    path = FORMATS / "1-belief.sqlite"
    with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as db:
        old = {name: np.load(BytesIO(npy)) for name, npy in db.execute("select * from policy")}
    model = Model.load(path)
    for new, weights in (model.policy.observer, old["ear"]), (model.policy.actor, old["actor"]):
        assert (new[:, :, :32] == weights).all() and not new[:, :, 32:].any()
    assert evaluate(model, recognizer="paper", dialogues=2_000).success.mean > 0.85
