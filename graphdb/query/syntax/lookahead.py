"""Decides which terminal of the grammar a token is, where one token of look-ahead can't.

Cypher reserves no words, and `(a)` may begin a sum or a pattern. The parser's state settles most
of that: after `n.` a word is a name. The rest is settled here, by the tokens that follow.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Container, Iterator

from graphdb.query.syntax.lexer import Token

_AMBIGUOUS = frozenset(["name", "(", "[", "-", "|"])
_CONSTANTS = frozenset(["TRUE", "FALSE", "NULL"])
_QUANTIFIERS = frozenset(["ALL", "ANY", "NONE", "SINGLE"])
_SUBQUERIES = frozenset(["EXISTS", "COUNT", "COLLECT"])
_SHORTEST = frozenset(["SHORTESTPATH", "ALLSHORTESTPATHS"])
_TRIMMING = frozenset(["BOTH", "LEADING", "TRAILING", "FROM"])
_AFTER_IS = frozenset(["NULL", "NOT", "TYPED", "NORMALIZED", "NFC", "NFD", "NFKC", "NFKD"])

# Tokens that may follow a variable, and never begin an expression.
_AFTER_VARIABLE = frozenset(
    {".", "..", ",", ":", ";", "|", ")", "]", "}", "/", "%", "^", "end"}
    | {"=", "<>", "<", "<=", ">", ">=", "=~", "+=", "||"}
)

# Words that may follow a variable, but may also be one.
_WORDS_AFTER_VARIABLE = frozenset(
    {"AND", "OR", "XOR", "IN", "IS", "CONTAINS", "STARTS", "ENDS", "THEN", "ELSE", "END"}
    | {"WHERE", "ORDER", "ASC", "ASCENDING", "DESC", "DESCENDING", "SKIP", "OFFSET", "LIMIT", "ON"}
    | {"MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "CREATE", "MERGE", "SET", "REMOVE"}
    | {"DELETE", "DETACH", "NODETACH", "UNION", "CALL", "FOREACH", "FINISH", "USING", "LOAD"}
)


class Lookahead:
    def __init__(self, tokens: list[Token], closers: dict[int, int]) -> None:
        self._tokens = tokens
        self._closers = closers
        self._last = len(tokens) - 1
        self._result_bars: set[int] = set()  # The `|` of each comprehension opened so far.

    def terminal(self, index: int, acceptable: Container[str]) -> str:
        """The terminal for a token, given those that the parser could take now."""
        token = self._tokens[index]
        kind = token.kind
        if kind not in _AMBIGUOUS:
            return kind
        if kind == "name":
            word = token.word
            if word in acceptable:
                decide = self._is_keyword if "TRUE" in acceptable else self._is_keyword_not_name
                if "name" not in acceptable or decide(index):
                    return word
            if "function" in acceptable and self._is_function(index):
                return "function"
        elif kind == "(":
            if "pattern_paren" in acceptable and self._is_pattern(index):
                return "pattern_paren"
        elif kind == "[":
            if "comprehension_bracket" in acceptable:
                return self._bracket(index)
        elif kind == "|":
            if "label_bar" in acceptable and index not in self._result_bars:
                return "label_bar"
        elif "sign" in acceptable and self._kind(index + 1) in ("integer", "float"):
            return "sign"
        return kind

    def _kind(self, index: int) -> str:
        return self._tokens[min(index, self._last)].kind

    def _word(self, index: int) -> str:
        return self._tokens[min(index, self._last)].word

    def _after(self, index: int) -> int:
        """The index after a token, or after the whole of what it opens."""
        return self._closers.get(index, index) + 1

    def _level(self, index: int) -> Iterator[Token]:
        """The tokens from here to the end of the enclosing brackets, less nested ones."""
        while self._kind(index) not in (")", "]", "}", "end"):
            yield self._tokens[index]
            index = self._after(index)

    def _is_keyword_not_name(self, index: int) -> bool:
        """Whether a word is a keyword in a place for a name, but not for an expression."""
        word, following = self._word(index), self._kind(index + 1)
        next_word = self._word(index + 1)
        if word == "IF":
            return next_word in ("NOT", "EXISTS")
        if word == "WHERE":
            if following == "parameter":
                following = self._kind(index + 2)
            return following not in (")", "]", ":", "{", "*") and next_word != "WHERE"
        if word == "UNDER":  # Or it is the relationship's variable, and one of these follows it.
            is_clause = next_word in ("UNDER", "WHERE") and self._kind(index + 2) not in ("]", "{")
            return following in ("name", "parameter") and not is_clause
        if word == "NAME":
            return following not in ("=", ",", ";", "end")
        if word == "SEEK":
            return following == "name"
        if word == "GROUP":
            is_last = following != "name" or (next_word, self._word(index + 2)) == ("IF", "EXISTS")
            return not is_last and next_word != "RECIPROCAL"
        if word in ("FOR", "ON", "EXISTS") or word in _SHORTEST:
            return following in ("(", ":") or next_word == "RELATIONSHIPS"
        return following != "="

    def _is_keyword(self, index: int) -> bool:
        """Whether a word is a keyword in a place where a variable could stand too."""
        word = self._word(index)
        following = self._kind(index + 1)
        if word in _CONSTANTS:
            return True
        if word in _QUANTIFIERS:
            return following == "(" and self._word(index + 3) == "IN"
        if word in _SUBQUERIES:
            return following == "{" and not self._is_map_projection(index + 1)
        if word in _SHORTEST or word == "REDUCE":
            return following == "("
        if word in _TRIMMING:
            if word == self._word(index + 1) == "FROM" and self._kind(index + 2) != ")":
                return False
            name = index - (3 if self._word(index - 1) in _TRIMMING else 2)
            return self._word(name) == "TRIM" and self._starts_operand(index + 1)
        # An operator stands where a variable could only after a CASE's WHEN.
        if word == "IS":
            return following == "::" or self._word(index + 1) in _AFTER_IS
        if word in ("STARTS", "ENDS"):
            return self._word(index + 1) == "WITH"
        if word in ("IN", "CONTAINS"):
            return self._starts_operand(index + 1)
        if following in _AFTER_VARIABLE:
            return False
        if self._word(index + 1) == "AS" and self._kind(index + 2) == "name":
            return False
        if word == "CASE" and self._word(index + 1) in _WORDS_AFTER_VARIABLE:
            return self._has_when(index + 1)
        return True

    def _starts_operand(self, index: int) -> bool:
        """Whether an operand starts here, and not the rest of one that began with a name."""
        kind = self._kind(index)
        if kind == "name":
            is_last = self._kind(index + 1) in (")", ".")
            return is_last or self._word(index) not in _WORDS_AFTER_VARIABLE
        if kind in ("(", "["):
            return self._tokens[index - 1].end < self._tokens[index].start
        return kind in ("string", "parameter", "integer", "float")

    def _has_comma(self, index: int) -> bool:
        """Whether a comma at this level parts items, as one between WHEN and THEN does not."""
        in_case, open_whens, found, previous = False, 0, False, ""
        for token in self._level(index):
            word = "" if previous in (".", ":") else token.word
            if token.kind == ",":
                if not open_whens:
                    return True
                found = True
            elif word == "CASE":
                in_case = True
            elif word == "WHEN" and in_case:
                open_whens += 1
            elif word == "THEN" and open_whens:
                open_whens -= 1
            previous = token.kind
        return found and open_whens > 0

    def _has_when(self, index: int) -> bool:
        """Whether a WHEN ends the expression that starts here, as it would a CASE's subject."""
        previous = ""
        for token in self._level(index):
            word = "" if previous in (".", ":") else token.word
            if word in ("WHEN", "THEN", "WHERE", "RETURN"):
                return word == "WHEN"
            if word == "CASE":
                # An operand of this CASE's subject, or a later expression altogether.
                return previous not in ("name", ",")
            previous = token.kind
        return False

    def _is_map_projection(self, brace: int) -> bool:
        first, second = self._kind(brace + 1), self._kind(brace + 2)
        return first == "." or (first == "name" and second in (":", ",", "}"))

    def _is_function(self, index: int) -> bool:
        while self._kind(index + 1) == "." and self._kind(index + 2) == "name":
            index += 2
        return self._kind(index + 1) == "("

    def _is_node(self, index: int) -> bool:
        if self._kind(index) != "(":
            return False
        index += 1
        if self._word(index) == "WHERE" and self._is_keyword_not_name(index):
            return True
        if self._kind(index) == "name" and self._word(index) not in _CONSTANTS:
            index += 1
        while self._kind(index) in (":", "|", "&"):
            index = self._after_label(index + 1)
        if self._kind(index) in ("{", "parameter"):
            index = self._after(index)
        return self._kind(index) == ")" or self._word(index) == "WHERE"

    def _after_label(self, index: int) -> int:
        """The index after one operand of a label expression."""
        while self._kind(index) in ("!", ":"):
            index += 1
        return self._after(index) if self._kind(index) in ("name", "%", "(") else index

    def _is_pattern(self, index: int) -> bool:
        """Whether a node and a relationship start here. `(a)--(b)` is never a subtraction."""
        if not self._is_node(index):
            return False
        index = self._after(index)
        if self._kind(index) == "<":
            index += 1
        if self._kind(index) != "-":
            return False
        index += 1
        if self._kind(index) == "[":
            if self._kind(index + 1) in (":", "*"):
                return True
            index = self._after(index)
        if self._kind(index) != "-":
            return False
        index += 1
        if self._kind(index) in ("+", "*", "{"):
            index = self._after(index)
        return self._kind(index) == ">" or self._is_node(index)

    def _bracket(self, index: int) -> str:
        """Tell a list from the two kinds of comprehension."""
        first = index + 1
        if self._kind(first) == "name" and self._word(first) not in _CONSTANTS:
            if self._word(first + 1) == "IN":
                if self._has_comma(first):
                    return "["
                self._mark_result_bar(first)
                return "comprehension_bracket"
            if self._kind(first + 1) == "=":
                first += 2
        starts_pattern = self._word(first) in _SHORTEST or self._is_pattern(first)
        if starts_pattern and self._mark_result_bar(first):
            return "pattern_bracket"
        return "["

    def _mark_result_bar(self, index: int) -> bool:
        """Find the `|` before a comprehension's result, among those of label expressions."""
        bars: list[tuple[int, bool]] = []  # Each with whether it follows a label.
        in_label = False
        while (kind := self._kind(index)) not in (")", "]", "}", "end"):
            if kind == "|":
                bars.append((index, in_label))
            in_label = kind == ":" or (in_label and kind in ("|", "&"))
            index = self._after_label(index + 1) if in_label else self._after(index)
        for bar, follows_label in bars:
            if not (follows_label and self._joins_labels(bar, is_last=bar == bars[-1][0])):
                self._result_bars.add(bar)
                return True
        return False

    def _joins_labels(self, bar: int, is_last: bool) -> bool:
        """Whether what follows `x:A |` is another label. If it could be a result, it is that."""
        index = bar + 1
        while self._kind(index) == "(":
            index += 1
        if self._kind(index) != "name":
            return self._kind(index) in ("!", "%", ":")
        name, following = self._tokens[index], self._kind(index + 1)
        if following in ("|", "&"):
            return True
        if name.word in _CONSTANTS or name.word in ("NOT", "CASE"):
            return False
        if following in ("(", "[", "{", ".", ":") or name.value in self._possible_variables:
            return False
        # With a space before it, a last name is more likely a misspelt variable.
        return not is_last or self._tokens[bar].end == self._tokens[bar + 1].start

    @functools.cached_property
    def _possible_variables(self) -> set[object]:
        return {
            token.value
            for previous, token in itertools.pairwise(self._tokens)
            if token.kind == "name" and previous.kind not in (":", "|", "&", "!", ".")
        }
