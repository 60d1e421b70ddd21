"""Nobody sets a map size: it fits a limited address space, and grows."""

import os
import threading

import pytest

import graphdb
from graphdb import StorageError
from graphdb.storage import mapping
from tests.api.support import everyone, in_process, run_python

LARGE = "x" * 3_000_000


@pytest.fixture
def env(monkeypatch, path):
    monkeypatch.setattr(mapping, "HEADROOM", 1 << 19)
    with graphdb.open(path, sync=False) as environment:
        yield environment
        assert environment.check().ok


def test_small_transactions_never_meet_the_end_of_the_map(db):
    for _ in range(100):
        with db.transaction():
            db.create_instance(None, None, values={"text": "x" * 50_000})
    assert db.query("MATCH (n) RETURN count(n)").scalar() == 100


@pytest.mark.parametrize(
    "write",
    [
        lambda env, db: db.create_instance(LARGE, "New"),
        lambda env, db: db.query("CREATE (:New {name: $text})", {"text": LARGE}),
        lambda env, db: db.create_instance(LARGE, env.create_class("New")),
    ],
)
def test_a_call_that_outgrows_the_map_is_made_again(env, db, write):
    write(env, db)
    assert everyone(db) == [LARGE]


def test_the_environment_grows_too(env, db):
    with db.transaction():
        car = db.create_instance("van", "Car")
        env.set_value("Car", "notes", LARGE)
    assert db.resolve_value(car, "notes") == LARGE


def test_an_import_from_a_pipe_is_made_again(db, tmp_path):
    os.mkfifo(pipe := tmp_path / "nodes.csv")
    rows = "".join(f"{number},{number:01000}\n" for number in range(2000))
    feeder = threading.Thread(target=pipe.write_text, args=("~id,text\n" + rows,))
    feeder.start()
    assert db.import_csv(pipe)["nodes_created"] == 2000
    feeder.join()


def test_a_transaction_that_outgrows_the_map_fails_whole_and_can_be_retried(db):
    def write():
        with db.transaction():
            db.create_instance("small", None)
            db.create_instance(LARGE, None)

    with pytest.raises(StorageError, match="retry"):
        write()
    assert everyone(db) == []
    write()
    assert everyone(db) == ["small", LARGE]


def test_a_snapshot_outlives_a_write_that_needs_a_larger_map(db):
    db.create_instance("van", None)
    with db.snapshot() as snapshot:
        with pytest.raises(StorageError, match=r"snapshot .* retry"):
            db.create_instance(LARGE, None)
        assert everyone(snapshot) == ["van"]
    assert db.create_instance(LARGE, None) == 2


def test_a_reader_follows_another_process_past_its_map(env, db, path):
    grow = "env.project().create_instance('x' * 3_000_000, 'Car')\n"
    assert everyone(db) == []
    in_process(path, grow + "env.set_value('Car', 'notes', 'x' * 3_000_000)")
    assert db.resolve_value(1, "notes") == LARGE
    with db.snapshot() as snapshot:
        in_process(path, grow)
        with pytest.raises(StorageError, match="close those, and retry"):
            everyone(db)
        assert everyone(snapshot) == [LARGE]
    assert everyone(db) == [LARGE, LARGE]


def test_under_ulimit_v(path):
    code = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (500 << 20, 500 << 20))
import graphdb
env = graphdb.open(sys.argv[1], sync=False)
for number in range(60):
    env.project(str(number)).create_instance("van", "Car")
db = env.project("0")
db.query("UNWIND range(1, 40) AS i CREATE ({text: $text})", {"text": "x" * 1_000_000})
try:
    db.query("UNWIND range(1, 600) AS i CREATE ({text: $text})", {"text": "x" * 1_000_000})
except graphdb.StorageError as error:
    print("ulimit -v" in str(error))
db.create_instance("bus", "Car")
print([len(env.project(name).instances("Car")) for name in ("0", "1")], db.get_node(42).name)
"""
    assert run_python(code, path).splitlines() == ["True", "[2, 1] bus"]
    with graphdb.open(path) as env:
        assert env.check().ok


@pytest.mark.parametrize("spare", [60, 400])
def test_numpy_is_imported_only_where_it_fits(path, tmp_path, spare):
    code = """
import graphdb, os, resource, sys
os.environ["OPENBLAS_NUM_THREADS"] = "2"
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (int(sys.argv[3]) << 20),) * 2)
db = graphdb.open(sys.argv[1], sync=False).project()
db.create_instance("x" * 5_000_000, None)
db.query("UNWIND range(1, 3000) AS n CREATE (:N {n: n})")
print({db.query("MATCH (a:N) WHERE a.n % 2 = 0 RETURN count(*)").scalar() for _ in range(20)})
print("numpy" in sys.modules)
try:
    print(db.import_csv(sys.argv[2])["nodes_created"])
except graphdb.LimitError as error:
    print("ulimit -v" in str(error))
"""
    if not os.path.exists("/proc/self/statm"):
        pytest.skip("the size of the address space is read from /proc")
    (tmp_path / "nodes.csv").write_text("~id\n1\n")
    said = run_python(code, path, tmp_path / "nodes.csv", spare).split()
    assert said == (["{1500}", "True", "1"] if spare > 100 else ["{1500}", "False", "True"])


def test_a_write_is_made_again_among_reading_threads(db):
    db.create_instance("van", None)
    done = threading.Event()

    def read():
        while not done.is_set():
            with db.snapshot():
                done.wait(0.005)

    readers = [threading.Thread(target=read) for _ in range(4)]
    for reader in readers:
        reader.start()
    try:
        assert db.create_instance(LARGE, None) == 2
    finally:
        done.set()
        for reader in readers:
            reader.join()
