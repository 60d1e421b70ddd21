"""Export air routes as Parquet, and have a local Spark find the airport with the most routes.

`make spark AIR_ROUTES=FOLDER` runs it. It needs Java 17 or later, and the folder with the data
set's nodes.csv and edges.csv. It fails unless Spark and graphdb give the same answer.
"""

import sys
import tempfile
from pathlib import Path

from pyspark.sql import SparkSession

import graphdb

BUSIEST = "MATCH (a:airport)-[:route]->() RETURN a.code, count(*) AS n ORDER BY n DESC LIMIT 1"


def busiest_in_spark(export: str) -> tuple[str, int]:
    builder = SparkSession.builder.master("local[2]").config("spark.ui.enabled", "false")
    builder.config("spark.driver.bindAddress", "127.0.0.1").config("spark.driver.host", "127.0.0.1")
    with builder.getOrCreate() as spark:
        vertices = spark.read.parquet(f"{export}/vertices.parquet")
        edges = spark.read.parquet(f"{export}/edges.parquet")
        # With GraphFrames: GraphFrame(vertices, edges).filterEdges(...).outDegrees
        degrees = edges.where("relationship = 'route'").groupBy("src").count()
        airports = vertices.where("array_contains(labels, 'airport')")
        joined = airports.join(degrees, airports["id"] == degrees["src"])
        code, routes = joined.orderBy("count", ascending=False).select("code", "count").first()
    return code, routes


def main(folder: Path) -> None:
    with graphdb.temporary() as env, tempfile.TemporaryDirectory() as export:
        db = env.project()
        db.import_graph(folder / "nodes.csv", folder / "edges.csv")
        db.export(export, "parquet")
        ours, sparks = tuple(db.query(BUSIEST)[0]), busiest_in_spark(export)
    print("Spark: {} has {} routes".format(*sparks))
    if ours != sparks:
        sys.exit("but graphdb: {} has {} routes".format(*ours))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("name the folder with air-routes' nodes.csv and edges.csv")
    main(Path(sys.argv[1]))
