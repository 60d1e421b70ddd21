"""The ontology workload: parts that inherit values from classes, wholes and connections."""

import zlib
from functools import partial
from pathlib import Path

from benchmarks.ontology import classes, graph
from benchmarks.ontology.queries import reads
from benchmarks.workload import Params, Workload, Write

# A sibling of the part asked about, so that the tree stays within the peers' bound on its depth.
_WHOLE = "MATCH (:Part {id: $id})-[:Parent]->(whole:Part) "
_NEW_PART = _WHOLE + "CREATE (whole)<-[:Parent]-(:Model0 {id: $new, serial: $serial})"
_PEERS_NEW_PART = (
    _WHOLE + "MATCH (m:Model {id: 0}) "
    "CREATE (whole)<-[:Parent]-(:Part {id: $new, serial: $serial, model: 0})-[:IS_A]->(m)"
)


def workload(parts: int) -> Workload:
    def new_part(number: int, read: Params) -> Params:
        sibling = read.get("id", number % parts)
        return {"id": sibling, "new": parts + number, "serial": f"New {number}"}

    source = Path(graph.__file__).read_bytes() + Path(classes.__file__).read_bytes()
    return Workload(
        name="ontology",
        title="Ontology",
        summary=(
            f"{parts:,} instances in a part-of tree {graph.DEPTH} deep, "
            f"under {len(classes.CLASSES)} classes with bound values"
        ),
        key=f"ontology-{parts}-{zlib.crc32(source):08x}",
        tables=graph.TABLES,
        generate=partial(graph.generate, parts),
        queries=reads(parts),
        disturbance=Write(
            _NEW_PART,
            new_part,
            {"ladybug": _PEERS_NEW_PART, "grafeo": _PEERS_NEW_PART},
        ),
        ontology=graph.ONTOLOGY,
    )
