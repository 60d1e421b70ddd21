"""After any series of edits, linking gives what it does from nothing."""

import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.code_accuracy.analysis import Analysis

PATHS = ["a.py", "b.py", "c.py", "p/__init__.py", "p/a.py", "p/b.py", "src/c.py", "src/p/c.py"]
MODULES = ["a", "b", "c", "p", "p.a", "p.b", "p.c", ".", ".a"]
FUNCTIONS, CLASSES, VARIABLES, METHODS = "fgh", "ABC", "uv", ["m", "to_n", "__init__", "__call__"]


def expression(rng, names, depth=0):
    if depth > 2 or rng.random() < 0.25:
        return rng.choice([*names, *names, *FUNCTIONS, *CLASSES, *VARIABLES])
    first, second = (expression(rng, names, depth + 1) for _ in range(2))
    method = rng.choice(METHODS)
    forms = [f"{first}({second})", f"{first}.{method}({second})", f"{rng.choice(CLASSES)}({first})"]
    others = [f"[{first}]", f"{first}[0]", f"{first}.field", f"({first} or {second})"]
    return rng.choice([*forms, *forms, *others, f"(lambda: {first})"])


def function(rng, name, names, indent=""):
    one, two = expression(rng, names), expression(rng, names)
    body = [f"x = {one}", f"{names[0]}.field = {one}", f"u.append({one})", f"for x in {one}: x()"]
    body.append(f"if hasattr(x, '{(probed := rng.choice(METHODS))}'): x.{probed}()")
    if indent:
        body.append("getattr(self, x)()")
        body.append(f"super().{name}({one})")
    decorator = rng.choice(["", "", "", f"{indent}@{rng.choice([*FUNCTIONS, 'property'])}\n"])
    returns = rng.choice(["", "", "", f" -> {rng.choice(CLASSES)}"])
    header = f"{decorator}{indent}def {name}({', '.join(names)}){returns}:"
    return f"{header}\n{indent}  {rng.choice(body)}\n{indent}  return {two}"


def statement(rng):
    name = rng.choice(FUNCTIONS + CLASSES + VARIABLES)
    if rng.random() < 0.3:
        return f"from {rng.choice(MODULES)} import {rng.choice([name, '*'])}"
    if name in FUNCTIONS:
        return function(rng, name, ["x"])
    if name in CLASSES:
        methods = [function(rng, m, ["self", "x"], "  ") for m in rng.sample(METHODS, 2)]
        bases = ", ".join(rng.sample(CLASSES, rng.randrange(3)))
        return "\n".join([f"class {name}({bases}):", *methods])
    return rng.choice([f"{name} = {expression(rng, [])}"] * 5 + [f"__all__ = ['f', 'A', '{name}']"])


def versions(seed, count):
    rng = random.Random(seed)
    files = {path: [statement(rng) for _ in range(9)] for path in rng.sample(PATHS, 6)}
    for _ in range(count):
        yield {path: "\n".join(lines).encode() for path, lines in files.items()}
        path, chance = rng.choice(PATHS), rng.random()
        if path not in files:
            files[path] = [statement(rng) for _ in range(6)]
        elif chance < 0.1:
            del files[path]
        elif chance < 0.2:
            files[rng.choice(PATHS)] = files.pop(path)
        else:
            at = rng.randrange(len(files[path]))
            files[path][at : at + rng.randrange(2)] = [statement(rng)]


@pytest.mark.parametrize("seed", range(int(os.getenv("PYTHON_UPDATE_SEEDS", "8"))))
def test_an_update_equals_a_fresh_run(seed):
    analysis = Analysis()
    for files in versions(seed, 10):
        assert analysis.update(files).linked == Analysis().update(files).linked
    assert analysis.links("CALLS")


def test_the_hash_seed_does_not_matter():
    script = (
        f"import runpy; module = runpy.run_path({__file__!r})\n"
        "for seed in range(6):\n"
        "    files = next(module['versions'](seed, 1))\n"
        "    print(sorted(module['Analysis']().update(files).linked.items()))"
    )
    root = Path(__file__).parents[3]
    one, other = (
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=root, env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert one == other
    assert b"CALLS" in one


def test_an_edit_relinks_only_the_files_that_it_reaches(repo):
    files = {
        "make.py": "from kinds import *\ndef make(): return A()",
        "kinds.py": "class A:\n def f(self): ...\nclass B:\n def f(self): ...",
        "use.py": "from make import make\ndef use(): make().f()",
        "apart.py": "from kinds import A\nA().f()",
    }
    edit = {"make.py": files["make.py"].replace("A()", "B()")}
    assert ("use.use", "kinds.B.f") in repo.index(files).edit(edit).links("CALLS")
    analysis = Analysis().update({path: text.encode() for path, text in files.items()})
    job = analysis.parse({path: text.encode() for path, text in (files | edit).items()})
    analysis.linked.clear()
    analysis.link(job)
    assert analysis.linked.keys() == {"make.py", "use.py"}


def test_a_changed_base_widens_a_value_anew():
    names = [f"K{number}" for number in range(14)]
    files = {
        "roots.py": "class A:\n def f(self): ...\nclass B:\n def f(self): ...",
        "middle.py": "from roots import *\nclass M(A): ...",
        "kinds.py": "from middle import M\n" + "".join(f"class {n}(M): ...\n" for n in names),
        "use.py": "def use(x): x.f()",
        "give.py": "from kinds import *\nfrom use import use\n"
        + "".join(f"def give{n}(): use({n}())\n" for n in names),
    }
    analysis = Analysis()
    for bases in ("A", "B"):
        kinds = (
            files["kinds.py"]
            .replace("(M)", f"({bases})")
            .replace("middle import M", "roots import *")
        )
        for version in (files, files | {"kinds.py": kinds}):
            encoded = {path: text.encode() for path, text in version.items()}
            assert analysis.update(encoded).linked == Analysis().update(encoded).linked
            assert analysis.linked["use.py"].links
