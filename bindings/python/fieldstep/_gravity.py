"""Gravity that depends on where a body stands. docs/gravity.md has the rules."""

from collections.abc import Iterable, Iterator
from typing import Any

from numpy.typing import ArrayLike

from . import _abi
from ._abi import ALL_GROUPS
from ._body import Body
from ._core import Core, Handle
from ._library import c
from ._records import NO_ROTATION, ZERO
from ._shapes import Collider, Shape, collider_array
from ._structs import (
    GravityCombine,
    GravityFalloff,
    GravityShape,
    fill,
    lend,
    make,
    read,
    require_known,
)
from ._values import Vector, floats

_PLAIN = (
    *("shape", "strength", "falloff", "radius", "range", "position", "rotation", "half_extents"),
    *("direction", "length", "priority", "combine", "groups", "enabled"),
)
_OTHERS = ("curve", "points", "colliders", "owner")


def _describe(core: Core, definition: _abi.GravityDef, /, **values: Any) -> _abi.GravityDef:
    for name, count, width in (("curve", "curve_count", 2), ("points", "point_count", 3)):
        if name in values:
            given = values.pop(name)
            setattr(definition, count, 0)
            if given is not None:
                array = floats(given, name, ("n", width))
                lend(definition, name, array)
                setattr(definition, count, len(array))
    if "colliders" in values:
        definition.colliders = colliders = collider_array(values.pop("colliders"))
        definition.collider_count = len(colliders)
    if "owner" in values:
        owner = values.pop("owner")
        definition.owner = _abi.Body() if owner is None else Body._within(core, owner, "owner")
    return fill(definition, **values)


class GravityField(Handle):
    """One field of a GravityList. Changes keep its place in the order."""

    __slots__ = ()
    _struct = _abi.GravityField

    @property
    def parameters(self) -> dict[str, Any]:
        """A copy of its arguments of `GravityList.add`, but for the arrays and the owner."""
        return read(self._definition(), _PLAIN)

    def update(self, **parameters: Any) -> None:
        """Changes any of the arguments of `GravityList.add`."""
        require_known(parameters, _PLAIN + _OTHERS, "a gravity field")
        with self._core.lock:
            self._call(c.gravity_list_set, _describe(self._core, self._definition(), **parameters))

    def remove(self) -> None:
        """Takes it out of its list."""
        self._call(c.gravity_list_remove)

    def _definition(self) -> _abi.GravityDef:
        return self._core.get_struct(_abi.GravityDef, c.gravity_list_get, self._handle)


class GravityList:
    """The gravity fields of a world or a stepper, in registration order."""

    __slots__ = ("_core",)

    def __init__(self, core: Core) -> None:
        self._core = core

    def add(
        self,
        shape: GravityShape = "point",
        *,
        strength: float = 9.81,
        falloff: GravityFalloff = "constant",
        radius: float = 1.0,
        range: float = 0.0,
        position: Vector = ZERO,
        rotation: Vector = NO_ROTATION,
        half_extents: Vector = ZERO,
        direction: Vector = (0.0, -1.0, 0.0),
        length: float = 0.0,
        priority: float = 0.0,
        combine: GravityCombine = "priority",
        groups: int = ALL_GROUPS,
        enabled: bool = True,
        curve: ArrayLike | None = None,
        points: ArrayLike | None = None,
        colliders: Iterable[Collider | Shape] = (),
        owner: Body | None = None,
    ) -> GravityField:
        """Appends a field of `strength` m/s^2 at `radius`, which reaches to `range` or everywhere.

        It pulls toward its `position`, a `length` of its Y axis, the surface of `colliders` or the
        path through (n, 3) `points`; or along `direction`, within `half_extents`. A `curve` is
        (n, 2) distances and scales. In a world, an `owner` carries the field and does not feel it.
        """
        values = {name: value for name, value in locals().items() if name != "self"}
        definition = _describe(self._core, make(_abi.GravityDef), **values)
        return GravityField(self._core, self._core.get(c.gravity_list_add, definition))

    def __len__(self) -> int:
        return len(self._fields())

    def __iter__(self) -> Iterator[GravityField]:
        return iter(self._fields())

    def __getitem__(self, index: int) -> GravityField:
        return self._fields()[index]

    def _fields(self) -> list[GravityField]:
        return GravityField._all(self._core, self._core.get_keys(c.gravity_list_fields))
