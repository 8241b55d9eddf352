"""The system as a hidden Markov model: states are its turns, and observations its intentions.

Each kind of turn starts as a state of its own. One pass then ties those that have the same leading
act, come in the same places and lead to the same things, so that rare turns, and those of different
systems, pool their counts. Transitions also depend on the caller, or the system would be deaf.
"""

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from msgspec import Struct

from askwise.trainer.corpus.dirichlet import Categorical, Ints, bayesian_score, smooth
from askwise.trainer.corpus.network import Node, learn_node
from askwise.trainer.corpus.turns import Turns, group_alike

OBSERVED = ("prompt", "system", "misheard", "topic")  # the variables that make up an intention
INPUTS = ("acts", "answer", "extra", "strays", "astray", "left", "offers", "corpus")
END = "end"


class TiedState(Struct, dict=True):
    """Tied turns."""

    start: float  # the chance that a call starts here
    intentions: list[dict[str, str]]
    observations: list[float]  # the chance of each intention

    def __post_init__(self) -> None:
        if [tuple(keys) for keys in self.intentions] != [OBSERVED] * (len(self.observations) or 1):
            raise ValueError("a state needs a whole intention for each observation")

    @cached_property
    def emissions(self) -> Categorical[dict[str, str]]:
        return Categorical(self.intentions, self.observations)


class System(Struct, dict=True):
    states: dict[str, TiedState]
    transitions: Node  # to the next state, or END

    def __post_init__(self) -> None:
        known = set(self.transitions.outcomes[:-1]) <= {*self.states, END}
        if not (self.states and known and self.transitions.parents <= {"state", *INPUTS}):
            raise ValueError("the system's transitions do not fit its states")

    @cached_property
    def starts(self) -> Categorical[str]:
        return Categorical(list(self.states), [state.start for state in self.states.values()])

    def step(self, state: str, turn: Mapping[str, str], rng: np.random.Generator) -> str:
        return self.transitions.draw({"state": state, **turn}, rng)


def learn_system(turns: Turns) -> System:
    table = turns.table
    observed = np.stack([table.codes[name] for name in OBSERVED], 1)
    examples, turn = group_alike([table.codes[name] for name in OBSERVED])
    intentions, uses = observed[examples], np.bincount(turn)
    tied = tie(turns, turn, intentions[:, 0])
    states = {}
    for number in range(tied.max() + 1):
        members = np.flatnonzero(tied == number)
        states[str(number + 1)] = TiedState(
            float(np.mean(tied[turn[turns.starts]] == number)),
            [
                {name: table.values[name][code] for name, code in zip(OBSERVED, row, strict=True)}
                for row in intentions[members]
            ],
            (uses[members] / uses[members].sum()).tolist(),
        )
    table = table.put("state", list(states), tied[turn])
    table = table.put("next", [*states, END], following(turns, tied[turn]))
    return System(states, learn_node(table, "next", ["state", *INPUTS], np.ones(len(table))))


def following(turns: Turns, codes: Ints) -> Ints:
    """The code at each next turn; one past the greatest stands for the end of the call."""
    after = np.roll(codes, -1)
    after[turns.starts - 1] = codes.max() + 1
    return after


def tie(turns: Turns, turn: Ints, leads: Ints) -> Ints:
    """Each turn, commonest first, joins the state that most raises the Bayesian score, if any.

    A common turn has less to gain from pooling, so it needs more evidence.
    """
    exits = np.zeros((len(leads), len(turns.table.values["acts"]), len(leads) + 1))
    np.add.at(exits, (turn, turns.table.codes["acts"], following(turns, turn)), 1)
    first = np.bincount(turn[turns.starts], minlength=len(leads))
    entries = np.column_stack([first, exits[..., :-1].reshape(-1, len(leads)).T])
    exit_prior = smooth(exits.sum(0), strength=1)
    entry_prior = smooth(entries.sum(0), strength=1)

    def score(members: list[int]) -> float:
        if len(set(leads[members])) > 1:
            return -np.inf
        leaving = bayesian_score(exits[members].sum(0), exit_prior).sum()
        return float(leaving + bayesian_score(entries[members].sum(0), entry_prior))

    groups: list[list[int]] = []
    state = np.zeros(len(leads), np.intp)
    uses = np.bincount(turn)
    for each in np.argsort(-uses, kind="stable").tolist():
        gains = [score([*group, each]) - score(group) for group in groups]
        state[each] = np.argmax([*gains, score([each]) + np.log(uses[each])])
        if state[each] == len(groups):
            groups.append([])
        groups[state[each]].append(each)
    return state
