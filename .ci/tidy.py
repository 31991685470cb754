"""Runs clang-tidy on source files, and skips each that has passed with the same content before.

A file's key in the cache covers its flags, its text, the text of the project's headers that it reaches,
the .clang-tidy files above those, and clang-tidy's version. It holds no path of the checkout, so that
checkouts share the cache.
"""

import argparse
import hashlib
import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CLANG_TIDY = "clang-tidy-22"
ROOT = Path(__file__).resolve().parent.parent
INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)

# For a file that the build does not list, such as a fuzz target.
DEFAULT_FLAGS = [f"-I{ROOT / folder}" for folder in ("include", "src", "tests", "cli")]
EMULATOR_FLAGS = [f"-I{ROOT / 'tests/support/emulator/include'}", "-include", "cuda_runtime.h"]


def read_commands(build: Path) -> dict[Path, list[str]]:
    """The first compiler command of each source file."""
    commands = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        commands.setdefault(Path(entry["file"]).resolve(), shlex.split(entry["command"]))
    return commands


def preprocessor_flags(command: list[str]) -> list[str]:
    """What Clang can take from a command for g++ or nvcc. NDEBUG goes, so that assertions are checked too."""
    flags = []
    words = iter(command)
    for word in words:
        if word == "-isystem":
            flags += [word, next(words)]
        elif word.startswith("-isystem="):
            flags += word.split("=", 1)
        elif word.startswith(("-I", "-D")) and word != "-DNDEBUG":
            flags.append(word)
    return flags


def cuda_flags(nvcc: str) -> list[str]:
    """The host's pass parses kernels too, and needs no code for any GPU."""
    toolkit = Path(nvcc).resolve().parent.parent
    return [
        "-xcuda",
        "--cuda-host-only",
        "-nocudalib",
        f"--cuda-path={toolkit}",
        f"-isystem{toolkit / 'include/cccl'}",
        "-Wno-unknown-cuda-version",
        # Only nvcc defines it.
        "-D__CUDA_ARCH_LIST__=900",
    ]


def flags_for(source: Path, command: list[str] | None) -> list[str]:
    flags = ["-std=c++20", *(preprocessor_flags(command) if command else DEFAULT_FLAGS)]
    if source.suffix != ".cu":
        return flags
    return flags + (cuda_flags(command[0]) if command else ["-xc++", "-DHEADRACE_WITH_CUDA", *EMULATOR_FLAGS])


def inputs_of(source: Path, flags: list[str]) -> list[Path]:
    """The project's files that can change the verdict. Conditions are ignored, which only adds files."""
    folders = [Path(flag[2:]) for flag in flags if flag.startswith("-I")]
    found = set()
    pending = [source]
    while pending:
        file = pending.pop().resolve()
        if file in found or not file.is_relative_to(ROOT) or not file.is_file():
            continue
        found.add(file)
        pending += [folder / ".clang-tidy" for folder in file.parents]
        for name in INCLUDE.findall(file.read_bytes()):
            pending += [folder / name.decode() for folder in (file.parent, *folders)]
    return sorted(found)


def cache_key(source: Path, flags: list[str], version: str) -> str:
    inputs = [(str(file), hashlib.sha256(file.read_bytes()).hexdigest()) for file in inputs_of(source, flags)]
    description = json.dumps([version, str(source), flags, inputs]).replace(str(ROOT), "")
    return hashlib.sha256(description.encode()).hexdigest()


def passes(source: Path, flags: list[str], stamp: Path) -> bool:
    command = [CLANG_TIDY, "--quiet", str(source), "--", *flags]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if result.returncode != 0:
        print(result.stdout, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help="the folder of compile_commands.json")
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("sources", type=Path, nargs="+")
    arguments = parser.parse_args()

    arguments.cache.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([CLANG_TIDY, "--version"], text=True)
    commands = read_commands(arguments.build)
    work = []
    for source in map(Path.resolve, arguments.sources):
        flags = flags_for(source, commands.get(source))
        stamp = arguments.cache / cache_key(source, flags, version)
        if not stamp.exists():
            work.append((source, flags, stamp))

    with ThreadPoolExecutor(arguments.jobs) as pool:
        failures = list(pool.map(lambda job: passes(*job), work)).count(False)
    unchanged = len(arguments.sources) - len(work)
    print(f"clang-tidy: {len(work)} files checked, {failures} with findings, {unchanged} unchanged")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
