"""Keeping a spreadsheet from taking a CSV cell for a formula, in a way that can be undone."""

from __future__ import annotations

import re

# Text that has apostrophes before a formula gets one more, or it would lose one on the way back.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[-=+@])")


def guard(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unguard(text: str) -> str:
    """The inverse of `guard`. Text that it can't have made, such as `'tis`, stays as it is."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
