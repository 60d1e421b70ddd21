"""A delivery fleet: classes, parts, inherited values, reciprocal pairs and paths."""

import tempfile
from pathlib import Path

import graphdb

HERE = Path(__file__).parent


def declare(env: graphdb.Environment) -> None:
    env.create_literal_attribute("color", "string", inherit="parent")
    env.create_literal_attribute("wheels", "integer")
    env.create_class("Vehicle", abstract=True)
    env.create_class("Van", "Vehicle")
    env.create_class("CargoBike", "Vehicle")
    env.update_node_avps("Vehicle", {"color": "grey", "wheels": 4})
    env.set_value("CargoBike", "wheels", 3)
    env.create_relationship_attribute("MAKES", "MADE_BY")
    env.create_relationship_attribute("BASED_AT", "BASE_OF")
    env.create_relationship_attribute("ROAD", "ROAD")


def show(db: graphdb.Project, heading: str, query: str) -> None:
    print(f"\n{heading}\n  {query}")
    for row in db.query(query):
        print("    " + " | ".join(map(str, row)))


def tour(env: graphdb.Environment, db: graphdb.Project) -> None:
    show(
        db,
        "A label matches subclasses, and values come down from classes:",
        "MATCH (v:Vehicle) RETURN v.name, labels(v), v.color, v.wheels ORDER BY v.name",
    )
    show(
        db,
        "Parts take their color from their whole:",
        "MATCH (part)-[:Parent*]->(:Van) RETURN part.name, part.color ORDER BY part.name",
    )
    why = db.explain_value(db.query("MATCH (n:Latch) RETURN n").scalar(), "color")
    assert why.source is not None
    holder = db.get_node(why.source).name
    print(f"  The latch is {why.value} at the {why.level} level, as {holder} is.")

    env.set_value("Vehicle", "color", "yellow")
    show(
        db,
        "One write to the class repaints whatever has no color of its own:",
        "MATCH (n {color: 'yellow'}) RETURN n.name",
    )
    for pattern in "(maker)-[:MAKES]->(v)", "(v)-[:MADE_BY]->(maker)":
        show(
            db,
            "A relationship answers to either of its names:",
            f"MATCH {pattern} RETURN maker.name, v.name ORDER BY v.name",
        )
    show(
        db,
        "The fewest roads from the van's depot to the bike's:",
        "MATCH (:Van)-[:BASED_AT]->(a), (:CargoBike)-[:BASED_AT]->(b),\n"
        "        p = shortestPath((a)-[:ROAD*]->(b))\n"
        "  RETURN [n IN nodes(p) | n.name], [r IN relationships(p) | r.km]",
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, graphdb.open(Path(folder, "fleet.db")) as env:
        print("A new database's scaffold:", ", ".join(node.name for node in env.children(1)))
        declare(env)
        db = env.project("depot")
        counts = db.import_csv(HERE / "nodes.csv", HERE / "edges.csv")
        print(f"Loaded {counts['nodes_created']} instances.")
        tour(env, db)


if __name__ == "__main__":
    main()
