from __future__ import annotations

from typing import Any

from headrace import _native
from headrace._arrays.operand import Operand
from headrace._errors import InputError


class Call:
    """One job's arrays on their way to the native half. It runs on the GPU of any of them that is on one.

    All inputs must be read before an output is written, so that overlaps are found.
    """

    __slots__ = ("_exported", "_stream", "session")

    def __init__(self, keywords: dict[str, Any], *operands: Operand | None) -> None:
        gpus = {each.gpu: each.name for each in operands if each is not None and each.gpu is not None}
        if len(gpus) > 1:
            places = ", and ".join(f"{name} is on gpu:{gpu}" for gpu, name in gpus.items())
            raise InputError(f"{places}: move them to one GPU")
        self.session = _native.Session(keywords, next(iter(gpus), -1))
        self._stream = self.session.stream() if gpus else None
        self._exported: list[tuple[Operand, _native.Array]] = []

    def read(self, operand: Operand) -> _native.Array:
        array = _native.Array(operand.export(self._stream), False)
        self._exported.append((operand, array))
        return array

    def write(self, operand: Operand, *, over: Operand | None = None) -> _native.Array:
        """`over` is the input whose very memory the output may be."""
        # New memory needs the stream's wait too: kernels that are still queued may have had it before.
        array = _native.Array(operand.export(self._stream), True)
        for other, other_array in self._exported:
            if array.overlaps(other_array) and not (
                other is over and array.address() == other_array.address() and operand.dtype == other.dtype
            ):
                raise InputError(f"{operand.name} overlaps {other.name}")
        self._exported.append((operand, array))
        return array
