"""Telling product and domain documents from all the other Markdown in a repository."""

from __future__ import annotations

import re

from graphdb.code.application.documents import phrases
from graphdb.code.application.documents.blocks import Page
from graphdb.code.application.documents.notes import Kind
from graphdb.code.retrieval import words

CHOICES: dict[str, Kind | None] = {
    "requirements": "requirements",
    "domain": "domain",
    **dict.fromkeys(("ignore", "false", "no", "off", "none")),
}

_NEVER = re.compile(
    r"(?:read ?me|change ?log|contributing|licen[sc]e|code of conduct|release notes)\b.*"
    r"|changes|history|news|releases|agents|claude|skill"
    # These tell how to write one.
    r"|(?:.* )?(?:template|instructions|checklist|prompt|guide|guidelines)|how to .*"
)
_NEVER_IN = re.compile(
    r"(?:.* )?templates?|vendor|third party|changelogs?|changeset|blog|posts|prompts|checklists"
    r"|claude|cursor"
)
_PRODUCT = re.compile(
    r"\b(?:prds?|brd|srs|user stories|(?:product|functional|business|software) requirements"
    r"(?: document| specification)?$|product requirements|requirements (?:document|specification)$"
    r"|(?:product|feature|functional) spec(?:ification)?s?)\b"
)
_LIKELY = re.compile(r"\b(?:requirements?|product|specs?|specifications?|stor(?:y|ies)|epics?)\b")
_LIKELY_WHOLE = re.compile(r"requirements?|product|features|backlog")
_INSTALLING = re.compile(
    r"\b(?:(?:system|hardware|install\w*|build|minimum) requirements|prerequisites|pip install"
    r"|npm install|apt(?:-get)? install|\d ?[GM]B|\d\+? or (?:later|newer|higher))\b",
    re.I,
)
_DOMAIN = re.compile(r"^domain\b(?! specific| driven)|\bdomain(?: model)?$|\bbounded context\b")
_DOMAINS = re.compile(r"domains?(?: models?| docs)?|bounded contexts|validation packages?")
_INTERNET = re.compile(
    r"\b(?:DNS|CNAME|TLD|registrar|subdomains? of|(?:custom|cross|public|email|cookie|top.level)"
    r".domains?|domain names?)\b",
    re.I,
)
_OWN_ID = re.compile(r"(?:REQ|N?FR|US|UC|BR|PRD|STORY)(?![A-Z])")
_DEMAND = re.compile(
    r"\b(?:(?:user|customer|shopper|admin|member|visitor|buyer|guest)s?|the (?:system|app|product))"
    r" (?:must|shall|should|can|will be able|needs? to)\b",
    re.I,
)


_PLACEHOLDER = re.compile(r"\bas an? [\[{<\u2026.]", re.I)


def kind(path: str, page: Page) -> Kind | None:
    """The front matter decides, then the file's name and title, its folders, and its text."""
    if (choice := page.setting("graphdb").lower()) in CHOICES:
        return CHOICES[choice]
    *folders, name = map(_plain, path.rpartition(".")[0].split("/"))
    if _NEVER.fullmatch(name) or any(map(_NEVER_IN.fullmatch, folders)):
        return None
    declared = _plain(page.setting("type", "kind", "doc_type", "category"))
    own = [name, _plain(page.title), _plain(page.title.partition(":")[0])]
    if _PRODUCT.search(declared) or declared in ("requirement", "requirements", "epic", "story"):
        return "requirements"
    if declared in ("domain", "validation package"):
        return "domain"
    text = "\n".join(each.text for each in page.top.walk() if each.kind != "fence")
    is_installing = bool(_INSTALLING.search(text))
    signs = 0 if _PLACEHOLDER.search(text) else _signs(page)
    if any(map(_PRODUCT.search, own)) and (signs or not is_installing):
        return "requirements"
    is_named = any(map(_DOMAIN.search, own)) or any(map(_DOMAINS.fullmatch, folders))
    if is_named and not _INTERNET.search(f"{name}\n{text}"):
        return "domain"
    if signs >= 2 or any(map(_PRODUCT.search, folders)):
        return "requirements"
    if any(map(_LIKELY.search, own)) or any(map(_LIKELY.fullmatch, folders)):
        if signs:
            return "requirements"
        if not is_installing:
            is_whole = any(map(_LIKELY_WHOLE.fullmatch, [name, *folders[-1:]]))
            demands = len(_DEMAND.findall(text))
            if "requirements" in (name, *folders) or demands >= (1 if is_whole else 3):
                return "requirements"
    if signs and any(map(_LIKELY_WHOLE.fullmatch, [name, *folders])):
        return "requirements"
    return "domain" if re.fullmatch(r"[^.]+", page.setting("domain")) else None


def _signs(page: Page) -> int:
    """How many stories, sets of criteria and requirements' ids it has."""
    count = 0
    for block in page.top.walk():
        if block.kind != "fence":
            id_, text = phrases.identified(block.text, is_heading=block.kind == "heading")
            label = text.partition(":")[0].lower()
            count += bool(
                _OWN_ID.match(id_)
                or phrases.STORY.match(phrases.labelled(text, block.bold)[1])
                or (
                    block.kind != "cell" and "accept" in label and phrases.role(label) == "criteria"
                )
                or (block.kind == "heading" and text.startswith("Requirement: "))
            )
    return count


def _plain(text: str) -> str:
    return " ".join(part for part in words.parts(text) if not part.isdigit())
