"""Running git's plumbing, which runs no hook and applies no filter."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from graphdb.code.discovery import storable
from graphdb.errors import NotFoundError, ValidationError

if TYPE_CHECKING:
    import subprocess


def resolve(root: str, rev: object) -> str:
    """The commit that `rev` names."""
    if not isinstance(rev, str) or not rev or not rev.isprintable() or rev[0] in "-^":
        raise ValidationError(f"rev must name a git revision, such as HEAD~1, not {rev!r:.80}")
    run(root, "rev-parse", "--git-dir")
    verify = "rev-parse", "--verify", "--quiet", "--end-of-options"
    try:
        # In two steps, as a suffix would become a part of a name such as `:/text`.
        found = run(root, *verify, rev).decode().strip()
        return run(root, *verify, f"{found}^{{commit}}").decode().strip()
    except ValidationError:
        raise NotFoundError(f"there is no commit {rev!r:.80} in {storable(root)}") from None


def head(root: str) -> str | None:
    """The commit that is checked out, if there is one and git can tell."""
    folder = root
    while not os.path.lexists(os.path.join(folder, ".git")):
        if folder == (folder := os.path.dirname(folder)):
            return None
    try:
        return run(root, "rev-parse", "--verify", "--quiet", "HEAD").decode().strip()
    except (NotFoundError, ValidationError):
        return None


def run(root: str, *arguments: str) -> bytes:
    with start(root, *arguments) as process:
        output, errors = process.communicate()
    if process.returncode:
        cause = errors.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: ")
        raise ValidationError(f"git can't read {storable(root)}: {cause}")
    return output


def start(root: str, *arguments: str, errors: bool = True) -> subprocess.Popen[bytes]:
    import subprocess

    # A hook that runs us has variables that point at its own repository.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(("GIT_CONFIG", "GIT_CEILING"))
    }
    # A partial clone would fetch what it lacks, through programs that its configuration names.
    environment |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0"}
    options = "--no-pager", "--no-replace-objects", "-c", "core.fsmonitor=", "-C", root
    try:
        return subprocess.Popen(
            ["git", *options, *arguments],
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE if errors else subprocess.DEVNULL,
        )
    except OSError as error:
        raise NotFoundError(f"reading a revision needs git: {error.strerror}") from None
