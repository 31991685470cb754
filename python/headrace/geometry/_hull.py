from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeAlias, cast

import numpy as np

from headrace import _native
from headrace._arrays import Array, Call, Operand, take
from headrace._errors import InputError, warn
from headrace._points import PointSource, Returns, take_points
from headrace.geometry._results import Hull, Hulls

Algorithm: TypeAlias = Literal["auto", "quickhull", "rounds"]

_FLAT = (
    "all the same, so the hull is one point",
    "collinear, so the hull is a segment",
    "flat (coplanar), so the hull is a polygon",
)


def hull(
    points: PointSource,
    *,
    dim: Literal[2, 3] | None = None,
    check: bool = False,
    no_filter: bool = False,
    algorithm: Algorithm = "auto",
    x: str | int | None = None,
    y: str | int | None = None,
    z: str | int | None = None,
    classes: int | Sequence[int] | None = None,
    returns: Returns = "all",
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Hull:
    """The exact convex hull. Flat or collinear points give a polygon or a segment, with a warning.

    Parameters
    ----------
    points
        An array with a row of 2 or 3 coordinates for each, or one or several files: PLY, STL, OBJ, OFF, LAS,
        XYZ, CSV, .npy or Qhull's text.
    dim
        2 takes x and y alone.
    check
        Verify the hull against every point, in exact arithmetic.
    no_filter, algorithm
        For comparison. All give the same result.
    x, y, z
        A column's name in files or a DataFrame, or in files its number from 1.
    classes, returns
        In LAS files, only these points.
    device, threads, max_memory
        See `help(headrace)`. Every device gives the same result.

    Examples
    --------
    >>> from headrace.geometry import hull
    >>> found = hull([[0, 0, 0], [6, 0, 0], [0, 1, 0], [1, 0.1, 0.1], [0, 0, 1]])
    >>> found.vertices, found.volume
    (array([0, 1, 2, 4], dtype=int32), 1.0)
    """
    keywords = locals()
    cloud = take_points(points, keywords, dim)
    call = Call(keywords, cloud.points)
    parts = _native.geometry.hulls(call.session, call.read(cloud.points), None, keywords)
    found = Hull(cloud.points, {**parts, "crs": cloud.crs}, parts["figures"][0])
    if found.span < found.ndim:
        warn([f"the points are {_FLAT[found.span]}"])
    return found


def hulls(
    clouds: Array | Iterable[Array],
    offsets: Array | None = None,
    *,
    no_filter: bool = False,
    algorithm: Algorithm = "auto",
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Hulls:
    """The hulls of many clouds at once. Those of up to 50,000 points are shared among the CPU's threads.

    Parameters
    ----------
    clouds
        A list of arrays on the host, or one array of shape (clouds, points, 2 or 3). With `offsets`, all
        points in one array.
    offsets
        Cloud i has the points from `offsets[i]` to `offsets[i + 1]`.

    Examples
    --------
    >>> from headrace.geometry import hulls
    >>> hulls([[[0, 0], [4, 0], [0, 3]], [[0, 0], [1, 0], [1, 1], [0, 1]]]).volume
    array([6., 1.])
    """
    keywords = locals()
    if offsets is None:
        points, offsets = _join(clouds)
    else:
        points = take_points(clouds, {}, None).points
    starts = take(offsets, "offsets").integers("int64")
    call = Call(keywords, points, starts)
    parts = _native.geometry.hulls(call.session, call.read(points), call.read(starts), keywords)
    return Hulls(points, np.array(starts.array.tolist()), parts)


def _join(clouds: Any) -> tuple[Operand, Any]:
    if len(getattr(clouds, "shape", ())) == 3:
        count, size, columns = clouds.shape
        return take_points(clouds.reshape(count * size, columns), {}, None).points, np.arange(
            count + 1
        ) * size
    arrays = [np.asarray(cloud) for cloud in cast("Iterable[Any]", clouds)]
    for index, array in enumerate(arrays):
        if array.ndim != 2 or array.shape[1] != arrays[0].shape[1]:
            raise InputError(
                f"cloud {index} has shape {array.shape}, and all must have rows of 2, or all of 3"
            )
    joined = np.concatenate(arrays) if arrays else np.empty((0, 3))
    return take_points(joined, {}, None).points, np.cumsum([0, *map(len, arrays)])
