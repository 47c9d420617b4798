"""Steps bodies that stay in the caller's own numpy arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi
from ._abi import ALL_GROUPS
from ._core import MAX_STEPS, MIN_SLICE, slice_length
from ._errors import InvalidArgumentError, InvalidTypeError
from ._library import c
from ._simulation import Simulation
from ._structs import fill, lend, lend_all, make
from ._values import (
    Shape,
    instance,
    integer,
    named,
    read_only,
    real,
    require_shape,
    uint32s,
    wrong_type,
)

_FLOATS: dict[Any, int] = {np.dtype(np.float64): _abi.BINARY64, np.dtype(np.float32): _abi.BINARY32}
_MASKS: dict[Any, int] = {np.dtype(np.uint32): _abi.UINT32}


def _borrow(array: object, name: str, shape: Shape, types: dict[Any, int] = _FLOATS) -> _abi.Array:
    """Describes an array where it lies, or says why that would take a copy."""
    if not isinstance(array, np.ndarray):
        raise wrong_type(name, "a numpy array, to be used in place", array)
    if not array.dtype.isnative:
        raise InvalidTypeError(f"{name} is byte-swapped ({array.dtype}); it must be native")
    if array.dtype not in types:
        raise InvalidTypeError(f"{name} must be {' or '.join(map(str, types))}, not {array.dtype}")
    require_shape(array, name, shape)
    if array.ndim == 2 and len(array) > 0 and array.strides[1] != array.itemsize:
        raise InvalidArgumentError(
            f"{name} must have each row's x, y and z side by side, but they are {array.strides[1]} "
            "bytes apart, as in a Fortran-ordered or transposed array"
        )
    stride = array.strides[0] if len(array) > 1 else 0
    if len(array) > 1 and stride < array[0].nbytes:
        raise InvalidArgumentError(
            f"{name} must have rows that follow one another, but their stride is {stride} bytes, "
            "as in a reversed or broadcast array"
        )
    return _abi.Array(array.ctypes.data, stride, types[array.dtype])


def _require_writable(array: NDArray[Any] | None, name: str) -> None:
    if array is None:
        raise InvalidArgumentError(f"a step needs {name}")
    if not array.flags.writeable:
        raise InvalidArgumentError(f"{name} is read-only, and the call would write it")


class HostBodies:
    """Your arrays, checked and bound once, and then read and written in place by a Stepper.

    `positions`, `velocities` and `forces` are (n, 3), of float64 or float32. They may be slices or
    fields of a structured array, with each row's three numbers side by side. `forces` are your
    own newtons, which add to the fields'. The next four take one value for all, or an (n,) array,
    which for `groups` is of uint32. `attributes` are (n,) arrays that formulas read by name, and
    may include "radius" and "age". No array is ever copied: one that would need it is refused.
    """

    __slots__ = ("_arrays", "_attributes", "_definition")

    def __init__(
        self,
        positions: NDArray[Any],
        velocities: NDArray[Any] | None = None,
        *,
        forces: NDArray[Any] | None = None,
        mass: float | NDArray[Any] = 1.0,
        linear_damping: float | NDArray[Any] = 0.0,
        gravity_scale: float | NDArray[Any] = 1.0,
        groups: int | NDArray[np.uint32] = ALL_GROUPS,
        indices: ArrayLike | None = None,
        attributes: Mapping[str, NDArray[Any]] | None = None,
    ) -> None:
        definition = make(_abi.HostBodies, positions=_borrow(positions, "positions", ("n", 3)))
        definition.count = count = len(positions)
        for name, array in (("velocities", velocities), ("forces", forces)):
            if array is not None:
                setattr(definition, name, _borrow(array, name, (count, 3)))
        for name, member, given, types in (
            ("mass", "masses", mass, _FLOATS),
            ("linear_damping", "linear_dampings", linear_damping, _FLOATS),
            ("gravity_scale", "gravity_scales", gravity_scale, _FLOATS),
            ("groups", "group_masks", groups, _MASKS),
        ):
            if np.isscalar(given):
                fill(definition, **{name: given})
            else:
                setattr(definition, member, _borrow(given, name, (count,), types))
        columns = named(attributes, "attributes")
        inputs = [_abi.HostInput(key, _borrow(own, label, (count,))) for key, label, own in columns]
        lend_all(definition, "attributes", "attribute_count", inputs)
        self._arrays = (positions, velocities, forces, mass, linear_damping, gravity_scale, groups)
        self._attributes = columns, definition
        self._definition = definition
        self.set_indices(indices)

    def set_indices(self, indices: ArrayLike | None) -> None:
        """Picks the rows to work on, each at most once, or with None all. This list is copied."""
        # A new struct, since another thread may be stepping with the old one.
        definition = _abi.HostBodies.from_buffer_copy(self._definition)
        if indices is None:
            definition.indices, definition.index_count = None, make(_abi.HostBodies).index_count
        else:
            rows = read_only(uint32s(indices, "indices", ("n",)))
            lend(definition, "indices", rows)
            definition.index_count = len(rows)
        self._definition = definition

    def __reduce__(self) -> Any:
        raise InvalidTypeError("HostBodies cannot be copied or pickled: bind the arrays again")


class Stepper(Simulation):
    """Fields, gravity and a clock for HostBodies. The settings for sleep and contacts play no part.

    Float64 bodies get the bits of free particles in a World. Float32 ones are rounded after each
    step. What a call writes must share no byte with another of its arrays.
    """

    __slots__ = ()
    _prefix = "stepper"

    def step(self, bodies: HostBodies) -> None:
        """Takes the bodies and the clock through one step, without the GIL."""
        self._advance(_steppable(bodies), 1)

    def advance(self, bodies: HostBodies, steps: int) -> None:
        """Takes many steps without the GIL: the bits of single ones, and usually much faster.

        It stops as `World.advance` does, at the whole step that `time` gives.
        """
        definition = _steppable(bodies)
        left = integer(steps, "steps", 0, MAX_STEPS)
        with self._core.lock:
            if left > MIN_SLICE:
                length = slice_length(min(definition.count, definition.index_count))
                while left > length:
                    self._advance(definition, length)
                    left -= length
            self._advance(definition, left)

    def _advance(self, bodies: _abi.HostBodies, steps: int) -> None:
        self._core.advance(c.stepper_advance, c.stepper_advance_until_sigint, steps, bodies)

    def sum_forces(
        self, bodies: HostBodies, *, time: float | None = None, out: NDArray[Any] | None = None
    ) -> NDArray[Any]:
        """Each body's total in N, by default at `self.time`.

        It writes the picked rows of `out`, or of a new (n, 3) array of zeros. If `out` is the
        bodies' own `forces`, the fields are thereby added to those.
        """
        definition, out, target = _with_output(bodies, out)
        time = self.time if time is None else real(time, "time")
        self._core.sample(c.stepper_sum_forces, definition, time, target)
        return out

    def gravity_at(self, bodies: HostBodies, *, out: NDArray[Any] | None = None) -> NDArray[Any]:
        """The gravity at each body in m/s^2, before its scale. `out` is as in `sum_forces`."""
        definition, out, target = _with_output(bodies, out)
        self._core.call(c.stepper_gravity_at, definition, target)
        return out


def _steppable(bodies: HostBodies) -> _abi.HostBodies:
    if not isinstance(bodies, HostBodies):
        raise wrong_type("bodies", "HostBodies", bodies)
    _require_writable(bodies._arrays[0], "positions")
    _require_writable(bodies._arrays[1], "velocities")
    return bodies._definition


def _with_output(
    bodies: HostBodies, out: NDArray[Any] | None
) -> tuple[_abi.HostBodies, NDArray[Any], _abi.Array]:
    definition = instance(bodies, "bodies", HostBodies)._definition
    if out is None:
        out = np.zeros((definition.count, 3))
    target = _borrow(out, "out", (definition.count, 3))
    _require_writable(out, "out")
    return definition, out, target
