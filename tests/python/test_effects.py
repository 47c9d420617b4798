import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fieldstep as fs

SPARKING = fs.ContactProperties(collision_groups=2, collision_mask=1)


def test_births_and_ages_are_those_of_an_even_stream():
    world = fs.World(gravity=(0, 0, 0))
    other = world.add_emitter(burst=3, start_time=0.49)
    stream = world.add_emitter(600, velocity=(6, 0, 0), lifetime=1, max_lifetime=2)
    world.advance(30)
    births = world.birth_events()
    assert (len(births), births.made_by(other).sum()) == (13, 3)
    assert_allclose(births.times[births.made_by(stream)], np.arange(291, 301) / 600)
    assert_array_equal(births.bodies.ids, births.ids)
    assert_array_equal(births.velocities[-1], (6, 0, 0))

    mortal = np.isfinite(world.lifetimes)
    assert_allclose(world.positions[mortal, 0], 6 * world.ages[mortal], atol=1e-12)
    assert mortal.sum() == 300 and abs(world.lifetimes[mortal].mean() - 1.5) < 0.06


def test_deaths_tell_their_causes():
    world = fs.World()
    world.add_rigid_body(type="static", colliders=[fs.Collider(fs.Plane())])
    rain = world.add_emitter(
        6000,
        position=(0, 1, 0),
        position_spread=(2, 0, 2),
        radius=0.002,
        contact=SPARKING,
        dies_on_contact=True,
    )
    sink = world.add_sink(fs.Volume("box", center=(1, 0.5, 0), extents=(1, 0.01, 2)))
    assert len(world.death_events()) == 0
    world.advance(60)
    deaths = world.death_events()
    assert deaths.made_by(rain).all()
    assert_array_equal(deaths.causes, np.where(deaths.positions[:, 0] > 0, "sink", "contact"))
    assert_allclose(deaths.positions[deaths.causes == "contact", 1], 0.002)

    sink.update(groups=0)
    assert (sink.groups, sink.volume.extents) == (0, (1, 0.01, 2))
    world.step()
    assert "sink" not in world.death_events().causes
    sink.remove()
    with pytest.raises(fs.StaleHandleError):
        sink.volume


def test_an_update_keeps_the_mesh_and_the_owner():
    world = fs.World(gravity=(0, 0, 0))
    owner = world.add_body(position=(0, 0, 7))
    mesh = fs.TriangleMesh([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)])
    emitter = world.add_emitter(shape="mesh", mesh=mesh, owner=owner, burst=5)
    del mesh
    world.step()
    assert emitter.parameters["burst"] == 0
    emitter.update(burst=9)
    world.step()
    assert_array_equal(world.birth_events().positions[:, 2], [7] * 9)
    with pytest.raises(fs.InvalidArgumentError, match="another world"):
        emitter.update(owner=fs.World().add_body())
    with pytest.raises(fs.InvalidArgumentError, match="mesh"):
        world.add_emitter(shape="mesh")


def test_borrowed_arrays_bounce_off_a_world_that_they_keep_alive():
    level = fs.World()
    level.add_rigid_body(type="static", colliders=[fs.Collider(fs.Plane())])
    state = np.zeros((2, 3, 100), np.float32)
    state[0, 1] = np.linspace(1, 2, 100)
    radii, impulses = np.linspace(0.01, 0.1, 100), np.empty((100, 3))
    bodies = fs.HostBodies(
        state[0].T,
        state[1].T,
        mass=3,
        radius=radii,
        colliders=level,
        contact=fs.ContactProperties(restitution=0.3),
        impulses=impulses,
    )
    del level
    fs.Stepper().advance(bodies, 240)
    assert_allclose(state[0, 1], radii, rtol=1e-3)
    assert_allclose(impulses, np.tile((0, 3 * 9.81 / 60, 0), (100, 1)), rtol=1e-6)

    with pytest.raises(fs.InvalidTypeError, match="colliders"):
        fs.HostBodies(state[0].T, colliders=fs.Stepper())
    with pytest.raises(fs.InvalidArgumentError, match="radius"):
        fs.Stepper().step(fs.HostBodies(state[0].T, state[1].T, colliders=fs.World()))
