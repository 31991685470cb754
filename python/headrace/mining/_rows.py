from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from headrace import _native
from headrace._arrays import Array, Call, Operand, cpu_session, take
from headrace._errors import InputError, warn
from headrace._files import Path, readable_file
from headrace._seed import seed_or_new


class Rows(NamedTuple):
    """A table's numbers. `dropped` has the file's rows, from 0, that lacked a value."""

    values: NDArray[Any]
    row_names: list[str]
    column_names: list[str]
    dropped: NDArray[np.int64]

    @staticmethod
    def read(
        path: Path,
        columns: str | Sequence[str | int] = (),
        *,
        header: bool | None = None,
        row_names: bool | None = None,
        missing: Literal["error", "drop", "keep"] = "error",
    ) -> Rows:
        """Read CSV, TSV, .npy, .fvecs, .bvecs or .ivecs. Columns are names, numbers from 1, or "3-32"."""
        keywords = {**locals(), "path": readable_file(path), "columns": words_of(columns)}
        *members, notes = _native.mining.read_table(cpu_session(), keywords)
        warn(notes)
        return Rows(*members)


Source: TypeAlias = Array | Rows | Path


class Clusters(NamedTuple):
    """The iterations count the last, which changes nothing."""

    labels: Any
    centres: Any
    sizes: NDArray[np.int64]
    inertia: float
    iterations: int
    converged: bool


class Ranking(NamedTuple):
    """For each query its distances or scores and their rows, from the best on."""

    values: Any
    rows: Any


def words_of(columns: str | Sequence[str | int]) -> list[str]:
    return columns.split(",") if isinstance(columns, str) else [str(column) for column in columns]


def take_rows(source: Any, name: str) -> Operand:
    if isinstance(source, str | os.PathLike):
        source = Rows.read(source)
    if hasattr(source, "columns") and hasattr(source, "astype") and np.asarray(source).dtype == object:
        source = source.astype("float64")
    return take(source.values if isinstance(source, Rows) else source, name).reals(2)


def on_host(array: Any) -> NDArray[Any]:
    if hasattr(array, "__cuda_array_interface__"):
        array = array.cpu() if hasattr(array, "cpu") else array.get()
    return np.asarray(array)


def kmeans(
    table: Source,
    k: int,
    *,
    init: Literal["kmeans++", "random", "first"] | ArrayLike = "kmeans++",
    weights: ArrayLike | None = None,
    restarts: int = 1,
    max_iter: int = 300,
    tol: float = 0,
    seed: int | None = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Clusters:
    """Cluster the rows by Lloyd's algorithm, with the distances of double precision.

    Parameters
    ----------
    init
        How to start, or the first centres. With `max_iter=0` the rows are only assigned to them.
    tol
        End once the centres' squared moves sum to this share of the columns' mean variance.

    Examples
    --------
    >>> from headrace.mining import kmeans
    >>> found = kmeans([[0], [1], [10], [12]], 2, init="first")
    >>> found.labels, found.inertia
    (array([0, 0, 1, 1], dtype=int32), 2.5)
    """
    keywords = {**locals(), "seed": seed_or_new(seed)}
    rows = take_rows(table, "table")
    for name, shape in (("init", (k, rows.shape[1])), ("weights", rows.shape[:1])):
        if keywords[name] is not None and not (name == "init" and isinstance(init, str)):
            keywords[name] = np.ascontiguousarray(on_host(keywords[name]), "float64")
            if keywords[name].shape != shape:
                raise InputError(f"{name} has shape {keywords[name].shape}, and must have {shape}")
    call = Call(keywords, rows)
    labels, centres, *others = _native.mining.kmeans(call.session, call.read(rows), keywords)
    return Clusters(rows.adopt(labels), rows.adopt(centres), *others)


def knn(
    base: Source,
    queries: Source | None = None,
    k: int = 10,
    *,
    metric: Literal["l2", "cosine", "ip"] = "l2",
    exclude_self: bool = False,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Ranking:
    """The exact nearest rows of the base for each query, or for each of its own. A tie goes to the lower row.

    Distances are not squared. "cosine" is 1 less the cosine, and "ip" gives the greatest inner products.

    Examples
    --------
    >>> from headrace.mining import knn
    >>> distances, rows = knn([[0, 0], [3, 4], [9, 9]], [[0, 0]], k=2)
    >>> distances.tolist(), rows.tolist()
    ([[0.0, 5.0]], [[0, 1]])
    """
    keywords = locals()
    if exclude_self and queries is not None and queries is not base:
        raise InputError("exclude_self is for the base's own rows; give no other queries")
    rows = take_rows(base, "base")
    asked = rows if queries is None else take_rows(queries, "queries")
    call = Call(keywords, rows, asked)
    return Ranking(
        *map(asked.adopt, _native.mining.knn(call.session, call.read(rows), call.read(asked), keywords))
    )


def topk(
    table: Source,
    weights: ArrayLike,
    k: int = 10,
    *,
    score: Literal["sum", "min", "max"] = "sum",
    algorithm: Literal["auto", "threshold", "scan"] = "auto",
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Ranking:
    """The rows with the greatest scores. There is a weight for each column, in a row for each query.

    Examples
    --------
    >>> from headrace.mining import topk
    >>> topk([[1, 9], [5, 5], [8, 0]], [[1, 1], [1, -1]], k=1).rows.tolist()
    [[0], [2]]
    """
    keywords = locals()
    rows = take_rows(table, "table")
    asked = take(np.atleast_2d(on_host(weights)), "weights").reals(2)
    call = Call(keywords, rows)
    return Ranking(
        *map(rows.adopt, _native.mining.topk(call.session, call.read(rows), call.read(asked), keywords))
    )
