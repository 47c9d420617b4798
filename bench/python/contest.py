"""Contenders timed in turns, with the statistics and tables of contest.cpp and report.cpp."""

from collections.abc import Callable, Mapping, Sequence
from time import perf_counter

ROUNDS = 15
SECONDS_PER_TURN = 0.03

# Makes so many calls of one step each.
Stepping = Callable[[int], None]
# By contender: ns per body-step, one for each round.
Times = Mapping[str, Sequence[float]]


def repeated(step: Callable[..., object], *arguments: object) -> Stepping:
    def run(calls: int) -> None:
        for _ in range(calls):
            step(*arguments)

    return run


def take_turn(stepping: Stepping) -> float:
    """Returns the seconds per call."""
    # This takes the caches back from the contender before, and shows how many calls fill a turn.
    start = perf_counter()
    calls = 0
    while perf_counter() - start < SECONDS_PER_TURN / 4:
        stepping(1)
        calls += 1
    calls = max(1, round(calls * SECONDS_PER_TURN / (perf_counter() - start)))

    start = perf_counter()
    stepping(calls)
    return (perf_counter() - start) / calls


def time_in_rotation(contenders: Mapping[str, Stepping], bodies: int) -> Times:
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, stepping in contenders.items():
            times[name].append(take_turn(stepping) * 1e9 / bodies)
    return times


def figure(number: float) -> str:
    return f"{number:.{2 if number < 10 else 1 if number < 100 else 0}f}"


def time_cell(times: Times, name: str) -> str:
    if name not in times:
        return ""
    return figure(sorted(times[name])[len(times[name]) // 2])


def ratio_cell(times: Times, ours: str, peer: str) -> str:
    """The median over the rounds, and the quartiles."""
    if peer not in times:
        return ""
    ratios = sorted(theirs / own for theirs, own in zip(times[peer], times[ours]))
    count = len(ratios)
    lower, median, upper = (figure(ratios[i]) for i in (count // 4, count // 2, ~(count // 4)))
    return f"{median} ({lower}-{upper})"


def print_markdown(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    lines = [f"| {' | '.join(row)} |" for row in (heading, *rows)]
    lines.insert(1, "|---" + "|--:" * (len(heading) - 1) + "|")
    print(*lines, "", sep="\n")


def print_tables(title: str, rows: Mapping[str, Times], ours: Sequence[str]) -> None:
    """Each of `ours` against every other contender, and then the times."""
    names = list(dict.fromkeys(name for times in rows.values() for name in times))
    peers = [name for name in names if name not in ours]
    ratios = [
        [f"from {own}, {row}", *(ratio_cell(times, own, peer) for peer in peers)]
        for own in ours
        for row, times in rows.items()
        if own in times
    ]
    print(f"## {title}\n")
    if peers and ratios:
        print_markdown(["times as fast as", *peers], ratios)
    print_markdown(
        ["ns each", *names],
        [[row, *(time_cell(times, name) for name in names)] for row, times in rows.items()],
    )
