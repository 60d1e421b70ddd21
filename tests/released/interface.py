"""What programs can rely on, a line for each thing: `python -m tests.released.interface`."""

import importlib
import inspect
import tempfile
from pathlib import Path

import click

import graphdb
from graphdb.cli import main
from graphdb.server import create_app
from graphdb.server.mcp.tools import Tools

RELEASED = Path(__file__).with_name("interface.txt")
PACKAGES = ("graphdb", "graphdb.code", "graphdb.assistant", "graphdb.server", "nref", "dictionary")


def interface():
    """A compatible change only adds lines, but for those that end in ` required`."""
    lines = {line for package in PACKAGES for line in python(package)}
    for name in Tools.NAMES:
        lines |= {f"mcp.{name}", *parameters(f"mcp.{name}", getattr(Tools, name))}
    return {*lines, *command("graphdb", main), *routes()}


def python(package):
    module = importlib.import_module(package)
    for name in module.__all__:
        yield (path := f"{package}.{name}")
        if inspect.isfunction(thing := getattr(module, name)):
            yield from parameters(path, thing)
        elif inspect.isclass(thing):
            yield from members(path, thing)
    if package == "graphdb.assistant":
        yield from parameters(f"{package}.ChatModel", module.ChatModel)


def members(path, cls):
    ours = [base for base in cls.__mro__ if base.__module__.split(".")[0] in PACKAGES]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    for name in names:
        if not name.startswith("_"):
            yield f"{path}.{name}"
            if inspect.isfunction(member := getattr(cls, name, None)):
                yield from parameters(f"{path}.{name}", member)


def parameters(path, function):
    given = [
        each for each in inspect.signature(function).parameters.values() if each.name != "self"
    ]
    for place, each in enumerate(given):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"{path}({'*' if each.kind is each.VAR_POSITIONAL else '**'})"
            continue
        line = f"{path}({each.name}{'' if each.kind is each.KEYWORD_ONLY else f' at {place}'})"
        yield line
        if each.default is each.empty:
            yield f"{line} required"


def command(path, it):
    yield f"$ {path}"
    for option in it.params:
        if isinstance(option, click.Option):
            yield from (f"$ {path} {flag}" for flag in (*option.opts, *option.secondary_opts))
            choices = getattr(option.type, "choices", ())
            yield from (f"$ {path} {option.opts[0]} {choice}" for choice in choices)
            if option.required:
                yield f"$ {path} {option.opts[0]} required"
    for name, part in getattr(it, "commands", {}).items():
        yield from command(f"{path} {name}", part)


def routes():
    with tempfile.TemporaryDirectory() as directory:
        graphdb.open(directory, sync=False).close()
        described = create_app(directory).openapi()
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            yield (route := f"{method.upper()} {path}")
            for each in operation.get("parameters", ()):
                yield f"{route} {each['name']}"
                if each.get("required"):
                    yield f"{route} {each['name']} required"


def breaks(released, current):
    """What has gone, and what has become required of something that was released."""
    gone = {line for line in released - current if not line.endswith(" required")}
    demands = {line for line in current - released if line.endswith(" required")}
    return sorted(gone | {line for line in demands if _owner(line) in released})


def _owner(demand):
    return demand.partition("(")[0] if "(" in demand else demand.rsplit(" ", 2)[0]


if __name__ == "__main__":
    released = set(RELEASED.read_text().splitlines()) if RELEASED.exists() else set()
    if broken := breaks(released, current := interface()):
        raise SystemExit("\n".join(["These would break programs:", *broken]))
    RELEASED.write_text("".join(f"{line}\n" for line in sorted(current)))
