"""Presses Tab in real shells, through a pseudo-terminal, and looks at the words that are then on the line."""

import os
import pty
import re
import select
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BIN = Path(os.environ.get("HEADRACE_BUILD", ROOT / "build")).resolve() / "bin"
PATIENCE_SECONDS = 120
START, LEFT, END = "\x01", "\x02", "\x05"  # The keys that move the cursor.

ZSH_START = "bindkey -e; autoload -U compinit; {} compinit -u -D; {}"
SET_UPS = {
    "bash": (["bash", "--norc", "--noprofile"], "source <(headrace completion bash)"),
    "zsh": (["zsh", "-f"], ZSH_START.format("", "source <(headrace completion zsh)")),
    "zsh-fpath": (["zsh", "-f"], ZSH_START.format("fpath=(~/.functions $fpath);", "")),
}


class Terminal:
    def __init__(self, command, folder):
        environment = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}", "HOME": str(folder)}
        environment |= {"TERM": "dumb", "COLUMNS": "200", "LINES": "100", "INPUTRC": os.devnull}
        self.process, self.descriptor = pty.fork()
        if self.process == 0:
            os.chdir(folder)
            os.execvpe(command[0], command, environment)
        self.lines = 0
        self.wait_for(r"[#$%] ")

    def wait_for(self, pattern):
        screen = ""
        while not re.search(pattern, screen):
            assert select.select([self.descriptor], [], [], PATIENCE_SECONDS)[0], screen
            screen += os.read(self.descriptor, 1 << 16).decode()
        return screen

    def enter(self, keys):
        """Returns the screen once the next prompt is up: a Tab before that would miss the line editor."""
        self.lines += 1
        os.write(self.descriptor, f"{keys}{END}; PS1=ready''-{self.lines}:\n".encode())
        return self.wait_for(f"ready-{self.lines}:")

    def words_after(self, keys):
        # The brace is spelt in octal, so that the echo of the line itself has none.
        return re.findall(r"\{(.*?)\}", self.enter(f"{keys}{START}printf '\\173%s}}' "))[1:]

    def close(self):
        os.kill(self.process, signal.SIGKILL)
        os.waitpid(self.process, 0)
        os.close(self.descriptor)


@pytest.fixture(scope="module", params=SET_UPS)
def terminal(request, tmp_path_factory):
    command, set_up = SET_UPS[request.param]
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    folder = tmp_path_factory.mktemp("home")
    for name in ("my reads.fq", "genome.fa", "scores.mat", "data/inner.fa", ".functions/_headrace"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).touch()
    subprocess.run([BIN / "headrace", "completion", "zsh", "-o", folder / ".functions/_headrace"], check=True)
    shell = Terminal(command, folder)
    shell.enter(set_up)
    shell.name, shell.folder = command[0], folder
    yield shell
    shell.close()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("dev\t", ["devices"]),
        ("s\tal\tx", ["seq", "align", "x"]),
        ("--v\t", ["--version"]),
        ("completion z\t", ["completion", "zsh"]),
        ("seq align --score-\t", ["seq", "align", "--score-only"]),
        ("seq align --mode g\t", ["seq", "align", "--mode", "global"]),
        ("seq align --mode=se\t", ["seq", "align", "--mode=semiglobal"]),
        ("seq align --mode 'ov\t", ["seq", "align", "--mode", "overlap"]),
        ("seq align --free-ends=none,query-s\t", ["seq", "align", "--free-ends=none,query-start"]),
        (
            "seq align --query-region a:1-2 --strand b\t",
            ["seq", "align", "--query-region", "a:1-2", "--strand", "both"],
        ),
        ("seq align --matrix NU\t", ["seq", "align", "--matrix", "NUC.4.4"]),
        ("seq align --matrix sc\t", ["seq", "align", "--matrix", "scores.mat"]),
        ("seq align --strand ge\t", ["seq", "align", "--strand", "ge"]),
        ("seq align my\tda\t\t", ["seq", "align", "my reads.fq", "data/inner.fa"]),
        ("seq align my\\ r\t", ["seq", "align", "my reads.fq"]),
        ('seq align "my r\t', ["seq", "align", "my reads.fq"]),
        ("seq find --pattern-file=my\t", ["seq", "find", "--pattern-file=my reads.fq"]),
        ("seq grep -nf ge\t", ["seq", "grep", "-nf", "genome.fa"]),
        ("seq grep -- --cou\t", ["seq", "grep", "--", "--cou"]),
        ("devices < ge\t", ["devices"]),
        (f"seq align --mode g x{LEFT}{LEFT}\t", ["seq", "align", "--mode", "global", "x"]),
        ("nothing ge\t", ["nothing", "ge"]),
    ],
)
def test_tab_completes(terminal, keys, words):
    assert terminal.words_after(f"headrace {keys}") == words


def test_a_tilde_is_understood(terminal):
    assert terminal.words_after("headrace seq align ~/my\t")[-1] == f"{terminal.folder}/my reads.fq"


@pytest.mark.parametrize("line", ["seq find --report ", "seq find --report="])
def test_all_choices_are_listed(terminal, line):
    screen = terminal.enter(f"headrace {line}\t\t{START}: ")
    assert all(choice in screen for choice in ("all", "best", "minima"))
    assert "genome.fa" not in screen


def test_zsh_describes_flags(terminal):
    screen = terminal.enter(f"headrace seq find --h\t\t{START}: ")
    assert "--hamming" in screen
    assert ("Allow only replaced letters" in screen) == (terminal.name == "zsh")
