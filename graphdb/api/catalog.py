"""The environment's transactions, and the newest ontology that this process has seen."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TypeVar

from graphdb.api.owners import Owner
from graphdb.errors import BusyError
from graphdb.ontology.editor import Editor, Survey
from graphdb.ontology.model import Ontology
from graphdb.storage.failures import translated
from graphdb.storage.locks import FileLock
from graphdb.storage.store import Store
from graphdb.storage.transaction import Transaction

R = TypeVar("R")

_GATE_PATIENCE = 0.05
_BACK_OFF = 0.01


class _GateBusy(BusyError):
    pass


class Catalog:
    """Project writers share the schema gate. A change that is checked against data takes it whole.

    It is only ever taken whole under the environment's write lock. So a thread that holds that
    lock can give up its own shares for a while, and no other checked change can slip in.
    """

    def __init__(self, store: Store, survey: Survey, own_shares: Callable[[], list[FileLock]]):
        self.store = store
        self._survey = survey
        self._own_shares = own_shares
        self._committed: tuple[int, Ontology] | None = None
        self._editing: tuple[Owner, Editor] | None = None
        self._gate: FileLock | None = None

    def own_editor(self) -> Editor | None:
        """The caller's open transaction on the environment, if it has one."""
        editing = self._editing
        return editing[1] if editing and editing[0].is_calling() else None

    def current(self) -> Ontology:
        if self._editing and (editor := self.own_editor()):
            return editor.ontology
        return self.committed()

    def committed(self) -> Ontology:
        committed = self._committed
        if committed and committed[0] == self.store.last_commit():
            return committed[1]
        with translated(self.store.path), closing(self.store.read()) as tx:
            return self.as_of(tx)

    def as_of(self, tx: Transaction) -> Ontology:
        """The ontology in a read transaction."""
        committed = self._committed
        if committed and committed[0] == tx.commit_number:
            return committed[1]
        ontology = Ontology.load(tx)
        if committed is None or committed[0] < tx.commit_number:
            self._committed = tx.commit_number, ontology
        return ontology

    def share_gate(self, timeout: float) -> FileLock:
        busy = "a change to the ontology that is checked against the data"
        with closing(FileLock.taken(self._lock_path("turnstile"), timeout, busy, shared=True)):
            return FileLock.taken(self._lock_path("schema"), timeout, busy, shared=True)

    def change(self, timeout: float, apply: Callable[[Editor], R]) -> R:
        """Make one change, in the caller's transaction or in one of its own."""
        deadline, patience = time.monotonic() + timeout, _GATE_PATIENCE
        while True:
            joined = self.own_editor() is not None
            try:
                with self.edit(
                    timeout, patience=max(0, min(deadline - time.monotonic(), patience))
                ) as editor:
                    return apply(editor)
            except _GateBusy as error:
                if joined or time.monotonic() >= deadline:
                    raise BusyError(str(error)) from None
            patience *= 2
            # A writer that holds the gate may be waiting to add a name. Let it.
            time.sleep(_BACK_OFF)

    @contextmanager
    def edit(self, timeout: float, patience: float | None = None) -> Iterator[Editor]:
        """A transaction, or a savepoint in the caller's. `patience` bounds a wait for the gate."""
        with translated(self.store.path):
            if editor := self.own_editor():
                with _savepoint(editor):
                    yield editor
                return
            if editing := self._editing:
                editing[0].refuse_other_task("the environment")
            with closing(self.store.lock(timeout)):
                ontology = self.current().copy()
                survey = partial(
                    self._survey_behind_gate, timeout if patience is None else patience
                )
                with closing(self.store.write()) as tx:
                    editor = Editor(tx, ontology, survey)
                    self._editing = Owner.current(), editor
                    try:
                        yield editor
                        if tx.commit():
                            self._committed = self.store.last_commit(), editor.ontology
                    finally:
                        self._editing = None
                        self._open_gate()

    def _survey_behind_gate(
        self, timeout: float, ontology: Ontology
    ) -> Iterator[tuple[str, Transaction]]:
        if self._gate is None:
            for share in self._own_shares():
                share.unlock()
            try:
                busy = "a writer to a project"
                # New writers wait at the turnstile, or they could keep the gate shared for ever.
                with closing(FileLock.taken(self._lock_path("turnstile"), timeout, busy)):
                    self._gate = FileLock.taken(self._lock_path("schema"), timeout, busy)
            except BusyError:
                raise _GateBusy(
                    "this change must be checked against every project, and one is being written"
                ) from None
            finally:
                if self._gate is None:
                    self._retake_shares()
        return self._survey(ontology)

    def _open_gate(self) -> None:
        if self._gate is not None:
            self._gate.close()
            self._gate = None
            self._retake_shares()

    def _retake_shares(self) -> None:
        for share in self._own_shares():
            share.acquire(0, shared=True)

    def _lock_path(self, name: str) -> str:
        return os.path.join(self.store.path, f"{name}.lock")


@contextmanager
def _savepoint(editor: Editor) -> Iterator[None]:
    version = editor.ontology.version
    try:
        with editor.tx.savepoint():
            yield
    except BaseException:
        if editor.ontology.version is not version:
            editor.ontology.reload(editor.tx)
        raise
