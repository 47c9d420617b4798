"""Every kind of output, read back by numpy and VTK."""

import os
import re
import resource
import shlex
import signal
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import ROOT, TETRAHEDRON, wait_until
from numpy.testing import assert_allclose, assert_array_equal
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkIOGeometry import vtkOBJReader
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader

STATE = ["x", "y", "z", "vx", "vy", "vz"]
LABELS = ["step", "time", "id", "group", "instance"]
ALL = "--out a.csv --out a.npy --out a.pvd --out a.obj --stats stats.csv".split()

# Leapfrog is exact in uniform gravity, and these numbers are exact in binary.
WORLD = 'world = {dt = 0.25, substeps = 1, gravity = [0, -8, 0], integrator = "leapfrog"}\n'
THROWN = WORLD + """
bodies = [{velocity = [3, 4, 0], mass = 2}, {position = [1, 2, 3], velocity = [0, 0, -1]}]
collider = [{shape = "sphere", radius = 1, position = [0, 100, 0]}]
"""
SOFT = WORLD + """
bodies = [{name = "<a & \\"é\\">", position = [0, 50, 0], radius = 0.5, rigid = true, mass = 3}]
soft_body = [
  {name = "my\\nrope", kind = "rope", count = 3, spacing = 1, crowd = {count = 2, spacing = 9}},
  {name = "sheet", kind = "cloth", rows = 3, columns = 4, spacing = 0.5, position = [0, 9, 0]},
  {kind = "block", layers = 3, rows = 3, columns = 3, spacing = 1, position = [0, 20, 0]}]
"""
EMITTERS = """
emitter = [{rate = 6, lifetime = 1, position = [100, 0, 0], velocity = [0, 0, 1], mass = 5},
           {rate = 0},
           {rate = 3, lifetime = 2, position = [300, 0, 0], velocity = [0, 0, 1]}]
"""
CLOUD = "[[bodies]]\ncount = {}\nbox = {{min = [0, 0, 0], max = [1, 1, 1]}}\n"
ROPE = '[[soft_body]]\nkind = "rope"\ncount = {}\nradius = 0\n'


def read_csv(path):
    names = path.read_text().partition("\n")[0].split(",")
    return dict(zip(names, np.loadtxt(path, delimiter=",", skiprows=1, ndmin=2).T))


def state_of(table):
    return np.column_stack([table[name] for name in STATE])


def read_with(reader, path):
    errors = []
    reader.AddObserver("ErrorEvent", lambda *event: errors.append(event))
    reader.SetFileName(str(path))
    reader.Update()
    assert not errors
    return reader.GetOutput()


def read_vtp(path):
    return read_with(vtkXMLPolyDataReader(), path)


def read_pvd(path):
    return [(float(entry.get("timestep")), read_vtp(path.parent / entry.get("file")))
            for entry in ElementTree.parse(path).iter("DataSet")]


def points_of(data):
    return vtk_to_numpy(data.GetPoints().GetData())


def array_of(data, name):
    return vtk_to_numpy(data.GetPointData().GetArray(name))


def cells_of(cells):
    ends = vtk_to_numpy(cells.GetOffsetsArray())[1:-1]
    return [cell.tolist() for cell in np.split(vtk_to_numpy(cells.GetConnectivityArray()), ends)]


def corners_of(data):
    return points_of(data)[np.array(cells_of(data.GetPolys()))]


def contents(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes()
            for path in folder.rglob("*")}


def test_trajectories_follow_the_parabola(shell):
    shell.write("s.toml", THROWN)
    shell.run("s.toml", "--steps", 7, "--every", 3, "--out=a.csv", "--out=a.npy", "--out=a.vtp")
    steps = np.array([0, 3, 6, 7])
    t = steps[:, None, None] / 4
    start, speed = np.array([[0, 0, 0], [1, 2, 3]]), np.array([[3, 4, 0], [0, 0, -1]])
    g = np.array([0, -8, 0])
    expected = np.concatenate([start + speed * t + g * t * t / 2, speed + g * t], axis=2)

    assert_array_equal(np.load(shell.folder / "a.npy"), expected)
    table, rows = read_csv(shell.folder / "a.csv"), np.load(shell.folder / "a.rows.npy")
    assert list(table) == ["id", *STATE, "mass", "group", "instance", "step", "time"]
    assert_array_equal(state_of(table), expected.reshape(-1, 6))
    assert rows.tolist() == [[(s, s / 4, 0, 0, 0), (s, s / 4, 1, 1, 0)] for s in steps]
    for name in LABELS:
        assert_array_equal(table[name], rows[name].ravel())

    assert sorted(os.listdir(shell.folder / "a_frames")) == [f"a_{s:06}.vtp" for s in steps]
    series = read_pvd(shell.folder / "a.pvd")
    assert [moment for moment, _ in series] == list(steps / 4)
    for (moment, data), state in zip(series, expected):
        assert data.GetFieldData().GetArray("TimeValue").GetValue(0) == moment
        assert_array_equal(np.hstack([points_of(data), array_of(data, "velocity")]), state)
        assert_allclose(array_of(data, "speed"), np.linalg.norm(state[:, 3:], axis=1), rtol=1e-15)


def test_stats_of_a_throw(shell):
    shell.write("s.toml", THROWN)
    shell.run("s.toml", "--steps", 5, "--stats", "s.csv")
    stats, t = read_csv(shell.folder / "s.csv"), np.arange(6) / 4
    height = 2 * (4 * t - 4 * t * t) + (2 - 4 * t * t)
    volume = np.abs((3 * t - 1) * (4 * t - 2) * (3 - t))
    expected = {
        "step": 4 * t, "time": t, "bodies": 2, "energy": 41.5, "kinetic_energy": 41.5 - 8 * height,
        "potential_energy": 8 * height, "momentum_x": 6, "momentum_y": 8 - 24 * t, "momentum_z": -1,
        "top_speed": np.maximum(np.hypot(3, 4 - 8 * t), np.hypot(1, 8 * t)),
        "center_x": (6 * t + 1) / 3, "center_y": height / 3, "center_z": (3 - t) / 3,
        "worst_overlap": 0, "substeps": np.minimum(4 * t, 1), "worst_strain": 0,
        "temperature": 52 / 9, "pressure": 52 / 9 / np.where(volume > 0, volume, np.inf)}
    assert list(stats) == list(expected)
    for name, values in expected.items():
        assert_allclose(stats[name], values, rtol=1e-15, err_msg=name)
    shell.run("s.toml", "--steps", 5, "--stats", "s.csv", "--every", 2)
    assert list(read_csv(shell.folder / "s.csv")["step"]) == [0, 2, 4, 5]


def test_stats_show_the_worst_strain(shell):
    held = "pinned = [0]\npin_velocity = [-1, 0, 0]\nattach = {to = 'post', particles = [1]}\n"
    post = "[[collider]]\nname = 'post'\nshape = 'sphere'\nradius = 1\nposition = [0, 9, 0]\n"
    shell.write("s.toml", WORLD + ROPE.format(2) + "spacing = 1\n" + held + post)
    shell.run("s.toml", "--steps", 2, "--stats", "s.csv")
    assert_allclose(read_csv(shell.folder / "s.csv")["worst_strain"], [0, 0.25, 0.5])


def test_older_stats_go_on_with_the_columns_that_they_have(shell):
    def older_lines():
        lines = (shell.folder / "s.csv").read_text().splitlines(keepends=True)
        return [line.rsplit(",", 5)[0] + "\n" for line in lines]

    shell.write("s.toml", THROWN)
    shell.run("s.toml", "--steps=4", "--stats=s.csv")
    wanted = "".join(older_lines())
    shell.run("s.toml", "--steps=2", "--stats=s.csv", "--save=a.ckpt")
    shell.write("s.csv", "".join(older_lines()))
    shell.run("s.toml", "--steps=2", "--stats=s.csv", "--resume=a.ckpt")
    assert (shell.folder / "s.csv").read_text() == wanted


def test_stats_count_spin_and_show_that_contacts_keep_momentum(shell):
    shell.write("s.toml", """
world = {gravity = [0, 0, 0], sleeping = false}
bodies = [{radius = 1, rigid = true, mass = 5, velocity = [2, 0, 0], angular_velocity = [0, 3, 0]},
          {radius = 1, rigid = true, position = [2.5, 0.5, 0]}]""")
    shell.run("s.toml", "--steps", 60, "--stats", "s.csv")
    stats = read_csv(shell.folder / "s.csv")
    assert_allclose(stats["energy"][0], 5 * 2**2 / 2 + 0.4 * 5 * 3**2 / 2)
    assert stats["energy"][-1] < stats["energy"][0] - 1
    assert_allclose(stats["momentum_x"], 10, rtol=1e-12)
    assert_allclose(stats["momentum_y"], 0, atol=1e-12)


@pytest.mark.parametrize("name", ["end.csv", "end.npy"])
def test_a_final_state_loads_back_bit_for_bit(shell, name):
    random = np.random.default_rng(1)
    state = random.normal(size=(500, 6)) * 10.0 ** random.integers(-300, 100, (500, 6))
    state[0] = [-0.0, 0.0, 5e-324, -0.0, 0.1, 1e22]
    np.save(shell.folder / "start.npy", state)
    shell.write("s.toml", "[[bodies]]\nfile = 'start.npy'\n" + (name == "end.csv") * """
[[bodies]]
mass = 0.3
linear_damping = 0.1
gravity_scale = -0.0
groups = 4000000000
radius = 0.7
friction = 0.9
restitution = 0.2""")
    shell.write("again.toml", f"[[bodies]]\nfile = '{name}'")
    first = shell.run("s.toml", "--steps", 0, "--out", name)
    assert shell.run("again.toml", "--steps", 0, "--out", "again.npy")["hash"] == first["hash"]
    assert np.load(shell.folder / "again.npy")[:500].tobytes() == state.tobytes()
    assert np.load(shell.folder / "again.rows.npy").shape == (first["bodies"],)


def test_soft_bodies_keep_their_shapes_and_names(shell):
    shell.write("s.toml", SOFT)
    summary = shell.run("s.toml", "--steps", 0, "--out=a.vtp", "--out=a.obj", "--out=a.csv")
    assert shell.files() == ["a.csv", "a.obj", "a.vtp", "s.toml"]
    data, table = read_vtp(shell.folder / "a.vtp"), read_csv(shell.folder / "a.csv")
    names = data.GetFieldData().GetAbstractArray("group_names")
    assert summary["groups"] == ['<a & "é">', "my\nrope", "sheet", "soft_body.2"]
    assert [names.GetValue(i) for i in range(names.GetNumberOfValues())] == summary["groups"]
    assert list(table["group"]) == [0] + [1] * 6 + [2] * 12 + [3] * 27
    assert list(table["instance"]) == [0] * 4 + [1] * 3 + [0] * 39
    assert (table["mass"][0], table["radius"][0]) == (3, 0.5)
    for name in ["id", "group", "instance", "mass", "radius"]:
        assert_array_equal(array_of(data, name), table[name])
    assert cells_of(data.GetVerts()) == [[i] for i in range(46)]
    assert cells_of(data.GetLines()) == [[1, 2, 3], [4, 5, 6]]

    a, b, c = corners_of(data).transpose(1, 0, 2)
    normals, of_block = np.cross(b - a, c - a), a[:, 1] >= 20
    assert_allclose(np.linalg.norm(normals[~of_block], axis=1).sum() / 2, 1 * 1.5)
    assert_allclose((a * normals)[of_block].sum() / 6, 2**3)  # Closed, and facing out.

    mesh = read_with(vtkOBJReader(), shell.folder / "a.obj")
    assert_array_equal(corners_of(mesh), corners_of(data))
    text = (shell.folder / "a.obj").read_text()
    assert re.findall("^o (.*)", text, re.M) == ["my_rope_0", "my_rope_1", "sheet", "soft_body.2"]
    assert re.findall("^l (.*)", text, re.M) == ["1 2", "2 3", "4 5", "5 6"]
    assert_array_equal(np.loadtxt(re.findall("^v (.*)", text, re.M)), state_of(table)[1:, :3])


def test_a_solid_shows_its_own_surface(shell):
    shell.write("solid.obj", TETRAHEDRON)
    solids = '{kind = "solid", file = "solid.obj", spacing = 0.3, position = [0, 30, 0], '
    solids += "velocity = [0, 0, 2], crowd = {count = 2, spacing = 5}},"
    shell.write("s.toml", SOFT.replace("soft_body = [", "soft_body = [" + solids))
    bodies = shell.run("s.toml", "--steps", 0, "--out=a.vtp", "--out=a.obj")["bodies"]
    data = read_vtp(shell.folder / "a.vtp")
    first = np.vstack([np.zeros(3), np.eye(3)]) + [0, 30, 0]
    assert_allclose(points_of(data)[bodies:], [*first, *(first + [5, 0, 0])], atol=1e-9)
    assert_allclose(array_of(data, "velocity")[bodies:], [[0, 0, 2]] * 8)
    for name, values in {"id": -1, "mass": 0, "group": 1, "instance": [0] * 4 + [1] * 4}.items():
        assert_array_equal(array_of(data, name)[bodies:], values)
    assert data.GetNumberOfVerts() == bodies
    faces = np.array([[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]) + bodies
    assert_array_equal(cells_of(data.GetPolys())[:8], [*faces, *(faces + 4)])
    mesh = read_with(vtkOBJReader(), shell.folder / "a.obj")
    assert_allclose(corners_of(mesh), corners_of(data), atol=1e-9)


def test_a_trajectory_with_emitters_is_not_read_as_one_state(shell):
    shell.write("s.toml", THROWN + EMITTERS)
    shell.write("again.toml", '[[bodies]]\nfile = "a.npy"\n')
    shell.run("s.toml", "--steps", 4, "--every", 2, "--out", "a.npy")
    assert "a trajectory of several steps" in shell.refusal("again.toml")
    np.save(shell.folder / "a.npy", np.load(shell.folder / "a.npy")[:2])
    assert shell.run("again.toml", "--steps", 0)["bodies"] == 2


@pytest.mark.parametrize(
    "scene, options",
    [
        ('file = "in.csv"', "--out ./in.csv"),
        ("file = '.\\in.csv'", "--stats in.csv"),
        ('file = "other.csv"', "--set bodies.file=in.csv --save in.csv"),
        ('file = "other.csv"\n[sweep]\n"bodies.file" = ["other.csv", "in.csv"]', "--out in.csv"),
        ('file = "other.csv"', '--set sweep.bodies.file=["other.csv","in.csv"] --out in.csv'),
    ],
)
def test_no_output_replaces_a_file_that_the_scene_reads(shell, scene, options):
    shell.write("s.toml", f"[[bodies]]\n{scene}\n")
    for name in ["in.csv", "other.csv"]:
        shell.write(name, "x,y,z\n1,2,3\n")
    assert "which the scene reads" in shell.refusal("s.toml", *options.split())
    assert (shell.folder / "in.csv").read_text() == "x,y,z\n1,2,3\n"


@pytest.mark.parametrize("name", ["t.csv", "t.npy", "t.pvd"])
def test_a_resumed_trajectory_that_lacks_its_start_says_so(shell, name):
    shell.write("s.toml", "[[bodies]]\nposition = [0, 1, 0]\n")
    shell.run("s.toml", "--steps", 4, "--save", "a.ckpt")
    resumed = ["run", "s.toml", "--resume", "a.ckpt", "--steps", 2, "--every", 1, "--out", name]
    assert "will start at step 4" in shell.call(*resumed, "--save", "a.ckpt").stderr
    assert shell.call(*resumed).stderr == ""


@pytest.mark.parametrize("first", [0, 11])
def test_emitted_particles_know_their_emitter_and_turn(shell, first):
    shell.write("s.toml", THROWN + EMITTERS)
    shell.run("s.toml", "--steps", first, "--save", "c")
    shell.run("s.toml", "--resume", "c", "--steps", 20 - first, "--every", 5, *ALL[:6])
    births = [(step, group, instance)
              for step in range(1, 21) for group, rate in [(2, 6), (4, 3)]
              for instance in range(rate * (step - 1) // 4, rate * step // 4)]
    expected, places = [], []
    for step in [first, *range(first // 5 * 5 + 5, 21, 5)]:
        expected += [(step, step / 4, 0, 0, 0), (step, step / 4, 1, 1, 0)]
        for number, (born, group, instance) in enumerate(births, 2):
            if 0 <= step - born < 2 * group:
                expected.append((step, step / 4, number, group, instance))
                places.append([100 * (group - 1), step / 4 - (instance + 1) * group / 12])

    rows, state = np.load(shell.folder / "a.rows.npy"), np.load(shell.folder / "a.npy")
    assert rows.tolist() == expected
    assert_allclose(state[rows["group"] > 1][:, [0, 2]], places, atol=1e-12)
    table = read_csv(shell.folder / "a.csv")
    assert list(zip(*(table[name] for name in LABELS))) == expected
    assert_array_equal(table["mass"] == 5, table["group"] == 2)
    frames = [data for _, data in read_pvd(shell.folder / "a.pvd")]
    for name in LABELS[2:]:
        assert_array_equal(np.concatenate([array_of(data, name) for data in frames]), rows[name])


SPINNER = ("[[bodies]]\nposition = [9, 0, 0]\nradius = 0.5\nmass = 3\nrigid = true\n"
           "angular_velocity = [0, 0.4, 0]\n")


def test_a_rigid_bodys_rotation_and_spin_are_in_each_format(shell):
    ase = pytest.importorskip("ase.io")
    shell.write("s.toml", WORLD + SPINNER + "[[bodies]]\nvelocity = [1, 0, 0]\n")
    shell.run("s.toml", "--steps", 8, "--every", 4, *ALL[:6], "--out", "a.xyz")
    half_angles = 0.2 * np.array([0, 1, 2])
    expected = np.zeros((3, 2, 7))
    expected[:, 1, 3] = 1
    expected[:, 0, [1, 3, 5]] = np.c_[np.sin(half_angles), np.cos(half_angles), [0.4] * 3]

    table, rows = read_csv(shell.folder / "a.csv"), np.load(shell.folder / "a.rows.npy")
    frames, atoms = read_pvd(shell.folder / "a.pvd"), ase.read(shell.folder / "a.xyz", ":")
    found = np.concatenate([rows["rotation"], rows["angular_velocity"]], axis=2)
    assert found == pytest.approx(expected, abs=1e-9)
    for other in [
        np.stack([table[name] for name in "qx qy qz qw wx wy wz".split()], axis=1),
        [np.c_[array_of(d, "rotation"), array_of(d, "angular_velocity")] for _, d in frames],
        [np.c_[frame.arrays["orientation"], frame.arrays["omega"]] for frame in atoms],
    ]:
        assert_array_equal(np.reshape(other, found.shape), found)
    assert_array_equal([np.c_[frame.positions, frame.arrays["velo"]] for frame in atoms],
                       np.load(shell.folder / "a.npy"))
    assert [(frame.info["step"], frame.info["Time"]) for frame in atoms] == [(0, 0), (4, 1), (8, 2)]
    assert list(atoms[0].arrays["mass"]) == [3, 1] and list(atoms[0].arrays["radius"]) == [0.5, 0]


@pytest.mark.parametrize("kind", ["csv", "xyz"])
def test_a_final_state_with_rotations_loads_back(shell, kind):
    shell.write("s.toml", WORLD + SPINNER.replace("0, 0.4, 0", "1, 2, 3"))
    shell.run("s.toml", "--steps", 7, "--out", f"a.{kind}")
    shell.write("s.toml", f'[[bodies]]\nfile = "a.{kind}"\nrigid = true\n')
    assert shell.call("run", "s.toml", "--steps", 0, "--out", "b.csv").stderr == ""
    shell.write("s.toml", WORLD + SPINNER.replace("0, 0.4, 0", "1, 2, 3"))
    shell.run("s.toml", "--steps", 7, "--out", "c.csv")
    assert (shell.folder / "b.csv").read_text() == (shell.folder / "c.csv").read_text()


def test_a_scene_may_start_empty(shell):
    shell.write("s.toml", WORLD + EMITTERS)
    shell.run("s.toml", "--steps", 1, "--every", 1, *ALL[:6])
    assert list(read_csv(shell.folder / "a.csv")["mass"]) == [5]
    assert [data.GetNumberOfPoints() for _, data in read_pvd(shell.folder / "a.pvd")] == [0, 1]
    shell.write("s.toml", "")
    shell.run("s.toml", "--steps", 1, "--every", 1, *ALL[:6])
    assert np.load(shell.folder / "a.npy").shape == (2, 0, 6)
    assert [data.GetNumberOfPoints() for _, data in read_pvd(shell.folder / "a.pvd")] == [0, 0]


def test_a_series_with_an_odd_name_can_be_moved(shell):
    shell.write("s.toml", THROWN)
    (shell.folder / "here").mkdir()
    shell.run("s.toml", "--steps", 2, "--out", shell.folder / "here/<\"é' & b>.pvd")
    moved = (shell.folder / "here").rename(shell.folder / "there")
    [(moment, data)] = read_pvd(moved / "<\"é' & b>.pvd")
    assert (moment, data.GetNumberOfPoints()) == (0.5, 2)


@pytest.mark.parametrize("scene", [SOFT, SOFT + EMITTERS], ids=["fixed", "emitting"])
def test_a_run_in_parts_gives_the_files_of_one_run(shell, scene):
    shell.write("s.toml", scene)
    shell.run("s.toml", "--steps", 9, "--every", 2, "--save", "c", *ALL)
    whole = contents(shell.folder)
    shell.run("s.toml", "--steps", 4, "--every", 2, "--save", "c", *ALL)
    assert contents(shell.folder).keys() < whole.keys()
    resume = ["run", "s.toml", "--every", 2, "--resume", "c", *ALL]
    assert "will be" not in shell.call(*resume, "--steps", 8).stderr
    assert shell.call(*resume, "--steps", 5, "--save", "c").stderr.count("will be dropped") == 5
    assert contents(shell.folder) == whole

    shell.run("s.toml", "--resume", "c", "--steps", 1, "--save", "c")
    assert shell.call(*resume, "--steps", 0).stderr.count("will be missing") == 5
    shell.run("s.toml", "--resume", "c", "--steps", 3, "--out", "a.pvd")
    assert [4 * t for t, _ in read_pvd(shell.folder / "a.pvd")] == [0, 2, 4, 6, 8, 9, 10, 13]
    final = ["run", "s.toml", "--resume", "c", "--steps", 1, "--out=a.csv", "--out=a.npy"]
    assert shell.call(*final).stderr.count("holds a trajectory") == 2
    assert "holds a trajectory" not in shell.call(*final).stderr


def test_a_resumed_run_does_not_add_to_another_runs_output(shell):
    shell.write("s.toml", SOFT)
    shell.run("s.toml", "--steps", 2, "--every", 1, *ALL, "--set", "world.gravity.y=-7")
    shell.run("s.toml", "--steps", 2, "--save", "c")
    before = contents(shell.folder)
    for out in zip(ALL[::2], ALL[1::2]):
        assert "of another run" in shell.refusal("s.toml", "--resume", "c", "--every", 1, *out)
    assert contents(shell.folder) == before


@pytest.mark.parametrize("name, damage, cause", [
    ("a.csv", lambda data: b"x,y,z\n1,2,3\n", "its header is not id,x"),
    ("stats.csv", lambda data: data[:-40], "line 4 is not a whole row"),
    ("a.npy", lambda data: data.replace(b"46", b"47", 1), "not a trajectory of this scene"),
    ("a.npy", lambda data: data[:-1], "cut short"),
    ("a.rows.npy", lambda data: b"", "a.rows.npy is missing, or does not go with it"),
])
def test_a_resumed_run_refuses_a_file_that_it_cannot_add_to(shell, name, damage, cause):
    shell.write("s.toml", SOFT)
    shell.run("s.toml", "--steps", 2, "--every", 1, "--save", "c", *ALL)
    shell.write(name, damage((shell.folder / name).read_bytes()))
    before = contents(shell.folder)
    assert cause in shell.refusal("s.toml", "--resume", "c", "--every", 1, *ALL)
    assert contents(shell.folder) == before


def test_a_new_series_removes_stale_frames_and_nothing_else(shell):
    shell.write("s.toml", SOFT)
    outs = ["--out", "a.pvd", "--out", "a.obj"]
    shell.run("s.toml", "--steps", 4, "--every", 1, *outs)
    frame = (shell.folder / "a_000001.obj").read_bytes()
    own = {"a_000005.obj": b"v 0 0 0", "a_1.obj": frame, "ab_000001.obj": frame, "a.obj": frame,
           "a_frames/notes.txt": b"mine", "a_frames/a_000099.vtp": b"mine"}
    for name, data in own.items():
        shell.write(name, data)
    shell.run("s.toml", "--steps", 7, "--every", 5, *outs)
    after = contents(shell.folder)
    assert own.items() <= after.items()
    assert after.keys() - own.keys() == {
        "s.toml", "a.pvd", "a_frames", *(f"a_{frame:06}.obj" for frame in range(3)),
        *(f"a_frames/a_{step:06}.vtp" for step in [0, 5, 7])}
    assert "a_000005.obj: something" in shell.refusal("s.toml", "--steps", 5, "--every", 1, *outs)
    assert contents(shell.folder) == after


@pytest.mark.parametrize("arguments, cause", [
    ("--out a.npy --out a.rows.npy", "a.rows.npy is given for two outputs"),
    ("--out a.pvd --out ./a.vtp --every 1", "a.pvd is given for two outputs"),
    ("--out a.pvd --save a_frames", "a_frames is given for two outputs"),
    ("--out a.obj --every 1 --save a_000003.obj", "a_000003.obj is given for two outputs"),
    ("--out a.csv --stats a.csv", "a.csv is given for two outputs"),
    ("--out a.pvd --out a.obj", "no [[soft_body]]"),
    ("--out none/a.obj --every 1", "cannot write none/a.obj"),
    ("--out b.pvd", "b_frames is not a folder"),
    ("--out a\x01.pvd", "control characters"),
])
def test_refusals_leave_nothing(shell, arguments, cause):
    shell.write("s.toml", THROWN)
    shell.write("b_frames", "")
    assert cause in shell.refusal("s.toml", *arguments.split())
    assert shell.files() == ["b_frames", "s.toml"]


def test_a_failure_leaves_every_older_file(shell):
    shell.write("s.toml", SOFT)
    wild = "world.dt = 1\n[[bodies]]\nvelocity = [1e307, 0, 0]\n"
    shell.write("wild.toml", wild + ROPE.format(2))
    shell.run("s.toml", "--steps", 3, "--every", 1, *ALL)
    before = contents(shell.folder)
    shell.call("run", "wild.toml", "--every", 1, *ALL, "--out", "new.pvd", status=1)
    assert {name: data for name, data in contents(shell.folder).items()
            if ".partial" not in name} == before
    before = contents(shell.folder)

    # A frame fails during the run; then only the last output does, as the run ends.
    for limit, outs in [(2000, ALL), (14000, ["--out=a.obj", "--out=a.pvd", "--out=a.npy"])]:
        message = shell.refusal(
            "s.toml", "--steps", 9, "--every", 1, *outs,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
        assert ("a_000000.vtp" if limit == 2000 else "a.npy") in message
        assert contents(shell.folder) == before


def start_endless_run(shell, *outs):
    process = shell.start("s.toml", "--steps", 10**12, "--every", 5000, *outs)
    wait_until(lambda: process.poll() is not None
               or list(shell.folder.glob(".fieldstep-*/a_000001.obj")))
    return process


def test_a_stopped_run_ends_its_files(shell):
    shell.write("s.toml", ROPE.format(5))
    process = start_endless_run(shell, *ALL)
    process.send_signal(signal.SIGTERM)
    process.communicate()
    assert process.returncode == 143
    times = np.load(shell.folder / "a.rows.npy")["time"][:, 0].tolist()
    assert np.load(shell.folder / "a.npy").shape == (len(times), 5, 6)
    assert times == [t for t, _ in read_pvd(shell.folder / "a.pvd")]
    assert times == list(read_csv(shell.folder / "stats.csv")["time"])
    assert len(list(shell.folder.glob("a_*.obj"))) == len(times) > 1


def test_older_frames_come_back_if_a_new_one_cannot_be_placed(shell):
    shell.write("s.toml", ROPE.format(5))
    shell.run("s.toml", "--steps", 0, "--every", 1, "--out", "a.obj", "--set=soft_body.count=2")
    before = contents(shell.folder)
    process = start_endless_run(shell, "--out", "a.obj")
    (shell.folder / "a_000001.obj").mkdir()
    process.send_signal(signal.SIGTERM)
    assert "cannot write a_*.obj" in process.communicate()[1]
    assert contents(shell.folder) == {**before, "a_000001.obj": False}


def test_memory_does_not_grow_with_the_run(shell):
    shell.write("s.toml", CLOUD.format(2000) + ROPE.format(2000))
    # A child's peak starts at its parent's size, so the parent must be small.
    measure = ("import os, sys; child = os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]);"
               "_, status, usage = os.wait4(child, 0);"
               "print(usage.ru_maxrss); sys.exit(status != 0)")
    environment = {**os.environ, "ASAN_OPTIONS": "quarantine_size_mb=0"}

    def peak_kilobytes(steps):
        done = shell.call("run", "s.toml", "--steps", steps, "--every", 1, "--threads", 1, *ALL,
                          before=[sys.executable, "-S", "-c", measure], env=environment)
        return int(done.stdout.split()[-1])

    short, long = peak_kilobytes(2), peak_kilobytes(100)
    assert (shell.folder / "a.npy").stat().st_size > 19e6
    assert long - short < 2000


def test_the_manuals_examples_run(shell, monkeypatch, capsys):
    manual = (ROOT / "docs/output.md").read_text()
    [command] = re.findall(r"```sh\nfieldstep run ([^`]*)```", manual)
    scene, *arguments = shlex.split(command.replace("\\\n", ""))
    shell.run(ROOT / scene, *arguments)
    monkeypatch.chdir(shell.folder)
    examples = re.findall(r"```python\n([^`]*)```", manual)
    assert len(examples) == 6
    for example in examples:
        exec(example, {})
        assert re.fullmatch(r"The [\w ]+: \[? *-?\d[-+\d.e ]*\]?\n", capsys.readouterr().out)
