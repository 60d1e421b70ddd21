"""The directory of generated data and loaded databases, which later runs may use again."""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from benchmarks.engines import Engine
from benchmarks.process import Worker
from benchmarks.results import Load
from benchmarks.workload import Workload


class Store:
    def __init__(self, root: Path, workload: Workload) -> None:
        self._root = root.resolve() / workload.key
        self._workload = workload

    def data(self) -> Path:
        data = self._root / "data"
        if not data.exists():
            partial = _emptied(self._root / "data.partial")
            self._workload.generate(partial)
            _sync(partial)
            partial.rename(data)
        return data

    def database(self, engine: Engine) -> Path:
        return self._root / engine.name

    def kept(self, engine: Engine, version: str) -> Load | None:
        """The figures of an earlier load by this version, if its database is still there."""
        if not self._record(engine).exists():
            return None
        load = Load(**json.loads(self._record(engine).read_text()))
        return load if load.version == version else None

    def load(self, engine: Engine, version: str) -> Load:
        load = self._load(engine, version, _emptied(self.database(engine)))
        self._record(engine).write_text(json.dumps(asdict(load)))
        return load

    def trial_load(self, engine: Engine, version: str) -> Load:
        """Load once more for the figures, and throw the database away."""
        with tempfile.TemporaryDirectory(dir=self._root) as scratch:
            return self._load(engine, version, Path(scratch))

    @contextmanager
    def copy(self, engine: Engine) -> Iterator[Path]:
        """A database to write to, on the same disk, so that the loaded one stays as it is."""
        with tempfile.TemporaryDirectory(dir=self._root) as scratch:
            copy = Path(shutil.copytree(self.database(engine), Path(scratch, engine.name)))
            _sync(copy)
            yield copy

    def _load(self, engine: Engine, version: str, directory: Path) -> Load:
        with Worker(engine, directory, cap=0) as worker:
            seconds = worker.load(self._workload, self.data())
        # Blocks, as the length of a sparse file says nothing.
        disk = sum(path.stat().st_blocks * 512 for path in directory.rglob("*") if path.is_file())
        return Load(version, seconds, worker.peak_resident, worker.peak_heap, disk)

    def _record(self, engine: Engine) -> Path:
        """Written last, so that an interrupted load is not taken for a finished one."""
        return self.database(engine) / "load.json"


def _emptied(directory: Path) -> Path:
    if directory.exists():
        shutil.rmtree(directory)
    directory.mkdir(parents=True)
    return directory


def _sync(directory: Path) -> None:
    """Or the next timed commit would wait for these files to reach the disk."""
    for path in directory.rglob("*"):
        if path.is_file():
            with path.open("rb+") as file:
                os.fsync(file)
