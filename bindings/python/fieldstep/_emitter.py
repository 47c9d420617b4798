"""Sources of particles."""

from typing import Any

from . import _abi
from ._core import Handle
from ._library import c
from ._structs import fill, make, member_types, read, require_known
from ._values import c_text, real

_OF_EMITTER = ("rate", "seed", "lifetime", "position_spread", "velocity_spread")
_OF_PARTICLE = tuple(name for name in member_types(_abi.BodyDef) if name != "struct_size")


def describe_emitter(
    emitter: _abi.EmitterDef, particle: _abi.BodyDef, values: dict[str, Any]
) -> tuple[_abi.EmitterDef, _abi.BodyDef]:
    require_known(values, _OF_EMITTER + _OF_PARTICLE, "an emitter")
    for name, value in values.items():
        fill(emitter if name in _OF_EMITTER else particle, **{name: value})
    return emitter, particle


class Emitter(Handle):
    """A source of particles in a world."""

    __slots__ = ()
    _struct = _abi.Emitter

    @property
    def parameters(self) -> dict[str, Any]:
        """A copy of its arguments of `World.add_emitter`."""
        emitter, particle = self._definitions()
        return read(emitter, _OF_EMITTER) | read(particle, _OF_PARTICLE)

    def update(self, **parameters: Any) -> None:
        """Changes some of `parameters`. Particles that it has made keep their lifetime."""
        with self._core.lock:
            self._call(c.emitter_set, *describe_emitter(*self._definitions(), parameters))

    def attribute(self, name: str) -> float:
        """What it gives its particles, of one of `World.attribute_names`."""
        return float(self._core.get(c.emitter_get_attribute, self._handle, c_text(name, "name")))

    def set_attribute(self, name: str, value: float) -> None:
        """For the particles that it makes from now on."""
        self._call(c.emitter_set_attribute, c_text(name, "name"), real(value, "value"))

    def remove(self) -> None:
        """Its particles stay, for good. To let them run out, set its rate to 0 instead."""
        self._call(c.world_remove_emitter)

    def _definitions(self) -> tuple[_abi.EmitterDef, _abi.BodyDef]:
        definitions = make(_abi.EmitterDef), make(_abi.BodyDef)
        self._call(c.emitter_get, *definitions)
        return definitions
