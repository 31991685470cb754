from __future__ import annotations

import math
import os
import pathlib
from typing import Any, Literal, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from headrace import _native
from headrace._arrays import Array, Call, Operand, cpu_session, take
from headrace._errors import InputError, warn
from headrace._files import Path, readable_file, writable_file

# In the order of the library's NumberType.
_TYPES = ("int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64")

_Kind = TypeVar("_Kind", bound="Raster")


class Raster:
    """Values on a grid, with their place on the map.

    Parameters
    ----------
    values
        Rows from north to south. They become floating point, with NaN where they are masked or `nodata`.
    cell_size
        One side, or the width and the height.
    west, north
        The outer edges. Without `north`, the southern one is 0.
    crs
        Such as "EPSG:32632".
    nodata
        The value that stands for no data, here and in files.

    Examples
    --------
    >>> from headrace.terrain import Raster
    >>> Raster([[1, 2, 3], [4, 5, -1]], cell_size=30, crs="EPSG:32632", nodata=-1)
    <Raster: 2 rows of 3 cells, 30 by 30 from (0, 60) in EPSG:32632>
    """

    __module__ = "headrace.terrain"

    values: Any
    _place: dict[str, Any]
    _keeps_file_type = False
    _theme = "surface"
    _relief: Any = None
    _legend = ""
    _figures: tuple[str, ...] = ()

    def __init__(
        self,
        values: Array,
        *,
        cell_size: float | tuple[float, float] | None = None,
        west: float | None = None,
        north: float | None = None,
        crs: str | int | None = None,
        nodata: float | None = None,
    ) -> None:
        cells = _with_gaps(values, nodata)
        width, height = map(float, np.broadcast_to(1.0 if cell_size is None else cell_size, 2))
        if not (width > 0 and height > 0):
            raise InputError(f"cell_size must be above 0, not {cell_size}: rows always go southward")
        self.values = cells.result()
        self._place = {
            "west": float(west or 0),
            "north": cells.shape[0] * height if north is None else float(north),
            "cell_width": width,
            "cell_height": height,
            "is_placed": any(given is not None for given in (cell_size, west, north)),
            "south_first": False,
            "crs": None,
            **storage(cells.dtype, nodata),
        }
        self._set_crs(crs)

    @staticmethod
    def read(path: Path) -> Raster:
        """The first band of a GeoTIFF, or an ESRI ASCII grid."""
        values, place, notes = _native.terrain.read_raster(cpu_session(), readable_file(path))
        warn(notes)
        return made(Raster, values, place)

    def _set_crs(self, code: str | int | None) -> None:
        if code is not None:
            cells = self._cells()
            self._place["crs"] = _native.terrain.crs_named(str(code), self._place, _call(cells).read(cells))

    def _cells(self) -> Operand:
        """Dense. Only the integers of directions, streams and basins stay so."""
        cells = take(self.values, "values")
        is_label = cells.dtype in {"uint8", "int32"} and cells.dtype == _TYPES[self._place["type"]]
        return cells.dense(cells.dtype) if is_label else cells.reals(2)

    def _reals(self) -> Operand:
        cells = self._cells()
        return _with_gaps(self.values, self.nodata) if cells.is_integer() else cells

    @property
    def shape(self) -> tuple[int, ...]:
        return take(self.values, "values").shape

    @property
    def transform(self) -> tuple[float, ...]:
        """GDAL's geotransform: west, cell width, 0, north, 0, minus the cell height."""
        place = self._place
        return place["west"], place["cell_width"], 0.0, place["north"], 0.0, -place["cell_height"]

    @property
    def crs(self) -> str | None:
        """An EPSG code or well-known text, if it has one. Other systems are still carried into files."""
        crs = self._place["crs"] or {"epsg": 0, "wkt": b""}
        return f"EPSG:{crs['epsg']}" if crs["epsg"] else crs["wkt"].decode(errors="replace") or None

    @property
    def nodata(self) -> float | None:
        """What stands for no data in files, and in `values` that are integers."""
        nodata: float | None = self._place["nodata"]
        return nodata

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.values, dtype) if copy else np.asarray(self.values, dtype)

    def __repr__(self) -> str:
        west, width, _, north, _, down = self.transform
        system = f" in {self.crs}" if self.crs and self.crs.startswith("EPSG") else ""
        figures = "".join(f", {name} {getattr(self, name):.8g}" for name in self._figures)
        return (
            f"<{type(self).__name__}: {self.shape[0]} rows of {self.shape[1]} cells, "
            f"{width:g} by {-down:g} from ({west:.10g}, {north:.10g}){system}{figures}>"
        )

    def write(
        self,
        path: Path,
        format: Literal["geotiff", "ascii"] | None = None,
        *,
        compress: Literal["none", "deflate", "zstd"] = "none",
    ) -> None:
        """Save it, by default in the format that the extension names."""
        cells = self._cells()
        call = _call(cells)
        keywords = {"path": writable_file(path), "format": format, "compress": compress}
        place = self._place
        if not (cells.is_integer() or (self._keeps_file_type and _can_hold(place, cells.array))):
            # The values may have been changed to ones that their first file's type cannot hold.
            place = place | storage(cells.dtype, self.nodata)
        warn(_native.terrain.write_raster(call.session, call.read(cells), place, keywords))

    def plot(self, path: Path, title: str = "") -> None:
        """Draw a shaded map with a legend, as .png or .svg."""
        pathlib.Path(os.fsdecode(writable_file(path))).write_bytes(self._draw(path, title))

    def _repr_png_(self) -> bytes:
        return self._draw("map.png", "")

    def _draw(self, path: Path, title: str) -> bytes:
        values = self._reals()
        relief = values if self._relief is None else take(self._relief, "relief").reals(2)
        call = _call(values)
        keywords = {"path": path, "title": title, "legend": self._legend, "theme": self._theme}
        return _native.terrain.draw_map(
            call.session, call.read(relief), call.read(values), self._place, keywords
        )


RasterSource: TypeAlias = Raster | Path | Array


def as_raster(source: Any) -> Raster:
    if isinstance(source, Raster):
        return source
    return Raster.read(source) if isinstance(source, str | os.PathLike) else Raster(source)


def made(kind: type[_Kind], values: Any, place: dict[str, Any], **attributes: Any) -> _Kind:
    """A raster of values that need no conversion."""
    raster = kind.__new__(kind)
    vars(raster).update(attributes, values=values, _place=place)
    return raster


def storage(dtype: str, nodata: float | None) -> dict[str, Any]:
    return {"type": _TYPES.index(dtype), "nodata": nodata, "scale": 1.0, "offset": 0.0}


def _can_hold(place: dict[str, Any], values: Any) -> bool:
    """Whether a file of that type, scale and offset gives the values back."""
    if not isinstance(values, np.ndarray):
        return False
    known = values[~np.isnan(values)]
    dtype = np.dtype(_TYPES[place["type"]])
    stored = (known.astype(np.float64) - place["offset"]) / place["scale"]
    with np.errstate(invalid="ignore", over="ignore"):
        stored = (stored if dtype.kind == "f" else stored.round()).astype(dtype)
    return np.allclose(stored * place["scale"] + place["offset"], known, rtol=1e-14, atol=0)


def _call(cells: Operand) -> Call:
    return Call({"device": "auto", "threads": None, "max_memory": None}, cells)


def _with_gaps(values: Any, nodata: float | None) -> Operand:
    """The caller's array is never changed."""
    masked = isinstance(values, np.ma.MaskedArray)
    cells = take(values.data if masked else values, "the raster").reals(2)
    if masked or (nodata is not None and not math.isnan(nodata)):
        cells = cells.copy(cells.dtype)
        if masked:
            cells.array[np.ma.getmaskarray(values)] = math.nan
        if nodata is not None:
            cells.array[cells.array == float(nodata)] = math.nan
    if isinstance(cells.array, np.ndarray) and (count := np.count_nonzero(cells.array == -9999)):
        warn([f"{count} cells are -9999, and are taken as values: Raster(..., nodata=-9999) makes gaps"])
    return cells
