"""What sets a kind of caller apart, in words."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from askwise.trainer.corpus import wording
from askwise.trainer.corpus.kinds import Callers
from askwise.trainer.corpus.network import Conditions, Leaf, Node, Test, Tree, prune
from askwise.trainer.corpus.variables import CONTEXT

LEAST_EXCESS = 0.03  # a smaller difference from callers at large is not worth telling


class Trait(NamedTuple):
    """Something that one kind does more often than callers at large."""

    weight: float  # how many turns of the corpus it would change
    does: str
    when: str
    own: float
    usual: float

    def __str__(self) -> str:
        habit = f"{self.when}, they {self.does}" if self.when else f"they {self.does}"
        shares = f"{self.own:.0%} of the time, against {self.usual:.0%} for all callers"
        return f"{habit[0].upper()}{habit[1:]} {shares}."


def traits(callers: Callers, kind: int) -> list[Trait]:
    """Each thing that they do, once. What other kinds do just as much counts for less."""
    by_kind = [
        [trait for name, node in callers.nodes.items() for trait in _traits(name, node, each)]
        for each in range(len(callers.shares))
    ]
    holders = Counter(trait for found in by_kind for trait in found)
    weightiest: dict[str, Trait] = {}
    for trait in sorted(by_kind[kind], key=lambda trait: -trait.weight / holders[trait] ** 2):
        if trait.own - trait.usual >= LEAST_EXCESS:
            weightiest.setdefault(trait.does, trait)
    return list(weightiest.values())


def in_words(callers: Callers, kind: int, most: int) -> list[str]:
    """The weightiest traits as sentences, or one that says why there are none."""
    if len(callers.shares) == 1:
        return ["There is only one kind, so nothing sets it apart."]
    told = [str(trait) for trait in traits(callers, kind)[:most]]
    return told or ["Nothing stands out: they are much like the others."]


def _traits(name: str, node: Node, kind: int) -> Iterator[Trait]:
    """One for each place where the node's tree first tests the kind."""
    stack: list[tuple[Conditions, Tree]] = [((), node.tree)]
    while stack:
        path, tree = stack.pop()
        if isinstance(tree, Test) and tree.variable != "kind":
            stack += tree.branches(path)
        elif isinstance(tree, Test):
            own, usual = _flatten(prune(tree, {"kind": str(kind + 1)})), _flatten(tree)
            excess = np.subtract(own.probabilities, usual.probabilities)[:-1]  # less UNSEEN
            top = int(excess.argmax())
            yield Trait(
                weight=float(excess[top] * usual.turns),
                does=wording.choice(name, node.outcomes[top]),
                when="".join(circumstances(filter(_is_telling, path))[-1:]),
                own=own.probabilities[top],
                usual=usual.probabilities[top],
            )


def circumstances(path: Iterable[tuple[str, str, bool]]) -> list[str]:
    """The tests that were passed on the way to a branch, in words."""
    passed = [wording.condition(variable, value) for variable, value, holds in path if holds]
    return list(dict.fromkeys(passed))


def _is_telling(test: tuple[str, str, bool]) -> bool:
    """Whether a test names a circumstance, and not the lack of one or the reply itself."""
    variable, value, _ = test
    return variable in CONTEXT and value != "no"


def _flatten(tree: Tree) -> Leaf:
    """A tree's distribution with its tests left out."""
    if isinstance(tree, Leaf):
        return tree
    yes, no = _flatten(tree.yes), _flatten(tree.no)
    weights = [yes.turns + 1e-9, no.turns + 1e-9]
    chances = np.average([yes.probabilities, no.probabilities], 0, weights)
    return Leaf(chances.tolist(), [yes.turns + no.turns])
