"""Matrices and vectors on their way to the native half, which keeps columns where NumPy keeps rows."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np

from headrace import _native
from headrace._arrays import Array, Call, Operand, take
from headrace._errors import InputError
from headrace.linalg._files import SparseMatrix, read_matrix

Matrix: TypeAlias = Any
Storage: TypeAlias = Literal["auto", "csr", "sell", "hmec", "bhyb"]


def is_sparse(matrix: Matrix) -> bool:
    return isinstance(matrix, SparseMatrix | str | os.PathLike) or hasattr(matrix, "tocsr")


def dtype_for(*operands: Operand | None) -> str:
    return "float32" if all(each is None or each.dtype == "float32" for each in operands) else "float64"


def beside(operand: Operand, *others: Operand | None) -> Operand:
    """On the GPU of any of the others that is on one."""
    for other in others:
        if operand.gpu is None and other is not None and other.gpu is not None:
            return take(other.adopt(np.asarray(operand.array)), operand.name)
    return operand


def transposed(operand: Operand) -> Operand:
    """With its last two axes exchanged."""
    return take(operand.result().swapaxes(-1, -2), operand.name)


def own_copy(operand: Operand, dimensions: int, dtype: str) -> Operand:
    """A dense form that a job may overwrite."""
    dense = operand.reals(dimensions, dtype)
    return dense.copy(dtype) if dense is operand else dense


@dataclass(frozen=True)
class Sparse:
    shape: tuple[int, int]
    offsets: Operand
    indices: Operand
    values: Operand
    block: int | None

    @staticmethod
    def of(matrix: Matrix, name: str, keywords: dict[str, Any]) -> Sparse:
        """In canonical CSR. The caller's matrix is left as it is."""
        block = None
        if isinstance(matrix, str | os.PathLike):
            matrix = read_matrix(matrix, threads=keywords["threads"], max_memory=keywords["max_memory"])
        if isinstance(matrix, SparseMatrix):
            block = matrix.block if matrix.block > 1 else None
        elif hasattr(matrix, "tocsr"):
            if len(matrix.shape) != 2:
                raise InputError(f"{name} has shape {matrix.shape}, and must have 2 dimensions")
            height, width = getattr(matrix, "blocksize", (1, 1))
            block = height if height == width > 1 else None
            matrix = matrix.tocsr()
            if not matrix.has_canonical_format:
                matrix = matrix.copy()
                matrix.sum_duplicates()
        else:
            matrix = _from_dense(take(matrix, name))
        return Sparse(
            matrix.shape,
            take(matrix.indptr, name).integers("int64"),
            take(matrix.indices, name).integers("int32"),
            take(matrix.data, name),
            block,
        )

    def matching(self, *others: Operand | None) -> Sparse:
        """In the precision that it and the others need, and on the GPU if one of them is."""
        values = self.values.reals(1, dtype_for(self.values, *others))
        offsets, indices, values = (beside(each, *others) for each in (self.offsets, self.indices, values))
        return replace(self, offsets=offsets, indices=indices, values=values)

    def read_by(self, call: Call) -> tuple[int, _native.Array, _native.Array, _native.Array]:
        return self.shape[1], call.read(self.offsets), call.read(self.indices), call.read(self.values)

    def with_block(self, keywords: dict[str, Any]) -> dict[str, Any]:
        return keywords if keywords["block"] is not None else {**keywords, "block": self.block}


def _from_dense(operand: Operand) -> SparseMatrix:
    if operand.gpu is not None:
        raise TypeError(f"{operand.name} is a dense array on a GPU: give a matrix of cupyx.scipy.sparse")
    dense = np.asarray(operand.reals(2, dtype_for(operand)).array)
    rows, columns = np.nonzero(dense)
    return SparseMatrix(
        (len(dense), dense.shape[1]),
        dense[rows, columns],
        columns,
        np.searchsorted(rows, np.arange(len(dense) + 1)),
    )


class Columns:
    """A vector or a matrix of them, as an array with a row for each."""

    def __init__(self, value: Array, name: str, length: int) -> None:
        self.given = take(value, name)
        if len(self.given.shape) not in (1, 2) or self.given.shape[0] != length:
            raise InputError(
                f"{name} has shape {self.given.shape}, and must have ({length},) or ({length}, k)"
            )

    def rows(self, dtype: str, *others: Operand | None) -> Operand:
        array = self.given.result()
        rows = take(array.reshape(1, len(array)) if len(self.given.shape) == 1 else array.T, self.given.name)
        return beside(rows.reals(2, dtype), *others)

    def shaped(self, rows: Operand) -> Any:
        """A result in the same form."""
        return rows.result()[0] if len(self.given.shape) == 1 else rows.result().T


def session_keywords(device: str, keywords: dict[str, Any]) -> dict[str, Any]:
    """For a call to an object that lives on a device."""
    return {"device": device, "threads": keywords["threads"], "max_memory": keywords["max_memory"]}
