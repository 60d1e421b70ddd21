"""What a query returns."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Self, SupportsIndex, overload

from graphdb.errors import NotFoundError, did_you_mean
from graphdb.extras import require
from graphdb.instances.writer import STATS


class _NoSuchColumn(NotFoundError, KeyError):
    __str__ = NotFoundError.__str__


class Row(tuple[Any, ...]):
    """A tuple that also takes a column's name as an index."""

    __slots__ = ()
    _positions: ClassVar[dict[str, int]] = {}

    def __getitem__(self, key: str | SupportsIndex | slice) -> Any:
        if isinstance(key, str):
            if key not in self._positions:
                raise _NoSuchColumn(
                    f"there is no column {key!r}{did_you_mean(key, self._positions)}"
                )
            key = self._positions[key]
        return tuple.__getitem__(self, key)

    def keys(self) -> list[str]:
        return list(self._positions)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_row, (tuple(self._positions), tuple(self))


@functools.lru_cache(maxsize=512)
def row_type(columns: tuple[str, ...]) -> type[Row]:
    positions = {name: position for position, name in enumerate(columns)}
    return type("Row", (Row,), {"__slots__": (), "_positions": positions})


def _restore_row(columns: tuple[str, ...], values: tuple[Any, ...]) -> Row:
    return row_type(columns)(values)


class Result(Sequence[Row]):
    """All of a query's rows. It holds no transaction open.

    `stats` counts what the query changed, and `warnings` lists the names in it that are unknown or
    out of date.
    """

    __slots__ = ("_rows", "_stats", "columns", "warnings")

    def __init__(
        self, columns: list[str], rows: list[Row], warnings: list[str], stats: dict[str, int] | None
    ) -> None:
        self.columns = columns
        self.warnings = warnings
        self._rows = rows
        self._stats = stats

    @property
    def stats(self) -> dict[str, int]:
        return self._stats or dict.fromkeys(STATS, 0)

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[Row]:
        return iter(self._rows)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        return self._rows[index]

    def __repr__(self) -> str:
        return f"<Result {self.columns}, {len(self)} {'row' if len(self) == 1 else 'rows'}>"

    def dicts(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, row, strict=True)) for row in self._rows]

    def scalar(self) -> Any:
        """The first column of the first row, or None if there are no rows."""
        return self._rows[0][0] if self._rows else None

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame`. Values that no dtype holds exactly stay objects."""
        require("pandas", "to_pandas()")
        from graphdb.values.pandas_frames import to_frame

        return to_frame(self._by_column())

    def to_polars(self) -> Any:
        """A `polars.DataFrame`, with the types of `to_arrow`."""
        require("polars", "to_polars()")
        from graphdb.values.polars_frames import to_frame

        return to_frame(self._by_column())

    def to_arrow(self) -> Any:
        """A `pyarrow.Table`. Nodes and maps are structs, and a column of mixed types is JSON."""
        require("pyarrow", "to_arrow()")
        from graphdb.values.arrow import to_table

        return to_table(self._by_column())

    def _by_column(self) -> dict[str, Sequence[Any]]:
        cells = zip(*self._rows, strict=True) if self._rows else [()] * len(self.columns)
        return dict(zip(self.columns, cells, strict=True))

    def _repr_html_(self) -> str:
        from graphdb.query.notebook import html_table

        return html_table(self.columns, self._rows, self.stats, self.warnings)


class Stream(Iterator[Row]):
    """A query's rows, computed as they are read. Its snapshot ends with them, or on `close`."""

    def __init__(
        self, columns: list[str], rows: Iterator[Row], warnings: list[str], end: Callable[[], None]
    ) -> None:
        self.columns = columns
        self.warnings = warnings
        self._rows = rows
        self._end = weakref.finalize(self, end)

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(result.columns, iter(result), result.warnings, lambda: None)

    def __next__(self) -> Row:
        try:
            return next(self._rows)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._rows = iter(())
        self._end()
