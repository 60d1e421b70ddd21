"""The schema gate: project writers share it, and a change that is checked against data closes it.

It stays closed only under the environment's write lock. So a thread that holds that lock can give
up its own shares for a while, and no other checked change can slip in.

In front of it is a turnstile. A change holds that while it waits, or writers that overlap could
keep the gate shared for ever.
"""

from __future__ import annotations

import math
from collections.abc import Callable

from graphdb.errors import BusyError
from graphdb.storage.guards import holding
from graphdb.storage.locks import FileLock
from graphdb.storage.store import Store

_CHANGE = "a change to the ontology that is checked against the data"
_WRITER = "a writer to a project"


class GateBusy(BusyError):
    @classmethod
    def after(cls, timeout: float) -> GateBusy:
        return cls(
            "this change must be checked against every project, and one is still being written "
            f"after {timeout:g} s"
        )


class Gate:
    def __init__(self, environment: Store, own_shares: Callable[[], list[FileLock]]) -> None:
        """`own_shares` gives the shares of the caller's open transactions."""
        self._environment = environment
        self._own_shares = own_shares
        self._closed: FileLock | None = None

    @property
    def _gate(self) -> str:
        return self._environment.path + "/schema.lock"

    @property
    def _turnstile(self) -> str:
        return self._environment.path + "/turnstile.lock"

    def is_shared_by_caller(self) -> bool:
        return bool(self._own_shares())

    def pass_turnstile(self, timeout: float) -> None:
        # A waiting change needs this caller to finish, so it must not be held up.
        if not self._own_shares():
            _pass(self._turnstile, timeout, _CHANGE, shared=True)

    def share(self, timeout: float) -> FileLock:
        return FileLock.taken(self._gate, timeout, _CHANGE, shared=True)

    def hold_back_writers(self, timeout: float) -> FileLock:
        return FileLock.taken(self._turnstile, timeout, _CHANGE)

    def wait_until_free(self, timeout: float) -> None:
        _pass(self._gate, timeout, _WRITER, shared=False)

    def close(self, timeout: float) -> None:
        """Stop all other writers until `open`. The caller holds the environment's write lock."""
        if self._closed is not None:
            return
        try:
            for share in self._own_shares():
                share.unlock()
            with holding() as held:
                held.append((turnstile := FileLock(self._turnstile)).close)
                turnstile.try_once()  # If another change has it, that holds writers back too.
                self._closed = FileLock.taken(self._gate, timeout, _WRITER)
        except BaseException as error:
            if self._closed is None:
                self._retake_shares()
            if isinstance(error, BusyError):
                raise GateBusy.after(timeout) from None
            raise

    def open(self) -> None:
        if self._closed is not None:
            self._closed.close()
            self._retake_shares()
            self._closed = None

    def _retake_shares(self) -> None:
        for share in self._own_shares():
            share.acquire(math.inf, shared=True)  # At most a `wait_until_free` is in the way.


def _pass(path: str, timeout: float, holder: str, *, shared: bool) -> None:
    lock = FileLock.taken(path, timeout, holder, shared=shared)
    try:
        lock.close()
    except BaseException:
        lock.close()
        raise
