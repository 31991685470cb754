"""The build under test, which HEADRACE_BUILD names, and how its programs are run."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from pages import ROOT

BUILD = Path(os.environ.get("HEADRACE_BUILD", ROOT / "build")).resolve()

# Far beyond any example's need: it only turns a hang into a failure.
PATIENCE_SECONDS = 300

ENVIRONMENT = {
    **os.environ,
    "PATH": os.pathsep.join([str(BUILD / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]),
    "PYTHONPATH": os.pathsep.join(filter(None, [str(BUILD / "python"), os.environ.get("PYTHONPATH")])),
    # CI may be root, and have fewer cores than an example has ranks.
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    # The ranks share a host, and looking for a network takes seconds.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}

# The real one would build first, and `./run test` is what is running.
RUN_SCRIPT = '#!/bin/sh\n[ "$1" = test ] || exec headrace "$@"\n'


def attempt(command: list[str | Path], folder: Path = ROOT) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=folder,
        env=ENVIRONMENT,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=PATIENCE_SECONDS,
        check=False,
    )


def output_of(command: list[str | Path], folder: Path = ROOT) -> str:
    """What a terminal would show of a command that must succeed."""
    finished = attempt(command, folder)
    assert finished.returncode == 0, f"{command[-1]}\nended with {finished.returncode}:\n{finished.stdout}"
    return finished.stdout


def run_shell(script: str, folder: Path) -> str:
    return output_of(["bash", "-euo", "pipefail", "-c", script], folder)


def furnish(folder: Path) -> None:
    """Gives a folder the files that examples may count on."""
    shutil.copytree(ROOT / "examples", folder / "examples")
    (folder / "build/bin").mkdir(parents=True)
    for program in (BUILD / "bin").iterdir():
        (folder / "build/bin" / program.name).symlink_to(program)
    (folder / "run").write_text(RUN_SCRIPT)
    (folder / "run").chmod(0o755)
    for script in sorted(Path(__file__).parent.glob("samples/*.sh")):
        run_shell(script.read_text(), folder)


def run_cpp_program(source: str, folder: Path) -> str:
    (BUILD / "tests/docs/program.cpp").write_text(source)
    output_of(["cmake", "--build", BUILD, "--target", "docs-program"])
    return output_of([BUILD / "bin/docs-program"], folder)
