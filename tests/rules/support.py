"""Graphs for the tests of learning and suggesting."""

import random

from graphdb import Implied

CLASSES = ["A", "A1", "A2", "B", "C"]
NAMES = ["R", "R_BACK", "S", "SYM", "Child", "Parent"]


def random_graph(env, db, seed):
    """With subclasses, several classes or none, parallel pairs, loops, parts and inheritance."""
    draw = random.Random(seed)
    env.create_class("A")
    for name in CLASSES[1:]:
        env.create_class(name, "A" if name.startswith("A") else None)
    env.create_relationship_attribute("R", "R_BACK")
    env.create_relationship_attribute("SYM", "SYM")
    env.create_literal_attribute("plain")
    env.create_literal_attribute("lent", inherit="parent")
    env.set_value("A1", "bound", 1)
    nodes = []
    for _ in range(draw.randint(8, 24)):
        values = {name: 1 for name in ("plain", "lent", "bound") if draw.random() < 0.5}
        parent = draw.choice(nodes) if nodes and draw.random() < 0.5 else None
        classes = draw.sample(CLASSES, draw.choice([0, 1, 1, 1, 1, 2]))
        nodes.append(db.create_instance("n", classes, parent, values=values))
    for name in "R", "S", "SYM":
        for _ in range(draw.randint(5, 60)):
            db.add_relationship(draw.choice(nodes), name, draw.choice(nodes))
    return nodes


def ends(db, node, step):
    """The far end of each pair, as Cypher has it."""
    arrow = "<-[:{}]-" if step.incoming else "-[:{}]->"
    far = f"(m:{step.target})" if step.target else "(m)"
    text = f"MATCH (n){arrow.format(step.relationship)}{far} WHERE id(n) = $n RETURN id(m)"
    return [end for (end,) in db.query(text, {"n": int(node)})]


def due(db, node, implied: Implied):
    """The other instances that enough walks lead to, by listing every walk."""
    walks = [int(node)]
    for step in implied.path:
        walks = [end for each in walks for end in set(ends(db, each, step))]
    return {end for end in walks if end != node and walks.count(end) >= implied.min_paths}


def town(db, people=60):
    """Three cities of two sites each. All live where they work, but for person 0 and person 1."""
    with db.transaction():
        cities = [db.create_instance(f"city {n}", "City") for n in range(3)]
        sites = [db.create_instance(f"site {n}", "Site") for n in range(6)]
        for number, site in enumerate(sites):
            db.add_relationship(site, "LOCATED_IN", cities[number % 3])
        persons = [db.create_instance(f"person {n}", "Person") for n in range(people)]
        for number, person in enumerate(persons):
            db.add_relationship(person, "WORKS_AT", sites[number % 6])
            if number > 1:
                db.add_relationship(person, "LIVES_IN", cities[number % 3])
    return persons, sites, cities
