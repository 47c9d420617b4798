"""Turns the C header into ctypes."""

import re
from collections.abc import Iterator

PROLOGUE = '''"""fieldstep_c.h in ctypes. Written by bindings/generate.py: do not edit."""

import ctypes as ct
from typing import Any
'''

PRIMITIVES = {
    "char*": "ct.c_char_p",
    "double": "ct.c_double",
    "fieldstep_status": "ct.c_int32",
    "int32_t": "ct.c_int32",
    "int64_t": "ct.c_int64",
    "size_t": "ct.c_size_t",
    "uint8_t": "ct.c_uint8",
    "uint32_t": "ct.c_uint32",
    "uint64_t": "ct.c_uint64",
    "void": "None",
    "void*": "ct.c_void_p",
}


def ctype(c_type: str) -> str:
    c_type = c_type.removeprefix("const ")
    if c_type in PRIMITIVES:
        return PRIMITIVES[c_type]
    if c_type.endswith("*"):
        return f"ct.POINTER({ctype(c_type[:-1])})"
    if not c_type.startswith("fieldstep_"):
        raise ValueError(f"no ctypes type is known for '{c_type}'")
    return c_type.removeprefix("fieldstep_").title().replace("_", "")


def signature(result: str, parameters: str) -> str:
    """The result's type, and then each parameter's."""
    named = [] if parameters == "void" else parameters.split(",")
    return ", ".join(map(ctype, [result, *(each.strip().rsplit(" ", 1)[0] for each in named)]))


def members(body: str) -> Iterator[tuple[str, str]]:
    for member in filter(None, map(str.strip, body.split(";"))):
        if callback := re.fullmatch(r"(.+) \(\*(\w+)\)\((.*)\)", member):
            yield callback[2], f"ct.CFUNCTYPE({signature(callback[1], callback[3])})"
        elif array := re.fullmatch(r"(.+) (\w+)\[(\d+)\]", member):
            yield array[2], f"{ctype(array[1])} * {array[3]}"
        else:
            c_type, names = member.replace(", ", ",").rsplit(" ", 1)
            yield from ((name, ctype(c_type)) for name in names.split(","))


def translate(header: str) -> str:
    code = " ".join(re.sub(r"/\*.*?\*/", "", header, flags=re.DOTALL).split())
    lines = [PROLOGUE]
    constants = re.findall(r"#define FIELDSTEP_(\w+) (0x[0-9A-F]+|\d+)", code)
    constants += re.findall(r"FIELDSTEP_(\w+) = (\d+)", code)
    lines += [f"{name} = {value}" for name, value in constants]

    types = r"typedef (?:struct (\w+) \{(.*?)\}|(\w+) \(\*(\w+)\)\((.*?)\);)"
    for struct, body, result, callback, parameters in re.findall(types, code):
        if struct:
            lines += ["", "", f"class {ctype(struct)}(ct.Structure):", "    _fields_ = ("]
            lines += [f'        ("{name}", {member}),' for name, member in members(body)]
            lines += ["    )"]
        else:
            lines += ["", "", f"{ctype(callback)} = ct.CFUNCTYPE({signature(result, parameters)})"]

    lines += ["", "", "# Each function's result, and then its parameters."]
    lines += ["FUNCTIONS: dict[str, list[Any]] = {"]
    functions = r"FIELDSTEP_API ((?:const )?[\w*]+) fieldstep_(\w+)\((.*?)\);"
    for result, name, parameters in re.findall(functions, code):
        lines += [f'    "{name}": [{signature(result, parameters)}],']
    return "\n".join([*lines, "}", ""])
