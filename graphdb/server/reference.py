"""The OpenAPI document as a page. It has no script, and loads only its own style sheet."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

Schema = dict[str, Any]

_BOUNDS = {"minimum": "from", "maximum": "up to", "maxLength": "length up to", "default": "default"}


def page(document: dict[str, Any]) -> str:
    operations = [
        (f"{method.upper()} {path}", operation)
        for path, methods in document["paths"].items()
        for method, operation in methods.items()
    ]
    contents = (
        (f'<a href="#{each["operationId"]}">{_code(name)}</a>', _text(each["summary"]))
        for name, each in operations
    )
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>graphdb API</title>',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        '<link rel="icon" href="data:,"><link rel="stylesheet" href="docs.css">',
        f"<main><h1>graphdb API</h1><p>{_text(document['info']['description'])}</p>",
        '<p><a href="openapi.json">openapi.json</a> · <a href="./">The explorer</a></p>',
        _table(("Route", "Gives"), contents),
        *(part for name, operation in operations for part in _operation(name, operation)),
        "<h2>Types</h2>",
        *(part for each in document["components"]["schemas"].items() for part in _object(*each)),
        "</main></html>",
    ]
    return "\n".join(parts)


def _operation(name: str, operation: dict[str, Any]) -> Iterator[str]:
    yield f'<h2 id="{operation["operationId"]}">{_code(name)}</h2>'
    yield f"<p>{_text(operation['description'])}</p>"
    if parameters := operation.get("parameters"):
        rows = (
            (_code(each["name"]), _type(each["schema"]), _text(each.get("description", "")))
            for each in parameters
        )
        yield _table(("Parameter", "Type", "Is"), rows)
    if body := operation.get("requestBody"):
        yield f"<p>Takes {_body(body)}, as JSON.</p>"
    failures = dict(operation["responses"])
    yield f"<p>Gives {_body(failures.pop('200'))}.</p>"
    rows = ((status, _body(each), _text(each["description"])) for status, each in failures.items())
    table = _table(("Status", "Type", "When"), rows)
    yield f"<details><summary>Failures</summary>{table}</details>"


def _object(name: str, schema: Schema) -> Iterator[str]:
    yield f'<h3 id="type-{html.escape(name)}">{html.escape(schema.get("title", name))}</h3>'
    if description := schema.get("description"):
        yield f"<p>{_text(description)}</p>"
    required = schema.get("required", ())
    rows = (
        (_code(field), _type(each) + ("" if field in required else " (optional)"))
        for field, each in schema.get("properties", {}).items()
    )
    yield _table(("Field", "Type"), rows)


def _body(message: dict[str, Any]) -> str:
    return _type(message["content"]["application/json"]["schema"])


def _type(schema: Schema) -> str:
    if "$ref" in schema:
        name = html.escape(schema["$ref"].rpartition("/")[2])
        shown = re.sub(r"_(\w+)_$", r" of \1", name)
        return f'<a href="#type-{name}">{shown}</a>'
    if "anyOf" in schema:
        kind = " or ".join(map(_type, schema["anyOf"]))
    elif "enum" in schema:
        kind = " or ".join(_code(json.dumps(each)) for each in schema["enum"])
    elif schema.get("type") == "array":
        kind = f"list of {_type(schema.get('items') or {})}"
    else:
        kind = html.escape(schema.get("type", "any"))
    bounds = (f", {word} {_value(schema[key])}" for key, word in _BOUNDS.items() if key in schema)
    return kind + "".join(bounds)


def _value(value: Any) -> str:
    return _code(json.dumps(int(value) if isinstance(value, float) else value))


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    head = "".join(f"<th>{each}</th>" for each in heads)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><tr>{head}</tr>{body}</table>"


def _code(text: str) -> str:
    return f"<code>{html.escape(text)}</code>"


def _text(markdown: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(markdown))
