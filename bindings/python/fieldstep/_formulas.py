"""Fields that are written as formulas. docs/formulas.md has their language."""

import ctypes as ct
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, TypeAlias

import numpy as np

from . import _abi
from ._errors import InvalidArgumentError
from ._fields import Field
from ._library import Owned, c, create, listed
from ._structs import ActsAs, decode, lend_all, make
from ._values import c_text, named, real, wrong_type

Expression: TypeAlias = str | float
"""A formula's text, or a number."""


def expression_text(value: object, name: str) -> bytes:
    if isinstance(value, str):
        return c_text(value, name)
    if not np.isfinite(number := real(value, name)):
        raise InvalidArgumentError(f"{name} must be finite, not {number}")
    return repr(number).removesuffix(".0").encode()


def lend_constants(definition: ct.Structure, constants: object) -> None:
    given = named(constants, "constants")
    items = [_abi.Constant(key, real(value, label)) for key, label, value in given]
    lend_all(definition, "constants", "constant_count", items)


def listed_constants(function: Any, *arguments: object) -> dict[str, float]:
    items = listed(function, np.dtype([("name", np.uintp), ("value", np.float64)]), *arguments)
    return {ct.string_at(name).decode(): value for name, value in items.tolist()}


class Formula(Field):
    """A field of your own, which is stepped, hashed and stored as a built-in one is."""

    def _to_c(self) -> _abi.FormulaDef:
        raise NotImplementedError

    def _definition(self, acts_as: ActsAs, *texts: str) -> _abi.FormulaDef:
        own = vars(self)
        definition = make(_abi.FormulaDef, acts_as=acts_as, seed=own["seed"])
        definition.name = c_text(own["name"], "name")
        for name in texts:
            setattr(definition, name, expression_text(own[name], name))
        lend_constants(definition, own["constants"])
        own["constants"] = dict(own["constants"] or {})
        return definition

    def _create(self) -> Owned:
        return create(c.field_create_formula, c.field_destroy, self._to_c())


@dataclass(frozen=True, eq=False)
class FormulaField(Formula):
    """Three formulas of x y z vx vy vz t mass radius age, the `constants`, and attributes.

    As a "force" the field is that value. As a "wind" it is coefficient * (value - velocity), and
    as "magnetic" it is velocity x (charge * value). A wind with a `kt` is also a ThermalField.
    """

    value: Sequence[Expression]
    constants: Mapping[str, float] = field(default_factory=dict)
    _: KW_ONLY
    acts_as: ActsAs = "force"
    coefficient: Expression | None = None
    """A wind needs it."""
    charge: Expression = 1
    kt: Expression = 0
    seed: int = 0
    name: str = ""
    """For messages."""

    def _to_c(self) -> _abi.FormulaDef:
        if isinstance(self.value, str) or not isinstance(self.value, (Sequence, np.ndarray)):
            raise wrong_type("value", "three formulas or numbers", self.value)
        if len(self.value) != 3:
            raise InvalidArgumentError(f"value must have 3 items, not {len(self.value)}")
        definition = self._definition(self.acts_as, "charge", "kt")
        if self.coefficient is not None:
            definition.coefficient = expression_text(self.coefficient, "coefficient")
        elif self.acts_as == "wind":
            raise InvalidArgumentError("a wind needs a coefficient")
        vars(self)["value"] = tuple(self.value)
        definition.value = tuple(expression_text(part, "value") for part in self.value)
        return definition

    @classmethod
    def _from_c(cls, definition: _abi.FormulaDef, constants: dict[str, float]) -> "FormulaField":
        texts = ("coefficient", "charge", "kt", "name")
        return cls(
            [part.decode() for part in definition.value],
            constants,
            acts_as=decode(definition, "acts_as"),
            seed=definition.seed,
            **{name: getattr(definition, name).decode(errors="replace") for name in texts},
        )


@dataclass(frozen=True, eq=False)
class ThermalField(Formula):
    """Langevin's: drag, and the noise that keeps bodies at the temperature `kt`, in joules."""

    kt: Expression
    coefficient: Expression
    """kg/s as a force, 1/s as an acceleration"""
    _: KW_ONLY
    seed: int = 0
    constants: Mapping[str, float] = field(default_factory=dict)
    name: str = ""

    def _to_c(self) -> _abi.FormulaDef:
        return self._definition("wind", "kt", "coefficient")
