"""Twilio's <Gather> pages, called as Twilio calls them and signed by its own SDK."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree
from twilio.request_validator import RequestValidator
from werkzeug.test import EnvironBuilder, run_wsgi_app

from askwise.runtime.server import create_app, read_calls

TOKEN, PUBLIC = "the account's token", "https://shop.example.com/line"


@pytest.fixture(scope="module")
def shop(make_model):
    colours, fabrics = ("red", "green", "Black & <White>, matt"), ("wool", "silk", "cotton")
    rows = [
        f'{c[0]}{f}{n} & <Hangup/>,"{c}",{f}' for c in colours for f in fabrics for n in range(2)
    ]
    table = "\n".join(["name,colour,fabric", *rows])
    return make_model(table, slots=("colour", "fabric"), operator="tel:+1-555-0199;ext=12")


class Twilio:
    def __init__(self, app, root):
        self.app, self.root = app, root

    def post(self, url=None, token=TOKEN, **fields):
        """The proxy in between speaks plain HTTP, and strips the public path."""
        url = url or f"{self.root}/twilio"
        fields = {"CallSid": "CA1", "From": "+15550100", "CallStatus": "in-progress"} | fields
        headers = {"X-Twilio-Signature": RequestValidator(token).compute_signature(url, fields)}
        return self.app.test_client().post(
            url.removeprefix(self.root), data=fields, headers=headers
        )

    def page(self, after=None, **fields):
        response = self.post(None if after is None else after.xpath("//@action")[0], **fields)
        assert (response.status_code, response.mimetype) == (200, "text/xml")
        return etree.fromstring(response.data)

    def calls(self):
        self.app.exchange.log.close()
        return list(read_calls("calls.db"))


@pytest.fixture
def connect(shop, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def connect(token=TOKEN, public=PUBLIC):
        monkeypatch.setenv("TWILIO_AUTH_TOKEN", token)
        monkeypatch.setenv("ASKWISE_PUBLIC_URL", public)
        return Twilio(create_app(shop, token="for other routes"), public or "http://localhost")

    return connect


@pytest.mark.parametrize("public", [PUBLIC, ""])
def test_a_call_by_speech_and_keys_is_logged(connect, public):
    twilio = connect(public=public)
    page = twilio.page()
    assert page[0].get("actionOnEmptyResult") == "true"
    assert {"red", "green", "wool", "silk"} <= set(page[0].get("hints").split(","))
    page = twilio.page(page, SpeechResult="Green silk, please.", Confidence="0.97")
    assert "gsilk" in page.findtext("Gather/Say")
    page = twilio.page(page, Digits="1")
    twilio.page(CallStatus="completed")
    [call] = twilio.calls()
    assert (len(call.turns), call.hung_up) == (3, True)


def test_words_that_come_with_a_hang_up_are_heard(connect):
    twilio = connect()
    page = twilio.page(twilio.page(), SpeechResult="red", Confidence="1", CallStatus="completed")
    [call] = twilio.calls()
    assert [verb.tag for verb in page] == ["Hangup"]
    assert (call.turns[1].hypotheses[0].text, call.hung_up) == ("red", True)


def test_only_requests_that_twilio_signed_are_taken(connect):
    twilio = connect()
    refusal = twilio.post(token="another")
    assert refusal.status_code == 403
    assert f"{PUBLIC}/twilio" in refusal.json["error"]
    assert twilio.app.test_client().post("/twilio").status_code == 403
    assert twilio.calls() == []


def test_the_route_is_closed_without_a_token(connect):
    refusal = connect(token="").post(token="")
    assert (refusal.status_code, "TWILIO_AUTH_TOKEN" in refusal.json["error"]) == (403, True)


def test_a_repeated_webhook_is_one_turn(connect):
    twilio = connect()
    first, again = twilio.page(), twilio.page()
    pages = [twilio.page(page, SpeechResult="red", Confidence="0.9") for page in (first, again)]
    assert etree.tostring(pages[0]) == etree.tostring(pages[1])
    assert [len(call.turns) for call in twilio.calls()] == [2]


@pytest.mark.parametrize("fields", [{}, *({"Confidence": c} for c in ("", "0.0", "nan", "7"))])
def test_a_missing_confidence_is_not_certainty(connect, fields):
    twilio = connect()
    twilio.page(twilio.page(), SpeechResult="red", **fields)
    assert twilio.calls()[0].turns[1].hypotheses[0].confidence == 0.5


def test_a_tables_text_stays_text(connect):
    twilio = connect()
    page = twilio.page(twilio.page(), SpeechResult="black and white matt", Confidence="1")
    assert "Hangup" in page.findtext("Gather/Say")
    assert [element.tag for element in page.iter()] == ["Response", "Gather", "Say"]


@pytest.mark.parametrize(("status", "verbs"), [("completed", []), ("no-answer", ["Say"])])
def test_a_transfer_dials_the_operator_and_apologises_if_nobody_answers(connect, status, verbs):
    twilio = connect()
    page = twilio.page(twilio.page(), Digits="0")
    assert page.findtext("Dial/Number") == "+15550199"
    assert [verb.tag for verb in twilio.page(page, DialCallStatus=status)] == [*verbs, "Hangup"]


@pytest.mark.parametrize(
    ("fields", "shown"),
    [
        ({}, None),
        ({"From": "+266696687"}, "+15550111"),
        ({"From": "Anonymous"}, "+15550111"),
        ({"Direction": "outbound-api", "To": "client:ann"}, "+15550100"),
    ],
)
def test_a_transfer_shows_a_number_that_carriers_take_and_keys_the_extension(
    connect, fields, shown
):
    twilio, fields = connect(), {"To": "+15550111"} | fields
    dial = twilio.page(twilio.page(**fields), Digits="0", **fields).find("Dial")
    assert (dial.get("callerId"), dial[0].get("sendDigits")) == (shown, "wwww12")


def test_any_signed_values_get_a_page_without_a_fault(connect, caplog):
    twilio = connect()
    names = "CallSid", "From", "To", "Direction", "Digits", "SpeechResult", "Confidence"
    values = st.text() | st.text("0123456789*#+.-eAw ") | st.just("red " * 600)

    @given(st.dictionaries(st.sampled_from(names), values))
    def call(fields):
        assert twilio.page(twilio.page(**fields), **fields).tag == "Response"

    call()
    assert "was ended" not in caplog.text


def test_any_unsigned_request_is_refused(connect):
    app = connect(public="").app
    names = "HOST", "X_FORWARDED_PROTO", "X_FORWARDED_PREFIX", "X_TWILIO_SIGNATURE"
    keys = st.sampled_from(["QUERY_STRING", *(f"HTTP_{name}" for name in names)])
    values = st.text(st.characters(codec="latin-1")) | st.text("[]:/@.%a1")

    @given(st.dictionaries(keys, values), st.binary())
    def post(environ, body):
        form = "application/x-www-form-urlencoded"
        request = EnvironBuilder("/twilio", method="POST", data=body, content_type=form)
        status = run_wsgi_app(app, request.get_environ() | environ)[1]
        assert status[:3] in ("400", "403")

    post()


def test_a_fault_is_spoken(connect):
    page = etree.fromstring(connect().post(f"{PUBLIC}/twilio?ticket=damaged").data)
    assert [verb.tag for verb in page] == ["Say", "Dial"]
