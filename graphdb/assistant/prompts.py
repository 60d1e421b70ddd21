"""What a model is told when it is to write a query.

All that does not depend on the question comes first, so that a server can keep it in its cache.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress

from graphdb.assistant.client import ChatModel
from graphdb.assistant.errors import ContextOverflowError
from graphdb.assistant.outline import Entry, Outline, stems
from graphdb.code.retrieval.pieces import BYTES_PER_TOKEN, size

Messages = list[dict[str, str]]

_RULES = """You translate questions into Cypher. Reply with one read-only query and nothing else.
Use only the labels, relationships and properties of the schema, spelled as they are there.
Keep the direction of each arrow. The values in the schema are only examples."""
_EXAMPLE_SCHEMA = """(:Author {name: 'Ann Lee', born: 1950})
(:Book {title: 'Dune', pages: 412})
(:Author)-[:WROTE {year: 1965}]->(:Book)"""
EXAMPLES = (
    ("When was Jo Park born?", "MATCH (a:Author {name: 'Jo Park'}) RETURN a.born"),
    (
        "How many books have over 300 pages?",
        "MATCH (b:Book) WHERE b.pages > 300 RETURN count(b)",
    ),
    ("Who wrote Emma?", "MATCH (a:Author)-[:WROTE]->(b:Book {title: 'Emma'}) RETURN a.name"),
    (
        "Which two authors wrote the most books?",
        "MATCH (a:Author)-[:WROTE]->(b:Book) RETURN a.name, count(b) AS n ORDER BY n DESC LIMIT 2",
    ),
)
_REPAIR_SHARE = 0.2


class Prompter:
    def __init__(self, outline: Outline, question: str) -> None:
        self._question, self._terms = question, stems(question)
        self._entries = outline.entries()
        self._notes = outline.notes()

    def messages(self, budget: int, failed: tuple[str, str] | None = None) -> Messages:
        """`failed` is an earlier query, and what was wrong with it."""
        messages = [{"role": "system", "content": _RULES}]
        for number, (question, query) in enumerate(EXAMPLES):
            schema = f"Schema:\n{_EXAMPLE_SCHEMA}\n\n" * (number == 0)
            messages += _turn(f"{schema}Question: {question}", query)
        whole = budget * BYTES_PER_TOKEN
        # The same is set aside for any question, or its length would move the prefix's end.
        aside = int(whole * _REPAIR_SHARE)
        room = whole - aside - sum(size(each["content"]) for each in messages)
        room -= sum(size(note) + 1 for note in self._notes)
        lines = [*self._notes, *self._schema(room, size(self._question))]
        asking = "\n".join(["New schema:", *lines, "", f"Question: {self._question}"])
        if failed is None:
            return [*messages, {"role": "user", "content": asking}]
        query, problem = (clipped(text, aside // 2 - 60) for text in failed)
        again = f"That is wrong:\n{problem}\n\nReply with the corrected query."
        return [*messages, *_turn(asking, query), {"role": "user", "content": again}]

    def _schema(self, room: int, question: int) -> list[str]:
        """The commonest entries come first, whatever is asked, and then the most relevant."""
        fixed = _fitting(self._entries, room - 400)
        if len(fixed) < len(self._entries):
            fixed = _fitting(self._entries, room // 3)
        rest = [each for each in self._entries if each not in fixed]
        left = room - question - 100 - sum(size(each.text) + 1 for each in fixed)
        chosen = _fitting(self._by_relevance(rest), left)
        parts = (sorted(part, key=lambda each: not each.is_class) for part in (fixed, chosen))
        return [each.text for part in parts for each in part]

    def _by_relevance(self, entries: list[Entry]) -> list[Entry]:
        """By the question's words in an entry's name, then in the entries that it is joined to."""
        near = {name for each in self._entries if each.names & self._terms for name in each.classes}

        def score(entry: Entry) -> float:
            named = len(entry.names & self._terms) / max(len(entry.names), 1)
            return 10 * named + len(entry.terms & self._terms) + bool(near & set(entry.classes))

        return sorted(entries, key=score, reverse=True)


def complete(
    model: ChatModel, messages: Callable[[int], Messages], *, temperature: float, max_tokens: int
) -> str:
    """`messages` takes a budget. After an overflow it is given half, and then a quarter."""

    def within(budget: int) -> str:
        return model.complete(messages(budget), temperature=temperature, max_tokens=max_tokens)

    *first, last = budgets(model)
    for budget in first:
        with suppress(ContextOverflowError):
            return within(budget)
    return within(last)


def budgets(model: ChatModel) -> list[int]:
    return [model.budget // share for share in (1, 2, 4)]


def clipped(text: str, most: int) -> str:
    """No more than so many bytes of it, in whole characters."""
    most = max(most, 0)
    return text[:most].encode(errors="replace")[:most].decode(errors="ignore")


def _turn(asked: str, answered: str) -> Messages:
    return [{"role": "user", "content": asked}, {"role": "assistant", "content": answered}]


def _fitting(entries: Iterable[Entry], room: int) -> list[Entry]:
    kept = []
    for entry in entries:
        if size(entry.text) < room:
            kept.append(entry)
            room -= size(entry.text) + 1
    return kept
