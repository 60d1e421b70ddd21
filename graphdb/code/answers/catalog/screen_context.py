"""The question of all that one screen touches."""

from __future__ import annotations

from typing import NamedTuple

from graphdb.code.answers.question import CHANGES, Parameter, Question, subject, trusted, weakest


class _Aspect(NamedTuple):
    """`match` finds `n` by way of the relationships in `links`. `detail` says more of it."""

    name: str
    match: str
    detail: str = "null"
    links: str = "[r]"

    def text(self, rank: int) -> str:
        return f"""  {self.match}
  RETURN {rank} AS rank, '{self.name}' AS aspect, n, {self.detail} AS detail,
         {self.links} AS links"""


_OWN = "MATCH (screen)<-[a:DRAWS]-()-[:Child*0..]->(code:Symbol)"
_SERVER = "MATCH (screen)-[a:CALLS_ENDPOINT]->(endpoint)<-[b:SERVES]-(code)"
# What another screen's code does is that screen's, though this one calls it to go there.
_ACCESS = f"""
  MATCH p = shortestPath((code)-[:CALLS*0..]->(user))
  WHERE all(r IN relationships(p) WHERE {trusted("r")} AND endNode(r).stale IS NULL
    AND NOT endNode(r) IN elsewhere)
  MATCH (user)-[r:READS|{CHANGES}]->(n)"""

_ASPECTS = (
    _Aspect("screen", "WITH screen AS n", "n.type", "[]"),
    _Aspect("code", "MATCH (screen)<-[r:DRAWS|RENDERS_SCREEN]-(n)"),
    _Aspect("state", "MATCH (screen)-[r:HAS_FIELD]->(n)", "n.data_type"),
    _Aspect("frame", "MATCH (screen)-[r:HAS_FRAME]->(n)"),
    _Aspect(
        "component",
        "MATCH (screen)-[r:HAS_FRAME]->()-[:Child*]->(n:Component)",
        "coalesce(n.accessibility_label, n.label)",
    ),
    _Aspect(
        "handler",
        "MATCH (screen)-[a:HAS_FRAME]->()-[:Child*]->(part)<-[r:HANDLES]-(n)",
        "part.name",
        "[a, r]",
    ),
    _Aspect("navigated_from", "MATCH (screen)<-[r:NAVIGATES_TO]-(n)", "r.via"),
    _Aspect("navigates_to", "MATCH (screen)-[r:NAVIGATES_TO]->(n)", "r.via"),
    _Aspect("endpoint", "MATCH (screen)-[r:CALLS_ENDPOINT]->(n)", "n.authentication"),
    _Aspect("endpoint_handler", f"{_SERVER} WITH *, code AS n", "endpoint.name", "[a, b]"),
    _Aspect("table", _SERVER + _ACCESS, "type(r)", "[a, b] + relationships(p) + r"),
    _Aspect("table", _OWN + _ACCESS, "type(r)", "[a] + relationships(p) + r"),
    _Aspect("primary_table", "MATCH (screen)-[r:PRIMARY_TABLE]->(n)"),
    _Aspect("requirement", "MATCH (screen)-[r:IMPLEMENTS]->(n)"),
    _Aspect("requirement", f"{_OWN}-[r:IMPLEMENTS]->(n)", links="[a, r]"),
    _Aspect("test", "MATCH (screen)<-[r:EXERCISES]-(n)"),
)
_ALL = "\n  UNION ALL\n".join(
    each.text([other.name for other in _ASPECTS].index(each.name)) for each in _ASPECTS
)

SCREEN_CONTEXT = Question(
    "screen_context",
    "One screen and all that it touches, from its components to the tables behind its endpoints.",
    (Parameter("screen", "The screen.", classes=("Screen",)),),
    f"""{subject("screen", "screen")}
  AND screen:Screen
WITH screen, COLLECT {{
  MATCH (other:Screen)<-[:DRAWS]-(code) WHERE NOT (code)-[:DRAWS]->(screen) RETURN code
}} AS elsewhere
CALL (screen, elsewhere) {{
{_ALL}
}}
WITH * WHERE n.stale IS NULL AND all(r IN links WHERE {trusted("r")}
  AND startNode(r).stale IS NULL AND endNode(r).stale IS NULL)
WITH rank, aspect, n, detail, collect({weakest("links")}) AS ways,
     max(CASE WHEN aspect STARTS WITH 'navigat' THEN links[0].risk_score
         ELSE coalesce(n.risk_score, n.recent_failure_rate) END)
       AS risk_score, max(links[-1].score) AS score
WITH *, coalesce(n.path, [(n)<-[r:HAS_TABLE]-() | r.source_file][0]) AS file
ORDER BY rank, file, n.line, n.qualified_name, detail
RETURN aspect, n.qualified_name AS name, labels(n)[0] AS kind,
       coalesce(detail, toString(score)) AS detail, risk_score, file, n.line AS line,
       [c IN $confidences WHERE c IN ways][0] AS confidence""",
)
