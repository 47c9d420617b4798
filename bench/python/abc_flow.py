"""Inertial particles in an Arnold-Beltrami-Childress flow: a formula, beside numba."""

import math
import sys

import numpy as np
from numba import njit

import fieldstep as fs
from contest import Stepping, repeated
from swirl import Vectors

A, B, C = math.sqrt(3), math.sqrt(2), 1.0
GRIP = 2.0  # 1/s
DT = 0.01
CHECKED_STEPS = 20


def step(p: Vectors, v: Vectors) -> None:
    for i in range(p.shape[0]):
        x, y, z = p[i, 0], p[i, 1], p[i, 2]
        v[i, 0] += (A * math.sin(z) + C * math.cos(y) - v[i, 0]) * GRIP * DT
        v[i, 1] += (B * math.sin(x) + A * math.cos(z) - v[i, 1]) * GRIP * DT
        v[i, 2] += (C * math.sin(y) + B * math.cos(x) - v[i, 2]) * GRIP * DT
        for axis in range(3):
            p[i, axis] += v[i, axis] * DT


def set_up_and_check(count: int) -> dict[str, Stepping]:
    start = np.random.default_rng(1).uniform(0, 2 * math.pi, (count, 3))
    world = fs.World(dt=DT, substeps=1, gravity=(0, 0, 0), threads=1)
    flow = ["a*sin(z) + c*cos(y)", "b*sin(x) + a*cos(z)", "c*sin(y) + b*cos(x)"]
    wind = fs.FormulaField(flow, {"a": A, "b": B, "c": C}, acts_as="wind", coefficient=GRIP)
    world.fields.add(wind, "acceleration")
    world.add_bodies(start)
    world.advance(CHECKED_STEPS)

    steppings = {"Python": repeated(world.step)}
    for name, fastmath in (("numba", False), ("numba, fastmath", True)):
        positions = start.copy()
        steppings[name] = repeated(njit(step, fastmath=fastmath), positions, np.zeros_like(start))
        steppings[name](CHECKED_STEPS)
        if not np.allclose(positions, world.positions, rtol=0, atol=1e-12):
            sys.exit(f"wrong answer: abc-flow/{count:,}/{name}")
    return steppings
