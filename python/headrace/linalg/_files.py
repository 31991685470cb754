from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headrace import _native
from headrace._errors import warn
from headrace._files import Path, readable_file


@dataclass(frozen=True, eq=False)
class SparseMatrix:
    """A file's matrix in compressed rows, under SciPy's names. It needs no SciPy, and every job takes it.

    `block` is the size of blocks that the file declares, and `vertices` what a graph's file calls them.
    """

    __module__ = "headrace.linalg"

    shape: tuple[int, int]
    data: NDArray[Any] = field(repr=False)
    indices: NDArray[Any] = field(repr=False)
    indptr: NDArray[Any] = field(repr=False)
    block: int = 1
    vertices: NDArray[Any] | list[str] | None = field(default=None, repr=False)

    def to_scipy(self) -> Any:
        """As a `scipy.sparse.csr_array`."""
        import importlib

        return importlib.import_module("scipy.sparse").csr_array(
            (self.data, self.indices, self.indptr), self.shape
        )


def read_matrix(
    path: Path, *, device: str = "auto", threads: int | None = None, max_memory: int | str | None = None
) -> SparseMatrix:
    """Read Matrix Market, Harwell-Boeing, Rutherford-Boeing, .npz, .npy, an edge list or a METIS graph.

    >>> import pathlib, tempfile
    >>> from headrace.linalg import read_matrix
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "a.mtx")
    ...     _ = file.write_text("%%MatrixMarket matrix coordinate real symmetric\\n2 2 2\\n1 1 4\\n2 1 -1\\n")
    ...     read_matrix(file).data
    array([ 4., -1., -1.])
    """
    keywords = {**locals(), "path": readable_file(path)}
    parts = _native.linalg.read_matrix(_native.Session(keywords, -1), keywords)
    warn(parts.pop("warnings"))
    return SparseMatrix(**parts)


def read_graph(
    path: Path,
    *,
    undirected: bool = False,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> SparseMatrix:
    """The same for a graph, with the names of its vertices. `undirected` takes each edge in both directions.

    >>> import pathlib, tempfile
    >>> from headrace.linalg import read_graph
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "links.csv")
    ...     _ = file.write_text("home,docs\\ndocs,faq\\n")
    ...     read_graph(file).vertices
    ['home', 'docs', 'faq']
    """
    keywords = {**locals(), "path": readable_file(path)}
    parts = _native.linalg.read_graph(_native.Session(keywords, -1), keywords)
    warn(parts.pop("warnings"))
    names, numbers, first = parts.pop("names"), parts.pop("numbers"), parts.pop("first_number")
    return SparseMatrix(
        **parts, vertices=names or (numbers if len(numbers) else first + np.arange(parts["shape"][0]))
    )
