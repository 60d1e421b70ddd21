"""The engine's own connections, which tie rules and templates to what they are about.

Their labels are added to an environment when it first needs them, and take no name from users.
"""

from __future__ import annotations

from collections.abc import Iterable

from graphdb.ontology import scaffold
from graphdb.ontology.editor import Editor
from graphdb.ontology.model import Ontology
from graphdb.storage.keys import FIRST_ROW
from graphdb.values.refs import EdgeRef


def put(editor: Editor, source: int, link: str, targets: Iterable[int]) -> None:
    """Replace what an instance of the environment is linked to. The order is kept."""
    ontology, targets = editor.ontology, tuple(dict.fromkeys(targets))
    if targets == ontology.linked(source, link):
        return
    label = declare(editor, link)
    for end, pair in list(editor.tx.rows(label, FIRST_ROW, source)):
        editor.tx.unlink(EdgeRef(pair, label, source, end))
    for target in targets:
        editor.tx.link(label, source, -target)
    ontology.links[source, link] = targets
    if not targets:
        del ontology.links[source, link]
    ontology.changed()


def remove_node(editor: Editor, nref: int) -> None:
    """Delete an instance of the environment with its parts, and all their connections."""
    ontology = editor.ontology
    for part in list(ontology.children(nref)):
        remove_node(editor, part)
    for link in scaffold.LINKS:
        put(editor, nref, link, ())
    editor.disconnect(nref)
    editor.remove(nref)


def declare(editor: Editor, link: str) -> int:
    """A link's label. A bootstrap file may have given its nodes, but doesn't pair them."""
    ontology, (reciprocal, target_kind) = editor.ontology, scaffold.LINKS[link]
    engine = ontology.names["engine"]
    for name in link, reciprocal:
        if name not in engine:
            nref = editor.create("attribute", name, [scaffold.INSTANCE_RELATIONSHIPS])
            editor.add_name("engine", name, nref)
    first, second = engine[link], engine[reciprocal]
    if ontology.reciprocal(first) is None:
        editor.set_traits(first, role="link", reciprocal=second)
        editor.set_traits(second, role="link", reciprocal=first, second=True)
        editor.set_engine_value(first, scaffold.TARGET_KIND, target_kind)
        editor.set_engine_value(second, scaffold.TARGET_KIND, "instance")
    return first


def users_of(ontology: Ontology, nref: int) -> list[int]:
    """The rules and templates that are linked to a node, themselves or through a part."""
    sources = (source for (source, _), targets in ontology.links.items() if nref in targets)
    return sorted({owner(ontology, source) for source in sources})


def owner(ontology: Ontology, nref: int) -> int:
    while ontology.trait(nref, "role") in scaffold.PARTS and ontology.records[nref].parents:
        nref = abs(ontology.records[nref].parents[0])
    return nref
