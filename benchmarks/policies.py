"""The learned policy against the tuned rule, in worlds it was trained for and in others.

    python benchmarks/policies.py [TABLE...]

With no table it takes the built-in computers. All policies meet the same callers, on seeds that
no training used, and the rule is tuned afresh for every world.
"""

import sys

from askwise.cli._shared import print_table
from askwise.runtime import Model
from askwise.runtime.settings import Caller, Errors, Recognizer
from askwise.runtime.task import load
from askwise.trainer import evaluate, train
from askwise.trainer.evaluation import Score
from askwise.trainer.learners.belief import greedy_on
from askwise.trainer.simulation.presets import confidences

MATCHED = {
    "paper": ("paper", None),
    "phone": ("phone", None),
    "phone, all in stock": ("phone", Caller(altered=0)),
    "perfect": ("perfect", None),  # the floor: what goes wrong when nothing is misheard
}
# Each has a setting beyond the range of the `wide` preset.
UNSEEN = {
    "40% substitutions": (
        Recognizer(preset="paper", substitution=0.4, kinds={"yes_no": Errors(substitution=0.1)}),
        None,
    ),
    "35% lost, 25% added": (Recognizer(preset="phone", deletion=0.35, insertion=0.25), None),
    "Scores of 0.1 to 0.4": (
        Recognizer(
            preset="phone",
            substitution=0.15,
            right=confidences(1, 1, 0.1, 0.4),
            wrong=confidences(-0.5, 1, 0.1, 0.4),
        ),
        None,
    ),
    "Random scores": (Recognizer(preset="paper", right=(0, 1), wrong=(0, 1), product=False), None),
    "Curt, impatient callers": (
        "paper",
        Caller(opening=0, volunteer=0, answer=1, correct=0.2, patience=9),
    ),
    "Always 1.0, 30% wrong": (
        Recognizer(
            preset="phone", substitution=0.3, deletion=0.35, right=(1,), wrong=(1,), nbest=1
        ),
        None,
    ),
    "Vague, stubborn callers": (
        "phone",
        Caller(dont_care=0.85, altered=0.4, relax=0.5, answer=0.7),
    ),
    "Choosy, fickle callers": (
        "phone",
        Caller(dont_care=0.05, opening=0.85, volunteer=0.9, answer=0.7, change=0.08),
    ),
}


def cells(score: Score, rule: Score) -> list[str]:
    wrong, margin = 1 - score.success.mean, (score.success.high - score.success.low) / 2
    ratio = wrong / (1 - rule.success.mean), score.penalty.mean / rule.penalty.mean
    figures = f"{wrong:.1%} ± {margin:.1%}", f"{score.turns:.2f}", f"{score.penalty:.2f}"
    return [*figures, *(f"{x:.2f}" for x in ratio)]


def main(table: str | None) -> None:
    stock, rows = load(table), []
    default, dialogues = train(stock), 50_000 if len(stock[0]) < 1000 else 20_000
    for name, (recognizer, callers) in (MATCHED | UNSEEN).items():
        world = {"recognizer": recognizer, "callers": callers}
        models: dict[str, Model] = {"rule": train(stock, learner="rule", **world)}
        if name in MATCHED:
            belief = train(stock, **world)
            if table is None:
                greedy = lambda lesson, learned=belief.policy: greedy_on(lesson, learned)  # noqa: E731
                models["table"] = train(stock, learner="table", **world)
                models["greedy"] = train(stock, learner=greedy, **world)
            models["belief"] = belief
        else:
            models["default"] = default
        scores = {k: evaluate(model, dialogues=dialogues, **world) for k, model in models.items()}
        for learner, score in scores.items():
            rows.append([name * (learner == "rule"), learner, *cells(score, scores["rule"])])
    header = [
        "World",
        "Policy",
        "Wrong offers",
        "Turns",
        "Penalty",
        "Wrong / rule",
        "Penalty / rule",
    ]
    print_table(header, rows, title=f"{table or 'Built-in computers'}: {dialogues:,} calls each")


if __name__ == "__main__":
    for source in sys.argv[1:] or [None]:
        main(source)
