"""Forces between bodies. docs/pair-forces.md has their laws."""

import ctypes as ct
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._abi import ALL_GROUPS
from ._core import Core, Handle
from ._formulas import Expression, expression_text, lend_constants, listed_constants
from ._library import c, output
from ._structs import PairKind, fill, make, read, require_known
from ._values import Floats, pointer

_PLAIN = (
    *("kind", "epsilon", "sigma", "cutoff", "shifted", "constant", "softening", "opening_angle"),
    *("separation", "alignment", "cohesion", "seed", "groups", "other_groups", "enabled"),
)


def _describe(force: object, constants: object, **values: Any) -> _abi.PairForceDef:
    definition = fill(make(_abi.PairForceDef), **values)
    definition.force = expression_text(force, "force")
    lend_constants(definition, constants)
    return definition


class PairTotals(NamedTuple):
    """Sums over all pairs, in joules."""

    energy: float
    virial: float
    """Each pair's repulsion times its distance."""


class Neighbours(NamedTuple):
    """Row i's neighbours are `rows[starts[i]:starts[i + 1]]`, in registration order."""

    starts: NDArray[np.int64]
    rows: NDArray[np.uint32]

    def pairs(self) -> NDArray[np.int64]:
        """An (n, 2) array with each pair once, and its lower row first."""
        own = np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))
        ascends = own < self.rows
        return np.stack([own[ascends], self.rows[ascends]], axis=1)


class PairForce(Handle):
    """One force of a PairForceList. Changes keep its place in the order."""

    __slots__ = ()
    _struct = _abi.PairForce

    @property
    def parameters(self) -> dict[str, Any]:
        """A copy of its arguments of `PairForceList.add`."""
        core = self._core
        with core.lock:
            definition = core.get_struct(_abi.PairForceDef, c.pair_force_get, self._handle)
            constants = listed_constants(c.pair_force_constants, core.id, self._handle)
            force = definition.force.decode()
        return read(definition, _PLAIN) | {"force": force, "constants": constants}

    def update(self, **changes: Any) -> None:
        """Changes any of the arguments of `PairForceList.add`, or a formula's constants by name."""
        with self._core.lock:
            own = self.parameters
            require_known(changes, own | own["constants"], "this pair force")
            constants = changes.pop("constants", own["constants"])
            by_name = {name: changes.pop(name) for name in own["constants"] if name in changes}
            own |= changes | {"constants": {**constants, **by_name} if by_name else constants}
            self._call(c.pair_force_set, _describe(**own))

    def remove(self) -> None:
        """Takes it out of its world."""
        self._call(c.world_remove_pair_force)


class PairForceList:
    """The forces between a world's dynamic bodies, in registration order."""

    __slots__ = ("_core",)

    def __init__(self, core: Core) -> None:
        self._core = core

    def add(
        self,
        kind: PairKind,
        *,
        epsilon: float = 1.0,
        sigma: float = 1.0,
        cutoff: float = 0.0,
        shifted: bool = False,
        constant: float | None = None,
        softening: float = 0.0,
        opening_angle: float = 0.5,
        separation: float = 0.0,
        alignment: float = 0.0,
        cohesion: float = 0.0,
        force: Expression = "",
        constants: Mapping[str, float] | None = None,
        seed: int = 0,
        groups: int = ALL_GROUPS,
        other_groups: int = 0,
        enabled: bool = True,
    ) -> PairForce:
        """Appends a force between the bodies of `groups` and those of `other_groups`, or the same.

        "lennard_jones" takes `epsilon`, `sigma`, `shifted`, and a `cutoff` in place of 2.5 sigma.
        "gravity" and "coulomb" take a `softening`, an `opening_angle`, and a `constant` in place of
        nature's. "flock" takes `cutoff`, `separation`, `alignment` and `cohesion`. "formula" takes
        `cutoff`, a `force` of the distance r that repels if it is positive, `constants` and `seed`.
        """
        values = {name: value for name, value in locals().items() if name != "self"}
        return PairForce(self._core, self._core.get(c.world_add_pair_force, _describe(**values)))

    def net(self) -> Floats:
        """The newtons that they now give each row of `World.positions`."""
        core = self._core
        with core.lock:
            forces = np.empty((core.body_count(), 3))
            output(c.world_net_pair_forces, core.id, pointer(forces), len(forces))
        return forces

    def totals(self) -> PairTotals:
        """Their energy and their virial, as the bodies now stand."""
        energy = ct.c_double()
        virial = self._core.get(c.world_pair_totals, energy)
        return PairTotals(energy.value, virial)

    def __len__(self) -> int:
        return len(self._forces())

    def __iter__(self) -> Iterator[PairForce]:
        return iter(self._forces())

    def __getitem__(self, index: int) -> PairForce:
        return self._forces()[index]

    def _forces(self) -> list[PairForce]:
        return PairForce._all(self._core, self._core.get_keys(c.world_pair_forces))
