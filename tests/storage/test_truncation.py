"""`is_truncated` must agree with `lmdb.verify`, also on the sound files that end early."""

import os
import random
import shutil

import lmdb
from lmdb.verify import verify

from graphdb.storage.truncation import is_truncated


def verdicts(directory):
    with lmdb.open(str(directory), map_size=1 << 28) as env:
        ours = is_truncated(env, str(directory / "data.mdb"))
    return ours, bool(verify(str(directory)))


def test_files_that_end_early(tmp_path):
    rng, source, cut = random.Random(1), tmp_path / "source", tmp_path / "cut"
    short = refused = 0
    for round_ in range(25):
        with lmdb.open(str(source), map_size=1 << 28, sync=False) as env:
            # A reader makes the free list grow past one page.
            with env.begin():
                for _ in range(150 if round_ == 12 else 1):
                    with env.begin(write=True) as txn:
                        txn.put(rng.randbytes(8), b"")
            with env.begin(write=True) as txn:
                keys = [rng.randbytes(8) for _ in range(rng.choice((30, 100 * round_ + 1)))]
                for key in keys:
                    txn.put(key, bytes(rng.choice((100, 1000, 5000))))
                for key in keys[5:]:
                    txn.delete(key)
            size = os.path.getsize(source / "data.mdb")
            short += size < (env.info()["last_pgno"] + 1) * env.stat()["psize"]
        assert verdicts(source) == (False, False)
        shutil.copytree(source, cut, dirs_exist_ok=True)
        os.truncate(cut / "data.mdb", max(8192, size - 4096 * rng.choice((1, 2, 30))))
        ours, theirs = verdicts(cut)
        assert ours or not theirs
        refused += ours
    assert short >= 3 and refused >= 10
