"""The reads of the social workload.

Cypher matches trails, which use no relationship twice, and Ladybug matches walks. As the graph has
self-loops, Ladybug gets the missing condition wherever it can change the answer.
"""

from random import Random

from benchmarks.social.graph import AGES, SYLLABLES, YEARS
from benchmarks.workload import Params, Query, Reach


def reads(people: int) -> list[Query]:
    def person(random: Random) -> Params:
        return {"id": random.randrange(people)}

    def age(random: Random) -> Params:
        return {"age": random.randrange(30, 50)}

    def two_people(random: Random) -> Params:
        return dict(zip(("id", "other"), random.sample(range(people), 2), strict=True))

    return [
        Query(
            "lookup",
            "one node by value",
            "MATCH (p:Person {id: $id}) RETURN p.name, p.age",
            person,
        ),
        Query(
            "one-hop",
            "names one hop away",
            "MATCH (a:Person {id: $id})-[:FOLLOWS]->(b:Person) RETURN b.name",
            person,
        ),
        Query(
            "two-hops",
            "two hops, filtered, distinct",
            "MATCH (a:Person {id: $id})-[:FOLLOWS]->(b:Person)-[:FOLLOWS]->(c:Person) "
            "WHERE c.age > $age RETURN count(DISTINCT c)",
            lambda random: person(random) | age(random),
            dialects={
                "ladybug": "MATCH (a:Person {id: $id})-[r:FOLLOWS]->(b:Person)"
                "-[s:FOLLOWS]->(c:Person) "
                "WHERE c.age > $age AND id(r) <> id(s) RETURN count(DISTINCT c)"
            },
        ),
        # Walks and trails reach the same nodes.
        Query(
            "three-hops",
            "distinct nodes within three hops",
            "MATCH (a:Person {id: $id})-[:FOLLOWS*1..3]->(b:Person) RETURN count(DISTINCT b)",
            person,
            reach=Reach.REGION,
        ),
        Query(
            "group",
            "filter and group all nodes",
            "MATCH (p:Person) WHERE p.age > $age "
            "RETURN p.age AS age, count(*) AS people, avg(p.score) AS score ORDER BY age",
            age,
            reach=Reach.WHOLE,
        ),
        # Any parameter would make this another question.
        Query(
            "in-degree",
            "top three by in-degree",
            "MATCH (a:Person)-[:FOLLOWS]->(b:Person) "
            "RETURN b.id AS id, count(*) AS followers ORDER BY followers DESC, id LIMIT 3",
            lambda random: {},
            reach=Reach.WHOLE,
        ),
        # The ends differ in age, so no walk can go round one self-loop twice.
        Query(
            "paths",
            "count filtered two-hop paths",
            "MATCH (a:Person)-[:FOLLOWS]->(b:Person)-[:FOLLOWS]->(c:Person) "
            "WHERE a.age < $young AND c.age > $old RETURN count(*)",
            lambda random: {"young": random.randrange(25, 35), "old": random.randrange(55, 65)},
            reach=Reach.WHOLE,
        ),
        Query(
            "shortest",
            "shortest path",
            "MATCH p = shortestPath((a:Person {id: $id})-[:FOLLOWS*..10]->(b:Person {id: $other})) "
            "RETURN length(p)",
            two_people,
            # Ladybug has no shortestPath().
            dialects={
                "ladybug": "MATCH (a:Person {id: $id})-[p:FOLLOWS* SHORTEST 1..10]->"
                "(b:Person {id: $other}) RETURN length(p)"
            },
            reach=Reach.REGION,
        ),
        Query(
            "triangles",
            "triangles around one node",
            "MATCH (a:Person {id: $id})-[:FOLLOWS]->(b:Person)-[:FOLLOWS]->(c:Person)"
            "-[:FOLLOWS]->(a) RETURN count(*)",
            person,
            dialects={
                "ladybug": "MATCH (a:Person {id: $id})-[r:FOLLOWS]->(b:Person)"
                "-[s:FOLLOWS]->(c:Person)-[t:FOLLOWS]->(a) "
                "WHERE id(r) <> id(s) AND id(s) <> id(t) AND id(r) <> id(t) RETURN count(*)"
            },
        ),
        Query(
            "edge-filter",
            "filter on a relationship value",
            "MATCH (a:Person)-[f:FOLLOWS]->(b:Person) WHERE f.since = $year RETURN count(*)",
            lambda random: {"year": random.choice(YEARS)},
            reach=Reach.WHOLE,
        ),
        Query(
            "optional",
            "OPTIONAL MATCH with collect",
            "MATCH (a:Person {id: $id})-[:FOLLOWS]->(b:Person) "
            "OPTIONAL MATCH (b)-[:LIKES]->(i:Interest) RETURN b.id, collect(i.name)",
            person,
        ),
        Query(
            "prefix",
            "string prefix, ORDER BY and LIMIT",
            "MATCH (p:Person) WHERE p.name STARTS WITH $prefix "
            "RETURN p.name AS name, p.id AS id ORDER BY name, id LIMIT 10",
            lambda random: {"prefix": random.choice(SYLLABLES).capitalize()},
            reach=Reach.REGION,
        ),
        Query(
            "two-stage",
            "two-stage WITH aggregate",
            "MATCH (c:City)<-[:LIVES_IN]-(p:Person)-[:LIKES]->(i:Interest) WHERE p.age >= $age "
            "WITH c, p, count(i) AS interests "
            "RETURN c.name AS city, count(p) AS people, avg(interests) AS mean "
            "ORDER BY people DESC, city LIMIT 10",
            lambda random: {"age": random.choice(AGES[:20])},
            reach=Reach.WHOLE,
        ),
    ]
