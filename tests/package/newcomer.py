"""A user with a new home folder and a clone of the project, who follows docs/install.md."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from pages import ROOT, blocks_in

BUILD = Path(os.environ.get("HEADRACE_BUILD", ROOT / "build")).resolve()
PAGE = "docs/install.md"

GENOMES = " ".join(f"'{ROOT}/examples/seq/mt_{name}.fa'" for name in ("human", "orang"))
GENOMES_SCORE = 20288


def setting(name: str) -> str:
    """A value from the CMake cache of the build under test, or nothing."""
    found = re.search(rf"^{name}:\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    return found[1] if found else ""


VERSION = setting("CMAKE_PROJECT_VERSION")
WITH_CUDA = bool(setting("HEADRACE_CUDA_RUNTIME"))
WITH_MPI = (BUILD / "lib/libheadrace-mpi.so").exists() and shutil.which("mpirun") is not None
MPIRUN = "mpirun --allow-run-as-root --oversubscribe --bind-to none -n 2"


def scripts() -> dict[str, str]:
    """The shell blocks of each section of the page, as one script."""
    _, *parts = re.split(r"^## (.*)\n", (ROOT / PAGE).read_text(), flags=re.MULTILINE)
    joined = {
        heading: "".join(block.text for block in blocks_in(PAGE, text) if block.language == "sh")
        for heading, text in zip(parts[::2], parts[1::2], strict=True)
    }
    return {heading: script for heading, script in joined.items() if script}


class Newcomer:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.checkout = home / "headrace-checkout"
        self.environment = self.make_environment()
        self.clone()

    def make_environment(self) -> dict[str, str]:
        """It gives every build the compiler flags of the one under test, so that ccache has its objects."""
        defaults = self.home / "defaults.cmake"
        defaults.write_text(f'set(HEADRACE_WARNINGS_AS_ERRORS "{setting("HEADRACE_WARNINGS_AS_ERRORS")}")\n')
        cache = os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache"))
        environment = {
            **os.environ,
            "CCACHE_BASEDIR": str(self.home),
            "CCACHE_DIR": subprocess.check_output(["ccache", "-k", "cache_dir"], text=True).strip(),
            "CMAKE_GENERATOR": "Ninja",
            "CMAKE_TOOLCHAIN_FILE": str(defaults),
            "CUDAARCHS": setting("CMAKE_CUDA_ARCHITECTURES"),
            "CXX": setting("CMAKE_CXX_COMPILER"),
            "HOME": str(self.home),
            # A version manager's `python3` may depend on the home folder.
            "PATH": f"{self.make_programs()}:{os.environ['PATH']}",
            "PIP_COMPILE": "false",
            "XDG_CACHE_HOME": cache,
            "XDG_CONFIG_HOME": os.environ.get("XDG_CONFIG_HOME", str(Path.home() / ".config")),
        }
        for name in ("LD_LIBRARY_PATH", "LIBRARY_PATH", "PYTHON", "PYTHONPATH"):
            environment.pop(name, None)
        return environment

    def make_programs(self) -> Path:
        folder = self.home / "programs"
        folder.mkdir()
        (folder / "python3").symlink_to(Path(sys.executable).resolve())
        if os.geteuid() == 0:
            (folder / "sudo").symlink_to(shutil.which("env"))
        return folder

    def clone(self) -> None:
        """The working tree as it is, committed or not."""
        listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
            if (ROOT / name).is_file():
                (self.checkout / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(ROOT / name, self.checkout / name)
        self.run(
            "git init -q; git add -A; git -c user.name=test -c user.email=test commit -qm copy", self.checkout
        )

    def attempt(self, script: str, folder: Path | None = None) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["bash", "-euo", "pipefail", "-c", script],
            cwd=folder or self.home,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )

    def run(self, script: str, folder: Path | None = None) -> str:
        result = self.attempt(script, folder)
        assert result.returncode == 0, f"{script}\nended with {result.returncode}:\n{result.stdout[-6000:]}"
        return result.stdout

    def complaint(self, script: str, folder: Path | None = None) -> str:
        """The output of a script that must fail, on one line, since CMake wraps its messages."""
        result = self.attempt(script, folder)
        assert result.returncode != 0, f"{script}\nsucceeded:\n{result.stdout[-6000:]}"
        return " ".join(result.stdout.split())

    def follow(self, heading: str, prelude: str = "") -> str:
        return self.run(f"{prelude}\n{scripts()[heading]}", self.checkout)
