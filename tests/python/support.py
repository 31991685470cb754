import functools
import os
import random
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import headrace

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples" / "seq"
HUMAN, ORANG = EXAMPLES / "mt_human.fa", EXAMPLES / "mt_orang.fa"
QUERY, PROTEINS = EXAMPLES / "query.faa", EXAMPLES / "proteins.faa"


@functools.cache
def problem_with_gpu():
    found = headrace.devices()
    return None if found.has_gpu else found.problem or found.gpus[0].problem


def command(*words):
    """What `headrace` prints: that of the build in HEADRACE_BUILD, or else the one on the path."""
    build = os.environ.get("HEADRACE_BUILD")
    program = Path(build, "bin", "headrace") if build else shutil.which("headrace")
    done = subprocess.run([program, *map(str, words)], capture_output=True, text=True, timeout=60)
    assert done.returncode in (0, 1), done.stderr
    return done.stdout


def flags_for(keywords):
    return [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name, value in keywords.items()
    ]


def run_python(code, *arguments):
    """What a new interpreter prints. It must end well, and say nothing else."""
    words = [
        sys.executable,
        "-W",
        "ignore::DeprecationWarning",
        "-c",
        textwrap.dedent(code),
        *map(str, arguments),
    ]
    done = subprocess.run(words, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def bases(length, seed=0):
    return random.Random(seed).randbytes(length).translate(b"ACGT" * 64).decode()


def write_fasta(path, records):
    path.write_text("".join(f">{name}\n{letters}\n" for name, letters in records.items()))
    return path
