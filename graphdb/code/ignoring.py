"""Git's rules for which files to ignore."""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Sequence

# pathspec's patterns also match all that is below a match, which spoils negation. With this after
# both the pattern and the path, they match only the entry itself, as git's do.
_END = "\0"
_TRAILING_SPACES = re.compile(r"((?:\\.|[^\\])*?) *", re.DOTALL)
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": " \t",
    "digit": "0-9",
    "lower": "a-z",
    "space": " \t\r\n",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}


class Rules:
    """One file of patterns, which apply to what is under `base`: "" or a path that ends in /."""

    def __init__(self, base: str, data: bytes) -> None:
        self._skipped = len(_as_bytes(base))
        lines = data.removeprefix(b"\xef\xbb\xbf").decode("latin-1").split("\n")
        self._rules = [rule for line in reversed(lines) if (rule := _rule(line.removesuffix("\r")))]
        either = "|".join(f"(?:{regex.pattern})" for regex, _, _ in self._rules)
        self._any = re.compile(either, re.DOTALL) if len(self._rules) > 1 else None

    def ignores(self, path: str, is_directory: bool) -> bool | None:
        """None if no pattern matches."""
        subject = _as_bytes(path)[self._skipped :] + _END
        if self._any is None or self._any.match(subject):
            for regex, ignores, needs_directory in self._rules:
                if (is_directory or not needs_directory) and regex.match(subject):
                    return ignores
        return None


def is_ignored(rules: Sequence[Rules], path: str, is_directory: bool) -> bool:
    """The innermost rules come first. The caller has seen to it that no parent is ignored."""
    for each in rules:
        if (verdict := each.ignores(path, is_directory)) is not None:
            return verdict
    return False


def _as_bytes(path: str) -> str:
    """Git matches bytes, not characters."""
    return path if path.isascii() else os.fsencode(path).decode("latin-1")


def _rule(line: str) -> tuple[re.Pattern[str], bool, bool] | None:
    """A pattern, whether it ignores, and whether it is only for directories."""
    trimmed = _TRAILING_SPACES.fullmatch(line)
    if trimmed is None or line.startswith("#"):
        return None
    text = trimmed[1]
    ignores, needs_directory = not text.startswith("!"), text.endswith("/")
    text = text.removeprefix("!").removesuffix("/")
    if not text.strip("/") or "//" in text or not _TRAILING_SPACES.fullmatch(text):
        return None
    text = re.sub(r"\\(.)", lambda match: "/" if match[1] == "/" else match[0], text)
    text = "/" + text.removeprefix("/") if "/" in text else f"/**/{re.sub('^[*]+$', '*', text)}"
    text = re.sub(r"(?<=/)\*{3,}(?=/|$)", "**", text)
    text = re.sub(r"\[:(\w+):\]", lambda match: _CLASSES.get(match[1], match[0]), text)
    if text.endswith("/**"):
        text += "/*"
    from pathspec import GitIgnoreSpec

    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            (pattern,) = GitIgnoreSpec.from_lines([text + _END]).patterns
            source = re.sub(r"\(\?P<\w+>", "(?:", pattern.regex.pattern)  # type: ignore[attr-defined, union-attr, unused-ignore]
            return re.compile(source, re.DOTALL), ignores, needs_directory
    except (ValueError, AttributeError, re.error):
        return None  # A malformed pattern matches nothing.
