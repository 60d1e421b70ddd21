"""Questions about calls, classes and imports."""

from __future__ import annotations

from graphdb.code.answers.question import (
    Parameter,
    Question,
    sound,
    subject,
    trusted,
    weakest,
    within,
)
from graphdb.code.conventions import TEST_PATH

_USES = "CALLS|REFERENCES|INHERITS"
_CALLING = ("Symbol", "SourceFile")
_CALLED = ("Function", "Class", "Variable", "SourceFile", "External")
# These put what they decorate to no use.
_PLAIN_DECORATORS = [
    "staticmethod",
    "classmethod",
    "abstractmethod",
    "dataclass",
    "final",
    "overload",
]
_TESTS = TEST_PATH.replace("\\", "\\\\")  # As a Cypher string.

CALLERS = Question(
    "callers",
    "The symbols that call a symbol, or the files that call a file.",
    (Parameter("symbol", "What is called.", classes=_CALLED),),
    f"""{subject("callee", "symbol")}
MATCH (caller)-[r:CALLS]->(callee)
WHERE {trusted("r")} AND caller.stale IS NULL
RETURN DISTINCT caller.qualified_name AS caller, r.source_file AS file, r.source_line AS line,
       r.lines AS lines, coalesce(r.dispatch, false) AS dispatch, r.confidence AS confidence
ORDER BY file, line, caller""",
    namesakes=True,
)

CALLEES = Question(
    "callees",
    "The symbols that a symbol calls, or the files that a file calls.",
    (Parameter("symbol", "What makes the calls.", classes=_CALLING),),
    f"""{subject("caller", "symbol")}
MATCH (caller)-[r:CALLS]->(callee)
WHERE {trusted("r")} AND callee.stale IS NULL
RETURN DISTINCT callee.qualified_name AS callee, r.source_file AS file, r.source_line AS line,
       r.lines AS lines, coalesce(r.dispatch, false) AS dispatch, r.confidence AS confidence
ORDER BY file, line, callee""",
    scope="subject",
)

CALL_CHAINS = Question(
    "call_chains",
    "A shortest chain of calls from an entry point to each thing that it reaches, with its depth.",
    (
        Parameter("entry", "The symbol or file that the chains start at.", classes=_CALLING),
        Parameter("depth", "The most calls in a chain.", 5),
    ),
    f"""{subject("entry", "entry")}
MATCH p = shortestPath((entry)-[:CALLS*0..]->(callee))
WHERE callee <> entry AND length(p) <= $depth
  AND {sound("p")}
WITH p, callee, last(relationships(p)) AS call
RETURN length(p) AS depth, callee.qualified_name AS callee,
       [n IN nodes(p) | n.qualified_name] AS chain, call.source_file AS file,
       call.source_line AS line,
       {weakest("relationships(p)")} AS confidence
ORDER BY depth, callee, file""",
    scope="reached",
)

SUBCLASSES_WITH_METHOD = Question(
    "subclasses_with_method",
    "The classes that inherit from a base, directly or not, and define a method.",
    (
        Parameter("base", "The class that they inherit from.", classes=("Class", "External")),
        Parameter("method", "The method's bare name."),
    ),
    f"""{subject("base", "base")}
CALL (base) {{
  MATCH p = shortestPath((base)<-[:INHERITS*0..]-(class))
  WHERE class <> base AND {sound("p", "startNode")}
  RETURN class, p, null AS method
  UNION ALL
  MATCH (class)-[:HAS_METHOD]->(method {{name: $method}})
  RETURN class, null AS p, method
}}
WITH base, class, collect(p)[0] AS p, collect(method) AS methods WHERE p IS NOT NULL
UNWIND methods AS method
WITH * WHERE method.stale IS NULL
RETURN class.qualified_name AS class, length(p) AS depth, method.path AS file, method.line AS line,
       {weakest("relationships(p)")} AS confidence
ORDER BY file, line, class""",
)

# Listing every cycle takes exponential time. These are at most as many as the imports.
IMPORT_CYCLES = Question(
    "import_cycles",
    "Files that import or include each other: a shortest cycle through each import that is in one.",
    (),
    f"""CALL algo.stronglyConnectedComponents({{relationships: ['IMPORTS', 'INCLUDES']}})
YIELD node, component
WHERE id(node) <> component
WITH component, collect(node) AS others
MATCH (first) WHERE id(first) = component AND {within("first")}
WITH component, others + first AS files
UNWIND files AS a
MATCH (a)-[r:IMPORTS|INCLUDES]->(b)
WHERE b <> a AND b IN files AND b.stale IS NULL AND {trusted("r")}
MATCH back = shortestPath((b)-[:IMPORTS|INCLUDES*]->(a))
WHERE {sound("back")}
WITH component, relationships(back) + r AS imports,
     [n IN nodes(back) | coalesce(n.path, n.name)] AS paths
WITH component, imports, paths,
     [i IN range(0, size(paths) - 1) WHERE all(x IN paths WHERE x >= paths[i])][0] AS i
WITH DISTINCT component, paths[i..] + paths[..i] AS cycle, imports[i].source_line AS line,
     {weakest("imports")} AS confidence
RETURN size(cycle) AS length, cycle, cycle[0] AS file, line, confidence
ORDER BY length, cycle""",
)

UNUSED = Question(
    "unused",
    "The symbols that nothing calls or refers to, less those that may be used in ways not seen.",
    (Parameter("all", "List those too, each with its `doubt`.", False),),
    f"""MATCH (n:Symbol) WHERE n.unresolved_calls IS NOT NULL AND n.stale IS NULL
  AND {within("n")}
UNWIND n.unresolved_calls AS name
WITH collect(DISTINCT name) AS unresolved
MATCH (s:Class|Function|Variable)
WHERE s.stale IS NULL AND NOT EXISTS {{
    MATCH (s)<-[r:{_USES}]-(user)
    WHERE user <> s AND user.stale IS NULL AND {trusted("r")}
  }}
  AND {within("s")}
WITH s, CASE
  WHEN s.path =~ '{_TESTS}' THEN 'test'
  WHEN s.name =~ '_|__.+__|constructor|<?(de)?init>?' THEN 'special name'
  WHEN s.name = 'main' THEN 'entry point'
  WHEN EXISTS {{ (s)-[:DRAWS|HANDLES]->() }} OR EXISTS {{ (s)-[:Child*0..1]->()-[:SERVES]->() }}
    THEN 'used by a framework'
  WHEN s.signature STARTS WITH '@'
    OR any(d IN s.decorators WHERE NOT d IN {_PLAIN_DECORATORS}) THEN 'decorated'
  WHEN EXISTS {{ (s)-[:OVERRIDES]->() }} OR s.signature =~ '(?s)([a-z]+ )*override .*'
    THEN 'overrides'
  WHEN EXISTS {{ (s)<-[:OVERRIDES*]-()<-[:CALLS|REFERENCES]-() }} THEN 'an override is used'
  WHEN s:Class AND EXISTS {{
    MATCH (s)-[:Child]->()<-[r:{_USES}]-(user)
    WHERE r.dispatch IS NULL AND NOT (user)-[:Parent*0..]->(s)
  }} THEN 'a member is used'
  WHEN NOT s:Function AND EXISTS {{ (s)-[:Parent]->(:Class) }} THEN 'field or inner class'
  WHEN s:Method AND NOT s.name STARTS WITH '_' AND EXISTS {{
    MATCH (s)-[:Parent]->(:Class)-[:INHERITS*]->(base:External)
    WHERE NOT base.name IN ['ABC', 'Generic']
  }} THEN 'outside base class'
  WHEN s.name IN unresolved THEN 'unresolved call'
END AS doubt
WHERE $all OR doubt IS NULL
RETURN s.qualified_name AS symbol, labels(s)[0] AS kind, s.path AS file, s.line AS line, doubt
ORDER BY file, line, symbol""",
)
