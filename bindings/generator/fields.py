"""The built-in fields in C and Python."""

import re
import textwrap
from typing import NamedTuple

from .text import NOTICE, find, snake_case, with_c_member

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
    names = [f"  FIELDSTEP_FIELD_{kind.name.upper()} = {i}," for i, kind in enumerate(kinds)]
    names[-1] = names[-1].removesuffix(",")
    lines = []
    for name, kind in zip(names, kinds):
        used = ("grid_*" if p.type == "VectorGrid" else snake_case(p.name) for p in kind.parameters)
        lines.append(f"{name:{max(map(len, names))}} /* {', '.join(used)} */\n")
    enum = find(r"  FIELDSTEP_FIELD_UNIFORM = 0,.*?\n(?=\};)", header, "the enum of fields")
    header = header.replace(enum[0], "".join(lines))

    for each in c_members(kinds):
        default = ", ".join(f"{number:g}" for number in each.default)
        note = f"{each.note} [{default}]" if any(each.default) else each.note
        member = f"{C_TYPES[each.type]} {snake_case(each.name)}"
        header = with_c_member(header, "fieldstep_field_def", member, note)
    return header


def c_pairs(kinds: list[Kind]) -> str:
    text = "void pairMembers(Pairing pair, fieldstep_field_def& c, FieldParameters& cpp) {\n"
    for kind in kinds:
        text += f"  if (auto* p = std::get_if<{kind.stem}Parameters>(&cpp)) {{\n"
        for each in (each for each in kind.parameters if each.type in C_TYPES):
            text += f"    pair(c.{snake_case(each.name)}, p->{each.name});\n"
        text += "  }\n"
    return text + "}\n"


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
