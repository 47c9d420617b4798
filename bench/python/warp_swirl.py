"""The swirl as a binary64 Warp kernel, on the CPU and over numpy's own memory."""

import warp as wp

from contest import Stepping, repeated
from swirl import DRAG, DT, GRAVITY_Y, MIN_DISTANCE, STRENGTH, Vectors

wp.config.log_level = wp.LOG_WARNING

WarpVectors = wp.array(dtype=wp.vec3d)

# Without fused multiply-add, the bits are those of the other contenders.
SAME_BITS = {"fuse_fp": False}
TUNING = {
    "optimization_level": 3,
    "cpu_compiler_flags": "-march=native -vectorize-loops -vectorize-slp",
}


def step(positions: WarpVectors, velocities: WarpVectors) -> None:
    i = wp.tid()
    p = positions[i]
    v = velocities[i]
    zero = wp.float64(0)
    d = wp.sqrt(p.z * p.z + p.x * p.x)
    scale = wp.where(
        d == zero, zero, wp.float64(STRENGTH) / (wp.max(d, wp.float64(MIN_DISTANCE)) * d)
    )
    pull = wp.vec3d(p.z * scale, wp.float64(GRAVITY_Y), -p.x * scale)
    v += (pull - wp.float64(DRAG) * v) * wp.float64(DT)
    velocities[i] = v
    positions[i] = p + v * wp.float64(DT)


def replayed(options: dict[str, object], *state: Vectors) -> Stepping:
    """A captured graph costs less to launch than wp.launch or a recorded command."""
    kernel = wp.kernel(step, module="unique", enable_backward=False, module_options=options)
    arrays = [wp.array(vectors, dtype=wp.vec3d, device="cpu", copy=False) for vectors in state]
    with wp.ScopedCapture(device="cpu") as capture:
        wp.launch(kernel, dim=len(arrays[0]), inputs=arrays, device="cpu")
    return repeated(wp.capture_launch, capture.graph)


def default(positions: Vectors, velocities: Vectors) -> Stepping:
    return replayed(SAME_BITS, positions, velocities)


def tuned(positions: Vectors, velocities: Vectors) -> Stepping:
    return replayed(SAME_BITS | TUNING, positions, velocities)
