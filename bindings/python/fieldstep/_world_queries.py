"""The calls that ask what touches what. docs/queries.md has the rules."""

import ctypes as ct
import math
from dataclasses import dataclass

import numpy as np

from . import _abi
from ._abi import ALL_GROUPS
from ._bodies import Bodies
from ._body import Body
from ._emitter import Births, Deaths, births_in, deaths_in
from ._library import c, listed
from ._pair_forces import Neighbours
from ._simulation import Simulation
from ._soft import SoftBody, TearEvent
from ._structs import CONTACT_PHASES, ContactPhase, array_of, make, vec3
from ._values import UINT32_MAX, Floats, Vector, integer, pointer, real

_LIKELY_NEIGHBOURS = 128
_MOST_LIKELY_ROWS = 2**28


@dataclass(frozen=True, eq=False, kw_only=True)
class Hit:
    """The first thing in a cast's way."""

    body: Body
    collider: int
    """Its index in the body's list; 0 for a particle."""
    distance: float
    """m along the ray; 0 if the cast starts in an overlap."""
    point: Floats
    normal: Floats
    """Of length 1, out of the collider."""


@dataclass(frozen=True, kw_only=True)
class ContactSide:
    """One of the two colliders of an event."""

    body: Body
    """Stale in the "end" that follows the body's removal."""
    body_id: int
    collider: int
    """Its index in the body's list; 0 for a particle."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ContactEvent:
    """What one step did to one pair of colliders. The last three are zero in an "end"."""

    phase: ContactPhase
    first: ContactSide
    """The one with the lower id."""
    second: ContactSide
    sensor: bool
    point: Floats
    normal: Floats
    """Of length 1, from the first toward the second."""
    impulse: float
    """N s along the normal, over the step."""


class WorldQueries(Simulation):
    """Part of World. A query finds what a collider with its groups and mask would meet."""

    __slots__ = ()

    def cast(
        self,
        origin: Vector,
        direction: Vector,
        *,
        radius: float | None = None,
        max_distance: float = math.inf,
        collision_groups: int = ALL_GROUPS,
        collision_mask: int = ALL_GROUPS,
        sensors: bool = False,
        ignored: Body | None = None,
    ) -> Hit | None:
        """The first hit of a ray, or of a sphere of `radius` whose centre moves along it."""
        ray = make(_abi.Ray, origin=origin, direction=direction, max_distance=max_distance)
        wanted = self._filter(collision_groups, collision_mask, sensors, ignored)
        if radius is None:
            hit = self._core.get_struct(_abi.Hit, c.world_cast_ray, ray, wanted)
        else:
            radius = real(radius, "radius")
            hit = self._core.get_struct(_abi.Hit, c.world_cast_sphere, ray, radius, wanted)
        if not hit.found:
            return None
        return Hit(
            body=Body(self._core, hit.body),
            collider=hit.collider,
            distance=hit.distance,
            point=array_of(hit.point),
            normal=array_of(hit.normal),
        )

    def bodies_within(
        self,
        center: Vector,
        radius: float,
        *,
        collision_groups: int = ALL_GROUPS,
        collision_mask: int = ALL_GROUPS,
        sensors: bool = False,
        ignored: Body | None = None,
    ) -> Bodies:
        """Those with a collider, or a radius, that touches the sphere, in registration order."""
        sphere = vec3(center, "center"), real(radius, "radius")
        wanted = self._filter(collision_groups, collision_mask, sensors, ignored)
        return Bodies(self._core, self._core.get_keys(c.world_bodies_within, *sphere, wanted))

    def neighbours(self, cutoff: float, *, groups: int = ALL_GROUPS) -> Neighbours:
        """The rows nearer than `cutoff` to each row, among the dynamic bodies in any of `groups`.

        It looks across the faces of periodic space.
        """
        search = real(cutoff, "cutoff"), integer(groups, "groups", 0, UINT32_MAX)
        with self._core.lock:
            starts = np.empty(self._core.body_count() + 1, np.uint64)
            # Room that is not written to takes no memory, and usually spares a second search.
            count = min(_LIKELY_NEIGHBOURS * len(starts), _MOST_LIKELY_ROWS)
            rows = np.empty(0, np.uint32)
            while count > len(rows):
                rows = np.empty(count, np.uint32)
                outputs = pointer(starts, ct.c_uint64), len(starts), pointer(rows, ct.c_uint32)
                count = self._core.get(c.world_neighbours, *search, *outputs, count)
        return Neighbours(starts.view(np.int64), rows[:count])

    @property
    def worst_overlap(self) -> float:
        """The deepest that a body lies in another, over the smaller diameter or least width."""
        return float(self._core.get(c.world_worst_overlap))

    @property
    def worst_strain(self) -> float:
        """The greatest |length / rest - 1| of soft bodies' links, but for torn and bending ones."""
        return float(self._core.get(c.world_worst_strain))

    @property
    def elastic_energy(self) -> float:
        """J that all soft bodies hold in their strain."""
        return float(self._core.get(c.world_elastic_energy))

    def birth_events(self) -> Births:
        """Those of the last step, as arrays."""
        return births_in(self._core)

    def death_events(self) -> Deaths:
        """Those of the last step, as arrays."""
        return deaths_in(self._core)

    def tear_events(self) -> list[TearEvent]:
        """Those of the last step, by body and link."""
        core = self._core
        with core.lock:
            raw = listed(c.world_tear_events, np.dtype(f"V{ct.sizeof(_abi.TearEvent)}"), core.id)
        return [
            TearEvent(
                body=SoftBody(core, event.body),
                link=event.link,
                a=Body(core, event.a),
                b=Body(core, event.b),
            )
            for event in map(_abi.TearEvent.from_buffer_copy, raw.tolist())
        ]

    def contact_events(self) -> list[ContactEvent]:
        """Those of the last step, in order of the bodies' ids."""
        size = ct.sizeof(_abi.ContactEvent)
        with self._core.lock:
            raw = listed(c.world_contact_events, np.dtype(f"V{size}"), self._core.id, size)
        return [
            ContactEvent(
                phase=CONTACT_PHASES.word(event.phase),
                first=self._side(event.first),
                second=self._side(event.second),
                sensor=bool(event.sensor),
                point=array_of(event.point),
                normal=array_of(event.normal),
                impulse=event.impulse,
            )
            for event in map(_abi.ContactEvent.from_buffer_copy, raw.tolist())
        ]

    def _side(self, side: _abi.ContactSide) -> ContactSide:
        body = Body(self._core, side.body)
        return ContactSide(body=body, body_id=side.body_id, collider=side.collider)

    def _filter(
        self, groups: int, mask: int, sensors: bool, ignored: Body | None
    ) -> _abi.QueryFilter:
        wanted = make(
            _abi.QueryFilter, collision_groups=groups, collision_mask=mask, sensors=sensors
        )
        if ignored is not None:
            wanted.ignored = Body._within(self._core, ignored, "ignored")
        return wanted
