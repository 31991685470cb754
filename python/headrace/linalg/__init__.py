"""Sparse and dense linear algebra, as `headrace linalg` has it.

A sparse matrix is one of SciPy or CuPy in any format, a file's path, or a dense array on the host. Results
are arrays of the vector's library, or else of the matrix's. The work is in single precision if all that is
given is float32, and in double otherwise.
"""

from headrace.linalg._dense import chol, chol_solve
from headrace.linalg._eig import Eigenpairs, eig
from headrace.linalg._errors import NotConvergedError
from headrace.linalg._files import SparseMatrix, read_graph, read_matrix
from headrace.linalg._info import MatrixInfo, info
from headrace.linalg._pagerank import Ranking, pagerank
from headrace.linalg._product import Product, spmv
from headrace.linalg._solve import Analysis, Factorization, Solution, solve

__all__ = [
    "Analysis",
    "Eigenpairs",
    "Factorization",
    "MatrixInfo",
    "NotConvergedError",
    "Product",
    "Ranking",
    "Solution",
    "SparseMatrix",
    "chol",
    "chol_solve",
    "eig",
    "info",
    "pagerank",
    "read_graph",
    "read_matrix",
    "solve",
    "spmv",
]
