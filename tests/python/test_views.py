"""Views share the world's memory, and never dangle."""

import gc

import fieldstep as fs
import numpy as np
import pytest
from support import cloud, same_bits, swirl

MANY = 50_000


def test_a_view_is_no_copy_and_follows_steps():
    world = swirl()
    positions, velocities = world.positions, world.velocities
    world.advance(5)
    assert np.shares_memory(positions, world.positions)
    assert same_bits(positions, world.bodies.positions)
    assert same_bits(velocities, world.bodies.velocities)
    assert not same_bits(positions, cloud(100))


def test_no_write_is_silently_lost():
    world = swirl()
    for array in (world.positions, world.bodies.velocities, world.bodies[0].position):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
    with pytest.raises(ValueError):
        world.positions.flags.writeable = True


@pytest.mark.parametrize("change", ["grow", "restore", "collect"])
def test_a_slice_outlives_the_arena(change):
    world = swirl(MANY)
    part = world.velocities[::1000], world.positions[::1000]
    if change == "grow":
        world.reserve(3 * MANY)
    elif change == "restore":
        larger = swirl(MANY)
        larger.add_bodies(np.zeros((MANY // 2, 3)))
        world.restore(larger.snapshot())
    else:
        del world
    gc.collect()
    swirl(MANY, seed=2).step()  # Would take over any memory that had been freed.
    assert not part[0].any()
    assert same_bits(part[1], cloud(MANY)[::1000])


def test_an_old_view_stands_still_once_the_world_has_moved():
    world = swirl()
    old = world.positions
    world.add_bodies(cloud(10_000))
    world.step()
    assert same_bits(old, cloud(100))
    assert world.positions.shape == (10_100, 3)


def test_views_survive_an_emitter():
    world = fs.World()
    world.add_emitter(60_000, position=(7, 0, 0))
    views = []
    for _ in range(40):
        views.append(world.positions)
        world.step()
    assert views[0].shape == (0, 3)
    assert len(views[-1]) > 38_000
    assert all((view[:, 0] == 7).all() for view in views)


def test_rows_map_to_bodies_after_they_move():
    world = fs.World()
    start = 10 * cloud(20)
    bodies = world.add_bodies(start, radius=0.1)
    bodies[3].remove()
    bodies[0].sleep()
    by_row = world.bodies_by_row
    assert by_row.ids.tolist() != sorted(by_row.ids)
    assert same_bits(world.positions, start[by_row.ids])
    assert same_bits(world.positions[world.bodies.rows], np.delete(start, 3, 0))
    assert by_row[bodies[0].row] == bodies[0]


def test_a_setter_may_be_given_a_view_of_rows_that_it_moves():
    world = fs.World()
    bodies = world.add_bodies(10 * cloud(20), radius=0.1)
    for body in bodies[::3]:
        body.sleep()
    backwards = world.bodies_by_row[::-1]
    wanted = world.positions.copy()
    backwards.set_velocities(world.positions)
    assert same_bits(backwards.velocities, wanted)


def test_bulk_setters_change_all_or_none():
    world = swirl(4)
    world.set_velocities((1, 2, 3))
    world.set_positions(cloud(4, 2))
    with pytest.raises(fs.InvalidArgumentError):
        world.set_positions([(0, 0, 0)] * 3 + [(0, np.nan, 0)])
    assert same_bits(world.positions, cloud(4, 2))
    assert world.velocities.tolist() == [[1, 2, 3]] * 4
