"""Any bootstrap file gives either a sound database, or a `BootstrapError` and no database."""

import shutil
from random import Random

import pytest

import graphdb
from graphdb.ontology.terms.nodes import MAX_NREF
from tests.soak.fuzz_campaign import seeds, watched
from tests.soak.fuzz_terms import document, originals
from tests.soak.support import assert_sound

DESCRIBED = {"CLASSES": "CLASS", "ATTRIBUTES": "ATTRIBUTE", "RELATIONSHIPS": "RELATIONSHIP"}


def accepted(data, directory):
    file, path = directory / "fuzz.terms", directory / "fuzz.db"
    file.write_bytes(data)
    try:
        graphdb.open(path, bootstrap_file=file, sync=False).close()
    except graphdb.BootstrapError as error:
        assert str(error).startswith(str(file))
        assert list(directory.iterdir()) == [file]
        return False
    with graphdb.open(path, sync=False) as env:
        assert env.check().ok
        exports_again(path, file)
        use(env)
        assert_sound(env)
    shutil.rmtree(path)
    return True


def exports_again(path, file):
    with graphdb.open(path, readonly=True) as env:
        if env.list_attributes()[-1].nref < MAX_NREF:
            env.project().export(file, "terms")


def use(env):
    for plural, singular in DESCRIBED.items():
        for row in env.query(f"SHOW {plural}"):
            name = row["name"].replace("`", "``")
            assert env.query(f"DESCRIBE {singular} `{name}`").scalar() == row["name"]
    assert [row["name"] for row in env.query("SHOW PROJECTS")] == sorted(env.projects())
    repr(list(env.query("MATCH (n) OPTIONAL MATCH p = (n)-[]-() RETURN n, n {.*}, p")))
    for name in env.projects():
        assert (
            env.project(name, strict=False)
            .query("CREATE (n:Fresh {fresh: 1}) RETURN n.fresh")
            .scalar()
            == 1
        )


@pytest.mark.parametrize("dialect", [0, 1])
def test_the_files_that_are_mutated_load(dialect, tmp_path):
    assert accepted("\n".join(originals()[dialect]).encode(), tmp_path)


def test_any_file_gives_a_sound_database_or_none(tmp_path, capsys):
    outcomes = []
    for seed in seeds(quick_rounds=50):
        data = document(Random(seed))
        with watched(seed, data):
            outcomes.append(accepted(data, tmp_path))
    with capsys.disabled():
        print(f"\n.terms: {len(outcomes):,} files tried, {sum(outcomes):,} accepted")
    assert sum(outcomes) > len(outcomes) / 10, "the mutations no longer get past the checks"
