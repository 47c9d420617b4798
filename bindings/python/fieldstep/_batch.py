"""Worlds that step side by side."""

import ctypes as ct
import threading
import weakref
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from ._callbacks import call_with_callbacks
from ._core import MAX_STEPS, MIN_SLICE, handles_signals, make_executor, slice_length
from ._errors import BatchError, Error, InvalidArgumentError
from ._library import Owned, c, create, exception_for, issue_warnings, output
from ._values import instance, integer, pointer
from ._world import World


class Batch(Sequence[World]):
    """Independent worlds that step in parallel, each to the bits that it would reach alone.

    The worlds stay usable on their own, and in other batches. `threads` is 1 to 256, in place of
    one for each core. Worlds with a CustomField take turns on the calling thread.
    """

    __slots__ = ("_executor", "_lock", "_locks", "_owned", "_worlds")

    def __init__(self, worlds: Iterable[World], *, threads: int | None = None) -> None:
        self._worlds = tuple(instance(world, "each world", World) for world in worlds)
        if len(set(self._worlds)) < len(self._worlds):
            raise InvalidArgumentError("a batch cannot hold the same world twice")
        self._executor = None if threads is None else make_executor(threads)
        # All batches lock in one order, so two that share worlds cannot deadlock.
        self._locks = sorted((world._core.lock for world in self._worlds), key=id)
        self._lock = threading.RLock()
        self._owned: Owned | None = None

    def step(self) -> None:
        """As `advance(1)`."""
        self.advance(1)

    def advance(self, steps: int) -> None:
        """`World.advance` on every world. If any fail, the others finish, and BatchError is raised.

        Ctrl-C leaves each world at a whole step, which its `step_count` gives.
        """
        left = integer(steps, "steps", 0, MAX_STEPS)
        errors: dict[int, BaseException] = {}
        running = list(range(len(self)))
        with self._lock, ExitStack() as held:
            for lock in self._locks:
                held.enter_context(lock)
            if self._owned is None or not self._owned.id.id:
                self._owned = self._join(running)
            owned = self._owned
            while True:
                length = min(left, self._slice_length(running)) if left > MIN_SLICE else left
                failed = self._advance_once(owned, running, length)
                errors |= failed
                left -= length
                running = [index for index in running if index not in failed] if failed else running
                if left == 0 or not running:
                    break
                if failed:
                    owned = self._join(running)
        try:
            issue_warnings()
        finally:  # A warning that is raised must not hide the failures.
            if errors:
                errors = dict(sorted(errors.items()))
                raise BatchError(errors) from next(iter(errors.values()))

    def __len__(self) -> int:
        return len(self._worlds)

    @overload
    def __getitem__(self, index: int) -> World: ...

    @overload
    def __getitem__(self, index: slice) -> Sequence[World]: ...

    def __getitem__(self, index: int | slice) -> World | Sequence[World]:
        return self._worlds[index]

    def _slice_length(self, running: list[int]) -> int:
        return slice_length(sum(self._worlds[index].body_count for index in running))

    def _join(self, running: list[int]) -> Owned:
        """A C batch of those worlds. A world can be in only one, so any earlier one is ended."""
        owned = create(c.batch_create, c.batch_destroy)
        if self._executor:
            c.batch_set_executor(owned.id, self._executor.id)
        for index in running:
            core = self._worlds[index]._core
            if earlier := core.batch and core.batch():
                earlier.destroy()
            c.batch_add(owned.id, core.id)
            core.batch = weakref.ref(owned)
        return owned

    def _advance_once(
        self, owned: Owned, running: list[int], steps: int
    ) -> dict[int, BaseException]:
        taken = np.full(len(running), steps, np.uint64)
        arguments = (owned.id, running, steps, taken)
        if any(world._core.custom_fields for world in self._worlds):
            errors: dict[int, BaseException] = call_with_callbacks(_advance, *arguments)
        else:
            errors = _advance(*arguments)
        for error in errors.values():
            if not isinstance(error, Exception):  # Such as KeyboardInterrupt.
                raise error
        # Any that are behind met a Ctrl-C whose handler raised nothing.
        for place in np.flatnonzero(taken != steps).tolist():
            try:
                if running[place] not in errors:
                    self._worlds[running[place]].advance(steps - int(taken[place]))
            except Error as error:
                errors[running[place]] = error
        return errors


def _advance(
    batch: Any, running: list[int], steps: int, taken: NDArray[np.uint64]
) -> dict[int, BaseException]:
    errors: dict[int, BaseException] = {}
    if handles_signals():
        overall = c.batch_advance_until_sigint(batch, steps, pointer(taken, ct.c_uint64))
    else:
        overall = c.batch_advance(batch, steps)
    if overall:
        refusal, status = c.last_error(), ct.c_int32()
        for place, index in enumerate(running):
            message = output(c.batch_world_status, batch, place, status)
            if status.value:
                errors[index] = exception_for(status.value, message)
        if not errors:
            raise exception_for(overall, refusal)
    return errors
