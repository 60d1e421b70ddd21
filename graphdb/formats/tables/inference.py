"""Deciding from a table's survey how each column is read."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from graphdb.errors import ValidationError
from graphdb.formats.tables import shapes
from graphdb.formats.tables.options import Dialect
from graphdb.formats.tables.parsers import parser_for
from graphdb.formats.tables.survey import Profile, Survey
from graphdb.formats.tables.table import Strings, Text
from graphdb.values.temporal import Date, DateTime, LocalDateTime
from graphdb.values.types import brief

_ORDERS = {"31/01/2024": "dmy", "01/31/2024": "mdy"}
_ORDER_NAMES = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
_THOUSANDS = {".": {"1,234", "1,234,567"}, ",": {"1.234", "1.234.567"}, None: set[str]()}
_AMOUNT = re.compile(r"-?[$€£¥] ?[0-9][0-9.,]*|-?[0-9][0-9.,]*(?:\s?[%€£$]|\s[A-Za-z]{1,3})")
_DATE_WORD = re.compile(
    r"(?i:(?<![a-z])(?:date|datum|day|dob|born|birthday|since|until)(?![a-z]))|Date"
)
_RECENT_DAYS = range(10_000, 60_000)  # From 1927 to 2064.


@dataclass(frozen=True, slots=True)
class Reading:
    """`kind` is one that `parser_for` takes, or None for cells that are stored as they are."""

    kind: str | None
    mark: str | None = "."
    order: str | None = None
    is_inferred: bool = True


class Inference:
    def __init__(self, survey: Survey, dialect: Dialect) -> None:
        self._table, self._dialect = survey.table, dialect
        self._profiles = survey.profiles
        regular = [set(each.shapes) for each in survey.profiles.values() if not each.misfit]
        seen = {shape for each in regular for shape in each}
        self._marks = {mark for mark in ".," if f"1{mark}5" in seen}
        if survey.table.delimiter == "," and "." in self._marks:
            self._marks = {"."}
        self._orders = {_ORDERS[shape] for shape in seen if shape in _ORDERS}
        # Some programs do, and then a missing value can't be told from the empty string.
        self._quotes_everything = bool(survey.table.delimiter) and not any(
            each.has_nulls for each in survey.profiles.values()
        )

    def as_type(self, name: str, kind: str) -> Reading:
        profile = self._profiles[name]
        return Reading(kind, self._mark(profile), self._order(profile), is_inferred=False)

    def infer(self, name: str, *, identifies: bool) -> Reading:
        """A column that `identifies` is an integer or text: as floats, 1.10 would be 1.1."""
        profile = self._profiles[name]
        kind = self._kind(profile)
        if identifies and kind in ("integer", "float"):
            if not set(profile.shapes) <= {"integer", "integer.0"}:
                kind = "string"
            elif not profile.has_fractions:
                kind = "integer"
        return replace(self.as_type(name, "string"), kind=kind, is_inferred=True)

    def explain(self, name: str, reading: Reading) -> None:
        """Note what was assumed, and what a reader of the file would not expect."""
        profile, note = self._profiles[name], self._table.note
        found, column = set(profile.shapes), f"column {brief(name)}"
        is_date = reading.kind in ("date", "localdatetime", "datetime")
        if is_date and (found & shapes.NUMBERS or profile.types & {int, float}):
            note(f"{column} has numbers, which were read as a spreadsheet's days since 1900")
        elif reading.kind == "integer" and reading.is_inferred and _may_be_days(name, profile):
            note(f"{column} may have a spreadsheet's day numbers; --type {name}=date reads those")
        elif reading.kind in ("integer", "float") and not self._dialect.decimal:
            if reading.mark == "," and found & {"1,5", "1,234", "1.234", "1.234.567"}:
                note(f"{column} was read with a decimal comma, as in 1.234,5")
            elif found & _THOUSANDS["."]:
                note(f"{column} was read with commas between thousands, as in 1,234.5")
        elif reading.kind in (None, "string"):
            if reading.is_inferred and (why := self._why_text(profile)):
                what = "text"
                if reading.kind is None and profile.types - {str}:
                    what = "partly text"  # JSON's numbers stay numbers.
                note(f"{column} is {what}, {why}{_advice(name, profile, reading)}")
            elif profile.oddity:
                line, what = profile.oddity
                note(f"{column} was kept as it is, but on {self._table.unit} {line} {what}")
            if profile.empty_string and self._quotes_everything:
                note(
                    f'{column} has "" on line {profile.empty_string}, which is the empty string; '
                    "only a cell without quotes is null"
                )
        elif reading.order and not self._dialect.date_order and found & {*_ORDERS, "01/02/2024"}:
            note(f"{column} has dates with the {_ORDER_NAMES[reading.order]}")

    def _why_text(self, profile: Profile) -> str | None:
        if profile.misfit:
            line, text = profile.misfit
            is_code = text.isascii() and text.lstrip("+").isdigit()  # As 007 is, on purpose.
            if _AMOUNT.fullmatch(text) or (profile.misfit_is_rare and not is_code):
                return f"because {self._table.unit} {line} has {brief(text)}"
        elif profile.shapes and not profile.shapes.keys() & {"1e5", "NaN"}:
            examples = [brief(text) for _, text in profile.shapes.values()]
            if self._table.strings is Strings.DATES:
                return f"because it has JSON strings such as {examples[0]}"
            return f"though it has {' and '.join(examples[:3])}"
        return None

    def _kind(self, profile: Profile) -> str | None:
        found, natives = set(profile.shapes), profile.types - {str}
        is_typed_in = self._table.strings is Strings.ANYTHING
        if Text in natives:
            return "string"
        if not found and not profile.misfit and (str not in profile.types or not is_typed_in):
            if natives == {int, float}:
                return None if profile.has_wide_integers else "float"
            if len(natives) == 1 and str not in profile.types:
                return {int: "integer", float: "float"}.get(next(iter(natives)))
        if not profile.misfit and (found or (natives and is_typed_in)):
            if found <= shapes.DATES and natives <= {Date, LocalDateTime, DateTime}:
                local = "localdatetime" in found or LocalDateTime in natives
                zoned = "datetime" in found or DateTime in natives
                return "localdatetime" if local and not zoned else "instant"
            if found <= shapes.TIMES and not natives:
                return "clock"
            if is_typed_in and found <= {"boolean"} and natives <= {bool}:
                return "boolean"
            if is_typed_in and found <= shapes.NUMBERS and natives <= {int, float}:
                return self._number_kind(profile)
        return "string" if is_typed_in or not natives else None

    def _number_kind(self, profile: Profile) -> str:
        found, mark = set(profile.shapes), self._mark(profile)
        if found & (shapes.POINT if mark == "," else shapes.COMMA):
            return "string"
        has_commas = self._dialect.decimal or self._table.delimiter == ";" or "," in self._marks
        if mark == "," and not has_commas:  # Then 1,2 is a list, and 10.100.200.250 an address.
            return "string"
        if found <= {"integer", "1 234"} | _THOUSANDS[mark] and float not in profile.types:
            return "integer"
        has_fraction = float in profile.types or found - {"integer", "1e5", "NaN"}
        # Alone, 1e5 and NaN are more likely a code and a name.
        if has_fraction or ("1e5" not in found and ("integer" in found or int in profile.types)):
            return "string" if profile.has_wide_integers else "float"
        return "string"

    def _mark(self, profile: Profile) -> str | None:
        """Other columns can show that a mark is decimal, but not that it parts thousands."""
        found = set(profile.shapes)
        if self._dialect.decimal:
            return self._dialect.decimal
        if found & (shapes.POINT | shapes.COMMA):
            return "." if found & shapes.POINT else ","
        usual = self._marks or ({"."} if self._table.delimiter != ";" else set())
        for mark in ".,":
            if usual == {mark} and not found & _THOUSANDS[mark] and not profile.misfit:
                return mark
        return None

    def _order(self, profile: Profile) -> str | None:
        own = [_ORDERS[shape] for shape in profile.shapes if shape in _ORDERS]
        shared = list(self._orders) if len(self._orders) == 1 else []
        return self._dialect.date_order or next(iter(own + shared), None)


def _advice(name: str, profile: Profile, reading: Reading) -> str:
    if not profile.misfit:
        return f"; --type {name}=TYPE reads it as another type"
    try:
        number = parser_for("float", reading.mark)(profile.misfit[1])
    except ValidationError:
        return ""
    return f"; --type {name}=float reads that as {number}"


def _may_be_days(name: str, profile: Profile) -> bool:
    """A spreadsheet writes a date that has lost its format as a number."""
    first = str(profile.first)
    return bool(_DATE_WORD.search(name)) and first.isdigit() and int(first) in _RECENT_DAYS
