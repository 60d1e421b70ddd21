"""Follows references through imports to what they name."""

from __future__ import annotations

from collections.abc import Iterable

from graphdb.code.python import ir
from graphdb.code.python.linking.program import WHOLE, Program
from graphdb.code.python.linking.values import (
    BUILTIN,
    CLASS,
    EXTERNAL,
    FUNCTION,
    INSTANCE,
    MODULE,
    RECEIVER,
    Value,
)

Target = Value | ir.Variable  # What a variable holds is a matter of flow.
Targets = tuple[Target, ...]
_LONGEST_CHAIN = 40


class Names:
    def __init__(self, program: Program) -> None:
        self._program = program

    def resolve(self, path: str, reference: ir.Reference) -> Targets:
        return self._program.remember(self._resolve, path, reference)

    def in_module(self, stem: str, name: str) -> Targets:
        return self._program.remember(self._in_module, stem, name)

    def definitions(self, path: str, reference: ir.Reference) -> list[Value]:
        """What a reference names, seen through variables that are mere aliases."""
        return self._program.remember(self._definitions, path, reference)

    def _resolve(self, path: str, reference: ir.Reference) -> Targets:
        return _Search(self._program).resolve(path, reference)

    def _in_module(self, stem: str, name: str) -> Targets:
        return _Search(self._program).in_module(stem, name)

    def _definitions(self, path: str, reference: ir.Reference) -> list[Value]:
        return _Search(self._program).definitions(path, reference)


class _Search:
    """One question. It cuts cycles short, so it shares no partial answers with any other."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._globals: dict[tuple[str, str], Targets] = {}
        self._aliases: dict[ir.Variable, list[Value]] = {}
        self._depth = 0

    def resolve(self, path: str, reference: ir.Reference) -> Targets:
        if self._depth > _LONGEST_CHAIN:
            return ()
        self._depth += 1
        found = self._resolve(path, reference)
        self._depth -= 1
        return found

    def _resolve(self, path: str, reference: ir.Reference) -> Targets:
        match reference:
            case ir.Global(name):
                found = self._global(path, name)
                if found or not path.endswith("__init__.py"):
                    return found
                # Importing a submodule binds its name in the package.
                return self.resolve(path, ir.Imported(".", name))
            case ir.Defined(key):
                return (Value(CLASS if self._program.is_class(key) else FUNCTION, key),)
            case ir.Imported(module, name):
                if (stem := self._program.locate(path, module)) is not None:
                    return self.in_module(stem, name) if name else (Value(MODULE, stem),)
                if not module.startswith("."):
                    return (outside(f"{module}.{name}" if name else module),)
            case ir.Builtin(name):
                return (Value(BUILTIN, name),)
            case ir.Variable():
                return (reference,)
            case ir.Receiver(cls, is_class):
                return (Value(CLASS if is_class else INSTANCE, cls, RECEIVER),)
            case ir.Starred(name, start, stop, otherwise):
                return self._starred(path, name, slice(start, stop), otherwise)
            case ir.Dotted(base, name):
                return _distinct(self._dotted(each, name) for each in self.definitions(path, base))
            case ir.Applied(base):
                return self.resolve(path, base)
            case ir.Either(options):
                return self._all(path, options)
        return ()

    def definitions(self, path: str, reference: ir.Reference) -> list[Value]:
        found = []
        for target in self.resolve(path, reference):
            if isinstance(target, Value):
                found.append(target)
            elif target.alias and self._depth <= _LONGEST_CHAIN:
                if target not in self._aliases:
                    self._aliases[target] = []
                    self._depth += 1
                    self._aliases[target] = self.definitions(ir.path_of(target.key), target.alias)
                    self._depth -= 1
                found += self._aliases[target]
        return list(dict.fromkeys(found))

    def in_module(self, stem: str, name: str) -> Targets:
        path = self._program.file(stem)
        found = self._global(path, name) if path else ()
        is_guess = all(isinstance(each, Value) and each.kind == EXTERNAL for each in found)
        if is_guess and (child := self._program.submodule(stem, name)) is not None:
            return (Value(MODULE, child),)
        return found

    def _all(self, path: str, references: Iterable[ir.Reference]) -> Targets:
        return _distinct([self.resolve(path, reference) for reference in references])

    def _global(self, path: str, name: str) -> Targets:
        if (path, name) not in self._globals:
            self._globals[path, name] = ()
            references = self._program.interface(path, name).names.get(name)
            self._globals[path, name] = (
                self._all(path, references)
                if references
                else self._starred(path, name, slice(None), ())
            )
        return self._globals[path, name]

    def _starred(
        self, path: str, name: str, which: slice, otherwise: tuple[ir.Reference, ...]
    ) -> Targets:
        found: list[Targets] = []
        libraries = []
        for star in reversed(self._program.interface(path, WHOLE).stars[which]):
            if (stem := self._program.locate(path, star.module)) is None:
                libraries.append(star.module)
            elif exported := self._exported(stem, name):
                found.append(exported)
                if star.certain and not all(map(_is_external, exported)):
                    return _distinct(found)
        every = _distinct([*found, self._all(path, otherwise)])
        if not all(map(_is_external, every)):
            return tuple(target for target in every if not _is_external(target))
        if not every and len(libraries) == 1 and libraries[0][0] != "." and name[0] != "_":
            return (outside(f"{libraries[0]}.{name}"),)
        return every

    def _exported(self, stem: str, name: str) -> Targets:
        if (path := self._program.file(stem)) is None:
            return ()
        exports = self._program.interface(path, WHOLE).exports
        if exports is None:
            self._depth += 1
            hidden = name.startswith("_") or self._depth > _LONGEST_CHAIN
            found = () if hidden else self._global(path, name)
            self._depth -= 1
            return found
        return self.in_module(stem, name) if self._lists(path, name, set()) else ()

    def _lists(self, path: str, name: str, seen: set[str]) -> bool:
        """Whether a module's `__all__` has a name."""
        exports = self._program.interface(path, WHOLE).exports
        if exports is None or name in exports.names:
            return True
        seen.add(path)
        for reference in exports.modules:
            # `from .a import *` also binds `a`, whose `__all__` is often added to the package's.
            if isinstance(reference, ir.Starred | ir.Global):
                reference = ir.Imported(".", reference.name)
            for module in self.definitions(path, reference):
                other = self._program.file(module.name) if module.kind == MODULE else None
                if other and other not in seen and self._lists(other, name, seen):
                    return True
        return False

    def _dotted(self, base: Value, name: str) -> Targets:
        if base.kind == MODULE:
            return self.in_module(base.name, name)
        if base.kind == EXTERNAL:
            return (outside(base.name + (name if name == "()" else f".{name}")),)
        if base.kind == CLASS:
            members = self._program.cls(base.name, name).members
            return self._all(ir.path_of(base.name), members.get(name, ()))
        return ()


def outside(name: str) -> Value:
    if name.startswith("builtins."):
        return Value(BUILTIN, name.removeprefix("builtins."))
    return Value(EXTERNAL, name)


def words(names: str) -> frozenset[str]:
    return frozenset(names.split())


def _is_external(target: Target) -> bool:
    return isinstance(target, Value) and target.kind == EXTERNAL


def _distinct(groups: Iterable[Targets]) -> Targets:
    return tuple(dict.fromkeys(target for group in groups for target in group))
