"""Tokens of SQL as it is kept in files and strings.

sqlglot's tokenizer takes SQL alone, and all of it or none. A script also has its client's commands
(`GO`, `DELIMITER`, `\\connect`, the rows after `COPY`), and a string has placeholders.
"""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple


class Token(NamedTuple):
    """`kind` is word, quoted, string, number, hole, mark, bad, end (`;`) or batch (`GO`)."""

    kind: str
    text: str  # Without its quotes.
    word: str  # A word in upper case, or a mark. Empty for the others.
    line: int
    source: str  # As written.
    spaced: bool  # Whether something was skipped before it.


NOTHING = Token("end", "", "", 0, "", False)
_FILLED = (
    r"(?:\0|%(?:\(\w+\)|\d+\$)?[sdIL](?![a-z])"
    r"|\{\{.*?\}\}|[$#]?\{[\w.!:\[\]]*\}|\$\(\w+\)|\$%\w+%\$)"
)
_HAS_HOLE = re.compile(_FILLED)
_COMMANDS = {
    "": r"\\[a-z].*|\.[a-z]{3,}\b(?: [^\n,;]*)?$|\# .*",
    "tsql": r":[a-z]+ .*",
    "oracle": r"(?:rem|remark|prompt|spool|whenever|show|define|conn|connect(?!\s+by))\b.*|@.*"
    r"|set\s+(?!transaction)\w+\s+\w[^=\n]*$",
}
_CONNECT = re.compile(r"""\\c(?:onnect)?\s+(?:-\S+\s+)?"?(?:dbname=')?([\w-]+)""")
_COPY_END = re.compile(r"^\\\.[ \t]*$", re.MULTILINE)
_COMMENT_MARK = re.compile(r"/\*|\*/")


@cache
def _pattern(dialect: str, script: bool, delimiter: str, wary: bool) -> re.Pattern[str]:
    # A wary string stops at the end of a statement, so that a stray quote spoils only its own.
    stop = r"(?!;[ \t]*\n)" if wary else ""
    plain, escaped = rf"'(?:{stop}[^']|'')*+'", rf"'(?:{stop}[^'\\]|''|\\[\s\S])*+'"
    strings = [rf"e{escaped}", rf"(?:[nxb]|_[a-z0-9]+)?{escaped if dialect == 'mysql' else plain}"]
    quoted = [r'"(?:[^"\n]|"")*+"', r"`(?:[^`\n]|``)*+`"]
    skipped = [r"[^\S\n]+", r"\n", r"--.*", r"\{%.*?%\}", r"\{\#.*?\#\}"]
    if dialect == "mysql":
        skipped += [r"\#(?!\{).*", r"/\*M?!\d{0,6}(?!\d*\\)", r"\*/"]
        quoted[0] = r'"(?:[^"\\]|""|\\.)*+"'
    elif dialect == "oracle":
        strings.append(r"n?q'(?:\[[\s\S]*?\]|\{[\s\S]*?\}|\([\s\S]*?\)|(?P<q>\S)[\s\S]*?(?P=q))'")
    elif dialect != "tsql":
        strings.append(r"(?P<tag>\$(?:[a-z_]\w*)?\$)[\s\S]*?(?P=tag)")
    if dialect != "postgres":
        bracketed = r"\[[^\]\n]+\]"
        quoted.append(bracketed if dialect == "tsql" else rf"(?<![\w)\]]){bracketed}")
    more = r"\w" if "$" in delimiter else r"\w$\#" if dialect == "oracle" else r"\w$"
    commands = "|".join(_COMMANDS[name] for name in _COMMANDS if name in ("", dialect))
    parts = {
        "delimiter": r"^[ \t]*delimiter[ \t]+\S+" if script else "",
        "command": rf"^[ \t]*(?:{commands})" if script else "",
        "batch": r"^[ \t]*(?:go(?:[ \t]+\d+)?;?|"
        + ("/" if dialect == "oracle" else "go")
        + r")[ \t]*(?:--.*)?$"
        + (f"|{re.escape(delimiter)}" if delimiter != ";" else ""),
        "skipped": "|".join(skipped),
        "comment": r"/\*",
        "string": "|".join(strings),
        "quoted": "|".join(quoted),
        "hole": rf"\w*+{_FILLED}(?:\w|{_FILLED})*+|\?(?![|&])\d*|(?<![:\w]):\w+|\$\w+|@@?\w+"
        + (r"|\#\#?\w+" if dialect in ("", "tsql") else "")
        + (r"|&&?\w+" if dialect == "oracle" else ""),
        "number": r"\d+(?:\.\d*)?(?:e[-+]?\d+)?(?!\w)|0x[0-9a-f]+",
        "word": rf"\w[{more}]*",
        "end": ";",
        "bad": "['\"`]",
        "mark": r"%%|\S",
    }
    either = "|".join(f"(?P<{kind}>{part})" for kind, part in parts.items() if part)
    return re.compile(either, re.IGNORECASE | re.MULTILINE)


def tokenize(text: str, dialect: str, line: int = 1, script: bool = False) -> list[Token]:
    """A `script` is a whole file, which may have commands for the client."""
    tokens = _scan(text, dialect, line, script, wary=False)
    if any(token.kind == "bad" for token in tokens):
        return _scan(text, dialect, line, script, wary=True)
    return tokens


def _scan(text: str, dialect: str, line: int, script: bool, wary: bool) -> list[Token]:
    tokens: list[Token] = []
    pattern = _pattern(dialect, script, ";", wary)
    at, spaced = 0, False
    while match := pattern.match(text, at):
        kind, source, end = match.lastgroup or "", match[0], match.end()
        if kind == "comment":
            end = _comment_end(text, at, nested=dialect in ("postgres", "tsql"))
            if end < 0:
                tokens.append(Token("bad", source, "", line, source, spaced))
                break
        elif kind == "delimiter":
            pattern = _pattern(dialect, script, source.split()[1], wary)
        elif kind == "command":
            if connect := _CONNECT.match(source.strip()):
                tokens += tokenize(f';USE "{connect[1]}";', "", line)
            elif source.lstrip().startswith("\\g"):
                tokens.append(NOTHING)
        elif kind != "skipped":
            if kind == "end" and _is_copy(tokens) and (rows := _COPY_END.search(text, end)):
                end = rows.end()
            tokens.append(_token(kind, source, line, spaced))
        spaced = kind in ("skipped", "comment")
        line += text.count("\n", at, end)
        at = end
    return tokens


def _token(kind: str, source: str, line: int, spaced: bool) -> Token:
    text, word = source, ""
    if kind == "word":
        word = source.upper()
    elif kind == "mark":
        text = word = source[0]
    elif kind == "quoted":
        text = source[1:-1].replace(source[-1] * 2, source[-1])
        if not text or _HAS_HOLE.search(text):
            kind = "hole"
    elif kind == "string" and source[0] == "$":
        tag = source.index("$", 1) + 1
        text = source[tag:-tag]
    elif kind == "string":
        text = source[source.index("'") + 1 : -1].replace("''", "'")
    return Token(kind, text, word, line, source, spaced)


def _is_copy(tokens: list[Token]) -> bool:
    """Whether the statement that ends here is followed by its rows."""
    for back in range(1, min(len(tokens), 30)):
        if tokens[-back].kind == "end":
            break
        if tokens[-back].word == "STDIN":
            return tokens[-back - 1].word == "FROM"
    return False


def _comment_end(text: str, start: int, nested: bool) -> int:
    depth = 0
    for mark in _COMMENT_MARK.finditer(text, start) if nested else ():
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    end = text.find("*/", start + 2)
    return end + 2 if end >= 0 else -1


def written(tokens: list[Token]) -> str:
    """The source, with single spaces and no comments."""
    return "".join(" " * token.spaced + token.source for token in tokens).strip()
