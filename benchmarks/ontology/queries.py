"""The questions of the ontology workload.

A peer's text is the quickest of two to four that were tried on it: the model joined by column or by
relationship, before or after grouping, and the part-of path of variable length or written out. It
looks for a value only where this data can hold one, which graphdb is not told.
"""

from random import Random

from benchmarks.ontology.classes import FAMILIES, LEAVES, RATINGS, REGRADED
from benchmarks.ontology.graph import DEPTH, sites
from benchmarks.workload import Params, Query, Reach

# A class is part of a query's text, so there are few enough for the warm-up to meet them all.
_SERIES_ASKED = ("Series3", "Series11", "Series20")


def reads(parts: int) -> list[Query]:
    def part(random: Random) -> Params:
        return {"id": random.randrange(parts)}

    def rating(random: Random) -> Params:
        return {"rating": random.choice(LEAVES).holder("rating").values["rating"]}

    def series(random: Random) -> Params:
        name = random.choice(_SERIES_ASKED)
        models = [place for place, model in enumerate(LEAVES) if model.lineage[1].name == name]
        return {"series": name, "first": models[0], "last": models[-1]}

    return [
        Query("local", "resolve a local value", "MATCH (p:Part {id: $id}) RETURN p.serial", part),
        Query(
            "class",
            "resolve a class's value",
            "MATCH (p:Part {id: $id}) RETURN p.rating",
            part,
            dialects={
                "ladybug": "MATCH (p:Part {id: $id}) MATCH (m:Model {id: p.model}) "
                "RETURN coalesce(p.rating, m.rating)",
                "grafeo": "MATCH (p:Part {id: $id})-[:IS_A]->(m:Model) "
                "RETURN coalesce(p.rating, m.rating)",
            },
        ),
        Query(
            "parent",
            "resolve a whole's value",
            "MATCH (p:Part {id: $id}) RETURN p.site",
            part,
            dialects={
                "ladybug": f"MATCH (p:Part {{id: $id}})-[up:Parent* SHORTEST 1..{DEPTH}]->(h:Part) "
                "WHERE p.site IS NULL AND h.site IS NOT NULL "
                "WITH h.site AS site, length(up) AS steps ORDER BY steps LIMIT 1 RETURN site "
                "UNION ALL MATCH (p:Part {id: $id}) WHERE p.site IS NOT NULL RETURN p.site AS site",
                "grafeo": f"MATCH up = (p:Part {{id: $id}})-[:Parent*0..{DEPTH}]->(h:Part) "
                "WHERE h.site IS NOT NULL "
                "WITH h.site AS site, length(up) AS steps ORDER BY steps LIMIT 1 RETURN site",
            },
        ),
        Query(
            "connected",
            "resolve a connection's value",
            "MATCH (p:Part {id: $id}) RETURN p.warranty",
            part,
            dialects=_for_peers(
                "MATCH (p:Part {id: $id})-[:COVERED_BY]->(c:Contract) RETURN min(c.warranty)"
            ),
        ),
        Query(
            "find-class",
            "find all by a class's value",
            "MATCH (p:Part {rating: $rating}) RETURN p.id",
            rating,
            dialects=_for_peers(
                "MATCH (m:Model {rating: $rating})<-[:IS_A]-(p:Part) WHERE p.rating IS NULL "
                "RETURN p.id AS id UNION ALL MATCH (p:Part {rating: $rating}) RETURN p.id AS id"
            ),
            reach=Reach.WHOLE,
        ),
        Query(
            "find-parent",
            "find all by a whole's value",
            "MATCH (p:Part {site: $site}) RETURN p.id",
            lambda random: {"site": f"Site {random.randrange(sites(parts))}"},
            dialects={
                "ladybug": "MATCH (h:Part {site: $site})"
                f"<-[:Parent*0..{DEPTH} (r, n | WHERE n.site IS NULL)]-(p:Part) "
                "WHERE p.site IS NULL OR p.id = h.id RETURN p.id",
                "grafeo": " UNION ALL ".join(map(_heirs, range(DEPTH + 1))),
            },
            reach=Reach.REGION,
        ),
        Query(
            "superclass",
            "count by a superclass",
            "MATCH (p:<<family>>) RETURN count(*)",
            lambda random: {"family": f"Family{random.randrange(FAMILIES)}"},
            dialects=_for_peers("MATCH (m:Model {family: $family})<-[:IS_A]-(p) RETURN count(*)"),
            reach=Reach.WHOLE,
        ),
        Query(
            "group-class",
            "group all by a class's value",
            "MATCH (p:Part) RETURN p.rating AS rating, count(*) AS parts ORDER BY rating",
            lambda random: {},
            dialects=_for_peers(
                "MATCH (p:Part) WITH p.model AS model, p.rating AS own, count(*) AS members "
                "MATCH (m:Model {id: model}) "
                "RETURN coalesce(own, m.rating) AS rating, sum(members) AS parts ORDER BY rating"
            ),
            reach=Reach.WHOLE,
        ),
        # Of all the parts, it takes both peers about as long as the time cap.
        Query(
            "group-parent",
            "group a class by a whole's value",
            "MATCH (p:<<series>>) RETURN p.site AS site, count(*) AS parts ORDER BY site",
            series,
            dialects={
                "ladybug": "MATCH (p0:Part) WHERE p0.model >= $first AND p0.model <= $last "
                f"WITH p0 {_nearest_site()} AS site, count(*) AS parts ORDER BY site",
                "grafeo": "MATCH (m:Model) WHERE m.id >= $first AND m.id <= $last "
                f"MATCH (m)<-[:IS_A]-(p:Part) MATCH up = (p)-[:Parent*0..{DEPTH}]->(h:Part) "
                "WHERE h.site IS NOT NULL WITH p.id AS id, h.site AS held, length(up) AS steps "
                "ORDER BY steps WITH id, collect(held) AS found "
                "RETURN found[0] AS site, count(*) AS parts ORDER BY site",
            },
            reach=Reach.WHOLE,
        ),
        # No other question reads `grade`, and no call depends on the one before.
        Query(
            "change",
            "change a class's value, ask again",
            f"ALTER CLASS {REGRADED} SET grade = $grade; "
            "MATCH (p:Part {grade: $grade}) RETURN count(*)",
            lambda random: {"grade": random.randrange(RATINGS, 10**9)},
            dialects=_for_peers(
                f"MATCH (m:Model {{graded_by: '{REGRADED}'}}) SET m.grade = $grade; "
                "MATCH (m:Model {grade: $grade})<-[:IS_A]-(p:Part) WHERE p.grade IS NULL "
                "RETURN count(*)"
            ),
            reach=Reach.WHOLE,
        ),
    ]


def _for_peers(text: str) -> dict[str, str]:
    return {"ladybug": text, "grafeo": text}


def _heirs(depth: int) -> str:
    """The parts that get `$site` from the whole this many levels above them."""
    below = [f"p{level}" for level in range(1, depth + 1)]
    path = "".join(f"<-[:Parent]-({name}:Part)" for name in below)
    unheld = " WHERE " + " AND ".join(f"{name}.site IS NULL" for name in below) if below else ""
    return f"MATCH (p0:Part {{site: $site}}){path}{unheld} RETURN p{depth}.id AS id"


def _nearest_site() -> str:
    """Climb from `p0` a level at a time, and return the first site met."""
    climb = (f"OPTIONAL MATCH (p{level})-[:Parent]->(p{level + 1}:Part)" for level in range(DEPTH))
    held = ", ".join(f"p{level}.site" for level in range(DEPTH + 1))
    return f"{' '.join(climb)} RETURN coalesce({held})"
