"""The time to write a document, to read a result, and to match words against a long grammar.

python benchmarks/voice.py
"""

import time
import timeit
from collections.abc import Callable

from askwise.cli._shared import print_table
from askwise.voicexml.browser.srgs import Grammar
from askwise.voicexml.documents import Documents, Listening
from askwise.voicexml.grammar import phrase_loop
from askwise.voicexml.platform import Platform
from askwise.voicexml.results import read_nbest

NBEST = "\n".join(f"0.{9 - n}\tvoice\ta dell notebook\ta dell notebook" for n in range(3))
DOCUMENTS = Documents(Platform(), "Sorry, I'm having trouble helping you. Goodbye.")


def microseconds(job: Callable[[], object], number: int) -> str:
    return f"{min(timeit.repeat(job, number=number, repeat=20)) / number * 1e6:,.1f} µs"


def write() -> str:
    return DOCUMENTS.question(
        "A Dell notebook. How much memory would you like?",
        Listening(f"voice/{'0' * 46}.grxml", keys="12390*"),
        submit=f"voice?ticket={'x' * 400}",
    )


def match(items: int) -> list[tuple[str, str]]:
    xml = phrase_loop({f"model {number}": 1 for number in range(items)})
    started = time.perf_counter()
    grammar = Grammar(xml)
    assert grammar.match("model 1") == "model 1"
    loading = f"{time.perf_counter() - started:.2f} s"
    matching = microseconds(lambda: grammar.match("model 7 model 999 model 12"), 10)
    return [(f"Load a grammar of {items:,} phrases", loading), ("Match six words in it", matching)]


if __name__ == "__main__":
    rows = [
        ("Write a question's document", microseconds(write, 1000)),
        ("Read a list of three results", microseconds(lambda: read_nbest(NBEST), 1000)),
    ]
    print_table(["Job", "Time"], [*rows, *match(1000), *match(100_000)])
