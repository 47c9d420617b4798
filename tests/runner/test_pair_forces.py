"""Pair forces in scenes, and what the outputs say of them."""

import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

WORLD = "[world]\ndt = 0.001\nsteps = 1\ngravity = [0, 0, 0]\n"
WRAPS = "periodic = { min = [0, 0, 0], max = [6, 6, 6] }\n"
TWO = """[[bodies]]
position = [0.5, 1, 1]
velocity = [0, 3, 0]
[[bodies]]
position = [5.5, 1, 1]
velocity = [0, 1, 0]
"""
ATOMS = "[[pair_force]]\nname = 'atoms'\nkind = 'lennard_jones'\nepsilon = 2\nsigma = 1.1\n"


def table(shell, name):
    return np.genfromtxt(shell.folder / name, delimiter=",", names=True, ndmin=1)


def test_stats_have_the_energy_temperature_and_pressure_of_a_pair_across_a_face(shell):
    shell.write("s.toml", WORLD + WRAPS + TWO + ATOMS)
    shell.run("s.toml", "--stats=s.csv")
    first = table(shell, "s.csv")[0]
    virial = 48 * (2 * 1.1**12 - 1.1**6)
    assert_allclose(first["energy"], 5 + 8 * (1.1**12 - 1.1**6))
    assert_allclose([first["temperature"], first["pressure"]], [2 / 3, (2 + virial) / (3 * 6**3)])


def test_a_column_of_charges_feeds_coulomb_s_force(shell):
    shell.write("a.csv", "x,y,z,charge\n0,0,0,1e-6\n2,0,0,-3e-6\n")
    shell.write("s.toml", WORLD + "[[bodies]]\nfile = 'a.csv'\n[[pair_force]]\nkind = 'coulomb'\n")
    assert "skipped" not in shell.call("run", "s.toml", "--out=out.csv").stderr
    assert_allclose(table(shell, "out.csv")["vx"], [6.74066e-6, -6.74066e-6], rtol=1e-6)


def test_keys_are_swept_and_bench_prices_the_force(shell):
    shell.write("s.toml", WORLD + WRAPS + TWO + ATOMS)
    shell.run("s.toml", "--steps=0", "--set=sweep.pair_force.atoms.epsilon=[1, 3]", "--out=a.csv")
    assert_allclose(table(shell, "a.csv")["potential_energy"], np.array([4, 12]) * 1.36686738)
    costs = json.loads(shell.call("bench", "s.toml", "--seconds=0.01", "--json").stdout)
    assert [field["kind"] for field in costs["fields"]] == ["lennard_jones"]


def test_a_resumed_run_has_the_bits_of_an_unbroken_one(shell):
    scene = shell.scenes / "murmuration.toml"
    shell.run(scene, "--steps=17", "--save=a.ckpt", "--threads=1")
    resumed = shell.run(scene, "--steps=23", "--resume=a.ckpt", "--threads=2")
    assert resumed["hash"] == shell.run(scene, "--steps=40")["hash"]


def test_groups_that_hold_no_body_are_pointed_out(shell):
    shell.write("s.toml", WORLD + "[[bodies]]\ngroups = 1\n" + ATOMS + "other_groups = 2\n")
    assert "holds no body" in shell.call("run", "s.toml").stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("sigma = 1.1", "sigma = 1.3", "cutoff"),
        ("sigma = 1.1", "", "'sigma'"),
        ("sigma = 1.1", "sigma = 1\nsoftening = 1", "'softening'"),
        ("'lennard_jones'", "'lennard-jones'", "lennard_jones"),
        ("'lennard_jones'\nepsilon = 2\nsigma = 1.1", "'gravity'", "periodic"),
        ("'lennard_jones'\nepsilon = 2\nsigma = 1.1", "'formula'\ncutoff = 1\nforce = 'q1'", "q1"),
    ],
)
def test_slips_are_named(shell, old, new, message):
    shell.write("s.toml", (WORLD + WRAPS + TWO + ATOMS).replace(old, new))
    assert message in shell.refusal("s.toml")


def test_the_example_s_room_empties_through_its_door(shell):
    shell.run(shell.scenes / "evacuation.toml", "--every=10", "--out=a.npy")
    x, _, z = np.load(shell.folder / "a.npy")[:, :, :3].T
    in_wall = np.abs(x) < 0.1
    assert in_wall.any() and np.abs(z[in_wall]).max() < 0.6
    assert x[:, -1].min() > 0
