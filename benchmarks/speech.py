"""The real recogniser: its accuracy, and the CPU time that a reply takes.

    python benchmarks/speech.py answers
    python benchmarks/speech.py digits free-spoken-digit-dataset/recordings
    python benchmarks/speech.py numbers free-spoken-digit-dataset/recordings

`answers` speaks with flite. The recogniser was tuned on flite's voices slt and kal16, on Piper's
john and kristin, and on the speakers george and jackson. Some weights were also tuned on awb and
rms, saying other sentences about other tables.
"""

import io
import random
import time
import zlib
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import soundfile

from askwise.cli._shared import print_table
from askwise.database.catalogue import Constraint
from askwise.runtime.dialogue.acts import CALLER, CallerAct, SystemAct
from askwise.runtime.language import Language
from askwise.runtime.language.phone_numbers import find_number
from askwise.runtime.language.spelling import aloud
from askwise.runtime.speech import DEFAULT_MODEL, Listener
from askwise.runtime.task import load
from askwise.trainer.speech import synthesize, telephone

SNR = 15
NEW_VOICES = ("awb", "rms")
TUNING_SPEAKERS = ("george", "jackson")

# Model-written. They were used in tuning too, in the other voices.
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


SECONDS = []  # of CPU time, for each recording
model_option = click.option("--speech-model", default=DEFAULT_MODEL)


@click.group(help=__doc__)
def main() -> None:
    pass


def sentences(text):
    return [each.strip() for each in text.replace("\n", ";").split(";")]


def record(text, voice, take=0):
    return telephone(synthesize(text, voice), SNR, zlib.crc32(f"{text}{voice}{take}".encode()))


def top(listener, wav, prompt):
    """The best hypothesis's acts and confidence."""
    began = time.thread_time()
    hypotheses = listener.hear(wav, prompt)
    SECONDS.append(time.thread_time() - began)
    for best in hypotheses:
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
        f"{len(right)} results), expected calibration error {error:.3f}\n"
        f"CPU time: median {np.median(SECONDS):.2f} s, "
        f"95th percentile {np.quantile(SECONDS, 0.95):.2f} s"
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
@model_option
def answers(each, voices, speech_model):
    """Synthesised replies through a telephone line at 15 dB."""
    language = Language(*load())
    listener, scored, false = Listener(language, speech_model), defaultdict(list), []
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
@model_option
def digits(recordings, takes, speech_model):
    """Real recordings of spoken digits, in reply to a question about a column of 0 to 9."""
    with TemporaryDirectory() as folder:
        table = Path(folder, "lockers.csv")
        table.write_text("floor,size\n" + "".join(f"{n},small\n{n},large\n" for n in range(10)))
        listener = Listener(Language(*load(table, ["floor"])), speech_model)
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


def joined(recordings, speaker, number, rng):
    """One person's recordings of single digits, as a number in groups of three, three and four."""
    parts = [np.zeros(2400)]
    for place, digit in enumerate(number):
        sound, _ = soundfile.read(recordings / f"{digit}_{speaker}_{rng.randrange(50)}.wav")
        parts += [0.08 * sound / sound.std(), np.zeros(2400 if place in (2, 5, 9) else 400)]
    wav = io.BytesIO()
    soundfile.write(wav, np.concatenate(parts), 8000, format="WAV")
    return wav.getvalue()


def worded(number, rng):
    names = [rng.choice(["zero", "oh"]), *map(aloud, "123456789")]
    groups = (number[:3], number[3:6], number[6:])
    digits = ", ".join(" ".join(names[int(digit)] for digit in group) for group in groups)
    return rng.choice(["", "", "It's ", "My number is "]) + digits


@main.command()
@click.argument("recordings", type=click.Path(exists=True, path_type=Path))
@click.option("--each", default=20, help="Numbers for each speaker.")
@click.option("--tuning", is_flag=True, help="Use the speakers who were tuned on.")
@model_option
def numbers(recordings, each, tuning, speech_model):
    """Phone numbers of ten digits through a telephone line at 15 dB, by flite and by people."""
    listener, prompt = Listener(Language(*load()), speech_model), SystemAct("ask", CALLER)
    everyone = {path.stem.split("_")[1] for path in recordings.glob("*.wav")}
    people = TUNING_SPEAKERS if tuning else sorted(everyone.difference(TUNING_SPEAKERS))
    voices = ("slt", "kal16") if tuning else NEW_VOICES
    rows = []
    for speaker in (*voices, *people):
        rng, right, unheard = random.Random(speaker), 0, 0
        for take in range(each):
            number = "".join(rng.choices("0123456789", k=10))
            if speaker in voices:
                wav = synthesize(worded(number, rng), speaker)
            else:
                wav = joined(recordings, speaker, number, rng)
            heard = [each.text for each in listener.hear(telephone(wav, SNR, take), prompt)]
            right += bool(heard) and find_number(heard[0]) == number
            unheard += not heard
            click.echo(f"{speaker}: {number} gave {heard[:1]}", err=True)
        rows.append((speaker, each, right, unheard))
    rows.append(("all", *np.sum([row[1:] for row in rows], axis=0)))
    print_table(["Speaker", "Count", "Right", "Nothing heard"], rows)


if __name__ == "__main__":
    main()
