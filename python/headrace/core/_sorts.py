"""The primitives that put numbers in order."""

from __future__ import annotations

import operator
from typing import Any, Literal, NamedTuple, TypeAlias

from headrace import _native
from headrace._arrays import Array, Call, Operand, take
from headrace._errors import InputError

Order: TypeAlias = Literal["ascending", "descending"]
Algorithm: TypeAlias = Literal["auto", "radix", "quick"]
StableAlgorithm: TypeAlias = Literal["auto", "radix"]


class TopK(NamedTuple):
    """The result of `top_k`."""

    values: Any
    indices: Any


def sort(
    keys: Array,
    *,
    order: Order = "ascending",
    segments: Array | None = None,
    algorithm: Algorithm = "auto",
    out: Array | None = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Any:
    """The keys in order.

    Parameters
    ----------
    segments
        Offsets that rise from 0 to the number of keys. Each stretch between two is sorted on its own.
    algorithm
        Forces a GPU's method, but for short segments. All give the same bytes. "quick" takes no segments.
    out
        An array for the result, of the keys' dtype. With `out=keys` they are sorted in place.

    Examples
    --------
    >>> import headrace
    >>> headrace.sort([3, 1, 2], order="descending")
    array([3, 2, 1])
    >>> headrace.sort([3, 1, 9, 2, 0], segments=[0, 3, 5])
    array([1, 3, 9, 0, 2])
    """
    keywords = locals()
    given = take(keys, "keys")
    numbers = given.numbers()
    offsets = _offsets_of(segments)
    ordered = _SortedKeys(out, "out", given, numbers)
    call = Call(keywords, numbers, offsets, ordered.wide)
    source, bounds = call.read(numbers), call.read(offsets) if offsets else None
    _native.core.sort(call.session, source, call.write(ordered.wide, over=numbers), bounds, keywords)
    result = ordered.finish()
    return result if out is None else out


def sort_pairs(
    keys: Array,
    values: Array,
    *,
    order: Order = "ascending",
    segments: Array | None = None,
    algorithm: StableAlgorithm = "auto",
    out: tuple[Array, Array] | None = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> tuple[Any, Any]:
    """The keys in order, and the values moved with them. Equal keys keep their order.

    With more dimensions, the values are rows. `out` is a pair of arrays, and may be `(keys, values)`. The
    other keywords are those of `sort`.

    >>> import headrace
    >>> headrace.sort_pairs([3, 1, 2], [0.3, 0.1, 0.2])
    (array([1, 2, 3]), array([0.1, 0.2, 0.3]))
    """
    keywords = locals()
    if out is not None and not (isinstance(out, tuple) and len(out) == 2):
        raise TypeError("out must be a tuple of two arrays: for the keys and for the values")
    given = take(keys, "keys")
    numbers = given.numbers()
    rows = take(values, "values").rows(numbers.shape[0], "keys")
    offsets = _offsets_of(segments)
    ordered = _SortedKeys(out and out[0], "out[0]", given, numbers)
    moved = _output(out and out[1], "out[1]", rows, rows.dtype)
    call = Call(keywords, numbers, rows, offsets, ordered.wide, moved)
    sources, bounds = (call.read(numbers), call.read(rows)), call.read(offsets) if offsets else None
    results = call.write(ordered.wide, over=numbers), call.write(moved, over=rows)
    _native.core.sort_pairs(call.session, *sources, *results, bounds, keywords)
    result = ordered.finish(), moved.result()
    return out or result


def argsort(
    keys: Array,
    *,
    order: Order = "ascending",
    segments: Array | None = None,
    algorithm: StableAlgorithm = "auto",
    out: Array | None = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Any:
    """The int64 indices that put the keys in order. Equal keys keep their order.

    Indices count from the first key, also in segments. The keywords are those of `sort`.

    >>> import headrace
    >>> headrace.argsort([30, 10, 20, 10])
    array([1, 3, 2, 0])
    """
    keywords = locals()
    numbers = take(keys, "keys").numbers()
    offsets = _offsets_of(segments)
    indices = _output(out, "out", numbers, "int64")
    call = Call(keywords, numbers, offsets, indices)
    source, bounds = call.read(numbers), call.read(offsets) if offsets else None
    _native.core.argsort(call.session, source, call.write(indices), bounds, keywords)
    return indices.result() if out is None else out


def top_k(
    values: Array,
    k: int,
    *,
    order: Order = "descending",
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> TopK:
    """The k greatest values from the top down, and their int64 indices.

    Of equal values, the first comes first. With `order="ascending"` they are the k least.

    >>> import headrace
    >>> headrace.top_k([0.1, 0.9, 0.5, 0.9], 3)
    TopK(values=array([0.9, 0.9, 0.5]), indices=array([1, 3, 2]))
    """
    keywords = locals()
    given = take(values, "values")
    numbers = given.numbers()
    count = operator.index(k)
    if not 0 <= count <= numbers.shape[0]:
        raise InputError(f"k must be from 0 to the number of values, {numbers.shape[0]}, not {count}")
    best, indices = numbers.empty((count,), numbers.dtype), numbers.empty((count,), "int64")
    call = Call(keywords, numbers)
    _native.core.top_k(call.session, call.read(numbers), call.write(best), call.write(indices), keywords)
    return TopK(best.dense(given.dtype).result(), indices.result())


class _SortedKeys:
    """Where sorted keys go. Those of under 32 bits are sorted in a wider array, and narrowed at the end."""

    def __init__(self, out: object, name: str, given: Operand, numbers: Operand) -> None:
        self._dtype = given.dtype
        self._out = None if out is None else _output(out, name, given, given.dtype)
        if self._out and self._dtype == numbers.dtype:
            self.wide = self._out
        else:
            self.wide = (self._out or numbers).empty(numbers.shape, numbers.dtype)

    def finish(self) -> Any:
        if not self._out:
            return self.wide.dense(self._dtype).result()
        if self._out is not self.wide:
            self._out.array[...] = self.wide.array
        return self._out.result()


def _output(out: object, name: str, like: Operand, dtype: str) -> Operand:
    if out is None:
        return like.empty(like.shape, dtype)
    return take(out, name, as_output=True).as_output(like.shape, dtype)


def _offsets_of(segments: Array | None) -> Operand | None:
    if segments is None:
        return None
    offsets = take(segments, "segments")
    if offsets.shape == (0,):
        raise InputError("segments is empty, and must rise from 0 to the number of keys")
    return offsets.integers("int64")
