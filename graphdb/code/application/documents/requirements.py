"""A product document's tree of requirements."""

from __future__ import annotations

import re
from collections import Counter

from graphdb.code.application.documents import mentions, phrases
from graphdb.code.application.documents.blocks import Block, Page
from graphdb.code.application.documents.notes import Requirement
from graphdb.code.application.documents.phrases import Role

_NAME_COLUMN = re.compile(r"(?:(?:requirement|feature) )?(?:name|title)|requirement|feature", re.I)
_SENTENCE_END = re.compile(r"(?<=[a-z)`]{2}[.!?])\s+(?=[A-Z])")
_STATED_ID = re.compile(rf"(?i:id): `?({phrases.ID})`?")
_STORIES = re.compile(r"\bstories$", re.I)
_LONGEST_NAME = 160
_LISTS = ("criteria", "scenario", "stories", "flags")


def tree(page: Page, file_name: str) -> list[Requirement]:
    """The title is a requirement only if it has more than a description, or nothing under it."""
    id_, title = phrases.identified(page.title or file_name, is_heading=True)
    id_ = id_ or phrases.identified(page.setting("id"))[0]
    top = Requirement(phrases.title(title) or id_, page.top.line, id_)
    for key in "feature_flag", "feature_flags", "flag", "flags":
        for value in page.settings.get(key, ()):
            top.flags.update(dict.fromkeys(mentions.flags_listed(value), 1))
    is_list = phrases.role(title) == "group" or _STORIES.search(title)
    _section(page.top.children, top, "group" if is_list else None)
    _place_flags(top)
    is_own = top.id or top.stories or top.criteria or top.flags
    found = [top] if is_own or (top.paragraphs and not top.parts) else top.parts
    taken = Counter[str]()
    if found is not top.parts:  # Its parts' anchors must not change when it gains a story.
        _anchor(top.parts, "", taken)
        top.anchor = top.id if top.id and top.id not in taken else ""
    else:
        _anchor(found, "", taken)
    return found


def _anchor(requirements: list[Requirement], above: str, taken: Counter[str]) -> None:
    for each in requirements:
        anchor = each.id or above + ("-".join(re.findall(r"\w+", each.name.lower())) or "-")
        taken[anchor] += 1
        each.anchor = anchor + (f"[{taken[anchor]}]" if taken[anchor] > 1 else "")
        _anchor(each.parts, f"{each.anchor}/", taken)


def _place_flags(top: Requirement) -> None:
    """A flag in the document's own list gates the whole only if no part has it."""
    waiting = list(top.parts)
    while waiting:
        waiting += (part := waiting.pop()).parts
        for flag in part.flags:
            top.flags.pop(flag, None)


def _section(blocks: list[Block], owner: Requirement, role: Role | None) -> None:
    """A label holds for the list after it. A paragraph with an id owns what follows it."""
    current, label, has_listed, scenario = owner, role, False, ""
    for block in _with_steps_joined(blocks):
        if scenario and phrases.SCENARIO.match(block.text) and block.kind != "fence":
            current.criteria.append(f"{scenario}: {' '.join(block.text.split())}")
            _note(block, current)
            has_listed = True
        elif block.kind == "heading":
            _heading(block, owner, role)
        elif block.kind == "paragraph":
            found, rest = phrases.labelled(block.text, block.bold)
            scenario = rest if found == "scenario" and "\n" not in rest else ""
            if not found and (part := _identified(block, owner, role)):
                current, label = part, None
                continue
            if role == "group" and phrases.STORY.match(block.text):
                current, label = _part(block, "", block.text, owner), None
                continue
            if found or has_listed:
                label, has_listed = role if current is owner else None, False
            if found and (not rest or found == "scenario"):
                label = found
            if found == "scenario" and "\n" in rest:  # Its steps follow with no blank line.
                _text(block, rest.replace("\n", ": ", 1), current, found)
            elif found != "scenario":
                _text(block, rest if found else block.text, current, found or label)
        else:
            has_listed = True
            {"item": _item, "row": _row, "fence": _fence}[block.kind](block, current, label)


def _heading(block: Block, owner: Requirement, outer: Role | None) -> None:
    id_, text = phrases.identified(block.text, is_heading=True)
    role, rest = (None, "") if id_ else (phrases.role(text), "")
    if not id_ and not role:
        role, rest = phrases.labelled(text, "")
        if role not in ("criteria", "scenario", "flags", "excluded"):
            role, rest = None, ""
    if phrases.AMBIGUOUS.fullmatch(text) and (outer == "group" or _has_criteria(block)):
        role = None
    if role == "excluded" or not block.text:
        return
    if role == "scenario" or phrases.is_criterion(id_) or (outer == "criteria" and not role):
        _scenario(block, rest or text, owner)
    elif outer == "flags" and not role:
        owner.flags.update(dict.fromkeys(mentions.flags_listed(text), block.line))
    elif role:
        if role == "flags" and rest:
            _text(block, rest, owner, role)
        _section(block.children, owner, "aside" if (outer, role) == ("aside", "detail") else role)
    else:
        part = Requirement(phrases.title(text) or id_, block.line, id_)
        _note(block, part)
        if phrases.STORY.match(text):
            part.stories.append(text)
        _section(block.children, part, None)
        if outer not in ("aside", "detail") or id_ or part.stories or part.criteria:
            owner.parts.append(part)
        else:
            owner.parts += part.parts
            if outer == "detail":
                owner.paragraphs += part.paragraphs
                owner.mentions += part.mentions
                owner.flags |= part.flags


def _scenario(block: Block, name: str, owner: Requirement) -> None:
    """A named criterion, or a named group of them."""
    inner = Requirement("", 0)
    _section(block.children, inner, "criteria")
    _note(block, owner)
    owner.criteria += [f"{name}: {each}" for each in inner.criteria] or [name]
    owner.mentions += inner.mentions
    owner.flags |= inner.flags
    owner.parts += inner.parts


def _item(block: Block, owner: Requirement, role: Role | None) -> None:
    if role == "excluded" or not block.text:
        return
    if box := phrases.CHECKBOX.match(block.text):
        block.text, block.bold = block.text[box.end() :], phrases.CHECKBOX.sub("", block.bold, 1)
    found, rest = phrases.labelled(block.text, block.bold)
    if found == "scenario":
        _scenario(block, rest or block.text, owner)
    elif (
        found
        and role not in ("criteria", "flags")
        and (role != "group" or found in _LISTS or not rest)
    ):
        _text(block, rest, owner, found)
        _section(block.children, owner, found)
    elif part := _identified(block, owner, role):
        _section(block.children, part, None)
    elif role == "group" or (role == "stories" and _has_criteria(block)):
        _section(block.children, _part(block, "", block.text, owner), None)
    else:
        _text(block, block.text, owner, "criteria" if box and role in (None, "detail") else role)
        _section(block.children, owner, "detail" if role in ("flags", "stories") else role)


def _has_criteria(block: Block) -> bool:
    return any(
        (block.kind == "item" and phrases.CHECKBOX.match(each.text))
        or phrases.labelled(each.text, each.bold)[0] == "criteria"
        or (each.kind == "heading" and phrases.role(each.text) == "criteria")
        for each in block.children
    )


def _identified(block: Block, owner: Requirement, role: Role | None) -> Requirement | None:
    id_, text = phrases.identified(block.text)
    if not id_ or phrases.is_criterion(id_) or role in ("criteria", "aside", "excluded"):
        return None
    if re.match(rf"{re.escape(id_)},? +[a-z]", block.text) and not block.bold:
        return None  # "REQ-1 depends on ..." speaks of it.
    return _part(block, id_, text, owner)


def _part(block: Block, id_: str, text: str, owner: Requirement) -> Requirement:
    """It is named by the words in bold, or else by its first sentence."""
    lead = phrases.identified(block.bold)[1]
    if lead and text.startswith(lead) and not phrases.STORY.match(text):
        name, text = lead, text[len(lead) :].lstrip(" \n:.\u2013\u2014-")
    else:
        name = _SENTENCE_END.split(text, 1)[0]
    part = Requirement(_shortened(phrases.title(name)) or id_, block.line, id_)
    owner.parts.append(part)
    _text(block, text, part, None)
    return part


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[:_LONGEST_NAME].rpartition(" ")[0] + "…"


def _row(row: Block, owner: Requirement, role: Role | None) -> None:
    cells = [cell for cell in row.children if cell.text]
    if not cells or role == "excluded":
        return
    id_, rest = phrases.identified(cells[0].text)
    named = next((cell for cell in cells if _NAME_COLUMN.fullmatch(cell.column)), None)
    if role == "flags" or phrases.role(cells[0].column) == "flags":
        flags = [cell for cell in cells if phrases.role(cell.column) == "flags"] or cells
        _flag_row(row, mentions.flags_listed(flags[0].text), owner)
    elif role == "criteria" or phrases.is_criterion(id_):
        steps = [
            f"{cell.column} {cell.text}" if phrases.STEP.fullmatch(cell.column) else cell.text
            for cell in cells[bool(id_ and not rest) or cells[0].text.isdigit() :]
        ]
        _text(row, " ".join(steps), owner, "criteria")
        for cell in cells:
            _note(cell, owner)
    elif role != "aside" and (
        id_ or (named and (role == "group" or named.column.lower() == "requirement"))
    ):
        others = cells[1:] if id_ and not rest else cells
        named = named or (others or cells)[0]
        part = _part(named, id_, phrases.identified(named.text)[1], owner)
        for cell in others:
            if cell is not named:
                _cell(cell, phrases.role(cell.column) or "aside", part)
    elif len(cells) == 2 and (label := phrases.role(cells[0].text)):
        _cell(cells[1], label, owner)
    else:
        for cell in cells:
            _cell(cell, phrases.role(cell.column) or role, owner)


def _flag_row(row: Block, flags: list[str], owner: Requirement) -> None:
    """The row may say which of the requirements so far its flag gates."""
    texts = " ".join(cell.text for cell in row.children)
    said = {*re.findall(phrases.ID, texts), *(cell.text for cell in row.children if cell.text)}
    gated, waiting = [], list(owner.parts)
    while waiting:
        waiting += (part := waiting.pop()).parts
        if part.id in said or part.name in said:
            gated.append(part)
    for each in gated or [owner]:
        each.flags.update(dict.fromkeys(flags, row.line))


def _cell(cell: Block, role: Role | None, owner: Requirement) -> None:
    for text in cell.text.split("\n") if role == "criteria" else [cell.text]:
        _text(cell, re.sub(r"^(?:[-*\u2022]|\d+\.) ", "", text), owner, role)


def _fence(block: Block, owner: Requirement, role: Role | None) -> None:
    """Only Gherkin's scenarios are taken from it."""
    if role in ("aside", "excluded"):
        return
    lines = [Block("item", block.line, each.strip()) for each in block.text.split("\n")]
    name = ""
    for step in _with_steps_joined(lines):
        if re.match(r"Scenario(?: Outline)?:", step.text):
            name = step.text.partition(":")[2].strip() + ": "
        elif re.match(r"(?:Given|When|GIVEN|WHEN) .* (?:Then|THEN) ", step.text):
            owner.criteria.append(name + step.text)
            name = ""


def _with_steps_joined(blocks: list[Block]) -> list[Block]:
    """Given, When and Then on lines of their own are one criterion. So with a story's parts."""
    joined: list[Block] = []
    last = ""  # The last of those three words in the scenario that is open.
    for block in blocks:
        step = phrases.STEP.match(block.text) if block.kind in ("item", "paragraph") else None
        word = step[1].lower() if step else ""
        follows = {"when": ("given",), "then": ("given", "when"), "given": (), "": ()}
        is_story = bool(joined) and joined[-1].text.startswith(("As a", "As the"))
        if last in follows.get(word, ("given", "when", "then")) or (
            is_story and block.kind == joined[-1].kind and phrases.STORY_PART.match(block.text)
        ):
            joined[-1].text += f" {block.text}"
            joined[-1].children += block.children
        else:
            joined.append(block)
            last = ""
        if word in ("given", "when") or (last and word == "then"):
            last = "then" if re.search(r"(?i)\bthen\b", block.text) else word
    return joined


def _text(block: Block, text: str, owner: Requirement, role: Role | None) -> None:
    text = " ".join(text.split()) if role != "flags" else text
    if not text or role == "excluded":
        return
    if (stated := _STATED_ID.fullmatch(text)) and not owner.id:
        owner.id = stated[1]
    elif role != "criteria" and phrases.STORY.match(text):
        owner.stories.append(text)
    elif role == "aside":
        return
    elif role == "flags":
        owner.flags.update(dict.fromkeys(mentions.flags_listed(text), block.line))
        return
    elif role == "stories" and block.kind != "paragraph":
        owner.stories.append(text)
    elif (
        (role in ("criteria", "scenario") and not text.endswith(":"))
        or phrases.SCENARIO.match(text)
        or phrases.is_criterion(phrases.identified(text)[0])
    ):
        owner.criteria.append(text)
    else:
        owner.paragraphs.append(text)
    _note(block, owner)


def _note(block: Block, owner: Requirement) -> None:
    owner.mentions += mentions.of_block(block)
    for flag in mentions.flags_in(block.text):
        owner.flags.setdefault(flag, block.line)
