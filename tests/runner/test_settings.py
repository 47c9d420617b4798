"""--set, against the same change made in the file."""

import pytest

SCENE = """\
[world]
steps = 20
dt = "1/60"
gravity = [0, -9, 0]

[[bodies]]
name = "dust"
count = 9
seed = 1
box = { min = [-1, -1, -1], max = [1, 1, 1] }

[[bodies]]
name = "Io's v1.2"
position = [0, 2, 0]
velocity = [1, 2, 3]

[[bodies]]
file = "a.csv"

[[field]]
name = "first gust"
kind = "drag"
units = "force"
coefficient = 0.5
volume = { shape = "sphere", center = [0, 0, 0], radius = 1.5 }
"""


@pytest.fixture
def scene(shell):
    shell.write("a.csv", "x,y,z\n1,1,1\n")
    shell.write("b=2 #c.csv", "x,y,z\n2,2,2\n")
    return shell.write("scene.toml", SCENE).name


@pytest.mark.parametrize(
    "old, new, settings",
    [
        ('"1/60"', '"1/120"', ["world.dt=1/120", 'world.dt="1/120"', " world.dt = 1 / 120"]),
        ('"1/60"', "0.01", ["world.dt=0.01", "world.dt=.01", "world.dt=1e-2"]),
        ("steps = 20", "steps = 1000", ["world.steps=1_000", "world.steps=1e3"]),
        ("[0, -9, 0]", "[0, -2, 0]", ["world.gravity=[0,-2,0]", "world.gravity.y=-2"]),
        ("[1, 2, 3]", "[1, 2, 4]", ["bodies.1.velocity.2=4", "bodies[1].velocity[2]=+4"]),
        ("[1, 2, 3]", "[5, 2, 3]", ["bodies.\"Io's v1.2\".velocity.x=5"]),
        ("seed = 1", "seed = 7", ["bodies.0.seed=7", "bodies.dust.seed=7"]),
        ("seed = 1", "seed = 8", ["bodies[0].seed=8", "bodies['dust'].seed=8"]),
        ("max = [1,", "max = [3,", ["bodies.dust.box.max.x=3"]),
        ("max = [1,", "max = [3,", ["bodies.0.box={ min = [-1, -1, -1], max = [3, 1, 1] }"]),
        ("= 0.5", "= 2", ["field.coefficient=2", "field.first gust.coefficient=2"]),
        ("= 1.5", "= 9", ["field.volume.radius=9", "field.0.volume.radius=9"]),
        ('"a.csv"', '"b=2 #c.csv"', ["bodies.2.file=b=2 #c.csv"]),
        ("[world]", '[world]\nintegrator = "leapfrog"', ["world.integrator=leapfrog"]),
        ("[[field]]", "[[field]]\nenabled = false", ["field.enabled=false"]),
    ],
)
def test_a_setting_equals_an_edit(shell, scene, old, new, settings):
    expected = shell.run(shell.write("edited.toml", SCENE.replace(old, new)))["hash"]
    assert expected != shell.run(scene)["hash"]
    for setting in settings:
        assert shell.run(scene, "--set", setting)["hash"] == expected, setting


def test_settings_apply_in_order_and_can_make_a_table(shell):
    shell.write("bare.toml", "[[bodies]]\nposition = [0, 0, 0]\n")
    shell.write("full.toml", "[world]\ngravity = [1, 5, 3]\n[[bodies]]\nposition = [0, 0, 0]\n")
    settings = [f"--set=world.gravity{end}" for end in ("=[1, 2, 3]", ".y=4", ".y=5")]
    assert shell.run(*settings, "bare.toml")["hash"] == shell.run("full.toml")["hash"]


def test_sample_takes_settings(shell, scene):
    shell.write("points.csv", "x,y,z,vx\n0,0,0,2\n")
    done = shell.call("sample", scene, "--points", "points.csv", "--set", "field.coefficient=3")
    assert done.stdout.splitlines()[1].startswith("-6,")


@pytest.mark.parametrize(
    "setting, cause",
    [
        ("world.dt", "must be KEY=VALUE"),
        ("=1", "is not a key"),
        ("world..dt=1", "is not a key"),
        ("dt=1", "starts with its table"),
        ("wrold.dt=1", "'world'"),
        ("world.substep=1", "'substeps'"),
        ("world.dt=", "must be a number"),
        ("world.dt=-1", "'dt'"),
        ("world.dt.x=1", "has no 'x'"),
        ("world.gravity=0,1,0", "[x, y, z]"),
        ("world.gravity.w=1", "has no 'w'"),
        ("world.gravity.y=up", "must hold numbers"),
        ("world.integrator=leapfrg", "'leapfrog'"),
        ("world.steps=1\nsubsteps=2", "must be a whole number"),
        ("bodies.seed=2", "say which"),
        ("bodies.3.seed=2", "from 0 to 2"),
        ("bodies.dusk.seed=2", "'dust'"),
        ("bodies.0=2", "whole table"),
        ("bodies.0.velocity.x=2", "must be set whole"),
        ("bodies.2.file=gone.csv", "gone.csv"),
        ("collider.0.radius=2", "has no [[collider]]"),
    ],
)
def test_a_slip_names_the_setting_and_its_cause(shell, scene, setting, cause):
    message = shell.refusal(scene, "--set", setting)
    assert message.startswith("fieldstep: --set '" + setting.split("\n")[0])
    assert cause in message and message.count("\n") == 1
