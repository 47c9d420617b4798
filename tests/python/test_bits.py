"""Python gets the bits that C++ does."""

import fieldstep as fs
import numpy as np
import pytest
from support import SCENES, cloud, program_hash, same_bits, swirl, with_swirl


@pytest.fixture(params=fs.supported_isas())
def isa(request):
    before = fs.active_isa()
    fs.set_isa(request.param)
    yield request.param
    fs.set_isa(before)


def test_the_digits_of_the_readme(isa):
    world = with_swirl(fs.World())
    leaf = world.add_body((3, 20, 0), mass=0.5)
    world.advance(120)
    assert fs.active_isa() == isa
    assert leaf.position.tolist() == [1.0863765209452017, 2.7140198031662446, -5.8371918936154481]


ONE_WORLD = sorted(path for path in SCENES.glob("*.toml") if "[sweep]" not in path.read_text())


@pytest.mark.parametrize("path", ONE_WORLD, ids=lambda path: path.stem)
def test_a_loaded_scene_has_the_hash_of_the_program(path):
    world = fs.load_scene(path).world
    world.advance(3)
    assert world.state_hash() == program_hash(path, 3)


def fountain():
    world = fs.World(gravity=(0, 0, 0))
    planet = world.add_rigid_body([fs.Sphere(10)], type="static")
    world.gravity_fields.add(owner=planet, falloff="inverse_square", radius=10)
    world.add_emitter(
        300,
        seed=1,
        lifetime=6,
        position=(10.5, 0, 0),
        position_spread=(0.1, 0.3, 0.3),
        velocity=(8, 0, 0),
        velocity_spread=(0.5, 2, 2),
        radius=0.04,
        mass=0.25,
        contact=fs.ContactProperties(restitution=0.3),
    )
    return world


def flag():
    world = fs.World(substeps=16)
    silk = fs.SoftProperties(shear_compliance=0.05, bend_compliance=2, drag=1, lift=1)
    cloth = world.add_soft_body(
        fs.SoftShape.cloth(21, 31, spacing=0.05, properties=silk),
        position=(0, 3, 0),
        rotation=(1, 0, 0, 1),
        particle_mass=0.0004,
        tethers=True,
    )
    pole = world.add_rigid_body([fs.Capsule(0.02, 1.5)], type="static", position=(-0.05, 1.5, 0))
    pole.mass = 0.0004  # A scene gives its colliders the first body's mass, which the hash covers.
    for clip in cloth.particles[::155]:
        clip.pin()
    world.fields.add(fs.WindField((1, 0, 0), 0), "force")
    world.fields.add(fs.WindField((9, 0, 0), 0), "force", start_time=3, stop_time=6)
    world.fields.add(fs.WindField((0, 0, 9), 0), "force", start_time=9)
    eddies = fs.TurbulenceField(seed=1, frequency=2, amplitude=10, scroll=(3, 0, 0))
    world.fields.add(eddies, "acceleration")
    return world


def anti_gravity():
    world = fs.World(gravity=(0, 0, 0))
    world.gravity_fields.add(falloff="inverse_square", radius=10, range=80)
    world.gravity_fields.add(
        "direction",
        position=(0, 20, 0),
        half_extents=(5, 5, 5),
        direction=(0, 1, 0),
        strength=2,
        priority=1,
    )
    world.add_bodies([(0, 16, 0), (15, 20, 0)])
    return world


@pytest.mark.parametrize("build", [fountain, flag, anti_gravity])
def test_a_scene_built_in_python_has_the_hash_of_its_file(build):
    world = build()
    world.advance(130)
    assert world.state_hash() == program_hash(SCENES / f"{build.__name__}.toml", 130)


def test_a_sliced_advance_has_the_hash_of_one_call():
    world = anti_gravity()
    world.advance(40_000)
    assert world.step_count == 40_000
    assert world.state_hash() == program_hash(SCENES / "anti_gravity.toml", 40_000)


def test_threads_change_nothing():
    one, three = swirl(50_000, threads=1), swirl(50_000, threads=3)
    one.advance(4)
    for _ in range(4):
        three.step()
    assert one.state_hash() == three.state_hash()


def test_arrays_of_attributes_equal_bodies_added_one_by_one():
    rng = np.random.default_rng(2)
    names = ("mass", "linear_damping", "gravity_scale", "radius")
    each = {name: rng.uniform(0.1, 1, 9) for name in names} | {"groups": rng.integers(1, 99, 9)}
    bulk, single = fs.World(), fs.World()
    bulk.add_bodies(np.asfortranarray(cloud(9)), cloud(9, 2), **each)
    for i in range(9):
        single.add_body(cloud(9)[i], cloud(9, 2)[i], **{name: each[name][i] for name in each})
    assert bulk.state_hash() == single.state_hash()


def test_a_numpy_field_equals_the_built_in_one():
    built_in, custom = fs.World(), fs.World()
    built_in.fields.add(fs.DragField(0.3), "force")
    custom.fields.add(fs.CustomField(lambda p, v, t: -0.3 * v), "force")
    for world in (built_in, custom):
        world.add_bodies(cloud(37), cloud(37, 2))
        world.advance(10)
    assert same_bits(custom.positions, built_in.positions)
