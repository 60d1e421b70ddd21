"""What all temporal values have in common."""

from __future__ import annotations

import abc
import datetime
from collections.abc import Sequence
from typing import Any, ClassVar, Self

from graphdb.errors import ValidationError, did_you_mean

Fields = tuple[int | str | None, ...]
PythonTemporal = datetime.date | datetime.time | datetime.timedelta


class Temporal(abc.ABC):
    """An immutable date, time or duration, exact to the nanosecond. `str()` is the Cypher form.

    Between two of these, `==` is Cypher's `=`: one instant in two time zones makes two values,
    and a day is not 24 hours. A value also equals whatever its `to_python()` equals, when that
    conversion loses nothing.
    """

    __slots__ = ("_key",)

    _key: tuple[int, ...]
    # Cypher's name of each component, and the attribute that holds it.
    _components: ClassVar[dict[str, str]]

    @classmethod
    @abc.abstractmethod
    def parse(cls, text: str) -> Self:
        """Read ISO 8601 text. Raises `ValidationError` if it is not a value of this type."""

    @classmethod
    @abc.abstractmethod
    def from_fields(cls, fields: Sequence[Any]) -> Self:
        """The inverse of `to_fields`. It trusts its argument, and consults no tz database."""

    @abc.abstractmethod
    def to_fields(self) -> Fields:
        """The stored form: exact, with every integer within 64 bits. It must never change."""

    @abc.abstractmethod
    def to_python(self) -> PythonTemporal:
        """The `datetime` module's form, cut to whole microseconds.

        Raises `ValidationError` if there is none: for a year outside 1 to 9999, or a duration
        with months.
        """

    @abc.abstractmethod
    def _whole_microseconds(self) -> bool: ...

    def sort_key(self) -> tuple[int, ...]:
        """64-bit integers, equally many for a class, that order and identify its values."""
        return self._key

    def component(self, name: str) -> int | str:
        """What `value.name` gives in Cypher. Raises `ValidationError` for an unknown name."""
        attribute = self._components.get(name)
        if attribute is None:
            folded = {key.lower(): value for key, value in self._components.items()}
            attribute = folded.get(name.lower())
        if attribute is None:
            hint = did_you_mean(name, self._components)
            raise ValidationError(f"a {type(self).__name__} has no component {name!r}{hint}")
        value: int | str = getattr(self, attribute)
        if isinstance(value, int) and not -(2**63) <= value < 2**63:
            raise ValidationError(f"the {name} of {self} do not fit in a 64-bit integer")
        return value

    def _exact_python(self) -> PythonTemporal | None:
        try:
            return self.to_python() if self._whole_microseconds() else None
        except ValidationError:
            return None

    def __eq__(self, other: object) -> bool:
        if type(other) is type(self):
            return self._key == other._key
        if isinstance(other, PythonTemporal):
            return self._exact_python() == other
        return NotImplemented

    def __hash__(self) -> int:
        exact = self._exact_python()
        return hash(self._key if exact is None else exact)

    def __lt__(self, other: Self) -> bool:
        return self._key < other._key if type(other) is type(self) else NotImplemented

    def __le__(self, other: Self) -> bool:
        return self._key <= other._key if type(other) is type(self) else NotImplemented

    def __gt__(self, other: Self) -> bool:
        return self._key > other._key if type(other) is type(self) else NotImplemented

    def __ge__(self, other: Self) -> bool:
        return self._key >= other._key if type(other) is type(self) else NotImplemented

    def __repr__(self) -> str:
        return f"{type(self).__name__}.parse({str(self)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_fields, (self.to_fields(),)
