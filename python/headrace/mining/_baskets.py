from __future__ import annotations

import itertools
import os
from collections.abc import Hashable, Iterable, Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from headrace import _native
from headrace._arrays import Call, cpu_session
from headrace._errors import InputError, warn
from headrace._files import Path, readable_file
from headrace.mining._rows import words_of

Items: TypeAlias = tuple[Any, ...]
Algorithm: TypeAlias = Literal["auto", "apriori", "eclat"]


class Baskets(NamedTuple):
    """Basket i has the items from `starts[i]` to `starts[i + 1]`, each a place among the names."""

    items: NDArray[np.int32]
    starts: NDArray[np.int64]
    names: list[Any]

    @staticmethod
    def read(
        path: Path,
        format: Literal["auto", "fimi", "baskets", "pairs", "lists"] = "auto",
        *,
        columns: str | Sequence[str | int] = (),
        header: bool | None = None,
    ) -> Baskets:
        """Read a basket from each line, or from each row an order and an item, whose columns can be named."""
        keywords = {**locals(), "path": readable_file(path), "columns": words_of(columns)}
        *members, notes = _native.mining.read_baskets(cpu_session(), keywords)
        warn(notes)
        return Baskets(*members)


class Rule(NamedTuple):
    """The support and the number of baskets are those of both sides together."""

    left: Items
    right: Items
    support: float
    confidence: float
    lift: float
    baskets: int


def _share(value: Any) -> str:
    """A float stands for the simple fraction that rounds to it, as 0.07 or 5 / 6 does."""
    if isinstance(value, float) and 0 < value < 1:
        return str(Fraction(value).limit_denominator(10**8) or value)
    return str(value)


def _take(source: Any, keywords: dict[str, Any]) -> Baskets:
    if (keywords["min_support"] is None) == (keywords["min_count"] is None):
        raise InputError("give either min_support or min_count")
    keywords["min_support"] = _share(keywords["min_support"])
    if isinstance(source, str | os.PathLike):
        return Baskets.read(source)
    if isinstance(source, Baskets):
        return source
    if hasattr(source, "columns") or (isinstance(source, np.ndarray) and np.isin(source, (0, 1)).all()):
        marks = np.asarray(source)
        if not np.isin(marks, (0, 1)).all():
            raise InputError("a table of baskets has a column for each item, and only truth values")
        starts = np.concatenate([[0], np.count_nonzero(marks, axis=1).cumsum()])
        return Baskets(
            marks.nonzero()[1].astype("int32"),
            starts,
            list(getattr(source, "columns", range(marks.shape[1]))),
        )
    places: dict[Any, int] = {}
    items: list[int] = []
    ends = [0]
    for basket in source:
        if isinstance(basket, str | bytes):
            raise TypeError(f"basket {len(ends) - 1} is text, and must be a collection of items")
        items.extend(
            places.setdefault(item, len(places)) for item in basket if item is not None and item == item
        )
        ends.append(len(items))
    return Baskets(np.array(items, "int32"), np.array(ends, "int64"), list(places))


def _named(baskets: Baskets, items: NDArray[Any], starts: NDArray[Any]) -> list[Items]:
    names = [baskets.names[item] for item in items.tolist()]
    return [tuple(names[first:end]) for first, end in itertools.pairwise(starts.tolist())]


def itemsets(
    baskets: Baskets | Path | Iterable[Iterable[Hashable]],
    min_support: float | str | None = None,
    *,
    min_count: int | None = None,
    closed: bool = False,
    maximal: bool = False,
    max_length: int | None = None,
    limit: int = 50_000_000,
    algorithm: Algorithm = "auto",
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> list[tuple[Items, int]]:
    """Every set of items that enough baskets hold, with their number, from the shortest on.

    Parameters
    ----------
    baskets
        Collections of items, a file, or a DataFrame of truth values with a column for each item.
    min_support
        A share, as 0.01 or "1%".
    limit
        More sets than this are an OutOfMemoryError.

    Examples
    --------
    >>> from headrace.mining import itemsets
    >>> itemsets([["tea", "milk"], ["tea"], ["jam", "milk", "tea"]], min_count=2, closed=True)
    [(('tea',), 3), (('tea', 'milk'), 2)]
    """
    keywords = dict(locals())
    taken = _take(baskets, keywords)
    items, starts, counts = _native.mining.itemsets(Call(keywords).session, tuple(taken), keywords)
    return list(zip(_named(taken, items, starts), counts.tolist(), strict=True))


def rules(
    baskets: Baskets | Path | Iterable[Iterable[Hashable]],
    min_support: float | str | None = None,
    min_confidence: float | str = 0.8,
    *,
    min_count: int | None = None,
    lhs: Hashable | list[Hashable] = None,
    rhs: Hashable | list[Hashable] = None,
    max_rhs: int | None = 1,
    sort: Literal["lift", "confidence", "support"] = "lift",
    top: int | None = None,
    max_length: int | None = None,
    limit: int = 50_000_000,
    algorithm: Algorithm = "auto",
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> list[Rule]:
    """Association rules, from the best on. A side must have `lhs` or `rhs`, or one item of such a list.

    Examples
    --------
    >>> from headrace.mining import rules
    >>> rules([["tea", "milk"], ["tea"], ["jam"], ["jam"]], "25%", rhs="tea")
    [Rule(left=('milk',), right=('tea',), support=0.25, confidence=1.0, lift=2.0, baskets=1)]
    """
    keywords = {**locals(), "min_confidence": _share(min_confidence)}
    taken = _take(baskets, keywords)
    for side in ("lhs", "rhs"):
        if keywords[side] is not None:
            wanted = keywords[side] if isinstance(keywords[side], list) else [keywords[side]]
            if unknown := [item for item in wanted if item not in taken.names]:
                raise InputError(f"no basket has the item {unknown[0]!r}")
            keywords[side] = np.array([taken.names.index(item) for item in wanted], "int32")
    (items, starts, _), found = _native.mining.rules(Call(keywords).session, tuple(taken), keywords)
    sets = _named(taken, items, starts)
    return [Rule(sets[left], sets[right], *figures) for left, right, *figures in found]
