"""When two spellings are the same name or value, and which one a mistyped name was meant to be."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from typing import NoReturn

YES = frozenset({"yes", "y", "true", "t", "1", "✓", "✔", "x"})
YES |= {"wahr", "vrai", "verdadero", "vero", "waar", "ja", "oui", "sí"}  # from other Excels
NO = frozenset({"no", "n", "false", "f", "0", "✗", "✘"})
NO |= {"falsch", "faux", "falso", "onwaar", "nein", "nee", "non"}
_SPACE = re.compile(r"\s+(?!\d)|(?<!\d)\s+")
_BETWEEN_DIGITS = re.compile(r" (?=\d)(?<=\d )")
_LAST_STOP = re.compile(r"\.$(?<=[^\n]\.)", re.MULTILINE)
_DIGITS_APART = re.compile(r"\d\s+\d")


def fold(text: str) -> str:
    """What the spellings of one value share: no case, last stop, or spaces but between digits."""
    text = unicodedata.normalize("NFKC", text).casefold()
    text = text.removesuffix(".") or text
    return _SPACE.sub("", text) if _DIGITS_APART.search(text) else "".join(text.split())


def fold_all(texts: Sequence[str]) -> list[str]:
    """`fold` for many trimmed texts at once, which is several times quicker."""
    joined = "\n".join(texts)
    if not joined.isascii() or "\x1f" in joined or not texts:
        return [fold(text) for text in texts]
    joined = _BETWEEN_DIGITS.sub("\0", _LAST_STOP.sub("", joined.lower()))
    return joined.replace(" ", "").replace("\0", " ").split("\n")


def resolve(name: str, names: Collection[str], what: str) -> str:
    """The one of `names` that `name` is, whatever its case or spacing."""
    if name in names:
        return name
    return {fold(known): known for known in names}.get(fold(name)) or unknown(name, names, what)


def unknown(name: str, names: Collection[str], what: str) -> NoReturn:
    """Refuse a name, and suggest the nearest valid one."""
    by_key = {fold(known): known for known in names}
    nearest = get_close_matches(fold(name), by_key, n=1, cutoff=0)
    hint = f"; did you mean {by_key[nearest[0]]!r}?" if nearest else ""
    raise ValueError(f"there is no {what} {name!r}{hint}")
