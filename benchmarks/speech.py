"""The real recogniser: its speed, its accuracy, and whole calls through it.

    python benchmarks/speech.py latency
    python benchmarks/speech.py answers
    python benchmarks/speech.py digits free-spoken-digit-dataset/recordings
    python benchmarks/speech.py calls

All but `digits` speak with flite. The recogniser was tuned on the voices slt and kal16, and on the
speakers george and jackson.
"""

import json
import random
import time
import zlib
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import Request, urlopen

import click
import numpy as np
from _serving import ASKWISE, Server

from askwise.cli._shared import print_table
from askwise.database.catalogue import Constraint
from askwise.runtime import Agent
from askwise.runtime.dialogue.acts import CallerAct, SystemAct
from askwise.runtime.language import Language
from askwise.runtime.speech import Listener
from askwise.runtime.task import load
from askwise.trainer import corpus, evaluate, train
from askwise.trainer.evaluation import world_of
from askwise.trainer.simulation.rehearsal import Rehearsal
from askwise.trainer.speech import VOICES, drill, synthesize, telephone

SNR = 10
NEW_VOICES = ("awb", "rms")
TUNING_SPEAKERS = ("george", "jackson")

# Model-written, and not used in tuning.
OWN_WORDS = """something from samsung would be nice; have you got any apple laptops
thirty two gigs please; I was thinking of a desktop; anything but lenovo; a terabyte or more
no more than two thousand dollars; an H P with a core i five; sixty four gigs of ram
could I talk to a real person; let's start again; just a cheap dell please
a notebook with at least sixteen gigabytes of memory; sorry, say that again; make it an acer
I really don't mind; a ryzen seven if you have one; windows, not mac; thanks, goodbye
um, a laptop I think"""
UNRELATED = """the bus leaves at noon; strawberry; feed the rabbits before school; umbrella
it rained all through the night; my keys are under the mat; London; who left the gate open
chicken soup; the meeting was moved to Friday; giraffe; bring a warm coat; table tennis
she plays the violin; orange juice; wash your hands; the sky is grey; carpet; mind the step
we saw a film about whales"""


@click.group(help=__doc__)
def main() -> None:
    pass


def sentences(text):
    return [each.strip() for each in text.replace("\n", ";").split(";")]


def record(text, voice, take=0):
    return telephone(synthesize(text, voice), SNR, zlib.crc32(f"{text}{voice}{take}".encode()))


def top(listener, wav, prompt):
    """The best hypothesis's acts and confidence."""
    for best in listener.hear(wav, prompt):
        return set(listener.language.parse(best.text, prompt)), best.confidence
    return set(), 0.0


def quality(results):
    """AUC and calibration error, over (right, confidence) pairs, of results that were not empty."""
    right, scores = np.array([each for each in results if each[1]]).T
    above = scores[right == 1, None] - scores[right == 0]
    bins = (scores * 5).astype(int)
    error = np.abs(np.bincount(bins, scores - right)).sum() / len(scores)
    return (
        f"Confidence AUC {np.mean(np.sign(above) + 1) / 2:.3f} ({int((1 - right).sum())} wrong in "
        f"{len(right)} results), expected calibration error {error:.3f}"
    )


def exercises(language, rng):
    """Forever: what kind of reply, to what prompt, in what words."""
    slots = language.catalogue.slots

    def inform(slot):
        return CallerAct("inform", slot.name, rng.choice(slot.values))

    while True:
        slot = rng.choice(slots)
        ask, stated = SystemAct("ask", slot.name), Constraint(slot.name, (rng.choice(slot.values),))
        confirm = SystemAct("confirm", slot.name, constraints=(stated,))
        bare = [rng.choice(language.spoken(slot.name)[inform(slot).value]) for _ in range(2)]
        yield "A value alone", ask, bare[0]
        yield "A value in a sentence", ask, language.phrase([inform(slot)], rng)
        yield "Yes or no", confirm, language.phrase([CallerAct(rng.choice(["yes", "no"]))], rng)
        yield "A value, where yes or no was asked", confirm, bare[1]
        wishes = [inform(each) for each in rng.sample(slots, rng.randint(2, 3))]
        yield "Two or three values", SystemAct("greet"), language.phrase(wishes, rng)


@main.command()
@click.option("--each", default=25, help="Replies of each kind, for each voice.")
@click.option("--voice", "voices", multiple=True, default=NEW_VOICES)
def answers(each, voices):
    """Synthesised replies through a telephone line at 10 dB."""
    language = Language(*load())
    listener, scored, false = Listener(language), defaultdict(list), []
    for voice in voices:
        script = exercises(language, random.Random(f"{voice} replies"))
        trials = [next(script) for _ in range(5 * each)]
        prompts = [prompt for _, prompt, _ in trials]
        for kind, texts in ("Callers' own words", OWN_WORDS), ("Unrelated speech", UNRELATED):
            trials += zip([kind] * 20, prompts, sentences(texts), strict=False)
        for take, (kind, prompt, text) in enumerate(trials):
            meant = set() if kind == "Unrelated speech" else set(language.parse(text, prompt))
            acts, confidence = top(listener, record(text, voice, take), prompt)
            scored[kind].append((acts == meant, confidence))
            if not meant & (polar := {CallerAct("yes"), CallerAct("no")}):
                false.append((bool(acts & polar), kind == "Unrelated speech"))
            if acts != meant:
                click.echo(f"{voice}: {text!r} gave {acts} at {confidence}", err=True)
    print_table(
        ["Reply", "Count", "Right", "Nothing heard"],
        [
            (kind, len(rows), f"{np.mean(rows, 0)[0]:.1%}", sum(not row[1] for row in rows))
            for kind, rows in scored.items()
        ],
    )
    for unrelated, name in enumerate(["Other answers", "Unrelated speech"]):
        taken = [mistake for mistake, kind in false if kind == unrelated]
        click.echo(f"{name} taken for yes or no: {sum(taken)} of {len(taken)}")
    click.echo(quality([row for rows in scored.values() for row in rows]))


@main.command()
@click.argument("recordings", type=click.Path(exists=True, path_type=Path))
@click.option("--takes", default=10, help="Of each digit, for each speaker; there are 50.")
def digits(recordings, takes):
    """Real recordings of spoken digits, in reply to a question about a column of 0 to 9."""
    with TemporaryDirectory() as folder:
        table = Path(folder, "lockers.csv")
        table.write_text("floor,size\n" + "".join(f"{n},small\n{n},large\n" for n in range(10)))
        listener = Listener(Language(*load(table, ["floor"])))
    scored = defaultdict(list)
    for path in sorted(recordings.glob("*.wav")):
        digit, speaker, take = path.stem.split("_")
        if speaker not in TUNING_SPEAKERS and int(take) >= 50 - takes:
            acts, confidence = top(listener, path.read_bytes(), SystemAct("ask", "floor"))
            scored[speaker].append((acts == {CallerAct("inform", "floor", digit)}, confidence))
    scored["all"] = [row for rows in scored.values() for row in rows]
    print_table(
        ["Speaker", "Count", "Right"],
        [(name, len(rows), f"{np.mean(rows, 0)[0]:.1%}") for name, rows in scored.items()],
    )
    click.echo(quality(scored["all"]))


@main.command()
@click.option("--count", default=25, help="Recordings to send.")
def latency(count):
    """From sending a recording to reading the reply, through the real server."""
    model = train(learner="rule", dialogues=200)
    script = exercises(Language(model.catalogue, model.task), random.Random(0))
    with TemporaryDirectory() as name:
        model.save(path := Path(name, "model.askwise"))
        command = *ASKWISE, "serve", path, "--speech", "--port", 0
        with Server(*command, folder=Path(name)) as server:

            def post(route, body=b""):
                kind = {"Content-Type": "audio/wav"} if body else {}
                with urlopen(Request(f"http://127.0.0.1:{server.port}{route}", body, kind)) as got:
                    return json.load(got)

            seconds = []
            for take in range(count):
                wav = record(next(script)[2], NEW_VOICES[take % 2], take)
                route, began = post("/api/calls")["next"], time.perf_counter()
                post(route, wav)
                seconds.append(time.perf_counter() - began)
            with ThreadPoolExecutor(4) as pool:
                busy = [pool.submit(post, post("/api/calls")["next"], wav) for _ in range(4)]
                others = []
                while not all(each.done() for each in busy):
                    began = time.perf_counter()
                    post("/api/calls")
                    others.append(time.perf_counter() - began)
                    time.sleep(0.01)
            status = Path(f"/proc/{server.worker.pid}/status").read_text()
            peak = int(status.partition("VmHWM:")[2].split()[0]) * 1024
            memory = peak + server.process.memory_info().rss
    median, slow = np.quantile(seconds, [0.5, 0.95])
    click.echo(
        f"Median {median:.2f} s, 95th percentile {slow:.2f} s, {memory / 1e6:.0f} MB at most"
    )
    click.echo(f"Other calls, during four recordings: median {np.median(others) * 1000:.1f} ms")


@main.command()
@click.option("--count", default=200, help="Calls for each policy.")
@click.option("--recognizer", help="From `calibrate --speech --snr 10`, to save making it again.")
def calls(count, recognizer):
    """The simulator's callers, speaking through the real recogniser, up to the first offer."""
    language = Language(*load())
    listener, heard, rows = Listener(language), {}, []
    recognizer = recognizer or corpus.calibrate(drill(listener, utterances=250, snr=SNR)).recognizer

    def hear(acts, prompt, voice, take):
        """The same reply to the same question is recognised once, whatever the policy."""
        if (key := (acts, prompt.type, prompt.slot, voice, take)) not in heard:
            text = language.phrase(acts, random.Random(repr((acts, voice, take))))
            heard[key] = listener.hear(record(text, voice, take), prompt) if acts else []
        return heard[key]

    def talk(agent, world, call):
        caller, turn, said = Rehearsal(language.catalogue, world, call), agent.start(), Counter()
        while (acts := caller.reply(agent.describe(turn.act))) is not None:
            said[acts] += 1  # a reply that is said again has new words and new noise
            voice, take = VOICES[call % 4], (said[acts], call // 4 % 2)
            turn = agent.reply(turn.state, hear(acts, agent.prompt(turn.state), voice, take))
        return any(map(caller.accepts, turn.act.rows)), turn.number

    models = [train(learner=name, recognizer=recognizer) for name in ("rule", "table", "belief")]
    stages, results = [(Agent(model), world_of(model)) for model in models], []
    with suppress(KeyboardInterrupt):  # Ctrl-C reports the calls so far
        for call in range(count):
            results.append([talk(*stage, call) for stage in stages])
            click.echo(f"{call + 1}: {results[-1]}", err=True)
    means, margins = np.mean(results, 0), 1.96 * np.std(results, 0) / len(results) ** 0.5
    for model, mean, margin in zip(models, means, margins, strict=True):
        real, score = (
            (f"{mean[0]:.1%} ± {margin[0]:.1%}", f"{mean[1]:.2f} ± {margin[1]:.2f}"),
            evaluate(model),
        )
        rows.append((model.learner, *real, f"{score.success.mean:.1%}", f"{score.turns.mean:.2f}"))
    print_table(["Policy", "Success", "Turns", "Predicted success", "Predicted turns"], rows)
    click.echo(f"{len(results)} calls each; {len(heard):,} distinct replies")


if __name__ == "__main__":
    main()
