"""URLs that can be tied to a screen: a handler compares a part of one, and then goes there."""

from __future__ import annotations

from collections.abc import Iterator

from graphdb.code.application.screens.builder import Place
from graphdb.code.application.screens.ios.catalog import Catalog, Target
from graphdb.code.application.screens.ios.declarations import Scope, nearest
from graphdb.code.application.screens.ios.moves import Moves
from graphdb.code.application.screens.ios.notes import Expr, Type, walk
from graphdb.code.application.screens.ios.program import Program

_PARTS = {
    "scheme": "scheme",
    "host": "host",
    "path": "path",
    "pathComponents": "path",
    "lastPathComponent": "path",
}
Url = dict[str, str]  # By part.


def deep_links(catalog: Catalog, moves: Moves) -> Iterator[tuple[Target, str, Place]]:
    program = catalog.program
    for type_ in program.types:
        for body, scope in _handlers(program, type_):
            infos = nearest(catalog.infos.items(), scope.path, lambda one: one[0])
            schemes = [scheme for _, info in infos for scheme in info.schemes]
            for expr, where, url in _guarded(program, moves, body, scope):
                place = Place(where.path, expr.line, "ast", "regex")
                for target, _, _ in moves.at(type_, expr, where):
                    for scheme in [url["scheme"]] if "scheme" in url else schemes or ["*"]:
                        rest = filter(None, [url.get("host", "*"), url.get("path", "").strip("/")])
                        yield target, f"{scheme}://{'/'.join(rest)}", place


def _handlers(program: Program, type_: Type) -> Iterator[tuple[list[Expr], Scope]]:
    for expr, scope in program.code(type_):
        if expr.kind == "call" and expr.text == "onOpenURL":
            yield expr.parts, scope
    for member in type_.members:
        labels = {one.label for one in member.parameters}
        if member.name in ("application", "scene") and labels & {"open", "openURLContexts"}:
            yield member.body, Scope(type_, member)


def _guarded(
    program: Program, moves: Moves, body: list[Expr], scope: Scope
) -> Iterator[tuple[Expr, Scope, Url]]:
    """Each call and assignment, with what the innermost branch around it knows of the URL."""
    known: dict[int, list[Url]] = {}
    reached = list(moves.reach.within(body, scope))
    for expr, where in reached:  # Outer choices come first.
        for branch in expr.parts if expr.kind == "choice" else ():
            if tested := _tested(program, expr, branch, where):
                outer = known.get(id(expr), [{}])
                urls = [a | b for a in outer for b in tested][:20]
                inside = moves.reach.within(branch.parts, where)
                known |= {id(one.expr): urls for one in inside}
    for expr, where in reached:
        if expr.kind in ("call", "assign"):
            yield from ((expr, where, url) for url in known.get(id(expr), ()))


def _tested(program: Program, choice: Expr, branch: Expr, scope: Scope) -> list[Url]:
    conditions = branch.base.parts if branch.base else []
    if choice.base:
        part = _part(program, choice.base, scope)
        texts = [program.string(one, scope) for one in conditions] if part else []
        return [{part: text} for text in texts if text]
    urls: list[Url] = [{}]
    for one in walk(conditions):
        sides = [one.base, *one.parts[:1]]
        if one.text == "==" and len(one.parts) == 2:
            sides = [_operand(one.parts[0], -1), _operand(one.parts[1], 0)]
        if one.text in ("==", "hasPrefix", "contains") and len(sides) == 2:
            for subject, value in sides, sides[::-1]:
                part = _part(program, subject, scope) if subject else ""
                if part and (text := program.string(value, scope)):
                    if part in urls[-1]:  # An alternative.
                        urls.append(dict(urls[-1]))
                    urls[-1][part] = text
    return urls if urls[0] else []


def _operand(expr: Expr, end: int) -> Expr:
    """The one beside a comparison. The grammar's precedences are not Swift's."""
    while expr.kind == "other" and expr.text in ("&&", "||", "==") and expr.parts:
        expr = expr.parts[end]
    return expr


def _part(program: Program, subject: Expr, scope: Scope) -> str:
    values = program.local(subject, scope)
    texts = (one.text for one in walk([values[0].expr if values else subject]))
    return next((_PARTS[text] for text in texts if text in _PARTS), "")
