from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from headrace import _native
from headrace._arrays import Array, Call, take
from headrace._errors import InputError
from headrace._files import Path
from headrace._run import Run, finished, with_paths
from headrace._table import Table
from headrace.flow._common import Precision


@dataclass(frozen=True, repr=False, eq=False)
class Stepped(Run):
    """`fields` has each array by its name, where the input's was, and `values` is the first."""

    __module__ = "headrace.flow"

    fields: dict[str, Any]
    probes: Table

    @property
    def values(self) -> Any:
        return next(iter(self.fields.values()))


def stencil(
    fields: Array | Mapping[str, Array],
    expr: str,
    steps: int = 1,
    *,
    boundary: str | Sequence[str] = "fixed",
    probes: Sequence[Sequence[int]] = (),
    probe_every: int = 1,
    output: Path | None = None,
    resume: bool = False,
    checkpoint_every: float = 600,
    precision: Precision | None = None,
    plot: Path | None = None,
    device: str = "auto",
    threads: int | None = None,
    max_memory: int | str | None = None,
) -> Stepped:
    """Give every cell its next value from its neighbours, so many times. The input is not changed.

    Parameters
    ----------
    fields
        An array with one to three axes, which is `u`, or arrays of one shape by their names.
    expr
        The rule, in the language of docs/flow/stencil.md.
    boundary
        "fixed", "periodic" or "reflecting", for all axes or for each.
    probes, probe_every
        The indices of cells to record, and the steps between the records.
    output, resume, checkpoint_every, precision, plot
        See `help(headrace.flow)`. The precision is single if the first array is float32.
    device, threads, max_memory
        See `help(headrace)`.

    Examples
    --------
    >>> from headrace.flow import stencil
    >>> stencil([0.0, 0, 8, 0, 0], "(u[-1] + u[1]) / 2", 2, boundary="periodic").values
    array([2., 0., 4., 0., 2.])
    """
    keywords = with_paths(locals())
    given = {
        name: take(array, name)
        for name, array in (fields if isinstance(fields, Mapping) else {"u": fields}).items()
    }
    if len({(each.shape, each.gpu) for each in given.values()}) != 1:
        raise InputError("there must be one field or more, all of one shape and on one device")
    first = next(iter(given.values()))
    dtype = (
        "float32" if precision == "single" or (precision is None and first.dtype == "float32") else "float64"
    )
    copies = {name: each.reals(len(first.shape), dtype).copy(dtype) for name, each in given.items()}
    call = Call(keywords, *copies.values())
    figures = _native.flow.stencil(
        call.session,
        [call.write(copy) for copy in copies.values()],
        list(copies),
        [boundary] if isinstance(boundary, str) else list(boundary),
        [list(map(operator.index, probe)) for probe in probes],
        keywords,
    )
    return Stepped(
        fields={name: copy.result() for name, copy in copies.items()}, **finished(figures, "probes")
    )
