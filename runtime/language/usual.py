"""What callers usually say, and which words sound alike, read from `grammar.toml`."""

from functools import cache
from importlib.resources import files

from msgspec import Struct, toml


class HomophoneData(Struct, frozen=True):
    sounds: str
    contexts: list[tuple[str, str]]  # a spelling, and the patterns in which it is meant


class Usual(Struct, frozen=True):
    acts: dict[str, str]
    also: dict[str, str]
    carriers: dict[str, str]
    homophones: HomophoneData


@cache
def usual() -> Usual:
    source = files("askwise.runtime.language.en").joinpath("grammar.toml").read_bytes()
    return toml.decode(source, type=Usual)
