"""Runs a module, such as pytest, and records the calls that are written in a package.

    python tracer.py PACKAGE_DIRECTORY TRACE.json pytest -q tests

It needs Python 3.12 and nothing of graphdb's, so it can run in the package's own environment.
A call counts if a call instruction in the package starts a function of the package. That leaves out
properties, operators, iteration, and what a builtin or a library calls back, unless the builtin
itself is called with `*` or `**`.
"""

from __future__ import annotations

import dis
import inspect
import json
import os
import runpy
import sys
from pathlib import Path
from types import CodeType
from typing import Any


def started_by(callee: Any) -> list[CodeType]:
    """The code that calling an object starts, with no other Python code in between."""
    while not inspect.isfunction(callee):
        kind = type(callee)
        if issubclass(kind, type):
            hooks = [inspect.getattr_static(callee, name, None) for name in ("__new__", "__init__")]
            return [code for hook in hooks if hook for code in started_by(hook)]
        if kind.__name__ in ("method", "staticmethod"):
            callee = callee.__func__
        elif kind.__name__ == "partial":
            callee = callee.func
        elif kind.__name__ == "_lru_cache_wrapper":
            callee = callee.__wrapped__
        elif not inspect.isfunction(callee := inspect.getattr_static(kind, "__call__", None)):
            return []
    return [callee.__code__]


def trace(package: Path, module: str) -> set[tuple[str, str, int, str, str]]:
    """Each call as the caller's file, name and line, and the callee's file and name."""
    monitoring: Any = getattr(sys, "monitoring")  # noqa: B009
    prefix = f"{package}{os.sep}"
    seen: set[tuple[CodeType, int, CodeType]] = set()

    def on_call(code: CodeType, offset: int, callee: Any, _: Any) -> Any:
        if not code.co_filename.startswith(prefix):
            return monitoring.DISABLE
        if type(callee).__name__ not in ("builtin_function_or_method", "method_descriptor"):
            seen.update((code, offset, started) for started in started_by(callee))
        return None

    def on_start(code: CodeType, _: int) -> Any:
        """Early releases of Python 3.12 send no CALL event for `f(*args)`."""
        if not code.co_filename.startswith(prefix):
            return monitoring.DISABLE
        caller = sys._getframe(2)
        outer, offset = caller.f_code, caller.f_lasti
        is_written = outer.co_filename.startswith(prefix) and outer.co_code[offset] == spreading
        if is_written and not code.co_flags & suspending:
            seen.add((outer, offset, code))
        return None

    spreading = dis.opmap["CALL_FUNCTION_EX"]
    suspending = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
    monitoring.use_tool_id(4, "code_accuracy")
    monitoring.register_callback(4, monitoring.events.CALL, on_call)
    monitoring.register_callback(4, monitoring.events.PY_START, on_start)
    monitoring.set_events(4, monitoring.events.CALL | monitoring.events.PY_START)
    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    except SystemExit:
        pass
    finally:
        monitoring.set_events(4, 0)
    return {
        (
            caller.co_filename.removeprefix(prefix),
            caller.co_qualname,
            next(line or 0 for start, end, line in caller.co_lines() if start <= offset < end),
            callee.co_filename.removeprefix(prefix),
            callee.co_qualname,
        )
        for caller, offset, callee in seen
        if callee.co_filename.startswith(prefix)
    }


if __name__ == "__main__":
    directory, output = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve()
    sys.argv, sys.path[0] = sys.argv[3:], os.getcwd()
    output.write_text(json.dumps(sorted(trace(directory, sys.argv[0]))))
