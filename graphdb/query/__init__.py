"""openCypher: text -> `syntax` -> `checks` -> `planning` -> `codegen` and `arrays`."""

from graphdb.query.parsed import ParsedQuery, prepare
from graphdb.query.results import Result, Row, Stream

__all__ = ["ParsedQuery", "Result", "Row", "Stream", "prepare"]
