"""graphdb beside its peers, on the same data with the same answers: `python -m benchmarks`.

A `workload` describes a graph and its queries. `measure` puts it to each of the `engines`, which
runs in a `worker` process. `answers` compares what they returned, and `report` prints the tables.
"""
