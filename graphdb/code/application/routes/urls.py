"""The text of a URL or a method, with `HOLE` for each part that is not known."""

from __future__ import annotations

import re
from collections.abc import Iterator

from graphdb.code.analysis import HOLE
from graphdb.code.application.routes.files import Expr
from graphdb.code.application.routes.program import Program
from graphdb.code.languages.core.walker import words

VERBS = words("GET POST PUT PATCH DELETE HEAD OPTIONS TRACE")
# Calls and members that give their receiver, as far as a route goes.
_SAME = words(
    "toString String toHttpUrl toHttpUrlOrNull toUri toURL toURI newBuilder build buildUpon "
    "absoluteString href url rawValue value trim strip rstrip lstrip trimEnd trimStart "
    "removeSuffix removePrefix upper uppercased toUpperCase addQueryParameter appendQueryParameter "
    "setQueryParameter addingPercentEncoding asURL"
)
_CONVERSIONS = words(
    "URL URI Url URLComponents create parse Parse str encodeURI TrimSuffix TrimRight"
)
_APPENDS = words(
    "appendingPathComponent appending addPathSegment addPathSegments addEncodedPathSegments "
    "appendPath appendEncodedPath JoinPath"
)
_PLACEHOLDER = re.compile(r"%(?:\((\w+)\)|\d\$)?[-+\d.]*[sdvq@]|\{(\w*)(?:[:!][^{}]*)?\}")
_MOST_PARTS = 200


def joined(*parts: str) -> str:
    """With one slash between each two. A whole URL replaces what is before it."""
    whole = ""
    for part in filter(None, parts):
        is_first = not whole or "://" in part.partition("?")[0]
        whole = part if is_first else f"{whole.rstrip('/')}/{part.lstrip('/')}"
    return whole


def resolved(base: str, reference: str) -> str:
    """As a browser does: a path from the root replaces that of the base."""
    if reference.startswith("/") and (origin := re.match(r"\w+://[^/]*", base)):
        base = origin[0]
    return joined(base, reference)


class Texts:
    def __init__(self, program: Program) -> None:
        self._program, self._left = program, 0

    def text(self, expr: Expr) -> str:
        """Nothing for an argument that is not given."""
        self._left = _MOST_PARTS
        return self._text(expr) if expr else ""

    def items(self, expr: Expr) -> list[Expr]:
        """Of a list, or else the one value."""
        value = self._program.value(expr)
        return value.args if value.term.op == "group" else [expr] if expr else []

    def verb(self, expr: Expr) -> str:
        """From "post", `.post`, `HttpMethod.Post` or `http.MethodPost`. Else nothing."""
        for each in self._program.chain(expr):
            if each.name not in _SAME:
                name = each.name.removeprefix("Method").upper()
                return name if name in VERBS else ""
        return ""

    def assigned(self, made: Expr, member: str) -> Iterator[Expr]:
        """What is assigned to a member of the variable that holds it."""
        bindings = made.scope.bindings
        for name, terms in bindings.items():
            if made.number in terms:
                until = min((n for n in terms if n > made.number), default=len(made.file.terms))
                given = bindings.get(f"{name}.{member}", ())
                yield from (made.at(n) for n in given if made.number < n < until)

    def _text(self, expr: Expr) -> str:
        self._left -= 1
        if self._left < 0:
            return HOLE
        expr = self._program.value(expr)
        term = expr.term
        match term.op:
            case "text":
                return term.name
            case "join":
                return "".join(map(self._text, expr.args))
            case "member" if term.name in _SAME:
                return self._text(expr.of)
            case "parameter":
                return self._default_host(expr.args[0])
            case "call":
                return self._call(expr)
        return HOLE

    def _default_host(self, default: Expr) -> str:
        """A setting's default tells whose API it is."""
        text = self._text(default)
        return text if "://" in text else HOLE

    def _call(self, call: Expr) -> str:
        name, receiver, args = call.name, call.receiver, call.args
        if name in ("format", "formatted", "Sprintf") or call.argument("format"):
            is_static = args and (not receiver or receiver.name in ("String", "fmt"))
            return self._formatted(call, args.pop(0) if is_static else receiver, args)
        if name in _APPENDS and call.argument("queryItems"):
            return self._text(receiver)
        if name in _APPENDS:
            parts = args if receiver.name == "url" and name == "JoinPath" else [receiver, *args]
            labels = call.term.labels
            parts = [
                p for p in parts if p not in map(call.argument, ("isDirectory", "directoryHint"))
            ]
            texts = map(self._text, parts)
            return "".join(texts) if name == "appending" and labels == ("",) else joined(*texts)
        if name == "urljoin" and len(args) == 2:
            return resolved(self._text(args[0]), self._text(args[1]))
        if name == "URL" and len(args) == 2:
            base, reference = args if call.file.path.endswith((".java", ".kt")) else args[::-1]
            return resolved(self._text(base), self._text(reference))
        if name == "URLComponents" and (paths := list(self.assigned(call, "path"))):
            hosts = [f"https://{self._text(host)}" for host in self.assigned(call, "host")]
            origin = hosts[0] if hosts else self._text(args[0]) if args else HOLE
            return resolved(origin, self._text(paths[-1]))
        if name in _CONVERSIONS and args:
            return self._text(args[0])
        if name in ("getenv", "get") and len(args) == 2:
            return self._default_host(args[1])
        return self._text(receiver) if name in _SAME and receiver else HOLE

    def _formatted(self, call: Expr, pattern: Expr, args: list[Expr]) -> str:
        rest = iter(args)

        def filled(found: re.Match[str]) -> str:
            name = found[1] or found[2]
            if name:
                return self._text(call.argument(int(name) if name.isdecimal() else name))
            return self._text(given) if (given := next(rest, None)) else HOLE

        return _PLACEHOLDER.sub(filled, self._text(pattern))
