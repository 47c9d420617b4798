"""Ropes, cloth, jellies and balloons. docs/soft-bodies.md has the rules."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _abi
from ._bodies import Bodies
from ._body import Body
from ._core import Handle
from ._library import Function, Owned, c, create, listed, output
from ._records import Pose
from ._shapes import TriangleMesh
from ._structs import lend, make
from ._values import Floats, floats, instance, integer, read_only, uint32s, view


@dataclass(frozen=True, kw_only=True)
class SoftProperties:
    """What a soft shape is made of. A compliance is the inverse of a stiffness, and is >= 0."""

    compliance: float = 0.0
    """m/N, between neighbours. Infinity leaves such links out, here and below."""
    shear_compliance: float | None = None
    """m/N, across the cells. By default `compliance`."""
    bend_compliance: float = math.inf
    """m/N, between next neighbours but one, or across a mesh's edge."""
    volume_compliance: float = 0.0
    """m^3/Pa"""
    pressure: float = 0.0
    """Of a closed mesh: the multiple of its own volume to which it is blown up."""
    drag: float = 0.0
    """How the triangles catch the air. A flat plate has about 1 of this, and of `lift`."""
    lift: float = 0.0
    air_density: float = 1.2
    """kg/m^3"""
    iterations: int = 1
    """The least cycles into which it divides a substep."""
    youngs_modulus: float = 0.0
    """Pa. Unless it is 0, it takes the place of the compliances, but for that of a pressure."""
    poissons_ratio: float = 0.3
    """From 0 to 0.5."""
    density: float = 0.0
    """kg/m^3. Unless it is 0, it replaces the particle mass."""
    thickness: float = 0.0
    """m, of cloth or a mesh, or a rope's diameter. A modulus or a density needs it there."""
    damping: float = 0.05
    """About the damping ratio of its slowest vibration. It leaves rigid motion alone."""
    tear_strain: float = math.inf
    """A link of rope or cloth that is stretched by more than this share breaks."""


_RIGID_LINKS = SoftProperties()


class SoftShape:
    """Immutable, and made by `rope`, `cloth`, `block`, `mesh`, `filled_mesh` or `network`.

    Bodies that share one are solved side by side. Its arrays are read-only, and index `points`.
    """

    __slots__ = ("_owned", "_topology")

    def __init__(self, owned: Owned) -> None:
        self._owned = owned
        self._topology = make(_abi.SoftTopology)
        c.soft_shape_topology(owned.id, self._topology)

    @staticmethod
    def rope(
        count: int, *, spacing: float = 0.1, properties: SoftProperties = _RIGID_LINKS
    ) -> "SoftShape":
        """Particle i rests at (i, 0, 0) * spacing."""
        return _shape(_abi.SOFT_ROPE, properties, columns=integer(count, "count"), spacing=spacing)

    @staticmethod
    def cloth(
        rows: int, columns: int, *, spacing: float = 0.1, properties: SoftProperties = _RIGID_LINKS
    ) -> "SoftShape":
        """Particle `row * columns + column` rests at (column, 0, row) * spacing."""
        return _shape(_abi.SOFT_CLOTH, properties, rows=rows, columns=columns, spacing=spacing)

    @staticmethod
    def block(
        layers: int,
        rows: int,
        columns: int,
        *,
        spacing: float = 0.1,
        properties: SoftProperties = _RIGID_LINKS,
    ) -> "SoftShape":
        """Particle `(layer * rows + row) * columns + column` is (column, layer, row) * spacing."""
        return _shape(
            _abi.SOFT_BLOCK, properties, layers=layers, rows=rows, columns=columns, spacing=spacing
        )

    @staticmethod
    def mesh(mesh: TriangleMesh, *, properties: SoftProperties = _RIGID_LINKS) -> "SoftShape":
        """A particle for each distinct point that the triangles use."""
        mesh = instance(mesh, "mesh", TriangleMesh)
        return _shape(_abi.SOFT_MESH, properties, mesh=mesh._owned.id)

    @staticmethod
    def filled_mesh(
        mesh: TriangleMesh, *, spacing: float = 0.1, properties: SoftProperties = _RIGID_LINKS
    ) -> "SoftShape":
        """Fills a closed mesh with tetrahedra of about that size, which carry its vertices."""
        mesh = instance(mesh, "mesh", TriangleMesh)
        return _shape(_abi.SOFT_FILLED_MESH, properties, mesh=mesh._owned.id, spacing=spacing)

    @staticmethod
    def network(
        points: ArrayLike,
        *,
        links: ArrayLike | None = None,
        triangles: ArrayLike | None = None,
        tetrahedra: ArrayLike | None = None,
        properties: SoftProperties = _RIGID_LINKS,
    ) -> "SoftShape":
        """(n, 3) particles of your own, and (m, 2), (m, 3) and (m, 4) indices of them.

        The edges of triangles and tetrahedra become links too. With tetrahedra and no triangles,
        their outer faces are the surface.
        """
        places = floats(points, "points", ("n", 3))
        definition = _definition(_abi.SOFT_NETWORK, properties, point_count=len(places))
        lend(definition, "points", places)
        for name, count, given, width in (
            ("links", "link_count", links, 2),
            ("triangles", "triangle_count", triangles, 3),
            ("tetrahedra", "tetrahedron_count", tetrahedra, 4),
        ):
            if given is not None:
                indices = uint32s(given, name, ("m", width))
                lend(definition, name, indices)
                setattr(definition, count, len(indices))
        return _create(definition)

    @property
    def points(self) -> Floats:
        """Shape (n, 3): where the particles rest, in the shape's frame."""
        return view(self._topology.points, (self._topology.point_count, 3), owner=self._owned)

    @property
    def links(self) -> NDArray[np.uint32]:
        """Shape (m, 2): those between neighbours, then against shear, then against bending."""
        return self._indices(self._topology.links, self._topology.link_count, 2)

    @property
    def triangles(self) -> NDArray[np.uint32]:
        """Shape (m, 3): the particles' surface."""
        return self._indices(self._topology.triangles, self._topology.triangle_count, 3)

    @property
    def surface_triangles(self) -> NDArray[np.uint32]:
        """Shape (m, 3): the surface to draw. These index `SoftBody.surface`, and not `points`."""
        topology = self._topology
        return self._indices(topology.surface_triangles, topology.surface_triangle_count, 3)

    @property
    def tetrahedra(self) -> NDArray[np.uint32]:
        """Shape (m, 4), of a block, a filled mesh or a network."""
        return self._indices(self._topology.tetrahedra, self._topology.tetrahedron_count, 4)

    def particle_of_vertex(self, vertex: int) -> int | None:
        """The index in `points` of a mesh's vertex, or None if no triangle uses that point."""
        vertex = integer(vertex, "vertex")
        particle: int = output(c.soft_shape_particle_of_vertex, self._owned.id, vertex)
        return None if particle < 0 else particle

    def _indices(self, first: object, count: int, width: int) -> NDArray[np.uint32]:
        return view(first, (count, width), np.uint32, owner=self._owned)


def _definition(form: int, properties: SoftProperties, **sizes: object) -> _abi.SoftShapeDef:
    values = vars(instance(properties, "properties", SoftProperties))
    return make(_abi.SoftShapeDef, form=form, **values, **sizes)


def _create(definition: _abi.SoftShapeDef) -> SoftShape:
    return SoftShape(create(c.soft_shape_create, c.soft_shape_destroy, definition))


def _shape(form: int, properties: SoftProperties, **sizes: object) -> SoftShape:
    return _create(_definition(form, properties, **sizes))


class SoftBody(Handle):
    """A soft body in a world. Read, push and pin it through its particles."""

    __slots__ = ()
    _struct = _abi.SoftBody

    @property
    def particles(self) -> Bodies:
        """In the order of the shape's points."""
        return Bodies(self._core, self._core.get_keys(c.soft_body_particles, self._handle))

    @property
    def shape(self) -> SoftShape:
        """What it was made from."""
        with self._core.lock:
            return SoftShape(
                create(c.soft_body_create_shape, c.soft_shape_destroy, self._core.id, self._handle)
            )

    @property
    def surface(self) -> Floats:
        """Shape (n, 3): the vertices to draw. A filled mesh's own, and otherwise the particles."""
        return self._listed(c.soft_body_surface, (np.float64, 3))

    @property
    def torn_links(self) -> NDArray[np.uint32]:
        """Indices in its shape's `links`, in ascending order."""
        return self._listed(c.soft_body_torn_links, np.uint32)

    def teleport(self, move: Pose) -> None:
        """Rotates it and its pins about the world's origin, with their velocities, and shifts them.

        Bodies that it is attached to stay where they are.
        """
        self._call(c.soft_body_teleport, instance(move, "move", Pose)._to_c())

    def remove(self) -> None:
        """Takes it and its particles out of their world."""
        self._call(c.world_remove_soft_body)

    def _listed(self, function: Function, dtype: DTypeLike) -> NDArray[Any]:
        with self._core.lock:
            return read_only(listed(function, dtype, self._core.id, self._handle))


@dataclass(frozen=True, kw_only=True)
class TearEvent:
    """A link that broke in the last step."""

    body: SoftBody
    link: int
    """Its index in the shape's `links`."""
    a: Body
    """This and `b` are its particles."""
    b: Body
