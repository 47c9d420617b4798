"""One body of a world."""

import ctypes as ct
from typing import Any

import numpy as np

from . import _abi
from ._core import Attribute, Given, Got, Handle
from ._errors import Error
from ._library import c
from ._records import ZERO, Ccd, ContactProperties, MassProperties, Pose
from ._shapes import Colliders, collider_array
from ._structs import BodyType, array_of, decode, encode, member_types, vec3
from ._values import Floats, Vector, c_text, instance, pointer, read_only, real


class _OfBody(Attribute[Got, Given]):
    def _get(self, body: "Body") -> Any:
        struct, getter = self._source()
        definition = body._core.get_struct(struct, getter, body._handle)
        value = getattr(definition, self._name)
        return array_of(value) if isinstance(value, _abi.Vec3) else decode(definition, self._name)

    def _set(self, body: "Body", value: object) -> None:
        encoded = encode(self._source()[0], self._name, value)
        if not isinstance(value, ContactProperties):
            return body._call(getattr(c, f"body_set_{self._name}"), encoded)
        with body._core.lock:
            before = body.contact.rolling_friction
            body._call(c.body_set_rolling_friction, value.rolling_friction)
            try:
                body._call(c.body_set_contact_properties, encoded)
            except Error:
                body._call(c.body_set_rolling_friction, before)
                raise

    def _source(self) -> tuple[type[ct.Structure], Any]:
        if self._name in member_types(_abi.BodyDef):
            return _abi.BodyDef, c.body_get
        return _abi.RigidDef, c.body_get_rigid


class Body(Handle):
    """A particle or a rigid body, wherever its row moves. Its vectors are read-only copies.

    Once it is removed, all but `exists` raise StaleHandleError. Writing a position or a velocity
    wakes a sleeper, and so does a load. Loads are in world space, and move only a dynamic body.
    """

    __slots__ = ()
    _struct = _abi.Body

    position = _OfBody[Floats, Vector]("m, of the centre of mass.")
    velocity = _OfBody[Floats, Vector]("m/s, of the centre of mass.")
    mass = _OfBody[float, float]("kg. A solid's inertia changes in proportion.")
    linear_damping = _OfBody[float, float]("1/s")
    gravity_scale = _OfBody[float, float]("Multiplies gravity, and not the force fields.")
    groups = _OfBody[int, int]("A field acts on it if their groups share a bit.")
    ccd = _OfBody[Ccd, Ccd]("Its continuous collision detection.")
    radius = _OfBody[float, float]("m, of a particle. With 0 it meets nothing, and never sleeps.")
    contact = _OfBody[ContactProperties, ContactProperties]("Of a particle.")

    type = _OfBody[BodyType, BodyType]("Of a rigid body.")
    pose = _OfBody[Pose, Pose]("Of a rigid body's frame.")
    angular_velocity = _OfBody[Floats, Vector]("rad/s about the world's axes, of a rigid body.")
    angular_damping = _OfBody[float, float]("1/s, of a rigid body.")
    mass_properties = _OfBody[MassProperties, MassProperties]("Of a rigid body.")

    @property
    def id(self) -> int:
        """Its place in registration order. Ids count from 0, and are never reused."""
        return int(self._core.get(c.world_get_ids, self._handle, 1))

    @property
    def row(self) -> int:
        """Where it now is in `World.positions` and `World.velocities`."""
        return int(self._core.get(c.world_get_rows, self._handle, 1))

    @property
    def age(self) -> float:
        """Seconds since it was added."""
        return float(self._core.get(c.world_get_ages, self._handle, 1))

    @property
    def unwrapped_position(self) -> Floats:
        """Where it would be if periodic space had not wrapped it since its position was set."""
        position = np.empty(3)
        self._call(c.world_get_unwrapped_positions, 1, pointer(position))
        return read_only(position)

    @property
    def potential_energy(self) -> float:
        """J, in gravity and in the fields that have a potential and no volume."""
        return float(self._core.get(c.body_potential_energy, self._handle))

    @property
    def exists(self) -> bool:
        """False once it is removed."""
        return bool(self._core.get(c.body_flags, self._handle) & _abi.BODY_EXISTS)

    @property
    def is_rigid(self) -> bool:
        """False for a particle."""
        return self._has(_abi.BODY_IS_RIGID)

    @property
    def is_sleeping(self) -> bool:
        """Whether steps pass it by."""
        return self._has(_abi.BODY_IS_SLEEPING)

    @property
    def is_held(self) -> bool:
        """Whether it is a soft body's particle that is pinned or attached."""
        return self._has(_abi.BODY_IS_HELD)

    def attribute(self, name: str) -> float:
        """Its value of one of `World.attribute_names`."""
        return float(self._core.get(c.world_get_attributes, self._handle, 1, c_text(name, "name")))

    def set_attribute(self, name: str, value: float) -> None:
        """Gives it a number of your own, which formulas read by that name."""
        own = ct.c_double(real(value, "value"))
        self._call(c.world_set_attributes, 1, c_text(name, "name"), own)

    def remove(self) -> None:
        """Takes it out of its world. A soft body's particles cannot go one by one."""
        self._call(c.world_remove_bodies, 1)

    def wake(self) -> None:
        """Acts on a dynamic rigid body or a particle that collides."""
        self._call(c.body_wake)

    def sleep(self) -> None:
        """Stops a dynamic rigid body or a particle that collides, until something wakes it."""
        self._call(c.body_sleep)

    def apply_force(self, force: Vector, *, at: Vector | None = None) -> None:
        """Newtons through the next step only, at the centre of mass or a rigid body's point."""
        if at is None:
            self._call(c.body_apply_force, vec3(force, "force"))
        else:
            self._call(c.body_apply_force_at_point, vec3(force, "force"), vec3(at, "at"))

    def apply_impulse(self, impulse: Vector, *, at: Vector | None = None) -> None:
        """Newton-seconds at once, at the centre of mass or a rigid body's point."""
        if at is None:
            self._call(c.body_apply_impulse, vec3(impulse, "impulse"))
        else:
            self._call(c.body_apply_impulse_at_point, vec3(impulse, "impulse"), vec3(at, "at"))

    def apply_torque(self, torque: Vector) -> None:
        """Newton-metres on a rigid body, through the next step only."""
        self._call(c.body_apply_torque, vec3(torque, "torque"))

    def apply_angular_impulse(self, impulse: Vector) -> None:
        """Newton-metre-seconds on a rigid body, at once."""
        self._call(c.body_apply_angular_impulse, vec3(impulse, "impulse"))

    def set_kinematic_target(self, target: Pose) -> None:
        """Where the next step takes a "kinematic_position" body."""
        self._call(c.body_set_kinematic_target, instance(target, "target", Pose)._to_c())

    def set_colliders(
        self, colliders: Colliders, mass_properties: MassProperties | None = None
    ) -> None:
        """Replaces a rigid body's colliders. Its inertia stays, unless it is given another."""
        array, mass = collider_array(colliders), None
        if mass_properties is not None:
            mass = encode(_abi.RigidDef, "mass_properties", mass_properties)
        self._call(c.body_set_colliders, array, len(array), mass)

    def pin(self, point: Vector | None = None, velocity: Vector = ZERO) -> None:
        """Holds a soft body's particle at `point`, or where it is, and moves it at `velocity`."""
        with self._core.lock:
            place = vec3(self.position if point is None else point, "point")
            self._call(c.body_pin, place, vec3(velocity, "velocity"))

    def attach(self, body: "Body") -> None:
        """Holds a soft body's particle at the point of `body` where it is now."""
        self._call(c.body_attach, Body._within(self._core, body, "body"))

    def release(self) -> None:
        """Undoes `pin` or `attach`."""
        self._call(c.body_release)

    def _has(self, flag: int) -> bool:
        with self._core.lock:
            self._core.get(c.world_get_rows, self._handle, 1)  # Raises if it is stale.
            return bool(self._core.get(c.body_flags, self._handle) & flag)
