"""What a writer remembers of inheritance stays true through its own writes."""

import random
from contextlib import suppress

import pytest

from graphdb import UNKNOWN, ValidationError
from graphdb.instances import lenders
from graphdb.instances.graph import Graph


@pytest.mark.parametrize("seed", range(8))
def test_a_writer_inherits_what_a_fresh_reader_does(env, db, monkeypatch, seed):
    monkeypatch.setattr(lenders, "_MANY_NEIGHBOURS", 0)
    rng, color = random.Random(seed), env.create_literal_attribute("color", inherit="connected")
    painted = env.create_class("Painted")
    env.set_value(painted, color, "grey")
    near, _ = env.create_relationship_attribute("NEAR", "NEAR")
    color, painted, near = map(int, (color, painted, near))
    with db._writing() as writer:
        nodes = [writer.create((), {}) for _ in range(10)]
        for step in range(300):
            node, other = rng.choice(nodes), rng.choice(nodes)
            match rng.randrange(8):
                case 0:
                    writer.set_values(node, {color: rng.choice([None, None, None, UNKNOWN, step])})
                case 1:
                    writer.set_classes(node, rng.choice([[], [], [], [painted]]))
                case 2 | 3:
                    with suppress(ValidationError):
                        writer.set_parent(node, rng.choice([other, other, None]))
                case 4 | 5:
                    writer.connect(near, node, other)
                case 6:
                    for edge in writer.connections(node)[:2]:
                        writer.disconnect(edge)
                case 7:
                    writer.delete([node], detach=True)
                    nodes[nodes.index(node)] = writer.create((), {})
            fresh = Graph(writer.tx, writer.ontology, writer.home)
            for node in nodes:
                expected = [each.value for each in fresh.inheritance.explain(node, color)] or [None]
                assert writer.inheritance.resolve(node, color) == expected[0]
