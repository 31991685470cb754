from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from headrace import _native
from headrace._arrays import Call, Operand
from headrace.linalg._dense import squares
from headrace.linalg._errors import NotConvergedError
from headrace.linalg._operands import Matrix, Sparse, beside, dtype_for, is_sparse, own_copy


@dataclass(frozen=True, eq=False)
class Eigenpairs:
    """`values` rise. `vectors` has a column for each, with x' B x = 1, if they were asked for."""

    __module__ = "headrace.linalg"

    values: Any
    vectors: Any = field(repr=False)
    converged: bool
    algorithm: str
    device: str


def eig(
    a: Matrix,
    b: Matrix | None = None,
    *,
    lowest: int | None = None,
    largest: int | None = None,
    vectors: bool = False,
    algorithm: Literal["auto", "dense", "lanczos"] = "auto",
    check: bool = True,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Eigenpairs:
    """The eigenvalues of a symmetric A, or those of A x = lambda B x for a positive definite B.

    Parameters
    ----------
    a, b
        Sparse or dense. A large sparse matrix is never made dense, and needs `lowest` or `largest`.
    lowest, largest
        Only so many, from the most negative or from the most positive.
    check
        Raise NotConvergedError if Lanczos does not converge.

    Examples
    --------
    >>> from headrace.linalg import eig
    >>> eig([[2, 1], [1, 2]]).values.round(12)
    array([1., 3.])
    """
    keywords = locals().copy()
    sparse = is_sparse(a) or is_sparse(b) or algorithm == "lanczos"
    parts, like = (_of_sparse if sparse else _of_dense)(a, b, keywords)
    rows = parts.pop("vectors").reshape(len(parts["values"]), -1)
    pairs = Eigenpairs(like.adopt(parts.pop("values")), like.adopt(rows).T if vectors else None, **parts)
    if check and not pairs.converged:
        raise NotConvergedError(
            "Lanczos has not converged; try more eigenvalues, or algorithm='dense'", pairs
        )
    return pairs


def _of_sparse(a: Matrix, b: Matrix | None, keywords: dict[str, Any]) -> tuple[dict[str, Any], Operand]:
    first = Sparse.of(a, "a", keywords)
    second = None if b is None else Sparse.of(b, "b", keywords).matching(first.values)
    weights = second.values if second else None
    first = first.matching(weights)
    call = Call(keywords, first.values, weights)
    parts = _native.linalg.sparse_eig(
        call.session, first.read_by(call), second.read_by(call) if second else (), keywords
    )
    return parts, first.values


def _of_dense(a: Matrix, b: Matrix | None, keywords: dict[str, Any]) -> tuple[dict[str, Any], Operand]:
    first, second = squares(a, "a"), None if b is None else squares(b, "b")
    dtype = dtype_for(first, second)
    first = beside(own_copy(first, 2, dtype), second)
    second = second and beside(own_copy(second, 2, dtype), first)
    call = Call(keywords, first, second)
    return _native.linalg.dense_eig(
        call.session, call.write(first), call.write(second) if second else None, keywords
    ), first
