"""Describes the caller's numpy arrays to the library, where they lie."""

import ctypes as ct
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._errors import InvalidArgumentError, InvalidTypeError
from ._values import Shape, require_shape, wrong_type

HostVectors: TypeAlias = NDArray[Any] | tuple[NDArray[Any], NDArray[Any], NDArray[Any]]

BINARY32: dict[Any, int] = {np.dtype(np.float32): _abi.BINARY32}
FLOATS: dict[Any, int] = {np.dtype(np.float64): _abi.BINARY64, **BINARY32}
MASKS: dict[Any, int] = {np.dtype(np.uint32): _abi.UINT32}
_PER_AXIS = {_abi.BINARY64: _abi.BINARY64_PER_AXIS, _abi.BINARY32: _abi.BINARY32_PER_AXIS}


def borrow(array: object, name: str, shape: Shape, types: dict[Any, int] = FLOATS) -> _abi.Array:
    """Describes an array's rows, or says why that would take a copy."""
    if not isinstance(array, np.ndarray):
        raise wrong_type(name, "a numpy array, to be used in place", array)
    if not array.dtype.isnative:
        raise InvalidTypeError(f"{name} is byte-swapped ({array.dtype}); it must be native")
    if array.dtype not in types:
        raise InvalidTypeError(f"{name} must be {' or '.join(map(str, types))}, not {array.dtype}")
    require_shape(array, name, shape)
    stride = array.strides[0] if len(array) > 1 else 0
    if len(array) > 1 and stride < array.itemsize:
        raise InvalidArgumentError(
            f"{name} must have rows that follow one another, but their stride is {stride} bytes, "
            "as in a reversed or broadcast array"
        )
    return _abi.Array(array.ctypes.data, stride, types[array.dtype])


class BorrowedVectors:
    """An (n, 3) array in either order, or a tuple of three (n,) arrays: x, y and z.

    `described` is valid while this lives.
    """

    __slots__ = ("_arrays", "_axes", "_name", "count", "described")

    def __init__(
        self, given: Any, name: str, count: int | str = "n", types: dict[Any, int] = FLOATS
    ) -> None:
        self._name = name
        self._arrays = given if isinstance(given, tuple) else (given,)
        if not isinstance(given, tuple):
            self.described = borrow(given, name, (count, 3), types)
            if given.strides[1] != given.itemsize:
                self._describe_axes(tuple(given.T), count, types)
        elif len(given) == 3:
            self._describe_axes(given, count, types)
        else:
            raise InvalidArgumentError(f"{name} must have 3 arrays, x, y and z, not {len(given)}")
        self.count = len(self._arrays[0])

    def _describe_axes(self, axes: Any, count: int | str, types: dict[Any, int]) -> None:
        x = borrow(axes[0], f"{self._name}[0]", (count,), types)
        y, z = (borrow(axes[i], f"{self._name}[{i}]", (len(axes[0]),), types) for i in (1, 2))
        if not (x.type, x.stride) == (y.type, y.stride) == (z.type, z.stride):
            raise InvalidArgumentError(f"{self._name} must have one dtype and stride on all axes")
        self._axes = _abi.AxisArrays(x.data, y.data, z.data)
        self.described = _abi.Array(ct.addressof(self._axes), x.stride, _PER_AXIS[x.type])

    def require_writable(self) -> None:
        for array in self._arrays:
            if not array.flags.writeable:
                message = f"{self._name} is read-only, and the call would write it"
                raise InvalidArgumentError(message)
