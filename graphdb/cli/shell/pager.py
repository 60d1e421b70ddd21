"""Showing lines in the user's pager.

click's and rich's pagers take a pager that can't start for one that was quit, and lose the text.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import termios
from collections.abc import Callable, Iterable
from contextlib import suppress

from graphdb.cli.shell.interrupts import holding_interrupts
from graphdb.cli.terminal import say

_LESS = re.compile(r"(?:\S*/)?less(?:\s[^|;]*)?")
_LESS_OPTIONS = r"-K -Ps(Space for more, q to quit)$"  # With -K, Ctrl-C quits too.


def page(lines: Callable[[bool], Iterable[str]], encoding: str) -> bool:
    """Say whether a pager showed the lines. `lines` is told if they may have styles."""
    commands = [name for name in ("less", "more") if shutil.which(name)]
    if (chosen := os.environ.get("PAGER")) is not None:
        if chosen.strip() in ("", "cat"):
            return False
        commands.insert(0, chosen.strip())
    for command in commands:
        if _run(command, lines(bool(_LESS.fullmatch(command))), encoding):
            return True
        say(f"Warning: the pager {command!r} failed", "yellow")
    return False


def _run(command: str, lines: Iterable[str], encoding: str) -> bool:
    variables = os.environ | {"LESS": f"-R {os.environ.get('LESS', _LESS_OPTIONS)}"}
    if encoding.lower().startswith("utf"):
        variables.setdefault("LESSCHARSET", "utf-8")
    modes = termios.tcgetattr(sys.stdout)
    # Ctrl-C is the pager's to answer. Both we and its `sh` must wait for it to end.
    with holding_interrupts() as interrupts:
        try:
            process = subprocess.Popen(
                f"trap : INT; {command}", shell=True, stdin=subprocess.PIPE, env=variables
            )
        except OSError:
            return False
        assert process.stdin is not None
        try:
            with suppress(BrokenPipeError), process.stdin:
                for line in lines:
                    if interrupts:
                        process.stdin.write(b"(Interrupted: the rest is not shown)\n")
                        break
                    process.stdin.write(f"{line}\n".encode(encoding, "backslashreplace"))
        finally:
            status = process.wait()
            termios.tcsetattr(sys.stdout, termios.TCSANOW, modes)  # It may have been killed.
    return bool(interrupts) or not 0 < status < 128
