"""Attributes that code looks for as it runs, with `getattr` and `hasattr`."""

from __future__ import annotations

from graphdb.code.facts import Key
from graphdb.code.python.linking import values as v
from graphdb.code.python.linking.attributes import Attributes
from graphdb.code.python.linking.cells import HEIRS
from graphdb.code.python.linking.hierarchy import is_ours
from graphdb.code.python.linking.program import NAMES, WHOLE
from graphdb.code.python.linking.values import NOTHING, Value, Values

_MOST_PROBED = 40
_MOST_HANDLING_CLASSES = 8  # The members of a larger family have too many other uses.


class Reflection(Attributes):
    def matching(self, values: Values, prefix: str, suffix: str) -> Values:
        """All the attributes whose names fit a pattern, as visitors look up their methods."""
        found: set[Value] = set()
        for value in self.known(values):
            if value.kind == v.MODULE and (path := self.program.file(value.name)):
                for name in self.program.interface(path, NAMES).names:
                    if name.startswith(prefix) and name.endswith(suffix):
                        found |= self.load(self.names.in_module(value.name, name))
            if value.kind not in (v.INSTANCE, v.CLASS):
                continue
            heirs = self.read((HEIRS, value.name, "")) if value.mode != v.EXACT else NOTHING
            # Methods that the class calls by name are its helpers, which merely look alike.
            named = self.program.cls(value.name, WHOLE).expects
            for cls in (value.name, *(heir.name for heir in heirs)):
                for owner in filter(is_ours, self.hierarchy.order(cls)):
                    for name in self.program.cls(owner, WHOLE).members:
                        if name.startswith(prefix) and name.endswith(suffix) and name not in named:
                            targets = self.hierarchy.member(cls, name).targets
                            found |= self._bound(value, targets, v.DISPATCHED | v.LISTED)
        return frozenset(found)

    def in_capitals(self, receivers: Values) -> Values:
        """What `getattr(self, name.upper())` is for: the methods whose names it can spell."""
        found: set[Value] = set()
        for receiver in receivers:
            if receiver.kind not in (v.INSTANCE, v.CLASS):
                continue
            heirs = [heir.name for heir in self.read((HEIRS, receiver.name, ""))]
            for cls in (receiver.name, *heirs):
                for owner in filter(is_ours, self.hierarchy.order(cls)):
                    for name in filter(str.isupper, self.program.cls(owner, WHOLE).members):
                        targets = self.hierarchy.member(cls, name).targets
                        found |= self._bound(receiver, targets, v.DISPATCHED | v.LISTED)
        return frozenset(value for value in found if value.kind in (v.METHOD, v.FUNCTION))

    def handlers(self, receivers: Values) -> Values:
        """What `getattr(self, name)` is for: the methods that subclasses add and never name."""
        found: set[Value] = set()
        for receiver in receivers:
            if receiver.kind != v.INSTANCE:
                continue
            heirs = [heir.name for heir in self.read((HEIRS, receiver.name, ""))]
            if len(heirs) > _MOST_HANDLING_CLASSES:
                continue
            ancestors = {c for cls in (receiver.name, *heirs) for c in self.hierarchy.order(cls)}
            infos = {cls: self.program.cls(cls, WHOLE) for cls in ancestors if is_ours(cls)}
            named = {name for info in infos.values() for name in info.expects}
            named.update(*[infos[cls].members for cls in infos.keys() - heirs])
            for heir in heirs:
                for name in infos[heir].members.keys() - named:
                    if not name.startswith("_"):
                        found |= self._methods(receiver, heir, name)
        return frozenset(found)

    def _methods(self, receiver: Value, cls: Key, name: str) -> Values:
        """The member of a class that the receiver may be of, if it is an ordinary method."""
        methods = [
            target
            for target in self.hierarchy.member(cls, name).targets
            if isinstance(target, Value) and target.kind == v.FUNCTION
            if (function := self.program.function(target.name)) and function.binding == "instance"
        ]
        return self._bound(receiver, methods, v.DISPATCHED | v.LISTED)

    def probe(self, values: Values, name: str) -> Values:
        """The methods of the subclasses that a value may be of, now that it is seen to have one.

        A value of no known class gives none: that would be a match by name alone.
        """
        classes = NOTHING
        for value in self.known(values):
            is_open = value.kind == v.INSTANCE and value.mode != v.EXACT
            if is_open and not self.hierarchy.member(value.name, name).is_known:
                classes |= self.read((HEIRS, value.name, ""))
        owners = {self.hierarchy.member(cls.name, name).owner for cls in classes} - {""}
        found: set[Value] = set()
        for owner in owners if len(owners) <= _MOST_PROBED else ():
            found |= self._methods(Value(v.INSTANCE, owner, v.OPEN), owner, name)
        return frozenset(found)
