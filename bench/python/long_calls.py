"""The swirl in calls of many steps, beside numba at its best: with one array per axis."""

import sys

import numpy as np

import fieldstep_swirl
from contest import Stepping, repeated
from swirl import start_positions

BODIES = 1_000_000
STEPS = 64


def set_up_and_check() -> dict[str, Stepping]:
    from numba_swirl import per_axis_steps

    positions = start_positions(BODIES)
    velocities = np.zeros_like(positions)
    axes = [np.array(axis) for axis in (*positions.T, *velocities.T)]
    steppings = {
        "Python": fieldstep_swirl.advancing(positions, velocities, STEPS),
        "numba, per axis": repeated(per_axis_steps, *axes, STEPS),
    }
    for stepping in steppings.values():
        stepping(1)
    if not np.array_equal(np.hstack([positions, velocities]), np.column_stack(axes)):
        sys.exit("wrong answer: long-calls")
    return steppings
