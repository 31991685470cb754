from __future__ import annotations

from collections.abc import Container
from typing import Any, Protocol, TypeAlias

from numpy.typing import ArrayLike

from headrace._errors import InputError


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> Any: ...


Array: TypeAlias = SupportsDLPack | ArrayLike

# Each holds every value of the other exactly.
_WIDER = {
    **dict.fromkeys(("bool", "int8", "uint8", "int16", "uint16"), "int32"),
    **dict.fromkeys(("float16", "bfloat16"), "float32"),
}
_NUMBERS = {name: name for name in ("int32", "uint32", "int64", "uint64", "float32", "float64")} | _WIDER
_CARRIED = {*_NUMBERS, "complex64", "complex128"}


class Operand:
    """An argument or a result in its own library. A subclass for each library fills in the last methods."""

    __slots__ = ("array", "dtype", "gpu", "name", "shape")

    # Whether one wait for the library's current stream serves all its arrays. Later exports then get -1.
    shares_stream = False

    def __init__(self, name: str, array: Any, dtype: str, shape: tuple[int, ...], gpu: int | None) -> None:
        self.name = name  # For messages.
        self.array = array
        self.dtype = dtype  # As NumPy names it.
        self.shape = shape
        self.gpu = gpu

    def numbers(self, dimensions: int = 1) -> Operand:
        """A dense form of 32 or 64 bits, in which every value is the same."""
        self.check_dimensions(dimensions)
        self._check_dtype(_NUMBERS, "integers or real numbers")
        return self.dense(_NUMBERS[self.dtype])

    def reals(self, dimensions: int, dtype: str | None = None) -> Operand:
        """A dense form in floating point: without a dtype, float32 if that holds every value."""
        self.check_dimensions(dimensions)
        self._check_dtype(_NUMBERS, "integers or real numbers")
        return self.dense(dtype or ("float32" if self.dtype in {"float32", *_WIDER} else "float64"))

    def integers(self, dtype: str, dimensions: int = 1) -> Operand:
        self.check_dimensions(dimensions)
        if self.dtype not in _NUMBERS or not self.is_integer():
            raise TypeError(f"{self.name} has dtype {self.dtype}, and must be integers")
        return self.dense(dtype)

    def rows(self, count: int, counted: str) -> Operand:
        """A dense form of `count` elements or rows, for a job that only moves them."""
        self._check_dtype(_CARRIED, "numbers or booleans")
        if self.shape[:1] != (count,):
            raise InputError(f"{self.name} has shape {self.shape}, and must be as long as {counted}: {count}")
        return self.dense(self.dtype)

    def is_integer(self) -> bool:
        return "int" in self.dtype or self.dtype == "bool"

    def check_dimensions(self, count: int) -> None:
        if len(self.shape) != count:
            wanted = "one dimension" if count == 1 else f"{count} dimensions"
            raise InputError(f"{self.name} has shape {self.shape}, and must have {wanted}")

    def _check_dtype(self, known: Container[str], wanted: str) -> None:
        if self.dtype not in known:
            raise TypeError(f"{self.name} has dtype {self.dtype}, and must be {wanted} of up to 64 bits")

    def as_output(self, shape: tuple[int, ...], *dtypes: str) -> Operand:
        """Check that the user's array can take a result. A copy would not do."""
        if self.dtype not in dtypes:
            raise TypeError(f"{self.name} has dtype {self.dtype}, and must have {' or '.join(dtypes)}")
        if self.shape != shape:
            raise InputError(f"{self.name} has shape {self.shape}, and must have {shape}")
        self.prepare_to_write()
        if not self.is_dense():
            raise InputError(f"{self.name} must be contiguous, aligned and in the machine's byte order")
        return self

    def dense(self, dtype: str) -> Operand:
        return self if dtype == self.dtype and self.is_dense() else self.copy(dtype)

    def is_dense(self) -> bool:
        """Whether DLPack gives the plain elements, aligned and in C's order."""
        raise NotImplementedError

    def copy(self, dtype: str) -> Operand:
        """A dense one."""
        raise NotImplementedError

    def empty(self, shape: tuple[int, ...], dtype: str) -> Operand:
        """A new array of the same library, on the same device."""
        raise NotImplementedError

    def adopt(self, array: Any) -> Any:
        """A NumPy array as one of this library, on the same device."""
        raise NotImplementedError

    def prepare_to_write(self) -> None:
        """Raise if it is read-only."""

    def export(self, stream: int | None) -> object:
        """What `_native.Array` takes. The stream is made to wait for the work that the library has queued."""
        raise NotImplementedError

    def result(self) -> Any:
        """What the user gets."""
        return self.array
