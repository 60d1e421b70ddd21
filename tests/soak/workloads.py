"""Endless series of atomic operations, to be killed in. Operation `k` is the same on every run."""

from contextlib import suppress

BATCH = 12
KEPT = 3  # Batches. Older ones are deleted, so that comparing databases stays cheap.


def prepare(env):
    db = env.project()
    db.create_instance("ledger", "Ledger", values={"next": 0})
    db.create_instance("pulse", env.create_class("Pulse"), values={"beats": 0})
    env.set_value("Pulse", "beats", 0)


def statement(env, k, _scratch):
    env.project().query(
        """
        MATCH (ledger:Ledger) SET ledger.next = $k + 1
        WITH ledger UNWIND range(1, $size) AS i
        CREATE (ledger)-[:HOLDS {i: i}]->(:Entry {batch: $k, i: i, text: $text})-[:Parent]->(ledger)
        WITH DISTINCT ledger MATCH (old:Entry {batch: $k - $kept}) DETACH DELETE old
        """,
        {"k": k, "size": BATCH, "kept": KEPT, "text": str(k) * 3000},
    )


def transaction(env, k, _scratch):
    """Each one adds names to the ontology, which commits before the project does."""
    with env.project().transaction() as tx:
        (ledger,) = tx.instances("Ledger")
        tx.set_value(ledger, "next", k + 1)
        whole = ledger
        for i in range(BATCH):
            values = {"batch": k, f"only_{k}": i}
            whole = tx.create_instance(f"{k}.{i}", ["Entry", f"Batch{k}"], whole, values=values)
            tx.add_relationship(ledger, f"HOLDS_{k}", whole, values={"i": i})
        with suppress(ZeroDivisionError), tx.transaction():
            tx.query("MATCH (n:Entry) DETACH DELETE n")
            raise ZeroDivisionError
        tx.query("MATCH (old:Entry {batch: $old}) DETACH DELETE old", {"old": k - KEPT})


def ontology(env, k, _scratch):
    turn, stage = divmod(k, 8)
    base, derived, size, project = (f"{name}{turn}" for name in ("Base", "Derived", "size", "p"))
    match stage:
        case 0:
            with env.transaction():
                env.create_class(derived, env.create_class(base))
                env.add_qualifying_characteristic(base, env.create_literal_attribute(size))
                env.set_value(base, size, turn)
                env.create_relationship_attribute(f"TO_{turn}", f"FROM_{turn}")
        case 1:
            env.project(project, strict=True)
        case 2:
            env.project(project).create_instance("one", derived, values={size: 1})
        case 3:
            env.query(f"ALTER ATTRIBUTE {size} TYPE INTEGER")
        case 4:
            env.project(project).query(
                f"CREATE CONSTRAINT FOR (n:{base}) REQUIRE n.{size} IS UNIQUE"
            )
        case 5:
            env.query(f"ALTER RELATIONSHIP TO_{turn} RENAME TO ONTO_{turn}")
        case 6:
            env.drop_project(project)
        case 7:
            with env.transaction():
                env.delete_node(derived)
                env.delete_node(base)
                env.query(f"DROP RELATIONSHIP ONTO_{turn}")


def csv_import(env, k, scratch):
    nodes, edges, rows = scratch / "nodes.csv", scratch / "edges.csv", range(2 * BATCH)
    nodes.write_text(
        f"~id,~label,batch:int,only_{k}:int\n" + "".join(f"{i},Batch{k},{k},{i}\n" for i in rows)
    )
    edges.write_text(
        "~from,~to,~label,i:int\n"
        + "".join(f"{i},{i - 1},NEXT_{k},{i}\n{i},{i // 2},Parent,\n" for i in rows[1:])
    )
    env.project().import_csv(nodes, edges)


def contents(env):
    """All that the workloads change. Implicit names show only through the data that uses them."""
    found, pending = {}, [env.get_node(1)]
    for node in pending:
        pending += env.children(node)
        if not node.declaration.get("implicit") and node.name != "Pulse":
            found[int(node.nref)] = node.name, node.parent, node.properties, node.declaration
    for name in env.projects():
        db = env.project(name, create=False)
        found[name] = [
            list(db.query(query))
            for query in (
                "MATCH (n) WHERE NOT n:Pulse RETURN id(n), labels(n), properties(n) ORDER BY id(n)",
                "MATCH (a)-[r]->(b) RETURN id(a), type(r), properties(r), id(b) ORDER BY id(r)",
                "MATCH (a)-[:Parent]->(b) RETURN id(a), id(b) ORDER BY id(a)",
                "SHOW CONSTRAINTS",
            )
        ]
    return found
