"""Times headrace from Python, beside NumPy, and PyTorch, CuPy and Biopython where they are installed.

Each figure is the median wall time of a whole call, to its finished result. Answers are checked first.
"""

import argparse
import importlib.util
import math
import statistics
import time
from collections.abc import Callable
from typing import Any

import headrace
import numpy as np

Call = Callable[[], Any]
SECONDS_A_FIGURE = 0.1


def median_seconds(call: Call) -> float:
    times: list[float] = []
    deadline = time.perf_counter() + SECONDS_A_FIGURE
    while len(times) < 3 or time.perf_counter() < deadline:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def report(title: str, ours: Call, peer_name: str, peer: Call, agree: Callable[[Any, Any], Any]) -> None:
    if not agree(ours(), peer()):
        raise SystemExit(f"{title}: the answer differs from {peer_name}'s")
    own, other = median_seconds(ours), median_seconds(peer)
    print(
        f"{title:40} {own * 1e6:12,.1f} us  {peer_name:9} {other * 1e6:12,.1f} us  {other / own:8.2f}x",
        flush=True,
    )


def equal(first: Any, second: Any) -> bool:
    return first.shape == second.shape and bool((first == second).all())


def time_primitives(name: str, values: Any, peers: dict[str, Call], wait: Call) -> None:
    """Each peer gives what the primitive of its name gives."""
    flags, counts = values > 0.5, peers["counts"]()
    ours: dict[str, Call] = {
        "reduce": lambda: headrace.reduce(values),
        "scan": lambda: headrace.scan(counts),
        "compact": lambda: headrace.compact(values, flags),
        "sort": lambda: headrace.sort(values),
        "argsort": lambda: headrace.argsort(values),
        "top_k": lambda: headrace.top_k(values, 100).values,
    }
    for job, call in ours.items():
        agree = (lambda own, other: math.isclose(own, other, rel_tol=1e-4)) if job == "reduce" else equal
        peer = peers[job]
        report(
            f"{job}, {len(values):,} on {name}'s", call, name, lambda peer=peer: (peer(), wait())[0], agree
        )


def beside_numpy_or_cupy(library: Any, count: int, wait: Call) -> None:
    values = library.random.default_rng(0).random(count, dtype="float32")
    flags, counts = values > 0.5, (values * 100).astype("int64")
    peers = {
        "counts": lambda: counts,
        "reduce": lambda: float(values.sum()),
        "scan": counts.cumsum,
        "compact": lambda: library.compress(flags, values),
        "sort": lambda: library.sort(values),
        "argsort": lambda: library.argsort(values, kind="stable"),
        "top_k": lambda: library.sort(library.partition(values, count - 100)[-100:])[::-1],
    }
    time_primitives(library.__name__, values, peers, wait)


def beside_torch(count: int) -> None:
    import torch

    values = torch.rand(count, device="cuda")
    flags, counts = values > 0.5, (values * 100).long()
    peers = {
        "counts": lambda: counts,
        "reduce": lambda: values.sum().item(),
        "scan": lambda: counts.cumsum(0),
        "compact": lambda: values[flags],
        "sort": lambda: values.sort().values,
        "argsort": lambda: values.argsort(stable=True),
        "top_k": lambda: values.topk(100).values,
    }
    time_primitives("torch", values, peers, torch.cuda.synchronize)


def related_pair(length: int, seed: int) -> tuple[str, str]:
    random = np.random.default_rng(seed)
    bases = np.frombuffer(b"ACGT", "uint8")
    query = random.choice(bases, length)
    target = np.where(random.random(length) < 0.04, random.choice(bases, length), query)
    return query.tobytes().decode(), target[random.random(length) > 0.01].tobytes().decode()


def beside_biopython() -> None:
    from Bio.Align import PairwiseAligner

    aligner = PairwiseAligner(
        mode="global", match_score=2, mismatch_score=-3, open_gap_score=-7, extend_gap_score=-2
    )
    for count, length in [(1, 10), (1, 150), (1, 5000), (1000, 150)]:
        queries, targets = zip(*(related_pair(length, seed) for seed in range(count)), strict=True)

        def ours(queries: Any = queries, targets: Any = targets) -> list[float]:
            if len(queries) == 1:
                return [headrace.seq.align(queries[0], targets[0], mode="global").score]
            return list(headrace.seq.align(queries, targets, zip=True, mode="global").table.score)

        def peer(queries: Any = queries, targets: Any = targets) -> list[float]:
            return [aligner.align(*pair)[0].score for pair in zip(queries, targets, strict=True)]

        report(f"align, {count:,} x {length:,} bp", ours, "Biopython", peer, list.__eq__)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--host-count", type=int, default=1 << 22, help="elements of a large array on the host"
    )
    parser.add_argument("--gpu-count", type=int, default=1 << 28, help="and on the GPU")
    arguments = parser.parse_args()
    devices = headrace.devices()
    print(devices)
    small = 100
    if importlib.util.find_spec("Bio"):
        beside_biopython()
    for count in (small, arguments.host_count):
        beside_numpy_or_cupy(np, count, lambda: None)
    for count in (small, arguments.gpu_count) if devices.has_gpu else ():
        if importlib.util.find_spec("torch"):
            beside_torch(count)
        if importlib.util.find_spec("cupy"):
            cupy = importlib.import_module("cupy")
            beside_numpy_or_cupy(cupy, count, cupy.cuda.Device().synchronize)


if __name__ == "__main__":
    main()
