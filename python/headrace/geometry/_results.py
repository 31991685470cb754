from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import NDArray

from headrace import _native
from headrace._arrays import Operand, cpu_session, take
from headrace._files import Path, writable_file


class Hull:
    """A convex hull, with the fields of `scipy.spatial.ConvexHull`. Arrays are where the points are.

    Attributes
    ----------
    points, npoints, ndim
        The input, in double precision.
    volume, area
        As in SciPy: in two dimensions, `volume` is the area and `area` the perimeter.
    perimeter
        Of a polygon.
    span
        3 for a solid, 2 for a polygon, 1 for a segment and 0 for a point.
    discarded
        How many points the filter ruled out.
    device
        Where it was found.
    """

    __module__ = "headrace.geometry"

    good = None
    furthest_site = False

    def __init__(self, points: Operand, parts: dict[str, Any], figures: NDArray[Any]) -> None:
        span, volume, area, perimeter, discarded = map(float, figures)
        self.points = points.result()
        self.npoints, self.ndim = points.shape
        self.span = int(span)
        self.volume, self.area = (volume, area) if self.ndim == 3 else (area, perimeter)
        self.perimeter = perimeter
        self.discarded = int(discarded)
        self.device: str = parts["device"]
        self._parts: dict[str, Any] = {"crs": None, **parts, "span": self.span}

    def __repr__(self) -> str:
        sizes = f"{len(self._parts['vertices'])} vertices of {self.npoints} points in {self.ndim} dimensions"
        return f"<Hull: {sizes}, volume {self.volume:.6g}, area {self.area:.6g}>"

    def _adopt(self, array: NDArray[Any]) -> Any:
        return take(self.points, "points").adopt(array.astype("int32") if array.dtype.kind == "i" else array)

    @property
    def nsimplex(self) -> int:
        if self.ndim == 2 and self.span == 2:
            return len(self._parts["vertices"])
        return len(self._parts["triangles"])

    @cached_property
    def vertices(self) -> Any:
        """The indices of the extreme points: counterclockwise round a polygon, and else rising."""
        return self._adopt(self._parts["vertices"])

    @cached_property
    def simplices(self) -> Any:
        """The indices of each facet's points. Unlike SciPy's, all go counterclockwise from outside."""
        vertices = self._parts["vertices"]
        if self.ndim == 3:
            return self._adopt(vertices[self._parts["triangles"]])
        return self._adopt(np.column_stack([vertices, np.roll(vertices, -1)])[: self.nsimplex])

    @cached_property
    def neighbors(self) -> Any:
        """For each facet, the one opposite each of its points, or -1."""
        if self.ndim == 3:
            return self._adopt(
                _native.geometry.neighbours(cpu_session(), self._parts).take([1, 2, 0], axis=1)
            )
        edges = np.arange(self.nsimplex)
        return self._adopt(np.column_stack([np.roll(edges, -1), np.roll(edges, 1)]))

    @cached_property
    def equations(self) -> Any:
        """Each facet's outward unit normal and offset, rounded."""
        return self._adopt(_native.geometry.planes(cpu_session(), self._parts))

    @cached_property
    def coplanar(self) -> Any:
        """Empty, as SciPy's is by default."""
        return self._adopt(np.empty((0, 3), "int32"))

    @cached_property
    def min_bound(self) -> Any:
        return self._adopt(self._parts["coordinates"].min(axis=0))

    @cached_property
    def max_bound(self) -> Any:
        return self._adopt(self._parts["coordinates"].max(axis=0))

    def merge_coplanar(self, tolerance: float | None = None) -> list[NDArray[np.int64]]:
        """The indices of the corners of each face, after joining what is this near to one plane.

        The default is the tolerance of rounding, as in Qhull.
        """
        vertices, corners, offsets = _native.geometry.merge(
            cpu_session(), self._parts, {"tolerance": tolerance}
        )
        return np.split(vertices[corners], offsets[1:])[:-1]

    def write(
        self,
        path: Path,
        format: Literal["off", "ply", "stl", "obj", "indices", "planes", "geojson", "wkt"] | None = None,
        *,
        merge_coplanar: bool = False,
        tolerance: float | None = None,
    ) -> None:
        """Save it, by default in the format that the extension names."""
        _native.geometry.write(cpu_session(), self._parts, {**locals(), "path": writable_file(path)})


class Hulls(Sequence[Hull]):
    """The hulls of many clouds. `volume`, `area` and `span` have an element for each, as a Hull has them."""

    __module__ = "headrace.geometry"

    def __init__(self, points: Operand, offsets: NDArray[Any], parts: dict[str, Any]) -> None:
        self._points = points.result()
        self._offsets = offsets
        self._parts = parts
        figures = parts["figures"]
        first = 1 if points.shape[1] == 3 else 2
        self.span = points.adopt(figures[:, 0].astype("int32"))
        self.volume = points.adopt(figures[:, first].copy())
        self.area = points.adopt(figures[:, first + 1].copy())

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __repr__(self) -> str:
        return f"<Hulls of {len(self)} clouds, with {len(self._parts['vertices'])} vertices in all>"

    @overload
    def __getitem__(self, index: int) -> Hull: ...
    @overload
    def __getitem__(self, index: slice) -> list[Hull]: ...
    def __getitem__(self, index: int | slice) -> Hull | list[Hull]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        index = range(len(self))[index]
        vertices, triangles = map(slice, *self._parts["starts"][index : index + 2])
        own = {
            "vertices": self._parts["vertices"][vertices],
            "coordinates": self._parts["coordinates"][vertices],
            "triangles": self._parts["triangles"][triangles],
            "device": self._parts["device"],
        }
        points = take(self._points[self._offsets[index] : self._offsets[index + 1]], "points")
        return Hull(points, own, self._parts["figures"][index])
