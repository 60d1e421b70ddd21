"""What a process imports, which is most of what its first answer costs."""

import os
import subprocess
import sys

import pytest

import graphdb

UNNEEDED = {
    *("difflib", "hashlib", "importlib.metadata", "importlib.resources", "logging"),
    *("pathlib", "random", "shutil", "tempfile", "tomllib", "zoneinfo"),
    *("lark", "numpy", "regex", "rich", "tzdata"),
    "graphdb.api.capture",
    "graphdb.api.checking",
    "graphdb.api.commands",
    *(f"graphdb.formats.{name}" for name in ("dump", "graphs", "job", "rdf", "sources", "tables")),
    "graphdb.ontology.terms",
    "graphdb.query.arrays",
    "graphdb.query.procedures",
    "graphdb.query.runtime.temporal_functions",
    "graphdb.rules.procedures",
}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("start") / "db"
    with graphdb.open(path) as env:
        env.project().query("CREATE (:Person {id: 1})-[:KNOWS]->(:Person {name: 'Ann'})")
    return path


@pytest.fixture
def run(pytestconfig, path):
    """What a program prints, and what it imports beyond what lmdb and msgspec bring in."""

    def run(program):
        watched = f"import sys, lmdb, msgspec; own = set(sys.modules)\ntry: {program}\n"
        watched += "finally: print(*set(sys.modules) - own, file=sys.stderr)"
        variables = {k: v for k, v in os.environ.items() if k != "OPENBLAS_NUM_THREADS"}
        # Without `site`, whose hooks for editable installs would import some modules first.
        variables["PYTHONPATH"] = os.pathsep.join(sys.path)
        command = [sys.executable, "-S", "-c", watched, path]
        done = subprocess.run(
            command, cwd=pytestconfig.rootpath, env=variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout, set(done.stderr.split())

    return run


def test_a_point_query_imports_only_what_it_needs(run):
    query = "MATCH (:Person {id: 1})-[:KNOWS]->(b) RETURN b.name, count(b)"
    output, modules = run(
        f"import graphdb; print(*graphdb.open(sys.argv[1]).project().query({query!r})[0])"
    )
    assert output == "Ann 1\n"
    assert modules & (UNNEEDED | {"click"}) == set()


def test_the_command_imports_only_what_it_needs(run):
    output, modules = run(
        "from graphdb.cli import main; main(['query', 'RETURN 1', '--db', sys.argv[1]])"
    )
    assert output.endswith("(1 row)\n")
    assert modules & (UNNEEDED | {"json"}) == set()


def test_only_the_command_limits_the_threads_of_openblas(run):
    show = "print(os.environ.get('OPENBLAS_NUM_THREADS'))"
    command = "main(['query', 'FINISH', '--db', sys.argv[1]], standalone_mode=False)"
    output, _ = run(f"import os; from graphdb.cli import main; {show}; {command}; {show}")
    assert output.split() == ["None", "1"]


def test_the_log_is_silent_without_a_handler_and_reaches_one_added_later(run):
    program = """
    import graphdb, logging, warnings
    warnings.simplefilter("ignore")
    logging.lastResort = logging.StreamHandler(sys.stdout)
    with graphdb.open(sys.argv[1]) as env:
        env.update_node_avps(env.create_class("Auto"), {"name": "Car"})
        env.get_class("Auto")
        logging.basicConfig(stream=sys.stdout, format="%(name)s %(levelname)s")
        env.get_class("Auto")"""
    assert run(program)[0] == "graphdb WARNING\n"
