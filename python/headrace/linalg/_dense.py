from __future__ import annotations

from typing import Any, Literal

from headrace import _native
from headrace._arrays import Array, Call, Operand, take
from headrace._errors import InputError
from headrace.linalg._operands import beside, dtype_for, is_sparse, own_copy, transposed


def squares(value: Array, name: str) -> Operand:
    if is_sparse(value):
        raise TypeError(
            f"{name} must be a dense array: for a sparse matrix or a file, see solve(method='ldlt')"
        )
    operand = take(value, name)
    if len(operand.shape) not in (2, 3) or operand.shape[-1] != operand.shape[-2]:
        raise InputError(f"{name} has shape {operand.shape}, and must have (n, n) or (count, n, n)")
    return operand


def chol(
    a: Array,
    *,
    algorithm: Literal["auto", "tiles", "cusolver", "hybrid"] = "auto",
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Any:
    """The lower Cholesky factor of a dense symmetric matrix, or of each in a stack.

    One that is not symmetric, or not positive definite, raises InputError with the place or the pivot.

    >>> from headrace.linalg import chol
    >>> chol([[4, 2], [2, 10]])
    array([[2., 0.],
           [1., 3.]])
    """
    keywords = locals().copy()
    given = squares(a, "a")
    factors = own_copy(given, len(given.shape), dtype_for(given))
    call = Call(keywords, factors)
    _native.linalg.chol(call.session, call.write(factors), keywords)
    return factors.result().swapaxes(-1, -2)


def chol_solve(
    factor: Array,
    b: Array,
    *,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Any:
    """Solve A x = b, given `chol(A)`. For each matrix, b has a vector or columns.

    >>> from headrace.linalg import chol, chol_solve
    >>> chol_solve(chol([[4, 2], [2, 10]]), [6, 12])
    array([1., 1.])
    """
    keywords = locals().copy()
    lower, given = squares(factor, "factor"), take(b, "b")
    leading = lower.shape[:-1]
    if given.shape[: len(leading)] != leading or len(given.shape) > len(lower.shape):
        raise InputError(f"b has shape {given.shape}, and must have {leading}, or that with columns")
    has_columns = len(given.shape) == len(lower.shape)
    dtype = dtype_for(lower, given)
    by_columns = beside(transposed(lower).reals(len(lower.shape), dtype), given)
    x = beside(own_copy(transposed(given) if has_columns else given, len(given.shape), dtype), lower)
    call = Call(keywords, by_columns, x)
    _native.linalg.chol_solve(call.session, call.read(by_columns), call.write(x))
    return x.result().swapaxes(-1, -2) if has_columns else x.result()
