"""The kinds of caller, their networks and the system's states, as one self-contained page."""

from collections.abc import Iterable, Iterator, Sequence
from html import escape

import numpy as np

from askwise.trainer.corpus.kinds import Callers
from askwise.trainer.corpus.model import CorpusModel
from askwise.trainer.corpus.network import Conditions, Leaf, Node, Test, Tree
from askwise.trainer.corpus.variables import CHOICES, CONTEXT

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1d2733; max-width: 62rem; margin: 2rem auto;
  padding: 0 1rem }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #d5dbe3 }
table { border-collapse: collapse } summary { cursor: pointer }
td, th { padding: .2rem 1rem .2rem 0; text-align: left; vertical-align: top }
svg { width: 100%; max-width: 46rem; font-size: 13px } path { fill: none }
rect { fill: #eef2f7; stroke: #8896a8 } text { text-anchor: middle }
"""
COLOURS = {name: f"hsl({215 + 137 * place} 65% 40%)" for place, name in enumerate(CHOICES)}


def page(model: CorpusModel) -> str:
    callers = model.callers
    parts = [
        "<!doctype html><html lang=en><meta charset=utf-8><title>Learned callers</title>",
        f"<meta name=viewport content='width=device-width'><style>{STYLE}</style>",
        "<h1>Learned callers</h1><p>In each network, an arrow runs from a variable to a choice "
        "that depends on it. The more turns the dependence decides, the thicker it is.</p>",
    ]
    for kind, share in enumerate(callers.shares):
        network = callers.network(kind)
        parts += [
            f"<h2>Kind {kind + 1}: {share:.0%} of dialogues</h2><ul>",
            *(f"<li>{escape(trait)}" for trait in traits(callers, kind)[:5]),
            f"</ul>{diagram(network)}<details><summary>What this kind does, and when</summary>",
            table(["When", "Acts"], rules(network["acts"])),
            "</details>",
        ]
    states = [
        (name, "; ".join(" ".join(label(intention)) for intention in state.intentions))
        for name, state in model.system.states.items()
    ]
    parts += ["<h2>The system's states</h2>", table(["State", "Turns tied in it"], states)]
    parts += ["<h2>Variables</h2>", table(["Name", "Meaning"], (CONTEXT | CHOICES).items())]
    return "\n".join(parts)


def label(intention: dict[str, str]) -> Iterator[str]:
    yield intention["system"]
    if intention["topic"] != "none":
        yield f"({intention['topic']} slot)"
    if intention["misheard"] == "yes":
        yield "(misheard)"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    body = "".join("<tr>" + "".join(f"<td>{escape(cell)}" for cell in row) for row in rows)
    return f"<table><tr>{''.join(f'<th>{name}' for name in header)}{body}</table>"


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


def mean(tree: Tree) -> Leaf:
    """A tree's distribution with its tests left out."""
    if isinstance(tree, Leaf):
        return tree
    yes, no = mean(tree.yes), mean(tree.no)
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
                own = mean(Node(node.outcomes, tree).given({"kind": str(kind + 1)}).tree)
                usual = mean(tree)
                excess = np.subtract(own.probabilities, usual.probabilities)
                top = int(excess.argmax())
                chances = f"{own.probabilities[top]:.0%} against {usual.probabilities[top]:.0%}"
                context = when(tuple(test for test in path if test[2])[-2:]) or "other turns"
                trait = f"{name} = {node.outcomes[top]}: {chances} ({context})"
                found.append((excess[top] * usual.turns, trait))
    return [trait for _, trait in sorted(found, reverse=True)] or ["nothing"]


def diagram(network: dict[str, Node]) -> str:
    """The context on the left, the choices on the right, and the arcs that were learned."""
    height = 30 * len(CONTEXT)
    spots = {name: (70.0, 15.0 + 30 * row) for row, name in enumerate(CONTEXT)}
    spots |= {name: (500, height * (row + 0.5) / len(CHOICES)) for row, name in enumerate(CHOICES)}
    shapes = []
    for name, node in network.items():
        (x, y), colour, total = spots[name], COLOURS[name], mean(node.tree).turns or 1
        for parent in sorted(node.parents):
            decided = [leaf.turns for path, leaf in node.leaves() if parent in {t[0] for t in path}]
            left, top = spots[parent]
            bend = x + 90 + (y - top) / 4
            curve = (
                f"C{bend} {top} {bend} {y} {x + 70} {y}"
                if parent in CHOICES
                else f"C280 {top} 280 {y} {x - 70} {y}"
            )
            shapes.append(
                f"<path d='M{left + 60} {top} {curve}' stroke='{colour}' opacity='.6' "
                f"stroke-width='{0.6 + 2.4 * sum(decided) / total:.1f}'/>"
            )
        for side, group in (-1, CONTEXT), (1, CHOICES):
            if node.parents & group.keys():
                tip = f"{x + 60 * side},{y} {x + 72 * side},{y - 6} {x + 72 * side},{y + 6}"
                shapes.append(f"<polygon points='{tip}' fill='{colour}'/>")
    for name, (x, y) in spots.items():
        shapes.append(
            f"<g><title>{escape((CONTEXT | CHOICES)[name])}</title>"
            f"<rect x='{x - 60}' y='{y - 12}' width='120' height='24' rx='12'/>"
            f"<text x='{x}' y='{y + 4}'>{name}</text></g>"
        )
    return f"<svg viewBox='0 0 700 {height}' role=img aria-label=Network>{''.join(shapes)}</svg>"
