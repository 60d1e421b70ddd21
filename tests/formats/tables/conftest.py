from pathlib import Path

import pytest

from graphdb.formats.tables import table


@pytest.fixture(autouse=True)
def empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def put(db):
    """Write a file and import it. Without options that say otherwise, each row is a Thing."""

    def put(content, name="t.csv", **options):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        if not options.keys() & {"relationship", "class_column", "as_classes"}:
            options.setdefault("cls", "Thing")
        return db.import_table(name, **options)

    return put


@pytest.fixture(params=["one chunk", "many chunks"])
def chunking(request, monkeypatch):
    if request.param == "many chunks":
        monkeypatch.setattr("graphdb.formats.delimited._HEADER_BLOCK", 1)
        monkeypatch.setattr(table, "CHUNK_BYTES", 1)
        monkeypatch.setattr(table, "CHUNK_CELLS", 1)
