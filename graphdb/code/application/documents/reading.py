"""The reader of Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import msgpack

from graphdb.code.analysis import Outline
from graphdb.code.application.documents import blocks, kinds, mentions, requirements
from graphdb.code.application.documents.blocks import Block, Page
from graphdb.code.application.documents.notes import Document, Domain, Mention
from graphdb.code.facts import Facts, Omission

_OF_TABLES = re.compile(r"(?:[\w ]+ )?tables?(?: names?| used| owned)?:?", re.I)
_DOMAIN_WORDS = re.compile(
    r"^(?:the |domain(?: model)? ?[:\u2013\u2014-] ?)|[ _-](?:domain(?: model)?|bounded context)$",
    re.I,
)


def parse(path: str, context: str, data: bytes) -> Outline:
    page, facts = blocks.read(data), Facts()
    choice, kind = page.setting("graphdb"), kinds.kind(path, page)
    if choice and choice.lower() not in kinds.CHOICES:
        line = blocks.text_of(data).lower().partition("\ngraphdb")[0].count("\n") + 2
        message = f"graphdb is {choice!r} in the front matter; write requirements, domain or ignore"
        facts.problems.append(Omission(path, line, message))
    if not kind:
        return Outline(facts)
    if page.fault:
        line, cause = page.fault
        facts.problems.append(Omission(path, line, f"its front matter is malformed: {cause}"))
    name = path.rpartition("/")[2].rpartition(".")[0]
    if kind == "domain":
        document = Document(domain=_domain(page, name))
    else:
        document = Document(requirements.tree(page, name))
    return Outline(facts, msgpack.encode(document))


def _domain(page: Page, file_name: str) -> Domain:
    name = page.title.replace("`", "") or file_name
    domain = _stated(page, "domain") or _DOMAIN_WORDS.sub("", name)
    found = [mention for block in page.top.walk() for mention in mentions.of_block(block)]
    found += _listed_tables(page.top)
    found += [Mention("table", each, 1, True) for each in page.settings.get("tables", ())]
    found += [Mention("path", each, 1, True) for each in page.settings.get("files", ())]
    return Domain(name, domain, _stated(page, "status") or "documented", page.top.line, found)


def _stated(page: Page, key: str) -> str:
    """In the front matter, or else as a label, a row or a section at the document's top level."""
    if value := page.setting(key):
        return value
    for block in page.top.children:
        label, _, value = block.text.partition(":")
        if block.kind == "row" and len(block.children) == 2:
            label, value = (cell.text for cell in block.children)
        elif block.kind == "heading" and block.children and not value:
            value = block.children[0].text if len(block.children[0].text) < 30 else ""
        if label.lower().rstrip(":") == key and value.strip():
            return value.strip().partition("\n")[0].strip("`.")
    return ""


def _listed_tables(whole: Block) -> Iterator[Mention]:
    """The first word of each entry under "Tables", and of each cell in such a column."""
    is_listing = bool(_OF_TABLES.fullmatch(whole.text))
    for block in whole.children:
        entry = block.children[0] if block.kind == "row" else block
        if block.kind == "paragraph" and _OF_TABLES.fullmatch(block.text):
            is_listing = True
        elif block.kind in ("paragraph", "heading") and not _OF_TABLES.fullmatch(whole.text):
            is_listing = False
        is_entry = is_listing and block.kind in ("item", "row", "heading")
        if is_entry or _OF_TABLES.fullmatch(block.column):
            for name in re.split(", ?", re.split(r"[:(]| [\u2013\u2014-] ", entry.text)[0]):
                if first := re.match(r"(`?)([\w.]*\w)", name):
                    is_sure = bool(first[1]) or first[2] == name.strip()
                    yield Mention("table", first[2], block.line, is_sure)
        yield from _listed_tables(block)
