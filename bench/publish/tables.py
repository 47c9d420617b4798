"""Markdown tables as the benchmarks print them, and the marked blocks of a page that hold them."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Figure(NamedTuple):
    """A median, and its quartiles."""

    median: float
    lower: float
    upper: float


class Cell(NamedTuple):
    row: str
    column: str
    text: str
    figure: Figure


def markdown(heading: Sequence[str], rows: Iterable[Sequence[str]], rule: str) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (heading, *rows)]
    return "\n".join([lines[0], rule, *lines[1:]]) + "\n"


def cells_of(block: str, corner: str) -> list[Cell]:
    """The figures in the block's tables whose first heading starts with `corner`."""
    cells = []
    for table in block.split("\n\n"):
        lines = [line.split("|")[1:-1] for line in table.strip().splitlines()]
        if not lines or not lines[0] or not lines[0][0].strip().startswith(corner):
            continue
        for row, *texts in lines[2:]:
            for column, text in zip(lines[0][1:], map(str.strip, texts)):
                if found := re.fullmatch(r"([\d.]+)(?: \(([\d.]+)-([\d.]+)\))?", text):
                    figure = Figure(*(float(number or found[1]) for number in found.groups()))
                    cells.append(Cell(row.strip(), column.strip(), text, figure))
    return cells


def ratios_of(block: str) -> list[Cell]:
    return cells_of(block, "times as fast")


def printed_blocks(output: str) -> dict[str, str]:
    """By title."""
    parts = re.split(r"^## (.+)\n", output, flags=re.M)
    return {title: body.strip() + "\n" for title, body in zip(parts[1::2], parts[2::2])}


BLOCK = re.compile(r"^<!-- ([^\n]+) -->\n(.*?)^<!-- end -->$", re.M | re.S)


def blocks_of(page: str) -> dict[str, str]:
    return {title: body.strip() + "\n" for title, body in BLOCK.findall(page)}


def with_blocks(page: str, blocks: dict[str, str]) -> str:
    return BLOCK.sub(lambda old: f"<!-- {old[1]} -->\n{blocks[old[1]]}\n<!-- end -->", page)
