"""Random queries that mostly pass the checks, since they keep track of scope and types."""

from graphdb.query.runtime.library import AGGREGATES, BUILT_IN
from graphdb.query.runtime.signatures import Type
from tests.soak import fuzz_cypher_values as values

_CONSTANTS = values.LITERALS | values.ENTITIES
_FUNCTIONS = list(BUILT_IN.functions.values())
_RETURNING = {kind: [each for each in _FUNCTIONS if kind in each.returns] for kind in Type}
_NUMBER = Type.INTEGER | Type.FLOAT
_HOLDER = Type.NODE | Type.RELATIONSHIP
_STORED = Type.ANY & ~(_HOLDER | Type.PATH | Type.MAP)
_LENGTHS = ["*", "*0..", "*..2", "*0", "*2", "*1..3", "*3..1", "*..9223372036854775807"]
_SETTINGS = {
    "label": [f"'{name}'" for name in values.CLASSES],
    "relationships": ["[]", "['ROAD', 'Parent']", *(f"'{name}'" for name in values.TYPES)],
    "direction": ["'in'", "'out'", "'both'"],
    "weight": ["'kg', defaultWeight: 0", "'y', defaultWeight: 1e308", "'y'", "'since'"],
    "damping": ["0", "1", "5e-324"],
    "tolerance": ["0", "1e308"],
    "maxIterations": ["1", "9223372036854775807"],
}


class Queries:
    def __init__(self, random):
        self.random = random
        self.scope = {}
        self.serial = 0

    def maybe(self, chance):
        return self.random.random() < chance

    def pick(self, *choices):
        return self.random.choice(choices)

    def some(self, make, least=1, most=2):
        return ", ".join(make() for _ in range(self.random.randint(least, most)))

    def name(self, names):
        return self.pick(*(values.ODD_NAMES if self.maybe(0.02) else names))

    def key(self):
        return self.name(values.KEYS)

    def bind(self, kind):
        self.serial += 1
        self.scope[f"v{self.serial}"] = kind
        return f"v{self.serial}"

    def bound(self, kinds):
        names = [name for name, kind in self.scope.items() if kind & kinds]
        return self.pick(*names) if names else None

    def inside(self, make):
        """Text whose variables go out of scope at its end."""
        outer = dict(self.scope)
        text = make()
        self.scope = outer
        return text

    # Statements

    def call(self):
        """One function or operator on awkward arguments, with little else that could fail first."""
        self.scope = {}
        start = self.pick("", "", "", self.inside(self.match)) if self.maybe(0.5) else self.match()
        return f"{start} RETURN {self.pick(self.function, self.compound, self.aggregate)(1)}"

    def query(self):
        self.scope = {}
        if self.maybe(0.05):
            branches = [self.inside(self.column) for _ in range(2)]
            return self.pick(" UNION ", " UNION ALL ").join(branches)
        return f"{self.clauses(self.maybe(0.4))} {self.ending()}"

    def clauses(self, writes):
        reading = [self.match] * 4 + [self.unwind, self.regroup, self.subquery, self.procedure]
        parts = [self.pick(*reading[:5])()]
        for _ in range(self.pick(0, 0, 1, 1, 2, 3)):
            write = writes and self.maybe(0.5)
            parts.append(f"{self.write()} WITH *" if write else self.pick(*reading)())
        return " ".join([*parts, self.write()] if writes else parts)

    def ending(self):
        return self.pick("FINISH", "RETURN *") if self.maybe(0.2) else f"RETURN {self.projection()}"

    def column(self):
        return f"{self.match()} RETURN {self.pick(self.compound, self.aggregate)(1)} AS c"

    # Clauses

    def match(self):
        return f"{self.pick('', '', '', 'OPTIONAL ')}MATCH {self.some(self.pattern)}{self.where()}"

    def where(self):
        return f" WHERE {self.test(self.pick(1, 1, 2))}" if self.maybe(0.4) else ""

    def unwind(self):
        return f"UNWIND {self.expression(Type.LIST, 1)} AS {self.bind(Type.ANY)}"

    def regroup(self):
        return f"WITH {self.projection()}{self.where()}"

    def projection(self):
        kept = [name for name in self.scope if self.maybe(0.4)]
        made = [self.expression(Type.ANY, 2) for _ in range(self.pick(0, 1, 1))]
        made += [self.aggregate(1) for _ in range(self.pick(0, 0, 1) if kept or made else 1)]
        self.scope = {name: self.scope[name] for name in kept}
        items = [*kept, *(f"{each} AS {self.bind(Type.ANY)}" for each in made)]
        text = self.pick("", "", "DISTINCT ") + ", ".join(items)
        if self.maybe(0.3):
            key = self.bound(Type.ANY) if self.maybe(0.7) else self.expression(Type.ANY, 1)
            text += f" ORDER BY {key}{self.pick('', ' DESC')}"
        for word in "SKIP", "LIMIT":
            if self.maybe(0.15):
                text += f" {word} {self.pick('1', '3', '$one', self.constant(Type.INTEGER))}"
        return text

    def subquery(self):
        inner = self.inside(lambda: f"{self.clauses(self.maybe(0.2))} RETURN {self.scalar()}")
        return f"{self.pick('', 'OPTIONAL ')}CALL (*) {{ {inner} AS {self.bind(Type.ANY)} }}"

    def procedure(self):
        called = self.pick(*BUILT_IN.procedures.values())
        arguments = ", ".join(
            self.settings() if each.type is Type.MAP else self.expression(each.type, 0)
            for each in called.inputs
        )
        columns = ", ".join(f"{each.name} AS {self.bind(each.type)}" for each in called.outputs)
        return f"CALL {called.name}({arguments}) YIELD {columns}"

    def settings(self):
        keys = self.random.sample(list(_SETTINGS)[: self.pick(4, 4, 7)], self.pick(0, 1, 2, 3))
        given = [self.scalar() if self.maybe(0.1) else self.pick(*_SETTINGS[key]) for key in keys]
        return "{" + ", ".join(map("{}: {}".format, keys, given)) + "}"

    def write(self):
        holder, node = self.bound(_HOLDER), self.bound(Type.NODE)
        match self.random.randrange(9) if holder and node else self.pick(0, 1):
            case 0:
                return f"CREATE {self.new_pattern()}"
            case 1:
                text = f"MERGE {self.new_pattern()}"
                action = f" ON {self.pick('CREATE', 'MATCH')} SET {self.bound(_HOLDER)}.x = "
                return text + (action + self.scalar() if self.maybe(0.4) else "")
            case 2 | 3:
                target = self.pick(f".{self.key()}", f"[{self.expression(Type.STRING, 0)}]")
                return self.pick(
                    f"SET {holder}{target} = {self.scalar()}",
                    f"SET {holder}.{self.key()} = {self.scalar()}",
                    f"REMOVE {holder}{target}",
                )
            case 4:
                source = self.expression(Type.MAP | _HOLDER, 1)
                return f"SET {holder} {self.pick('=', '+=')} {source}"
            case 5:
                return f"{self.pick('SET', 'REMOVE')} {node}:{self.name(values.CLASSES)}"
            case 6 | 7:
                doomed = self.some(lambda: self.expression(_HOLDER | Type.PATH, self.pick(0, 0, 1)))
                return f"{self.pick('', 'DETACH ', 'DETACH ')}DELETE {doomed}"
        items = self.expression(Type.LIST, 1)
        return self.inside(lambda: f"FOREACH ({self.bind(Type.ANY)} IN {items} | {self.write()})")

    # Patterns

    def labels(self, names):
        first, second = self.name(names), self.name(names)
        return ":" + self.pick(*[first] * 6, f"{first}|{second}", f"!{first}", f"%&!{second}")

    def properties(self, chance):
        return f" {{{self.key()}: {self.scalar()}}}" if self.maybe(chance) else ""

    def node(self, named):
        if self.maybe(0.3) and (known := self.bound(Type.NODE)):
            return f"({known})"
        rest = (self.labels(values.CLASSES) if self.maybe(0.25) else "") + self.properties(0.08)
        return f"({self.bind(Type.NODE) if named else ''}{rest})"

    def step(self, named, length):
        kind = self.labels(values.TYPES) if self.maybe(0.5) else ""
        rest = kind + length + self.properties(0.05)
        name = self.bind(Type.LIST if length else Type.RELATIONSHIP) if named else ""
        if self.maybe(0.04):
            name = self.bound(Type.LIST if length else Type.RELATIONSHIP) or ""
        return self.pick("-[{}]->", "<-[{}]-", "-[{}]-").format(name + rest)

    def pattern(self, named=True, least=0):
        text = self.node(named)
        if named and self.maybe(0.08):
            text += self.step(self.maybe(0.3), self.pick("", *_LENGTHS)) + self.node(named)
            return (
                f"{self.bind(Type.PATH)} = {self.pick('shortestPath', 'allShortestPaths')}({text})"
            )
        for _ in range(max(least, self.pick(0, 0, 1, 1, 2))):
            length = self.pick(*_LENGTHS) if self.maybe(0.2) else ""
            text += self.step(named and self.maybe(0.6), length) + self.node(named)
        return f"{self.bind(Type.PATH)} = {text}" if named and self.maybe(0.15) else text

    def new_pattern(self):
        def new():
            rest = self.pick("", f":{self.name(values.CLASSES)}") + self.properties(0.5)
            return f"({self.bind(Type.NODE)}{rest})"

        if self.maybe(0.3):
            return new()
        known = [self.maybe(0.7) and self.bound(Type.NODE) for _ in range(2)]
        rest = f":{self.name(values.TYPES)}{self.properties(0.4)}"
        start, end = (f"({name})" if name else new() for name in known)
        step = self.pick("-[{}]->", "<-[{}]-").format(self.bind(Type.RELATIONSHIP) + rest)
        return start + step + end

    # Expressions

    def scalar(self):
        return self.expression(_STORED, self.pick(0, 0, 1))

    def constant(self, kinds):
        return self.pick(*_CONSTANTS[self.pick(*kinds)])

    def expression(self, kinds, depth):
        if self.maybe(0.04):
            return self.pick("null", "null", f"${self.pick(*values.PARAMETERS)}")
        if self.maybe(0.06):
            # Of any type, which the checks can't see.
            return f"[{self.expression(Type.ANY, 0)}, 0, ''][$one - 1]"
        if depth and self.maybe(0.7):
            return self.compound(depth, self.pick(*kinds))
        if self.maybe(0.8 if kinds & _HOLDER else 0.3) and (known := self.bound(kinds)):
            return known
        if kinds & _STORED and self.maybe(0.4) and (holder := self.bound(_HOLDER)):
            return f"{holder}.{self.key()}"
        return self.fields() if Type.MAP in kinds and self.maybe(0.4) else self.constant(kinds)

    def fields(self):
        """A map that might describe a date, a time or a duration."""
        start = self.pick(0, 0, 6)
        usual = ["year", "month", "day", "hour", "minute", "second", "hour", "minute"][start:]
        keys = self.pick([], usual[: self.pick(1, 2, 3, 6)])
        keys += self.random.sample(self.pick(values.FIELDS, values.SPANS), self.pick(1, 1, 2))
        kinds = dict.fromkeys(["date", "time", "datetime"], Type.TEMPORAL)
        kinds |= {"timezone": Type.STRING} | dict.fromkeys(values.SPANS, _NUMBER)
        given = {key: self.expression(kinds.get(key, Type.INTEGER), 0) for key in keys}
        given |= {key: "1" for key in keys if key in usual and self.maybe(0.7)}
        return "{" + ", ".join(f"{key}: {value}" for key, value in given.items()) + "}"

    def arguments(self, called, depth):
        kinds = [*called.parameters, *called.parameters[-1:] * called.variadic]
        del kinds[len(kinds) - self.random.randint(0, called.optional) :]
        return ", ".join(self.expression(kind, depth - 1) for kind in kinds)

    def function(self, depth, kind=None):
        called = self.pick(*_RETURNING.get(kind) or _FUNCTIONS)
        return f"{called.name}({self.arguments(called, depth)})"

    def aggregate(self, depth):
        called = self.pick(*AGGREGATES.values())
        text = f"{called.name}({self.pick('', '', 'DISTINCT ')}{self.arguments(called, depth)})"
        return self.pick("count(*)", text, text, text, f"[{text}, count(*) + 1]")

    def compound(self, depth, kind=None):
        def part(kinds):
            return self.expression(kinds, depth - 1)

        def each(template, kinds):
            items = part(Type.LIST)
            return self.inside(lambda: template.format(self.bind(Type.ANY), items, part(kinds)))

        kind = kind or self.pick(*_STORED, Type.MAP)
        if self.maybe(0.3):
            return self.function(depth, kind)
        if self.maybe(0.15) or not kind & (_STORED | Type.MAP) or kind is Type.BYTES:
            return self.pick(
                lambda: f"CASE WHEN {part(Type.BOOLEAN)} THEN {part(kind)} ELSE {part(kind)} END",
                lambda: f"CASE {part(Type.ANY)} WHEN {part(Type.ANY)}, > 1 THEN {part(kind)} END",
                lambda: f"({part(Type.LIST)})[{part(Type.INTEGER)}]",
                lambda: f"({part(Type.MAP | _HOLDER)})[{part(Type.STRING)}]",
                lambda: each("reduce(t = [0], {} IN {} | t + t + [{}])", kind),
            )()
        if kind is Type.BOOLEAN:
            return f"({self.test(depth)})"
        if kind is Type.STRING:
            return f"({part(kind)} {self.pick('+', '||')} {part(self.pick(kind, _STORED))})"
        if kind is Type.TEMPORAL:
            sign = self.pick(*"+-+-*/")
            return f"({part(kind)} {sign} {part(kind if sign in '+-' else _NUMBER)})"
        if kind is Type.MAP:
            subject = self.bound(_HOLDER) if self.maybe(0.5) else None
            start = f"{subject} {{{self.pick('.*', '.x')}, " if subject else "{"
            return f"{start}{self.key()}: {part(Type.ANY)}}}"
        if kind is Type.LIST:
            return self.pick(
                lambda: f"[{self.some(lambda: part(Type.ANY), 1, 3)}]",
                lambda: f"({part(kind)} + {part(Type.ANY)})",
                lambda: f"({part(kind)})[{part(Type.INTEGER)}..{part(Type.INTEGER)}]",
                lambda: each("[{} IN {} | {}]", Type.ANY),
                lambda: self.inside(lambda: f"[{self.pattern(least=1)} | {part(Type.ANY)}]"),
                lambda: self.inside(lambda: f"COLLECT {{ {self.column()} }}"),
            )()
        return self.pick(
            *[lambda: f"({part(kind)} {self.pick(*'+-*/%^')} {part(_NUMBER)})"] * 4,
            lambda: f"(-({part(kind)}))",
            lambda: f"({part(Type.TEMPORAL)}).{self.pick(*values.FIELDS, *values.SPANS)}",
            lambda: self.inside(lambda: f"COUNT {{ {self.pattern()} }}"),
        )()

    def test(self, depth):
        def part(kinds):
            return self.expression(kinds, depth - 1)

        def subject():
            holder = self.bound(_HOLDER) if self.maybe(0.7) else None
            if holder is None:
                return part(Type.ANY)
            return f"id({holder})" if self.maybe(0.15) else f"{holder}.{self.key()}"

        def quantified():
            word, items = self.pick("all", "any", "none", "single"), part(Type.LIST)
            return f"{word}({self.bind(Type.ANY)} IN {items} WHERE {part(Type.BOOLEAN)})"

        signs = ["=", "=", "<>", "<", "<=", ">", ">="]
        words = ["STARTS WITH", "ENDS WITH", "CONTAINS", "=~"]
        states = ["NULL", "NOT NULL", "NFKC NORMALIZED", ":: LIST<FLOAT NOT NULL>"]
        return self.pick(
            *[lambda: f"{subject()} {self.pick(*signs)} {part(Type.ANY)}"] * 5,
            lambda: f"{part(_NUMBER)} < {subject()} <= {part(_NUMBER)}",
            lambda: f"{subject()} IN {part(Type.LIST)}",
            lambda: f"{subject()} {self.pick(*words)} {part(Type.STRING)}",
            lambda: f"{part(Type.STRING)} =~ {part(Type.STRING)}",
            lambda: f"{subject()} IS {self.pick(*states)}",
            lambda: f"{part(Type.BOOLEAN)} {self.pick('AND', 'OR', 'XOR')} {self.test(depth)}",
            lambda: f"NOT {self.test(depth)}",
            lambda: f"({part(_HOLDER)}){self.labels(values.CLASSES + values.TYPES)}",
            lambda: f"length({part(Type.PATH)}) {self.pick(*signs)} {part(_NUMBER)}",
            lambda: f"exists({self.pattern(named=False, least=1)})",
            lambda: self.inside(lambda: f"EXISTS {{ {self.match()} }}"),
            lambda: self.inside(quantified),
        )()
