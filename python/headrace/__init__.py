"""GPU-accelerated scientific computing that is still fast without a GPU.

>>> import headrace
>>> headrace.seq.align("GATTACA", "GATCACA", mode="global").cigar
'3=1X3='
>>> headrace.sort([3, 1, 2])
array([1, 2, 3])

`headrace.seq` has the jobs on sequences, `headrace.geometry` convex hulls, `headrace.terrain` the jobs on
elevation models, `headrace.phylo` Bayesian phylogenetics, `headrace.linalg` sparse and dense linear
algebra, `headrace.flow` stencils and flows on grids, `headrace.particles` molecular dynamics and gravity,
and `headrace.mining` clusters, neighbours, itemsets and correlations.
`headrace.core` has the primitives on arrays, which are also here.
Every job takes these keywords:

device
    "auto", "cpu", "gpu", "gpu:N" or "gpu+cpu". "auto" keeps small jobs on the CPU, and arrays where they
    are. "gpu" never falls back to the CPU.
threads
    How many threads to use on the CPU. By default, all that affinity and cgroups allow.
max_memory
    The most working memory on a device, beside the input and the result: bytes, or such as "512M".
    On a GPU, the copies of arrays from the host count too.
"""

import importlib

from headrace._errors import Error, InputError, InputWarning, OutOfMemoryError, ResourceError

TYPE_CHECKING = False  # Importing it from `typing` would take longer than all the rest.
if TYPE_CHECKING:
    from headrace import core, flow, geometry, linalg, mining, particles, phylo, seq, terrain
    from headrace._devices import Cpu, Devices, Gpu, devices, release_memory
    from headrace._table import Table
    from headrace.core import argsort, compact, compact_indices, reduce, scan, sort, sort_pairs, top_k

    __version__: str

__all__ = [
    "Cpu",
    "Devices",
    "Error",
    "Gpu",
    "InputError",
    "InputWarning",
    "OutOfMemoryError",
    "ResourceError",
    "Table",
    "argsort",
    "compact",
    "compact_indices",
    "core",
    "devices",
    "flow",
    "geometry",
    "linalg",
    "mining",
    "particles",
    "phylo",
    "reduce",
    "release_memory",
    "scan",
    "seq",
    "sort",
    "sort_pairs",
    "terrain",
    "top_k",
]

# Each part is imported on first use. Any other name in `__all__` is a module's.
_HOMES = {
    "_devices": ("Cpu", "Devices", "Gpu", "devices", "release_memory"),
    "_native": ("__version__",),
    "_table": ("Table",),
    "core": ("argsort", "compact", "compact_indices", "reduce", "scan", "sort", "sort_pairs", "top_k"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(importlib.import_module(f"headrace.{home}"), name)
                return globals()[name]
        if name in __all__:
            return importlib.import_module(f"headrace.{name}")
        raise AttributeError(f"module 'headrace' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*__all__, "__version__", *(name for name in globals() if name.startswith("__"))})
