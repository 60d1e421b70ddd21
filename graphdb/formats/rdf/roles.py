"""Telling the individuals from the subjects that are terms or only syntax.

This leaves two tables beside the triples:

    aside (node)                    the subjects that are no individuals
    reified (s, p, o, statement)    the statements about statements, which give relationships values
"""

from __future__ import annotations

from graphdb.formats.rdf.labels import is_name
from graphdb.formats.rdf.naming import Naming
from graphdb.formats.rdf.schema import AXIOMS, Schema, nodes
from graphdb.formats.rdf.tally import Tally
from graphdb.formats.rdf.triples import Triples
from graphdb.formats.rdf.vocabulary import (
    ANNOTATIONS,
    FIRST,
    GDB,
    INDIVIDUAL,
    OWL,
    RDF,
    RDFS,
    RECIPROCAL_VALUES,
    REST,
    SWRL,
    TYPE,
    is_blank,
    is_standard,
)

_REIFYING = [
    [RDF + "subject", RDF + "predicate", RDF + "object"],
    [OWL + "annotatedSource", OWL + "annotatedProperty", OWL + "annotatedTarget"],
]
REIFYING = frozenset(predicate for three in _REIFYING for predicate in three)
_EXPRESSIONS = ("onProperty", "unionOf", "intersectionOf", "complementOf", "oneOf", "inverseOf")
_SYNTAX = [FIRST, REST, *REIFYING, *(OWL + name for name in _EXPRESSIONS)]
_FACETS = OWL + "withRestrictions"
_DEFINING = {TYPE, *AXIOMS, *ANNOTATIONS, OWL + "unionOf", OWL + "intersectionOf"}
_OTHER_AXIOMS = {
    OWL + name
    for name in (
        *("AllDifferent", "AllDisjointClasses", "AllDisjointProperties"),
        "NegativePropertyAssertion",
    )
}


def set_aside(triples: Triples, schema: Schema, naming: Naming, tally: Tally) -> None:
    sql = triples.sql
    sql.execute("CREATE TABLE aside (node TEXT PRIMARY KEY) WITHOUT ROWID")
    insert = "INSERT OR IGNORE INTO aside "
    sql.execute(f"{insert} SELECT s FROM triples WHERE tag = 0 AND p IN {triples.numbers(_SYNTAX)}")
    reciprocals = triples.numbers([RECIPROCAL_VALUES])
    sql.execute(f"{insert} SELECT o FROM triples WHERE tag = 0 AND p IN {reciprocals}")

    aside = [*schema.ontologies, *schema.datatypes]
    for node in schema.ontologies:
        about = triples.describe(node)
        for address in nodes(about, OWL + "imports"):
            tally.add("left out imported ontologies, as nothing is fetched", address)
        others = (len(about[each]) for each in about if each not in (TYPE, OWL + "imports"))
        tally.add("left out statements about the ontology itself", count=sum(others))
    tally.add("left out definitions of datatypes", count=len(schema.datatypes))
    for _, head in triples.pairs(_FACETS):
        aside += [each for each in triples.members(head) or () if isinstance(each, str)]
    for type_ in triples.objects(TYPE):
        if type_ in _OTHER_AXIOMS or type_.startswith(SWRL):
            aside += (found := triples.subjects(TYPE, type_))
            tally.add("left out other axioms and rules", naming.short(type_), len(found))
        elif type_.startswith((OWL, RDFS)) and type_.endswith(("Class", "Property", "Restriction")):
            # Unnamed classes, and the standards' own terms, which editors declare again.
            found = triples.subjects(TYPE, type_)
            aside += [each for each in found if is_blank(each) or is_standard(each)]
    standard = [*triples.subjects(TYPE, RDF + "Property"), *triples.predicates, OWL + "Thing"]
    aside += [
        each
        for each in standard
        if is_standard(each) and INDIVIDUAL not in nodes(triples.describe(each), TYPE)
    ]
    aside += [subject for subject, _ in triples.pairs(*AXIOMS) if is_blank(subject)]

    terms = {
        iri: each.about for of in (schema.classes, schema.properties) for iri, each in of.items()
    }
    for iri, about in terms.items():
        if schema.is_individual(about) and iri not in schema.ontologies:
            tally.add("made individuals of classes or properties that are both", naming.short(iri))
            sql.execute("DELETE FROM aside WHERE node = ?", [iri])
            continue
        aside.append(iri)
        for predicate, objects in about.items():
            if predicate not in _DEFINING and not predicate.startswith(GDB):
                what = "left out statements about classes and properties"
                count = sum(not is_name(predicate, each) for each in objects)
                tally.add(what, naming.short(predicate), count)
    sql.executemany(f"{insert} VALUES (?)", ([node] for node in aside))
    _find_reified(triples)


def _find_reified(triples: Triples) -> None:
    triples.sql.execute("CREATE TABLE reified (s TEXT, p TEXT, o TEXT, statement TEXT)")
    for three in _REIFYING:
        triples.sql.execute(
            """INSERT INTO reified
            SELECT a.o, b.o, CASE c.tag WHEN 0 THEN c.o END, a.s FROM triples a
            CROSS JOIN triples b INDEXED BY by_subject ON b.s = a.s AND b.p = :p2
            CROSS JOIN triples c INDEXED BY by_subject ON c.s = a.s AND c.p = :p3
            WHERE a.tag = 0 AND a.p = :p1 ORDER BY a.rowid""",
            {f"p{n}": triples.predicates.get(each) for n, each in enumerate(three, 1)},
        )
    triples.sql.execute("CREATE INDEX by_ends ON reified (s, o, p)")
