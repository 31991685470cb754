"""Times the peers on the arrays that headrace-bench wrote, and prints a name and seconds for each.

The arguments are the job, its setting, and two files. The setting is `gpu` or a number of threads, or for
itemsets the least count and how many sets there must be.
"""

import importlib.util
import itertools
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np


def report(name: str, job: Callable[[], object], passes: int = 1) -> None:
    start = time.perf_counter()
    job()
    print(name, (time.perf_counter() - start) / passes)


def on_gpu(job: str, base: Any, queries: Any) -> None:
    import torch

    rows, asked = torch.from_numpy(base).cuda(), torch.from_numpy(queries).cuda()
    squares = (rows * rows).sum(1)

    def run() -> None:
        if job == "knn":
            for some in asked.split(1000):
                torch.addmm(squares, some, rows.T, alpha=-2).topk(10, largest=False)
        else:
            labels = torch.addmm(squares[:1024], rows, rows[:1024].T, alpha=-2).argmin(1)
            torch.zeros_like(rows[:1024]).index_add_(0, labels, rows)
        torch.cuda.synchronize()

    run()
    report("PyTorch", run)


def on_cpu(job: str, base: Any, queries: Any, threads: int) -> None:
    import faiss
    from sklearn import cluster, neighbors
    from threadpoolctl import threadpool_limits

    threadpool_limits(threads)
    if job == "knn":
        report("FAISS", lambda: faiss.knn(queries, base, 10))
        search = neighbors.NearestNeighbors(n_neighbors=10, algorithm="brute")
        report("scikit-learn", lambda: search.fit(base).kneighbors(queries))
    else:
        model = faiss.Kmeans(128, 1024, niter=4, max_points_per_centroid=len(base))
        report("FAISS", lambda: model.train(base, init_centroids=base[:1024]), 4)
        lloyd = cluster.KMeans(1024, init=base[:1024], n_init=1, max_iter=3, tol=0)
        report("scikit-learn", lambda: lloyd.fit(base), 4)


def itemsets(items: Any, starts: Any, count: int, expected: int) -> None:
    if importlib.util.find_spec("fim") is None:
        return
    import fim

    names = np.array(range(items.max() + 1), dtype=object)[items]
    baskets = [tuple(names[first:end]) for first, end in itertools.pairwise(starts)]

    def run() -> None:
        if len(fim.fpgrowth(baskets, supp=-count, zmin=1, report="a")) != expected:
            sys.exit("PyFIM finds another number of itemsets")

    report("PyFIM", run)
    report("PyFIM-counting", lambda: fim.fpgrowth(baskets, supp=-count, zmin=1, report="#"))


def main(job: str, setting: str, *files: str) -> None:
    if job == "itemsets":
        itemsets(
            np.fromfile(files[0], "int32"), np.fromfile(files[1], "int64"), *map(int, setting.split(","))
        )
        return
    base, queries = (np.fromfile(file, "float32").reshape(-1, 128) for file in files)
    if setting == "gpu":
        on_gpu(job, base, queries)
    else:
        on_cpu(job, base, queries, int(setting))


if __name__ == "__main__":
    main(*sys.argv[1:])
