"""The swirl in numpy, in place: a step allocates no array."""

import numpy as np

from contest import Stepping, repeated
from swirl import DRAG, DT, GRAVITY_Y, MIN_DISTANCE, STRENGTH, Vectors


def in_place(positions: Vectors, velocities: Vectors) -> Stepping:
    change = np.empty_like(positions)
    distance, scale, term = np.empty((3, len(positions)))
    x, _, z = positions.T
    change_x, change_y, change_z = change.T
    smallest = STRENGTH * np.finfo(np.float64).tiny

    def step() -> None:
        np.add(np.square(z, out=distance), np.square(x, out=term), out=distance)
        np.sqrt(distance, out=distance)
        np.multiply(np.maximum(distance, MIN_DISTANCE, out=scale), distance, out=scale)
        # On the axis any finite scale gives 0, and this is quicker than a mask.
        np.divide(STRENGTH, np.maximum(scale, smallest, out=scale), out=scale)

        np.multiply(velocities, -DRAG, out=change)
        np.add(change_x, np.multiply(z, scale, out=term), out=change_x)
        np.add(change_y, GRAVITY_Y, out=change_y)
        np.subtract(change_z, np.multiply(x, scale, out=term), out=change_z)
        np.add(velocities, np.multiply(change, DT, out=change), out=velocities)
        np.add(positions, np.multiply(velocities, DT, out=change), out=positions)

    return repeated(step)
