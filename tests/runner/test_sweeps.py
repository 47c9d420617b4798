import csv
import io
import itertools
import json
import math
import os
import re
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT, Shell, signal_when_ready, status_of, wait_until

SCENE = """\
[world]
steps = 15

[[bodies]]
name = "dust"
count = 12
seed = 1
box = { min = [-1, 0, -1], max = [1, 1, 1] }
velocity = [1, 0, 0]
radius = 0.2

[[field]]
name = "Io's v1.2"
kind = "drag"
units = "acceleration"
coefficient = 0.5

[[collider]]
shape = "plane"

[sweep]
"""
SWEEP_LINE = SCENE.count("\n") + 1
# Of these 18 worlds, 6 are invalid and 6 overflow.
MIXED = """\
bodies.dust.seed = { from = 1, to = 3 }
world.dt = [0.01, -1, 1e200]
world.substeps = [1, 2]
"""
TINY = "[world]\nsteps = 1\n[[bodies]]\nposition = [0, 0, 0]\n[sweep]\n"

IS_SANITIZED = bool(re.search(b"__[at]san_init", Path(Shell.program).read_bytes()))
unless_sanitized = pytest.mark.skipif(IS_SANITIZED, reason="a sanitizer has its own memory")


def sweep(shell, lines, scene=SCENE):
    return shell.write("sweep.toml", scene + lines + "\n").name


def tiny_worlds(shell, count):
    return sweep(shell, f"bodies.position.x = {{ from = 1, to = {count} }}", TINY)


def table_of(shell, *arguments, **options):
    return shell.call("run", *arguments, **options).stdout


def rows_of(shell, *arguments):
    return list(csv.DictReader(io.StringIO(table_of(shell, *arguments))))


def test_each_row_is_the_single_run_of_its_world(shell):
    lines = """\
world.gravity = [[0, -9, 0], [1, -2, 0]]
"bodies[0].seed" = { from = 4, to = 5 }
field."Io's v1.2".coefficient = [0.25]
bodies.dust.velocity.z = [3]
world.integrator = ["leapfrog", "semi_implicit_euler"]
"""
    rows = rows_of(shell, sweep(shell, lines))
    worlds = list(
        itertools.product(["[0, -9, 0]", "[1, -2, 0]"], "45", ["leapfrog", "semi_implicit_euler"])
    )
    assert len({row["hash"] for row in rows}) == len(rows) == len(worlds)
    for index, (row, (gravity, seed, integrator)) in enumerate(zip(rows, worlds)):
        assert list(row.values())[:6] == [str(index), gravity, seed, "0.25", "3", integrator]
        text = SCENE.replace("seed = 1", f"seed = {seed}").replace("0.5", "0.25")
        text = text.replace("[world]", f'[world]\ngravity = {gravity}\nintegrator = "{integrator}"')
        single = shell.run(shell.write("one.toml", text.replace("[1, 0, 0]", "[1, 0, 3]")))
        assert (row["status"], row["steps"], row["bodies"]) == ("ok", "15", "12")
        assert row["hash"] == single["hash"] == shell.run("sweep.toml", "--world", index)["hash"]


def test_the_example_lands_where_the_closed_form_says(shell):
    rows = rows_of(shell, shell.scenes / "throws.toml")
    assert len(rows) == 15
    for row in rows:
        drag, speed = float(row["field.air.coefficient"]), float(row["bodies.ball.velocity.x"])
        reach = speed * (-math.expm1(-2 * drag) / drag if drag else 2)
        assert float(row["center_x"]) == pytest.approx(reach, rel=2e-3)


@pytest.mark.parametrize(
    "values, cells",
    [
        ("{ from = -1, to = 2 }", "-1 0 1 2"),
        ("{ from = 7, to = 0, step = -3 }", "7 4 1"),
        ("{ from = 3, to = 3 }", "3"),
        ("{ from = 0, to = 0.7, step = 0.1 }", "0 0.1 0.2 0.3 0.4 0.5 0.6 0.7"),
        ("{ from = 0.3, to = -0.15, step = -0.1 }", "0.3 0.2 0.1 0 -0.1"),
        ("{ from = 0, to = 1, count = 5 }", "0 0.25 0.5 0.75 1"),
        ("{ from = 9007199254740993, to = 9007199254740994 }", "9007199254740993 9007199254740994"),
    ],
)
def test_a_range_holds_the_numbers_that_one_would_type(shell, values, cells):
    ranged = table_of(shell, sweep(shell, f"bodies.position.x = {values}", TINY))
    assert [line.split(",")[1] for line in ranged.splitlines()[1:]] == cells.split()
    listed = sweep(shell, f"bodies.position.x = [{cells.replace(' ', ', ')}]", TINY)
    assert ranged == table_of(shell, listed)


def test_failed_worlds_are_rows_and_the_table_is_the_same_everywhere(shell):
    scene = sweep(shell, MIXED)
    rows = rows_of(shell, scene)
    assert [row["status"] for row in rows] == (["ok"] * 2 + ["invalid"] * 2 + ["failed"] * 2) * 3
    assert rows[2]["message"].startswith(f"sweep.toml:{SWEEP_LINE + 1}: 'dt'")
    assert "a step may take only 65536" in rows[4]["message"]
    assert all(None not in row and None not in row.values() for row in rows)

    table = table_of(shell, scene)
    hashes = set()
    for isa, threads in zip(itertools.cycle(shell.isas()), [1, 2, 3, 7, 32]):
        summary = shell.run(scene, "--isa", isa, "--threads", threads, "--out=a.csv", "--out=b.csv")
        assert (summary["worlds"], summary["failed"], summary["bodies"]) == (18, 12, 72)
        assert {(shell.folder / name).read_text() for name in ("a.csv", "b.csv")} == {table}
        hashes.add(summary["hash"])
    assert len(hashes) == 1


@unless_sanitized
def test_a_world_too_large_for_memory_is_a_row(shell):
    def limit_memory():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 29,) * 2)

    scene = sweep(shell, "bodies.count = [50_000_000, 2]")
    rows = table_of(shell, scene, "--threads", 1, preexec_fn=limit_memory).splitlines()
    assert "memory" in rows[1] and ",ok," in rows[2]


def test_settings_fix_replace_and_add_keys(shell):
    def edited(lines, scene=SCENE):
        return table_of(shell, sweep(shell, lines, scene))

    seeds, steps = "bodies.dust.seed = [1, 2]\n", "world.substeps = [1, 2]\n"
    for setting, lines, expected in [
        ("bodies.0.seed=5", seeds + steps, edited(steps, SCENE.replace("seed = 1", "seed = 5"))),
        ("sweep.bodies.dust.seed=[1, 2]", "bodies.0.seed = [9]\n" + steps, edited(seeds + steps)),
        ("sweep.world.substeps={from=1, to=2}", seeds, edited(seeds + steps)),
        ("bodies.dust.name=grit", seeds + steps, edited(seeds + steps)),
    ]:
        assert table_of(shell, sweep(shell, lines), "--set", setting, "--threads", 1) == expected

    part = rows_of(shell, sweep(shell, "world.gravity = [[1, 2, 3]]"), "--set=world.gravity.y=5")
    assert part[0]["hash"] == shell.run("sweep.toml", "--set=world.gravity=[1, 5, 3]")["hash"]


def test_text_stays_text(shell):
    names = ["=1+1", "@a", "-x", 'a,"b"', "two\nlines", "a;b", "é"]
    table = table_of(shell, sweep(shell, f"bodies.dust.name = {json.dumps(names)}"))
    assert table.count("\n") == 1 + len(names)
    cells = [(row[1], row[2]) for row in csv.reader(io.StringIO(table))][1:]
    expected = ["'=1+1", "'@a", "'-x", 'a,"b"', "two lines", "a;b", "é"]
    assert cells == [(cell, "ok") for cell in expected]


@pytest.mark.parametrize(
    "line, cause",
    [
        ("world.dt = 0.1", "must be a list"),
        ("world.dt = []", "has no values"),
        ("dt = [1]", "starts with its table"),
        ("world.substep = [1]", "'substeps'"),
        ("bodies.dusk.seed = [1]", "'dust'"),
        ("world.dt = { form = 1, to = 2 }", "'from'"),
        ("world.dt = { from = 1 }", "'to' must be a finite number"),
        ("world.dt = { from = 1, to = inf }", "'to' must be a finite number"),
        ("world.dt = { from = 0.1, to = 2 }", "needs a 'step' or a 'count'"),
        ("world.dt = { from = 1, to = 2, step = 1, count = 2 }", "not both"),
        ("world.dt = { from = 1, to = 2, count = 1 }", "2 or more"),
        ("world.dt = { from = 1, to = 2, step = 0 }", "never gets"),
        ("world.dt = { from = 2, to = 1 }", "never gets"),
        ("bodies.seed = { from = 4611686018427387905, to = 4611686018427387904 }", "never gets"),
        ("bodies.seed = { from = 0, to = 9223372036854775807 }", "the limit is"),
        ("bodies.seed = { from = 1, to = 99999 }\nworld.dt = { from = 1, to = 99999 }", "limit"),
    ],
)
def test_a_slip_in_the_sweep_is_refused_at_its_line(shell, line, cause):
    message = shell.refusal(sweep(shell, line), "--out", "a.csv")
    assert f"sweep.toml:{SWEEP_LINE}: " in message and cause in message
    assert shell.files() == ["sweep.toml"]


@pytest.mark.parametrize(
    "old, new, line, cause",
    [
        ("radius", "raduis", "bodies.seed = [1, 2]", "unknown key 'raduis'"),
        ("radius", "raduis", "world.dt = [0, 0.1]", "unknown key 'raduis'"),
        ("0.2", "-1", "world.dt = [0, 0.1]", "'radius'"),
        (
            'units = "acceleration"\ncoefficient = 0.5',
            "coefficient = 0.5\n[[bodies]]\nfile = 'gone.csv'",
            "field.units = ['force', 'acceleration']",
            "gone.csv",
        ),
    ],
)
def test_a_slip_in_the_scene_is_refused(shell, old, new, line, cause):
    scene = sweep(shell, line, SCENE.replace(old, new))
    done = shell.call("run", scene, status=2)
    assert cause in done.stderr and done.stdout == ""


def test_a_key_that_suits_only_some_worlds_makes_the_others_invalid(shell):
    scene = SCENE.replace('"plane"', '"sphere"\nradius = 1')
    rows = rows_of(shell, sweep(shell, 'collider.shape = ["plane", "sphere"]', scene))
    assert [row["status"] for row in rows] == ["invalid", "ok"]


@pytest.mark.parametrize(
    "options, cause",
    [
        ("--out a.npy", "--world"),
        ("--stats a.csv", "--world"),
        ("--out a.csv --every 2", "--world"),
        ("--world 18", "from 0 to 17"),
        ("--world 0 --shard 0/2", "cannot go together"),
        ("--shard 2/2", "from 0 to 1"),
        ("--shard 2", "I/N"),
        ("--set sweep.world.dt=[1/60,1/120]", "need quotes"),
        ("--out no/a.csv", "cannot write"),
    ],
)
def test_options_that_do_not_suit_a_sweep_are_refused(shell, options, cause):
    assert cause in shell.refusal(sweep(shell, MIXED), *options.split())
    assert shell.files() == ["sweep.toml"]


def test_a_signal_stops_a_sweep_and_keeps_the_older_table(shell):
    older = shell.write("a.csv", "older")
    process = shell.start(tiny_worlds(shell, 9), "--steps", 10**14, "--out", older)
    signal_when_ready(process, signal.SIGINT)
    assert process.wait(120) == 130
    assert older.read_text() == "older" and shell.files() == ["a.csv", "sweep.toml"]


@unless_sanitized
def test_many_worlds_take_linear_time_and_flat_memory(shell):
    def cpu_seconds():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start = cpu_seconds()
    table_of(shell, tiny_worlds(shell, 16_000), "--threads", 1)
    tenth = cpu_seconds() - start

    process = shell.start(tiny_worlds(shell, 160_000), "--threads", 1)
    peaks_kb = []
    for index, line in enumerate(process.stdout, -1):
        assert index < 0 or line.startswith(f"{index},{index + 1},ok,")
        if index in (35_000, 155_000):  # The rows to come overfill the pipe, so it still runs.
            peaks_kb.append(int(status_of(process, "VmHWM")))
    assert (process.wait(), index) == (0, 159_999)
    assert peaks_kb[1] - peaks_kb[0] < 6000  # The rows between take twice that.
    assert cpu_seconds() - start - tenth < 30 * tenth


@pytest.mark.parametrize("count", [1, 4, 23])
def test_shards_join_into_the_whole_table(shell, count):
    scene = sweep(shell, MIXED)
    header, *rows = table_of(shell, scene).splitlines()
    parts = [table_of(shell, scene, f"--shard={i}/{count}").splitlines() for i in range(count)]
    assert {part[0] for part in parts} == {header}
    assert [row for part in parts for row in part[1:]] == rows
    assert max(map(len, parts)) - min(map(len, parts)) <= 1


BUILD = Path(Shell.program).parents[1]
needs_mpi = pytest.mark.skipif(
    IS_SANITIZED or not (shutil.which("mpirun") and (BUILD / "cli/libfieldstep_mpi.so").exists()),
    reason="needs Open MPI, a build that found it, and no sanitizer to report its leaks",
)
# Ranks on this machine alone, which talk through shared memory and loopback.
MPIRUN = [
    *"mpirun --oversubscribe --bind-to none --timeout 120 --mca plm isolated".split(),
    *"--mca pml ob1 --mca btl self,vader --mca btl_vader_single_copy_mechanism none".split(),
    *"--mca oob_tcp_if_include lo --mca odls_base_sigkill_timeout 0".split(),
    *(["--allow-run-as-root"] if os.geteuid() == 0 else []),
]
THREE_RANKS = [*MPIRUN, "-np", "3"]


@needs_mpi
def test_three_ranks_write_the_table_of_one_process(shell):
    scene = sweep(shell, MIXED)
    alone = shell.run(scene, "--out", "alone.csv")
    shared = shell.run(scene, "--out", "shared.csv", before=THREE_RANKS)
    assert (shell.folder / "shared.csv").read_bytes() == (shell.folder / "alone.csv").read_bytes()
    assert (alone["ranks"], shared["ranks"]) == (1, 3)
    for key in ("hash", "worlds", "failed", "bodies", "steps"):
        assert shared[key] == alone[key]


@needs_mpi
@pytest.mark.parametrize("count, options", [(2, []), (16_386, []), (11, ["--shard", "1/2"])])
def test_three_ranks_print_it_for_few_worlds_several_rounds_or_a_shard(shell, count, options):
    arguments = [tiny_worlds(shell, count), "--threads", 1, *options]
    assert table_of(shell, *arguments, before=THREE_RANKS) == table_of(shell, *arguments)


@needs_mpi
@pytest.mark.parametrize(
    "first, others, cause",
    [
        ("sweep.toml --out no/a.csv", "sweep.toml", "cannot write no/a.csv"),
        ("sweep.toml --out a.csv", "gone.toml", "gone.toml"),
        ("sweep.toml --out a.csv", "stale.toml", "rank 1 has another sweep"),
        ("sweep.toml --out a.csv", "one.toml", "one world needs one process"),
    ],
)
def test_an_error_on_some_ranks_ends_them_all(shell, first, others, cause):
    sweep(shell, MIXED)
    shell.write("stale.toml", SCENE + MIXED.replace("0.01", "0.02"))
    shell.write("one.toml", SCENE)
    ranks = [*MPIRUN, "-np", "1", shell.program, "run", *first.split(), ":", "-np", "2"]
    assert cause in shell.refusal(*others.split(), before=ranks)
    assert shell.files() == ["one.toml", "stale.toml", "sweep.toml"]


@needs_mpi
def test_the_installed_program_finds_its_mpi_part_or_says_that_it_is_missing(shell):
    def install(component):
        command = ["cmake", "--install", BUILD, "--prefix", shell.folder, "--component", component]
        subprocess.run(command, check=True, capture_output=True)

    scene = sweep(shell, MIXED)
    expected = table_of(shell, scene)
    install("program")
    shell.program = shell.folder / "bin/fieldstep"
    assert table_of(shell, scene) == expected
    message = shell.refusal(scene, before=THREE_RANKS)
    assert "not installed" in message and "--shard" in message
    install("mpi")
    assert table_of(shell, scene, before=THREE_RANKS) == expected


def per_rank(command):
    """Runs the program through a shell, in which $R is the rank."""
    return [*THREE_RANKS, "sh", "-c", f'R=$OMPI_COMM_WORLD_RANK; {command}', "sh"]


AS_SRUN_PMIX = "unset OMPI_COMM_WORLD_SIZE OMPI_COMM_WORLD_RANK; "


@needs_mpi
@pytest.mark.parametrize("size", ["", "export SLURM_STEP_NUM_TASKS=3; "])
def test_ranks_that_only_pmix_announces_share_the_sweep(shell, size):
    scene = sweep(shell, MIXED)
    before = per_rank(AS_SRUN_PMIX + size + 'exec "$@"')
    assert table_of(shell, scene, before=before) == table_of(shell, scene)


@needs_mpi
@pytest.mark.parametrize("launcher", ["", AS_SRUN_PMIX, AS_SRUN_PMIX + "export PMI_SIZE=3; "])
def test_ranks_may_each_take_a_shard_or_a_world(shell, launcher):
    scene = sweep(shell, MIXED)
    shell.call("run", scene, before=per_rank(launcher + 'exec "$@" --shard $R/3 --out part$R.csv'))
    parts = [(shell.folder / f"part{rank}.csv").read_text().splitlines()[1:] for rank in range(3)]
    assert sum(parts, []) == table_of(shell, scene).splitlines()[1:]
    scene = tiny_worlds(shell, 3)
    shell.call("run", scene, before=per_rank(launcher + 'exec "$@" --world $R --out one$R.csv'))
    assert {f"one{rank}.csv" for rank in range(3)} <= set(shell.files())


def slow_worlds(shell):
    cloud = "[[bodies]]\ncount = 3000\nbox = { min = [0, 0, 0], max = [1, 1, 1] }\n"
    return shell.write("sweep.toml", cloud + "[sweep]\nbodies.seed = { from = 1, to = 150 }\n")


@pytest.mark.parametrize("ranks", [[], pytest.param(THREE_RANKS, marks=needs_mpi)], ids=len)
@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGKILL])
def test_a_sweep_that_is_ended_goes_on_from_its_finished_rows(shell, ranks, number):
    scene, checkpoint = slow_worlds(shell), shell.folder / "a.ckpt"
    older = shell.write("a.csv", "older")
    options = ["--out", "a.csv", "--save", "a.ckpt", "--threads", 1, "--isa", "scalar"]
    process = shell.start(scene, "--steps", 500, *options, before=ranks)
    wait_until(checkpoint.exists)
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    os.kill(int(children[-1]) if ranks else process.pid, number)  # Just one of the ranks.
    assert process.wait(120) != 0 and older.read_text() == "older"
    if number == signal.SIGKILL:
        checkpoint.write_bytes(checkpoint.read_bytes() + b"\x30" + bytes(20))  # A torn block.
    else:
        assert "--resume a.ckpt" in process.stderr.read()
        kept = (shell.folder / "a.partial.csv").read_text().splitlines()

    resumed = shell.run(scene, "--resume", "a.ckpt", *options[:-2], before=ranks)
    whole = table_of(shell, scene, "--steps", 500)
    assert older.read_text() == whole and resumed["worlds"] == 150
    assert shell.files() == ["a.ckpt", "a.csv", "sweep.toml"]
    assert number == signal.SIGKILL or (2 <= len(kept) < 151 and set(kept) < set(whole.split("\n")))
    assert resumed["seconds"] * 1e9 / resumed["ns_per_body_step"] < 149.5 * 3000 * 500
    assert table_of(shell, scene, "--resume", "a.ckpt") == whole
    assert shell.run(scene, "--resume", "a.ckpt")["ns_per_body_step"] == 0


def test_a_checkpoint_of_several_rounds_resumes_from_any_length(shell):
    scene = tiny_worlds(shell, 40_000)
    whole = table_of(shell, scene, "--save", "a.ckpt")
    saved = (shell.folder / "a.ckpt").read_bytes()
    for share in (0.01, 0.5, 0.999):
        shell.write("b.ckpt", saved[: int(share * len(saved))])
        for _ in range(2):
            assert table_of(shell, scene, "--resume", "b.ckpt", "--save", "b.ckpt") == whole


@pytest.mark.parametrize(
    "options, cause",
    [
        ("--set world.dt=0.5", "another sweep"),
        ("--set sweep.bodies.0.radius=[1,3]", "another sweep"),
        ("--set bodies.1.file=other.csv", "another sweep"),
        ("--steps 3", "other --steps"),
        ("--shard 1/2", "--shard 0/1"),
        ("--world 1", "of a whole sweep"),
    ],
)
def test_a_checkpoint_of_another_sweep_is_refused(shell, options, cause):
    shell.write("rocks.csv", "1,2,3\n")
    shell.write("other.csv", "1,2,4\n")
    text = '[[bodies]]\nmass = 3000\n[[bodies]]\nfile = "rocks.csv"\n'
    scene = shell.write("sweep.toml", text + "[sweep]\nbodies.0.radius = [1, 2]")
    table = table_of(shell, scene, "--save", "a.ckpt")
    scene.write_text("# A comment\n" + scene.read_text().replace("3000", "3e3"))
    assert table_of(shell, scene, "--resume", "a.ckpt") == table
    assert cause in shell.refusal(scene, "--resume", "a.ckpt", *options.split())


def test_a_sweeps_checkpoint_of_format_1_still_opens(shell):
    stored = ROOT / "tests/data/format1"
    resumed = shell.run(stored / "sweep.toml", "--resume", stored / "sweep.ckpt")
    assert (resumed["worlds"], resumed["ns_per_body_step"]) == (4, 0)
    for row in rows_of(shell, stored / "sweep.toml", "--resume", stored / "sweep.ckpt"):
        assert row["center_z"] and row["substeps"] == row["worst_strain"] == row["message"] == ""


def test_steps_cannot_be_both_given_and_swept(shell):
    scene = shell.write("s.toml", "[sweep]\nworld.steps = [1, 2]\n")
    assert "would override the swept world.steps" in shell.refusal(scene, "--steps", 5)


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace, to count the reads")
def test_worlds_share_each_data_file_and_keep_their_own_results(shell):
    shell.write("a.obj", "v -9 -1 -9\nv 9 -1 -9\nv 0 0 9\nf 1 3 2\n")
    shell.write("b.obj", "v -9 0 -9\nv 9 -1 -9\nv 0 -1 9\nf 1 3 2\n")
    shell.write("hills.csv", "0.5,0.1\n0.2,0.4\n")
    scene = SCENE.replace(
        'shape = "plane"',
        'shape = "mesh"\nfile = "a.obj"\n[[collider]]\nshape = "terrain"\nfile = "hills.csv"',
    )
    keys = 'bodies.seed = [1, 2, 3]\ncollider.1.spacing = [1, 2]\n'
    shell.write("s.toml", f'{scene}{keys}collider.0.file = ["a.obj", "b.obj"]\n')
    trace = ["strace", "-f", "-o", "calls.txt", "--trace=/^open"]
    table = shell.call("run", "s.toml", "--threads=3", before=trace).stdout
    calls = (shell.folder / "calls.txt").read_text()
    assert [calls.count(name) for name in ("a.obj", "b.obj", "hills.csv")] == [1, 1, 2]
    hashes = [row["hash"] for row in csv.DictReader(io.StringIO(table))]
    assert hashes == [shell.run("s.toml", f"--world={world}")["hash"] for world in range(12)]
