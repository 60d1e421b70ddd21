"""Fitting ranked entities into a budget: the code of the best, and a line for each of the next."""

from __future__ import annotations

from collections.abc import Callable

from graphdb.code.retrieval.entities import FILES, Entities, Entity
from graphdb.code.retrieval.pieces import BYTES_PER_TOKEN, LIST_HEADING, Piece, rendered, size
from graphdb.code.retrieval.sources import Sources
from graphdb.code.retrieval.spreading import Ranked

_FIRST_MEMBERS = """UNWIND $nrefs AS nref MATCH (n)-[:Child]->(member)
WHERE id(n) = nref AND (member:Function OR member:Class) AND member.stale IS NULL
  AND member.line > n.line
RETURN nref, min(member.line)"""

_LEADERS = 3  # These get their code first, however long it is.
_LEADER_SHARE = 0.25  # Of the budget, beyond which a leader's code is cut.
_CODE_SHARE = 0.65  # Of the budget, before any goes to the list.
_LONGEST_SIGNATURE = 120
_LEAST_CUT = 600  # Bytes.


def pack(
    entities: Entities, sources: Sources, ranked: list[Ranked], budget: int
) -> tuple[list[Piece], bool]:
    """In the order of `ranked`. Their Markdown is within the budget, and has no line twice.

    Also returns whether a larger budget would show more.
    """
    room = budget * BYTES_PER_TOKEN - size(LIST_HEADING)
    classes = [each.nref for each in ranked if entities[each.nref].kind == "Class"]
    members = dict(map(tuple, entities.scope.query(_FIRST_MEMBERS, nrefs=classes)))
    listed = [_listed(entities[each.nref], each) for each in ranked]
    whole = [
        piece
        for each in listed
        if (piece := _with_code(each, entities[each.nref], sources, members.get(each.nref)))
    ]

    def cost(piece: Piece) -> int:
        return size(rendered(piece, entities.has_several_repositories))

    # Of two that matter alike, the shorter leaves room for a third.
    rest = sorted(whole[_LEADERS:], key=lambda each: -each.score / cost(each) ** 0.5)
    chosen = _Chosen(cost)
    for piece in whole[:_LEADERS]:
        most = min(room - chosen.used, max(int(room * _LEADER_SHARE), _LEAST_CUT))
        chosen.add(_cut(piece, most, cost), room)
    for piece in rest:
        chosen.add(piece, int(room * _CODE_SHARE))
    chosen.lacks_room = False  # What was refused so far gets another try.
    for piece in listed:
        if piece.nref not in chosen.pieces:
            chosen.add(piece, room)
    for piece in whole:
        chosen.add(piece, room)
    found = [chosen.pieces[each.nref] for each in ranked if each.nref in chosen.pieces]
    return found, chosen.lacks_room


class _Chosen:
    def __init__(self, cost: Callable[[Piece], int]) -> None:
        self._cost = cost
        self.pieces: dict[int, Piece] = {}
        self._sizes: dict[int, int] = {}
        self.used = 0
        self.lacks_room = False

    def add(self, piece: Piece, room: int) -> None:
        """If it fits and is not shown yet. It replaces its own listing, and all that it holds."""
        replaced = {piece.nref} & self.pieces.keys()
        for other in self.pieces.values():
            is_near = (other.file, other.repository) == (piece.file, piece.repository)
            if is_near and other.nref != piece.nref:
                ours, theirs = _lines(piece), _lines(other)
                if max(ours.start, theirs.start) >= min(ours.stop, theirs.stop):
                    continue
                holds = ours.start <= theirs.start and theirs.stop <= ours.stop
                if piece.code is not None and holds and (ours != theirs or other.code is None):
                    replaced.add(other.nref)
                elif other.code is not None:
                    return
        cost = self._cost(piece)
        used = self.used + cost - sum(self._sizes[nref] for nref in replaced)
        self.lacks_room |= used > room
        if used <= room:
            for nref in replaced:
                del self.pieces[nref]
            self.pieces[piece.nref], self._sizes[piece.nref], self.used = piece, cost, used


def _lines(piece: Piece) -> range:
    """Those that it shows. A listing stands for the line that declares it."""
    if piece.line is None or piece.kind == "Script":
        return range(0)
    return range(piece.line, (piece.line if piece.code is None else piece.end_line or 0) + 1)


def _listed(entity: Entity, ranked: Ranked) -> Piece:
    file, signature = entity.file, entity.signature
    if len(signature) > _LONGEST_SIGNATURE:
        signature = signature[: _LONGEST_SIGNATURE - 3] + "..."
    return Piece(
        qualified_name=entity.qualified_name,
        kind=entity.kind,
        repository=file.repository if file else None,
        file=file.path if file else None,
        line=entity.line,
        end_line=entity.end_line,
        score=ranked.score,
        hops=ranked.hops,
        reason=ranked.reason,
        via=ranked.via,
        signature=signature or None,
        language=(file.language or None) if file else None,
        code=None,
        truncated=False,
        nref=int(entity.nref),
    )


def _with_code(piece: Piece, entity: Entity, sources: Sources, member: object) -> Piece | None:
    """`member` is the line of a class's first method. A whole file is only ever listed.

    So is a screen, whose code is that of the symbol that draws it.
    """
    if entity.kind in (*FILES, "Script", "Screen") or not (
        entity.file and entity.line and entity.end_line
    ):
        return None
    lines, first, last = sources[entity.file], entity.line, entity.end_line
    if lines is None or not first <= last <= len(lines):
        return None
    if isinstance(member, int) and first < member <= last:
        last = _decorated(lines, member) - 1
        while last > first and not lines[last - 1].strip():
            last -= 1
    first, last = _decorated(lines, first), max(first, last)
    return piece._replace(line=first, end_line=last, code="\n".join(lines[first - 1 : last]))


def _decorated(lines: list[str], line: int) -> int:
    """The line of the first decorator above this one."""
    while line > 1 and lines[line - 2].lstrip().startswith("@"):
        line -= 1
    return line


def _cut(piece: Piece, most: int, cost: Callable[[Piece], int]) -> Piece:
    """As many of its lines as take `most` bytes, and at least one."""
    if cost(piece) <= most:
        return piece
    assert piece.code is not None and piece.line is not None
    lines, count = piece.code.split("\n"), 0
    most -= cost(piece._replace(code="", truncated=True))
    while count < len(lines) and (most := most - size(lines[count]) - 1) >= 0:
        count += 1
    count = max(count, 1)
    return piece._replace(
        code="\n".join(lines[:count]), end_line=piece.line + count - 1, truncated=count < len(lines)
    )
