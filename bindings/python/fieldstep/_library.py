"""Loads the C library, and turns its statuses into exceptions and its warnings into Python's."""

import atexit
import ctypes as ct
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _abi
from ._errors import CLASS_OF_STATUS, Error, FieldstepWarning, InvalidTypeError

Function = Callable[..., Any]


class _CallbackFailures(threading.local):
    """What custom fields have raised during this thread's call, in order."""

    def __init__(self) -> None:
        self.raised: list[BaseException] = []


callback_failures = _CallbackFailures()

# The sink may run on a worker thread, where nothing could catch a warning that a filter has turned
# into an exception. So warnings wait here until a call returns.
_waiting_warnings: deque[bytes] = deque()


def exception_for(status: int, message: bytes) -> BaseException:
    if status == _abi.CALLBACK_FAILED and callback_failures.raised:
        return callback_failures.raised.pop(0)
    return CLASS_OF_STATUS.get(status, Error)(message.decode(errors="replace"))


def issue_warnings() -> None:
    if not _waiting_warnings:
        return
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(f"{__package__}."):
        level, frame = level + 1, frame.f_back
    with suppress(IndexError):
        while True:
            message = _waiting_warnings.popleft().decode(errors="replace")
            warnings.warn(message, FieldstepWarning, stacklevel=level)


def _check(status: int, _function: object, _arguments: object) -> None:
    if status:
        error = exception_for(status, c.last_error())
        try:
            issue_warnings()
        finally:
            try:
                raise error
            finally:
                del error  # Or its traceback would hold it, and the world, in a cycle.
    if _waiting_warnings:
        issue_warnings()


def _load() -> SimpleNamespace:
    # After `pip install -e`, the package is in two folders: the checkout's, and pip's.
    paths = [Path(folder, "libfieldstep_c.so") for folder in sys.modules["fieldstep"].__path__]
    path = next(filter(Path.exists, paths), paths[0])
    functions = SimpleNamespace()
    try:
        library = ct.CDLL(str(path))
        version = library.fieldstep_abi_version()
        if version < _abi.ABI_VERSION:
            raise OSError(f"it has ABI version {version}, and the package needs {_abi.ABI_VERSION}")
        for name, (result, *parameters) in _abi.FUNCTIONS.items():
            function: Any = library[f"fieldstep_{name}"]
            function.restype, function.argtypes = result, parameters
            # Finalisers cannot raise, and a batch has a status for each world.
            is_finaliser = name.endswith("_destroy") or name == "view_release"
            unchecked = is_finaliser or name.startswith("batch_advance")
            if result is ct.c_int32 and not unchecked:
                function.errcheck = _check
            setattr(functions, name, function)
    except (OSError, AttributeError) as error:
        raise ImportError(
            f"fieldstep cannot use its library {path}: {error}. In a checkout, run "
            "`pip install .`, or run `./dev build` and put build/release/python on PYTHONPATH."
        ) from None
    return functions


c = _load()
"""The header's functions, without their prefix. Each releases the GIL."""

_sink = _abi.WarningCallback(lambda _user, message: _waiting_warnings.append(message))
c.set_warning_sink(_sink, None)
atexit.register(c.set_warning_sink, _abi.WarningCallback(0), None)


class Owned:
    """The id of a C object, which is destroyed with this. Keep this alive while `id` is in use."""

    __slots__ = ("__weakref__", "_destroy", "id")

    def __init__(self, kind: type[ct.Structure], destroy: Function) -> None:
        self.id = kind()
        self._destroy = destroy

    def destroy(self) -> None:
        if self.id.id:
            self._destroy(self.id)
            self.id.id = 0

    __del__ = destroy

    def __reduce__(self) -> NoReturn:
        raise InvalidTypeError("this cannot be copied or pickled, but a world's snapshot() can")


def create(function: Any, destroy: Function, *arguments: object) -> Owned:
    """Calls a function whose last parameter gets a new id."""
    owned = Owned(function.argtypes[-1]._type_, destroy)
    function(*arguments, owned.id)
    return owned


def output(function: Any, *arguments: object) -> Any:
    """Calls a function whose last parameter gets a number, a string or a handle."""
    result = function.argtypes[-1]._type_()
    function(*arguments, result)
    return result if isinstance(result, ct.Structure) else result.value


def listed(function: Any, dtype: DTypeLike, *arguments: object) -> NDArray[Any]:
    """Calls a function that ends in `items, capacity, count`."""
    items = np.empty(output(function, *arguments, None, 0), dtype)
    output(function, *arguments, items.ctypes.data_as(function.argtypes[-3]), len(items))
    return items


def listed_names(function: Function, *arguments: object) -> list[bytes]:
    return [ct.string_at(address) for address in listed(function, np.uintp, *arguments).tolist()]
