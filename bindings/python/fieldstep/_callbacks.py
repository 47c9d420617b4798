"""Runs custom fields for the library, and carries what they raise back to the caller."""

import itertools
import signal
import threading
from collections.abc import Callable
from types import FrameType
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from . import _abi
from ._library import Function, callback_failures
from ._structs import member_types
from ._values import vectors, view

# C holds only a key, so a field whose function refers to its own world can still be collected.
_fields: WeakValueDictionary[int, Any] = WeakValueDictionary()
_keys = itertools.count(1)

_RESULT = "a custom field's result"
_RESULT_WITHOUT_IDS = f"{_RESULT} (for the awake bodies that it reaches, which with_ids names)"


class _Interrupts(threading.local):
    """Ctrl-C, held back while it would be raised where ctypes swallows it.

    Python runs a signal's handler at its next instruction. During a C call, that is the first one
    of a callback, which no `try` can cover. The step would go on without the field.
    """

    def __init__(self) -> None:
        self.catchable = False
        self.held: Callable[[], object] | None = None

    def deliver(self) -> None:
        held, self.held = self.held, None
        if held:
            held()


_interrupts = _Interrupts()


def _sample_bodies(
    key: int, positions: Any, velocities: Any, ids: Any, count: int, time: float, out: Any
) -> int:
    try:
        try:
            _interrupts.catchable = True
            _interrupts.deliver()
            # Copies, since the function may keep or change them.
            state = [view(each, (count, 3)).copy() for each in (positions, velocities)]
            own_ids = [] if ids is None else [view(ids, (count,), np.int64).copy()]
            result = _fields[key].function(*state, time, *own_ids)
            values = vectors(result, _RESULT if own_ids else _RESULT_WITHOUT_IDS, count)
            total = view(out, (count, 3), writable=True)
            total += values
        finally:
            _interrupts.catchable = False
    except BaseException as error:
        callback_failures.raised.append(error)
        return 1
    return 0


def _sample_all(
    key: int, positions: Any, velocities: Any, count: int, time: float, out: Any
) -> int:
    return _sample_bodies(key, positions, velocities, None, count, time, out)


_CALLBACKS = member_types(_abi.CustomFieldDef)
_SAMPLE_BODIES = _CALLBACKS["sample_bodies"](_sample_bodies)
_SAMPLE_ALL = _CALLBACKS["sample_all"](_sample_all)


def bind(definition: _abi.CustomFieldDef, field: object, with_ids: bool) -> None:
    """Makes `definition` call `field.function`, for as long as something else keeps `field`."""
    definition.user = key = next(_keys)
    if with_ids:
        definition.sample_bodies = _SAMPLE_BODIES
    else:
        definition.sample_all = _SAMPLE_ALL
    definition.may_fail = True
    _fields[key] = field


def call_with_callbacks(function: Function, *arguments: object) -> Any:
    """Calls a C function that may run custom fields."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        return function(*arguments)
    usual: Function = handler

    def hold(number: int, frame: FrameType | None) -> None:
        if _interrupts.catchable:
            usual(number, frame)
        else:
            _interrupts.held = lambda: usual(number, frame)

    was_catchable = _interrupts.catchable
    try:
        signal.signal(signal.SIGINT, hold)
        _interrupts.catchable = False
        return function(*arguments)
    finally:
        signal.signal(signal.SIGINT, usual)
        _interrupts.catchable = was_catchable
        _interrupts.deliver()
