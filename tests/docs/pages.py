"""Finds the fenced blocks of the Markdown pages, and the comments that mark them."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

OPENING = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)")
MARK = re.compile(r"\s*<!--\s*(\w+):?\s*(.*?)\s*-->\s*")


@dataclass(frozen=True)
class Block:
    page: str
    line: int
    language: str
    text: str
    mark: str = ""
    mark_value: str = ""

    def __str__(self) -> str:
        return f"{self.page}:{self.line}"

    @property
    def needs(self) -> list[str]:
        return self.mark_value.replace(",", " ").lower().split() if self.mark == "needs" else []


def blocks_in(page: str, markdown: str) -> list[Block]:
    blocks = []
    lines = enumerate(markdown.splitlines(keepends=True), start=1)
    mark = None
    for number, line in lines:
        if opening := OPENING.match(line):
            body = []
            for _, inner in lines:
                if inner.strip().startswith(opening[1]):
                    break
                body.append(inner)
            else:
                raise ValueError(f"{page}:{number}: the block is never closed")
            text = textwrap.dedent("".join(body))
            blocks.append(Block(page, number, opening[2], text, *(mark.groups() if mark else ())))
        if line.strip():
            mark = MARK.fullmatch(line)
    return blocks


def all_pages() -> dict[str, list[Block]]:
    paths = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/**/*.md")]
    names = sorted(str(path.relative_to(ROOT)) for path in paths)
    return {name: blocks_in(name, (ROOT / name).read_text()) for name in names}
