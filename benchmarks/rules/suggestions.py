"""How often a hidden pair is among the top ten suggestions, and how long learning takes."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import graphdb
from benchmarks.rules.graphs import Source

TOP = 10


@dataclass(frozen=True)
class Trial:
    proposals: list[graphdb.Rule[str]]
    import_seconds: float
    learning_seconds: float
    hit_rate: float
    baseline: float
    outcomes: list[tuple[float, bool]]  # Each top suggestion's confidence, and if it was hidden.


def trial(source: Source, seed: int, min_confidence: float, directory: Path) -> Trial:
    """A hidden pair counts twice: once for the top ten of each of its ends."""
    hidden = source.hide(seed)
    files = source.write(directory, hidden)
    with graphdb.open(directory / "db") as env:
        db = env.project()
        start = perf_counter()
        db.import_csv(*files)
        imported = perf_counter()
        proposals = db.learn_rules(min_support=20, min_confidence=min_confidence)
        learned = perf_counter()
        for proposal in proposals:
            env.store_rule(proposal)

        nref = {key: int(node) for key, node in db.query("MATCH (n) RETURN n.source_id, id(n)")}
        sought = _both_ways([(nref[a], nref[b]) for a, b in hidden])
        known = _both_ways([(nref[a], nref[b]) for a, b in source.pairs() if (a, b) not in hidden])
        outcomes, baseline = [], 0
        for node, targets in sought.items():
            top = db.suggest_relationships(node, relationship=source.relationship, limit=TOP)
            outcomes += [(each.confidence, each.target.nref in targets) for each in top]
            baseline += len(targets.intersection(_by_common_neighbours(known, node)))
    cases, hits = 2 * len(hidden), sum(hit for _, hit in outcomes)
    times = imported - start, learned - imported
    return Trial(proposals, *times, hits / cases, baseline / cases, outcomes)


def _both_ways(pairs: list[tuple[int, int]]) -> defaultdict[int, set[int]]:
    neighbours = defaultdict(set)
    for a, b in pairs:
        neighbours[a].add(b)
        neighbours[b].add(a)
    return neighbours


def _by_common_neighbours(known: defaultdict[int, set[int]], node: int) -> list[int]:
    """Of all that the node is not joined to. Ties go to the lowest nref, as they do in graphdb."""
    shared = Counter(far for near in known[node] for far in known[near])
    candidates = shared.keys() - known[node] - {node}
    ranked = sorted(candidates, key=lambda far: (-shared[far], far))
    if len(ranked) < TOP:
        ranked += sorted(known.keys() - candidates - known[node] - {node})
    return ranked[:TOP]
