"""Spoken calls over SIP to the real server, timed and judged at the caller's end.

    python benchmarks/line.py calls --count 200 --at-once 4
    python benchmarks/line.py calls --count 20 --at-once 10
    python benchmarks/line.py leaks

It needs root, or `unshare -rn`, for a network namespace. The callers do not recognise
the prompts: the server tells them each act on a side channel.
"""

import asyncio
import io
import json
import random
import socket
import sys
import time
from contextlib import contextmanager
from functools import cache, partial
from itertools import takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import soundfile
import soxr
from _serving import Server
from _softphone import RATE, Softphone, own_network

from askwise.runtime import Agent, Model
from askwise.runtime.line.settings import LineSettings, SipSettings
from askwise.runtime.server import create_app, lines, process
from askwise.runtime.speech import DEFAULT_MODEL, Listener
from askwise.runtime.speech.synthesis import Synthesizer
from askwise.trainer import train
from askwise.trainer.speech import synthesize

SIP_PORT, SIDE_PORT = 5060, 5999
VOICES = ("awb", "rms", "en_US-norman-medium", "en_US-bryce-medium", "en_GB-cori-high")
LEVEL = 2500  # the root mean square of speech, of 32,768
MOST_TURNS = 20

# Model-written, and not used in tuning. A bar is a pause to think.
OPENINGS = (
    "Hello, I'm looking for {}.", "I'd like {}, please.", "Do you have {}?", "I need {}.",
    "Hi there, I want to buy {}.", "I was hoping to find | {}.", "Have you got {}?",
)  # fmt: skip
ANSWERS = ("{}.", "{}.", "{}, please.", "I'd like {}.", "{}, I think.", "Let's go with | {}.")
CORRECTIONS = ("No, {}.", "No, I said {}.", "Actually I want {}.")
YES = ("Yes.", "Yes please.", "That's right.", "Yeah.", "Yes, that's it.")
NO = ("No.", "No, that's not right.", "No thanks.")
ANY = ("I don't mind.", "It doesn't matter.", "Anything is fine.", "No preference.")
PICKS = ("The {} one.", "The {} one, please.", "I'll take the {} one.")


@click.group(help=__doc__)
def main() -> None:
    pass


def telling_app(model, speech_model, shared):
    """The usual app, which also sends each turn to the callers."""
    app = create_app(model, speech=speech_model, line=LineSettings(max_calls=20), shared=shared)
    exchange, numbers = app.exchange, {}
    side = socket.socket(type=socket.SOCK_DGRAM)

    def telling(answer):
        def tell(*arguments, **options):
            reply = answer(*arguments, **options)
            turn = reply.turn
            told = {
                "number": numbers.pop(reply.call, options.get("caller")),
                "act": exchange.agent.describe(turn.act),
                "say": turn.say,
                "words": [each.text for each in turn.hypotheses],
                "picked": turn.chosen if turn.outcome == "selected" else None,
                "done": turn.done,
            }
            numbers[reply.call] = told["number"]
            side.sendto(json.dumps(told).encode(), ("127.0.0.1", SIDE_PORT))
            return reply

        return tell

    exchange.start, exchange.reply = telling(exchange.start), telling(exchange.reply)
    return app


@main.command(hidden=True)
@click.argument("model")
@click.argument("speech_model")
def serve(model, speech_model):
    service = partial(lines.answer_sip, SipSettings(f"127.0.0.1:{SIP_PORT}"))
    factory = partial(telling_app, model, speech_model)
    process.run(factory, port=0, ready=partial(print, flush=True), service=service)


@contextmanager
def served(path, speech_model=DEFAULT_MODEL):
    """The model, and a server of it in a network of its own."""
    model = Model.load(path) if path else train()
    agent = Agent(model)
    language = agent.language
    agent.warm(), Listener(language, speech_model), Synthesizer().close()  # downloads, while it can
    with TemporaryDirectory() as name, own_network():
        model.save(path := Path(name, "model.askwise"))
        command = sys.executable, Path(__file__).resolve(), "serve", path, speech_model
        with Server(*command, folder=Path(name)) as server:
            yield model, language, server


@cache
def piper(voice):
    return Synthesizer(voice)


@cache
def record(text, voice):
    """Speech in the telephone's band, from its first sound to its last."""
    if "|" in text:
        first, second = (record(part.strip(" ."), voice) for part in text.split("|"))
        return np.concatenate([first, np.zeros(int(0.7 * RATE)), second])
    if "-" in voice:
        sound = piper(voice).speak(text).result().astype(float)
    else:
        sound = soxr.resample(*soundfile.read(io.BytesIO(synthesize(text, voice))), RATE)
    sound = in_band(sound)
    loud = np.flatnonzero(np.abs(sound) > 0.03 * np.abs(sound).max())
    sound = sound[loud[0] : loud[-1]]
    return sound * LEVEL / sound.std()


def in_band(sound):
    hertz = np.fft.rfftfreq(len(sound), 1 / RATE)
    return np.fft.irfft(np.fft.rfft(sound) * ((hertz > 300) & (hertz < 3400)), len(sound))


class Caller:
    """Wants three or four of one row's values, and takes the first row offered that has them."""

    def __init__(self, catalogue, language, seed):
        self.rng, self.language = random.Random(seed), language
        row = catalogue.row(self.rng.randrange(len(catalogue)))
        slots = self.rng.sample(catalogue.slots, min(self.rng.randint(3, 4), len(catalogue.slots)))
        self.goal = {slot.name: row[slot.name] for slot in slots if row[slot.name]}
        self.kinds = {slot.name: (slot.kind, slot.label) for slot in catalogue.slots}

    def accepts(self, row):
        return all(row[slot] == value for slot, value in self.goal.items())

    def reply(self, act):
        choose, act = self.rng.choice, act.get("question", act)
        slot, kind = act.get("slot"), act["type"]
        held = act.get("echo", {}) | act.get("constraints", {})
        wrong = [name for name, value in held.items() if self.goal.get(name, value) != value]
        if wrong:
            return choose(CORRECTIONS).format(self.value(wrong[0], named=True))
        if kind == "greet":
            wishes = self.rng.sample(list(self.goal), self.rng.randint(1, 2))
            return choose(OPENINGS).format(self.description(wishes))
        if kind in ("ask", "choose"):
            return choose(ANSWERS).format(self.value(slot)) if slot in self.goal else choose(ANY)
        if kind == "confirm" and slot == "@intent":
            is_meant = act["value"] == "select" and "row" in act and self.accepts(act["row"])
            return choose(YES if is_meant else NO)
        if kind in ("confirm", "relax"):
            is_wanted = self.goal.get(slot) == act.get("value")
            return choose(YES if is_wanted == (kind == "confirm") else NO)
        rows = act.get("rows") or ([act["row"]] if "row" in act else [])
        for row, place in zip(rows, ("first", "second", "third"), strict=False):
            if self.accepts(row):
                return choose(PICKS).format(place) if rows[1:] else "Yes, I'll take it."
        missed = [name for name in self.goal if rows and rows[0][name] != self.goal[name]]
        return f"I need {self.value(missed[0], named=True)}." if missed else "Start again."

    def value(self, slot, named=False):
        words = self.language.spoken(slot)[self.goal[slot]][0]
        kind, label = self.kinds[slot]
        return f"{words} of {label}" if named and kind == "number" and "byte" in words else words

    def description(self, slots):
        before = [slot for slot in ("brand", "pc_mac", "type") if slot in slots]
        words = [self.value(slot) for slot in before] + ["computer"] * ("type" not in slots)
        after = [self.value(slot, named=True) for slot in slots if slot not in before]
        article = "an" if words[0][0].lower() in "aeiou" else "a"
        return f"{article} {' '.join(words)}" + f" with {' and '.join(after)}" * bool(after)


class Side(asyncio.DatagramProtocol):
    def __init__(self):
        self.turns = {}

    def datagram_received(self, data, _):
        turn = json.loads(data)
        self.turns[turn["number"]].put_nowait(turn | {"time": time.monotonic()})


async def hear_out(phone, since):
    """Wait for a prompt's end. Gives when it began, and whether its sound had a hole."""
    while not phone.ended and not (
        phone.sounds and since < phone.sounds[-1] < time.monotonic() - 0.9
    ):
        await asyncio.sleep(0.02)
    times = [each for each in phone.sounds if each > since] or [time.monotonic()]
    return times[0], np.diff(times).max(initial=0) > 0.7


async def converse(caller, seed, side, noise, results):
    number, voice = f"+1555{seed:07}", VOICES[seed % len(VOICES)]
    turns = side.turns[f"sip:{number}@127.0.0.1"] = asyncio.Queue()
    async with Softphone(SIP_PORT, number, loss=0.02, noise=np.roll(noise, 997 * seed)) as phone:
        assert await phone.dial() == 200
        turn, script = await turns.get(), []
        await hear_out(phone, 0)
        for _ in range(MOST_TURNS):
            if turn["done"] or turn["picked"] or phone.ended:
                break
            text = caller.reply(turn["act"])
            ended = phone.say(await asyncio.to_thread(record, text, voice))
            turn = await turns.get()
            is_cut = turn["time"] < ended
            results["cut"].append(is_cut)
            await asyncio.sleep(ended - time.monotonic())
            if not turn["picked"]:
                began, has_hole = await hear_out(phone, ended)
                results["holes"].append(has_hole)
            else:
                while not phone.ended and phone.sounds[-1] < ended:
                    await asyncio.sleep(0.02)
                began = next((each for each in phone.sounds if each > ended), time.monotonic())
            while not turns.empty():
                turn = turns.get_nowait()
            if not is_cut:
                results["delays"].append(began - ended)
            delay = "cut short" if is_cut else f"{began - ended:.2f} s"
            script.append(f"  {text!r} > {turn['words'][:1]} {delay} > {turn['say']}")
        results["late"] += [gap > 0.1 for gap in np.diff([at for at, _ in phone.packets])]
    results["right"].append(bool(turn["picked"] and caller.accepts(turn["picked"])))
    results["wrong"].append(bool(turn["picked"] and not caller.accepts(turn["picked"])))
    verdict = "right" if results["right"][-1] else "FAILED"
    click.echo("\n".join([f"{seed} {voice} {verdict} {caller.goal}", *script]), err=True)


async def at_once(count, work, seeds):
    """Run `work` for each seed, so many at a time. They start a second apart."""
    seeds = iter(seeds)

    async def one_after_another(delay):
        await asyncio.sleep(delay)
        for seed in seeds:
            await work(seed)

    await asyncio.gather(*map(one_after_another, range(count)))


def footprint(server):
    worker = server.worker
    voice = sum(child.memory_info().rss for child in worker.children())
    return (
        f"worker {worker.memory_info().rss / 1e6:.0f} MB and voice {voice / 1e6:.0f} MB, "
        f"{worker.num_threads()} threads, {worker.num_fds()} open files and sockets"
    )


@main.command()
@click.option("--model", "path", help="By default, the built-in computers are trained.")
@click.option("--count", default=20)
@click.option("--at-once", "lines_", default=1)
@click.option("--minutes", default=60.0, help="Start no call after this long.")
@click.option("--first", default=1000, help="The first caller's seed.")
@click.option("--speech-model", default=DEFAULT_MODEL)
def calls(path, count, lines_, minutes, first, speech_model):
    """Whole calls, with white noise 15 dB under the speech and 2% of packets lost."""
    noise = in_band(np.random.default_rng(0).normal(size=20 * RATE))
    noise *= LEVEL / 10 ** (15 / 20) / noise.std()
    results = {name: [] for name in ("right", "wrong", "cut", "delays", "holes", "late")}
    for voice in VOICES:
        record("Hello.", voice)

    async def run(catalogue, language):
        loop = asyncio.get_running_loop()
        _, side = await loop.create_datagram_endpoint(Side, ("127.0.0.1", SIDE_PORT))

        def call(seed):
            return converse(Caller(catalogue, language, seed), seed, side, noise, results)

        end = time.monotonic() + 60 * minutes
        seeds = takewhile(lambda _: time.monotonic() < end, range(first, first + count))
        await at_once(lines_, call, seeds)

    with served(path, speech_model) as (model, language, server):
        [voice] = server.worker.children()
        while voice.cpu_percent(interval=2):  # it is rehearsing
            pass
        asyncio.run(run(model.catalogue, language))
        click.echo(footprint(server))
    median, slow = np.quantile(results["delays"], [0.5, 0.95])
    click.echo(
        f"{sum(results['right'])} of {len(results['right'])} calls ended on a right row, "
        f"and {sum(results['wrong'])} on a wrong one\n"
        f"{sum(results['cut'])} of {len(results['cut'])} turns were cut short\n"
        f"To the first sound of the answer: median {median:.2f} s, 95th percentile {slow:.2f} s\n"
        f"{sum(results['holes'])} of {len(results['holes'])} prompts had a pause over 0.7 s; "
        f"{sum(results['late'])} of {len(results['late']):,} packets came after a gap over 0.1 s"
    )


@main.command()
@click.option("--model", "path", help="By default, the built-in computers are trained.")
@click.option("--count", default=200)
def leaks(path, count):
    """What the worker holds after each 50 short calls, in which the caller talks and hangs up."""

    async def call(seed):
        async with Softphone(SIP_PORT, f"+1555{seed:07}") as phone:
            assert await phone.dial() == 200
            ended = phone.say(np.pad(record("I'd like a Dell, please.", "rms"), (RATE // 2, 0)))
            await asyncio.sleep(ended + seed % 4 * 0.5 - time.monotonic())

    with served(path) as (_, _, server):
        for first in range(0, count + 1, 50):
            asyncio.run(at_once(5, call, range(max(first - 50, -10), first)))
            time.sleep(2)
            click.echo(f"After {first + 10} calls: {footprint(server)}")


if __name__ == "__main__":
    main()
