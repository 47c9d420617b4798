"""Whole runs of the program whose files could cost more than their steps."""

import os
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from contest import Stepping, repeated

WORLDS = 20
BALL = "[[bodies]]\nposition = [1, 2, 1]\nradius = 0.1\n"
# The options of each contender's run.
Runs = dict[str, list[str]]


def sweep_over_mesh(folder: Path, triangles: int) -> Runs:
    side = round((triangles / 2) ** 0.5) + 1
    x, z = np.divmod(np.arange(side * side), side)
    corners = 1 + np.flatnonzero((x < side - 1) & (z < side - 1))
    with (folder / "ground.obj").open("w") as mesh:
        np.savetxt(mesh, np.column_stack([x, np.sin(x) * np.cos(z), z]), "v %g %g %g")
        np.savetxt(mesh, corners[:, None] + [0, 1, side + 1, side], "f %d %d %d %d")
    (folder / "scene.toml").write_text(
        f'{BALL}[[collider]]\nshape = "mesh"\nfile = "ground.obj"\n'
        f"[sweep]\nbodies.mass = {{ from = 1, to = {WORLDS} }}\n"
    )
    return {"many": ["--steps=10"], "one": ["--steps=10", "--world=0"]}


def series_of_frames(folder: Path, frames: int) -> Runs:
    (folder / "scene.toml").write_text(BALL)
    options = [f"--steps={frames - 1}", "--every=1"]
    return {"many": [*options, "--out=a.pvd"], "one": [*options, "--out=a.xyz"]}


# Times are for each triangle or frame. "One" is a single world, or all the frames in a single file.
ROWS: dict[str, tuple[Callable[[Path, int], Runs], int]] = {
    f"{WORLDS} worlds, 20,000 triangles": (sweep_over_mesh, 20_000),
    f"{WORLDS} worlds, 200,000 triangles": (sweep_over_mesh, 200_000),
    "1,000 frame files": (series_of_frames, 1_000),
    "10,000 frame files": (series_of_frames, 10_000),
}


@contextmanager
def set_up(program: str, row: str) -> Iterator[dict[str, Stepping]]:
    with TemporaryDirectory() as folder:

        def run(options: list[str]) -> None:
            command = [os.path.abspath(program), "run", "scene.toml", "--threads=1", *options]
            subprocess.run(command, cwd=folder, check=True, capture_output=True)

        prepare, size = ROWS[row]
        yield {name: repeated(run, own) for name, own in prepare(Path(folder), size).items()}
