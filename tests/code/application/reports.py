"""Writing test reports, and reading the scores that they give."""

from itertools import count

from graphdb.code import results

_BODIES = {
    "p": "",
    "f": '<failure message="no"/>',
    "r": '<flakyFailure message="once"/>',
    "s": "<skipped/>",
}
_MINUTES = count()


def write(folder, outcomes, minute=None, **hints):
    """`outcomes` has p, f, r (passed on a retry) or s by `classname::name`."""
    minute = next(_MINUTES) if minute is None else minute
    named = "".join(f'<property name="{name}" value="{hints[name]}"/>' for name in hints)
    cases = "".join(
        '<testcase classname="{}" name="{}">'.format(*test.split("::"))
        + f"<properties>{named}</properties>{_BODIES[outcome]}</testcase>\n"
        for test, outcome in outcomes.items()
    )
    path = folder / f"run{minute}.xml"
    moment = f"2025-01-01T{minute // 60:02}:{minute % 60:02}:00"
    path.write_text(f'<testsuite timestamp="{moment}">\n{cases}</testsuite>\n')
    return path


def load(repo, histories, **hints):
    """A report for each letter of the histories."""
    runs = zip(*histories.values(), strict=True)
    paths = [write(repo.root.parent, dict(zip(histories, r, strict=True)), **hints) for r in runs]
    return results(repo.db, *paths)


def scores(repo, cls="Function", value="risk_score"):
    query = f"MATCH (n:{cls}) WHERE n.test_count > 0 RETURN n.name, n.{value}"
    return dict(repo.db.query(query))


def transitions(repo):
    query = "MATCH (a:Screen)-[r:NAVIGATES_TO]->(b) RETURN a.name, b.name, r.failure_count"
    return {(start, end): failures for start, end, failures in repo.db.query(query)}


def exercised(repo):
    query = "MATCH (t:TestCase)-[r:EXERCISES]->(n) RETURN t.name, n.name, r.step_count"
    found = {}
    for test, name, steps in repo.db.query(query):
        found.setdefault(test, {})[name] = steps
    return found
