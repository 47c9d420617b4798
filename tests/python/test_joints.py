"""Solids, and the joints between them."""

import fieldstep as fs
import numpy as np
import pytest
from support import ROOT

BAR = fs.Box((0.5, 0.02, 0.02))


def test_a_crate_needs_only_a_shape_to_topple_and_lie_flat():
    world = fs.World()
    world.add_rigid_body(fs.Plane(), type="static")
    crate = world.add_rigid_body(fs.Box((0.5, 0.5, 0.5)), position=(0, 1, 0), rotation=(0, 0, 1, 4))
    world.advance(180)
    assert crate.position[1] == pytest.approx(0.5, abs=0.005)
    assert world.bodies.rotations[1] == pytest.approx((0, 0, 0, 1), abs=0.005)
    assert crate.is_sleeping and not world.bodies.angular_velocities.any()


def test_a_mass_or_a_density_gives_the_inertia_of_the_shape():
    world = fs.World()
    ball = world.add_rigid_body(fs.Sphere(0.5), mass=10).mass_properties
    assert ball.mass == 10 and np.diag(ball.inertia) == pytest.approx([1, 1, 1])
    cone = world.add_rigid_body(fs.Cone(1, 1.5), density=2).mass_properties
    assert (cone.mass, *cone.center_of_mass) == pytest.approx((2 * np.pi, 0, -0.75, 0))
    crate = world.add_rigid_body(fs.Collider(fs.Box((0.5, 0.5, 0.5)), density=700))
    assert crate.mass == 700
    crate.mass = 60
    assert np.diag(crate.mass_properties.inertia) == pytest.approx([10, 10, 10])

    with pytest.raises(fs.InvalidArgumentError, match="only one of mass, density"):
        world.add_rigid_body(BAR, mass=1, density=1)
    with pytest.raises(fs.InvalidArgumentError, match="only one of mass, density"):
        world.add_rigid_body(BAR, mass=1, mass_properties=ball)
    with pytest.raises(fs.InvalidArgumentError, match="density needs colliders"):
        world.add_rigid_body(density=1)
    with pytest.raises(fs.InvalidArgumentError, match="density must be"):
        world.add_rigid_body(BAR, density=-1)
    assert world.body_count == 3


def test_a_braked_hinge_reports_its_load_and_a_motor_turns_it():
    world = fs.World()
    bar = world.add_rigid_body(BAR, position=(0.5, 0, 0), mass=2)
    hinge = world.add_joint("hinge", bar, anchor=(0, 0, 0), max_motor_torque=100)
    world.advance(20)
    assert hinge.state.force == pytest.approx((0, 2 * 9.81, 0), abs=0.05)
    assert hinge.state.torque == pytest.approx((0, 0, 9.81), abs=0.05)

    hinge.update(motor_speed=1.0, max_angle=0.75)
    world.advance(30)
    assert hinge.state.angle == pytest.approx(0.5, abs=0.01)
    world.advance(30)
    assert hinge.state.angle == pytest.approx(0.75, abs=0.01)
    hinge.update(max_angle=None)
    world.advance(30)
    assert hinge.state.angle == pytest.approx(1.25, abs=0.02)


def test_a_joint_reads_back_and_goes_with_its_body():
    world = fs.World()
    a, b = (world.add_rigid_body(BAR, position=(x, 0, 0)) for x in (0, 2))
    rope = world.add_joint("distance", a, b, anchor_a=(0.5, 0, 0), min_length=0)
    pin = world.add_joint("ball", b, cone_angle=1, collide_connected=True)
    given = rope.parameters
    assert (given["a"], given["b"], given["anchor_a"]) == (a, b, (0.5, 0, 0))
    assert (given["anchor"], given["min_length"], given["max_length"]) == (None, 0, None)
    assert pin.parameters["b"] is None and pin.parameters["collide_connected"] is True
    copy = world.add_joint(**given)
    assert copy.parameters == given and world.joints == [rope, pin, copy]

    copy.remove()
    a.remove()
    assert world.joints == [pin] and pin.exists and not rope.exists
    with pytest.raises(fs.StaleHandleError):
        rope.update(max_length=3)


def test_a_bad_joint_is_refused_and_changes_nothing():
    world = fs.World()
    bar, speck = world.add_rigid_body(BAR), world.add_body()
    joint = world.add_joint("ball", bar)
    before = world.state_hash()
    for call, cause in [
        (lambda: world.add_joint("slider", bar), "kind must be one of"),
        (lambda: world.add_joint("ball", speck), "is a particle"),
        (lambda: world.add_joint("ball", None), "a must be a Body"),
        (lambda: world.add_joint("ball", bar, fs.World().add_rigid_body()), "another world"),
        (lambda: world.add_joint("ball", bar, anchor=(0, 0)), "anchor must have shape"),
        (lambda: joint.update(motor_speed=1), "only for hinges"),
        (lambda: joint.update(axis=(1, 0, 0)), "axis cannot change"),
        (lambda: joint.update(cone=1), "has no 'cone'"),
    ]:
        with pytest.raises(fs.Error, match=cause):
            call()
    assert world.state_hash() == before


def test_a_scene_names_its_joints():
    scene = fs.load_scene(ROOT / "tests/c/named_things.toml")
    assert scene.named_joints["joint"].parameters["a"] == scene.named_bodies["crate"][0]
