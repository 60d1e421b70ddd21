"""Regular expressions for `=~`. Cypher's are Java's, so they are rewritten for `regex`.

That package, unlike `re`, can stop a match at a deadline, and reads most of Java's syntax as it is.
"""

from __future__ import annotations

import functools
import re
from typing import TYPE_CHECKING

from graphdb.errors import LimitError
from graphdb.query.runtime.failures import argument_error
from graphdb.values import budget

if TYPE_CHECKING:
    import regex

    from graphdb.query.runtime.context import Context

# Compiling writes out `x{n,m}` n + 1 times, and so `x+` twice. It has no deadline.
MAX_PATTERN_SIZE = 100_000
# Preparing to search for a literal can take cubic time, also without a deadline. So a long one is
# cut up by a test that always holds.
_LONGEST_LITERAL = 100
_BREAK = r"(?:\b|\B)"
_SPECIAL = "()[{|*+?"

_ESCAPE = r"""\\Q.*?(?:\\E|\Z) | \\[pPxN]\{[^}]*\} | \\k<\w*> | \\[pPc]\w
    | \\0[0-3]?[0-7]{1,2} | \\."""
# These are compiled at their first use, since most processes never match a pattern.
_TOKEN = rf"(?xs){_ESCAPE} | \(\?[a-zA-Z-]+[:)] | \[\^?\]? | \{{\d*,?\d*\}} | ."
_CLASS_TOKEN = rf"(?xs){_ESCAPE} | \[\^?\]? | -- | ."
# After a parenthesis. `regex` also has recursion, which can take all the memory, and more.
_NOT_JAVA = r"\*|\?[^:=!<>]"

# In Java these cover ASCII only.
_POSIX_CLASSES = "Lower|Upper|Alpha|Digit|Alnum|XDigit|Punct|Graph|Print|Blank|Space|Cntrl"
_ESCAPES = {
    r"\z": r"\Z",
    r"\Z": r"(?=\n?\Z)",
    r"\e": r"\x1b",
    r"\h": r"[\t\p{Zs}]",
    r"\H": r"[^\t\p{Zs}]",
    r"\v": r"[\n-\r\x85\u2028\u2029]",
    r"\V": r"[^\n-\r\x85\u2028\u2029]",
}
# Plain characters to Java, which `regex` would take for set operators or a POSIX class.
_IN_CLASS = {"--": r"\-\-", "|": r"\|", "~": r"\~", ":": r"\:"}


def full_match(text: str, pattern: str, context: Context | None) -> bool:
    compiled = _compile(pattern, budget.current() is not None)
    while context is not None and (seconds := context.remaining()) is not None:
        try:
            return compiled.fullmatch(text, timeout=max(seconds, 0)) is not None
        except TimeoutError:
            pass
        # The package counts the processor time of all threads, so it may have stopped too soon.
        context.tick()
    return compiled.fullmatch(text) is not None


@functools.lru_cache(maxsize=256)
def _compile(pattern: str, is_budgeted: bool) -> regex.Pattern[str]:
    import regex

    most = budget.MAX_PATTERN_SIZE if is_budgeted else MAX_PATTERN_SIZE
    if is_budgeted and len(pattern) > 5 * most:  # A character class is one item, however long.
        raise LimitError(f"the regular expression has more than {5 * most:,} characters")
    try:
        # Version 1 has nested sets and Java's scope for flags. Java does not fold "ß" to "ss".
        return regex.compile("(?-f)" + _translate(pattern, most), regex.VERSION1)
    except (regex.error, OverflowError, RecursionError, ValueError) as error:
        cause = getattr(error, "msg", error)  # Without its position, which is in the rewrite.
        raise argument_error(f"invalid regular expression {pattern!r:.100}: {cause}") from None


class _Size:
    """The size of a pattern so far, with its repeats written out."""

    def __init__(self) -> None:
        self.total = 0
        self.verbose = False  # Under `(?x)`.
        self._last = 0  # The size of what a repeat would apply to.
        self._repeated = False  # A `+` would then make the repeat possessive.
        self._groups: list[tuple[int, bool]] = []  # `total` and `verbose` as each one opened.

    def add(self, token: str) -> None:
        """Take a token from outside any character class."""
        if token in (r"\Q", r"\Q\E") or (self.verbose and token.isspace()):
            return
        counted = token[0] == "{" and bool(token.strip("{,}"))
        repeats = counted or token in ("*", "+", "?")
        if repeats:
            plus = token == "+" and not self._repeated
            least = int(token[1:-1].partition(",")[0] or 0) if counted else plus
            self.total += self._last * least
            self._last *= least + 1
        elif token[0] == "(":
            self._open(token)
        else:
            self.total, self._last = self.total + 1, 1
            if token == ")" and self._groups:
                start, self.verbose = self._groups.pop()
                self._last = self.total - start
        self._repeated = repeats

    def _open(self, token: str) -> None:
        if token[-1] != ")":
            self._groups.append((self.total, self.verbose))
        on, _, off = token.partition("-")
        self.verbose = (self.verbose or "x" in on) and "x" not in off


def _translate(pattern: str, most: int) -> str:
    output, size = [], _Size()
    position = depth = 0  # The depth is that of character classes.
    plain = 0  # Tokens since the last that was no literal.
    outside, inside, not_java = map(re.compile, (_TOKEN, _CLASS_TOKEN, _NOT_JAVA))
    while match := (inside if depth else outside).match(pattern, position):
        token, position = match[0], match.end()
        if not depth:
            if size.verbose and token == "#":
                token, position = " ", pattern.find("\n", position) + 1 or len(pattern)
            if token == "(" and not_java.match(pattern, position):
                raise ValueError(f"unknown kind of group {pattern[position - 1 : position + 2]!r}")
            size.add(token)
            plain = 0 if token[0] in _SPECIAL else plain + 1
            # The digits of an escape are tokens of their own, and must stay with it.
            whole = token[0] == "\\" or "\\" not in pattern[max(position - 10, 0) : position]
            if plain > _LONGEST_LITERAL and whole:
                output.append(_BREAK)
                plain = 0
            token = _translate_token(token)
        if size.total > most:
            raise LimitError(
                f"the regular expression {pattern!r:.100} is over the limit of "
                f"{most:,} items, with its repeats written out"
            )
        if match[0][0] == "\\":
            token = _translate_escape(token)
        elif token[0] == "[":
            token, depth = token.replace("]", r"\]"), depth + 1
        elif depth:
            token, depth = _IN_CLASS.get(token, token), depth - (token == "]")
        output.append(token)
    return "".join(output)


def _translate_token(token: str) -> str:
    if token[0] == "{" and not token.strip("{,}"):
        return "\\" + token  # Not a repeat, and must not begin a fuzzy match.
    if token.startswith("(?"):
        if unknown := set(token[2:-1]) - set("idmsuxU-"):
            raise ValueError(f"unknown flag {min(unknown)!r}")
        # There is no need of the flags for Unicode and for Unix line ends.
        flags = re.sub("[uUd]", "", token[2:-1]).rstrip("-")
        return f"(?{flags or '-f'}{token[-1]}"
    return token


def _translate_escape(token: str) -> str:
    letter, name = token[1:2], token[2:].strip("{}<>")
    if letter == "Q":
        return _literal(token[2:].removesuffix(r"\E"))
    if not name:
        return _ESCAPES.get(token, token)
    if letter == "k":
        return f"(?P={name})"
    if letter in "x0":
        return _literal(chr(int(name, 16 if letter == "x" else 8)))
    if letter == "c":
        return _literal(chr(ord(name) ^ 64))
    if letter in "pP" and re.fullmatch(_POSIX_CLASSES, name):
        return f"[{'^' * (letter == 'P')}[:{name.lower()}:]&&[:ascii:]]"
    # Java lets "Is" stand before a general category.
    return re.sub(r"\{Is(?=[A-Z][a-z]?\})", "{", token)


def _literal(text: str) -> str:
    escapes = [rf"\U{ord(character):08x}" for character in text]
    starts = range(0, len(escapes), _LONGEST_LITERAL)
    return _BREAK.join("".join(escapes[start : start + _LONGEST_LITERAL]) for start in starts)
