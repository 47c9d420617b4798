"""Puts the tables that the benchmarks printed into PERF.md, with its verdicts and plots."""

import argparse
import sys
from pathlib import Path

from tables import blocks_of, printed_blocks, with_blocks
from verdicts import losses_table, targets_table

# These describe a run. Figures of runs that differ in them do not share a page.
SETTINGS = ("Machine", "Python")
DERIVED = {"Targets": targets_table, "Losses": losses_table}


def updated(page: str, output: str) -> str:
    blocks, printed = blocks_of(page), printed_blocks(output)
    if unknown := printed.keys() - blocks.keys():
        sys.exit(f"The page has no place for: {', '.join(sorted(unknown))}")
    kept = blocks.keys() - printed.keys() - DERIVED.keys()
    for title in SETTINGS:
        if kept and printed.get(title, blocks[title]) != blocks[title]:
            sys.exit(f"The {title} table differs from the page's, so every table must be measured")
    blocks.update(printed)
    blocks.update({title: derive(blocks) for title, derive in DERIVED.items()})
    return with_blocks(page, blocks)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="what the benchmarks printed")
    parser.add_argument("page", type=Path, help="PERF.md, whose plots go in docs/ beside it")
    options = parser.parse_args()
    from plots import plot_ratios, plot_throughput  # Only this needs matplotlib.

    page = updated(options.page.read_text(), options.output.read_text())
    plot_throughput(blocks_of(page), options.page.parent / "docs/throughput.svg")
    plot_ratios(blocks_of(page), options.page.parent / "docs/ratios.svg")
    options.page.write_text(page)


if __name__ == "__main__":
    main()
