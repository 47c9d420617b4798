"""The package agrees with the C header, and says so if its library does not."""

import ctypes as ct
import importlib
import inspect
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import fieldstep as fs
import pytest
from fieldstep import _abi, _fields, _structs
from support import ROOT

sys.path.insert(0, str(ROOT / "bindings"))
generate = importlib.import_module("generate")
HEADER = ROOT / generate.C_HEADER


def test_the_generated_files_are_current():
    for path, wanted in generate.generated(generate.read_source).items():
        assert generate.read_source(path) == wanted, "run bindings/generate.py"


def generated_after(*edits):
    """Each edit is a path, a text in that file, and what goes before it."""

    def read(path):
        text = generate.read_source(path)
        for _, following, added in (edit for edit in edits if edit[0] == path):
            assert following in text
            text = text.replace(following, added + following, 1)
        return text

    return generate.generated(read)


def with_shear(radius_default):
    struct = (
        "/// Grows with height.\nstruct ShearParameters {\n"
        f"  double shearRate = 2;  ///< 1/s\n  double radius = {radius_default};\n}};\n\n"
    )
    formula = (
        'struct BuiltIn<ShearParameters> {\n  kName = "shear";\n'
        '  parameter("shearRate", p.shearRate, Need::Optional);\n'
        '  parameter("radius", p.radius, Need::Required);\n};\n'
    )
    return generated_after(
        (generate.PARAMETERS, ">;\n\nenum class VolumeShape", ", ShearParameters"),
        (generate.PARAMETERS, "enum class VolumeShape", struct),
        (generate.FORMULAS, "}  // namespace", formula),
    )


def test_a_new_field_reaches_c_and_python_and_moves_no_member():
    files = with_shear(1)
    header = files[generate.C_HEADER]
    assert "FIELDSTEP_FIELD_SHEAR = 14" in header
    assert "  double shear_rate; /* 1/s [2] */\n} fieldstep_field_def;" in header
    assert '("shear_rate", ct.c_double)' in files[generate.PYTHON_ABI]
    assert "class ShearField(" in files[generate.PYTHON_FIELDS]


def test_a_parameter_that_c_could_not_give_its_own_default_is_refused():
    with pytest.raises(SystemExit, match="shear's radius"):
        with_shear(5)


def test_a_new_attribute_reaches_c_and_python_and_moves_no_member():
    files = generated_after(
        (generate.BODY, "  ContactProperties contact", "  double heatFlux = 3;  ///< W\n"),
        (generate.ATTRIBUTES, "#undef", "  FIELDSTEP_NAMES(heatFlux, heatFluxes)\n"),
        (generate.WORLD, "  void setCcd", "  void setHeatFlux(BodyHandle body, double flux);\n"),
    )
    header = files[generate.C_HEADER]
    assert "  double heat_flux; /* W [3] */\n} fieldstep_body_def;" in header
    assert "  const double* heat_fluxes;\n} fieldstep_body_arrays;" in header
    assert "it.setHeatFlux(" in files[generate.C_SOURCE]
    assert '"body_set_heat_flux"' in files[generate.PYTHON_ABI]
    assert "heat_flux = _OfBody" in files[generate.PYTHON_BODY]
    assert files[generate.PYTHON_METHODS].count("heat_flux: float = 3.0") == 2


def test_every_function_is_bound():
    assert len(_abi.FUNCTIONS) == len(re.findall("^FIELDSTEP_API", HEADER.read_text(), re.M))


def test_a_compiler_lays_the_structs_out_as_ctypes_does():
    claims = []
    for name in re.findall(r"typedef struct (\w+)", HEADER.read_text()):
        struct = getattr(_abi, generate.ctypes_module.ctype(name))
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
        (fs.SoftShape.filled_mesh, [_abi.SoftShapeDef]),
        (fs.FieldList.add, [_abi.FieldOptions]),
        (fs.GravityList.add, [_abi.GravityDef]),
        (fs.World.add_body, [_abi.BodyDef]),
        (fs.World.add_bodies, [_abi.BodyDef]),
        (fs.World.add_rigid_body, [_abi.RigidDef]),
        (fs.World.add_joint, [_abi.JointDef]),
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
