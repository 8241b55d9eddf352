"""Words that only the grammar needs, read from `small_talk.toml` and given their endings."""

import re
from collections.abc import Iterator
from importlib.resources import files

from msgspec import toml

from askwise.database.inference.labels import plural

_DOUBLING = re.compile(r"(?:qu|[^aeiou])*[aeiou][^aeiouwxy]|regret")  # "shop", "shopping"


def small_talk() -> Iterator[str]:
    source = files("askwise.runtime.language.en").joinpath("small_talk.toml").read_bytes()
    for kind, words in toml.decode(source, type=dict[str, str]).items():
        for word in words.split():
            yield word
            if kind != "rest":
                yield plural(word)
            if kind == "people":
                yield f"{word}'s"
            if kind in ("verbs", "irregular"):
                stem = word + word[-1] if _DOUBLING.fullmatch(word) else word
                yield re.sub("(?<!e)e$", "", re.sub("ie$", "y", stem)) + "ing"
                if kind == "verbs":
                    yield re.sub("(?<![aeou])y$", "i", stem).removesuffix("e") + "ed"
