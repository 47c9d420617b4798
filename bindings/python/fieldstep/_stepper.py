"""Steps bodies that stay in the caller's own numpy arrays."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi
from ._abi import ALL_GROUPS
from ._core import MAX_STEPS, MIN_SLICE, Core, slice_length
from ._errors import InvalidArgumentError, InvalidTypeError
from ._host_arrays import BINARY32, FLOATS, MASKS, BorrowedVectors, HostVectors, borrow
from ._library import c
from ._records import ContactProperties
from ._simulation import Simulation
from ._structs import fill, lend, lend_all, make
from ._values import instance, integer, named, read_only, real, uint32s, wrong_type

if TYPE_CHECKING:
    from ._world import World


class HostBodies:
    """Your arrays, checked and bound once, and then read and written in place by a Stepper.

    `positions`, `velocities` and `forces` are vectors of float64 or float32: an (n, 3) array, which
    may be a slice, a field of a structured array or a transposed (3, n) one, or a tuple of three
    (n,) arrays, x, y and z. `forces` are your own newtons, which add to the fields'. The next five
    take one value for all, or an (n,) array, which for `groups` is of uint32. `attributes` are (n,)
    arrays that formulas read by name, and may include "age". A step also writes the new positions
    to `render_positions`, which are float32 vectors, such as a field of a renderer's vertices.

    With a world as `colliders`, bodies that have a radius bounce off its static and kinematic
    colliders, as `contact` says. A step writes what each one felt to the vectors `impulses`, in
    N s. No array is ever copied: one that would need it is refused.
    """

    __slots__ = ("_colliders", "_definition", "_numbers", "_vectors")

    def __init__(
        self,
        positions: HostVectors,
        velocities: HostVectors | None = None,
        *,
        forces: HostVectors | None = None,
        mass: float | NDArray[Any] = 1.0,
        linear_damping: float | NDArray[Any] = 0.0,
        gravity_scale: float | NDArray[Any] = 1.0,
        radius: float | NDArray[Any] = 0.0,
        groups: int | NDArray[np.uint32] = ALL_GROUPS,
        indices: ArrayLike | None = None,
        attributes: Mapping[str, NDArray[Any]] | None = None,
        render_positions: HostVectors | None = None,
        colliders: "World | None" = None,
        contact: ContactProperties = ContactProperties(),
        impulses: HostVectors | None = None,
    ) -> None:
        self._vectors = {"positions": BorrowedVectors(positions, "positions")}
        definition = make(_abi.HostBodies, contact=contact)
        self._colliders = None if colliders is None else _core_of_world(colliders)
        if self._colliders is not None:
            definition.colliders = self._colliders.id
        definition.count = count = self._vectors["positions"].count
        for name, vectors, types in (
            ("velocities", velocities, FLOATS),
            ("forces", forces, FLOATS),
            ("render_positions", render_positions, BINARY32),
            ("impulses", impulses, FLOATS),
        ):
            if vectors is not None:
                self._vectors[name] = BorrowedVectors(vectors, name, count, types)
        for name, borrowed in self._vectors.items():
            setattr(definition, name, borrowed.described)
        for name, member, given, types in (
            ("mass", "masses", mass, FLOATS),
            ("linear_damping", "linear_dampings", linear_damping, FLOATS),
            ("gravity_scale", "gravity_scales", gravity_scale, FLOATS),
            ("radius", "radii", radius, FLOATS),
            ("groups", "group_masks", groups, MASKS),
        ):
            if np.isscalar(given):
                fill(definition, **{name: given})
            else:
                setattr(definition, member, borrow(given, name, (count,), types))
        columns = named(attributes, "attributes")
        inputs = [_abi.HostInput(key, borrow(own, label, (count,))) for key, label, own in columns]
        lend_all(definition, "attributes", "attribute_count", inputs)
        self._numbers = mass, linear_damping, gravity_scale, radius, groups, columns, definition
        self._definition = definition
        self.set_indices(indices)

    def set_indices(self, indices: ArrayLike | None) -> None:
        """Picks the rows to work on, each at most once, or with None all. This list is copied."""
        # A new struct, since another thread may be stepping with the old one.
        definition = _abi.HostBodies.from_buffer_copy(self._definition)
        if indices is None:
            definition.indices, definition.index_count = None, make(_abi.HostBodies).index_count
        else:
            rows = read_only(uint32s(indices, "indices", ("n",)))
            lend(definition, "indices", rows)
            definition.index_count = len(rows)
        self._definition = definition

    def _turn_at_colliders(self) -> AbstractContextManager[object]:
        if self._colliders is None:
            return nullcontext()
        return self._colliders.lock

    def __reduce__(self) -> Any:
        raise InvalidTypeError("HostBodies cannot be copied or pickled: bind the arrays again")


class Stepper(Simulation):
    """Fields, gravity and a clock for HostBodies. The settings for sleep play no part.

    Float64 bodies get the bits of particles in a World. Float32 ones are rounded after each step.
    What a call writes must share no byte with another of its arrays.
    """

    __slots__ = ()
    _prefix = "stepper"

    def step(self, bodies: HostBodies) -> None:
        """Takes the bodies and the clock through one step, without the GIL."""
        definition = _steppable(bodies)
        with bodies._turn_at_colliders():
            self._advance(definition, 1)

    def advance(self, bodies: HostBodies, steps: int) -> None:
        """Takes many steps without the GIL: the bits of single ones, and usually much faster.

        It stops as `World.advance` does, at the whole step that `time` gives.
        """
        definition = _steppable(bodies)
        left = integer(steps, "steps", 0, MAX_STEPS)
        with bodies._turn_at_colliders(), self._core.lock:
            if left > MIN_SLICE:
                length = slice_length(min(definition.count, definition.index_count))
                while left > length:
                    self._advance(definition, length)
                    left -= length
            self._advance(definition, left)

    def _advance(self, bodies: _abi.HostBodies, steps: int) -> None:
        self._core.advance(c.stepper_advance, c.stepper_advance_until_sigint, steps, bodies)

    def sum_forces(
        self, bodies: HostBodies, *, time: float | None = None, out: HostVectors | None = None
    ) -> Any:
        """Each body's total in N, by default at `self.time`.

        It writes the picked rows of `out`, or of a new (n, 3) array of zeros. If `out` is the
        bodies' own `forces`, the fields are thereby added to those.
        """
        definition, out, target = _with_output(bodies, out)
        time = self.time if time is None else real(time, "time")
        self._core.sample(c.stepper_sum_forces, definition, time, target.described)
        return out

    def gravity_at(self, bodies: HostBodies, *, out: HostVectors | None = None) -> Any:
        """The gravity at each body in m/s^2, before its scale. `out` is as in `sum_forces`."""
        definition, out, target = _with_output(bodies, out)
        self._core.call(c.stepper_gravity_at, definition, target.described)
        return out


def _core_of_world(world: object) -> Core:
    if not isinstance(world, Simulation) or isinstance(world, Stepper):
        raise wrong_type("colliders", "a World", world)
    return world._core


def _steppable(bodies: HostBodies) -> _abi.HostBodies:
    if not isinstance(bodies, HostBodies):
        raise wrong_type("bodies", "HostBodies", bodies)
    if "velocities" not in bodies._vectors:
        raise InvalidArgumentError("a step needs velocities")
    for name, vectors in bodies._vectors.items():
        if name != "forces":
            vectors.require_writable()
    return bodies._definition


def _with_output(
    bodies: HostBodies, out: HostVectors | None
) -> tuple[_abi.HostBodies, HostVectors, BorrowedVectors]:
    definition = instance(bodies, "bodies", HostBodies)._definition
    if out is None:
        out = np.zeros((definition.count, 3))
    target = BorrowedVectors(out, "out", definition.count)
    target.require_writable()
    return definition, out, target
