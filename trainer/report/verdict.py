"""Which policy did best, and by how much, in words."""

from collections.abc import Mapping

from askwise.trainer.evaluation import FEWEST_CALLS, Estimate, Score

TOO_FEW = f"It takes at least {FEWEST_CALLS} calls (--dialogues) to compare policies."


def verdict(scores: Mapping[str, Score]) -> str:
    """The policy of least cost, set against the next."""
    best, runner_up = _by_cost(scores)[:2]
    first, second = scores[best], scores[runner_up]
    if first.dialogues < FEWEST_CALLS:
        return TOO_FEW
    figures = _figures(first)
    if _overlap(first.cost, second.cost):
        return (
            f"There is no clear winner: these calls cannot tell {best} from {runner_up}."
            f" For {best}, the {figures}. More calls (--dialogues) could show a small difference."
        )
    rival = runner_up if len(scores) == 2 else f"the next best, {runner_up}"
    return f"The best policy is {best}. Its {figures}. Against {rival}, it {_gains(first, second)}."


def verdict_on(model: str, scores: Mapping[str, Score]) -> str:
    """One model's own figures, and then how it stands to the best of the baselines."""
    baseline = next(name for name in _by_cost(scores) if name != model)
    own, other = scores[model], scores[baseline]
    figures = f"This model's {_figures(own)}."
    if own.dialogues < FEWEST_CALLS:
        return f"{figures} {TOO_FEW}"
    if _overlap(own.cost, other.cost):
        return f"{figures} It does about as well as the best baseline."
    if own.cost.mean < other.cost.mean:
        return f"{figures} It beats the best baseline: it {_gains(own, other)}."
    return f"{figures} The best baseline beats it: {baseline} {_gains(other, own)}."


def _by_cost(scores: Mapping[str, Score]) -> list[str]:
    return sorted(scores, key=lambda name: scores[name].cost.mean)


def _figures(score: Score) -> str:
    return (
        f"first offer is right in {score.success.mean:.1%} of calls,"
        f" after {score.turns.mean:.1f} turns on average"
    )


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
