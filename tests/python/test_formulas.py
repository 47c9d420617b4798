import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import fieldstep as fs

PLACES = np.random.default_rng(1).uniform(-2, 2, (50, 3))
CHARGES = np.linspace(-1, 1, 50)


def void(**settings):
    return fs.World(gravity=(0, 0, 0), **settings)


def test_a_formula_gives_what_numpy_gives():
    field = fs.FormulaField(["a*sin(z) + cos(y)", "-x^2", 1.5], {"a": 1.7})
    x, y, z = PLACES.T
    expected = np.column_stack([1.7 * np.sin(z) + np.cos(y), -(x**2), np.full(50, 1.5)])
    assert_allclose(pickle.loads(pickle.dumps(field)).sample(PLACES), expected, atol=1e-15)


@pytest.mark.parametrize("count", [1, 1000])
def test_attributes_that_must_be_converted_arrive_whole(count):
    given = {"a": -1.0, "b": 5, "c": np.arange(count), "d": np.full(count, 0.5, np.float32)}
    bodies = void().add_bodies(np.zeros((count, 3)), attributes=given)
    for name, values in given.items():
        assert_array_equal(bodies.attribute(name), values)


def test_constants_change_all_or_none_and_survive_a_snapshot():
    world = void(dt=1, substeps=1)
    body = world.add_body(attributes={"q": 2})
    entry = world.fields.add(fs.FormulaField(["a*q", "b", 0], {"a": 1, "b": 1}), "force")
    entry.update(a=3)
    with pytest.raises(fs.InvalidArgumentError, match="finite"):
        entry.update(a=9, b=np.inf)
    other = fs.World()
    other.restore(pickle.loads(pickle.dumps(world.snapshot())))
    assert other.fields[0].parameters == {"a": 3, "b": 1}
    assert other.fields[0].formula.value == ("a*q", "b", "0")
    world.step()
    assert tuple(body.velocity) == (6, 1, 0)
    entry.replace(fs.FormulaField([-6, -1, 0]))
    world.step()
    assert tuple(body.velocity) == (0, 0, 0)


def test_a_stepper_gets_a_worlds_bits_with_attributes_and_heat():
    world = void(periodic=fs.PeriodicBox((-2, -2, -2), (2, 2, 2), "xz"))
    magnet = fs.FormulaField([0, "2 + x", 0], acts_as="magnetic", charge="q")
    world.fields.add(magnet, "force")
    world.fields.add(fs.ThermalField(0.5, "1 + q^2", seed=3), "force")
    world.add_bodies(PLACES, attributes={"q": CHARGES})
    positions = PLACES.copy()
    bodies = fs.HostBodies(positions, np.zeros((50, 3)), attributes={"q": CHARGES})
    world.to_stepper().advance(bodies, 200)
    world.advance(200)
    assert_array_equal(positions, world.positions)
    periods = (world.unwrapped_positions - positions) / 4
    assert_allclose(periods, periods.round(), atol=1e-12)
    assert list(periods.any(axis=0)) == [True, False, True]
    assert world.settings.periodic.axes == "xz"
    world.configure(periodic=None)
    assert world.settings.periodic is None


def test_attributes_and_ages_are_read_and_written_in_bulk():
    world = void(dt=0.5)
    bodies = world.add_bodies(PLACES, attributes={"q": CHARGES, "kind": 3})
    emitter = world.add_emitter(2, attributes={"q": 7})
    bodies[:10].remove()
    bodies[10:12].set_attribute("kind", [4, 5])
    bodies[12].set_attribute("kind", 6)
    world.advance(2)
    assert world.attribute_names == ["q", "kind"]
    assert_array_equal(world.bodies.attribute("q"), [*CHARGES[10:], 7, 7])
    assert list(world.bodies.attribute("kind")[:4]) == [4, 5, 6, 3]
    assert list(world.bodies.ages[-3:]) == [1, 0.5, 0]
    assert (emitter.attribute("q"), bodies[-1].attribute("q"), bodies[-1].age) == (7, 1, 1)
    world.fields.add(fs.FormulaField(["q", "radius", 0]), "force")
    forces = world.forces_at(PLACES[:2], radius=3, attributes={"q": [1, 2]})
    assert_array_equal(forces, [[1, 3, 0], [2, 3, 0]])


def test_a_custom_field_is_told_which_bodies_are_awake():
    world = fs.World()
    world.add_rigid_body([fs.Plane()], type="static")
    bodies = world.add_bodies([[0, 0.1, 0], [1, 100, 0], [2, 0.1, 0], [3, 100, 0]], radius=0.1)
    q = np.array([0, 1, -1, 2, -2])
    push = fs.CustomField(lambda p, v, t, ids: q[ids, None] * [1e-3, 0, 0], with_ids=True)
    world.fields.add(push, "force")
    world.advance(120)
    assert [body.is_sleeping for body in bodies] == [True, False, True, False]
    assert_allclose(bodies.velocities[:, 0], [0, -2e-3, 0, -4e-3])


def test_a_grid_acts_as_a_magnetic_field():
    values = np.broadcast_to([0, 0, 2.0], (2, 2, 2, 3))
    field = fs.GridMagneticField(values, min=(-3, -3, -3), max=(3, 3, 3), charge=-1.5)
    assert_allclose(field.sample(PLACES, PLACES), np.cross(PLACES, [0, 0, -3]), atol=1e-14)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fs.FormulaField("x"), "three formulas"),
        (lambda: fs.FormulaField(["x", "y"]), "3 items"),
        (lambda: fs.FormulaField([0, "sine(x)", 0]), "for y .*did you mean 'sin'"),
        (lambda: fs.FormulaField([0, None, 0]), "real number"),
        (lambda: fs.FormulaField([0, 0, 0], acts_as="wind"), "needs a coefficient"),
        (lambda: fs.FormulaField([0, 0, 0], {"a": "b"}), "real number"),
        (lambda: fs.ThermalField(-1, 1), "kt"),
        (lambda: void().add_bodies(PLACES, attributes={"q": [1, 2]}), "shape"),
        (lambda: void().add_body(attributes={"x": 1}), "meaning of its own"),
        (lambda: void(periodic=fs.PeriodicBox((0, 0, 0), (0, 0, 0))), "above"),
    ],
)
def test_slips_are_named(call, message):
    with pytest.raises(fs.Error, match=message):
        call()
