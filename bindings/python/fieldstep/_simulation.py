"""What worlds and steppers have in common."""

import dataclasses
from typing import Any, ClassVar, NoReturn

from . import _abi
from ._core import Core, make_executor
from ._field_list import FieldList
from ._gravity import GravityList
from ._library import Owned, c, create
from ._records import Settings
from ._structs import names_of, require_known
from ._values import instance, real


def changed(settings: Settings | None, changes: dict[str, Any]) -> Settings:
    require_known(changes, names_of(Settings), "Settings")
    if settings is None:
        return Settings(**changes)
    return dataclasses.replace(instance(settings, "settings", Settings), **changes)


class Simulation:
    """Settings, fields, gravity and a clock. Threads that share one take turns."""

    __slots__ = ("__weakref__", "_core", "_executor", "_fields", "_gravity_fields")
    _prefix: ClassVar[str]

    def __init__(
        self, settings: Settings | None = None, *, threads: int | None = None, **changes: Any
    ) -> None:
        """Takes `Settings`, or its attributes as keywords. `threads` is as in `set_threads`."""
        self._adopt(self._create(changed(settings, changes)._to_c()))
        if threads is not None:
            self.set_threads(threads)

    @property
    def fields(self) -> FieldList:
        """The force fields."""
        return self._fields

    @property
    def gravity_fields(self) -> GravityList:
        """Where none of these reaches, bodies take `settings.gravity`."""
        return self._gravity_fields

    @property
    def settings(self) -> Settings:
        """Immutable: `configure` changes them."""
        return Settings._from_c(self._core.get_struct(_abi.Settings, self._c("get_settings")))

    def configure(self, settings: Settings | None = None, **changes: Any) -> None:
        """Replaces the settings, or changes some. A new `dt` counts on from the present time."""
        with self._core.lock:
            new = changed(self.settings if settings is None else settings, changes)
            self._core.call(self._c("set_settings"), new._to_c())

    @property
    def substeps_taken(self) -> int:
        """How many the last step took, or 0 before the first and after a restore."""
        return int(self._core.get(self._c("substeps_taken")))

    @property
    def time(self) -> float:
        """Seconds, at the start of the next step."""
        return float(self._core.get(self._c("get_time")))

    @time.setter
    def time(self, time: float) -> None:
        self._core.call(self._c("set_time"), real(time, "time"))

    def set_threads(self, threads: int) -> None:
        """Splits large steps 1 to 256 ways, in place of one for each core. No result changes."""
        self._set_executor(make_executor(threads))

    def __reduce__(self) -> NoReturn:
        self._core.owned.__reduce__()

    def _c(self, name: str) -> Any:
        return getattr(c, f"{self._prefix}_{name}")

    def _create(self, settings: _abi.Settings) -> Owned:
        return create(self._c("create"), self._c("destroy"), settings)

    def _set_executor(self, executor: Owned) -> None:
        with self._core.lock:
            self._core.call(self._c("set_executor"), executor.id)
            self._executor: Owned | None = executor

    def _adopt(self, owned: Owned) -> None:
        self._core = Core(owned)
        self._executor = None
        self._fields = FieldList(self._core.part(self._c("field_list")))
        self._gravity_fields = GravityList(self._core.part(self._c("gravity_list")))
