"""Searching for a question's words, when nothing has answered it."""

from __future__ import annotations

import math
import re
from collections import defaultdict

from graphdb import Project
from graphdb.assistant.answers import Answer
from graphdb.browsing.search import MAX_TEXT_LENGTH, Item, search
from graphdb.code.retrieval.words import without_stop_words

_SHOWN = 10
_PER_WORD = 100
_MOST_WORDS = 8
_SECONDS_PER_WORD = 1.0
_ASKING = {"who", "whom", "whose", "why", "many", "much", "show", "list", "find", "give", "tell"}
_ASKING |= {"me", "i", "all", "any", "about", "please", "did", "s"}


def searched(db: Project, question: str, has_code: bool) -> Answer:
    words = re.findall(r"\w+(?:[./:-]\w+)*", question[:MAX_TEXT_LENGTH])
    kept = [word for word in words if word.lower() not in _ASKING] or words
    words = list(dict.fromkeys(without_stop_words(" ".join(kept)).split()))
    # Code has an index that weighs several words together.
    items = search(db, " ".join(words), _SHOWN).items if has_code and words else []
    rows = [
        [each.label, list(each.classes), each.detail, each.id]
        for each in items or _word_by_word(db, words[:_MOST_WORDS])
    ]
    return Answer("search", ["name", "classes", "detail", "id"], rows)


def _word_by_word(db: Project, words: list[str]) -> list[Item]:
    """The nodes that match the most words best. A word that matches few counts for more."""
    scores: dict[str, float] = defaultdict(float)
    items: dict[str, Item] = {}
    for word in words:
        found = search(db, word, _PER_WORD, seconds=_SECONDS_PER_WORD).items
        for item in found:
            scores[item.id] += item.score**2 / math.log(2 + len(found))
            items.setdefault(item.id, item)
    return sorted(items.values(), key=lambda item: -scores[item.id])[:_SHOWN]
