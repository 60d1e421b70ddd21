"""A database with a bit of everything, and ways to reach its service."""

import threading
from contextlib import contextmanager

from fastapi.testclient import TestClient

import graphdb
from graphdb.server import create_app, running

HIDDEN = "zanzibar"  # A project that the depot's token must never learn of.
ENDLESS = "UNWIND range(1, 99999) AS a UNWIND range(1, 99999) AS b RETURN sum(a % b)"
PRICES = '"""Prices."""\n\ndef net(gross):\n    return gross / {}\n'


def build(folder):
    """`default` has syncs 1 and 2 of a shop and sync 3 of a tool. `depot` has no code."""
    shop, tool, path = folder / "shop", folder / "tool", folder / "db"
    shop.mkdir(), tool.mkdir()
    (shop / "prices.py").write_text(PRICES.format(1.2))
    (shop / "cart.py").write_text("from prices import net\ndef total(cart): return net(cart)\n")
    (shop / "old.py").write_text("import cart\nLEGACY = cart.total([1, 2, 3])\n")
    (shop / "notes.txt").write_text("<script>café</script>\n", encoding="utf-8")
    (shop / "logo.bin").write_bytes(b"\x89PNG\0\0\xff")
    (tool / "prices.py").write_text("RATE = 7\n")
    with graphdb.open(path, sync=False) as env:
        db = env.project()
        graphdb.code.index(db, shop)
        (shop / "prices.py").write_text(PRICES.format(1.25))
        (shop / "old.py").unlink()
        graphdb.code.index(db, shop, prune=True)
        graphdb.code.index(db, tool)
        graphdb.code.schedule(db, "shop", "15m")
        graphdb.code.schedule(db, "tool", "1h")
        env.create_literal_attribute("color", inherit="parent")
        env.create_relationship_attribute("TOWS", "TOWED_BY")
        env.project("depot").query(
            "CREATE (v:Van {name: 'van', color: 'red'})-[:Child]->(:Door {name: 'door'}), "
            "(v)-[:TOWS]->(:Trailer {name: 'trailer'})"
        )
        env.project(HIDDEN).query("CREATE (:Van {name: $name})", {"name": f"{HIDDEN} van"})
    (shop / "prices.py").write_text("only on the disk\n")
    return path


def client_of(path, address="127.0.0.1", **options):
    """It calls the application in this process, with no socket."""
    return TestClient(create_app(path, **options), "http://localhost", client=(address, 1))


def got(client, url, **params):
    response = client.get(url, params=params)
    assert response.status_code == 200, response.text
    return response.json()


def ask(client, query, headers=None, **body):
    return client.post("/api/query", json={"query": query, **body}, headers=headers)


def id_of(client, pattern, **body):
    ((nref,),) = ask(client, f"MATCH {pattern} RETURN id(n)", **body).json()["rows"]
    return str(nref)


@contextmanager
def listening(app):
    """The address of a real server on loopback."""
    server = running.server_for(app)
    with running.listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        url = running.url_of(listener)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()
