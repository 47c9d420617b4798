"""The instruction set that the kernels use. The choice changes speed, never a result."""

from ._library import c, listed_names, output
from ._values import c_string, instance


def supported_isas() -> list[str]:
    """Which of "scalar", "sse2", "avx2", "avx512" and "neon" this CPU runs, narrowest first."""
    return [name.decode() for name in listed_names(c.supported_isas)]


def active_isa() -> str:
    """The last `set_isa`, or else the FIELDSTEP_ISA environment variable, or else the widest."""
    return str(output(c.get_isa).decode())


def set_isa(name: str) -> None:
    """Forces one for the whole process."""
    c.set_isa(c_string(instance(name, "name", str).encode(errors="replace"), "name"))
