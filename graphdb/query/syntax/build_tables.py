"""Has Lark build the parser's tables from the grammar. `make tables` runs this module."""

from __future__ import annotations

from pathlib import Path

import msgspec
from lark import Lark
from lark.parsers.lalr_analysis import Shift

from graphdb.query.syntax.tables import FILE, Rule, Tables

GRAMMAR = Path(__file__).with_name("cypher.lark")


def build(*, strict: bool = False) -> Tables:
    """`strict` makes a conflict an error, and needs interegular."""
    lark = Lark(GRAMMAR.read_text("utf-8"), parser="lalr", lexer="basic", strict=strict)
    analysis = lark.parse_interactive("").parser_state.parse_conf
    spellings = {terminal.name: terminal.pattern.value for terminal in lark.terminals}
    numbers = {rule: number for number, rule in enumerate(lark.rules)}
    symbols = {rule.origin.name for rule in lark.rules}

    # Lark's order of states varies from run to run, so they are numbered as they are reached.
    order, states = [analysis.start_state], {analysis.start_state: 0}
    moves: list[dict[str, int]] = []
    gotos: list[dict[str, int]] = []
    for state in order:
        moves.append({})
        gotos.append({})
        for name, (move, target) in sorted(analysis.states[state].items()):
            if move is Shift and target not in states:
                states[target] = len(order)
                order.append(target)
            if name in symbols:
                gotos[-1][str(name)] = states[target]
            else:
                terminal = spellings.get(name) or name.lstrip("_$").lower()
                moves[-1][terminal] = states[target] if move is Shift else ~numbers[target]
    rules = [
        Rule(
            str(rule.origin.name),
            len(rule.expansion),
            tuple(i for i, part in enumerate(rule.expansion) if not getattr(part, "filter_out", 0)),
            str(rule.alias) if rule.alias else None,
        )
        for rule in lark.rules
    ]
    return Tables(moves, gotos, rules, 0, states[analysis.end_state])


if __name__ == "__main__":
    text = msgspec.json.encode(build(strict=True)).decode()
    GRAMMAR.with_name(FILE).write_text(text.replace("},{", "},\n{").replace("],[", "],\n[") + "\n")
