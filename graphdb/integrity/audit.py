"""The state that the checks of one database share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from graphdb.integrity.report import Findings
from graphdb.ontology.model import Ontology
from graphdb.storage.counts import CountKey
from graphdb.storage.salvage import Fault
from graphdb.storage.transaction import Transaction
from graphdb.storage.writing import WriteTransaction

Remedy = Callable[[WriteTransaction], None]

# A reference to a number this far past all that exist is garbage, and must not move an allocator.
_PLAUSIBLE_GAP = 1 << 20


class Audit:
    """Remedies hold only for the snapshot that was audited, so a repair audits its own."""

    def __init__(
        self, tx: Transaction, where: str, ontology: Ontology | None, *, is_environment: bool
    ) -> None:
        self.tx = tx
        self.ontology = ontology  # Without it, references into it go unchecked.
        self.is_environment = is_environment
        self.damage = Findings(where)
        self.warnings = Findings(where)
        self.remedies: list[Remedy] = []
        self.counts: Counter[CountKey] = Counter()  # As they must be once the remedies are applied.
        self.uncountable: set[int] = set()  # The kinds of count that rest on something unreadable.
        self.highest = {"nref": 0, "pair id": 0}  # By allocator.
        self.postponed = False  # A check was left out, and can be made after the remedies.
        self.repairable = True

    def note_number(self, allocator: str, number: int, *, dangling: bool = False) -> None:
        """A new node or pair must not take the number, nor so adopt what dangles from it."""
        highest = self.highest[allocator]
        if number > highest and not (dangling and number > highest + _PLAUSIBLE_GAP):
            self.highest[allocator] = number

    def name(self, noun: str, nref: int) -> str:
        """A node of the ontology for a message, whatever state its record is in."""
        try:
            return f"{noun} {self.ontology.name(nref)!r}" if self.ontology else f"{noun} {nref}"
        except KeyError:
            return f"{noun} {nref}"

    def watch(self) -> Watch:
        return Watch(self.damage.add)


class Watch:
    """Passes faults on, and remembers whether there was one that rebuilding would cure."""

    def __init__(self, fault: Fault) -> None:
        self._fault = fault
        self.tripped = False

    def __call__(self, kind: str, message: str) -> None:
        self.tripped |= kind != "keys"
        self._fault(kind, message)


def node_name(node: int) -> str:
    return f"instance {node}" if node > 0 else f"node {-node}"
