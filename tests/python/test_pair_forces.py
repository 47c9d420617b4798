import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fieldstep as fs

PLACES = np.random.default_rng(1).uniform(-2, 2, (200, 3))
CHARGES = np.linspace(-1, 1, 200)
OFFSETS = PLACES[:, None] - PLACES
DISTANCES = np.linalg.norm(OFFSETS, axis=2) + np.diag(np.full(200, np.inf))


def ions(**settings):
    world = fs.World(gravity=(0, 0, 0), **settings)
    world.add_bodies(PLACES, attributes={"charge": CHARGES})
    return world


def test_forces_and_totals_are_numpy_s():
    world = ions()
    world.pair_forces.add("coulomb", constant=3)
    energies = 3 * np.outer(CHARGES, CHARGES) / DISTANCES
    forces = np.einsum("ij,ijk->ik", energies / DISTANCES**2, OFFSETS)
    assert_allclose(world.pair_forces.net(), forces, rtol=1e-10)
    assert_allclose(world.pair_forces.totals(), energies.sum() / 2, rtol=1e-10)


def test_neighbours_are_numpy_s():
    near = ions().neighbours(0.7)
    assert_array_equal(near.pairs(), np.argwhere(np.triu(DISTANCES < 0.7)))
    assert_array_equal(near.rows, np.nonzero(DISTANCES < 0.7)[1])
    assert fs.World().neighbours(1).pairs().shape == (0, 2)


def test_a_force_is_changed_all_or_not_at_all_and_survives_a_snapshot():
    world = ions()
    force = world.pair_forces.add("formula", cutoff=1, force="a*(1 - r)", constants={"a": 1})
    once = world.pair_forces.net()
    force.update(a=2)
    with pytest.raises(fs.InvalidArgumentError, match="cutoff"):
        force.update(a=5, cutoff=-1)
    assert_array_equal(world.pair_forces.net(), 2 * once)

    twin = fs.World()
    twin.restore(fs.Snapshot.from_bytes(world.snapshot().to_bytes()))
    assert [each.parameters for each in twin.pair_forces] == [force.parameters]
    force.remove()
    assert len(world.pair_forces) == 0 and not world.pair_forces.net().any()


@pytest.mark.parametrize(
    ("kind", "keys", "message"),
    [
        ("gravity", {}, "periodic"),
        ("lennard_jones", {"sigma": 2}, "cutoff"),
        ("flock", {"cutoff": 1, "softening": 1}, "softening"),
        ("formula", {"cutoff": 1, "force": "sqr(r)"}, "sqrt"),
        ("magnetism", {}, "coulomb"),
    ],
)
def test_slips_are_named(kind, keys, message):
    world = ions(periodic=fs.PeriodicBox((-2, -2, -2), (2, 2, 2)))
    with pytest.raises(ValueError, match=message):
        world.pair_forces.add(kind, **keys)
    assert len(world.pair_forces) == 0
