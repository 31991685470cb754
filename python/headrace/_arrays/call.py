from __future__ import annotations

from typing import Any

from headrace import _native
from headrace._arrays.operand import Operand
from headrace._errors import InputError

_NO_WAIT = -1  # As DLPack has it.


def cpu_session() -> _native.Session:
    """For work that has no choice of device, such as reading a file."""
    return _native.Session({"device": "cpu", "threads": None, "max_memory": None}, -1)


class Call:
    """One job's arrays on their way to the native half. It runs on the GPU of any of them that is on one.

    Make all operands first, since the job waits only for what was queued by then. Read all inputs before an
    output is written, so that overlaps are found.
    """

    __slots__ = ("_exported", "_stream", "_waited", "session")

    def __init__(self, keywords: dict[str, Any], *operands: Operand | None) -> None:
        gpus = {each.gpu: each.name for each in operands if each is not None and each.gpu is not None}
        if len(gpus) > 1:
            places = ", and ".join(f"{name} is on gpu:{gpu}" for gpu, name in gpus.items())
            raise InputError(f"{places}: move them to one GPU")
        self.session = _native.Session(keywords, next(iter(gpus), -1))
        self._stream = self.session.stream() if gpus else None
        self._exported: list[tuple[Operand, _native.Array]] = []
        self._waited: set[type] = set()

    def read(self, operand: Operand) -> _native.Array:
        array = _native.Array(self._export(operand), False)
        self._exported.append((operand, array))
        return array

    def write(self, operand: Operand, *, over: Operand | None = None) -> _native.Array:
        """`over` is the input whose very memory the output may be."""
        # New memory needs the stream's wait too: kernels that are still queued may have had it before.
        array = _native.Array(self._export(operand), True)
        for other, other_array in self._exported:
            if array.overlaps(other_array) and not (
                other is over and array.address() == other_array.address() and operand.dtype == other.dtype
            ):
                raise InputError(f"{operand.name} overlaps {other.name}")
        self._exported.append((operand, array))
        return array

    def _export(self, operand: Operand) -> object:
        if operand.gpu is None or not operand.shares_stream:
            return operand.export(self._stream)
        stream = _NO_WAIT if type(operand) in self._waited else self._stream
        self._waited.add(type(operand))
        return operand.export(stream)
