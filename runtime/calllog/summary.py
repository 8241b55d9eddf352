"""What logged calls add up to: how they ended, and where they went wrong."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

from msgspec import Raw, Struct, field, json

from askwise.runtime.calllog.reader import Record, read_act, read_records, read_slots
from askwise.runtime.calllog.records import Act
from askwise.runtime.dialogue.acts import CallerAct

COLUMNS = "model, outcome, done, hypotheses, act, iif(matches, null, slots)"
NO_STOCK = ("no_match", "relax")
RESULTS = ("present", *NO_STOCK)  # after these, a new value is a change of mind


class Summary(Struct):
    calls: int = 0
    turns: int = 0  # caller turns in all
    silences: int = 0  # turns with nothing heard
    first: float | None = None  # when the first call began, in Unix time
    last: float | None = None
    models: Counter[str] = field(default_factory=Counter)
    outcomes: Counter[str] = field(default_factory=Counter)
    lengths: Counter[int] = field(default_factory=Counter)  # caller turns -> calls
    hang_ups: Counter[str] = field(default_factory=Counter)  # the prompt that went unanswered
    heard: Counter[str] = field(default_factory=Counter)  # slot -> values heard for it
    # (slot, value heard, value that the caller gave in its place or "") -> times
    misheard: Counter[tuple[str, str, str]] = field(default_factory=Counter)
    not_understood: Counter[str] = field(default_factory=Counter)
    no_stock: Counter[str] = field(default_factory=Counter)  # search -> calls
    latest: list[str] = []  # the ids of the last few calls


class _Entry(Struct, gc=False):
    """A hypothesis whose acts are decoded only if they have not been seen before."""

    acts: Raw = Raw(b"[]")
    text: str | None = None


def summarize_calls(*paths: str | Path) -> Summary:
    """Summarise one log or several, in one pass."""
    summary = Summary()
    system = lru_cache(1 << 15)(read_act)
    caller = lru_cache(1 << 15)(json.Decoder(tuple[CallerAct, ...]).decode)
    for line, replaced, hung_up in read_records(paths, COLUMNS):
        call, _, _, _, ended, model, outcome, done, _, act, _ = line[-1]
        turns = len(line) - (line[0][1] == 0)
        summary.calls += 1
        summary.turns += turns + len(replaced)
        summary.first, summary.last = summary.first or line[0][4], max(summary.last or 0, ended)
        summary.latest = [call, *summary.latest[:4]]
        summary.models[model] += 1
        summary.lengths[turns] += 1
        if outcome == "searching":
            outcome = "hung_up" if hung_up else "unfinished"
        summary.outcomes[outcome] += 1
        if not done:
            prompt = system(act)
            summary.hang_ups[f"{prompt.type} {prompt.slot or ''}".strip()] += 1
        _follow(summary, line, system, caller)
    return summary


_entries = json.Decoder(list[_Entry]).decode


def _follow(
    summary: Summary,
    line: list[Record],
    system: Callable[[str], Act],
    caller: Callable[[bytes], tuple[CallerAct, ...]],
) -> None:
    """Go through one call, counting what was not understood, misheard or out of stock."""
    hearing, searches = _Hearing(summary), set()
    prompt: Act | None = None
    expected = 0
    for _, number, _, _, _, _, _, _, hypotheses, text, slots in line:
        act = system(text)
        if number and act.note != "interrupted":
            entries = _entries(hypotheses)
            if entries and (acts := caller(bytes(entries[0].acts))):
                hearing.answer(prompt if number == expected else None, acts)
            elif entries and (words := " ".join((entries[0].text or "").lower().split())):
                summary.not_understood[words] += 1
            else:
                summary.silences += 1
        if act.type in RESULTS or act.note in ("restarted", "interrupted"):
            hearing.forget()
            if act.constraints and act.type == "no_match":
                searches.add(_search(act.constraints))
            elif slots and act.type == "relax" and not (prompt and prompt.type in NO_STOCK):
                held = read_slots(slots).items()
                searches.add(_search({name: s.value for name, s in held if s.level == "HIGH"}))
        prompt, expected = act.question or act, number + 1
    hearing.forget()
    for search in searches:
        summary.no_stock[search] += 1


def _search(constraints: dict[str, str]) -> str:
    wanted = sorted(pair for pair in constraints.items() if pair[1] != "any")
    return ", ".join(f"{slot}: {value}" for slot, value in wanted)


class _Hearing:
    """Nobody transcribes calls, so a value counts as misheard when the caller corrects it."""

    def __init__(self, summary: Summary) -> None:
        self.summary = summary
        self.held: dict[str, tuple[str, str | None]] = {}  # slot -> last value heard, and its `op`
        self.rejected: dict[str, str] = {}  # slot -> value turned down, with none in its place yet

    def answer(self, prompt: Act | None, acts: Sequence[CallerAct]) -> None:
        given = set()
        for act in acts:
            slot, value = act.slot, act.value
            if act.type == "inform" and slot and value:
                self.summary.heard[slot] += 1
                old, op = self.held.get(slot, (value, None))
                if slot in self.rejected:
                    old, op = self.rejected.pop(slot), act.op
                if old != value and op == act.op and slot not in given and not act.also:
                    self.summary.misheard[slot, old, value] += 1
                self.held[slot] = value, act.op
                given.add(slot)
            elif act.type == "deny" and slot in self.held and self.held[slot][0] == value:
                self._reject(slot)
            elif act.type == "no" and prompt:
                if prompt.type == "confirm":
                    self._reject(prompt.slot, given)
                elif prompt.type == "ask" and len(prompt.echo) == 1:
                    self._reject(next(iter(prompt.echo)), given)

    def forget(self) -> None:
        for slot, value in self.rejected.items():
            self.summary.misheard[slot, value, ""] += 1
        self.held, self.rejected = {}, {}

    def _reject(self, slot: str | None, given: set[str] | None = None) -> None:
        if slot in self.held and slot not in (given or ()):
            self.rejected[slot] = self.held.pop(slot)[0]
