"""What a kind of caller does, and what sets it apart, in words."""

from collections.abc import Iterator

import numpy as np

from askwise.trainer.corpus.kinds import Callers
from askwise.trainer.corpus.network import Conditions, Leaf, Node, Test, Tree, prune


def when(path: Conditions) -> str:
    """The tests on the way to a leaf, without those that a later one implies."""
    fixed = {variable for variable, _, passed in path if passed}
    return ", ".join(
        f"{variable} {'=' if passed else '≠'} {value}"
        for variable, value, passed in path
        if passed or variable not in fixed
    )


def rules(node: Node) -> Iterator[tuple[str, str]]:
    for path, leaf in sorted(node.leaves(), key=lambda pair: -pair[1].turns):
        likeliest = sorted(zip(leaf.probabilities, node.outcomes, strict=True), reverse=True)[:3]
        yield when(path), ", ".join(f"{name} {p:.0%}" for p, name in likeliest if p > 0.03)


def flatten(tree: Tree) -> Leaf:
    """A tree's distribution with its tests left out."""
    if isinstance(tree, Leaf):
        return tree
    yes, no = flatten(tree.yes), flatten(tree.no)
    weights = [yes.turns + 1e-9, no.turns + 1e-9]
    chances = np.average([yes.probabilities, no.probabilities], 0, weights)
    return Leaf(chances.tolist(), [yes.turns + no.turns])


def traits(callers: Callers, kind: int) -> list[str]:
    """Where a kind departs from callers at large, the weightiest first."""
    found = []
    for name, node in callers.nodes.items():
        stack: list[tuple[Conditions, Tree]] = [((), node.tree)]
        while stack:
            path, tree = stack.pop()
            if isinstance(tree, Test) and tree.variable != "kind":
                stack += tree.branches(path)
            elif isinstance(tree, Test):
                own = flatten(prune(tree, {"kind": str(kind + 1)}))
                usual = flatten(tree)
                excess = np.subtract(own.probabilities, usual.probabilities)
                top = int(excess.argmax())
                chances = f"{own.probabilities[top]:.0%} against {usual.probabilities[top]:.0%}"
                context = when(tuple(test for test in path if test[2])[-2:]) or "other turns"
                trait = f"{name} = {node.outcomes[top]}: {chances} ({context})"
                found.append((excess[top] * usual.turns, trait))
    return [trait for _, trait in sorted(found, reverse=True)] or ["nothing"]
