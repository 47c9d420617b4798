"""Force fields. docs/fields.md has the arithmetic of the built-in ones."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from . import _abi
from ._callbacks import bind, call_with_callbacks
from ._library import Owned, c, create
from ._native import Native
from ._records import ZERO, Volume
from ._structs import decode, make, vec3
from ._values import Floats, Vector, flag, floats, instance, pointer, real, vectors, wrong_type

GRID_ATTRIBUTES = ("values", "min", "max")
CLASS_OF_KIND: dict[int, type["BuiltInField"]] = {}


class Field(Native):
    """An immutable field. Its value is in N or m/s^2, by the units that it is added with."""

    def sample(self, points: ArrayLike, velocities: ArrayLike = ZERO, time: float = 0.0) -> Floats:
        """The value at each of (n, 3) points, for (n, 3) velocities or one for all."""
        positions = floats(points, "points", ("n", 3))
        count = len(positions)
        values = np.zeros((count, 3))
        call_with_callbacks(
            c.field_sample_all,
            self._owned.id,
            pointer(positions),
            pointer(vectors(velocities, "velocities", count)),
            count,
            real(time, "time"),
            pointer(values),
        )
        return values

    def _is_custom(self) -> bool:
        return False


class BuiltInField(Field):
    """A field that runs inside the fused step."""

    _kind: ClassVar[int]

    def __init_subclass__(cls, kind: int | None = None) -> None:
        if kind is not None:
            cls._kind = kind
            CLASS_OF_KIND[kind] = cls

    def _to_c(self) -> _abi.FieldDef:
        definition = make(_abi.FieldDef, kind=self._kind)
        self._copy_into(definition, but=GRID_ATTRIBUTES)
        if isinstance(self, (GridField, GridWindField, GridMagneticField)):
            values = floats(self.values, "values", ("nz", "ny", "nx", 3))
            self._lend_copy("values", values, definition, "grid_values")
            definition.grid_counts = values.shape[2::-1]
            for corner in ("min", "max"):
                setattr(definition, f"grid_{corner}", vec3(getattr(self, corner), corner))
                vars(self)[corner] = decode(definition, f"grid_{corner}")
        return definition

    def _create(self) -> Owned:
        return create(c.field_create, c.field_destroy, self._to_c())


@dataclass(frozen=True, eq=False)
class GridField(BuiltInField, kind=_abi.FIELD_GRID):
    """The trilinear blend of `values[z, y, x]`, times `scale`. Zero outside its box.

    `values` has shape (nz, ny, nx, 3). Its first node sits on `min`, and its last on `max`. With
    `cell_centered`, each value is instead in the middle of one cell of that box.
    """

    values: ArrayLike
    _: KW_ONLY
    min: Vector
    max: Vector
    scale: float = 1.0
    cell_centered: bool = False


@dataclass(frozen=True, eq=False)
class GridWindField(BuiltInField, kind=_abi.FIELD_GRID_WIND):
    """Wind whose velocity is what a GridField gives."""

    values: ArrayLike
    _: KW_ONLY
    min: Vector
    max: Vector
    coefficient: float
    scale: float = 1.0
    cell_centered: bool = False


@dataclass(frozen=True, eq=False)
class GridMagneticField(BuiltInField, kind=_abi.FIELD_GRID_MAGNETIC):
    """A magnetic field, in T, that is what a GridField gives."""

    values: ArrayLike
    _: KW_ONLY
    min: Vector
    max: Vector
    charge: float = 1.0
    scale: float = 1.0
    cell_centered: bool = False


@dataclass(frozen=True)
class VolumeField(Field):
    """`inner`, confined to `volume`. Volumes nest."""

    inner: Field
    volume: Volume

    def _create(self) -> Owned:
        inner = instance(self.inner, "inner", Field)._owned
        volume = instance(self.volume, "volume", Volume)._to_c()
        return create(c.field_create_in_volume, c.field_destroy, inner.id, volume)

    def _is_custom(self) -> bool:
        return self.inner._is_custom()


@dataclass(frozen=True, eq=False)
class CustomField(Field):
    """A field of your own: `function(positions, velocities, time)`.

    It gets (n, 3) copies for all the awake bodies that it reaches, on the thread that steps them,
    and returns (n, 3) values or one vector for all. It may read its world, but not change or save
    it, and may not use its stepper. What it raises comes out of the stepping call, which leaves the
    bodies at a whole step. A FormulaField is much faster.
    """

    function: Callable[..., ArrayLike]
    _: KW_ONLY
    with_ids: bool = False
    """Gives it a fourth argument: each one's `Body.id`, or its row in a Stepper's arrays."""

    def _create(self) -> Owned:
        if not callable(self.function):
            raise wrong_type("function", "callable", self.function)
        definition = make(_abi.CustomFieldDef)
        bind(definition, self, flag(self.with_ids, "with_ids"))
        return create(c.field_create_custom, c.field_destroy, definition)

    def _is_custom(self) -> bool:
        return True
