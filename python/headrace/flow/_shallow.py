from __future__ import annotations

import numbers
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from headrace import _native
from headrace._arrays import Call
from headrace._errors import InputError
from headrace._files import Path, readable_file
from headrace._run import Run, finished, with_paths
from headrace._table import Table
from headrace.flow._common import Precision
from headrace.terrain._raster import Raster, RasterSource, as_raster, made, storage

Side: TypeAlias = str | tuple[str, float, float]
Edges: TypeAlias = Literal["wall", "free"] | Mapping[Side, Literal["wall", "free"]]
Series: TypeAlias = float | Path | ArrayLike

_NO_SERIES: dict[str, Any] = {"path": None, "times": (), "values": ()}


@dataclass(frozen=True, repr=False, eq=False)
class _Shallow(Run):
    volume_initial: float
    volume_final: float
    inflow: float
    outflow: float
    balance_error: float
    max_speed: float
    peak_speed: Raster
    arrival: Raster
    u: Raster
    v: Raster
    gauges: Table
    balance: Table


@dataclass(frozen=True, repr=False, eq=False)
class Flood(_Shallow):
    """The command's figures and rasters. `depth`, `u` and `v` are those at the end."""

    __module__ = "headrace.flow"

    max_depth: float
    rain: float
    infiltration: float
    peak_depth: Raster
    depth: Raster


@dataclass(frozen=True, repr=False, eq=False)
class Debris(_Shallow):
    """The command's figures and rasters."""

    __module__ = "headrace.flow"

    max_thickness: float
    max_pressure: float
    area: float
    entrained: float
    stopped: bool
    peak_thickness: Raster
    peak_pressure: Raster
    deposit: Raster


def _series(given: Any) -> dict[str, Any]:
    if isinstance(given, str | os.PathLike):
        return _NO_SERIES | {"path": readable_file(given)}
    rows = np.array([[0, given]] if isinstance(given, numbers.Real) else given, float)
    if rows.ndim != 2 or rows.shape[1] != 2:
        raise InputError(
            f"a series is a number, a file, or rows of a time and a value, and this has shape {rows.shape}"
        )
    return _NO_SERIES | {"times": rows[:, 0].tolist(), "values": rows[:, 1].tolist()}


def _opening(side: Any, kind: str, series: dict[str, Any] = _NO_SERIES) -> dict[str, Any]:
    name, *span = (side,) if isinstance(side, str) else side
    return series | {"side": name, "edge": kind, "span": span or None}


def _prepare(given: dict[str, Any], *rasters: str) -> tuple[Call, dict[str, Any]]:
    """Each of the rasters may also be a number, or nothing."""
    keywords = with_paths(given)
    call = Call(keywords)
    for name in ("dem", *rasters):
        if name == "dem" or not isinstance(given[name], numbers.Real | bytes | None):
            raster = as_raster(given[name])
            cells = raster._reals().dense("float64")
            if cells.gpu is not None:
                raise InputError(f"{name} is on a GPU, and must be on the host")
            keywords[name] = (call.read(cells), raster._place)
    edges = given["edges"] or {}
    sides = dict.fromkeys(("west", "east", "north", "south"), edges) if isinstance(edges, str) else edges
    keywords["openings"] = [_opening(side, kind) for side, kind in sides.items()]
    keywords["gauges"] = [(str(name), float(x), float(y)) for name, (x, y) in (given["gauges"] or {}).items()]
    return call, keywords


def _members(figures: dict[str, Any], keywords: dict[str, Any]) -> dict[str, Any]:
    place = keywords["dem"][1] | storage("float64", -9999.0)
    return {
        name: made(Raster, value, dict(place), _legend=name) if isinstance(value, np.ndarray) else value
        for name, value in finished(figures, "gauges", "balance").items()
    }


def flood(
    dem: RasterSource,
    until: float,
    *,
    depth: float | RasterSource | None = None,
    level: float | None = None,
    east_velocity: float | RasterSource = 0,
    north_velocity: float | RasterSource = 0,
    manning: float | RasterSource = 0,
    edges: Edges | None = None,
    stages: Mapping[Side, Series] | None = None,
    inflows: Mapping[Side | tuple[float, float], Series] | None = None,
    rain: Series | None = None,
    infiltration: float | RasterSource = 0,
    gauges: Mapping[str, tuple[float, float]] | None = None,
    gauge_every: float | None = None,
    snapshot_every: float | None = None,
    wet_depth: float = 0.001,
    output: Path | None = None,
    resume: bool = False,
    checkpoint_every: float = 600,
    precision: Precision = "double",
    plot: Path | None = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Flood:
    """Solve the shallow-water equations over a terrain, in metres and seconds.

    Parameters
    ----------
    dem
        See `help(headrace.terrain)`. Other rasters must have its cells.
    until
        The end.
    depth, level
        Either gives the water at the start. By default it is dry.
    east_velocity, north_velocity
        That water's, in m/s.
    manning
        Manning's n.
    edges
        "wall" or "free", for all or by side. A side is "west", "east", "north" or "south", or a part of
        one such as `("east", 100, 250)`. With an inflow or rain, this or `stages` must be given.
    stages, inflows
        Levels by side, and discharges by side or by point `(x, y)`. Each is a number, a file, or rows of
        a time and a value.
    rain, infiltration
        In mm/h. The rain may be such a series.
    gauges, gauge_every
        Points by their names, and the time between their records. By default that is every step.
    snapshot_every
        The time between snapshots, and between rows of the balance.
    wet_depth
        Speeds and arrival times count where the water is deeper.
    output, resume, checkpoint_every, precision, plot
        See `help(headrace.flow)`.
    device, threads, max_memory
        See `help(headrace)`.

    Examples
    --------
    >>> from headrace.flow import flood
    >>> pool = flood([[0, 0], [0, 1]], 60, inflows={(0.5, 0.5): 0.01}, edges="wall", manning=0.1)
    >>> pool.depth.values.round(1)
    array([[0.2, 0.2],
           [0.2, 0. ]])
    """
    call, keywords = _prepare(locals(), "depth", "east_velocity", "north_velocity", "manning", "infiltration")
    keywords["openings"] += [_opening(side, "stage", _series(each)) for side, each in (stages or {}).items()]
    keywords["points"] = []
    for place, each in (inflows or {}).items():
        if isinstance(place[0], str):
            keywords["openings"].append(_opening(place, "inflow", _series(each)))
        else:
            keywords["points"].append(_series(each) | {"x": float(place[0]), "y": float(place[1])})
    keywords["rain"] = _NO_SERIES if rain is None else _series(rain)
    return Flood(**_members(_native.flow.flood(call.session, keywords), keywords))


def _polygons_or_cells(given: Any, thickness: float | None) -> Any:
    if isinstance(given, str | os.PathLike) and _native.flow.has_polygons(readable_file(given)):
        return readable_file(given)
    if thickness is None:
        return given
    raster = as_raster(given)
    return made(Raster, np.where(raster.values > 0, float(thickness), raster.values), raster._place)


def debris(
    dem: RasterSource,
    release: RasterSource,
    *,
    thickness: float | None = None,
    friction: Literal["voellmy", "coulomb", "samosat", "obrien"] = "voellmy",
    mu: float | None = None,
    xi: float | None = None,
    density: float | None = None,
    yield_stress: float | None = None,
    viscosity: float | None = None,
    resistance: float | None = None,
    manning: float | None = None,
    rs0: float | None = None,
    kappa: float | None = None,
    roughness: float | None = None,
    samosat_b: float | None = None,
    erodible: float | RasterSource | None = None,
    entrainment: float = 0.01,
    stop_energy: float = 0.001,
    until: float = 3600,
    edges: Edges | None = None,
    gauges: Mapping[str, tuple[float, float]] | None = None,
    gauge_every: float | None = None,
    snapshot_every: float | None = None,
    wet_depth: float = 0.01,
    output: Path | None = None,
    resume: bool = False,
    checkpoint_every: float = 600,
    precision: Precision = "double",
    plot: Path | None = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Debris:
    """Run an avalanche or a debris flow down a terrain until it stops. Thicknesses are normal to the slope.

    Parameters
    ----------
    dem
        See `help(headrace.terrain)`.
    release, thickness
        A raster of thicknesses, or a shapefile or GeoJSON whose polygons have them; and one to use instead.
    friction, mu, xi, density, yield_stress, viscosity, resistance, manning, rs0, kappa, roughness, samosat_b
        The law and its parameters, whose defaults are in docs/flow/debris.md.
    erodible, entrainment
        The thickness that can be taken up, given as the release is or as a number, and how much for
        each metre.
    stop_energy, until
        It ends once the kinetic energy is down to this share of its peak, or at this time.
    edges, gauges, gauge_every, snapshot_every, wet_depth
        As for `flood`.
    output, resume, checkpoint_every, precision, plot
        See `help(headrace.flow)`.
    device, threads, max_memory
        See `help(headrace)`.

    Examples
    --------
    >>> from headrace.flow import debris
    >>> bed = [[max(20 - cell, 0) * 0.6 for cell in range(60)]]
    >>> slab = [[1.0 if 2 < cell < 8 else 0.0 for cell in range(60)]]
    >>> slide = debris(bed, slab, friction="coulomb", mu=0.4, edges="free")
    >>> slide.stopped, slide.max_speed > 1
    (True, True)
    """
    release, erodible = _polygons_or_cells(release, thickness), _polygons_or_cells(erodible, None)
    call, keywords = _prepare(locals(), "release", "erodible")
    return Debris(**_members(_native.flow.debris(call.session, keywords), keywords))
