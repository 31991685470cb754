import os

import pytest
from support import problem_with_gpu


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "error::headrace.InputWarning")
    # JAX would take most of the GPU's memory.
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@pytest.fixture
def gpu():
    if problem := problem_with_gpu():
        assert os.environ.get("HEADRACE_REQUIRE_GPU") != "1", problem
        pytest.skip(problem)


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    if request.param == "gpu":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def cupy(gpu):
    return pytest.importorskip("cupy")
