"""Small immutable values. `dataclasses.replace` makes a changed copy of any of them."""

from dataclasses import KW_ONLY, dataclass

from . import _abi
from ._abi import ALL_GROUPS
from ._structs import Axes, CcdMode, FieldSampling, Integrator, Record, VolumeShape
from ._values import Vector

ZERO = (0.0, 0.0, 0.0)
UP = (0.0, 1.0, 0.0)
EARTH_GRAVITY = (0.0, -9.81, 0.0)
NO_ROTATION = (0.0, 0.0, 0.0, 1.0)


@dataclass(frozen=True)
class PeriodicBox(Record, struct=_abi.PeriodicBox):
    """Space that wraps round: a body that leaves through one face enters through the opposite."""

    min: Vector
    max: Vector
    axes: Axes = "xyz"


@dataclass(frozen=True, kw_only=True)
class Settings(Record, struct=_abi.Settings):
    """How a world or a stepper steps. docs/stepping.md has the arithmetic."""

    dt: float = 1 / 60
    """Seconds per step, > 0."""
    substeps: int = 4
    """The least. A step takes more if its bodies need them."""
    max_substeps: int = 0
    """At least `substeps`. With 0, a step that needs over 65,536 raises StepTooLongError."""
    gravity: Vector = EARTH_GRAVITY
    """m/s^2, where no gravity field reaches."""
    field_sampling: FieldSampling = "per_substep"
    integrator: Integrator = "semi_implicit_euler"
    stable_drag: bool = False
    """Takes mild drag implicitly too, as stiff drag always is."""
    sleep_enabled: bool = True
    sleep_linear_threshold: float = 0.01
    """m/s"""
    sleep_angular_threshold: float = 0.01
    """rad/s"""
    sleep_time_threshold: float = 0.5
    """s"""
    contact_iterations: int = 3
    """In each substep."""
    max_separation_speed: float = 3.0
    """m/s at which overlaps are undone."""
    periodic: PeriodicBox | None = None


@dataclass(frozen=True)
class Pose(Record, struct=_abi.Pose):
    """Where a frame stands: its points are rotated, and then moved."""

    position: Vector = ZERO
    rotation: Vector = NO_ROTATION
    """A quaternion (x, y, z, w), which calls normalise."""


@dataclass(frozen=True, kw_only=True)
class ContactProperties(Record, struct=_abi.ContactProperties):
    """How a particle or a collider meets others.

    Two meet if each one's mask shares a bit with the other's groups. They take the geometric mean
    of their frictions, and the greater restitution.
    """

    friction: float = 0.5
    static_friction: float | None = None
    """At least `friction`, which is its default."""
    restitution: float = 0.0
    collision_groups: int = ALL_GROUPS
    collision_mask: int = ALL_GROUPS
    sensor: bool = False
    """Emits events, and stops nothing."""
    rolling_friction: float = 0.0
    """The most torque against spinning on another, over the smaller radius and their force."""

    _beside = ("rolling_friction",)


@dataclass(frozen=True)
class Ccd(Record, struct=_abi.Ccd):
    """Stored with a body. It has no effect in a World, where every ball is swept."""

    mode: CcdMode = "disabled"
    prediction_distance: float = 1.0
    """m, for "speculative"."""


@dataclass(frozen=True)
class MassProperties(Record, struct=_abi.MassProperties):
    """A rigid body's mass. `mass_properties_of` derives one from colliders."""

    mass: float = 1.0
    """kg. With 0 the body takes no force, impulse or gravity."""
    _: KW_ONLY
    center_of_mass: Vector = ZERO
    """In the body's frame."""
    inertia: tuple[Vector, Vector, Vector] | Vector = (ZERO, ZERO, ZERO)
    """3 x 3, in kg m^2 about the centre of mass. Nothing spins it about an axis of moment 0."""


@dataclass(frozen=True)
class Volume(Record, struct=_abi.Volume):
    """A region that confines a field. On its boundary and outside, the field is zero."""

    shape: VolumeShape = "sphere"
    _: KW_ONLY
    center: Vector = ZERO
    radius: float = 0.0
    """Of a sphere."""
    extents: Vector = ZERO
    """A box's half sizes."""
    falloff: float = 0.0
    """The field fades in smoothly over this depth."""


DEFAULT_CONTACT = ContactProperties()
DEFAULT_CCD = Ccd()
DEFAULT_MASS = MassProperties()
