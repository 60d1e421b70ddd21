"""Attributes that code looks for as it runs, with `getattr` and `hasattr`."""

from __future__ import annotations

from graphdb.code.python.linking import values as v
from graphdb.code.python.linking.attributes import BUILT_IN_ATTRIBUTES, Attributes
from graphdb.code.python.linking.cells import DEFINERS, HEIRS
from graphdb.code.python.linking.hierarchy import is_ours
from graphdb.code.python.linking.program import NAMES, WHOLE
from graphdb.code.python.linking.values import NOTHING, Value, Values

_MOST_PROBED = 40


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
                            found |= self._bound(value, targets, v.DISPATCHED)
        return frozenset(found)

    def probe(self, values: Values, name: str) -> Values:
        """The methods of the classes that a value may be of, now that it is seen to have one."""
        known = self.known(values) - v.JUST_PLAIN
        classes = NOTHING
        is_open = not values or (not known and v.PLAIN not in values)
        for value in known:
            if value.kind != v.INSTANCE or value.mode == v.EXACT:
                continue
            if self.hierarchy.is_protocol(value.name):
                is_open = True
            elif not self.hierarchy.member(value.name, name).is_known:
                classes |= self.read((HEIRS, value.name, ""))
        if is_open and name not in BUILT_IN_ATTRIBUTES:
            classes |= self.read((DEFINERS, name, ""))
        owners = {self.hierarchy.member(cls.name, name).owner for cls in classes} - {""}
        found: set[Value] = set()
        for owner in owners if len(owners) <= _MOST_PROBED else ():
            targets = self.hierarchy.member(owner, name).targets
            methods = [t for t in targets if isinstance(t, Value) and t.kind == v.FUNCTION]
            bound = self._bound(Value(v.INSTANCE, owner, v.OPEN), methods, v.DISPATCHED)
            found |= {each for each in bound if each.mode & v.DISPATCHED}
        return frozenset(found)
