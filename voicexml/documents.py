"""Write the VoiceXML 2.1 document of one turn: a question, a transfer or an ending.

These are plain strings, since a served turn cannot afford to build a tree. Every piece of outside
text goes through `_text`, and scripts keep to ECMAScript 3.
"""

import json
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from askwise.voicexml.platform import SCALE, Platform
from askwise.voicexml.results import MAX_NBEST

MEDIA_TYPE = "application/voicexml+xml"
GRAMMAR_TYPE = "application/srgs+xml"

NOT_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

# The policy weighs doubtful results itself, so the platform must not throw them away.
_PROPERTIES = {
    "confidencelevel": "0.0",
    "maxnbest": str(MAX_NBEST),
    "inputmodes": "dtmf voice",
    "bargein": "true",
    "universals": "none",
}
LONGEST_NUMBER = 15  # digits, by E.164
TIME_TO_THINK = "30s"  # for a caller who has asked for it

# JVoiceXML never overwrites a result, so without this it would hear the first answer at every turn.
_FORGET = "<script>try { application.lastresult$.length = 0; } catch (nothingYet) {}</script>"


class Pace(NamedTuple):
    """How long to wait for a reply to begin, and how long a silence ends it."""

    timeout: str
    pause: str
    between_keys: str = "500ms"  # some browsers wait this out even where one key is the answer


class Listening(NamedTuple):
    """What a question listens for."""

    grammar: str | None  # the URL of the voice grammar; with none, only the keys work
    keys: Sequence[str] = ()  # each is a whole answer
    digits: bool = False  # whether the keys give a phone number instead
    pace: Pace = Pace("5s", "800ms")
    waiting: bool = False  # whether the caller has asked for time


class Documents:
    """Writes for one platform. `apology` is said when a call cannot go on."""

    def __init__(self, platform: Platform, apology: str) -> None:
        self._apology = _text(apology)
        self._transcription = platform.transcription
        self._properties = platform.property_values()
        self._flatten = _flatten(platform.nbest)
        root = f' application="{_text(platform.application)}"' if platform.application else ""
        self._open = f"""<?xml version="1.0" encoding="UTF-8"?>
<vxml version="2.1" xmlns="http://www.w3.org/2001/vxml" xml:lang="{platform.language}"{root}>"""
        if platform.confidence_scale != 1:  # so that `askwise dial` can keep to it
            self._open += f'\n  <meta name="{SCALE}" content="{platform.confidence_scale:g}"/>'
        self._head = self._open + _properties(self._properties)
        self._question_heads: dict[tuple[Pace, bool, bool], str] = {}

    def question(self, say: str, listening: Listening, submit: str, subdialog: bool = False) -> str:
        """Speak, listen, and submit `event` and `nbest` to the next turn whatever comes of it.

        `event` is empty if something was heard. After an error the submission is tried twice more,
        so that a server that dies mid-turn drops no call; then the call ends with the apology.
        """
        send = f'<submit next="{_text(submit)}" method="post" namelist="event nbest"/>'
        keypad = _number_pad() if listening.digits else _keypad(listening.keys)
        return f"""{self._question_head(listening)}
  <var name="event" expr="''"/>
  <var name="nbest" expr="''"/>
  <var name="errors" expr="0"/>
  {_FORGET}
  <form>
    <field name="reply">
      <prompt>{_text(say)}</prompt>{self._voice(listening.grammar)}{keypad}
      <filled>
        {self._flatten}
        {send}
      </filled>
    </field>
  </form>
  <catch event="noinput nomatch maxspeechtimeout connection.disconnect.hangup">
    <assign name="event" expr="_event"/>
    {send}
  </catch>
  <catch event="error">
    <assign name="errors" expr="errors + 1"/>
    <assign name="event" expr="event || _event"/>
    <if cond="errors &lt; 3">
      {send}
    </if>
    <prompt>{self._apology}</prompt>
    {_leave(subdialog, "_event")}
  </catch>
</vxml>
"""

    def caller_id(self, submit: str, token: str) -> str:
        """Say nothing, and post the caller's number, with the token that starts a call."""
        return f"""{self._head}
  <var name="caller" expr="''"/>
  <var name="token" expr="{_text(json.dumps(token))}"/>
  <script>try {{ caller = String(session.connection.remote.uri); }} catch (withheld) {{}}</script>
  <form>
    <block>
      <submit next="{_text(submit)}" method="post" namelist="caller token"/>
    </block>
  </form>
</vxml>
"""

    def transfer(self, say: str, to: str, subdialog: bool = False) -> str:
        """Speak, then hand the call over blind. If the platform cannot, end with the apology."""
        failed = f"""<prompt bargein="false">{self._apology}</prompt>
      {_leave(subdialog, "'error.connection'")}"""
        return f"""{self._head}
  <form>
    <block>
      <prompt bargein="false">{_text(say)}</prompt>
    </block>
    <transfer name="operator" dest="{_text(to)}" bridge="false"/>
    <block>
      {failed}
    </block>
    <catch event="error">
      {failed}
    </catch>
    <catch event="connection.disconnect">
      {_leave(subdialog, "_event")}
    </catch>
  </form>
</vxml>
"""

    def ending(self, say: str, returns: Mapping[str, object] | None = None) -> str:
        """Speak, then end the call or, as a subdialog, return these variables to its caller."""
        variables = "".join(
            f'\n    <var name="{name}" expr="({_text(json.dumps(value))})"/>'
            for name, value in (returns or {}).items()
        )
        leave = "<exit/>" if returns is None else f'<return namelist="{" ".join(returns)}"/>'
        content = f'<prompt bargein="false">{_text(say)}</prompt>\n      {leave}'
        return self._block(content, variables)

    def hung_up(self, subdialog: bool) -> str:
        """What follows the report of a hang-up. A calling page is told of it in its turn."""
        return self._block(_leave(subdialog, "'connection.disconnect.hangup'"))

    def _block(self, content: str, variables: str = "") -> str:
        return f"""{self._head}
  <form>{variables}
    <block>
      {content}
    </block>
  </form>
</vxml>
"""

    def _question_head(self, listening: Listening) -> str:
        pace, waiting, keys_only = listening.pace, listening.waiting, listening.grammar is None
        if (pace, waiting, keys_only) not in self._question_heads:
            # Our grammars can always take another word, so `incompletetimeout` ends each reply.
            timeouts = {
                "timeout": pace.timeout,
                "completetimeout": pace.pause,
                "incompletetimeout": pace.pause,
                "interdigittimeout": pace.between_keys,
            }
            values = _PROPERTIES | timeouts | self._properties
            if waiting:
                values["timeout"] = TIME_TO_THINK
            if keys_only:
                values["inputmodes"] = "dtmf"
            self._question_heads[pace, waiting, keys_only] = self._open + _properties(values)
        return self._question_heads[pace, waiting, keys_only]

    def _voice(self, grammar: str | None) -> str:
        if grammar is None:
            return ""
        kind = "" if grammar == self._transcription else f' type="{GRAMMAR_TYPE}"'
        return f'\n      <grammar src="{_text(grammar)}"{kind} mode="voice"/>'


def _flatten(most: int) -> str:
    """The script that writes the lines which `results.read_nbest` reads."""
    return rf"""<script><![CDATA[
          var results = application.lastresult$, lines = [];
          function flat(value) {{
            if (value == null || typeof value == "object") return "";
            return String(value).replace(/[\t\r\n]/g, " ");
          }}
          for (var i = 0; i < Math.min(results.length || 1, {most}); i++) {{
            var result = results[i] || results;
            lines.push([flat(result.confidence), flat(result.inputmode),
                        flat(result.utterance), flat(result.interpretation)].join("\t"));
          }}
          nbest = lines.join("\n");
        ]]></script>"""


def _properties(values: Mapping[str, str]) -> str:
    return "".join(
        f'\n  <property name="{_text(name)}" value="{_text(value)}"/>'
        for name, value in values.items()
    )


def _leave(subdialog: bool, event: str) -> str:
    return f'<return eventexpr="{event}"/>' if subdialog else "<exit/>"


def _keypad(keys: Sequence[str]) -> str:
    return _dtmf(_one_key(keys)) if keys else ""


def _number_pad() -> str:
    return _dtmf(f'<item repeat="1-{LONGEST_NUMBER}">{_one_key("0123456789")}</item>')


def _one_key(keys: Sequence[str]) -> str:
    return f"<one-of>{''.join([f'<item>{_text(key)}</item>' for key in keys])}</one-of>"


def _dtmf(rule: str) -> str:
    return f"""
      <grammar type="{GRAMMAR_TYPE}" mode="dtmf" version="1.0" root="key">
        <rule id="key">{rule}</rule>
      </grammar>"""


def _text(text: str) -> str:
    """Text fit for an element or a double-quoted attribute. What XML cannot hold is a space."""
    if not text.isprintable():
        text = NOT_XML.sub(" ", text)
    return (
        text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")
    )
