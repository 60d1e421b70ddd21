"""Completion by context. Names are read at each key, so they are never out of date."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from graphdb.cli.shell import commands, names
from graphdb.cli.shell.context import Nesting
from graphdb.cli.shell.interpreter import Interpreter
from graphdb.cli.shell.splitting import Lexeme, placed_pieces, scan, unquoted
from graphdb.cli.terminal import printable
from graphdb.errors import GraphDBError
from graphdb.ontology.lexicon import Namespace
from graphdb.ontology.lookup import NOUNS
from graphdb.query.runtime.library import AGGREGATES, BUILT_IN
from graphdb.values.spelling import as_name

_LONGEST = 20_000  # Characters. The whole entry is read again at each key.
_CURSOR = "\0"  # Stands where the cursor is, to find the piece that it is in.
_DOTTED = re.compile(r"(?:\w+\.)+$")

# In an ontology statement, what follows each keyword.
_NAMED_AFTER: dict[str, Namespace] = {
    **dict.fromkeys(["CLASS", "EXTENDS", "SUPERCLASS"], "class"),
    **dict.fromkeys(["ATTRIBUTE", "HAS", "SET", "REMOVE"], "property"),
    **dict.fromkeys(["RELATIONSHIP", "RECIPROCAL", "GROUP", "IN"], "relationship"),
    "PROJECT": "project",
    "RULE": "rule",
    "TEMPLATE": "template",
    "FOR": "class",
}
_ONTOLOGY_STATEMENT = re.compile(
    r"(ALTER|DROP|DESCRIBE|CREATE) (ABSTRACT )?(CLASS|ATTRIBUTE|RELATIONSHIP|PROJECT|TEMPLATE)\b"
    r"|(ALTER|DROP) RULE\b"
)


class ShellCompleter(Completer):
    def __init__(self, shell: Interpreter) -> None:
        self._shell = shell

    def get_completions(self, document: Document, event: CompleteEvent) -> list[Completion]:
        text = document.text_before_cursor
        # Unasked, a menu opens only within a word, or after a sign that a name must follow.
        if len(text) > _LONGEST or not (
            event.completion_requested or re.search(r"[\w:.$`/]\Z", text[-1:])
        ):
            return []
        pieces = [piece for _, piece in placed_pieces(text + _CURSOR)]
        if not pieces or not pieces[-1].text.endswith(_CURSOR):
            return []  # It is in a comment between them.
        typed = pieces[-1].text[:-1]
        with suppress(GraphDBError):  # Running the statement will say what is wrong.
            if pieces[-1].is_command:
                return list(self._in_command(typed, event))
            return list(self._in_cypher(typed))
        return []

    def _in_command(self, typed: str, event: CompleteEvent) -> Iterator[Completion]:
        word, argument = commands.parts(typed)
        if word == typed:
            for name, each in commands.COMMANDS.items():
                if f":{name}".startswith(word.lower()):
                    yield Completion(f":{name}", -len(word), display_meta=each.help[0])
        elif (command := commands.called(word)) is None:
            return
        elif command.name == "param":
            if " " in argument or "{" in argument:
                yield from self._in_cypher(f"RETURN {argument}")
            else:
                yield from _names(self._shell.parameters, argument, "parameter")
        elif command.argument == "FILE":
            for path in PathCompleter(expanduser=True).get_completions(Document(argument), event):
                slash = os.sep if path.display_text.endswith("/") else ""
                yield Completion(path.text + slash, display=printable(path.display_text))
        elif command.choices:
            with self._shell.session.showing() as graph:
                choices = list(command.choices(graph.ontology))
            yield from _names(choices, argument, "")

    def _in_cypher(self, typed: str) -> Iterator[Completion]:
        if list(scan(typed + _CURSOR))[-1].kind == "blank":
            return  # It is in a comment.
        lexemes, word = list(scan(typed)), ""
        if lexemes and (_is_name(lexemes[-1]) or lexemes[-1].text[0] in "$`"):
            word = lexemes.pop().text
        elif lexemes and lexemes[-1].kind in ("open", "number", "string"):
            return
        if word.startswith("`") and lexemes and lexemes[-1].text == "$":
            word = lexemes.pop().text + word
        nesting = Nesting()
        for lexeme in lexemes:
            nesting.take(lexeme)
        if word.startswith("$"):
            yield from _names(sorted(self._shell.parameters), word[1:], "parameter")
        elif nesting.expects_label:
            is_type = nesting.inside == "relationship"
            yield from self._ontology("relationship" if is_type else "class", word)
        elif nesting.last == ".":
            yield from self._after_dot(typed.removesuffix(word), word, nesting)
        elif nesting.expects_key:
            yield from self._ontology("property", word)
        elif nesting.last == "UNDER" and nesting.inside == "relationship":
            yield from self._ontology("template", word)
        elif nesting.last == "CALL":
            yield from _words(_procedures(), word, "procedure")
        elif namespace := _namespace(nesting):
            yield from self._ontology(namespace, word)
        elif outputs := _outputs(nesting):
            yield from _names(outputs, word, "column")
        elif not nesting.words:
            yield from _keywords(names.keywords()[1], word)
        elif nesting.last != "AS":
            yield from _names(_variables(lexemes), word, "variable")
            yield from _keywords(names.keywords()[0], word)
            yield from _words(_functions(), word, "function")

    def _after_dot(self, before: str, word: str, nesting: Nesting) -> Iterator[Completion]:
        dotted = found[0] if (found := _DOTTED.search(before[-200:])) else ""
        if nesting.words[: -2 * dotted.count(".")][-1:] == ["CALL"]:
            yield from _words(_procedures(), dotted + word, "procedure")
        elif functions := dotted and list(_words(_functions(), dotted + word, "function")):
            yield from functions
        else:
            yield from self._ontology("property", word)

    def _ontology(self, namespace: Namespace, word: str) -> Iterator[Completion]:
        """The names in the shell's language, or if none of those fits, in any."""
        with self._shell.session.reading() as graph:
            for tag in dict.fromkeys((self._shell.session.language, None)):
                known = names.current_names(names.in_language(graph, tag).ontology, namespace)
                if found := list(_names(known, word, NOUNS[namespace])):
                    break
        return iter(found)


def _is_name(lexeme: Lexeme) -> bool:
    return lexeme.kind in ("name", "quoted")


def _namespace(nesting: Nesting) -> Namespace | None:
    words = nesting.words
    if not _ONTOLOGY_STATEMENT.match(" ".join(words[:3])):
        return None
    while words[-1:] == [","]:  # Go back to the start of a list.
        words = words[:-2]
    return _NAMED_AFTER.get(words[-1]) if words else None


def _outputs(nesting: Nesting) -> list[str]:
    """After YIELD, the columns of the procedure that was called last."""
    words = nesting.words
    while words[-1:] == [","]:
        words = words[:-2]
    if words[-1:] != ["YIELD"]:
        return []
    name = re.split(r" \(| YIELD", " ".join(words).rpartition("CALL ")[2])[0]
    procedure = BUILT_IN.procedures.get(name.replace(" ", "").lower())
    return [field.name for field in procedure.outputs] if procedure else []


def _variables(lexemes: list[Lexeme]) -> list[str]:
    """The names that a pattern or AS has introduced."""
    tokens = [lexeme for lexeme in lexemes if lexeme.kind != "blank"]
    pairs = itertools.pairwise(tokens)
    found = (name for sign, name in pairs if sign.text.upper() in ("(", "[", "AS", "YIELD"))
    return sorted({unquoted(name.text) for name in found if _is_name(name)})


def _functions() -> list[str]:
    return sorted({each.name for each in (*BUILT_IN.functions.values(), *AGGREGATES.values())})


def _procedures() -> list[str]:
    return sorted(each.name for each in BUILT_IN.procedures.values())


def _keywords(keywords: Iterable[str], word: str) -> Iterator[Completion]:
    """In lower case, for someone who types them so."""
    return _words(sorted(map(str.lower, keywords) if word.islower() else keywords), word, "keyword")


def _words(words: Iterable[str], typed: str, kind: str) -> Iterator[Completion]:
    for word in words:
        if word.lower().startswith(typed.lower()):
            yield Completion(word, -len(typed), display_meta=kind)


def _names(known: Iterable[str], typed: str, kind: str) -> Iterator[Completion]:
    """Those that begin with what is typed, in backticks where they need them."""
    start = typed.strip("`").casefold()
    for name in known:
        if name.casefold().startswith(start):
            yield Completion(as_name(name), -len(typed), printable(name), kind)
