"""Runs the examples of the pages and of the help texts. README.md has the rules."""

import re
from functools import cache

import pytest
from pages import all_pages
from programs import output_of, run_shell
from reader import Reader, UnmetNeedError

PAGES = all_pages()


def help_examples():
    overview = output_of(["headrace", "--help"])
    commands = re.findall(r"^  (\w+(?: \w+)*)(?:  |$)", overview.split("\n\n")[1], re.MULTILINE)
    assert "devices" in commands
    texts = [overview, *(output_of(["headrace", *command.split(), "--help"]) for command in commands)]
    endings = [re.split(r"^Examples?:\n", text, flags=re.MULTILINE)[1] for text in texts]
    return sorted({line.strip() for ending in endings for line in ending.splitlines()})


@pytest.fixture(scope="session")
def reader_of(new_folder):
    return cache(lambda page: Reader(PAGES[page], new_folder()))


@pytest.mark.parametrize("block", [block for blocks in PAGES.values() for block in blocks], ids=str)
def test_block(block, reader_of):
    try:
        reader_of(block.page).check(block)
    except UnmetNeedError as need:
        pytest.skip(f"{block} needs {need}")


@pytest.mark.parametrize("example", help_examples())
def test_help_example(example, new_folder):
    run_shell(example, new_folder())
