"""Keys that follow a row from one day's stock to the next."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

# A column's distinct texts, and each row's index among them or -1.
Written: TypeAlias = tuple[Sequence[str], NDArray[np.int32]]

KEY_BITS = 48  # exact in JSON, and a stale key all but never finds another row
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def row_keys(
    rows: int, identity: Iterable[Written], others: Iterable[Written]
) -> NDArray[np.int64]:
    """A key for each row, from its `identity` cells.

    Rows that share those are told apart by the `others`, and identical rows by their order.
    """
    keys = _hash_rows(np.zeros(rows, np.uint64), identity)
    if (shared := _is_shared(keys)).any():
        keys[shared] = _hash_rows(keys, others)[shared]
    while (shared := _is_shared(keys)).any():
        keys[shared] = _mix(keys[shared], _occurrences(keys[shared]))
    return keys.astype(np.int64)


def distinct_rows(codes: Sequence[NDArray[np.int32]]) -> int:
    """How many different rows these columns make."""
    keys = np.zeros(len(codes[0]), np.uint64)
    for column in codes:
        keys = _mix(keys, column.astype(np.uint64))
    return len(np.unique(keys))


def _hash_rows(keys: NDArray[np.uint64], columns: Iterable[Written]) -> NDArray[np.uint64]:
    for texts, codes in columns:
        digests = b"".join([blake2b(text.encode(), digest_size=8).digest() for text in texts])
        keys = _mix(keys, np.frombuffer(digests + bytes(8), "<u8")[codes])
    return keys


def _mix(keys: NDArray[np.uint64], numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
    mixed = (keys * _MIXER + numbers) * _MIXER
    mixed = (mixed ^ (mixed >> np.uint64(32))) * _MIXER
    return mixed >> np.uint64(64 - KEY_BITS)


def _is_shared(keys: NDArray[np.uint64]) -> NDArray[np.bool_]:
    _, groups, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    return sizes[groups] > 1


def _occurrences(keys: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """For each key, how many like it come before it."""
    order = np.argsort(keys, kind="stable")
    occurrences = np.empty(len(keys), np.uint64)
    occurrences[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    return occurrences
