"""The graph algorithms, against NetworkX on random graphs."""

import random

import networkx as nx
import numpy as np
import pytest

from graphdb.errors import LimitError
from graphdb.query.procedures import components
from graphdb.query.procedures.subgraph import Subgraph, bounds_of

SEEDS = range(60)
WEIGHTS = [None, 0, 1, 2, 7, 0.25, 3.5]


def call(db, name, *arguments, **options):
    parameters = {f"p{place}": each for place, each in enumerate(arguments)}
    text = f"CALL {name}({', '.join('$' + key for key in parameters)})"
    return db.query(text, parameters, **options)


@pytest.fixture(params=SEEDS)
def case(request, env, db):
    """A config, and the graph that the pattern of the same meaning matches."""
    chance = random.Random(request.param)
    env.create_class("A")
    env.create_class("B", "A")
    env.create_class("C")
    env.create_literal_attribute("w")
    env.create_relationship_type("Group")
    env.create_relationship_attribute("TO", "FROM", group="Group")
    env.create_relationship_attribute("WITH", "WITH", group="Group")
    with db.transaction() as tx:
        nodes = []
        for _ in range(chance.randrange(1, 30)):
            classes = chance.sample("ABC", chance.randrange(3))
            nodes.append(tx.create_instance(None, classes, chance.choice([None, *nodes])))
        for _ in range(chance.randrange(4 * len(nodes))):
            start, end = chance.choices(nodes, k=2)
            label, weight = chance.choice(["TO", "FROM", "WITH"]), chance.choice(WEIGHTS)
            tx.add_relationship(start, label, end, values={"w": weight})
        tx.delete_node(nodes[-1], detach=True)
    label = chance.choice([None, None, "A"])
    types = chance.choice([None, ["TO"], ["FROM", "Parent"], ["Group"], ["TO", "FROM", "Child"]])
    direction, weighted = chance.choice(["out", "out", "in", "both"]), chance.random() < 0.7
    config = {"label": label, "relationships": types, "direction": direction}
    if weighted:
        config |= {"weight": "w", "defaultWeight": 1.5}

    test, step = f":{label}" if label else "", f"[r:{'|'.join(types)}]" if types else "[r]"
    arrow = {"out": f"-{step}->", "in": f"<-{step}-", "both": f"-{step}-"}[direction]
    weight = "coalesce(r.w, 1.5)" if weighted else "1"
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(node for (node,) in db.query(f"MATCH (n{test}) RETURN id(n)"))
    for a, b, pair, cost in db.query(
        f"MATCH (a{test}){arrow}(b{test}) RETURN id(a), id(b), id(r), {weight}"
    ):
        graph.add_edge(a, b, pair, weight=cost)
    return config, graph


def least_members(groups):
    return {node: min(group) for group in groups for node in group}


def test_components(db, case):
    config, graph = case
    for name, expected in [
        ("algo.connectedComponents", nx.weakly_connected_components),
        ("algo.stronglyConnectedComponents", nx.strongly_connected_components),
    ]:
        rows = call(db, name, config)
        assert [(node.nref, least) for node, least in rows] == sorted(
            least_members(expected(graph)).items()
        )
        assert all(type(least) is int for _, least in rows)


def test_shortest_paths(db, case):
    config, graph = case
    pairs = {row.id: row for (row,) in db.query("MATCH ()-[r:Group|Child]-() RETURN r")}
    for start in sorted(graph)[::5]:
        costs = {}
        for end in graph:
            ends = db.get_node(start), db.get_node(end)
            for path, cost in call(db, "algo.shortestPath", *ends, config):
                nrefs = [int(node.nref) for node in path.nodes]
                steps = zip(nrefs, nrefs[1:], path.relationships, strict=False)
                assert (nrefs[0], nrefs[-1], type(cost)) == (start, end, float)
                assert sum(graph[a][b][row.id]["weight"] for a, b, row in steps) == cost
                for row in path.relationships:
                    assert (row.start, row.type) == (pairs[row.id].start, pairs[row.id].type)
                costs[end] = cost
        assert costs == nx.single_source_dijkstra_path_length(graph, start)


def test_page_rank_is_the_fixed_point_of_the_google_matrix(db, case):
    config, graph = case
    size = len(graph)
    for damping in 0, 0.5, None:
        rows = call(db, "algo.pageRank", config | {"damping": damping})
        matrix = nx.google_matrix(
            graph, 0.85 if damping is None else damping, nodelist=sorted(graph)
        )
        expected = np.linalg.solve(np.eye(size) - matrix.T + 1, np.ones(size)) if size else []
        assert [score for _, score in rows] == pytest.approx(list(expected), abs=1e-5)
        assert sum(score for _, score in rows) == pytest.approx(min(size, 1), abs=1e-12)
        assert all(type(score) is float for _, score in rows)
        assert rows.warnings == []


def test_page_rank_takes_weights_of_any_size(db):
    db.query("CREATE (a)-[:TO {w: 1e308}]->(b)-[:TO {w: 5e-324}]->(a)-[:TO {w: 1e308}]->()")
    weighted, plain = (call(db, "algo.pageRank", {"weight": name}) for name in ("w", None))
    assert [score for _, score in weighted] == [score for _, score in plain]


def test_page_rank_stops_at_the_timeout(db):
    db.query("CREATE ()-[:TO]->(a)-[:TO]->()-[:TO]->(a)")
    endless = {"damping": 1, "maxIterations": 10**15}
    with pytest.raises(LimitError, match="timeout"):
        call(db, "algo.pageRank", endless, timeout=0.2)


def subgraph_of(size, steps):
    sources, targets = np.array(sorted(steps)).T
    return Subgraph(np.arange(size), (), bounds_of(sources, size), sources, targets, *[None] * 3)


@pytest.mark.parametrize("seed", range(20))
def test_components_of_graphs_too_wide_for_a_few_sweeps(seed):
    graph = nx.gnm_random_graph(1000, 600 + 50 * seed, seed, directed=True)
    subgraph = subgraph_of(len(graph), graph.edges)
    for find, expected in [
        (components.weak, nx.weakly_connected_components),
        (components.strong, nx.strongly_connected_components),
    ]:
        assert dict(enumerate(find(subgraph, lambda: None))) == least_members(expected(graph))


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_long_chain_takes_few_rounds_and_no_recursion(shuffled):
    nodes, rounds = list(range(100_000)), []
    if shuffled:
        random.Random(0).shuffle(nodes)
    steps = list(nx.utils.pairwise(nodes, cyclic=True))
    chain, ring = subgraph_of(len(nodes), steps[1:]), subgraph_of(len(nodes), steps)
    assert not components.weak(chain, lambda: rounds.append(1)).any()
    assert len(rounds) < 20
    assert components.strong(chain, lambda: None).tolist() == sorted(nodes)
    assert not components.strong(ring, lambda: None).any()
