"""Markdown as a tree of headings, paragraphs, list items and table rows, and its front matter."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token
from msgspec import Struct, field

from graphdb.code.decoding import as_unicode_or_ansi, with_line_feeds

_FRONT = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(?=[\w#\"'])(.*?\n)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_SETTING = re.compile(r"^([\w-]+)[ \t]*[:=][ \t]*(.*)$", re.M)
# A line of a paragraph that does not go on from the one before.
_OPENING = re.compile(r"(?:As an? |\d+: |[A-Z][\w ]{0,30}:(?: |$)|\[?[A-Z]{1,8}-\d)")
_MARK = re.compile(r"(?:\[[ xX]\] ?)?(?:\[?[A-Z][A-Z_-]*[\d.]+\]?)?\W*")  # May precede a label.
_BREAK = re.compile(r"<(?:br|li)\b", re.I)


class Block(Struct):
    """`text` has no markup but backticks. `bold` is how it starts, up to the end of a bold label.

    A heading's children are its section. A row's are its cells, each with its `column`'s name.
    """

    kind: Literal["heading", "paragraph", "item", "row", "cell", "fence"]
    line: int
    text: str = ""
    bold: str = ""
    column: str = ""
    level: int = 0
    links: list[str] = field(default_factory=list)
    children: list[Block] = field(default_factory=list)

    def walk(self) -> Iterator[Block]:
        waiting = [self]
        while waiting:
            yield (block := waiting.pop())
            waiting += block.children[::-1]


class Page(Struct):
    """`top` is the heading over all the others, or else one without text."""

    settings: dict[str, list[str]]
    top: Block
    fault: tuple[int, str] | None  # In the front matter.

    def setting(self, *keys: str) -> str:
        return next((value for key in keys for value in self.settings.get(key, ())), "")

    @property
    def title(self) -> str:
        return self.top.text or self.setting("title")


def text_of(data: bytes) -> str:
    return with_line_feeds(as_unicode_or_ansi(data)).replace("\xa0", " ")


def read(data: bytes) -> Page:
    text, settings, fault = text_of(data), dict[str, list[str]](), None
    if (front := _FRONT.match(text)) and _SETTING.search(front[2]):
        settings, fault = _settings(front[1], front[2], text.count("\n", 0, front.start(2)) + 1)
        text = "\n" * front[0].count("\n") + text[front.end() :]
    root = _tree(_parser().parse(text))
    headings = [each for each in root.children if each.kind == "heading"]
    if len(headings) == 1 and (headings[0].level == 1 or "title" not in settings):
        headings[0].children[:0] = root.children[:-1]
        root = headings[0]
    return Page(settings, root, fault)


def _settings(
    fence: str, text: str, line: int
) -> tuple[dict[str, list[str]], tuple[int, str] | None]:
    """If it is malformed, its plain `key: value` lines still count."""
    loaded: Any = None
    fault = None
    if fence == "+++":
        try:
            loaded = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            place = re.search(r"at line (\d+)", str(error))
            fault = line + (int(place[1]) - 1 if place else 0), str(error).partition(" (at ")[0]
    else:
        import yaml

        try:
            loaded = yaml.load(text, yaml.BaseLoader)  # It makes only strings, lists and dicts.
        except yaml.MarkedYAMLError as error:
            fault = (
                line + (error.problem_mark.line if error.problem_mark else 0),
                str(error.problem),
            )
        except yaml.YAMLError as error:
            fault = line, str(error).splitlines()[0]
    if not isinstance(loaded, dict):
        loaded = {key: value.strip("\"' ") for key, value in _SETTING.findall(text)}
    settings = {
        re.sub(r"[- ]", "_", key.lower()): [
            str(each).strip()
            for each in (value if isinstance(value, list) else [value])
            if not isinstance(each, list | dict)
        ]
        for key, value in loaded.items()
    }
    return settings, fault


@cache
def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


def _tree(tokens: list[Token]) -> Block:
    root = Block("heading", 1)
    sections, items, columns = [root], list[Block](), list[str]()
    row = root
    for before, token in zip([None, *tokens], tokens, strict=False):
        line = token.map[0] + 1 if token.map else row.line
        siblings = (items or sections)[-1].children
        if token.type == "list_item_open":
            items.append(Block("item", line))
            siblings.append(items[-1])
        elif token.type == "list_item_close":
            items.pop()
        elif token.type in ("fence", "code_block"):
            siblings.append(Block("fence", line + (token.type == "fence"), token.content))
        elif token.type == "table_open":
            columns = []
        elif token.type == "tr_open" and columns:
            siblings.append(row := Block("row", line))
        elif token.type == "inline" and before:
            lines = _lines(token, line)
            if before.type == "th_open":
                columns.append(_joined(lines, " ").text)
            elif before.type == "td_open":
                cell = _joined(lines, "\n")
                cell.kind, cell.line, cell.column = "cell", row.line, columns[len(row.children)]
                row.children.append(cell)
            elif before.type == "heading_open" and not items:
                heading = _joined(lines, " ")
                heading.kind, heading.level = "heading", int(before.tag[1])
                while sections[-1].level >= heading.level:
                    sections.pop()
                sections[-1].children.append(heading)
                sections.append(heading)
            else:
                paragraphs = _paragraphs(lines)
                if paragraphs and items and not items[-1].text and not siblings:
                    first, item = paragraphs.pop(0), items[-1]
                    item.text, item.bold, item.links = first.text, first.bold, first.links
                siblings += paragraphs
    return root


def _lines(inline: Token, number: int) -> list[Block]:
    """What is struck out is left out."""
    lines, struck, has_led = [Block("paragraph", number)], 0, False
    for token in inline.children or ():
        line = lines[-1]
        if token.type.endswith("break") or (
            token.type == "html_inline" and _BREAK.match(token.content)
        ):
            lines.append(Block("paragraph", line.line + (token.type != "html_inline")))
            has_led = False
        elif token.type in ("s_open", "s_close"):
            struck += token.nesting
        elif struck:
            continue
        elif token.type == "strong_open":
            has_led = not line.bold and bool(_MARK.fullmatch(line.text.strip()))
        elif token.type == "strong_close" and has_led:
            line.bold, has_led = line.text.strip(), False
        elif token.type == "link_open":
            line.links.append(str(token.attrs["href"]))
        elif token.type == "text":
            line.text += token.content
        elif token.type == "code_inline":
            line.text += f"`{token.content.replace('`', '')}`"
    for line in lines:
        line.text = " ".join(line.text.split())
    return lines


def _paragraphs(lines: list[Block]) -> list[Block]:
    """People put `**Priority:** high` and `**Flag:** x` on lines that Markdown runs together."""
    groups: list[list[Block]] = []
    for line in lines:
        is_label = line.bold and line.text.startswith(
            (f"{line.bold}:", line.bold.rstrip(":") + ":")
        )
        if not groups or is_label or _OPENING.match(line.text):
            groups.append([])
        groups[-1].append(line)
    return [block for group in groups if (block := _joined(group, "\n")).text]


def _joined(lines: list[Block], separator: str) -> Block:
    first = lines[0]
    first.text = separator.join(each.text for each in lines).strip()
    first.links = [link for each in lines for link in each.links]
    return first
