"""Brings C and Python up to date with the fields and attributes, and Python with the C header.

Run it after a change to any of those. A test fails until you do.
"""

from collections.abc import Callable
from pathlib import Path

from generator import attributes, ctypes_module, fields
from generator.text import NOTICE

ROOT = Path(__file__).resolve().parent.parent

PARAMETERS = "fields/include/fieldstep/field_parameters.h"
FORMULAS = "fields/src/simd/formulas.h"
ATTRIBUTES = "layouts/src/body_attributes.h"
BODY = "layouts/include/fieldstep/body.h"
RIGID_DEF = "layouts/include/fieldstep/rigid_def.h"
SOFT_BODY = "kernel/include/fieldstep/soft_body.h"
WORLD = "kernel/include/fieldstep/world.h"

C_HEADER = "bindings/c/include/fieldstep/fieldstep_c.h"
C_SOURCE = "bindings/c/src/generated.cpp"
PYTHON_ABI = "bindings/python/fieldstep/_abi.py"
PYTHON_BODY = "bindings/python/fieldstep/_body.py"
PYTHON_FIELDS = "bindings/python/fieldstep/_built_in_fields.py"
PYTHON_METHODS = "bindings/python/fieldstep/_world_building.py"


def c_source(kinds: list[fields.Kind], described: list[attributes.Attribute]) -> str:
    return f"""// {NOTICE}
// clang-format off

#include "bindings/c/src/objects.h"

namespace fieldstep::c {{

{fields.c_pairs(kinds)}{attributes.c_pairs(described)}
}}  // namespace fieldstep::c

using namespace fieldstep;
using namespace fieldstep::c;
{attributes.c_setters(described)}"""


def generated(read: Callable[[str], str]) -> dict[str, str]:
    """What each file should hold. `read` gives what one holds now."""
    kinds = fields.read_kinds(read(PARAMETERS), read(FORMULAS))
    headers = "".join(map(read, (BODY, RIGID_DEF, SOFT_BODY, WORLD)))
    described = attributes.read_attributes(read(ATTRIBUTES), headers)
    header = attributes.c_header(fields.c_header(read(C_HEADER), kinds), described)
    return {
        C_HEADER: header,
        C_SOURCE: c_source(kinds, described),
        PYTHON_ABI: ctypes_module.translate(header),
        PYTHON_BODY: attributes.python_body(read(PYTHON_BODY), described),
        PYTHON_FIELDS: fields.python_fields(kinds),
        PYTHON_METHODS: attributes.python_methods(read(PYTHON_METHODS), described),
    }


def read_source(path: str) -> str:
    return (ROOT / path).read_text(encoding="utf-8")


if __name__ == "__main__":
    for path, text in generated(read_source).items():
        (ROOT / path).write_text(text, encoding="utf-8")
