"""JSON-LD through rdflib, which needs the whole document, and must not fetch a context."""

from __future__ import annotations

import json
from typing import Any, cast

from rdflib.plugins.parsers.jsonld import Parser
from rdflib.plugins.shared.jsonld.context import Context

from graphdb.errors import ValidationError
from graphdb.formats.rdf.document import Document
from graphdb.formats.rdf.tally import printable


class _Dataset:
    context_aware = True

    def __init__(self, document: Document) -> None:
        self.default_context = self.default_graph = document
        self.bind = document.bind

    def get_context(self, name: object) -> Document:
        self.default_graph.saw_named_graph()
        return self.default_graph


class _Parser(Parser):
    def _key_to_graph(
        self, dataset: Any, graph: Any, context: Any, subj: Any, key: str, *rest: Any, **named: Any
    ) -> None:
        if key[:1] != "@" and key not in context.terms and not context.expand(key):
            graph.tally.add("left out keys that the context doesn't define", key)
        super()._key_to_graph(dataset, graph, context, subj, key, *rest, **named)


def parse(document: Document) -> None:
    text, name = "".join(document.chunks()), document.source.name
    if text.isspace():
        return
    try:
        data = json.loads(text)
        if (address := _remote_context(data)) is not None:
            position = text.find(json.dumps(address, ensure_ascii=False))
            raise document.error(
                text.count("\n", 0, max(position, 0)) + 1,
                f"the context {address!r:.100} is in another document, and nothing is fetched; "
                "put its content in its place",
            )
        del text
        if not isinstance(data, dict | list):
            raise ValueError("expected an object or an array")
        context = Context(base=document.base, version=1.1)
        _Parser().parse(data, context, cast("Any", _Dataset(document)))
    except json.JSONDecodeError as error:
        raise document.error(error.lineno, error.msg) from None
    except RecursionError:
        raise ValidationError(f"{name}: the JSON is nested too deeply") from None
    except (ValueError, TypeError, AttributeError, LookupError) as error:
        raise ValidationError(f"{name}: this is not JSON-LD: {printable(str(error))}") from None


def _remote_context(value: Any, is_context: bool = False) -> str | None:
    if isinstance(value, dict):
        inner = [(each, key in ("@context", "@import")) for key, each in value.items()]
    elif isinstance(value, list):
        inner = [(each, is_context) for each in value]
    else:
        return value if is_context and isinstance(value, str) else None
    found = (_remote_context(*each) for each in inner)
    return next((address for address in found if address is not None), None)
