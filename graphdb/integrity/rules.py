"""The environment's rules and templates, and a project's data under the enforced ones.

Both read through the engine, so the database must be sound in all else.
"""

from __future__ import annotations

from graphdb.instances.graph import Graph
from graphdb.integrity.audit import Audit
from graphdb.ontology import templates
from graphdb.ontology.model import Ontology
from graphdb.rules import defining
from graphdb.rules.enforcement import Enforcement


def check_rules(audit: Audit) -> None:
    if audit.is_environment:
        loaded = Ontology.load(audit.tx)
        for _, flaw in (*templates.flaws(loaded), *defining.flaws(loaded)):
            audit.damage.add("ontology", flaw)
    elif (ontology := audit.ontology) and ontology.links and not audit.tx.dirty:
        # A salvaged ontology has no links, and an open transaction has until its commit.
        graph = Graph(audit.tx, ontology, ontology.home)
        for inspector in Enforcement.of(ontology).reads:
            for violation in inspector.everywhere(graph):
                audit.damage.add("rules", str(violation))
