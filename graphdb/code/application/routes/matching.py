"""Which endpoints a route that is served, or a URL that is requested, stands for."""

from __future__ import annotations

import ipaddress
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from graphdb.code.analysis import HOLE
from graphdb.code.application.view import Graph
from graphdb.code.facts import CONFIDENCES, Confidence, Entity

ANY = "*"  # As a method.
_DECLARED = re.compile(r"\{[^{}]*\}")
_SERVED = re.compile(
    r"\((?:[^()]|\([^()]*\))*\)|\{(?:[^{}]|\{[^{}]*\})*\}|<[^<>]*>|(?<![^/])[:*]\w*\??"
)
_ORIGIN = re.compile(r"(?:[\w\0]+:)?//(?:[^/@]*@)?(\[[^/]*\]|[^/:]*)[^/]*")
_MOUNT = re.compile(r"api|rest|v\d[\w.]*")  # What a proxy or a setting is apt to add.
_LOCAL = re.compile(r"[^.]*|.*\.(?:localhost|local|test|internal)")
_SHARED_DOMAINS = re.compile(
    r"(?:co|com|org|net|gov|ac)\.\w\w|(?:herokuapp|amazonaws|appspot|googleapis|onrender)\.com"
    r"|azurewebsites\.net|(?:vercel|netlify|run)\.app|(?:fly|workers)\.dev|github\.io"
)
_MOST_SEGMENTS = 64

# How a route is spelt in the tree.
_WHOLE, _WITHOUT_BASE, _WITHOUT_MOUNT = range(3)


class Match(NamedTuple):
    """`host` is set if only the rest of the code can tell whether it is the API's."""

    endpoint: Entity
    confidence: Confidence
    host: str = ""


def weakest(*confidences: Confidence) -> Confidence:
    return max(confidences, key=CONFIDENCES.index)


class _Node:
    def __init__(self) -> None:
        self.literals: dict[str, _Node] = {}
        self.templates: dict[str, _Node] = {}
        self.endpoints: list[tuple[int, Entity]] = []

    def branch(self, segment: str) -> dict[str, _Node]:
        return self.templates if HOLE in segment else self.literals

    def exactly(self, segments: list[str]) -> Iterator[_Node]:
        if not segments:
            yield self
        elif below := self.branch(segments[0]).get(segments[0]):
            yield from below.exactly(segments[1:])

    def fitting(self, segments: list[str]) -> Iterator[_Node]:
        """The most literal first."""
        if not segments:
            yield self
            return
        if below := self.literals.get(segments[0]):
            yield from below.fitting(segments[1:])
        for template in sorted(self.templates, key=lambda each: (-len(each), each)):
            if _fits(segments[0], template):
                yield from self.templates[template].fitting(segments[1:])


class Routes:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._root = graph, _Node()
        for endpoint in graph.of_class("Endpoint"):
            if endpoint.values["method"] != "RPC":
                self._add(endpoint)

    def served(self, method: str, route: str, path: str) -> list[Match]:
        """A route that starts with `HOLE` is mounted at some unknown place."""
        rest = route.lstrip(HOLE)
        is_open = rest != route
        segments = _segments(_SERVED.sub(HOLE, rest.replace("{$}", "")))
        if is_open and not "".join(segments).strip(HOLE):
            return []
        return self._best(self._found(segments, is_open, None), method, path)

    def requested(self, method: str, url: str, path: str) -> list[Match]:
        rest, host = re.split("[?#]", url, maxsplit=1)[0], ""
        if origin := _ORIGIN.match(rest):
            host, rest = origin[1].lower(), rest[origin.end() :]
        is_open = HOLE in host or (not origin and not rest.startswith("/"))
        rest = rest.lstrip(HOLE)
        segments = _segments(rest)
        if (is_open or HOLE in rest) and not "".join(segments).strip(HOLE):
            return []
        if segments and segments[-1].endswith(HOLE) and (last := segments[-1].rstrip(HOLE)):
            # What follows a literal segment is most likely a query.
            found = self._found([*segments[:-1], last], is_open, host)
            found = [m for m in found if m.endpoint.values["route"].rstrip("/").endswith(last)]
            if found:
                return self._best([m._replace(confidence="regex") for m in found], method, path)
        return self._best(self._found(segments, is_open, host), method, path)

    def nearest(self, matches: list[Match], path: str) -> list[Match]:
        """Of several schemas, the closest to the file. If that leaves a choice, it is a guess."""
        folders = path.split("/")[:-1]

        def shared(match: Match) -> int:
            theirs = self._graph.paths[match.endpoint.key].split("/")
            return len(posixpath.commonprefix([folders, theirs]))

        most = max(map(shared, matches), default=0)
        kept = [each for each in matches if shared(each) == most]
        return kept if len(kept) < 2 else [each._replace(confidence="regex") for each in kept]

    def _add(self, endpoint: Entity) -> None:
        route = _segments(_DECLARED.sub(HOLE, re.split("[?#]", endpoint.values["route"])[0]))
        for base_path in endpoint.values.get("base_paths") or [""]:
            base = _segments(_DECLARED.sub(HOLE, base_path))
            whole = base + route
            for start in range(len(whole) + 1):
                if start > len(base) and not _MOUNT.fullmatch(whole[start - 1]):
                    break
                node = self._root
                for segment in whole[start:]:
                    node = node.branch(segment).setdefault(segment, _Node())
                fit = (
                    _WHOLE if not start else _WITHOUT_BASE if start <= len(base) else _WITHOUT_MOUNT
                )
                node.endpoints.append((fit, endpoint))

    def _found(self, segments: list[str], is_open: bool, host: str | None) -> list[Match]:
        """Those of the one path that fits best, whatever their method. A server has no `host`."""
        walk = self._root.exactly if host is None else self._root.fitting
        is_public = bool(host) and not _is_local(host or "") and HOLE not in (host or "")
        for dropped in range(min(len(segments), 2) + 1 if len(segments) < _MOST_SEGMENTS else 0):
            if dropped and not _MOUNT.fullmatch(segments[dropped - 1]):
                break
            for node in walk(segments[dropped:]):
                found: dict[int, list[Match]] = {}
                for fit, endpoint in node.endpoints:
                    if dropped and (fit != _WHOLE or endpoint.values.get("base_paths")):
                        continue
                    if (fit == _WITHOUT_MOUNT and not is_open) or (fit != _WHOLE and is_public):
                        continue
                    is_guess = dropped or fit == _WITHOUT_MOUNT
                    confidence: Confidence = "derived" if is_open else "compiler"
                    match = Match(endpoint, "regex" if is_guess else confidence)
                    if at_host := _at_host(match, host or ""):
                        found.setdefault(max(fit, _WITHOUT_BASE), []).append(at_host)
                if found:
                    return found[min(found)]
        return []

    def _best(self, matches: list[Match], method: str, path: str) -> list[Match]:
        by_method: dict[str, dict[str, Match]] = {}
        for each in matches:
            if method in (ANY, own := each.endpoint.values["method"]):
                by_method.setdefault(own, {}).setdefault(each.endpoint.key, each)
        return [m for found in by_method.values() for m in self.nearest([*found.values()], path)]


def _at_host(match: Match, host: str) -> Match | None:
    if _is_local(host) or HOLE in domain(host):
        return match
    declared = [each for each in match.endpoint.values.get("hosts", ()) if not _is_local(each)]
    if host in declared:
        return match
    if declared and domain(host) not in map(domain, declared):
        return None
    confidence = weakest(match.confidence, "derived")
    return Match(match.endpoint, confidence, "" if declared else host)


def domain(host: str) -> str:
    """What one owner has: `shop.co.uk` for `api.shop.co.uk`."""
    labels = host.split(".")
    return ".".join(labels[-3 if _SHARED_DOMAINS.fullmatch(".".join(labels[-2:])) else -2 :])


def host_of(url: str) -> str:
    return origin[1].lower() if (origin := _ORIGIN.match(url)) else ""


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_private
    except ValueError:
        return _LOCAL.fullmatch(host) is not None


def _segments(path: str) -> list[str]:
    return [each for each in re.sub(f"{HOLE}+", HOLE, path).split("/") if each not in ("", ".")]


def _fits(segment: str, template: str) -> bool:
    first, *middle, last = template.split(HOLE)
    if len(segment) < len(template) or not (segment.startswith(first) and segment.endswith(last)):
        return False
    return all(each in segment for each in middle)
