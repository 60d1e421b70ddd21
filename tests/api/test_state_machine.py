"""Random calls, made on the engine and on `model.Model`, which must then agree."""

import copy
import shutil
import tempfile

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

import graphdb
from graphdb import UNKNOWN, GraphDBError
from graphdb.storage import blocks
from tests.api.model import RECIPROCALS, Model
from tests.api.support import Abort, names, refused
from tests.storage.integrity import assert_sound

ATTRIBUTES = ["x", "y", "z"]
SOUGHT = [1, 2, "a", True]

class_names = st.sampled_from("ABCDE")
class_lists = st.lists(class_names, max_size=3)
attributes = st.sampled_from(ATTRIBUTES)
values = st.sampled_from([*SOUGHT, 1.0, UNKNOWN, None])
mappings = st.dictionaries(attributes, values, max_size=2)
inherits = st.sampled_from(["connected", "parent", "class", "none", None])
labels = st.sampled_from(list(RECIPROCALS))
# A place among the instances that exist. The last one stands for an instance that does not.
picks = st.integers(0, 15)


def shown(value):
    """Text that tells 1 from 1.0 and from True, whatever the order of a dict."""
    if isinstance(value, dict):
        return repr(sorted(value.items()))
    return repr([shown(each) for each in value] if isinstance(value, list | tuple) else value)


class Machine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.directory = tempfile.mkdtemp()
        self.model = Model()
        self.blocks = []
        self.open()

    def open(self):
        self.env = graphdb.open(self.directory, sync=False)
        self.db = self.env.project()
        self.env.create_relationship_attribute("makes", "made_by")
        self.env.create_relationship_attribute("near", "near")

    def teardown(self):
        while self.blocks:
            self.end(commit=False)
        self.env.close()
        shutil.rmtree(self.directory)

    def both(self, method, *arguments, on=None, **options):
        """Call the model's method and the API's. Either both succeed, or both refuse alike."""
        on = on or getattr(self.db if hasattr(self.db, method) else self.env, method)
        draft = copy.deepcopy(self.model)
        try:
            getattr(draft, method)(*arguments, **options)
        except GraphDBError as expected:
            with refused(self.env, type(expected)):
                on(*arguments, **options)
        else:
            on(*arguments, **options)
            self.model = draft

    def pick(self, place):
        known = list(self.model.data.instances)
        return known[place % len(known)] if known and place != 15 else 999

    def may_check(self):
        """Changes that are checked against the data may be put off in a nested transaction."""
        return len(self.blocks) < 2

    @initialize(random=st.randoms(use_true_random=True))
    def populate(self, random):
        """Most of inheritance shows only in a tangle that single steps would rarely reach."""
        for attribute in ATTRIBUTES[:2]:
            self.declare_attribute(attribute, None, random.choice(["connected", "parent", None]))
        for name in "ABCD":
            parents = [other for other in self.model.classes if random.random() < 0.4]
            self.create_class(name, parents, abstract=False)
            self.bind(name, random.choice(ATTRIBUTES), random.choice([*SOUGHT, UNKNOWN]))
        for _ in range(5):
            own = {random.choice(ATTRIBUTES): random.choice([*SOUGHT, UNKNOWN, None])}
            classes = random.sample("ABCD", random.choice([0, 0, 1, 2]))
            whole = (
                random.choice([None, random.randrange(5)]) if self.model.data.instances else None
            )
            self.create_instance(classes, whole, own)
        for label in RECIPROCALS:
            self.add_relationship(random.randrange(5), label, random.randrange(5), {}, {})

    @precondition(may_check)
    @rule(name=attributes, type_=st.sampled_from([None, int]), inherit=inherits)
    def declare_attribute(self, name, type_, inherit):
        self.both("create_literal_attribute", name, type_, inherit=inherit)

    @precondition(may_check)
    @rule(name=st.sampled_from("EF"), parents=class_lists, abstract=st.booleans())
    def create_class(self, name, parents, abstract):
        if name not in self.model.classes or self.model.classes[name].implicit:
            self.both("create_class", name, parents, abstract=abstract)

    @rule(name=class_names, parent=class_names)
    def change_superclass(self, name, parent):
        has_it = name in self.model.classes and parent in self.model.classes[name].parents
        self.both("remove_superclass" if has_it else "add_superclass", name, parent)

    @rule(name=class_names, attribute=attributes, value=values)
    def bind(self, name, attribute, value):
        self.both("bind", name, attribute, value, on=self.env.set_value)

    @precondition(may_check)
    @rule(name=class_names)
    def delete_class(self, name):
        self.both("delete_class", name, on=self.env.delete_node)

    @rule(classes=class_lists, parent=st.none() | picks, own=mappings)
    def create_instance(self, classes, parent, own):
        whole = None if parent is None else self.pick(parent)
        self.both("create_instance", "same" if own else None, classes, whole, values=own)

    @rule(node=picks, mapping=mappings)
    def set_values(self, node, mapping):
        self.both("update_node_avps", self.pick(node), mapping)

    @rule(node=picks, classes=class_lists)
    def set_classes(self, node, classes):
        self.both("set_classes", self.pick(node), classes)

    @rule(node=picks, parent=picks | st.none())
    def set_parent(self, node, parent):
        self.both("set_parent", self.pick(node), None if parent is None else self.pick(parent))

    @rule(node=picks, detach=st.booleans(), parts=st.booleans())
    def delete_instance(self, node, detach, parts):
        self.both("delete_node", self.pick(node), detach=detach, parts=parts)

    @rule(start=picks, label=labels, end=picks, forth=mappings, back=mappings)
    def add_relationship(self, start, label, end, forth, back):
        row = self.pick(start), label, self.pick(end)
        self.both("add_relationship", *row, values=forth, reciprocal_values=back)

    @precondition(lambda self: self.model.data.pairs)
    @rule(place=picks, label=st.none() | labels, side=st.integers(0, 1))
    def remove_relationship(self, place, label, side):
        pairs = self.model.data.pairs
        start, own_label, end, _ = pairs[place % len(pairs)][side]
        self.both("remove_relationship", start, label or own_label or "sees", end)

    @precondition(lambda self: len(self.blocks) < 3)
    @rule()
    def begin(self):
        self.blocks.append(self.db.transaction())
        self.blocks[-1].__enter__()
        self.model.saved.append(copy.deepcopy(self.model.data))

    @precondition(lambda self: self.blocks)
    @rule(commit=st.booleans())
    def end(self, commit):
        block, saved = self.blocks.pop(), self.model.saved.pop()
        if commit:
            block.__exit__(None, None, None)
        else:
            assert not block.__exit__(Abort, Abort(), None)
            self.model.data = saved

    @precondition(lambda self: not self.blocks)
    @rule()
    def reopen(self):
        self.env.close()
        self.open()

    def source(self, nref):
        """A class by its name, as the model has it, and an instance by its number."""
        return int(nref) if nref.home.project else self.env.get_class(nref).name

    @invariant()
    def classes_agree(self):
        model = self.model
        for name, cls in model.classes.items():
            assert names(self.env.ancestors(name)) == model.nearest_first([name])[1:]
            assert shown(self.env.get_class(name).properties) == shown({"name": name} | cls.values)
            assert [node.nref for node in self.db.instances(name)] == model.members(name)
            found = self.db.query(f"MATCH (n:{name}) RETURN id(n)")
            assert sorted(nref for (nref,) in found) == model.members(name)

    @invariant()
    def instances_agree(self):
        model = self.model
        for nref, instance in model.data.instances.items():
            node = self.db.get_node(nref)
            assert (node.labels, node.parent) == (instance.classes, instance.parent)
            assert shown(node.properties) == shown(instance.values)
            plain = {name: model.plain(nref, name) for name in ("name", *ATTRIBUTES)}
            assert shown(node.resolved) == shown({k: v for k, v in plain.items() if v is not None})
            rows = self.db.get_relationships(nref)
            rows = [(row.type, self.source(row.end), row.properties) for row in rows]
            assert sorted(map(shown, rows)) == sorted(map(shown, model.rows(nref)))

    @invariant()
    def inheritance_agrees(self):
        for nref in self.model.data.instances:
            for attribute in ATTRIBUTES:
                best = self.db.explain_value(nref, attribute)
                found = [best, *best.shadowed] if best.level else []
                found = [(each.value, each.level, self.source(each.source)) for each in found]
                assert repr(found) == repr(self.model.explain(nref, attribute))
                assert repr(self.db.resolve_value(nref, attribute)) == repr(best.value)

    @invariant()
    def queries_agree(self):
        model, query = self.model, self.db.query
        for name in ATTRIBUTES:
            plain = {nref: model.plain(nref, name) for nref in model.data.instances}
            assert shown(sorted(query(f"MATCH (n) RETURN id(n), n.{name}"))) == shown(
                list(plain.items())
            )
            for sought in SOUGHT:
                found = query(f"MATCH (n {{{name}: $v}}) RETURN id(n)", {"v": sought})
                assert sorted(nref for (nref,) in found) == [
                    nref
                    for nref, value in plain.items()
                    if value == sought and (value is True) == (sought is True)
                ]
        found = query("MATCH (a)-[r]->(b) RETURN id(a), type(r), id(b), properties(r)")
        assert sorted(map(shown, found)) == sorted(shown(pair[0]) for pair in model.data.pairs)

    @invariant()
    def storage_is_sound(self):
        assert_sound(self.db)
        assert_sound(self.env)


@pytest.mark.parametrize("block_size", [32, blocks.BLOCK_SIZE])
def test_the_engine_agrees_with_the_model(monkeypatch, block_size):
    monkeypatch.setattr(blocks, "BLOCK_SIZE", block_size)
    run_state_machine_as_test(Machine, settings=settings(max_examples=12, stateful_step_count=30))
