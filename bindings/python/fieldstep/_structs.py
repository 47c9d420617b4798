"""Moves Python values in and out of the C structs, by their members' names and types."""

import ctypes as ct
import dataclasses
import re
from collections.abc import Iterable
from functools import cache
from typing import Any, Literal, TypeAlias, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._errors import InvalidArgumentError, InvalidTypeError
from ._library import c
from ._values import flag, floats, instance, integer, integers, pointer, real

Units: TypeAlias = Literal["force", "acceleration"]
FieldSampling: TypeAlias = Literal["per_substep", "per_step"]
Integrator: TypeAlias = Literal["semi_implicit_euler", "leapfrog"]
Axes: TypeAlias = Literal["x", "y", "z", "xy", "xz", "yz", "xyz"]
ActsAs: TypeAlias = Literal["force", "wind", "magnetic"]
PairKind: TypeAlias = Literal["lennard_jones", "gravity", "coulomb", "flock", "formula"]
VolumeShape: TypeAlias = Literal["sphere", "box"]
GravityShape: TypeAlias = Literal["point", "axis", "direction", "surface", "path"]
GravityFalloff: TypeAlias = Literal["constant", "linear", "inverse_square", "curve"]
GravityCombine: TypeAlias = Literal["priority", "add"]
BodyType: TypeAlias = Literal["static", "dynamic", "kinematic_position", "kinematic_velocity"]
JointKind: TypeAlias = Literal["ball", "hinge", "distance", "fixed"]
CcdMode: TypeAlias = Literal["disabled", "speculative", "swept"]
ContactPhase: TypeAlias = Literal["start", "stay", "end"]
EmitterShape: TypeAlias = Literal["box", "sphere", "mesh"]
DeathCause: TypeAlias = Literal["contact", "sink", "lifetime"]
Direction: TypeAlias = Literal[
    "up", "up_right", "right", "down_right", "down", "down_left", "left", "up_left"
]

S = TypeVar("S", bound=ct.Structure)
R = TypeVar("R", bound="Record")


class Choice:
    """A C enum, whose values Python spells as lower-case strings."""

    def __init__(self, prefix: str, words: Any) -> None:
        self._numbers = {
            word: getattr(_abi, f"{prefix}_{word.upper()}") for word in get_args(words)
        }
        self._words = {number: word for word, number in self._numbers.items()}

    def number(self, word: object, name: str) -> Any:
        if instance(word, name, str) not in self._numbers:
            raise InvalidArgumentError(f"{name} must be one of {list(self._numbers)}, not {word!r}")
        return self._numbers[word]

    def word(self, number: int) -> Any:
        return self._words[number]


UNITS = Choice("UNITS", Units)
CONTACT_PHASES = Choice("CONTACT", ContactPhase)
_CHOICES: dict[tuple[type, str], Choice] = {
    (_abi.Settings, "field_sampling"): Choice("SAMPLING", FieldSampling),
    (_abi.Settings, "integrator"): Choice("INTEGRATOR", Integrator),
    (_abi.PeriodicBox, "axes"): Choice("AXES", Axes),
    (_abi.FormulaDef, "acts_as"): Choice("ACTS_AS", ActsAs),
    (_abi.PairForceDef, "kind"): Choice("PAIR", PairKind),
    (_abi.Volume, "shape"): Choice("VOLUME", VolumeShape),
    (_abi.GravityDef, "shape"): Choice("GRAVITY", GravityShape),
    (_abi.GravityDef, "falloff"): Choice("FALLOFF", GravityFalloff),
    (_abi.GravityDef, "combine"): Choice("COMBINE", GravityCombine),
    (_abi.RigidDef, "type"): Choice("BODY", BodyType),
    (_abi.JointDef, "kind"): Choice("JOINT", JointKind),
    (_abi.EmitterDef, "shape"): Choice("EMITTER", EmitterShape),
    (_abi.Ccd, "mode"): Choice("CCD", CcdMode),
    (_abi.ArcadeForce, "direction"): Choice("ARCADE", Direction),
    (_abi.ArcadeForce, "blows_from"): Choice("ARCADE", Direction),
}
_FLAGS = {
    "cell_centered",
    "collide_connected",
    "dies_on_contact",
    "enabled",
    "prop",
    "self_collision",
    "sensor",
    "sensors",
    "shifted",
    "sleep_enabled",
    "stable_drag",
    "tethers",
    "wakes_sleeping_bodies",
}
_SHAPES: dict[Any, tuple[int, ...]] = {_abi.Vec3: (3,), _abi.Quat: (4,), _abi.Vec3 * 3: (3, 3)}
_RECORDS: dict[type, type["Record"]] = {}


class Record:
    """A frozen dataclass whose attributes are the like-named members of one C struct."""

    _struct: type[ct.Structure]
    _beside: tuple[str, ...] = ()
    """Numbers for which that struct has no room. The struct that holds it has them instead."""

    def __init_subclass__(cls, struct: type[ct.Structure]) -> None:
        cls._struct = struct
        _RECORDS[struct] = cls

    def __post_init__(self) -> None:
        # The round trip checks the types, and leaves plain numbers and tuples.
        vars(self).update(read(self._to_c(), self._inside()))
        vars(self).update({name: real(vars(self)[name], name) for name in self._beside})

    @classmethod
    def _inside(cls) -> list[str]:
        return [name for name in names_of(cls) if name not in cls._beside]

    def _to_c(self) -> Any:
        return make(self._struct, **{name: vars(self)[name] for name in self._inside()})

    @classmethod
    def _from_c(cls: type[R], struct: ct.Structure, holder: ct.Structure | None = None) -> R:
        record = object.__new__(cls)
        vars(record).update(read(struct, cls._inside()))
        vars(record).update({name: getattr(holder, name) for name in cls._beside})
        return record


def names_of(dataclass: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(dataclass)]


def require_known(given: Iterable[str], known: Iterable[str], owner: str) -> None:
    known = list(known)
    for name in given:
        if name not in known:
            raise InvalidTypeError(f"{owner} has no '{name}'; it has {', '.join(known)}")


@cache
def member_types(struct: Any) -> dict[str, Any]:
    return dict(struct._fields_)


@cache
def _defaults(struct: Any) -> bytes:
    blank = struct()
    if "struct_size" in member_types(struct):
        name = re.sub(r"\B([A-Z])", r"_\1", struct.__name__).lower()
        getattr(c, f"{name}_init")(blank, ct.sizeof(blank))
    return bytes(blank)


def vec3(value: Any, name: str) -> _abi.Vec3:
    return _abi.Vec3.from_buffer_copy(floats(value, name, (3,)).tobytes())


def array_of(vector: ct.Structure) -> NDArray[np.float64]:
    """A read-only copy."""
    return np.frombuffer(bytes(vector), np.float64)


def encode(struct: Any, name: str, value: Any) -> Any:
    """`value` as the member `name` of that type of struct takes it."""
    kind = member_types(struct)[name]
    if kind is ct.c_double:
        return real(value, name)
    if kind in _SHAPES:
        # A C matrix goes by columns.
        return kind.from_buffer_copy(floats(value, name, _SHAPES[kind]).T.tobytes())
    if issubclass(kind, ct.Array):
        row: Any = kind
        if row._type_ is ct.c_double:
            return row(*floats(value, name, (row._length_,)))
        return row(*integers(value, name, (row._length_,), row._type_))
    if kind in _RECORDS:
        return instance(value, name, _RECORDS[kind])._to_c()
    if (struct, name) in _CHOICES:
        return _CHOICES[struct, name].number(value, name)
    if name in _FLAGS:
        return flag(value, name)
    if issubclass(kind, ct.Structure):
        return value
    if kind is ct.c_int32:
        return integer(value, name, -(2**31), 2**31 - 1)
    return integer(value, name, high=kind(-1).value)


def decode(struct: Any, name: str) -> Any:
    types = member_types(struct.__class__)
    kind, value = types[name], getattr(struct, name)
    if f"has_{name}" in types and not getattr(struct, f"has_{name}"):
        return None
    if kind in _SHAPES:
        numbers = np.frombuffer(value, np.float64).reshape(_SHAPES[kind]).T.tolist()
        return tuple(tuple(each) if isinstance(each, list) else each for each in numbers)
    if issubclass(kind, ct.Array):
        return tuple(value)
    if kind in _RECORDS:
        return _RECORDS[kind]._from_c(value, struct)
    if (type(struct), name) in _CHOICES:
        return _CHOICES[type(struct), name].word(value)
    return bool(value) if name in _FLAGS else value


def _holder(struct: Any, name: str) -> Any:
    """A position and a rotation are given one by one, where C has a pose."""
    return struct if name in member_types(struct.__class__) else struct.pose


def fill(struct: S, /, **values: object) -> S:
    """None leaves out a member that has a `has_` flag."""
    for name, value in values.items():
        if f"has_{name}" in member_types(struct.__class__):
            setattr(struct, f"has_{name}", value is not None)
            if value is None:
                continue
        holder = _holder(struct, name)
        setattr(holder, name, encode(type(holder), name, value))
        if isinstance(value, Record):
            used = [beside for beside in value._beside if beside in member_types(holder.__class__)]
            fill(holder, **{beside: vars(value)[beside] for beside in used})
    return struct


def make(struct: type[S], /, **values: object) -> S:
    """The library's defaults, with `values` over them."""
    return fill(struct.from_buffer_copy(_defaults(struct)), **values)


def read(struct: ct.Structure, names: Iterable[str]) -> dict[str, Any]:
    return {name: decode(_holder(struct, name), name) for name in names}


def lend(struct: ct.Structure, name: str, array: NDArray[Any]) -> None:
    """Points a member at a packed array, which then lives as long as the struct."""
    setattr(struct, name, pointer(array, member_types(struct.__class__)[name]._type_))


def lend_all(struct: ct.Structure, name: str, count: str, items: list[Any]) -> None:
    """The same for an array of structs, whose length goes in the member `count`."""
    array = (member_types(struct.__class__)[name]._type_ * len(items))(*items)
    vars(struct)[f"_{name}"] = items, array
    setattr(struct, name, array)
    setattr(struct, count, len(items))
