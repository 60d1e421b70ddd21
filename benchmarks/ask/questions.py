"""Questions with reference queries, both written by a model. No prompt was tuned on them."""

AIR_ROUTES = (
    ("How many airports are there?", "MATCH (a:airport) RETURN count(a)"),
    ("In which city is the airport with the code LHR?", "MATCH (a {code: 'LHR'}) RETURN a.city"),
    (
        "What are the codes of the airports with at least 7 runways?",
        "MATCH (a:airport) WHERE a.runways >= 7 RETURN a.code",
    ),
    (
        "What is the code of the airport with the highest elevation?",
        "MATCH (a:airport) RETURN a.code ORDER BY a.elev DESC LIMIT 1",
    ),
    (
        "How many routes leave the airport AUS?",
        "MATCH (:airport {code: 'AUS'})-[r:route]->() RETURN count(r)",
    ),
    (
        "What is the distance of the route from JFK to LAX?",
        "MATCH (:airport {code: 'JFK'})-[r:route]->(:airport {code: 'LAX'}) RETURN r.dist",
    ),
    (
        "To which airports can I fly directly from SAF? Give their codes.",
        "MATCH (:airport {code: 'SAF'})-[:route]->(b) RETURN b.code",
    ),
    (
        "Give the codes of the three airports with the most outgoing routes.",
        "MATCH (a:airport)-[r:route]->() WITH a, count(r) AS n ORDER BY n DESC LIMIT 3 "
        "RETURN a.code",
    ),
    (
        "What is the average number of runways of the airports in the region US-TX?",
        "MATCH (a:airport {region: 'US-TX'}) RETURN avg(a.runways)",
    ),
    (
        "What is the code of the continent that contains the airport SYD?",
        "MATCH (c:continent)-[:contains]->(:airport {code: 'SYD'}) RETURN c.code",
    ),
    (
        "How many airports have no outgoing route?",
        "MATCH (a:airport) WHERE NOT (a)-[:route]->() RETURN count(a)",
    ),
    (
        "How many routes are longer than 8000 miles?",
        "MATCH ()-[r:route]->() WHERE r.dist > 8000 RETURN count(r)",
    ),
)
SHOP = (
    ("How many endpoints are there?", "MATCH (e:Endpoint) RETURN count(e)"),
    (
        "What are the names of the fields of the table orders?",
        "MATCH (:Table {name: 'orders'})-[:HAS_FIELD]->(f) RETURN f.name",
    ),
    (
        "Which source file has the most lines? Give its path.",
        "MATCH (f:SourceFile) RETURN f.path ORDER BY f.line_count DESC LIMIT 1",
    ),
    (
        "What are the names of the screens on the ios platform?",
        "MATCH (s:Screen {platform: 'ios'}) RETURN s.name",
    ),
    (
        "Give the paths of the source files that read the table products.",
        "MATCH (f:SourceFile)-[:READS]->(:Table {name: 'products'}) RETURN f.path",
    ),
    (
        "What are the names of the methods of the class CheckoutViewModel?",
        "MATCH (:Class {name: 'CheckoutViewModel'})-[:HAS_METHOD]->(m) RETURN m.name",
    ),
    (
        "How many source files are there in each language?",
        "MATCH (f:SourceFile) RETURN f.language, count(f)",
    ),
    (
        "What are the names of the screens that CartActivity navigates to?",
        "MATCH (:Screen {name: 'CartActivity'})-[:NAVIGATES_TO]->(s) RETURN s.name",
    ),
)
