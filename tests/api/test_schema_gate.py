"""A change that is checked against the data gets its turn among busy writers."""

import threading


def test_writers_that_overlap_do_not_starve_a_checked_change(env):
    env.project("a").create_instance("x", "A", values={"mass": 1})
    stop, inside = threading.Event(), threading.Semaphore(0)

    def write(db):
        while not stop.is_set():
            with db.transaction():
                inside.release()
                stop.wait(0.03)

    writers = [threading.Thread(target=write, args=(env.project(name),)) for name in "abcd"]
    for writer in writers:
        writer.start()
        inside.acquire()
    try:
        mass = env.create_literal_attribute("mass", "integer")
    finally:
        stop.set()
        for writer in writers:
            writer.join()
    assert env.get_node(mass).declaration["type"] == "integer"
