"""The base of fields and shapes."""

from typing import Any

from numpy.typing import NDArray

from ._library import Owned
from ._structs import fill, lend, names_of, read
from ._values import read_only


class Native:
    """A frozen dataclass with an immutable C object, which is made and checked at once."""

    _owned: Owned

    def __post_init__(self) -> None:
        vars(self)["_owned"] = self._create()

    def _create(self) -> Owned:
        raise NotImplementedError

    def _copy_into(self, struct: Any, *, but: tuple[str, ...] = ()) -> Any:
        """Fills the like-named members, and keeps what was read in place of what was given."""
        values = {name: getattr(self, name) for name in names_of(self) if name not in but}
        vars(self).update(read(fill(struct, **values), values))
        return struct

    def _lend_copy(self, name: str, array: NDArray[Any], struct: Any, member: str) -> None:
        vars(self)[name] = read_only(array.copy())
        lend(struct, member, vars(self)[name])

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names_of(self)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()
