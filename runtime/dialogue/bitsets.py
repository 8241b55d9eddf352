"""Sets of rows, 64 to a word."""

import numpy as np
from numpy.typing import NDArray

from askwise.runtime.dialogue.compiled import Bits, Floats, compiled, count_bits

ONE, HALF = np.uint64(1), np.uint64(2**32 - 1)
MASKS = np.uint32(1) << np.arange(32, dtype=np.uint32)


def pack(rows: NDArray[np.bool_]) -> Bits:
    octets = np.packbits(rows, bitorder="little")
    octets.resize(-(-len(octets) // 8) * 8, refcheck=False)
    return octets.view(np.uint64)


def unpack(bits: Bits) -> NDArray[np.intp]:
    """The indices of the rows in a set."""
    return np.unpackbits(bits.view(np.uint8), bitorder="little").view(bool).nonzero()[0]


@compiled
def holds(bits: Bits, row: int) -> bool:
    return bool(bits[row >> 6] >> np.uint64(row & 63) & ONE)


@compiled
def following(bits: Bits, row: int) -> int:
    """The first row of the set from `row` on, or -1."""
    while row >> 6 < len(bits):
        word = bits[row >> 6] >> np.uint64(row & 63)
        if word:
            return row + count_bits(~word & (word - ONE))
        row = (row | 63) + 1
    return -1


@compiled
def add_where(bits: Bits, values: Floats, amount: float) -> None:
    step, nothing = np.float32(amount), np.float32(0)
    for h in range(2 * len(bits)):  # half a word is as wide as a float, which doubles the speed
        half, part = np.uint32(bits[h >> 1] >> np.uint64(32 * (h & 1)) & HALF), values[h * 32 :]
        for bit in range(32):
            part[bit] += step if half & MASKS[bit] else nothing


@compiled
def sum_where(bits: Bits, values: Floats) -> float:
    total = nothing = np.float32(0)
    for w in range(len(bits)):
        word, part = bits[w], values[w * 64 :]
        for bit in range(64):
            value = part[bit]
            total += value if word >> np.uint64(bit) & ONE else nothing
    return float(total)
