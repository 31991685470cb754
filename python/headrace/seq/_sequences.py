"""The many forms in which people hold sequences, turned into the parts that the native half takes."""

from __future__ import annotations

import errno
import io
import os
import sys
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Protocol, SupportsBytes, TypeAlias

from headrace._errors import InputError, warn
from headrace._files import exists, readable_file, refuse_pipe_named_twice


class SeqRecordLike(Protocol):
    """Biopython's `SeqRecord`."""

    @property
    def id(self) -> str | None: ...
    @property
    def seq(self) -> Any: ...


Alphabet: TypeAlias = Literal["auto", "dna", "rna", "protein"]
Preset: TypeAlias = Literal["blastn", "blastp", "emboss", "edit"]
Letters: TypeAlias = str | bytes | bytearray | SupportsBytes | SeqRecordLike
OneInput: TypeAlias = Letters | os.PathLike[str]
ManyInputs: TypeAlias = Mapping[Any, Letters] | Iterable[OneInput | tuple[str, Letters]]

_Text: TypeAlias = str | bytes
# Letters, names and descriptions. The last two may be left empty.
_Records: TypeAlias = tuple[tuple[_Text, ...], tuple[_Text, ...], tuple[_Text, ...]]
Part: TypeAlias = bytes | _Records

_LONGEST_PATH = 4096
# Looking for a file of each name would take longer than aligning a long list.
_ITEMS_LOOKED_UP = 100
_LONGEST_BARE_NAME = 32
_PLAIN_TYPES = (str, bytes, os.PathLike, bytearray, memoryview)


def is_one(value: object) -> bool:
    """Whether it is one sequence or one file, and not a collection."""
    return isinstance(value, _PLAIN_TYPES) or _is_seq(value) or _is_seq_record(value)


def parts_of(value: object, role: str, *, named_by_letters: bool = False) -> list[Part]:
    """`role` is the argument's name, and that of a lone sequence that has none."""
    if isinstance(value, str):
        file = _file_named(value, role)
        return [file or ((value,), (value if named_by_letters else role,), ())]
    if is_one(value):
        return _gather([(None, value)], role, named_by_letters, lone_name=role)
    if isinstance(value, io.IOBase) or not isinstance(value, Iterable):
        raise TypeError(f"{role} must be letters, a path or a collection of those, not {_type_name(value)}")
    if hasattr(value, "items"):
        return _gather(((str(name), item) for name, item in value.items()), role, named_by_letters)
    items = tuple(value)
    if set(map(type, items)) == {str} and not any(
        _file_named(item, role) for item in items[:_ITEMS_LOOKED_UP]
    ):
        return [(items, items if named_by_letters else (), ())]
    return _gather(map(_name_and_item, items), role, named_by_letters)


def parts_of_two(first: object, second: object, roles: tuple[str, str]) -> tuple[list[Part], list[Part]]:
    first_parts = parts_of(first, roles[0])
    # An iterator that is given twice would be empty the second time.
    second_parts = first_parts if second is first and not is_one(first) else parts_of(second, roles[1])
    if files := [part for part in first_parts + second_parts if isinstance(part, bytes)]:
        refuse_pipe_named_twice(files)
    return first_parts, second_parts


def warn_of_bare_name(value: object, role: str) -> None:
    """For what is searched: "swissprot" is letters too, but hardly meant so."""
    if not isinstance(value, str) or len(value) > _LONGEST_BARE_NAME:
        return
    if value.isalpha() and not value.isupper() and value.upper().strip("ACGTUN"):
        message = f"{role}: there is no file {value!r}, so these letters are searched"
        warn([f"{message}. If that is meant, write them in upper case"])


def _gather(
    items: Iterable[tuple[str | None, object]],
    role: str,
    named_by_letters: bool,
    lone_name: str | None = None,
) -> list[Part]:
    parts: list[Part] = []
    rows: list[tuple[_Text, _Text, _Text]] = []
    for index, (name, item) in enumerate(items):
        file = _file_of(item, role, look_up=index < _ITEMS_LOOKED_UP) if name is None else None
        if file:
            parts += [*_as_parts(rows), file]
            rows = []
            continue
        own_name, description = _header_of(item)
        letters = _letters_of(item, role)
        default_name = letters if named_by_letters else lone_name or str(index)
        rows.append((letters, name or own_name or default_name, description))
    return parts + _as_parts(rows)


def _as_parts(rows: list[tuple[_Text, _Text, _Text]]) -> list[Part]:
    if not rows:
        return []
    letters, names, descriptions = zip(*rows, strict=True)
    return [(letters, names, descriptions)]


def _name_and_item(item: object) -> tuple[str | None, object]:
    return (str(item[0]), item[1]) if isinstance(item, tuple) and len(item) == 2 else (None, item)


def _file_of(item: object, role: str, *, look_up: bool) -> bytes | None:
    if isinstance(item, os.PathLike):
        return readable_file(item)
    return _file_named(item, role) if isinstance(item, str) and (look_up or not item.isalpha()) else None


def _file_named(text: str, role: str) -> bytes | None:
    if len(text) > _LONGEST_PATH:
        return None
    if exists(text):
        if text.isascii() and text.isalpha():
            raise InputError(
                f"{role}: {text!r} could be letters or the file of that name: "
                f"write {'./' + text!r} for the file, or {text.encode()!r} for the letters"
            )
        return readable_file(text)
    if text.isalpha() or not ("." in text or "/" in text) or "\n" in text:
        return None
    try:
        return readable_file(text)
    except OSError as error:
        if error.errno not in (errno.ENOENT, errno.ENAMETOOLONG):
            raise
        message = f"{role} has a dot or a slash, so it is not letters, and there is no such file"
        raise FileNotFoundError(errno.ENOENT, message, text) from None


def _letters_of(item: Any, role: str) -> _Text:
    letters = item.seq if _is_seq_record(item) else item
    if isinstance(letters, str | bytes):
        return letters
    if isinstance(letters, bytearray | memoryview) or _is_seq(letters):
        return bytes(letters)
    raise TypeError(f"{role}: a sequence must be str, bytes, Seq or SeqRecord, not {_type_name(letters)}")


def _header_of(item: Any) -> tuple[str | None, str]:
    if not _is_seq_record(item) or item.id in (None, "<unknown id>"):
        return None, ""
    name = str(item.id)
    # Biopython's readers leave the name at the start of the description.
    first_word, _, rest = item.description.partition(" ")
    description = rest if first_word == name else item.description
    return name, "" if description == "<unknown description>" else description


# Whoever has Biopython's objects has imported their modules.
def _is_seq(value: object) -> bool:
    module = sys.modules.get("Bio.Seq")
    return module is not None and isinstance(value, (module.Seq, module.MutableSeq))


def _is_seq_record(value: object) -> bool:
    module = sys.modules.get("Bio.SeqRecord")
    return module is not None and isinstance(value, module.SeqRecord)


def _type_name(value: object) -> str:
    return "an open file: give its path" if isinstance(value, io.IOBase) else type(value).__name__
