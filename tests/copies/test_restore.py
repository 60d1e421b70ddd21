"""What the reader of dumps accepts, and how it refuses the rest."""

import codecs
import gzip
import os
import re
from pathlib import Path

import pytest

import graphdb
from tests.copies.support import dump_of, records_of, sealed


def refusal(data):
    """The line and the cause. Nothing may be left behind."""
    Path("dump").write_bytes(data)
    with pytest.raises(graphdb.ValidationError) as caught:
        graphdb.restore("dump", "new/copy")
    assert os.listdir() == ["dump"]
    line, cause = re.fullmatch(r"dump, line (\d+): (.*)", str(caught.value), re.S).groups()
    return int(line), cause


def index_of(records, **fields):
    return next(n for n, record in enumerate(records) if fields.items() <= record.items())


def test_what_an_editor_does_is_no_change(sample_dump):
    edited = codecs.BOM_UTF8 + sample_dump.replace(b"\n", b" \r\n\r\n").rstrip()
    Path("dump").write_bytes(edited)
    graphdb.restore("dump", "copy")
    assert dump_of("copy") == sample_dump


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda data: b"", "empty"),
        (lambda data: b"a,b\n1,2\n", "not a graphdb dump"),
        (lambda data: data.decode().encode("utf-16"), "UTF-16"),
        (lambda data: data.replace(b'"version":1', b'"version":99'), "version 99.*upgrade"),
        (lambda data: data[:-30], "cut short"),
        (lambda data: data[: data.rindex(b'{"type":"end')], "closing line is missing"),
        (lambda data: data.replace(b"Van 7", b"Van 8"), "checksum"),
        (lambda data: re.sub(rb'.*"Automobile".*\n', b"", data), "holds .* of 'name'"),
        (lambda data: data.replace(b"Van 7", b"Van \xff"), "damaged"),
        (lambda data: data.replace(b'"Van 7"', b"[" * 100_000), "damaged"),
        (lambda data: data + data, "goes on"),
        (lambda data: gzip.compress(data)[:-4], "compressed file is cut short"),
        (lambda data: gzip.compress(data)[:-8] + bytes(8), "CRC"),
    ],
)
def test_a_damaged_file_is_refused(sample_dump, change, cause):
    assert re.search(cause, refusal(change(sample_dump))[1])


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (None, "null is not a value"),
        (2**63, "64 bits"),
        ({"a": 1}, "not a value"),
        ([{"unknown": True}], "can't hold UNKNOWN"),
        ({"float": "1.5"}, "no float"),
        ({"bytes": "é"}, "no bytes"),
        ({"vector": "AAA="}, "no vector"),
        ({"date": [10**15]}, "the day must be from"),
        ({"localtime": [True]}, "must be an integer"),
        ({"datetime": [0, 0, 0, 5]}, "zone"),
        ({"duration": [2**62, 0, 0, 0]}, "too long"),
    ],
)
def test_a_bad_value_is_refused_at_its_line(sample_dump, value, cause):
    records = records_of(sample_dump)
    records[1]["values"]["17"] = value
    line, said = refusal(sealed(records))
    assert line == 3 and cause in said


@pytest.mark.parametrize(
    ("where", "changes", "cause"),
    [
        ({"type": "name"}, {"type": "rule"}, "newer graphdb"),
        ({"type": "name"}, {"colour": 1}, "newer graphdb"),
        ({"type": "node"}, {"nref": 0}, "not a valid record"),
        ({"type": "node"}, {"traits": {"role": {}}}, "trait 'role'"),
        ({"type": "node"}, {"traits": {"declared": 3}}, "trait 'declared'"),
        ({"type": "project"}, {"nref": 5}, "doesn't name it"),
        ({"type": "project"}, {"next_nref": 0}, "allocator"),
        ({"type": "pair_values"}, {"values": [[2, 0], [1, 0]]}, "must ascend"),
    ],
)
def test_a_bad_record_is_refused_at_its_line(sample_dump, where, changes, cause):
    records = records_of(sample_dump)
    at = index_of(records, **where)
    records[at] |= changes
    line, said = refusal(sealed(records))
    assert line == at + 2 and cause in said


@pytest.mark.parametrize(
    "type_", ["environment", "node", "name", "project", "constraint", "text_index"]
)
def test_a_repeated_record_is_refused_at_its_line(sample_dump, type_):
    records = records_of(sample_dump)
    at = index_of(records, type=type_)
    records.insert(at, records[at])
    assert refusal(sealed(records))[0] == at + 3


def test_missing_sections_are_refused(sample_dump):
    records = records_of(sample_dump)
    empty = records[index_of(records, namespace="project", name="empty")]["nref"]
    rest = records.copy()
    del rest[index_of(records, type="project", nref=empty)]
    assert "lacks the data of project 'empty'" in refusal(sealed(rest))[1]
    assert refusal(sealed(records[1:])) == (2, "the environment must come first")
    assert refusal(sealed([])) == (2, "the dump holds no environment")


@pytest.mark.parametrize(
    ("where", "changes"),
    [
        ({"type": "project"}, {"next_nref": 2}),
        ({"type": "project"}, {"next_pair_id": 2}),
        ({"type": "constraint"}, {"subject": 99999}),
    ],
)
def test_records_that_do_not_fit_together_are_refused(sample_dump, where, changes):
    records = records_of(sample_dump)
    records[index_of(records, **where)] |= changes
    line, cause = refusal(sealed(records))
    assert line == index_of(records, type="project") + 2
    assert cause.startswith("project 'depot', which starts here, is not sound")


def test_a_missing_file_and_a_directory_are_refused():
    with pytest.raises(graphdb.NotFoundError, match="no such file"):
        graphdb.restore("dump", "copy")
    with pytest.raises(graphdb.ValidationError, match="a backup needs no restoring"):
        graphdb.restore(".", "copy")
    assert os.listdir() == []
