"""Joints between rigid bodies. docs/joints.md has the rules."""

from typing import Any, NamedTuple

from . import _abi
from ._body import Body
from ._core import Core, Handle
from ._library import c
from ._structs import array_of, make, read, require_known
from ._values import Floats

_PLAIN = (
    *("kind", "anchor", "anchor_a", "axis", "min_angle", "max_angle", "cone_angle"),
    *("min_length", "max_length", "motor_speed", "max_motor_torque", "collide_connected"),
)


def describe_joint(core: Core, a: object, b: object, **values: Any) -> _abi.JointDef:
    definition = make(_abi.JointDef, a=Body._within(core, a, "a"), **values)
    if b is not None:
        definition.b = Body._within(core, b, "b")
    return definition


class JointState(NamedTuple):
    """How a joint stands, and what it bore on average in the last step in which it was awake."""

    point_a: Floats
    """Where it holds a."""
    point_b: Floats
    axis: Floats
    """Of length 1, as a carries it."""
    angle: float
    """rad about the axis, counted through whole turns."""
    swing: float
    """rad between the axes as a and b carry them."""
    force: Floats
    """N on a, at `point_a`. Body b takes the opposite."""
    torque: Floats
    """N m on a, from limits, the motor and locked axes."""


class Joint(Handle):
    """One joint of a world. It goes when either of its bodies does. A change wakes them."""

    __slots__ = ()
    _struct = _abi.Joint

    @property
    def exists(self) -> bool:
        """False once it or one of its bodies is removed."""
        return bool(self._core.get(c.world_has_joint, self._handle))

    @property
    def parameters(self) -> dict[str, Any]:
        """A copy of its arguments of `World.add_joint`, which do not follow the bodies."""
        definition = self._core.get_struct(_abi.JointDef, c.joint_get, self._handle)
        a, b = Body(self._core, definition.a), Body(self._core, definition.b)
        ends = {"a": a, "b": b if definition.b.generation else None}
        return read(definition, _PLAIN) | ends

    @property
    def state(self) -> JointState:
        """A copy of where it is, and of its loads."""
        state = self._core.get_struct(_abi.JointState, c.joint_get_state, self._handle)
        values: list[Any] = [getattr(state, name) for name in JointState._fields]
        return JointState._make(array_of(v) if isinstance(v, _abi.Vec3) else v for v in values)

    def update(self, **changes: Any) -> None:
        """Changes its limits, its motor or `collide_connected`. None gives a limit its default."""
        with self._core.lock:
            own = self.parameters
            require_known(changes, own, "a joint")
            self._call(c.joint_set, describe_joint(self._core, **own | changes))

    def remove(self) -> None:
        """Takes it out of its world."""
        self._call(c.world_remove_joint)
