"""Swirls leaves in a world, and then the same leaves in an array of our own."""

import fieldstep as fs
import numpy as np

rng = np.random.default_rng(1)
start = rng.uniform(-10, 10, (10_000, 3))

world = fs.World(dt=1 / 60, gravity=(0, -9.81, 0))
world.fields.add(fs.DragField(0.2), "acceleration")
world.fields.add(fs.VortexField(axis=(0, 1, 0), strength=6), "force")
world.add_bodies(start, mass=0.5)
stepper = world.to_stepper()  # The same fields and clock, with no bodies.

positions = world.positions  # An (n, 3) view of the world's own memory.
world.advance(120)
print(f"after {world.time:g} s the leaves have fallen {np.mean(start - positions, 0)[1]:.2f} m")

leaves = np.zeros(len(start), [("position", "f8", 3), ("velocity", "f8", 3), ("colour", "u4")])
leaves["position"] = start
stepper.advance(fs.HostBodies(leaves["position"], leaves["velocity"], mass=0.5), 120)
print("the same bits in our own array:", leaves["position"].tobytes() == positions.tobytes())
