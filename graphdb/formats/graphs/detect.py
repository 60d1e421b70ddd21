"""Telling a graph file's format from its name and its first bytes."""

from __future__ import annotations

import codecs
import os
import re

from graphdb.errors import ValidationError
from graphdb.formats.sources import Source, suffix_of

_HEAD = 1 << 14
_RDF_SUFFIXES = {"ttl", "nt", "n3", "nq", "trig", "rdf", "rdfs", "owl", "jsonld"}
_BY_SUFFIX = {"graphml": "graphml", "parquet": "parquet"} | dict.fromkeys(_RDF_SUFFIXES, "rdf")
_JSON_SUFFIXES = {"json", "jsonl", "ndjson"}
_SUFFIXES = {*_BY_SUFFIX, *_JSON_SUFFIXES, "csv", "tsv"}
_ONLY_WRITTEN = {
    "terms": "this is a bootstrap file; `graphdb init --bootstrap` founds a new database on it",
    "dot": "DOT is a drawing, and can't be imported; export the graph as jsonl or graphml",
}
_BY_START = {
    "graphml": re.compile(r"\s*(?=<).*?<(\w+:)?graphml\b", re.DOTALL),
    "rdf": re.compile(
        r'\s*(#.*\n\s*)*(<|_:|@prefix\s|@base\s|(?i:prefix|base)\s+\S*\s*<|[\[\s]*\{\s*"@)'
    ),
    "jsonl": re.compile(r"\s*[\[{]"),
}
_WORD = re.compile(r"~?\w+")
_APOC_TITLES = ({"_id", "_labels"}, {"_start", "_end", "_type"})


def format_of(source: Source) -> str:
    head = source.head(_HEAD)
    if head.startswith(b"PAR1"):
        return "parquet"
    if head.startswith(b"PK\x03\x04"):
        raise ValidationError(
            f"{source.name}: this is a workbook or a zip archive, not a graph; to import a sheet's "
            "rows, say what they are with --class or --relationship"
        )
    if cause := _ONLY_WRITTEN.get(suffix_of(source.name)):
        raise ValidationError(f"{source.name}: {cause}")
    if known := _BY_SUFFIX.get(suffix_of(source.name)):
        return known
    is_wide = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = head.decode("utf-16" if is_wide else "utf-8-sig", "replace")
    if known := next((name for name, start in _BY_START.items() if start.match(text)), None):
        return known
    if suffix_of(source.name) in _JSON_SUFFIXES:
        return "jsonl"
    return "apoc" if _has_apoc_header(text) else "csv"


def _has_apoc_header(text: str) -> bool:
    """In any order, so that its reader can say what is wrong with one that was rearranged."""
    lines = (_WORD.findall(line) for line in text.splitlines())
    words = next((each for each in lines if each and each != ["sep"]), [])
    titles = {word.lower() for word in words}
    is_typed = {"~id", "~from", "start_id"} & titles or ":ID" in text.partition("\n")[0]
    return not is_typed and any(needed <= titles for needed in _APOC_TITLES)


def files_in(path: str) -> list[str]:
    """A directory's graph files, those of its subdirectories too; any other path as it is."""
    if not os.path.isdir(path):
        return [path]
    found = []
    for directory, below, names in os.walk(path):
        # Spark marks what is not data with these.
        below[:] = sorted(name for name in below if not name.startswith((".", "_")))
        found += [
            os.path.join(directory, name)
            for name in sorted(names)
            if not name.startswith((".", "_")) and suffix_of(name) in _SUFFIXES
        ]
    if not found:
        raise ValidationError(f"{path}: this directory has no file in a format that graphdb reads")
    return found
