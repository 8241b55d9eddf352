"""From what a channel sends, be it words, keys or acts, to an N-best list of acts."""

from collections.abc import Sequence
from datetime import datetime
from urllib.parse import unquote_plus

from msgspec.structs import replace

from askwise.runtime.call.validation import checked
from askwise.runtime.dialogue.acts import CALLER, INTENT, CallerAct, Hypothesis, SystemAct
from askwise.runtime.language import Language
from askwise.runtime.language.phone_numbers import MASK, find_number, mask_numbers

YES_OR_NO = SystemAct("confirm", INTENT, "bye")  # what the reader is told of a number's questions
FEWEST_DIGITS = 3  # under this, "no one" and "one moment" are no attempt at a phone number


def read_acts(
    language: Language,
    faqs: int,
    hypotheses: Sequence[Hypothesis],
    prompt: SystemAct,
    now: datetime,
) -> tuple[Hypothesis, ...]:
    given = []
    for hypothesis in hypotheses:
        if not 0 <= hypothesis.confidence <= 1:
            raise ValueError(f"a confidence is from 0 to 1, and not {hypothesis.confidence}")
        acts = hypothesis.acts
        if prompt.slot == CALLER and len(number := _number_in(hypothesis)) >= FEWEST_DIGITS:
            acts = (CallerAct("inform", CALLER, number),)
        elif acts is not None:
            acts = checked(acts, language.catalogue.columns, faqs)
        elif hypothesis.keys is not None:
            acts = tuple(act for key, act in prompt.keys if key == hypothesis.keys.strip())
        given.append(replace(hypothesis, acts=acts))
    return language.read(given, YES_OR_NO if prompt.slot == CALLER else prompt, now)


def redact(hypothesis: Hypothesis) -> Hypothesis:
    """The hypothesis without any phone number. A long amount that was understood is not one."""
    acts = hypothesis.acts or ()
    if any(act.slot == CALLER for act in acts):
        return Hypothesis(
            (CallerAct("inform", CALLER, MASK),), text=MASK, confidence=hypothesis.confidence
        )
    words = _words(hypothesis)
    if not words and all(act.slot or not act.value for act in acts):
        return hypothesis
    amounts = [act.value for act in acts if act.type in ("inform", "deny") and act.value]
    masked = mask_numbers(words, amounts)
    acts = tuple(_redacted(act, beside_number=masked != words) for act in acts)
    if masked == words:
        return replace(hypothesis, acts=acts)
    return replace(hypothesis, acts=acts, text=masked, tags=None, keys=None, skipped=())


def _redacted(act: CallerAct, beside_number: bool) -> CallerAct:
    """An act may hold a part of the caller's number, too short to look like one."""
    if act.slot or not act.value:
        return act
    is_part = beside_number and act.value.replace(" ", "").isdigit()
    return replace(act, value=MASK if is_part else mask_numbers(act.value))


def _words(hypothesis: Hypothesis) -> str:
    return hypothesis.keys or hypothesis.text or unquote_plus(hypothesis.tags or "")


def _number_in(hypothesis: Hypothesis) -> str:
    sent = [
        act.value or ""
        for act in hypothesis.acts or ()
        if act.type == "inform" and act.slot == CALLER
    ]
    return find_number(sent[0] if sent else _words(hypothesis))
