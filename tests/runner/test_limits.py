"""Input past a stated limit, or past the memory that there is, is refused before it is built."""

import io
import os
import resource
from pathlib import Path

import numpy as np
import pytest

BOX = "box = { min = [0, 0, 0], max = [1, 1, 1] }\n"
TABLE = '[[bodies]]\nfile = "t.csv"\n'
MESH = '[[collider]]\nshape = "mesh"\nfile = "m.obj"\n'


def lengthen(path, size):
    """With a hole, which takes no room on the disk."""
    os.truncate(path, size)


def test_file_sizes(shell):
    lengthen(shell.write("big.toml", "\n" * 100_000), (256 << 20) + 1)
    assert "past the limit of 256 MiB" in shell.refusal("big.toml")
    lengthen(shell.write("t.csv", "1,2,3\n" * 20_000), (16 << 30) + 1)
    assert "past the limit of 16 GiB" in shell.refusal(shell.write("s.toml", TABLE))


SCENES = {
    "lists and tables are nested too deeply": "a = " + "[" * 100_000,
    "keys are nested too deeply": "a." * 100_000 + "a = 1",
    "limit of 1000000 tables": "[[bodies]]\n" * 1_000_001,
    "from 1 to 1000000": "[world]\nsubsteps = 1_000_001",
}


@pytest.mark.parametrize("cause", SCENES)
def test_nesting_and_counts_in_a_scene(shell, cause):
    assert cause in shell.refusal(shell.write("s.toml", SCENES[cause]))


def test_lines_titles_and_corners(shell):
    scene = shell.write("s.toml", TABLE)
    shell.write("t.csv", "x,y,z\n" + "1," * 600_000)
    assert "t.csv:2: the line is past the limit of 1 MiB" in shell.refusal(scene)
    shell.write("t.csv", "title\n" * 10_000 + "x,y,z\n1,2,3\n")
    assert shell.run(scene, "--steps", 0)["bodies"] == 1
    shell.write("t.csv", "title\n" * 10_001 + "x,y,z\n1,2,3\n")
    assert "none of the 10000 lines" in shell.refusal(scene)
    shell.write("m.obj", "v 0 0 0\nf" + " 1" * 16_385)
    assert "limit of 16384 corners" in shell.refusal(shell.write("s.toml", MESH))


def test_more_than_any_machine_holds(shell):
    scene = shell.write("s.toml", "[[bodies]]\ncount = 1_000_000_000\nradius = 1\n" + BOX)
    scene.write_text(scene.read_text() * 1000)
    assert "'count' in [[bodies]]" in shell.refusal(scene)
    scene = shell.write("s.toml", "[[emitter]]\nrate = 1e6\n")
    message = shell.refusal(scene, "--steps", 10**12, "--out", "o.csv")
    assert "'rate' in [[emitter]] makes so many particles" in message
    assert shell.files() == ["s.toml"]


@pytest.mark.parametrize("limit", [resource.RLIMIT_AS, resource.RLIMIT_DATA])
def test_more_than_ulimit_allows(shell, limit):
    if b"san_init" in Path(shell.program).read_bytes():
        pytest.skip("a sanitizer reserves more address space than the limit")
    limited = {"preexec_fn": lambda: resource.setrlimit(limit, (300_000_000,) * 2)}

    def refusal(scene):
        message = shell.refusal(shell.write("s.toml", scene), "--threads", 1, **limited)
        assert "ulimit allows 300 MB" in message
        return message

    some = "[[bodies]]\ncount = 1_000_000\n" + BOX
    small = shell.write("s.toml", some)
    assert shell.run(small, "--steps", 1, "--threads", 1, **limited)["bodies"] == 1_000_000
    assert "with the other tables" in refusal(some * 10)
    assert "[[soft_body]]" in refusal('[[soft_body]]\nkind = "cloth"\nrows = 999\ncolumns = 999\n')
    shell.write("t.csv", "1,2,3\n" * 5_000_000)
    assert "rows needs about" in refusal(TABLE)

    header = io.BytesIO()
    description = {"descr": "<f8", "fortran_order": False, "shape": (10**8, 3)}
    np.lib.format.write_array_header_1_0(header, description)
    lengthen(shell.write("t.npy", header.getvalue()), header.tell() + 24 * 10**8)
    assert "the array needs about 2.4 GB" in refusal(TABLE.replace("csv", "npy"))
