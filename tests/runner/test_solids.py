"""Solids and joints in the outputs."""

import numpy as np
import pytest
from conftest import SOLIDS
from numpy.testing import assert_allclose, assert_array_equal
from test_output import (array_of, contents, corners_of, points_of, read_csv, read_vtp, read_with,
                         state_of)
from vtkmodules.vtkIOGeometry import vtkOBJReader

RIGID = "[[bodies]]\nrigid = true\n"
TUMBLING = "position = [3, 4, 5]\nrotation = [1, 2, 3, 4]\nangular_velocity = [1, 2, 3]\n"
BAR = RIGID + """name = "bar"
shape = "box"
half_extents = [0.5, 0.02, 0.02]
mass = 2
position = [0.5, 0, 0]
"""
HINGE = '[[joint]]\nname = "pivot"\nkind = "hinge"\na = "bar"\nanchor = [0, 0, 0]\n'


def volume_and_centroid(corners):
    """Of closed surfaces that face outward."""
    volumes = np.linalg.det(corners.astype(float)) / 6
    return volumes.sum(), volumes @ corners.sum(axis=1) / 4 / volumes.sum()


@pytest.mark.parametrize("name", SOLIDS)
def test_a_solids_surface_encloses_its_mass_and_moves_with_it(shell, name):
    shell.write("s.toml", RIGID + SOLIDS[name] + TUMBLING + "density = 10\n")
    shell.run("s.toml", "--steps", 9, "--out", "a.csv", "--out", "a.vtp", "--out", "a.obj")
    table, data = read_csv(shell.folder / "a.csv"), read_vtp(shell.folder / "a.vtp")
    assert list(table)[:7] == ["id", "x", "y", "z", "vx", "vy", "vz"]
    center, velocity = state_of(table).reshape(2, 3)
    corners = corners_of(data)
    volume, centroid = volume_and_centroid(corners)
    assert 0.97 < volume * 10 / table["mass"][0] < 1 + 1e-12
    assert_allclose(centroid, center, atol=0.015)
    assert len(np.unique(corners.reshape(-1, 3), axis=0)) == data.GetNumberOfPoints() - 1
    assert_allclose(corners_of(read_with(vtkOBJReader(), shell.folder / "a.obj")), corners, 1e-6)

    spin = [table[column][0] for column in ("wx", "wy", "wz")]
    assert_allclose(array_of(data, "velocity"), velocity + np.cross(spin, points_of(data) - center),
                    atol=1e-12)


def test_solids_balls_and_soft_bodies_share_a_file(shell):
    shell.write("s.toml", BAR + "rotation = [0, 0, 1, 1]\ncrowd = { count = 2, spacing = 3 }\n"
                + RIGID + 'name = "ball"\nradius = 1\nposition = [0, 9, 0]\n'
                '[[soft_body]]\nname = "flag"\nkind = "cloth"\nposition = [0, -9, 0]\n')
    shell.run("s.toml", "--steps", 0, "--out", "a.vtp", "--out", "a.obj")
    data = read_vtp(shell.folder / "a.vtp")
    assert_array_equal(array_of(data, "id"), [*range(7), *[-1] * 16])
    assert_array_equal(array_of(data, "instance")[7:], [0] * 8 + [1] * 8)
    assert_array_equal(array_of(data, "radius")[:3], [0, 0, 1])
    assert_allclose(corners_of(data)[-12:].max(axis=(0, 1)), [3.52, 0.5, 0.02])
    assert_array_equal(corners_of(data)[:2, :, 1], -9)

    lines = (shell.folder / "a.obj").read_text().splitlines()
    assert [line[2:] for line in lines if line[0] == "o"] == ["bar_0", "bar_1", "ball", "flag"]
    corners = corners_of(read_with(vtkOBJReader(), shell.folder / "a.obj"))
    assert_allclose(np.linalg.norm(corners[24:-2] - [0, 9, 0], axis=2), 1, 1e-5)
    assert_array_equal(corners[-2:, :, 1], -9)


def test_stats_count_the_spin_of_a_solid(shell):
    # Its long axis is turned onto Z, about which its moment is then 3 * (1 + 0.25) / 3.
    shell.write("s.toml", RIGID + SOLIDS["box"] + "mass = 3\nrotation = [1, 0, 0, 1]\n"
                "angular_velocity = [0, 0, 4]\n")
    shell.run("s.toml", "--steps", 0, "--stats", "a.csv")
    assert_allclose(read_csv(shell.folder / "a.csv")["kinetic_energy"], 1.25 * 4**2 / 2)


def test_joints_report_the_weights_that_they_bear(shell):
    shell.write("s.toml", BAR + RIGID + 'name = "lamp"\nradius = 0.1\nposition = [1, -2, 0]\n'
                + HINGE + 'max_motor_torque = 99\n[[joint]]\nkind = "distance"\na = "lamp"\n'
                'b = "bar"\nanchor = [1, 0, 0]\n')
    summary = shell.run("s.toml", "--steps", 25, "--every", 20, "--joints", "a.csv")
    assert summary["joints"] == ["pivot", "joint.1"]
    table = read_csv(shell.folder / "a.csv")
    assert_array_equal(table["step"], [0, 0, 20, 20, 25, 25])
    expected = {"joint": [0, 1], "a": [0, 1], "b": [-1, 0], "x": [0, 1], "y": [0, -2],
                "fy": [3 * 9.81, 9.81], "tz": [2 * 9.81, 0], "length": [0, 2]}
    for name in list(table)[2:]:
        assert_allclose(table[name][-2:], expected.get(name, 0), 0.01, 0.01, err_msg=name)


def test_a_run_in_parts_goes_on_after_a_sink_has_taken_a_joint(shell):
    shell.write("s.toml", BAR + HINGE + RIGID + SOLIDS["cone"] + 'name = "top"\n'
                'position = [5, 0, 0]\n[[joint]]\nkind = "distance"\na = "top"\n'
                "anchor = [5, 1, 0]\nmax_length = 9\n"
                '[[sink]]\nvolume = { shape = "sphere", center = [5, -1.7, 0], radius = 1 }\n')
    options = ["s.toml", "--every", 5, "--joints", "a.csv", "--out", "a.pvd", "--out", "a.obj"]
    shell.run(*options, "--steps", 20, "--save", "c")
    whole = contents(shell.folder)
    assert_array_equal(read_csv(shell.folder / "a.csv")["joint"], [0, 1, 0, 1, 0, 1, 0, 0])
    shell.run(*options, "--steps", 15, "--save", "c")
    shell.run(*options, "--steps", 5, "--save", "c", "--resume", "c")
    assert contents(shell.folder) == whole


@pytest.mark.parametrize("scene, options, cause", [
    (BAR, "--joints a.csv", "has no [[joint]]"),
    (BAR + HINGE, "--joints a.npy", "--joints must end in .csv"),
    (BAR + HINGE, "--joints a.csv --stats a.csv", "is given for two outputs"),
    (BAR + HINGE, "--joints a.csv --set sweep.joint.pivot.max_angle=[1,2]", "is for one world"),
])
def test_refusals_leave_nothing(shell, scene, options, cause):
    assert cause in shell.refusal(shell.write("s.toml", scene), *options.split())
    assert shell.files() == ["s.toml"]
