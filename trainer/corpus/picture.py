"""The kinds of caller, their networks and the system's states, as one self-contained page."""

from collections.abc import Iterator

from markupsafe import Markup, escape

from askwise.runtime import report
from askwise.trainer.corpus.kinds import Callers
from askwise.trainer.corpus.model import CorpusModel
from askwise.trainer.corpus.network import Node
from askwise.trainer.corpus.traits import rules, traits
from askwise.trainer.corpus.variables import CHOICES, CONTEXT

STYLE = Markup("""<style>
svg { display: block; width: 46rem; font-size: 13px } path { fill: none }
rect { fill: var(--page); stroke: var(--faint) } text { fill: var(--ink); text-anchor: middle }
summary { cursor: pointer } td:first-child { overflow-wrap: normal }
</style>""")
NOTE = (
    "In each network, an arrow runs from a variable to a choice that depends on it. The more turns"
    " the dependence decides, the thicker it is."
)
VARIABLES = CONTEXT | CHOICES
COLOURS = {name: f"hsl({215 + 137 * place} 65% 50%)" for place, name in enumerate(CHOICES)}


def page(model: CorpusModel) -> str:
    kinds = [kind_section(model.callers, kind) for kind in range(len(model.callers.shares))]
    states = [
        (name, "; ".join(" ".join(label(intention)) for intention in state.intentions))
        for name, state in model.system.states.items()
    ]
    tables = [
        report.section("The system's states", "", report.table(["State", "Turns tied"], states)),
        report.section("Variables", "", report.table(["Name", "Meaning"], [*VARIABLES.items()])),
    ]
    return report.page("Learned callers", NOTE, STYLE, *kinds, *tables)


def kind_section(callers: Callers, kind: int) -> Markup:
    network = callers.network(kind)
    items = [Markup("<li>{}</li>").format(trait) for trait in traits(callers, kind)[:5]]
    fold = Markup("<details><summary>What this kind does, and when</summary>{}</details>")
    return report.section(
        f"Kind {kind + 1}: {callers.shares[kind]:.0%} of dialogues",
        "",
        Markup("<ul>{}</ul>").format(Markup().join(items)),
        diagram(network),
        fold.format(report.table(["When", "Acts"], list(rules(network["acts"])))),
        wide=True,
    )


def label(intention: dict[str, str]) -> Iterator[str]:
    yield intention["system"]
    if intention["topic"] != "none":
        yield f"({intention['topic']} slot)"
    if intention["misheard"] == "yes":
        yield "(misheard)"


def diagram(network: dict[str, Node]) -> Markup:
    """The context on the left, the choices on the right, and the arcs that were learned."""
    height = 30 * len(CONTEXT)
    spots = {name: (70.0, 15.0 + 30 * row) for row, name in enumerate(CONTEXT)}
    spots |= {name: (500, height * (row + 0.5) / len(CHOICES)) for row, name in enumerate(CHOICES)}
    shapes = []
    for name, node in network.items():
        (x, y), colour = spots[name], COLOURS[name]
        total = sum(leaf.turns for _, leaf in node.leaves()) or 1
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
            f"<g><title>{escape(VARIABLES[name])}</title>"
            f"<rect x='{x - 60}' y='{y - 12}' width='120' height='24' rx='12'/>"
            f"<text x='{x}' y='{y + 4}'>{name}</text></g>"
        )
    svg = Markup("<svg viewBox='0 0 700 {}' role=img aria-label=Network>{}</svg>")
    return svg.format(height, Markup("".join(shapes)))
