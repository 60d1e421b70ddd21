"""Who may ask: bearer tokens, each for every project or for one."""

from __future__ import annotations

import hmac
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256

from graphdb.errors import ValidationError

VARIABLE = "GRAPHDB_TOKEN"
_SHORTEST = 16
_SECRET = re.compile(r"[A-Za-z0-9._~+/=-]+")  # What RFC 6750 lets a header carry.
_LARGEST_FILE = 1 << 20  # Characters.


@dataclass(frozen=True)
class Token:
    """A secret for `Authorization: Bearer`. With a `project`, it opens only that one."""

    secret: str = field(repr=False)
    project: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.secret, str) or not _SECRET.fullmatch(self.secret):
            raise ValidationError("a token is made of ASCII letters, digits and . _ ~ + / = -")
        if len(self.secret) < _SHORTEST:
            raise ValidationError(
                f"a token needs at least {_SHORTEST} characters; `openssl rand -hex 24` makes one"
            )
        if self.project is not None and not (isinstance(self.project, str) and self.project):
            raise ValidationError("a token's project must be a name, or None for all projects")


class Keyring:
    def __init__(self, tokens: Iterable[Token]) -> None:
        self._tokens: dict[bytes, Token] = {}
        for token in tokens:
            if not isinstance(token, Token):
                raise ValidationError("tokens must be a list of graphdb.server.Token")
            if self._tokens.setdefault(_digest(token.secret), token) != token:
                raise ValidationError("one token is given twice, for different projects")

    def __bool__(self) -> bool:
        return bool(self._tokens)

    def find(self, secret: str) -> Token | None:
        """Digests have one length and all are compared, so the time taken tells nothing."""
        given = _digest(secret)
        found = [each for known, each in self._tokens.items() if hmac.compare_digest(known, given)]
        return found[0] if found else None


def parse_tokens(text: str, origin: str) -> list[Token]:
    """Lines of `SECRET` or `SECRET PROJECT`. No error repeats a line, as that may be a secret."""
    tokens = []
    for number, line in enumerate(text.split("\n"), 1):
        words = line.strip().split(None, 1)
        if words and not words[0].startswith("#"):
            try:
                tokens.append(Token(*words))
            except ValidationError as error:
                raise ValidationError(f"{origin}, line {number}: {error}") from None
    if not tokens:  # To go on without any would leave open what was meant to be shut.
        raise ValidationError(f"{origin} has no token")
    return tokens


def read_tokens(path: str) -> list[Token]:
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(_LARGEST_FILE + 1)
    except OSError as error:
        raise ValidationError(f"{path}: can't read it: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ValidationError(f"{path}: the file must be saved as UTF-8") from None
    if len(text) > _LARGEST_FILE:
        raise ValidationError(f"{path} is too large to be a file of tokens")
    return parse_tokens(text, path)


def _digest(secret: str) -> bytes:
    return sha256(secret.encode()).digest()
