"""One model's turns in VoiceXML: its documents and grammars out, and a platform's results in."""

from __future__ import annotations

import gzip
import hashlib
import hmac
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from askwise.runtime.dialogue.acts import Hypothesis, SystemAct
from askwise.runtime.server.confidence_scale import ScaleWatch
from askwise.runtime.server.exchange import MAX_TEXT, Reply
from askwise.voicexml.documents import Documents, Listening, Pace
from askwise.voicexml.grammar import phrase_loop
from askwise.voicexml.platform import Platform
from askwise.voicexml.results import read_nbest

if TYPE_CHECKING:
    from askwise.runtime.agent import Agent

# By the kind of question. A short answer needs no room for a pause; a list needs time to choose.
PACES = {
    "open": Pace("7s", "1200ms"),
    "ask": Pace("5s", "800ms"),
    "confirm": Pace("4s", "500ms"),
    "agree": Pace("4s", "500ms"),
    "offer": Pace("8s", "800ms"),
    "digits": Pace("8s", "2s", "4s"),
}


class Mode(Struct, frozen=True):
    """What a call's URLs carry beside its ticket."""

    subdialog: bool = False  # it returns to a calling page
    restarted: bool = False  # it has been lost once
    keypad: bool = False  # the platform could not use the voice grammar

    @classmethod
    def read(cls, values: Mapping[str, str]) -> Mode:
        flags = (values.get(name, "0").lower() for name in cls.__struct_fields__)
        return cls(*(flag not in ("0", "false", "no") for flag in flags))

    def url(self, *fields: str) -> str:
        flags = [f"{name}=1" for name in self.__struct_fields__ if getattr(self, name)]
        return f"voice?{'&'.join([*fields, *flags])}".removesuffix("?")


class ServedGrammar(NamedTuple):
    name: str  # its key, a digest of its content, and the server's signature of those two
    xml: bytes
    gzipped: bytes


class VoiceTurns:
    def __init__(self, agent: Agent, sign: Callable[[str], str], platform: Platform | None) -> None:
        self.platform = platform or agent.model.task.voicexml
        self._sign = sign
        self._grammars = agent.language.grammars
        self._served: dict[str, ServedGrammar] = {}
        self._operator = agent.model.task.operator
        self._apology = agent.language.say(SystemAct("bye", note="giving_up"))
        self._handover = agent.language.say(SystemAct("transfer", note="giving_up"))
        self._scale_watch = ScaleWatch(self.platform.confidence_scale)
        self.documents = Documents(self.platform, self._apology)
        if not self.platform.transcription:
            self._grammar(self._grammars.key(None))  # so that the first caller does not wait

    def document(self, reply: Reply, mode: Mode) -> str:
        turn = reply.turn
        if turn.act.type == "transfer" and self._operator:
            return self.documents.transfer(turn.say, self._operator, mode.subdialog)
        if turn.done:
            returns = {"outcome": turn.outcome, "row": turn.chosen, "call": reply.call}
            return self.documents.ending(turn.say, returns if mode.subdialog else None)
        listening = self._listening(turn.act, mode)
        submit = mode.url(f"ticket={reply.ticket}")
        return self.documents.question(turn.say, listening, submit, mode.subdialog)

    def caller_id(self, mode: Mode, token: str) -> str:
        return self.documents.caller_id(mode.url(), token)

    def failure(self, mode: Mode, transfer: bool = True) -> str:
        """The end of a call that the server cannot go on with."""
        if transfer and self._operator:
            return self.documents.transfer(self._handover, self._operator, mode.subdialog)
        returns = {"outcome": "gave_up", "row": None, "call": None}
        return self.documents.ending(self._apology, returns if mode.subdialog else None)

    def hypotheses(self, nbest: str, event: str) -> list[Hypothesis]:
        """What a document submitted, as the agent takes it."""
        heard = read_nbest(nbest, self.platform.confidence_scale, self.platform.nbest)
        if heard.highest is not None:
            self._scale_watch.note(heard.highest)
        if not heard.results and event in ("nomatch", "maxspeechtimeout"):  # speech, not silence
            return [Hypothesis((), text=f"({event})", confidence=0)]
        return [
            Hypothesis(keys=each.keys, text=self._spelled(each.text), confidence=each.confidence)
            for each in heard.results
        ]

    def grammar_named(self, name: str) -> ServedGrammar | None:
        """Today's grammar for the question of any name that this server or a replica gave out."""
        stem, _, signature = name.removesuffix(".grxml").rpartition("-")
        if not hmac.compare_digest(signature.encode(errors="replace"), self._sign(stem).encode()):
            return None
        return self._grammar(stem.partition("-")[0])

    def _spelled(self, text: str | None) -> str | None:
        if text is None or self.platform.transcription or len(text) > MAX_TEXT:
            return text
        return self._grammars.transcript(text)

    def _listening(self, act: SystemAct, mode: Mode) -> Listening:
        key = self._grammars.key(act)
        kind = key.rstrip("0123456789")
        grammar = None
        if not mode.keypad:
            grammar = self.platform.transcription or f"voice/{self._grammar(key).name}"
        keys = [key for key, _ in act.keys]
        return Listening(grammar, keys, kind == "digits", PACES[kind], act.note == "waiting")

    def _grammar(self, key: str) -> ServedGrammar:
        if key not in self._served:
            xml = phrase_loop(self._grammars.weights(key), self.platform.language)
            stem = f"{key}-{hashlib.sha256(xml).hexdigest()[:16]}"
            name = f"{stem}-{self._sign(stem)}.grxml"
            self._served[key] = ServedGrammar(name, xml, gzip.compress(xml, 6, mtime=0))
        return self._served[key]
