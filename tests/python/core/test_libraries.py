"""PyTorch, CuPy and JAX, where they are installed."""

import ctypes
import functools

import headrace
import numpy as np
import pytest
from support import run_python

KEYS = np.random.default_rng(0).permutation(100_000).astype("float32")
# About 50 ms on a GPU.
SPIN_CYCLES = 100_000_000


@pytest.fixture(params=["torch-cpu", "torch-gpu", "cupy-gpu", "jax-cpu", "jax-gpu"])
def library(request):
    """Functions from NumPy's arrays to the library's, and back."""
    name, place = request.param.split("-")
    if place == "gpu":
        request.getfixturevalue("gpu")
    module = pytest.importorskip(name)
    if name == "torch":
        device = "cuda" if place == "gpu" else "cpu"
        return functools.partial(module.tensor, device=device), lambda tensor: tensor.cpu().numpy()
    if name == "jax":
        return functools.partial(module.device_put, device=module.devices(place)[0]), np.asarray
    return module.asarray, module.asnumpy


def test_results_live_where_the_input_did(library):
    to_library, to_numpy = library
    keys, order = to_library(KEYS), np.argsort(KEYS)
    narrow = (KEYS % 100).astype("int8")
    best = headrace.top_k(keys, 5)
    for found, expected in [
        (headrace.sort(keys), KEYS[order]),
        (headrace.sort(keys[::2]), np.sort(KEYS[::2])),
        (headrace.sort(keys[1:], algorithm="quick"), np.sort(KEYS[1:])),
        (headrace.sort(keys[:0]), KEYS[:0]),
        (headrace.sort(to_library(narrow)), np.sort(narrow)),
        (headrace.scan(to_library(narrow.view("uint8"))), np.cumsum(narrow)),
        (headrace.sort(keys, segments=[0, 10, len(KEYS)]), np.r_[np.sort(KEYS[:10]), np.sort(KEYS[10:])]),
        (headrace.argsort(keys), order),
        (headrace.sort_pairs(KEYS, to_library(narrow))[1], narrow[order]),
        (headrace.scan(keys[1:], "max"), np.maximum.accumulate(KEYS[1:])),
        (headrace.compact(keys, keys > 10), KEYS[KEYS > 10]),
        (best.values, KEYS[order[:-6:-1]]),
        (best.indices, order[:-6:-1]),
    ]:
        assert (type(found), found.device) == (type(keys), keys.device)
        assert np.array_equal(to_numpy(found), expected)
    assert headrace.reduce(keys) == KEYS.sum(dtype="float64")
    assert np.array_equal(to_numpy(keys), KEYS)


def test_odd_tensors(torch, device):
    keys = torch.tensor([3.0, 1.0, 2.0], device="cuda" if device == "gpu" else "cpu")
    assert headrace.sort(keys.bfloat16()).dtype == torch.bfloat16
    assert headrace.sort((keys * 1j).conj().imag).tolist() == [-3, -2, -1]
    assert headrace.reduce(keys[:1].expand(5)) == 15
    weights = keys.clone().requires_grad_()
    with pytest.raises(ValueError, match="requires_grad"):
        headrace.sort(weights)
    with torch.no_grad():
        assert headrace.sort(weights).tolist() == [1, 2, 3]
    with pytest.raises(TypeError, match="sparse"):
        headrace.sort(keys.to_sparse())
    with pytest.raises(TypeError, match="meta"):
        headrace.sort(keys.to("meta"))
    product = (weights * keys).sum()
    assert headrace.sort(keys, out=keys).tolist() == [1, 2, 3]
    with pytest.raises(RuntimeError, match="inplace"):
        product.backward()


def test_gpu_arrays_stay_there(gpu, torch):
    keys = torch.tensor([2, 1])
    assert headrace.sort(keys.pin_memory(), device="gpu").tolist() == [1, 2]
    with pytest.raises(ValueError, match="an array is on gpu:0"):
        headrace.sort(keys.cuda(), device="cpu")


def test_a_gpu_array_is_not_copied(gpu, torch):
    values = torch.ones(1 << 24, dtype=torch.int32, device="cuda")
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    headrace.scan(values, out=values, max_memory="1M")
    assert torch.cuda.max_memory_allocated() == before
    assert values[-1] == len(values)


class Unordered:
    """A producer that ignores the consumer's stream."""

    def __init__(self, tensor):
        self.tensor = tensor

    def __dlpack__(self, stream=None):
        return self.tensor.__dlpack__(stream=-1)

    def __dlpack_device__(self):
        return self.tensor.__dlpack_device__()


def test_streams_of_torch_are_honoured(gpu, torch):
    values, out = torch.zeros(1000, device="cuda"), torch.zeros(1000, device="cuda")

    def fill_slowly(tensor, value):
        torch.cuda._sleep(SPIN_CYCLES)
        tensor.fill_(value)

    # Loading a kernel may wait for the GPU, which would hide a missing wait.
    fill_slowly(values, 0)
    headrace.reduce(values)
    headrace.scan(np.ones(1000, "float32"), out=out)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        fill_slowly(values, 1)
        assert headrace.reduce(Unordered(values)) == 0
        assert headrace.reduce(values) == 1000
        fill_slowly(out, -1)
        headrace.scan(np.ones(1000, "float32"), out=out)
    torch.cuda.synchronize()
    assert out[-1] == 1000
    fill_slowly(out, -1)
    headrace.scan(values, out=out)
    torch.cuda.synchronize()
    assert out[-1] == 1000
    fill_slowly(values, 2)
    assert headrace.reduce(values) == 2000


def test_streams_of_cupy_are_honoured(cupy):
    code = f"for (const auto start = clock64(); clock64() - start < {SPIN_CYCLES};) {{}} y = x"
    fill_slowly = cupy.ElementwiseKernel("float32 x", "float32 y", code)
    values = cupy.zeros(1000, "float32")
    headrace.reduce(values)
    for number, stream in enumerate([cupy.cuda.Stream.null, cupy.cuda.Stream(non_blocking=True)], start=1):
        with stream:
            fill_slowly(number, values)
            assert headrace.reduce(values) == 1000 * number


def test_a_producer_without_a_library_gets_dlpack(gpu, torch):
    keys = torch.tensor([3, 1, 2], device="cuda")
    torch.cuda.synchronize()
    assert torch.from_dlpack(headrace.sort(Unordered(keys))).tolist() == [1, 2, 3]
    with pytest.raises(TypeError, match="contiguous"):
        headrace.sort(Unordered(keys[::2]))


def test_the_current_cuda_context_is_left_as_it_was(gpu):
    driver, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
    driver.cuCtxGetCurrent(ctypes.byref(context))
    driver.cuCtxSetCurrent(None)
    after = ctypes.c_void_p(1)
    headrace.reduce([1], device="gpu")
    headrace.devices()
    headrace.release_memory()
    driver.cuCtxGetCurrent(ctypes.byref(after))
    driver.cuCtxSetCurrent(context)
    assert after.value is None


def test_huge_sort_leaves_its_memory_to_torch(gpu, torch):
    keys = torch.rand(min(torch.cuda.mem_get_info()[0] // 32, 1 << 30), device="cuda")
    headrace.sort(keys[:100_000])
    headrace.release_memory()
    free = torch.cuda.mem_get_info()[0]
    headrace.sort(keys, out=keys, algorithm="radix")
    assert free - torch.cuda.mem_get_info()[0] <= max(free // 64, 256 << 20)
    assert bool((keys[1:] >= keys[:-1]).all())


@pytest.mark.parametrize("first", ["torch.ones(1).cuda()", "headrace.reduce([1], device='gpu')"])
def test_either_may_start_cuda_first(gpu, torch, first):
    code = f"""
        import {first.partition(".")[0]}
        {first}
        import headrace, torch
        keys = torch.tensor([3, 1, 2], device="cuda")
        print((headrace.sort(keys) * 2).tolist(), headrace.seq.align("ACGT", "ACGT", device="gpu").cigar)
    """
    assert run_python(code) == "[2, 4, 6] 4="
