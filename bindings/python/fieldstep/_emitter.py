"""Emitters and sinks, and what they do in a step. docs/effects.md has the rules."""

import ctypes as ct
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._bodies import Bodies
from ._body import Body
from ._core import Core, Handle
from ._library import Function, c, listed
from ._records import Volume
from ._shapes import TriangleMesh
from ._structs import DeathCause, fill, make, member_types, read, require_known
from ._values import UINT32_MAX, Floats, c_text, instance, integer, real

_OBJECTS = ("mesh", "owner")
_OF_EMITTER = tuple(
    name for name in member_types(_abi.EmitterDef) if name not in ("struct_size", *_OBJECTS)
)
_OF_PARTICLE = tuple(name for name in member_types(_abi.BodyDef) if name != "struct_size")


def describe_emitter(
    core: Core, emitter: _abi.EmitterDef, particle: _abi.BodyDef, values: dict[str, Any]
) -> tuple[_abi.EmitterDef, _abi.BodyDef]:
    require_known(values, _OF_EMITTER + _OBJECTS + _OF_PARTICLE, "an emitter")
    for name, value in values.items():
        if name == "owner":
            emitter.owner = _abi.Body() if value is None else Body._within(core, value, name)
        elif name != "mesh":
            fill(emitter if name in _OF_EMITTER else particle, **{name: value})
        elif value is not None:
            emitter.mesh = instance(value, name, TriangleMesh)._owned.id
    return emitter, particle


class Emitter(Handle):
    """A source of particles in a world."""

    __slots__ = ()
    _struct = _abi.Emitter

    @property
    def parameters(self) -> dict[str, Any]:
        """A copy of its arguments of `World.add_emitter`, but for the mesh and the owner."""
        emitter, particle = self._definitions()
        return read(emitter, _OF_EMITTER) | read(particle, _OF_PARTICLE)

    def update(self, **parameters: Any) -> None:
        """Changes some of its arguments. Particles that it has made keep their lifetime.

        `update(burst=500)` fires a burst in the next step. While it runs, it moves steadily to a
        new `position` over that step.
        """
        with self._core.lock:
            definitions = describe_emitter(self._core, *self._definitions(), parameters)
            self._call(c.emitter_set, *definitions)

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


class Sink(Handle):
    """A volume that removes the dynamic bodies whose centres enter it."""

    __slots__ = ()
    _struct = _abi.Sink

    @property
    def volume(self) -> Volume:
        return Volume._from_c(self._definition()[0])

    @property
    def groups(self) -> int:
        """It takes only bodies that are in one of these."""
        return self._definition()[1]

    def update(self, volume: Volume | None = None, *, groups: int | None = None) -> None:
        with self._core.lock:
            given = describe_sink(
                self.volume if volume is None else volume, self.groups if groups is None else groups
            )
            self._call(c.sink_set, *given)

    def remove(self) -> None:
        self._call(c.world_remove_sink)

    def _definition(self) -> tuple[_abi.Volume, int]:
        volume = make(_abi.Volume)
        return volume, int(self._core.get(c.sink_get, self._handle, volume))


def describe_sink(volume: Volume, groups: int) -> tuple[_abi.Volume, int]:
    return instance(volume, "volume", Volume)._to_c(), integer(groups, "groups", high=UINT32_MAX)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Events:
    bodies: Bodies
    ids: NDArray[np.int64]
    positions: Floats
    velocities: Floats
    _emitters: NDArray[np.uint64]

    def __len__(self) -> int:
        return len(self.ids)

    def made_by(self, emitter: Emitter) -> NDArray[np.bool_]:
        """A mask for its arrays."""
        Emitter._within(self.bodies._core, emitter, "emitter")
        return np.equal(self._emitters, np.uint64(emitter._key))


@dataclass(frozen=True, eq=False, kw_only=True)
class Births(_Events):
    """The particles that emitters made in one step, by id, each as it was at its birth."""

    times: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class Deaths(_Events):
    """The bodies that one step removed, by id. One that died on contact has the place of that."""

    causes: NDArray[np.str_]
    """Each is "contact", "sink" or "lifetime"."""


def _events(core: Core, function: Function, struct: Any, own: Any) -> tuple[dict[str, Any], Any]:
    """What births and deaths both have, and the member of type `own` that follows the emitter."""
    motion = ("motion", "f8", (2, 3))
    layout = [("key", "u8"), ("id", "i8"), ("emitter", "u8"), ("own", own), motion]
    with core.lock:
        raw = listed(function, np.dtype(f"V{ct.sizeof(struct)}"), core.id)
    events = raw.view(np.dtype(layout, align=True))
    shared = {
        "bodies": Bodies(core, events["key"]),
        "ids": events["id"],
        "positions": events["motion"][:, 0],
        "velocities": events["motion"][:, 1],
        "_emitters": events["emitter"],
    }
    return shared, events["own"]


def births_in(core: Core) -> Births:
    shared, times = _events(core, c.world_birth_events, _abi.BirthEvent, "f8")
    return Births(**shared, times=times)


def deaths_in(core: Core) -> Deaths:
    shared, causes = _events(core, c.world_death_events, _abi.DeathEvent, "i4")
    return Deaths(**shared, causes=np.array(get_args(DeathCause))[causes])
