"""The environment's transactions, and the newest ontology that this process has seen."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from itertools import count
from typing import TypeVar

from graphdb.api.gate import Gate
from graphdb.api.owners import Owner
from graphdb.errors import BusyError
from graphdb.ontology.editor import Editor, Survey
from graphdb.ontology.model import Ontology
from graphdb.storage.failures import translated
from graphdb.storage.locks import FileLock
from graphdb.storage.store import Store
from graphdb.storage.transaction import Transaction

R = TypeVar("R")

_BACK_OFF = 0.005


class _GateBusy(BusyError):
    pass


class Catalog:
    def __init__(self, store: Store, survey: Survey, own_shares: Callable[[], list[FileLock]]):
        self.store = store
        self._survey = survey
        self.gate = Gate(store.path, own_shares)
        self._committed: tuple[int, Ontology] | None = None
        self._editing: tuple[Owner, Editor] | None = None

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

    def change(self, timeout: float, apply: Callable[[Editor], R]) -> R:
        """Make one change, in the caller's transaction or in one of its own.

        One of its own waits for the gate without the environment's lock, as the writers that it
        waits for may need that to add a name.
        """
        if self.own_editor():
            with self.edit(timeout) as editor:
                return apply(editor)
        deadline = time.monotonic() + timeout
        with ExitStack() as turnstile:
            for attempt in count():
                try:
                    with self.edit(timeout, patient=False) as editor:
                        return apply(editor)
                except _GateBusy:
                    left = deadline - time.monotonic()
                if left <= 0:
                    break
                if self.gate.is_shared_by_caller():
                    time.sleep(_BACK_OFF)
                    continue
                with suppress(BusyError):
                    if not attempt:
                        turnstile.enter_context(closing(self.gate.hold_back_writers(left)))
                    self.gate.wait_until_free(deadline - time.monotonic())
        raise BusyError(_busy_message(timeout))

    @contextmanager
    def edit(self, timeout: float, *, patient: bool = True) -> Iterator[Editor]:
        """A transaction, or a savepoint in the caller's. If `patient`, it waits for the gate."""
        with translated(self.store.path):
            if editor := self.own_editor():
                with _savepoint(editor):
                    yield editor
                return
            if editing := self._editing:
                editing[0].refuse_other_task("the environment")
            with closing(self.store.lock(timeout)):
                ontology = self.current().copy()
                wait = (timeout, BusyError) if patient else (0, _GateBusy)
                survey = partial(self._survey_behind_gate, *wait)
                with closing(self.store.write()) as tx:
                    editor = Editor(tx, ontology, survey)
                    self._editing = Owner.current(), editor
                    try:
                        yield editor
                        if tx.commit():
                            self._committed = self.store.last_commit(), editor.ontology
                    finally:
                        self._editing = None
                        self.gate.open()

    def _survey_behind_gate(
        self, timeout: float, refusal: type[BusyError], ontology: Ontology
    ) -> Iterator[tuple[str, Transaction]]:
        try:
            self.gate.close(timeout)
        except BusyError:
            raise refusal(_busy_message(timeout)) from None
        return self._survey(ontology)


def _busy_message(timeout: float) -> str:
    return (
        "this change must be checked against every project, and one is still being written "
        f"after {timeout:g} s"
    )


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
