"""Formulas, attributes and periodic space, in scenes and in their outputs."""

import io
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

WORLD = "[world]\ndt = 1\nsubsteps = 1\nsteps = 1\ngravity = [0, 0, 0]\n"
PUSH = """[[field]]
name = "push"
kind = "formula"
units = "force"
value = ["a*charge", 0, 0]
constants = { a = 2 }
"""
WRAPS = "periodic = { min = [0, 0, 0], max = [4, 4, 4], axes = 'zx' }\n"
TWO = "[[bodies]]\nattributes = { charge = 1.5, id = 7 }\n[[bodies]]\nposition = [1, 1, 1]\n"


def table(shell, name):
    return np.genfromtxt(shell.folder / name, delimiter=",", names=True, ndmin=1)


@pytest.mark.parametrize(
    ("name", "text", "keys"),
    [
        ("a.csv", "x,y,z,charge\n0,0,0,1\n0,0,0,-3\n", ""),
        ("a.csv", "Charge;X;Y;Z\r\n1,0;0;0;0\r\n-3,0;0;0;0\r\n", "attributes = { charge = 9 }"),
        ("a.csv", "x,y,z,q\n0,0,0,1\n0,0,0,-3\n", "columns = { charge = 'q' }"),
        ("a.txt", "1 0 0 0\n-3 0 0 0\n", "columns = ['charge', 'x', 'y', 'z']"),
        ("a.xyz", "2\nProperties=species:S:1:pos:R:3:charge:R:1\nH 0 0 0 1\nH 0 0 0 -3\n", ""),
        ("a.npy", None, ""),
    ],
)
def test_a_column_that_a_formula_reads_is_an_attribute(shell, name, text, keys):
    if text is None:
        fields = [(key, "f4") for key in ("x", "y", "z", "charge")]
        np.save(shell.folder / name, np.array([(0, 0, 0, 1), (0, 0, 0, -3)], fields))
    else:
        shell.write(name, text)
    shell.write("s.toml", f"{WORLD}[[bodies]]\nfile = '{name}'\n{keys}\n{PUSH}")
    assert "skipped" not in shell.call("run", "s.toml", "--out", "out.csv").stderr
    assert list(table(shell, "out.csv")[["vx", "charge"]].tolist()) == [(2, 1), (-6, -3)]


def test_emitters_and_soft_bodies_take_attributes(shell):
    rope = "[[soft_body]]\nkind = 'rope'\ncount = 2\nspacing = 1\nattributes = { charge = 0.25 }\n"
    emitter = "[[emitter]]\nrate = 1\nposition = [0, 9, 0]\nattributes = { charge = -1 }\n"
    shell.write("s.toml", WORLD + rope + emitter + PUSH)
    shell.run("s.toml", "--steps=2", "--out=out.csv")
    assert_allclose(table(shell, "out.csv")["vx"], [1, 1, -2, 0], atol=1e-9)


def test_every_output_has_attributes_and_can_be_unwrapped_and_resumed(shell):
    shell.write("s.toml", WORLD + WRAPS + TWO + PUSH)
    outs = ["--every=1", "--unwrapped", *(f"--out=a.{kind}" for kind in ("csv", "npy", "xyz"))]
    shell.run("s.toml", "--steps=3", "--out=wrapped.vtp", *outs[2:3])
    assert list(table(shell, "a.csv")["x"]) == [2, 1]
    reader = vtkXMLPolyDataReader()
    reader.SetFileName(str(shell.folder / "wrapped.vtp"))
    reader.Update()
    assert list(vtk_to_numpy(reader.GetOutput().GetPointData().GetArray("charge"))) == [1.5, 0]

    shell.run("s.toml", "--steps=2", "--save=a.ckpt", *outs)
    shell.run("s.toml", "--steps=1", "--resume=a.ckpt", *outs)
    rows, labels = table(shell, "a.csv"), np.load(shell.folder / "a.rows.npy")
    assert list(rows["x"][::2]) == list(np.load(shell.folder / "a.npy")[:, 0, 0]) == [0, 3, 9, 18]
    for name, values in (("charge", [1.5, 0]), ("id_attribute", [7, 0]), ("id", [0, 1])):
        assert list(rows[name]) == list(labels[name].ravel()) == values * 4
    heading, first = (shell.folder / "a.xyz").read_text().splitlines()[-3:-1]
    assert ':charge:R:1:' in heading and 'Lattice="4 0 0 0 4 0 0 0 4"' in heading
    assert 'pbc="T F T"' in heading and first.startswith("X 18 ")


def test_constants_are_set_and_swept(shell):
    sweep = "[sweep]\n'field.push.constants.a' = [1, 4]\n"
    shell.write("s.toml", WORLD + TWO + PUSH + sweep)
    shell.run("s.toml", "--out=out.csv")
    assert list(table(shell, "out.csv")["momentum_x"]) == [1.5, 6]


def test_a_constant_that_nothing_reads_is_pointed_out(shell):
    shell.write("s.toml", WORLD + TWO + PUSH)
    assert "'aa'" in shell.call("run", "s.toml", "--set=field.push.constants.aa=3").stderr


def test_sample_and_bench_take_a_formula(shell):
    shell.write("s.toml", WORLD + TWO + PUSH)
    shell.write("points.csv", "x,y,z,charge\n0,0,0,5\n")
    text = shell.call("sample", "s.toml", "--points", "points.csv").stdout
    assert_array_equal(np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1), [10, 0, 0])
    costs = json.loads(shell.call("bench", "s.toml", "--seconds=0.01", "--json").stdout)
    assert [field["kind"] for field in costs["fields"]] == ["formula"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("a*charge", "a*chrage", "s.toml:15: 'value' in [[field]] for x has 'chrage'"),
        ("a*charge", "a*chrage", "did you mean 'charge'?"),
        ('0, 0]\nconst', '0]\nconst', "three formulas or numbers"),
        ("{ a = 2 }", "{ a = 2, pi = 3 }", "'constants' in [[field]] cannot use 'pi'"),
        ("units =", "acts_as = 'wind'\nunits =", "'coefficient' in [[field]] is missing"),
        ("units =", "coefficient = 2\nunits =", "acts as a wind"),
        ("charge = 1.5", "charge = nan", "must be finite"),
        ("'zx'", "'xw'", "letters xyz"),
        ("max = [4, 4, 4]", "max = [4, 4, 0]", "periodic"),
    ],
)
def test_slips_are_named(shell, old, new, message):
    shell.write("s.toml", (WORLD + WRAPS + TWO + PUSH).replace(old, new))
    assert message in shell.refusal("s.toml")


def test_a_formula_that_gives_nan_is_named(shell):
    shell.write("s.toml", WORLD + TWO + PUSH.replace("a*charge", "log(x - 0.5)"))
    assert "the formula 'push'" in shell.call("run", "s.toml", status=1).stderr


def test_the_example_settles_each_size_at_stokes_speed(shell):
    still = "--set=field.0.constants.u=0"
    shell.run(shell.scenes / "settling.toml", "--steps=9", still, "--out=a.csv")
    rows = table(shell, "a.csv")
    assert_allclose(rows["vy"], -2 * 2650 * 6.1 * rows["size"] ** 2 / 9e-3, rtol=1e-9)
