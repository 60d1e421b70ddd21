"""The projects that the explorer is shown."""

import graphdb
from examples.fleet import demo

# Each would do something as HTML, as a Cytoscape selector or as Cypher.
MARKUP = '<img src=x onerror="document.title=1"></td><b>\'&amp;'
CLASS = '<b>K</b>`) RETURN 1 //\\u0060 "#a, [x]'
TYPE = "<i>R</i>`]->() //'"
KEY = '<u>k</u>"`'


def fleet(env):
    demo.declare(env)
    env.project("depot").import_csv(demo.HERE / "nodes.csv", demo.HERE / "edges.csv")


def hub(env, neighbours):
    db = env.project("hub")
    env.create_relationship_attribute("FEEDS", "FED_BY")
    centre = db.create_instance("centre", "Hub")
    with db.bulk() as bulk:
        spokes = bulk.create_instances(
            ["Spoke"] * neighbours, {"name": [f"spoke {at}" for at in range(neighbours)]}
        )
        bulk.add_relationships("FEEDS", [centre] * neighbours, spokes)


def kinds(env, count):
    db = env.project("kinds")
    for at in range(count):
        db.create_instance(f"thing {at}", f"Kind{at}", values={"remark": ""})


def odd(env):
    db = env.project(MARKUP)
    env.create_class(CLASS)
    env.set_value(CLASS, KEY, MARKUP)
    first = db.create_instance(f"needle {MARKUP}", CLASS, values={"big": 2**63 - 1})
    db.add_relationship(first, TYPE, db.create_instance("__proto__", "constructor"))


def repository(env, folder):
    db = env.project("code")
    folder.mkdir()
    (folder / "cart.py").write_text("import prices\n\n\ndef total():\n    return prices.net(1)\n")
    (folder / "old.py").write_text("gone = True\n")
    for rate in "1.2", "1.25":
        (folder / "prices.py").write_text(f"# {MARKUP}\ndef net(gross): return gross / {rate}\n")
        graphdb.code.index(db, folder)
        (folder / "old.py").unlink(missing_ok=True)
