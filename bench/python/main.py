"""Times the swirl in borrowed arrays, formulas, pair forces, balls and loading, beside peers."""

import argparse
import platform
import re
import shutil
import sys
from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import balls
import fieldstep_swirl
import file_costs
import loading
import long_calls
import melt
import numpy_swirl
from contest import Stepping, Times, print_markdown, print_tables, time_in_rotation
from swirl import Vectors, start_positions

SIZES = (4_000, 100_000, 1_000_000, 10_000_000)
OURS = ("C", "Python")
THREADS = ("Python", "Python, 2 threads")
CHECKED_STEPS = 64
CHECKED_BODY_STEPS = CHECKED_STEPS * 1_000_000  # Beyond this, fewer steps are checked.

# Sets a contender up to step these positions and velocities in place.
Contender = Callable[[Vectors, Vectors], Stepping]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("c_loop", help="the shared object that is built from c_loop.c")
    parser.add_argument("--program", help="the fieldstep program, which loads the tables")
    parser.add_argument("--check-only", action="store_true", help="compare answers; time nothing")
    parser.add_argument(
        "--benchmark_filter", default="", help="picks among borrowed/ROW/CONTENDER/, loading/ROW/"
    )
    parser.add_argument("--benchmark_list_tests", action="store_true", help="only list those")
    options, others = parser.parse_known_args()
    # Google Benchmark's other flags are meant for fieldstep_bench.
    if unknown := [flag for flag in others if not flag.startswith(("--benchmark_", "--v="))]:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    return options


def is_picked(name: str, pattern: str) -> bool:
    """As in Google Benchmark, a leading minus turns the filter round."""
    if pattern.startswith("-"):
        return not re.search(pattern[1:], name)
    return pattern == "all" or bool(re.search(pattern, name))


def is_installed(package: str) -> bool:
    if find_spec(package) is None:
        print(f"Skipping {package}: {sys.executable} does not have it.", file=sys.stderr)
        return False
    return True


def installed_contenders(c_loop: str) -> dict[str, Contender]:
    contenders: dict[str, Contender] = {
        "C": partial(fieldstep_swirl.from_c, c_loop),
        "Python": fieldstep_swirl.from_python,
        "numpy": numpy_swirl.in_place,
    }
    if is_installed("numba"):
        import numba_swirl

        contenders["numba"] = numba_swirl.default
        contenders["numba, unchecked"] = numba_swirl.unchecked
        contenders["numba, vectorised"] = numba_swirl.vectorised
    if is_installed("warp"):
        import warp_swirl

        contenders["Warp"] = warp_swirl.default
        contenders["Warp, tuned"] = warp_swirl.tuned
    return contenders


def set_up_and_check(contenders: Mapping[str, Contender], count: int) -> dict[str, Stepping]:
    """Gives all of them the same two arrays. Each must end at exactly numpy's state."""
    start = start_positions(count)
    positions, velocities = np.empty_like(start), np.empty_like(start)

    def run_from_start(stepping: Stepping) -> None:
        positions[:], velocities[:] = start, 0
        stepping(min(CHECKED_STEPS, CHECKED_BODY_STEPS // count))

    run_from_start(numpy_swirl.in_place(positions, velocities))
    expected = positions.copy(), velocities.copy()
    steppings = {name: set_up(positions, velocities) for name, set_up in contenders.items()}
    for name, stepping in steppings.items():
        run_from_start(stepping)
        if not all(map(np.array_equal, (positions, velocities), expected)):
            sys.exit(f"wrong answer: borrowed/{count:,}/{name}")
    return steppings


def run_borrowed(options: argparse.Namespace) -> dict[str, Times]:
    contenders = installed_contenders(options.c_loop)
    rows: dict[str, Times] = {}
    for count in SIZES:
        row = f"{count:,}"
        picked = {
            name: contender
            for name, contender in contenders.items()
            if is_picked(f"borrowed/{row}/{name}/", options.benchmark_filter)
        }
        if options.benchmark_list_tests:
            sys.stdout.writelines(f"borrowed/{row}/{name}/\n" for name in picked)
        elif picked:
            print(f"borrowed/{row}", file=sys.stderr)
            steppings = set_up_and_check(picked, count)
            rows[row] = {} if options.check_only else time_in_rotation(steppings, count)
    return rows


def run_loading(options: argparse.Namespace) -> dict[str, Times]:
    rows: dict[str, Times] = {}
    for row, table in loading.TABLES.items():
        if not options.program or not is_picked(f"loading/{row}/", options.benchmark_filter):
            continue
        if options.benchmark_list_tests:
            print(f"loading/{row}/")
            continue
        print(f"loading/{row}", file=sys.stderr)
        with loading.set_up_and_check(options.program, table) as loaders:
            rows[row] = {} if options.check_only else time_in_rotation(loaders, table.rows)
    return rows


def run_once(
    options: argparse.Namespace, name: str, measure: Callable[[], Times]
) -> dict[str, Times]:
    """For a table of one row, whose `name` is TABLE/ROW/."""
    if not is_picked(name, options.benchmark_filter):
        return {}
    print(name, file=sys.stdout if options.benchmark_list_tests else sys.stderr)
    return {} if options.benchmark_list_tests else {name.split("/")[1]: measure()}


def run_file_costs(options: argparse.Namespace) -> dict[str, Times]:
    def measure(row: str) -> Times:
        with file_costs.set_up(options.program, row) as runs:
            return {} if options.check_only else time_in_rotation(runs, file_costs.ROWS[row][1])

    rows: dict[str, Times] = {}
    for row in file_costs.ROWS if options.program else ():
        rows |= run_once(options, f"files/{row}/", partial(measure, row))
    return rows


def run_long_calls(options: argparse.Namespace) -> dict[str, Times]:
    def measure() -> Times:
        steppings = long_calls.set_up_and_check()
        body_steps = long_calls.BODIES * long_calls.STEPS
        return {} if options.check_only else time_in_rotation(steppings, body_steps)

    name = f"long-calls/{long_calls.BODIES:,}/"
    if not is_picked(name, options.benchmark_filter) or not is_installed("numba"):
        return {}
    return run_once(options, name, measure)


def run_abc_flow(options: argparse.Namespace) -> dict[str, Times]:
    def measure(count: int) -> Times:
        from abc_flow import set_up_and_check

        steppings = set_up_and_check(count)
        return {} if options.check_only else time_in_rotation(steppings, count)

    rows: dict[str, Times] = {}
    for count in (1_000, 100_000, 1_000_000):
        name = f"abc-flow/{count:,}/"
        if is_picked(name, options.benchmark_filter) and is_installed("numba"):
            rows |= run_once(options, name, partial(measure, count))
    return rows


def has_lammps() -> bool:
    if shutil.which("lmp") is None:
        print("Skipping LAMMPS: lmp is not on the path.", file=sys.stderr)
        return False
    return True


def run_melt(options: argparse.Namespace) -> dict[str, Times]:
    rows: dict[str, Times] = {}
    for cells in (10, 20, 40):
        name = f"melt/{4 * cells**3:,}/"
        if is_picked(name, options.benchmark_filter) and has_lammps():
            rows |= run_once(options, name, partial(melt.time_melt, cells, options.check_only))
    return rows


def run_stars(options: argparse.Namespace) -> dict[str, Times]:
    def measure(count: int) -> Times:
        from stars import set_up_and_check

        steppings = set_up_and_check(count)
        return {} if options.check_only else time_in_rotation(steppings, count)

    rows: dict[str, Times] = {}
    for count in (512, 4_096, 10_000, 50_000):
        name = f"stars/{count:,}/"
        if is_picked(name, options.benchmark_filter) and is_installed("rebound"):
            rows |= run_once(options, name, partial(measure, count))
    return rows


def run_beads(options: argparse.Namespace) -> dict[str, Times]:
    if not options.program or not has_lammps():
        return {}
    program = str(Path(options.program).resolve())
    name = f"beads/{balls.BEADS:,}/"
    return run_once(options, name, partial(balls.time_beads, program, options.check_only))


def run_untouched(options: argparse.Namespace) -> dict[str, Times]:
    def measure() -> Times:
        steppings = balls.untouched()
        return {} if options.check_only else time_in_rotation(steppings, balls.UNTOUCHED)

    return run_once(options, f"untouched/{balls.UNTOUCHED:,}/", measure)


def print_versions() -> None:
    print("## Python\n")
    names = [name for name in ("numpy", "numba", "warp", "rebound") if find_spec(name)]
    versions = [str(import_module(name).__version__) for name in names]
    print_markdown(["Python", *names], [[platform.python_version(), *versions]])


def main() -> None:
    options = parse_options()
    tables = [
        ("Borrowed arrays", run_borrowed(options), OURS),
        ("Advance beside numba", run_long_calls(options), ("Python",)),
        ("ABC flow", run_abc_flow(options), ("Python",)),
        ("Melt", run_melt(options), THREADS),
        ("Stars", run_stars(options), THREADS),
        ("Loading tables", run_loading(options), ("CSV",)),
        ("Sweeps and series", run_file_costs(options), ("many",)),
        ("Beads", run_beads(options), ("fieldstep",)),
        ("Untouched balls", run_untouched(options), ()),
    ]
    if options.benchmark_list_tests:
        return
    if not any(rows for _, rows, _ in tables):
        sys.exit(f"No contender matches {options.benchmark_filter}")
    if options.check_only:
        return
    print_versions()
    for title, rows, ours in tables:
        if rows:
            print_tables(title, rows, ours)


if __name__ == "__main__":
    main()
