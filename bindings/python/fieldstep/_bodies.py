"""Many bodies of a world at once."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _abi
from ._body import Body
from ._core import Core
from ._errors import InvalidArgumentError
from ._library import c
from ._values import Floats, c_text, numbers_for, pointer, read_only, vectors


class Bodies(Sequence[Body]):
    """A fixed list of bodies. An integer picks a Body; a slice, a mask or indices pick Bodies.

    Its arrays are read-only copies, in the list's own order. Its setters change all or none.
    """

    __slots__ = ("_core", "_keys")

    def __init__(self, core: Core, keys: NDArray[np.uint64]) -> None:
        self._core = core
        self._keys = np.ascontiguousarray(keys)

    @property
    def positions(self) -> Floats:
        """Shape (n, 3), in m."""
        return self._gather(c.world_get_positions, np.float64, 3)

    @property
    def velocities(self) -> Floats:
        """Shape (n, 3), in m/s."""
        return self._gather(c.world_get_velocities, np.float64, 3)

    @property
    def rotations(self) -> Floats:
        """Shape (n, 4): quaternions (x, y, z, w). A particle is not turned."""
        return self._gather(c.world_get_rotations, np.float64, 4)

    @property
    def angular_velocities(self) -> Floats:
        """Shape (n, 3), in rad/s about the world's axes. A particle has none."""
        return self._gather(c.world_get_angular_velocities, np.float64, 3)

    @property
    def unwrapped_positions(self) -> Floats:
        """Each one's `Body.unwrapped_position`."""
        return self._gather(c.world_get_unwrapped_positions, np.float64, 3)

    @property
    def ages(self) -> Floats:
        """Seconds since each was added."""
        return self._gather(c.world_get_ages, np.float64)

    @property
    def ids(self) -> NDArray[np.int64]:
        """Each one's `Body.id`."""
        return self._gather(c.world_get_ids, np.int64)

    @property
    def rows(self) -> NDArray[np.intp]:
        """Each one's `Body.row`."""
        return self._gather(c.world_get_rows, np.intp)

    def set_positions(self, positions: ArrayLike) -> None:
        """Takes shape (n, 3), or one vector for all, and wakes sleepers."""
        self._call(c.world_set_positions, pointer(vectors(positions, "positions", len(self))))

    def set_velocities(self, velocities: ArrayLike) -> None:
        """Takes shape (n, 3), or one vector for all, and wakes sleepers."""
        self._call(c.world_set_velocities, pointer(vectors(velocities, "velocities", len(self))))

    def attribute(self, name: str) -> Floats:
        """Each one's value of one of `World.attribute_names`."""
        values = np.empty(len(self))
        self._call(c.world_get_attributes, c_text(name, "name"), pointer(values))
        return read_only(values)

    def set_attribute(self, name: str, values: ArrayLike) -> None:
        """Takes shape (n,), or one number for all. A new name is 0 for the world's other bodies."""
        own = numbers_for(values, "values", len(self))
        self._call(c.world_set_attributes, c_text(name, "name"), pointer(own))

    def remove(self) -> None:
        """Takes them out of their world."""
        self._call(c.world_remove_bodies)

    def __len__(self) -> int:
        return len(self._keys)

    def __iter__(self) -> Iterator[Body]:
        return (Body(self._core, key) for key in self._keys.tolist())

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> Body: ...

    @overload
    def __getitem__(self, index: slice | Sequence[int] | NDArray[Any]) -> "Bodies": ...

    def __getitem__(self, index: Any) -> "Body | Bodies":
        keys = self._keys[index]
        if keys.ndim > 1:
            raise InvalidArgumentError(f"an index of Bodies must have one axis, not {keys.ndim}")
        return Bodies(self._core, keys) if keys.ndim else Body(self._core, int(keys))

    def __repr__(self) -> str:
        return f"<{len(self)} Bodies>"

    def _call(self, function: Any, *arguments: object) -> None:
        self._core.call(function, pointer(self._keys, _abi.Body), len(self), *arguments)

    def _gather(self, function: Any, dtype: DTypeLike, *width: int) -> NDArray[Any]:
        values = np.empty((len(self), *width), dtype)
        self._call(function, values.ctypes.data_as(function.argtypes[-1]))
        return read_only(values)
