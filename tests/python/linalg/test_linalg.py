import json
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import headrace
import numpy as np
import pytest
import scipy.io
import scipy.linalg
import scipy.sparse
import scipy.sparse.linalg
from headrace import linalg
from support import ROOT, command

EXAMPLES = ROOT / "examples" / "linalg"


def laplacian(side):
    line = scipy.sparse.diags([-1.0, 2.0, -1.0], [-1, 0, 1], (side, side))
    return scipy.sparse.kronsum(line, line, "csr")


def definite(*shape):
    factor = np.random.default_rng(0).normal(size=shape)
    return factor @ factor.swapaxes(-1, -2) + shape[-1] * np.eye(shape[-1])


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "bsr", "dia", "lil"])
def test_takes_every_format_of_scipy(layout, device):
    a = laplacian(6)[:, :30].asformat(layout)
    x = np.arange(60.0).reshape(30, 2)
    np.testing.assert_allclose(linalg.spmv(a, x, device=device), a @ x)
    np.testing.assert_allclose(linalg.Product(a, device=device) @ x[:, 1], a @ x[:, 1])


def test_adds_duplicates_and_leaves_the_matrix_alone():
    a = scipy.sparse.csr_array(([1, 2, 4], [1, 0, 1], [0, 3]), shape=(1, 2))
    assert linalg.spmv(a, [10, 1]).tolist() == [25]
    assert a.indices.tolist() == [1, 0, 1]


@pytest.mark.parametrize("method", ["cg", "bicgstab", "gmres", "ldlt"])
def test_solves_columns_as_superlu_does(method, device):
    a = laplacian(12)
    b = np.random.default_rng(1).normal(size=(144, 3))
    found = linalg.solve(a, b, method=method, tol=1e-12, device=device)
    np.testing.assert_allclose(found.x, scipy.sparse.linalg.spsolve(a, b), atol=1e-9)
    assert linalg.solve(a, b, method=method, x0=found.x, device=device).iterations == 0
    assert (
        linalg.solve(a.astype("float32"), b.astype("float32"), method=method, device=device).x.dtype
        == np.float32
    )


def test_gives_the_commands_figures():
    words = (
        "linalg",
        "solve",
        EXAMPLES / "stiffness.mtx",
        "--rhs",
        EXAMPLES / "load.txt",
        "--method=cg",
        "--json",
    )
    expected = json.loads(command(*words))
    found = linalg.solve(EXAMPLES / "stiffness.mtx", np.loadtxt(EXAMPLES / "load.txt"), method="cg")
    assert (found.iterations, found.residual, found.levels) == (
        expected["iterations"],
        expected["residual"],
        expected["levels"],
    )
    assert (
        linalg.read_matrix(EXAMPLES / "mass.mtx").to_scipy() != scipy.io.mmread(EXAMPLES / "mass.mtx")
    ).nnz == 0


def test_failures_carry_what_was_reached():
    with pytest.raises(linalg.NotConvergedError, match="try more iterations") as caught:
        linalg.solve(laplacian(9), np.ones(81), method="cg", pc="none", max_iter=2)
    assert len(caught.value.result.history) == 3
    assert linalg.solve([[1, 1], [1, 1]], [1, 2], check=False).inertia == (1, 0, 1)
    with pytest.raises(headrace.InputError, match=r"b has shape \(3,\)"):
        linalg.solve(laplacian(2), [1, 2, 3])
    with pytest.raises(TypeError, match="complex"):
        linalg.solve(laplacian(2) * 1j, np.ones(4))
    with pytest.raises(headrace.InputError, match="one of auto, cg"):
        linalg.solve(laplacian(2), np.ones(4), method="lu")


def test_objects_are_reused_shared_and_given_to_scipy(device):
    a = laplacian(15)
    b = np.ones(225)
    analysis = linalg.Analysis(a, method="cg", device=device)
    factors = analysis.factor(3 * a)
    with pytest.raises(headrace.InputError, match="another pattern"):
        analysis.factor(a @ a)
    del analysis
    with ThreadPoolExecutor(3) as pool:
        for x in pool.map(lambda scale: factors.solve(scale * b).x / scale, range(1, 7)):
            np.testing.assert_allclose(3 * a @ x, b, rtol=1e-6)
    x, status = scipy.sparse.linalg.cg(linalg.Product(a, device=device), b, M=factors, maxiter=25)
    assert status == 0
    np.testing.assert_allclose(a @ x, b, rtol=1e-3)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_is_told_to_make_its_own():
    product = linalg.Product(laplacian(3), device="cpu")

    def use():
        with pytest.raises(headrace.ResourceError, match="forked"):
            product @ np.ones(9)

    child = multiprocessing.get_context("fork").Process(target=use)
    child.start()
    child.join(30)
    assert child.exitcode == 0


@pytest.mark.parametrize("shape", [(40, 40), (5, 7, 7)])
def test_cholesky_is_numpys(shape, device):
    a = definite(*shape)
    kept = a.copy()
    factor = linalg.chol(a, device=device)
    np.testing.assert_allclose(factor, np.linalg.cholesky(a), atol=1e-13)
    np.testing.assert_array_equal(a, kept)
    np.testing.assert_allclose(linalg.chol_solve(factor, a.sum(-1), device=device), np.ones(shape[:-1]))
    np.testing.assert_allclose(
        linalg.chol_solve(np.linalg.cholesky(a), a[..., :2], device=device)[..., 1, 1], 1
    )


def test_the_command_takes_a_stack(tmp_path):
    a, b = definite(4, 6, 6), np.arange(24.0).reshape(4, 6)
    np.save(tmp_path / "a.npy", a)
    np.save(tmp_path / "b.npy", b)
    command(
        "linalg",
        "chol",
        tmp_path / "a.npy",
        "--rhs",
        tmp_path / "b.npy",
        "-o",
        tmp_path / "x.npy",
        "--factor",
        tmp_path / "l.npy",
    )
    np.testing.assert_allclose(np.load(tmp_path / "x.npy"), np.linalg.solve(a, b[..., None])[..., 0])
    np.testing.assert_allclose(np.load(tmp_path / "l.npy"), np.linalg.cholesky(a))


def test_eigenpairs_are_lapacks(device):
    a, b = laplacian(7), definite(49, 49)
    values = scipy.linalg.eigh(a.toarray(), b)[0]
    np.testing.assert_allclose(linalg.eig(a.toarray(), b, device=device).values, values)
    found = linalg.eig(a, b, largest=3, vectors=True, algorithm="lanczos", device=device)
    np.testing.assert_allclose(found.values, values[-3:])
    np.testing.assert_allclose(a @ found.vectors, b @ found.vectors * found.values, atol=1e-9)


def test_ranks_by_name(device):
    found = linalg.pagerank(EXAMPLES / "links.csv", personalization={"news": 1}, damping=0.5, device=device)
    graph = linalg.read_graph(EXAMPLES / "links.csv")
    steps = graph.to_scipy().toarray()
    jump = np.array([name == "news" for name in graph.vertices], float)
    steps[steps.sum(1) == 0] = jump
    expected = np.linalg.solve(np.eye(7) - 0.5 * (steps / steps.sum(1, keepdims=True)).T, 0.5 * jump)
    np.testing.assert_allclose(found.ranks, expected, rtol=1e-9)
    assert found.top(1)[0][0] == "news"
    with pytest.raises(headrace.InputError, match="'blog'"):
        linalg.pagerank(graph, personalization={"blog": 1})


def test_cupy_stays_on_the_gpu(cupy):
    sparse = pytest.importorskip("cupyx.scipy.sparse")
    host = laplacian(40)
    a, b = sparse.csr_matrix(host), cupy.ones(1600)
    for x in (
        linalg.solve(a, b, method="cg").x,
        linalg.solve(a.tocoo(), np.ones(1600)).x,
        linalg.solve(host, b).x,
        linalg.Analysis(a).factor(a).solve(b).x,
        linalg.chol_solve(linalg.chol(a.toarray()), b),
    ):
        assert isinstance(x, cupy.ndarray)
        cupy.testing.assert_allclose(linalg.Product(a) @ x, linalg.spmv(a, x))
        cupy.testing.assert_allclose(a @ x, b, rtol=1e-6)
    cupy.testing.assert_allclose(
        linalg.eig(a, lowest=3).values, linalg.eig(a.toarray()).values[:3], rtol=1e-9
    )
    assert linalg.pagerank(abs(a)).top(1)[0][1] == pytest.approx(linalg.pagerank(abs(host)).ranks.max())
    assert linalg.info(a) == linalg.info(host)


def test_tensors_come_back_as_tensors(torch, device):
    a = torch.from_numpy(definite(3, 20, 20)).to("cuda" if device == "gpu" else "cpu")
    torch.testing.assert_close(linalg.chol(a), torch.linalg.cholesky(a))
    torch.testing.assert_close(linalg.eig(a[0]).values, torch.linalg.eigvalsh(a[0]))
