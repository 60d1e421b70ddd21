"""Questions about screens, and the ways between them."""

from __future__ import annotations

from graphdb.code.answers.question import (
    Parameter,
    Question,
    rated,
    trusted,
    weakest,
    within,
)

UNRENDERED_SCREENS = Question(
    "unrendered_screens",
    "The screens that nothing renders.",
    (),
    f"""MATCH (screen:Screen)
WHERE screen.stale IS NULL AND NOT EXISTS {{
    MATCH (f)-[r:RENDERS_SCREEN]->(screen) WHERE f.stale IS NULL AND {trusted("r")}
  }}
  AND {within("screen")}
RETURN screen.qualified_name AS screen, screen.path AS file, screen.line AS line
ORDER BY screen""",
)


def _neighbours(pattern: str, column: str, name: str = "qualified_name") -> str:
    return f"""CALL (screen) {{
  MATCH {pattern} WHERE other.stale IS NULL AND {trusted("r")}
  WITH DISTINCT other.{name} AS name ORDER BY name RETURN collect(name) AS {column}
}}"""


ALL_SCREENS = Question(
    "all_screens",
    "Every screen, with the screens that it leads to and comes from, and its deep links.",
    (),
    f"""MATCH (screen:Screen) WHERE screen.stale IS NULL AND {within("screen")}
{_neighbours("(screen)-[r:NAVIGATES_TO]->(other:Screen)", "navigates_to")}
{_neighbours("(screen)<-[r:NAVIGATES_TO]-(other:Screen)", "navigated_from")}
{_neighbours("(screen)<-[r:NAVIGATES_TO]-(other:DeepLink)", "deep_links", "name")}
RETURN screen.qualified_name AS screen, screen.type AS type,
       coalesce(screen.is_entry, false) AS is_entry, navigates_to, navigated_from, deep_links,
       screen.risk_score AS risk_score, screen.path AS file, screen.line AS line
ORDER BY screen, file""",
)

# Even the shortest routes may be exponentially many, so no pattern lists them. The `reduce` is a
# breadth-first search that keeps the best route to each screen. Each of its steps either takes a
# new start from the screens that are `left`, or extends the `last` routes by one screen.
CRITICAL_PATHS = Question(
    "critical_paths",
    "The best-connected of the shortest routes from where an application starts.",
    (Parameter("limit", "The most routes.", 10),),
    f"""MATCH (screen:Screen) WHERE screen.stale IS NULL AND {within("screen")}
CALL (screen) {{
  MATCH (screen)<-[r:NAVIGATES_TO]-(other:Screen|DeepLink)
  WHERE other <> screen AND other.stale IS NULL AND {trusted("r")}
  RETURN collect(DISTINCT id(other)) AS sources, sum(toInteger(other:Screen)) = 0 AS is_source
}}
CALL (screen) {{
  MATCH (screen)-[r:NAVIGATES_TO]->(other:Screen)
  WHERE other <> screen AND other.stale IS NULL AND {trusted("r")}
  RETURN count(DISTINCT other) AS exits
}}
WITH screen, sources, is_source, size(sources) + exits AS degree WHERE degree > 0
WITH * ORDER BY coalesce(screen.is_entry, false) DESC, is_source DESC, degree DESC,
                screen.qualified_name
WITH collect({{id: id(screen), sources: sources, degree: degree}}) AS screens
WITH reduce(at = {{left: screens, last: [], routes: []}}, step IN range(1, 2 * size(screens)) |
  CASE WHEN size(at.last) = 0 THEN {{
    left: at.left[1..], routes: at.routes,
    last: [s IN at.left[..1] | {{id: s.id, stops: [s.id], score: s.degree}}]
  }} ELSE [ways IN [[s IN at.left | reduce(best = null, r IN at.last |
    CASE WHEN (best IS NULL OR r.score + s.degree > best.score) AND r.id IN s.sources
    THEN {{id: s.id, stops: r.stops + s.id, score: r.score + s.degree}} ELSE best END)]] | {{
    left: [i IN range(0, size(ways) - 1) WHERE ways[i] IS NULL | at.left[i]],
    last: [r IN ways WHERE r IS NOT NULL], routes: at.routes + at.last
  }}][0] END).routes AS routes
WITH routes, [r IN routes WHERE size(r.stops) > 1 | r.stops[-2]] AS passed
UNWIND [r IN routes WHERE size(r.stops) > 1 AND NOT r.id IN passed] AS found
CALL (found) {{
  UNWIND range(1, size(found.stops) - 1) AS i
  MATCH (a) WHERE id(a) = found.stops[i - 1]
  MATCH (a)-[r:NAVIGATES_TO]->(b) WHERE id(b) = found.stops[i] AND {trusted("r")}
  WITH i, a, b, collect(r) AS links, max(r.failure_count) AS failures ORDER BY i
  UNWIND [a.risk_score, b.risk_score] + [r IN links | r.risk_score] AS risk
  WITH i, a, b, links, failures, max(risk) AS risk ORDER BY i
  RETURN collect(a.qualified_name)[..1] + collect(b.qualified_name) AS route,
         max(risk) AS risk_score, sum(failures) AS failure_count,
         collect([c IN $confidences | [r IN links WHERE {rated("r")} = c]]) AS steps
}}
WITH *, [step IN steps | [links IN step WHERE size(links) > 0][0][0]] AS surest
RETURN found.score AS score, size(route) - 1 AS length, route, risk_score, failure_count,
       {weakest("surest")} AS confidence
ORDER BY score DESC, length, route LIMIT $limit""",
)
