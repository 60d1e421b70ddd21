"""Comparing graphs through the public API, as an export and an import should leave them."""

from collections import Counter

from hypothesis import strategies as st

from tests.copies.support import exact
from tests.storage.strategies import values

AWKWARD = ["a", "labels", "label", "type", "id", "_id", "a b", "a:b", '<&">', "\\N", "é\n\t"]


def contents(db):
    """The nodes in order, and the relationships as a bag with the ends by position."""
    nodes = [node for (node,) in db.query("MATCH (n) RETURN n ORDER BY id(n)")]
    position = {node.nref: number for number, node in enumerate(nodes)}

    def end(nref):
        return position[nref] if nref.home.project else int(nref)

    rows = db.query("MATCH ()-[r]->() RETURN r UNION ALL MATCH ()-[r:Child]->() RETURN r")
    edges = Counter(
        (r.type, end(r.start), end(r.end), _frozen(r.properties), _frozen(r.reciprocal_properties))
        for (r,) in rows
    )
    return [(sorted(node.labels), _frozen(node.properties)) for node in nodes], edges


def _frozen(properties):
    # A NaN's payload is only kept by a dump.
    return repr(sorted((name, v != v or exact(v)) for name, v in properties.items()))


def _is_plain(value):
    return all(map(_is_plain, value)) if type(value) is list else value == value


_maps = st.dictionaries(st.sampled_from(AWKWARD), values.filter(_is_plain), max_size=4)
graphs = st.tuples(
    st.lists(
        st.tuples(st.lists(st.sampled_from(AWKWARD), max_size=2), _maps), min_size=1, max_size=4
    ),
    st.lists(
        st.tuples(st.integers(0, 3), st.sampled_from(AWKWARD), st.integers(0, 3), _maps), max_size=4
    ),
)


def build(db, graph):
    nodes, edges = graph
    nrefs = [db.create_instance(None, labels, values=own) for labels, own in nodes]
    for start, type_, end, own in edges:
        db.add_relationship(nrefs[start % len(nrefs)], type_, nrefs[end % len(nrefs)], values=own)
    for part in nrefs[2:]:
        db.set_parent(part, nrefs[0])
