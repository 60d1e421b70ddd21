"""Language tags, as BCP 47 spells them, and a node's names in one language."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from graphdb.errors import ValidationError
from graphdb.values.types import brief, check_text

_LONGEST_TAG = 255
# RFC 5646's grammar, less the irregular tags and the lengths of a language that it only reserves.
_PRIVATE = r"x(?:-[a-z0-9]{1,8})+"
_TAG = (
    r"[a-z]{2,3}(?:-[a-z]{3}){0,3}"  # Language.
    r"(?:-[a-z]{4})?"  # Script.
    r"(?:-(?:[a-z]{2}|[0-9]{3}))?"  # Region.
    r"(?:-(?:[a-z0-9]{5,8}|[0-9][a-z0-9]{3}))*"  # Variants.
    r"(?:-[a-wyz0-9](?:-[a-z0-9]{2,8})+)*"  # Extensions.
    rf"(?:-{_PRIVATE})?|{_PRIVATE}"
)


class Names(NamedTuple):
    """What a node is called in one language. `name` is None if it has only aliases there."""

    name: str | None
    aliases: tuple[str, ...] = ()

    @property
    def words(self) -> tuple[str, ...]:
        return self.aliases if self.name is None else (self.name, *self.aliases)


Translations = Mapping[str, Names]  # By tag.


@lru_cache(256)
def canonical_tag(text: str) -> str | None:
    """The tag in its usual case, as in `zh-Hant-TW`, or None if it is not well-formed."""
    if len(text) > _LONGEST_TAG or not (text.isascii() and re.fullmatch(_TAG, text.lower())):
        return None
    subtags = text.lower().split("-")
    for place, subtag in enumerate(subtags):
        if len(subtag) == 1:
            break
        if place and subtag.isalpha():
            subtags[place] = {2: subtag.upper(), 4: subtag.title()}.get(len(subtag), subtag)
    return "-".join(subtags)


def checked_tag(given: object) -> str:
    if isinstance(given, str):
        if tag := canonical_tag(str.__str__(given)):
            return tag
        if mended := canonical_tag(given.partition(".")[0].strip().replace("_", "-")):
            raise ValidationError(f"{brief(given)} is not a language tag; did you mean {mended!r}?")
    raise ValidationError(f"expected a language tag, such as 'de' or 'pt-BR', not {brief(given)}")


def checked_names(name: object, aliases: object) -> Names:
    """An alias that repeats the name or another alias is dropped."""
    if not isinstance(aliases, list | tuple):
        raise ValidationError(f"aliases must be a list of strings, not {brief(aliases)}")
    first = None if name is None else _word(name, "a name in a language")
    others = dict.fromkeys(_word(alias, "an alias") for alias in aliases)
    return Names(first, tuple(alias for alias in others if alias != first))


def revised(translations: Translations, tag: str, name: object, aliases: object) -> Names:
    """What `set_name` asks for. Unless aliases are given they stay, or go with the name."""
    if aliases is None:
        aliases = translations[tag].aliases if name is not None and tag in translations else ()
    return checked_names(name, aliases)


def assigned(translations: Translations, tag: str, value: object) -> Names:
    """What a statement asks for: with a name, with null, or with a list of a name and aliases."""
    if isinstance(value, list):
        return checked_names(value[0] if value else None, value[1:])
    return revised(translations, tag, value, None)


def with_names(translations: Translations, tag: str, names: Names) -> dict[str, Names]:
    """By tag in order, and without a language that has no names."""
    return {key: each for key, each in sorted({**translations, tag: names}.items()) if each.words}


def fallbacks(tag: str) -> Iterator[str]:
    """The tag, then each shorter one: `de-AT`, `de`."""
    while tag:
        yield tag
        tag = tag.rpartition("-")[0]


def name_in(translations: Translations, tag: str) -> str | None:
    found = (translations[each].name for each in fallbacks(tag) if each in translations)
    return next(filter(None, found), None)


def words_of(translations: Translations, tag: str | None = None) -> list[str]:
    """Every name and alias once, or those of a language and its fallbacks."""
    tags = translations if tag is None else filter(translations.__contains__, fallbacks(tag))
    return list({word: None for each in tags for word in translations[each].words})


def _word(given: object, noun: str) -> str:
    if not isinstance(given, str) or not given:
        raise ValidationError(f"{noun} must be a non-empty string, not {brief(given)}")
    check_text(given)
    return str.__str__(given)
