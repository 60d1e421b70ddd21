"""Checking a database while others use it, and repairing it."""

from __future__ import annotations

from contextlib import closing
from typing import TYPE_CHECKING

from graphdb.integrity import Finding, Report
from graphdb.storage.pages import page_faults

if TYPE_CHECKING:
    from graphdb.api.handle import Handle


def check(handle: Handle, *, repair: bool) -> Report:
    handle.check_open()
    database, report = handle.database, Report()
    stores = {"the environment": database.catalog.store}
    for name, nref in database.catalog.committed().names["project"].items():
        stores[f"project {name!r}"] = database.store_of(nref)
    for where, store in stores.items():
        with closing(store.lock(handle.timeout)):
            report.damage += [Finding(where, "pages", each) for each in page_faults(store.path)]
    return report
