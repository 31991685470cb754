import array
import tracemalloc

import headrace
import numpy as np
import pandas as pd
import pytest

KEYS = [3, 1, 4, 1, 5, 9]


def read_only(values):
    values.flags.writeable = False
    return values


def misaligned():
    values = np.zeros(8 * len(KEYS) + 1, "uint8")[1:].view("int64")
    values[:] = KEYS
    return values


class Producer:
    """Speaks DLPack and nothing else."""

    def __init__(self, values, device=(1, 0)):
        self.values = values
        self.device = device

    def __dlpack__(self, **keywords):
        return self.values.__dlpack__(**keywords)

    def __dlpack_device__(self):
        return self.device


class Library(Producer):
    """Also has the namespace of the array API."""

    def __array_namespace__(self):
        return Library

    @staticmethod
    def from_dlpack(source):
        return Library(np.from_dlpack(source))


@pytest.mark.parametrize(
    "keys",
    [
        np.repeat(KEYS, 2)[::2],
        np.array(KEYS[::-1])[::-1],
        np.array(KEYS, ">i4"),
        np.array(KEYS, ">f8"),
        np.array([(0, key) for key in KEYS], "u1,i4")["f1"],
        misaligned(),
        read_only(np.array(KEYS)),
        tuple(KEYS),
        array.array("i", KEYS),
        pd.Series(KEYS),
        Producer(np.repeat(KEYS, 2)[::2]),
    ],
)
def test_any_layout_is_read_as_its_values(keys):
    assert headrace.scan(keys).tolist() == [3, 4, 8, 9, 14, 23]
    assert headrace.compact(keys, np.arange(6) > 3).tolist() == [5, 9]


def test_results_go_back_to_the_library_of_the_input():
    found = headrace.scan(Library(np.int16(KEYS)), "max")
    assert isinstance(found, Library)
    assert (found.values.dtype, found.values.tolist()) == ("int16", [3, 3, 4, 4, 5, 9])


@pytest.mark.parametrize("wrap", [lambda values: values, read_only, Producer])
def test_nothing_is_copied(wrap):
    values, out = np.ones(1 << 20), np.empty(1 << 20)
    headrace.scan([1])
    tracemalloc.start()
    headrace.scan(wrap(values), out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < values.nbytes / 8
    assert out[-1] == len(values)


@pytest.mark.parametrize(
    ("keys", "error", "words"),
    [
        (np.zeros(3, "complex64"), TypeError, "keys has dtype complex64"),
        (np.zeros(3, "longdouble"), TypeError, "dtype float128"),
        (np.zeros(3, "datetime64[s]"), TypeError, "dtype datetime64"),
        (["a"], TypeError, "dtype str"),
        ([2**63 + 1, -1], ValueError, "cannot hold its 9223372036854775809"),
        ([2**53 + 1, 0.5], ValueError, "cannot hold its 9007199254740993"),
        ([1, None], TypeError, "dtype object"),
        (np.zeros((3, 1)), ValueError, r"shape \(3, 1\), and must have one dimension"),
        (np.array(1), ValueError, "one dimension"),
        (None, TypeError, "must be an array or a list, not NoneType"),
        (np.ma.array([1, 2], mask=[0, 1]), TypeError, "masked"),
        (Producer(np.zeros(3), device=(8, 0)), TypeError, "kind 8"),
    ],
)
def test_inputs_are_refused_by_name(keys, error, words):
    with pytest.raises(error, match=words):
        headrace.sort(keys)


@pytest.mark.parametrize(
    ("out", "error", "words"),
    [
        (np.zeros(6, "float64"), TypeError, "out has dtype float64, and must have int64"),
        (np.zeros(5, "int64"), ValueError, "shape"),
        (np.zeros(12, "int64")[::2], ValueError, "contiguous"),
        (np.zeros(6, ">i8"), ValueError, "byte order"),
        (misaligned(), ValueError, "aligned"),
        (read_only(np.zeros(6, "int64")), ValueError, "out is read-only"),
        ([0] * 6, TypeError, "out must be an array"),
    ],
)
def test_outputs_are_refused_by_name(out, error, words):
    with pytest.raises(error, match=words):
        headrace.scan(KEYS, out=out)


def test_an_output_may_not_overlap_an_input():
    values = np.arange(8)
    with pytest.raises(ValueError, match="out overlaps values"):
        headrace.scan(values[:4], out=values[1:5])
    with pytest.raises(ValueError, match="out overlaps keys"):
        headrace.argsort(values, out=values)
    with pytest.raises(ValueError, match=r"out\[1\] overlaps out\[0\]"):
        headrace.sort_pairs(range(8), range(8), out=(values, values))
    with pytest.raises(TypeError, match="flags has dtype float64"):
        headrace.compact([1], [0.5])
