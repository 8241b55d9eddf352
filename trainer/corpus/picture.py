"""The kinds of caller, their networks and the system's states, for `templates/corpus.html`."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias

from askwise.runtime.report import render
from askwise.trainer.corpus import wording
from askwise.trainer.corpus.model import CorpusModel
from askwise.trainer.corpus.network import Node
from askwise.trainer.corpus.traits import Trait, circumstances, in_words, traits
from askwise.trainer.corpus.variables import CHOICES, CONTEXT

MOST_TRAITS, MOST_RULES = 4, 10
LEAST_SHARE = 0.03  # of a rule's replies, for one to be named

Arcs: TypeAlias = dict[tuple[str, str], float]  # by parent and choice, the share of turns decided


class Diagram(NamedTuple):
    """Some arcs of a network, with their parents on the left and their choices on the right."""

    parents: list[str]
    choices: list[str]
    arcs: Arcs

    @classmethod
    def of(cls, arcs: Arcs) -> "Diagram":
        parents = [name for name in CONTEXT | CHOICES if any(name == arc[0] for arc in arcs)]
        return cls(parents, [name for name in CHOICES if any(name == arc[1] for arc in arcs)], arcs)


class KindOfCaller(NamedTuple):
    share: float
    traits: list[Trait]
    sentences: list[str]  # that tell them
    diagram: Diagram  # of the arcs that not every kind has
    rules: list[tuple[str, str]]


def page(model: CorpusModel) -> str:
    callers = model.callers
    networks = [callers.network(kind) for kind in range(len(callers.shares))]
    arcs = [_arcs(network) for network in networks]
    shared = {arc: share for arc, share in arcs[0].items() if all(arc in own for own in arcs)}
    kinds = [
        KindOfCaller(
            share,
            traits(callers, kind)[:MOST_TRAITS],
            in_words(callers, kind, MOST_TRAITS),
            Diagram.of({arc: arcs[kind][arc] for arc in arcs[kind] if arc not in shared}),
            list(_rules(networks[kind]["acts"])),
        )
        for kind, share in enumerate(callers.shares)
    ]
    states = [
        (name, ";\n".join(dict.fromkeys(map(_intention, state.intentions))))
        for name, state in model.system.states.items()
    ]
    return render(
        "askwise.trainer.corpus",
        "corpus.html",
        dialogues=sum(count for _, count in model.errands),
        kinds=kinds,
        headlines=list(_headlines(kinds)),
        shared=Diagram.of(shared),
        topics=wording.TOPICS,
        choices=list(CHOICES),
        states=states,
    )


def _headlines(kinds: Iterable[KindOfCaller]) -> Iterator[Trait | None]:
    """For each kind, its most marked trait that has not been told of an earlier kind."""
    told = set()
    for kind in kinds:
        fresh = [trait for trait in kind.traits if trait.does not in told] or kind.traits
        headline = max(fresh, key=lambda trait: trait.own / trait.usual, default=None)
        if headline:
            told.add(headline.does)
        yield headline


def _arcs(network: Mapping[str, Node]) -> Arcs:
    arcs: Arcs = {}
    for name, node in network.items():
        total = sum(leaf.turns for _, leaf in node.leaves()) or 1
        for path, leaf in node.leaves():
            for parent in dict.fromkeys(variable for variable, _, _ in path):
                arcs[parent, name] = arcs.get((parent, name), 0) + leaf.turns / total
    return arcs


def _rules(node: Node) -> Iterator[tuple[str, str]]:
    """The commonest situations, each with the likeliest replies."""
    for path, leaf in sorted(node.leaves(), key=lambda pair: -pair[1].turns)[:MOST_RULES]:
        likeliest = sorted(zip(leaf.probabilities, node.outcomes, strict=True), reverse=True)[:3]
        replies = [
            f"{wording.choice('acts', acts)} ({share:.0%})"
            for share, acts in likeliest
            if share > LEAST_SHARE
        ]
        yield ";\n".join(circumstances(path)[-4:]) or "at other turns", ";\n".join(replies)


def _intention(intention: Mapping[str, str]) -> str:
    words = wording.system_acts(intention["system"])
    if intention["topic"] != "none":
        words = f"{words} {wording.SUBJECTS[intention['topic']]}"
    return f"{words}, having misheard" if intention["misheard"] == "yes" else words
