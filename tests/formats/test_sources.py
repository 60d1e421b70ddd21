"""Gzipped files, whatever they hold."""

import errno
import gzip
import os
import shutil
import tempfile
import threading
from pathlib import Path

import pytest

from graphdb import StorageError, ValidationError

PACKED = gzip.compress(b"name\nAda\n")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """No temporary file outlives an import."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tempfile, "tempdir", tempfile.mkdtemp(dir=tmp_path))
    yield
    assert os.listdir(tempfile.tempdir) == []


def names(db):
    return [name for (name,) in db.query("MATCH (n:Person) RETURN n.name")]


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("t.csv.gz", PACKED, ["Ada"]),
        ("t.csv", PACKED, ["Ada"]),
        ("members.gz", PACKED + gzip.compress(b"Bo\n"), ["Ada", "Bo"]),
        ("T.TSV.GZ", gzip.compress(b"name\nLovelace, Ada\n"), ["Lovelace, Ada"]),
        ("t.jsonl.gz", gzip.compress(b'{"name": "Ada"}\n'), ["Ada"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_table_is_unpacked(db, name, data, expected):
    Path(name).write_bytes(data)
    db.import_table(name, cls="Person")
    assert names(db) == expected


def test_a_graph_is_unpacked_from_a_pipe(db):
    os.mkfifo("pipe")
    data = gzip.compress(b"~id,~label,name\n1,Person,Ada\n")
    writer = threading.Thread(target=Path("pipe").write_bytes, args=[data])
    writer.start()
    db.import_graph("pipe")
    writer.join()
    assert names(db) == ["Ada"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (PACKED[:2], "the compressed file is cut short"),
        (PACKED[:-4], "the compressed file is cut short"),
        (PACKED[:-8] + bytes(8), "the compressed file is damaged: CRC"),
        (PACKED[:10] + b"\xff" * 20, "the compressed file is damaged"),
        (PACKED + b"more", "the compressed file is damaged"),
        (gzip.compress(b""), "the file is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_refused(db, data, cause):
    Path("t.csv.gz").write_bytes(data)
    with pytest.raises(ValidationError, match=f"^t.csv.gz: {cause}"):
        db.import_table("t.csv.gz", cls="Person")


def test_a_full_disk_is_not_blamed_on_the_file(db, monkeypatch):
    def fill(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(shutil, "copyfileobj", fill)
    Path("t.csv.gz").write_bytes(PACKED)
    with pytest.raises(StorageError, match="temporary file: No space left on device; TMPDIR"):
        db.import_table("t.csv.gz", cls="Person")
