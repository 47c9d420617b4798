"""Arcade batches, against closed forms and the hash that C++ reaches."""

import copy
import gc
import threading
import weakref

import fieldstep as fs
import numpy as np
import pytest
from fieldstep import arcade
from fieldstep.arcade import Atmosphere, Gravity, Member, Wind

DOT = Member((0, 0), (1, 1))
VIEWS = ("positions", "velocities", "pixels", "sides", "touched")


def room(count=4, seed=7, **options):
    """tests/c/arcade_test.cpp builds the same one in C++."""
    return arcade.Batch(
        count,
        [
            Member((1.5, 2), (4, 6)),
            Member((9, 3), (5, 3), velocity=(1, -2), offset=(1, -1), mass=2, heeds=4),
            Member((20, 4), (3, 3), solid=2, confines=(2, 1, 40, 30)),
            Member((14, 16), (6, 8), cell=2, prop=True),
        ],
        tiles=np.asfortranarray([[0, 0, 2], [1, 1, 1]]),
        tile_size=(16, 24),
        cell_flags=[0, 1, 6],
        solid=1,
        forces=[
            Gravity(0.5, terminal_velocity=3, direction="down_right"),
            Atmosphere(0.125),
            Wind(1, exposure=0.25, blows_from="right", gusts=(-1, 2)),
        ],
        seed=seed,
        **options,
    )


def state_of(batch):
    return [batch.state_hashes().tolist(), *(getattr(batch, name).tolist() for name in VIEWS)]


@pytest.mark.parametrize("threads", [None, 1, 3])
def test_the_room_reaches_the_hash_of_cpp(threads):
    batch = room(200, threads=threads)
    batch.advance(300)
    assert batch.state_hashes()[1] == 0xE2C63E7BD9F487A9


def test_a_fall_and_a_glide_follow_their_closed_forms():
    speeds = np.arange(24.0).reshape(6, 2, 2) / 8 * [1, -1]
    falling = arcade.Batch(6, [DOT, DOT], forces=[Gravity()])
    falling.advance(10, speeds)
    assert np.array_equal(falling.velocities, speeds + [0, 2.5])
    assert np.array_equal(falling.positions, 10 * speeds + [0, 0.25 * 55])
    gliding = arcade.Batch(6, [DOT, DOT], forces=[Atmosphere(0.5)])
    gliding.set_velocities(speeds.astype(np.float32))
    assert np.array_equal(gliding.velocities, speeds) and not gliding.positions.any()
    gliding.advance(10)
    assert np.array_equal(gliding.positions, speeds * (1 - 0.5**10))


def test_each_wall_of_a_cell_gives_its_side_and_flags():
    batch = arcade.Batch(
        4,
        [Member((8, 8), (8, 8))],
        tiles=[[0, 1, 0], [2, 0, 3], [0, 4, 0]],
        cell_flags=[0, 1 | 2, 1 | 4, 1 | 8, 1 | 16],
        solid=1,
    )
    batch.step([[(0, -1)], [(-1, 0)], [(1, 0)], [(0, 1)]])
    assert batch.sides[:, 0].tolist() == [arcade.ABOVE, arcade.LEFT, arcade.RIGHT, arcade.BELOW]
    assert batch.touched[:, 0].tolist() == [3, 5, 9, 17]
    assert (batch.pixels == 8).all() and not batch.velocities.any()


def test_an_advance_in_slices_sets_velocities_once_and_equals_single_steps(monkeypatch):
    sliced, single, velocities = room(), room(), np.full((4, 4, 2), -1.5)
    monkeypatch.setattr(arcade, "_MEMBER_STEPS_PER_SLICE", 3 * 16)
    sliced.advance(10, velocities)
    single.set_velocities(velocities)
    for _ in range(10):
        single.step()
    assert state_of(sliced) == state_of(single)


def test_gusts_differ_by_world_and_repeat_by_seed():
    batch = arcade.Batch(8, [DOT], forces=[Wind(1, gusts=(0, 3))], seed=2**63 - 4)
    batch.advance(400)
    drift = batch.positions[:, 0, 0].copy()
    assert len(set(drift)) == 8
    batch.reset()
    batch.reset([5, 0], seeds=[2**63 - 3, 2**63 + 3])
    batch.advance(400)
    assert np.array_equal(batch.positions[:, 0, 0], drift[[7, 1, 2, 3, 4, 1, 6, 7]])


@pytest.mark.parametrize("worlds", [[1, 3], np.array([False, True, False, True]), []])
def test_only_the_chosen_worlds_are_reset_and_placed(worlds):
    batch = room()
    start = state_of(batch)
    batch.advance(20)
    later = state_of(batch)
    chosen = np.arange(4)[worlds]
    batch.reset(worlds)
    for now, first, last in zip(state_of(batch), start, later):
        assert now == [(first if world in chosen else last)[world] for world in range(4)]
    wanted = batch.positions.copy()
    wanted[chosen] = np.arange(len(chosen) * 8).reshape(-1, 4, 2) - 2.5
    batch.place(wanted[chosen], worlds)
    assert np.array_equal(batch.positions, wanted)
    assert np.array_equal(batch.pixels[chosen], np.floor(wanted[chosen]))


def test_a_view_can_place_other_worlds_of_its_own_batch():
    batch = room()
    places = np.arange(32.0).reshape(4, 4, 2)
    batch.place(places)
    batch.place(batch.positions, [3, 2, 1, 0])
    assert np.array_equal(batch.positions, places[::-1])


@pytest.mark.parametrize("name", VIEWS)
def test_a_view_is_live_read_only_and_keeps_its_memory(name):
    batch = room()
    part, before = getattr(batch, name)[1:], getattr(batch, name)[1:].copy()
    batch.advance(14)
    assert np.shares_memory(part, getattr(batch, name)) and not np.array_equal(part, before)
    with pytest.raises(ValueError):
        part.flags.writeable = True
    wanted, memory = part.copy(), weakref.ref(batch._owned)
    del batch
    gc.collect()
    assert memory().id.id != 0 and np.array_equal(part, wanted)
    del part
    assert memory() is None


def test_threads_take_turns_at_a_batch():
    shared, alone = room(64), room(64)
    threads = [threading.Thread(target=shared.advance, args=(200,)) for _ in range(4)]
    for thread in threads:
        thread.start()
    alone.advance(800)
    for thread in threads:
        thread.join()
    assert state_of(shared) == state_of(alone)


def last_is(value, worlds=4):
    numbers = np.ones((worlds, 4, 2))
    numbers[-1, -1, -1] = value
    return numbers


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda it: it.step(np.ones((4, 2))), r"shape \(4, 4, 2\), not \(4, 2\)"),
        (lambda it: it.step(np.ones((4, 4, 2), complex)), "real numbers, not complex128"),
        (lambda it: it.step(last_is(np.nan)), "nan in row 3, seat 3"),
        (lambda it: it.set_velocities(None), "velocities must hold real numbers"),
        (lambda it: it.advance(-1, last_is(1)), "steps must be from 0"),
        (lambda it: it.place(last_is(-np.inf, 2), [0, 2]), "-inf in row 1, seat 3"),
        (lambda it: it.place(last_is(1), [0, 2]), r"shape \(2, 4, 2\)"),
        (lambda it: it.reset([0, 4]), "from 0 to 3, but is 4"),
        (lambda it: it.reset([0, -1]), "each of worlds must be from 0"),
        (lambda it: it.reset([1, 1]), "has 1 twice"),
        (lambda it: it.reset([1.0]), "integers, not float64"),
        (lambda it: it.reset([True, False]), r"mask of worlds must have shape \(4,\)"),
        (lambda it: it.reset([0, 1], seeds=[1]), r"seeds must have shape \(2,\)"),
        (lambda it: it.reset([0], seeds=[-1]), "each of seeds must be from 0"),
        (copy.copy, "cannot be copied"),
    ],
)
def test_a_bad_call_names_its_cause_and_changes_nothing(call, cause):
    batch = room()
    batch.advance(5)
    before = state_of(batch)
    with pytest.raises((fs.InvalidArgumentError, fs.InvalidTypeError), match=cause):
        call(batch)
    assert state_of(batch) == before


@pytest.mark.parametrize(
    "options, cause",
    [
        ({"count": 0}, "count must be from 1"),
        ({"count": 2**40}, "count must be from 1 to 16777216"),
        ({"members": []}, "member_count must be from 1"),
        ({"members": DOT}, "members must be a list"),
        ({"members": [Gravity()]}, "each of members must be a Member"),
        ({"members": [DOT, Member((0, np.nan), (1, 1))]}, r"members\[1\]: position must be finite"),
        ({"members": [Member((0, 0), (-1, 1))]}, r"members\[0\]: .*width"),
        ({"members": [Member((0, 0), (1, 1), mass=0)]}, "mass must be"),
        ({"members": [Member((0, 0), (1, 1), heeds=256)]}, "heeds must be from 0 to 255"),
        ({"forces": [fs.DragField(1)]}, "each of forces must be a Gravity"),
        ({"forces": [Gravity(), Atmosphere(2)]}, r"forces\[1\]: density must be from 0 to 1"),
        ({"forces": [Wind(0, gusts=(0, np.inf))]}, "gusts must be finite"),
        ({"tiles": [1, 2]}, r"shape \(rows, columns\)"),
        ({"tiles": [[0.5]]}, "tiles must hold integers"),
        ({"tiles": [[256]]}, "each of tiles must be from 0 to 255"),
        ({"tile_size": (8, 0)}, "tile.height must be from 1"),
        ({"tile_size": (8, 2**32 + 8)}, "each of tile_size must be from"),
        ({"cell_flags": [0] * 257}, "from 0 to 256, but is 257"),
        ({"solid": 256}, "solid must be from 0 to 255"),
        ({"threads": 0}, "threads must be from 1"),
    ],
)
def test_a_bad_description_names_its_cause(options, cause):
    with pytest.raises((fs.InvalidArgumentError, fs.InvalidTypeError), match=cause):
        arcade.Batch(**{"count": 2, "members": [DOT], **options})
