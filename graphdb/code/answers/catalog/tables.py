"""Questions about the code that uses tables."""

from __future__ import annotations

from graphdb.code.answers.question import (
    CHANGES,
    Parameter,
    Question,
    subject,
    trusted,
    weakest,
    within,
)

_STATUS = "(?i:.*status.*|(.*[^a-z])?(state|stage|phase)([^a-z].*)?)|.*[a-z](State|Stage|Phase)"

TABLE_WRITERS = Question(
    "table_writers",
    "The files that update a table, insert into it or delete from it.",
    (Parameter("table", "The table.", classes=("Table",)),),
    f"""{subject("table", "table")}
MATCH (f:SourceFile)-[r:{CHANGES}]->(table)
WHERE {trusted("r")} AND f.stale IS NULL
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
  MATCH (f:SourceFile)-[r:{CHANGES}]->(table) WHERE {trusted("r")} AND f.stale IS NULL
  WITH f, r ORDER BY f.path, r.source_line
  RETURN f.module AS written_in, collect(r)[0] AS write
}}
CALL (table) {{
  MATCH (f:SourceFile)-[r:READS]->(table) WHERE {trusted("r")} AND f.stale IS NULL
  WITH f, r ORDER BY f.path, r.source_line
  RETURN f.module AS read_in, collect(r)[0] AS read
}}
WITH * WHERE written_in <> read_in
RETURN table.qualified_name AS table, written_in, write.source_file AS file,
       write.source_line AS line, read_in, read.source_file AS read_file,
       read.source_line AS read_line,
       {weakest("[write, read]")} AS confidence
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
MATCH (f:SourceFile)-[r:{CHANGES}]->(table)
WHERE {trusted("r")} AND f.stale IS NULL
RETURN f.path AS file, r.source_line AS line, type(r) AS access,
       table.qualified_name AS table, fields, r.confidence AS confidence
ORDER BY file, line, table, access""",
)

FILES_WITH_MANY_TABLES = Question(
    "files_with_many_tables",
    "The files that touch five or more tables.",
    (Parameter("least", "How many tables are enough.", 5),),
    f"""MATCH (f:SourceFile)-[r:READS|{CHANGES}]->(table:Table)
WHERE {trusted("r")} AND f.stale IS NULL AND table.stale IS NULL
WITH f, r, table ORDER BY table.qualified_name
WITH f, collect(DISTINCT table.qualified_name) AS tables, collect(r) AS uses,
     min(r.source_line) AS line
WHERE size(tables) >= $least AND {within("f")}
RETURN f.path AS file, line, size(tables) AS count, tables,
       {weakest("uses")} AS confidence
ORDER BY count DESC, file""",
)
