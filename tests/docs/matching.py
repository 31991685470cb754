"""Compares what a page shows with a program's output and the project's sources."""

import json
import re
import textwrap
from functools import cache
from pathlib import Path

from pages import ROOT
from programs import BUILD

ELISION = re.compile(r"^ *(?://|#) \.\.\.\n", re.MULTILINE)


def shows(shown: str, output: str, *, whole: bool) -> bool:
    """Whether the lines shown are the output's, or unless `whole`, a run of them."""

    def tidy(text: str) -> str:
        return "".join(" ".join(line.split()) + "\n" for line in text.strip().splitlines())

    pattern = re.escape(tidy(shown)).replace(re.escape("..."), ".*")
    return re.fullmatch(pattern if whole else f"(.*\n)?{pattern}.*", tidy(output), re.DOTALL) is not None


def is_excerpt(excerpt: str, source: str) -> bool:
    lines = source.splitlines(keepends=True)
    start = 0
    for piece in filter(None, (textwrap.dedent(piece).strip("\n") for piece in ELISION.split(excerpt))):
        length = piece.count("\n") + 1
        for first in range(start, len(lines)):
            if lines[first].strip() == piece.partition("\n")[0].strip() and (
                textwrap.dedent("".join(lines[first : first + length])).rstrip("\n") == piece
            ):
                start = first + length
                break
        else:
            return False
    return start > 0


@cache
def built_files() -> list[Path]:
    """The examples, their projects and the public headers, and then whatever else this build compiles."""
    projects = sorted(ROOT.glob("examples/**/CMakeLists.txt"))
    examples = [
        path
        for project in projects
        for word in re.findall(r"[\w./-]+\.(?:cpp|cu|cuh|hpp)\b", project.read_text())
        if (path := project.parent / word).is_file()
    ]
    headers = sorted(path for path in ROOT.glob("include/**/*") if path.is_file())
    commands = BUILD / "compile_commands.json"
    compiled = (
        [Path(entry["file"]) for entry in json.loads(commands.read_text())] if commands.exists() else []
    )
    return [*examples, *projects, *headers, *(path for path in compiled if not path.is_relative_to(BUILD))]


def source_of(excerpt: str) -> Path | None:
    return next((path for path in built_files() if is_excerpt(excerpt, path.read_text())), None)
