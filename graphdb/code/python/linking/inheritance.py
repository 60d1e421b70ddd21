"""The unit that each file has for its classes: what they inherit, and what they override."""

from __future__ import annotations

from graphdb.code.facts import Key, external_key
from graphdb.code.python import ir
from graphdb.code.python.linking.cells import HEIRS, MIXERS, NAMESAKE, OVERRIDERS
from graphdb.code.python.linking.frame import Frame, World
from graphdb.code.python.linking.hierarchy import UNKNOWN_BASE, is_ours
from graphdb.code.python.linking.program import WHOLE
from graphdb.code.python.linking.values import CLASS, FUNCTION, Value


class Inheritance(Frame):
    def __init__(self, world: World, path: str, class_lines: dict[Key, dict[str, int]]) -> None:
        super().__init__(world, path)
        self._class_lines = class_lines

    def run(self, _: object) -> None:
        """It reads no cell, so it runs just once."""
        for cls, lines in self._class_lines.items():
            info = self.program.cls(cls)
            bases = self.hierarchy.bases(cls)
            ancestors = [base for base in self.hierarchy.order(cls)[1:] if is_ours(base)]
            self._link_bases(cls, bases, lines[""])
            for name, line in lines.items():
                if name:
                    self._method(info, name, line, bases)
            for name in self._contested(info, ancestors, is_mixed=len(bases) > 1):
                if any(self.hierarchy.member(b, name).is_known for b in filter(is_ours, bases)):
                    self._announce(cls, name, ancestors)
            self._announce_heir(cls, ancestors, is_mixed=len(bases) > 1)

    def _link_bases(self, cls: Key, bases: tuple[str, ...], line: int) -> None:
        for base in bases:
            if is_ours(base):
                self.link("INHERITS", base, [line], start=cls)
            elif base != UNKNOWN_BASE and not base.startswith("builtins.") and "(" not in base:
                self.link("INHERITS", external_key(base), [line], start=cls)
        if subclassed := self.hierarchy.member(cls, "__init_subclass__", cls).targets:
            for hook in subclassed:
                if isinstance(hook, Value) and hook.kind == FUNCTION:
                    self.link("CALLS", hook.name, [line], start=cls)

    def _method(self, info: ir.Class, name: str, line: int, bases: tuple[str, ...]) -> None:
        for own in info.members.get(name, ()):
            if not isinstance(own, ir.Defined) or self.program.is_class(own.key):
                continue
            if not name.startswith(("test", "__")):
                self.give((NAMESAKE, name, ""), frozenset({Value(FUNCTION, own.key)}))
            for base in filter(is_ours, bases):
                for found in self.hierarchy.member(base, name).targets:
                    if (
                        isinstance(found, Value)
                        and found.kind == FUNCTION
                        and found.name != own.key
                    ):
                        self.link("OVERRIDES", found.name, [line], start=own.key)

    def _contested(self, info: ir.Class, ancestors: list[Key], *, is_mixed: bool) -> set[str]:
        """The names that may mean something else in a class than in one of its ancestors."""
        names = {*info.members, *info.fields} if ancestors else set()
        if is_mixed:  # One base may supply what another defines or expects.
            defined: set[str] = set()
            known: set[str] = set()
            for ancestor in ancestors:
                other = self.program.cls(ancestor, WHOLE)
                own = {*other.members, *other.fields}
                names |= (own & known) | (other.expects & defined)
                defined |= own
                known |= own | other.expects
        return names

    def _announce(self, cls: Key, name: str, ancestors: list[Key]) -> None:
        """Tells the ancestors that know of a name which class defines it for this one."""
        member = self.hierarchy.member(cls, name)
        definers = {member.owner, *map(ir.owner_key, member.fields)} - {""}
        for ancestor in ancestors:
            if self.hierarchy.member(ancestor, name).is_known:
                new = definers.difference(self.hierarchy.order(ancestor))
                self.give((OVERRIDERS, ancestor, name), frozenset(Value(CLASS, c) for c in new))

    def _announce_heir(self, cls: Key, ancestors: list[Key], *, is_mixed: bool) -> None:
        heir = frozenset({Value(CLASS, cls)})
        for position, ancestor in enumerate(ancestors):
            self.give((HEIRS, ancestor, ""), heir)
            if is_mixed:
                own = list(filter(is_ours, self.hierarchy.order(ancestor)))
                if ancestors[position:] != own:
                    self.give((MIXERS, ancestor, ""), heir)
