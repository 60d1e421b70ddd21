"""Each syntax gives the same graph, a fault has its line, and nothing is fetched."""

import gzip
import logging

import pytest
import rdflib

from graphdb import ValidationError
from graphdb.formats.rdf import document

SAMPLE = '''\
@prefix ex: <http://example.org/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
ex:a a ex:Café ; # a comment .
  ex:text """one .
two .
""" ;
  ex:flag "yes"^^xsd:boolean ; ex:at "2020-01-02T03:04:05.123456789Z"^^xsd:dateTime ;
  ex:part [ ex:sizes ( 1
  2 ) ] .
'''
QUERY = "MATCH (a:Café)-[:part]->(b) RETURN a.text, a.flag, toString(a.at), b.sizes"
EXPECTED = [("one .\ntwo .\n", "yes", "2020-01-02T03:04:05.123456789Z", [1, 2])]
XML = """<?xml version="1.0"?>
<!DOCTYPE rdf:RDF %s>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://example.org/">
<Dog rdf:about="http://example.org/rex"><v>&v;</v></Dog>
</rdf:RDF>"""


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("name", "syntax"),
    [
        ("a.nt", "nt"),
        ("a.nq", "nt"),
        ("a.n3", "n3"),
        ("a.trig", "trig"),
        ("a.rdf", "xml"),
        ("a.owl", "xml"),
        ("a.owl", "turtle"),
        ("a.owl", "nt"),
        ("a.jsonld", "json-ld"),
    ],
)
def test_every_syntax(read, rows, monkeypatch, name, syntax):
    with monkeypatch.context() as patch:
        patch.setattr(rdflib, "NORMALIZE_LITERALS", False)
        graph = rdflib.Graph().parse(data=SAMPLE.replace("boolean", "unknown"), format="turtle")
        text = graph.serialize(format=syntax).replace("unknown", "boolean")
    read(name, text)
    assert not any(read(name, text).stats.values())
    assert rows(QUERY) == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        SAMPLE.encode("utf-8-sig"),
        SAMPLE.encode("utf-16"),
        SAMPLE.replace("\n", "\r\n").encode(),
        SAMPLE.strip().encode(),
        gzip.compress(SAMPLE.encode()),
    ],
    ids=["bom", "utf-16", "crlf", "no last newline", "gzip"],
)
@pytest.mark.parametrize("chunk", [5, document.CHUNK])
def test_however_the_text_is_saved_and_cut(read, rows, monkeypatch, content, chunk):
    monkeypatch.setattr(document, "CHUNK", chunk)
    read("a.ttl", content)
    assert rows(QUERY) == EXPECTED


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.ttl", SAMPLE + "ex:b ex:p\n  no:c .\n" + SAMPLE, 'line 10: Prefix "no:" not bound'),
        ("a.ttl", SAMPLE + "ex:b ex:p 1\nex:c ex:p 2 .", "line 10: expected '.'"),
        ("a.ttl", SAMPLE + 'ex:b ex:p "open .\n', "line 9: newline found in string"),
        ("a.ttl", SAMPLE + 'ex:b ex:p """open .\n\n', "line 9: .*unterminated"),
        ("a.ttl", SAMPLE + "ex:b ex:p <x .\nex:b ex:p <y> .", "line 9: the IRI .* lacks its '>'"),
        ("a.ttl", SAMPLE + "ex:b ex:p", "line 9: "),
        ("a.ttl", SAMPLE + '"b" ex:p 1 .', "line 9: a literal can be neither"),
        ("a.ttl", SAMPLE + r'ex:b ex:p "\uD800" .', "line 9: .*surrogate"),
        ("a.ttl", SAMPLE + "ex:b ex:p " + "(" * 2000, "line 9: .*nested too deeply"),
        ("a.ttl", SAMPLE.encode("cp1252"), "line 2: this is not UTF-8"),
        ("a.nt", "<a:a> <a:p> <a:b> .\n\n<a:a> <a:p> 1 .", "line 3: expected a subject"),
        ("a.rdf", XML % "[]", "line 4: undefined entity"),
        ("a.rdf", "<?xml version='1.0'?>\n<html/>", "line 2: this is not RDF/XML"),
        ("a.owl", "Prefix(:=<a:>)\nOntology()", "line 1: this is OWL's functional"),
        ("a.jsonld", '{\n"a": }', "line 2: Expecting value"),
    ],
    ids=range(15),
)
def test_a_fault_has_its_line(read, monkeypatch, name, text, message):
    monkeypatch.setattr(document, "CHUNK", 64)
    with pytest.raises(ValidationError, match=f"^{name}, {message}"):
        read(name, text)


def test_entities_may_abbreviate(read, rows):
    read("a.rdf", XML % '[<!ENTITY base "http://example.org/"><!ENTITY v "&base;x">]')
    assert rows("MATCH (n:Dog) RETURN n.v") == [("http://example.org/x",)]


@pytest.mark.parametrize(
    ("doctype", "message"),
    [
        ('[<!ENTITY v SYSTEM "local.txt">]', "external or parameter entity"),
        ('[<!ENTITY % v "x">]', "external or parameter entity"),
        ('SYSTEM "local.txt"', "external DTD"),
        (f'[<!ENTITY a "{"x" * 100}"><!ENTITY v "{"&a;" * 10}">]', "expands to over 500"),
        ('[<!ENTITY v "&a;&a;"><!ENTITY a "x">]', "uses another before"),
    ],
)
def test_other_entities_are_refused(read, tmp_path, doctype, message):
    (tmp_path / "local.txt").write_text("private")
    with pytest.raises(ValidationError, match=f"a.rdf, line 2: .*{message}"):
        read("a.rdf", XML % doctype)


@pytest.mark.parametrize(
    "context",
    [
        '"%s"',
        '[{}, ["%s"]]',
        '{"@import": "%s"}',
        '{"p": {"@id": "http://example.org/p", "@context": "%s"}}',
    ],
)
def test_no_context_is_fetched(read, tmp_path, context):
    (local := tmp_path / "context.json").write_text('{"@context": {"@vocab": "a:"}}')
    with pytest.raises(ValidationError, match=r"a.jsonld, line 2: .*nothing is fetched"):
        read("a.jsonld", f'{{"p": {{"q": 1}},\n"@context": {context % local.as_uri()}}}')


def test_what_other_syntaxes_add_is_noted(read):
    graphs = "merged the named graphs of files: 1 (%s)"
    assert read("a.trig", "<a:g> { <a:a> <a:p> 1 }").notes == [graphs % "a.trig"]
    assert read("a.nq", '<a:a> <a:q> "1" <a:g> .').notes == [graphs % "a.nq"]
    assert read("a.n3", "{ ?x <a:p> 1 } => { ?x <a:p> 2 } . <a:b> <a:p> 1 .").notes == [
        "left out statements of N3 rules: 3"
    ]
    assert read("a.jsonld", '{"@id": "a:a", "age": 3}').notes == [
        "left out keys that the context doesn't define: 1 (age)",
        "found no statements in files: 1 (a.jsonld)",
    ]


def test_relative_iris_keep_no_path(db, tmp_path, rows):
    (tmp_path / "my pets.ttl").write_text("<#rex> a <Dog> .")
    db.import_graph(tmp_path / "my pets.ttl")
    assert rows("MATCH (n:Dog) RETURN n.iri") == [("file:///my%20pets.ttl#rex",)]


def test_rdflib_is_not_heard(read, caplog):
    xsd = "http://www.w3.org/2001/XMLSchema#"
    with caplog.at_level(logging.INFO, "rdflib"):
        read("a.nt", f'<a:a> <a:p> "x"^^<{xsd}integer> .\n<a:{{a}}> <a:p> "x"^^<{xsd}boolean> .')
    assert not caplog.records
    assert rdflib.NORMALIZE_LITERALS


def test_progress_rises_to_the_size(read, monkeypatch):
    monkeypatch.setattr(document, "CHUNK", 64)
    seen, text = [], SAMPLE * 30
    read("a.ttl", text, progress=lambda *counts: seen.append(counts))
    assert seen == sorted(seen) and len(set(seen)) > 10
    assert seen[-1] == (len(text.encode()),) * 2
