"""Reading the argument of `:param`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from graphdb import Project
from graphdb.cli.shell.splitting import scan, unquoted
from graphdb.errors import QueryError, ValidationError


def assigned(db: Project, argument: str, parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The values that `name => value`, `name value` or `{name: value, ...}` gives."""
    first, *rest = (lexeme for lexeme in scan(argument) if lexeme.kind != "blank")
    if first.text == "{":
        values = _evaluated(db, argument, parameters)
        if not isinstance(values, dict):
            raise ValidationError("expected a map, as in :param {code: 'AUS', hops: 2}")
        return values
    symbols = [lexeme.text for lexeme in rest[:2]]
    rest = rest[2 if symbols == ["=", ">"] else 1 if symbols[:1] in (["="], [":"]) else 0 :]
    if first.kind not in ("name", "quoted", "parameter", "number") or not rest:
        raise ValidationError("expected a name and a value, as in :param code => 'AUS'")
    name = unquoted(first.text.removeprefix("$"))
    return {name: _evaluated(db, argument[rest[0].start :], parameters)}


def _evaluated(db: Project, expression: str, parameters: Mapping[str, Any]) -> Any:
    try:
        result = db.query(f"WITH {expression}\nAS value RETURN value", parameters, readonly=True)
    except QueryError as error:
        if error.detail == "UndefinedVariable":
            raise ValidationError(f"{error.message} (a string needs quotes)") from None
        if error.detail == "UnexpectedSyntax" and (error.line or 0) > expression.count("\n") + 1:
            raise ValidationError("the value's expression is incomplete") from None
        raise
    return result.scalar()
