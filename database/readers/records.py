"""Tables in JSON: records, rows or columns, at the top or under any keys."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any

import msgspec

from askwise.database.matching import fold
from askwise.database.readers.layout import read_grid
from askwise.database.table import MAX_ROWS, NoTable, Sheet, check_size, tabulate, text_of


def parse_json(text: str) -> Any:
    """One JSON value, or a list of those in JSON Lines. Numbers stay as they were written."""
    if not text.strip():
        raise NoTable("it is empty")
    if text.count("{") > MAX_ROWS:  # count the rows without building them
        with suppress(msgspec.DecodeError):
            check_size(len(msgspec.json.decode(text, type=list[msgspec.Raw])))
        with suppress(msgspec.DecodeError):
            check_size(len(msgspec.json.Decoder(msgspec.Raw).decode_lines(text)))
    decoder = json.JSONDecoder(
        parse_float=str, parse_int=str, parse_constant=lambda _: None, object_pairs_hook=_object
    )
    values, end, visible = [], 0, re.compile(r"\S")
    try:
        while start := visible.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            values.append(value)
    except (json.JSONDecodeError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON: {error}") from error
    return values if len(values) > 1 else values[0]


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        name = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"it has duplicate column names: {name!r} stands twice in one object")
    return record


def find_tables(value: Any, name: str = "") -> dict[str, Callable[[], Sheet]]:
    """The tables in a JSON value, by the key that holds each."""
    if isinstance(value, list) and value:
        if all(isinstance(row, dict) for row in value):
            return {name: partial(_records, value)}
        if all(isinstance(row, list) for row in value):
            return {name: partial(read_grid, ([*map(text_of, row)] for row in value))}
    if not isinstance(value, dict) or not value:
        if value and not name:
            raise ValueError("it holds no table: expected a list of objects, one for each row")
        return {}
    inner = list(value.values())
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return find_tables([value["columns"], *value["data"]], name)
    if len(inner) > 1 and all(isinstance(part, dict) for part in inner):
        if all(key.isdigit() for key in inner[0]):  # by column and then row number, as pandas does
            return find_tables([[*value], *([c.get(i) for c in inner] for i in inner[0])], name)
        if all(part.keys() & inner[0].keys() for part in inner):  # rows by name or by id
            key = "id" if "name" in map(fold, inner[0]) or all(map(str.isdigit, value)) else "name"
            return find_tables([{key: title} | row for title, row in value.items()], name)
    lengths = {len(part) if isinstance(part, list) else 0 for part in inner}
    if len(inner) > 1 and len(lengths) == 1 and all(lengths) and not find_tables(inner[0], "_"):
        return find_tables([[*value], *map(list, zip(*inner, strict=True))], name)
    found = (find_tables(part, key or "_") for key, part in value.items())
    return dict(chain.from_iterable(parts.items() for parts in found))


def _records(records: list[dict[str, Any]]) -> Sheet:
    check_size(len(records))
    if dict in set(map(type, chain.from_iterable(map(dict.values, records)))):
        records = [dict(_flatten(record)) for record in records]
    header = list(dict.fromkeys(chain.from_iterable(records)))
    rows = ([*map(text_of, map(record.get, header))] for record in records)
    return Sheet(tabulate(header, rows))


def _flatten(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
