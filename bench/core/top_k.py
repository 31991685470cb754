"""Times PyTorch's topk on the GPU and NumPy's argpartition on the CPU, for `headrace-bench --filter top-k`.

The sizes, the kinds of input and the timing are the same: the median of whole calls, with their waits.
"""

import importlib.util
import statistics
import time
from collections.abc import Callable
from functools import partial


def report(name: str, call: Callable[[], object], repetitions: int) -> None:
    seconds = []
    for _ in range(repetitions + 1):
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    print(f"{name:<48}{1000 * statistics.median(seconds[1:]):10.3f} ms", flush=True)


def time_torch() -> None:
    import torch

    if not torch.cuda.is_available():
        print("PyTorch has no GPU")
        return
    size = 1 << 28

    def top_k(values: torch.Tensor, k: int) -> None:
        torch.topk(values, k)
        torch.cuda.synchronize()

    inputs = {
        "uniform": torch.rand(size, device="cuda"),
        "normal": torch.randn(size, device="cuda"),
        "ascending": torch.arange(size, device="cuda").float(),
        "descending": -torch.arange(size, device="cuda").float(),
        "all equal": torch.ones(size, device="cuda"),
        "four values": torch.randint(4, (size,), device="cuda").float(),
    }
    for kind, values in inputs.items():
        for k in (1, 100, 1000, 10_000, 1_000_000) if kind == "uniform" else (100,):
            report(f"torch.topk, 2^28, {kind}, k = {k}", partial(top_k, values, k), 21)


def time_numpy() -> None:
    import numpy as np

    values = np.random.default_rng(1).random(1 << 26, dtype=np.float32)

    def top_k(k: int) -> object:
        indices = np.argpartition(values, -k)[-k:]
        return indices[np.argsort(-values[indices])]

    for k in (100, 1_000_000):
        report(f"numpy.argpartition, 2^26, uniform, k = {k}", partial(top_k, k), 3)


if __name__ == "__main__":
    for package, run in (("torch", time_torch), ("numpy", time_numpy)):
        if importlib.util.find_spec(package):
            run()
        else:
            print(f"{package} is not installed")
