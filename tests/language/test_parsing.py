"""The reader is learned, so it is held to most of many wordings and to all of some plain ones."""

import subprocess
import sys
from datetime import datetime
from itertools import islice
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from askwise.database.catalogue import Constraint
from askwise.runtime.dialogue.acts import CallerAct, Hypothesis, SystemAct
from askwise.runtime.language import Language
from askwise.runtime.task import Faq, load
from askwise.trainer.reader.judging import heard, meant
from askwise.trainer.reader.scenes import read_sections, read_sentences

NOW = datetime(2027, 1, 1, 9)  # a Friday
GREET = SystemAct("greet")
SURE = 0.85


def sentences(tables, file):
    for heading, lines in read_sections(Path(__file__).with_name(file).read_text("utf-8")):
        table, _, heading = heading.partition(" ")
        catalogue, _, language = tables[table]
        rows = [catalogue.row(row) for row in range(3)]
        yield from ((language, each) for each in read_sentences(heading, lines, rows))


def read(language, text, prompt=GREET):
    return language.read([Hypothesis(text=text)], prompt, NOW)[0]


def misreadings(tables, file):
    """Each sentence that is read wrongly, with what it is read as and how surely."""
    wrong = {}
    for language, sentence in sentences(tables, file):
        catalogue, top = language.catalogue, read(language, sentence.text, sentence.prompt)
        expected = meant(catalogue, sentence)
        if heard(catalogue, sentence.prompt, top.acts) != expected:
            wrong[sentence.text] = expected, top.acts, top.certainty
    return wrong


def test_plain_sentences_give_their_acts(tables):
    assert misreadings(tables, "plain.txt") == {}


def test_nearly_all_wordings_give_their_acts(tables):
    wrong = misreadings(tables, "wordings.txt")
    assert len(wrong) < 0.1 * len(list(sentences(tables, "wordings.txt"))), wrong


def test_an_exact_answer_has_no_doubt_and_loads_no_network():
    program = (
        "import sys; from askwise.runtime.language import Language;"
        "from askwise.runtime.task import load; language = Language(*load());"
        "print([language.parse(text)[0].type for text in ('um, yes', 'a Dell please', 'hold on')]);"
        "print('onnxruntime' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed.splitlines() == ["['yes', 'inform', 'wait']", "False"]


@pytest.mark.parametrize(
    ("files", "cause"),
    [((), "lacks model.safetensors"), (("model.safetensors",), "is not the file")],
)
def test_a_wrong_encoder_folder_is_refused_in_one_line(tmp_path, monkeypatch, files, cause):
    from askwise.runtime.language.understanding.pretrained import encoder_folder

    for name in files:
        (tmp_path / name).write_bytes(b"something else")
    monkeypatch.setenv("ASKWISE_ENCODER", str(tmp_path))
    with pytest.raises(ValueError, match=cause):
        encoder_folder.__wrapped__()


def test_a_value_that_fits_two_columns_is_in_doubt(tables):
    language = tables["computers"][2]
    top = read(language, "128 gigs")
    assert top.acts[0].slot in ("ram_size", "hdd_size")
    assert top.certainty[0] < SURE


def test_a_rival_reading_follows_the_list_with_only_its_own_acts(tables):
    rivals = 0
    for language, sentence in islice(sentences(tables, "wordings.txt"), 0, None, 5):
        given = Hypothesis(text=sentence.text, confidence=0.9)
        top, *others = language.read([given], sentence.prompt, NOW)
        for rival in others:
            rivals += 1
            assert (rival.text, rival.confidence) == (sentence.text, 0.9)
            assert set(rival.acts).isdisjoint(top.acts)
            assert 0 < max(rival.certainty) < SURE
    assert rivals


def test_every_hypothesis_is_read_and_given_acts_are_kept(tables):
    given_acts = Hypothesis((CallerAct("more"),), confidence=0.1)
    hypotheses = [Hypothesis(text="I want an Acer"), Hypothesis(text="I want an Asus"), given_acts]
    first, second, third = tables["computers"][2].read(hypotheses, GREET, NOW)[:3]
    assert [first.acts[0].value, second.acts[0].value, third] == ["Acer", "Asus", given_acts]


@pytest.mark.parametrize(
    ("slot", "text", "value"),
    [("year", "ninety", "1990"), ("year", "fifteen", "2015"), ("bedrooms", "half a dozen", "6"),
     ("viewing time", "tenish", "10:00")],
)  # fmt: skip
def test_numbers_in_short_and_loose_forms(tables, slot, text, value):
    top = read(tables["flats"][2], text, SystemAct("ask", slot))
    assert [(act.slot, act.value) for act in top.acts] == [(slot, value)]


def test_what_the_table_lacks_keeps_the_callers_words(tables):
    catalogue, _, language = tables["computers"]
    assert CallerAct("inform", "brand", "Toshiba") in read(language, "a Toshiba laptop").acts
    assert (
        CallerAct("unknown", value="backlit keyboard")
        in read(language, "a Dell with a backlit keyboard").acts
    )
    question, offer = "Does it have a touchscreen?", SystemAct("present", rows=(catalogue.row(0),))
    assert read(language, question, offer).acts == (CallerAct("request", value=question),)


def test_unusual_words_that_were_passed_over_are_reported(tables):
    top = read(tables["computers"][2], "My wife is a palaeontologist and she needs a Dell")
    assert (top.acts, top.skipped) == (
        (CallerAct("inform", "brand", "Dell"),),
        ("palaeontologist",),
    )


def test_items_of_a_list_are_all_wanted_unless_one_will_do(tables):
    language = tables["flats"][2]
    assert [act.also for act in read(language, "a garden and a lift").acts] == [False, True]
    assert [act.also for act in read(language, "a garden or a lift").acts] == [False, False]


@pytest.mark.parametrize(
    ("text", "entry"),
    [
        ("what time do you shut", 1),
        ("could you deliver it to my house", 2),
        ("what if I want to bring it back", 3),
        ("is there somewhere to park", None),
        ("are you hiring at the moment", None),
        ("will you take my amex", 4),
        ("which cards do you take", 4),
        ("a Dell with sixteen gigs", None),
    ],
)
def test_the_shops_own_questions_are_matched_by_meaning(tables, text, entry):
    catalogue, task, _ = tables["computers"]
    faq = (
        Faq(("When are you open?",), "Nine to five, Monday to Saturday."),
        Faq(("Do you deliver?",), "We deliver anywhere in the county."),
        Faq(("Can I return something?",), "Yes, within thirty days."),
        Faq(("How can I pay?",), "We take cash, Visa, Mastercard and Amex, but no cheques."),
    )
    acts = read(Language(catalogue, replace(task, faq=faq)), text).acts
    assert [act.index for act in acts if act.type == "faq"] == [entry] * bool(entry)


@pytest.mark.parametrize(
    ("table", "text", "acts"),
    [
        ("cars93", "a van that seats seven", "Type=Van; Passengers=7"),
        ("cars93", "a Mercedes under 40 thousand dollars", "Manufacturer=Mercedes-Benz; Price<40"),
        ("cars93", "lighter than 3000 pounds", "Weight<3000"),
        ("computers-1995", '8 megs of RAM, a 15" screen and no CD', "ram=8; screen=15; cd=no"),
        ("diamonds", "half a carat, color I, V V S one", "carat=0.5; color=I; clarity=VVS1"),
    ],
)
def test_public_tables(data, table, text, acts):
    catalogue, task = load(data / "tables" / f"{table}.csv")
    (sentence,) = read_sentences("greet", [f"{acts} :: {text}"], [])
    top = read(Language(catalogue, task), text)
    assert heard(catalogue, GREET, top.acts) == meant(catalogue, sentence)


@pytest.mark.parametrize("table", ["computers", "flats", "trips", "walks"])
def test_what_the_system_says_of_a_value_can_be_said_back(tables, table):
    catalogue, _, language = tables[table]
    for column in catalogue.columns.values():
        for value in column.values[:4] if column.role in ("ask", "filter") else ():
            wish = Constraint(column.name, (value,))
            asked = language.say(SystemAct("confirm", column.name, constraints=(wish,)))
            said = asked.removeprefix("Did you mean ")
            acts = read(language, said, SystemAct("ask", column.name)).acts
            values = [(act.slot, column.find(act.value or "")) for act in acts]
            assert (column.name, value) in values, asked


WORDS = "not no Dell under 5 1e9 0 the second last June 31st to , $ half past or and £ ² ٣ cheaper"


@settings(max_examples=60)
@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=8), max_size=9), st.data())
def test_any_words_give_the_same_well_formed_acts_twice(tables, words, data):
    catalogue, _, language = tables[data.draw(st.sampled_from(sorted(tables)))]
    offer = SystemAct("present", rows=(catalogue.row(0), catalogue.row(1)))
    prompt = data.draw(st.sampled_from([GREET, SystemAct("ask", catalogue.slots[0].name), offer]))
    top = read(language, " ".join(words), prompt)
    assert top == replace(read(language, " ".join(words) + " ", prompt), text=top.text)
    assert len(top.certainty) in (0, len(top.acts))
    assert all(act.slot in (None, *catalogue.columns) for act in top.acts)


def test_a_turn_too_long_to_read_whole_is_not_read_in_part(tables):
    assert read(tables["computers"][2], "a Dell " + "and so on " * 40 + "is what I hate").acts == ()


@pytest.mark.parametrize(
    ("text", "amounts"),
    [("under half a lakh", [50_000]), ("between five and eight hundred thousand", [5e5, 8e5])],
)
def test_large_sums(tables, text, amounts):
    catalogue, _, language = tables["flats"]
    acts = read(language, text, SystemAct("ask", "rent")).acts
    assert [catalogue.columns["rent"].number(act.value) for act in acts] == amounts


def test_words_like_no_value_of_a_column_never_filter_it(tables):
    acts = read(tables["computers"][2], "do you have a showroom in Bangalore").acts
    assert not any(act.type == "inform" for act in acts)
