"""What a kill, a signal, a failure or a closed stream leaves of a run's work."""

import os
import random
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT, signal_when_ready, wait_until

SCENE = """\
[world]
sleeping = false

[[bodies]]
count = 30
box = { min = [-1, 0.2, -1], max = [1, 3, 1] }
radius = 0.1
rigid = true
ccd_mode = "swept"

[[soft_body]]
kind = "cloth"
rows = 4
columns = 4
position = [3, 2, 0]
pinned = [0]
ccd_mode = "swept"

[[collider]]
shape = "box"
half_extents = [4, 0.1, 4]
angular_velocity = [0, 1, 0]
"""
EMITTER = "[[emitter]]\nrate = 20\nlifetime = 0.4\nposition = [0, 4, 0]\n"
OUTS = [*(f"--out=a.{kind}" for kind in "csv npy pvd obj xyz html".split()), "--stats=stats.csv"]
SAVE = ["--save=a.ckpt", "--threads=1"]
# With steps of a second, this overflows at step 17.
DOOMED = (
    "[world]\ndt = 1\nsubsteps = 1\ngravity = [0, 0, 0]\n[[bodies]]\nvelocity = [1e307, 0, 0]\n"
    '[[soft_body]]\nkind = "rope"\n'
)


def contents(folder):
    return {
        str(path.relative_to(folder)): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


def files_of_one_run(shell, *options):
    """Leaves only the scene."""
    shell.run("s.toml", *options)
    whole = contents(shell.folder)
    for path in shell.folder.iterdir():
        if path.name != "s.toml":
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    return whole


def assert_same(files, expected):
    assert files.keys() == expected.keys()
    assert [name for name in files if files[name] != expected[name]] == []


def next_checkpoint(shell, process):
    path = shell.folder / "a.ckpt"
    old = path.exists() and path.read_bytes()
    wait_until(lambda: process.poll() is not None or (path.exists() and path.read_bytes() != old))


@pytest.mark.parametrize("scene", [SCENE, SCENE + EMITTER], ids=["fixed", "emitting"])
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize("every", [["--every=20"], []], ids=["trajectory", "final"])
def test_a_run_that_is_ended_again_and_again_gives_the_files_of_one(shell, scene, number, every):
    shell.write("s.toml", scene)
    options = [*every, *OUTS, *SAVE]
    whole = files_of_one_run(shell, "--steps=1500", *options)
    # Files of another run, which stay until this one has some to put in their place.
    shell.run("s.toml", "--steps=30", *every, *OUTS, "--set=bodies.seed=5")
    older = contents(shell.folder)

    moments = random.Random(3)
    start = ["--steps=1500"]
    for _ in range(5):
        process = shell.start("s.toml", *start, *options, "--save-every=7")
        next_checkpoint(shell, process)
        time.sleep(moments.uniform(0, 0.005))
        process.send_signal(number)
        message = process.communicate()[1]
        assert process.returncode in (-signal.SIGKILL, 143) and "warning" not in message
        assert number != signal.SIGKILL or older.items() <= contents(shell.folder).items()
        start = ["--resume=a.ckpt"]
    assert shell.call("run", "s.toml", *start, *options).stderr == ""
    assert_same(contents(shell.folder), whole)


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace, to kill at a system call")
def test_a_kill_before_any_rename_loses_nothing(shell):
    shell.write("s.toml", SCENE)
    options = ["--every=3", *OUTS, *SAVE, "--save-every=4"]
    whole = files_of_one_run(shell, "--steps=6", *options)
    for count in range(1, 1000):
        shell.run("s.toml", "--steps=2", "--every=1", *OUTS, "--set=bodies.seed=5")
        kill = ["strace", "-o", os.devnull, f"--inject=/^rename:signal=KILL:when={count}"]
        command = [*kill, shell.program, "run", "s.toml", "--steps=6", *options]
        if subprocess.run(command, cwd=shell.folder, capture_output=True).returncode != -9:
            break
        shell.run(
            "s.toml", "--resume=a.ckpt" if "a.ckpt" in shell.files() else "--steps=6", *options
        )
        assert_same(contents(shell.folder), whole)
        (shell.folder / "a.ckpt").unlink()
    assert count > 30


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace, to watch system calls")
@pytest.mark.parametrize("failure", [[], ["--inject=syncfs:error=EIO"]])
def test_many_frames_are_synced_together_before_their_checkpoint(shell, failure):
    shell.write("s.toml", "[[bodies]]\n")
    trace = ["strace", "-y", "-o", "calls.txt", "--trace=write,fsync,syncfs,/^rename", *failure]
    options = ["--steps=210", "--every=1", "--out=a.pvd", "--save-every=100", *SAVE]
    shell.run("s.toml", *options, before=trace)
    calls = (shell.folder / "calls.txt").read_text().splitlines()
    unsynced, written, checkpoints = set(), set(), 0
    for call in calls:
        frames = set(re.findall(r"[^/]+\.vtp(?=>)", call))
        if call.startswith("write"):
            unsynced |= frames
            written |= frames
        elif call.startswith("fsync"):
            unsynced -= frames
        elif call.startswith("syncfs") and call.endswith("= 0"):
            unsynced.clear()
        elif call.startswith("rename") and 'a.ckpt"' in call:
            assert not unsynced
            checkpoints += 1
    assert len(written) == 211 and checkpoints >= 3
    if any(call.startswith("syncfs") and call.endswith("= 0") for call in calls):
        assert sum(call.startswith("fsync") for call in calls) < 50


def test_hidden_files_are_cleared_unless_their_run_is_alive(shell):
    def hidden():
        return {name for name in shell.files() if name.startswith(".")}

    shell.write("s.toml", SCENE)
    process = shell.start(
        "s.toml", "--steps", 10**9, "--every", 10**6, *OUTS, *SAVE, "--save-every=1"
    )
    next_checkpoint(shell, process)
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    kept = {name for name in hidden() if name.count("-") > 2}
    shell.run("s.toml", "--steps=1", "--every=1", *OUTS)
    assert kept and kept <= hidden()
    process.kill()
    process.wait()
    shell.run("s.toml", "--steps=1", "--every=1", *OUTS, *SAVE)
    assert hidden() == set()


@pytest.mark.parametrize("saves", [[], ["--save=a.ckpt", "--save-every=5"]])
def test_a_failed_run_keeps_its_steps_beside_the_older_files(shell, saves):
    shell.write("s.toml", DOOMED)
    outs = [out.replace("=a.", "=a.partial.").replace("s.csv", "s.partial.csv") for out in OUTS]
    wanted = files_of_one_run(shell, "--steps=16", "--every=2", *outs)
    shell.run("s.toml", "--steps=3", "--every=1", *OUTS)
    older = contents(shell.folder)

    message = shell.call("run", "s.toml", "--every=2", *OUTS, *saves, status=1).stderr
    assert "at step 17" in message and "a.partial.csv" in message
    files = contents(shell.folder)
    assert older.items() <= files.items()
    for name in wanted.keys() - {"a.partial.html", "stats.partial.csv"}:
        assert files[name] == wanted[name], name
    assert files["a.partial.html"].count(b'class="frame"') == 9
    assert saves or not any(name.startswith(".") for name in files)
    if saves:
        shell.run("s.toml", "--resume=a.ckpt", "--steps=1", "--every=2", *OUTS)
        assert (shell.folder / "a.csv").read_bytes() == wanted["a.partial.csv"]


def test_a_partial_file_does_not_replace_the_scenes_data(shell):
    data = shell.write("a.partial.csv", "x,y,z\n1,2,3\n")
    shell.write("s.toml", DOOMED + '[[bodies]]\nfile = "a.partial.csv"\n')
    done = shell.call("run", "s.toml", "--every=1", "--out=a.csv", status=1)
    assert "a.partial.partial.csv" in done.stderr and data.read_text() == "x,y,z\n1,2,3\n"


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2, signal.SIGXCPU])
def test_a_signal_within_an_endless_step_saves_the_step_before(shell, number):
    shell.write("s.toml", "[world]\nsubsteps = 1e6\ncontact_iterations = 1e6\n" + SCENE[25:])
    process = shell.start("s.toml", "--every=1", *OUTS, *SAVE)
    stat = Path(f"/proc/{process.pid}/stat")
    wait_until(lambda: int(stat.read_text().split()[13]) > 10)  # CPU time, in hundredths.
    signal_when_ready(process, number)
    assert process.wait(20) == 128 + number
    assert np.load(shell.folder / "a.npy").shape == (1, 46, 6)
    start = shell.run("s.toml", "--steps=0")["hash"]
    assert shell.run("s.toml", "--resume=a.ckpt", "--steps=0")["hash"] == start


@pytest.mark.parametrize("closed", ["2", "0 2", "0 1 2", "pipe"])
def test_a_warning_with_nowhere_to_go_harms_nothing(shell, closed):
    shell.write("s.toml", """
world = { max_substeps = 4 }
bodies = [{ count = 9, mass = 0.001, box = { min = [0, 0, 0], max = [9, 9, 9] } }]
field = [{ kind = "spring", center = [0, 0, 0], stiffness = 10, units = "force" }]""")
    options = ["run", "s.toml", "--steps=300", "--every=100", "--out=a.npy"]
    assert "warning" in shell.call(*options).stderr
    expected = contents(shell.folder)
    (shell.folder / "a.npy").unlink()

    reader, writer = os.pipe()
    os.close(reader)
    streams = [] if closed == "pipe" else map(int, closed.split())
    done = subprocess.run(
        [shell.program, *options],
        cwd=shell.folder,
        stdout=subprocess.DEVNULL,
        stderr=writer,
        preexec_fn=lambda: [os.close(stream) for stream in streams],
    )
    os.close(writer)
    assert done.returncode == (2 if "1" in closed else 0)  # The summary could not be printed.
    assert_same(contents(shell.folder), expected)


def test_only_a_checkpoint_or_an_empty_file_is_replaced_by_one(shell):
    shell.write("s.toml", "")
    other = shell.write("other.toml", "[world]\n")
    assert "only a checkpoint" in shell.refusal("s.toml", "--save=other.toml")
    assert other.read_text() == "[world]\n"
    shell.write("empty", "")
    for _ in range(2):
        shell.run("s.toml", "--save=empty")


@pytest.mark.parametrize("name", ["a.ckpt", "a.csv", "a.rows.npy", "a_frames/a_000001.vtp"])
def test_a_read_only_file_stays(shell, name):
    shell.write("s.toml", SCENE)
    shell.run("s.toml", "--steps=1", "--every=1", *OUTS, *SAVE)
    (shell.folder / name).chmod(0o444)
    before = contents(shell.folder)
    assert f"{name}: it is read-only" in shell.refusal("s.toml", "--every=1", *OUTS, *SAVE)
    assert contents(shell.folder) == before


def test_outputs_go_through_links_that_dangle(shell):
    shell.write("s.toml", SCENE)
    (shell.folder / "far").mkdir()
    names = ["a.ckpt", "a.csv", "a.pvd", "a_frames"]
    for name in names:
        (shell.folder / name).symlink_to(f"far/{name}")
    shell.run("s.toml", "--steps=1", "--every=1", "--out=a.csv", "--out=a.pvd", *SAVE)
    assert all((shell.folder / name).is_symlink() for name in names)
    assert sorted(os.listdir(shell.folder / "far")) == names
    (shell.folder / "loop.csv").symlink_to("loop.csv")
    assert "loop.csv" in shell.refusal("s.toml", "--out=loop.csv")


def test_a_run_goes_on_with_the_data_and_the_columns_that_it_began_with(shell):
    shutil.copytree(ROOT / "tests/data/format1", shell.folder, dirs_exist_ok=True)
    shell.folder /= "literal"
    outs = ["--every=2", "--out=run.csv", "--out=run.npy", "--out=run.pvd"]
    for _ in range(2):
        done = shell.call(
            "run", "scene.toml", "--resume=run.ckpt", "--save=run.ckpt", "--steps=2", *outs
        )
        assert "read the scene's data files otherwise" in done.stderr
    assert "68c93a665c1ed947" in done.stdout  # As one run of that version ended.
    assert np.load(shell.folder / "run.npy").shape == (5, 2, 6)
    assert len((shell.folder / "run.csv").read_text().splitlines()) == 11
    assert len(os.listdir(shell.folder / "run_frames")) == 5
    assert shell.run("scene.toml")["hash"] not in done.stdout
    other = ["--resume=run.ckpt", "--set=field.scale=2"]
    assert "from another scene" in shell.refusal("scene.toml", *other)
