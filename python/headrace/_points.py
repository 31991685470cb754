"""Points from an array or from files."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

from headrace import _native
from headrace._arrays import Array, Operand, cpu_session, take
from headrace._errors import InputError, warn
from headrace._files import Path, readable_file, refuse_pipe_named_twice

PointSource: TypeAlias = Array | Path | Sequence[Path]
Returns: TypeAlias = Literal["all", "first", "last", "single"]

_FOR_FILES = {"x": None, "y": None, "z": None, "classes": None, "returns": "all"}


class Cloud(NamedTuple):
    points: Operand
    crs: dict[str, Any] | None = None
    skipped: int = 0


def take_points(source: Any, keywords: dict[str, Any], dim: int | None, *, skip_empty: bool = False) -> Cloud:
    """A row of doubles for each point."""
    files = [source] if isinstance(source, str | os.PathLike) else source
    if isinstance(files, list | tuple) and files and isinstance(files[0], str | os.PathLike):
        return _read(files, {**keywords, "dim": dim, "skip_empty": skip_empty})
    if hasattr(source, "columns") and any(keywords.get(axis) is not None for axis in "xyz"):
        source = source[[keywords[axis] or axis for axis in "xyz"[: dim or 3]]]
        keywords = keywords | dict.fromkeys("xyz")
    for name, default in _FOR_FILES.items():
        if name in keywords and not (keywords[name] is default or keywords[name] == "all"):
            raise InputError(
                f"{name} is for points in files: choose an array's columns and rows by indexing it"
            )
    points = take(source, "points")
    points.check_dimensions(2)
    if dim == 2 and points.shape[1] == 3:
        points = take(points.array[:, :2], "points")
    if points.shape[1] not in {2, 3} or dim not in {None, points.shape[1]}:
        raise InputError(f"points has shape {points.shape}, and must have {dim or '2 or 3'} columns")
    points = points.reals(2, "float64")
    return _without_empty(points) if skip_empty and hasattr(points.array, "any") else Cloud(points)


def _without_empty(points: Operand) -> Cloud:
    is_empty = points.array != points.array
    if not is_empty.any():
        return Cloud(points)
    kept = take(points.array[~is_empty.any(1)], "points").dense("float64")
    skipped = points.shape[0] - kept.shape[0]
    warn([f"points skipped for an empty value: {skipped}"])
    return Cloud(kept, None, skipped)


def _read(files: Sequence[Path], keywords: dict[str, Any]) -> Cloud:
    paths = [readable_file(file) for file in files]
    refuse_pipe_named_twice(paths)
    classes = keywords["classes"]
    keywords["classes"] = () if classes is None else classes if hasattr(classes, "__len__") else [classes]
    points, crs, skipped, notes = _native.read_points(cpu_session(), paths, keywords)
    warn(notes)
    return Cloud(take(points, "points"), crs, skipped)
