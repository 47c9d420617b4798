"""Emitters and sinks in scenes, and what the outputs say of their bodies."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

SPACE = "[world]\ngravity = [0, 0, 0]\nsteps = 60\n"
# Bodies 0, 2 and 4 drift into the sink, and with them the owner of the first emitter.
TRAFFIC = f"""{SPACE}
[[bodies]]
name = "carrier"
velocity = [1, 0, 0]
[[bodies]]
file = "four.csv"
[[soft_body]]
kind = "rope"
count = 3
position = [0, 9, 0]
[[collider]]
shape = "sphere"
radius = 1
position = [0, -9, 0]
[[emitter]]
owner = "carrier"
rate = 100
position = [0, 5, 0]
[[emitter]]
burst = 4
rate = 10
start_time = 0.7
position = [0, 6, 0]
[[sink]]
volume = {{ shape = "box", center = [1.5, 0, 0], extents = [1.01, 1, 1] }}
"""
FOUR = "x,y,z,vx,vy,vz\n0,0,0,0,0,0\n0,0,0,2,0,0\n0,3,0,2,0,0\n0,0,0,3,0,0\n"


def table(shell, name):
    return np.genfromtxt(shell.folder / name, delimiter=",", names=True, ndmin=1)


def test_a_stream_lands_on_a_place_for_each_particle(shell):
    shell.write("a.toml", f"{SPACE}[[emitter]]\nrate = 600\nvelocity = [6, 0, 0]\n")
    shell.run("a.toml", "--out=a.csv")
    assert_allclose(table(shell, "a.csv")["x"], np.arange(599, -1, -1) / 100, atol=1e-12)


def test_bodies_keep_their_labels_as_others_come_and_go(shell):
    shell.write("a.toml", TRAFFIC)
    shell.write("four.csv", FOUR)
    outputs = [f"--out=a.{kind}" for kind in ("csv", "obj", "vtp", "html")]
    assert shell.run("a.toml", *outputs)["bodies"] == 62
    rows = table(shell, "a.csv")
    assert_array_equal(rows["id"][:6], [1, 3, 5, 6, 7, 8])
    assert_array_equal(rows["group"], [1, 1, 2, 2, 2] + [3] * 50 + [4] * 7)
    assert_array_equal(rows["instance"], [0, 2, 0, 0, 0, *range(50), *range(7)])

    shell.run("a.toml", "--steps=40", "--save=half")
    shell.run("a.toml", "--resume=half", "--steps=20", "--out=b.csv", "--out=b.html")
    assert (shell.folder / "a.csv").read_bytes() == (shell.folder / "b.csv").read_bytes()


def test_a_trajectory_with_a_sink_has_a_row_for_each_body_that_is_left(shell):
    sink = "[[sink]]\nvolume = { shape = 'sphere', center = [1, 0, 0], radius = 0.4 }\n"
    shell.write("a.toml", f"{SPACE}[[bodies]]\nvelocity = [1, 0, 0]\n[[bodies]]\n{sink}")
    shell.run("a.toml", "--every=30", "--out=a.npy", "--stats=a.csv")
    assert_array_equal(np.load(shell.folder / "a.rows.npy")["id"], [0, 1, 0, 1, 1])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[[emitter]]\nlifetime = 1", "'rate'"),
        ("[[emitter]]\nrate = 1\nlifetime = [1, 2]", "{ min = 1, max = 2 }"),
        ("[[emitter]]\nrate = 1\nlifetime = { min = 2, max = 1 }", "no less than 'min'"),
        ("[[emitter]]\nrate = 1\nvelocity = [1, 0, 0]\ncone_angle = 30", "radians"),
        ("[[emitter]]\nrate = 1\ncone_angle = 1", "needs a 'velocity'"),
        ("[[emitter]]\nrate = 1\nshape = 'mesh'", "'file'"),
        ("[[emitter]]\nrate = 1\ndies_on_contact = true", "radius"),
        ("[[emitter]]\nrate = 1\nowner = 'nobody'", "nobody"),
        ("[[emitter]]\nburst = 1e15", "memory"),
        ("[[sink]]\ngroups = 1", "'volume'"),
    ],
)
def test_a_bad_emitter_or_sink_is_refused_at_its_key(shell, text, words):
    shell.write("a.toml", text)
    assert words in shell.refusal("a.toml")
