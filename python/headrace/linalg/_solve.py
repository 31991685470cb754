from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from numpy.typing import NDArray

from headrace import _native
from headrace._arrays import Array, Call, Operand, take
from headrace._errors import InputError
from headrace.linalg._errors import NotConvergedError
from headrace.linalg._operands import Columns, Matrix, Sparse, Storage, beside, is_sparse, session_keywords

Method: TypeAlias = Literal["auto", "cg", "bicgstab", "gmres", "ldlt"]
Preconditioner: TypeAlias = Literal["auto", "none", "jacobi", "ic0", "ilu0"]
Ordering: TypeAlias = Literal["auto", "natural", "amd", "color", "metis"]


@dataclass(frozen=True, eq=False)
class Solution:
    """`x`, and the figures of `headrace linalg solve --json`. Of several columns they are the worst one's.

    `residual` is |b - A x| / |b|, computed anew from x, and `history` the method's own estimate at each
    iteration. `message` says why it has not converged, and `notes` name a method that was given up.
    """

    __module__ = "headrace.linalg"

    x: Any = field(repr=False)
    converged: bool
    iterations: int
    residual: float
    method: str
    pc: str
    order: str
    levels: int
    shift: float
    inertia: tuple[int, int, int] | None
    log_abs_det: float | None
    device: str
    history: NDArray[Any] = field(repr=False)
    message: str = field(repr=False)
    notes: list[str] = field(repr=False)


def solve(
    a: Matrix,
    b: Array,
    *,
    method: Method = "auto",
    pc: Preconditioner = "auto",
    order: Ordering = "auto",
    block: int | None = None,
    storage: Storage = "auto",
    x0: Array | None = None,
    tol: float | None = None,
    max_iter: int = 10_000,
    restart: int | None = None,
    check: bool = True,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Solution:
    """Solve A x = b for a sparse A, and a vector or columns b. To reuse work, see `Analysis`.

    Parameters
    ----------
    method, pc, order
        The method, its preconditioner, and the order of the rows in a factorisation. If an automatic method
        fails, a sturdier one is tried.
    block
        Makes ic0 and ilu0 work on square blocks. By default, that of a BSR matrix or of a file.
    tol
        On |b - A x| / |b|. By default 1e-8, or 1e-5 in single precision.
    restart
        Of gmres.
    check
        Raise NotConvergedError if the tolerance is not met, or if A is singular.

    Examples
    --------
    >>> from headrace.linalg import solve
    >>> found = solve([[2, 1], [1, 0]], [4, 1])
    >>> found.x, found.method, found.inertia
    (array([1., 2.]), 'ldlt', (1, 1, 0))
    """
    keywords = locals().copy()
    matrix = Sparse.of(a, "a", keywords)
    columns = Columns(b, "b", matrix.shape[0])
    matrix = matrix.matching(columns.given)
    rows = columns.rows(matrix.values.dtype, matrix.values)
    x = _first_guess(x0, rows)
    call = Call(keywords, matrix.values, rows, x)
    figures = _native.linalg.solve(
        call.session, matrix.read_by(call), call.read(rows), call.write(x), matrix.with_block(keywords)
    )
    return _checked(Solution(columns.shaped(x), **figures), check)


def _first_guess(x0: Array | None, b: Operand) -> Operand:
    if x0 is None:
        return b.empty(b.shape, b.dtype)
    guess = Columns(x0, "x0", b.shape[1]).rows(b.dtype, b)
    if guess.shape != b.shape or guess.gpu != b.gpu:
        raise InputError("x0 must have the shape of b, and be on a GPU only if b is")
    return guess.copy(b.dtype)


def _checked(solution: Solution, check: bool) -> Solution:
    if check and not solution.converged:
        raise NotConvergedError(solution.message, solution)
    return solution


class Analysis:
    """The work that depends on a matrix's pattern alone: choices, ordering, and the schedule or tree.

    It takes the keywords of `solve`. Its `method`, `pc`, `order`, `levels` and `device` are what it chose.

    >>> from headrace.linalg import Analysis
    >>> analysis = Analysis([[2, 1], [1, 3]], method="ldlt")
    >>> analysis.factor().solve([3, 4]).x.round(12)
    array([1., 1.])
    >>> analysis.factor([4, 1, 1, -1]).inertia
    (1, 1, 0)
    """

    __module__ = "headrace.linalg"

    def __init__(
        self,
        a: Matrix,
        *,
        method: Method = "auto",
        pc: Preconditioner = "auto",
        order: Ordering = "auto",
        block: int | None = None,
        storage: Storage = "auto",
        device: str = "auto",
        threads: int | None = None,
        max_memory: int | str | None = None,
    ) -> None:
        keywords = locals().copy()
        matrix = Sparse.of(a, "a", keywords).matching()
        call = Call(keywords, matrix.values)
        self._native, plan = _native.linalg.analyze(
            call.session, matrix.read_by(call), matrix.with_block(keywords)
        )
        self.method: str = plan["method"]
        self.pc: str = plan["pc"]
        self.order: str = plan["order"]
        self.levels: int = plan["levels"]
        self.device: str = plan["device"]
        self.shape = matrix.shape
        self.dtype = matrix.values.dtype
        self._pattern = matrix.offsets.copy("int64"), matrix.indices.copy("int32")
        self._keywords = session_keywords(self.device, keywords)

    def __repr__(self) -> str:
        return f"<Analysis of {self.shape[0]} rows for {self.method} with {self.pc} on {self.device}>"

    def factor(self, values: Matrix | None = None) -> Factorization:
        """Of the matrix that was analysed, or of another with its pattern, or of that one's values in CSR."""
        given = None if values is None else self._values_of(values).reals(1, self.dtype)
        call = Call(self._keywords, given)
        native, figures = _native.linalg.factor(
            call.session, self._native, None if given is None else call.read(given)
        )
        return Factorization(self, native, figures)

    def _values_of(self, values: Matrix) -> Operand:
        if not is_sparse(values):
            return take(values, "values")
        matrix = Sparse.of(values, "values", self._keywords)
        for own, other in zip(self._pattern, (matrix.offsets, matrix.indices), strict=True):
            if own.shape != other.shape or not (beside(own, other).array == beside(other, own).array).all():
                raise InputError("the matrix has another pattern than the one that was analysed")
        return matrix.values


class Factorization:
    """What `Analysis.factor` gives, with `shift`, and for ldlt `inertia` and `log_abs_det`.

    SciPy's solvers take it as their preconditioner M.
    """

    __module__ = "headrace.linalg"

    def __init__(
        self, analysis: Analysis, native: _native.linalg.Factorization, figures: dict[str, Any]
    ) -> None:
        self._native = native
        self._keywords = analysis._keywords
        self.shape = analysis.shape
        self.dtype = analysis.dtype
        self.shift: float = figures["shift"]
        self.inertia: tuple[int, int, int] | None = figures["inertia"]
        self.log_abs_det: float | None = figures["log_abs_det"]

    def __repr__(self) -> str:
        return f"<Factorization of {self.shape[0]} rows in {self.dtype} on {self._keywords['device']}>"

    def solve(
        self,
        b: Array,
        *,
        x0: Array | None = None,
        tol: float | None = None,
        max_iter: int = 10_000,
        restart: int | None = None,
        check: bool = True,
    ) -> Solution:
        """As `headrace.linalg.solve` does, in the matrix's precision."""
        keywords = locals().copy()
        columns = Columns(b, "b", self.shape[0])
        rows = columns.rows(self.dtype)
        x = _first_guess(x0, rows)
        call = Call(self._keywords, rows, x)
        figures = _native.linalg.solve_with(
            call.session, self._native, call.read(rows), call.write(x), keywords
        )
        return _checked(Solution(columns.shaped(x), **figures), check)

    def matvec(self, r: Array) -> Any:
        """inv(M) r, where M is the product of the factors."""
        columns = Columns(r, "r", self.shape[0])
        rows = columns.rows(self.dtype)
        result = rows.empty(rows.shape, self.dtype)
        call = Call(self._keywords, rows)
        _native.linalg.apply(call.session, self._native, call.read(rows), call.write(result))
        return columns.shaped(result)
