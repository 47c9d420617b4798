"""The built-in fields. Written by bindings/generate.py: do not edit."""

from dataclasses import dataclass

from . import _abi
from ._fields import BuiltInField
from ._values import Vector

__all__ = [
    "BuoyancyField",
    "DragField",
    "ExplosionField",
    "MagneticField",
    "QuadraticDragField",
    "RadialField",
    "SpringField",
    "TurbulenceField",
    "UniformGravityField",
    "VortexField",
    "WindField",
]


@dataclass(frozen=True)
class UniformGravityField(BuiltInField, kind=_abi.FIELD_UNIFORM):
    """The same value everywhere."""

    acceleration: Vector = (0.0, -9.81, 0.0)


@dataclass(frozen=True)
class DragField(BuiltInField, kind=_abi.FIELD_DRAG):
    """-coefficient * velocity."""

    coefficient: float  # kg/s as a force, 1/s as an acceleration


@dataclass(frozen=True)
class WindField(BuiltInField, kind=_abi.FIELD_WIND):
    """coefficient * (wind - velocity)."""

    wind: Vector  # m/s
    coefficient: float  # kg/s as a force, 1/s as an acceleration


@dataclass(frozen=True, kw_only=True)
class RadialField(BuiltInField, kind=_abi.FIELD_RADIAL):
    """Away from `center` by strength / distance^2. A negative strength attracts."""

    center: Vector = (0.0, 0.0, 0.0)
    strength: float
    min_distance: float = 0.01  # m, > 0. The magnitude stops growing inside it.


@dataclass(frozen=True, kw_only=True)
class VortexField(BuiltInField, kind=_abi.FIELD_VORTEX):
    """Around the line through `center` along `axis`, right-handed, by strength / distance."""

    center: Vector = (0.0, 0.0, 0.0)
    axis: Vector = (0.0, 1.0, 0.0)  # Any length but zero.
    strength: float
    min_distance: float = 0.01  # m, > 0. The magnitude stops growing inside it.


@dataclass(frozen=True, kw_only=True)
class TurbulenceField(BuiltInField, kind=_abi.FIELD_TURBULENCE):
    """The curl of seeded lattice noise."""

    seed: float = 0.0  # Truncated, and reduced modulo 2^32.
    frequency: float = 1.0  # Lattice cells per metre, > 0.
    amplitude: float = 1.0
    scroll: Vector = (0.0, 0.0, 0.0)  # m/s at which the pattern drifts.


@dataclass(frozen=True)
class QuadraticDragField(BuiltInField, kind=_abi.FIELD_QUADRATIC_DRAG):
    """coefficient * |u| * u, where u = wind - velocity."""

    coefficient: float  # kg/m as a force, 1/m as an acceleration
    wind: Vector = (0.0, 0.0, 0.0)  # m/s


@dataclass(frozen=True, kw_only=True)
class SpringField(BuiltInField, kind=_abi.FIELD_SPRING):
    """Toward `center` by stiffness * (distance - rest_length). Zero at the centre."""

    center: Vector = (0.0, 0.0, 0.0)
    stiffness: float  # N/m as a force, 1/s^2 as an acceleration
    rest_length: float = 0.0  # m, >= 0


@dataclass(frozen=True)
class MagneticField(BuiltInField, kind=_abi.FIELD_MAGNETIC):
    """velocity x (charge * field). A step applies it as a rotation, which keeps a body's speed."""

    field: Vector  # T
    charge: float = 1.0  # C as a force, C/kg as an acceleration


@dataclass(frozen=True, kw_only=True)
class BuoyancyField(BuiltInField, kind=_abi.FIELD_BUOYANCY):
    """Under a water plane: `strength` along its normal, and drag * (flow - velocity)."""

    point: Vector = (0.0, 0.0, 0.0)  # On the surface.
    normal: Vector = (0.0, 1.0, 0.0)  # Out of the water, of any length but zero.
    strength: float  # The lift on a body that is fully under.
    depth: float = 1.0  # m, >= 0. Both terms grow linearly from the surface down to here.
    drag: float = 0.0  # kg/s as a force, 1/s as an acceleration
    flow: Vector = (0.0, 0.0, 0.0)  # m/s


@dataclass(frozen=True, kw_only=True)
class ExplosionField(BuiltInField, kind=_abi.FIELD_EXPLOSION):
    """Away from `center` by strength * (1 - distance / radius), within the radius, while time <= t
    < time + duration. It wakes sleepers without being asked to."""

    center: Vector = (0.0, 0.0, 0.0)
    strength: float
    radius: float = 1.0  # m, > 0
    time: float = 0.0  # s
    duration: float = 0.1  # s, > 0
