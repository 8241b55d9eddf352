"""A dynamic Bayesian network, with its structure and its parameters learned from turns.

Each variable's conditional distribution is a decision tree (Friedman and Goldszmidt 1996). The
variables that a tree tests are its parents, so growing the tree learns the structure; those named
`last_` belong to the slice before. A test is added while it raises the Bayesian score, and each
branch's Dirichlet prior is centred on its stem, so a rare context backs off to a wider one.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.intp]
Conditions: TypeAlias = tuple[tuple[str, str, bool], ...]  # tests, and how they came out

STRENGTH = 20.0  # of a prior, in turns
STRENGTHS = (3.0, 12.0, 50.0, 200.0)  # those that an estimate averages over
EXPECTED = ("prompt", "state", "corpus")  # likely parents, whose tests need little evidence
UNSEEN = "unseen"  # stands for every outcome that training never showed


@dataclass(frozen=True)
class Table:
    """Turns by variable, dictionary-encoded."""

    values: dict[str, list[str]]
    codes: dict[str, Ints]

    @classmethod
    def of(cls, rows: Iterable[Mapping[str, str]]) -> "Table":
        values: dict[str, dict[str, int]] = {}
        codes: dict[str, list[int]] = {}
        for row in rows:
            for name, value in row.items():
                seen = values.setdefault(name, {})
                codes.setdefault(name, []).append(seen.setdefault(value, len(seen)))
        return cls(
            {name: list(seen) for name, seen in values.items()},
            {name: np.array(column) for name, column in codes.items()},
        )

    def __len__(self) -> int:
        return len(next(iter(self.codes.values())))

    def take(self, rows: Ints) -> "Table":
        return Table(self.values, {name: column[rows] for name, column in self.codes.items()})

    def put(self, name: str, values: Sequence[str], codes: Ints) -> "Table":
        return Table(self.values | {name: list(values)}, self.codes | {name: codes})

    def index(self, name: str, places: Mapping[str, int], otherwise: int = -1) -> Ints:
        """A variable under another coding."""
        coding = np.array([places.get(value, otherwise) for value in self.values[name]])
        return coding[self.codes[name]]


class Leaf(Struct, tag="leaf"):
    probabilities: list[float]
    counts: list[float] = []  # the turns that it was learned from, by outcome

    @property
    def turns(self) -> float:
        return sum(self.counts)

    @property
    def typical(self) -> Floats:
        """What to draw from. Prediction allows for surprises; drawn, they would be too many."""
        chances = np.array(self.probabilities)
        return smooth(np.array(self.counts or 0 * chances), chances, 1)[:-1]

    @classmethod
    def of(cls, counts: Floats, prior: Floats) -> "Leaf":
        rounded = [float(f"{chance:.4g}") for chance in estimate(counts, prior)]
        return cls(rounded, counts.round(2).tolist())


class Test(Struct, tag="test"):
    variable: str
    value: str
    yes: "Leaf | Test"
    no: "Leaf | Test"

    def branches(self, path: Conditions) -> list[tuple[Conditions, "Leaf | Test"]]:
        return [
            ((*path, (self.variable, self.value, passed)), branch)
            for passed, branch in [(False, self.no), (True, self.yes)]
        ]


Tree: TypeAlias = Leaf | Test


class Node(Struct):
    """One variable's distribution, given its parents."""

    outcomes: list[str]  # the last is UNSEEN
    tree: Tree

    def __post_init__(self) -> None:
        for _, leaf in self.leaves():
            chances = leaf.probabilities
            if {len(chances), len(leaf.counts or chances)} != {len(self.outcomes)} or min(
                chances
            ) <= 0:
                raise ValueError("a leaf needs a positive probability for each outcome")

    def leaves(self) -> Iterator[tuple[Conditions, Leaf]]:
        """Each leaf, with the tests that lead to it and how they came out."""
        stack: list[tuple[Conditions, Tree]] = [((), self.tree)]
        while stack:
            path, tree = stack.pop()
            if isinstance(tree, Leaf):
                yield path, tree
            else:
                stack += tree.branches(path)

    @property
    def parents(self) -> set[str]:
        return {variable for path, _ in self.leaves() for variable, _, _ in path}

    def given(self, known: Mapping[str, str]) -> "Node":
        """The same distribution with some parents fixed."""
        return Node(self.outcomes, prune(self.tree, known))

    def draw(self, context: Mapping[str, str], rng: np.random.Generator) -> str:
        leaf = prune(self.tree, context)
        assert isinstance(leaf, Leaf)
        return self.outcomes[pick(leaf.typical, rng)]

    def locate(self, table: Table) -> tuple[list[Leaf], Ints]:
        """The leaves, and which of them each turn comes to."""
        leaves: list[Leaf] = []
        places = np.zeros(len(table), np.intp)
        stack = [(self.tree, np.arange(len(table)))]
        while stack:
            tree, rows = stack.pop()
            if isinstance(tree, Leaf):
                places[rows] = len(leaves)
                leaves.append(tree)
            else:
                passes = np.array([value == tree.value for value in table.values[tree.variable]])
                passed = passes[table.codes[tree.variable][rows]]
                stack += [(tree.yes, rows[passed]), (tree.no, rows[~passed])]
        return leaves, places

    def observed(self, table: Table, name: str) -> Ints:
        places = {outcome: place for place, outcome in enumerate(self.outcomes)}
        return table.index(name, places, otherwise=len(places) - 1)

    def log_likelihood(self, table: Table, name: str) -> Floats:
        """Of each turn's value of the variable `name`."""
        leaves, places = self.locate(table)
        return np.log([leaf.probabilities for leaf in leaves])[places, self.observed(table, name)]


def prune(tree: Tree, known: Mapping[str, str]) -> Tree:
    while isinstance(tree, Test) and tree.variable in known:
        tree = tree.yes if known[tree.variable] == tree.value else tree.no
    if isinstance(tree, Leaf):
        return tree
    return Test(tree.variable, tree.value, prune(tree.yes, known), prune(tree.no, known))


def pick(weights: Floats, rng: np.random.Generator) -> Ints:
    """Draw an index along the last axis, in proportion to the weights."""
    totals = weights.cumsum(-1)
    drawn: Ints = (totals < rng.random((*totals.shape[:-1], 1)) * totals[..., -1:]).sum(-1)
    return drawn


def smooth(counts: Floats, prior: Floats, strength: float = STRENGTH) -> Floats:
    """The posterior mean of each row of counts, under a Dirichlet prior of this mean."""
    mean: Floats = (counts + strength * prior) / (counts.sum(-1, keepdims=True) + strength)
    return mean


def estimate(counts: Floats, prior: Floats) -> Floats:
    """The same for one row, letting the counts say how far the prior is to be trusted.

    Half a turn is spread evenly too, since a caller may say anything at any time.
    """
    logs = np.array([evidence(counts[None], prior, strength)[0] for strength in STRENGTHS])
    means = [smooth(counts + 0.5 / len(counts), prior, strength) for strength in STRENGTHS]
    mean: Floats = np.average(means, 0, np.exp(logs - logs.max()))
    return mean


def evidence(counts: Floats, prior: Floats, strength: float = STRENGTH) -> Floats:
    """The Bayesian score: each row's log marginal likelihood under that prior."""

    def rising(start: Floats, steps: Floats) -> Floats:
        logs, seen = np.zeros(steps.shape), steps > 1e-3
        start = np.broadcast_to(start, steps.shape)[seen]
        pairs = zip(start.tolist(), steps[seen].tolist(), strict=True)
        logs[seen] = [math.lgamma(a + n) - math.lgamma(a) for a, n in pairs]
        return logs

    score: Floats = rising(strength * prior, counts).sum(-1)
    return score - rising(np.array(strength), counts.sum(-1))


def learn_node(table: Table, name: str, candidates: Sequence[str], weights: Floats) -> Node:
    """Choose a variable's parents among the candidates, and estimate its distribution."""
    outcomes = [*table.values[name], UNSEEN]
    tests = [(variable, value) for variable in candidates for value in table.values[variable]]
    offsets = np.cumsum([0, *(len(table.values[variable]) for variable in candidates)])[:-1]
    passed = np.stack([table.codes[variable] for variable in candidates], 1) + offsets
    cells = passed * len(outcomes) + table.codes[name][:, None]
    costs = [0.1 if variable in EXPECTED else math.log(len(tests)) for variable, _ in tests]

    def grow(rows: Ints, prior: Floats) -> Tree:
        spread = weights[rows].repeat(len(candidates))
        counts = np.bincount(table.codes[name][rows], weights[rows], len(outcomes)).astype(float)
        yes = np.bincount(cells[rows].ravel(), spread, len(tests) * len(outcomes)).astype(float)
        yes = yes.reshape(len(tests), -1)
        here = estimate(counts, prior)
        gain = evidence(yes, here) + evidence(counts - yes, here) - evidence(counts[None], here)
        best = int((gain - costs).round(6).argmax())  # a tie goes to the earlier candidate
        if gain[best] <= costs[best]:
            return Leaf.of(counts, prior)
        passes = (passed[rows] == best).any(1)
        return Test(*tests[best], grow(rows[passes], here), grow(rows[~passes], here))

    return Node(outcomes, grow(np.flatnonzero(weights > 1e-3), frequencies(table, name)))


def learn_bigram(table: Table, name: str, parent: str) -> Node:
    """The baseline: a distribution for each value of one parent, smoothed in the same way."""
    prior = frequencies(table, name)
    counts = np.zeros((len(table.values[parent]), len(prior)))
    np.add.at(counts, (table.codes[parent], table.codes[name]), 1)
    tree: Tree = Leaf.of(counts.sum(0), prior)
    for value, row in zip(table.values[parent], counts, strict=True):
        tree = Test(parent, value, Leaf.of(row, prior), tree)
    return Node([*table.values[name], UNSEEN], tree)


def frequencies(table: Table, name: str) -> Floats:
    counts = np.bincount(table.codes[name], minlength=len(table.values[name]) + 1) + 0.5
    shares: Floats = counts / counts.sum()
    return shares
