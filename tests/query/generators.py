"""Random small graphs that have every awkward feature, and random queries on them."""

import datetime

import graphdb

LABELS = ["A", "B", "C", "D"]
# The last three hold one type each, like x, so their columns are sorted.
KEYS = ["x", "y", "near", "far", "own", "text", "real", "step"]
TEXTS = ["", "a", "ab", "abc", "b", "ba", "c", "\x00", "a\x01", "é", "z" * 60, "z" * 60 + "a"]
REALS = [0.0, 0.5, 1.0, 1.5, 2.5, -1.0, 3.25, 4.0]
INHERIT = [None, None, "parent", "connected", "none", None, None, "parent"]
TYPES = ["R", "R", "R", "S", "BACK", "PEER", "G", "R|S", "S|BACK", "Parent", "Child", "R|Child"]
NUMBERS = [0, 1, 1, 2, 3, -1]
MIXED = [
    *NUMBERS,
    *(1.0, 2.5, -0.0, True, False, "", "a", "ab", "b", "a" * 300, [1], [1.0, 2], 2**53 + 1),
    datetime.date(2020, 1, 2),
]
LITERALS = ["0", "1", "2", "1.0", "2.5", "'a'", "''", "true", "[1]", "null", "$n", "$s", "2^53"]
PARAMETERS = {"n": 1, "s": "a"}


def declare(env, random):
    env.create_class("A")
    env.create_class("B", "A")
    env.create_class("C")
    env.create_class("D", ["B", "C"])
    for key, inherit in zip(KEYS, INHERIT, strict=True):
        env.create_literal_attribute(key, inherit=inherit)
    env.create_relationship_type("G")
    env.create_relationship_attribute("S", "BACK", group="G")
    env.create_relationship_attribute("PEER", "PEER", group="G")
    for _ in range(random.randrange(4)):
        bind(env, random)


def bind(env, random):
    key = random.choice(KEYS[1:])
    env.set_value(random.choice(LABELS), key, random.choice([None, *[value_for(key, random)] * 4]))


def value_for(key, random):
    if random.random() < 0.08:
        return graphdb.UNKNOWN
    if key not in ("x", "y") and random.random() < 0.03:
        return random.choice([*MIXED, "z" * 300 + "b", "z" * 300 + "a"])
    by_key = {"x": NUMBERS, "text": TEXTS, "real": REALS, "step": range(-3, 9)}
    return random.choice(by_key.get(key, MIXED))


def change(db, nodes, random):
    """Make one random change. `nodes` lists the instances."""
    actions = {
        "node": 4,
        "link": 9,
        "value": 3,
        "classes": 1,
        "delete": 0.5,
        "unlink": 1,
        "move": 1,
    }
    (action,) = random.choices(list(actions), list(actions.values()))
    node = random.choice(nodes) if nodes else None
    classes = random.sample(LABELS, random.choice([0, 1, 1, 1, 2]))
    if action == "node" or node is None:
        values = {key: value_for(key, random) for key in KEYS if random.random() < 0.5}
        values["word"] = random.choice([None, *TEXTS[:7], " A ", "Ba"])
        parent = node if random.random() < 0.5 else None
        nodes.append(db.create_instance(None, classes, parent, values=values))
    elif action == "link":
        values = {
            "w": random.choice([None, *NUMBERS, 1.5, "a"]),
            "n": random.choice([None, *range(6)]),
        }
        label = random.choice(["R", "R", "R", "S", "BACK", "PEER"])
        db.add_relationship(node, label, random.choice(nodes), values=values)
    elif action == "value" and random.random() < 0.3:
        text = "MATCH (n)-[r]->() WHERE id(n) = $n SET r.w = $w"
        db.query(text, {"n": node, "w": random.choice([None, *NUMBERS])})
    elif action == "value":
        key = random.choice(KEYS)
        db.set_value(node, key, random.choice([None, value_for(key, random)]))
    elif action == "unlink":
        db.query(
            "MATCH (n)-[r]-() WHERE id(n) = $n WITH r ORDER BY r LIMIT 1 DELETE r", {"n": node}
        )
    elif action == "move":
        db.set_parent(node, random.choice([None, *(other for other in nodes if other < node)]))
    elif action == "classes":
        db.set_classes(node, classes)
    else:
        db.delete_node(node, detach=True)
        nodes.remove(node)


class Queries:
    def __init__(self, random):
        self.random = random

    def maybe(self, chance):
        return self.random.random() < chance

    def pick(self, *choices):
        return self.random.choice(choices)

    def query(self):
        """Text, and whether the order of its rows is defined."""
        self.nodes, self.links, self.paths, self.values, self.serial = [], [], [], [], 0
        if self.maybe(0.06):
            return self.first_in_a_range(), True
        text = self.match(3)
        for _ in range(self.pick(0, 0, 0, 1, 1, 2)):
            text += (
                " "
                + self.pick(self.optional, self.regroup, self.again, self.unwind, self.subquery)()
            )
        ending, ordered = self.ending()
        return f"{text} {ending}", ordered

    def first_in_a_range(self):
        key = self.pick(*KEYS)
        test = self.pick("> 0", ">= ''", "<= 2.5", "STARTS WITH 'z'", "STARTS WITH ''", "> [0]")
        step = self.pick("", "", "-->()")
        return (
            f"MATCH (n){step} WHERE n.{key} {test} RETURN n.{key} AS k, id(n) AS i "
            f"ORDER BY k, i DESC {self.pick('', 'SKIP 1')} LIMIT {self.pick(0, 1, 2, 3)}"
        )

    def name(self, kind):
        self.serial += 1
        kind.append(f"v{self.serial}")
        return kind[-1]

    def node(self, reuse):
        if self.nodes and self.maybe(reuse):
            return f"({self.pick(*self.nodes)})"
        label = f":{self.pick(*LABELS, 'B|C', 'A&!D')}" if self.maybe(0.3) else ""
        values = f" {{{self.pick(*KEYS)}: {self.pick(*LITERALS)}}}" if self.maybe(0.12) else ""
        return f"({self.name(self.nodes)}{label}{values})"

    def step(self, lengths):
        label = f":{self.pick(*TYPES)}" if self.maybe(0.8) else ""
        length = self.pick(*lengths)
        name = self.name(self.links) if not length and self.maybe(0.45) else ""
        values = f" {{w: {self.pick(0, 1)}}}" if self.maybe(0.08) else ""
        left, right = self.pick(("-", "->"), ("-", "->"), ("<-", "-"), ("-", "-"))
        return f"{left}[{name}{label}{length}{values}]{right}"

    def pattern(self, most):
        if self.maybe(0.06):
            start, step = self.node(0.5), self.step(["*", "*0..", "*..2"])
            return f"{self.name(self.paths)} = allShortestPaths({start}{step}{self.node(0.2)})"
        text, hops = self.node(0.8), self.random.randint(0, most)
        for _ in range(hops):
            lengths = [""] * 4 * hops + ["*1..2", "*0..2", "*2", "*..3"]
            text += self.step(lengths) + self.node(0.15)
        return f"{self.name(self.paths)} = {text}" if self.maybe(0.08) else text

    def match(self, most):
        patterns = [self.pattern(most), *([self.pattern(1)] if self.maybe(0.15) else [])]
        tests = [self.condition() for _ in range(self.pick(0, 0, 1, 1, 2))]
        return f"MATCH {', '.join(patterns)}" + (f" WHERE {' AND '.join(tests)}" if tests else "")

    def again(self):
        return self.match(1)

    def optional(self):
        return "OPTIONAL " + self.match(1)

    def unwind(self):
        return f"UNWIND [1, {self.scalar()}] AS {self.name(self.values)}"

    def subquery(self):
        start, step = self.pick(*self.nodes), self.step(["", "", "*1..2"]).replace("[v", "[inner")
        self.links = [link for link in self.links if f"inner{link[1:]}" not in step]
        node = self.name(self.nodes)
        inside = f"MATCH ({start}){step}({node}) RETURN {self.pick('', 'DISTINCT ')}{node}"
        return f"{self.pick('', 'OPTIONAL ')}CALL ({start}) {{ {inside} }}"

    def regroup(self):
        self.nodes = self.random.sample(self.nodes, min(len(self.nodes), self.pick(1, 2)))
        self.links, self.paths, self.values = [], [], []
        items = ", ".join(self.nodes)
        if self.maybe(0.5):
            return f"WITH {self.pick('', 'DISTINCT ')}{items}"
        name = self.name(self.values)
        return f"WITH {items}, count(*) AS {name}" + self.pick("", f" WHERE {name} > 1")

    def scalar(self):
        node = self.pick(*self.nodes)
        choices = [f"{node}.{self.pick(*KEYS)}"] * 5 + [
            f"id({node})",
            f"{node}.x {self.pick('+', '-', '*')} {self.pick('1', '0.5', f'id({node})')}",
            f"{self.pick('size', 'toUpper', 'trim')}({node}.word)",
            f"{node}.x {self.pick('/', '%')} {self.pick('2', '-2', '2.0')}",
            *self.values,
        ]
        choices += [f"COUNT {{ ({node})-[:{self.pick(*TYPES)}]->() }}"]
        choices += [f"COUNT {{ (:{self.pick(*LABELS)}) }}"]
        choices += [f"{link}.{key}" for link in self.links for key in "wnn"] + [
            f"length({p})" for p in self.paths
        ]
        return self.pick(*choices)

    def condition(self):
        node, other = self.pick(*self.nodes), self.pick(*self.nodes)
        sign = self.pick("=", "=", "<>", "<", ">=", ">")
        choices = [
            *[f"{self.scalar()} {sign} {self.pick(*LITERALS)}"] * 4,
            f"{self.pick(*LITERALS)} {sign} {self.scalar()}",
            f"{self.scalar()} {sign} {self.scalar()}",
            f"{self.scalar()} IN [1, 'a', 2.5, [1], null]",
            f"{node}.{self.pick(*KEYS)} STARTS WITH {self.pick('$s', repr('a' * 250), repr(''))}",
            f"{self.pick(f'{node}.word', f'toLower({node}.word)')} "
            f"{self.pick('CONTAINS', 'ENDS WITH', '=')} {self.pick('$s', repr('b'))}",
            f"{node}.text {self.pick('CONTAINS', 'ENDS WITH', 'STARTS WITH', '<', '>=')} $s",
            f"({node})-[:{self.pick(*TYPES)}]->(:{self.pick(*LABELS)})",
            f"{self.scalar()} IS {self.pick('', 'NOT ')}NULL",
            f"{node}:{self.pick(*LABELS)}",
            *(f"length({p}) {sign} {self.pick(1, 2, 1.5, '$n')}" for p in self.paths),
            f"{node} {self.pick('=', '<>')} {other}",
            f"({node})-[:R{self.pick('', '*1..2')}]-({self.pick(other, '')})",
            *(
                f"all(e{self.serial} IN relationships({p}) WHERE e{self.serial}.w > 0)"
                for p in self.paths
            ),
            *(f"none(e{self.serial} IN nodes({p}) WHERE e{self.serial}.x = 1)" for p in self.paths),
        ]
        if self.maybe(0.15):
            return f"({self.condition()} {self.pick('OR', 'OR', 'XOR')} {self.condition()})"
        return self.pick("", "", "", "", "NOT ") + self.pick(*choices)

    def aggregate(self):
        node, value = self.pick(*self.nodes), self.scalar()
        return self.pick(
            *["count(*)"] * 3,
            *[f"count(DISTINCT {self.pick(node, *self.links)})"] * 2,
            f"count({self.pick(node, *self.links)})",
            f"count({self.pick('', 'DISTINCT ')}{value})",
            f"{self.pick('sum', 'avg')}({self.pick('', 'DISTINCT ')}{node}.x)",
            f"{self.pick('min', 'max')}({value})",
            *(f"{self.pick('sum', 'avg')}({link}.n)" for link in self.links),
            f"size(collect({value})) + 1",
        )

    def ending(self):
        def item():
            return self.pick(self.scalar(), self.pick(*self.nodes, *self.links, *self.paths))

        aggregates = [self.aggregate() for _ in range(self.pick(0, 0, 1, 1, 1, 2))]
        items = [item() for _ in range(self.pick(0, 1, 1, 2, 3) if aggregates else self.pick(1, 2))]
        columns = [f"{each} AS c{n}" for n, each in enumerate(items + aggregates)]
        text = f"RETURN {self.pick('', '', 'DISTINCT ')}{', '.join(columns)}"
        if not self.maybe(0.3):
            return text, False
        keys = [f"c{n}{self.pick('', ' DESC')}" for n in reversed(range(len(columns)))]
        window = self.pick("", " LIMIT 3", " SKIP 1 LIMIT 2", " LIMIT 0")
        return f"{text} ORDER BY {', '.join(keys)}{window}", True
