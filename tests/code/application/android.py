"""Small Android clients, and what their graphs say."""

NAMESPACES = (
    'xmlns:android="http://schemas.android.com/apk/res/android" '
    'xmlns:app="http://schemas.android.com/apk/res-auto"'
)


def xml(root, inner="", attributes=""):
    return f"<{root} {NAMESPACES} {attributes}>\n{inner}\n</{root}>"


def screens(repo):
    return dict(repo.db.query("MATCH (s:Screen) WHERE s.stale IS NULL RETURN s.name, s.type"))


def ways(repo):
    query = "MATCH (a)-[r:NAVIGATES_TO]->(b) RETURN a.name, b.name, r.via"
    return {f"{start} > {end}": via for start, end, via in repo.db.query(query)}


def state(repo, screen):
    query = "MATCH (:Screen {name: $name})-[:HAS_FIELD]->(f) RETURN f.name, f.data_type"
    return dict(repo.db.query(query, {"name": screen}))


def components(repo, screen):
    """By their place under the screen: a label, a spoken label, what they do and their handlers."""
    rows = repo.db.query(
        "MATCH (c:Component)-[:Parent*]->(s:Screen {name: $name}) "
        "OPTIONAL MATCH (h)-[r:HANDLES]->(c) "
        "RETURN s.qualified_name, c.qualified_name, c.label, c.accessibility_label, "
        "c.interactive, c.scrollable, collect(r.events[0] + ':' + h.name)",
        {"name": screen},
    )
    return {
        name.removeprefix(f"{whole}/"): " ".join(
            filter(
                None,
                [label, spoken and f"({spoken})", taps and "taps", scrolls and "scrolls", *events],
            )
        )
        for whole, name, label, spoken, taps, scrolls, events in rows
    }
