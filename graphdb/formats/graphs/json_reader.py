"""Our JSON Lines, and each layout of APOC's JSON: lines, an array, or `nodes` and `rels`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import Any

from graphdb.errors import ValidationError
from graphdb.formats.decoding import Decoder
from graphdb.formats.graphs.elements import Edge, OntologyEnd, Vertex, flattened
from graphdb.formats.graphs.json_values import as_declared, from_json
from graphdb.formats.graphs.loader import Loader
from graphdb.formats.job import Job
from graphdb.formats.json_text import Scanner
from graphdb.formats.sources import Source
from graphdb.values.languages import Names, checked_names, checked_tag
from graphdb.values.types import brief

_GROUPED = re.compile(r'\s*\{\s*"(nodes|rels)"\s*:')
_HEAD = 1 << 12
_PER_REPORT = 1024


def load(job: Job, sources: Sequence[Source]) -> None:
    loader, done, total = Loader(job), 0, sum(source.size for source in sources)
    for source in sources:
        loader.add(source, _elements(job, source, done, total))
        done += source.size
    loader.finish()
    job.progress(total, total)


def _elements(job: Job, source: Source, done: int, total: int) -> Iterator[Vertex | Edge]:
    with source.open() as file:
        is_grouped = _GROUPED.match(Decoder(source, file).read(_HEAD, lambda _: 1))
        file.seek(0)
        scanner = Scanner(source, Decoder(source, file))
        if not scanner.peek():
            job.notes.append(f"{source.name} is empty")
        for count, _ in enumerate(_groups(scanner) if is_grouped else _sequence(scanner)):
            if not count % _PER_REPORT:
                job.progress(done + file.tell(), total)
            scanner.peek()
            line, given = scanner.line, scanner.value()
            try:
                element = _element(job, given, line)
            except ValidationError as error:
                raise source.error(line, error) from None
            yield element


def _sequence(scanner: Scanner) -> Iterator[None]:
    """Stop before each element."""
    while first := scanner.peek():
        yield from scanner.items() if first == "[" else (None,)


def _groups(scanner: Scanner) -> Iterator[None]:
    scanner.peek()
    for _ in scanner.items():
        scanner.key()
        if (first := scanner.peek()) not in ("[", "{"):
            raise scanner.malformed("expecting nodes or relationships")
        for _ in scanner.items():
            if first == "{":
                scanner.key()
            yield
    if scanner.peek():
        raise scanner.malformed("expecting the end of the file")


def _element(job: Job, given: Any, line: int) -> Vertex | Edge:
    type_ = given.get("type") if type(given) is dict else None
    if type_ == "node":
        labels = _field(given, "labels", list, "a list of names")
        if not all(type(label) is str for label in labels):
            raise ValidationError(f"labels must be a list of names, not {brief(labels)}")
        values = _values(job, given, "properties")
        return Vertex(_id(given, "the node"), labels, values, line, _names(given))
    if type_ == "relationship":
        if not (label := _field(given, "label", str, "a name")):
            raise ValidationError("the relationship has no label")
        rows = _values(job, given, "properties"), _values(job, given, "reciprocal_properties")
        ends, template = (
            (_end(given, "start"), _end(given, "end")),
            _field(given, "template", str, "a name"),
        )
        return Edge(label, *ends, *rows, place=line, template=template or None)
    if type(given) is dict and given.get("format") == "graphdb dump":
        raise ValidationError("this is a dump of a whole database; `graphdb restore` reads it")
    raise ValidationError(
        f'expected an object whose "type" is "node" or "relationship", got {brief(given)}; to '
        "import a plain table, say what its rows are with --class or --relationship"
    )


def _field(given: dict[str, Any], name: str, kind: type, what: str) -> Any:
    found = given.get(name)
    if found is not None and type(found) is not kind:
        raise ValidationError(f"{name} must be {what}, not {brief(found)}")
    return found or kind()


def _names(given: dict[str, Any]) -> dict[str, Names]:
    found: dict[str, Names] = {}
    for language, each in _field(given, "names", dict, "an object by language").items():
        if (tag := checked_tag(language)) in found:
            raise ValidationError(f"names has the language {tag} twice")
        if type(each) is not dict or each.keys() - Names._fields:
            raise ValidationError(f"expected a name and aliases for {tag}, got {brief(each)}")
        found[tag] = checked_names(each.get("name"), each.get("aliases", ()))
    return found


def _id(given: dict[str, Any], what: str) -> int | str:
    id_ = given.get("id")
    if not isinstance(id_, int | str) or isinstance(id_, bool):
        raise ValidationError(f"{what} needs an id, which is text or an integer")
    return id_


def _end(given: dict[str, Any], name: str) -> int | str | OntologyEnd:
    end = _field(given, name, dict, "an object with an id")
    if end.get("kind") in ("class", "attribute", "category") and type(end.get("name")) is str:
        return OntologyEnd(end["kind"], end["name"])
    return _id(end, f"the relationship's {name}")


def _values(job: Job, given: dict[str, Any], name: str) -> dict[str, Any]:
    values = {key: from_json(each) for key, each in _field(given, name, dict, "an object").items()}
    if dict in map(type, values.values()):
        values = flattened(values)
    return as_declared(job.writer.ontology, values)
