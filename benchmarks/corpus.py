"""How well the models learned from corpora predict, simulate and carry over.

python benchmarks/corpus.py FOLDER [TABLE...] [--dialogues N] [--jobs N]

FOLDER holds dstc2-train, dstc3-seed and sgd-sample, unpacked. The tables are `prediction`,
`realism`, `reuse` and `policies`; by default, all of them.
"""

import argparse
import tempfile
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from askwise.cli._shared import print_table
from askwise.trainer import corpus, evaluate, train
from askwise.trainer.corpus import CorpusModel, Dialogue
from askwise.trainer.corpus.dirichlet import pick
from askwise.trainer.corpus.habits import PROMPTS
from askwise.trainer.corpus.kinds import Callers
from askwise.trainer.simulation.caller import hand_set_habits
from askwise.trainer.simulation.presets import USUAL_CALLER

SPLITS = 5
HABITS = hand_set_habits(USUAL_CALLER)


class HandSet(Callers):
    """The built-in caller. It knows only the search, so learned callers take over at an offer."""

    def draw(self, context: dict[str, str], rng: np.random.Generator) -> dict[str, str]:
        prompt, misheard = context["prompt"], context["misheard"] == "yes"
        if prompt not in PROMPTS:
            return super().draw(context, rng)
        chances = HABITS[PROMPTS.index(prompt), int(misheard), int(context["left"][0]), 0]
        move = int(pick(chances, rng))
        acts = {"inform"} if move > 1 else set()
        if move & 1 and prompt in ("ask", "choose"):
            acts.add("dontcare" if context["topic"] == "free" else "inform")
        elif move & 1 and prompt in ("confirm", "relax"):
            acts.add("no" if misheard else "yes")
        elif prompt == "no_match" and not misheard:
            acts = {"dontcare" if rng.random() < USUAL_CALLER.relax else "bye"}
        return {
            "acts": "+".join(sorted(acts)) or "nothing",
            "answer": "yes" if move & 1 and "dontcare" not in acts else "no",
            "correct": "yes" if move & 2 else "no",
            "extra": str(move // 4),
            "strays": "no",
        }


def splits(calls: Sequence[Dialogue]) -> list[tuple[list[Dialogue], list[Dialogue]]]:
    return [corpus.hold_out(calls, 0.3, 100 + n) for n in range(SPLITS)]


def spread(figures: Sequence[float], digits: int = 2) -> str:
    return "{1:.{0}f} ({2:.{0}f} to {3:.{0}f})".format(
        digits, np.mean(figures), min(figures), max(figures)
    )


def print_ratios(measure: str, rows: dict[str, list[float]], digits: int = 2) -> None:
    """Each row over the splits, and its ratio to the first row's on the same split."""
    first = next(iter(rows.values()))
    cells = [(n, spread(row, digits), spread(np.divide(row, first))) for n, row in rows.items()]
    print_table(("", measure, "Ratio"), cells)


def prediction(folder: Path) -> None:
    started = time.process_time()
    calls = corpus.read_dialogues(folder / "dstc2-train")
    corpus.fit(calls)
    print(f"Reading and fitting DSTC2 took {time.process_time() - started:.1f} s of one core.")
    one = [corpus.fit(known, kinds=1).score(new) for known, new in splits(calls)]
    several = [corpus.fit(known).score(new) for known, new in splits(calls)]
    perplexities = {
        "Bigram": [score.bigram_perplexity for score in one],
        "One kind": [score.perplexity for score in one],
        "Several kinds": [score.perplexity for score in several],
    }
    print_ratios("Perplexity", perplexities)
    scores = [corpus.brier(corpus.calibrate(known).weights, new) for known, new in splits(calls)]
    briers = {"Raw": [s.raw_brier for s in scores], "Calibrated": [s.brier for s in scores]}
    print_ratios("Brier score", briers, 3)


def realism(folder: Path) -> None:
    rows: dict[str, list[float]] = {}
    for known, new in splits(corpus.read_dialogues(folder / "dstc2-train")):
        model = corpus.fit(known)
        shares, nodes = model.callers.shares, model.callers.nodes
        samples = {"Real callers": known} | {
            name: list(corpus.simulate(replace(model, callers=callers)))
            for name, callers in {
                "Learned": model.callers,
                "Bigram": Callers(shares, nodes | {"acts": model.bigram}),
                "Hand-set": HandSet(shares, nodes),
            }.items()
        }
        for name, sample in samples.items():
            rows.setdefault(name, []).append(corpus.compare(sample, new).d_usr)
    print_ratios("D_usr to held-out callers", rows)


def reuse(folder: Path) -> None:
    dstc2, dstc3, sgd = (
        corpus.read_dialogues(folder / name) for name in ("dstc2-train", "dstc3-seed", "sgd-sample")
    )
    service = corpus.read_dialogues(folder / "sgd-sample" / "train" / "dialogues_001.json")
    others = [dialogue for dialogue in sgd if dialogue not in service]
    cases = {
        "DSTC2, with SGD and DSTC3": (dstc2, sgd + dstc3),
        "SGD, with DSTC2 and DSTC3": (sgd, dstc2 + dstc3),
        "One SGD service, with the rest": (service, others + dstc2 + dstc3),
    }
    rows = []
    for name, (new, old) in cases.items():
        for size in (size for size in (10, 50, 200) if size < 0.7 * len(new)):
            scores = []
            for seed, (known, unknown) in enumerate(
                splits([replace(d, corpus="new") for d in new])
            ):
                few = [known[n] for n in np.random.default_rng(seed).permutation(len(known))[:size]]
                models = corpus.fit(few, kinds=1), corpus.fit(old + few, kinds=1)
                scores.append([comparable(model, unknown) for model in models])
            alone, pooled = np.transpose(scores)
            rows.append((name, size, f"{alone.mean():.2f}", f"{pooled.mean():.2f}"))
    print_table(("New corpus", "Dialogues", "Perplexity alone", "With the others"), rows)


def comparable(model: CorpusModel, dialogues: Sequence[Dialogue]) -> float:
    """Perplexity over one set of symbols: those that a model never saw share its `unseen`."""
    known = model.callers.nodes["acts"].outcomes
    symbols = [corpus.dialogues.symbol(turn.caller) for d in dialogues for turn in d.turns]
    unseen = [symbol for symbol in symbols if symbol not in known]
    return model.score(dialogues).perplexity * len(set(unseen)) ** (len(unseen) / len(symbols))


def policies(folder: Path, **sizes: int | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        learned = Path(scratch, "callers.json")
        corpus.fit(corpus.read_dialogues(folder / "dstc2-train")).save(learned)
        worlds = {"hand-set": USUAL_CALLER, "learned": learned}
        train(dialogues=1)  # so that no timing includes loading the compiled code
        rows = []
        for name, callers in worlds.items():
            started = time.process_time()
            model = train(recognizer="phone", callers=callers, **sizes)
            speed = model.training.dialogues / (time.process_time() - started)
            scores = [evaluate(model, callers=each, **sizes) for each in worlds.values()]
            rows.append((name, *(f"{score.penalty:.2f}" for score in scores), f"{speed:,.0f}"))
    header = "Trained on", "Tested on hand-set", "Tested on learned", "Dialogues a core-second"
    print_table(header, rows, "20 x share of wrong first offers + turns")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("tables", nargs="*")
    parser.add_argument("--dialogues", type=int, help="to train and to score each policy on")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    tables = {table.__name__: table for table in (prediction, realism, reuse)}
    tables["policies"] = partial(policies, dialogues=options.dialogues, jobs=options.jobs)
    for name in options.tables or tables:
        tables[name](options.folder)
