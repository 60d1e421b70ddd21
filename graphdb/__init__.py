"""An embedded ontology graph database: LMDB underneath, openCypher on top."""

from graphdb.api.bulk import Bulk
from graphdb.api.copying import restore
from graphdb.api.environment import Environment, open, temporary
from graphdb.api.extensions import parse_query
from graphdb.api.project import Project, Snapshot
from graphdb.api.reports import ExportReport, ImportReport
from graphdb.errors import (
    BootstrapError,
    BusyError,
    ConstraintError,
    GraphDBError,
    ImmutableError,
    LimitError,
    NotFoundError,
    QueryError,
    StorageError,
    ValidationError,
)
from graphdb.integrity import Finding, Report
from graphdb.query import ParsedQuery, Result, Row, Stream
from graphdb.values.entities import Explanation, Hit, Node, Path, Relationship, Template
from graphdb.values.languages import Names
from graphdb.values.nrefs import Nref
from graphdb.values.rules import (
    Implied,
    Predicate,
    Related,
    Required,
    Rule,
    Step,
    Suggestion,
    Violation,
)
from graphdb.values.special import UNKNOWN, Vector
from graphdb.values.temporal import Date, DateTime, Duration, LocalDateTime, LocalTime, Time

__all__ = [
    "UNKNOWN",
    "BootstrapError",
    "Bulk",
    "BusyError",
    "ConstraintError",
    "Date",
    "DateTime",
    "Duration",
    "Environment",
    "Explanation",
    "ExportReport",
    "Finding",
    "GraphDBError",
    "Hit",
    "ImmutableError",
    "Implied",
    "ImportReport",
    "LimitError",
    "LocalDateTime",
    "LocalTime",
    "Names",
    "Node",
    "NotFoundError",
    "Nref",
    "ParsedQuery",
    "Path",
    "Predicate",
    "Project",
    "QueryError",
    "Related",
    "Relationship",
    "Report",
    "Required",
    "Result",
    "Row",
    "Rule",
    "Snapshot",
    "Step",
    "StorageError",
    "Stream",
    "Suggestion",
    "Template",
    "Time",
    "ValidationError",
    "Vector",
    "Violation",
    "open",
    "parse_query",
    "restore",
    "temporary",
]


def __getattr__(name: str) -> object:
    """`graphdb.code` needs no import of its own, and costs nothing until it is used."""
    if name != "code":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return __import__("graphdb.code").code
