from __future__ import annotations

import contextlib
import io
import os
from collections.abc import Iterable, Iterator
from typing import Any, Literal, cast

from headrace import _native
from headrace._errors import warn
from headrace._files import Path, readable_file
from headrace._table import Table, table_of


def grep(
    patterns: str | bytes | os.PathLike[str] | Iterable[str | bytes | os.PathLike[str]],
    files: Path | Iterable[Path] | bytes,
    *,
    errors: int = 0,
    ignore_case: bool = False,
    word_regexp: bool = False,
    line_regexp: bool = False,
    invert_match: bool = False,
    only_matching: bool = False,
    count: bool = False,
    files_with_matches: bool = False,
    algorithm: Literal["auto", "wu-manber", "filter"] = "auto",
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Table:
    r"""Select the lines of any text that hold one of many fixed strings, exactly or with errors.

    Parameters
    ----------
    patterns
        One or many. A `str` or `bytes` is always a pattern. A `pathlib.Path` is a file with one on each line.
    files
        One path or many, searched as raw bytes after decompression. `bytes` is the text itself.
    errors
        Allow so many inserted, deleted or replaced bytes.
    ignore_case
        Of ASCII letters.
    word_regexp, line_regexp
        No letter, digit or "_" may touch a match; or it must be the whole line.
    invert_match
        Select the lines without a match.
    only_matching
        Give a row for each match, and not for each line. Not with `errors`.
    count
        Give the columns file and count: how many lines of each file are selected.
    files_with_matches
        Give only the column file: those with a selected line.
    algorithm
        Forces a method, without errors. All give the same result.
    device, threads, max_memory
        See `help(headrace)`. Every device gives the same result.

    Returns
    -------
    Table
        The columns file, line_number (from 1), byte_offset (from 0) and text. A byte that is not UTF-8 is
        written as an escape, such as \xff.

    Examples
    --------
    >>> from headrace.seq import grep
    >>> grep("kinase", b"a protease\na kinase\na kinnase\n", errors=1)
    file     line_number  byte_offset  text
    (bytes)            2           11  a kinase
    (bytes)            3           20  a kinnase
    [2 rows]
    """
    keywords = locals()
    given = _items_of(patterns, "patterns", (str, bytes, os.PathLike))
    literals = [pattern for pattern in given if isinstance(pattern, str | bytes)]
    pattern_files = [readable_file(pattern) for pattern in given if not isinstance(pattern, str | bytes)]
    with _paths_of(files) as paths:
        result = _native.seq.grep(literals, pattern_files, paths, keywords)
    warn(result.warnings())
    table = table_of(result)
    if isinstance(files, bytes):
        table["file"][:] = "(bytes)"
    return table


def _items_of(value: object, role: str, types: tuple[type, ...]) -> list[Any]:
    is_one = isinstance(value, str | bytes | io.IOBase) or not isinstance(value, Iterable)
    items = [value] if is_one else list(cast("Iterable[object]", value))
    for item in items:
        if not isinstance(item, types):
            wanted = " or ".join(each.__name__ for each in types)
            raise TypeError(f"{role}: each must be {wanted}, not {type(item).__name__}")
    return items


@contextlib.contextmanager
def _paths_of(files: object) -> Iterator[list[bytes]]:
    if not isinstance(files, bytes):
        yield [readable_file(file) for file in _items_of(files, "files", (str, os.PathLike))]
        return
    import tempfile

    with tempfile.NamedTemporaryFile() as file:
        file.write(files)
        file.flush()
        yield [os.fsencode(file.name)]
