import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from shop.main import app

SCHEMA = Path(__file__).parents[2] / "db" / "schema.sql"


@pytest.fixture
def client(tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_DATABASE", str(tmp_path / "shop.db"))
    with closing(sqlite3.connect(tmp_path / "shop.db")) as db, db:
        db.executescript(SCHEMA.read_text())
        db.execute("INSERT INTO customers VALUES (1, 'ada@example.com', 'ada')")
        db.execute("INSERT INTO products VALUES (1, 'Teapot', 2400, 5), (2, 'Mug', 900, 0)")
    return TestClient(app, headers={"Authorization": "Bearer ada"})
