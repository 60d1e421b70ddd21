"""Checking a database while others use it, and repairing it.

This module chooses the snapshots and takes the locks. `graphdb.integrity` has the checks.
"""

from __future__ import annotations

import os
import shutil
from contextlib import ExitStack, closing, suppress
from typing import TYPE_CHECKING

from graphdb.api.database import Database
from graphdb.api.handle import Handle
from graphdb.errors import BusyError, StorageError, ValidationError
from graphdb.integrity import Report, leftovers
from graphdb.integrity.report import ENVIRONMENT, Findings
from graphdb.ontology import lookup
from graphdb.storage import pages
from graphdb.storage.failures import ShortageError, is_shortage, storage_error, translated
from graphdb.storage.layout import DATA_FILE
from graphdb.storage.mapping import require_room_for_numpy
from graphdb.values.types import flag

if TYPE_CHECKING:
    from graphdb.integrity.audit import Audit
    from graphdb.ontology.model import Ontology
    from graphdb.storage.store import Store
    from graphdb.storage.transaction import Transaction

_TIMEOUT = 10
_UNLOCKED_TRIES = 2


def check(handle: Handle, *, repair: bool, project: str | None = None) -> Report:
    """Check the environment, and every project or the one that is named."""
    handle.check_open()
    if repair := flag(repair, "repair"):
        handle.check_writable()
    if handle.database.catalog.own_editor():
        raise ValidationError("a database can't be checked inside env.transaction()")
    require_room_for_numpy()
    return _Check(handle, repair).run(project)


def check_path(path: str, *, repair: bool, project: str | None = None) -> Report:
    """The same for a database that may be too damaged for `graphdb.open`."""
    database = Database.acquire(
        os.path.abspath(path), bootstrap_file=None, create=False, sync=repair
    )
    with closing(Handle(database, readonly=not repair, timeout=_TIMEOUT)) as handle:
        return check(handle, repair=repair, project=project)


class _Check:
    def __init__(self, handle: Handle, repair: bool) -> None:
        self._database = handle.database
        self._catalog = handle.database.catalog
        self._timeout = handle.timeout
        self._repair = repair
        self._report = Report()
        self._has_ontology = False
        self._trust_ontology = True
        self._is_environment_sound = False
        self._loaded: tuple[int, Ontology] | None = None

    def run(self, only: str | None) -> Report:
        from graphdb.integrity import checker  # It needs NumPy, which is slow to import.

        environment = self._visit(self._catalog.store, ENVIRONMENT, None)
        if environment is None:
            # The projects have lost their names, but most of what they hold can still be checked.
            for _, nref in leftovers.directories(self._database.path) if only is None else ():
                if nref is not None:
                    self._visit(self._database.store_of(nref), f"project {nref}", nref)
            return self._report
        self._has_ontology, self._trust_ontology = True, checker.is_trustworthy(environment)
        self._is_environment_sound = not environment.damage.totals
        ontology = self._newest_ontology()
        projects = dict(ontology.names["project"])
        if only is not None:
            projects = {only: lookup.named(ontology, "project", only)}
        for name, nref in sorted(projects.items()):
            self._visit(self._database.store_of(nref), f"project {name!r}", nref)
        if only is None:
            self._sweep(may_remove=self._repair and not environment.damage.totals)
        return self._report

    # One database

    def _visit(self, store: Store, where: str, project: int | None) -> Audit | None:
        """Add a database's findings to the report. None if its contents could not be read."""
        audit, failures = None, Findings(where)
        try:
            for fault in self._page_faults(store):
                failures.add("pages", fault)
            if not failures.totals:
                audit = self._examine(store, where, project)
        except ShortageError:
            raise
        except OSError as error:
            if is_shortage(error):
                raise storage_error(store.path, error) from None
            failures.add("files", f"can't read {store.path}/{DATA_FILE}: {error.strerror}")
        except StorageError as error:
            failures.add("files", str(error))
        if audit is None:
            if not self._was_dropped(project):
                self._report.damage += failures.listed()
            return None
        if self._repair and audit.remedies and audit.repairable:
            before = audit.damage
            del audit  # Its remedies hold whole tables.
            try:
                self._mend(store, where)
                audit = self._examine(store, where, project)
            except StorageError:
                if not self._was_dropped(project):
                    raise
                return None
            if audit is None:
                return None
            self._report.repaired += before.gone_from(audit.damage)
        self._report.damage += audit.damage.listed()
        self._report.warnings += audit.warnings.listed()
        return audit

    def _page_faults(self, store: Store) -> list[str]:
        """Verify the pages, before LMDB reads any but the few that are known to be well formed.

        While a snapshot is open, LMDB overwrites no page of it or of a later one, so writers may
        go on. A commit just as the verifier starts can still look like a fault, so faults count
        only when they are found with writers excluded.
        """
        if not os.path.getsize(os.path.join(store.path, DATA_FILE)):
            raise StorageError(f"{store.path}/{DATA_FILE} is empty")
        for _ in range(_UNLOCKED_TRIES):
            if pages.safe_to_open(store.path):
                with suppress(StorageError), closing(store.read()):
                    if not pages.page_faults(store.path):
                        return []
        with ExitStack() as held:
            with suppress(StorageError):  # Where we can't lock, as on a read-only disk.
                held.enter_context(closing(store.take_turn(self._timeout)))
            return pages.page_faults(store.path)

    def _examine(self, store: Store, where: str, project: int | None) -> Audit | None:
        """None if the project has been dropped meanwhile."""
        from graphdb.integrity import checker

        with translated(store.path), ExitStack() as held:
            if project is None or not self._has_ontology:
                return checker.examine(held.enter_context(closing(store.read())), where)
            # Between the two snapshots, no change may drop or narrow what the older one uses.
            with ExitStack() as gate:
                with suppress(StorageError):
                    gate.enter_context(closing(self._catalog.gate.share(self._timeout)))
                tx = held.enter_context(closing(store.read()))
                with closing(self._catalog.store.read()) as environment:
                    gate.close()
                    ontology = self._ontology(environment)
            if project not in ontology.records:
                return None
            return checker.examine(tx, where, ontology, trust_ontology=self._trust_ontology)

    def _mend(self, store: Store, where: str) -> None:
        from graphdb.integrity import checker

        with (
            translated(store.path),
            closing(store.lock(self._timeout)),
            closing(store.write()) as tx,
        ):
            checker.repair(tx, where)
            tx.commit()

    # The ontology. The catalog can't load a damaged one, so that comes from the records alone.

    def _ontology(self, tx: Transaction) -> Ontology:
        from graphdb.integrity.ontology import salvaged_ontology

        if self._is_environment_sound:
            return self._catalog.as_of(tx)
        if self._loaded is None or self._loaded[0] != tx.commit_number:
            self._loaded = tx.commit_number, salvaged_ontology(tx)
        return self._loaded[1]

    def _newest_ontology(self) -> Ontology:
        with translated(self._catalog.store.path), closing(self._catalog.store.read()) as tx:
            return self._ontology(tx)

    def _was_dropped(self, project: int | None) -> bool:
        return self._has_ontology and project not in self._newest_ontology().records

    # Leftovers

    def _sweep(self, *, may_remove: bool) -> None:
        removed, kept = Findings(ENVIRONMENT), Findings(ENVIRONMENT)
        directories = leftovers.directories(self._database.path)
        in_use = set(self._newest_ontology().names["project"].values())
        for directory in directories:
            if directory.project in in_use or (found := self._classify(directory)) is None:
                continue
            message = f"{os.path.relpath(directory.path, self._database.path)} {found[0]}"
            if may_remove and found[1] and self._remove(directory):
                removed.add("leftovers", message)
            elif os.path.lexists(directory.path):
                kept.add("leftovers", message)
        self._report.repaired += removed.listed()
        self._report.warnings += kept.listed()

    def _classify(self, directory: leftovers.Directory) -> tuple[str, bool] | None:
        """None if it is a project's after all."""
        from graphdb.storage.salvage import next_number

        with translated(self._catalog.store.path), closing(self._catalog.store.read()) as tx:
            ontology, last_nref = self._ontology(tx), (next_number(tx.txn, "nref") or 1) - 1
        if directory.project in ontology.names["project"].values():
            return None
        # In a damaged environment, a missing node doesn't show that a project was dropped.
        is_sound = not any(each.database == ENVIRONMENT for each in self._report.damage)
        return leftovers.classify(directory, ontology, last_nref if is_sound else 0)

    def _remove(self, directory: leftovers.Directory) -> bool:
        with suppress(BusyError, StorageError, OSError), ExitStack() as held:
            if directory.project is not None:
                store = self._database.store_of(directory.project)
                held.enter_context(closing(store.take_turn(0)))
            # Projects are created under this lock, so none is half made now.
            held.enter_context(closing(self._catalog.store.lock(self._timeout)))
            if (found := self._classify(directory)) is None or not found[1]:
                return False
            if directory.project is not None:
                store.close()
            if not leftovers.is_open_elsewhere(directory.path):
                shutil.rmtree(directory.path)
                return True
        return False
