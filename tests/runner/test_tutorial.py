"""Follows docs/runner.md from top to bottom, as a reader would."""

import re
import shlex

from conftest import ROOT

PAGE = (ROOT / "docs/runner.md").read_text()


def test_the_pages_blocks_run_and_do_what_it_says(shell):
    scene = ""
    hashes = {}
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", PAGE, re.S | re.M):
        if language == "toml":
            scene += block
            shell.write("balls.toml", scene)
        elif language == "csv":
            shell.write("rocks.csv", block)
        elif language == "sh":
            for line in block.splitlines():
                program, command, *arguments = shlex.split(line)
                assert (program, command) == ("fieldstep", "run")
                summary = shell.run(*arguments)
                if "--resume" in arguments:
                    hashes = {"resumed": summary["hash"], "whole": shell.run("balls.toml")["hash"]}
    assert hashes["resumed"] == hashes["whole"]
    assert {"balls.html", "balls.csv", "fifth.html"} <= set(shell.files())
    assert (shell.folder / "results.csv").read_text().count(",ok,") == 6


def test_the_help_has_every_option_that_the_page_names(shell):
    commands = ("run", "bench", "sample", "info")
    help = "".join(shell.call(command, "--help").stdout for command in commands)
    named = set(re.findall(r"--[a-z][a-z-]+", PAGE)) - {"--array", "--mpi"}  # Those are Slurm's.
    assert named <= set(re.findall(r"--[a-z][a-z-]+", help))
