"""The methods for templates. The environment keeps them, and a project is seen through them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from graphdb.api.common import Common, Editing, as_list
from graphdb.errors import ValidationError
from graphdb.instances import contexts
from graphdb.instances.copies import detached
from graphdb.ontology import lookup, templates
from graphdb.ontology.lookup import Named, NodeArgument
from graphdb.ontology.templates import TemplateArgument
from graphdb.values.entities import Template
from graphdb.values.nrefs import Nref
from graphdb.values.types import flag


class TemplateKeeping(Editing):
    def create_template(
        self,
        name: str,
        cls: Named,
        attributes: Named | Sequence[Named] = (),
        *,
        replace: bool = False,
    ) -> Nref:
        """Pick the attributes of a class that matter in one context.

        Several classes can have a template of one name. It is then one node, whose nref this
        returns. Other attributes for the same class are an error, unless `replace` is set.
        """
        given = name, cls, as_list(attributes), flag(replace, "replace")
        return self._change(lambda editor: editor.ontology.nref(templates.declare(editor, *given)))

    def drop_template(self, template: TemplateArgument, cls: Named | None = None) -> None:
        """Take a template from one class, or from all. One that connections are under must stay."""
        self._change(
            lambda editor: templates.drop(editor, templates.named(editor.ontology, template), cls)
        )

    def get_template(self, template: TemplateArgument) -> Template:
        with self._reading() as graph:
            return templates.copy(graph.ontology, templates.named(graph.ontology, template))

    def list_templates(self, cls: Named | None = None) -> list[Template]:
        """All templates, or those that a class has or inherits, by nref."""
        with self._reading() as graph:
            ontology = graph.ontology
            found = templates.all_templates(ontology)
            if cls is not None:
                classes = (lookup.named(ontology, "class", cls),)
                found = [n for n in found if templates.picked(ontology, n, classes) is not None]
            return [templates.copy(ontology, each) for each in found]


class Viewing(Common):
    def view(self, instance: NodeArgument, template: TemplateArgument) -> dict[str, Any]:
        """What `resolve_value` gives for each attribute that the template picks, by name.

        The picks of all the instance's classes and their ancestors count. It is an error if none
        of them has the template.
        """
        with self._reading() as graph:
            ontology = graph.ontology
            node, nref = graph.instance(instance), templates.named(ontology, template)
            values = contexts.view(graph, node, nref)
            if values is None:
                raise ValidationError(
                    f"{ontology.describe(nref)} is for {templates.classes_of(ontology, nref)}, "
                    f"so {graph.describe(node)} doesn't have it"
                )
            return {name: detached(value) for name, value in values.items()}
