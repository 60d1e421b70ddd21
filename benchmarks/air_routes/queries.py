"""The reads of the air-routes workload: the social workload's kinds of question.

No route is a self-loop, so Ladybug's walks give the same answers here as Cypher's trails.
"""

from random import Random

from benchmarks.air_routes.graph import AIRPORT, ROUTE, Rows
from benchmarks.workload import Params, Query, Reach


def reads(rows: Rows) -> list[Query]:
    # The start of a random route: a hub is asked about as often as it is flown from.
    origins = [route[0] for route in rows[ROUTE.name]]
    codes = sorted(set(origins))
    prefixes = [airport[2][:2] for airport in rows[AIRPORT.name]]

    def airport(random: Random) -> Params:
        return {"code": random.choice(origins)}

    def two_airports(random: Random) -> Params:
        return dict(zip(("code", "other"), random.sample(codes, 2), strict=True))

    def runway(random: Random) -> Params:
        return {"feet": random.randrange(5000, 10_000, 100)}

    return [
        Query(
            "lookup",
            "one airport by code",
            "MATCH (a:Airport {code: $code}) RETURN a.city, a.runways",
            airport,
        ),
        Query(
            "one-hop",
            "cities one flight away",
            "MATCH (a:Airport {code: $code})-[:ROUTE]->(b:Airport) RETURN b.city",
            airport,
        ),
        Query(
            "two-hops",
            "two flights, filtered, distinct",
            "MATCH (a:Airport {code: $code})-[:ROUTE]->(b:Airport)-[:ROUTE]->(c:Airport) "
            "WHERE c.longest > $feet RETURN count(DISTINCT c)",
            lambda random: airport(random) | runway(random),
            # From a hub, two flights reach most of the world.
            reach=Reach.REGION,
        ),
        Query(
            "three-hops",
            "airports within three flights",
            "MATCH (a:Airport {code: $code})-[:ROUTE*1..3]->(b:Airport) "
            "WHERE b.code <> $code RETURN count(DISTINCT b)",
            airport,
            # Its default lists every walk.
            dialects={
                "ladybug": "MATCH (a:Airport {code: $code})-[:ROUTE* SHORTEST 1..3]->(b:Airport) "
                "WHERE b.code <> $code RETURN count(*)"
            },
            reach=Reach.REGION,
        ),
        Query(
            "group",
            "filter and group all airports",
            "MATCH (a:Airport) WHERE a.longest > $feet "
            "RETURN a.runways AS runways, count(*) AS airports, avg(a.lat) AS lat ORDER BY runways",
            runway,
            reach=Reach.WHOLE,
        ),
        Query(
            "in-degree",
            "top three by routes in",
            "MATCH (a:Airport)-[:ROUTE]->(b:Airport) "
            "RETURN b.code AS code, count(*) AS routes ORDER BY routes DESC, code LIMIT 3",
            lambda random: {},
            reach=Reach.WHOLE,
        ),
        Query(
            "paths",
            "count filtered two-flight trips",
            "MATCH (a:Airport)-[:ROUTE]->(b:Airport)-[:ROUTE]->(c:Airport) "
            "WHERE a.elev > $high AND c.longest > $feet RETURN count(*)",
            lambda random: {"high": random.randrange(500, 1500, 50)} | runway(random),
            reach=Reach.WHOLE,
        ),
        Query(
            "shortest",
            "fewest flights",
            "MATCH p = shortestPath((a:Airport {code: $code})-[:ROUTE*..10]->"
            "(b:Airport {code: $other})) RETURN length(p)",
            two_airports,
            dialects={
                "ladybug": "MATCH (a:Airport {code: $code})-[p:ROUTE* SHORTEST 1..10]->"
                "(b:Airport {code: $other}) RETURN length(p)"
            },
            reach=Reach.REGION,
        ),
        Query(
            "triangles",
            "round trips of three flights",
            "MATCH (a:Airport {code: $code})-[:ROUTE]->(b:Airport)-[:ROUTE]->(c:Airport)"
            "-[:ROUTE]->(a) RETURN count(*)",
            airport,
            reach=Reach.REGION,
        ),
        Query(
            "edge-filter",
            "filter on a route's distance",
            "MATCH (a:Airport)-[r:ROUTE]->(b:Airport) WHERE r.dist > $miles RETURN count(*)",
            lambda random: {"miles": random.randrange(1000, 5000, 100)},
            reach=Reach.WHOLE,
        ),
        Query(
            "optional",
            "OPTIONAL MATCH with collect",
            "MATCH (a:Airport {code: $code})-[:ROUTE]->(b:Airport) "
            "OPTIONAL MATCH (b)-[r:ROUTE]->(c:Airport) WHERE r.dist > 4000 "
            "RETURN b.code, collect(c.code)",
            airport,
            reach=Reach.REGION,
        ),
        Query(
            "prefix",
            "string prefix, ORDER BY and LIMIT",
            "MATCH (a:Airport) WHERE a.city STARTS WITH $prefix "
            "RETURN a.city AS city, a.code AS code ORDER BY city, code LIMIT 10",
            lambda random: {"prefix": random.choice(prefixes)},
            reach=Reach.REGION,
        ),
        Query(
            "two-stage",
            "two-stage WITH aggregate",
            "MATCH (c:Country)<-[:IN_COUNTRY]-(a:Airport)-[:ROUTE]->(b:Airport) "
            "WHERE a.longest >= $feet WITH c, a, count(b) AS routes "
            "RETURN c.name AS country, count(a) AS airports, avg(routes) AS mean "
            "ORDER BY airports DESC, country LIMIT 10",
            runway,
            reach=Reach.WHOLE,
        ),
    ]
