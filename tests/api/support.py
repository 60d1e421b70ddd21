"""Small tools for the tests of the API."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from tests.storage.integrity import contents


class Abort(Exception):
    pass


@contextmanager
def refused(env, error, match=None):
    """The block must raise, and leave every byte of the database as it was."""
    before = contents(env)
    with pytest.raises(error, match=match) as caught:
        yield caught
    assert contents(env) == before


@contextmanager
def rolled_back(view):
    with pytest.raises(Abort), view.transaction() as tx:
        yield tx
        raise Abort


def names(nodes):
    return [node.name for node in nodes]


def everyone(view):
    return sorted(name for (name,) in view.query("MATCH (n) RETURN n.name"))


def in_thread(function, *arguments):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def in_process(path, code):
    """Run code with `env` open on the database, and return what it prints."""
    program = f"import graphdb, sys\nenv = graphdb.open(sys.argv[1], sync=False, timeout=0)\n{code}"
    return run_python(program, path)


def run_python(program, *arguments, under=()):
    command = [*under, sys.executable, "-c", program, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert not done.stderr, done.stderr
    return done.stdout.strip()
