"""The languages that are indexed. An analyzer is imported only when a repository needs it."""

from __future__ import annotations

from typing import NamedTuple


class Language(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    analyzer: str  # A module under `graphdb.code`. Languages that call each other share one.
    watches: tuple[str, ...] = ()  # Patterns for the names of files that configure its imports.
    headers: tuple[str, ...] = ()  # Those of the suffixes that make an `IncludeFile`.


_PACKAGES = ("package.json", "tsconfig*.json", "jsconfig*.json")

LANGUAGES = (
    Language("python", (".py", ".pyi", ".pyw"), "python"),
    Language("typescript", (".ts", ".tsx", ".mts", ".cts"), "languages.javascript", _PACKAGES),
    Language("javascript", (".js", ".jsx", ".mjs", ".cjs"), "languages.javascript", _PACKAGES),
    Language("java", (".java",), "languages.jvm"),
    Language("kotlin", (".kt", ".kts"), "languages.jvm"),
    Language("go", (".go",), "languages.go", ("go.mod",)),
    Language("swift", (".swift",), "languages.swift"),
    Language("c", (".c", ".h"), "languages.c", headers=(".h",)),
    Language("sql", (".sql", ".ddl"), "sql"),
)
