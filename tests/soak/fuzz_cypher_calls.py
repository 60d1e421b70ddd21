"""One function or operator on many arguments.

They are passed as parameters, so one plan serves for all, and a call takes a fiftieth of the time
of a new statement.
"""

import graphdb
from graphdb.query.runtime.library import AGGREGATES, BUILT_IN
from graphdb.query.runtime.signatures import Type
from tests.soak import fuzz_cypher_values as values
from tests.soak.fuzz_mutation import mutated

_NUMBER = Type.INTEGER | Type.FLOAT
_OPERATORS = [
    *((f"$0 {sign} $1", [Type.ANY] * 2) for sign in ["+", "||", "=", "<", ">=", "IN"]),
    *((f"$0 {sign} $1", [_NUMBER] * 2) for sign in "+-*/%^"),
    *((f"$0 {sign} $1", [Type.TEMPORAL] * 2) for sign in "+-<"),
    *((f"$0 {sign} $1", [Type.TEMPORAL, _NUMBER]) for sign in "*/"),
    *[("$0 =~ $1", [Type.STRING] * 2)] * 8,
    *[("$0[$1]", [Type.TEMPORAL, Type.STRING])] * 4,
    ("$0[$1]", [Type.ANY] * 2),
    ("$0[$1..$2]", [Type.LIST, Type.INTEGER, Type.INTEGER]),
    ("-$0", [Type.ANY]),
]
_READ_BACK = ["2020-02-29T23:59:59.5+01:00[Europe/Oslo]", "2020-W53-7", "2020-366", "2020-Q4-92"]
_READ_BACK += ["20200229T235959,5-0130", "T12:30:15Z", "P1Y2M3W4DT5H6M7.5S", "P2012-02-02T14:37:21"]
_READ_BACK += ["-1.5e10", "LIST<ZONED TIME NOT NULL>", "America/Argentina/Salta", "+01:30:15"]
_PATTERN_PARTS = r"""
    a b . ^ $ | ( ) ( ) [ ] [^ && - * + ? *+ *? {2} {0,3} {2,1} {,} { (?: (?i) (?x) (?-i: (?<n> (?=
    (?<= (?<! (?> (?# (?| (?R) (?1) (?(1) (?P=n) (*SKIP) (*F) # \1 \k<n> \g<0> \Q \E \b \G \K \R \X
    \Z \h \V \w \pL \p{Alpha} \P{IsLu} \p{ \N{DASH} \x{110000} \x41 \u00e9 \0777 \cA \L<a> [:alpha:]
    ß İ \ """


class Calls:
    def __init__(self, db, parameters, random):
        self.random = random
        self.constants = {
            kind: list(db.query(f"RETURN [{', '.join(texts)}]", parameters).scalar())
            for kind, texts in _readable().items()
        }
        self.odd = list(parameters.values())

    def statement(self):
        """Its text, and the types of its parameters."""
        random = self.random
        if random.random() < 0.25:
            text, kinds = random.choice(_OPERATORS)
            return f"RETURN {text}", kinds
        functions = [*BUILT_IN.functions.values(), *AGGREGATES.values()]
        # Those that take the most kinds of argument have the most ways to go wrong.
        weights = [
            1 + 8 * (Type.TEMPORAL in each.returns and len(each.parameters)) for each in functions
        ]
        (called,) = random.choices(functions, weights)
        kinds = called.parameters[: len(called.parameters) - random.randint(0, called.optional)]
        arguments = [f"${n}" for n in range(len(kinds))]
        if called.name.lower() in AGGREGATES:
            text = f"{called.name}({', '.join(['x', *arguments[1:]])})"
            return f"UNWIND [$0, ${len(kinds)}, $0] AS x RETURN {text}", [*kinds, kinds[0]]
        return f"RETURN {called.name}({', '.join(arguments)})", kinds

    def arguments(self, kinds):
        return {str(n): self.value(kind) for n, kind in enumerate(kinds)}

    def value(self, kinds):
        random = self.random
        if random.random() < 0.03:
            return random.choice(self.odd)
        kind = random.choice(list(Type.ANY if random.random() < 0.05 else kinds))
        if kind is Type.STRING and random.random() < 0.7:
            return self.text()
        if kind is Type.MAP and random.random() < 0.9:
            return self.fields()
        if kind is Type.LIST and random.random() < 0.5:
            return [self.value(random.choice([_NUMBER, Type.ANY])) for _ in range(2)]
        return random.choice(self.constants[kind])

    def text(self):
        random = self.random
        match random.randrange(4):
            case 0:
                return random.choice([*values.UNITS, *values.FIELDS, *values.SPANS])
            case 1:
                return "".join(random.choices(_PATTERN_PARTS.split(), k=random.randint(1, 6)))
        return "".join(mutated(random.choice(_READ_BACK), "0011259999-+:.,TZWPS/[]e ٣", random))

    def fields(self):
        """What might describe a date, a time or a duration."""
        random = self.random
        usual = ["year", "month", "day", "hour", "minute", "second"]
        keys = random.choice([[], [], usual[:1], usual[:3], usual[3:4], usual[3:], usual])
        fields = dict.fromkeys(keys, 1)
        for key in random.sample(
            random.choice([values.FIELDS, values.SPANS]), random.randint(1, 3)
        ):
            if key == "timezone":
                fields[key] = random.choice([*values.ZONES, self.text()])
            elif key in ("date", "time", "datetime"):
                fields[key] = self.value(Type.TEMPORAL)
            else:
                fields[key] = self.value(_NUMBER if key in values.SPANS else Type.INTEGER)
        return fields


def _readable():
    """The constants that the parser takes."""
    return {
        kind: list(filter(_parses, texts))
        for kind, texts in (values.LITERALS | values.ENTITIES).items()
    }


def _parses(text):
    try:
        graphdb.parse_query(f"RETURN {text}")
    except graphdb.QueryError:
        return False
    return True
