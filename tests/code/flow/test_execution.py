"""Generated programs are run under a tracer, and all that they do must be in their graphs."""

import ast
import os
import random
from collections import Counter
from contextlib import suppress
from itertools import pairwise

from graphdb.code.flow import dependence
from graphdb.code.flow.graph import ENTRY, Graph
from graphdb.code.flow.graph import EXIT as LAST
from graphdb.code.python.parsing.outline import outline

PROGRAMS = int(os.environ.get("FLOW_PROGRAMS", 150))
EXIT = 0
KINDS = ("if", "while", "endless", "for", "try", "try", "star", "with", "match")


class Writer:
    """One statement to a line. `v(x)` notes a use, and each value knows the line that made it."""

    def __init__(self, seed):
        self.random, self.lines = random.Random(seed), ["def f(a, b, c):"]
        self.block(1, ("return", "raise"), least=3)

    def name(self):
        return self.random.choice("abc")

    def use(self):
        name = self.name()
        return f"v('{name}', {name})"

    def add(self, depth, text):
        self.lines.append(" " * depth + text.replace("@", str(len(self.lines) + 1)))

    def block(self, depth, jumps, least=1):
        for _ in range(self.random.randint(least, least + 1)):
            if depth < 5 and self.random.random() < 0.9 - 0.17 * depth:
                self.compound(depth, jumps, self.random.choice(KINDS))
            else:
                self.add(depth, self.simple(jumps))

    def simple(self, jumps):
        name, use = self.name(), self.use()
        if self.random.random() < 0.2:
            jump = self.random.choice(jumps)
            return {"return": f"return {use}", "raise": "raise error()"}.get(jump, jump)
        return self.random.choice(
            [
                f"{name} = V(@, {use})",
                f"{name} = V(@, {use})",
                f"{name}, {self.name()} = V(@), V(@, {use})",
                f"{name} += V(@, v('{name}', {name}))",
                f"{use} and ({name} := V(@))",
                f"({name} := V(@)), maybe()",
                f"assert {use}",
                f"del {name}",
                f"yield {use}",
                "pass",
            ]
        )

    def compound(self, depth, jumps, kind):
        def clause(text, jumps=jumps, chance=1.0, depth=depth):
            if is_there := self.random.random() < chance:
                self.add(depth, text)
                self.block(depth + 1, jumps)
            return is_there

        looping = (*jumps, "break", "continue")
        if kind == "if":
            clause(f"if {self.use()}:")
            clause(f"elif {self.use()}:", chance=0.3)
        elif kind == "while":
            clause(f"while {self.use()}:", looping)
        elif kind == "endless":
            self.add(depth, "while True:")
            self.add(depth + 1, "if maybe():")
            self.add(depth + 2, "break")
            self.block(depth + 1, looping)
        elif kind == "for":
            clause(f"for {self.name()} in some(@):", looping)
        elif kind == "with":
            more = ", Manager(@)" * (self.random.random() < 0.3)
            clause(f"with Manager(@) as {self.name()}{more}:")
        elif kind == "match":
            self.add(depth, f"match subject({self.use()}):")
            clause(f"case [{self.name()}] if maybe():", depth=depth + 1)
            clause("case 1:", chance=0.5, depth=depth + 1)
            clause("case _:", chance=0.5, depth=depth + 1)
        else:
            clause("try:")
            if kind == "star":
                handled = clause("except* KeyError:", ("raise",))
                clause("except* ValueError:", ("raise",), 0.6)
            else:
                handled = clause(f"except KeyError as {self.name()}:", chance=0.6)
                handled |= clause("except:", chance=0.3)
            if handled:
                clause("else:", chance=0.3)
            clause("finally:", chance=0.4 if handled else 1)
        if kind in ("if", "while", "for"):
            clause("else:", chance=0.4)


class Probes(ast.NodeTransformer):
    """Makes each statement call `at(line)` as it begins.

    `sys.settrace` also tells of the lines that Python tidies up on, which differ by version.
    """

    def visit(self, node):
        self.generic_visit(node)
        if isinstance(node, ast.match_case):
            probe = ast.match_case(ast.MatchAs(), self.probe(node.pattern), [ast.Pass()])
            return [probe, node]
        if isinstance(node, ast.While):
            node.test = ast.BoolOp(ast.Or(), [self.probe(node), node.test])
        elif isinstance(node, ast.ExceptHandler):
            caught = node.type or ast.Name("BaseException", ast.Load())
            node.type = ast.BoolOp(ast.Or(), [self.probe(node), caught])
        elif isinstance(node, ast.stmt) and not isinstance(node, ast.For | ast.FunctionDef):
            return [ast.Expr(self.probe(node)), node]
        return ast.fix_missing_locations(node) if isinstance(node, ast.Module) else node

    def probe(self, node):
        return ast.Call(ast.Name("at", ast.Load()), [ast.Constant(node.lineno)], [])


class Value:
    def __init__(self, line, *_):
        self.line = line

    def __add__(self, other):
        return other


class Run:
    """`steps` are the lines in the order that they ran, and `uses` the definition-use pairs."""

    def __init__(self, code, lines, seed):
        self.random, self.steps, self.uses = random.Random(seed), [1], set()
        self.lines = ["", *map(str.strip, lines)]
        run = self

        class Manager:
            def __init__(self, line):
                self.line = line

            def __enter__(self):
                run.maybe()
                return Value(self.line)

            def __exit__(self, *_):
                return run.maybe()

        names = {"V": Value, "Manager": Manager, "v": self.use, "maybe": self.maybe}
        names |= {"error": self.error, "some": self.some, "subject": self.subject, "at": self.at}
        exec(code, names)
        with suppress(Exception):
            list(names["f"](Value(1), Value(1), Value(1)) or ())
            self.steps.append(EXIT)

    def at(self, line):
        self.steps.append(line)

    def maybe(self):
        if self.random.random() < 0.1:
            raise self.error()
        return self.random.random() < 0.5

    def error(self):
        group = ExceptionGroup("", [KeyError(), ValueError()])
        return self.random.choice([KeyError(), KeyError(), ValueError(), group])

    def use(self, name, value):
        if isinstance(value, Value):
            self.uses.add((value.line, self.steps[-1], name))
        else:
            caught = [
                line
                for line, after in pairwise(self.steps)
                if self.lines[line] == f"except KeyError as {name}:" and after == line + 1
            ]
            self.uses.add((caught[-1], self.steps[-1], name))
        return self.maybe()

    def some(self, line):
        while self.at(line) or self.maybe():
            yield Value(line)

    def subject(self, _):
        return self.random.choice([[Value(self.steps[-1] + 1)], 1, 2])


def graph_of(source):
    facts = outline("m.py", "m", source.encode(), True).facts
    kinds = {each.key: each.values.get("statement_type") for each in facts.entities}
    lines = {e.key: EXIT if kinds[e.key] == "exit" else e.values["line"] for e in facts.entities}
    flow, data = set(), set()
    for link in facts.links:
        ends = lines[link.start], lines[link.end]
        if link.type == "CONTROL_FLOW":
            flow.add(ends)
        data.update((*ends, name) for name in link.values.get("variables", ()))
    return flow, data, {lines[key]: kind for key, kind in kinds.items() if kind}


def test_all_that_runs_is_in_the_graph():
    totals, kinds_run = Counter(), set()
    for seed in range(PROGRAMS):
        lines = Writer(seed).lines
        source = "\n".join(lines)
        flow, data, kinds = graph_of(source)
        code = compile(Probes().visit(ast.parse(source)), "generated", "exec")
        runs = [Run(code, lines, each) for each in range(30)]
        pairs = {pair for run in runs for pair in pairwise(run.steps)}
        uses = {use for run in runs for use in run.uses}
        listing = "\n".join(f"{at:3} {line}" for at, line in enumerate(lines, 1))
        assert not pairs - flow, f"seed {seed}\n{listing}"
        assert not uses - data, f"seed {seed}\n{listing}"
        totals.update(pairs=len(pairs), flow=len(flow), uses=len(uses), data=len(data))
        kinds_run.update(kinds[line] for _, line in pairs)
    # A graph that joined everything would pass too, and so would programs that did nothing.
    assert totals["pairs"] > 0.25 * totals["flow"]
    assert totals["uses"] > 0.1 * totals["data"]
    assert len(kinds_run) == 19


def test_control_dependence_is_as_it_is_defined():
    """With sets of post-dominators, in place of their tree."""
    for seed in range(PROGRAMS // 3):
        graph = Graph(ast.parse("\n".join(Writer(seed).lines)).body[0])
        edges = [
            (edge.source, node, edge.branch)
            for node, into in enumerate(graph.into)
            for edge in into
            if not edge.implicit or isinstance(graph.statements[node], ast.ExceptHandler)
        ]
        nodes = set(range(len(graph.into)))
        after = {node: [b for a, b, _ in edges if a == node] or [LAST] for node in nodes - {LAST}}
        after[ENTRY].append(LAST)
        dominators, before = dict.fromkeys(nodes, nodes) | {LAST: {LAST}}, None
        while dominators != before:
            before = dict(dominators)
            for node in sorted(after, reverse=True):
                dominators[node] = {node} | set.intersection(*map(dominators.get, after[node]))
        expected = {
            (a, node, branch) for a, b, branch in edges for node in dominators[b] - dominators[a]
        }
        assert set(dependence.control(graph)) == expected, seed
