"""Puts a syntax error into a user's words."""

from __future__ import annotations

from graphdb.errors import QueryError, did_you_mean
from graphdb.query.syntax.lexer import OPENING, Token, syntax_error
from graphdb.query.syntax.tables import Tables

_UNSUPPORTED = {"USE": "USE"}
_UNSUPPORTED_INDEXES = frozenset(["LOOKUP", "VECTOR"])
_STATEMENTS = frozenset(["EXPLAIN", "PROFILE", "ALTER", "DROP", "SHOW", "DESCRIBE", "CYPHER"])
_DECLARATIONS = frozenset(
    {"ABSTRACT", "CLASS", "ATTRIBUTE", "NAME", "RELATIONSHIP", "STRICT", "PROJECT", "CONSTRAINT"}
    | {"INDEX", "RANGE", "TEXT", "POINT", "BTREE", "FULLTEXT", "RULE", "TEMPLATE"}
)
_CLAUSES = frozenset(
    {"MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "CREATE", "MERGE", "SET", "REMOVE"}
    | {"DELETE", "DETACH", "NODETACH", "CALL", "FOREACH"}
)
_OTHER_CLAUSES = frozenset(["UNION", "FINISH", "LOAD"])
_OPERATORS = frozenset(
    {"+", "-", "*", "/", "%", "^", "=", "<>", "<", "<=", ">", ">=", "=~", ".", "[", "{", ":"}
    | {"AND", "OR", "XOR", "IN", "IS", "CONTAINS", "STARTS", "ENDS", "&", "||", "label_bar"}
)
_OPERANDS = frozenset(
    {"name", "string", "integer", "float", "parameter", "function", "sign", "(", "[", "{", "+", "-"}
    | {"pattern_paren", "pattern_bracket", "comprehension_bracket", "TRUE", "FALSE", "NULL", "NOT"}
    | {"CASE", "ALL", "ANY", "NONE", "SINGLE", "REDUCE", "EXISTS", "COUNT", "COLLECT"}
    | {"SHORTESTPATH", "ALLSHORTESTPATHS"}
)

# Terminals that are named as one: the phrase, those that show it applies, and all that it covers.
_GROUPS: tuple[tuple[str, set[str], frozenset[str]], ...] = (
    ("an expression", {"TRUE"}, _OPERANDS),
    ("an operator", {"AND", "*"}, _OPERATORS),
    ("a label or type", {"!"}, frozenset(["name", "!", "%", "(", ":"])),
    ("a pattern", {"SHORTESTPATH"}, frozenset(["(", "name", "SHORTESTPATH", "ALLSHORTESTPATHS"])),
    ("a relationship", {"<", "-"}, frozenset(["<", "-"])),
    ("a clause (MATCH, RETURN, ...)", {"UNWIND"}, _CLAUSES | _STATEMENTS | _OTHER_CLAUSES),
    ("what to declare (CLASS, CONSTRAINT, ...)", {"BTREE"}, _DECLARATIONS),
)
_PHRASES = {
    "name": "a name",
    "integer": "an integer",
    "float": "a float",
    "string": "a string",
    "parameter": "a parameter",
    "end": "the end of the query",
    "ORDER": "ORDER BY",
    "label_bar": "'|'",
}
_SYNONYMS = frozenset(["ASCENDING", "DESCENDING", "OFFSET", ";", "TYPED"])
_TRIMMING = frozenset(["BOTH", "LEADING", "TRAILING", "FROM"])

# Read as a name just before an error, one of these more likely has something missing before it.
_RARELY_NAMES = _CLAUSES | {"WHERE", "SKIP", "LIMIT", "UNION", "AND", "OR", "AS", "THEN", "ELSE"}


def diagnose(text: str, tokens: list[Token], taken: list[str], tables: Tables) -> QueryError:
    """The error for the first token that did not fit, after those `taken` as terminals."""
    index = len(taken)
    if taken[-2:] == ["CREATE", "name"] and tokens[index - 1].word in _UNSUPPORTED_INDEXES:
        return _unsupported(text, tokens[index - 2], f"CREATE {tokens[index - 1].word} INDEX")
    if taken[-1:] == ["name"] and tokens[index - 1].word in _UNSUPPORTED:
        # At the start of a subquery, the word passed for a path's variable.
        index -= "UNWIND" in _expected(tables, taken[:-1])
    elif taken[-1:] == ["name"] and _was_keyword(tokens[index - 1], tokens[index]):
        index -= 1
    token = tokens[index]
    expected = _expected(tables, taken[:index])

    if token.word in _UNSUPPORTED and "UNWIND" in expected:
        return _unsupported(text, token, _UNSUPPORTED[token.word])
    if token.word == "IN" and any(each.word == "TRANSACTIONS" for each in tokens[index:][:4]):
        return _batching(text, token, "IN TRANSACTIONS")
    if token.word == "USING" and tokens[index + 1].word == "PERIODIC":
        return _batching(text, token, "USING PERIODIC COMMIT")
    if taken[:2] == ["CREATE", "RULE"] and (advice := _rule_advice(tokens, index, expected)):
        return syntax_error(text, token.start, advice)
    if taken[-1:] == [";"] and token.kind == "name":
        return syntax_error(text, token.start, "expected one statement but found another after ';'")
    if token.kind in ("..", "-") and {"]", "parameter"} <= expected and "string" not in expected:
        message = "expected a length such as *, *2 or *1..3, which can't be negative"
        return syntax_error(text, token.start, message, "InvalidRelationshipPattern")
    if token.kind == "(" and taken[-1:] == ["("] and {":", "WHERE"} <= expected:
        message = "a path in parentheses is not supported; repeat one relationship: -[:R]->{1,3}"
        return syntax_error(text, token.start, message)
    if expected == {"="} and "SHORTESTPATH" in (before := _expected(tables, taken[: index - 1])):
        name = tokens[index - 1]
        if name.word in _DECLARATIONS and taken[-2] == "CREATE":
            message = f"CREATE {name.word} has to be a statement of its own"
        else:
            message = f"expected a pattern such as (n) but found {_found(text, name)}"
            message += did_you_mean(name.word[:40], sorted(before & _DECLARATIONS))
        return syntax_error(text, name.start, message)
    if token.kind == "malformed" and "integer" in expected:
        message = f"{_found(text, token)} is not a number"
        if str(token.value).isdecimal() and str(token.value).startswith("0"):
            message += "; drop the leading zero, or write 0o for octal"
        return syntax_error(text, token.start, message, "InvalidNumberLiteral")

    message = f"expected {_describe(expected)} but found {_found(text, token)}"
    if len(token.word) > 2:
        message += did_you_mean(token.word[:40], filter(str.isupper, sorted(expected)))
    return syntax_error(text, token.start, message)


def _unsupported(text: str, token: Token, clause: str) -> QueryError:
    return syntax_error(text, token.start, f"{clause} is not supported")


def _batching(text: str, token: Token, phrase: str) -> QueryError:
    message = f"{phrase} is not supported: a statement is one transaction, so leave it out"
    return syntax_error(text, token.start, message)


def _rule_advice(tokens: list[Token], index: int, expected: set[str]) -> str | None:
    """For what would be right in a CREATE CONSTRAINT, and for a name of several words."""
    token, previous = tokens[index], tokens[index - 1]
    if index == 3 and previous.word == "FOR":
        return "a rule needs a name, before FOR"
    if index == 3 and token.kind == "name" and any(each.word == "FOR" for each in tokens[4:]):
        return "a name of several words needs quotes or backticks"
    if expected == {"REQUIRE"} and token.kind in ("-", "<"):
        return "a rule is for the members of a class, as in FOR (n:Car)"
    if previous.word == "IS" and token.word in ("UNIQUE", "KEY", "NODE"):
        return "a rule looks at one instance at a time; CREATE CONSTRAINT makes values unique"
    return None


def _was_keyword(name: Token, following: Token) -> bool:
    if following.kind == "end" or following.kind in OPENING.values():
        return False
    return name.word in _RARELY_NAMES or (name.word, following.word) == ("ORDER", "BY")


def _expected(tables: Tables, taken: list[str]) -> set[str]:
    """The terminals that may follow. An LALR state lists too many, so each one is tried."""
    stack = [tables.start]
    for terminal in taken:
        _advance(tables, stack, terminal)
    return {each for each in tables.moves[stack[-1]] if _advance(tables, stack.copy(), each)}


def _advance(tables: Tables, stack: list[int], terminal: str) -> bool:
    while (move := tables.moves[stack[-1]].get(terminal)) is not None:
        if move >= 0:
            stack.append(move)
            return True
        rule = tables.rules[~move]
        del stack[len(stack) - rule.length :]
        stack.append(tables.gotos[stack[-1]][rule.symbol])
    return stack[-1] == tables.accept


def _describe(expected: set[str]) -> str:
    rest = expected - _SYNONYMS
    if ")" in rest:
        rest -= _TRIMMING  # The grammar has them in any call, but only trim() takes them.
    phrases = []
    for phrase, signs, covered in _GROUPS:
        if signs <= rest:
            phrases.append(phrase)
            rest -= covered
    for terminal in sorted(rest, key=lambda each: (each == "end", not each.islower(), each)):
        phrases.append(_PHRASES.get(terminal, terminal if terminal.isupper() else f"'{terminal}'"))
    *others, last = phrases
    return f"{', '.join(others)} or {last}" if others else last


def _found(text: str, token: Token) -> str:
    if token.kind == "end":
        return _PHRASES["end"]
    spelling = text[token.start : token.end]
    if len(spelling) > 30:
        spelling = spelling[:27] + "..."
    return f"the string {spelling}" if token.kind == "string" else f"'{spelling}'"
