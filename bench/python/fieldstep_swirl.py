"""The swirl by fieldstep, from a loop in C and from one in Python."""

import ctypes

import fieldstep

from contest import Stepping, repeated
from swirl import DRAG, DT, GRAVITY_Y, STRENGTH, Vectors


def from_c(c_loop: str, positions: Vectors, velocities: Vectors) -> Stepping:
    step_swirl = ctypes.CDLL(c_loop).stepSwirl
    step_swirl.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t]
    step_swirl.restype = ctypes.c_char_p

    def run(calls: int) -> None:
        if error := step_swirl(positions.ctypes, velocities.ctypes, len(positions), calls):
            raise RuntimeError(error.decode())

    return run


def swirl_stepper() -> fieldstep.Stepper:
    stepper = fieldstep.Stepper(dt=DT, substeps=1, gravity=(0, GRAVITY_Y, 0), threads=1)
    stepper.fields.add(fieldstep.DragField(DRAG), "acceleration")
    stepper.fields.add(fieldstep.VortexField(strength=STRENGTH), "acceleration")
    return stepper


def from_python(positions: Vectors, velocities: Vectors) -> Stepping:
    return repeated(swirl_stepper().step, fieldstep.HostBodies(positions, velocities))


def advancing(positions: Vectors, velocities: Vectors, steps: int) -> Stepping:
    return repeated(swirl_stepper().advance, fieldstep.HostBodies(positions, velocities), steps)
