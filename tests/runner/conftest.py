import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


class Shell:
    """Runs the program in a folder of its own."""

    program = os.environ.get("FIELDSTEP_PROGRAM", str(ROOT / "build/release/bin/fieldstep"))
    scenes = ROOT / "examples/scenes"

    def __init__(self, folder):
        self.folder = folder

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


@pytest.fixture
def shell(tmp_path):
    return Shell(tmp_path)
