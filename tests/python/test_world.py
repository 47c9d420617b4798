"""Bodies, contacts, queries, soft bodies, emitters, snapshots and scenes."""

import pickle

import fieldstep as fs
import numpy as np
import pytest
from pytest import approx
from support import SCENES, swirl

CORNERS = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]
FACES = [(0, 2, 1), (0, 1, 3), (0, 3, 2), (1, 2, 3)]


def test_settings_change_one_by_one():
    world = fs.World(fs.Settings(substeps=2), integrator="leapfrog")
    world.configure(dt=0.5, gravity=np.array([0, -2, 0]))
    assert world.settings == fs.Settings(
        substeps=2, integrator="leapfrog", dt=0.5, gravity=(0, -2, 0)
    )
    body = world.add_body()
    world.time = 10
    world.advance(4)
    assert (world.time, body.position[1]) == (12, -4)


def test_every_attribute_of_a_body_reads_back():
    world = fs.World()
    shared = {"mass": 2, "linear_damping": 3, "gravity_scale": 4, "groups": 5}
    shared |= {"position": (1, 2, 3), "velocity": (4, 5, 6), "ccd": fs.Ccd("swept")}
    of_particle = {"radius": 6, "contact": fs.ContactProperties(static_friction=2, sensor=True)}
    of_rigid = {
        "pose": fs.Pose((7, 8, 9), (0, 1, 0, 0)),
        "angular_velocity": (0, 0, 1),
        "angular_damping": 7,
        "mass_properties": fs.MassProperties(3, inertia=np.diag([2, 3, 4])),
        "type": "kinematic_velocity",
    }
    for body, own in ((world.add_body(), of_particle), (world.add_rigid_body(), of_rigid)):
        for name, value in (shared | own).items():
            setattr(body, name, value)
            assert np.all(getattr(body, name) == value), name
    assert [(body.id, body.is_rigid) for body in world.bodies] == [(0, False), (1, True)]


def test_loads_follow_newton():
    world = fs.World(gravity=(0, 0, 0), dt=1, substeps=1)
    ball = world.add_rigid_body(mass_properties=fs.mass_properties_of([fs.Sphere(1)], mass=5))
    assert ball.mass_properties.inertia[0] == approx((2, 0, 0))
    ball.apply_impulse((5, 0, 0), at=(0, 1, 0))
    ball.apply_impulse((5, 0, 0))
    ball.apply_angular_impulse((0, 0, 1))
    ball.apply_force((0, 5, 0))
    ball.apply_force((0, 5, 0), at=(1, 0, 0))
    ball.apply_torque((0, 0, 3))
    world.step()
    assert ball.velocity == approx([2, 2, 0])
    assert ball.angular_velocity == approx([0, 0, 2])


@pytest.mark.parametrize(
    "shape, mass",
    [
        (fs.Box((1, 2, 3)), 48),
        (fs.Capsule(1, 2), np.pi * (4 + 4 / 3)),
        (fs.Cylinder(1, 2), np.pi * 4),
        (fs.Cone(1, 2), np.pi * 4 / 3),
        (fs.ConvexHull(CORNERS), 1 / 6),
        (fs.Circle(2), np.pi * 4),
        (fs.Rectangle(1, 2), 8),
    ],
)
def test_the_mass_of_each_solid(shape, mass):
    dimensions = 2 if isinstance(shape, (fs.Circle, fs.Rectangle)) else 3
    found = fs.mass_properties_of([fs.Collider(shape, density=2)], dimensions=dimensions)
    assert found.mass == approx(2 * mass)


@pytest.mark.parametrize(
    "collider, height",
    [
        (fs.Plane(), 0),
        (fs.Collider(fs.Box((1, 1, 1)), position=(0, 2, 0)), 3),
        (fs.TriangleMesh(CORNERS, FACES), 0.25),
        (fs.Terrain([(0, 1, 2), (4, 5, 6)], spacing=2), 1.125),
    ],
)
def test_casts_find_each_surface(collider, height):
    world = fs.World()
    ground = world.add_rigid_body([collider], type="static")
    down = (0.25, 9, 0.5), (0, -1, 0)
    hit = world.cast(*down)
    assert (hit.body, hit.collider) == (ground, 0)
    assert (hit.distance, hit.point[1]) == approx((9 - height, height))
    assert world.cast(*down, radius=0.1).distance < hit.distance - 0.09
    assert world.cast(*down, ignored=ground) is None
    assert world.cast(*down, max_distance=1) is None


def test_a_ball_lands_reports_it_and_sleeps():
    world = fs.World()
    floor = world.add_rigid_body([fs.Plane()], type="static")
    ball = world.add_body((0, 0.5, 0), radius=0.5, mass=2)
    world.step()
    (start,) = world.contact_events()
    assert (start.phase, start.first.body, start.second.body) == ("start", floor, ball)
    assert (start.normal.tolist(), start.second.body_id) == ([0, 1, 0], 1)
    assert start.impulse == approx(2 * 9.81 / 60, rel=0.05)
    world.advance(120)
    assert ball.is_sleeping
    ball.wake()
    assert not ball.is_sleeping
    assert list(world.bodies_within((0, 1.2, 0), 0.3)) == [ball]
    floor.set_colliders([])
    world.advance(60)
    assert ball.position[1] < 0


def test_a_rope_hangs_from_a_kinematic_body():
    world = fs.World(substeps=20)
    hook = world.add_rigid_body(type="kinematic_position")
    rope = world.add_soft_body(fs.SoftShape.rope(3, spacing=0.5), linear_damping=5, radius=0)
    top, _, end = rope.particles
    top.attach(hook)
    hook.set_kinematic_target(fs.Pose((0.1, 0, 0)))
    world.advance(600)
    assert end.position == approx([0.1, -1, 0], abs=0.02)
    assert top.is_held
    top.release()
    assert not top.is_held
    assert world.soft_bodies == [rope]
    links = rope.shape.links
    rope.remove()
    assert (world.body_count, links.tolist()) == (1, [[0, 1], [1, 2]])


def test_soft_shapes_show_their_topology():
    block = fs.SoftShape.block(2, 3, 4, spacing=1)
    assert (block.points[-1].tolist(), block.tetrahedra.shape) == ([3, 1, 2], (30, 4))
    mesh = fs.SoftShape.mesh(fs.TriangleMesh([(9, 9, 9), *CORNERS], np.add(FACES, 1)))
    assert mesh.triangles.shape == (4, 3)
    assert (mesh.particle_of_vertex(0), mesh.particle_of_vertex(1)) == (None, 0)


def test_a_solid_carries_its_own_surface_through_a_teleport():
    rubber = fs.SoftProperties(youngs_modulus=1e6, poissons_ratio=0.45, density=900, damping=0.1)
    mesh = fs.TriangleMesh(CORNERS, FACES)
    shape = fs.SoftShape.filled_mesh(mesh, spacing=0.25, properties=rubber)
    assert len(shape.points) > 20
    assert shape.surface_triangles.tolist() == [list(face) for face in FACES]
    solid = fs.World().add_soft_body(shape)
    solid.teleport(fs.Pose((5, 0, 0), (0, 0, 1, 0)))
    assert solid.surface == approx(np.multiply(CORNERS, (-1, -1, 1)) + (5, 0, 0), abs=1e-9)


def test_an_overloaded_rope_tears_once():
    world = fs.World()
    weak = fs.SoftProperties(compliance=0.1, tear_strain=0.5)
    shape = fs.SoftShape.network([(0, 0, 0), (0, -1, 0)], links=[(0, 1)], properties=weak)
    rope = world.add_soft_body(shape)
    rope.particles[0].pin((0, 0, 0))
    events = []
    for _ in range(60):
        world.step()
        events += world.tear_events()
    assert [event.link for event in events] == rope.torn_links.tolist() == [0]
    assert rope.particles[1].position[1] < -3
    assert world.worst_strain == 0


def test_a_network_joins_points_of_your_own():
    shape = fs.SoftShape.network([*CORNERS, (0, 2, 0)], links=[(2, 4)], tetrahedra=[(0, 1, 2, 3)])
    assert (len(shape.links), len(shape.triangles), len(shape.tetrahedra)) == (7, 4, 1)
    assert len(fs.SoftShape.network(CORNERS, triangles=FACES[:1]).links) == 3
    world = fs.World()
    body = world.add_soft_body(shape)
    body.particles[4].position = (0, 2.5, 0)
    assert world.worst_strain == 0.5
    assert (body.torn_links.tolist(), world.tear_events()) == ([], [])
    with pytest.raises(ValueError, match="links"):
        fs.SoftShape.network(CORNERS, links=[(0, 4)])
    with pytest.raises(ValueError, match="tetrahedra"):
        fs.SoftShape.network(CORNERS, tetrahedra=FACES)


def test_an_emitter_changes_and_goes():
    world = fs.World(dt=1)
    emitter = world.add_emitter(2, seed=2**64 - 1)
    world.step()
    emitter.update(rate=5, mass=3)
    world.step()
    assert [body.mass for body in world.bodies] == [1] * 2 + [3] * 5
    assert emitter.parameters["seed"] == 2**64 - 1
    emitter.remove()
    world.step()
    assert world.body_count == 7


def test_snapshots_roll_back_and_travel():
    world = swirl()
    first = world.bodies[0]
    saved = world.snapshot()
    world.advance(7)
    wanted = world.state_hash()
    first.remove()
    for target, snapshot in (
        (world, saved),
        (fs.World(), fs.Snapshot.from_bytes(saved.to_bytes())),
        (fs.World(), pickle.loads(pickle.dumps(saved))),
    ):
        target.restore(snapshot)
        target.advance(7)
        assert target.state_hash() == wanted
    assert first.exists
    assert world.snapshot(saved) is saved
    world.restore(saved)
    assert world.step_count == 7


def test_a_scene_knows_its_names():
    flag = fs.load_scene(SCENES / "flag.toml")
    assert flag.steps == 720
    assert flag.named_fields["first gust"].start_time == 3
    assert list(flag.colliders) == [flag.named_colliders["pole"]]
    assert len(flag.named_soft_bodies["flag"][0].particles) == 21 * 31
    zone = fs.load_scene(str(SCENES / "anti_gravity.toml"))
    assert zone.named_gravity_fields["zone"].parameters["strength"] == 2
    assert zone.named_bodies["outside"].positions.tolist() == [[15, 20, 0]]
    fountain = fs.load_scene(SCENES / "fountain.toml")
    assert fountain.emitters == [fountain.named_emitters["fountain"]]
    assert fountain.emitters[0].parameters["rate"] == 300


def test_rolling_friction_stops_a_ball_where_its_torque_says():
    rough = fs.ContactProperties(rolling_friction=0.1)
    world = fs.World()
    world.add_rigid_body([fs.Collider(fs.Plane(), contact=rough)], type="static")
    colliders = [fs.Collider(fs.Sphere(0.1), contact=rough)]
    ball = world.add_rigid_body(
        colliders,
        mass_properties=fs.mass_properties_of(colliders),
        position=(0, 0.1, 0),
        velocity=(1, 0, 0),
        angular_velocity=(0, 0, -10),
    )
    world.advance(300)
    assert ball.position[0] == pytest.approx(0.7 / (0.1 * 9.81), rel=0.01)
