"""What several test files share."""

import json
import os
import subprocess
from pathlib import Path

import fieldstep as fs
import numpy as np

ROOT = Path(__file__).parents[2]
SCENES = ROOT / "examples/scenes"


def program_hash(scene, steps):
    """What the C++ program reaches."""
    program = os.environ.get("FIELDSTEP_PROGRAM", ROOT / "build/release/bin/fieldstep")
    command = [program, "run", scene, "--steps", str(steps), "--json"]
    return int(json.loads(subprocess.check_output(command))["hash"], 16)


def cloud(count, seed=1):
    return np.random.default_rng(seed).uniform(-10, 10, (count, 3))


def with_swirl(simulation):
    simulation.fields.add(fs.DragField(0.2), "acceleration")
    simulation.fields.add(fs.VortexField(strength=6), "force")
    return simulation


def swirl(count=100, seed=1, **settings):
    world = with_swirl(fs.World(**settings))
    world.add_bodies(cloud(count, seed), mass=0.5)
    return world


def same_bits(first, second):
    return first.shape == second.shape and first.tobytes() == second.tobytes()
