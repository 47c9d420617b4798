"""The package agrees with the C header, and says so if its library does not."""

import ctypes as ct
import inspect
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import fieldstep as fs
import pytest
from fieldstep import _abi, _fields, _structs
from support import ROOT

GENERATOR = runpy.run_path(str(ROOT / "bindings/python/generate_abi.py"))
HEADER = GENERATOR["HEADER"]


def test_the_generated_file_is_current():
    wanted = GENERATOR["translate"](HEADER.read_text())
    assert Path(_abi.__file__).read_text() == wanted, "run bindings/python/generate_abi.py"


def test_every_function_is_bound():
    assert len(_abi.FUNCTIONS) == len(re.findall("^FIELDSTEP_API", HEADER.read_text(), re.M))


def test_a_compiler_lays_the_structs_out_as_ctypes_does():
    claims = []
    for name in re.findall(r"typedef struct (\w+)", HEADER.read_text()):
        struct = getattr(_abi, GENERATOR["ctype"](name))
        claims.append(f"sizeof({name}) == {ct.sizeof(struct)}")
        for member, kind in struct._fields_:
            claims.append(f"offsetof({name}, {member}) == {getattr(struct, member).offset}")
            claims.append(f"sizeof({name}::{member}) == {ct.sizeof(kind)}")
    assert len(claims) > 400
    source = f'#include "{HEADER}"\n' + "".join(f"static_assert({each});\n" for each in claims)
    command = [os.environ.get("CXX", "c++"), "-std=c++17", "-fsyntax-only", "-xc++", "-"]
    subprocess.run(command, input=source.encode(), check=True)


@pytest.mark.parametrize(
    "function, structs",
    [
        (fs.Settings, [_abi.Settings]),
        (fs.Volume, [_abi.Volume]),
        (fs.SoftProperties, [_abi.SoftShapeDef]),
        (fs.SoftShape.cloth, [_abi.SoftShapeDef]),
        (fs.FieldList.add, [_abi.FieldOptions]),
        (fs.GravityList.add, [_abi.GravityDef]),
        (fs.World.add_body, [_abi.BodyDef]),
        (fs.World.add_bodies, [_abi.BodyDef]),
        (fs.World.add_rigid_body, [_abi.RigidDef]),
        (fs.World.add_soft_body, [_abi.SoftBodyDef]),
        (fs.World.add_emitter, [_abi.EmitterDef, _abi.BodyDef]),
        (fs.HostBodies, [_abi.HostBodies]),
        (fs.arcade.Batch, [_abi.ArcadeDef]),
        (fs.arcade.Member, [_abi.ArcadeMember]),
        (fs.arcade.Gravity, [_abi.ArcadeForce]),
        (fs.arcade.Atmosphere, [_abi.ArcadeForce]),
        (fs.arcade.Wind, [_abi.ArcadeForce]),
        *((field, [_abi.FieldDef]) for field in _fields.CLASS_OF_KIND.values()),
    ],
)
def test_defaults_are_those_of_the_library(function, structs):
    defaults = {
        name: parameter.default
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.default not in (parameter.empty, None, ())
    }
    for struct in structs:
        members = [*_structs.member_types(struct)]
        members += ["position", "rotation"] if "pose" in members else []
        shared = {name: defaults[name] for name in members if name in defaults}
        assert bytes(_structs.make(struct, **shared)) == bytes(_structs.make(struct))


@pytest.mark.parametrize(
    "fault, cause",
    [
        ("missing", "No such file"),
        ("older", "the package needs 999"),
        ("incomplete", "fieldstep_not_there"),
    ],
)
def test_a_bad_library_is_an_import_error(tmp_path, fault, cause):
    package = shutil.copytree(Path(fs.__file__).parent, tmp_path / "fieldstep")
    if fault == "missing":
        (package / "libfieldstep_c.so").unlink()
    else:
        change = "ABI_VERSION = 999" if fault == "older" else "FUNCTIONS['not_there'] = [None]"
        with open(package / "_abi.py", "a") as file:
            file.write(change)
    result = subprocess.run(
        [sys.executable, "-c", "import fieldstep"], cwd=tmp_path, capture_output=True, text=True
    )
    last = result.stderr.splitlines()[-1]
    assert last.startswith("ImportError: fieldstep cannot use its library")
    assert cause in last
