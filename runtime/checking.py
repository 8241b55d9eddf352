"""Reading settings, with errors that say in plain words which key is wrong and what to do."""

import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, Literal, TypeVar, cast, get_args, get_origin

import msgspec
from msgspec.structs import fields

from askwise.database.matching import unknown

S = TypeVar("S", bound=msgspec.Struct)
_LISTS = ("hidden", "shown", "slots")  # keys that no column is likely to be named after


@contextmanager
def blame(where: object) -> Iterator[None]:
    """Put a file's name or a key, if there is one, before the message of a ValueError."""
    try:
        yield
    except (ValueError, MemoryError) as error:
        cause = "it needs more memory than is free" if isinstance(error, MemoryError) else error
        raise ValueError(f"{where}: {cause}" if where else str(cause)) from error


def parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1].strip()[:80] if place else ""
        quoted = f" in `{line}`" if line else ""
        raise ValueError(f"{error}{quoted}. {_advice(str(error))}") from error


def convert(settings: dict[str, Any], kind: type[S], key: str = "") -> S:
    """As `msgspec.convert`, but an error gives the whole key and the nearest valid one.

    `key` names the section, unless the settings are a whole file.
    """
    return cast(S, _convert(settings, kind, key, () if key else kind.__struct_fields__))


def checked(settings: object, kind: type[S], key: str) -> S:
    """Settings that were made in Python, held to the rules of a task file's section."""
    if not isinstance(settings, kind):
        raise ValueError(f"{key}: expected a {kind.__name__}, not {type(settings).__name__}")
    with blame(key):
        plain = msgspec.to_builtins(settings, enc_hook=_from_numpy)
    return convert(plain, kind, key)


def _from_numpy(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise ValueError(f"{value!r} is not a setting")
    return value.tolist()


def _advice(error: str) -> str:
    if error.startswith("Cannot declare"):
        return "That heading is there already: remove this one, and move its lines under the first"
    if error.startswith("Cannot overwrite"):
        return "That key is set already: keep one line for it, and put all its words in one list"
    return "Put text, and any name with a space or a sign, in straight quotes; write \\ as /"


def _convert(value: Any, kind: Any, key: str, top: Collection[str]) -> Any:
    """`top` holds the keys that belong above any section."""
    if isinstance(value, dict) and _is_table(kind):
        _check_table(value, kind, key, top)
    elif isinstance(value, list) and get_origin(kind) is tuple:
        for number, entry in enumerate(value, 1):
            _convert(entry, get_args(kind)[0], f"{key} (entry {number})", top)
    with blame(key):
        if get_origin(kind) is Literal and value not in get_args(kind):
            unknown(str(value), get_args(kind), "choice")
        try:
            return msgspec.convert(value, kind)
        except msgspec.ValidationError as error:
            raise ValueError(_in_plain_words(str(error))) from error


def _check_table(table: dict[str, Any], kind: Any, key: str, top: Collection[str]) -> None:
    has_own_names = get_origin(kind) is dict
    if has_own_names:
        names, inner = get_args(kind)
        kinds = dict.fromkeys(get_args(names) or table, inner)
    else:
        kinds = {each.name: each.type for each in fields(kind)}
    for name, part in table.items():
        with blame(key):
            foreign = name not in kinds or key == "wordings" or (key == "rows" and name in _LISTS)
            if foreign and key and name in top:
                raise ValueError(f"{name!r} belongs at the top of the file, above any [section]")
            if name not in kinds:
                unknown(name, kinds, "key")
            if has_own_names and part and isinstance(part, dict) and not _takes_table(inner):
                raise ValueError(f'put a name with a dot in quotes: "{_dotted(name, part)}"')
        _convert(part, kinds[name], f"{key}.{name}".lstrip("."), top)


def _is_table(kind: Any) -> bool:
    return get_origin(kind) is dict or (isinstance(kind, type) and issubclass(kind, msgspec.Struct))


def _takes_table(kind: Any) -> bool:
    return any(map(_is_table, (kind, *get_args(kind))))


def _dotted(name: str, value: Any) -> str:
    """The name that TOML took for tables within tables."""
    while value and isinstance(value, dict):
        inner, value = next(iter(value.items()))
        name = f"{name}.{inner}"
    return name


def _in_plain_words(error: str) -> str:
    error = re.sub(r"Expected `\w+` of length >= 1\b", "it is empty; fill it in", error)
    return re.sub(r" - at `\$\[(\d+)\]`", lambda at: f" (entry {int(at[1]) + 1})", error)
