"""Files as people and their tools save them give the clean file's result, or a clear refusal."""

import csv
import io
import itertools
import random

import numpy as np
import pytest

NAMES = ["x", "y", "z", "vx", "vy", "vz"]
VALUES = np.random.default_rng(3).normal(0, 50, (5, 6))
WHOLE = np.random.default_rng(4).integers(3, 120, (5, 6))
ENCODINGS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16 LE": lambda text: ("\ufeff" + text).replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16 BE": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "Windows-1252": lambda text: text.encode("cp1252"),
}


def scene_of(shell, name, contents):
    shell.write(name, contents)
    return shell.write("table.toml", f'[[bodies]]\nfile = "{name}"\n')


def hash_of(shell, scene, steps=0):
    return shell.run(scene, "--steps", steps)["hash"]


def hash_of_values(shell, values):
    """By way of TOML, which shares no code with the readers of tables."""
    rows = np.asarray(values, float).tolist()
    tables = [f"[[bodies]]\nposition = {r[:3]}\nvelocity = {r[3:] or [0, 0, 0]}\n" for r in rows]
    return hash_of(shell, shell.write("values.toml", "".join(tables)))


def saved(save, *arguments, **options):
    file = io.BytesIO()
    save(file, *arguments, **options)
    return file.getvalue()


def test_savetxt_with_any_delimiter_and_header(shell):
    expected = hash_of_values(shell, VALUES)
    headers = [{}, {"header": "dust, as of May", "footer": "the end"}] + [
        {"header": title + mark.join(NAMES), "comments": comments}
        for title, mark, comments in itertools.product(["", "Dust\n"], [" ", ", "], ["# ", ""])
    ]
    for delimiter, header in itertools.product([" ", ",", ", ", ";", "\t"], headers):
        text = saved(np.savetxt, VALUES, delimiter=delimiter, **header)
        assert hash_of(shell, scene_of(shell, "t.txt", text)) == expected, text


def test_decimals_of_every_length_round_as_in_python(shell):
    pick = random.Random(1)
    cells = ["0.5", "-0", "-0.0", "5.", "-.5", "007"]
    while len(cells) < 6000:
        digits = "".join(pick.choices("0123456789", k=pick.randint(1, 20)))
        at = pick.randint(0, len(digits))
        cells.append(pick.choice(["", "-"]) + digits[:at] + pick.choice([".", ""]) + digits[at:])
    rows = np.reshape(cells, (-1, 6)).tolist()
    scene = scene_of(shell, "t.csv", "\n".join(map(",".join, rows)))
    assert hash_of(shell, scene) == hash_of_values(shell, [list(map(float, row)) for row in rows])


def test_pandas(shell):
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(VALUES, columns=NAMES)
    expected = hash_of_values(shell, VALUES)
    for text in [
        frame.to_csv(),
        frame.to_csv(index=False, header=False),
        frame.to_csv(sep=" "),
        frame.to_csv(sep=";", decimal=","),
        frame.to_csv(decimal=",", quoting=csv.QUOTE_ALL),
        frame.to_string(float_format=repr),
        frame.rename_axis("particle").to_csv(sep="\t"),
        frame.reset_index().reset_index().to_csv(index=False),
        frame.set_index([list("aabbc"), frame.index]).to_csv(),
        pandas.read_csv(io.StringIO(frame.to_csv()), float_precision="round_trip").to_csv(),
        pandas.DataFrame(VALUES).to_csv(),
    ]:
        assert hash_of(shell, scene_of(shell, "t.csv", text)) == expected, text


def spreadsheet(pick):
    """VALUES, with a random choice of the habits of spreadsheets and their users."""
    order = pick.sample(range(6), 6)
    mark = pick.choice(".,")
    rows = [[pick.choice([str.lower, str.upper, str.title])(NAMES[i]) for i in order]]
    rows += [[repr(row[i]).replace(".", mark) for i in order] for row in VALUES.tolist()]
    index = pick.choice([None, "", "ID", "No.", "#", "Particle ID"])
    if index is not None:
        rows = [[str(number or index), *row] for number, row in enumerate(rows)]
    blank = [""] * len(rows[0])
    for _ in range(pick.randrange(3)):
        rows.insert(pick.randrange(len(rows) + 1), pick.choice([[], blank, ["# checked"]]))
    if pick.random() < 0.5:
        rows.insert(0, ["Staub für Lauf 7, Mai", *blank[1:]])
    text = io.StringIO()
    quoting = pick.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    writer = csv.writer(text, delimiter=pick.choice(",;\t"), quoting=quoting, lineterminator="\n")
    writer.writerows(rows)
    return pick.choice(list(ENCODINGS.values()))(text.getvalue())


def test_spreadsheets_with_random_habits(shell):
    expected = hash_of_values(shell, VALUES)
    for seed in range(150):
        text = spreadsheet(random.Random(seed))
        assert hash_of(shell, scene_of(shell, "t.csv", text)) == expected, text


@pytest.mark.parametrize(
    "text",
    [
        ",0,1,2\n0,1.5,-2,3\n1,4,0.25,600\n",
        ",,\n,1.5,-2,3\n,4,0.25,600\n",
        "Dust\n1.5,-2,3\n4,0.25,600\n",
        " x y z\n0 1.5 -2 3\n1 4 0.25 600\n",
        "x,y,z\nm,m,m\n1.5,-2,3\n4,0.25,600\n",
        "x y z\n1,5 \u22122 3\n4 0,25 600\n",
        "id,x,y,z,group,instance,step,time\n0,1.5,-2,3,0,0,6,0.1\n1,4,0.25,600,1,0,6,0.1\n",
    ],
)
def test_other_layouts(shell, text):
    expected = hash_of_values(shell, [[1.5, -2, 3], [4, 0.25, 600]])
    assert hash_of(shell, scene_of(shell, "t.csv", text)) == expected


@pytest.mark.parametrize(
    "contents, cause",
    [
        ("x,y,z,step,time\n1,2,3,0,0\n1,2,3,5,0.1\n", ":3: column 'step' changes, so this is a"),
        ("x,y,z,group\n1,2,3,4\n", "did you mean 'groups'"),
        ("x,y,z\nmm,mm,mm\n1,2,3\n", ":2: column 'x' must be a number"),
        ("x,y,z\ncm,cm,cm\n1,2,3\n", "convert the lengths to metres"),
        ("x,y,z,mass (g)\n1,2,3,4\n", "column 'mass (g)' must be in kg"),
        ("# x, y, z in metres\n1,2,3\n", "This comment was taken as the header"),
        ("x,y,z,mas\n1,2,3,4\n", "did you mean 'mass'"),
        ("x,y,z,groups\n1,2,3,0x10\n", "write it in decimal"),
        ("x;y;z\n1.234,5;2;3\n", "no thousands separators"),
        ("0,1.5,2,3\n1,4,5,6\n", "add a header"),
        ("1.5\n2.5\n3.5\n", "the line has one number"),
        ("1.5,2,3x\n4,5,6\n", ":1: '3x' is not a number"),
        ("id,x,y,z\n1,1,2,3\n2,4,5,6\nTotal,5,7,9\n", ":4: the row is labelled 'Total'"),
        (saved(np.savez, VALUES), "a zip archive"),
        (saved(np.save, VALUES), "must end in .npy"),
        ("x,y,z\n1,2,3\n".encode("utf-32"), "UTF-32"),
    ],
    ids=lambda value: value if isinstance(value, str) else "binary",
)
def test_a_doubtful_table_is_refused_with_its_cause(shell, contents, cause):
    assert cause in shell.refusal(scene_of(shell, "t.csv", contents))


BODIES = '[[bodies]]\nfile = "t.csv"\n'
TERRAIN = '[[collider]]\nshape = "terrain"\nfile = "t.csv"\n'


@pytest.mark.parametrize(
    "scene, contents, warning",
    [
        (BODIES, "# x y z\n# mm mm mm\n1 2 3\n", "names the unit 'mm'"),
        (BODIES, "# Units: ft\nx,y,z\n1,2,3\n", "names the unit 'ft'"),
        (BODIES, "# Sand of 5 mm grains\nx,y,z\n1,2,3\n", ""),
        (TERRAIN, "# The heights are in cm\n5,6\n7,8\n", "names the unit 'cm'"),
        (BODIES, "0,1.5,2.5,3.5,4,0.5\n1,1.5,2.5,3.5,4,0.5\n", "save with index=False"),
        (BODIES, "0,5,0\n1,5,0\n2,5,0\n", ""),
        (BODIES, "x,y,z\n0,5.5,0\n1,5.5,0\n", ""),
        (TERRAIN, "0,5.5,5.5\n1,5.5,5.5\n2,5.5,5.5\n", "save with index=False"),
    ],
)
def test_a_table_that_may_mean_something_else_gets_a_warning(shell, scene, contents, warning):
    shell.write("t.csv", contents)
    message = shell.call("run", shell.write("s.toml", scene), "--steps", 0).stderr
    assert warning in message if warning else message == ""


@pytest.mark.parametrize(
    "scene, remedy",
    [
        ("[[body]]", "did you mean 'bodies'"),
        ("steps = 5", "belongs under [world]"),
        ("[[bodies]]\nbox = { min = [1,1,1], max = [2,2,2], }", "remove the comma before }"),
        ("[[bodies]]\nbox = { min = [1,1,1],\nmax = [2,2,2] }", "must close on the line"),
    ],
)
def test_a_slip_in_a_scene_gets_its_remedy(shell, scene, remedy):
    assert remedy in shell.refusal(shell.write("s.toml", scene))


@pytest.mark.parametrize("code", "f2 f4 f8 i1 i2 i4 i8 u1 u2 u4 u8".split())
def test_npy_of_every_type_and_layout(shell, code):
    if code[0] == "f":
        values = VALUES.astype(code)
        values[0, :2] = np.finfo(code).max, np.finfo(code).tiny / 4
    else:
        values = WHOLE.astype(code)
        values[0, :2] = np.iinfo(code).max, np.iinfo(code).min
    expected = hash_of_values(shell, values)
    for ends, order, version in itertools.product("<>", "CF", [(1, 0), (2, 0), (3, 0)]):
        array = values.astype(ends + code, order=order)
        scene = scene_of(shell, "t.npy", saved(np.lib.format.write_array, array, version))
        assert hash_of(shell, scene) == expected, (ends, order, version)


@pytest.mark.parametrize("align", [False, True])
def test_npy_with_named_fields(shell, align):
    fields = [("index", "u1"), ("Z", ">f4"), ("name", "U3"), ("x", "i2"), ("y", "f8")]
    array = np.zeros(5, np.dtype(fields, align=align))
    array["x"], array["y"], array["Z"] = WHOLE.T[:3]
    scene = scene_of(shell, "t.npy", saved(np.save, array))
    assert hash_of(shell, scene) == hash_of_values(shell, WHOLE[:, :3])


@pytest.mark.parametrize(
    "array, cause",
    [
        (VALUES.T, "save array.T"),
        (VALUES.ravel(), "reshape it"),
        (np.stack([VALUES, VALUES]), "save one of its frames"),
        (VALUES.astype(complex), "complex numbers"),
        (VALUES.astype(object), "Python objects"),
        (VALUES.astype(str), "holds text"),
        (VALUES > 0, "booleans"),
        (np.zeros(2, [("position", [("x", "f8")])]), "has fields within it"),
    ],
)
def test_an_array_that_is_no_table_is_refused(shell, array, cause):
    assert cause in shell.refusal(scene_of(shell, "t.npy", saved(np.save, array)))


@pytest.mark.parametrize("name", ["flag", "fountain", "rotating_drum"])
def test_a_runs_own_table_loads_back(shell, name):
    shell.run(shell.scenes / f"{name}.toml", "--steps", 5, "--out", "first.csv")
    scene = shell.write("again.toml", '[[bodies]]\nfile = "first.csv"\n')
    rigid = f"--set=bodies.rigid={str(name == 'rotating_drum').lower()}"
    shell.run(scene, rigid, "--steps", 0, "--out", "second.csv")

    def columns(file):
        rows = list(csv.reader((shell.folder / file).read_text().splitlines()))
        assert len(rows) > 1
        return [column for column in zip(*rows) if column[0] not in ("id", "group", "instance")]

    assert columns("second.csv") == columns("first.csv")


FILES = {
    "scene.toml": """# Bälle – “a test”
[[bodies]]
position = [0.2, 0.3, 0.2]
radius = 0.2
[[bodies]]
position = [5.5, 0.6, 0.5]
radius = 0.2
[[collider]]
shape = "mesh"
file = "floor.obj"
[[collider]]
shape = "terrain"
file = "hill.csv"
position = [5, 0, 0]
[[field]]
kind = "grid"
units = "force"
file = "air.fga"
""",
    "floor.obj": "# Böden\nv -1 0 -1\nv -1 0.1 1\nv 1 0 1\nv 1 0 -1\nf 1 2 3 4\n",
    "hill.csv": "# Hügel\n0.5,0.25\n0.125,0.5\n",
    "air.fga": "2,2,2,\n-9,-9,-9,\n9,9,9,\n" + "".join(f"{i}.5,-1,0.25,\n" for i in range(8)),
}


def hash_of_files(shell, save):
    for name, text in FILES.items():
        shell.write(name, save(name, text))
    return hash_of(shell, "scene.toml", steps=30)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_scenes_shapes_and_grids_in_any_encoding(shell, encoding):
    expected = hash_of_files(shell, lambda name, text: text)
    assert hash_of_files(shell, lambda name, text: ENCODINGS[encoding](text)) == expected


def test_typeset_spaces_and_minus_signs(shell):
    def typeset(name, text):
        text = text.replace(" ", "\u00a0")
        return text if name == "scene.toml" else text.replace("-", "\u2212")

    assert hash_of_files(shell, typeset) == hash_of_files(shell, lambda name, text: text)


@pytest.mark.parametrize(
    "line, cause",
    [
        ("name = “dust”", "typographic quote"),
        ('name = "dust”', "straight quote"),
        ("gravity = [0, \u22129.81, 0]", "typographic minus"),
        ("gravity = [0, -9,81, 0]", "commas mark decimals"),
        ("dt = 0,01", "write decimals with a point"),
        ("dt = .01", "a digit on each side"),
        ("dt = 1/60", "put a fraction in quotes"),
    ],
)
def test_a_mistyped_scene_is_told_the_remedy(shell, line, cause):
    message = shell.refusal(shell.write("s.toml", f"[world]\n{line}\n"))
    assert "s.toml:2: " in message and cause in message
