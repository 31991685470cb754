from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from headrace import _native
from headrace._arrays import Call
from headrace._files import Path, readable_file
from headrace._run import Run, finished, with_paths
from headrace._table import Table
from headrace.flow._common import Precision

Case: TypeAlias = Path | Mapping[str, Any]


class Load(NamedTuple):
    """The force on an obstacle at the end. The rest are None unless the case has what they need."""

    name: str
    force: tuple[float, ...]
    drag: float | None
    lift: float | None
    max_drag: float | None
    max_lift: float | None
    strouhal: float | None


@dataclass(frozen=True, repr=False, eq=False)
class Flow(Run):
    """Fields at the centres of the cells, with x as the last axis. A velocity has its components first."""

    __module__ = "headrace.flow"

    velocity: NDArray[np.float64]
    pressure: NDArray[np.float64]
    mean_velocity: NDArray[np.float64] | None
    mean_pressure: NDArray[np.float64] | None
    solid: NDArray[np.bool_]
    history: Table
    samples: Table
    obstacles: list[Load]
    max_speed: float
    divergence: float | None
    relaxation_time: float | None
    mach: float | None


def _settings(key: str, value: Any) -> Iterator[str]:
    """JSON's numbers, lists and strings are TOML's too."""
    if isinstance(value, list | tuple) and value and all(isinstance(each, Mapping) for each in value):
        value = dict(enumerate(value, 1))
    if isinstance(value, Mapping):
        for name, part in value.items():
            yield from _settings(f"{key}.{name}" if key else str(name), part)
    else:
        plain = json.dumps(
            value,
            ensure_ascii=False,
            default=lambda each: os.fspath(each) if isinstance(each, os.PathLike) else each.tolist(),
        )
        yield f"{key}={plain}"


def _solve(is_lbm: bool, given: dict[str, Any]) -> Flow:
    case, sample = given["case"], given["sample"]
    is_file = not isinstance(case, Mapping)
    keywords = with_paths(given) | {"case": readable_file(case) if is_file else None}
    settings = [*_settings("", {} if is_file else case), *_settings("", given["settings"] or {})]
    points = [] if sample is None else np.atleast_2d(np.asarray(sample, float)).tolist()
    figures = finished(
        _native.flow.run_case(Call(keywords).session, is_lbm, settings, points, keywords),
        "history",
        "samples",
    )
    shape = figures.pop("shape")
    for prefix, (*velocity, pressure) in (("", figures.pop("fields")), ("mean_", figures.pop("means"))):
        figures[f"{prefix}velocity"] = np.reshape(velocity, (-1, *shape)) if velocity else None
        figures[f"{prefix}pressure"] = pressure.reshape(shape) if velocity else None
    figures["solid"] = figures["solid"].view(bool).reshape(shape)
    figures["obstacles"] = [Load(**each) for each in figures["obstacles"]]
    return Flow(**figures)


def lbm(
    case: Case,
    settings: Mapping[str, Any] | None = None,
    *,
    sample: ArrayLike | None = None,
    output: Path | None = None,
    resume: bool = False,
    checkpoint_every: float = 600,
    precision: Precision = "single",
    plot: Path | None = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Flow:
    """Solve an incompressible flow by the lattice Boltzmann method.

    Parameters
    ----------
    case
        A TOML file, or a dict with its keys: see docs/flow/cases.md.
    settings
        Keys to replace, such as `{"grid.cells": [64, 64]}`.
    sample
        A row of coordinates for each point at which the last fields are wanted.
    output, resume, checkpoint_every, precision, plot
        See `help(headrace.flow)`.
    device, threads, max_memory
        See `help(headrace)`.

    Examples
    --------
    >>> from headrace.flow import lbm
    >>> case = {"domain.size": [1, 1], "grid.cells": [16, 16], "fluid.viscosity": 0.1, "time.end": 5}
    >>> lbm(case, {"boundary.top.velocity": [1, 0]}, sample=[0.5, 0.5]).samples.u.round(1)
    array([-0.2])
    """
    return _solve(True, locals())


def incompressible(
    case: Case,
    settings: Mapping[str, Any] | None = None,
    *,
    sample: ArrayLike | None = None,
    output: Path | None = None,
    resume: bool = False,
    checkpoint_every: float = 600,
    precision: Precision = "double",
    plot: Path | None = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Flow:
    """Solve an incompressible flow by the projection method. It takes the arguments of `lbm`.

    Examples
    --------
    >>> from headrace.flow import incompressible
    >>> case = {"domain.size": [2, 1], "grid.cells": [8, 16], "fluid.viscosity": 0.1, "time.end": 1}
    >>> flow = incompressible(case, {"boundary.top.velocity": [1, 0]})
    >>> flow.velocity.shape, flow.divergence < 1e-12
    ((2, 16, 8), True)
    """
    return _solve(False, locals())
