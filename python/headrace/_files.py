"""Paths as the library takes them."""

import errno
import os
import stat
from typing import TypeAlias

from headrace._errors import InputError

Path: TypeAlias = str | os.PathLike[str]


def readable_file(path: Path) -> bytes:
    """Raise the OSError that `open` would, but without opening the file, which may be a pipe."""
    name = os.path.expanduser(path)  # noqa: PTH111 (pathlib would rewrite the name, and is slow to import)
    if stat.S_ISDIR(os.stat(name).st_mode):  # noqa: PTH116
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), name)
    if not os.access(name, os.R_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), name)
    return _encoded(name)


def writable_file(path: Path) -> bytes:
    return _encoded(os.path.expanduser(path))  # noqa: PTH111


def _encoded(name: str) -> bytes:
    # The library would take "-" for standard input or output.
    return b"./-" if name == "-" else os.fsencode(name)


def name_or_file(value: Path | None) -> str | None:
    """For a keyword that takes a built-in name or a file. A path object must not pass for such a name."""
    if not isinstance(value, os.PathLike):
        return value
    name = os.fsdecode(readable_file(value))
    return name if "/" in name else f"./{name}"


def exists(name: str) -> bool:
    try:
        return os.access(name, os.F_OK)
    except ValueError:
        return False


def refuse_pipe_named_twice(files: list[bytes]) -> None:
    seen = set()
    for file in files:
        if file in seen and not os.path.isfile(file):  # noqa: PTH113
            raise InputError(f"{os.fsdecode(file)} is not a regular file, so it cannot be read twice")
        seen.add(file)
