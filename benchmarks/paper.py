"""The five findings of Pietquin and Renals, rerun with the table learner. See docs/paper.md.

python benchmarks/paper.py [SEEDS] [--published]
"""

import dataclasses
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from askwise.runtime.dialogue import state
from askwise.runtime.dialogue.policy import TABLE, Policy
from askwise.runtime.settings import Cost, Errors, Recognizer
from askwise.runtime.task import load
from askwise.trainer.evaluation import score
from askwise.trainer.learners.lesson import Lesson
from askwise.trainer.learners.rule import LEVELS, tune
from askwise.trainer.learners.table import MonteCarlo, improve
from askwise.trainer.simulation.presets import PLAIN_CALLER
from askwise.trainer.simulation.runner import EVALUATION, Array, Runner, play, running
from askwise.trainer.simulation.sources import with_world
from askwise.trainer.simulation.world import build_world

BUDGETS = (5_000, 50_000, 500_000, 2_000_000)
TUNING = 1_000_000  # dialogues for the HIGH/LOW thresholds
CALLS = 20_000  # for each measurement of each seed
T_95 = (12.71, 4.3, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26)  # Student's, from two seeds up
# As published, with a clear gap between what is recognised well and what is not.
GAP = Recognizer(
    preset="paper",
    kinds={"numbers": Errors(substitution=0.03), "words": Errors(substitution=0.35)},
)

Measures = Iterator[tuple[str, float]]  # a label that starts with "%" is that of a share


class Decisions(NamedTuple):
    """The steps of some calls, with the table's state spelt out."""

    steps: Array
    column: Array  # the action, as the table numbers it
    learned: Array  # it came from an entry of the table, and not from Figure 4
    levels: Array  # [step, slot]
    result: Array


def decisions(runner: Runner, policy: Policy, seed: int) -> Decisions:
    batches = play(runner.world, policy, (EVALUATION, seed), CALLS, keep_steps=True)
    steps = np.concatenate([batch.steps.copy() for batch in batches])
    steps = steps[steps["state"] != state.NONE]
    action, slot, row = (steps[field].astype(int) for field in ("action", "slot", "state"))
    on_slot = 3 * slot + np.select([action == state.ASK, action == state.CONFIRM], [3, 4], 5)
    on_call = np.select([action == state.GREET, action == state.QUERY], [0, 1], 2)
    column = np.where(slot == state.NONE, on_call, on_slot)
    learned = (policy.table[row] == column[:, None]).any(axis=1)
    levels = np.stack(np.unravel_index(row // 8, [3] * len(policy.order)), axis=1)
    return Decisions(steps, column, learned, levels, row // 2 % 4)


def convergence(runner: Runner, start: Policy, tables: list[Policy], seed: int) -> Measures:
    yield "Cost where learning starts", score(runner, start, CALLS, seed).cost.mean
    for budget, table in zip(BUDGETS, tables, strict=True):
        yield f"Cost after {budget:,} dialogues", score(runner, table, CALLS, seed).cost.mean
    for budget, table in zip(BUDGETS[:-1], tables, strict=False):
        made = decisions(runner, table, seed)
        rows = made.steps["state"]
        same = table.table[rows, 0] == tables[-1].table[rows, 0]
        yield f"%Decisions after {budget:,} whose first choice is the final table's", same.mean()


def shape(made: Decisions) -> Measures:
    action, high = made.steps["action"], (made.levels == state.HIGH).sum(axis=1)
    clear = ~(made.levels == state.LOW).any(axis=1)
    stale = clear & (made.result == state.STALE) & (made.steps["turn"] > 0)
    yield "%Decisions that come from learned entries", made.learned.mean()
    for label, situation, expected in (
        ("Opens with the greeting", made.steps["state"] == 0, state.GREET),
        ("Asks, with under 4 HIGH and no query yet for them", stale & (high < 4), state.ASK),
        ("Queries, with 4 or more HIGH", stale & (high >= 4), state.QUERY),
        ("Relaxes on an empty result", clear & (made.result == state.EMPTY), state.RELAX),
        ("Confirms on an empty result", clear & (made.result == state.EMPTY), state.CONFIRM),
        ("Asks on a large result", clear & (made.result == state.MANY), state.ASK),
        ("Offers on a small result", clear & (made.result == state.FEW), state.OFFER),
    ):
        yield f"%{label}", (action[situation & made.learned] == expected).mean()


def arguments(made: Decisions) -> Measures:
    action, high = made.steps["action"], (made.levels == state.HIGH).sum(axis=1)
    yield "HIGH arguments in the query that is presented", high[action == state.OFFER].mean()
    yield "HIGH arguments in any query", high[action == state.QUERY].mean()


def order(made: Decisions, names: list[str], errors: list[float]) -> Measures:
    asks, slot = made.learned & (made.steps["action"] == state.ASK), made.steps["slot"]
    pair = [names.index("ram_size"), names.index("brand")]
    open_pair = asks & (made.levels[:, pair] == state.UNKNOWN).all(axis=1) & np.isin(slot, pair)
    yield "%RAM size before brand, when both are unknown", (slot[open_pair] == pair[0]).mean()
    for s in np.argsort(errors):
        label = f"%First question: `{names[s]}` (misheard {errors[s]:.0%} of the time)"
        yield label, (slot[asks & (made.steps["turn"] <= 1)] == s).mean()


def rivals(start: Policy, errors: list[float]) -> dict[str, Policy]:
    easy_first = np.argsort(errors).astype(np.int32)
    usual = start.thresholds._replace(enough=4.0, published=0.0)
    trusting, wary = (usual._replace(high=level, unasked=level) for level in (0.0, 1.01))
    return {
        "Figure 4, best recognised first": Policy(TABLE, usual, easy_first),
        "Figure 4, worst recognised first": Policy(TABLE, usual, easy_first[::-1].copy()),
        "Figure 4, taking every value as HIGH": Policy(TABLE, trusting, easy_first),
        "Figure 4, confirming every value": Policy(TABLE, wary, easy_first),
    }


def cell(label: str, values: list[float]) -> str:
    margin = T_95[min(len(values), 10) - 2] * np.std(values, ddof=1) / len(values) ** 0.5
    spec = ".0%" if label.startswith("%") else ".2f"
    return f"{np.mean(values):{spec}} ± {margin:{spec}}"


def main(seeds: int, published: bool) -> None:
    catalogue, task = load()
    asked = {column.name: column for column in catalogue.slots}
    catalogue = dataclasses.replace(catalogue, columns=asked, price=None)
    task = replace(task, cost=Cost(pick=0), caller=PLAIN_CALLER)
    names = [column.name for column in catalogue.slots]
    lines = GAP if published else "paper", "perfect"
    tasks = (with_world(catalogue, task, line, None) for line in lines)
    noisy, clean = (build_world(catalogue, each) for each in tasks)
    errors = np.asarray(noisy.slots)["error"].tolist()
    found: dict[int, dict[str, list[list[float]]]] = defaultdict(dict)  # by finding, label, world

    with running(noisy) as paper, running(clean) as perfect:
        lesson = Lesson(paper, 0, TUNING)
        tuned = tune(
            lesson,
            Policy(TABLE, lesson.priors(), np.arange(len(names), dtype=np.int32)),
            LEVELS,
            lesson.budget,
        )
        for seed in range(seeds):
            # Each seed starts from another Figure 4, so that no order or count is built in.
            shuffled = np.random.default_rng(seed).permutation(len(names)).astype(np.int32)
            limits = tuned.thresholds._replace(greets=0.0, enough=1.0 + seed % len(names))
            start = Policy(TABLE, limits._replace(published=float(published)), shuffled)
            for side, runner in enumerate((paper, perfect)):
                tables = [improve(Lesson(runner, seed, n), start, MonteCarlo()) for n in BUDGETS]
                made, in_noise = (
                    decisions(runner, tables[-1], seed),
                    score(paper, tables[-1], CALLS, seed),
                )
                strategies = {"The table learned here": tables[-1]} | rivals(start, errors)
                findings = (
                    convergence(runner, start, tables, seed),
                    shape(made),
                    arguments(made),
                    [
                        *order(made, names, errors),
                        (
                            "Confirmations a call, against the `paper` recogniser",
                            in_noise.checks.mean,
                        ),
                        ("Cost, against the `paper` recogniser", in_noise.cost.mean),
                    ],
                    [
                        (name, score(runner, p, CALLS, seed).cost.mean)
                        for name, p in strategies.items()
                    ],
                )
                for number, measures in enumerate(findings, 1):
                    if published and number in (2, 5):  # they need the query's result, or Figure 4
                        continue
                    for label, value in measures:
                        found[number].setdefault(label, [[], []])[side].append(value)
            print(f"seed {seed + 1} of {seeds}", file=sys.stderr)

    for number, rows in found.items():
        print(f"\n| Finding {number} | With the recogniser model | Without |\n|---|---|---|")
        for label, sides in rows.items():
            print(f"| {label.lstrip('%')} | {cell(label, sides[0])} | {cell(label, sides[1])} |")


if __name__ == "__main__":
    counts = [int(word) for word in sys.argv[1:] if word.isdigit()]
    main(counts[0] if counts else 10, "--published" in sys.argv)
