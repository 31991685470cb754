import numpy as np
import pytest
from headrace import mining


@pytest.mark.parametrize("library", ["torch", "cupy"])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rows_on_a_gpu_give_the_hosts_answers(gpu, library, dtype):
    module = pytest.importorskip(library)
    rows = np.random.default_rng(3).random((3000, 24)).astype(dtype)
    given = module.tensor(rows, device="cuda") if library == "torch" else module.asarray(rows)
    for job in (
        lambda table, **device: mining.kmeans(table, 7, seed=1, **device).labels,
        lambda table, **device: mining.kmeans(table, 7, init="random", seed=1, **device).labels,
        lambda table, **device: mining.knn(table, table[:50], k=5, **device)[1],
        lambda table, **device: mining.topk(table, k=5, weights=np.ones(24), **device)[1],
    ):
        assert job(given).tolist() == job(rows, device="cpu").tolist()
