"""`fieldstep bench`. What it reports is checked, and never how long anything took."""

import json
import re

import pytest
from conftest import Shell

QUICK = ("--seconds", "0.01", "--steps", "5", "--json")


def bench(shell, *arguments):
    return json.loads(shell.call("bench", *arguments, *QUICK).stdout)


@pytest.mark.parametrize("name", ["effects", "moon", "ring_station", "anti_gravity", "flag"])
def test_every_field_of_an_example_gets_a_row(shell, name):
    scene = Shell.scenes / f"{name}.toml"
    report = bench(shell, scene)
    text = scene.read_text()
    tables = re.findall(r"^\[\[field\]\].*?^kind = \"(\w+)\"", text, re.S | re.M)
    tables += ["gravity"] * text.count("[[gravity_field]]")
    assert [field["kind"] for field in report["fields"]] == tables
    assert report["rounds"] >= 5
    for cost in (report["whole_step"], report["without_fields"]):
        assert 0 < cost["lower_quartile"] <= cost["median"] <= cost["upper_quartile"]


def test_rows_are_named_as_set_takes_them_and_skip_what_is_off(shell):
    field = '[[field]]\nkind = "drag"\nunits = "force"\ncoefficient = 1\n'
    shell.write(
        "a.toml",
        f'[[bodies]]\n[[collider]]\nshape = "plane"\n{field}enabled = false\n{field}'
        f'{field}name = "air"\n[[gravity_field]]\nname = "\\u001b[2J"\n',
    )
    report = bench(shell, "a.toml", "--threads", "2")
    assert [row["key"] for row in report["fields"]][:2] == ["field.1", "field.air"]
    assert (report["bodies"], report["threads"]) == (1, 2)
    assert len(bench(shell, "a.toml", "--set", "field.air.enabled=false")["fields"]) == 2

    text = shell.call("bench", "a.toml", "--seconds", "0.01").stdout
    assert "field.air" in text and "the whole step" in text and "\x1b" not in text


def test_it_says_why_it_cannot_time(shell):
    shell.write("empty.toml", "")
    assert "no body is awake" in shell.call("bench", "empty.toml", status=2).stderr
    assert "--seconds" in shell.call("bench", "empty.toml", "--seconds", "-1", status=2).stderr
