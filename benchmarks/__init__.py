"""graphdb beside its peers, on the same data with the same answers: `python -m benchmarks`.

A `workload` (`social`, `air_routes`, `ontology`) describes a graph and its queries. The `parts` of
a run put them to the `engines`, which take `turns`, each in a `worker` process. `answers` compares
what they returned, and `report` turns the `results` into tables and a chart.
"""
