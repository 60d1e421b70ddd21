"""The data models of OpenAPI documents, and the types and rules of their fields."""

from __future__ import annotations

import posixpath
from collections import deque
from typing import Any

from msgspec import Struct, field
from msgspec.structs import replace

from graphdb.code.application.api.builder import Builder, given, written
from graphdb.code.application.api.references import Address, Place, References
from graphdb.code.facts import Entity

_RULES = (
    *("minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf"),
    *("minLength", "maxLength", "pattern", "minItems", "maxItems", "uniqueItems"),
    *("minContains", "maxContains", "minProperties", "maxProperties", "dependentRequired"),
    *("enum", "const", "not", "readOnly", "writeOnly"),
)
_CONTAINERS = ("schemas", "definitions", "$defs")
_ANNOTATIONS = {"$ref", "title", "summary", "description"}
_DEEPEST = 100
# References can double a type, and its rules, at each step.
_LONGEST = 2000
_MOST_RULES = 100


class Shape(Struct):
    """What a schema says of a value. `types` are alternatives."""

    types: list[str] = field(default_factory=list)
    format: str = ""
    rules: list[str] = field(default_factory=list)
    default: str | None = None
    models: list[Entity] = field(default_factory=list)

    @property
    def data_type(self) -> str:
        return " | ".join(sorted(self.types, key="null".__eq__))[:_LONGEST] or "any"

    def joined(self, other: Shape) -> Shape:
        return Shape(
            list(dict.fromkeys(self.types + other.types)),
            self.format or other.format,
            list(dict.fromkeys(self.rules + other.rules))[:_MOST_RULES],
            other.default if self.default is None else self.default,
            list({each.key: each for each in self.models + other.models}.values()),
        )


class Models:
    """A model is declared when it is first met, and filled in by `finish`, so cycles end."""

    def __init__(self, references: References, builder: Builder) -> None:
        self._references, self._builder = references, builder
        self._models: dict[Address, Entity] = {}
        self._shapes: dict[Address, Shape] = {}
        self._open: set[Address] = set()
        self._waiting: deque[tuple[Entity, Place]] = deque()

    def declare(self, schema: Place) -> None:
        """Those that a document names."""
        for name, place in self._references.components(schema, "schemas", "definitions").items():
            place = self._references.original(place)
            end = self._references.follow(place)
            # One that only stands for a schema in another file lends that its name.
            is_alias = end and end.path != place.path and place.mapping.keys() <= _ANNOTATIONS
            model = self._model(end if end and is_alias else place, name)
            self._models.setdefault(place.address, model)

    def finish(self) -> None:
        while self._waiting:
            self._fill(*self._waiting.popleft())

    def field(self, whole: Entity, name: str, at: Place, schema: Place, **values: Any) -> None:
        shape = self.shape(schema, f"{whole.name}.{name}")
        values |= {"data_type": shape.data_type, "format": shape.format, "validation": shape.rules}
        values["docstring"] = at.text("description")
        held = self._builder.field(whole, name, at, **values)
        if shape.default is not None:
            held.values["initial_value"] = shape.default
        for model in shape.models:
            self._builder.link("REFERENCES", held.key, model.key, at)

    def shape(self, place: Place, name: str) -> Shape:
        """An object that is written in place becomes a model of that name."""
        address = place.address
        if address not in self._shapes:
            if address in self._open:
                return Shape()
            if len(self._open) > _DEEPEST:
                self._builder.problem(place, f"schemas are nested more than {_DEEPEST} deep")
                return Shape()
            self._open.add(address)
            if _is_object(place):
                model = self._model(place, name)
                shape = _own(place).joined(Shape([model.name], models=[model]))
            else:
                shape = self._described(place, name)
            self._open.remove(address)
            self._shapes[address] = shape
        return self._shapes[address]

    def _model(self, place: Place, name: str) -> Entity:
        if place.address not in self._models:
            model = self._models[place.address] = self._builder.model(name, name, place)
            self._waiting.append((model, place))
        return self._models[place.address]

    def _described(self, place: Place, name: str) -> Shape:
        if not isinstance(place.node.value, dict | bool | None):
            self._builder.problem(place, f"the schema of {name} is not a mapping")
        shape = _own(place)
        if "$ref" in place.mapping:
            shape = shape.joined(self._referred(place))
        for part in place.at("allOf").items():
            shape = shape.joined(self.shape(part, name))
        shape = shape.joined(self._alternatives(place, name))
        is_told = any(each != "null" for each in shape.types)
        for type_ in _types(place):
            typed = Shape([type_])
            if type_ == "array" or (type_ == "object" and not is_told):
                typed = self._collection(place, type_, name)
            shape = shape.joined(
                typed if type_ == "null" or not is_told else replace(typed, types=[])
            )
        return (
            replace(shape, types=["any", "null"])
            if shape.types == ["null"] != _types(place)
            else shape
        )

    def _alternatives(self, place: Place, name: str) -> Shape:
        parts, shape = place.at("oneOf").items() + place.at("anyOf").items(), Shape()
        parts.sort(key=lambda part: _types(part) == ["null"])
        is_choice = sum(_types(part) != ["null"] for part in parts) > 1
        for number, part in enumerate(parts, 1):
            one = self.shape(part, f"{name}.{part.text('title') or number}" if is_choice else name)
            if is_choice:  # A rule then holds for only one of them.
                kind = one.data_type.partition("<")[0]
                rules = [f"{kind}.{rule}" for rule in one.rules]
                one = Shape(one.types, rules=rules, models=one.models)
            shape = shape.joined(one)
        return shape

    def _collection(self, place: Place, type_: str, name: str) -> Shape:
        if type_ == "array":
            items = place.at("items")
            parts = place.at("prefixItems").items() + items.items()
            form, prefix = "tuple<{}>" if parts else "array<{}>", "items"
            parts += [items] if items.mapping else []
        else:
            parts = [each for _, each in place.at("patternProperties").entries()]
            parts += [rest] if (rest := place.at("additionalProperties")).mapping else []
            form, prefix = "map<string, {}>", "values"
        shapes, inner = [self.shape(part, name) for part in parts], Shape()
        for each in shapes:
            inner = inner.joined(each)
        held = ", ".join(each.data_type for each in shapes) if "tuple" in form else inner.data_type
        rules = [f"{prefix}.{rule}" for rule in inner.rules]
        return Shape(
            [form.format(held) if parts else type_], inner.format, rules, None, inner.models
        )

    def _referred(self, place: Place) -> Shape:
        if (target := self._references.target(place)) is None:
            return Shape()
        if target.address not in self._models and not _is_named(target):
            if target.address in self._open and not self._references.chain(place):
                return Shape()
            return self.shape(target, name_of(target))
        model = self._model(target, name_of(target))
        if (end := self._references.follow(target)) is None or _is_object(end):
            return Shape([model.name], models=[model])
        # What an enumeration or a constrained string allows is a rule of the field too.
        return _own(end).joined(Shape([model.name], models=[model]))

    def _fill(self, model: Entity, place: Place) -> None:
        shape = self._object(model, place) if _is_object(place) else self.shape(place, model.name)
        values = {"data_type": shape.data_type, "format": shape.format, "validation": shape.rules}
        model.values |= given(values | {"docstring": place.text("description")})
        for other in shape.models:
            self._builder.link("REFERENCES", model.key, other.key, place)

    def _object(self, model: Entity, place: Place) -> Shape:
        parts, shape = [place], Shape(["object"])
        properties: dict[str, Place] = {}
        required: dict[str, None] = {}
        for part in parts:
            parts += part.at("allOf").items()
            if "$ref" in part.mapping:
                for base in self._referred(part).models:
                    self._builder.link("INHERITS", model.key, base.key, part.at("$ref"))
            if not isinstance(part.at("properties").node.value, dict | None):
                self._builder.problem(part.at("properties"), "properties is not a mapping")
            properties |= part.at("properties").entries()
            required |= {written(each.node.plain()): None for each in part.at("required").items()}
            held = self._alternatives(part, model.name).models
            held += self._collection(part, "object", f"{model.name}.*").models
            shape = shape.joined(_own(part)).joined(Shape(models=held))
        for name, each in properties.items():
            self.field(model, name, each, each, mandatory=name in required)
        if inherited := [name for name in required if name not in properties]:
            shape.rules.append(f"required={written(inherited)}")
        return shape


def name_of(place: Place) -> str:
    """For what a `$ref` leads to: `Pet` for a file Pet.yaml, `Pet.owner` for a property."""
    pointer = place.pointer
    if not pointer:
        return posixpath.splitext(posixpath.basename(place.path))[0]
    if _is_named(place):
        return pointer[-1]
    start = {"components": 2, "definitions": 1, "responses": 1, "parameters": 1, "paths": 1}
    tokens = pointer[start.get(pointer[0], 0) :] or pointer
    return ".".join(each for each in tokens if each not in ("properties", "schema")) or pointer[-1]


def _is_named(place: Place) -> bool:
    pointer = place.pointer
    return len(pointer) < 2 or (pointer[-2] in _CONTAINERS and pointer[-3:-2] != ("properties",))


def _is_object(place: Place) -> bool:
    """Whether it has fields of its own, or combines those of several others."""
    if place.at("properties").node.value:
        return True
    parts = place.at("allOf").items() if "allOf" in place.mapping else []
    bases = sum("$ref" in part.mapping for part in parts)
    is_derived = bases and _is_named(place) and set(_types(place)) <= {"object", "null"}
    return bool(is_derived) or bases > 1 or any(map(_is_object, parts))


def _types(place: Place) -> list[str]:
    said = place.mapping
    if "type" in said:
        stated = place.at("type").items() or [place.at("type")]
        return [written(each.node.plain()) for each in stated]
    if "items" in said or "prefixItems" in said:
        return ["array"]
    if said.keys() & {"properties", "additionalProperties", "patternProperties"}:
        return ["object"]
    values = [place.at("const")] if "const" in said else place.at("enum").items()
    names = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}
    return list(dict.fromkeys(names.get(type(each.node.value), "any") for each in values))


def _own(place: Place) -> Shape:
    """What it says without looking into other schemas."""
    said = place.mapping
    rules = [
        f"{rule}={written(said[rule].plain())}"
        for rule in _RULES
        if rule in said and (said[rule].value is not False or rule == "const")
    ]
    if "additionalProperties" in said and said["additionalProperties"].value is False:
        rules.append("additionalProperties=false")
    if "discriminator" in said:
        name = place.text("discriminator") or place.at("discriminator").text("propertyName")
        rules.append(f"discriminator={name}")
    is_nullable = "true" in (place.text("nullable"), place.text("x-nullable"))
    is_nullable |= _is_object(place) and "null" in _types(place)
    default = written(said["default"].plain()) if "default" in said else None
    return Shape(["null"] if is_nullable else [], place.text("format"), rules, default)
