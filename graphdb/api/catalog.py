"""The environment's transactions, and the newest ontology that this process has seen."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import count
from typing import TypeVar

from graphdb.api.gate import Gate, GateBusy
from graphdb.api.owners import Owner
from graphdb.api.retries import retried
from graphdb.errors import BusyError, LimitError
from graphdb.ontology.editor import Editor, Survey
from graphdb.ontology.model import Ontology
from graphdb.storage.failures import FAILURES, translated
from graphdb.storage.guards import Held, end_abandoned, guarded, holding
from graphdb.storage.locks import FileLock
from graphdb.storage.store import Store
from graphdb.storage.transaction import Transaction

R = TypeVar("R")

_BACK_OFF = 0.005


class Catalog:
    def __init__(self, store: Store, survey: Survey, own_shares: Callable[[], list[FileLock]]):
        self.store = store
        self._survey = survey
        self.gate = Gate(store, own_shares)
        self._committed: tuple[int, Ontology] | None = None
        self.editing: tuple[Owner, Editor] | None = None

    # Reading

    def own_editor(self) -> Editor | None:
        """The caller's open transaction on the environment, if it has one."""
        if self.editing is None:
            return None
        end_abandoned()
        editing = self.editing
        return editing[1] if editing and editing[0].is_calling() else None

    def current(self) -> Ontology:
        if self.editing and (editor := self.own_editor()):
            return editor.ontology
        return self.committed()

    def committed(self) -> Ontology:
        committed = self._committed
        if committed and committed[0] == self.store.last_commit():
            return committed[1]
        with closing(self.store.read()) as tx:
            return self.as_of(tx)

    def as_of(self, tx: Transaction) -> Ontology:
        """The ontology in a read transaction."""
        committed = self._committed
        if committed and committed[0] == tx.commit_number:
            return committed[1]
        with translated(self.store.path):
            ontology = Ontology.load(tx)
        if committed is None or committed[0] < tx.commit_number:
            self._committed = tx.commit_number, ontology
        return ontology

    def snapshot(self, project: Store) -> tuple[Transaction, Ontology]:
        """A project's committed data and the ontology, as they were at one moment.

        That is so if the environment made no commit while the project's transaction began.
        """
        known = self._committed
        tx = project.read()
        try:
            if known and known[0] == self.store.last_commit():
                return tx, known[1]
            while True:
                tx.close()
                with closing(self.store.read()) as environment:
                    tx = project.read()
                    if environment.commit_number == self.store.last_commit():
                        return tx, self.as_of(environment)
        except BaseException:
            tx.close()
            raise

    # Writing

    @retried
    def change(self, timeout: float, apply: Callable[[Editor], R]) -> R:
        """Make one change, in the caller's transaction or in one of its own.

        One of its own waits for the gate without the environment's lock, as the writers that it
        waits for may need that to add a name.
        """
        if self.own_editor():
            return self._apply(apply, timeout, timeout)
        deadline = time.monotonic() + timeout
        with holding() as held:
            for attempt in count():
                with suppress(GateBusy):
                    return self._apply(apply, max(0, deadline - time.monotonic()), 0)
                if (left := deadline - time.monotonic()) <= 0:
                    break
                if self.gate.is_shared_by_caller():
                    time.sleep(_BACK_OFF)
                    continue
                with suppress(BusyError):
                    if not attempt:
                        held.append(self.gate.hold_back_writers(left).close)
                    self.gate.wait_until_free(deadline - time.monotonic())
        raise GateBusy.after(timeout)

    @guarded
    def edit(self, timeout: float, gate_timeout: float | None = None) -> Iterator[Editor]:
        """A transaction, or a savepoint in the caller's."""
        if editor := self.own_editor():
            writes = editor.tx.writes
            try:
                with editor.tx.savepoint():
                    yield editor
            except BaseException:
                if editor.tx.writes != writes and editor.tx.is_sound:
                    editor.ontology.reload(editor.tx)
                raise
            return
        with holding() as held:
            editor = self.begin(held, timeout, timeout if gate_timeout is None else gate_timeout)
            yield editor
            self.commit(editor)

    def begin(self, held: Held, timeout: float, gate_timeout: float) -> Editor:
        """A transaction. Releasing `held` rolls it back, unless `commit` came first."""
        if editing := self.editing:
            editing[0].refuse_other_task("the environment")
        held.append(self.store.lock(timeout).close)
        ontology = self.committed().copy()
        held.append((tx := self.store.write()).close)
        editor = Editor(tx, ontology, partial(self._survey_behind_gate, gate_timeout))
        held.append(self._end)
        self.editing = Owner.current(), editor
        return editor

    def commit(self, editor: Editor) -> None:
        if editor.ontology.names["rule"] and editor.tx.dirty and editor.tx.is_sound:
            from graphdb.rules.enforcement import check_change

            with translated(self.store.path):
                check_change(editor, self.committed())
        if editor.tx.commit():
            self._committed = self.store.last_commit(), editor.ontology

    def _end(self) -> None:
        self.editing = None
        self.gate.open()

    def _apply(self, apply: Callable[[Editor], R], timeout: float, gate_timeout: float) -> R:
        with self.edit(timeout, gate_timeout) as editor:
            try:
                return apply(editor)
            except FAILURES as error:
                raise self.store.failure(error) from None
            except MemoryError:
                raise LimitError("the change ran out of memory") from None

    def _survey_behind_gate(
        self, timeout: float, ontology: Ontology
    ) -> Iterator[tuple[str, Transaction]]:
        self.gate.close(timeout)
        return self._survey(ontology)
