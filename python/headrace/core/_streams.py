"""The primitives that keep the order of their input."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias

from headrace import _native
from headrace._arrays import Array, Call, Operand, take

Operation: TypeAlias = Literal["sum", "min", "max"]

_WIDE = {"int32": "int64", "uint32": "uint64", "float32": "float64"}


def reduce(
    values: Array,
    operation: Operation = "sum",
    *,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> int | float:
    """The sum, the least or the greatest of the values, as a Python number.

    Sums are taken in 64 bits, in which integers wrap around. A floating-point sum has the same bits on every
    run and device. A NaN makes the result NaN. The sum of nothing is 0, and its min or max an error.

    >>> import headrace
    >>> headrace.reduce([3, 1, 2])
    6
    >>> headrace.reduce([0.5, -1.5], "min")
    -1.5
    """
    keywords = locals()
    numbers = take(values, "values").numbers()
    call = Call(keywords, numbers)
    return _native.core.reduce(call.session, call.read(numbers), keywords)


def scan(
    values: Array,
    operation: Operation = "sum",
    *,
    exclusive: bool = False,
    out: Array | None = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Any:
    """Running sums, minima or maxima.

    As with `numpy.cumsum`, sums of integers have 64 bits, and all other results the dtype of the values.

    Parameters
    ----------
    exclusive
        Leave each value out of its own result. The first result is then the operation's identity.
    out
        An array for the results, of 32 or 64 bits and no narrower than the values. It may be `values`.

    Examples
    --------
    >>> import headrace
    >>> headrace.scan([3, 1, 2])
    array([3, 4, 6])
    >>> headrace.scan([3, 1, 2], exclusive=True)
    array([0, 3, 4])
    """
    keywords = locals()
    given = take(values, "values")
    numbers = given.numbers()
    wide = _WIDE.get(numbers.dtype, numbers.dtype)
    widens = given.is_integer() and str(operation).lower() == "sum"
    if out is None:
        results = numbers.empty(numbers.shape, wide if widens else numbers.dtype)
    else:
        results = take(out, "out", as_output=True).as_output(numbers.shape, numbers.dtype, wide)
    call = Call(keywords, numbers, results)
    _native.core.scan(call.session, call.read(numbers), call.write(results, over=numbers), keywords)
    if out is not None:
        return out
    # The identity of min or max fits no narrower integer.
    keeps_dtype = widens or (exclusive and given.is_integer())
    return (results if keeps_dtype else results.dense(given.dtype)).result()


def compact(
    values: Array,
    flags: Array,
    *,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Any:
    """The values whose flag is not 0, in their order. With more dimensions, the values are rows.

    >>> import headrace
    >>> import numpy as np
    >>> values = np.array([5, -2, 7])
    >>> headrace.compact(values, values > 0)
    array([5, 7])
    """
    keywords = locals()
    marks = _flags_of(flags)
    rows = take(values, "values").rows(marks.shape[0], "flags")
    kept = rows.empty((_count(marks, rows, keywords), *rows.shape[1:]), rows.dtype)
    call = Call(keywords, rows, marks)
    _native.core.compact(call.session, call.read(rows), call.read(marks), call.write(kept))
    return kept.result()


def compact_indices(
    flags: Array,
    *,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Any:
    """The indices of the flags that are not 0, as int64.

    >>> import headrace
    >>> headrace.compact_indices([True, False, True])
    array([0, 2])
    """
    keywords = locals()
    marks = _flags_of(flags)
    kept = marks.empty((_count(marks, None, keywords),), "int64")
    call = Call(keywords, marks)
    _native.core.compact_indices(call.session, call.read(marks), call.write(kept))
    return kept.result()


def _flags_of(flags: Array) -> Operand:
    given = take(flags, "flags")
    if given.shape == (0,):
        return given.empty((0,), "uint8")
    return given.integers(given.dtype if given.dtype in ("int8", "uint8") else "bool")


def _count(marks: Operand, rows: Operand | None, keywords: dict[str, Any]) -> int:
    call = Call(keywords, marks, rows)
    return _native.core.count_flags(call.session, call.read(marks))
