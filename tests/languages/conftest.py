import pytest


@pytest.fixture
def fleet(env):
    """A project whose ontology and first instance have German names."""
    db = env.project()
    env.create_class("Car", env.create_class("Vehicle"))
    env.create_literal_attribute("color")
    env.create_relationship_attribute("MAKES", "MADE_BY")
    db.query("CREATE (:Car {name: 'Van', color: 'red'})-[:MADE_BY]->(:Company {name: 'Acme'})")
    env.set_name("Vehicle", "Fahrzeug", language="de", aliases=["Gefährt"])
    for name, german in ("Car", "Auto"), ("color", "Farbe"), ("MAKES", "BAUT"):
        env.set_name(name, german, language="de")
    db.set_name(1, "Lieferwagen", language="de", aliases=["Kasten"])
    return db
