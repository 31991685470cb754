"""Goes through a page as a reader would: block after block, in one folder."""

import ast
import doctest
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path

from matching import shows, source_of
from needs import OTHER_STAGES, is_met
from pages import Block
from programs import BUILD, output_of, run_cpp_program, run_shell


class UnmetNeedError(Exception):
    """The block is sound as far as can be told, but cannot be run here."""


def transcript(text: str) -> list[tuple[str, str]]:
    """The commands of a console block, each with what is shown below it."""
    assert text.startswith("$ "), "a console block must start with '$ '"
    return re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE)


def check_syntax(block: Block) -> None:
    if block.language in ("sh", "bash"):
        output_of(["bash", "-n", "-c", block.text])
    elif block.language == "console":
        output_of(["bash", "-n", "-c", "\n".join(command for command, _ in transcript(block.text))])
    elif block.language == "python":
        ast.parse(block.text)
    elif block.language == "pycon":
        ast.parse("".join(example.source for example in doctest.DocTestParser().get_examples(block.text)))
    elif block.language in ("cpp", "cuda", "cmake"):
        assert source_of(block.text), "this is no excerpt of a file that is built"


class Reader:
    def __init__(self, blocks: list[Block], folder: Path) -> None:
        self.blocks = blocks
        self.folder = folder
        self.variables: dict[str, object] = {"__name__": "__main__"}
        self.outcomes: dict[Block, Exception | None] = {}
        # A function, since the program behind an excerpt is run only if the page shows its output.
        self.last_output: Callable[[], str] | None = None

    def check(self, wanted: Block) -> None:
        """Raises what the block raised. Those before it are run first, each only once."""
        for block in self.blocks[len(self.outcomes) : self.blocks.index(wanted) + 1]:
            try:
                self.follow(block)
                self.outcomes[block] = None
            except Exception as error:
                self.outcomes[block] = error
                self.last_output = lambda error=error: throw(error)
        if error := self.outcomes[wanted]:
            raise error

    def follow(self, block: Block) -> None:
        assert block.mark in ("", "needs", "file", "diagram"), f"the mark '{block.mark}' is unknown"
        if block.mark == "file":
            self.save(block)
        elif block.mark == "diagram":
            assert block.language in ("", "text", "mermaid"), "code is no diagram"
        elif OTHER_STAGES.intersection(block.needs) and block.page != "docs/install.md":
            raise AssertionError("CI's stages follow only docs/install.md, so nothing would run this")
        elif unmet := [need for need in block.needs if not is_met(need)]:
            check_syntax(block)
            raise UnmetNeedError(", ".join(unmet))
        else:
            self.run(block)

    def run(self, block: Block) -> None:
        if block.language in ("sh", "bash"):
            self.remember(run_shell(block.text, self.folder))
        elif block.language == "console":
            self.run_console(block)
        elif block.language == "python":
            (self.folder / "example.py").write_text(block.text)
            self.remember(output_of([sys.executable, "example.py"], self.folder))
        elif block.language == "pycon":
            self.run_doctest(block)
        elif block.language in ("cpp", "cuda", "cmake"):
            self.run_source(block)
        else:
            assert block.language in ("", "text", "json"), f"nothing runs the language '{block.language}'"
            assert self.last_output, "no block before this one prints it: see tests/docs/README.md"
            output = self.last_output()
            assert shows(block.text, output, whole=False), f"the block before this one printed:\n{output}"

    def remember(self, output: str) -> None:
        self.last_output = lambda: output

    def save(self, block: Block) -> None:
        later = self.blocks[self.blocks.index(block) + 1 :]
        assert any(block.mark_value in other.text for other in later), "no later block uses this file"
        (self.folder / block.mark_value).write_text(block.text)

    def run_console(self, block: Block) -> None:
        for command, shown in transcript(block.text):
            output = run_shell(command, self.folder)
            assert shows(shown, output, whole=True), f"{command}\nprinted:\n{output}"
            self.remember(output)

    def run_doctest(self, block: Block) -> None:
        test = doctest.DocTestParser().get_doctest(
            block.text, self.variables, str(block), block.page, block.line
        )
        assert test.examples, "a pycon block must have a line that starts with '>>> '"
        runner = doctest.DocTestRunner(
            verbose=False, optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        )
        report: list[str] = []
        former_folder = Path.cwd()
        os.chdir(self.folder)
        try:
            failures = runner.run(test, out=report.append, clear_globs=False).failed
        finally:
            os.chdir(former_folder)
        self.variables = test.globs
        assert not failures, "".join(report)

    def run_source(self, block: Block) -> None:
        if source := source_of(block.text):
            program = BUILD / f"bin/example-{source.parent.name}-{source.stem}"
            self.last_output = lambda: output_of([program], self.folder)
        else:
            is_program = block.language == "cpp" and "int main(" in block.text
            assert is_program, "this is neither a whole C++ program nor an excerpt of a file that is built"
            self.remember(run_cpp_program(block.text, self.folder))


def throw(error: Exception) -> str:
    raise error
