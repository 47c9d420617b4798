"""Reads the targets that are met, and the contests that are lost, off the tables of ratios."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from tables import Cell, markdown, ratios_of

# A time within a tenth of its memory floor or divider floor cannot be bettered much.
NEAR_FLOOR = 0.9
PEERS = re.compile(
    r"loop|virtual calls|Jolt|LAMMPS|REBOUND|/ Bullet|both on|numba|numpy|Warp|all pairs|memcpy"
)


class Target(NamedTuple):
    name: str
    block: str
    rows: str  # A pattern for the whole of their names.
    column: str
    ratio: float
    floors: str = ""  # The same, for the columns of ratios to floors.


FLOORS = ".* floor"
DRAWN, MEAN = r"\d.*", "geometric mean"
TARGETS = (
    Target("Each list by advance / hand loop", "Drawn lists", DRAWN, "advance / hand loop", 0.9),
    Target("Lists by advance, mean", "Drawn lists", MEAN, "advance / hand loop", 1.1),
    Target("Each list by step / hand loop", "Drawn lists", DRAWN, "step / hand loop", 0.9),
    Target("Lists by step, mean", "Drawn lists", MEAN, "step / hand loop", 1.1),
    Target("Lambda / hand loop", "Common lists", ".*lambda.*", "advance / hand loop", 0.5),
    Target("Formula / hand loop", "Common lists", ".*formula.*", "advance / hand loop", 0.6),
    Target("ABC flow / numba", "ABC flow", ".*", "numba", 4),
    Target("Melt / LAMMPS", "Melt", "from Python, 32,000", "LAMMPS", 3),
    Target("Direct sums / REBOUND", "Stars", "from Python, 4,096", "REBOUND", 2.5),
    Target("Tree / REBOUND", "Stars", "from Python, 50,000", "REBOUND", 5),
    Target("Fields / virtual calls", "Field table", ".*, 4,000", "ours / virtual calls", 6, FLOORS),
    Target("Fields / plain loop", "Field table", ".*", "ours / plain loop", 1.2, FLOORS),
    Target("Step / stride-3 loop", "Swirl", ".*", "step / stride-3 loop", 1.2, "step / .* floor"),
    Target("Advance / better loop, 100,000", "Swirl", "100,000", "advance / better loop", 1),
    Target("Advance / better loop, 10 million", "Swirl", "10,000,000", "advance / better loop", 3),
    Target("Advance / tuned numba", "Advance beside numba", ".*", "numba, per axis", 2),
    Target("Advance, 2 threads / 1", "Swirl", "1,000,000", "advance, 2 threads / 1", 1.9),
    Target("Ensemble by step / one world", "Ensemble", "step", "ensemble / one world", 0.85),
    Target("Ensemble by advance / one world", "Ensemble", "advance", "ensemble / one world", 0.95),
    Target("Ensemble, 2 threads / 1", "Ensemble", ".*", "2 threads / 1", 1.9),
    Target("Host layouts / hand loop", "Host layouts", ".*", "borrowed / hand loop", 1),
    Target("Sparks / free particles", "Sparks", "(plane|shapes), 200,000", "sparks / free", 0.25),
    Target("1,000 volume fields / 100", "Volume fields", "radius [12] m", "1,000 / 100", 0.33),
    Target("Objects / Bullet", "Objects", ".*, 100,000", "objects / Bullet", 40),
    Target("Rollback / memcpy", "Rollback", ".*", "snapshot / memcpy", 0.7),
    Target("Orbits / plain loop", "Gravity", "orbits, 1,000,000", "step / plain loop", 1.5),
    Target("Zones / every zone", "Gravity", "zones, 100,000", "step / blocked loop", 50),
    Target("Pile / Jolt", "Pile", "20,000", "spheres / Jolt", 20),
    Target("Pile / Jolt, 2 threads", "Pile", "20,000", "both on 2 threads", 20),
    Target("Pile, 100,000 / 1,000", "Cost per body of a pile", "spheres", "100,000 / 1,000", 0.7),
    Target("Solids / Jolt", "Solids", ".*", "ours / Jolt", 2),
    Target("Solids / Jolt, 2 threads", "Solids", ".*", "both on 2 threads", 2),
    Target("Beads / LAMMPS", "Beads", ".*", "LAMMPS", 15),
    Target("Cloth / Jolt", "Cloth", "256 x 256, compliance 0.01", "ours / Jolt", 4),
    Target("Jellies / Jolt", "Jellies", "2,000", "ours / Jolt", 4),
    Target("Borrowed / Warp", "Borrowed arrays", "from C.*", "Warp", 5),
    Target("Borrowed / numba", "Borrowed arrays", "from C.*", "numba", 2.5),
    Target("Bullet host / virtual calls", "Bullet host", "swirl and turbulence.*",
           "BulletFields / virtual calls", 4),
    Target("Arcade / all pairs", "Arcade worlds", "64", "step / all pairs", 8),
    Target("Arcade, 100,000 / 1,000", "Cost per member of an arcade world", "open",
           "100,000 / 1,000", 0.7),
)

# What each says, and the target that holds its figures.
HEADLINES = (
    ("Random lists of fields by `advance`, mean", "A loop for each", "Lists by advance, mean"),
    ("Random lists of fields by `step`, mean", "A loop for each", "Lists by step, mean"),
    ("A pure C++ lambda by `advance`", "A loop with it inlined", "Lambda / hand loop"),
    ("A polynomial formula by `advance`", "A loop with it inlined", "Formula / hand loop"),
    ("The ABC flow as a formula, from Python", "numba", "ABC flow / numba"),
    ("A Lennard-Jones melt of 32,000 atoms", "LAMMPS", "Melt / LAMMPS"),
    ("4,096 stars, by direct sums", "REBOUND", "Direct sums / REBOUND"),
    ("50,000 stars, by a tree", "REBOUND", "Tree / REBOUND"),
    ("The swirl by `step`", "A loop over the same arrays", "Step / stride-3 loop"),
    ("The swirl in borrowed arrays, from C", "numba, as commonly written", "Borrowed / numba"),
    ("The swirl on RigidBody objects", "Bullet", "Objects / Bullet"),
    ("A pile of 20,000 spheres", "Jolt", "Pile / Jolt"),
    ("A pyramid of boxes, 5,000 mixed solids, and ragdolls", "Jolt", "Solids / Jolt"),
    ("A bed of 1,960 beads", "LAMMPS", "Beads / LAMMPS"),
    ("Cloth of 65,536 particles", "Jolt", "Cloth / Jolt"),
    ("2,000 jellies", "Jolt", "Jellies / Jolt"),
)
MOST_ROWS_NAMED = 3


def measured(target: Target, blocks: Mapping[str, str]) -> list[Cell]:
    return [
        cell
        for cell in ratios_of(blocks[target.block])
        if cell.column == target.column and re.fullmatch(target.rows, cell.row)
    ]


def verdict(target: Target, blocks: Mapping[str, str]) -> str:
    cells = measured(target, blocks)
    at_floor = {
        cell.row
        for cell in ratios_of(blocks[target.block])
        if re.fullmatch(target.floors, cell.column) and cell.figure.median >= NEAR_FLOOR
    }
    below = [cell.row for cell in cells if cell.figure.median < target.ratio]
    short = [row for row in below if row not in at_floor]
    if not cells:
        return "not measured"
    if not short:
        return "met, or at a floor" if below else "met"
    if len(short) == len(cells):
        return "**short**"
    if len(short) > MOST_ROWS_NAMED:
        return f"**short** for {len(short)} of {len(cells)}"
    return f"**short** for {'; '.join(short)}"


def span(target: Target, blocks: Mapping[str, str]) -> str:
    """One figure with its quartiles, or the least and the greatest of several."""
    cells = sorted(measured(target, blocks), key=lambda cell: cell.figure.median)
    if len(cells) > 1:
        return f"{cells[0].text.split()[0]} to {cells[-1].text.split()[0]}"
    return "".join(cell.text for cell in cells)


def headline_table(blocks: Mapping[str, str]) -> str:
    targets = {target.name: target for target in TARGETS}
    rows = [[work, peer, span(targets[name], blocks)] for work, peer, name in HEADLINES]
    return markdown(["Work", "Against", "Times as fast"], rows, "|---|---|--:|")


def targets_table(blocks: Mapping[str, str]) -> str:
    rows = [[t.name, f"{t.ratio:g}", span(t, blocks), verdict(t, blocks)] for t in TARGETS]
    return markdown(["Ratio", "Target", "Measured", ""], rows, "|---|--:|--:|---|")


def losses_table(blocks: Mapping[str, str]) -> str:
    rows = []
    for title, block in sorted(blocks.items()):
        cells = [cell for cell in ratios_of(block) if cell.row != MEAN]
        for column in dict.fromkeys(cell.column for cell in cells if PEERS.search(cell.column)):
            own = [cell for cell in cells if cell.column == column]
            if lost := [cell for cell in own if cell.figure.upper < 1]:
                worst = min(lost, key=lambda cell: cell.figure.median)
                rows.append([title, column, f"{len(lost)} of {len(own)}", worst.row, worst.text])
    return markdown(["Table", "Ratio", "Rows", "Worst", ""], rows, "|---|---|--:|---|--:|")
