"""Imported by the fork server, so that its children start with all that is loaded late."""

import pytest  # noqa: F401

import graphdb
import graphdb.formats.graphs.csv_reader
import graphdb.instances.bulk
import graphdb.query.arrays.pipeline

with graphdb.temporary() as env:
    env.project().query("CREATE (n:Warm) RETURN n")
