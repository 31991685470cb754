"""What a block may be marked as needing, and whether this machine has it."""

import importlib.util
import json
import os
import shutil
from functools import cache

from programs import attempt, output_of

PROGRAMS = {"bcftools", "compute-sanitizer", "nvcc", "samtools", "srun", "zsh"}
PYTHON_PACKAGES = {"cupy", "jax", "torch"}
# A test takes these only if HEADRACE_DOCS_MAY_USE lists them. `time` is for an example of minutes or more.
GRANTED_BY_HAND = {"cluster", "network", "root", "time"}
# These stages of .ci/run follow docs/install.md, with tests/package.
OTHER_STAGES = {"install", "package"}


@cache
def is_met(need: str) -> bool:
    if need == "gpu":
        found = attempt(["headrace", "devices", "--device", "gpu"]).returncode == 0
        assert found or os.environ.get("HEADRACE_REQUIRE_GPU") != "1", "no GPU can be used"
        return found
    if need == "mpirun":
        features = json.loads(output_of(["headrace", "--version", "--json"]))
        return shutil.which("mpirun") is not None and features["mpi_plugin"] is not None
    if need in OTHER_STAGES:
        return False
    if need in PROGRAMS:
        return shutil.which(need) is not None
    if need in PYTHON_PACKAGES:
        return importlib.util.find_spec(need) is not None
    assert need in GRANTED_BY_HAND, f"tests/docs/needs.py does not know the need '{need}'"
    return need in os.environ.get("HEADRACE_DOCS_MAY_USE", "").split(",")
