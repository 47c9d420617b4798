"""The ordered fields of a world or a stepper."""

import math
from collections.abc import Iterator
from typing import Any

from . import _abi
from ._abi import ALL_GROUPS
from ._core import Attribute, Core, Handle
from ._errors import Error
from ._fields import CLASS_OF_KIND, GRID_ATTRIBUTES, BuiltInField, Field
from ._formulas import Formula, FormulaField, listed_constants
from ._library import c
from ._records import Volume
from ._structs import UNITS, Units, decode, fill, make, names_of, read, require_known
from ._values import T, instance, integer, real


class _Option(Attribute[T, T]):
    def _get(self, entry: "FieldEntry") -> Any:
        return decode(entry._options(), self._name)

    def _set(self, entry: "FieldEntry", value: object) -> None:
        with entry._core.lock:
            entry._call(c.field_list_set_options, fill(entry._options(), **{self._name: value}))


class FieldEntry(Handle):
    """A field in a list, with its own copy of the parameters. Changes keep its place."""

    __slots__ = ()
    _struct = _abi.FieldEntry

    enabled = _Option[bool]("Whether it acts at all.")
    groups = _Option[int]("Must share a bit with a body's groups.")
    start_time = _Option[float]("Seconds. It acts while start_time <= t < stop_time.")
    stop_time = _Option[float]("Seconds.")

    @property
    def units(self) -> Units:
        """What the field's value means."""
        units: Units = UNITS.word(self._core.get(c.field_list_get_units, self._handle))
        return units

    @property
    def parameters(self) -> dict[str, Any]:
        """A copy of a built-in field's parameters, without its grid, or a formula's constants."""
        if self._is_formula():
            return self._constants()
        definition = self._definition()
        return read(definition, _parameter_names(definition))

    def update(self, **parameters: Any) -> None:
        """Changes some of `parameters`."""
        with self._core.lock:
            if self._is_formula():
                return self._set_constants(parameters)
            definition = self._definition()
            kind = CLASS_OF_KIND[definition.kind].__name__
            require_known(parameters, _parameter_names(definition), f"a {kind}'s entry")
            self._call(c.field_list_set_parameters, fill(definition, **parameters))

    @property
    def formula(self) -> FormulaField:
        """Of a formula or a thermal field, with its constants as they are now."""
        with self._core.lock:
            own = self._core.get_struct(_abi.FormulaDef, c.field_list_get_formula, self._handle)
            return FormulaField._from_c(own, self._constants())

    def replace(self, field: BuiltInField | Formula) -> None:
        """Puts a built-in field in place of another, or a formula likewise. The volumes stay."""
        if isinstance(field, Formula):
            return self._call(c.field_list_set_formula, field._to_c())
        self._call(c.field_list_set_parameters, instance(field, "field", BuiltInField)._to_c())

    def volume(self, level: int = 0) -> Volume:
        """Of a VolumeField. Level 0 is the innermost."""
        level = integer(level, "level")
        return Volume._from_c(
            self._core.get_struct(_abi.Volume, c.field_list_get_volume, self._handle, level)
        )

    def set_volume(self, volume: Volume, level: int = 0) -> None:
        """Moves or reshapes a VolumeField."""
        volume = instance(volume, "volume", Volume)
        self._call(c.field_list_set_volume, integer(level, "level"), volume._to_c())

    def remove(self) -> None:
        """Takes it out of its list."""
        with self._core.lock:
            self._call(c.field_list_remove)
            self._core.custom_fields.pop(self._key, None)

    def _is_formula(self) -> bool:
        return bool(self._core.get(c.field_list_is_formula, self._handle))

    def _constants(self) -> dict[str, float]:
        with self._core.lock:
            return listed_constants(c.field_list_constants, self._core.id, self._handle)

    def _set_constants(self, constants: dict[str, Any]) -> None:
        before = self._constants()
        require_known(constants, before, "the formula")
        try:
            for name, value in constants.items():
                self._call(c.field_list_set_constant, name.encode(), real(value, name))
        except Error:
            for name in reversed(constants):
                self._call(c.field_list_set_constant, name.encode(), before[name])
            raise

    def _definition(self) -> _abi.FieldDef:
        return self._core.get_struct(_abi.FieldDef, c.field_list_get_parameters, self._handle)

    def _options(self) -> _abi.FieldOptions:
        return self._core.get_struct(_abi.FieldOptions, c.field_list_get_options, self._handle)


def _parameter_names(definition: _abi.FieldDef) -> list[str]:
    names = names_of(CLASS_OF_KIND[definition.kind])
    return [name for name in names if name not in GRID_ATTRIBUTES]


class FieldList:
    """Fields in the order in which each body sums them."""

    __slots__ = ("_core",)

    def __init__(self, core: Core) -> None:
        self._core = core

    def add(
        self,
        field: Field,
        units: Units,
        *,
        enabled: bool = True,
        groups: int = ALL_GROUPS,
        start_time: float = -math.inf,
        stop_time: float = math.inf,
        wakes_sleeping_bodies: bool = False,
    ) -> FieldEntry:
        """Appends a field, whose value is a "force" in N or an "acceleration" in m/s^2.

        It acts on bodies whose groups share a bit with `groups`, while start_time <= t < stop_time.
        """
        field = instance(field, "field", Field)
        options = make(
            _abi.FieldOptions,
            enabled=enabled,
            groups=groups,
            start_time=start_time,
            stop_time=stop_time,
            wakes_sleeping_bodies=wakes_sleeping_bodies,
        )
        core, number = self._core, UNITS.number(units, "units")
        with core.lock:
            entry = FieldEntry(core, core.get(c.field_list_add, field._owned.id, number, options))
            if field._is_custom():
                core.custom_fields[entry._key] = field
        return entry

    def __len__(self) -> int:
        return len(self._entries())

    def __iter__(self) -> Iterator[FieldEntry]:
        return iter(self._entries())

    def __getitem__(self, index: int) -> FieldEntry:
        return self._entries()[index]

    def _entries(self) -> list[FieldEntry]:
        return FieldEntry._all(self._core, self._core.get_keys(c.field_list_entries))

    def _drop_unused_custom_fields(self) -> None:
        for key in self._core.custom_fields.keys() - {entry._key for entry in self}:
            del self._core.custom_fields[key]
