"""The everyday phrasings of the built-in questions.

A phrasing must fit the whole question, and a name is one word unless it is quoted. So a question
with one more condition, or a negation, fits none, and is not given another question's answer.
"""

from __future__ import annotations

import functools
import re
from typing import Any, NamedTuple

IMPACT = "impact"


class Phrased(NamedTuple):
    """`kinds`, if there are any, are the only ones that were asked for.

    `nouns` say what a parameter names, as in "the orders table".
    """

    name: str
    parameters: dict[str, Any]
    kinds: tuple[str, ...]
    nouns: dict[str, str]


_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_KINDS = {
    "functions": ("Function", "Method"),
    "methods": ("Method",),
    "classes": ("Class",),
    "variables": ("Variable",),
}
_LONGEST = 500
_NOT_NAMES = (
    "a|an|the|it|itself|them|this|that|what|who|whom|which|most|least|all|any|each|every|not|none"
    "|(?:no|any|some|every)(?:thing|one|body)|themselves|me|table|screen|function|method|class|file"
)
_NAME = (
    r"""(?:`[^`]+`|"[^"]+"|'[^']+'"""
    rf"|(?!(?:{_NOT_NAMES})(?: |$))[\w$./][\w$./:<>@#+\[\]-]*(?:\(\))?)"
)
_COUNT = rf"(?:[1-9][0-9]{{0,8}}|{'|'.join(_NUMBERS)})"
_SCORE = r"(?:0?\.[0-9]+|[01](?:\.0+)?)"
_LEAD = re.compile(
    r"(?:please,? )?(?:(?:can|could) you (?:please )?)?"
    r"(?:(?:(?:show|tell|give) me|show|list|find|get|print|display|(?:what|which|who|where) are"
    r"|what is|what's|(?:are|is) there|do we have) )?(?:(?:all of|all|any|every) )?"
    r"(?:(?:the|our) )?",
    re.IGNORECASE,
)
_TAIL = re.compile(
    r"(?: in (?:the|this|our|my) (?:code|codebase|project|app|application))?(?:,? please)?$",
    re.IGNORECASE,
)


def _named(parameter: str, nouns: str = "function|method|class|file|symbol|module") -> str:
    return (
        rf"(?:the )?(?:(?P<{parameter}__before>{nouns}) )?(?P<{parameter}>{_NAME})"
        rf"(?: (?P<{parameter}__after>{nouns}))?"
    )


def _those(nouns: str) -> str:
    """`which files`, or `files that`."""
    return rf"(?:(?:which|what) )?(?:{nouns})(?: that| which)?"


_SYMBOL, _ENTRY = _named("symbol"), _named("entry")
_TABLE, _SCREEN = _named("table", "table"), _named("screen", "screen")
_BASE, _METHOD = _named("base", "class"), "(?:a )?" + _named("method", "method")
_CHANGED = _named("name", "function|method|class|file|symbol|module|table|field|column")
_WHO = rf"(?:who|what|{_those('code|symbols?|functions?')})"
_FILES, _SCREENS = _those("(?:source )?files?|programs?"), _those("screens?")
_WRITERS = rf"(?:who|what|{_those('code')}|{_FILES})"
_WRITE = r"(?:(?:writes?|writing)(?: to| into)?|modif(?:y|ies)|changes?)"
_DEPTH = (
    rf"(?:,? (?:(?:up |down )?to|within|with|at most)(?: a)?(?: depth(?: of)?)? (?P<depth>{_COUNT})"
    r"(?: (?:calls?|levels?|steps?|hops?)(?: deep)?)?)?"
)
_DEFINE = r"(?:(?:defines?|implements?|overrides?|defining|implementing|overriding))"
_CODE = rf"(?:code|symbols|(?P<kinds>{'|'.join(_KINDS)}))"
_TOUCH = rf"{_FILES} (?:touch(?:es|ing)?|uses?|using|access(?:es|ing)?)"
_STATUS = r"(?:status(?:-like)?) (?:fields?|columns?)"
_ROUTES = r"(?:critical|most important|main) (?:user |navigation )?(?:paths|journeys|flows)"
_NODES = r"(?:nodes|code|parts|areas|entities)"
_WOULD = r"what (?:(?:would|will|could|might) )?"
_HURT = r"(?:breaks?|(?:be|is|gets?) (?:affected|impacted))"

_PHRASINGS = {
    "callers": (
        rf"{_WHO} (?:calls?|invokes?|(?:is|are) calling) {_SYMBOL}",
        rf"(?:callers?|call sites) (?:of|for) {_SYMBOL}",
        rf"calls to {_SYMBOL}",
        rf"where is {_SYMBOL} (?:called|invoked)(?: from)?",
        rf"where {_SYMBOL} is (?:called|invoked)(?: from)?",
        rf"where do we call {_SYMBOL}",
        rf"{_SYMBOL}'s callers",
    ),
    "callees": (
        rf"(?:{_WHO}|whom) does {_SYMBOL} (?:call|invoke)",
        rf"{_WHO} (?:(?:is|are) )?(?:called|invoked) (?:by|from) {_SYMBOL}",
        rf"(?:callees (?:of|for)|calls made by|called by) {_SYMBOL}",
        rf"what {_SYMBOL} calls",
    ),
    "call_chains": (
        rf"call (?:chains?|trees?|graph|paths?) (?:from|of|for|starting (?:at|from)) {_ENTRY}"
        + _DEPTH,
        rf"trace (?:the )?calls from {_ENTRY}{_DEPTH}",
        rf"(?:{_WHO} (?:is|are) )?reachable from {_ENTRY}{_DEPTH}",
        rf"what does {_ENTRY} (?:reach|(?:eventually|transitively) call|call transitively){_DEPTH}",
    ),
    "subclasses_with_method": (
        rf"{_those(f'subclass(?:es)? of {_BASE}')} {_DEFINE} {_METHOD}",
        rf"subclasses of {_BASE} with {_METHOD}",
        rf"{_those('classes')} (?:inherit(?:ing)? from|extend(?:ing)?|subclass) {_BASE} "
        rf"(?:(?:and|that) )?{_DEFINE} {_METHOD}",
    ),
    "import_cycles": (
        r"(?:import|include|dependency) (?:cycles?|loops?)",
        r"(?:circular|cyclic(?:al)?) (?:imports?|includes?|dependenc(?:y|ies))",
        rf"{_those('files|modules')} (?:import|include) (?:each other|one another)",
    ),
    "unused": (
        rf"(?:unused|dead|unreferenced) {_CODE}",
        rf"{_those(_CODE)} (?:is|are) (?:unused|dead|(?:never|not) (?:used|referenced))",
        r"(?:unused|never used)",
    ),
    "status_writers": (
        rf"{_WRITERS} {_WRITE} (?:a )?tables? (?:with|that ha(?:s|ve)) (?:a )?{_STATUS}",
        rf"{_WRITERS} {_WRITE} (?:a |the )?{_STATUS}",
        r"status writers",
    ),
    "table_writers": (
        rf"{_WRITERS} {_WRITE} {_TABLE}",
        rf"(?:writers (?:of|to|for)|writes to) {_TABLE}",
        rf"where is {_TABLE} (?:written(?: to)?|modified)",
    ),
    "cross_module_tables": (
        r"cross[- ]module tables",
        rf"{_those('tables')} (?:are )?written (?:in|by) one module (?:and|but) read (?:in|by) "
        r"another(?: module| one)?",
        rf"{_those('tables')} (?:(?:are )?shared (?:between|across) modules"
        r"|cross module boundaries)",
    ),
    "files_with_many_tables": (
        rf"(?:{_TOUCH}|files with) (?:many|a lot of|lots of) tables",
        rf"(?:{_TOUCH}|files with) at least (?P<least>{_COUNT}) tables",
        rf"(?:{_TOUCH}|files with) (?P<least>{_COUNT})(?:(?: or more|\+) tables| tables or more)",
        rf"(?:{_TOUCH}|files with) (?:more than|over) (?P<above>{_COUNT}) tables",
    ),
    "unrendered_screens": (
        r"(?:unrendered|orphan(?:ed)?) screens",
        rf"{_SCREENS} (?:(?:is|are) )?(?:(?:never|not) rendered|unrendered)",
        rf"{_SCREENS} (?:aren't rendered|(?:does )?nothing renders?)",
    ),
    "all_screens": (
        r"screens?(?: and (?:their|the) (?:navigation|transitions))?",
        rf"{_SCREENS} (?:are there|exist|do we have|does (?:the|this) (?:app|application) have)",
        r"(?:screen|navigation) map|how are (?:the )?screens connected",
    ),
    "critical_paths": (
        rf"(?:(?:top )?(?P<limit>{_COUNT}) )?(?:most )?{_ROUTES}"
        r"(?: through (?:the|this) (?:app|application|screens))?",
    ),
    "screen_context": (
        rf"(?:screen )?context (?:of|for) {_SCREEN}",
        rf"what does {_SCREEN} touch",
        rf"(?:everything about|about|describe|on) (?=.* screen$|(?:the )?screen ){_SCREEN}",
    ),
    "high_risk_nodes": (
        rf"(?:high[- ]risk|riskiest|risky|most risky) {_NODES}",
        rf"{_those(_NODES)} (?:is|are) (?:the )?(?:high[- ]risk|riskiest|risky|most at risk)",
        rf"(?:{_those(_NODES)} (?:with|has|have)|what has) (?:a )?risk(?: score)? "
        rf"(?:of )?at least (?P<min_risk_score>{_SCORE})",
    ),
    "unimplemented_requirements": (
        r"unimplemented requirements",
        rf"{_those('requirements?')} (?:(?:(?:is|are) )?(?:still )?(?:unimplemented|not "
        r"(?:yet )?implemented)|(?:aren't|(?:haven't|have not) been) implemented"
        r"|(?:have no|lack an|without(?: an)?) implementation|(?:does )?nothing implements?)"
        rf"(?: yet)?(?:,? (?:with|at) a score of at least (?P<min_score>{_SCORE}))?",
    ),
    IMPACT: (
        rf"(?:impact|blast radius)(?: analysis)? (?:of|for) (?:changing |a change to )?{_CHANGED}"
        + _DEPTH,
        rf"(?:{_WOULD})?{_HURT} (?:if|when) (?:I|we|you) (?:change|modify|remove|delete|rename)d? "
        rf"{_CHANGED}{_DEPTH}",
        rf"(?:{_WOULD})?(?:{_HURT}|affected) (?:if|when) {_CHANGED} (?:changes|is changed){_DEPTH}",
        rf"(?:{_WOULD}{_HURT}|affected) by (?:changing|a change to) {_CHANGED}{_DEPTH}",
        rf"what (?:would|does|will) (?:changing|a change to) {_CHANGED} (?:affect|break|reach)",
        rf"if (?:I|we) change {_CHANGED},? {_WOULD}{_HURT}",
        rf"(?:who|what) depends on {_CHANGED}{_DEPTH}",
    ),
}


def recognise(question: str) -> Phrased | None:
    if len(question) > _LONGEST:
        return None
    plain = question.translate(str.maketrans("\u2018\u2019\u201c\u201d", "''\"\""))
    text = _TAIL.sub("", " ".join(plain.split()).rstrip("?!. "))
    lead = _LEAD.match(text)
    assert lead is not None
    for name, pattern in _compiled():
        if found := pattern.fullmatch(text[lead.end() :]) or pattern.fullmatch(text):
            return _phrased(name, {key: word for key, word in found.groupdict().items() if word})
    return None


@functools.cache
def _compiled() -> list[tuple[str, re.Pattern[str]]]:
    return [(name, re.compile(each, re.I)) for name, some in _PHRASINGS.items() for each in some]


def _phrased(name: str, words: dict[str, str]) -> Phrased:
    kinds = _KINDS.get(words.pop("kinds", "").lower(), ())
    parameters: dict[str, Any] = {}
    nouns = {}
    for key, word in words.items():
        if "__" in key:
            nouns[key.partition("__")[0]] = word.lower()
        elif key == "above":
            parameters["least"] = _count(word) + 1
        elif key in ("depth", "least", "limit"):
            parameters[key] = _count(word)
        elif key.endswith("score"):
            parameters[key] = float(word)
        else:
            parameters[key] = (word[1:-1] if word[0] in "`'\"" else word).removesuffix("()")
    return Phrased(name, parameters, kinds, nouns)


def _count(word: str) -> int:
    if word.isdecimal():
        return int(word)
    return next(n for n, each in enumerate(_NUMBERS, 1) if re.fullmatch(each, word, re.I))
