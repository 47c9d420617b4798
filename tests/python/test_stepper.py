"""Stepping the caller's own arrays in place."""

import gc

import fieldstep as fs
import numpy as np
import pytest
from support import cloud, same_bits, swirl, with_swirl

COUNT = 101


def packed(dtype):
    return np.zeros((COUNT, 3), dtype), np.zeros((COUNT, 3), dtype)


def interleaved(dtype):
    table = np.zeros((2 * COUNT, 7), dtype)
    return table[::2, :3], table[::2, 4:]


def unaligned_records(dtype):
    records = np.zeros(COUNT, [("tag", "u1"), ("p", dtype, 3), ("v", dtype, 3)])
    return records["p"], records["v"]


def transposed(dtype):
    return np.zeros((3, COUNT), dtype).T, np.zeros((3, 2 * COUNT), dtype).T[::2, ::-1]


@pytest.mark.parametrize("layout", [packed, interleaved, unaligned_records, transposed])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_each_layout_has_the_bits_of_a_world_that_is_rounded_as_often(layout, dtype):
    positions, velocities = layout(dtype)
    positions[:] = cloud(COUNT)
    stepper, bodies = with_swirl(fs.Stepper()), fs.HostBodies(positions, velocities, mass=0.5)
    stepper.step(bodies)
    stepper.advance(bodies, 4)
    world = swirl(COUNT)
    for _ in range(5):
        world.set_positions(world.positions.astype(dtype))
        world.set_velocities(world.velocities.astype(dtype))
        world.step()
    assert same_bits(positions, world.positions.astype(dtype))
    assert stepper.time == world.time


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_a_tuple_of_axes_serves_wherever_vectors_do(dtype):
    def results(arrange):
        arrays = [arrange((cloud(COUNT) * scale).astype(dtype)) for scale in (1, 0.5, -2, 0)]
        stepper, bodies = with_swirl(fs.Stepper()), fs.HostBodies(*arrays[:2], forces=arrays[2])
        gc.collect()
        stepper.advance(bodies, 3)
        stepper.sum_forces(bodies, out=arrays[2])
        assert stepper.gravity_at(bodies, out=arrays[3]) is arrays[3]
        return arrays

    axes = results(lambda vectors: tuple(axis.copy() for axis in vectors.T))
    assert all(map(same_bits, map(np.column_stack, axes), results(np.copy)))


def test_a_step_and_a_world_fill_a_renderers_vertices():
    stepped, copied = np.ones((2, COUNT + 1), [("colour", "u4"), ("place", "f4", 3)])
    world = swirl(COUNT)
    bodies = fs.HostBodies(
        cloud(COUNT), np.zeros((COUNT, 3)), mass=0.5, render_positions=stepped["place"][:COUNT]
    )
    world.to_stepper().advance(bodies, 3)
    world.advance(3)
    world.copy_positions(copied["place"])
    assert same_bits(copied["place"][:COUNT], world.positions.astype(np.float32))
    assert copied["place"][COUNT].tolist() == [1, 1, 1] and (copied["colour"] == 1).all()
    assert stepped.tobytes() == copied.tobytes()
    with pytest.raises(fs.InvalidArgumentError, match=f"there are {COUNT} bodies"):
        world.copy_positions(copied["place"][:5])
    with pytest.raises(fs.InvalidArgumentError, match="out is read-only"):
        world.copy_positions(world.velocities)


def test_arrays_of_attributes_and_a_sliced_advance():
    rng = np.random.default_rng(3)
    each = {name: rng.uniform(0.5, 1, 5) for name in ("mass", "linear_damping", "gravity_scale")}
    each["groups"] = np.array([0, 1, 2, 3, 0], np.uint32)
    world = with_swirl(fs.World())
    world.add_bodies(cloud(5), **each)
    positions = cloud(5)
    world.to_stepper().advance(fs.HostBodies(positions, np.zeros((5, 3)), **each), 20_000)
    world.advance(20_000)
    assert same_bits(positions, world.positions)


def test_indices_pick_the_rows():
    velocities = np.zeros((4, 3))
    stepper = fs.Stepper(dt=1, gravity=(1, 0, 0))
    bodies = fs.HostBodies(cloud(4), velocities, indices=[3, 1])
    for indices in (np.array([3]), [], None):
        stepper.step(bodies)
        bodies.set_indices(indices)
    stepper.step(bodies)
    assert velocities[:, 0].tolist() == [1, 2, 1, 3]


def test_bound_arrays_are_live_and_kept_alive():
    velocities, forces = np.zeros((50_000, 3)), np.zeros((50_000, 3))
    bodies = fs.HostBodies(np.zeros((50_000, 3)), velocities, forces=forces, mass=2)
    gc.collect()
    bystander = np.zeros((50_000, 3))  # Would take over the positions, had they been freed.
    forces[-1] = 6, 0, 0
    fs.Stepper(dt=1, gravity=(0, 0, 0)).step(bodies)
    assert velocities[-1].tolist() == [3, 0, 0]
    assert not bystander.any()


def test_forces_and_gravity_go_to_a_new_array_or_to_ones_own():
    world = swirl(COUNT)
    world.gravity_fields.add(position=(1, 2, 3))
    stepper, bodies = world.to_stepper(), fs.HostBodies(world.positions)
    assert same_bits(stepper.gravity_at(bodies), world.gravity_at(cloud(COUNT)))
    out = np.empty((COUNT, 3), np.float32)
    assert stepper.sum_forces(bodies, out=out) is out
    assert same_bits(out, fs.VortexField(strength=6).sample(cloud(COUNT)).astype(np.float32))
    with pytest.raises(fs.InvalidArgumentError, match="out is read-only"):
        stepper.gravity_at(bodies, out=world.velocities)


@pytest.mark.parametrize(
    "change, cause",
    [
        ({"positions": np.frombuffer(bytes(96)).reshape(4, 3)}, "positions is read-only"),
        ({"forces": (np.zeros(4), np.zeros(4))}, "must have 3 arrays"),
        ({"forces": (np.zeros(4), np.zeros(4), np.zeros(5))}, r"forces\[2\].*shape"),
        ({"forces": (np.zeros(4), np.zeros(4), np.zeros(4, "f4"))}, "one dtype and stride"),
        ({"forces": (np.zeros(4), np.zeros(4), np.zeros(8)[::2])}, "one dtype and stride"),
        ({"forces": (1.0, 2.0, 3.0)}, "a numpy array"),
        ({"render_positions": np.zeros((4, 3))}, "float32, not float64"),
        ({"render_positions": np.frombuffer(bytes(48), "f4").reshape(4, 3)}, "read-only"),
        ({"positions": cloud(4).astype(np.dtype(float).newbyteorder())}, "byte-swapped"),
        ({"positions": cloud(4).astype(int)}, "float64 or float32, not int64"),
        ({"positions": cloud(4).tolist()}, "a numpy array"),
        ({"positions": cloud(4).ravel()}, r"shape \(n, 3\), not \(12,\)"),
        ({"positions": cloud(4)[::-1]}, "reversed"),
        ({"velocities": cloud(5)}, r"shape \(4, 3\)"),
        ({"velocities": None}, "needs velocities"),
        ({"forces": np.broadcast_to(np.zeros(3), (4, 3))}, "broadcast"),
        ({"mass": [1, 2, 3, 4]}, "a numpy array"),
        ({"mass": -1}, "mass"),
        ({"groups": np.ones(4, int)}, "uint32"),
        ({"indices": [-1]}, "indices"),
        ({"indices": [2**32]}, "indices"),
        ({"indices": [4]}, "4"),
        ({"indices": [1, 1]}, "1"),
        ({"indices": np.ones(4, bool)}, "integers"),
    ],
)
def test_what_would_need_a_copy_or_is_wrong_is_refused(change, cause):
    stepper, arguments = fs.Stepper(), {"positions": cloud(4), "velocities": cloud(4)}
    with pytest.raises(fs.Error, match=cause):
        stepper.step(fs.HostBodies(**arguments | change))
    assert stepper.time == 0
    assert all(same_bits(array, cloud(4)) for array in arguments.values())


def test_overlapping_arrays_are_refused():
    both = cloud(4)
    with pytest.raises(fs.InvalidArgumentError, match="overlap"):
        fs.Stepper().step(fs.HostBodies(both, both))


@pytest.mark.parametrize("name", ["positions", "velocities"])
def test_an_array_that_turns_read_only_once_bound_is_not_written(name):
    arrays = {"positions": cloud(4), "velocities": cloud(4)}
    bodies = fs.HostBodies(**arrays)
    arrays[name].flags.writeable = False
    with pytest.raises(fs.InvalidArgumentError, match=f"{name} is read-only"):
        fs.Stepper().step(bodies)
    assert all(same_bits(array, cloud(4)) for array in arrays.values())
