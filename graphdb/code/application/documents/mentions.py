"""What in a text may name something in the repository, and the feature flags that it names."""

from __future__ import annotations

import re
from bisect import bisect
from collections.abc import Iterator
from urllib.parse import unquote

from graphdb.code.application.documents.blocks import Block
from graphdb.code.application.documents.notes import Mention

_METHOD = "GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS"
_MENTION = re.compile(
    rf"(?P<url>\b\w+://\S+|\b[\w.+-]{{1,64}}@\S+)"
    rf"|`?\b(?P<method>{_METHOD})`? +`?(?P<route>/[\w/{{}}:<>.-]*)(?:[^`\s]*`)?"
    r"|`(?P<code>[^`]+)`"
    r"|(?<![\w/.#])(?P<word>/?\w[\w{}-]*(?:(?:[./#]|::)[\w{][\w{}-]*)*(?:\(\))?)"
)
_NAME = re.compile(r"@?([^\W\d]\w*(?:(?:[.#]|::?)[^\W\d]\w*)*)(\(.*\))?")
_PATH = re.compile(r"([\w./@+-]+)(?::\d+(?:-\d+)?|#L\d+.*)?")
_COMPOUND = re.compile(r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|[^\W_]_+[^\W_]|\w\w\.\w\w|::|\(\)")
_WORD = r"[`\"']?\b\w+(?:\.\w+)?\b[`\"']?"
_WORDS = rf"{_WORD}(?:(?:,? and |,? or |, ){_WORD}){{0,20}}"
_TABLES = re.compile(
    rf"({_WORDS}) (?i:(?:database |db |sql )?tables?)\b"
    rf"|\b(?i:tables?):? (?=({_WORDS}))|\b(?:FROM|JOIN|INTO|UPDATE) ({_WORD})"
)
_SQL = re.compile(r"\b(?:from|join|into|update|table)\s+[\"`]?([\w.]+)", re.I)
_IS_SQL = re.compile(r"\s*(?:select|insert|update|delete|create|alter|with)\s", re.I)
_SCREEN = re.compile(r"(?<![\w-])((?:[\w-]+ ){0,2}[\w-]+)[`\"]? (?i:screen)\b")

_FLAG = r"[A-Za-z][\w.-]*\w"
_MARKED = (
    rf"(?:[`\"\u201c']{_FLAG}[`\"\u201d']|(?<![\w.])[A-Za-z][A-Za-z0-9]*(?:[_.][A-Za-z0-9]+)+\b)"
)
_MARKED_LIST = rf"{_MARKED}(?:(?:,? and |,? or |, ){_MARKED}){{0,10}}"
_FLAGS = re.compile(
    rf"\b(?:(?:the|an?|behind|under|by|with|feature)[ -]flags?|flags?(?=:)"
    rf"|feature (?:toggle|gate|switch)e?s?|gated (?:by|on|behind))"
    rf"(?: is| named| called)?:? \(?({_MARKED_LIST})"
    rf"|({_MARKED_LIST}) (?:(?:feature[ -])?flags?|feature (?:toggle|gate|switch))\b",
    re.I,
)
_NO_FLAG = {"none", "na", "no", "yes", "tbd", "true", "false", "on", "off", "enabled", "disabled"}


def of_block(block: Block) -> Iterator[Mention]:
    """Without those of its children. Of fenced code, only SQL's tables count."""
    if block.kind == "fence":
        if _IS_SQL.match(block.text):
            for offset, text in enumerate(block.text.split("\n")):
                yield from (Mention("table", t, block.line + offset) for t in _SQL.findall(text))
        return
    for link in block.links:
        if not re.match(r"\w+:|#|//", link):
            yield Mention("path", unquote(link.partition("#")[0]), block.line, True)
    whole = block.text.replace("\n", " ")
    breaks = [] if block.kind == "cell" else [each.end() for each in re.finditer("\n", block.text)]

    def line_of(found: re.Match[str]) -> int:
        return block.line + bisect(breaks, found.start())

    for found in _MENTION.finditer(whole):
        line = line_of(found)
        if found["method"]:
            yield Mention(
                "endpoint", f"{found['method']} {found['route'].rstrip('.:')}", line, True
            )
        elif found["code"]:
            yield from _code(found["code"].strip(), line)
        elif (word := found["word"]) and ("/" in word or _COMPOUND.search(word)):
            yield from _written(word, line, is_code=False)
    for found in _TABLES.finditer(whole):
        for word in re.findall(_WORD, found[1] or found[2] or found[3]):
            is_code = word.startswith("`") and word.endswith("`")
            yield Mention("table", word.strip("`\"'"), line_of(found), is_code)
    for found in _SCREEN.finditer(whole):
        yield Mention("screen", found[1], line_of(found))


def _code(text: str, line: int) -> Iterator[Mention]:
    if _IS_SQL.match(text):
        yield from (Mention("table", table, line) for table in _SQL.findall(text))
    else:
        yield from _written(text, line, is_code=True)


def _written(text: str, line: int, *, is_code: bool) -> Iterator[Mention]:
    file, colon, symbol = text.replace("::", ":").partition(":")
    if text.startswith("/") and " " not in text:
        yield Mention("endpoint", text, line, is_code)
    elif colon and re.search(r"/|\.\w+$", file) and (name := _NAME.fullmatch(symbol)):
        yield Mention("name", f"{file}:{name[1]}", line, is_code)
    elif name := _NAME.fullmatch(text):
        dotted = re.sub("#|::?", ".", name[1])
        yield Mention("name", dotted + ("()" if name[2] else ""), line, is_code)
    elif (path := _PATH.fullmatch(text)) and re.search(r"/|\.\w", path[1]):
        yield Mention("path", path[1], line, is_code)


def flags_in(text: str) -> list[str]:
    """In a sentence. A flag's name is quoted there, or could be no English word."""
    found = (
        _FLAGS.findall(text.replace("\n", " ")) if re.search("(?i)flag|feature|gated", text) else []
    )
    names = [name for pair in found for name in re.findall(_MARKED, "".join(pair))]
    return _flags([name.strip("`\"'\u201c\u201d") for name in names])


def flags_listed(text: str) -> list[str]:
    """After a label that says that they are flags. What follows the names is a remark."""
    one = rf"[`\"']?{_FLAG}[`\"']?"
    start = re.match(rf"{one}(?:(?:, ?| and |\n){one})*", text)
    if start and (
        re.match(r"\s*(?:$|[(:;=\u2013\u2014-]|\.$)", text[start.end() :])
        or re.search("[`_]", start[0])
    ):
        names = re.split(r", ?| and |\n", start[0])
        if re.search("[`_.-]", names[0]):  # "`x`, off" has one.
            names = [name for name in names if re.search("[`_.-]", name)]
        return _flags([name.strip("`\"'") for name in names])
    return flags_in(text) or _flags(re.findall(rf"`({_FLAG})`", text)[:1])


def _flags(names: list[str]) -> list[str]:
    return [name for name in names if name.lower() not in _NO_FLAG and name != "e.g"]
