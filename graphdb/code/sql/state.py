"""The analyzer's state between runs."""

from __future__ import annotations

from collections.abc import MutableMapping


def put(state: MutableMapping[str, bytes], key: str, data: bytes) -> bool:
    """Returns whether that changed it. An empty value is not kept."""
    if state.get(key, b"") == data:
        return False
    if data:
        state[key] = data
    else:
        del state[key]
    return True
