"""Ropes, cloth, jellies and balloons. docs/soft-bodies.md has the rules."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._bodies import Bodies
from ._core import Handle
from ._library import Owned, c, create, output
from ._shapes import TriangleMesh
from ._structs import make
from ._values import Floats, instance, integer, view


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
    """In each substep."""


_RIGID_LINKS = SoftProperties()


class SoftShape:
    """Immutable, and made by `rope`, `cloth`, `block` or `mesh`.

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
        """Shape (m, 3): the surface, to draw."""
        return self._indices(self._topology.triangles, self._topology.triangle_count, 3)

    @property
    def tetrahedra(self) -> NDArray[np.uint32]:
        """Shape (m, 4), of a block."""
        return self._indices(self._topology.tetrahedra, self._topology.tetrahedron_count, 4)

    def particle_of_vertex(self, vertex: int) -> int | None:
        """The index in `points` of a mesh's vertex, or None if no triangle uses that point."""
        vertex = integer(vertex, "vertex")
        particle: int = output(c.soft_shape_particle_of_vertex, self._owned.id, vertex)
        return None if particle < 0 else particle

    def _indices(self, first: object, count: int, width: int) -> NDArray[np.uint32]:
        return view(first, (count, width), np.uint32, owner=self._owned)


def _shape(form: int, properties: SoftProperties, **sizes: object) -> SoftShape:
    values = vars(instance(properties, "properties", SoftProperties))
    definition = make(_abi.SoftShapeDef, form=form, **values, **sizes)
    return SoftShape(create(c.soft_shape_create, c.soft_shape_destroy, definition))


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

    def remove(self) -> None:
        """Takes it and its particles out of their world."""
        self._call(c.world_remove_soft_body)
