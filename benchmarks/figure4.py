"""The default table against the paper's Figure 4 under the best of all fixed orders of questions.

python benchmarks/figure4.py [PRESET...]
"""

import sys
from itertools import permutations

import numpy as np

from askwise.runtime.dialogue.policy import TABLE, Policy
from askwise.trainer import train
from askwise.trainer.evaluation import score, world_of
from askwise.trainer.learners.rule import mean_cost
from askwise.trainer.simulation.runner import TRAINING, Runner, running

ROUND = 3_000_000  # dialogues in each round of the search, shared among the rivals that are left
FINAL = 400_000


def figure_4(table: Policy, order: tuple[int, ...], enough: int) -> Policy:
    thresholds = table.thresholds._replace(enough=float(enough))
    return Policy(TABLE, thresholds, np.array(order, np.int32))


def best(runner: Runner, rivals: list[Policy]) -> Policy:
    """Successive halving: all meet the same callers, and the cheapest quarter so far goes on."""
    totals = np.zeros(len(rivals))
    while len(rivals) > 1:
        size, seed = min(ROUND // len(rivals), 200_000), (TRAINING, 1, len(rivals))
        totals += size * np.array(list(runner.map(mean_cost, [(r, seed, size) for r in rivals])))
        kept = np.argsort(totals, kind="stable")[: -(-len(rivals) // 4)]
        rivals, totals = [rivals[i] for i in kept], totals[kept]
    return rivals[0]


def main(presets: list[str]) -> None:
    print("| Preset | Policy | Cost | Success | Turns |\n|---|---|---|---|---|")
    for preset in presets:
        model = train(learner="table", recognizer=preset)
        names = [column.name for column in model.catalogue.slots]
        orders, enoughs = permutations(range(len(names))), range(1, len(names) + 1)
        rivals = [figure_4(model.policy, order, n) for order in orders for n in enoughs]
        with running(world_of(model)) as runner:
            fixed = best(runner, rivals)
            order = ", ".join(names[s] for s in fixed.order)
            label = f"Figure 4, querying at {fixed.thresholds.enough:.0f} HIGH: {order}"
            for name, policy in (("Learned table", model.policy), (label, fixed)):
                s = score(runner, policy, FINAL)
                cells = f"{s.cost:.2f} | {s.success:.1%} | {s.turns:.2f}"
                print(f"| `{preset}` | {name} | {cells} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["wide", "paper", "phone"])
