"""Balls that settle in a bin, beside LAMMPS's granular model, and balls that touch nothing."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

import fieldstep as fs
from contest import Stepping, Times, repeated
from swirl import Vectors

BEADS = 1960
DIAMETER = 0.02  # m
DENSITY = 2500  # kg/m^3
HALF_WIDTH = 0.1  # m
STEPS = 120
ROUNDS = 3
UNTOUCHED = 100_000

SCENE = f"""
world = {{ steps = {STEPS} }}
bodies = [{{ file = "beads.npy", radius = {DIAMETER / 2}, rigid = true }}]
collider = [
  {{ shape = "plane" }},
  {{ shape = "plane", normal = [1, 0, 0], position = [{-HALF_WIDTH}, 0, 0] }},
  {{ shape = "plane", normal = [-1, 0, 0], position = [{HALF_WIDTH}, 0, 0] }},
  {{ shape = "plane", normal = [0, 0, 1], position = [0, 0, {-HALF_WIDTH}] }},
  {{ shape = "plane", normal = [0, 0, -1], position = [0, 0, {HALF_WIDTH}] }},
]
"""

# A stiffness that keeps overlaps under 3%, and a step of a twentieth of a collision.
LAMMPS_INPUT = f"""
units si
atom_style sphere
boundary f f f
newton off
comm_modify vel yes
read_data beads.data
neighbor {DIAMETER / 4} bin
neigh_modify delay 0
pair_style gran/hooke/history 3e5 NULL 8000 NULL 0.5 1
pair_coeff * *
timestep 2e-5
fix motion all nve/sphere
fix weight all gravity 9.81 vector 0 -1 0
fix x all wall/gran hooke/history 3e5 NULL 8000 NULL 0.5 1 xplane {-HALF_WIDTH} {HALF_WIDTH}
fix y all wall/gran hooke/history 3e5 NULL 8000 NULL 0.5 1 yplane 0 NULL
fix z all wall/gran hooke/history 3e5 NULL 8000 NULL 0.5 1 zplane {-HALF_WIDTH} {HALF_WIDTH}
compute height all reduce ave y
thermo_style custom step c_height
run 100000
print $(c_height)
"""


def lattice(count: int, width: int, spacing: float, jitter: float) -> Vectors:
    """In layers from y = 0 up, about the Y axis."""
    index = np.arange(count)
    middle = (width - 1) / 2
    cells = [index % width - middle, index // width**2 + 0.5, index // width % width - middle]
    shaken = np.random.default_rng(1).uniform(-jitter, jitter, (count, 3))
    positions: Vectors = np.stack(cells, axis=1) * spacing + shaken
    return positions


def settle(program: str, start: Vectors) -> float:
    """Returns the mean height, as does the next."""
    with TemporaryDirectory() as folder:
        np.save(Path(folder, "beads.npy"), start)
        Path(folder, "beads.toml").write_text(SCENE)
        options = f"--threads 1 --stats stats.csv --every {STEPS}".split()
        subprocess.check_output([program, "run", "beads.toml", *options], cwd=folder)
        last = np.genfromtxt(Path(folder, "stats.csv"), delimiter=",", names=True)[-1]
    if last["worst_overlap"] > 0.03:
        sys.exit("wrong answer: the beads overlap")
    return float(last["center_y"])


def settle_in_lammps(start: Vectors) -> float:
    box = f"-0.11 0.11 xlo xhi\n-0.01 {start.max() + 0.1} ylo yhi\n-0.11 0.11 zlo zhi"
    rows = (f"{i} 1 {DIAMETER} {DENSITY} {x} {y} {z}\n" for i, (x, y, z) in enumerate(start, 1))
    with TemporaryDirectory() as folder:
        data = f"beads\n\n{len(start)} atoms\n1 atom types\n{box}\n\nAtoms\n\n{''.join(rows)}"
        Path(folder, "beads.data").write_text(data)
        command = ["lmp", "-log", "none"]
        output = subprocess.check_output(command, input=LAMMPS_INPUT, cwd=folder, text=True)
    return float(output.splitlines()[-2])


def time_beads(program: str, only_checks: bool) -> Times:
    """The two beds must be about as deep."""
    start = lattice(BEADS, 7, 1.4 * DIAMETER, 0.19 * DIAMETER)
    times: dict[str, list[float]] = {"fieldstep": [], "LAMMPS": []}
    for _ in range(1 if only_checks else ROUNDS):
        heights = []
        for own, run in zip(times.values(), (partial(settle, program), settle_in_lammps)):
            began = perf_counter()
            heights.append(run(start))
            own.append((perf_counter() - began) * 1e9 / (BEADS * STEPS))
        if abs(heights[0] / heights[1] - 1) > 0.05:
            sys.exit(f"wrong answer: beds of mean heights {heights}")
    return {} if only_checks else times


def drifting(radius: float, has_floor: bool) -> Stepping:
    world = fs.World(gravity=(0, 0, 0), threads=1)
    velocities = np.random.default_rng(2).uniform(-0.25, 0.25, (UNTOUCHED, 3))
    world.add_bodies(lattice(UNTOUCHED, 47, 20, 1), velocities, radius=radius)
    if has_floor:
        world.add_rigid_body([fs.Collider(fs.Plane())], type="static")
    return repeated(world.step)


def untouched() -> dict[str, Stepping]:
    return {
        "balls": drifting(0.1, has_floor=False),
        "balls over a floor": drifting(0.1, has_floor=True),
        "free particles": drifting(0, has_floor=False),
    }
