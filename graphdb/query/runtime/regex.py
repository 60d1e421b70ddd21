"""Regular expressions for `=~`. Cypher's are Java's, so they are rewritten for Python's `re`."""

from __future__ import annotations

import functools
import itertools
import re
import sys
import unicodedata

from graphdb.query.runtime.failures import argument_error

_ESCAPE = r"\\Q.*?(?:\\E|\Z) | \\[pPxk][{<][^}>]*[}>] | \\[pP]\w | \\."
_TOKEN = re.compile(rf"{_ESCAPE} | \(\?[a-zA-Z-]+[:)] | \(\?<(?![=!]) | \[\^?\]? | .", re.X | re.S)
_CLASS_TOKEN = re.compile(rf"{_ESCAPE} | \[\^? | && | -- | .", re.X | re.S)

_POSIX_CLASSES = {
    "Lower": "a-z",
    "Upper": "A-Z",
    "Alpha": "a-zA-Z",
    "Digit": "0-9",
    "Alnum": "a-zA-Z0-9",
    "XDigit": "0-9a-fA-F",
    "Punct": r"!-/:-@\[-`{-~",
    "Graph": "!-~",
    "Print": " -~",
    "Blank": r" \t",
    "Space": r" \t\n\x0b\f\r",
    "Cntrl": r"\x00-\x1f\x7f",
    "ASCII": r"\x00-\x7f",
}
_REWRITTEN = {
    r"\z": r"\Z",
    r"\Z": r"(?=\n?\Z)",
    r"\R": r"(?:\r\n|[\n-\r\x85\u2028\u2029])",
    "(?<": "(?P<",
}


@functools.lru_cache(maxsize=256)
def compile_regex(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(_translate(pattern))
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        cause = error.msg if isinstance(error, re.error) else error
        raise argument_error(f"invalid regular expression {pattern!r:.100}: {cause}") from None


def _translate(pattern: str) -> str:
    # Java's (?i) may stand anywhere, and holds to the end of its group. Python's must come first,
    # so each becomes a (?i:...), which is reopened for every alternative that follows it.
    flags: list[list[str]] = [[]]
    output = []
    position = 0
    while match := _TOKEN.match(pattern, position):
        token, position = match[0], match.end()
        if token[0] == "[":
            members, position = _translate_class(pattern, position)
            token = token.replace("]", r"\]") + members
        elif token[0] == "\\":
            token = _translate_escape(token, inside_class=False)
        elif token[0] == "(":
            lasting = token[-1] == ")"
            if token[-1] in ":)":
                # Python has no need of the flags for Unicode and for Unix line ends.
                token = re.sub("[uUd]", "", token[:-1]).rstrip("-") + ":"
            if lasting:
                flags[-1].append(token)
            else:
                flags.append([])
        elif token == "|":
            token = ")" * len(flags[-1]) + "|" + "".join(flags[-1])
        elif token == ")":
            if len(flags) == 1:
                raise re.error("unbalanced parenthesis")
            token += ")" * len(flags.pop())
        output.append(_REWRITTEN.get(match[0], token))
    return "".join(output) + ")" * len(flags[0])


def _translate_class(pattern: str, position: int) -> tuple[str, int]:
    """The rest of a character class, with nested ones merged into it, and where it ends."""
    output: list[str] = []
    depth = 1
    while match := _CLASS_TOKEN.match(pattern, position):
        token, position = match[0], match.end()
        if token in ("&&", "[^"):
            raise re.error(f"{token} inside a character class is not supported")
        if token in "[]":
            depth += 1 if token == "[" else -1
            if depth == 0:
                return "".join(output) + "]", position
        elif token[0] == "\\":
            output.append(_translate_escape(token, inside_class=True))
        else:
            output.append(token if token == "-" else re.escape(token))
    raise re.error("unterminated character set")


def _translate_escape(token: str, inside_class: bool) -> str:
    letter, name = token[1:2], token[2:].strip("{}<>")
    if letter == "Q":
        return re.escape(token[2:].removesuffix(r"\E"))
    if letter == "k" and name and not inside_class:
        return f"(?P={name})"
    if letter == "x" and name:
        return re.escape(chr(int(name, 16)))
    if letter == "h":
        members = r"\t" + _category("Zs", True)
    elif letter == "p" and name in _POSIX_CLASSES:
        members = _POSIX_CLASSES[name]
    elif letter == "P" and name in _POSIX_CLASSES and not inside_class:
        members = "^" + _POSIX_CLASSES[name]
    elif letter in ("p", "P"):
        members = _category(name.removeprefix("Is"), letter == "p")
    else:
        return token
    return members if inside_class else f"[{members}]"


@functools.cache
def _category(name: str, wanted: bool) -> str:
    """The ranges of the characters that are, or are not, in a Unicode general category."""
    if not re.fullmatch("L[ultmo]?|M[nce]?|N[dlo]?|P[cdseifo]?|S[mcko]?|Z[slp]?|C[cfson]?", name):
        raise re.error(f"unknown character property {name!r}")
    ranges, start = [], 0
    categories = map(unicodedata.category, map(chr, range(sys.maxunicode + 1)))
    for category, run in itertools.groupby(categories):
        end = start + len(list(run))
        if category.startswith(name) == wanted:
            ranges.append(rf"\U{start:08x}-\U{end - 1:08x}")
        start = end
    return "".join(ranges)
