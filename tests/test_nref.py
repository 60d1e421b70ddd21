import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import lmdb
import pytest

import nref
from nref import MAX_NREF, Allocator, Counter


def start_python(script, *args):
    return subprocess.Popen(
        [sys.executable, "-c", script, *map(str, args)],
        cwd=Path(nref.__file__).parent.parent,
        stdout=subprocess.PIPE,
        text=True,
    )


@pytest.fixture
def allocator(tmp_path):
    with Allocator(tmp_path / "numbers") as allocator:
        yield allocator


@pytest.fixture
def env(tmp_path):
    with lmdb.open(str(tmp_path / "own"), max_dbs=1, sync=False) as env:
        yield env


def test_numbers_start_at_one_and_survive_reopening(tmp_path):
    with Allocator(tmp_path) as allocator:
        assert allocator.peek() == 1
        assert allocator.get_nref() == 1
        assert allocator.reserve(3) == range(2, 5)
        assert not allocator.reserve(0)
    with Allocator(tmp_path) as allocator:
        assert allocator.get_nref() == 5


def test_the_floor_only_rises(allocator):
    allocator.set_floor(100)
    allocator.set_floor(7)
    assert allocator.get_nref() == 100


def test_exhaustion_takes_nothing(allocator):
    allocator.set_floor(MAX_NREF - 1)
    with pytest.raises(nref.ExhaustedError, match="2 are left"):
        allocator.reserve(3)
    assert list(allocator.reserve(2)) == [MAX_NREF - 1, MAX_NREF]
    with pytest.raises(nref.ExhaustedError):
        allocator.get_nref()


@pytest.mark.parametrize(
    ("method", "argument"),
    [
        ("reserve", -1),
        ("reserve", 1.5),
        ("reserve", True),
        ("set_floor", 2**63),
        ("set_floor", "9"),
    ],
)
def test_bad_arguments_change_nothing(allocator, method, argument):
    with pytest.raises(nref.ValidationError):
        getattr(allocator, method)(argument)
    assert allocator.peek() == 1


def test_one_path_opened_twice(tmp_path):
    first = Allocator(tmp_path / "real")
    (tmp_path / "link").symlink_to(tmp_path / "real")
    with Allocator(tmp_path / "link") as second:
        assert [first.get_nref(), second.get_nref()] == [1, 2]
        first.close()
        first.close()
        assert second.get_nref() == 3
        with pytest.raises(nref.StorageError, match="closed"):
            first.get_nref()


def test_threads_never_share_a_number(allocator):
    with ThreadPoolExecutor(8) as pool:
        numbers = list(pool.map(lambda _: allocator.get_nref(), range(100)))
    assert sorted(numbers) == list(range(1, 101))


def test_processes_that_race_to_create_and_reopen(tmp_path):
    script = """
import sys, nref
for _ in range(20):
    with nref.Allocator(sys.argv[1]) as allocator:
        print(allocator.get_nref())
"""
    workers = [start_python(script, tmp_path / "new") for _ in range(4)]
    numbers = [int(word) for worker in workers for word in worker.communicate()[0].split()]
    assert sorted(numbers) == list(range(1, 81))


def test_killed_processes_never_repeat_a_number(allocator, tmp_path):
    script = """
import os, sys, nref
allocator = nref.Allocator(sys.argv[1])
while True:
    os.write(1, b"%d\\n" % allocator.get_nref())
"""
    numbers = []
    for _ in range(3):
        workers = [start_python(script, tmp_path / "numbers") for _ in range(2)]
        for worker in workers:
            with worker:
                numbers += [int(worker.stdout.readline()) for _ in range(5)]
                worker.kill()
                numbers += map(int, worker.stdout)
        numbers.append(allocator.get_nref())
        assert numbers[-1] == max(numbers)
    assert len(set(numbers)) == len(numbers)


def test_an_allocator_works_on_both_sides_of_a_fork(tmp_path):
    script = """
import os, sys, nref
allocator = nref.Allocator(sys.argv[1])
allocator.get_nref()
child = os.fork()
for _ in range(10):
    os.write(1, b"%d\\n" % allocator.get_nref())
if child:
    os.wait()
"""
    output, _ = start_python(script, tmp_path).communicate()
    assert sorted(map(int, output.split())) == list(range(2, 22))


@pytest.mark.parametrize("pages", [0, 1, 2])
def test_a_truncated_file_does_not_restart_the_count(tmp_path, pages):
    with Allocator(tmp_path) as allocator:
        allocator.get_nref()
    os.truncate(tmp_path / "data.mdb", pages * os.sysconf("SC_PAGE_SIZE"))
    with pytest.raises(nref.StorageError):
        Allocator(tmp_path)


def test_unusable_paths(tmp_path):
    (tmp_path / "file").write_text("not a directory")
    with pytest.raises(nref.StorageError, match="file"):
        Allocator(tmp_path / "file")
    with pytest.raises(nref.ValidationError):
        Allocator(None)


def test_a_counter_commits_and_aborts_with_its_transaction(env):
    with env.begin(write=True) as txn:
        assert Counter(txn).reserve(257) == range(1, 258)
    txn = env.begin(write=True)
    assert Counter(txn).get_nref() == 258
    txn.abort()
    with env.begin(buffers=True) as txn:
        assert Counter(txn).peek() == 258
        assert bytes(txn.get(b"nref")) == b"\0\0\0\0\0\0\x01\x02"


def test_keys_and_tables_count_apart(env):
    table = env.open_db(b"table")
    with env.begin(write=True) as txn:
        counters = [Counter(txn), Counter(txn, b"other"), Counter(txn, db=table), Counter(txn)]
        assert [counter.get_nref() for counter in counters] == [1, 1, 1, 2]


def test_a_counter_lets_lmdb_errors_through(env):
    with env.begin() as txn, pytest.raises(lmdb.ReadonlyError):
        Counter(txn).get_nref()


def test_a_damaged_counter_is_refused(env):
    with env.begin(write=True) as txn:
        txn.put(b"nref", b"\x07")
        with pytest.raises(nref.StorageError):
            Counter(txn).get_nref()
