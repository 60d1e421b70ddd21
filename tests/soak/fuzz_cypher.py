"""Cypher to fuzz with: generated statements, and mutations of those and of the docs' examples."""

import functools
import re
from pathlib import Path

from tests.soak import fuzz_cypher_grammar as grammar
from tests.soak import fuzz_cypher_values as values
from tests.soak.fuzz_cypher_queries import Queries
from tests.soak.fuzz_cypher_shapes import large
from tests.soak.fuzz_mutation import mutated

_DOCS = Path(__file__).parents[2] / "docs"
_TOKEN = re.compile(r"'[^']*'|`[^`]*`|\$?\w+|\.\.|[<>=!+|:]+|\S")
_CHARACTERS = (
    "()[]{}<>-+*/\\|&!%^=~.,:;$'\"`_ \t\n\r09exuU#@?\0\x1c\x85\xa0é²٣\u2028\ud800\U0001f600"
)
_LITERALS = [each for literals in values.LITERALS.values() for each in literals]


@functools.cache
def examples():
    pages = [page.read_text() for page in sorted(_DOCS.glob("*.md"))]
    blocks = [block for page in pages for block in re.findall(r"```cypher\n(.*?)```", page, re.S)]
    return [each.strip() for block in blocks for each in block.split(";") if each.strip()]


@functools.cache
def _example_tokens():
    return _TOKEN.findall(" ".join(examples()))


def statement(random):
    queries = Queries(random)
    sources = [queries.query, queries.call, lambda: grammar.sentence(random)]
    if random.random() < 0.02:
        return large(random)
    if random.random() < 0.72:
        return random.choice(sources)()
    text = random.choice(examples()) if random.random() < 0.6 else random.choice(sources)()
    return random.choice([_swap_alike, _swap_alike, _edit_tokens, _edit_characters])(text, random)


def _edit_characters(text, random):
    if random.random() < 0.5 and (strings := list(re.finditer(r"'[^']+'", text))):
        # Dates, patterns and numbers in strings have readers of their own.
        start, end = random.choice(strings).span()
        inner = mutated(text[start + 1 : end - 1], _CHARACTERS + text, random)
        return text[: start + 1] + "".join(inner) + text[end - 1 :]
    return "".join(mutated(text, _CHARACTERS, random))


def _edit_tokens(text, random):
    return " ".join(mutated(_TOKEN.findall(text), _example_tokens(), random))


def _swap_alike(text, random):
    """Put a literal for a literal, or a name for a name, which keeps the syntax whole."""
    literals = list(re.finditer(r"'[^']*'|\b\d+\b", text))
    if literals and random.random() < 0.5:
        old, new = random.choice(literals), random.choice(_LITERALS)
    elif names := list(re.finditer(r"\b[A-Z]?[a-z]\w*", text)):
        old, new = random.choice(names), random.choice(names)[0]
    else:
        return text
    return text[: old.start()] + new + text[old.end() :]
