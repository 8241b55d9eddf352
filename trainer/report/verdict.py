"""Which policy did best, and by how much, in words."""

from collections.abc import Mapping

from askwise.trainer.evaluation import Estimate, Score


def verdict(scores: Mapping[str, Score]) -> str:
    """The policy of least cost, set against the next."""
    best, runner_up = sorted(scores, key=lambda name: scores[name].cost.mean)[:2]
    first, second = scores[best], scores[runner_up]
    figures = (
        f"first offer is right in {first.success.mean:.1%} of calls,"
        f" after {first.turns.mean:.1f} turns on average"
    )
    if _overlap(first.cost, second.cost):
        return (
            f"There is no clear winner: these calls cannot tell {best} from {runner_up}."
            f" For {best}, the {figures}. More calls (--dialogues) could show a small difference."
        )
    rival = runner_up if len(scores) == 2 else f"the next best, {runner_up}"
    return f"The best policy is {best}. Its {figures}. Against {rival}, it {_gains(first, second)}."


def _gains(first: Score, second: Score) -> str:
    offers = round(1000 * (first.success.mean - second.success.mean))
    turns = second.turns.mean - first.turns.mean
    accuracy = (
        f"makes {abs(offers)} {'fewer' if offers > 0 else 'more'} wrong offers in 1,000 calls"
    )
    if _overlap(first.success, second.success):
        accuracy = "is right about as often"
    speed = f"takes {abs(turns):.2f} {'fewer' if turns > 0 else 'more'} turns a call"
    if _overlap(first.turns, second.turns):
        speed = "takes about as many turns"
    if _overlap(first.picked, second.picked):
        return f"{accuracy} and {speed}"
    picks = round(1000 * (first.picked.mean - second.picked.mean))
    more = "more" if picks > 0 else "fewer"
    return f"{accuracy}, {speed}, and leads {abs(picks)} {more} callers in 1,000 to a right pick"


def _overlap(one: Estimate, other: Estimate) -> bool:
    return one.low <= other.high and other.low <= one.high
