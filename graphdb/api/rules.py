"""The methods for rules. The environment keeps them, and a project is checked against them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from msgspec.structs import replace

from graphdb.api.common import Common, Editing, as_list
from graphdb.errors import ValidationError
from graphdb.instances.graph import Graph
from graphdb.ontology import links, lookup, rules
from graphdb.ontology.editor import Editor
from graphdb.ontology.lookup import Named, NodeArgument
from graphdb.values.nrefs import Nref
from graphdb.values.rules import Constraint, Rule, Violation
from graphdb.values.types import brief, checked_limit, flag

RuleArgument = Named | Rule[Any]


class RuleKeeping(Editing):
    def create_rule(
        self,
        name: str,
        cls: Named,
        pattern: Constraint[Named] | Sequence[Constraint[Named]],
        *,
        enforce: bool = False,
    ) -> Nref:
        """Declare what the members of a class and its subclasses should be like, in every project.

        With `enforce`, a commit that breaks the rule raises `ConstraintError`, as this does if
        existing data breaks it. Repeating a declaration can turn that on, but not off.
        """
        return self.store_rule(Rule(name, cls, as_list(pattern), enforce))

    def store_rule(self, rule: Rule[Named], *, enforce: bool | None = None) -> Nref:
        """`create_rule` for a proposal, or another database's rule. `enforce` overrides its own."""
        from graphdb.rules import defining

        if not isinstance(rule, Rule):
            raise ValidationError(f"expected a Rule, got {brief(rule)}")
        given = rule if enforce is None else replace(rule, enforced=enforce)
        return self._change(lambda editor: editor.ontology.nref(defining.declare(editor, given)))

    def enforce_rule(self, rule: RuleArgument, enforce: bool = True) -> None:
        """Turn a stored rule's enforcement on or off."""
        from graphdb.rules import defining

        enforce = flag(enforce, "enforce")
        self._change(lambda editor: defining.set_enforced(editor, stored(editor, rule), enforce))

    def drop_rule(self, rule: RuleArgument) -> None:
        self._change(lambda editor: links.remove_node(editor, stored(editor, rule)))

    def get_rule(self, rule: RuleArgument) -> Rule[str]:
        with self._reading() as graph:
            return rules.by_name(graph.ontology, rules.read(graph.ontology, stored(graph, rule)))

    def list_rules(self, cls: Named | None = None) -> list[Rule[str]]:
        """All rules, or those that apply to a class's members, by nref."""
        with self._reading() as graph:
            ontology, found = graph.ontology, rules.all_rules(graph.ontology)
            if cls is not None:
                lineage = ontology.lineage((lookup.named(ontology, "class", cls),))
                found = [rule for rule in found if rule.cls in lineage]
            return [rules.by_name(ontology, rule) for rule in found]


class RuleChecking(Common):
    def check_rule(
        self, rule: RuleArgument, instance: NodeArgument | None = None, *, limit: int | None = None
    ) -> list[Violation]:
        """How an instance, or every one, falls short of a stored rule or of a proposal.

        An instance of another class breaks nothing. `limit` stops after so many violations.
        """
        from graphdb.rules import defining

        with self._reading() as graph:
            if isinstance(rule, Rule):
                chosen = defining.resolved(graph.ontology, rule)
            else:
                chosen = rules.read(graph.ontology, stored(graph, rule))
            return _violations(graph, [chosen], instance, limit)

    def validate(
        self, instance: NodeArgument | None = None, *, limit: int | None = None
    ) -> list[Violation]:
        """`check_rule` for every stored rule, in the order of their nrefs."""
        with self._reading() as graph:
            return _violations(graph, rules.all_rules(graph.ontology), instance, limit)


def stored(holder: Graph | Editor, given: RuleArgument) -> int:
    """A `Rule` from here means its node, whatever that is called now. Any other means its name."""
    ontology = holder.ontology
    if isinstance(given, Rule):
        nref = given.nref
        is_ours = isinstance(nref, Nref) and nref.home == ontology.home
        given = nref if nref and is_ours else given.name
    return lookup.named(ontology, "rule", given)


def _violations(
    graph: Graph, chosen: list[Rule[int]], instance: NodeArgument | None, limit: int | None
) -> list[Violation]:
    from graphdb.rules.checking import Inspector

    limit = checked_limit(limit)
    node = None if instance is None else graph.instance(instance)

    def of(rule: Rule[int]) -> Iterator[Violation]:
        inspector = Inspector(graph.ontology, rule)
        return inspector.everywhere(graph) if node is None else inspector.among(graph, [node])

    return list(islice(chain.from_iterable(map(of, chosen)), limit))
