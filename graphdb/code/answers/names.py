"""Finding the one entity that a user means by a name."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from graphdb.code.answers.question import within
from graphdb.code.answers.scope import Scope
from graphdb.errors import NotFoundError, ValidationError, did_you_mean

_MOST_LISTED = 20
_SEPARATOR = re.compile("[.:/]")
_FILES = ("SourceFile", "IncludeFile")
_NOUNS = {
    "SourceFile": "file",
    "IncludeFile": "file",
    "Table": "table",
    "Field": "field",
    "Screen": "screen",
}
# Screens, data models and the like take their names from the code, which keeps the first claim.
_CODE = """UNWIND $nrefs AS nref MATCH (n) WHERE id(n) = nref
  AND (n:Symbol|SourceFile|Table OR n:Field AND EXISTS { (n)-[:Parent]->(:Table) })
RETURN nref"""
_DRAWN = "MATCH (code)-[:DRAWS]->(screen) WHERE id(code) = $nref RETURN id(screen)"


class Subject(NamedTuple):
    """An entity that was asked about."""

    nref: int
    name: str
    qualified_name: str
    kind: str
    file: str | None
    line: int | None
    repository: str | None

    def __str__(self) -> str:
        at = "" if self.file is None else f", {self.file}{f':{self.line}' if self.line else ''}"
        return f"{self.qualified_name} ({self.kind}{at})"


class AmbiguousNameError(ValidationError):
    """A name that fits several entities. `candidates` has them all."""

    def __init__(self, message: str, candidates: Sequence[Subject] = ()) -> None:
        super().__init__(message)
        self.candidates = list(candidates)


def find(scope: Scope, name: str, classes: Sequence[str]) -> tuple[Subject, list[str]]:
    """The entity of one of the classes that the name fits best, and any warnings about that."""
    if not isinstance(name, str) or not name.strip():
        raise ValidationError(f"expected a name, got {name!r:.60}")
    name = name.strip().removesuffix("()")
    best, others = _best(scope, name, classes, stale=False)
    if not best:
        raise _unknown(scope, name, classes)
    if len(best) > 1:
        raise _ambiguous(name, best)
    listed = ", ".join(each.qualified_name for each in others[:3])
    more = f" and {len(others) - 3:,} more" if len(others) > 3 else ""
    return best[0], [f"{name!r} is taken as {best[0]}, but also fits {listed}{more}"] * bool(others)


def _best(
    scope: Scope, name: str, classes: Sequence[str], *, stale: bool
) -> tuple[list[Subject], list[Subject]]:
    """Those that fit best, and those that a bare name might have meant instead."""
    found = _candidates(scope, name, classes, stale)
    path, colon, rest = name.partition(":")
    best = _code_first(scope, _first_fit(name, found))
    if not best and colon:
        rest = rest.lstrip(":").replace("::", ".")
        found = _candidates(scope, rest, classes, stale)
        found = [each for each in found if _is_path(path, each.file)]
        return _code_first(scope, _first_fit(rest, found)), []
    if _SEPARATOR.search(name):
        return best, []
    others = [each for each in found if each not in best[:1] and each.name == name]
    if best and any(each.kind == "Screen" for each in others):
        drawn = {nref for (nref,) in scope.query(_DRAWN, nref=best[0].nref)}
        others = [each for each in others if each.nref not in drawn]
    return best, others


def _code_first(scope: Scope, found: list[Subject]) -> list[Subject]:
    if len(found) < 2:
        return found
    code = {nref for (nref,) in scope.query(_CODE, nrefs=[each.nref for each in found])}
    return [each for each in found if each.nref in code] or found


def _candidates(scope: Scope, name: str, classes: Sequence[str], stale: bool) -> list[Subject]:
    endings = [name, *(name[each.end() :] for each in _SEPARATOR.finditer(name))]
    rows = scope.query(
        f"""CALL () {{
          MATCH (n {{qualified_name: $name}}) RETURN n
          UNION MATCH (n) WHERE n.name IN $endings RETURN n
        }}
        WITH n WHERE n.qualified_name IS NOT NULL AND (n.stale IS NOT NULL) = $stale
          AND (n:{"|".join(classes)}) AND NOT n:Parameter AND {within("n")}
        RETURN id(n), n.name, n.qualified_name AS name, labels(n)[0],
               resolve(n, 'path') AS file, n.line,
               coalesce($only, [(n)-[:Parent*]->(r:Repository) | r.name][0])
        ORDER BY name, file""",
        name=name,
        endings=endings[-8:],
        stale=stale,
        only=scope.repositories[0] if len(scope.repositories) == 1 else scope.repository,
    )
    return [Subject(*row) for row in rows]


def _first_fit(name: str, found: list[Subject]) -> list[Subject]:
    parts = _SEPARATOR.split(name)

    def ends_so(each: Subject) -> bool:
        return (
            each.kind not in _FILES
            and _SEPARATOR.split(each.qualified_name)[-len(parts) :] == parts
        )

    def has_the_parts(each: Subject) -> bool:
        """As a name that a package exports does: `db.Model` for `db.base.Model`."""
        own = _SEPARATOR.split(each.qualified_name)
        rest = iter(own)
        return each.kind not in _FILES and own[-1] == parts[-1] and all(p in rest for p in parts)

    tests: tuple[Callable[[Subject], bool], ...] = (
        lambda each: each.qualified_name == name and each.kind != "External",
        lambda each: each.kind in _FILES and each.file == name.removeprefix("./"),
        lambda each: each.qualified_name == name and len(parts) > 1,
        lambda each: each.kind in _FILES and _is_path(name, each.file),
        lambda each: ends_so(each) and each.kind != "External",
        ends_so,
        has_the_parts,
        lambda each: each.name == name,
    )
    return next(filter(None, (list(filter(test, found)) for test in tests)), [])


def _is_path(given: str, path: str | None) -> bool:
    if path is None:
        return False
    if given.startswith("/"):
        return given.endswith(f"/{path}")
    return f"/{path}".endswith(f"/{given.removeprefix('./')}")


def _ambiguous(name: str, found: list[Subject]) -> AmbiguousNameError:
    several = len({each.repository for each in found}) > 1
    lines = [f"{name!r} is ambiguous; it fits {len(found):,} entities:"]
    lines += [f"  {each}{f' in {each.repository}' * several}" for each in found[:_MOST_LISTED]]
    if len(found) > _MOST_LISTED:
        lines.append(f"  and {len(found) - _MOST_LISTED:,} more")
    shared = max(Counter((each.repository, each.qualified_name) for each in found).values()) > 1
    lines.append(
        f"Give {'FILE:NAME' if shared else 'a qualified name'}{', or the repository' * several}."
    )
    return AmbiguousNameError("\n".join(lines), found)


def _unknown(scope: Scope, name: str, classes: Sequence[str]) -> NotFoundError:
    if gone := _best(scope, name, classes, stale=True)[0]:
        return NotFoundError(f"{gone[0]} is stale: the last run no longer found it")
    if other := _best(scope, name, ("CodeEntity",), stale=False)[0]:
        return NotFoundError(f"expected a {_noun(classes)}, but {name!r} is {other[0]}")
    if not (near := _candidates(scope, name, classes, False)):
        names = scope.survey(
            f"MATCH (n:{'|'.join(classes)}) WHERE n.stale IS NULL AND NOT n:Parameter "
            f"AND n.name IS NOT NULL AND {within('n')} RETURN DISTINCT toString(n.name)"
        )
        near = _nearest(scope, name, classes, [each for (each,) in names])
    spelt = [(each.file or "") if each.kind in _FILES else each.qualified_name for each in near]
    hint = did_you_mean(name, spelt) or (f"; did you mean {spelt[0]!r}?" if spelt else "")
    return NotFoundError(f"there is no {_noun(classes)} {name!r:.200}{hint}")


def _nearest(scope: Scope, name: str, classes: Sequence[str], known: list[str]) -> list[Subject]:
    import difflib

    last = name.rpartition("/")[2] if "/" in name else _SEPARATOR.split(name)[-1]
    by_folded = {each.casefold(): each for each in known}
    for word in dict.fromkeys((last, name)):
        for near in difflib.get_close_matches(word[:200].casefold(), by_folded, n=1):
            return _candidates(scope, by_folded[near], classes, False)
    return []


def _noun(classes: Sequence[str]) -> str:
    if classes[0] == "Class":
        return "class"
    *first, last = dict.fromkeys(_NOUNS.get(cls, "symbol") for cls in classes)
    return f"{', '.join(first)} or {last}" if first else last
