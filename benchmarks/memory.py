"""How much memory a process holds, in bytes."""

import resource
import sys
from pathlib import Path


def peak_resident() -> int:
    """The most that this process has held at once, mapped files included."""
    # Linux's getrusage would count the parent's peak too, which survives exec.
    if sys.platform == "linux":
        return _status("self", "VmHWM")
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def heap(pid: int) -> int:
    """The anonymous memory that a process holds now. Only Linux tells; elsewhere it is 0."""
    return _status(str(pid), "RssAnon") if sys.platform == "linux" else 0


def _status(process: str, field: str) -> int:
    # A process that has just died has no figures.
    _, found, rest = Path("/proc", process, "status").read_text().partition(f"{field}:")
    return int(rest.split()[0]) * 1024 if found else 0
