"""Freeze the sample database in the current storage format: `python -m tests.released.make`."""

import gzip
import shutil
import sys
import tempfile
from pathlib import Path

import graphdb
from graphdb.storage.keys import FORMAT_VERSION
from tests.released import sample


def make(fixture):
    with tempfile.TemporaryDirectory() as scratch:
        source, copy, draft = (Path(scratch, name) for name in ("source", "copy", "draft"))
        sample.build(source)
        sample.add_crowd(source)
        draft.mkdir()
        with graphdb.open(source, readonly=True) as env:
            env.backup(copy)
            env.dump(draft / "dump.jsonl.gz")
        for file in copy.rglob("data.mdb"):
            packed = draft / "database" / file.relative_to(copy).with_suffix(".mdb.gz")
            packed.parent.mkdir(parents=True)
            packed.write_bytes(gzip.compress(file.read_bytes(), mtime=0))
        shutil.copytree(draft, fixture)


if __name__ == "__main__":
    directory = Path(__file__).parent / f"v{FORMAT_VERSION}"
    if directory.exists():
        sys.exit(f"{directory} exists, and the fixture of a released format never changes")
    make(directory)
    print(f"Wrote {directory}")
