"""The calls that add things to a world."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _abi
from ._abi import ALL_GROUPS
from ._bodies import Bodies
from ._body import Body
from ._emitter import Emitter, Sink, describe_emitter, describe_sink
from ._errors import Error, InvalidArgumentError
from ._joint import Joint, describe_joint
from ._library import c
from ._records import (
    DEFAULT_CCD,
    DEFAULT_CONTACT,
    DEFAULT_MASS,
    NO_ROTATION,
    ZERO,
    Ccd,
    ContactProperties,
    MassProperties,
    Volume,
)
from ._shapes import Colliders, TriangleMesh, collider_array, weigh
from ._simulation import Simulation
from ._soft import SoftBody, SoftShape
from ._structs import BodyType, EmitterShape, JointKind, fill, lend, lend_all, make
from ._values import (
    Vector,
    as_array,
    floats,
    instance,
    integer,
    named,
    numbers_for,
    pointer,
    real,
    uint32s,
    vectors,
)

# Each attribute's member of _abi.BodyArrays. bindings/generate.py keeps this up to date.
_ARRAYS = {
    "mass": "masses",
    "linear_damping": "linear_dampings",
    "gravity_scale": "gravity_scales",
    "groups": "groups",
    "radius": "radii",
}


def _arguments(variables: dict[str, Any], *but: str) -> dict[str, Any]:
    """A method's arguments, from the `locals()` of its first line."""
    return {name: value for name, value in variables.items() if name not in ("self", *but)}


class WorldBuilding(Simulation):
    """Part of World. Units are SI, and `Body` describes the attributes."""

    __slots__ = ()

    def reserve(self, body_count: int) -> None:
        """Makes room for so many bodies in all, so that adding them does not move the arenas."""
        self._core.call(c.world_reserve, integer(body_count, "body_count"))

    def add_body(
        self,
        position: Vector = ZERO,
        velocity: Vector = ZERO,
        *,
        mass: float = 1.0,
        linear_damping: float = 0.0,
        gravity_scale: float = 1.0,
        groups: int = ALL_GROUPS,
        radius: float = 0.0,
        contact: ContactProperties = DEFAULT_CONTACT,
        ccd: Ccd = DEFAULT_CCD,
        attributes: Mapping[str, float] | None = None,
    ) -> Body:
        """Adds a particle, which does not rotate. With a radius it collides."""
        given = _arguments(locals(), "attributes")
        definition = make(_abi.BodyDef, **given)
        if attributes is not None:
            return self.add_bodies(
                [given.pop("position")], given.pop("velocity"), attributes=attributes, **given
            )[0]
        return Body(self._core, self._core.get(c.world_add_body, definition))

    def add_bodies(
        self,
        positions: ArrayLike,
        velocities: ArrayLike = ZERO,
        *,
        mass: ArrayLike = 1.0,
        linear_damping: ArrayLike = 0.0,
        gravity_scale: ArrayLike = 1.0,
        groups: ArrayLike = ALL_GROUPS,
        radius: ArrayLike = 0.0,
        contact: ContactProperties = DEFAULT_CONTACT,
        ccd: Ccd = DEFAULT_CCD,
        attributes: Mapping[str, ArrayLike] | None = None,
    ) -> Bodies:
        """Adds a particle at each of (n, 3) positions: all or none. The arrays are copied.

        All but `contact` and `ccd` take one value for all, or an array with one for each. So
        does each of `attributes`, which are numbers of your own that formulas read by name.
        """
        given = _arguments(locals())
        points = floats(positions, "positions", ("n", 3))
        count = len(points)
        arrays = make(_abi.BodyArrays, count=count)
        shared = make(_abi.BodyDef, contact=contact, ccd=ccd)
        lend(arrays, "positions", points)
        lend(arrays, "velocities", vectors(velocities, "velocities", count))
        for name, member in _ARRAYS.items():
            array = as_array(given[name], name)
            if array.ndim == 0:
                fill(shared, **{name: array.item()})
            elif name == "groups":
                lend(arrays, member, uint32s(array, name, (count,)))
            else:
                lend(arrays, member, floats(array, name, (count,)))
        columns = [
            _abi.AttributeArray(key, pointer(numbers_for(values, label, count)))
            for key, label, values in named(attributes, "attributes")
        ]
        lend_all(arrays, "attributes", "attribute_count", columns)
        keys = np.empty(count, np.uint64)
        self._core.call(c.world_add_bodies, arrays, shared, pointer(keys, _abi.Body))
        return Bodies(self._core, keys)

    def add_rigid_body(
        self,
        colliders: Colliders = (),
        *,
        type: BodyType = "dynamic",
        position: Vector = ZERO,
        rotation: Vector = NO_ROTATION,
        velocity: Vector = ZERO,
        angular_velocity: Vector = ZERO,
        mass: float | None = None,
        density: float | None = None,
        mass_properties: MassProperties = DEFAULT_MASS,
        linear_damping: float = 0.0,
        angular_damping: float = 0.0,
        gravity_scale: float = 1.0,
        groups: int = ALL_GROUPS,
        ccd: Ccd = DEFAULT_CCD,
    ) -> Body:
        """Adds a body that rotates, or a fixed or moving obstacle.

        With a `mass` in kg, or a `density` in kg/m^3 in place of theirs, the colliders give it its
        centre and inertia. So they do if any has a density of its own. Otherwise it has
        `mass_properties`. A solid whose inertia is zero there still takes its colliders', but a
        lone sphere does not, and slides without rolling.
        """
        definition = make(_abi.RigidDef, **_arguments(locals(), "colliders", "mass", "density"))
        array = collider_array(colliders)
        if (mass is not None) + (density is not None) + (mass_properties != DEFAULT_MASS) > 1:
            raise InvalidArgumentError("give only one of mass, density and mass_properties")
        has_densities = mass_properties == DEFAULT_MASS and any(one.density != 1 for one in array)
        if mass is not None or density is not None or (has_densities and type == "dynamic"):
            definition.mass_properties = weigh(array, mass=mass, density=density)
        handle = self._core.get(c.world_add_rigid_body, definition, array, len(array))
        return Body(self._core, handle)

    def add_joint(
        self,
        kind: JointKind,
        a: Body,
        b: Body | None = None,
        *,
        anchor: Vector | None = None,
        anchor_a: Vector | None = None,
        axis: Vector = (0.0, 0.0, 1.0),
        min_angle: float | None = None,
        max_angle: float | None = None,
        cone_angle: float | None = None,
        min_length: float | None = None,
        max_length: float | None = None,
        motor_speed: float = 0.0,
        max_motor_torque: float = 0.0,
        collide_connected: bool = False,
    ) -> Joint:
        """Holds the rigid body `a` to `b`, or to the world. Points and axes are the world's.

        "ball", "hinge" and "fixed" hold them at `anchor`, by default a's centre of mass. The first
        two take limits in radians about `axis`; "ball" also a `cone_angle`, and "hinge" a motor.
        "distance" keeps `anchor_a` on a and `anchor` on b, by default their centres, between two
        lengths, by default the present one. docs/joints.md has the rest.
        """
        definition = describe_joint(self._core, **_arguments(locals()))
        return Joint(self._core, self._core.get(c.world_add_joint, definition))

    def add_soft_body(
        self,
        shape: SoftShape,
        *,
        position: Vector = ZERO,
        rotation: Vector = NO_ROTATION,
        velocity: Vector = ZERO,
        angular_velocity: Vector = ZERO,
        particle_mass: float = 1.0,
        linear_damping: float = 0.0,
        gravity_scale: float = 1.0,
        groups: int = ALL_GROUPS,
        radius: float | None = None,
        contact: ContactProperties = DEFAULT_CONTACT,
        ccd: Ccd = DEFAULT_CCD,
        self_collision: bool = False,
        tethers: bool = False,
    ) -> SoftBody:
        """Adds a soft body, whose particles' `radius` is by default half of their spacing.

        `tethers` keep each particle within its resting distance of the nearest pin.
        """
        definition = make(_abi.SoftBodyDef, **_arguments(locals(), "shape"))
        owned = instance(shape, "shape", SoftShape)._owned
        return SoftBody(self._core, self._core.get(c.world_add_soft_body, owned.id, definition))

    def add_emitter(
        self,
        rate: float = 0.0,
        *,
        burst: int = 0,
        start_time: float = -math.inf,
        stop_time: float = math.inf,
        seed: int = 0,
        lifetime: float = math.inf,
        max_lifetime: float = 0.0,
        dies_on_contact: bool = False,
        shape: EmitterShape = "box",
        mesh: TriangleMesh | None = None,
        cone_angle: float = 0.0,
        outward_speed: float = 0.0,
        owner: Body | None = None,
        inherited_velocity: float = 1.0,
        position: Vector = ZERO,
        position_spread: Vector = ZERO,
        velocity: Vector = ZERO,
        velocity_spread: Vector = ZERO,
        mass: float = 1.0,
        linear_damping: float = 0.0,
        gravity_scale: float = 1.0,
        groups: int = ALL_GROUPS,
        radius: float = 0.0,
        contact: ContactProperties = DEFAULT_CONTACT,
        ccd: Ccd = DEFAULT_CCD,
        attributes: Mapping[str, float] | None = None,
    ) -> Emitter:
        """Adds a source of `rate` particles a second, and of `burst` at once.

        They start within `position_spread` of `position`, in a box or a sphere, or else on a mesh.
        With `max_lifetime`, lifetimes range from `lifetime` to that. docs/effects.md has the rest.
        """
        values = _arguments(locals(), "attributes")
        defaults = make(_abi.EmitterDef), make(_abi.BodyDef)
        definitions = describe_emitter(self._core, *defaults, values)
        own = [(key, real(value, label)) for key, label, value in named(attributes, "attributes")]
        with self._core.lock:
            emitter = Emitter(self._core, self._core.get(c.world_add_emitter, *definitions))
            try:
                for name, value in own:
                    emitter._call(c.emitter_set_attribute, name, value)
            except Error:
                emitter.remove()
                raise
        return emitter

    def add_sink(self, volume: Volume, *, groups: int = ALL_GROUPS) -> Sink:
        """Removes the dynamic bodies in any of `groups` whose centres enter the volume."""
        return Sink(self._core, self._core.get(c.world_add_sink, *describe_sink(volume, groups)))
