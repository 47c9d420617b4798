"""What a world or a stepper shares with the things inside it."""

import ctypes as ct
import sys
import threading
import weakref
from typing import Any, ClassVar, Generic, NoReturn, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from . import _abi
from ._callbacks import call_with_callbacks
from ._errors import InvalidArgumentError
from ._library import Function, Owned, c, create, listed, output
from ._structs import make
from ._values import instance, integer

MAX_STEPS = 2**53
MAX_THREADS = 256

# Python handles signals only between C calls, and only Ctrl-C ends one early. So a long advance
# goes in slices, which are long enough to keep the fused step's speed. They do not depend on the
# clock, so a failure stops at the same step on every machine.
MIN_SLICE = 128
_MAX_SLICE = 16384
_BODY_STEPS_PER_SLICE = 2**22

S = TypeVar("S", bound=ct.Structure)
H = TypeVar("H", bound="Handle")
Got = TypeVar("Got")
Given = TypeVar("Given")


def slice_length(body_count: int) -> int:
    return min(max(_BODY_STEPS_PER_SLICE // max(body_count, 1), MIN_SLICE), _MAX_SLICE)


def handles_signals() -> bool:
    return threading.current_thread() is threading.main_thread()


def make_executor(threads: int) -> Owned:
    count = integer(threads, "threads", 1, MAX_THREADS)
    return create(c.executor_create, c.executor_destroy, make(_abi.ExecutorDef, thread_count=count))


class Core:
    """A C world or stepper, and the lock that makes threads take turns at it.

    The methods pass their arguments on after `id`, which may instead be that of one of its lists.
    """

    __slots__ = ("batch", "custom_fields", "id", "lock", "owned")

    def __init__(self, owned: Owned) -> None:
        self.owned = owned
        self.id: Any = owned.id
        self.lock = threading.RLock()
        self.custom_fields: dict[int, object] = {}  # Kept alive, by their entries' keys.
        self.batch: weakref.ref[Owned] | None = None  # The C batch that it last joined.

    def part(self, function: Function) -> "Core":
        """The same, for its field list or its gravity list."""
        part = Core(self.owned)
        part.id, part.lock, part.custom_fields = self.get(function), self.lock, self.custom_fields
        return part

    def call(self, function: Function, *arguments: object) -> None:
        with self.lock:
            function(self.id, *arguments)

    def sample(self, function: Function, *arguments: object) -> None:
        """`call`, for a function that samples the fields."""
        with self.lock:
            if self.custom_fields:
                call_with_callbacks(function, self.id, *arguments)
            else:
                function(self.id, *arguments)

    def advance(self, plain: Function, stoppable: Function, steps: int, *arguments: object) -> None:
        """Goes on after a Ctrl-C whose handler raises nothing."""
        if not handles_signals():
            return self.sample(plain, *arguments, steps)
        taken = ct.c_uint64()
        self.sample(stoppable, *arguments, steps, taken)
        while steps := steps - taken.value:
            self.sample(stoppable, *arguments, steps, taken)

    def get(self, function: Function, *arguments: object) -> Any:
        with self.lock:
            return output(function, self.id, *arguments)

    def get_struct(self, struct: type[S], function: Function, *arguments: object) -> S:
        result = make(struct)
        self.call(function, *arguments, result)
        return result

    def body_count(self) -> int:
        """Of a world."""
        return int(self.get_struct(_abi.Arenas, c.world_arenas).count)

    def get_keys(self, function: Function, *arguments: object) -> NDArray[np.uint64]:
        """A list of handles or ids."""
        with self.lock:
            return listed(function, np.uint64, self.id, *arguments)

    def __reduce__(self) -> NoReturn:
        self.owned.__reduce__()


class Handle:
    """Names one thing in a world or a stepper, and keeps that alive. Its key is its C bytes."""

    __slots__ = ("_core", "_handle")
    _struct: ClassVar[type[ct.Structure]]

    def __init__(self, core: Core, handle: ct.Structure | int) -> None:
        self._core = core
        self._handle = self._struct.from_buffer_copy(
            handle.to_bytes(8, sys.byteorder) if isinstance(handle, int) else handle
        )

    @property
    def _key(self) -> int:
        return int.from_bytes(bytes(self._handle), sys.byteorder)

    @classmethod
    def _all(cls: type[H], core: Core, keys: NDArray[np.uint64]) -> list[H]:
        return [cls(core, key) for key in keys.tolist()]

    @classmethod
    def _within(cls, core: Core, value: object, name: str) -> ct.Structure:
        """The C handle of an argument, which in another world would name something else."""
        handle = instance(value, name, cls)
        if handle._core.owned is not core.owned:
            raise InvalidArgumentError(f"{name} belongs to another world")
        return handle._handle

    def _call(self, function: Function, *arguments: object) -> None:
        self._core.call(function, self._handle, *arguments)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        return self._core.owned is other._core.owned and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self._handle.index}.{self._handle.generation}>"


class Attribute(Generic[Got, Given]):
    """A property of a handle, which the like-named member of a C struct backs."""

    def __init__(self, doc: str) -> None:
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, handle: Handle | None, owner: type) -> Got:
        return cast(Got, self if handle is None else self._get(handle))

    def __set__(self, handle: Handle, value: Given) -> None:
        self._set(handle, value)

    def _get(self, handle: Any, /) -> Any:
        raise NotImplementedError

    def _set(self, handle: Any, value: object, /) -> None:
        raise NotImplementedError
