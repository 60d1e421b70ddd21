"""The environment as a bootstrap file that founds an equal one.

The text depends on the ontology alone, so the new environment gives the same bytes. Whatever the
format has no term for is refused, never left out.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from itertools import filterfalse
from typing import Any, Final

from graphdb.errors import StorageError
from graphdb.formats.graphs.view import View
from graphdb.formats.outputs import output_file
from graphdb.instances.graph import Graph
from graphdb.ontology import scaffold, usage
from graphdb.ontology.founding import implied, stored
from graphdb.ontology.lexicon import NAMESPACES
from graphdb.ontology.terms.keys import KEYS, NAMESPACE_OF, Key
from graphdb.ontology.terms.reader import blueprint_of
from graphdb.ontology.terms.spelling import quoted, spell
from graphdb.ontology.terms.term import LineError
from graphdb.ontology.terms.translations import spell_translations
from graphdb.storage import salvage
from graphdb.storage.keys import FIRST_ROW, SECOND_ROW
from graphdb.values.refs import EdgeRef

_HEADER: Final = """\
%% An ontology of graphdb. To found a database with it, run
%%     graphdb init --bootstrap FILE
"""
_SECTIONS: Final = {
    "The scaffold": ("scaffold",),
    "Categories": ("category",),
    "The engine's attributes": ("engine",),
    "Properties": ("property",),
    "Relationships and their groups": ("group", "label"),
    "Classes": ("class",),
    "Projects": ("project",),
    "Rules": ("rule", *scaffold.RULE_PARTS),
    "Templates": ("template", "selection"),
    "Instances": ("instance",),
}
# The traits that founding works out for itself, and that no key in `KEYS` stands for.
_DERIVED: Final = {
    "scaffold": {"role", "reciprocal", "second"},
    "property": {"role"},
    "group": {"role"},
    "label": {"role", "reciprocal", "second", "implicit"},
    "project": {"token"},
    "engine": {"role", "reciprocal", "second"},
    **{role: {"role"} for role in scaffold.INSTANCE_ROLES},
}


def write(view: View, destination: str) -> None:
    text = "".join(f"{line}\n" for line in _Writer(view.graph).lines())
    try:
        blueprint_of(text)
    except LineError as error:
        raise _refusal(f"the file would not load ({error}); try `graphdb check`") from None
    with output_file(destination, "a bootstrap file") as file:
        file.write(text.encode())
    if view.graph.ontology.names["project"]:
        view.note("the file names the projects, but holds neither their data nor their constraints")


def _refusal(cause: str) -> StorageError:
    return StorageError(f"can't write the ontology as terms: {cause}")


def _refuse_data(kind: str, message: str) -> None:
    raise _refusal(f"it holds data that this graphdb doesn't know ({message})")


class _Writer:
    def __init__(self, graph: Graph) -> None:
        self._tx = graph.tx
        self._ontology = ontology = graph.ontology
        self._subjects = {n: self._subject(n) for n in sorted(ontology.records) if ontology.live(n)}
        self._aliases = self._read_aliases()
        salvage.unknown_keys(self._tx.txn, NAMESPACES, _refuse_data)

    def lines(self) -> Iterator[str]:
        yield _HEADER
        yield f"{{nref_start, {self._tx.last_nref() + 1}}}."
        for title, subjects in _SECTIONS.items():
            if nrefs := [nref for nref, each in self._subjects.items() if each in subjects]:
                yield f"\n%% {title}\n"
            for nref in nrefs:
                yield self._node(nref)
                yield from self._structure(nref)
                yield from self._declaration(nref)
        # The engine's links are in the declarations.
        labels = filterfalse(self._ontology.is_builtin, usage.connection_labels(self._tx))
        if edges := [edge for label in labels for edge in self._tx.edges(label)]:
            yield "\n%% Connections\n"
        for edge in sorted(edges, key=lambda edge: edge.id):
            yield self._pair(edge, FIRST_ROW)

    def _subject(self, nref: int) -> str:
        ontology, record = self._ontology, self._ontology.records[nref]
        if ontology.is_builtin(nref):
            return "scaffold" if nref <= scaffold.LAST else "engine"
        subject: str = record.traits.get("role") or ontology.namespace(nref) or record.kind
        if not any(subject in subjects for subjects in _SECTIONS.values()):
            raise _refusal(f"the format has no place for {ontology.describe(nref)} ({subject})")
        return subject

    def _read_aliases(self) -> dict[int, list[str]]:
        aliases: dict[int, list[str]] = {}
        for namespace, names in self._ontology.names.items():
            for name, nref in sorted(names.items()):
                subject = self._subjects.get(nref, "")
                if namespace not in NAMESPACE_OF.values() or not subject:
                    raise _refusal(f"the format has no term for the {namespace} name {name!r}")
                if self._ontology.is_former_name(nref, name):
                    aliases.setdefault(nref, []).append(name)
        return aliases

    # Nodes and pairs

    def _node(self, nref: int) -> str:
        record = self._ontology.records[nref]
        parents = [abs(parent) for parent in record.parents[:1]]
        name_attribute = scaffold.NAME_ATTRIBUTES[record.kind]
        name = f"{{{name_attribute}, {quoted(record.values[name_attribute])}}}"
        values = self._values(self._ontology.user_values(nref))
        term = f"{{node, {nref}, {record.kind}, {parents[0] if parents else 'undefined'}, {name}, "
        under = f"under {self._names(parents)}" if parents and nref > scaffold.LAST else ""
        return _commented(f"{term}{values}}}.", under)

    def _structure(self, nref: int) -> Iterator[str]:
        """The pairs above a node, but for one that its parent element says all about."""
        record, node = self._ontology.records[nref], self._ontology.node_id(nref)
        above = [(scaffold.CHILD_LABELS[record.kind], parent) for parent in record.parents]
        above += [(scaffold.INSTANCE, -cls) for cls in record.classes]
        for label, upper in above:
            for _, pair in self._tx.rows_to(label, FIRST_ROW, upper, node):
                edge = EdgeRef(pair, label, upper, node)
                has_values = any(self._tx.edge_values(edge, r) for r in (FIRST_ROW, SECOND_ROW))
                if has_values or upper not in record.parents[:1]:
                    yield self._pair(edge, SECOND_ROW)

    def _pair(self, edge: EdgeRef, leading_row: int) -> str:
        reciprocal = self._ontology.reciprocal(edge.label)
        if reciprocal is None:
            name = self._ontology.describe(edge.label)
            raise _refusal(f"the environment has a connection of {name}, which has no reciprocal")
        rows = [
            (abs(edge.start), edge.label, self._values(self._tx.edge_values(edge, FIRST_ROW))),
            (abs(edge.end), reciprocal, self._values(self._tx.edge_values(edge, SECOND_ROW))),
        ]
        (source, label, values), (target, back, back_values) = (
            rows if leading_row == FIRST_ROW else rows[::-1]
        )
        term = f"{{relationship, {source}, {label}, {values}, {back}, {target}, {back_values}}}."
        return _commented(term, self._names([source, label, target], " "))

    def _values(self, values: Mapping[int, Any]) -> str:
        if not values:
            return "[]"
        commas = [","] * (len(values) - 1) + [""]
        lines = (
            _commented(f"    {{{attribute}, {spell(value)}}}{comma}", self._names([attribute]))
            for (attribute, value), comma in zip(values.items(), commas, strict=True)
        )
        return "\n".join(["[", *lines, "]"])

    def _names(self, nrefs: Iterable[int], separator: str = ", ") -> str:
        for nref in (nrefs := list(nrefs)):
            if nref not in self._subjects:
                raise _refusal(f"node {nref} is in use, but missing; try `graphdb check`")
        return separator.join(quoted(self._ontology.name(nref)) for nref in nrefs)

    # Declarations

    def _declaration(self, nref: int) -> Iterator[str]:
        subject = self._subjects[nref]
        keys = {name: key for name, key in KEYS.items() if subject in (key.subjects or [subject])}
        self._refuse_unknown(nref, keys.values())
        unsaid = implied(self._ontology, nref)
        entries, named = [], []
        for name, key in keys.items():
            value = self._stated(nref, name, key)
            if value != unsaid.get(name):
                entries.append(f"{name} => {_spell_entry(key, value)}")
                if value and key.form in ("node", "nodes"):
                    named.append(f"{name} {self._names(value if key.form == 'nodes' else [value])}")
        if entries:
            yield _commented(f"{{declare, {nref}, #{{{', '.join(entries)}}}}}.", "; ".join(named))

    def _stated(self, nref: int, name: str, key: Key) -> Any:
        ontology = self._ontology
        match name:
            case "role":
                return self._subjects[nref]
            case "reciprocal":
                return ontology.reciprocal(nref) if ontology.first_label(nref) == nref else None
            case "aliases":
                return self._aliases.get(nref)
            case "names":
                return ontology.translations.get(nref)
            case "declared_parents":
                # No declaration can match a list that has a dropped class in it.
                declared = ontology.trait(nref, "declared")
                return declared if all(map(ontology.live, declared or ())) else None
        return stored(ontology, nref, key)

    def _refuse_unknown(self, nref: int, keys: Iterable[Key]) -> None:
        ontology, subject = self._ontology, self._subjects[nref]
        record, keys = ontology.records[nref], list(keys)
        traits = record.traits.keys() - {key.trait for key in keys} - _DERIVED.get(subject, set())
        builtin = record.values.keys() - ontology.user_values(nref).keys()
        held = set(map(ontology.name, builtin - {scaffold.NAME_ATTRIBUTES[record.kind]}))
        held -= {key.engine_attribute for key in keys}
        if subject in ("scaffold", "engine"):
            held.discard(scaffold.TARGET_KIND)
        if nref in self._aliases and KEYS["aliases"] not in keys:
            held.add("aliases")
        if unknown := sorted(traits | held):
            what = f"{', '.join(unknown)} on {ontology.describe(nref)}"
            raise _refusal(f"the format has no key for {what}")


def _spell_entry(key: Key, value: Any) -> str:
    if value is None:
        return "undefined"
    if key.form == "translations":
        return spell_translations(value)
    return str(value) if key.form == "choice" else spell(value)


def _commented(text: str, comment: str) -> str:
    """The comment goes at the end of the first line."""
    first, newline, rest = text.partition("\n")
    return f"{first}  % {comment}{newline}{rest}" if comment else text
