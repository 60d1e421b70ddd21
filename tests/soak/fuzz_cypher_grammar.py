"""Sentences derived from the parser's own grammar, so that a new rule is fuzzed unasked."""

import functools
import math
from collections import defaultdict
from importlib import resources

import lark

from graphdb.query.runtime.library import AGGREGATES, BUILT_IN
from graphdb.query.runtime.signatures import Type
from tests.soak import fuzz_cypher_values as values

_VARIABLES = ["n", "n", "m", "r", "p", "i"]
_BINDING = "MATCH p = (n)-[r]->(m) UNWIND [1, 'a'] AS i"
_NAMES = [*values.CLASSES, *values.KEYS, *values.TYPES, *values.ODD_NAMES]
_TYPE_NAMES = ["STRING", "INTEGER", "FLOAT", "ANY", "DATE", "TIME", "DATETIME", "LIST", "VECTOR"]
_TOKENS = {
    "STRING": values.LITERALS[Type.STRING],
    "INTEGER": ["0", "1", "2", "5", "0x7fffffffffffffff", "9223372036854775808", "0o17"],
    "FLOAT": ["0.5", "1e308", "1e999", ".1e-400"],
    "PARAMETER": [f"${name}" for name in [*values.PARAMETERS, "node", "link", "path", "0"]],
    "FUNCTION": [*BUILT_IN.functions, *AGGREGATES],
    "_SIGN": ["-"],
    "_PATTERN_PAREN": ["("],
    "_COMPREHENSION_BRACKET": ["["],
    "_PATTERN_BRACKET": ["["],
    "_LABEL_BAR": ["|"],
}
# What a NAME most likely is, by the nearest of these that came before it.
_NAMES_AFTER = {
    **dict.fromkeys(["CLASS", "EXTENDS", "SUPERCLASS", "label_atom"], values.CLASSES),
    **dict.fromkeys(["ATTRIBUTE", "HAS", "DOT", "entry", "setting", "REMOVE"], values.KEYS),
    **dict.fromkeys(["RELATIONSHIP", "RECIPROCAL", "group"], values.TYPES),
    **dict.fromkeys(["variable", "node", "first_node", "detail", "key", "AS"], _VARIABLES),
    **dict.fromkeys(["type_name", "nullable_type"], _TYPE_NAMES),
    "PROJECT": ["default", "other"],
    "procedure": list(BUILT_IN.procedures),
}


@functools.cache
def _grammar():
    """Each rule's alternatives, each terminal's spellings, and each symbol's least depth."""
    text = (resources.files("graphdb.query.syntax") / "cypher.lark").read_text()
    loaded = lark.Lark(text, parser="earley", lexer="basic")
    tokens = {each.name: [each.pattern.value] for each in loaded.terminals} | _TOKENS
    rules = defaultdict(list)
    for rule in loaded.rules:
        rules[str(rule.origin.name)].append([symbol.name for symbol in rule.expansion])
    depths = dict.fromkeys([*tokens, "NAME"], 0)
    while unknown := rules.keys() - depths.keys():
        least = {name: min(_depth(each, depths) for each in rules[name]) for name in unknown}
        depths |= {name: depth for name, depth in least.items() if depth == min(least.values())}
    return rules, tokens, depths


def _depth(symbols, depths):
    return 1 + max((depths.get(symbol, math.inf) for symbol in symbols), default=0)


def derive(start, random, size):
    """A sentence that stops growing after about `size` choices that make it longer."""
    rules, tokens, depths = _grammar()
    words, pending, names = [], [start], _VARIABLES
    while pending:
        symbol = pending.pop()
        names = _NAMES_AFTER.get(symbol, names)
        if symbol == "NAME":
            words.append(random.choice(_NAMES if random.random() < 0.1 else names))
        elif symbol in tokens:
            words.append(random.choice(tokens[symbol]))
        else:
            choices = rules[symbol]
            # An expression passes a dozen rules, and would be huge if each had an even chance.
            chance = 0.08 if any(len(each) == 1 and each[0] in rules for each in choices) else 0.6
            free = size > 0 and (len(choices) > 3 or random.random() < chance)
            chosen = random.choice(choices)
            if not free and symbol != start:
                least = [each for each in choices if _depth(each, depths) == depths[symbol]]
                chosen = random.choice(least)
            size -= _depth(chosen, depths) > depths[symbol]
            pending += reversed(chosen)
    return " ".join(words)


def sentence(random):
    size = random.choice([3, 6, 12, 40])
    template, start = random.choice(
        [
            ("{}", "start"),
            *[("{}", "command")] * 3,
            ("{}", "constraint"),
            (f"{_BINDING} {{}} RETURN *", "clause"),
            (f"{_BINDING} {{}} RETURN count(*)", "reading"),
            (f"{_BINDING} RETURN {{}}", "atom"),
            (f"{_BINDING} WITH * WHERE {{}} RETURN n", "expression"),
        ]
    )
    return template.format(derive(start, random, size))
