"""PocketSphinx as the recogniser of a voice platform: an SRGS grammar and audio in, a list out."""

import io
import random
import re
import subprocess
from collections import Counter, defaultdict
from functools import cache
from itertools import count, islice
from tempfile import NamedTemporaryFile

import numpy as np
import pocketsphinx
import soundfile
import soxr
from lxml import etree

from askwise.voicexml.results import MAX_NBEST

RATE = 16_000
RIVALS = 50  # words that the second pass weighs against the best path
SHARPNESS = 100  # turns differences of path score into odds


class Sphinx:
    """The package's US English model, with its default beams and language weight.

    PocketSphinx takes seconds to build a lattice for a large grammar. So the best path comes from
    the whole grammar, and the rest of the list from a second pass over that path's words and the
    grammar's likeliest ones.
    """

    def __init__(self):
        self._first = pocketsphinx.Decoder(lm=None, loglevel="FATAL", bestpath=False)
        self._second = pocketsphinx.Decoder(lm=None, loglevel="FATAL", bestpath=False)
        self._loaded = {}

    def load(self, grammar):
        """Compile a grammar, once. Words that the dictionary lacks are pronounced by flite."""
        if grammar not in self._loaded:
            arcs = [arc for arc in transitions(grammar) if not arc[3] or self._can_say(arc[3])]
            name = str(len(self._loaded))
            _add_grammar(self._first, name, arcs)
            self._loaded[grammar] = name, _likeliest_words(arcs)
        name, self._rivals = self._loaded[grammar]
        self._first.activate_search(name)

    def best(self, wav):
        """The words of the best path through the grammar that was loaded last."""
        best = _decode(self._first, wav)
        return best.hypstr if best else ""

    def hear(self, wav):
        """The N-best list, as (words, confidence).

        The best path's confidence is the mean posterior of its words. Any other's is its own.
        """
        if not (best := self.best(wav)):
            return []
        words = dict.fromkeys([*best.split(), *self._rivals])
        loop = [(0, 1, 1 / len(words), word) for word in words]
        _add_grammar(self._second, "rivals", [*loop, (1, 0, 0.3, "")])
        self._second.activate_search("rivals")
        scores = {}
        if _decode(self._second, wav):
            for path in islice(self._second.nbest() or (), 50):
                if path and path.hypstr:
                    scores.setdefault(path.hypstr, path.score)
        self._second.remove_search("rivals")
        scores.setdefault(best, min(scores.values(), default=1))
        odds = {text: (score / max(scores.values())) ** SHARPNESS for text, score in scores.items()}
        shares = {text: each / sum(odds.values()) for text, each in odds.items()}
        posteriors = [
            sum(share for text, share in shares.items() if word in text.split())
            for word in best.split()
        ]
        confidence = min(float(np.mean(posteriors)), 1.0)
        rest = [(text, min(share, confidence)) for text, share in shares.items() if text != best]
        return [(best, confidence), *rest][:MAX_NBEST]

    def _can_say(self, word):
        if self._first.lookup_word(word) is None:
            if not re.fullmatch("[a-z']+", word) or not _phones(word):
                return False
            for decoder in (self._first, self._second):
                decoder.add_word(word, _phones(word), update=False)
        return True


def _add_grammar(decoder, name, arcs):
    states = 1 + max(max(arc[:2]) for arc in arcs)
    lines = ["FSG_BEGIN g", f"NUM_STATES {states}", "START_STATE 0", "FINAL_STATE 1"]
    lines += [f"TRANSITION {a} {b} {chance:.12f} {word}" for a, b, chance, word in arcs]
    with NamedTemporaryFile("w") as file:
        file.write("\n".join([*lines, "FSG_END\n"]))
        file.flush()
        decoder.add_fsg(name, decoder.read_fsg(file.name))


def _decode(decoder, wav):
    decoder.start_utt()
    decoder.process_raw(_samples(wav), full_utt=True)
    decoder.end_utt()
    return decoder.hyp()


def _likeliest_words(arcs):
    """By how often they come up in sentences drawn from the grammar."""
    leaving, counts, rng = defaultdict(list), Counter(), random.Random(0)
    for arc in arcs:
        leaving[arc[0]].append(arc)
    for _ in range(1000):
        state = 0
        while choices := leaving[state]:
            _, state, _, word = rng.choices(choices, [arc[2] for arc in choices])[0]
            counts[word] += bool(word)
    return [word for word, _ in counts.most_common(RIVALS)]


def transitions(grammar):
    """An SRGS grammar without recursion as (from, to, chance, word), from state 0 to state 1."""
    root = etree.fromstring(grammar)
    rules = {rule.get("id"): rule for rule in root.iterfind("{*}rule")}
    arcs, states = [], count(2)

    def sequence(element, start, end, chance):
        parts = (element.text or "").split()
        for child in element:
            parts += [] if child.tag.endswith("}tag") else [child]
            parts += (child.tail or "").split()
        for at, part in enumerate(parts, 1):
            stop = end if at == len(parts) else next(states)
            add(part, start, stop, chance)
            start, chance = stop, 1.0

    def add(part, start, end, chance):
        if isinstance(part, str):
            arcs.append((start, end, chance, part))
        elif part.tag.endswith("}ruleref"):
            sequence(rules[part.get("uri")[1:]], start, end, chance)
        elif part.tag.endswith("}one-of"):
            arcs.append((start, inside := next(states), chance, ""))
            total = sum(float(item.get("weight", 1)) for item in part)
            for item in part:
                add(item, inside, end, float(item.get("weight", 1)) / total)
        elif part.get("repeat") == "0-1":
            taken = float(part.get("repeat-prob", 0.5))
            arcs.append((start, end, chance * (1 - taken), ""))
            sequence(part, start, end, chance * taken)
        elif part.get("repeat") == "1-":
            again, first, last = float(part.get("repeat-prob", 0.5)), next(states), next(states)
            arcs.append((start, first, chance, ""))
            sequence(part, first, last, 1.0)
            arcs.extend([(last, first, again, ""), (last, end, 1 - again, "")])
        else:
            sequence(part, start, end, chance)

    sequence(rules[root.get("root")], 0, 1, 1.0)
    return arcs


@cache
def _phones(word):
    command = ["flite", "-ps", "-t", word, "-o", "none"]
    said = subprocess.run(command, capture_output=True, text=True, check=True)
    phones = [phone for phone in said.stdout.upper().split() if phone != "PAU"]
    return " ".join({"AX": "AH", "AXR": "ER"}.get(phone, phone) for phone in phones)


def _samples(wav):
    samples, rate = soundfile.read(io.BytesIO(wav))
    resampled = soxr.resample(samples, rate, RATE)
    return (resampled * 32767).clip(-32767, 32767).astype(np.int16).tobytes()
