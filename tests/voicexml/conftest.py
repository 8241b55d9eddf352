from functools import lru_cache
from urllib.parse import urlsplit

import pytest
from lxml import etree

from askwise.trainer import train
from askwise.voicexml.browser import Browser
from askwise.voicexml.typed import read_line


@pytest.fixture(scope="session")
def rule():
    """The hand-written policy, for tests that count on what it asks next."""
    return train(learner="rule", dialogues=2000)


@pytest.fixture(scope="session")
def validate(data):
    """Checks a document or a grammar against the W3C's schema, and gives its tree."""
    schemas = {
        name: etree.XMLSchema(file=str(data / "schemas" / f"{name}.xsd"))
        for name in ("vxml", "grammar")
    }

    @lru_cache(64)  # the same few long grammars come again and again
    def validate(xml):
        root = etree.fromstring(xml.encode() if isinstance(xml, str) else xml)
        schemas[etree.QName(root).localname].assertValid(root)
        return root

    return validate


class Call:
    """A caller who follows a script and then hangs up, and the record of the call."""

    def __init__(self, lines):
        self.lines = iter(lines)
        self.prompts, self.events, self.requests = [], [], []

    def hear(self, prompt):
        self.prompts.append(prompt)

    def notice(self, event):
        self.events.append(event)

    def answer(self):
        turn = next(self.lines, "/hangup")  # a typed line, or the N-best list itself
        return read_line(turn) if isinstance(turn, str) else turn


@pytest.fixture(scope="session")
def dial(validate):
    """Calls a Flask app or a fetching function, and validates all that it is served."""

    def dial(server, *lines, url="http://ivr.test/voice", script=None):
        call = Call(script or lines)

        def fetch(url, form, media_type):
            call.requests.append((url, form))
            if hasattr(server, "test_client"):
                parts = urlsplit(url)
                response = server.test_client().open(
                    f"{parts.path}?{parts.query}", method="POST" if form else "GET", data=form
                )
                if response.status_code != 200:
                    raise OSError(response.status)
                assert response.mimetype == media_type
                body = response.data
            else:
                url, body = server(url, form, media_type)
            validate(body)
            return url, body

        call.ending = Browser(call, fetch).call(url)
        return call

    return dial
