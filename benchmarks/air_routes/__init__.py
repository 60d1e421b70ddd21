"""The air-routes workload: real airports, and the routes between them."""

import zlib
from functools import partial
from pathlib import Path

from benchmarks.air_routes import graph
from benchmarks.air_routes.queries import reads
from benchmarks.workload import Params, Workload, Write


def workload(source: Path) -> Workload:
    rows = graph.read(source)
    airports, routes = rows[graph.AIRPORT.name], rows[graph.ROUTE.name]

    def new_airport(number: int, read: Params) -> Params:
        # Next to the airport asked about, so that a stale cache gives a wrong answer.
        origin = read.get("code", airports[number % len(airports)][0])
        return {"code": origin, "new": f"N{number:04d}", "city": f"Newtown {number}"}

    files = [Path(graph.__file__), *(source / name for name in graph.FILES)]
    return Workload(
        name="air-routes",
        title="Air routes",
        summary=(
            f"{len(airports):,} airports and {len(routes):,} routes, "
            "from Kelvin Lawrence's air-routes graph (Apache-2.0)"
        ),
        key=f"air-routes-{zlib.crc32(b''.join(map(Path.read_bytes, files))):08x}",
        tables=graph.TABLES,
        generate=partial(graph.generate, rows),
        queries=reads(rows),
        disturbance=Write(
            "MATCH (a:Airport {code: $code}) CREATE (a)-[:ROUTE {dist: 5000}]->"
            "(:Airport {code: $new, city: $city, runways: 6, longest: 13000, elev: 9, lat: 1.5})",
            new_airport,
        ),
    )
