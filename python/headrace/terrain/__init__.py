"""Gridding, depression filling and flow accumulation, as the `headrace terrain` commands do them.

Wherever a raster is wanted, these will do:

- A GeoTIFF or an ESRI ASCII grid, as `pathlib.Path` or `str`.
- A `Raster`, such as the result of another job.
- An array whose rows go from north to south, with NaN or a mask where there is no data. Its cells are 1 by 1.

Results are rasters whose `values` are where the input's were.
"""

from headrace.terrain._drainage import Filled, Flow, accumulate, fill
from headrace.terrain._grid import Grid, grid
from headrace.terrain._raster import Raster

__all__ = ["Filled", "Flow", "Grid", "Raster", "accumulate", "fill", "grid"]
