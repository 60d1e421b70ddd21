"""The integrity check, for tests that look inside open transactions too."""

from graphdb.integrity.checker import examine
from graphdb.integrity.report import ENVIRONMENT
from graphdb.storage.cursors import scan


def assert_sound(view):
    """`view` is an environment, a project, a transaction or a snapshot."""
    with view._reading() as graph:
        where = f"project {view.name!r}" if graph.home.project else ENVIRONMENT
        damage = examine(graph.tx, where, graph.ontology).damage.listed()
    assert not damage, "\n".join(map(str, damage))


def contents(env):
    """Every byte that the environment and its projects hold, as the caller sees them."""
    found = []
    for view in env, *map(env.project, env.projects()):
        with view._reading() as graph:
            found.append(dict(scan(graph.tx.txn, b"")))
    return found
