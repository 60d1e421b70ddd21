"""A string of `n` bytes. Each function is a step that goes on from the one before."""


def store_by_calls(env, n, _):
    db, text = env.project(), _text(n)
    node = db.create_instance("called", "Page", values={"text": text})
    db.add_relationship(node, "QUOTES", node, values={"text": text})
    assert db.get_node(node)["text"] == text


def store_in_cypher(env, n, _):
    query = "CREATE (p:Page {name: 'queried', text: $text}) RETURN size(p.text)"
    assert env.project().query(query, {"text": _text(n, "?")}).scalar() == len(_text(n))


def import_csv(env, n, scratch):
    file, cell = scratch / "nodes.csv", _text(n, ".").replace('"', '""')
    file.write_text(f'~id,~label,name,text\n1,Page,imported,"{cell}"\n', encoding="utf-8")
    env.project().import_csv(file)
    assert env.project().get_node(3)["text"] == _text(n, ".")


def find_by_value(env, n, _):
    """The three differ only in their last character."""
    db = env.project()
    for end, name in ("!", "called"), ("?", "queried"), (".", "imported"):
        assert list(db.query("MATCH (p {text: $t}) RETURN p.name", {"t": _text(n, end)})) == [
            (name,)
        ]
    assert db.query("MATCH ()-[r]->() RETURN r.text").scalar() == _text(n)


def search_and_sort(env, _n, _):
    db = env.project()
    assert db.query("MATCH (p) WHERE p.text CONTAINS 'ne\\n?' RETURN p.name").scalar() == "queried"
    rows = db.query("MATCH (p) WHERE p.text STARTS WITH 'caf' RETURN p.name ORDER BY p.text")
    assert [name for (name,) in rows] == ["called", "imported", "queried"]
    assert db.query("MATCH (p) RETURN count(DISTINCT p.text)").scalar() == 3


def change(env, n, _):
    db = env.project()
    db.set_value(1, "read", True)
    db.query("MATCH (p {name: 'called'}) SET p.text = p.text + '!'")
    assert db.resolve_value(1, "text") == _text(n) + "!"


def delete(env, _n, _):
    assert env.project().query("MATCH (p) DETACH DELETE p").stats["nodes_deleted"] == 3


def _text(n, end="!"):
    line = 'café, "and" one more line\n'
    return line * (n // len(line.encode())) + end


STEPS = store_by_calls, store_in_cypher, import_csv, find_by_value, search_and_sort, change, delete
