"""Finds the statements among tokens: between semicolons, without them, and inside routines.

The procedural languages are not parsed. Their control flow is passed over, a token at a time.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator
from typing import NamedTuple

from graphdb.code.sql.tokens import NOTHING, Token, tokenize


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


CHANGES = words("INSERT UPDATE DELETE MERGE REPLACE TRUNCATE")
QUERIES = CHANGES | words("SELECT WITH PERFORM (")
_ROUTINES = words("FUNCTION PROCEDURE PROC TRIGGER PACKAGE EVENT RULE")
_OBJECTS = _ROUTINES | words("TABLE VIEW INDEX SEQUENCE DATABASE SCHEMA TYPE")
_OTHERS = words("CREATE ALTER DROP GRANT REVOKE DENY")
_FIRST_ONLY = words("COMMENT RENAME COPY LOAD (")
_CONTROL = words(
    "IF ELSE BEGIN DECLARE WHILE RETURN PRINT EXEC EXECUTE COMMIT ROLLBACK RAISERROR THROW USE"
    " DEALLOCATE END GRANT"
)
_PASSED_OVER = _CONTROL | words(
    "SET START SAVEPOINT RELEASE LOCK UNLOCK PRAGMA ANALYZE ANALYSE VACUUM REINDEX CLUSTER CALL DO"
    " EXPLAIN SHOW DESCRIBE DESC RESET REFRESH FLUSH SOURCE PREPARE ATTACH DETACH NOTIFY LISTEN"
    " OPTIMIZE CHECKPOINT DBCC EXIT QUIT OPEN CLOSE FETCH VALUES TABLE ABORT DISCARD SECURITY"
    " REASSIGN IMPORT ENABLE DISABLE BULK BACKUP RESTORE WAITFOR PURGE WITH RECONFIGURE GOTO SAVE"
    " BREAK CONTINUE REVERT MOVE CHECK REPAIR INSTALL UNLISTEN"
)
# After these, a verb is a part of the statement at hand.
_JOINING = words(
    "UNION ALL EXCEPT INTERSECT MINUS DISTINCT AS FOR ON DO KEY THEN OR GRANT REVOKE DENY , ."
)


class Statement(NamedTuple):
    tokens: list[Token]
    procedural: bool = False  # Names in it may be variables.
    stored: bool = False  # It runs when its routine does, not with the file.
    known: bool = True  # It starts as some statement does.


def split(
    tokens: list[Token], dialect: str, procedural: bool = False, stored: bool = False
) -> Iterator[Statement]:
    at = 0
    while at < len(tokens):
        end = _next(tokens, at, ("end", "batch"))
        first = tokens[at]
        if end == at:
            pass
        elif not procedural and _is_block(tokens, at, dialect):
            end = _block_end(tokens, at, dialect)
            yield from _block(tokens[at:end], dialect, stored)
        elif procedural or first.kind == "hole" or _may_start(tokens, at):
            end = yield from _scan(tokens, at, end, dialect, procedural, stored)
            at = max(end, at + 1)
            continue
        else:
            # What starts a later line may be a statement that this one failed to end before.
            later = (i for i in range(at + 1, end) if tokens[i].line > tokens[i - 1].line)
            stop = next((i for i in later if tokens[i].word in ("CREATE", "ALTER")), end)
            yield Statement(tokens[at:stop], known=False)
            end = stop - 1
        at = end + 1


def _may_start(tokens: list[Token], at: int) -> bool:
    word = tokens[at].word
    return any(word in group for group in (QUERIES, _OTHERS, _FIRST_ONLY, _PASSED_OVER))


def _word(tokens: list[Token], at: int) -> str:
    return tokens[at].word if 0 <= at < len(tokens) else ""


def _next(tokens: list[Token], at: int, kinds: tuple[str, ...]) -> int:
    return next((i for i in range(at, len(tokens)) if tokens[i].kind in kinds), len(tokens))


def _scan(
    tokens: list[Token], start: int, end: int, dialect: str, procedural: bool, stored: bool
) -> Generator[Statement, None, int]:
    """The statements before a semicolon. It stops early at a routine, and returns where."""
    at = start
    loose = procedural or dialect == "tsql" or tokens[start].word in ("IF", "BEGIN")
    while at < end:
        if at > start and not procedural and _routine_kind(tokens, at):
            return at
        if _starts(tokens, at, first=at == start and not procedural):
            stop = _end(tokens, at, end, dialect, loose)
            yield Statement(tokens[at:stop], procedural, stored)
            at = stop
        else:
            at += 1
    return end


def _starts(tokens: list[Token], at: int, first: bool) -> bool:
    word, after = tokens[at].word, _word(tokens, at + 1)
    if _word(tokens, at - 1) == ".":
        return False
    if word == "WITH":
        ahead = [token.word for token in tokens[at + 2 : at + 5]]
        named = ahead[:1] == ["("] or ahead[:2] in (
            ["AS", "("],
            ["AS", "MATERIALIZED"],
            ["AS", "NOT"],
        )
        return after == "RECURSIVE" or named
    if word in _FIRST_ONLY or (word, after) == ("SET", "SEARCH_PATH"):
        return first
    if word in CHANGES:
        # Functions have some of these names, and `ON UPDATE` and `FOR UPDATE` start nothing.
        return after != "(" and _word(tokens, at - 1) not in ("ON", "FOR", "OR")
    return word in _OTHERS or word in ("SELECT", "PERFORM", "EXEC", "EXECUTE", "USE", "SP_RENAME")


def _end(tokens: list[Token], start: int, end: int, dialect: str, loose: bool) -> int:
    head = tokens[start].word
    takes_query = head in ("INSERT", "REPLACE", "WITH") or (head == "CREATE" and dialect != "tsql")
    takes_set = head in ("UPDATE", "ALTER") or dialect != "tsql"
    depth, cases = int(head == "("), 0
    for at in range(start + 1, end):
        word = tokens[at].word
        if not word or (before := tokens[at - 1].word) == ".":
            continue
        after = _word(tokens, at + 1)
        if word == "(":
            depth += 1
        elif word == ")":
            depth -= 1
            if depth < 0 and loose:
                return at
        elif word == "CASE":
            cases += 1
        elif word == "END" and cases:
            cases -= 1
        elif before in _JOINING and word in QUERIES | _OTHERS:
            takes_query = takes_query and (depth > 0 or word != "SELECT")
        elif word == "CREATE" and (after in _OBJECTS or after in ("OR", "UNIQUE") or not depth):
            return at
        elif depth > 0 or cases:
            continue
        elif word in ("ALTER", "DROP"):
            if after in _OBJECTS and not (head == "ALTER" and after == "INDEX"):
                return at
        elif word == "WITH" and not takes_query and _starts(tokens, at, first=False):
            return at
        elif word in ("SELECT", "VALUES"):
            if word == "SELECT" and not takes_query:
                return at
            takes_query = False
        elif word in CHANGES and word != "REPLACE" and after != "(" and head != "MERGE":
            if head == "WITH" and takes_query:
                head, takes_query, takes_set = word, word == "INSERT", True
            elif head != "ALTER" or dialect == "tsql":
                return at
        elif not loose:
            continue
        elif word == "SET":
            if not takes_set and head != "MERGE" and before not in ("DELETE", "UPDATE"):
                return at
            takes_set = dialect != "tsql"
        elif word == "IF":
            if before not in _OBJECTS | {"COLUMN", "CONSTRAINT"} and (
                dialect == "tsql" or after != "("
            ):
                return at
        elif word in _CONTROL or word == "LOOP":
            if word != "USE" or after not in ("INDEX", "KEY"):
                return at
        elif word in ("OPEN", "CLOSE", "FETCH") and dialect == "tsql" and before[:3] != "ROW":
            return at
    return end


def _routine_kind(tokens: list[Token], at: int) -> str:
    if tokens[at].word in ("CREATE", "ALTER"):
        for token in tokens[at + 1 : at + 14]:
            if token.word in _OBJECTS or token.word in ("(", "FOR", "AS") or token.kind == "end":
                return token.word if token.word in _ROUTINES else ""
    return ""


def _is_block(tokens: list[Token], at: int, dialect: str) -> bool:
    word = tokens[at].word
    anonymous = word == "DO" or (dialect == "oracle" and word in ("BEGIN", "DECLARE"))
    return anonymous or bool(_routine_kind(tokens, at))


def _block_end(tokens: list[Token], start: int, dialect: str) -> int:
    batch = _next(tokens, start, ("batch",))
    if dialect == "tsql" or (dialect == "oracle" and batch < len(tokens)):
        return batch
    depth = brackets = 0
    for at in range(start, batch):
        word = tokens[at].word
        brackets += (word == "(") - (word == ")")
        if word in ("BEGIN", "CASE") and _word(tokens, at - 1) not in ("END", "."):
            depth += 1
        elif word == "END" and _word(tokens, at - 1) != ".":
            depth -= _word(tokens, at + 1) not in ("IF", "LOOP", "WHILE", "REPEAT")
        elif tokens[at].kind == "end" and depth <= 0 and brackets <= 0:
            return at
    # It never ends. What follows its first semicolon is then better taken to be outside it.
    return batch if batch < len(tokens) else _next(tokens, start, ("end",))


def _block(tokens: list[Token], dialect: str, stored: bool) -> Iterator[Statement]:
    kind = _routine_kind(tokens, 0)
    stored = stored or bool(kind)
    plain = [token.word for token in tokens]
    if "LANGUAGE" in plain[:-1]:
        language = tokens[plain.index("LANGUAGE") + 1].text.lower()
        if language in ("c", "internal", "plv8") or language.startswith(
            ("plpy", "plperl", "pltcl")
        ):
            return
    for before, token in zip([NOTHING, *tokens], tokens, strict=False):
        quoted_body = before.word in ("AS", "DO") and dialect in ("", "postgres")
        if (
            token.kind == "string"
            and (token.source[0] == "$" or quoted_body)
            and "BEGIN" not in plain
        ):
            yield from split(tokenize(token.text, dialect, token.line), dialect, True, stored)
            return
    start = plain.index(kind) + 1 if kind else 0
    if kind in ("TRIGGER", "RULE"):  # Their events are spelled like statements.
        ends = ("DO",) if kind == "RULE" else ("AS", "BEGIN", "ROW", "DECLARE", "EXECUTE")
        start = next((i for i in range(start, len(plain)) if plain[i] in ends), len(plain))
    yield from split(tokens[start:], dialect, True, stored)
