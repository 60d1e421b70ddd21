"""The methods that learn rules from a project, and apply stored ones to suggest relationships."""

from __future__ import annotations

from graphdb.api.common import Common
from graphdb.ontology import lookup
from graphdb.ontology.lookup import Named, NodeArgument
from graphdb.values.rules import MIN_CONFIDENCE, MIN_SUPPORT, Rule, Suggestion


class RuleLearning(Common):
    def learn_rules(
        self,
        min_support: int = MIN_SUPPORT,
        min_confidence: float = MIN_CONFIDENCE,
        *,
        cls: Named | None = None,
    ) -> list[Rule[str]]:
        """Patterns that recur here, best first, as proposals for `Environment.store_rule`.

        At least `min_support` cases bear each out, and they are at least `min_confidence` of all
        its cases. With `cls`, only that class and its subclasses are studied.
        """
        from graphdb.rules.learning import learn

        with self._reading() as graph:
            scope = None if cls is None else lookup.named(graph.ontology, "class", cls)
            return learn(graph, min_support, min_confidence, scope)

    def suggest_relationships(
        self, instance: NodeArgument, *, relationship: Named | None = None, limit: int | None = None
    ) -> list[Suggestion]:
        """What the stored rules would have an instance gain, best first. Nothing is written.

        `relationship` keeps to one name or group. Without a `limit`, the list has all that path
        rules call for, and the best 100 other candidates for each relationship.
        """
        from graphdb.rules.suggesting import suggest

        with self._reading() as graph:
            named = None
            if relationship is not None:
                named = lookup.named(graph.ontology, "relationship", relationship)
            return suggest(graph, graph.instance(instance), named, limit)
