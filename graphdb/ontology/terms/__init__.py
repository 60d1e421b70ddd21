"""The reader of `.terms` bootstrap files, in both dialects. It touches no database."""

from graphdb.ontology.terms.blueprint import Blueprint, LabelSpec, NodeSpec, PairSpec
from graphdb.ontology.terms.reader import default_blueprint, read_blueprint

__all__ = ["Blueprint", "LabelSpec", "NodeSpec", "PairSpec", "default_blueprint", "read_blueprint"]
