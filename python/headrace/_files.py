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
    # The library would take "-" for standard input.
    return b"./-" if name == "-" else os.fsencode(name)


def is_file(name: str | bytes) -> bool:
    """Whether there is something of that name, and it is no directory."""
    try:
        return os.access(name, os.F_OK) and not os.path.isdir(name)  # noqa: PTH112
    except ValueError:
        return False


def refuse_pipe_named_twice(files: list[bytes]) -> None:
    seen = set()
    for file in files:
        if file in seen and not os.path.isfile(file):  # noqa: PTH113
            raise InputError(f"{os.fsdecode(file)} is not a regular file, so it cannot be read twice")
        seen.add(file)
