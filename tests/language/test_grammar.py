import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from askwise.database.catalogue import Constraint
from askwise.runtime.dialogue.acts import CallerAct, SystemAct
from askwise.runtime.language import Language
from askwise.runtime.task import load
from askwise.voicexml.browser.srgs import Grammar

TABLES = ["computers", "shop"]


@pytest.fixture(scope="module")
def grammars(tables):
    return {name: Grammar(language.grammar()) for name, (_, _, language) in tables.items()}


def some_prompt(catalogue, rng):
    column = rng.choice(catalogue.slots)
    options = tuple(Constraint(column.name, (value,)) for value in rng.sample(column.values, 2))
    rows = tuple(catalogue.row(rng.randrange(len(catalogue))) for _ in range(rng.randint(1, 3)))
    prompts = [
        None,
        SystemAct("ask", column.name),
        SystemAct("confirm", column.name, constraints=options[:1]),
        SystemAct("choose", column.name, constraints=options),
        SystemAct("present", rows=rows),
    ]
    return rng.choice(prompts)


@pytest.mark.parametrize("table", TABLES)
def test_grammar_and_parser_give_the_same_acts(tables, grammars, table):
    catalogue, _, language = tables[table]
    rng, understood = random.Random(1), 0
    for _ in range(400):
        sentence, prompt = language.sample(rng), some_prompt(catalogue, rng)
        tags = grammars[table].match(sentence)
        assert tags.isascii(), sentence
        assert language.interpret(tags, prompt) == language.parse(sentence, prompt), sentence
        understood += bool(language.parse(sentence, prompt))
    assert understood > 200


@pytest.mark.parametrize("table", TABLES)
def test_grammar_is_valid_srgs(tables, data, table):
    schema = etree.XMLSchema(etree.parse(data / "schemas" / "grammar.xsd"))
    schema.assertValid(etree.fromstring(tables[table][2].grammar()))


@pytest.mark.parametrize("table", TABLES)
def test_every_value_can_be_typed_and_said(tables, grammars, table):
    catalogue, _, language = tables[table]
    for column in catalogue.slots:
        for value, ways in language.spoken(column.name).items():
            assert all(way.replace(" ", "").replace("'", "").isalpha() for way in ways), ways
            for words in (value, *ways):
                acts = language.interpret(
                    grammars[table].match(words), SystemAct("ask", column.name)
                )
                assert acts == (CallerAct("inform", column.name, value),), words


@pytest.mark.parametrize("table", TABLES)
def test_phrased_acts_are_read_back(tables, grammars, table):
    catalogue, _, language = tables[table]
    rng = random.Random(2)
    for _ in range(300):
        acts = []
        for column in rng.sample(catalogue.slots, rng.randint(1, 3)):
            value = rng.choice(column.values)
            choices = [CallerAct("inform", column.name, value), CallerAct("dontcare", column.name)]
            if column.kind == "category" and value != "None":
                choices.append(CallerAct("deny", column.name, value))
            if column.kind == "number" and column.number(value) is not None:
                choices.append(CallerAct("inform", column.name, value, "at_most", strict=True))
            acts.append(rng.choice(choices))
        sentence = language.phrase(acts, rng)
        assert language.parse(sentence) == tuple(acts), sentence
        assert grammars[table].match(sentence), sentence


@pytest.mark.parametrize("text", ["16 GB", "2.4 GHz", "under $1,000", "a Dell, 16GB, please."])
def test_typed_numbers_match(tables, grammars, text):
    language = tables["computers"][2]
    assert language.interpret(grammars["computers"].match(text)) == language.parse(text) != ()


@pytest.mark.parametrize(
    "aside", ["my aunt's nagging me", "we're studying", "it crashed and died", "she swears by it"]
)
def test_small_talk_is_heard_and_ignored(tables, grammars, aside):
    tags = grammars["computers"].match(f"{aside} so a Dell")
    assert tables["computers"][2].interpret(tags) == (CallerAct("inform", "brand", "Dell"),)


def test_grammar_is_the_same_in_every_process(tables):
    code = (
        "import sys; from askwise.runtime.task import load;"
        "from askwise.runtime.language import Language;"
        "sys.stdout.buffer.write(Language(*load()).grammar())"
    )
    other = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True)
    assert other.stdout == tables["computers"][2].grammar()


def test_many_names_share_their_words(tmp_path):
    rows = [
        f"{['Red Widget', 'Blue Gadget'][row % 2]} {row},{'xyz'[row % 3]}" for row in range(6000)
    ]
    (path := tmp_path / "parts.csv").write_text("\n".join(["name,bin", *rows]))
    language = Language(*load(path))
    tags = Grammar(language.grammar()).match("the blue gadget five thousand and one")
    assert language.interpret(tags) == (CallerAct("inform", "name", "Blue Gadget 5001"),)
    assert len(language.phrases()) < 6000


@given(st.text(max_size=60) | st.text("0123456789 .,-$/kab'\"", max_size=400), st.randoms())
def test_any_text_is_read_without_error(tables, text, rng):
    for catalogue, _, language in tables.values():
        for act in language.parse(f"{language.sample(rng)} {text}", some_prompt(catalogue, rng)):
            assert act.slot is None or act.slot in catalogue.columns
