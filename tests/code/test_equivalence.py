"""Whatever happens to the files, an incremental run that prunes gives what a fresh one does."""

import os
import random

import pytest

FOLDERS = ["", "p/", "p/q/", "r/", "src/p/"]
STEMS = ["a", "b", "c"]

# For each suffix: how a file begins, and what may follow. A file's stem is S; F and G stand for
# functions, C and D for classes, M for a stem, P for a package, and T and U for tables.
PIECES = {
    ".py": (
        "",
        "import {M}",
        "import {P}.{M}",
        "from {M} import {F}, {C}",
        "from .{M} import *",
        "from {P} import {F}",
        "from {P}.{M} import {C} as {D}",
        "def {F}(x=None):\n    {G}()\n    return {C}()",
        "def {F}(x: {C}):\n    'Doc.'\n    x.{G}()\n    {M}.{G}().{F}()",
        "class {C}({D}):\n    def {F}(self):\n        self.{G}()\n        super().{F}()",
        "class {C}:\n    def __init__(self): self.x = {D}()\n    def {F}(self): self.x.{G}()",
        "{F} = {G}",
        "{F}({G})",
        "def {F}(db): db.execute('SELECT x FROM {T} JOIN {U} USING (id)')",
        "from django.db import models\nclass {C}(models.Model):\n    x = models.TextField()",
        "def {F}(): {C}.objects.create(x=1)",
    ),
    ".sql": (
        "",
        "CREATE TABLE {T} (id INT PRIMARY KEY, x TEXT);",
        "ALTER TABLE {T} ADD COLUMN {F} INT;",
        "CREATE INDEX {F} ON {T} (x);",
        "INSERT INTO {T} (x) SELECT x FROM {U};",
        "DROP TABLE {T};",
    ),
    ".ts": (
        "",
        "import {{ {F}, {C} }} from './{M}';",
        "import * as m from '../{P}/{M}';",
        "export * from './{M}';",
        "export function {F}() {{ {G}(); m.{G}(); new {C}().{F}(); }}",
        "export class {C} extends {D} {{ {F}() {{ this.{G}(); }} }}",
    ),
    ".js": (
        "",
        "const {{ {F} }} = require('./{M}');",
        "function {F}() {{ {G}(); db.query('DELETE FROM {T} WHERE id = 1'); }}",
        "module.exports = {{ {F} }};",
    ),
    ".go": (
        'package {P}\nimport "example.com/m/r"',
        "func {F}() {{ {G}(); r.{G}() }}",
        "type {C} struct {{ {D} }}",
        "type {C} interface {{ {F}() }}",
        "func (x {C}) {F}() {{ x.{G}() }}",
    ),
    ".java": (
        "package {P};\nimport r.*;",
        "class {C} extends {D} {{ void {F}() {{ {G}(); new {D}().{G}(); }} }}",
        "interface {C} {{ void {F}(); }}",
    ),
    ".kt": (
        "package {P}\nimport r.{C}",
        "open class {C} : {D}() {{ fun {F}() {{ {G}() }} }}",
        "fun {F}() {{ {C}().{G}() }}",
    ),
    ".swift": (
        "",
        "class {C}: {D} {{ func {F}() {{ {G}() }} }}",
        "extension {C} {{ func {F}() {{ self.{G}() }} }}",
        "func {F}() {{ {C}().{G}() }}",
    ),
    ".h": ("", '#include "{M}.h"', '#include "{P}/{M}.h"', "int {F}(void);"),
    ".c": ("", '#include "{M}.h"', "#include <stdio.h>", "int {F}(void) {{ return {G}(); }}"),
}
SETTINGS = {
    ".gitignore": ["q/", "b.*", ""],
    "go.mod": ["module example.com/m", "module other"],
    "p/__init__.py": ["", "from .a import *"],
    "src/__init__.py": [""],
}
FAMILIES = [
    ".py",
    ".py .sql",
    ".ts .js .sql",
    ".go",
    ".java .kt",
    ".swift",
    ".c .h",
    " ".join(PIECES),
]


def filled(rng, piece):
    choices = {"FG": ["F", "G", "H"], "CD": "ABC", "M": STEMS, "P": "pr", "TU": ["t", "u", "v"]}
    return piece.format(**{k: rng.choice(each) for keys, each in choices.items() for k in keys})


def change(rng, files, suffixes):
    """`files` are lists of pieces by path."""
    suffix = rng.choice(suffixes)
    head, *pieces = PIECES[suffix]
    new = rng.choice(FOLDERS) + rng.choice(STEMS) + suffix
    path = rng.choice([each for each in sorted(files) if each.endswith(suffix)] or [None])
    step = rng.choice(["add", "add", "insert", "insert", "cut", "move", "delete", "set", "break"])
    if step == "add" or path is None:
        files[new] = [filled(rng, each) for each in (head, *rng.choices(pieces, k=5))]
    elif step == "insert":
        files[path].insert(rng.randint(1, 5), filled(rng, rng.choice([*pieces, ""])))
    elif step == "cut":
        del files[path][(at := rng.randint(1, 5)) : at + 2]
    elif step == "move":
        files[new] = files.pop(path)
    elif step == "delete":
        del files[path]
    elif step == "break":
        files[path].insert(1, rng.choice([") {", "\0"]))
    elif files.pop(name := rng.choice(list(SETTINGS)), None) is None:
        files[name] = [rng.choice(SETTINGS[name])]


@pytest.mark.parametrize("seed", range(int(os.environ.get("CODE_SEEDS", len(FAMILIES)))))
def test_incremental_equals_fresh(repo, seed):
    rng, files = random.Random(seed), {}
    suffixes = FAMILIES[seed % len(FAMILIES)].split()
    for step in range(9):
        gone = dict.fromkeys(files)
        for _ in range(rng.randint(1, 3) if step else 25):
            change(rng, files, suffixes)
        texts = gone | {path: "\n".join(pieces) + "\n" for path, pieces in files.items()}
        if step and rng.random() < 0.7:
            repo.edit(texts)
        else:
            repo.index(texts)  # What is stale is carried into later runs.
    assert repo.edit({}).facts() == repo.index(wipe=True).facts()
