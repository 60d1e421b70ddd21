"""How people head and word the parts of a product document."""

from __future__ import annotations

import re
from typing import Literal

Role = Literal["criteria", "scenario", "stories", "flags", "group", "detail", "aside", "excluded"]

_ROLES: dict[Role, str] = {
    "criteria": r"acceptance(?: (?:criteri(?:a|on)|tests?|scenarios?|conditions?))?|acs?|criteria"
    r"|definition of done|done when|conditions of satisfaction|(?:test )?scenarios"
    r"|expected (?:behaviou?rs?|results?)",
    "scenario": r"scenario(?: outline)?(?: \d+)?",
    "stories": r"(?:(?:primary |core |key )?user |job )?stor(?:y|ies)"
    r"|user (?:scenarios|stories) and [\w ]+|user scenarios",
    "flags": r"(?:feature |release )?(?:flag|toggle)s?(?: names?| keys?)?|feature (?:gate|switch)"
    r"(?:e?s)?|gated by|behind flag",
    "group": r"(?:(?:non ?)?functional|product|business|detailed|core|key|main|user|system|added"
    r"|modified|technical|high level|mvp|feature|specific|other|and| )*"
    r"(?:requirements|features|capabilities|functionality)(?: list)?|(?:non ?)?functional|epics"
    r"|use cases|(?:must|should|could|nice to) haves?|p[0-3]|in scope|mvp|phase \d+",
    "excluded": r"non ?goals?(?: .*)?|(?:.* )?out of scope(?: .*)?|not in scope|won t haves?"
    r"|(?:[\w ]+ )?exclusions|deferred|future(?: \w+)?"
    r"|(?:alternatives|options)(?: considered)?|(?:removed|rejected)"
    r"(?: requirements| ideas)?|change ?log|(?:revision|version|document|change) history"
    r"|(?:open )?questions|open issues|(?:table of )?contents|toc",
    "detail": r"description|details?|(?:product |project |feature )?overview|(?:executive )?summary"
    r"|introduction|purpose|behaviou?r|(?:business )?rules|edge cases|(?:proposed )?solution"
    r"|(?:(?:implementation|technical|design|dev) )?notes?|implementation(?: details)?"
    r"|implemented (?:by|in)|(?:user |main |alternative )?flows?|(?:pre|post) ?conditions"
    r"|api|endpoints?|screens?|code|ui|ux|design|roll ?out(?: plan)?|tl dr",
    "aside": r"(?:(?:business|product|user|project|key|primary) )?(?:goals?|objectives?|vision)"
    r"|background|context|motivation|rationale|problem(?: statement)?|scope|why(?: .*)?"
    r"|(?:success |key )?(?:metrics|kpis)|success criteria|measurable outcomes|assumptions"
    r"|constraints|dependencies|risks?|mitigations?|timeline|milestones|roadmap|schedule"
    r"|(?:release|launch|test) plan|stakeholders|team|owners?|authors?|approvals?|sign off"
    r"|(?:user )?personas?|(?:target )?audience|target users|users|glossary|definitions"
    r"|terminology|references|related(?: \w+)?|links|resources|see also|appendix(?: .*)?|faq"
    r"|status|priority|estimate|version|date|created|last updated|conclusion|next steps"
    r"|key entities|(?:technical|design) considerations|(?:technical )?architecture"
    r"|tech(?:nical|nology)? stack|competit\w+(?: \w+)?|tasks|testing|examples?|mockups|wireframes",
}
_ROLE = re.compile("|".join(f"(?P<{role}>{pattern})" for role, pattern in _ROLES.items()))
_BY_NAME: dict[str | None, Role] = {role: role for role in _ROLES}
_NUMBER = re.compile(r"^[^\w`\[(\"']*(?:(?:\d+(?:\.\d+)*[.)]|\d+(?:\.\d+)+|[A-Z]\.|[IVX]+\.)\s+)?")
_STANDARDS = "UTF|SHA|ISO|RFC|CVE|AES|RSA|TLS|HTTP|PEP|IEEE|COVID|GPT|MD|BASE|UCS|GPL|BSD|EAN|CRC"
ID = (
    rf"(?!(?:{_STANDARDS})-)"
    r"(?:[A-Z][A-Z0-9]{0,9}(?:[-_][A-Z][A-Z0-9]{0,11}){0,2}-|(?:REQ|N?FR|US|UC|BR|AC|R)_?)"
    r"\d{1,6}(?:\.\d{1,3}){0,3}[a-z]?(?!\w|-\w)"
)
_LEADING_ID = re.compile(
    rf"(?:(?i:requirement|story|user story|feature|epic):? )?[\[(`]?({ID})[\])`]?"
    r"[\s:.|\u2013\u2014-]*"
)
_TRAILING_ID = re.compile(rf"(?:[\[(`]|\{{#)({ID})[\])`}}]$")
_PREFIX = re.compile(
    r"(?:requirement|feature(?: spec(?:ification)?)?|epic|(?:user )?story|use case|prd|spec"
    r"|product requirements(?: document)?)"
    r"(?:(?: [\d.]+)? ?(?::| [\u2013\u2014-])| \d[\d.]*) +",
    re.I,
)
_SUFFIX = re.compile(r" ?(?:\((?:priority[^()]*|P\d)\)\W*(?:MVP)?|\{#[\w-]+\})$", re.I)

# Stock headings that are also what some products are about.
AMBIGUOUS = re.compile(
    r"\W*[\d. ]*(?:users|tasks|team|schedule|timeline|notes|links|status|resources|approvals?"
    r"|milestones|rules|faq|questions|summary|glossary)",
    re.I,
)
CHECKBOX = re.compile(r"\[[ xX]\]\s+")
STORY = re.compile(
    r"\W{0,3}(?:as (?:an?|the) [^.]{1,120}?\b(?:I|we)(?: want| need| can| would|.d like| should"
    r"| must| expect| am able)|when [^.]{1,120}?\bI want to)\b",
    re.I,
)
STORY_PART = re.compile(r"I want\b|so that\b", re.I)
STEP = re.compile(r"(given|when|then|and|but)\b", re.I)
SCENARIO = re.compile(
    r"(?is:given\b.{1,600}?\bthen\b)|(?:WHEN|IF|WHILE)\b.{1,600}?\b(?:THEN|SHALL)\b"
)


def role(heading: str) -> Role | None:
    """None if it is no stock heading. "Goals and non-goals" has the role of its first half."""
    if len(heading) > 80:
        return None
    text = re.sub(r"\([^()]*\)", "", _NUMBER.sub("", heading)).lower()
    text = " ".join(re.findall(r"\w+", re.sub("[&/,]", " and ", text)))
    text = re.sub(r"^\d+ ", "", text)
    halves = [_ROLE.fullmatch(each) for each in text.split(" and ")]
    found = _ROLE.fullmatch(text) or (halves[0] if all(halves) else None)
    return _BY_NAME[found.lastgroup] if found else None


def labelled(text: str, bold: str) -> tuple[Role | None, str]:
    """The role of the label that it starts with, and what follows the label."""
    label, colon, rest = text.partition(":")
    if (colon or bold == text or text.istitle()) and (found := role(label)):
        return found, rest.strip()
    if bold and (found := role(bold)) in ("criteria", "stories", "flags"):
        return found, text[len(bold) :].lstrip(" \n\u2013\u2014-")
    return None, text


def identified(text: str, *, is_heading: bool = False) -> tuple[str, str]:
    """Its id or "", and the rest. Only a heading may have it at the end."""
    text = _NUMBER.sub("", text)
    if found := _LEADING_ID.match(text):
        return found[1], text[found.end() :]
    if is_heading and (found := _TRAILING_ID.search(text)):
        return found[1], text[: found.start()].rstrip()
    return "", text


def is_criterion(id_: str) -> bool:
    return bool(re.match(r"(?:AC|SC)(?![A-Z])", id_))


def title(text: str) -> str:
    if (prefix := _PREFIX.match(text)) and prefix.end() < len(text):
        text = text[prefix.end() :]
    return " ".join(_SUFFIX.sub("", text).replace("`", "").split()).rstrip(":. ")
