"""The shell's own commands. To add one, write a function under `@command`.

Its docstring is its help, and the first line of that its summary.
"""

from __future__ import annotations

import inspect
import os
import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from graphdb.cli.output import FORMATS
from graphdb.cli.shell import names, origins, parameters, subjects, trees
from graphdb.cli.shell.splitting import scan, unquoted
from graphdb.cli.terminal import printable, say
from graphdb.errors import GraphDBError, NotFoundError, ValidationError, did_you_mean
from graphdb.ontology.lookup import NOUNS
from graphdb.ontology.model import Ontology
from graphdb.values.languages import checked_tag, fallbacks
from graphdb.values.spelling import as_name

if TYPE_CHECKING:
    from graphdb.cli.shell.interpreter import Interpreter

Action = Callable[["Interpreter", str], None]
Choices = Callable[[Ontology], Iterable[str]]

_KEYS = """
End a statement with a semicolon; until then, Enter starts a new line.
Tab completes, Up and Ctrl-R recall, and Alt-Enter adds a line anywhere.
Ctrl-C cancels a statement, and Ctrl-D leaves.
SHOW CLASSES, SHOW ATTRIBUTES and SHOW RELATIONSHIPS list the ontology."""


class Exit(Exception):
    """The user asks to leave."""


class Command(NamedTuple):
    name: str
    argument: str  # As the help shows it: in brackets if it is optional.
    action: Action
    choices: Choices | None  # For completing the argument.

    @property
    def usage(self) -> str:
        return f":{self.name} {self.argument}".rstrip()

    @property
    def help(self) -> list[str]:
        return (inspect.getdoc(self.action) or self.name).split("\n")


COMMANDS: dict[str, Command] = {}
_ALIASES = {"quit": "exit", "q": "exit", "params": "param", "h": "help", "?": "help"}


def command(
    name: str, argument: str = "", choices: Choices | None = None
) -> Callable[[Action], Action]:
    def register(action: Action) -> Action:
        COMMANDS[name] = Command(name, argument, action, choices)
        return action

    return register


def parts(text: str) -> tuple[str, str]:
    """A command's first word, and the rest."""
    found = re.fullmatch(r"(?s)([^\s{]*)\s*(.*)", text)
    assert found is not None
    return found[1], found[2]


def called(word: str) -> Command | None:
    name = word.removeprefix(":").lower()
    return COMMANDS.get(_ALIASES.get(name, name))


def run(shell: Interpreter, text: str) -> None:
    word, argument = parts(text)
    chosen = _known(word)
    if argument and not chosen.argument:
        raise ValidationError(f":{chosen.name} takes no argument")
    if not argument and chosen.argument[:1].isalpha():
        raise ValidationError(f"expected {chosen.usage}")
    chosen.action(shell, argument)


def _known(word: str) -> Command:
    if chosen := called(word):
        return chosen
    bare = word.lstrip(":\\.").lower()
    hint = did_you_mean(_ALIASES.get(bare, bare), COMMANDS).replace("'", "':", 1)
    raise NotFoundError(f"there is no command {word[:40]!r}{hint or '; :help lists them'}")


def _classes(ontology: Ontology) -> list[str]:
    return names.current_names(ontology, "class")


@command("help", "[COMMAND]", lambda _: COMMANDS)
def _help(shell: Interpreter, argument: str) -> None:
    """List the commands, or explain one."""
    if argument:
        chosen = _known(argument)
        shell.display.text([chosen.usage, "", *chosen.help])
    else:
        width = max(len(each.usage) for each in COMMANDS.values())
        listed = [f"{each.usage:{width}}  {each.help[0]}" for each in COMMANDS.values()]
        shell.display.text(listed + _KEYS.split("\n"))


@command("use", "[PROJECT]", lambda ontology: names.current_names(ontology, "project"))
def _use(shell: Interpreter, argument: str) -> None:
    """Switch to a project, or list them.

    One that is missing reads as empty, and the first write creates it.
    """
    if argument:
        shell.session.use(unquoted(argument))
        shell.mention_absence()
    else:
        shell.execute("SHOW PROJECTS")


@command("param", "[NAME => VALUE]")
def _param(shell: Interpreter, argument: str) -> None:
    """Set $NAME for later statements, or list them all.

    A value is any Cypher expression, and is computed at once.

      :param code => 'AUS'
      :param since date() - duration('P7D')
      :param {low: 1, high: $limit * 2}
    """
    if any(lexeme.kind != "blank" for lexeme in scan(argument)):
        shell.parameters |= parameters.assigned(shell.session.view(), argument, shell.parameters)
    else:
        rows = sorted(shell.parameters.items())
        shell.display.rows(("name", "value"), rows, len(rows))


@command("format", "[FORMAT]", lambda _: FORMATS)
def _format(shell: Interpreter, argument: str) -> None:
    """Show rows as table, json, jsonl or csv."""
    if not argument:
        say(f"The format is {shell.display.format}")
    elif argument.lower() in FORMATS:
        shell.display.format = argument.lower()
    else:
        hint = did_you_mean(argument, FORMATS) or f"; the formats are {', '.join(FORMATS)}"
        raise ValidationError(f"there is no format {argument!r}{hint}")


@command("limit", "[ROWS|off]", lambda _: ["off"])
def _limit(shell: Interpreter, argument: str) -> None:
    """Show at most so many rows, or nodes of a tree.

    It starts at 1,000 at the prompt, and off in a script.
    It never limits what a statement writes.
    """
    if not argument:
        say(f"The limit is {f'{shell.display.limit:,}' if shell.display.limit else 'off'}")
    elif argument.lower() == "off":
        shell.display.limit = None
    elif re.fullmatch(r"[1-9][0-9]{0,17}", digits := argument.replace(",", "")):
        shell.display.limit = int(digits)
    else:
        raise ValidationError(f"expected a number above zero, or off, but found {argument!r:.40}")


@command("language", "[TAG|default]", lambda ontology: [*sorted(ontology.languages()), "default"])
def _language(shell: Interpreter, argument: str) -> None:
    """Show names in a language, such as de or pt-BR.

    It applies to nodes, relationships, SHOW, DESCRIBE, trees and completion.
    What has no name in it keeps its default name. Text that a query returns,
    such as n.name or labels(n), is data and stays; name(n, 'de') translates.
    """
    with shell.session.reading() as graph:
        known = sorted(graph.ontology.languages())
    listed = f"names are in {', '.join(known)}" if known else "no name is in any language"
    if not argument:
        say(f"The language is {shell.session.language or 'the default'}; {listed}")
    elif argument.lower() == "default":
        shell.session.language = None
    else:
        shell.session.language = tag = checked_tag(unquoted(argument))
        if set(fallbacks(tag)).isdisjoint(known):
            shell.display.warn(f"nothing has a name in {tag} yet" + f"; {listed}" * bool(known))


@command("begin")
def _begin(shell: Interpreter, argument: str) -> None:
    """Start a transaction.

    Other writers to the project wait until it ends. A statement that fails
    in it rolls back alone. Changes to the ontology commit at once.
    """
    shell.session.begin()


@command("commit")
def _commit(shell: Interpreter, argument: str) -> None:
    """Keep the transaction's changes."""
    was_open = shell.session.in_transaction
    try:
        shell.session.commit()
    except GraphDBError as error:
        if not was_open:
            raise
        raise ValidationError(f"{error}\nThe transaction was rolled back.") from None
    shell.display.done("Committed")


@command("rollback")
def _rollback(shell: Interpreter, argument: str) -> None:
    """Undo the transaction's changes.

    Changes to the ontology have committed already, and stay.
    """
    shell.session.rollback()
    shell.display.done("Rolled back")


@command("source", "FILE")
def _source(shell: Interpreter, argument: str) -> None:
    """Run a script, up to its first error.

    If it fails, a transaction that it began is rolled back.
    Inside a script, FILE is first looked for beside that script.
    """
    path = os.path.expanduser(unquoted(argument))
    shell.source("./-" if path == "-" else path)


@command("tree", "[CLASS|INSTANCE]", lambda o: [*_classes(o), *trees.scaffold_nodes(o)])
def _tree(shell: Interpreter, argument: str) -> None:
    """Draw the scaffold, a taxonomy or an instance's parts.

    :tree            the scaffold
    :tree Classes    all that is under a node of the scaffold
    :tree Vehicle    a class and its subclasses
    :tree Van 7      an instance's parts, by its name or nref
    """
    db, display = shell.session.view(), shell.display
    shell.mention_absence()
    with db._reading() as graph:
        shown = names.in_language(graph, shell.session.language).ontology
        roots = trees.scaffold_nodes(shown) | trees.scaffold_nodes(graph.ontology)
    root = roots.get(unquoted(argument))
    try:
        subject = subjects.find(db, argument) if argument else None
    except NotFoundError:
        if root is None:
            raise
        subject = subjects.Subject("engine", root)
    with shell.session.showing() as graph:
        if subject is None:
            tree = trees.of_scaffold(graph.ontology, display.limit)
        elif subject.kind == "instance":
            tree = trees.of_parts(graph, subject.nref, display.limit)
        else:
            tree = trees.of_ontology(graph.ontology, subject.nref, display.limit)
    display.show(lambda paint: tree.drawn(paint, display.encoding), tree.footer())
    if subject and subject.notice:
        display.warn(subject.notice)


@command("describe", "INSTANCE|CLASS", _classes)
def _describe(shell: Interpreter, argument: str) -> None:
    """Show each value with where it comes from.

    An instance goes by its name or nref. The name of a class, attribute or
    relationship runs DESCRIBE on that. A value's status is one of:

      in effect        n.attribute reads it
      resolve() only   it is borrowed, and the attribute declares no INHERIT
      shadowed         it loses to the one above
      no value         a class declares the attribute, but nothing gives a value
    """
    db, display = shell.session.view(), shell.display
    shell.mention_absence()
    subject = subjects.find(db, argument, ("property", "relationship"))
    if subject.kind != "instance":
        shell.execute(f"DESCRIBE {NOUNS[subject.kind]} {as_name(unquoted(argument))}")
        if subject.notice:
            display.warn(subject.notice)
        return
    with shell.session.showing() as graph:
        heading, rows, notice = origins.of_instance(graph, subject.nref)
    say(printable(heading), "bold")
    display.rows(origins.COLUMNS, rows[: display.limit], len(rows))
    if notice:
        say(notice, "dim")


@command("exit")
def _exit(shell: Interpreter, argument: str) -> None:
    """Leave the shell. So do :quit, exit, quit and Ctrl-D."""
    raise Exit
