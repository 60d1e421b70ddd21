"""Ctrl-C at every point of a call where Python can raise it: no lock stays, and no half write."""

import sys
from itertools import count

import pytest

from graphdb import ValidationError
from tests.api.support import in_thread
from tests.storage.integrity import assert_sound

pytestmark = [
    # An interrupt just after `open` frees the file, and one inside a finaliser is only printed.
    pytest.mark.filterwarnings("ignore::ResourceWarning"),
    pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning"),
]
THROWING = ("generator.throw", "generator.close")


def interrupted(call, moment):
    """Python looks for signals as a function begins or resumes, and as a built-in one returns.

    Gives the error, whose traceback holds all that a shell's would; or None if the call is over.
    """
    moments, is_thrown_into = count(), False

    def profile(frame, event, function):
        nonlocal is_thrown_into
        # A generator that is resumed by an exception goes straight to its handler.
        skipped = event == "call" and is_thrown_into
        is_thrown_into = event == "c_call" and function.__qualname__ in THROWING
        if event in ("call", "c_return") and not skipped and next(moments) == moment:
            raise KeyboardInterrupt

    try:
        sys.setprofile(profile)
        call()
    except KeyboardInterrupt as error:
        return error
    finally:
        sys.setprofile(None)
    return KeyboardInterrupt() if next(moments) > moment else None


def at_each_moment(call, stride=1):
    for moment in count(0, stride):
        if (error := interrupted(call, moment)) is None:
            assert moment > 20
            return
        yield error


def pairs(db):
    nodes, edges = db.query("RETURN COUNT { () }, COUNT { ()-->() }")[0]
    assert nodes == 2 * edges
    return edges


def statement(db):
    db.query("CREATE ()-[:TO]->()")


def transaction(db):
    with db.transaction() as tx:
        statement(tx)


@pytest.mark.parametrize("write", [statement, transaction])
def test_a_write(impatient, write):
    db = impatient.project()
    statement(db)
    for _ in at_each_moment(lambda: write(db)):
        before = pairs(db)
        write(db)  # It would be lost if it joined what the interrupt left.
        assert in_thread(lambda: (write(db), pairs(db))[1]) == before + 2
        db.query("MATCH (n) DETACH DELETE n")
    assert_sound(db)


def test_a_statement_inside_a_transaction(impatient):
    db = impatient.project()
    statement(db)
    with db.transaction():
        for _ in at_each_moment(lambda: statement(db)):
            statement(db)
        made = pairs(db)
    assert in_thread(pairs, db) == made
    assert_sound(db)


def test_the_rollback_of_a_statement_that_failed(impatient):
    db = impatient.project()

    def fail():
        try:
            db.create_instance("van", None, values={"name": "bus"})
        except ValidationError:
            return
        raise AssertionError

    for _ in at_each_moment(fail):
        in_thread(statement, db)
    assert_sound(db)


def test_a_write_that_adds_a_name_and_a_checked_change(impatient):
    env, db, numbers = impatient, impatient.project(), count()
    changes = (
        lambda: db.create_instance(None, f"New{next(numbers)}"),
        lambda: env.delete_node(env.create_class(f"New{next(numbers)}")),
    )
    for change in changes:
        for _ in at_each_moment(change, stride=7):
            in_thread(changes[1])
    assert_sound(env)
    assert_sound(db)


def test_a_read(impatient):
    db = impatient.project()
    statement(db)
    pairs(db)
    for _ in at_each_moment(lambda: pairs(db)):
        pass
    del _
    assert db._access.store.users == 0
