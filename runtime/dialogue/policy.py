"""What a policy is, and which actions any policy may take."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askwise.runtime.dialogue.compiled import Floats, Ints, Records, compiled
from askwise.runtime.dialogue.network import SHAPE, widened
from askwise.runtime.dialogue.state import (
    ANY,
    ASK,
    CHOOSE,
    CONFIRM,
    EMPTY,
    HIGH,
    NO_MATCH,
    OFFER,
    QUERY,
    RELAX,
    STALE,
    Call,
    Slot,
    is_open,
)
from askwise.runtime.dialogue.thresholds import HIGH_FROM, TRIES

# TABLE and RULE see HIGH and LOW by confidence. GREEDY is the rule on the belief, and BELIEF the
# learned policy on it.
TABLE, RULE, GREEDY, BELIEF = range(4)
KINDS = ("table", "rule", "greedy", "belief")


class Thresholds(NamedTuple):
    """The numbers that training tunes for a model. The fixed ones are in `thresholds.py`."""

    # From confidences to levels.
    high: float = 0.7  # an answer to the question is HIGH from this confidence up
    unasked: float = 0.7  # the same for a value that was not asked for
    least: float = 0.0  # a value that was not asked for is ignored below this
    assent: float = 0.0  # the same for "yes" and "don't care"
    close: float = 0.7  # a rival with this share of the value's chance is offered as a choice
    # What callers are taken to be like.
    stray: float = 0.05  # the chance that a wish does not come from the row they have in mind
    # The rule.
    risk: float = 0.07  # it asks on while an offer is likelier than this to miss
    breadth: float = 1.0  # how much a question is favoured for splitting the matching rows
    tries: float = 3.0  # how often it asks for one slot
    suspect: float = 0.9  # when nothing matches, it first confirms values below this
    sure: float = 0.0  # before an offer it confirms values below this
    unechoed: float = 0.0  # the same for values that the caller has not heard back
    # The paper's Figure 4.
    enough: float = 4.0  # it queries once so many slots are HIGH
    greets: float = 1.0  # 0 leaves it to the table whether to open with the greeting
    # 1 is the paper as published: no echoes, a table that sees the levels alone, and no Figure 4.
    published: float = 0.0


class Policy(NamedTuple):
    """Everything that was learned. Each kind reads its own part."""

    kind: int
    thresholds: Thresholds = Thresholds()
    order: Ints = np.zeros(0, np.int32)  # the slots in the order that Figure 4 asks for them
    table: NDArray[np.int8] = np.zeros((0, 0), np.int8)  # [state, rank]: the best actions, or NONE
    observer: Floats = np.zeros(SHAPE, np.float32)  # the network that weighs what was heard
    actor: Floats = np.zeros(SHAPE, np.float32)  # the one that chooses the action

    def stored(self) -> tuple[str, dict[str, float], dict[str, NDArray[Any]]]:
        """What a model file keeps: the learner's name, the thresholds and the arrays."""
        arrays = {name: part for name, part in self._asdict().items() if type(part) is np.ndarray}
        return KINDS[self.kind], self.thresholds._asdict(), arrays

    @classmethod
    def restore(
        cls, learner: str, thresholds: Mapping[str, float], arrays: Mapping[str, NDArray[Any]]
    ) -> "Policy":
        """The policy that `stored` gave, in this release or an earlier one."""
        parts = dict(arrays)
        if "ear" in parts:  # format 1, whose networks had only the first of today's inputs
            if not parts["ear"].ndim == parts["actor"].ndim == len(SHAPE):
                raise ValueError("the policy's networks have no layers")
            parts["observer"] = widened(parts.pop("ear"))
            parts["actor"] = widened(parts["actor"])
        return cls(KINDS.index(learner), Thresholds(**thresholds), **parts)

    def check(self, slots: int) -> None:
        """Refuse arrays that compiled code, which checks no index, would read beyond."""
        sound = self.observer.shape == self.actor.shape == SHAPE
        if self.kind == TABLE:
            states, actions = table_shape(slots)
            sound &= sorted(self.order) == list(range(slots)) and len(self.table) in (0, states)
            sound &= bool((self.table < actions).all())
        if not sound:
            raise ValueError("the policy does not fit the catalogue's slots")


def table_shape(slots: int) -> tuple[int, int]:
    """How many states and actions the paper's table has."""
    return 3**slots * 4 * 2, 3 * slots + 3


@compiled
def allows(call: Call, slot: Slot, action: int) -> bool:
    """Whether an action on a slot makes sense now. These limits bring every call to an end."""
    if action == ASK:
        untold = is_open(slot) or (slot.held == ANY and slot.any_chance < HIGH_FROM)
        welcome = not (call.pinned or call.hurried or call.standing)
        return slot.askable and untold and welcome and not slot.owed and slot.asks < TRIES
    if action == CONFIRM and slot.level == HIGH:
        return slot.value > ANY and slot.checks == 0 and not (slot.agreed or is_open(slot))
    if action == CONFIRM:
        return slot.owed or (slot.value > ANY and slot.checks < TRIES - 1)
    if action == CHOOSE:
        return slot.level != HIGH and slot.rival > ANY and slot.value > ANY and slot.checks == 0
    return call.result == EMPTY and slot.narrows and slot.relaxes < TRIES - 1


@compiled
def closing(call: Call, slots: Records[Slot]) -> int:
    """OFFER or NO_MATCH, if the search may end now; otherwise QUERY."""
    for slot in slots:
        if slot.owed or allows(call, slot, RELAX):
            return QUERY
    if call.result == STALE:
        return QUERY
    return NO_MATCH if call.result == EMPTY else OFFER


@compiled
def checking(limits: Thresholds, call: Call, slot: Slot) -> int:
    """How a rule puts a LOW value to the caller: with its rival if that is close, or else alone."""
    close = slot.tied or slot.rival_chance >= limits.close * slot.chance
    return CHOOSE if close and allows(call, slot, CHOOSE) else CONFIRM
