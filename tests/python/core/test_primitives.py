import itertools
import math

import headrace
import numpy as np
import pytest
from numpy.testing import assert_array_equal

NUMBERS = ["int32", "uint32", "int64", "uint64", "float32", "float64"]
NARROW = ["bool", "int8", "uint8", "int16", "uint16", "float16"]


@pytest.fixture(params=NUMBERS + NARROW)
def values(request):
    return np.random.default_rng(1).integers(-100, 100, 5001).astype(request.param)


def assert_same(found, expected):
    assert type(found) is np.ndarray
    assert_array_equal(found, expected, strict=True)


def descending(values):
    return len(values) - 1 - np.argsort(values[::-1], kind="stable")[::-1]


def test_reduce(values, device):
    total = values.sum(dtype="float64" if values.dtype.kind == "f" else None).item()
    found = [headrace.reduce(values, operation, device=device) for operation in ("sum", "min", "max")]
    assert found == [total, values.min(), values.max()]
    assert type(found[0]) is type(total)


def test_a_sum_has_the_same_bits_everywhere(device):
    values = np.random.default_rng(2).standard_normal(300_001)
    assert headrace.reduce(values, device=device, threads=3) == headrace.reduce(values, threads=1)
    assert headrace.reduce(values) == pytest.approx(math.fsum(values), rel=1e-12)


def test_scan(values, device):
    if values.dtype == "float16":
        sums = np.cumsum(values, dtype="float32").astype("float16")
    else:
        sums = np.cumsum(values, dtype="int64" if values.itemsize < 4 else None)
    assert_same(headrace.scan(values, device=device), sums)
    assert_same(headrace.scan(values, exclusive=True, device=device), np.insert(sums[:-1], 0, 0))
    assert_same(headrace.scan(values, "min", device=device), np.minimum.accumulate(values))
    assert_array_equal(
        headrace.scan(values, "max", exclusive=True, device=device)[1:], np.maximum.accumulate(values)[:-1]
    )


def test_compact(values, device):
    flags = np.arange(len(values)) % 3 * 256
    assert_same(headrace.compact(values, flags, device=device), values[flags != 0])
    assert_same(headrace.compact(values, flags < 0, device=device), values[:0])
    assert_same(headrace.compact_indices(flags > 256, device=device), np.flatnonzero(flags > 256))


def test_quicksort(values, device):
    assert_same(headrace.sort(values, algorithm="quick", device=device), np.sort(values))


@pytest.mark.parametrize("algorithm", ["auto", "radix"])
def test_sorts(values, algorithm, device):
    keywords = {"algorithm": algorithm, "device": device}
    order = np.argsort(values, kind="stable")
    assert_same(headrace.sort(values, **keywords), values[order])
    assert_same(headrace.argsort(values, **keywords), order)
    assert_same(headrace.argsort(values, order="descending", **keywords), descending(values))
    keys, moved = headrace.sort_pairs(values, np.arange(len(values), dtype="int16"), **keywords)
    assert_same(keys, values[order])
    assert_same(moved, order.astype("int16"))


def test_segments(values, device):
    offsets = [0, 0, 7, 3000, len(values)]
    order = np.concatenate(
        [first + np.argsort(values[first:end], kind="stable") for first, end in itertools.pairwise(offsets)]
    )
    assert_same(headrace.sort(values, segments=offsets, device=device), values[order])
    assert_same(headrace.argsort(values, segments=np.int32(offsets), device=device), order)
    assert_same(headrace.sort_pairs(values, values, segments=offsets, device=device)[1], values[order])


@pytest.mark.parametrize("k", [0, 100, 5001])
def test_top_k(values, k, device):
    best, indices = headrace.top_k(values, k, device=device)
    assert_same(indices, descending(values)[:k])
    assert_same(best, values[indices])
    assert_same(headrace.top_k(values, k, order="ascending", device=device).values, np.sort(values)[:k])


@pytest.mark.parametrize(
    "rows",
    [np.arange(15, dtype="uint8").reshape(5, 3), np.arange(5) * 1j, np.eye(5).T[:, :3], np.empty((5, 0))],
)
def test_values_may_be_rows(rows, device):
    keys = np.array([4, 0, 3, 1, 2])
    assert_same(headrace.sort_pairs(keys, rows, device=device)[1], rows[np.argsort(keys)])
    assert_same(headrace.compact(rows, keys > 1, device=device), rows[keys > 1])


def test_nothing(device):
    nothing = np.empty(0, "float32")
    assert headrace.reduce([], device=device) == 0
    for found in (
        headrace.scan(nothing, device=device),
        headrace.sort(nothing, device=device),
        headrace.compact(nothing, [], device=device),
        *headrace.sort_pairs(nothing, nothing, device=device),
        headrace.top_k(nothing, 0, device=device).values,
    ):
        assert_same(found, nothing)


def test_out(device):
    keys, values = np.int32([3, 1, 2]), np.float32([30, 10, 20])
    assert_same(headrace.argsort(keys, out=np.empty(3, "int64"), device=device), np.array([1, 2, 0]))
    assert_same(headrace.scan(values, out=np.empty(3), device=device), np.float64([30, 40, 60]))
    headrace.sort_pairs(keys, values, out=(keys, values), device=device)
    assert (keys.tolist(), values.tolist()) == ([1, 2, 3], [10, 20, 30])
    assert headrace.scan(keys, out=keys, device=device) is keys
    assert headrace.sort(keys, order="descending", out=keys, device=device) is keys
    assert keys.tolist() == [6, 3, 1]


def test_keys_of_every_dtype_are_sorted_in_place(values, device):
    expected = np.sort(values)
    keys, places = values.copy(), np.arange(len(values))
    headrace.sort_pairs(keys, places, out=(keys, places), device=device)
    assert_same(keys, expected)
    assert_same(values[places], expected)
    assert headrace.sort(values, out=values, device=device) is values
    assert_same(values, expected)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: headrace.reduce([], "min"), "min|empty|nothing"),
        (lambda: headrace.reduce([1], "mean"), "operation must be one of sum, min, max"),
        (lambda: headrace.top_k([1], 2), "k must be from 0 to the number of values, 1"),
        (lambda: headrace.top_k([1], -1), "k must be"),
        (lambda: headrace.compact([1, 2], [True]), "as long as flags"),
        (lambda: headrace.sort_pairs([1, 2], [1]), "as long as keys"),
        (lambda: headrace.sort([1, 2], segments=[]), "segments is empty"),
        (lambda: headrace.sort([1, 2], segments=[0, 3]), "segment|offset"),
        (lambda: headrace.sort([1, 2], segments=[0, 2, 1, 2]), "segment|offset"),
        (lambda: headrace.sort([1, 2], algorithm="bubble"), "algorithm must be one of"),
    ],
)
def test_errors(call, words):
    with pytest.raises(headrace.InputError, match=words):
        call()


def test_the_memory_limit(device):
    with pytest.raises(MemoryError, match="limit"):
        headrace.argsort(np.random.default_rng(3).random(1 << 20), max_memory="1K", device=device)
