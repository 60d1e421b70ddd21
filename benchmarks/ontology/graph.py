"""The seeded parts, with a value for each level of inheritance.

| Value | Held by | Reaches a part from |
|---|---|---|
| `serial` | every part | itself |
| `rating`, `grade` | classes, and one part in a hundred | its class |
| `site` | every top-level part, and one other in fifty | the nearest whole that has one |
| `warranty` | contracts, which cover a quarter of the parts | its connection |

The peers have no classes. They get each part's model twice, as a column and as a relationship, and
a table of the models with their inherited values already worked out.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.ontology.classes import CLASSES, LEAVES, MODELS, RATINGS
from benchmarks.workload import Table

SEED = 1
DEPTH = 6
FAN_OUT = 3

PART = Table(
    "Part",
    {"serial": str, "rating": int, "grade": int, "site": str, "model": int},
    indexed=("rating", "grade", "site", "model"),
    peer_columns=("model",),
)
CONTRACT = Table("Contract", {"warranty": int})
MODEL = Table(
    "Model", {"family": str, "rating": int, "grade": int, "graded_by": str}, peers_only=True
)
PARENT = Table("Parent", ends=("Part", "Part"))
COVERED_BY = Table("COVERED_BY", ends=("Part", "Contract"))
IS_A = Table("IS_A", ends=("Part", "Model"), peers_only=True)
TABLES = (PART, CONTRACT, MODEL, PARENT, COVERED_BY, IS_A)

ONTOLOGY = (
    "CREATE ATTRIBUTE rating INTEGER",
    "CREATE ATTRIBUTE grade INTEGER",
    "CREATE ATTRIBUTE site STRING INHERIT PARENT",
    "CREATE ATTRIBUTE warranty INTEGER INHERIT CONNECTED",
    *(cls.declaration for cls in CLASSES),
)


def sites(parts: int) -> int:
    return max(5, parts // 1000)


def generate(parts: int, directory: Path) -> None:
    rng = np.random.default_rng(SEED)

    def sparse(share: float, choices: int) -> list[int | None]:
        values = np.where(rng.random(parts) < share, rng.integers(0, choices, parts), -1)
        return [None if value < 0 else value for value in values.tolist()]

    children, parents = _tree(rng, parts)
    site = sparse(0.02, sites(parts))
    for top in np.setdiff1d(np.arange(parts), children).tolist():
        site[top] = int(rng.integers(sites(parts)))
    models = rng.permutation(MODELS)[(rng.random(parts) ** 2 * MODELS).astype(np.int64)]
    columns = [
        range(parts),
        [f"SN-{number:08d}" for number in rng.permutation(parts).tolist()],
        sparse(0.01, RATINGS),
        sparse(0.01, RATINGS),
        [None if number is None else f"Site {number}" for number in site],
        models,
    ]
    PART.write(directory, columns, [LEAVES[model].name for model in models.tolist()])
    PARENT.write(directory, [children, parents])
    IS_A.write(directory, [range(parts), models])

    # No contract shares an id with a part.
    contracts = sites(parts)
    CONTRACT.write(directory, [range(-contracts, 0), rng.integers(1, 121, contracts)])
    covered = np.flatnonzero(rng.random(parts) < 0.25)
    COVERED_BY.write(directory, [covered, rng.integers(-contracts, 0, len(covered))])

    rows = [
        (
            number,
            model.lineage[2].name,
            model.holder("rating").values["rating"],
            model.holder("grade").values["grade"],
            model.holder("grade").name,
        )
        for number, model in enumerate(LEAVES)
    ]
    MODEL.write(directory, list(zip(*rows, strict=True)))


def _tree(rng: np.random.Generator, parts: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each part below the top level and its parent, in no order. A level is thrice the last."""
    shares = np.cumsum(FAN_OUT ** np.arange(DEPTH + 1))
    ends = [0, *np.ceil(shares * parts / shares[-1]).astype(np.int64).tolist()]
    parents = np.concatenate(
        [
            rng.integers(ends[level - 1], ends[level], ends[level + 1] - ends[level])
            for level in range(1, DEPTH + 1)
        ]
    )
    # Renumbered, or a level would sit side by side in every engine's storage.
    ids, order = rng.permutation(parts), rng.permutation(len(parents))
    return ids[ends[1] :][order], ids[parents][order]
