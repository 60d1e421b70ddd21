"""How large a query may be."""

from __future__ import annotations

from graphdb.errors import LimitError
from graphdb.query.syntax.tree import Syntax, children

MAX_CHARACTERS = 5_000_000
MAX_TOKENS = 500_000
MAX_BRACKETS = 500  # Open at once. Parentheses alone add nothing to the tree's depth.
MAX_PENDING = 5_000  # Symbols on the parser's stack: stops a run of NOTs before it is all read.
# Variables that `*` stands for, in all. Repeating `WITH *, 1 AS x` makes their number quadratic.
MAX_STARRED = 100_000

# A recursive pass takes up to six Python frames a level, of the thousand that it has by default.
MAX_DEPTH = 80


def too_long(limit: int, unit: str) -> LimitError:
    return LimitError(f"the query has more than {limit:,} {unit}; pass large values as parameters")


def too_deep() -> LimitError:
    return LimitError(f"the query is nested over {MAX_DEPTH} levels deep; split it up with WITH")


def too_many_starred() -> LimitError:
    return LimitError(
        f"the query's `*` stand for over {MAX_STARRED:,} variables in all; list those that it needs"
    )


def check_shape(root: Syntax, tokens: int) -> None:
    """Refuse a tree that is too deep, or far larger than the text that it came from."""
    if tokens < MAX_DEPTH // 2:
        return
    # `a < b < c` holds `b` twice, so nesting such chains doubles the tree at each level.
    allowance = 1000 + 4 * tokens
    level = [root]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in children(node)]
        if not level:
            return
        allowance -= len(level)
        if allowance < 0:
            raise LimitError("the query nests too many chained comparisons; join them with AND")
    raise too_deep()
