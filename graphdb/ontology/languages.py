"""Languages, which are instances under category 4, and the names of the environment's nodes."""

from __future__ import annotations

import re
from collections.abc import Generator
from typing import Final

from graphdb.errors import ValidationError
from graphdb.ontology import links, scaffold, usage
from graphdb.ontology.editor import Editor
from graphdb.ontology.model import Ontology
from graphdb.storage import translations
from graphdb.values.languages import Names, canonical_tag, with_names, words_of

# For the languages of a bootstrap file that declares no tag for them.
_TAG_ATTRIBUTE: Final = r"(?i)((lang(uage)?|iso)[_ ]?)?(code|tag)"
_ENGLISH_NAMES: Final = """
    ar Arabic  bn Bengali  cs Czech  da Danish  de German  el Greek  en English  es Spanish
    fa Persian  fi Finnish  fr French  he Hebrew  hi Hindi  hu Hungarian  id Indonesian  it Italian
    ja Japanese  ko Korean  la Latin  nl Dutch  no Norwegian  pl Polish  pt Portuguese  ro Romanian
    ru Russian  sv Swedish  sw Swahili  th Thai  tr Turkish  uk Ukrainian  ur Urdu  vi Vietnamese
    zh Chinese
"""


def declare(editor: Editor, tag: str) -> int:
    """The language's node, which is added if there is none."""
    known = editor.ontology.languages().get(tag)
    return known or editor.create("instance", tag, [scaffold.LANGUAGES], traits={"tag": tag})


def implied_tag(ontology: Ontology, nref: int) -> str | None:
    """The tag that a bootstrap file's instance under 4 shows in a value or in its name."""
    if not _is_under_languages(ontology, nref):
        return None
    for attribute, value in ontology.user_values(nref).items():
        is_code = isinstance(value, str) and re.fullmatch(_TAG_ATTRIBUTE, ontology.name(attribute))
        if is_code and (tag := canonical_tag(value.replace("_", "-"))):
            return tag
    name = ontology.name(nref)
    by_name = {english: tag for tag, english in re.findall(r"(\w+) (\w+)", _ENGLISH_NAMES)}
    # A language may have a name of three letters, as Ewe does, but a tag starts in lower case.
    return by_name.get(name.title()) or (canonical_tag(name) if name[0].islower() else None)


def set_names(editor: Editor, nref: int, tag: str, names: Names) -> None:
    """Replace a node's names in one language. Even a category may have some."""
    ontology = editor.ontology
    old = ontology.translations.get(nref, {})
    if (new := with_names(old, tag, names)) == old:
        return
    for word in names.words:
        if holder := rival(ontology, nref, word):
            raise ValidationError(ontology.why_taken(holder, word))
    if names.words:
        declare(editor, tag)
    editor.set_translations(nref, new)
    if namespace := ontology.namespace(nref):
        for word in words_of(old):
            if ontology.holder(namespace, word) is None:
                change = f"take the name {word!r} from {ontology.describe(nref)}"
                usage.refuse_if_any(_predicates_with(ontology, nref, word), change)


def rival(ontology: Ontology, nref: int, word: str) -> int | None:
    """The other node of its namespace that goes by the word, if any."""
    namespace = ontology.namespace(nref)
    holder = None if namespace is None else ontology.holder(namespace, word)
    return None if holder == nref else holder


def uses(editor: Editor, nref: int) -> Generator[str, None, None]:
    """The nodes that have names in a language, if the node is the only one of that tag."""
    ontology = editor.ontology
    tag = ontology.trait(nref, "tag")
    if tag is None or any(
        record.traits.get("tag") == tag for n, record in ontology.records.items() if n != nref
    ):
        return
    for other, names in ontology.translations.items():
        if tag in names and other != nref:
            yield f"{ontology.describe(other)} has a name in it"
    for project, tx in editor.projects():
        for node, names in translations.every(tx):
            if tag in names:
                yield f"instance {node} of project {project!r} has a name in it"


def _predicates_with(ontology: Ontology, nref: int, word: str) -> Generator[str, None, None]:
    """A predicate is kept as text, so the names in it must go on meaning what they did."""
    written = rf"(?<!\w){re.escape(word.replace('`', '``'))}(?!\w)"
    for (part, _), targets in ontology.links.items():
        if nref in targets and re.search(written, ontology.trait(part, "expression") or ""):
            yield f"{ontology.describe(links.owner(ontology, part))} uses it"


def _is_under_languages(ontology: Ontology, nref: int) -> bool:
    """Whether it is an instance in that category, or in one below it."""
    record = ontology.records[nref]
    if record.kind != "instance" or "role" in record.traits:
        return False
    while record.parents and record.parents[0] < 0:
        if record.parents[0] == -scaffold.LANGUAGES:
            return True
        record = ontology.records[-record.parents[0]]
    return False
