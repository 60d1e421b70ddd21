"""Statements that are long or deep, and short ones that build large values."""

# `@` is what the template is wrapped around, and `#` a number that differs each time.
_WRAPPERS = [
    *["(@)", "[@]", "{a: @}", "-(@)", "NOT (@)", "(@) IS NULL", "[@][0]", "(@).x", "(@)[0..]"],
    *["coalesce(@, 1)", "(@) + 1 + 1 + 1 + 1 + 1 + 1 + 1 + 1", "(true AND (@))", "(@) OR n.x = #"],
    *["0 < (@) < 2", "CASE @ WHEN 1, 2, > 3 THEN 1 END", "CASE WHEN n.x THEN 1 ELSE @ END"],
    *["[x# IN [1] | @]", "[x# IN [@] WHERE true OR x#]", "any(x# IN [1] WHERE @)", "n {.*, a: @}"],
    *["reduce(t# = 0, x# IN [1] | @)", "[(n)-->(m#) | @]", "COUNT { (n)-->({x: @}) }"],
    *["EXISTS { MATCH (n)--(m#) WHERE @ }", "COLLECT { RETURN @ }", "trim(BOTH 'a' FROM @)"],
]
_USES = ["RETURN @", "WHERE @ RETURN n", "WHERE n.x = (@) RETURN n", "SET n.x = @"]
_USES += ["RETURN count(*), @", "RETURN max(@)", "RETURN n ORDER BY @ LIMIT 1", "MERGE ({x: @})"]
_BLOCKS = ["CALL (n) { @ }", "FOREACH (x# IN [1] | @)", "OPTIONAL CALL (*) { MATCH (m#:Van) @ }"]
# What comes before, the part that repeats, and what comes after.
_CHAINS = [
    *(
        ("MATCH p = (n)", step, " RETURN count(p)")
        for step in ["-->()", "-[r#:ROAD]-(m#)", "-[*0..1]->()", "-[:Parent*0..]-(n)"]
    ),
    *(
        ("MATCH (n:Van)", f" {clause}", " RETURN count(*)")
        for clause in [
            *["MATCH (n)-[:ROAD]->(m#)", "OPTIONAL MATCH (n)-[:NEW]->(m#)", "UNWIND [1] AS x#"],
            *[
                "WITH DISTINCT n",
                "WITH n, count(*) AS c#",
                "WITH * LIMIT 5",
                "WITH n WHERE n.kg > #",
            ],
            *[
                "WITH *, # AS x#",
                "CALL (n) { RETURN # AS x# }",
                "CALL db.labels() YIELD label AS x#",
            ],
            *["SET n.k# = #", "CREATE (n)-[:ROAD]->(:C#)", "MERGE (:Door {x: #})", ", (m#:Van)"],
            *["MATCH p# = shortestPath((n)-[*]-(:Bike))", "WITH n ORDER BY n.x"],
        ]
    ),
    *(
        ("MATCH (n) WHERE n.x = 0", test, " RETURN n")
        for test in [" OR n.x = #", " AND n.kg > -#", " XOR n:Van", " < #", " + #", " IS NULL"]
    ),
    *(("MATCH (n) RETURN n.x", item, "") for item in [", n.x + #", ", sum(n.y + #)", ".a", "[0]"]),
    ("MATCH (n) RETURN n ORDER BY n.x", ", n.kg % # DESC", " LIMIT 2"),
    ("MATCH (n) RETURN CASE n.x", " WHEN # THEN #", " END"),
    ("MATCH (n:Van", "|C#", ") RETURN n"),
    ("MATCH (n {x: 1", ", k#: #", "}) RETURN n"),
    ("MERGE (n)", "-[:ROAD]->({x: #})", ""),
    ("RETURN 0 AS x", " UNION RETURN # AS x", ""),
    ("MATCH (n) WITH n.y AS t", " WITH t + t AS t", " RETURN t"),
    ("WITH 1 AS t", " WITH [t, t] AS t", " RETURN t"),
]
_REPEATS = ["(@)+", "(?:@b){2,}", "(@) {9}", "(@)(?i){9}", r"(@)\\Q\\E{9}", "(@|b)*+", "(?=@)a"]
_GROWTH = ["[t]", "{a: t}", "[t, t]", "{a: t, b: t}", "t + t", "t || t", "t + [t]"]
_GROWTH += ["[x IN [1, 2] | t]", "COLLECT { UNWIND [1, 2] AS x RETURN t }", "toString(t) + t"]
_CONSUMERS = ["RETURN t", "RETURN t = t, t < t", "RETURN t IN [t]", "RETURN count(DISTINCT t)"]
_CONSUMERS += ["RETURN 1 ORDER BY t", "RETURN max(t)", "RETURN valueType(t)", "CREATE ({x: t})"]
_CONSUMERS += ["MATCH (n {x: t}) RETURN n", "MERGE ({x: t})", "RETURN t IS :: LIST<LIST<ANY>>"]
_CONSUMERS += ["RETURN date({year: t})", "RETURN normalize('a', t)", "DELETE t", "RETURN size(t)"]


def large(random):
    times = random.choice([3, 8, 15, 19, 22, 26, 39, 70, 110, 300, 1100])
    match random.randrange(9):
        case 0 | 1:
            inner = _nest(random.sample(_WRAPPERS, random.choice([1, 2])), times, "n.x")
            return "MATCH (n) " + random.choice(_USES).replace("@", inner)
        case 2:
            return "MATCH (n:Van) " + _nest([random.choice(_BLOCKS)], times, "SET n.x = 1")
        case 3:
            start, step = random.choice(["[1]", "'a'"]), random.choice(_GROWTH)
            value = f"reduce(t = {start}, i IN range(1, {times}) | {step})"
            return f"WITH {value} AS t {random.choice(_CONSUMERS)}"
        case 4:
            pattern = _nest(random.sample(_REPEATS, 2), times, "a")
            return f"RETURN 'aab' =~ '{random.choice(['', '(?x)'])}{pattern}'"
    before, part, after = random.choice(_CHAINS)
    return before + "".join(part.replace("#", str(n + 1)) for n in range(times)) + after


def _nest(templates, times, text):
    for level in range(times):
        text = templates[level % len(templates)].replace("#", str(level)).replace("@", text)
    return text
