"""Shapes and colliders. Sizes are in metres."""

import ctypes as ct
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, TypeAlias

from numpy.typing import ArrayLike

from . import _abi
from ._errors import InvalidArgumentError
from ._library import Owned, c, create, output
from ._native import Native
from ._records import DEFAULT_CONTACT, NO_ROTATION, UP, ZERO, ContactProperties, MassProperties
from ._structs import fill, make, read
from ._values import Vector, floats, instance, integer, real, uint32s, wrong_type


class Shape(Native):
    """Immutable. A simple one is centred on its origin, and one with an axis stands along Y."""

    _kind: ClassVar[int]

    def _create(self) -> Owned:
        definition = make(_abi.ShapeDef, kind=self._kind)
        self._describe(definition)
        return create(c.shape_create, c.shape_destroy, definition)

    def _describe(self, definition: _abi.ShapeDef) -> None:
        self._copy_into(definition)

    def _lend_points(self, name: str, definition: _abi.ShapeDef) -> None:
        points = floats(getattr(self, name), name, ("n", 3))
        self._lend_copy(name, points, definition, "points")
        definition.point_count = len(points)


@dataclass(frozen=True)
class Sphere(Shape):
    """Alone about a body's centre of mass, it is the cheapest shape to collide."""

    _kind = _abi.SHAPE_SPHERE
    radius: float


@dataclass(frozen=True)
class Box(Shape):
    """Along the axes of its frame."""

    _kind = _abi.SHAPE_BOX
    half_extents: Vector


@dataclass(frozen=True)
class Capsule(Shape):
    """`half_height` leaves out the caps."""

    _kind = _abi.SHAPE_CAPSULE
    radius: float
    half_height: float


@dataclass(frozen=True)
class Cylinder(Shape):
    """Its ends are flat."""

    _kind = _abi.SHAPE_CYLINDER
    radius: float
    half_height: float


@dataclass(frozen=True)
class Cone(Shape):
    """Its tip is up, and its centre of mass halfway from its origin to its base."""

    _kind = _abi.SHAPE_CONE
    radius: float
    half_height: float


@dataclass(frozen=True)
class Circle(Shape):
    """In two dimensions: the XY plane."""

    _kind = _abi.SHAPE_CIRCLE
    radius: float


@dataclass(frozen=True)
class Rectangle(Shape):
    """In two dimensions: the XY plane."""

    _kind = _abi.SHAPE_RECTANGLE
    half_width: float
    half_height: float


@dataclass(frozen=True)
class Plane(Shape):
    """All that lies on or behind the plane through the origin."""

    _kind = _abi.SHAPE_PLANE
    normal: Vector = UP


@dataclass(frozen=True, eq=False)
class ConvexHull(Shape):
    """The smallest convex solid around (n, 3) points, which must not all lie in one plane."""

    _kind = _abi.SHAPE_CONVEX_HULL
    points: ArrayLike

    def _describe(self, definition: _abi.ShapeDef) -> None:
        self._lend_points("points", definition)


@dataclass(frozen=True, eq=False)
class TriangleMesh(Shape):
    """(n, 3) vertices, and (m, 3) indices of them, anticlockwise as seen from the front."""

    _kind = _abi.SHAPE_TRIANGLE_MESH
    vertices: ArrayLike
    triangles: ArrayLike

    def _describe(self, definition: _abi.ShapeDef) -> None:
        self._lend_points("vertices", definition)
        triangles = uint32s(self.triangles, "triangles", ("m", 3))
        self._lend_copy("triangles", triangles, definition, "triangles")
        definition.triangle_count = len(triangles)


@dataclass(frozen=True, eq=False)
class Terrain(Shape):
    """`heights[row, column]` stands at (column * spacing, height, row * spacing)."""

    _kind = _abi.SHAPE_TERRAIN
    heights: ArrayLike
    spacing: float = 1.0

    def _describe(self, definition: _abi.ShapeDef) -> None:
        self._copy_into(definition, but=("heights",))
        heights = floats(self.heights, "heights", ("rows", "columns"))
        self._lend_copy("heights", heights, definition, "heights")
        definition.rows, definition.columns = heights.shape


@dataclass(frozen=True)
class Collider:
    """One part of a body's shape, placed in the body's frame.

    Wherever colliders are wanted, a bare Shape stands for one with these defaults.
    """

    shape: Shape
    _: KW_ONLY
    position: Vector = ZERO
    rotation: Vector = NO_ROTATION
    contact: ContactProperties = DEFAULT_CONTACT
    density: float = 1.0
    """kg/m^3, for `add_rigid_body` and `mass_properties_of`."""

    def __post_init__(self) -> None:
        vars(self).update(read(self._to_c().offset, ("position", "rotation")))

    def _to_c(self) -> _abi.Collider:
        shape = instance(self.shape, "shape", Shape)._owned.id
        collider = make(_abi.Collider, shape=shape, contact=self.contact, density=self.density)
        fill(collider.offset, position=self.position, rotation=self.rotation)
        return collider


Colliders: TypeAlias = Iterable[Collider | Shape] | Collider | Shape


def collider_array(colliders: Colliders) -> Any:
    """A C array, which keeps the shapes alive."""
    if isinstance(colliders, (Collider, Shape)):
        colliders = [colliders]
    if not isinstance(colliders, Iterable):
        raise wrong_type("colliders", "a list", colliders)
    parts = [
        Collider(each) if isinstance(each, Shape) else instance(each, "each collider", Collider)
        for each in colliders
    ]
    array = (_abi.Collider * len(parts))(*(part._to_c() for part in parts))
    vars(array)["parts"] = parts
    return array


def weigh(array: Any, *, mass: float | None, density: float | None, dimensions: int = 3) -> Any:
    """The C mass properties of a `collider_array`. `density` replaces those of its colliders."""
    total = None if mass is None else ct.c_double(real(mass, "mass"))
    if density is not None:
        if len(array) == 0:
            raise InvalidArgumentError("density needs colliders, to give a volume")
        for collider in array:
            fill(collider, density=density)
    return output(c.compute_mass_properties, array, len(array), dimensions, total)


def mass_properties_of(
    colliders: Colliders, *, mass: float | None = None, dimensions: int = 3
) -> MassProperties:
    """The colliders as one solid. Given a `mass`, their densities are scaled to reach it."""
    dimensions = integer(dimensions, "dimensions", 2, 3)
    return MassProperties._from_c(
        weigh(collider_array(colliders), mass=mass, density=None, dimensions=dimensions)
    )
