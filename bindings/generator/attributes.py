"""The per-body attributes in C and Python."""

import re
from typing import NamedTuple

from .text import find, snake_case, with_c_member

# For each definition: its C struct, and the Python methods that take its members.
DEFINITIONS = {
    "BodyDef": ("fieldstep_body_def", ("add_body", "add_bodies", "add_emitter")),
    "RigidDef": ("fieldstep_rigid_def", ("add_rigid_body",)),
    "SoftBodyDef": ("fieldstep_soft_body_def", ("add_soft_body",)),
}


class Attribute(NamedTuple):
    name: str  # "linearDamping"
    array: str  # "linearDampings"
    type: str  # In C.
    default: str
    note: str
    definitions: list[str]  # Those that have it.
    setter: str | None  # World's.

    @property
    def last_word(self) -> str:
        """A parameter's name that suits both C and C++."""
        return self.key.split("_")[-1]

    @property
    def key(self) -> str:
        return snake_case(self.name)


def read_attributes(descriptions: str, headers: str) -> list[Attribute]:
    def member_of(struct: str, name: str) -> re.Match[str] | None:
        members = find(rf"struct {struct} \{{.*?\n\}};", headers, struct)[0]
        return re.search(rf" (?:std::)?(double|uint32_t) {name} = (.*?); *(?:///< )?(.*)", members)

    attributes = []
    for name, array in re.findall(r"^  FIELDSTEP_NAMES\((\w+), (\w+)\)", descriptions, re.M):
        if member := member_of("BodyDef", name):
            owners = [struct for struct in DEFINITIONS if member_of(struct, name)]
            setter = f"set{name[0].upper()}{name[1:]}"
            found = setter if f"void {setter}(BodyHandle" in headers else None
            attribute = Attribute(name, array, member[1], member[2], member[3], owners, found)
            attributes.append(attribute)
    return attributes


def c_setter(each: Attribute, indent: str) -> str:
    parameters = f"fieldstep_world world, fieldstep_body body, {each.type} {each.last_word}"
    return f"fieldstep_status fieldstep_body_set_{each.key}(\n{indent}{parameters})"


def c_header(header: str, attributes: list[Attribute]) -> str:
    for each in attributes:
        note = each.note if each.default == "0" else f"{each.note} [{each.default}]"
        for struct in each.definitions:
            header = with_c_member(header, DEFINITIONS[struct][0], f"{each.type} {each.key}", note)
        array = f"const {each.type}* {snake_case(each.array)}"
        header = with_c_member(header, "fieldstep_body_arrays", array)
        if each.setter and f" fieldstep_body_set_{each.key}(" not in header:
            following = "FIELDSTEP_API fieldstep_status fieldstep_body_set_ccd("
            added = f"FIELDSTEP_API {c_setter(each, '    ')};\n"
            header = header.replace(following, added + following)
    return header


def c_pairs(attributes: list[Attribute]) -> str:
    text = ""
    for struct, (c_struct, _) in DEFINITIONS.items():
        text += f"\nvoid pairAttributes(Pairing pair, {c_struct}& c, {struct}& cpp) {{\n"
        for each in (each for each in attributes if struct in each.definitions):
            text += f"  pair(c.{each.key}, cpp.{each.name});\n"
        text += "}\n"
    text += "\nvoid lendAttributes(const fieldstep_body_arrays& c, BodyArrays& cpp) {\n"
    for each in attributes:
        array = f"c.{snake_case(each.array)}"
        text += f"  if ({array} != nullptr) cpp.{each.array} = {{{array}, c.count}};\n"
    return text + "}\n"


def c_setters(attributes: list[Attribute]) -> str:
    return "".join(
        f"\n{c_setter(each, '    ')} {{\n"
        "  return changing(world, "
        f"[&](World& it) {{ it.{each.setter}(toCpp(body), {each.last_word}); }});"
        "\n}\n"
        for each in attributes
        if each.setter
    )


def python_methods(source: str, attributes: list[Attribute]) -> str:
    """Adds the keywords that are missing."""
    for each in attributes:
        for method in (name for struct in each.definitions for name in DEFINITIONS[struct][1]):
            start = find(rf"def {method}\(.*?\n(?= +ccd: )", source, method)[0]
            if f" {each.key}: " not in start:
                kind = "ArrayLike" if method == "add_bodies" else "float"
                keyword = f"        {each.key}: {kind} = {float(each.default)},\n"
                source = source.replace(start, start + keyword)
    arrays = "".join(f'    "{each.key}": "{snake_case(each.array)}",\n' for each in attributes)
    return source.replace(find(r"(?<=_ARRAYS = \{\n).*?(?=\})", source, "_ARRAYS")[0], arrays)


def python_body(source: str, attributes: list[Attribute]) -> str:
    """Adds the properties that are missing."""
    for each in attributes:
        if each.setter and f" {each.key} = _OfBody" not in source:
            added = f'    {each.key} = _OfBody[float, float]("{each.note}")\n'
            source = source.replace("    ccd = _OfBody", added + "    ccd = _OfBody")
    return source
