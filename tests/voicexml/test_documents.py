"""The documents and the browser together, with no server between them."""

from urllib.parse import parse_qs

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from askwise.voicexml.documents import Documents, Listening
from askwise.voicexml.platform import Platform
from askwise.voicexml.results import RecognitionResult, read_nbest

GRAMMAR = b"""<grammar xmlns="http://www.w3.org/2001/06/grammar" version="1.0" xml:lang="en-US"
  root="r" tag-format="semantics/1.0"><rule id="r"><one-of>
  <item>one thousand two hundred thirty four dollars<tag>out="N"</tag></item>
  <item>dell<tag>out="D"</tag></item><item>hp<tag>out="H"</tag></item></one-of></rule></grammar>"""
documents = Documents(Platform(), apology="Sorry.")
QUESTION = documents.question("Which?", Listening("g", keys="12"), submit="next?a=1&b=2")


def site(**pages):
    def fetch(url, form, media_type):
        name = url.rpartition("/")[2].partition("?")[0]
        if name not in pages:
            raise OSError(f"{name} is not found")
        return url, GRAMMAR if name == "g" else pages[name].encode()

    return fetch


def page(form):
    return f'<vxml xmlns="http://www.w3.org/2001/vxml" version="2.1"><form>{form}</form></vxml>'


@pytest.mark.parametrize(
    ("line", "submitted"),
    [
        ("Dell. @0.2", "event=&nbest=0.2%09voice%09Dell%09D"),
        (
            "hp @.3 | acer @.4 | dell @.6",
            "event=&nbest=0.6%09voice%09dell%09D%0A0.3%09voice%09hp%09H",
        ),
        (
            '"$1,234".',
            "event=&nbest=1%09voice%09one+thousand+two+hundred+thirty+four+dollars%09N",
        ),
        ("/press 2", "event=&nbest=1%09dtmf%092%092"),
        ("/press 2#", "event=&nbest=1%09dtmf%092%092"),
        ("/press #", "event=nomatch&nbest="),
        ("/press 3", "event=nomatch&nbest="),
        ("acer", "event=nomatch&nbest="),
        ("", "event=noinput&nbest="),
        ("/hangup", "event=connection.disconnect.hangup&nbest="),
    ],
)
def test_a_question_submits_whatever_happens(dial, line, submitted):
    call = dial(site(voice=QUESTION, g="", next=documents.ending("Bye.")), line)
    assert call.requests[-1] == ("http://ivr.test/next?a=1&b=2", submitted.encode())
    assert call.prompts == (["Which?"] if line == "/hangup" else ["Which?", "Bye."])


def test_a_phone_number_is_keyed_as_one_result(dial):
    question = documents.question("Number?", Listening("g", digits=True), submit="next")
    call = dial(site(voice=question, g="", next=documents.ending("Bye.")), "/press 5550100#")
    assert read_nbest(parse_qs(call.requests[-1][1].decode())["nbest"][0]).results == [
        RecognitionResult(keys="5550100")
    ]


def test_a_failed_submission_is_tried_again_with_what_was_heard(dial):
    up, down = site(voice=QUESTION, g="", next=documents.ending("Bye.")), site()
    servers = iter([up, up, down, down, up])
    call = dial(lambda *request: next(servers)(*request), "dell")
    assert call.prompts == ["Which?", "Bye."]
    assert call.requests[-1][1] == b"event=error.badfetch&nbest=1%09voice%09dell%09D"


def test_a_server_that_stays_down_ends_the_call(dial):
    with pytest.raises(ValueError, match="badfetch: next is not found"):
        dial(site(voice=QUESTION, g=""), "dell")


@given(st.text())
@example('O\'Neil & Sons <b> ]]> "q" \\ Škoda &amp; \x00\x1b\ufffe\u2028\ud800 😀')
def test_any_text_stays_text(dial, text):
    returns = {"row": {text: text}}
    call = dial(site(voice=documents.ending(f"[{text}]", returns)))
    assert call.ending.returned == returns
    assert [c for c in call.prompts[0] if c.isprintable() and c != " "] == [
        c for c in f"[{text}]" if c.isprintable() and c != " "
    ]


@pytest.mark.parametrize("subdialog", [False, True])
def test_a_transfer_speaks_first(dial, subdialog):
    to = "sip:desk@pbx.test?a=1&b=2"
    call = dial(site(voice=documents.transfer("Hold.", to, subdialog)))
    assert (call.prompts, call.ending.how, call.ending.to) == (["Hold."], "transfer", to)


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ('<record name="r"/>', "<record>"),
        ('<block><audio src="a.wav"/></block>', "<audio>"),
        ('<subdialog name="s" src="#second"/>', "URL with # in <subdialog>"),
        ('<field name="f" type="boolean"/>', "attribute type of <field>"),
        ('<block><assign name="undeclared" expr="1"/></block>', "error.semantic"),
        ("<block><script>JSON.stringify(1)</script></block>", "JSON"),
        ('<block><submit next="voice" namelist=""/></block>', "without listening"),
    ],
)
def test_the_browser_names_what_it_cannot_run(dial, form, cause):
    with pytest.raises(ValueError, match=cause):
        dial(site(voice=page(form)))


def test_the_browser_has_a_platforms_defaults(dial):
    field = """<field name="f">Which?<grammar src="g"/><filled>
        <prompt><value expr="f + application.lastresult$.length"/></prompt></filled></field>"""
    call = dial(site(voice=page(field), g=""), "dell @0.4", "hp @0.9 | dell @0.8")
    assert (call.events, call.prompts) == (["nomatch"], ["Which?", "Which?", "H1"])


def test_a_field_speaks_all_its_text_and_takes_its_own_slot_of_a_result(dial):
    field = """<field name="make">
        <grammar root="r" version="1.0" xml:lang="en-US" tag-format="semantics/1.0">
          <rule id="r">dell<tag>out.make = "D"; out.size = 1</tag></rule>
        </grammar>Which?
        <filled><value expr="[make, make$.confidence, make$.interpretation.size]"/></filled>
      </field>"""
    assert dial(site(voice=page(field)), "dell @0.9").prompts == ["Which?", "D,0.9,1"]


def test_a_submit_with_no_namelist_sends_the_named_fields(dial):
    form = """<var name="v" expr="1"/><field name="f"><grammar src="g"/></field>
      <block name="b"><submit next="next"/></block>"""
    call = dial(site(voice=page(form), g="", next=documents.ending("Bye.")), "dell")
    assert call.requests[-1] == ("http://ivr.test/next?f=D", None)


def test_no_prompt_follows_a_catch_even_in_the_next_field(dial):
    form = """<field name="f">First?<catch event=""><assign name="f" expr="1"/></catch></field>
      <field name="g">Second?</field>"""
    assert dial(site(voice=page(form)), "", "").prompts == ["First?", "Second?"]
    assert dial(site(voice=page(form)), "").prompts == ["First?"]


def test_a_calling_page_cannot_catch_what_a_subdialog_leaves_uncaught(dial):
    host = page('<subdialog name="s" src="sub"/><catch><submit next="end"/></catch>')
    sub = page('<block><submit next="gone" namelist=""/></block>')
    with pytest.raises(ValueError, match="gone is not found"):
        dial(site(voice=host, sub=sub, end=page("")))


def test_after_a_hang_up_a_page_may_disconnect_and_call_a_subdialog(dial):
    form = """<field name="f"/><subdialog name="s" src="tidy"/>
      <catch event="connection.disconnect"><assign name="f" expr="1"/><disconnect/></catch>"""
    call = dial(site(voice=page(form), tidy=page("<block><return/></block>")))
    assert (call.ending.how, call.requests[-1][0]) == ("hangup", "http://ivr.test/tidy")
