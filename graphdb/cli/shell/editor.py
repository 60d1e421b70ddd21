"""Reading one entry from the keyboard: a command, or statements up to a semicolon."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable

from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app
from prompt_toolkit.auto_suggest import AutoSuggestFromHistory
from prompt_toolkit.filters import Condition, is_searching
from prompt_toolkit.history import History
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import create_output

from graphdb.cli.shell.completion import ShellCompleter
from graphdb.cli.shell.highlighting import STYLE, Highlighter
from graphdb.cli.shell.history import lasting_history
from graphdb.cli.shell.interpreter import Interpreter
from graphdb.cli.shell.splitting import is_complete
from graphdb.cli.terminal import is_dumb, say, width_of

Reader = Callable[[str, str], str]  # Takes the two parts of the prompt: project and state.


def reader(shell: Interpreter) -> Reader:
    """It raises KeyboardInterrupt for Ctrl-C, and EOFError for Ctrl-D."""
    history = lasting_history()
    if is_dumb() or not (sys.stdout.isatty() or sys.stderr.isatty()):
        return lambda project, state: _read_plainly(f"{project}{state}> ", history)
    session: PromptSession[str] = PromptSession(
        multiline=True,
        prompt_continuation=lambda width, _, wrapped: [("class:more", _more(width, wrapped))],
        lexer=Highlighter(),
        style=STYLE,
        completer=ShellCompleter(shell),
        reserve_space_for_menu=6,
        history=history,
        # Without its grey, a suggestion would pass for typed text.
        auto_suggest=None if os.environ.get("NO_COLOR") else AutoSuggestFromHistory(),
        key_bindings=_keys(),
        enable_open_in_editor=True,
        tempfile_suffix=".cypher",
        enable_suspend=True,
        output=create_output(always_prefer_tty=True),
    )
    return lambda project, state: session.prompt(
        [("class:project", project), ("class:state", state), ("", "> ")]
    )


def _more(width: int, wrapped: int = 0) -> str:
    return ("" if wrapped else "... ").rjust(width)[-width:]


def _keys() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter", filter=~is_searching)
    def _(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.complete_state and buffer.complete_state.current_completion:
            buffer.complete_state = None
        elif is_complete(buffer.text):
            buffer.validate_and_handle()
        else:
            buffer.newline(copy_margin=False)

    @keys.add("escape", "enter", filter=~is_searching)
    def _(event: KeyPressEvent) -> None:
        event.current_buffer.newline(copy_margin=False)

    @keys.add("tab", filter=Condition(_is_in_margin))
    def _(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("  ")

    return keys


def _is_in_margin() -> bool:
    document = get_app().current_buffer.document
    return document.cursor_position_row > 0 and not document.current_line_before_cursor.strip()


def _read_plainly(prompt: str, history: History) -> str:
    """For a terminal that can't move its cursor, and so has only its driver's editing."""
    text = ""
    try:
        while not (text and is_complete(text)):
            print(_more(width_of(prompt)) if text else prompt, end="", file=sys.stderr, flush=True)
            if not (line := sys.stdin.buffer.readline()):
                raise EOFError
            text += line.decode(sys.stdin.encoding, "surrogateescape")
    except (KeyboardInterrupt, EOFError):
        say("")
        raise
    if text.strip():
        history.store_string(text.rstrip("\n"))
    return text
