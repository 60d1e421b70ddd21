"""A result as an HTML table, which is how notebooks show it."""

from __future__ import annotations

import html
import re
from collections.abc import Mapping, Sequence
from typing import Any

from graphdb.values.spelling import as_text

MOST_ROWS = 100
MOST_CHARACTERS = 500  # In a cell.
# Controls, and the marks that reorder the text around them.
_INVISIBLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def html_table(
    columns: Sequence[str],
    rows: Sequence[Sequence[Any]],
    stats: Mapping[str, int],
    warnings: Sequence[str],
) -> str:
    # Without these classes, Jupyter typesets what is between two dollar signs.
    lines = ['<div class="tex2jax_ignore mathjax_ignore">']
    remarks = [f"{name.replace('_', ' ')}: {count:,}" for name, count in stats.items() if count]
    if columns:
        titles = "".join(f"<th>{_escaped(column)}</th>" for column in columns)
        lines += ["<table>", f"<thead><tr>{titles}</tr></thead>", "<tbody>"]
        lines += [f"<tr>{''.join(map(_cell, row))}</tr>" for row in rows[:MOST_ROWS]]
        lines += ["</tbody>", "</table>"]
        count = f"{len(rows):,} {'row' if len(rows) == 1 else 'rows'}"
        remarks.insert(0, f"the first {MOST_ROWS} of {count}" if len(rows) > MOST_ROWS else count)
    lines.append(f"<p>{', '.join(remarks) or 'no changes'}</p>")
    lines += [f"<p>Warning: {_escaped(warning)}</p>" for warning in warnings]
    return "\n".join([*lines, "</div>"])


def _cell(value: Any) -> str:
    if value is None:
        return "<td><i>null</i></td>"
    text = as_text(value)
    shown = _escaped(text[:MOST_CHARACTERS])
    if len(text) > MOST_CHARACTERS:
        shown += f"<i>… ({len(text):,} characters in all)</i>"
    side = "right" if isinstance(value, int | float) and not isinstance(value, bool) else "left"
    return f'<td style="text-align: {side}; white-space: pre-wrap">{shown}</td>'


def _escaped(text: str) -> str:
    return html.escape(_INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], text))
