"""A Plummer sphere under its own gravity, beside REBOUND."""

import sys

import numpy as np
import rebound

import fieldstep as fs
from contest import Stepping, repeated
from swirl import Vectors

SOFTENING = 0.01
DT = 0.005
MOST_DIRECT = 5000
FARTHEST = 30  # Scale radii, so that all stay in the box of REBOUND's tree.


def plummer(count: int) -> tuple[Vectors, Vectors]:
    """Of mass and scale radius 1, with the dispersion of velocities that balances it."""
    random = np.random.default_rng(1)
    within = random.uniform(0, (1 + FARTHEST**-2) ** -1.5, (count, 1))
    radii = (within ** (-2 / 3) - 1) ** -0.5
    directions = random.normal(size=(count, 3))
    positions = radii * directions / np.linalg.norm(directions, axis=1, keepdims=True)
    return positions, random.normal(size=(count, 3)) * (36 * (1 + radii**2)) ** -0.25


def world_of(positions: Vectors, velocities: Vectors, threads: int) -> fs.World:
    world = fs.World(dt=DT, substeps=1, gravity=(0, 0, 0), integrator="leapfrog", threads=threads)
    world.add_bodies(positions, velocities, mass=1 / len(positions))
    world.pair_forces.add("gravity", constant=1, softening=SOFTENING)
    return world


def simulation_of(positions: Vectors, velocities: Vectors) -> rebound.Simulation:
    simulation = rebound.Simulation()
    simulation.integrator = "leapfrog"
    simulation.softening, simulation.dt = SOFTENING, DT
    if len(positions) > MOST_DIRECT:
        simulation.root_size = 4 * FARTHEST
        simulation.gravity, simulation.boundary = "tree", "open"
        simulation.opening_angle2 = 0.5**2
    for (x, y, z), (vx, vy, vz) in zip(positions, velocities):
        simulation.add(m=1 / len(positions), x=x, y=y, z=z, vx=vx, vy=vy, vz=vz)
    return simulation


def force_errors(positions: Vectors) -> dict[str, float]:
    """The root mean square of the relative errors of a sample, from one step of bodies at rest."""
    still = np.zeros_like(positions)
    world, simulation = world_of(positions, still, 1), simulation_of(positions, still)
    world.step()
    simulation.steps(1)
    # Its tree may reorder its particles, so they are found by where they were.
    theirs = np.array([[*star.xyz, *star.vxyz] for star in simulation.particles])
    ends = {"Python": np.hstack([world.positions, world.velocities]), "REBOUND": theirs}
    errors = {}
    for name, end in ends.items():
        squares = []
        for row in end[:: len(end) // 500]:
            offsets = positions - (row[:3] - row[3:] * DT / 2)
            weights = (np.sum(offsets**2, axis=1) + SOFTENING**2) ** -1.5
            exact = weights @ offsets / len(positions)
            squares.append(np.sum((row[3:] / DT - exact) ** 2) / np.sum(exact**2))
        errors[name] = float(np.sqrt(np.mean(squares)))
    return errors


def set_up_and_check(count: int) -> dict[str, Stepping]:
    """Our forces must be right to rounding, or have no more error than REBOUND's."""
    positions, velocities = plummer(count)
    errors = force_errors(positions)
    print(f"Force errors: {errors}", file=sys.stderr)
    if errors["Python"] > max(errors["REBOUND"], 1e-10) or errors["REBOUND"] > 0.01:
        sys.exit("wrong answer: the stars' forces")
    return {
        "Python": repeated(world_of(positions, velocities, 1).step),
        "Python, 2 threads": repeated(world_of(positions, velocities, 2).step),
        "REBOUND": simulation_of(positions, velocities).steps,
    }
