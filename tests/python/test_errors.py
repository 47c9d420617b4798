"""Bad input is refused by name, and changes nothing."""

import copy
import pickle
import warnings

import fieldstep as fs
import numpy as np
import pytest
from support import cloud, swirl

REFUSALS = [
    (lambda w: w.advance(-1), ValueError, "steps must be from 0"),
    (lambda w: w.advance(2**64 + 1), ValueError, "steps must be from 0"),
    (lambda w: w.advance(1.0), TypeError, "steps must be an integer"),
    (lambda w: w.advance(True), TypeError, "steps must be an integer"),
    (lambda w: w.reserve(-1), ValueError, "body_count"),
    (lambda w: w.set_threads(2**32 + 1), ValueError, "threads must be from 1 to 256"),
    (lambda w: w.configure(substeps=2**32 + 1), ValueError, "substeps"),
    (lambda w: w.configure(dt=0), ValueError, "dt"),
    (lambda w: w.configure(dt="1"), TypeError, "dt must be a real number"),
    (lambda w: w.configure(dt=10**400), ValueError, "dt is too large"),
    (lambda w: w.configure(stable_drag="no"), TypeError, "True or False"),
    (lambda w: w.configure(integrator="rk4"), ValueError, "leapfrog"),
    (lambda w: w.configure(gravty=0), TypeError, "no 'gravty'"),
    (lambda w: w.add_body(mass=-1), ValueError, "mass"),
    (lambda w: w.add_body((1, 2)), ValueError, r"position must have shape \(3,\)"),
    (lambda w: w.add_body(("1", "2", "3")), TypeError, "real numbers"),
    (lambda w: w.add_body(groups=-1), ValueError, "groups"),
    (lambda w: w.add_body(contact={}), TypeError, "ContactProperties"),
    (lambda w: w.add_bodies([(1, 2, 3), (4, 5)]), ValueError, "positions"),
    (lambda w: w.add_bodies(cloud(2), mass=[1]), ValueError, r"mass must have shape \(2,\)"),
    (lambda w: w.add_bodies(cloud(2), mass=[1, np.nan]), ValueError, "mass"),
    (lambda w: w.add_bodies(cloud(2), groups=[1, 2**32]), ValueError, "groups"),
    (lambda w: w.add_bodies(cloud(2), groups=[1.5, 2]), TypeError, "integers"),
    (lambda w: w.add_rigid_body(1), TypeError, "colliders must be a list"),
    (lambda w: w.add_rigid_body([fs.Sphere(-1)]), ValueError, "radius"),
    (lambda w: w.add_emitter(1, seed=-1), ValueError, "seed"),
    (lambda w: w.add_soft_body(fs.SoftShape.rope(-2)), ValueError, "count"),
    (lambda w: w.fields.add(lambda p, v, t: p, "force"), TypeError, "must be a Field"),
    (lambda w: w.fields.add(fs.CustomField(3), "force"), TypeError, "callable"),
    (lambda w: w.fields.add(fs.DragField(1), "newtons"), ValueError, "acceleration"),
    (lambda w: w.fields[0].update(strength=1), TypeError, "it has coefficient"),
    (lambda w: w.gravity_fields.add(owner=swirl().bodies[0]), ValueError, "another world"),
    (lambda w: w.restore(b""), TypeError, "Snapshot"),
    (lambda w: fs.Snapshot.from_bytes(w.snapshot().to_bytes()[:-1]), ValueError, "snapshot"),
    (lambda w: fs.load_scene("not there.toml"), OSError, "not there.toml"),
    (lambda w: fs.load_scene("a\0b"), ValueError, "null character"),
    (lambda w: fs.load_scene(__file__), ValueError, "test_errors.py"),
    (lambda w: fs.set_isa("z80"), RuntimeError, "z80"),
    (copy.copy, TypeError, "snapshot"),
    (lambda w: pickle.dumps(w.bodies), TypeError, "pickled"),
]


@pytest.mark.parametrize("call, built_in, cause", REFUSALS)
def test_a_refusal(call, built_in, cause):
    world = swirl()
    before = world.state_hash()
    with pytest.raises(built_in, match=cause) as caught:
        call(world)
    assert isinstance(caught.value, fs.Error)
    assert world.state_hash() == before


def test_a_misspelt_attribute_is_not_stored():
    world = swirl()
    for thing in (world, world.bodies, world.bodies[0], world.fields[0]):
        with pytest.raises(AttributeError):
            thing.postion = (0, 0, 0)


def test_a_removed_body_is_stale_even_once_its_slot_is_reused():
    world = swirl()
    bodies = world.bodies
    bodies[5].remove()
    world.add_body()
    assert not bodies[5].exists
    for call in (lambda: bodies[5].mass, lambda: bodies[5].is_sleeping, bodies.remove):
        with pytest.raises(fs.StaleHandleError):
            call()
    assert world.body_count == 100


def test_an_overflow_names_its_body_until_that_is_mended():
    world = swirl()
    rocket = world.add_body((1.79e308, 0, 0), (1e308, 0, 0), groups=0)
    with pytest.raises(fs.NonFiniteStateError, match="100"):
        world.advance(3)
    assert world.failure == (rocket, 0)
    rocket.position = rocket.velocity = (0, 0, 0)
    world.step()
    assert world.failure is None


def overshooting(max_substeps=4):
    world = swirl()
    world.configure(max_substeps=max_substeps)
    world.fields.add(fs.SpringField(stiffness=1e13), "acceleration")
    return world


def test_a_step_that_no_substeps_can_take_is_refused():
    world = overshooting(max_substeps=0)
    with pytest.raises(fs.StepTooLongError, match=r"body 0 needs .* A dt of 0.0047 s"):
        world.step()
    assert world.step_count == world.substeps_taken == 0
    world.configure(dt=1e-6)
    world.step()
    assert world.substeps_taken == 13


def test_a_warning_points_at_the_callers_line():
    with pytest.warns(fs.FieldstepWarning, match="may take only 4") as caught:
        overshooting().step()
    assert [warning.filename for warning in caught] == [__file__]


def test_a_warning_can_be_made_an_error():
    with warnings.catch_warnings(), pytest.raises(fs.FieldstepWarning):
        warnings.simplefilter("error")
        overshooting().step()
