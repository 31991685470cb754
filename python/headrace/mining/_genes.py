from __future__ import annotations

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headrace import _native
from headrace._arrays import Call, Operand
from headrace._seed import seed_or_new
from headrace.mining._rows import Source, on_host, take_rows


class Correlations(NamedTuple):
    """Each pair's two rows, with r, its two-sided p, and Benjamini and Hochberg's rate among all pairs.

    Unless all pairs were kept, a rate is an upper bound. A constant row has no correlation.
    """

    pairs: NDArray[np.int32]
    r: NDArray[np.float64]
    p: NDArray[np.float64]
    q: NDArray[np.float64]
    constant_rows: NDArray[np.int32]


class Canopy(NamedTuple):
    """Its rows, and their median in each column."""

    genes: NDArray[np.int32]
    profile: NDArray[np.float64]


def _host_rows(table: Source) -> Operand:
    rows = take_rows(table, "table")
    return rows if rows.gpu is None else take_rows(on_host(rows.array), "table")


def corr(
    table: Source,
    *,
    method: Literal["pearson", "spearman"] = "pearson",
    min_r: float | None = None,
    top: int | None = None,
    absolute: bool = False,
    missing: Literal["error", "pairwise"] = "error",
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Correlations:
    """The pairs of rows with r >= min_r, or the strongest, never all at once. For columns, give `table.T`.

    Examples
    --------
    >>> from headrace.mining import corr
    >>> corr([[1, 2, 3], [3, 1, 2], [2, 4, 7]], min_r=0.9).pairs.tolist()
    [[0, 2]]
    """
    keywords = locals()
    call = Call(keywords)
    return Correlations(*_native.mining.corr(call.session, call.read(_host_rows(table)), keywords))


def corr_matrix(
    table: Source,
    *,
    method: Literal["pearson", "spearman"] = "pearson",
    missing: Literal["error", "pairwise"] = "error",
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> NDArray[Any]:
    """The correlation of each row with each, as `numpy.corrcoef` has it.

    Examples
    --------
    >>> from headrace.mining import corr_matrix
    >>> corr_matrix([[1, 2, 3], [9, 2, 1]], method="spearman").tolist()
    [[1.0, -1.0], [-1.0, 1.0]]
    """
    keywords = locals()
    call = Call(keywords)
    return _native.mining.corr_matrix(call.session, call.read(_host_rows(table)), keywords)


def canopy(
    table: Source,
    *,
    max_canopy_dist: float = 0.1,
    max_close_dist: float = 0.4,
    max_merge_dist: float = 0.05,
    min_step_dist: float = 0.01,
    max_num_canopy_walks: int = 3,
    filter_min_obs: int = 3,
    filter_max_dominant_obs: float = 0.9,
    filter_zero_medians: int = 3,
    filter_single_point: float = 0.9,
    stop_fraction: float = 1,
    seed: int | None = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> list[Canopy]:
    """Cluster genes, which are the rows, by their abundance. The keywords are mgs-canopy's options.

    Examples
    --------
    >>> from headrace.mining import canopy
    >>> canopy([[1, 2, 3, 4, 5], [5, 1, 9, 2, 4], [2, 4, 6, 8, 9]], seed=1)[0].genes.tolist()
    [0, 2]
    """
    keywords = {**locals(), "seed": seed_or_new(seed)}
    call = Call(keywords)
    return [
        Canopy(*each) for each in _native.mining.canopy(call.session, call.read(_host_rows(table)), keywords)
    ]
