"""Brings C and Python up to date with the built-in fields, and Python with the C header.

Run it after a change to either. A test fails until you do.
"""

import re
import runpy
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
PARAMETERS = ROOT / "fields/include/fieldstep/field_parameters.h"
FORMULAS = ROOT / "fields/src/simd/formulas.h"
C_HEADER = ROOT / "bindings/c/include/fieldstep/fieldstep_c.h"
C_MEMBERS = ROOT / "bindings/c/src/field_members.h"
PYTHON_FIELDS = ROOT / "bindings/python/fieldstep/_built_in_fields.py"
PYTHON_ABI = ROOT / "bindings/python/fieldstep/_abi.py"

NOTICE = "Written by bindings/generate.py: do not edit."
C_TYPES = {"double": "double", "Vec3": "fieldstep_vec3"}
CLASS_NAMES = {"Uniform": "UniformGravityField"}
MOST_POSITIONAL = 2  # A Python class with more parameters takes them by keyword.


class Parameter(NamedTuple):
    name: str
    type: str
    default: tuple[float, ...]
    is_required: bool
    note: str


class Kind(NamedTuple):
    stem: str  # "QuadraticDrag"
    name: str  # "quadratic_drag"
    summary: str
    parameters: list[Parameter]

    @property
    def has_grid(self) -> bool:
        return any(each.type == "VectorGrid" for each in self.parameters)


def snake_case(text: str) -> str:
    return re.sub(r"(?<=[a-z])[A-Z]", lambda capital: "_" + capital[0].lower(), text)


def find(pattern: str, text: str, what: str) -> re.Match[str]:
    if found := re.search(pattern, text, re.DOTALL):
        return found
    raise SystemExit(f"{what} was not found")


def read_kind(stem: str, structs: str, formulas: str) -> Kind:
    struct = find(rf"((?:///[^\n]*\n)+)struct {stem}Parameters \{{(.*?)\n\}};", structs, stem)
    formula = find(rf"struct BuiltIn<{stem}Parameters>.*?\n\}};", formulas, f"{stem}'s BuiltIn")[0]
    parameters = []
    for name, need in re.findall(r'parameter\("(\w+)", p\.\w+, Need::(\w+)', formula):
        member = find(rf"(\w+) {name}\b([^;]*); *(?:///< )?([^\n]*)", struct[2], f"{stem}'s {name}")
        default = tuple(map(float, re.findall(r"-?[\d.]+(?:e-?\d+)?", member[2])))
        default = default or (0.0,) * (3 if member[1] == "Vec3" else 1)
        parameters.append(Parameter(name, member[1], default, need == "Required", member[3]))
    summary = snake_case(" ".join(struct[1].replace("///", "").split()))
    return Kind(stem, find(r'kName = "(\w+)"', formula, f"{stem}'s kName")[1], summary, parameters)


def read_kinds(structs: str, formulas: str) -> list[Kind]:
    variant = find(r"using FieldParameters =(.*?);", structs, "FieldParameters")[1]
    return [read_kind(stem, structs, formulas) for stem in re.findall(r"(\w+)Parameters", variant)]


def c_members(kinds: list[Kind]) -> list[Parameter]:
    """Kinds that use one name share one member of fieldstep_field_def."""
    members: dict[str, Parameter] = {}
    for kind in kinds:
        for each in (each for each in kind.parameters if each.type in C_TYPES):
            if members.setdefault(each.name, each).default != each.default:
                raise SystemExit(f"{kind.name}'s {each.name} must have its namesakes' default")
    return list(members.values())


def c_header(header: str, kinds: list[Kind]) -> str:
    """New members go at the struct's end, where they change no offset."""
    names = [f"  FIELDSTEP_FIELD_{kind.name.upper()} = {i}," for i, kind in enumerate(kinds)]
    names[-1] = names[-1].removesuffix(",")
    lines = []
    for name, kind in zip(names, kinds):
        used = ("grid_*" if p.type == "VectorGrid" else snake_case(p.name) for p in kind.parameters)
        lines.append(f"{name:{max(map(len, names))}} /* {', '.join(used)} */\n")
    enum = find(r"  FIELDSTEP_FIELD_UNIFORM = 0,.*?\n(?=\};)", header, "the enum of fields")
    header = header.replace(enum[0], "".join(lines))

    struct = find(r"struct fieldstep_field_def \{.*?\n(?=\} )", header, "fieldstep_field_def")[0]
    added = ""
    for each in c_members(kinds):
        if f" {snake_case(each.name)};" not in struct:
            default = ", ".join(f"{number:g}" for number in each.default)
            note = f"{each.note} [{default}]" if any(each.default) else each.note
            comment = f" /* {note.strip()} */" if note else ""
            added += f"  {C_TYPES[each.type]} {snake_case(each.name)};{comment}\n"
    return header.replace(struct, struct + added)


def c_offsets(kinds: list[Kind]) -> str:
    rows = "".join(
        f'    {{"{each.name}", offsetof(fieldstep_field_def, {snake_case(each.name)})}},\n'
        for each in c_members(kinds)
    )
    return f"""#pragma once

// {NOTICE}

#include <cstddef>
#include <string_view>
#include <utility>

#include "fieldstep/fieldstep_c.h"

namespace fieldstep::c {{

/// Where each parameter of a built-in field lies in fieldstep_field_def.
inline constexpr std::pair<std::string_view, std::size_t> kFieldMembers[] = {{
{rows}}};

}}  // namespace fieldstep::c
"""


def python_class(kind: Kind, name: str) -> str:
    keywords = ", kw_only=True" if len(kind.parameters) > MOST_POSITIONAL else ""
    summary = textwrap.wrap(f'"""{kind.summary}"""', 96)
    lines = [*summary, ""]
    for each in kind.parameters:
        is_vector = each.type == "Vec3"
        line = f"{snake_case(each.name)}: {'Vector' if is_vector else 'float'}"
        if not each.is_required:
            line += f" = {each.default if is_vector else each.default[0]}"
        lines.append(f"{line}  # {each.note}" if each.note else line)
    return (
        f"\n\n@dataclass(frozen=True{keywords})\n"
        f"class {name}(BuiltInField, kind=_abi.FIELD_{kind.name.upper()}):\n"
        + textwrap.indent("\n".join(lines) + "\n", "    ")
    )


def python_fields(kinds: list[Kind]) -> str:
    """Those with a grid are in _fields.py."""
    named = {CLASS_NAMES.get(k.stem, f"{k.stem}Field"): k for k in kinds if not k.has_grid}
    exports = "".join(f'    "{name}",\n' for name in sorted(named))
    return f'''"""The built-in fields. {NOTICE}"""

from dataclasses import dataclass

from . import _abi
from ._fields import BuiltInField
from ._values import Vector

__all__ = [
{exports}]
{"".join(python_class(kind, name) for name, kind in named.items())}'''


def generated(structs: str, formulas: str) -> dict[Path, str]:
    kinds = read_kinds(structs, formulas)
    header = c_header(C_HEADER.read_text(encoding="utf-8"), kinds)
    translate = runpy.run_path(str(ROOT / "bindings/python/translate_header.py"))["translate"]
    return {
        C_HEADER: header,
        C_MEMBERS: c_offsets(kinds),
        PYTHON_FIELDS: python_fields(kinds),
        PYTHON_ABI: translate(header),
    }


if __name__ == "__main__":
    sources = (path.read_text(encoding="utf-8") for path in (PARAMETERS, FORMULAS))
    for path, text in generated(*sources).items():
        path.write_text(text, encoding="utf-8")
