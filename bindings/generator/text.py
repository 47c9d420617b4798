"""Small steps in reading and editing source text."""

import re

NOTICE = "Written by bindings/generate.py: do not edit."


def snake_case(text: str) -> str:
    return re.sub(r"(?<=[a-z])[A-Z]", lambda capital: "_" + capital[0].lower(), text)


def find(pattern: str, text: str, what: str) -> re.Match[str]:
    if found := re.search(pattern, text, re.DOTALL):
        return found
    raise SystemExit(f"{what} was not found")


def with_c_member(header: str, struct: str, declaration: str, note: str = "") -> str:
    """A new member goes at the struct's end, where it changes no offset."""
    text = find(rf"struct {struct} \{{.*?\n(?=\}} )", header, struct)[0]
    if f" {declaration.split()[-1]};" in text:
        return header
    comment = f" /* {note.strip()} */" if note.strip() else ""
    return header.replace(text, f"{text}  {declaration};{comment}\n")
