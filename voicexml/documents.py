"""Write the VoiceXML 2.1 document of one turn: a question, a transfer or an ending.

These are plain strings, since a served turn cannot afford to build a tree. Every piece of outside
text goes through `_text`, and scripts keep to ECMAScript 3.
"""

import json
import re
from collections.abc import Iterable, Mapping

from askwise.voicexml.results import MAX_NBEST

MEDIA_TYPE = "application/voicexml+xml"
GRAMMAR_TYPE = "application/srgs+xml"

_NOT_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

_OPEN = """<?xml version="1.0" encoding="UTF-8"?>
<vxml version="2.1" xmlns="http://www.w3.org/2001/vxml" xml:lang="en-US">"""

# The policy weighs doubtful results itself, so the platform must not throw them away.
_PROPERTIES = f"""
  <property name="confidencelevel" value="0.0"/>
  <property name="maxnbest" value="{MAX_NBEST}"/>
  <property name="inputmodes" value="dtmf voice"/>
  <property name="bargein" value="true"/>
  <property name="universals" value="none"/>"""

# JVoiceXML never overwrites a result, so without this it would hear the first answer at every turn.
_FORGET = "<script>try { application.lastresult$.length = 0; } catch (nothingYet) {}</script>"

# Writes the lines that `results.read_nbest` reads.
_FLATTEN = rf"""<script><![CDATA[
          var results = application.lastresult$, lines = [];
          function flat(value) {{
            if (value == null || typeof value == "object") return "";
            return String(value).replace(/[\t\r\n]/g, " ");
          }}
          for (var i = 0; i < Math.min(results.length || 1, {MAX_NBEST}); i++) {{
            var result = results[i] || results;
            lines.push([flat(result.confidence), flat(result.inputmode),
                        flat(result.utterance), flat(result.interpretation)].join("\t"));
          }}
          nbest = lines.join("\n");
        ]]></script>"""


def question(
    say: str, *, grammar: str, keys: Iterable[str], submit: str, apology: str, subdialog: bool
) -> str:
    """Speak, listen, and submit `event` and `nbest` to the next turn whatever comes of it.

    `event` is empty if something was heard. After an error the submission is tried twice more, so
    that a server that dies mid-turn drops no call; then the call ends with `apology`.
    """
    send = f'<submit next="{_text(submit)}" method="post" namelist="event nbest"/>'
    return f"""{_OPEN}{_PROPERTIES}
  <var name="event" expr="''"/>
  <var name="nbest" expr="''"/>
  <var name="errors" expr="0"/>
  {_FORGET}
  <form>
    <field name="reply">
      <prompt>{_text(say)}</prompt>
      <grammar src="{_text(grammar)}" type="{GRAMMAR_TYPE}" mode="voice"/>{_keypad(keys)}
      <filled>
        {_FLATTEN}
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
    <prompt>{_text(apology)}</prompt>
    {_leave(subdialog, "_event")}
  </catch>
</vxml>
"""


def transfer(say: str, *, to: str, apology: str, subdialog: bool) -> str:
    """Speak, then hand the call over blind. If the platform cannot, end with `apology`."""
    failed = f"""<prompt bargein="false">{_text(apology)}</prompt>
      {_leave(subdialog, "'error.connection'")}"""
    return f"""{_OPEN}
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


def ending(say: str, returns: Mapping[str, object] | None = None) -> str:
    """Speak, then end the call or, as a subdialog, return these variables to the calling page."""
    variables = "".join(
        f'\n    <var name="{name}" expr="({_text(json.dumps(value))})"/>'
        for name, value in (returns or {}).items()
    )
    leave = "<exit/>" if returns is None else f'<return namelist="{" ".join(returns)}"/>'
    return _block(f'<prompt bargein="false">{_text(say)}</prompt>\n      {leave}', variables)


def hung_up(subdialog: bool) -> str:
    """What follows the report of a hang-up. A calling page is told of it in its turn."""
    return _block(_leave(subdialog, "'connection.disconnect.hangup'"))


def _block(content: str, variables: str = "") -> str:
    return f"""{_OPEN}
  <form>{variables}
    <block>
      {content}
    </block>
  </form>
</vxml>
"""


def _leave(subdialog: bool, event: str) -> str:
    return f'<return eventexpr="{event}"/>' if subdialog else "<exit/>"


def _keypad(keys: Iterable[str]) -> str:
    items = "".join([f"<item>{_text(key)}</item>" for key in keys])
    return (
        items
        and f"""
      <grammar type="{GRAMMAR_TYPE}" mode="dtmf" version="1.0" root="key">
        <rule id="key"><one-of>{items}</one-of></rule>
      </grammar>"""
    )


def _text(text: str) -> str:
    """Text fit for an element or a double-quoted attribute. What XML cannot hold is a space."""
    if not text.isprintable():
        text = _NOT_XML.sub(" ", text)
    return (
        text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;").replace('"', "&quot;")
    )
