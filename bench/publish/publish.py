"""Puts the tables that the benchmarks printed into the manual, with verdicts and plots."""

import argparse
import sys
from pathlib import Path

from tables import blocks_of, printed_blocks, with_blocks
from verdicts import headline_table, losses_table, targets_table

# These describe a run. Figures of runs that differ in them do not share the pages.
SETTINGS = ("Machine", "Python")
DERIVED = {"Headline": headline_table, "Targets": targets_table, "Losses": losses_table}
PAGES = ("PERF.md", "docs/benchmarks.md")


def updated(pages: str, output: str) -> dict[str, str]:
    """The blocks of the pages, by title."""
    blocks, printed = blocks_of(pages), printed_blocks(output)
    if unknown := printed.keys() - blocks.keys():
        sys.exit(f"The pages have no place for: {', '.join(sorted(unknown))}")
    kept = blocks.keys() - printed.keys() - DERIVED.keys()
    for title in SETTINGS:
        if kept and printed.get(title, blocks[title]) != blocks[title]:
            sys.exit(f"The {title} table differs from the page's, so every table must be measured")
    blocks.update(printed)
    blocks.update({title: derive(blocks) for title, derive in DERIVED.items()})
    return blocks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="what the benchmarks printed")
    parser.add_argument("root", type=Path, help="the folder of PERF.md")
    options = parser.parse_args()
    from plots import plot_ratios, plot_throughput  # Only this needs matplotlib.

    pages = {options.root / name: (options.root / name).read_text() for name in PAGES}
    blocks = updated("".join(pages.values()), options.output.read_text())
    plot_throughput(blocks, options.root / "docs/throughput.svg")
    plot_ratios(blocks, options.root / "docs/ratios.svg")
    for path, page in pages.items():
        path.write_text(with_blocks(page, blocks))


if __name__ == "__main__":
    main()
