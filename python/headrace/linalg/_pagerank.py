from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from headrace import _native
from headrace._arrays import Array, Call, Operand, take
from headrace._errors import InputError
from headrace.linalg._errors import NotConvergedError
from headrace.linalg._files import read_graph
from headrace.linalg._operands import Matrix, Sparse


@dataclass(frozen=True, eq=False)
class Ranking:
    """`ranks` has an element for each of `vertices`, which are a file's names, or else the rows' numbers."""

    __module__ = "headrace.linalg"

    ranks: Any = field(repr=False)
    vertices: Sequence[Any] = field(repr=False)
    eigenvalue: float | None
    converged: bool
    iterations: int
    residual: float
    device: str

    def top(self, count: int = 10) -> list[tuple[Any, float]]:
        """The best vertices with their ranks."""
        best = (-self.ranks).argsort(**({"kind": "stable"} if isinstance(self.ranks, np.ndarray) else {}))[
            :count
        ]
        names = (self.vertices[place] for place in best.tolist())
        return list(
            zip(
                (name if isinstance(name, str) else int(name) for name in names),
                self.ranks[best].tolist(),
                strict=True,
            )
        )


def pagerank(
    graph: Matrix,
    *,
    damping: float = 0.85,
    personalization: Array | Mapping[Any, float] | None = None,
    eigenvector: bool = False,
    tol: float | None = None,
    max_iter: int = 10_000,
    check: bool = True,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Ranking:
    """PageRank as NetworkX defines it. The entry (i, j) is an edge from i to j, and its value a weight.

    Parameters
    ----------
    personalization
        Where jumps lead, also from a dangling vertex: a weight for each vertex, or for some by their names.
    eigenvector
        Give instead the x of A x = lambda x whose lambda is largest in magnitude, and that `eigenvalue`.
    tol
        On the sum of the ranks' changes. By default 1e-12, or 1e-6 in single precision.
    check
        Raise NotConvergedError if that is not reached.

    Examples
    --------
    >>> from headrace.linalg import pagerank
    >>> pagerank([[0, 1, 1], [0, 0, 1], [1, 0, 0]]).ranks.round(4)
    array([0.3878, 0.2148, 0.3974])
    """
    keywords = locals().copy()
    if isinstance(graph, str | os.PathLike):
        graph = read_graph(graph, threads=threads, max_memory=max_memory)
    matrix = Sparse.of(graph, "graph", keywords).matching()
    named = getattr(graph, "vertices", None)
    vertices = range(matrix.shape[0]) if named is None else named
    weights = None if personalization is None else _weights_of(personalization, vertices)
    ranks = matrix.values.empty(matrix.shape[:1], matrix.values.dtype)
    call = Call(keywords, matrix.values, weights)
    figures = _native.linalg.pagerank(
        call.session,
        matrix.read_by(call),
        None if weights is None else call.read(weights),
        call.write(ranks),
        keywords,
    )
    ranking = Ranking(ranks.result(), vertices, **figures)
    if check and not ranking.converged:
        raise NotConvergedError(
            f"power iteration has a residual of {ranking.residual:.3g}; try a larger max_iter or tol", ranking
        )
    return ranking


def _weights_of(personalization: Any, vertices: Sequence[Any]) -> Operand:
    if isinstance(personalization, Mapping):
        if unknown := set(personalization).difference(vertices):
            raise InputError(f"personalization names {unknown.pop()!r}, which is no vertex of the graph")
        personalization = [personalization.get(vertex, 0) for vertex in vertices]
    weights = take(personalization, "personalization").reals(1, "float64")
    if weights.shape != (len(vertices),):
        raise InputError(
            f"personalization has {weights.shape[0]} weights, and the graph {len(vertices)} vertices"
        )
    return weights
