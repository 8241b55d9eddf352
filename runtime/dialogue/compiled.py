"""What lets the core read as plain Python and run as machine code.

Everything here also works with `NUMBA_DISABLE_JIT=1`, so a debugger can step through a dialogue.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Annotated, Any, Protocol, TypeAlias, TypeVar, cast, get_type_hints, overload

import numba
import numpy as np
from numba import extending
from numpy.typing import NDArray

from askwise.runtime.dialogue.disk_cache import cached_jit

F = TypeVar("F", bound=Callable[..., Any])
R = TypeVar("R")

Bits: TypeAlias = NDArray[np.uint64]
Floats: TypeAlias = NDArray[np.float32]
Ints: TypeAlias = NDArray[np.int32]

# The fields of a record. An array field is written as `Annotated[Floats, "8f4"]`.
Flag: TypeAlias = Annotated[bool, "?"]
Byte: TypeAlias = Annotated[int, "i1"]
Int: TypeAlias = Annotated[int, "i4"]
Float: TypeAlias = Annotated[float, "f4"]

# Compiled code allocates nothing, so it can do without reference counts, which cost more than the
# work itself. The fast-math flags let sums be vectorised and leave infinities alone.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}}


class Records(Protocol[R]):
    """A numpy array of records, each with the fields that the class `R` declares."""

    @overload
    def __getitem__(self, index: int) -> R: ...
    @overload
    def __getitem__(self, index: slice) -> "Records[R]": ...
    def __setitem__(self, index: int, record: R) -> None: ...
    def __iter__(self) -> Iterator[R]: ...
    def __len__(self) -> int: ...


@cache
def layout(fields: type) -> np.dtype[Any]:
    """The numpy type of a record with a class's annotated fields."""
    hints = get_type_hints(fields, include_extras=True)
    columns = [(name, hint.__metadata__[0]) for name, hint in hints.items()]
    return np.dtype((np.record, np.dtype(columns, align=True)))


def records(fields: type, shape: int | tuple[int, ...]) -> Any:
    """An array of zeroed records."""
    return np.zeros(shape, layout(fields))


def compiled(function: F) -> F:
    """Compile a function that only other compiled functions call."""
    options = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "forceinline": True}
    return cast(F, _once(numba.njit(**_OPTIONS, **options)(function)))


def entry(function: F) -> F:
    """Compile a function that Python calls. It runs without the GIL and is cached on disk."""
    return cast(F, _once(cached_jit(function, nogil=True, no_cfunc_wrapper=True, **_OPTIONS)))


def _once(function: Any) -> Any:
    """Have compiled callers pass a function 64-bit numbers.

    Numba would otherwise compile it again for each constant and each width that it is called with,
    which doubles the wait on a first run.
    """
    if numba.config.DISABLE_JIT:
        return function
    template = function.get_call_template

    def widened(kind: Any) -> Any:
        kind = numba.types.unliteral(kind)
        if isinstance(kind, numba.types.Integer) and kind.signed:
            return numba.int64
        return numba.float64 if isinstance(kind, numba.types.Float) else kind

    function.get_call_template = lambda args, kws: template(tuple(map(widened, args)), kws)
    return function


def count_bits(word: np.uint64) -> int:
    return int(word).bit_count()


def store(values: tuple[float, ...], out: Floats) -> None:
    """Write a tuple of flags and numbers at the start of an array."""
    out[: len(values)] = values


def _count_bits(_: Any, word: Any) -> Any:
    return numba.int64(word), lambda _context, builder, _signature, args: builder.ctpop(args[0])


def _store(_: Any, values: Any, out: Any) -> Any:
    def write(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        start = context.make_array(out)(context, builder, args[1]).data
        for i, kind in enumerate(values):
            value = context.cast(builder, builder.extract_value(args[0], i), kind, numba.float32)
            builder.store(value, builder.gep(start, [context.get_constant(numba.intp, i)]))

    return numba.void(values, out), write


if not numba.config.DISABLE_JIT:
    count_bits = extending.intrinsic(_count_bits)
    store = extending.intrinsic(_store)
