"""Force fields and gravity fields, against closed forms."""

import copy
import gc
import pickle
import weakref

import fieldstep as fs
import numpy as np
import pytest
from support import cloud, same_bits, swirl

RAMP = np.moveaxis(np.indices((4, 3, 2))[::-1], 0, -1)  # The value at a node is its (x, y, z).
BOX = {"min": (0, 0, 0), "max": (1, 2, 3)}

# At (0, 0, 2), moving at (1, 0, 0), at time 0.
VALUES = [
    (fs.UniformGravityField((1, 2, 3)), (1, 2, 3)),
    (fs.DragField(2), (-2, 0, 0)),
    (fs.WindField((0, 3, 0), 2), (-2, 6, 0)),
    (fs.RadialField(strength=8), (0, 0, 2)),
    (fs.VortexField(strength=8), (4, 0, 0)),
    (fs.QuadraticDragField(2, wind=(4, 0, 0)), (18, 0, 0)),
    (fs.SpringField(stiffness=4, rest_length=0.5), (0, 0, -6)),
    (fs.MagneticField((0, 3, 0), charge=2), (0, 0, 6)),
    (fs.BuoyancyField(point=(0, 1, 0), strength=6, depth=2, drag=4), (-2, 3, 0)),
    (fs.ExplosionField(strength=8, radius=8), (0, 0, 6)),
    (fs.GridField(RAMP, **BOX, scale=3), (0, 0, 6)),
    (fs.GridWindField(RAMP, **BOX, coefficient=2), (-2, 0, 4)),
    (fs.VolumeField(fs.DragField(2), fs.Volume("sphere", radius=3)), (-2, 0, 0)),
    (fs.VolumeField(fs.DragField(2), fs.Volume("box", extents=(3, 3, 1))), (0, 0, 0)),
]


@pytest.mark.parametrize("field, value", VALUES)
def test_each_field_and_its_copies(field, value):
    for each in (field, copy.deepcopy(field), pickle.loads(pickle.dumps(field))):
        np.testing.assert_allclose(each.sample([(0, 0, 2)], (1, 0, 0)), [value], atol=1e-12)


def test_a_grid_is_indexed_by_z_then_y_then_x():
    points = np.random.default_rng(1).uniform(0, BOX["max"], (20, 3))
    np.testing.assert_allclose(fs.GridField(RAMP, **BOX).sample(points), points)


def test_totals_follow_units_groups_and_time():
    world = fs.World()
    world.fields.add(fs.UniformGravityField((1, 0, 0)), "acceleration", groups=1)
    world.fields.add(fs.UniformGravityField((0, 1, 0)), "force", start_time=5)
    assert world.forces_at(cloud(2), mass=[2, 3], groups=[1, 2]).tolist() == [[2, 0, 0], [0, 0, 0]]
    assert world.forces_at(cloud(1), mass=4, time=5).tolist() == [[4, 1, 0]]
    assert world.forces_at(np.empty((0, 3))).shape == (0, 3)


def test_an_entry_changes_in_place():
    world = fs.World()
    entry = world.fields.add(fs.VolumeField(fs.DragField(1), fs.Volume(radius=1)), "force")

    def force():
        return world.forces_at([(2, 0, 0)], (1, 0, 0))[0, 0]

    assert force() == 0
    entry.set_volume(fs.Volume(radius=5))
    entry.update(coefficient=3)
    assert (force(), entry.parameters, entry.volume().radius) == (-3, {"coefficient": 3}, 5)
    entry.replace(fs.GridField(RAMP, min=(0, 0, 0), max=(4, 2, 3)))
    entry.update(scale=4)
    assert force() == 2
    entry.enabled = False
    assert (force(), entry.enabled, entry.units) == (0, False, "force")
    assert list(world.fields) == [entry]
    entry.remove()
    assert len(world.fields) == 0


def test_gravity_fields_take_and_keep_their_arrays():
    world = fs.World()
    field = world.gravity_fields.add(
        "path", points=[(-9, 0, 0), (9, 0, 0)], falloff="curve", curve=[(0, 1), (4, 0)], strength=8
    )
    assert world.gravity_at([(3, 0, 1)]).tolist() == [[0, 0, -6]]
    field.update(strength=4, position=(0, 0, 3))
    assert world.gravity_at([(3, 0, 1)]).tolist() == [[0, 0, 2]]
    assert field.parameters["position"] == (0, 0, 3)
    field.update(shape="surface", colliders=[fs.Box((1, 1, 1))], falloff="constant")
    assert world.gravity_at([(3, 0.5, 0)]).tolist() == [[-4, 0, 0]]
    world.gravity_fields[0].remove()
    assert world.gravity_at([(3, 0, 1)]).tolist() == [[0, -9.81, 0]]


def test_an_exception_in_a_custom_field_comes_out_as_itself():
    problem = ZeroDivisionError("mine")

    def fail_late(positions, velocities, time):
        if time > 3.4 / 60:
            raise problem
        return (0, 0, 0)

    world, reference = swirl(), swirl()
    field = fs.CustomField(fail_late)
    world.fields.add(field, "force")
    calls = (
        lambda: world.advance(9),
        lambda: field.sample(cloud(1), time=1),
        lambda: world.to_stepper().advance(fs.HostBodies(cloud(5), cloud(5)), 9),
    )
    for call in calls:
        with pytest.raises(ZeroDivisionError) as caught:
            call()
        assert caught.value is problem
    reference.advance(3)
    assert world.step_count == 3
    assert same_bits(world.positions, reference.positions)


@pytest.mark.parametrize("result", [None, 1.0, np.zeros((2, 3)), np.zeros((100, 3), complex)])
def test_a_bad_result_is_refused(result):
    world = swirl()
    world.fields.add(fs.CustomField(lambda p, v, t: result), "force")
    with pytest.raises(fs.Error, match="a custom field's result"):
        world.step()
    assert world.step_count == 0


def test_a_custom_field_cannot_change_its_world():
    world = swirl()
    world.fields.add(fs.CustomField(lambda p, v, t: world.add_body().position), "force")
    with pytest.raises(fs.InvalidStateError):
        world.step()
    assert world.body_count == 100


def test_a_custom_field_may_keep_its_arguments():
    kept, world = [], swirl()
    world.fields.add(fs.CustomField(lambda p, v, t: kept.append(p) or (0, 0, 0)), "force")
    world.advance(2)
    assert same_bits(kept[0], cloud(100))


def test_a_custom_field_lives_as_long_as_a_list_has_it():
    world = fs.World()
    empty = world.snapshot()
    field = fs.CustomField(lambda p, v, t: (1, 2, 3))
    alive = weakref.ref(field)
    world.fields.add(fs.VolumeField(field, fs.Volume(radius=99)), "force")
    stepper = world.to_stepper()
    del field
    world.restore(empty)
    assert stepper.sum_forces(fs.HostBodies(cloud(1))).tolist() == [[1, 2, 3]]
    stepper.fields[0].remove()
    assert alive() is None


def test_a_world_that_its_own_field_refers_to_is_collected():
    world = fs.World()
    world.fields.add(fs.CustomField(lambda p, v, t, world=world: p), "force")
    alive = weakref.ref(world)
    del world
    gc.collect()
    assert alive() is None
