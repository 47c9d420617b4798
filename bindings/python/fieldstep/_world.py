"""Worlds: stepping them, and reading their state."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _abi
from ._abi import ALL_GROUPS
from ._bodies import Bodies
from ._body import Body
from ._core import MAX_STEPS, MIN_SLICE, slice_length
from ._host_arrays import BorrowedVectors, HostVectors
from ._joint import Joint
from ._library import Function, Owned, c, create, listed_names
from ._pair_forces import PairForceList
from ._records import ZERO
from ._snapshot import Snapshot
from ._soft import SoftBody
from ._stepper import HostBodies, Stepper
from ._structs import make
from ._values import (
    UINT32_MAX,
    Floats,
    as_array,
    floats,
    instance,
    integer,
    named,
    numbers_for,
    pointer,
    uint32s,
    vectors,
    view,
)
from ._world_building import WorldBuilding
from ._world_queries import WorldQueries


class StepFailure(NamedTuple):
    """The first body to turn non-finite, and the step, counted from 0, in which it did."""

    body: Body
    step: int


class World(WorldBuilding, WorldQueries):
    """Particles, rigid bodies and soft bodies under gravity, fields and their contacts.

    It is freed once nothing refers to it or to a thing in it. Threads that share it take turns.
    """

    __slots__ = ()
    _prefix = "world"

    def step(self) -> None:
        """Takes one step, without the GIL."""
        self._advance(1)

    def advance(self, steps: int) -> None:
        """Takes many steps without the GIL: the bits of single ones, and usually much faster.

        Ctrl-C stops it within about a second. More than 128 steps go in slices. If a body turns
        non-finite, the slice is finished and NonFiniteStateError raised, as it is by later calls
        until that body is mended or removed. However it stops, the world is at the whole step that
        `step_count` gives.
        """
        left = integer(steps, "steps", 0, MAX_STEPS)
        with self._core.lock:
            while left > MIN_SLICE and left > (length := slice_length(self.body_count)):
                self._advance(length)
                left -= length
            self._advance(left)

    def _advance(self, steps: int) -> None:
        self._core.advance(c.world_advance, c.world_advance_until_sigint, steps)

    @property
    def pair_forces(self) -> PairForceList:
        """The forces between its bodies, which are summed after the fields."""
        return PairForceList(self._core)

    @property
    def step_count(self) -> int:
        """How many steps it has taken."""
        return int(self._core.get(c.world_step_count))

    @property
    def failure(self) -> StepFailure | None:
        """Why it refuses to step, if it does."""
        body = _abi.Body()
        step = self._core.get(c.world_failure, body)
        return StepFailure(Body(self._core, body), step) if body.generation else None

    def state_hash(self) -> int:
        """64 bits of all that the next step depends on, equal on every CPU and thread count."""
        return int(self._core.get(c.world_state_hash))

    @property
    def positions(self) -> Floats:
        """The world's own (n, 3) array, read-only and without a copy. Steps show in it.

        Row i is `bodies_by_row[i]`. That is registration order until a body is removed, sleeps,
        wakes or changes type, or is added behind one that is not awake and dynamic.

        Ask again after bodies are added (as by an emitter), removed or reserved, or a snapshot is
        restored. An older array is always safe to read, even once the world is gone. But it keeps
        its length, and if the world has moved to other memory, the values that it had then.
        """
        return self._view("positions")

    @property
    def velocities(self) -> Floats:
        """As `positions`, in m/s."""
        return self._view("velocities")

    @property
    def unwrapped_positions(self) -> Floats:
        """A copy of `positions`, as if periodic space had never wrapped them."""
        with self._core.lock:
            return self.bodies_by_row.unwrapped_positions

    def copy_positions(self, out: HostVectors) -> None:
        """Writes `positions` to the first rows of `out`, such as a renderer's float32 vertices.

        It may have any layout that `HostBodies` takes, and needs at least `body_count` rows.
        """
        target = BorrowedVectors(out, "out")
        target.require_writable()
        self._core.call(c.world_copy_positions, target.described, target.count)

    @property
    def ages(self) -> Floats:
        """Seconds since the body in each row was added."""
        return self._by_row(c.world_ages_by_row)

    @property
    def lifetimes(self) -> Floats:
        """The age at which an emitter will remove the body in each row, or else infinity."""
        return self._by_row(c.world_lifetimes_by_row)

    def _by_row(self, function: Function) -> Floats:
        with self._core.lock:
            values = np.empty(self._core.body_count())
            self._core.call(function, pointer(values), len(values))
        return values

    @property
    def attribute_names(self) -> list[str]:
        """Of the numbers that you have given its bodies, for formulas to read."""
        with self._core.lock:
            return [name.decode() for name in listed_names(c.world_attribute_names, self._core.id)]

    def set_positions(self, positions: ArrayLike) -> None:
        """Writes every row. That wakes sleepers, so rows may then move."""
        with self._core.lock:
            self.bodies_by_row.set_positions(positions)

    def set_velocities(self, velocities: ArrayLike) -> None:
        """Writes every row. That wakes sleepers, so rows may then move."""
        with self._core.lock:
            self.bodies_by_row.set_velocities(velocities)

    @property
    def body_count(self) -> int:
        """Of every kind, with soft bodies' particles."""
        return self._core.body_count()

    @property
    def bodies(self) -> Bodies:
        """Those that it has now, in registration order."""
        return Bodies(self._core, self._core.get_keys(c.world_bodies))

    @property
    def bodies_by_row(self) -> Bodies:
        """The body that is now in each row of `positions` and `velocities`."""
        return Bodies(self._core, self._core.get_keys(c.world_bodies_by_row))

    @property
    def joints(self) -> list[Joint]:
        """In registration order."""
        return Joint._all(self._core, self._core.get_keys(c.world_joints))

    @property
    def soft_bodies(self) -> list[SoftBody]:
        """In registration order."""
        return SoftBody._all(self._core, self._core.get_keys(c.world_soft_bodies))

    def gravity_at(self, points: ArrayLike, *, groups: int = ALL_GROUPS) -> Floats:
        """m/s^2 on a body in `groups` at each of (n, 3) points."""
        places = floats(points, "points", ("n", 3))
        groups = integer(groups, "groups", high=UINT32_MAX)
        values = np.empty(places.shape)
        self._core.call(c.world_gravity_at, pointer(places), len(places), groups, pointer(values))
        return values

    def forces_at(
        self,
        points: ArrayLike,
        velocities: ArrayLike = ZERO,
        *,
        time: float | None = None,
        mass: ArrayLike = 1.0,
        radius: ArrayLike = 0.0,
        groups: ArrayLike = ALL_GROUPS,
        attributes: Mapping[str, ArrayLike] | None = None,
    ) -> Floats:
        """The fields' total in N on a body at each of (n, 3) points, by default at `self.time`.

        `velocities`, `mass`, `radius` and `groups` take one value for all, or an array with one for
        each. So does each of the `attributes` that formulas read, which may include "age".
        """
        places = floats(points, "points", ("n", 3))
        each = (len(places),)
        masses, masks = as_array(mass, "mass"), as_array(groups, "groups")
        radii = as_array(radius, "radius")
        bodies = HostBodies(
            places,
            vectors(velocities, "velocities", len(places)),
            mass=floats(masses, "mass", each) if masses.ndim else masses.item(),
            radius=floats(radii, "radius", each) if radii.ndim else radii.item(),
            groups=uint32s(masks, "groups", each) if masks.ndim else masks.item(),
            attributes={
                key.decode(): numbers_for(values, label, len(places))
                for key, label, values in named(attributes, "attributes")
            },
        )
        totals: Floats = self.to_stepper().sum_forces(bodies, time=time)
        return totals

    def to_stepper(self) -> Stepper:
        """A copy of its settings, threads, time, fields and gravity fields, for your own bodies."""
        stepper = Stepper.__new__(Stepper)
        with self._core.lock:
            stepper._adopt(create(c.stepper_create_from_world, c.stepper_destroy, self._core.id))
            stepper._core.custom_fields.update(self._core.custom_fields)
            if self._executor:
                stepper._set_executor(self._executor)
        return stepper

    def snapshot(self, reuse: Snapshot | None = None) -> Snapshot:
        """Saves its state. Overwriting an earlier snapshot, `reuse`, spares the allocations."""
        if reuse is None:
            reuse = Snapshot(create(c.snapshot_create, c.snapshot_destroy))
        with self._core.lock, instance(reuse, "reuse", Snapshot)._lock:
            self._core.call(c.world_save_snapshot, reuse._owned.id)
        return reuse

    def restore(self, snapshot: Snapshot) -> None:
        """Overwrites the bodies, fields, settings and time, undoing additions and removals.

        Bodies and entries from before the save are valid again. Drop later ones, which may come to
        name something else. The world must still have the snapshot's custom fields.
        """
        with self._core.lock, instance(snapshot, "snapshot", Snapshot)._lock:
            self._core.call(c.world_restore_snapshot, snapshot._owned.id)
            if self._core.custom_fields:
                self._fields._drop_unused_custom_fields()

    def _create(self, settings: _abi.Settings) -> Owned:
        return create(c.world_create, c.world_destroy, settings, None)

    def _view(self, member: str) -> Floats:
        arenas = make(_abi.Arenas)
        with self._core.lock:
            retained = create(c.world_retain_view, c.view_release, self._core.id, arenas)
        return view(getattr(arenas, member), (arenas.count, 3), owner=retained)
