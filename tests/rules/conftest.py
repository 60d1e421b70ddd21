import pytest

from graphdb import Related


@pytest.fixture
def env(env):
    """A small fleet's ontology. The database must be sound after every test."""
    env.create_class("Vehicle")
    env.create_class("Car", "Vehicle")
    env.create_class("Taxi", "Car")
    env.create_class("Company")
    env.create_class("Startup", "Company")
    env.create_class("Wheel")
    env.create_literal_attribute("seats", "integer")
    env.create_literal_attribute("color", "string", inherit="parent")
    env.create_relationship_type("Supply")
    env.create_relationship_attribute("MAKES", "MADE_BY", group="Supply")
    env.create_relationship_attribute("SELLS", "SOLD_BY", group="Supply")
    yield env
    assert env.check().damage == []


@pytest.fixture
def one_maker():
    return [Related("MADE_BY", "Company", min=1, max=1)]
