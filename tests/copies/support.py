"""Reading and forging dumps, without the code that is under test."""

import hashlib
import json
import struct
import tempfile
from collections import Counter
from pathlib import Path

import graphdb


def dumped(env):
    with tempfile.TemporaryDirectory() as directory:
        env.dump(Path(directory, "dump"))
        return Path(directory, "dump").read_bytes()


def dump_of(path):
    with graphdb.open(path, readonly=True) as env:
        return dumped(env)


def records_of(data):
    """Those between the header and the closing line."""
    return [json.loads(line) for line in data.split(b"\n")[1:-2]]


def sealed(records):
    """A dump with the right counts and checksum, whatever its records are."""
    counts = Counter()
    for record in records:
        if isinstance(record, dict) and isinstance(name := record.get("type"), str):
            entries = record.get({"pairs": "pairs", "pair_values": "values"}.get(name))
            counts[name] += len(entries) if isinstance(entries, list) else 1
    lines = [{"format": "graphdb dump", "version": 1}, *records]
    body = "".join(json.dumps(line) + "\n" for line in lines).encode()
    end = {"type": "end", "counts": counts, "sha256": hashlib.sha256(body).hexdigest()}
    return body + json.dumps(end).encode() + b"\n"


def exact(value):
    """A form that differs whenever the type or any bit does."""
    if type(value) is list:
        return [exact(item) for item in value]
    if type(value) is float:
        return float, struct.pack(">d", value)
    return type(value), bytes(value) if type(value) is graphdb.Vector else repr(value)
