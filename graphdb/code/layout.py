"""The entities that follow from paths alone: the repository, its modules, directories and files."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from graphdb.code.facts import REPOSITORY, Entity, Facts, Key, Link, file_key
from graphdb.code.registry import LANGUAGES, Language

_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}


def suffix_of(path: str) -> str:
    _, dot, suffix = path[path.rfind("/") + 1 :].rpartition(".")
    return dot + suffix.lower() if dot else ""


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(suffix_of(path))


def layout(repository: str, paths: Collection[str], usage: Mapping[Key, int]) -> Facts:
    """`usage` says how many files include each header."""
    facts = Facts([Entity(REPOSITORY, "Repository", repository, repository, "")])
    # In a `src` layout the modules are the folders in `src`.
    depth_in_src = 0 if "src/__init__.py" in paths else 1
    folders: dict[str, tuple[Key, Entity | None]] = {"": (REPOSITORY, None)}

    def add(entity: Entity) -> None:
        facts.entities.append(entity)
        facts.links.append(Link("CONTAINS", entity.parent, entity.key, [], "derived", "derived"))

    def folder(path: str) -> tuple[Key, Entity | None]:
        """Its key, and its module."""
        parts = path.split("/")
        top = depth_in_src if parts[0] == "src" and len(parts) > 1 else 0
        parent, module = folders[""]
        for depth in range(top, len(parts)):
            own, name = "/".join(parts[: depth + 1]), parts[depth]
            if own not in folders:
                key = f"directory:{own}"
                if module is None:
                    values = {"path": own, "module": name, "program_count": 0, "file_types": []}
                    add(module := Entity(key, "Module", name, name, parent, values))
                else:
                    add(
                        Entity(
                            key, "Directory", name, f"{module.name}:{own}", parent, {"path": own}
                        )
                    )
                folders[own] = key, module
            parent, module = folders[own]
        return parent, module

    for path in sorted(paths):
        directory, _, name = path.rpartition("/")
        parent, module = folders.get(directory) or folder(directory)
        key, suffix, cls = file_key(path), suffix_of(name), "SourceFile"
        values: dict[str, Any] = {"path": path, "file_type": suffix[1:]}
        if language := _BY_SUFFIX.get(suffix):
            values["language"] = language.name
        if key in usage or (language and suffix in language.headers):
            cls = "IncludeFile"
            values["usage_count"] = usage.get(key, 0)
        if module is None:
            values["module"] = repository
        else:
            module.values["program_count"] += 1
            if suffix[1:] not in (types := module.values["file_types"]):
                module.values["file_types"] = sorted([*types, suffix[1:]])
        qualified_name = f"{module.name if module else repository}:{path}"
        add(Entity(key, cls, name, qualified_name, parent, values))
    return facts
