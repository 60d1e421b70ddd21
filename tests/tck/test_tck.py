"""The openCypher Technology Compatibility Kit, read from the folder that OPENCYPHER_TCK names.

Each scenario checks its rows, its side effects, and the kind, phase and detail of its error.
"""

import os
import re
from collections import Counter
from pathlib import Path

import pytest
from gherkin import Compiler, Parser

import graphdb
from tests.tck.notation import comparable, parse

FOLDER = os.environ.get("OPENCYPHER_TCK")


def scenarios():
    if not FOLDER:
        yield pytest.param(None, marks=pytest.mark.skip(reason="OPENCYPHER_TCK is not set"))
        return
    for path in sorted(Path(FOLDER).rglob("*.feature")):
        document = Parser().parse(path.read_text(encoding="utf-8"))
        seen = Counter()
        for scenario in Compiler().compile({**document, "uri": path.name}):
            number = scenario["name"].split()[0].strip("[]")
            seen[number] += 1
            yield pytest.param(scenario["steps"], id=f"{path.stem}-{number}-{seen[number]}")


def cells(step):
    rows = step["argument"]["dataTable"]["rows"]
    return [[cell["value"] for cell in row["cells"]] for row in rows]


def contents(db):
    """What side effects are counted in."""
    nodes = [row[0] for row in db.query("MATCH (n) RETURN n")]
    relationships = [row[0] for row in db.query("MATCH ()-[r]->() RETURN r")]
    holders = [("node", node.nref, node) for node in nodes]
    holders += [("relationship", row.id, row) for row in relationships]
    return {
        "nodes": {node.nref for node in nodes},
        "relationships": {row.id for row in relationships},
        "labels": {label for node in nodes for label in node.labels},
        "properties": {
            (kind, number, key, comparable(value))
            for kind, number, holder in holders
            for key, value in holder.properties.items()
        },
    }


class Scenario:
    def __init__(self, env):
        self.env, self.db = env, env.project()
        self.parameters = {}
        self.result = self.error = self.effects = None

    def step(self, step):
        text = step["text"]
        query = step.get("argument", {}).get("docString", {}).get("content")
        if text in ("an empty graph", "any graph"):
            assert not contents(self.db)["nodes"]
        elif found := re.fullmatch(r"the (\S+) graph", text):
            script = Path(FOLDER, "graphs", found[1], f"{found[1]}.cypher")
            self.db.query(script.read_text(encoding="utf-8"))
        elif text == "having executed:":
            self.db.query(query)
        elif text.startswith(("parameters are", "parameter values are")):
            self.parameters = {name: parse(value) for name, value in cells(step)}
        elif text.startswith("executing"):
            self.execute(query or text.partition(":")[2])
        elif text == "the result should be empty":
            assert self.rows() == []
        elif text.startswith("the result should be"):
            self.expect_rows(cells(step), "in order" in text, "ignoring element order" in text)
        elif text.startswith("no side effects"):
            assert self.effects == {}
        elif text == "the side effects should be:":
            assert self.effects == {name: int(n) for name, n in cells(step) if int(n)}
        elif found := re.fullmatch(r"an? (\w+) should be raised at ([a-z ]+): (\S+)", text):
            self.expect_error(*found.groups())
        elif found := re.fullmatch(r"there exists a procedure (.+?)\((.*)\) :: \((.*)\) ?:", text):
            self.add_procedure(*found.groups(), step)
        else:
            raise NotImplementedError(text)

    def add_procedure(self, name, inputs, outputs, step):
        """A table gives the rows of outputs for each row of inputs."""
        inputs, outputs = (
            dict(re.findall(r"(\w+) :: ([^,]+)", text)) for text in (inputs, outputs)
        )
        table = [tuple(map(parse, row)) for row in cells(step)[1:]] if outputs else []

        def procedure(*given):
            return [row[len(inputs) :] for row in table if row[: len(inputs)] == given]

        self.env.register_procedure(name, procedure, outputs, inputs=inputs)

    def execute(self, query):
        before, self.error = contents(self.db), None
        try:
            self.result = self.db.query(query, self.parameters)
        except graphdb.QueryError as error:
            self.error = error
        after = contents(self.db)
        changes = {f"+{what}": len(after[what] - before[what]) for what in before}
        changes |= {f"-{what}": len(before[what] - after[what]) for what in before}
        self.effects = {name: count for name, count in changes.items() if count}

    def rows(self):
        if self.error:
            raise self.error
        return list(self.result)

    def expect_rows(self, table, ordered, lists_as_bags):
        columns, *expected = table
        rows = self.rows()
        assert sorted(self.result.columns) == sorted(columns)
        actual = [tuple(row[column] for column in columns) for row in rows]
        expected = [tuple(map(parse, row)) for row in expected]
        gather = list if ordered else Counter
        actual, expected = (
            gather(comparable(row, lists_as_bags=lists_as_bags) for row in rows)
            for rows in (actual, expected)
        )
        assert actual == expected

    def expect_error(self, kind, phase, detail):
        assert self.error is not None, f"expected a {kind}"
        assert self.error.kind == kind, self.error
        assert phase in ("any time", self.error.phase), self.error
        assert detail in ("*", self.error.detail), self.error
        assert self.effects == {}


@pytest.mark.parametrize("steps", list(scenarios()))
def test_scenario(steps, env):
    scenario = Scenario(env)
    for step in steps:
        scenario.step(step)
