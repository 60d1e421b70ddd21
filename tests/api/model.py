"""The data model, written plainly in memory, for the engine to be compared with.

Its methods take the API's arguments, and raise the error that the API must.
"""

from dataclasses import dataclass, field

from graphdb import UNKNOWN, ConstraintError, NotFoundError, ValidationError

LEVELS = ["local", "class", "parent", "connected"]
# `sees` is never declared, so its other row has no name.
RECIPROCALS = {"makes": "made_by", "made_by": "makes", "near": "near", "sees": None}


@dataclass
class Class:
    parents: list = field(default_factory=list)
    abstract: bool = False
    implicit: bool = True
    values: dict = field(default_factory=dict)


@dataclass
class Instance:
    classes: list
    parent: int | None = None
    values: dict = field(default_factory=dict)


@dataclass
class Data:
    """What a project's rollback restores. A pair is its two rows: (start, label, end, values)."""

    instances: dict = field(default_factory=dict)
    pairs: list = field(default_factory=list)
    last_nref: int = 0


class Model:
    def __init__(self):
        self.classes = {}  # In the order of their nrefs.
        self.declared = {}  # Attribute -> (type, inherit).
        self.data = Data()
        self.saved = []  # The data at the start of each open transaction.

    # The ontology

    def create_class(self, name, parents, abstract):
        for parent in parents:
            self._class(parent)
        if abstract and self._has_members(name):
            raise ConstraintError
        cls = self.classes.setdefault(name, Class())
        cls.abstract, cls.implicit = abstract, False
        for parent in parents:
            self.add_superclass(name, parent)

    def add_superclass(self, name, parent):
        cls, _ = self._class(name), self._class(parent)
        if name in self.distances([parent]):
            raise ValidationError
        if parent not in cls.parents:
            cls.parents.append(parent)

    def remove_superclass(self, name, parent):
        if parent not in self._class(name).parents:
            raise NotFoundError
        self.classes[name].parents.remove(parent)

    def bind(self, name, attribute, value):
        self._store(self._class(name).values, {attribute: value})

    def delete_class(self, name):
        self._class(name)
        if self._has_members(name) or any(name in cls.parents for cls in self.classes.values()):
            raise ConstraintError
        del self.classes[name]

    def create_literal_attribute(self, name, type, inherit):
        if self.declared.setdefault(name, (type, inherit)) != (type, inherit):
            raise ValidationError
        holders = [cls.values for cls in self.classes.values()]
        for data in self.data, *self.saved:
            holders += [instance.values for instance in data.instances.values()]
            holders += [row[3] for pair in data.pairs for row in pair]
        if not all(self._fits(name, values[name]) for values in holders if name in values):
            raise ConstraintError

    # Instances

    def create_instance(self, name, classes, parent, values):
        if parent is not None:
            self._instance(parent)
        self.data.last_nref = nref = self.data.last_nref + 1
        self.data.instances[nref] = Instance([], parent)
        self.set_classes(nref, classes)
        self.update_node_avps(nref, {"name": name} | values)

    def update_node_avps(self, nref, mapping):
        self._store(self._instance(nref).values, mapping)

    def set_classes(self, nref, classes):
        self._instance(nref).classes = list(dict.fromkeys(classes))
        if any(self.classes.setdefault(name, Class()).abstract for name in classes):
            raise ValidationError

    def set_parent(self, nref, parent):
        instance = self._instance(nref)
        if parent is not None and nref in [parent, *self.wholes(parent)]:
            raise ValidationError
        instance.parent = parent

    def delete_node(self, nref, detach, parts):
        self._instance(nref)
        instances = self.data.instances
        doomed = {n for n in instances if n == nref or (parts and nref in self.wholes(n))}
        freed = [each for n, each in instances.items() if n not in doomed and each.parent in doomed]
        kept = [pair for pair in self.data.pairs if doomed.isdisjoint((pair[0][0], pair[0][2]))]
        if not detach and (freed or len(kept) < len(self.data.pairs)):
            raise ConstraintError
        self.data.pairs = kept
        for instance in freed:
            instance.parent = None
        for each in doomed:
            del instances[each]

    def add_relationship(self, source, label, target, values, reciprocal_values):
        self._instance(source), self._instance(target)
        pair = [(source, label, target, {}), (target, RECIPROCALS[label], source, {})]
        for row, given in zip(pair, (values, reciprocal_values), strict=True):
            if UNKNOWN in given.values():
                raise ValidationError
            self._store(row[3], given)
        self.data.pairs.append(pair[::-1] if label == "made_by" else pair)

    def remove_relationship(self, *wanted):
        kept = [pair for pair in self.data.pairs if wanted not in (pair[0][:3], pair[1][:3])]
        if len(kept) == len(self.data.pairs):
            raise NotFoundError
        self.data.pairs = kept

    # Reading

    def distances(self, classes):
        """Each of the classes and of their ancestors, with the fewest steps that lead to it."""
        found = dict.fromkeys(classes, 0)
        for name in classes:
            for ancestor, steps in self.distances(self.classes[name].parents).items():
                found[ancestor] = min(found.get(ancestor, steps + 1), steps + 1)
        return found

    def nearest_first(self, classes):
        distances = self.distances(classes)
        return sorted((name for name in self.classes if name in distances), key=distances.get)

    def members(self, name):
        instances = self.data.instances.items()
        return [nref for nref, each in instances if name in self.distances(each.classes)]

    def wholes(self, nref):
        parent = self._instance(nref).parent
        return [] if parent is None else [parent, *self.wholes(parent)]

    def rows(self, nref):
        instance = self.data.instances[nref]
        found = [row[1:] for pair in self.data.pairs for row in pair if row[0] == nref]
        found += [("Class", name, {}) for name in instance.classes]
        found += [("Parent", whole, {}) for whole in self.wholes(nref)[:1]]
        parts = (n for n, each in self.data.instances.items() if each.parent == nref)
        return found + [("Child", part, {}) for part in parts]

    def explain(self, nref, attribute, default="connected"):
        """(value, level, source) for all values in reach, the winner first."""
        neighbours = {row[2] for pair in self.data.pairs for row in pair if row[0] == nref}
        found = self._own(nref, attribute)
        for level, others in ("parent", self.wholes(nref)), ("connected", sorted(neighbours)):
            for other in (other for other in others if other != nref):
                found += [(own[0], level, other) for own in self._own(other, attribute)[:1]]
        inherit = "none" if attribute == "name" else self.declared.get(attribute, (None, None))[1]
        last = LEVELS.index((inherit or default).replace("none", "local"))
        return [
            (None if value is UNKNOWN else value, level, source)
            for value, level, source in found
            if LEVELS.index(level) <= last
        ]

    def plain(self, nref, attribute):
        """What `n.x` gives in a query."""
        return next((found[0] for found in self.explain(nref, attribute, "class")), None)

    def _own(self, nref, attribute):
        instance = self.data.instances[nref]
        found = []
        if attribute in instance.values:
            found.append((instance.values[attribute], "local", nref))
        left = self.nearest_first(instance.classes)
        left = [name for name in left if attribute in self.classes[name].values]
        while left:
            winner = next(
                name
                for name in left
                if not any(other != name and name in self.distances([other]) for other in left)
            )
            found.append((self.classes[winner].values[attribute], "class", winner))
            left.remove(winner)
        return found

    def _class(self, name):
        if name not in self.classes:
            raise NotFoundError
        return self.classes[name]

    def _instance(self, nref):
        if nref not in self.data.instances:
            raise NotFoundError
        return self.data.instances[nref]

    def _has_members(self, name):
        states = self.data, *self.saved
        return any(name in each.classes for data in states for each in data.instances.values())

    def _fits(self, attribute, value):
        declared = self.declared.get(attribute, (None, None))[0]
        return declared is None or value is UNKNOWN or type(value) is declared

    def _store(self, values, changes):
        for attribute, value in changes.items():
            if value is None:
                values.pop(attribute, None)
            elif self._fits(attribute, value):
                values[attribute] = value
            else:
                raise ValidationError
