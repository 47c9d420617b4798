"""Many copies of one tile world, stepped in parallel for agents that play it.

Lengths are in pixels, time is in steps, and y grows downward. A cell is 0 to 255, and so is a set
of flags. docs/arcade.md has the rules.
"""

import ctypes as ct
import threading
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _abi
from ._core import MAX_STEPS, make_executor
from ._errors import InvalidTypeError
from ._library import Function, c, create, output
from ._structs import Direction, Record, fill, lend, make
from ._values import (
    Floats,
    Vector,
    as_array,
    floats,
    integer,
    integers,
    pointer,
    require_shape,
    uint32s,
    view,
    wrong_type,
)

__all__ = ["ABOVE", "BELOW", "LEFT", "RIGHT", "Atmosphere", "Batch", "Gravity", "Member", "Wind"]

# The bits of `Batch.sides`.
BELOW = _abi.ARCADE_SIDE_BELOW
ABOVE = _abi.ARCADE_SIDE_ABOVE
LEFT = _abi.ARCADE_SIDE_LEFT
RIGHT = _abi.ARCADE_SIDE_RIGHT

# Python handles Ctrl-C only between C calls, so a long advance goes in slices.
_MEMBER_STEPS_PER_SLICE = 2**22


class _Force(Record, struct=_abi.ArcadeForce):
    _kind: ClassVar[int]

    def __init_subclass__(cls, kind: int) -> None:
        cls._kind = kind

    def _to_c(self) -> Any:
        return make(self._struct, kind=self._kind, **vars(self))


@dataclass(frozen=True)
class Gravity(_Force, kind=_abi.ARCADE_GRAVITY):
    """A pull that ignores mass, with a top speed in its direction."""

    strength: float = 0.25
    _: KW_ONLY
    terminal_velocity: float = 4.0
    direction: Direction = "down"


@dataclass(frozen=True)
class Atmosphere(_Force, kind=_abi.ARCADE_ATMOSPHERE):
    """Air, which takes `density / mass` of a velocity in each step. `density` is 0 to 1."""

    density: float = 0.0625


@dataclass(frozen=True)
class Wind(_Force, kind=_abi.ARCADE_WIND):
    """Eases the velocity along its path toward `speed`, by `exposure / mass` in each step.

    `exposure` is 0 to 1. `gusts` are two speeds, between which its own then wanders.
    """

    speed: float
    _: KW_ONLY
    exposure: float = 0.05
    blows_from: Direction = "left"
    gusts: Vector | None = None


@dataclass(frozen=True)
class Member(Record, struct=_abi.ArcadeMember):
    """One seat's member as it starts: a rectangle of `size` at its pixel plus `offset`.

    Others meet the flags of `cell` in it. `solid` is the flags that stop it, in place of the
    world's, and `heeds` those that it is told of besides. It cannot leave `confines`, which are
    (x, y, width, height). No step changes a `prop`.
    """

    position: Vector
    size: Vector
    _: KW_ONLY
    velocity: Vector = (0.0, 0.0)
    offset: Vector = (0, 0)
    mass: float = 1.0
    cell: int | None = None
    solid: int | None = None
    heeds: int = 255
    confines: Vector | None = None
    prop: bool = False


class Batch:
    """`count` copies of one world, which has a seat for each of `members`.

    `tiles[row, column]` is a tile's cell, and `cell_flags[cell]` a cell's flags; later cells have
    none. The flags in `solid` stop members. `forces` act in order. World i draws its gusts from the
    seed `seed + i`. `threads` is 1 to 256, in place of one for each core.

    The state is in read-only views, which always show the present and keep the batch's memory
    alive. Copy one to keep its values. A call that is refused has changed nothing.
    """

    __slots__ = ("_lock", "_owned", "_pixels", "_positions", "_sides", "_touched", "_velocities")

    def __init__(
        self,
        count: int,
        members: Iterable[Member],
        *,
        tiles: ArrayLike | None = None,
        tile_size: Vector = (8, 8),
        cell_flags: ArrayLike = (),
        solid: int = 0,
        forces: Iterable[Gravity | Atmosphere | Wind] = (),
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        count = integer(count, "count", 1)
        executor = None if threads is None else make_executor(threads)
        definition = make(_abi.ArcadeDef, tile_size=tile_size, solid=solid, seed=seed)
        if tiles is not None:
            cells = integers(tiles, "tiles", ("rows", "columns"), np.uint8)
            fill(definition, map_size=cells.shape[::-1])
            lend(definition, "tiles", cells)
        flags = integers(cell_flags, "cell_flags", ("cells",), np.uint8)
        lend(definition, "cell_flags", flags)
        definition.cell_flag_count = len(flags)
        definition.members, definition.member_count = _in_c(members, "members", Member, "a Member")
        definition.forces, definition.force_count = _in_c(
            forces, "forces", _Force, "a Gravity, an Atmosphere or a Wind"
        )

        self._lock = threading.RLock()
        owned = create(c.arcade_batch_create, c.arcade_batch_destroy, definition, count)
        self._owned = owned
        if executor:
            self._call(c.arcade_batch_set_executor, executor.id)
        state = make(_abi.ArcadeState)
        self._call(c.arcade_batch_state, state)
        shape = (state.world_count, state.seat_count)
        self._positions = view(state.positions, (*shape, 2), owner=owned)
        self._velocities = view(state.velocities, (*shape, 2), owner=owned)
        self._pixels = view(state.pixels, (*shape, 2), np.int32, owner=owned)
        self._sides = view(state.sides, shape, np.uint8, owner=owned)
        self._touched = view(state.touched, shape, np.uint8, owner=owned)

    def __len__(self) -> int:
        return len(self._sides)

    # Each read gets an array object of its own, so that a caller who reshapes it harms no other.

    @property
    def positions(self) -> Floats:
        """Shape (worlds, seats, 2)."""
        return self._positions.view()

    @property
    def velocities(self) -> Floats:
        """Shape (worlds, seats, 2)."""
        return self._velocities.view()

    @property
    def pixels(self) -> NDArray[np.int32]:
        """Shape (worlds, seats, 2): where each member is drawn, and met by others."""
        return self._pixels.view()

    @property
    def sides(self) -> NDArray[np.uint8]:
        """Shape (worlds, seats): which of BELOW, ABOVE, LEFT and RIGHT the last step stopped."""
        return self._sides.view()

    @property
    def touched(self) -> NDArray[np.uint8]:
        """Shape (worlds, seats): the flags that it met in the last step."""
        return self._touched.view()

    def set_velocities(self, velocities: ArrayLike) -> None:
        """From shape (worlds, seats, 2). Passing them to `step` saves a pass over the worlds."""
        self.advance(0, floats(velocities, "velocities", self._velocities.shape))

    def step(self, velocities: ArrayLike | None = None) -> None:
        """As `advance(1, velocities)`."""
        self.advance(1, velocities)

    def advance(self, steps: int, velocities: ArrayLike | None = None) -> None:
        """Sets any velocities once, and takes that many steps. Gusts move on before each.

        Contacts are those of the last step. Ctrl-C leaves all the worlds at the same whole step.
        """
        left = integer(steps, "steps", 0, MAX_STEPS)
        given: tuple[Any, int] = (None, 0)
        if velocities is not None:
            packed = floats(velocities, "velocities", self._velocities.shape)
            given = (pointer(packed), self._sides.size)
        with self._lock:
            while left > 0 or given[1] > 0:
                length = min(left, max(_MEMBER_STEPS_PER_SLICE // self._sides.size, 1))
                self._call(c.arcade_batch_advance, *given, length)
                left, given = left - length, (None, 0)

    def place(self, positions: ArrayLike, worlds: ArrayLike | None = None) -> None:
        """Moves the members of `worlds`, as for `reset`, to positions of shape (chosen, seats, 2).

        Velocities and contacts stay. A reset forgets the move.
        """
        chosen = self._indices(worlds)
        places = floats(positions, "positions", (len(chosen), *self._positions.shape[1:]))
        self._call(c.arcade_batch_place, pointer(chosen, ct.c_uint32), len(chosen), pointer(places))

    def reset(self, worlds: ArrayLike | None = None, *, seeds: ArrayLike | None = None) -> None:
        """Makes worlds as they were created: all, or those that indices or a boolean mask choose.

        Their gusts then repeat, unless `seeds` has another seed for each chosen world.
        """
        chosen = self._indices(worlds)
        fresh = None
        if isinstance(seeds, (list, tuple)):  # numpy would make floats of [1, 2**63].
            checked = [integer(seed, "each of seeds", high=2**64 - 1) for seed in seeds]
            seeds = np.array(checked, np.uint64)
        if seeds is not None:
            fresh = pointer(integers(seeds, "seeds", chosen.shape, np.uint64), ct.c_uint64)
        self._call(c.arcade_batch_reset, pointer(chosen, ct.c_uint32), len(chosen), fresh)

    def state_hashes(self) -> NDArray[np.uint64]:
        """One for each world, which is that of the same world in C++."""
        hashes = np.empty(len(self), np.uint64)
        with self._lock:
            output(
                c.arcade_batch_state_hashes, self._owned.id, pointer(hashes, ct.c_uint64), len(self)
            )
        return hashes

    def __reduce__(self) -> NoReturn:
        raise InvalidTypeError("an arcade batch cannot be copied or pickled")

    def _call(self, function: Function, *arguments: object) -> None:
        with self._lock:
            function(self._owned.id, *arguments)

    def _indices(self, worlds: ArrayLike | None) -> NDArray[np.uint32]:
        if worlds is None:
            return np.arange(len(self), dtype=np.uint32)
        chosen = as_array(worlds, "worlds", "biu")
        if chosen.dtype == bool:
            require_shape(chosen, "a mask of worlds", (len(self),))
            chosen = np.flatnonzero(chosen)
        return uint32s(chosen, "worlds", ("chosen",))


def _in_c(records: Iterable[Record], name: str, kind: type[Record], wanted: str) -> tuple[Any, int]:
    """A C array, and its length."""
    if not isinstance(records, Iterable):
        raise wrong_type(name, "a list", records)
    structs = []
    for record in records:
        if not isinstance(record, kind):
            raise wrong_type(f"each of {name}", wanted, record)
        structs.append(record._to_c())
    return (kind._struct * len(structs))(*structs), len(structs)
