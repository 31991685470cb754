from __future__ import annotations

from dataclasses import dataclass, replace

from headrace import _native
from headrace._arrays import Call
from headrace.linalg._operands import Matrix, Sparse


@dataclass(frozen=True)
class MatrixInfo:
    """As `headrace linalg info --json` gives it. `diagonal` counts its signs: (+, -, 0)."""

    __module__ = "headrace.linalg"

    rows: int
    columns: int
    entries: int
    stored_zeros: int
    symmetry: str
    diagonal: tuple[int, int, int]
    dominant_rows: int
    shortest_row: int
    longest_row: int
    empty_rows: int
    empty_columns: int
    lower_bandwidth: int
    upper_bandwidth: int
    block: int
    blocks: int
    block_fill: float
    smallest_magnitude: float
    largest_magnitude: float
    frobenius_norm: float


def info(
    a: Matrix,
    *,
    block: int | None = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> MatrixInfo:
    """A matrix's size, symmetry and structure, with its blocks of the given size or of one that is found.

    >>> from headrace.linalg import info
    >>> found = info([[2, -1], [-1, 0]])
    >>> found.entries, found.symmetry, found.diagonal
    (3, 'symmetric', (1, 0, 1))
    """
    keywords = locals().copy()
    matrix = Sparse.of(a, "a", keywords)
    matrix = replace(matrix, values=matrix.values.reals(1, "float64"))
    call = Call(keywords, matrix.values)
    return MatrixInfo(**_native.linalg.info(call.session, matrix.read_by(call), matrix.with_block(keywords)))
