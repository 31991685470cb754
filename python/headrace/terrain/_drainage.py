from __future__ import annotations

from typing import Literal, TypeAlias

from headrace import _native
from headrace._arrays import Call
from headrace._errors import warn
from headrace.terrain._raster import Raster, RasterSource, as_raster, made, storage

Holes: TypeAlias = Literal["ignore", "outlet"]

_ISLANDS = "on islands within holes; holes='outlet' drains them into the holes"
# The dtype and the nodata value of each.
_LABELS = {"directions": ("uint8", 255), "streams": ("uint8", 255), "basins": ("int32", 0)}


class Filled(Raster):
    """A raster whose depressions are filled. Its file has the type of the input's."""

    __module__ = "headrace.terrain"

    cells_raised: int
    total_raise: float
    largest_raise: float
    device: str
    _keeps_file_type = True
    _theme = "raise"
    _legend = "depth of fill"
    _figures = ("cells_raised", "total_raise")


class Flow(Raster):
    """A raster of accumulation.

    Attributes
    ----------
    outlets, pits, outflow
        How many cells pass nothing on, how many of those have no way out, and what reaches them all.
    directions, streams, basins
        Rasters of integers, if they were asked for.
    """

    __module__ = "headrace.terrain"

    max: float
    sum: float
    outlets: int
    pits: int
    outflow: float
    device: str
    directions: Raster | None = None
    streams: Raster | None = None
    basins: Raster | None = None
    _theme = "flow"
    _figures = ("max", "outlets")


def fill(
    dem: RasterSource,
    *,
    holes: Holes = "ignore",
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Filled:
    """Raise each cell to the lowest level from which it drains, over eight neighbours.

    Parameters
    ----------
    dem
        See `help(headrace.terrain)`.
    holes
        Whether water flows round cells without data that valid cells enclose, or leaves by them.
    device, threads, max_memory
        See `help(headrace)`. Every device gives the same result.

    Examples
    --------
    >>> from headrace.terrain import fill
    >>> filled = fill([[9, 9, 9], [9, 1, 4], [9, 9, 9]])
    >>> filled.values[1], filled.total_raise
    (array([9., 4., 4.]), 3.0)
    """
    keywords = locals()
    given = as_raster(dem)
    heights = given._reals()
    filled = heights.empty(heights.shape, heights.dtype)
    call = Call(keywords, heights)
    figures = _native.terrain.fill(
        call.session, call.read(heights), given._place, call.write(filled), keywords
    )
    if cut_off := figures.pop("cells_cut_off"):
        warn([f"{cut_off} cells are not filled, being {_ISLANDS}"])
    # A raster that the caller has held may no longer fit its file's type.
    place = given._place | (storage(heights.dtype, given.nodata) if given is dem else {})
    return made(Filled, filled.result(), place, _relief=heights.result(), **figures)


def accumulate(
    dem: RasterSource,
    method: Literal["mfd", "d8"] = "mfd",
    *,
    exponent: float = 1.1,
    no_fill: bool = False,
    holes: Holes = "ignore",
    weights: RasterSource | None = None,
    units: Literal["cells", "area", "sca"] = "cells",
    planar: bool = False,
    directions: Literal["esri", "taudem"] | None = None,
    streams: float | None = None,
    basins: bool = False,
    algorithm: Literal["auto", "chains", "indegree", "matrix"] = "auto",
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Flow:
    """The flow through each cell of a raw elevation model, which is filled first. A cell counts itself.

    Parameters
    ----------
    dem
        See `help(headrace.terrain)`.
    method, exponent
        With "d8" all goes down the steepest slope. With "mfd" all lower neighbours share it, by this power of
        the slope.
    no_fill
        Let water end in the depressions.
    holes
        As for `fill`.
    weights
        What falls on each cell. No data counts as 0.
    units
        "sca" is the area over the cell's side.
    planar
        Take degrees for lengths, and do not measure in metres on the ellipsoid.
    directions, streams, basins
        Also give the steepest directions in these codes, the cells with at least this accumulation, and the
        number of each cell's outlet.
    algorithm
        Forces a method.
    device, threads, max_memory
        See `help(headrace)`. Every device gives the same result.

    Examples
    --------
    >>> from headrace.terrain import accumulate
    >>> accumulate([[9, 9, 9], [9, 1, 4], [9, 9, 9]], "d8").values[1]
    array([1., 6., 9.])
    """
    keywords = locals()
    given = as_raster(dem)
    heights = given._reals()
    rain = None if weights is None else as_raster(weights)
    amounts = rain._reals().dense("float64") if rain else None
    wanted = {"directions": directions is not None, "streams": streams is not None, "basins": basins}
    outputs = {name: heights.empty(heights.shape, _LABELS[name][0]) for name in _LABELS if wanted[name]}
    outputs["values"] = heights.empty(heights.shape, "float64")
    call = Call(keywords, heights, amounts)
    figures = _native.terrain.accumulate(
        call.session,
        call.read(heights),
        given._place,
        call.read(amounts) if amounts else None,
        (rain or given)._place,
        {name: call.write(output) for name, output in outputs.items()},
        keywords,
    )
    if figures.pop("looks_like_degrees") and not planar:
        warn(["the raster seems to be in degrees, but no reference system says so: it is taken as planar"])
    if blurred := figures.pop("blurred_weights"):
        warn([f"{blurred} weights are so small beside the total that they keep fewer than four digits"])
    if figures["pits"]:
        cause = "since the depressions are not filled" if no_fill else _ISLANDS
        warn([f"water ends in {figures['pits']} cells that have no way out, {cause}"])
    values = outputs.pop("values").result()
    for name, output in outputs.items():
        labels = given._place | storage(*_LABELS[name])
        figures[name] = made(Raster, output.result(), labels, _relief=heights.result(), _legend=name)
    place = given._place | storage("float64", given.nodata)
    return made(Flow, values, place, _relief=heights.result(), _legend=f"accumulation ({units})", **figures)
