"""The swirl as one numba loop, compiled four ways. fastmath would change its bits."""

import math

from numba import njit

from contest import Stepping, repeated
from swirl import DRAG, DT, GRAVITY_Y, MIN_DISTANCE, STRENGTH, Vectors


@njit(inline="always")
def stepped(
    x: float, y: float, z: float, vx: float, vy: float, vz: float
) -> tuple[float, float, float, float, float, float]:
    d = math.sqrt(z * z + x * x)
    m = MIN_DISTANCE if d < MIN_DISTANCE else d
    scale = 0.0 if d == 0 else STRENGTH / (m * d)
    vx += (-DRAG * vx + z * scale) * DT
    vy += (-DRAG * vy + GRAVITY_Y) * DT
    vz += (-DRAG * vz - x * scale) * DT
    return x + vx * DT, y + vy * DT, z + vz * DT, vx, vy, vz


def step(p: Vectors, v: Vectors) -> None:
    for i in range(p.shape[0]):
        x, y, z, vx, vy, vz = stepped(p[i, 0], p[i, 1], p[i, 2], v[i, 0], v[i, 1], v[i, 2])
        v[i, 0], v[i, 1], v[i, 2] = vx, vy, vz
        p[i, 0], p[i, 1], p[i, 2] = x, y, z


default_step = njit(step)
# This error model drops the test for division by zero.
unchecked_step = njit(step, error_model="numpy", inline="always")


@njit(error_model="numpy")
def vectorised_step(p: Vectors, v: Vectors) -> None:
    # An array's type does not hold its width. LLVM learns it from this test, and then vectorises.
    if p.shape[1] != 3 or v.shape[1] != 3:
        raise ValueError("the arrays must be (n, 3)")
    unchecked_step(p, v)


@njit(error_model="numpy")
def per_axis_steps(
    x: Vectors, y: Vectors, z: Vectors, vx: Vectors, vy: Vectors, vz: Vectors, steps: int
) -> None:
    for _ in range(steps):
        for i in range(len(x)):
            x[i], y[i], z[i], vx[i], vy[i], vz[i] = stepped(x[i], y[i], z[i], vx[i], vy[i], vz[i])


def default(positions: Vectors, velocities: Vectors) -> Stepping:
    return repeated(default_step, positions, velocities)


def unchecked(positions: Vectors, velocities: Vectors) -> Stepping:
    return repeated(unchecked_step, positions, velocities)


def vectorised(positions: Vectors, velocities: Vectors) -> Stepping:
    return repeated(vectorised_step, positions, velocities)
