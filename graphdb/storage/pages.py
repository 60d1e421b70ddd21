"""Verifying LMDB's pages without LMDB, which can crash the process on a garbage page."""

from __future__ import annotations

import os

from graphdb.storage.layout import DATA_FILE


def page_faults(path: str) -> list[str]:
    """What is wrong with the pages of the database in a directory. No one may write meanwhile."""
    from lmdb.verify import VerifyError, verify

    try:
        faults: list[str] = verify(os.path.join(path, DATA_FILE), subdir=False)  # type: ignore[no-untyped-call]
    except VerifyError as error:
        return [str(error)]
    return faults
