import ctypes
import fcntl
import json
import random
import resource
import signal
import struct
import time
from pathlib import Path

import pytest
from conftest import ROOT, Shell, signal_when_ready, wait_until

FORMAT1 = ROOT / "tests/data/format1"
SHRUNK = {
    "dust": ["--set", "bodies.count=3000"],
    "storm": [f"--set=bodies.{table}.count=1000" for table in range(3)],
    "drape": ["--set", "soft_body.rows=21", "--set", "soft_body.columns=21"],
    "jellies": ["--set", "soft_body.crowd.count=20"],
    "rotating_drum": ["--set", "bodies.count=150"],
    "throws": ["--world", 7],
}
SCENE = """\
[world]
steps = 40
substeps = 2

[[bodies]]
count = 40
seed = 1
box = { min = [-1, 0.2, -1], max = [1, 2, 1] }
radius = 0.1

[[bodies]]
file = "rocks.csv"

[[field]]
kind = "drag"
units = "acceleration"
coefficient = 0.3
start_time = 5

[[collider]]
shape = "plane"
friction = 0.4

[[gravity_field]]
position = [0, 9, 0]
strength = 1.5

[[emitter]]
rate = 30
lifetime = 0.5
position = [3, 1, 0]
velocity_spread = [1, 1, 1]

[[soft_body]]
kind = "rope"
count = 5
spacing = 0.25
position = [-4, 2, 0]
pinned = [0]
"""


@pytest.fixture
def scene(shell):
    shell.write("rocks.csv", "x,y,z,mass\n5,1,0,2\n6,1,0,3\n")
    return shell.write("scene.toml", SCENE).name


@pytest.fixture
def saved(shell, scene):
    """The bytes of good.ckpt, which is 10 steps into the scene."""
    shell.run(scene, "--steps", 10, "--save", "good.ckpt")
    return (shell.folder / "good.ckpt").read_bytes()


def sealed(contents):
    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    xxh3.restype = ctypes.c_uint64
    return contents + struct.pack("<Q", xxh3(contents, ctypes.c_size_t(len(contents))))


def refusal_to_resume(shell, *arguments):
    before = shell.files()
    message = shell.refusal(*arguments, "--save", "new.ckpt", "--out", "new.csv")
    assert shell.files() == before
    return message


def saved_step(shell, scene, checkpoint):
    """Also checks that the state is the one that an unbroken run has there."""
    state = shell.run(*scene, "--resume", checkpoint, "--steps", 0)
    assert state["hash"] == shell.run(*scene, "--steps", state["step_count"])["hash"]
    return state["step_count"]


@pytest.mark.parametrize("path", sorted(Shell.scenes.glob("*.toml")), ids=lambda path: path.stem)
def test_a_resumed_example_ends_as_the_unbroken_run_does(shell, path):
    scene = [path, *SHRUNK.get(path.stem, [])]
    whole = shell.run(*scene, "--steps", 90, "--threads", 1, "--out", "whole.csv")
    isas = shell.isas()
    legs = [(isas[-1], 2, 47, []), (isas[0], 1, 13, ["--resume", "a.ckpt"])]
    legs.append((isas[len(isas) // 2], 3, 30, ["--resume", "a.ckpt", "--out", "legs.csv"]))
    for isa, threads, steps, more in legs:
        options = ["--isa", isa, "--threads", threads, "--steps", steps, "--save", "a.ckpt"]
        last = shell.run(*scene, *options, *more)
    assert (last["hash"], last["steps"], last["step_count"]) == (whole["hash"], 30, 90)
    assert (shell.folder / "legs.csv").read_bytes() == (shell.folder / "whole.csv").read_bytes()


def test_a_complete_run_resumes_for_the_scenes_steps(shell, scene, saved):
    resumed = shell.run(scene, "--resume", "good.ckpt")
    assert (resumed["steps"], resumed["step_count"]) == (40, 50)
    assert resumed["hash"] == shell.run(scene, "--steps", 50)["hash"]


def test_periodic_saving_changes_nothing_and_outlives_a_failure(shell, scene):
    often = shell.run(scene, "--save", "a.ckpt", "--save-every", 3)
    assert often["hash"] == shell.run(scene)["hash"]
    assert saved_step(shell, [scene], "a.ckpt") == 40

    # With steps of a second, this overflows at step 17.
    doomed = "[world]\ndt = 1\nsubsteps = 1\n[[bodies]]\nposition = [0, 0, 0]\n"
    shell.write("doomed.toml", doomed + "velocity = [1e307, 0, 0]\n")
    done = shell.call("run", "doomed.toml", "--save", "b.ckpt", "--save-every", 7, status=1)
    assert "at step 17" in done.stderr
    assert saved_step(shell, ["doomed.toml"], "b.ckpt") == 14
    shell.call("run", "doomed.toml", "--save", "c.ckpt", "--save-every", "1h", status=1)
    assert "c.ckpt" not in shell.files()


@pytest.mark.parametrize("interval", ["0.01s", "0.0002m", "3e-6h"])
def test_saving_by_the_clock(shell, scene, interval):
    options = ["--save", "a.ckpt", "--save-every", interval, "--threads", 1]
    process = shell.start(scene, "--steps", 10**12, *options)
    wait_until((shell.folder / "a.ckpt").exists)
    process.kill()
    process.wait()
    assert saved_step(shell, [scene], "a.ckpt") > 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_saves_and_the_run_goes_on_to_its_planned_end(shell, scene, number):
    for steps in (1000, 8000, 64000):  # On a busy machine, a short run may beat the signal.
        options = ["--save", "a.ckpt", "--out", "a.csv", "--json", "--threads", 1]
        process = shell.start(scene, "--steps", steps, *options)
        signal_when_ready(process, number)
        output, message = process.communicate()
        if process.returncode != 0:
            break
    assert process.returncode == 128 + number
    assert "--resume a.ckpt and leave out --steps" in message
    stopped = json.loads(output)
    assert stopped["steps"] + stopped["steps_left"] == steps
    short = shell.run(scene, "--steps", stopped["steps"], "--out", "b.csv")
    assert short["hash"] == stopped["hash"]
    assert (shell.folder / "a.csv").read_bytes() == (shell.folder / "b.csv").read_bytes()

    resumed = shell.run(scene, "--resume", "a.ckpt", "--threads", 1)
    assert (resumed["steps"], resumed["steps_left"]) == (stopped["steps_left"], 0)
    assert resumed["hash"] == shell.run(scene, "--steps", steps, "--threads", 1)["hash"]


def test_a_later_signal_ends_a_run_that_is_stuck(shell, scene):
    process = shell.start(scene, "--steps", 10**12)
    fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, 4096)
    Path(f"/proc/{process.pid}/fd/1").write_bytes(bytes(4096))  # The summary cannot follow.
    signal_when_ready(process, signal.SIGTERM)

    def has_ended():
        process.terminate()
        return process.poll() is not None

    wait_until(has_ended)
    assert process.returncode == -signal.SIGTERM


def test_a_kill_at_any_moment_leaves_a_good_checkpoint(shell):
    # Nearly all of this run's time goes into saving.
    scene = [shell.scenes / "dust.toml", "--set", "bodies.count=20000", "--threads", 1]
    checkpoint = shell.folder / "a.ckpt"
    shell.run(*scene, "--steps", 1, "--save", checkpoint)
    moments = random.Random(1)
    step = 1
    for _ in range(8):
        old = checkpoint.stat().st_mtime_ns
        options = ["--resume", checkpoint, "--save", checkpoint, "--save-every", 1]
        process = shell.start(*scene, "--steps", 10**9, *options)
        wait_until(lambda: checkpoint.stat().st_mtime_ns != old)
        time.sleep(moments.uniform(0, 0.01))
        process.kill()
        assert process.wait() == -signal.SIGKILL
        previous, step = step, shell.run(*scene, "--resume", checkpoint, "--steps", 0)["step_count"]
        assert step > previous
    assert saved_step(shell, scene, checkpoint) == step


@pytest.mark.parametrize("share", [0.01, 0.5, 0.999])
@pytest.mark.parametrize("when", [[], ["--save-every", 1]])
def test_a_write_that_fails_keeps_the_last_checkpoint(shell, scene, saved, share, when):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(len(saved) * share),) * 2)

    before = shell.files()
    options = ["--steps", 10, "--save", "good.ckpt", "--set", "bodies.0.count=80", *when]
    assert "cannot write good.ckpt" in shell.refusal(scene, *options, preexec_fn=limit_files)
    assert (shell.folder / "good.ckpt").read_bytes() == saved
    assert shell.files() == before


def test_a_damaged_or_foreign_file_is_refused(shell, scene, saved):
    assert sealed(saved[:-8]) == saved
    cases = [
        (b"", "not a fieldstep checkpoint"),
        (SCENE.encode(), "not a fieldstep checkpoint"),
        ((FORMAT1 / "world.snapshot").read_bytes(), "not a fieldstep checkpoint"),
        (saved + b"\n", "damaged"),
        (sealed(saved[:8] + struct.pack("<I", 2) + saved[12:-8]), "has format 2"),
        (sealed(saved[:-8] + struct.pack("<IQ", 3, 0)), "does not know"),
        (sealed(saved[:32] + b"\xff" * 8 + saved[40:-8]), "cannot resume"),
        (sealed(saved[:200]), "cannot resume"),
    ]
    cases += [(saved[:size], "cut short") for size in (8, 12, 20, 52, 4096, len(saved) - 1)]
    bits = random.Random(2)
    for at in [8, 12, 16, 24, 32, 52, len(saved) - 1, *bits.sample(range(8, len(saved)), 12)]:
        flipped = bytearray(saved)
        flipped[at] ^= 1 << bits.randrange(8)
        cases.append((bytes(flipped), "damaged"))
    for contents, cause in cases:
        shell.write("bad.ckpt", contents)
        message = refusal_to_resume(shell, scene, "--resume", "bad.ckpt")
        assert "bad.ckpt" in message and cause in message
    assert "gone.ckpt" in refusal_to_resume(shell, scene, "--resume", "gone.ckpt")


@pytest.mark.parametrize(
    "name, old, new",
    [
        ("scene.toml", "substeps = 2", "substeps = 3"),
        ("scene.toml", "substeps = 2", "substeps = 2\nsleep_time_threshold = 9"),
        ("scene.toml", "seed = 1", "seed = 2"),
        ("scene.toml", "coefficient = 0.3", "coefficient = 0.31"),
        ("scene.toml", "friction = 0.4", "friction = 0.41"),
        ("scene.toml", "strength = 1.5", "strength = 1.6"),
        ("scene.toml", "lifetime = 0.5", "lifetime = 0.6"),
        ("scene.toml", "pinned = [0]", "pinned = [4]"),
        ("scene.toml", "pinned = [0]", "pinned = [0]\ncompliance = 0.1"),
        ("rocks.csv", "6,1,0,3", "6,1,0,3.0000000001"),
    ],
)
def test_a_checkpoint_of_another_scene_is_refused(shell, scene, saved, name, old, new):
    shell.write(name, (shell.folder / name).read_text().replace(old, new))
    assert "from another scene" in refusal_to_resume(shell, scene, "--resume", "good.ckpt")


def test_a_setting_is_part_of_the_scene(shell, scene, saved):
    resume = ["--resume", "good.ckpt", "--set"]
    assert "from another scene" in refusal_to_resume(shell, scene, *resume, "emitter.rate=31")
    assert shell.run(scene, *resume, "emitter.rate=30")["step_count"] == 50


@pytest.mark.parametrize("example", ["sand_pile", "anti_gravity"])
def test_contact_settings_count_before_there_is_a_ball(shell, example):
    scene = [shell.scenes / f"{example}.toml", "--steps", 0]
    setting = ["--set", "world.contact_iterations=5"]
    saved = shell.run(*scene, *setting, "--save", "a.ckpt")
    assert shell.run(*scene, *setting, "--resume", "a.ckpt")["hash"] == saved["hash"]
    assert "from another scene" in refusal_to_resume(shell, *scene, "--resume", "a.ckpt")


def test_comments_spelling_steps_and_the_folder_do_not_matter(shell, scene, saved):
    expected = shell.run(scene, "--steps", 15)["hash"]
    (shell.folder / "moved").mkdir()
    shell.write("moved/stones.csv", "mass,x,y,z\n2.0,5,1,0\n3,6,1,0\n")
    text = SCENE.replace("steps = 40", "steps = 5  # Fewer").replace("rocks", "stones")
    shell.write("moved/other.toml", "# A title\n" + text.replace("0.3", "3e-1"))
    assert shell.run("moved/other.toml", "--resume", "good.ckpt")["hash"] == expected


@pytest.mark.parametrize(
    "options, cause",
    [
        ("--save-every 5", "needs --save"),
        ("--save a --save-every 0", "from 1"),
        ("--save a --save-every 0s", "above 0"),
        ("--save a --save-every 10min", "30s"),
        ("--save no/a", "cannot write no/a"),
        ("--save scene.toml", "would replace the scene"),
    ],
)
def test_slips_are_refused_before_the_run(shell, scene, options, cause):
    assert cause in shell.refusal(scene, "--steps", 10**12, *options.split(), timeout=120)


def test_format_1_still_opens_and_is_laid_out_as_documented(shell):
    # This run of 90 steps was cut short.
    stored = (FORMAT1 / "contacts.ckpt").read_bytes()
    scene = FORMAT1 / "contacts.toml"
    shell.write("contacts.ckpt", stored)
    state = shell.run(scene, "--resume", "contacts.ckpt", "--steps", 0)
    assert (state["step_count"], state["hash"]) == (70, "87b4b73dec5647c8")
    assert shell.run(scene, "--resume", "contacts.ckpt")["step_count"] == 90

    start = int(shell.run(scene, "--steps", 0)["hash"], 16)
    head = (b"FSTPCKPT", 1, 1, 16, start, 90, 2, len(stored) - 60, b"FSTPSNAP")
    assert struct.unpack_from("<8sI IQQQ IQ8s", stored) == head
    assert sealed(stored[:-8]) == stored and sealed(stored[52:-16]) == stored[52:-8]


def test_a_run_from_before_cylinders_collided_goes_on_with_its_statistics(shell):
    for name in ("scene.toml", "run.ckpt", "stats.csv"):
        shell.write(name, (FORMAT1 / "pillar" / name).read_bytes())
    older = (shell.folder / "stats.csv").read_text().splitlines()
    shell.run("scene.toml", "--resume=run.ckpt", "--steps=60", "--every=5", "--stats=stats.csv")
    lines = (shell.folder / "stats.csv").read_text().splitlines()
    assert lines[:3] == older[:3]
    last = dict(zip(lines[0].split(","), lines[-1].split(","), strict=True))
    assert float(last["center_y"]) == pytest.approx(1.1, abs=0.001)
