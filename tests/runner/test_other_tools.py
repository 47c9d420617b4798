"""Particle tables and terrains as other programs save them."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

ROWS = "0.5 1 2 3 4.5 5\n1.5 1 2 6 7 8.5\n"
STATE = np.array([[0.5, 1, 2, 3, 4.5, 5], [1.5, 1, 2, 6, 7, 8.5]])
AT_REST = STATE * [1, 1, 1, 0, 0, 0]


def load(shell, name, text=None, keys=""):
    """The bodies by column, and any warnings."""
    if text is not None:
        shell.write(name, text)
    shell.write("s.toml", f'[[bodies]]\nfile = "{name}"\n{keys}\n')
    warnings = shell.call("run", "s.toml", "--steps", 0, "--out", "out.csv").stderr
    return (
        np.atleast_1d(np.genfromtxt(shell.folder / "out.csv", delimiter=",", names=True)),
        warnings,
    )


def state_of(table):
    return np.stack([table[name] for name in "x y z vx vy vz".split()], axis=1)


def refusal(shell, name, text, keys=""):
    shell.write(name, text)
    return shell.refusal(shell.write("s.toml", f'[[bodies]]\nfile = "{name}"\n{keys}\n'))


@pytest.mark.parametrize("separator", [",", " ", "\t"])
@pytest.mark.parametrize(
    "header",
    [
        '"Points:0" "Points:1" "Points:2" "velocity:0" "velocity:1" "velocity:2"',
        "Points_0 Points_1 Points_2 Velocity_0 Velocity_1 Velocity_2",
        "P.x P.y P.z v.x v.y v.z",
        "P[x] P[y] P[z] v[0] v[1] v[2]",
        "position_x position_y position_z velocity_x velocity_y velocity_z",
        "co.x co.y co.z vel_1 vel_2 vel_3",
        "x_pos y_pos z_pos x_vel y_vel z_vel",
        "//X Y Z Vx Vy Vz",
        "x_m y_m z_m vx vy vz",
        "#P.x P.y P.z v.x v.y v.z",
    ],
)
def test_other_programs_names(shell, header, separator):
    table, warnings = load(shell, "t.txt", f"{header}\n{ROWS}".replace(" ", separator))
    assert_array_equal(state_of(table), STATE)
    assert warnings == ""


@pytest.mark.parametrize(
    "header, radius",
    [("x y z r", 0.5), ("x y z pscale", 0.5), ("x y z diameter", 0.25), ("#format x_y_z_r", 0.5)],
)
def test_names_of_the_radius(shell, header, radius):
    assert list(load(shell, "t.txt", header + "\n0 1 2 0.5\n")[0]["radius"]) == [radius]


@pytest.mark.parametrize(
    "extra",
    [
        "temperature Intensity class",
        "R G B",
        "r theta phi",
        "Nx Ny Nz",
        "px py pz",
        "rotation_x rotation_y rotation_z",
    ],
)
def test_other_columns_are_skipped_with_one_warning(shell, extra):
    table, warnings = load(shell, "t.txt", f"x y z {extra}\n{ROWS}")
    assert_array_equal(state_of(table), AT_REST)
    assert table.dtype.names[7] == "group"
    assert warnings.count("\n") == 1 and all(name in warnings for name in extra.split())


@pytest.mark.parametrize(
    "header, meant",
    [
        ("x y z vx vy vzz", "'vz'"),
        ("x y z a b raduis", "'radius'"),
        ("x y z a b mas", "'mass'"),
        ("x y z a b damping", "'linear_damping'"),
        ("x y zz a b c", "'z'"),
        ("x y z a b radius_mm", "must be in m"),
        ("Intensity y z a b c", "'x' is missing"),
    ],
)
def test_a_near_miss_is_refused(shell, header, meant):
    message = refusal(shell, "t.txt", f"{header}\n{ROWS}")
    assert meant in message and "did you mean 'y'" not in message


def test_columns_in_order_or_by_header(shell):
    text = "Survey 2\ntag east north up mas\nA 0.5 2 1 9\nB 1.5 2 1 9\n"
    for keys, skipped in [
        ('["skip", "x", "z", "y", "skip"]', ""),
        ('["skip", "x", "z", "y"]', "the last column"),
        ('{ x = "east", y = "up", z = "North" }', "'tag', 'mas'"),
    ]:
        table, warnings = load(shell, "t.txt", text, "columns = " + keys)
        assert_array_equal(state_of(table), AT_REST)
        assert skipped in warnings and bool(warnings) == bool(skipped)
    swapped = 'columns = { y = "z", z = "y" }'
    assert_array_equal(
        state_of(load(shell, "t.csv", "x,y,z\n0.5,2,1\n1.5,2,1\n", swapped)[0]), AT_REST
    )
    np.save(shell.folder / "t.npy", STATE[:, :4])
    table = load(shell, "t.npy", keys='columns = ["x", "y", "z", "diameter"]')[0]
    assert list(table["radius"]) == [1.5, 3]


@pytest.mark.parametrize(
    "keys, cause",
    [
        ('columns = ["x", "y"]', "must have 'z'"),
        ('columns = ["x", "y", "z", "x"]', "twice"),
        ('columns = ["x", "y", "z", "mas"]', "did you mean 'mass'"),
        ('columns = ["x", "y", "z", "skip", "skip", "skip", "mass"]', "lists 7, but a row has 6"),
        ('columns = { mass = "weight" }', "names 'weight', but the header has 'x'"),
        ('columns = "xyz"', "a list of strings"),
        ("frame = 1", "only for XYZ"),
    ],
)
def test_slips_in_columns(shell, keys, cause):
    assert cause in refusal(shell, "t.txt", "x y z a b c\n" + ROWS, keys)


@pytest.mark.parametrize(
    "name, text, warning",
    [
        ("t.xyz", "2\ntwo grains\nC 0.5 1 2\nC 1.5 1 2\n", ""),
        ("t.xyz", "  2\n\n6 0.5 1 2\n6 1.5 1 2\n\n", "elements' numbers"),
        ("t.asc", "//X Y Z R G B\n2\n0.5 1 2 9 9 9\n1.5 1 2 9 9 9\n", "'R', 'G', 'B'"),
        ("t.xyz", "2\n\nC 0.5 1 2\nC 1.5 1 2\n2\n\nC 9 9 9\n", "so it is left out"),
        ("t.csv", "X [ m ], Y [ m ], Z [ m ]\n0.5, 1, 2\n1.5, 1, 2\n", ""),
        ("t.xyz", "2\nx y z\nC 0.5 1 2 7\nC 1.5 1 2 7\n", "the last column"),
        ("t.pts", "2\n0.5 1 2 -900 200 120 40\n1.5 1 2 -800 210 110 30\n", "the last 4 columns"),
        ("t.pts", "1\n0.5 1 2\n1\n1.5 1 2\n", ""),
        ("t.xyz", "0.5 1 2 200 120 40\n1.5 1 2 210 110 30\n", "look like colours"),
        ("t.xyzrgb", "0.5 1 2 0.2 0.1 1\n1.5 1 2 0.3 0.3 0.3\n", "look like colours"),
        ("t.pts", "0.5 1 2 0 0.6 -0.8\n1.5 1 2 1 0 0\n", "look like normals"),
        ("t.txt", "//X,Y,Z\n2\n0.5,1,2\n1.5,1,2\n", ""),
    ],
)
def test_xyz_and_point_clouds(shell, name, text, warning):
    table, warnings = load(shell, name, text)
    assert_array_equal(state_of(table), AT_REST)
    assert warning in warnings and bool(warnings) == bool(warning)


def test_six_columns_that_may_be_velocities_stay_so_with_a_warning(shell):
    table, warnings = load(shell, "t.xyz", ROWS)
    assert_array_equal(state_of(table), STATE)
    assert "as velocities" in warnings
    table, warnings = load(shell, "t.txt", "0.5 1 2 200 120 40\n")
    assert table["vx"] == 200 and "look like colours" in warnings
    assert load(shell, "t.xyz", ROWS, 'columns = ["x", "y", "z", "vx", "vy", "vz"]')[1] == ""


def test_extended_xyz_as_ase_writes_it(shell):
    ase = pytest.importorskip("ase")
    pytest.importorskip("ase.io")
    frames = [
        ase.Atoms("CO", STATE[:, :3] + step, masses=[2, 3], cell=[9, 9, 9]) for step in range(3)
    ]
    for frame in frames:
        frame.new_array("velo", STATE[:, 3:])
    ase.io.write(shell.folder / "t.xyz", frames)
    for keys, step in [("", 2), ("frame = 0", 0), ("frame = -2", 1)]:
        table, warnings = load(shell, "t.xyz", keys=keys)
        assert_array_equal(state_of(table), STATE + [step, step, step, 0, 0, 0])
        assert list(table["mass"]) == [2, 3] and ("last of its 3 frames" in warnings) == (not keys)


def dump(names, rows, box="-1 3\n-1 3\n0 8", count=2):
    return (
        f"ITEM: TIMESTEP\n0\nITEM: NUMBER OF ATOMS\n{count}\n"
        f"ITEM: BOX BOUNDS pp pp pp\n{box}\nITEM: ATOMS {names}\n{rows}"
    )


@pytest.mark.parametrize(
    "text",
    [
        dump("id x y z diameter", "1 0.5 1 2 0.5\n2 1.5 1 2 0.5\n"),
        dump("id type xu yu zu q radius", "1 1 0.5 1 2 -1 0.25\n2 1 1.5 1 2 1 0.25\n"),
        dump("id xs ys zs radius", "1 0.375 0.5 0.25 0.25\n2 0.625 0.5 0.25 0.25\n"),
    ],
)
def test_lammps_dumps(shell, text):
    table = load(shell, "t.dump", text)[0]
    assert_array_equal(state_of(table), AT_REST)
    assert list(table["radius"]) == [0.25, 0.25]


@pytest.mark.parametrize(
    "text, cause",
    [
        ("3\n\nC 0 1 2\nC 1 1 2\n", "after 2 of the 3"),
        ("1\n\nC 0 1 2\nC 1 1 2\n", "t.xyz:4: a count"),
        ("2\n\nC 0 1 2\nC 1 one 2\n", "t.xyz:4: column 'y'"),
        ("1\nProperties=species:S:1:pos:R\nC 0 1 2\n", "NAME:TYPE:COUNT"),
        (dump("id x y z", "1 0 0 0\n") + dump("id x y z", ""), "after 1 of the 2"),
        (dump("id xs ys zs", "1 0 0 0\n", "0 1 0.5\n0 1 0\n0 1 0", 1), "tilted"),
        (dump("id vx vy vz", "1 0 0 0\n", count=1), "'x' is missing"),
        ("ITEM: TIMESTEP\n0\n", "ends before"),
        ("OFF\n1 0 0\n0 1 2\n", "an OFF mesh"),
        ("TimeStep,x,y,z\n0,1,2,3\n1,1,2,3\n", "a trajectory"),
        ("X,Y,Z,M\n0,1,2,3\n", "did you mean 'mass'"),
    ],
)
def test_damaged_frames(shell, text, cause):
    assert cause in refusal(shell, "t.xyz", text)


@pytest.mark.parametrize(
    "fields",
    [
        [(("east", "x"), "f8"), (("up", "y"), "f8"), (("north", "z"), "f8"), ("v", "f8", (3,))],
        [(("x", "a"), "f8"), (("y", "b"), "f8"), (("z", "c"), "f8"), ("velocity", "f8", (3,))],
        [("position", "f8", (3,)), ("vx", "f8"), ("vy", "f8"), ("vz", "f8")],
    ],
)
def test_arrays_with_titled_fields_and_vectors(shell, fields):
    np.save(shell.folder / "t.npy", STATE.ravel().view(fields))
    assert_array_equal(state_of(load(shell, "t.npy")[0]), STATE)


HEIGHTS = np.array([[12, 13.5, 11], [14, 15, 10.5]])
ESRI = "NCOLS 3\nnrows 2\nxllcorner 1000\nyllcorner 4990\ncellsize 10\nNODATA_value -9999\n"
POINTS = [
    (1000 + 10 * column, 5000 - 10 * row, height)
    for (row, column), height in np.ndenumerate(HEIGHTS)
]


def lines(rows, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def terrain(shell, name, keys=""):
    scene = shell.write("s.toml", f'[[collider]]\nshape = "terrain"\nfile = "{name}"\n{keys}')
    return shell.run(scene, "--steps", 0)["hash"]


@pytest.mark.parametrize(
    "name, text, keys",
    [
        ("t.asc", ESRI + lines(HEIGHTS), ""),
        ("t.asc", ESRI + "12 13.5\n11 14 15\n10.5\n", ""),
        ("t.asc", ESRI.replace("size 10", "size 3") + lines(HEIGHTS), "spacing = 10"),
        ("t.xyz", lines(POINTS), ""),
        ("t.csv", "X,Y,Z\n" + lines(sorted(POINTS), ","), ""),
        ("t.txt", lines((x, height, -north) for x, north, height in POINTS), ""),
        ("t.csv", "0,1,2\n" + lines(HEIGHTS, ","), "spacing = 10"),
        ("t.npy", HEIGHTS, "spacing = 10"),
        ("t.npy", np.asfortranarray(HEIGHTS, ">f4"), "spacing = 10"),
        ("t.npy", np.array(POINTS), ""),
    ],
)
def test_terrains(shell, name, text, keys):
    shell.write("plain.csv", lines(HEIGHTS, ","))
    shell.write(name, text) if isinstance(text, str) else np.save(shell.folder / name, text)
    assert terrain(shell, name, keys) == terrain(shell, "plain.csv", "spacing = 10")


@pytest.mark.parametrize(
    "text",
    [
        ESRI + "12 -9999 11\n14 15 10.5\n",
        ESRI.replace("NODATA_value -9999\n", "") + "12 -9999 11\n14 15 10.5\n",
        ESRI.replace("-9999", "-3.4028234663852886e38") + "12 -3.402823466e38 11\n14 15 10.5\n",
        lines(POINTS).replace("13.5", "-9999"),
    ],
)
def test_cells_without_data_lie_lowest(shell, text):
    shell.write("t.asc", text)
    shell.write("plain.csv", "12,10.5,11\n14,15,10.5\n")
    assert terrain(shell, "t.asc") == terrain(shell, "plain.csv", "spacing = 10")


def test_whole_coordinates_are_no_elements_and_numbered_rotations_no_quaternion(shell):
    assert list(load(shell, "t.xyz", "2\nlattice\n0 0 0 0.5\n1 0 0 0.5\n")[0]["x"]) == [0, 1]
    text = "x,y,z,r,rotation_0,rotation_1,rotation_2,rotation_3\n0,0,0,7,1,0,0,0\n"
    table, warnings = load(shell, "t.csv", text, 'radius = 1\nrigid = true\ncolumns.skip = "r"')
    assert (table["qw"], table["radius"]) == (1, 1) and "'rotation_0'" in warnings


@pytest.mark.parametrize(
    "name, text, cause",
    [
        ("t.xyz", lines(POINTS[1:]), "regular grid"),
        ("t.csv", "x,y,z\n" + lines(POINTS[1:], ","), "regular grid"),
        (
            "t.txt",
            lines((x, 2 * north, height) for x, north, height in POINTS),
            "alike on both axes",
        ),
        ("t.asc", ESRI + "1 2 3 4 5\n", "call for 6 heights, but there are 5"),
        ("t.asc", ESRI + "1 2 3\n4 five 6\n", "t.asc:8: 'five'"),
    ],
)
def test_terrains_that_are_refused(shell, name, text, cause):
    shell.write(name, text)
    assert cause in shell.refusal(
        shell.write("s.toml", f'[[collider]]\nshape = "terrain"\nfile = "{name}"')
    )


def test_an_fga_file_holds_the_middles_of_its_cells(shell):
    counts, low, high = np.array([4, 1, 3]), np.array([-2, 0, 1]), np.array([6, 5, 4])
    size = (high - low) / counts
    middles = low + size * (np.indices(counts).T.reshape(-1, 3) + 0.5)
    shell.write("g.fga", lines([counts, low, high, *middles], ","))
    shell.write("s.toml", '[[field]]\nkind = "grid"\nunits = "force"\nfile = "g.fga"\n')
    points = np.random.default_rng(1).uniform(low - 1, high + 1, (500, 3))
    np.save(shell.folder / "p.npy", points)
    inside = ((low <= points) & (points <= high)).all(axis=1, keepdims=True)
    expected = np.clip(points, low + size / 2, high - size / 2) * inside
    outputs = {
        shell.call("sample", "s.toml", "--points", "p.npy", "--isa", isa).stdout
        for isa in shell.isas()
    }
    [output] = outputs
    assert np.loadtxt(output.splitlines()[1:], delimiter=",") == pytest.approx(expected, abs=1e-12)


def test_a_long_scene_keeps_its_tables_and_its_line_numbers(shell):
    tables = "".join(
        f"[[bodies]]\ncount = 1\nbox.min = [{x}, 0, 0]\nbox.max = [{x}, 0, 0]\n"
        for x in range(3500)
    )
    for ending in [
        "[world]\nsteps = 0\n",
        "[[emitter]]\nrate = 0\n" * 1000 + "[bodies.radius]\nmin = 1\nmax = 1\n",
    ]:
        shell.run(shell.write("s.toml", tables + ending), "--steps", 0, "--out", "out.npy")
        assert_array_equal(np.load(shell.folder / "out.npy")[:, 0], range(3500))
    for slip in ["mas = 1", "mass = = 1", "[world]"]:
        assert "s.toml:14002: " in shell.refusal(shell.write("s.toml", "[world]\n" + tables + slip))
