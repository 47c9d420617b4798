"""Writes the stars of examples/scenes/galaxies.toml into the working folder."""

import numpy as np

STARS = 4000
DISC_MASS = 0.1  # The core's is 1.
CORE_SOFTENING = 1.0
# The place and the velocity of each core, and the tilt of its disc in radians.
GALAXIES = {
    "galaxy_a.npy": ((-14, 0, -5), (0.16, 0, 0), 0.2),
    "galaxy_b.npy": ((14, 0, 5), (-0.16, 0, 0), -0.9),
}

random = np.random.default_rng(1)
for name, (place, velocity, tilt) in GALAXIES.items():
    radii = np.sort(0.3 + 5 * random.beta(1.6, 1.8, STARS))
    angles = random.uniform(0, 2 * np.pi, STARS)
    outward = np.stack([np.cos(angles), np.zeros(STARS), np.sin(angles)], axis=1)
    pull = radii / (radii**2 + CORE_SOFTENING**2) ** 1.5
    pull += np.linspace(0, DISC_MASS, STARS) / radii**2
    positions = outward * radii[:, None] + random.normal(0, 0.05, (STARS, 3))
    velocities = np.cross(outward, [0, 1, 0]) * np.sqrt(pull * radii)[:, None]
    velocities += random.normal(0, 0.015, (STARS, 3))
    turn = np.array([[1, 0, 0], [0, np.cos(tilt), np.sin(tilt)], [0, -np.sin(tilt), np.cos(tilt)]])
    rows = np.hstack([positions @ turn + place, velocities @ turn + velocity])
    np.save(name, rows.astype(np.float32))
