"""A forked child works or says why it can't, and never disturbs its parent."""

import http.client
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import graphdb
from tests.api.support import everyone, in_process

FORK = """
import os, threading, warnings
warnings.simplefilter("ignore", DeprecationWarning)  # Of forking with threads.
db = env.project()
def in_child(work):
    "The child leaves by an exception, so that it runs every `with` and finaliser it inherited."
    if pid := os.fork():
        return print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)
    try:
        work()
    except graphdb.StorageError as error:
        sys.exit(7 if "forked" in str(error) else 1)
    sys.exit(0)
def write():
    db.create_instance("child", None)
"""


def test_a_child_works_between_transactions(impatient, path):
    code = """
db.query("MATCH (n) RETURN count(n)")
in_child(write)
in_child(lambda: (env.close(), graphdb.open(sys.argv[1]).project("new").create_instance("a", "A")))
db.create_instance("parent", None)
"""
    assert in_process(path, FORK + code).split() == ["0", "0"]
    assert everyone(impatient.project()) == ["child", "parent"]
    assert everyone(impatient.project("new")) == ["a"]


def test_a_child_can_neither_use_nor_end_its_parents_transaction(impatient, path):
    code = """
with db.transaction() as tx:
    tx.create_instance("before", None)
    with tx.transaction():
        in_child(write)
        in_child(lambda: tx.get_node(1))
        in_child(lambda: env.drop_project("default"))
        in_child(lambda: graphdb.open(sys.argv[1]).project().get_node(1))
    tx.create_instance("after", None)
with env.transaction():
    env.create_class("Car")
    in_child(lambda: env.get_class("Car"))
"""
    assert in_process(path, FORK + code).split() == ["7"] * 5
    assert everyone(impatient.project()) == ["after", "before"]
    assert impatient.get_class("Car").name == "Car"


def test_a_child_that_exits_leaves_its_parents_snapshot_as_it_was(path):
    code = """
db.query("UNWIND range(1, 200) AS i CREATE ({n: 1})")
with db.snapshot() as snapshot:
    in_child(lambda: snapshot.get_node(1))
    in_child(env.close)
    for _ in range(20):  # These would reuse the snapshot's pages if its slot were gone.
        db.query("MATCH (n) SET n.n = n.n + 1")
    print(snapshot.query("MATCH (n) RETURN sum(n.n)").scalar())
"""
    assert in_process(path, FORK + code).split() == ["7", "0", "200"]


def test_a_child_exits_although_another_thread_was_writing(path):
    code = """
inside, done = threading.Event(), threading.Event()
def hold():
    with db.transaction():
        db.create_instance("thread", None)
        inside.set()
        done.wait()
(thread := threading.Thread(target=hold)).start()
inside.wait()
in_child(write)
in_child(lambda: env.project("other").create_instance("child", None))
done.set()
thread.join()
print(db.get_node(1).name)
"""
    assert in_process(path, FORK + code).split() == ["7", "0", "thread"]


def test_a_child_does_not_keep_the_locks_of_its_killed_parent(impatient, path):
    program = f"""
import graphdb, os, sys
with graphdb.open({str(path)!r}).project().transaction():
    if os.fork():
        os.kill(os.getpid(), 9)
    print("forked", flush=True)
    sys.stdin.read()
    os._exit(0)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as parent:
        assert (parent.stdout.readline(), parent.wait()) == (b"forked\n", -9)
        assert impatient.project().create_instance("van", None) == 1


APPLICATION = """
import os, graphdb
db = graphdb.open("app.db", sync=False).project()
db.query("CREATE (:Counter {n: 0})")
db.query("MATCH (c:Counter) RETURN c.n")

def application(environ, start_response):
    n = db.query("MATCH (c:Counter) SET c.n = c.n + 1 RETURN c.n").scalar()
    assert db.query("MATCH (c:Counter) RETURN c.n").scalar() >= n
    start_response("200 OK", [])
    return [f"{n} {os.getpid()}".encode()]
"""


def test_an_application_under_gunicorn_preload(tmp_path):
    pytest.importorskip("gunicorn")
    (tmp_path / "app.py").write_text(APPLICATION)
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def ask(_):
            connection = http.client.HTTPConnection(*listener.getsockname(), timeout=60)
            try:
                connection.request("GET", "/")
                return tuple(map(int, connection.getresponse().read().split()))
            finally:
                connection.close()

        # Workers are replaced every few requests, so the master forks while others write.
        options = f"--preload --workers 3 --max-requests 10 --bind fd://{listener.fileno()}"
        server = subprocess.Popen(
            [sys.executable, "-m", "gunicorn", *options.split(), "app"],
            cwd=tmp_path,
            env={"HOME": str(tmp_path)},
            pass_fds=[listener.fileno()],
        )
        try:
            with ThreadPoolExecutor(4) as pool:
                numbers, workers = zip(*pool.map(ask, range(50)), strict=True)
        finally:
            server.terminate()
            server.wait()
    assert sorted(numbers) == list(range(1, 51))
    assert len(set(workers)) >= 5
    with graphdb.open(tmp_path / "app.db") as env:
        assert env.check().ok
