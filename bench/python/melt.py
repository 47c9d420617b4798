"""LAMMPS's own benchmark: a Lennard-Jones crystal that melts."""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

import fieldstep as fs
from contest import Times
from swirl import Vectors

DENSITY = 0.8442
TEMPERATURE = 1.44
DT = 0.005
STEPS = 200
ROUNDS = 7

# The first is as in LAMMPS's bench/in.lj, which may miss a pair. The second never does.
NEIGHBOUR_RULES = {"LAMMPS": "every 20 check no", "LAMMPS, checked": "every 1 check yes"}
LAMMPS_INPUT = f"""
units lj
atom_style atomic
read_data melt.data
mass 1 1
pair_style lj/cut 2.5
pair_coeff 1 1 1 1
neighbor 0.3 bin
neigh_modify delay 0 RULE
timestep {DT}
fix motion all nve
run {STEPS}
print "end $(etotal) $(press)"
"""


def crystal(cells: int) -> tuple[Vectors, Vectors, float]:
    """Positions on a face-centred cubic lattice, velocities, and the side of the box."""
    spacing = (4 / DENSITY) ** (1 / 3)
    corners = np.indices((cells,) * 3).reshape(3, -1).T[:, ::-1]
    basis = np.array([[0, 0, 0], [1, 1, 0], [1, 0, 1], [0, 1, 1]]) / 2
    positions = (corners[:, None] + basis).reshape(-1, 3) * spacing
    velocities = np.random.default_rng(1).uniform(-1, 1, positions.shape)
    velocities -= velocities.mean(axis=0)
    velocities *= np.sqrt(TEMPERATURE * (positions.size - 3) / np.sum(velocities**2))
    return positions, velocities, cells * spacing


def melt(cells: int, threads: int) -> tuple[float, Vectors]:
    """Returns the seconds, and the energy of an atom with the pressure, as does the next."""
    positions, velocities, side = crystal(cells)
    box = fs.PeriodicBox((0, 0, 0), (side, side, side))
    world = fs.World(
        dt=DT, substeps=1, gravity=(0, 0, 0), integrator="leapfrog", periodic=box, threads=threads
    )
    world.add_bodies(positions, velocities)
    world.pair_forces.add("lennard_jones")
    began = perf_counter()
    world.advance(STEPS)
    seconds = perf_counter() - began
    energy, virial = world.pair_forces.totals()
    agitation = np.sum(world.velocities**2)
    ends = (energy + agitation / 2) / len(positions), (agitation + virial) / (3 * side**3)
    return seconds, np.array(ends)


def melt_in_lammps(cells: int, rule: str) -> tuple[float, Vectors]:
    positions, velocities, side = crystal(cells)
    lines = ["melt\n", f"{len(positions)} atoms", "1 atom types"]
    lines += [f"0 {side!r} {axis}lo {axis}hi" for axis in "xyz"]
    for title, kind, vectors in (("Atoms", "1 ", positions), ("Velocities", "", velocities)):
        lines.append(f"\n{title}\n")
        lines += [f"{i} {kind}{x} {y} {z}" for i, (x, y, z) in enumerate(vectors.tolist(), 1)]
    with TemporaryDirectory() as folder:
        Path(folder, "melt.data").write_text("\n".join(lines) + "\n")
        command = ["lmp", "-log", "none", "-sf", "opt"]
        script = LAMMPS_INPUT.replace("RULE", rule)
        output = subprocess.check_output(command, input=script, cwd=folder, text=True)
    seconds = re.findall(r"Loop time of (\S+)", output)[0]
    return float(seconds), np.array(re.findall(r"^end (\S+) (\S+)", output, re.M)[0], float)


def time_melt(cells: int, only_checks: bool) -> Times:
    """All must end at the same energy and pressure, but for the errors of their integrators."""
    times: dict[str, list[float]] = {}
    for _ in range(1 if only_checks else ROUNDS):
        runs = {"Python": melt(cells, 1), "Python, 2 threads": melt(cells, 2)}
        runs |= {name: melt_in_lammps(cells, rule) for name, rule in NEIGHBOUR_RULES.items()}
        for name, (seconds, ends) in runs.items():
            if not np.allclose(ends, runs["Python"][1], rtol=0, atol=(2e-3, 0.05)):
                sys.exit(f"wrong answer: melts that end at {runs}")
            times.setdefault(name, []).append(seconds * 1e9 / (4 * cells**3 * STEPS))
    return {} if only_checks else times
