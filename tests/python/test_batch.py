"""Worlds that step side by side."""

import fieldstep as fs
import pytest
from support import swirl


def hash_alone(seed, steps):
    world = swirl(3, seed)
    world.advance(steps)
    return world.state_hash()


@pytest.mark.parametrize("steps", [5, 40_000], ids=["whole", "sliced"])
def test_failures_are_reported_by_world_and_stop_no_other(steps):
    problems = {1: KeyError(1), 4: OSError(4)}
    batch = fs.Batch((swirl(3, seed) for seed in range(6)), threads=2)
    for index, problem in problems.items():

        def fail(positions, velocities, time, problem=problem):
            raise problem

        batch[index].fields.add(fs.CustomField(fail), "force")
    batch[2].fields.add(fs.DragField(-1e300), "force", start_time=0.01)

    with pytest.raises(fs.BatchError, match="3 of the worlds") as caught:
        batch.advance(steps)
    errors = caught.value.errors
    assert list(errors) == [1, 2, 4]
    assert errors[1] is problems[1] and errors[4] is problems[4]
    assert isinstance(errors[2], fs.NonFiniteStateError)
    for seed in (0, 3, 5):
        assert batch[seed].state_hash() == hash_alone(seed, steps)

    for index in errors:
        batch[index].fields[-1].remove()
    batch[2].bodies.remove()
    batch.step()
    assert batch[1].state_hash() == hash_alone(1, 1)


def test_a_world_steps_alone_and_in_several_batches():
    shared, other = swirl(3, 0), swirl(3, 1)
    first, second = fs.Batch([shared]), fs.Batch([other, shared])
    for stepped in (first, second, shared, first, second):
        stepped.step()
    assert (shared.state_hash(), other.state_hash()) == (hash_alone(0, 5), hash_alone(1, 2))


def test_what_a_batch_may_hold():
    fs.Batch([]).advance(1000)
    with pytest.raises(fs.InvalidArgumentError, match="twice"):
        fs.Batch([swirl()] * 2)
    with pytest.raises(fs.InvalidTypeError, match="World"):
        fs.Batch([fs.Stepper()])
