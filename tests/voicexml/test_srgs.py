import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askwise.voicexml.browser.srgs import Grammar


def xml(root, rules="", attributes='tag-format="semantics/1.0"'):
    return (
        f'<grammar xmlns="http://www.w3.org/2001/06/grammar" root="r" {attributes}>'
        f'{rules}<rule id="r">{root}</rule></grammar>'
    ).encode()


def test_case_and_closing_punctuation_are_ignored_and_nothing_else():
    grammar = Grammar(xml('<token>Škoda O\'Neil</token> "2.4 GHz" .net<tag>out=1</tag>'))
    assert grammar.match("  šKODA, o'neil 2.4\tghz .NET?! ") == 1
    for other in [
        "skoda o'neil 2.4 ghz .net",
        "škoda oneil 2.4 ghz .net",
        "škoda o'neil 24 ghz net",
    ]:
        assert grammar.match(other) is None


@pytest.mark.parametrize(
    ("root", "meaning"),
    [
        ('to <ruleref uri="#city"/>', "NYC"),
        ("to new york", "to New York"),
        ('to <ruleref uri="#city"/><tag>out.to=rules.city</tag>', {"to": "NYC"}),
        ('to <ruleref uri="#city"/><tag>out=rules.latest()+meta.city.text</tag>', "NYCNew York"),
        (
            '<tag>var n=base</tag><item repeat="3"><ruleref uri="#any"/><tag>out=++n</tag></item>',
            13,
        ),
        ('<ruleref special="GARBAGE"/> york<tag>out=meta.current().text</tag>', "to New York"),
        ('to new york<ruleref special="NULL"/><tag>out=typeof JSON // no ES5</tag>', "undefined"),
        ('to new york<ruleref special="VOID"/>', None),
    ],
)
def test_tags_follow_sisr(root, meaning):
    rules = """<tag>var base = 10</tag>
        <rule id="city">new york<tag>out="NYC"; var n = 0</tag></rule>
        <rule id="any"><one-of><item>to</item><item>new</item><item>york</item></one-of></rule>"""
    assert Grammar(xml(root, rules)).match("to New York") == meaning


def test_literal_tags_and_keys():
    keys = xml(
        "1 #<tag>it's one</tag>", attributes='mode="dtmf" tag-format="semantics/1.0-literals"'
    )
    assert Grammar(keys).match("1#") == "it's one"


def test_the_first_item_that_leads_to_a_match_wins():
    items = "".join(
        f'<item>{words}<tag>out+="{name}"</tag></item>'
        for name, words in zip("WXYZ", ["a b", "a", "b c", "b"], strict=True)
    )
    grammar = Grammar(xml(f'<tag>out=""</tag><item repeat="1-"><one-of>{items}</one-of></item>'))
    assert [grammar.match(text) for text in ["a b", "a b c"]] == ["W", "XY"]


def test_left_recursion():
    more = '<item><ruleref uri="#r"/> up<tag>out=rules.r+1</tag></item>'
    grammar = Grammar(xml(f"<one-of>{more}<item>go<tag>out=0</tag></item></one-of>"))
    assert [grammar.match(text) for text in ["go up up up", "up"]] == [3, None]


def test_an_ambiguous_grammar_and_a_long_list_can_be_matched():
    nested = Grammar(xml('<item repeat="0-">' * 6 + "a" + "</item>" * 6 + "b"))
    assert nested.match("a " * 60) is None
    items = "".join(f"<item>model {n}<tag>out={n}</tag></item>" for n in range(30_000))
    models = Grammar(xml(f'<item repeat="1-"><one-of>{items}</one-of></item>'))
    assert models.match("model 7 " * 500 + "model 29999") == 29999


# Each expansion is SRGS with the regular expression that means the same.
expansions = st.recursive(
    st.sampled_from([("a ", "a"), ("b ", "b"), ("a b ", "ab"), ('<ruleref special="NULL"/>', "")]),
    lambda inner: st.one_of(
        st.tuples(inner, inner).map(lambda p: (p[0][0] + p[1][0], p[0][1] + p[1][1])),
        st.tuples(inner, inner).map(
            lambda p: (
                f"<one-of><item>{p[0][0]}</item><item>{p[1][0]}</item></one-of>",
                f"(?:{p[0][1]}|{p[1][1]})",
            )
        ),
        st.tuples(inner, st.sampled_from(["0", "2", "0-1", "0-", "1-", "2-3", "3-"])).map(
            lambda p: (
                f'<item repeat="{p[1]}">{p[0][0]}</item>',
                f"(?:{p[0][1]}){{{p[1].replace('-', ',')}}}",
            )
        ),
    ),
    max_leaves=6,
)


@settings(max_examples=150)
@given(expansions)
def test_a_grammar_accepts_what_its_regular_expression_does(expansion):
    grammar = Grammar(xml(expansion[0]))
    for number in range(1, 32):
        letters = f"{number:b}"[1:].translate(str.maketrans("01", "ab"))
        accepted = grammar.match(" ".join(letters)) is not None
        assert accepted == bool(re.fullmatch(expansion[1], letters))


@pytest.mark.parametrize(
    ("grammar", "cause"),
    [
        (b"<grammar", "well-formed"),
        (b"<grammar/>", "namespace"),
        (xml('<ruleref uri="#gone"/>'), "gone"),
        (xml('<ruleref uri="other.grxml#r"/>'), "other.grxml"),
        (xml("a", '<rule id="r">b</rule>'), "two rules"),
        (xml('<item repeat="3-1">a</item>'), "3-1"),
        (xml("<count>a</count>"), "<count>"),
        (xml("a<tag>out=1</tag>", attributes=""), "tag-format"),
        (xml("a<tag>undeclared=1</tag>"), "undeclared"),
        (xml("a<tag>out=(</tag>"), "SyntaxError"),
        (xml("a<tag>out=process.env</tag>"), "process"),
    ],
)
def test_a_faulty_grammar_is_named(grammar, cause):
    with pytest.raises(ValueError, match=cause):
        Grammar(grammar).match("a")


def test_entities_are_not_resolved(tmp_path):
    (tmp_path / "word").write_text("private")
    doctype = f'<!DOCTYPE grammar [<!ENTITY word SYSTEM "{(tmp_path / "word").as_uri()}">]>'
    with pytest.raises(ValueError, match="&word; is not resolved"):
        Grammar(doctype.encode() + xml("&word;"))


@settings(max_examples=300)
@given(st.integers(0, 250), st.integers(0, 12), st.text('<>/"#-01ar &;=', max_size=4), st.text())
def test_a_damaged_grammar_works_or_is_refused(at, length, patch, text):
    sound = xml(
        '<item repeat="0-10"><one-of><item>a</item><item><ruleref uri="#r"/> a</item></one-of>'
        "</item><tag>out='a'</tag>"
    )
    try:
        grammar = Grammar(sound[:at] + patch.encode() + sound[at + length :])
        assert grammar.match(text + " zebra") is None
        grammar.match("a a")
    except ValueError as error:
        assert "\n" not in str(error)
