"""The GIL, threads that share a world, and Ctrl-C."""

import os
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import fieldstep as fs
import numpy as np
import pytest
from support import cloud, same_bits, swirl, with_swirl


@pytest.mark.parametrize("kind", ["world", "batch", "stepper"])
def test_stepping_releases_the_gil(kind):
    world = swirl(100_000, threads=1)
    batch, stepper = fs.Batch([world], threads=1), world.to_stepper()
    own = cloud(100_000)
    bodies = fs.HostBodies(own, cloud(100_000))
    advance = {
        "world": world.advance,
        "batch": batch.advance,
        "stepper": lambda steps: stepper.advance(bodies, steps),
    }[kind]
    positions = own if kind == "stepper" else world.positions
    ends = positions[:: len(positions) - 1]
    before = ends.copy()

    # Only while the C call is under way has one end of the array moved, and not the other.
    with ThreadPoolExecutor(1) as pool:
        running, half_done = pool.submit(advance, 128), False
        while not running.done() and not half_done:
            half_done = (ends != before).any(axis=1).sum() == 1
        running.result()
    assert half_done


def test_threads_that_share_a_world_take_turns():
    world, other, reference = swirl(), swirl(), swirl()
    forward, backward = fs.Batch([world, other]), fs.Batch([other, world])

    def read():
        assert len(world.positions) == len(world.bodies) == 100
        world.snapshot().to_bytes()

    def repeat(call):
        for _ in range(200):
            call()

    calls = [world.step, lambda: world.advance(2), forward.step, backward.step, read]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(len(calls)) as pool:
            list(pool.map(repeat, calls))
    finally:
        sys.setswitchinterval(interval)
    reference.advance(1000)
    assert world.state_hash() == reference.state_hash()


def test_a_custom_field_runs_on_the_thread_that_steps():
    seen, world = set(), swirl()
    world.fields.add(fs.CustomField(lambda p, v, t: seen.add(threading.get_ident()) or p), "force")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(world.step).result()
        assert seen == {pool.submit(threading.get_ident).result()}


@pytest.fixture(autouse=True)
def usual_ctrl_c():
    """A shell starts a background job with SIGINT ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def interrupt(call, delay=0.05):
    timer = threading.Timer(delay, os.kill, (os.getpid(), signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        call()
    timer.join()


@pytest.mark.parametrize("in_batch", [False, True])
def test_ctrl_c_leaves_a_world_at_a_whole_step(in_batch):
    world, reference = swirl(), swirl()
    interrupt(lambda: (fs.Batch([world]) if in_batch else world).advance(2**50))
    reference.advance(world.step_count)
    assert world.state_hash() == reference.state_hash()


def endless(kind):
    """A world in which one step would take hours."""
    world = swirl(3000)
    world.configure(substeps=2**31 - 1)
    if kind == "contacts":
        world = fs.World(substeps=2, contact_iterations=2**31 - 1)
        world.add_bodies([[0, 0, 0], [0, 0.1, 0]], radius=0.1)
    return world


@pytest.mark.parametrize("in_batch", [False, True])
@pytest.mark.parametrize("kind", ["free", "contacts"])
def test_ctrl_c_undoes_a_long_step(kind, in_batch):
    worlds = [endless(kind), endless(kind), endless(kind)]
    interrupt((fs.Batch(worlds) if in_batch else worlds[0]).step)
    assert {world.state_hash() for world in worlds} == {endless(kind).state_hash()}


def test_ctrl_c_undoes_a_long_step_of_host_bodies():
    stepper, positions = with_swirl(fs.Stepper(substeps=2**31 - 1)), cloud(3000)
    interrupt(lambda: stepper.step(fs.HostBodies(positions, np.zeros((3000, 3)))))
    assert stepper.time == 0 and same_bits(positions, cloud(3000))


@pytest.mark.parametrize("in_batch", [False, True])
def test_the_steps_go_on_after_a_handler_that_raises_nothing(in_batch):
    worlds, calls = [swirl(2000) for _ in range(3)], []
    for world in worlds:
        world.configure(substeps=100_000)
    signal.signal(signal.SIGINT, lambda *_: calls.append(worlds[0].step_count))
    timer = threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    (fs.Batch(worlds[:2]) if in_batch else worlds[0]).advance(2)
    timer.join()
    worlds[2].advance(2)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    assert len(calls) == 1
    assert worlds[0].state_hash() == worlds[2].state_hash()
    assert worlds[1].step_count == (2 if in_batch else 0)


def test_ctrl_c_leaves_arcade_worlds_at_the_same_whole_step():
    batch = fs.arcade.Batch(50, [fs.arcade.Member((0, 0), (1, 1), velocity=(1, 2))])
    interrupt(lambda: batch.advance(2**50))
    steps = round(batch.positions[0, 0, 0])
    assert (batch.positions == [steps, 2 * steps]).all()


def test_ctrl_c_leaves_host_bodies_at_a_whole_step():
    stepper, positions, reference = with_swirl(fs.Stepper()), cloud(100), swirl()
    bodies = fs.HostBodies(positions, np.zeros((100, 3)), mass=0.5)
    interrupt(lambda: stepper.advance(bodies, 2**50))
    reference.advance(round(stepper.time * 60))
    assert same_bits(positions, reference.positions)


@pytest.mark.parametrize("in_batch", [False, True])
def test_ctrl_c_never_drops_a_sample_of_a_custom_field(in_batch):
    # The turbulence keeps the time in C, so that the signal is due as the callback begins.
    world, reference = swirl(5000), swirl(5000)
    for each in (world, reference):
        each.fields.add(fs.TurbulenceField(), "force")
        each.fields.add(fs.CustomField(lambda p, v, t: -v), "force")
    for _ in range(8):
        interrupt(lambda: (fs.Batch([world]) if in_batch else world).advance(1000), 0.02)
    reference.advance(world.step_count)
    assert same_bits(world.positions, reference.positions)


def test_ctrl_c_reaches_a_custom_field_that_is_stuck():
    world = swirl()
    world.fields.add(fs.CustomField(lambda p, v, t: time.sleep(600)), "force")
    interrupt(world.step)
    assert world.step_count == 0
