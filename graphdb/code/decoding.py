"""The text of a repository's file, whatever it was saved as. No byte is refused."""

from __future__ import annotations

import codecs

_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def as_unicode(data: bytes) -> str:
    """UTF-16 if it has the mark, and else UTF-8."""
    return data.decode("utf-16" if data.startswith(_UTF_16) else "utf-8-sig", "replace")


def as_unicode_or_ansi(data: bytes) -> str:
    """For what Windows tools save: text that is neither is taken as Windows-1252."""
    if data.startswith(_UTF_16):
        return as_unicode(data)
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("windows-1252", "replace")


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
