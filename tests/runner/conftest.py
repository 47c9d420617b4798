import json
import os
import re
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
# The keys of each solid shape.
SOLIDS = {
    "box": 'shape = "box"\nhalf_extents = [1, 2, 0.5]\n',
    "capsule": 'shape = "capsule"\nradius = 0.5\nhalf_height = 1\n',
    "cylinder": 'shape = "cylinder"\nradius = 0.5\nhalf_height = 1\n',
    "cone": 'shape = "cone"\nradius = 0.5\nhalf_height = 1\n',
    "hull": 'shape = "hull"\n'
    "points = [[0, 0, 0], [0.1, 0.1, 0.1], [1, 0, 0], [0, 2, 0], [0, 0, 1]]\n",
    "compound": 'parts = [{ shape = "sphere", radius = 0.5, position = [0, 2, 0] },\n'
    '{ shape = "box", half_extents = [1, 0.2, 0.2], rotation = [0, 0, 1, 1] }]\n',
}


class Shell:
    """Runs the program in a folder of its own."""

    program = os.environ.get("FIELDSTEP_PROGRAM", str(ROOT / "build/release/bin/fieldstep"))
    scenes = ROOT / "examples/scenes"

    def __init__(self, folder):
        self.folder = folder
        self.started = []

    def write(self, name, contents):
        path = self.folder / name
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return path

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    def call(self, *arguments, status=0, before=(), **options):
        command = [*before, self.program, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, **options)
        assert done.returncode == status, done.stderr
        return done

    def run(self, *arguments, **options):
        """The summary of a `fieldstep run` that succeeds."""
        return json.loads(self.call("run", *arguments, "--json", **options).stdout)

    def refusal(self, *arguments, **options):
        """The message of a `fieldstep run` that is refused."""
        return self.call("run", *arguments, status=2, **options).stderr

    def start(self, *arguments, before=()):
        """A `fieldstep run` in the background, which does not outlive the test."""
        command = [*before, self.program, "run", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        self.started.append(subprocess.Popen(command, cwd=self.folder, text=True, **pipes))
        return self.started[-1]

    def isas(self):
        return json.loads(self.call("info", "--json").stdout)["isas"]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def status_of(process, key):
    """A line of what Linux reports about a process."""
    return re.search(rf"{key}:\s*(\w+)", Path(f"/proc/{process.pid}/status").read_text())[1]


def signal_when_ready(process, number):
    """Waits until the program catches that signal, or has ended."""
    bit = 1 << (number - 1)
    wait_until(lambda: process.poll() is not None or int(status_of(process, "SigCgt"), 16) & bit)
    process.send_signal(number)


@pytest.fixture
def shell(tmp_path):
    shell = Shell(tmp_path)
    yield shell
    for process in shell.started:
        process.kill()
        process.communicate()
