import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import Annotated

from fastapi import Depends


def connect() -> Iterator[sqlite3.Connection]:
    """One transaction for each request."""
    path = os.environ.get("SHOP_DATABASE", "shop.db")
    with closing(sqlite3.connect(path, check_same_thread=False)) as db, db:
        db.row_factory = sqlite3.Row
        yield db


Database = Annotated[sqlite3.Connection, Depends(connect)]
