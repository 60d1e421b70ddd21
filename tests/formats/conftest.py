import pytest


@pytest.fixture
def load(db, tmp_path, monkeypatch):
    """Import each text or bytes as a file: a.csv, b.csv and so on."""
    monkeypatch.chdir(tmp_path)

    def load(*contents, **options):
        names = [f"{letter}.csv" for letter in "abcdef"[: len(contents)]]
        for name, content in zip(names, contents, strict=True):
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return db.import_csv(*names, **options)

    return load
