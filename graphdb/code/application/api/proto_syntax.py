"""The parse tree of a `.proto` file, by proto-schema-parser's copy of Buf's grammar.

That library's own syntax tree has no lines. Its grammar allows comments in only some places, and
lacks the newest words of editions, so both are dealt with before it parses.
"""

from __future__ import annotations

import re
from typing import Any

from antlr4 import CommonTokenStream, InputStream, PredictionMode
from antlr4.error.ErrorListener import ErrorListener
from antlr4.ListTokenSource import ListTokenSource
from proto_schema_parser.antlr.ProtobufLexer import ProtobufLexer
from proto_schema_parser.antlr.ProtobufParser import ProtobufParser

from graphdb.code.application.api.tree import TreeError

_STRING_OR_COMMENT = re.compile(
    r""""(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?|(//[^\n]*|/\*.*?(?:\*/|\Z))""", re.DOTALL
)
_MARGIN = re.compile(r"\A/[/*]+ ?|\*+/\Z|^[ \t]*\*+(?!/) ?", re.MULTILINE)


class _Refusal(ErrorListener):  # type: ignore[misc]
    def syntaxError(self, _: Any, token: Any, line: int, __: int, message: str, ___: Any) -> None:
        if token is not None and "missing" not in message.split()[:1]:
            message = f"unexpected {'end of file' if token.type == token.EOF else repr(token.text)}"
        elif token is not None:
            message = re.sub(r"\{.*\}", "a name or value", message)
        raise TreeError(line, f"not valid Protocol Buffers: {message.strip()[:120]}")


def tokenize(text: str) -> tuple[list[list[Any]], dict[int, str]]:
    """The tokens of each top-level declaration, and the comments by the line they speak of."""
    text, comments = _without_comments(text)
    lexer: Any = ProtobufLexer(InputStream(text))
    lexer.removeErrorListeners()
    lexer.addErrorListener(_Refusal())
    declarations, depth = [list[Any]()], 0
    tokens = [each for each in lexer.getAllTokens() if each.channel == each.DEFAULT_CHANNEL]
    for token in _as_before_editions(tokens):
        declarations[-1].append(token)
        depth = max(0, depth + (token.text == "{") - (token.text == "}"))
        is_option = declarations[-1][0].text == "option"
        if not depth and (token.text == ";" or (token.text == "}" and not is_option)):
            declarations.append([])
    return list(filter(None, declarations)), comments


def parse_declaration(tokens: list[Any]) -> Any:
    """As a file that holds nothing else, so that a mistake costs only its declaration."""
    if sum((token.text == "{") - (token.text == "}") for token in tokens) > 0:
        raise TreeError(tokens[0].line, "not valid Protocol Buffers: its { is never closed")
    end = tokens[-1].clone()
    end.type = end.EOF
    parser: Any = ProtobufParser(CommonTokenStream(ListTokenSource([*tokens, end])))
    parser.removeErrorListeners()
    parser.addErrorListener(_Refusal())
    parser._interp.predictionMode = PredictionMode.SLL
    return parser.file_()


def _without_comments(text: str) -> tuple[str, dict[int, str]]:
    above: dict[int, list[str]] = {}
    beside: dict[int, str] = {}
    kept, line, last = list[str](), 1, 0
    for match in _STRING_OR_COMMENT.finditer(text):
        if comment := match[1]:
            code = text[last : match.start()]
            line += code.count("\n")
            if comment.startswith("/*") and not comment[2:].endswith("*/"):
                raise TreeError(line, "not valid Protocol Buffers: a comment is never closed")
            words, ends = _MARGIN.sub("", comment).rstrip(), comment.count("\n")
            if code.rpartition("\n")[2].strip():
                beside[line] = words
            else:
                above[line + ends + 1] = [*above.pop(line, ()), words]
            kept += code, "\n" * ends or " "
            line, last = line + ends, match.end()
    comments = beside | {line: "\n".join(each) for line, each in above.items()}
    return "".join(kept) + text[last:], {line: each.strip() for line, each in comments.items()}


def _as_before_editions(tokens: list[Any]) -> list[Any]:
    """Without `export`, `local` and the `option` of an import, and with reserved names quoted."""
    words = ["", *(token.text for token in tokens), "", "", ""]
    kept, is_reserving = [], False
    for n, token in enumerate(tokens, 1):
        word, is_first = words[n], words[n - 1] in ("", ";", "{", "}")
        is_declared = words[n + 1] in ("message", "enum") and words[n + 3] == "{"
        if (is_first and word in ("export", "local") and is_declared) or (
            words[n - 1 : n + 1] == ["import", "option"]
        ):
            continue
        if is_reserving and word.isidentifier():
            token.type = ProtobufLexer.STRING_LITERAL
        elif word != ",":
            is_named = words[n + 1].isidentifier() and words[n + 2] in (",", ";")
            is_reserving = is_first and word == "reserved" and is_named
        kept.append(token)
    return kept
