"""`askwise calls`: scripted calls give exactly the right lines, and each leads to its calls."""

import json
import time
import tomllib
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from unittest import mock

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from askwise.cli import main
from askwise.runtime import CallerAct, Hypothesis
from askwise.runtime.calllog import unknown_words
from askwise.runtime.calllog.records import Glossary
from askwise.runtime.task import Faq

BYE = {"acts": [{"type": "bye"}]}
SELECT = {"acts": [{"type": "select", "index": 1}]}


def calls(*arguments):
    return CliRunner().invoke(main, ["calls", *arguments], catch_exceptions=False)


def summary(*arguments):
    return json.loads(calls("--json", *arguments).stdout)


def page(*arguments):
    calls("--report", "page.html", *arguments)
    return html.parse("page.html").getroot()


def said(text="", *others, **wishes):
    """Words with the acts that they are taken for, so that these tests rest on no reader."""
    informs = [{"type": "inform", "slot": slot, "value": value} for slot, value in wishes.items()]
    return {"text": text, "acts": [*others, *informs]}


def test_each_empty_search_counts_once_a_call(client):
    green_silk = said(colour="green", fabric="silk")
    client.call(green_silk, said("", {"type": "repeat"}))
    client.call(green_silk, said("how about size 16", colour="red", size="16"))
    client.call(said(colour="mauve", fabric="wool"))
    client.call(said(colour="mauve", size="10"), said("blue then", {"type": "no"}, colour="blue"))
    assert summary()["no_stock"] == {
        "colour: green, fabric: silk": 2,
        "colour: mauve": 2,
        "colour: red, fabric: silk, size: 16": 1,
    }
    assert summary()["misheard_values"] == []


def test_a_corrected_mishearing_is_not_missing_stock(client):
    green_silk = said(colour="green", fabric="silk")
    client.call(green_silk, said("I said red", colour="red"))
    client.call(
        green_silk, said("", {"type": "deny", "slot": "colour", "value": "green"}, colour="red")
    )
    rival = said(colour="red", fabric="silk") | {"confidence": 0.02}
    turn = client.say(client.start(), green_silk | {"confidence": 0.97}, rival)
    client.say(turn, said(colour="red"))
    assert summary()["no_stock"] == {}
    assert summary()["misheard_values"] == [
        {"slot": "colour", "heard": "green", "meant": "red", "count": 3}
    ]
    assert summary()["misheard_slots"]["fabric"] == {"heard": 3, "corrected": 0}


def test_unknown_words_wishes_and_questions_are_told_apart(client):
    client.call(said("Cerise."), said("a cerise, please"))
    client.call(said("cerise"), said("Do you gift wrap?"))
    client.call(said("do you gift wrap", {"type": "request", "value": "gift wrap"}))
    client.call(said("red with pockets", {"type": "unknown", "value": "Pockets"}, colour="red"))
    client.say(client.call(said("Do you have any pockets?")))
    skipping = Hypothesis((CallerAct("inform", "colour", "red"),), skipped=("merino",))
    client.exchange.reply(client.exchange.start().ticket, [skipping])
    found = summary()
    assert (found["calls"], found["turns"], found["silences"]) == (6, 9, 1)
    assert found["not_understood"] == {"cerise": 2, "merino": 1}
    assert found["questions"] == {"do you gift wrap": 2}
    assert found["unknown_wishes"] == {"pockets": 2}


def test_a_missing_value_is_one_line_however_it_is_written(client):
    client.call(said(colour="Mauve"))
    client.call(said(colour="mauve"))
    assert summary()["no_stock"] == {"colour: mauve": 2}


def test_the_name_of_a_column_that_got_its_value_is_no_word_to_teach(client):
    skipping = Hypothesis((CallerAct("inform", "colour", "red"),), skipped=("colour", "merino"))
    client.exchange.reply(client.exchange.start().ticket, [skipping])
    assert summary()["not_understood"] == {"merino": 1}


def test_a_caller_who_was_understood_is_not_taken_to_be_saying_it_again(client):
    pockets = {"type": "unknown", "value": "pockets"}
    client.call(said("red with pockets", pockets, colour="red"), said("blue", colour="blue"))
    assert page().xpath("//pre/text()") == ['[columns.COLUMN]\nsynonyms.VALUE = ["pockets"]']


def test_only_callers_who_left_without_choosing_gave_up(client, monkeypatch):
    everything = said(colour="red", fabric="wool", size="10")
    with monkeypatch.context() as patch:
        earlier = time.time() - 3600
        patch.setattr(time, "time", lambda: earlier)
        client.call()
        client.call(everything, SELECT)
    client.http.delete(client.call(everything, SELECT)["next"])
    client.http.delete(client.call(everything)["next"])
    client.call(BYE)
    client.call(everything, BYE)
    client.call(said(colour="red"))
    assert summary()["hang_ups"] == {"At the greeting": 2, "On hearing an offer": 1}
    assert summary()["in_progress"] == 1
    assert summary()["outcomes"] == {"selected": 2, "offered": 2, "bye": 1, "unfinished": 2}


def test_a_caller_who_spoke_did_not_give_up_at_the_greeting(client):
    towels = said("tea towels", {"type": "unknown", "value": "tea towels"})
    parking = said("any parking?", {"type": "request", "value": "any parking?"})
    for script in [towels], [parking], [said("pardon", {"type": "repeat"})], []:
        client.http.delete(client.call(*script)["next"])
    client.call(towels, BYE)
    assert summary()["hang_ups"] == {
        "When told that you do not have what they asked for": 2,
        "When told that their question has no answer": 1,
        "When asked again what they are looking for": 1,
        "At the greeting": 1,
    }


def test_goods_that_the_table_lacks_are_listed_as_not_in_stock(client):
    client.call(said("tea towels", {"type": "unknown", "value": "tea towels"}))
    lines = page().xpath("//section[h2='Wanted, and not in stock']//summary/span/text()")
    assert lines == ["tea towels (not listed)"]


def test_what_has_been_taught_needs_no_fix_unless_it_still_fails(connect, make_model):
    table = "name,colour\na,red\nb,blue\nc,red\nd,green\ne,blue"
    columns = {"colour": {"synonyms": {"red": ["Cerise", "zorbly"]}}}
    faq = (Faq(("Do you gift wrap?",), "Yes."),)
    before = connect(make_model(table))
    after = connect(make_model(table, columns=columns, faq=faq))
    before.call(said("cerise"), said("do you gift wrap"), said("zorbly"))
    later = time.time() + 5
    with mock.patch("time.time", lambda: later):
        after.call(said("zorbly"))
    found = summary()
    assert found["taught"] == {"cerise": 1, "do you gift wrap": 1}
    assert (found["not_understood"], found["questions"]) == ({"zorbly": 2}, {})
    assert "cerise" not in "".join(page().xpath("//pre/text() | //p[@class='conclusion']/text()"))


def test_since_keeps_only_the_recent_calls(connect, make_model):
    client = connect(make_model("name,colour\na,red\nb,blue\n", timezone="Asia/Tokyo"))
    noon_in_tokyo = datetime(2020, 3, 1, 3, tzinfo=UTC).timestamp()
    with mock.patch("time.time", lambda: noon_in_tokyo):
        client.call(said("cerise"))
    client.call(said("zorbly"))
    assert summary("--since", "7")["not_understood"] == {"zorbly": 1}
    counts = [summary("--since", f"2020-03-01{at}")["calls"] for at in ("", " 12:00", " 12:01")]
    assert counts == [2, 2, 1]
    assert summary("--since", "7", "--find", "cerise")["calls"] == 0
    assert "cerise" not in page("--since", "7").text_content()
    assert "No calls since then" in calls("--since", "9000-01-01").stdout
    assert "as in 7, 2027-01-02" in calls("--since", "last week").stderr


def test_lines_use_the_tables_own_words(connect, make_model):
    table = "name,ext_col,size\na,red,small\nb,blue,small\nc,red,large\nd,red,large\ne,blue,small"
    client = connect(make_model(table, columns={"ext_col": {"label": "paint"}}))
    client.http.delete(client.call(said(ext_col="blue", size="large"))["next"])
    text = page().text_content()
    assert "paint: blue, size: large" in text
    assert "ext_col" not in text


def test_the_fix_beside_a_word_teaches_it_to_a_running_server(connect, make_model, wait_until):
    table = "name,colour\na,red\nb,blue\nc,red\nd,green\ne,blue"
    Path("stock.csv").write_text(table)
    make_model(table).save("shop.askwise")
    client = connect("shop.askwise")
    client.call("zorbly", "red")
    (fix,) = page().xpath("//pre/text()")
    Path("task.toml").write_text(f'table = "stock.csv"\n{fix}')
    assert CliRunner().invoke(main, ["restock", "shop.askwise", "task.toml"]).exit_code == 0
    wait_until(lambda: client.call("zorbly")["slots"].get("colour", {}).get("value") == "red")


@given(st.text(min_size=1), st.text(st.characters(categories=["L", "P", "Zs"]), min_size=1))
def test_a_fix_holds_any_words_as_text(words, name):
    words = unknown_words.normalized(words)
    assert tomllib.loads(unknown_words.fix_for_question(words).toml)["faq"][0]["ask"] == [words]
    clues = Counter([unknown_words.Clue(name, name)])
    fix = unknown_words.fix_for_word(words, clues, Glossary(values={name: (name,)}))
    assert tomllib.loads(fix.toml) == {"columns": {name: {"synonyms": {name: [words]}}}}


def test_each_line_leads_to_its_calls_and_cut_lists_say_so(client):
    made = {word: client.call(said(word))["call"] for word in ("aaa", "bbb", "ccc")}
    root = page("--top", "2")
    (link,) = root.xpath("//details[summary/span = 'bbb' and not(@id)]//a/@href")
    assert link == f"#call-{made['bbb']}"
    assert "bbb" in root.get_element_by_id(link[1:]).text_content()
    assert len(root.find_class("call")) == 3
    assert "And 1 more" in root.text_content()
    assert "and 1 more" in calls("--top", "2").stdout


def test_any_call_can_be_found(client):
    made = [client.call(said(f"word{number}x"))["call"] for number in range(8)]
    assert summary("--find", "WORD3x")["found"] == [made[3]]
    assert "word3x" in calls("--call", made[3][:12]).stdout
    ambiguous = calls("--call", made[0][:2])
    assert ambiguous.exit_code == 1
    assert all(call in ambiguous.stderr for call in made)


def test_a_transcript_is_in_plain_words(connect, make_model):
    faq = (Faq(("When are you open?",), "At nine."),)
    client = connect(make_model("name,colour\nFox,red\nOwl,blue\n", slots=["colour"], faq=faq))
    call = client.call(said("red", colour="red"), said("open?", {"type": "faq", "index": 1}))
    shown = calls("--call", call["call"]).stdout
    assert "Wanted so far: colour: red" in shown
    assert "asks a question from your FAQ (entry 1)" in shown
    assert "asks a question from your FAQ (entry 1)" in page().text_content()


def test_one_replicas_log_brings_a_warning(connect):
    one, two = connect(log="a.db"), connect(log="b.db")
    one.say(two.say(one.start(), "red"), "wool")
    assert "log that was not read" in calls("a.db").stderr
    assert "log that was not read" in page("a.db").text_content()
    assert calls("a.db", "b.db").stderr == ""


@pytest.mark.parametrize("view", [(), ("--call", ""), ("--find", "alert")])
def test_callers_words_stay_text(client, view):
    client.call(said("<img src=x onerror=alert('[bold]x')>\x1b[2j"))
    printed = calls(*view).stdout
    assert "<img" in printed
    assert "\x1b" not in printed
    root = page(*view)
    assert "<img src=x onerror=alert('[bold]x')>" in root.text_content()
    assert not root.xpath("//*[@src] | //*[@href and not(starts-with(@href, '#'))]")


def test_an_empty_log_has_a_summary(client):
    assert "No calls yet" in calls().stdout
    assert "No calls yet" in page().text_content()


def test_a_pick_that_is_put_through_counts_as_a_choice(connect, make_model):
    stock = "name,colour\nAda,red\nBea,blue\nCy,green\n"
    client = connect(make_model(stock, operator="tel:+15550100", transfer_picks=True))
    client.call(said(colour="red"), SELECT, said("", {"type": "yes"}))
    client.call(said(colour="blue"), said("", {"type": "operator"}))
    counts = summary()
    assert (counts["outcomes"], counts["offers"], counts["choices"]) == ({"transferred": 2}, 2, 1)
