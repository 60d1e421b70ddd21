import pytest


@pytest.fixture
def load(db, tmp_path, monkeypatch):
    """Import a text as a file of that name."""
    monkeypatch.chdir(tmp_path)

    def load(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return db.import_graph(name, **options)

    return load
