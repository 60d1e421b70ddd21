"""The text of files, as it was when they were indexed."""

from __future__ import annotations

import io
import os
import tokenize
from contextlib import suppress
from hashlib import sha256

from graphdb import Project
from graphdb.code.discovery import read_file
from graphdb.code.retrieval.entities import File
from graphdb.errors import NotFoundError, StorageError, ValidationError


class Sources(dict[File, list[str] | None]):
    """Each file's lines, or None if they are not to be had."""

    def __init__(self, db: Project) -> None:
        self._db = db

    def __missing__(self, file: File) -> list[str] | None:
        text = self.text(file)
        lines = self[file] = None if text is None else text.removesuffix("\n").split("\n")
        return lines

    def text(self, file: File) -> str | None:
        """It is not kept, as a scan reads every file."""
        data = _content(self._db, file)
        return None if data is None else decoded(data, file.language)


def _content(db: Project, file: File) -> bytes | None:
    """From the working tree, which is quicker, or else from the history.

    Other bytes than were indexed would not fit the graph's line numbers.
    """
    if file.root and file.content_hash:
        with suppress(OSError, ValueError):
            data = read_file(os.path.join(file.root, file.path))
            if sha256(data).hexdigest() == file.content_hash:
                return data
    if file.repository and file.content_hash:
        from graphdb.code.history.reading import cat

        with suppress(NotFoundError, StorageError, ValidationError):
            stored = cat(db, file.path, repository=file.repository)
            if stored.content_hash == file.content_hash:
                return stored.data
    return None


def decoded(data: bytes, language: str) -> str:
    """With a line feed wherever the language's parser ends a line: a form feed ends none."""
    encoding = "utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
    if language == "python":
        with suppress(SyntaxError):
            encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
    try:
        text = data.decode(encoding, "replace")
    except (LookupError, ValueError):  # The file names a codec that is not one of text.
        text = data.decode(errors="replace")
    text = text.replace("\r\n", "\n")
    if language == "python" or "\n" not in text:
        text = text.replace("\r", "\n")
    return text
