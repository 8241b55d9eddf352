"""A logged turn, decoded only as far as a summary needs, since a log may hold millions."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec import Raw, Struct, json

from askwise.runtime.calllog.reader import Record, read_act, read_hypotheses, read_slots
from askwise.runtime.dialogue.acts import CallerAct
from askwise.runtime.dialogue.views import ActView

COLUMNS = "model, outcome, done, hypotheses, act, iif(matches, null, slots)"


class CallStep(Struct, gc=False):
    """What the caller said in answer to `prompt`, and what the system did about it."""

    number: int
    time: float
    model: str
    outcome: str
    done: bool
    prompt: ActView | None  # None for the greeting, or if the turn before is in another log
    heard: bool  # False for silence
    words: str
    acts: tuple[CallerAct, ...]
    skipped: tuple[str, ...]
    act: ActView
    hypotheses_json: str
    slots_json: str | None  # only where no row matches

    def rivals(self) -> Iterator[CallerAct]:
        """The acts of the hypotheses below the top one."""
        for hypothesis in read_hypotheses(self.hypotheses_json)[1:]:
            yield from hypothesis.acts or ()

    def wishes(self) -> dict[str, str]:
        """The search that found nothing, by column."""
        wishes = self.act.constraints
        if not wishes and self.slots_json:
            slots = read_slots(self.slots_json).items()
            wishes = {name: slot.value for name, slot in slots if slot.level == "HIGH"}
        if self.act.slot and self.act.value:
            wishes = {self.act.slot: self.act.value} | wishes
        return {name: value for name, value in wishes.items() if value != "any"}


class _Hypothesis(Struct, gc=False):
    acts: Raw = Raw(b"[]")  # decoded only if they have not been seen before
    text: str | None = None
    skipped: tuple[str, ...] = ()


_read_list = json.Decoder(list[_Hypothesis]).decode
_read_acts = lru_cache(1 << 15)(json.Decoder(tuple[CallerAct, ...]).decode)
_read_act = lru_cache(1 << 15)(read_act)
_SILENCE = _Hypothesis()


def decode_steps(records: list[Record]) -> list[CallStep]:
    """One call's turns, from records that hold `COLUMNS`."""
    steps: list[CallStep] = []
    for _, number, _, _, time, model, outcome, done, hypotheses, act, slots in records:
        prompt = None
        if steps and steps[-1].number == number - 1:
            prompt = steps[-1].act.question or steps[-1].act
        heard = _read_list(hypotheses)
        top = heard[0] if heard else _SILENCE
        step = CallStep(
            number, time, model, outcome, done, prompt,
            bool(heard), top.text or "", _read_acts(bytes(top.acts)), top.skipped,
            _read_act(act), hypotheses, slots,
        )  # fmt: skip
        steps.append(step)
    return steps
