"""The library's arrays, for NumPy and for any library that takes DLPack. None is copied."""
from __future__ import annotations

import ctypes
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _library
from ._library import library

_DLPACK_CPU, _DLPACK_CUDA = 1, 2


class _Memory:
    """Frees a library's array once no NumPy array and no DLPack tensor refers to it."""

    def __init__(self, array: _library.Array) -> None:
        weakref.finalize(self, library.gridloom_array_free, array).atexit = False
        self.__array_interface__ = {"version": 3, "data": (array.data, False), "typestr": array.dtype.decode(),
                                    "shape": tuple(array.shape[:array.axes])}


class _TensorStart(ctypes.Structure):
    """The first members of DLPack's DLManagedTensor."""
    _fields_ = [("data", ctypes.c_void_p), ("device_type", ctypes.c_int32), ("device_id", ctypes.c_int32)]


_tensor_in = ctypes.PYFUNCTYPE(ctypes.POINTER(_TensorStart), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi))


def numpy_view(array: _library.Array) -> NDArray[Any]:
    """Takes over the array."""
    return np.asarray(_Memory(array))


class DeviceArray:
    """An array on the pipeline's device, for `torch.from_dlpack`, `cupy.from_dlpack` or `jax.dlpack.from_dlpack`."""

    def __init__(self, array: _library.Array) -> None:
        # NumPy only describes a GPU's memory here, and must never read it. So the view is kept from debuggers too.
        view = numpy_view(array)
        self._export = view.__dlpack__
        self._device = (_DLPACK_CPU, 0) if array.gpu < 0 else (_DLPACK_CUDA, array.gpu)
        self.shape: tuple[int, ...] = view.shape
        self.dtype: np.dtype[Any] = view.dtype

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._device

    def __dlpack__(self, *, stream: object = None, **options: Any) -> Any:
        """The array is complete, so it is ready on any `stream`."""
        if self._device[0] == _DLPACK_CPU:
            return self._export(**options)
        if options.get("copy") or options.get("dl_device") not in (None, self._device):
            raise BufferError("a DeviceArray is shared where it lies; use Pipeline.array for a copy on the host")
        # NumPy's capsule has the destructor and the deleter, which must be C functions. Only its device is wrong.
        capsule = self._export()
        tensor = _tensor_in(capsule, b"dltensor").contents
        tensor.device_type, tensor.device_id = self._device
        return capsule

    def __repr__(self) -> str:
        place = "cpu" if self._device[0] == _DLPACK_CPU else f"cuda:{self._device[1]}"
        return f"DeviceArray(shape={self.shape}, dtype={self.dtype}, device={place})"
