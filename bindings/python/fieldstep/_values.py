"""Checks numbers and arrays on their way to C, since ctypes would wrap or misread them."""

import ctypes as ct
import numbers
import operator
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._errors import InvalidArgumentError, InvalidTypeError

Floats: TypeAlias = NDArray[np.float64]
Vector: TypeAlias = Sequence[float] | NDArray[Any]
"""Three numbers, or for a rotation the four of a quaternion (x, y, z, w)."""

UINT32_MAX = 2**32 - 1
SIZE_MAX = ct.c_size_t(-1).value

T = TypeVar("T")


def wrong_type(name: str, wanted: str, value: object) -> InvalidTypeError:
    return InvalidTypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def instance(value: object, name: str, kind: type[T]) -> T:
    if not isinstance(value, kind):
        raise wrong_type(name, f"a {kind.__name__}", value)
    return value


def integer(value: Any, name: str, low: int = 0, high: int = SIZE_MAX) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, np.integer)):
        raise wrong_type(name, "an integer", value)
    number = operator.index(value)
    if not low <= number <= high:
        raise InvalidArgumentError(f"{name} must be from {low} to {high}, not {number}")
    return number


def real(value: object, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise wrong_type(name, "a real number", value)
    try:
        return float(value)
    except OverflowError:
        raise InvalidArgumentError(f"{name} is too large for a float") from None


def flag(value: object, name: str) -> bool:
    if not isinstance(value, (bool, np.bool_)):
        raise wrong_type(name, "True or False", value)
    return bool(value)


def c_string(text: bytes, name: str) -> bytes:
    if b"\0" in text:
        raise InvalidArgumentError(f"{name} must not hold a null character")
    return text


def c_text(value: object, name: str) -> bytes:
    return c_string(instance(value, name, str).encode(errors="replace"), name)


def named(value: object, name: str) -> list[tuple[bytes, str, Any]]:
    """The items of a mapping or of None: each key for C, that key for messages, and its value."""
    if value is None:
        return []
    if not isinstance(value, Mapping):
        raise wrong_type(name, "a dict", value)
    return [(c_text(key, f"a key of {name}"), f"{name}[{key!r}]", value[key]) for key in value]


Shape: TypeAlias = tuple[int | str, ...]
"""A name stands for any length."""


def require_shape(array: NDArray[Any], name: str, shape: Shape) -> None:
    if array.ndim != len(shape) or any(
        isinstance(wanted, int) and wanted != length
        for wanted, length in zip(shape, array.shape, strict=True)
    ):
        wanted = str(shape).replace("'", "")
        raise InvalidArgumentError(f"{name} must have shape {wanted}, not {array.shape}")


def as_array(value: ArrayLike, name: str, kinds: str = "fiu") -> NDArray[Any]:
    """`kinds` are numpy's letters for floats, signed integers and unsigned ones."""
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise InvalidArgumentError(f"{name} is not an array: {error}") from None
    if array.dtype.kind not in kinds and array.size > 0:
        wanted = "real numbers" if "f" in kinds else "integers"
        raise InvalidTypeError(f"{name} must hold {wanted}, not {array.dtype}")
    return array


def floats(value: ArrayLike, name: str, shape: Shape) -> Floats:
    """As packed float64, copied only if it is not that already."""
    array = as_array(value, name)
    require_shape(array, name, shape)
    return np.require(array, np.float64, ["C_CONTIGUOUS", "ALIGNED"])


def vectors(value: ArrayLike, name: str, count: int) -> Floats:
    """Shape (count, 3), from that or from one vector for all."""
    array = as_array(value, name)
    if array.shape == (3,):
        array = np.broadcast_to(array, (count, 3))
    return floats(array, name, (count, 3))


def numbers_for(value: ArrayLike, name: str, count: int) -> Floats:
    """Shape (count,), from that or from one number for all."""
    array = as_array(value, name)
    return floats(array if array.ndim else np.broadcast_to(array, count), name, (count,))


def integers(value: ArrayLike, name: str, shape: Shape, dtype: Any) -> NDArray[Any]:
    """A packed copy, if every number fits."""
    array = as_array(value, name, "iu")
    require_shape(array, name, shape)
    if array.size > 0:
        limits = np.iinfo(dtype)
        for extreme in (array.min(), array.max()):
            integer(extreme, f"each of {name}", limits.min, limits.max)
    return np.array(array, dtype, order="C")


def uint32s(value: ArrayLike, name: str, shape: Shape) -> NDArray[np.uint32]:
    return integers(value, name, shape, np.uint32)


def read_only(array: NDArray[Any]) -> NDArray[Any]:
    """For a copy of state, so that a write that would be lost raises instead."""
    array.flags.writeable = False
    return array


def pointer(array: NDArray[Any], to: Any = ct.c_double) -> Any:
    """It keeps the array alive, as does any struct that it is stored in."""
    first = to.from_address(array.ctypes.data)
    first.array = array
    return ct.pointer(first)


class _Memory:
    def __init__(self, interface: dict[str, object], owner: object) -> None:
        self.__array_interface__ = interface
        self._owner = owner


def view(
    first: Any,
    shape: tuple[int, ...],
    dtype: DTypeLike = np.float64,
    *,
    owner: object = None,
    writable: bool = False,
) -> NDArray[Any]:
    """An array over C memory. It and every slice of it keep `owner` alive."""
    if 0 in shape:
        empty = np.empty(shape, dtype)
        return empty if writable else read_only(empty)
    data = (ct.addressof(first.contents), not writable)
    interface = {"version": 3, "shape": shape, "typestr": np.dtype(dtype).str, "data": data}
    return np.asarray(_Memory(interface, owner))
