"""The swirl of peers/swirl_loops.h: bodies of mass 1 under gravity, drag and a vortex about Y."""

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float64]  # (n, 3)

DT = 1 / 60
GRAVITY_Y = -9.81
DRAG = 0.2
STRENGTH = 6.0
MIN_DISTANCE = 0.01


def start_positions(count: int) -> Vectors:
    positions = np.random.default_rng(1).uniform(-50, 50, (count, 3))
    # The check then covers the vortex's axis and its core.
    positions[:2] = (0, 1, 0), (MIN_DISTANCE / 2, 1, 0)
    return positions
