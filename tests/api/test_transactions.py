import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest

from graphdb import BusyError, NotFoundError, ValidationError
from tests.api.support import everyone, in_process, in_thread, names, refused, rolled_back
from tests.storage.integrity import assert_sound, contents


def test_a_transaction_commits_whole(db):
    with db.transaction() as tx:
        tx.create_instance("a", "Car")
        db.create_instance("b", "Car")
        db.query("CREATE ({name: 'c'})")
        assert everyone(tx) == everyone(db) == ["a", "b", "c"]
        assert in_thread(everyone, db) == []
    assert in_thread(everyone, db) == ["a", "b", "c"]
    for call in everyone, lambda tx: tx.create_instance("d", None):
        with pytest.raises(ValidationError, match="has ended"):
            call(tx)


def test_a_rollback_undoes_the_data_and_leaves_the_ontology(env, db):
    van = db.create_instance("van", "Car")
    before = contents(env)[1]
    with rolled_back(db):
        db.add_relationship(van, "tows", db.create_instance("cart", "Cart", van), values={"km": 1})
        env.create_class("Bus")
    assert contents(env)[1] == before
    assert names(env.subclasses(3)) == ["Car", "Cart", "Bus"]


def test_a_failed_call_or_nested_transaction_rolls_back_alone(env, db):
    with db.transaction() as tx:
        van = tx.create_instance("van", "Car", values={"seats": 2})
        tx.add_relationship(van, "tows", van, values={"km": 1})
        with refused(env, ValidationError):
            tx.add_relationship(van, "pulls", van, values={"km": 2}, reciprocal_values={"x": {}})
        with rolled_back(tx):
            with db.transaction():
                db.query("MATCH (n)-[r]->() SET n.seats = 3, r.km = 3 CREATE (n)-[:pulls]->()")
            assert db.get_node(van)["seats"] == 3
        assert list(tx.query("MATCH (n)-[r]->() RETURN n.seats, r.km")) == [(2, 1)]
        with tx.transaction():
            tx.create_instance("bus", "Car")
    assert everyone(db) == ["bus", "van"]
    assert_sound(db)


def test_an_interrupt_rolls_back(db):
    with pytest.raises(KeyboardInterrupt), db.transaction():
        db.create_instance("lost", None)
        raise KeyboardInterrupt
    db.create_instance("van", None)
    assert everyone(db) == ["van"]


def test_transactions_on_two_projects_are_independent(env, db):
    other = env.project("other")
    with rolled_back(db):
        db.create_instance("van", "Car")
        with other.transaction():
            other.create_instance("bus", "Car")
    assert (everyone(db), everyone(other)) == ([], ["bus"])


def test_ontology_changes_are_atomic(env, db):
    van = db.create_instance("van", "Car")
    before = contents(env)
    with rolled_back(env) as tx:
        tx.create_class("Bus", env.create_class("Vehicle"))
        tx.set_value("Car", "wheels", 4)
        assert (names(env.ancestors("Bus")), db.resolve_value(van, "wheels")) == (["Vehicle"], 4)
        assert in_thread(db.resolve_value, van, "wheels") is None
    assert (contents(env), db.resolve_value(van, "wheels")) == (before, None)
    with env.transaction():
        env.create_class("Bus")
        with rolled_back(env):
            env.create_class("Ship")
        with refused(env, ValidationError):
            env.update_node_avps("Bus", {"seats": 9, "bad": {}})
    assert names(env.subclasses(3)) == ["Car", "Bus"]
    with pytest.raises(NotFoundError):
        env.get_attribute("seats")


def test_a_project_is_not_written_inside_an_ontology_transaction(env, db):
    with env.transaction(), refused(env, ValidationError, r"inside env\.transaction"):
        db.create_instance("van", None)
    with db.transaction() as tx:
        with env.transaction():
            env.create_class("Car")
            for view in db, tx:
                with refused(env, ValidationError, r"inside env\.transaction"):
                    view.create_instance("van", "Car")
        tx.create_instance("van", "Car")
    assert everyone(db) == ["van"]


def test_another_thread_does_not_join(impatient):
    db = impatient.project()
    with db.transaction() as tx:
        with pytest.raises(BusyError, match="another writer"):
            in_thread(db.create_instance, "van", None)
        with pytest.raises(BusyError, match="another writer"):
            in_thread(impatient.drop_project, "default")
        with pytest.raises(ValidationError, match="the thread that began it"):
            in_thread(tx.create_instance, "van", None)
    with impatient.transaction(), pytest.raises(BusyError, match="another writer"):
        in_thread(impatient.create_class, "Car")
    assert in_thread(db.create_instance, "van", "Car") == 1


def test_a_transaction_that_another_thread_ends_hangs_no_writer(impatient):
    env, db = impatient, impatient.project()
    for view, write in (env, env.create_class), (db, lambda name: db.create_instance(name, None)):
        block = view.transaction()
        block.__enter__()
        write("lost")
        with pytest.raises(ValidationError, match="ended by the thread that began it"):
            in_thread(block.__exit__, None, None, None)
        with pytest.raises(BusyError):
            in_thread(write, "blocked")
        write("a")
        in_thread(write, "b")
    assert names(env.subclasses(3)) == everyone(db) == ["a", "b"]


def test_another_process_reads_while_one_writes(impatient, path):
    db = impatient.project()
    db.create_instance("van", None)
    code = (
        "print(env.project().get_node(1).name)\n"
        "try: env.project().delete_node(1)\n"
        "except graphdb.BusyError: print('busy')"
    )
    with db.transaction():
        db.set_value(1, "name", "bus")
        assert in_process(path, code).split() == ["van", "busy"]


def test_threads_take_turns(env, db):
    counter = db.create_instance("counter", None, values={"n": 0})

    def work(number):
        with db.transaction():
            db.set_value(counter, "n", db.resolve_value(counter, "n") + 1)
            made = db.create_instance(None, f"Kind{number % 7}", values={f"v{number}": 1})
        env.create_literal_attribute(f"v{number}", "integer")
        return made

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(work, range(40))) == list(range(2, 42))
    assert (db.resolve_value(counter, "n"), len(env.subclasses(3))) == (40, 7)
    assert_sound(db)


def test_another_asyncio_task_joins_only_through_the_transaction_object(env, db):
    async def in_task(function, *arguments):
        async def call():
            return function(*arguments)

        return await asyncio.create_task(call())

    async def main():
        with db.transaction() as tx:
            db.create_instance("van", "Car")
            assert await in_task(everyone, db) == []
            with pytest.raises(BusyError, match="another asyncio task"):
                await in_task(db.create_instance, "bus", "Car")
            await in_task(tx.create_instance, "cab", "Taxi")
            with pytest.raises(ValidationError, match="is a Taxi"):
                await in_task(env.delete_node, "Taxi")
        with env.transaction(), pytest.raises(BusyError, match="another asyncio task"):
            await in_task(env.create_class, "Bus")

    asyncio.run(main())
    assert everyone(db) == ["cab", "van"]
