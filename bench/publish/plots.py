"""The plots of PERF.md, drawn from its tables."""

from collections.abc import Mapping
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from tables import cells_of
from verdicts import TARGETS, measured

OURS, PEER, FLOOR, SHORT = "#1565c0", "#757575", "#2e7d32", "#c62828"
LINES = {
    "advance": (OURS, "-", "s"),
    "step": (OURS, "-", "o"),
    "blocked loop": (PEER, "-", "s"),
    "per-axis loop": (PEER, "-", "^"),
    "stride-3 loop": (PEER, "-", "o"),
    "memory floor": (FLOOR, "--", ""),
    "divider floor": (FLOOR, ":", ""),
}


def save(figure: Figure, path: Path) -> None:
    # The same tables then give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "fieldstep"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def plot_throughput(blocks: Mapping[str, str], path: Path) -> None:
    figure = Figure(figsize=(8, 4.5), layout="constrained")
    axes = figure.subplots()
    times = cells_of(blocks["Swirl"], "ns each")
    for name, (colour, style, marker) in LINES.items():
        own = [cell for cell in times if cell.column == name]
        sizes = [int(cell.row.replace(",", "")) for cell in own]
        rates = [1000 / cell.figure.median for cell in own]
        axes.plot(sizes, rates, style, color=colour, marker=marker, label=name)
    axes.set(xscale="log", xlabel="bodies", ylabel="million body-steps per second", ylim=0)
    axes.set_title("The swirl on one core")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    save(figure, path)


def plot_ratios(blocks: Mapping[str, str], path: Path) -> None:
    figure = Figure(figsize=(8, 8), layout="constrained")
    axes = figure.subplots()
    for place, target in enumerate(TARGETS):
        axes.plot(target.ratio, place, "|", color="black", markersize=14)
        for cell in measured(target, blocks):
            median, lower, upper = cell.figure
            colour = OURS if median >= target.ratio else SHORT
            axes.plot([lower, upper], [place, place], color=colour)
            axes.plot(median, place, "o", color=colour, markersize=4)
    axes.axvline(1, color=PEER, linewidth=0.8)
    axes.set(xscale="log", xlabel="times as fast: median and quartiles; | marks the target")
    ticks = [0.5, 1, 2, 5, 10, 20, 50]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set_yticks(range(len(TARGETS)), [target.name for target in TARGETS])
    axes.invert_yaxis()
    axes.grid(axis="y", color="#eeeeee")
    save(figure, path)
