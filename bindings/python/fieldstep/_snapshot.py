"""Worlds at one moment."""

import threading
from typing import Any

import numpy as np

from ._library import Owned, c, create, listed
from ._values import wrong_type


class Snapshot:
    """All that a world's next step depends on, but not the code of custom fields. It pickles."""

    __slots__ = ("_lock", "_owned")

    def __init__(self, owned: Owned) -> None:
        self._owned = owned
        self._lock = threading.RLock()

    @staticmethod
    def from_bytes(data: bytes | bytearray | memoryview) -> "Snapshot":
        """Raises InvalidSnapshotError if they are damaged, no snapshot, or of a newer format."""
        if not isinstance(data, (bytes, bytearray, memoryview)):
            raise wrong_type("data", "bytes", data)
        data = bytes(data)
        return Snapshot(create(c.snapshot_create_from_bytes, c.snapshot_destroy, data, len(data)))

    def to_bytes(self) -> bytes:
        """Versioned, checksummed bytes that this and later releases read, on any platform."""
        with self._lock:
            return listed(c.snapshot_to_bytes, np.uint8, self._owned.id).tobytes()

    def __reduce__(self) -> tuple[Any, ...]:
        return Snapshot.from_bytes, (self.to_bytes(),)
