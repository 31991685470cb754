from __future__ import annotations

from collections.abc import Sequence

from headrace import _native
from headrace._arrays import Call
from headrace._errors import warn
from headrace._points import PointSource, Returns, take_points
from headrace.terrain._raster import Raster, made


class Grid(Raster):
    """A raster made from points. `skipped` counts those that had an empty value or a NaN."""

    __module__ = "headrace.terrain"

    min: float
    max: float
    mean: float
    skipped: int
    device: str
    _figures = ("min", "max")


def grid(
    points: PointSource,
    algorithm: str | None = None,
    *,
    txe: tuple[float, float] | None = None,
    tye: tuple[float, float] | None = None,
    outsize: tuple[int, int] | None = None,
    resolution: float | None = None,
    crs: str | int | None = None,
    x: str | int | None = None,
    y: str | int | None = None,
    z: str | int | None = None,
    classes: int | Sequence[int] | None = None,
    returns: Returns = "all",
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Grid:
    """Give each cell the mean of the points near its centre, weighted by inverse distance.

    Parameters
    ----------
    points
        An array with a row of x, y and the value for each, or files as for `headrace.geometry.hull`.
    algorithm
        As for gdal_grid, such as "invdistnn:power=2:radius=300". By default, the 12 nearest at any distance.
    txe, tye
        The outer edges, in either order. By default, those of the points.
    outsize, resolution
        Columns and rows, or the side of a cell. By default, 256 by 256.
    crs
        What the coordinates are in, such as "EPSG:32632".
    x, y, z
        A column's name in files or a DataFrame, or in files its number from 1.
    classes, returns
        In LAS files, only these points: class 2 is the ground.
    device, threads, max_memory
        See `help(headrace)`.

    Examples
    --------
    >>> from headrace.terrain import grid
    >>> grid([[0.5, 0.5, 10], [2.5, 0.5, 20]], resolution=1).values
    array([[10., 15., 20.]])
    """
    keywords = locals()
    cloud = take_points(points, keywords, 3, skip_empty=True)
    call = Call(keywords, cloud.points)
    shape, place, notes = _native.terrain.plan_grid(call.session, call.read(cloud.points), keywords)
    warn(notes)
    cells = cloud.points.empty(shape, "float64")
    result = made(Grid, cells.result(), place | {"crs": cloud.crs}, skipped=cloud.skipped)
    result._set_crs(crs)
    call = Call(keywords, cloud.points)
    figures = _native.terrain.grid(call.session, call.read(cloud.points), place, call.write(cells), keywords)
    vars(result).update(figures, values=cells.result())
    return result
