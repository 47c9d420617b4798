"""Whole scripts, each in an interpreter of its own."""

import re
import subprocess
import sys

import pytest
from support import ROOT

IMPORTS = "import os, threading, time, fieldstep as fs, numpy as np\n"


def output_of(script):
    result = subprocess.run(
        [sys.executable, "-B", "-c", script], capture_output=True, text=True, timeout=60
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


@pytest.mark.parametrize("page", ["embedding.md", "pair-forces.md"])
def test_the_guide_prints_what_it_says(page):
    guide = (ROOT / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(r"```python\n([^`]*)```\n\n```text\n([^`]*)```", guide)
    assert len(blocks) == guide.count("```python") > 0
    for script, output in blocks:
        assert output_of(script) == output


@pytest.mark.parametrize("stepped", ["world", "fs.Batch([world, fs.World()])"])
def test_python_can_exit_while_a_daemon_thread_samples_a_custom_field(stepped):
    script = f"""
world, sampled = fs.World(), threading.Event()
world.add_bodies(np.zeros((10, 3)))
world.fields.add(fs.CustomField(lambda p, v, t: sampled.set() or -p), "force")
view = world.positions
threading.Thread(target={stepped}.advance, args=(2**50,), daemon=True).start()

class SlowToEnd:  # Gives the thread time to ask a finalising interpreter for the GIL.
    def __del__(self, sleep=time.sleep):
        sleep(0.1)

os.slow_to_end = SlowToEnd()
print(sampled.wait(30))
"""
    assert output_of(IMPORTS + script) == "True\n"


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
def test_a_world_on_one_thread_starts_none_to_sample_its_fields():
    script = """
world = fs.World(threads=1)
world.fields.add(fs.VortexField(strength=1), "force")
before = len(os.listdir("/proc/self/task"))
world.forces_at(np.ones((300_000, 3)))
print(len(os.listdir("/proc/self/task")) - before)
"""
    assert output_of(IMPORTS + script) == "0\n"
