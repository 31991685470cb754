from __future__ import annotations

from typing import Any

from headrace import _native
from headrace._arrays import Array, Call
from headrace.linalg._operands import Columns, Matrix, Sparse, Storage, session_keywords


def spmv(
    a: Matrix,
    x: Array,
    *,
    storage: Storage = "auto",
    block: int | None = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Any:
    """A x, for a vector or for columns. Storing A costs many products, so to repeat one see `Product`.

    >>> from headrace.linalg import spmv
    >>> spmv([[2, -1], [0, 3]], [1, 2])
    array([0., 6.])
    """
    keywords = locals().copy()
    matrix = Sparse.of(a, "a", keywords)
    columns = Columns(x, "x", matrix.shape[1])
    matrix = matrix.matching(columns.given)
    rows = columns.rows(matrix.values.dtype, matrix.values)
    result = rows.empty((rows.shape[0], matrix.shape[0]), rows.dtype)
    call = Call(keywords, matrix.values, rows)
    _native.linalg.spmv(
        call.session, matrix.read_by(call), call.read(rows), call.write(result), matrix.with_block(keywords)
    )
    return columns.shaped(result)


class Product:
    """A copy of a matrix, stored on a device for many products. SciPy's solvers take it as an operator.

    >>> from headrace.linalg import Product
    >>> product = Product([[2, -1], [0, 3]])
    >>> product @ [1, 2]
    array([0., 6.])
    """

    __module__ = "headrace.linalg"

    def __init__(
        self,
        a: Matrix,
        *,
        storage: Storage = "auto",
        block: int | None = None,
        device: str = "auto",
        threads: int | None = None,
        max_memory: int | str | None = None,
    ) -> None:
        keywords = locals().copy()
        matrix = Sparse.of(a, "a", keywords).matching()
        call = Call(keywords, matrix.values)
        self._native, self.storage, self.device = _native.linalg.make_product(
            call.session, matrix.read_by(call), matrix.with_block(keywords)
        )
        self.shape = matrix.shape
        self.dtype = matrix.values.dtype
        self._keywords = session_keywords(self.device, keywords)

    def __repr__(self) -> str:
        return (
            f"<Product of {self.shape[0]} by {self.shape[1]} {self.dtype} in {self.storage} on {self.device}>"
        )

    def matvec(self, x: Array) -> Any:
        """A x, in the matrix's precision."""
        columns = Columns(x, "x", self.shape[1])
        rows = columns.rows(self.dtype)
        result = rows.empty((rows.shape[0], self.shape[0]), self.dtype)
        call = Call(self._keywords, rows)
        _native.linalg.multiply(call.session, self._native, call.read(rows), call.write(result))
        return columns.shaped(result)

    __matmul__ = matvec
