"""What is read beside the code, and what links it. Each is imported only if a file needs it.

A reader is a module with an analyzer's `parse(path, context, data)`, which may run in another
process. Its outline's `summary` is its notes on the file. With neither notes nor problems it has
declined the file. A linker is a module with `link(application)`, which returns facts by path. It
keeps no state: it runs afresh after any change, and the ledger finds what differs.
"""

from __future__ import annotations

from typing import NamedTuple


class Reader(NamedTuple):
    module: str  # Under `graphdb.code.application`.
    suffixes: tuple[str, ...]
    marker: str  # A pattern. A file that lacks it is not parsed.
    language: str = ""  # Of a document, which becomes a `SourceFile`. "" for a reader of code.
    needs: tuple[str, ...] = ()  # It reads nothing unless one of these readers has notes.


class Linker(NamedTuple):
    module: str
    needs: tuple[str, ...]  # It runs only if one of these readers has notes.


READERS: tuple[Reader, ...] = (
    # API schemas
    Reader(
        "api.openapi",
        (".json", ".yaml", ".yml"),
        r"""(?:openapi|swagger)["']?\s*:\s*["']?\d""",
        "openapi",
    ),
    # Code that serves or calls an API
    # Android
    # iOS
    # Documents
)

# Each sees the facts of those before it.
LINKERS: tuple[Linker, ...] = (
    # API schemas
    Linker("api.operations", ("api.openapi",)),
    # Android
    # iOS
    # Code that serves or calls an API, and what screens touch
    # Documents
)
