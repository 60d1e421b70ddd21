"""The built-in questions, as data.

Each text runs by itself. Beside its own parameters it may read three that narrow it: `$repository`
and `$path`, which are null for any, and `$confidences`, a list with the most trusted first.
"""

from __future__ import annotations

from typing import Literal

from msgspec import Struct

# A relationship that a user made by hand has no provenance.
UNRATED = "derived"


class Parameter(Struct, frozen=True):
    """It is required unless it has a `default`, whose type it then takes.

    One with `classes` names an entity of one of those, and the text gets its qualified name.
    """

    name: str
    description: str
    default: str | int | bool | None = None
    classes: tuple[str, ...] = ()


class Question(Struct, frozen=True):
    """`scope` says whose unresolved calls bound the answer.

    They are those of the `repository`, of the entity that is the `subject`, or of all that the
    subject's chains have `reached`. With `namesakes`, those of the subject's name are listed.
    """

    name: str
    description: str
    parameters: tuple[Parameter, ...]
    text: str
    scope: Literal["repository", "subject", "reached"] = "repository"
    namesakes: bool = False


def within(node: str) -> str:
    return (
        "($repository IS NULL"
        f" OR EXISTS {{ ({node})-[:Parent*]->(:Repository {{name: $repository}}) }})"
    )


def subject(node: str, parameter: str) -> str:
    return f"""MATCH ({node}:CodeEntity {{qualified_name: ${parameter}}})
WHERE {node}.stale IS NULL AND ($path IS NULL OR {node}.path = $path)
  AND {within(node)}"""


def _rated(relationship: str) -> str:
    return f"coalesce({relationship}.confidence, '{UNRATED}')"


def _trusted(relationship: str) -> str:
    return f"{_rated(relationship)} IN $confidences"


def _weakest(relationships: str) -> str:
    rated = f"[r IN {relationships} | {_rated('r')}]"
    return f"[rated IN [{rated}] | last([c IN $confidences WHERE c IN rated])][0]"


def _sound(path: str, far: str = "endNode") -> str:
    """The node that the search starts from is not tested."""
    return f"""all(r IN relationships({path}) WHERE {_trusted("r")}
    AND {far}(r).stale IS NULL)"""


_CHANGES = "WRITES|CREATES|DELETES"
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
_STATUS = "(?i:.*status.*|(.*[^a-z])?(state|stage|phase)([^a-z].*)?)|.*[a-z](State|Stage|Phase)"
_TESTS = (
    r"(.*/)?((tests?|__tests__|\\w*Tests?)/.*|(test_[^/]*|tests|conftest)[.]py"
    r"|[^/]*([._](test|spec)|[a-z]Tests?)[.]\\w+)"
)

CALLERS = Question(
    "callers",
    "The symbols that call a symbol, or the files that call a file.",
    (Parameter("symbol", "What is called.", classes=_CALLED),),
    f"""{subject("callee", "symbol")}
MATCH (caller)-[r:CALLS]->(callee)
WHERE {_trusted("r")} AND caller.stale IS NULL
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
WHERE {_trusted("r")} AND callee.stale IS NULL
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
  AND {_sound("p")}
WITH p, callee, last(relationships(p)) AS call
RETURN length(p) AS depth, callee.qualified_name AS callee,
       [n IN nodes(p) | n.qualified_name] AS chain, call.source_file AS file,
       call.source_line AS line,
       {_weakest("relationships(p)")} AS confidence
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
  WHERE class <> base AND {_sound("p", "startNode")}
  RETURN class, p, null AS method
  UNION ALL
  MATCH (class)-[:HAS_METHOD]->(method {{name: $method}})
  RETURN class, null AS p, method
}}
WITH base, class, collect(p)[0] AS p, collect(method) AS methods WHERE p IS NOT NULL
UNWIND methods AS method
WITH * WHERE method.stale IS NULL
RETURN class.qualified_name AS class, length(p) AS depth, method.path AS file, method.line AS line,
       {_weakest("relationships(p)")} AS confidence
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
WHERE b <> a AND b IN files AND b.stale IS NULL AND {_trusted("r")}
MATCH back = shortestPath((b)-[:IMPORTS|INCLUDES*]->(a))
WHERE {_sound("back")}
WITH component, relationships(back) + r AS imports,
     [n IN nodes(back) | coalesce(n.path, n.name)] AS paths
WITH component, imports, paths,
     [i IN range(0, size(paths) - 1) WHERE all(x IN paths WHERE x >= paths[i])][0] AS i
WITH DISTINCT component, paths[i..] + paths[..i] AS cycle, imports[i].source_line AS line,
     {_weakest("imports")} AS confidence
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
    WHERE user <> s AND user.stale IS NULL AND {_trusted("r")}
  }}
  AND {within("s")}
WITH s, CASE
  WHEN s.path =~ '{_TESTS}' THEN 'test'
  WHEN s.name =~ '_|__.+__|constructor|<?(de)?init>?' THEN 'special name'
  WHEN s.name = 'main' THEN 'entry point'
  WHEN s.signature STARTS WITH '@'
    OR any(d IN s.decorators WHERE NOT d IN {_PLAIN_DECORATORS}) THEN 'decorated'
  WHEN EXISTS {{ (s)-[:OVERRIDES]->() }} THEN 'overrides'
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

TABLE_WRITERS = Question(
    "table_writers",
    "The files that update a table, insert into it or delete from it.",
    (Parameter("table", "The table.", classes=("Table",)),),
    f"""{subject("table", "table")}
MATCH (f:SourceFile)-[r:{_CHANGES}]->(table)
WHERE {_trusted("r")} AND f.stale IS NULL
RETURN DISTINCT f.path AS file, r.source_line AS line, r.lines AS lines, type(r) AS access,
       r.confidence AS confidence
ORDER BY file, line, access""",
)

CROSS_MODULE_TABLES = Question(
    "cross_module_tables",
    "The tables that are written in one module and read in another, with the first place of each.",
    (),
    f"""MATCH (table:Table) WHERE table.stale IS NULL AND {within("table")}
CALL (table) {{
  MATCH (f:SourceFile)-[r:{_CHANGES}]->(table) WHERE {_trusted("r")} AND f.stale IS NULL
  WITH f, r ORDER BY f.path, r.source_line
  RETURN f.module AS written_in, collect(r)[0] AS write
}}
CALL (table) {{
  MATCH (f:SourceFile)-[r:READS]->(table) WHERE {_trusted("r")} AND f.stale IS NULL
  WITH f, r ORDER BY f.path, r.source_line
  RETURN f.module AS read_in, collect(r)[0] AS read
}}
WITH * WHERE written_in <> read_in
RETURN table.qualified_name AS table, written_in, write.source_file AS file,
       write.source_line AS line, read_in, read.source_file AS read_file,
       read.source_line AS read_line,
       {_weakest("[write, read]")} AS confidence
ORDER BY table, written_in, read_in""",
)

STATUS_WRITERS = Question(
    "status_writers",
    "The files that write tables with a status-like field.",
    (Parameter("pattern", "A regular expression for the whole of the field's name.", _STATUS),),
    f"""MATCH (table:Table)-[:HAS_FIELD]->(field)
WHERE field.name =~ $pattern AND field.stale IS NULL AND table.stale IS NULL
  AND {within("table")}
WITH table, field ORDER BY field.name
WITH table, collect(field.name) AS fields
MATCH (f:SourceFile)-[r:{_CHANGES}]->(table)
WHERE {_trusted("r")} AND f.stale IS NULL
RETURN f.path AS file, r.source_line AS line, type(r) AS access,
       table.qualified_name AS table, fields, r.confidence AS confidence
ORDER BY file, line, table, access""",
)

FILES_WITH_MANY_TABLES = Question(
    "files_with_many_tables",
    "The files that touch five or more tables.",
    (Parameter("least", "How many tables are enough.", 5),),
    f"""MATCH (f:SourceFile)-[r:READS|{_CHANGES}]->(table:Table)
WHERE {_trusted("r")} AND f.stale IS NULL AND table.stale IS NULL
WITH f, r, table ORDER BY table.qualified_name
WITH f, collect(DISTINCT table.qualified_name) AS tables, collect(r) AS uses,
     min(r.source_line) AS line
WHERE size(tables) >= $least AND {within("f")}
RETURN f.path AS file, line, size(tables) AS count, tables,
       {_weakest("uses")} AS confidence
ORDER BY count DESC, file""",
)

UNRENDERED_SCREENS = Question(
    "unrendered_screens",
    "The screens that nothing renders.",
    (),
    f"""MATCH (screen:Screen)
WHERE screen.stale IS NULL AND NOT EXISTS {{
    MATCH (f)-[r:RENDERS_SCREEN]->(screen) WHERE f.stale IS NULL AND {_trusted("r")}
  }}
  AND {within("screen")}
RETURN screen.qualified_name AS screen, screen.path AS file, screen.line AS line
ORDER BY screen""",
)

QUESTIONS = (
    CALLERS,
    CALLEES,
    CALL_CHAINS,
    SUBCLASSES_WITH_METHOD,
    IMPORT_CYCLES,
    UNUSED,
    TABLE_WRITERS,
    CROSS_MODULE_TABLES,
    STATUS_WRITERS,
    FILES_WITH_MANY_TABLES,
    UNRENDERED_SCREENS,
)
