"""What calls raise."""

from . import _abi


class Error(Exception):
    """The base of fieldstep's exceptions. A refused call has changed nothing."""


class InvalidArgumentError(Error, ValueError):
    """A value breaks a rule."""


class InvalidTypeError(Error, TypeError):
    """A value has the wrong type, or an array the wrong dtype."""


class StaleHandleError(Error, LookupError):
    """The body, field or emitter was removed."""


class InvalidStateError(Error, RuntimeError):
    """The call is not allowed at this moment."""


class NonFiniteStateError(Error, ArithmeticError):
    """A body's position or velocity overflowed or became NaN."""


class StepTooLongError(Error, ArithmeticError):
    """A body needs more substeps than any step may take."""


class InvalidFileError(Error, ValueError):
    """A file's contents are malformed."""


class FileAccessError(Error, OSError):
    """A file cannot be read."""


class InvalidSnapshotError(Error, ValueError):
    """A snapshot is damaged or too new, or does not suit this world."""


class UnsupportedError(Error, RuntimeError):
    """This CPU or build lacks what was asked for, or the solver cannot collide two colliders."""


class OutOfMemoryError(Error, MemoryError):
    """The library could not allocate."""


class BatchError(Error, RuntimeError):
    """Some worlds of a batch failed, and the others took all their steps."""

    def __init__(self, errors: dict[int, BaseException]) -> None:
        super().__init__(errors)
        self.errors = errors
        """What each would have raised on its own, by its index in the batch."""

    def __str__(self) -> str:
        index, first = next(iter(self.errors.items()))
        return f"{len(self.errors)} of the worlds failed; the first is world {index}: {first!r}"


class FieldstepWarning(UserWarning):
    """Something is allowed, but is unlikely to be what was meant."""


CLASS_OF_STATUS: dict[int, type[Error]] = {
    _abi.INVALID_ARGUMENT: InvalidArgumentError,
    _abi.STALE_HANDLE: StaleHandleError,
    _abi.INVALID_STATE: InvalidStateError,
    _abi.UNSUPPORTED_ISA: UnsupportedError,
    _abi.NON_FINITE_STATE: NonFiniteStateError,
    _abi.INVALID_FILE: InvalidFileError,
    _abi.FILE_ACCESS: FileAccessError,
    _abi.INVALID_SNAPSHOT: InvalidSnapshotError,
    _abi.OUT_OF_RANGE: InvalidArgumentError,
    _abi.UNSUPPORTED_CONTACT: UnsupportedError,
    _abi.STEP_TOO_LONG: StepTooLongError,
    _abi.OUT_OF_MEMORY: OutOfMemoryError,
    _abi.UNSUPPORTED: UnsupportedError,
}
