"""What differs between the array libraries. Only NumPy is imported: whoever has a tensor has PyTorch."""

from __future__ import annotations

import functools
import math
import sys
from typing import Any

import numpy as np

from headrace import _native
from headrace._arrays.operand import Operand
from headrace._errors import InputError

# DLPack's kinds of device: plain and pinned, and plain and managed.
_HOST_KINDS = (1, 3)
_GPU_KINDS = (2, 13)


def take(value: Any, name: str, *, as_output: bool = False) -> Operand:
    """Wrap an argument, without a copy if it is an array."""
    if type(value) is np.ndarray:
        return _NumPy(name, value)
    if _is_instance(value, "torch", "Tensor"):
        return _Torch(name, _plain_tensor(value, name))
    if _is_instance(value, "cupy", "ndarray"):
        return _CuPy(name, value)
    if _is_instance(value, "numpy.ma", "MaskedArray"):
        raise TypeError(f"{name} is a masked array: give its .compressed() or its .filled(value)")
    if isinstance(value, np.ndarray):
        return _NumPy(name, np.asarray(value))
    if as_output:
        raise TypeError(f"{name} must be an array of NumPy, PyTorch or CuPy, not {type(value).__name__}")
    if hasattr(value, "__dlpack__"):
        return _take_foreign(value, name)
    if hasattr(value, "__cuda_array_interface__"):
        raise TypeError(f"{name} is on a GPU but has no __dlpack__: wrap it with cupy.asarray")
    array = np.asarray(value)
    if array.ndim == 0:
        raise TypeError(f"{name} must be an array or a list, not {type(value).__name__}")
    _refuse_rounding(value, array, name)
    return _NumPy(name, array)


def _refuse_rounding(value: Any, array: Any, name: str) -> None:
    """NumPy makes floats of integers that no one dtype holds, and pandas of those beside a missing value."""
    if array.dtype != np.float64 or getattr(getattr(value, "dtype", None), "kind", "") == "f":
        return
    large = np.abs(array) >= 2.0**53
    for item in np.asarray(value, dtype=object)[large] if large.any() else ():
        if isinstance(item, int | np.integer) and int(item) != int(float(item)):
            raise InputError(
                f"{name} would become float64, which cannot hold its {item}: give an array of one dtype"
            )


def _is_instance(value: object, module: str, name: str) -> bool:
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


@functools.cache
def _name_of(dtype: Any) -> str:
    return dtype.name if isinstance(dtype, np.dtype) else str(dtype).removeprefix("torch.")


class _NumPy(Operand):
    __slots__ = ()

    def __init__(self, name: str, array: Any) -> None:
        super().__init__(name, array, _name_of(array.dtype), array.shape, None)

    def is_dense(self) -> bool:
        flags = self.array.flags
        return bool(flags.c_contiguous and flags.aligned and self.array.dtype.isnative)

    def copy(self, dtype: str) -> Operand:
        return _NumPy(self.name, self.array.astype(dtype, order="C"))

    def empty(self, shape: tuple[int, ...], dtype: str) -> Operand:
        return _NumPy("the result", np.empty(shape, dtype))

    def adopt(self, array: Any) -> Any:
        return array

    def prepare_to_write(self) -> None:
        if not self.array.flags.writeable:
            raise InputError(f"{self.name} is read-only")

    def export(self, stream: int | None) -> object:
        return self.array


def _plain_tensor(tensor: Any, name: str) -> Any:
    torch = sys.modules["torch"]
    if tensor.layout != torch.strided or tensor.is_nested:
        raise TypeError(f"{name} is a sparse or nested tensor, and must be a dense one")
    if not (tensor.is_cuda or tensor.is_cpu):
        raise TypeError(f"{name} is on {tensor.device}, and must be on the CPU or a CUDA GPU")
    if tensor.requires_grad and torch.is_grad_enabled():
        raise InputError(
            f"{name} has requires_grad, but no gradient flows through headrace: give its .detach()"
        )
    return tensor.detach() if tensor.requires_grad else tensor


class _Torch(Operand):
    __slots__ = ()

    shares_stream = True

    def __init__(self, name: str, tensor: Any) -> None:
        gpu = tensor.get_device() if tensor.is_cuda else None
        super().__init__(name, tensor, _name_of(tensor.dtype), tuple(tensor.shape), gpu)

    def is_dense(self) -> bool:
        tensor = self.array
        is_aligned = tensor.data_ptr() % tensor.element_size() == 0
        return bool(tensor.is_contiguous() and is_aligned and not tensor.is_neg() and not tensor.is_conj())

    def copy(self, dtype: str) -> Operand:
        return _Torch(self.name, self.empty(self.shape, dtype).array.copy_(self.array))

    def empty(self, shape: tuple[int, ...], dtype: str) -> Operand:
        torch = sys.modules["torch"]
        return _Torch("the result", torch.empty(shape, dtype=getattr(torch, dtype), device=self.array.device))

    def adopt(self, array: Any) -> Any:
        return sys.modules["torch"].from_numpy(array).to(self.array.device)

    def prepare_to_write(self) -> None:
        # So that autograd notices if it had saved the old values.
        if not self.array.is_inference():
            sys.modules["torch"].autograd.graph.increment_version(self.array)

    def export(self, stream: int | None) -> object:
        if self.gpu is None:
            return self.array.__dlpack__()
        with sys.modules["torch"].cuda.device(self.gpu):
            return self.array.__dlpack__(stream=stream)


class _CuPy(Operand):
    __slots__ = ()

    def __init__(self, name: str, array: Any) -> None:
        super().__init__(name, array, _name_of(array.dtype), array.shape, array.device.id)

    def is_dense(self) -> bool:
        array = self.array
        if not array.dtype.isnative or array.data.ptr % array.dtype.alignment != 0:
            # CuPy's own kernels would misread it, so it cannot make a copy either.
            raise InputError(f"{self.name} must be aligned and in the machine's byte order")
        return bool(array.flags.c_contiguous)

    def copy(self, dtype: str) -> Operand:
        self.is_dense()
        with self.array.device:
            return _CuPy(self.name, self.array.astype(dtype, order="C"))

    def empty(self, shape: tuple[int, ...], dtype: str) -> Operand:
        with self.array.device:
            return _CuPy("the result", sys.modules["cupy"].empty(shape, dtype))

    def adopt(self, array: Any) -> Any:
        with self.array.device:
            return sys.modules["cupy"].asarray(array)

    def export(self, stream: int | None) -> object:
        with self.array.device:
            return self.array.__dlpack__(stream=stream)


def _take_foreign(value: Any, name: str) -> Operand:
    namespace = value.__array_namespace__() if hasattr(value, "__array_namespace__") else None
    kind, index = value.__dlpack_device__()
    if kind in _GPU_KINDS:
        return _ForeignOnGpu(name, value, namespace, index)
    if kind not in _HOST_KINDS:
        raise TypeError(
            f"{name} is on a device of DLPack's kind {kind}, and must be on the CPU or a CUDA GPU"
        )
    try:
        return _ForeignOnHost(name, np.from_dlpack(value), namespace)
    except (BufferError, RuntimeError) as error:
        raise TypeError(f"{name} cannot be taken through DLPack: {error}") from error


class _ForeignOnHost(_NumPy):
    """Such as JAX's. Results go back through the namespace of the array API, or stay NumPy's without one."""

    __slots__ = ("namespace",)

    def __init__(self, name: str, array: Any, namespace: Any) -> None:
        super().__init__(name, array)
        self.namespace = namespace

    def copy(self, dtype: str) -> Operand:
        return _ForeignOnHost(self.name, super().copy(dtype).array, self.namespace)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Operand:
        alignment = 64  # With less, JAX would make a copy.
        size = math.prod(shape) * np.dtype(dtype).itemsize
        memory = np.empty(size + alignment, np.uint8)
        aligned = memory[-memory.ctypes.data % alignment :][:size]
        return _ForeignOnHost("the result", aligned.view(dtype).reshape(shape), self.namespace)

    def adopt(self, array: Any) -> Any:
        return self.namespace.from_dlpack(array) if self.namespace else array

    def result(self) -> Any:
        return self.namespace.from_dlpack(self.array) if self.namespace else self.array


class _ForeignOnGpu(Operand):
    """The same on a GPU. Results are in our own memory, and without a namespace they speak only DLPack."""

    __slots__ = ("index", "namespace", "seen")

    def __init__(self, name: str, array: Any, namespace: Any, index: int) -> None:
        # Only an export tells the dtype and the strides.
        stream = _native.Session({"device": "gpu", "threads": None, "max_memory": None}, index).stream()
        self.seen = _native.Array(array.__dlpack__(stream=stream), False)
        super().__init__(name, array, self.seen.dtype(), self.seen.shape(), index)
        self.namespace = namespace
        self.index = index

    def is_dense(self) -> bool:
        return self.seen.is_dense()

    def copy(self, dtype: str) -> Operand:
        if not self.namespace or not self.is_dense():
            raise TypeError(
                f"{self.name} cannot be converted, so it must be contiguous, aligned and of {dtype}"
            )
        converted = self.namespace.astype(self.result(), getattr(self.namespace, dtype))
        return _ForeignOnGpu(self.name, converted, self.namespace, self.index)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Operand:
        return _ForeignOnGpu(
            "the result", _native.empty_on_gpu(shape, dtype, self.index), self.namespace, self.index
        )

    def adopt(self, array: Any) -> Any:
        return self.namespace.asarray(array, device=self.result().device) if self.namespace else array

    def export(self, stream: int | None) -> object:
        return self.array.__dlpack__(stream=stream)

    def result(self) -> Any:
        is_ours = not hasattr(self.array, "__array_namespace__")
        return self.namespace.from_dlpack(self.array) if self.namespace and is_ours else self.array
