"""A whole run of the program that only loads a table, beside numpy.loadtxt on the same file."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from contest import Stepping, repeated


class Table(NamedTuple):
    rows: int
    columns: int
    number_format: str


TABLES = {
    "100,000 of 6, 17 digits": Table(100_000, 6, "%.17g"),
    "1,000,000 of 6, 17 digits": Table(1_000_000, 6, "%.17g"),
    "1,000,000 of 6, savetxt's default": Table(1_000_000, 6, "%.18e"),
    "1,000,000 of 3, 3 decimals": Table(1_000_000, 3, "%.3f"),
}


def scene_of(table: Path) -> Path:
    scene = table.with_name(f"{table.name}.toml")
    scene.write_text(f'[[bodies]]\nfile = "{table.name}"\n')
    return scene


def loaded_hash(program: str, scene: Path) -> str:
    command = [program, "run", str(scene), "--steps", "0", "--threads", "1", "--json"]
    return str(json.loads(subprocess.check_output(command))["hash"])


@contextmanager
def set_up_and_check(program: str, table: Table) -> Iterator[dict[str, Stepping]]:
    """The program must load the very numbers that numpy does."""
    with TemporaryDirectory() as folder:
        csv, npy = Path(folder, "table.csv"), Path(folder, "table.npy")
        values = np.random.default_rng(1).uniform(-100, 100, (table.rows, table.columns))
        header = ",".join(["x", "y", "z", "vx", "vy", "vz"][: table.columns])
        np.savetxt(csv, values, table.number_format, ",", header=header, comments="")

        def load_with_numpy() -> NDArray[np.float64]:
            return np.loadtxt(csv, delimiter=",", skiprows=1)

        np.save(npy, load_with_numpy())
        scene = scene_of(csv)
        if loaded_hash(program, scene) != loaded_hash(program, scene_of(npy)):
            sys.exit(f"wrong answer: loading {table}")
        yield {
            "CSV": repeated(loaded_hash, program, scene),
            "numpy.loadtxt": repeated(load_with_numpy),
        }
